"""The agent: the model reads the user's own words, calls tools, and hands what it concludes to the check."""

from dataclasses import dataclass, field, replace

from vidence.answering.agent.history import History
from vidence.answering.agent.schemas import Turn
from vidence.answering.agent.shown import Shown
from vidence.answering.agent.toolbox import Toolbox, has_own_viewer, sees
from vidence.answering.draft import Draft
from vidence.answering.inquiry import Inquiry
from vidence.answering.thread import earlier_turns
from vidence.base.errors import BadReply
from vidence.base.meter import Limits
from vidence.base.prompts import Prompts, quote
from vidence.base.types import Estimate, Hypothesis
from vidence.index.clips import Moment
from vidence.models.chat import Chat, total
from vidence.models.shapes import plain

_PROMPTS = Prompts(__file__)
_REPLY_TOKENS = 1200
MOST_REJECTIONS = 2
_MOST_WASTED_TURNS = 2
_TURN_TOKENS, _TURN_IMAGES = 3000, 12  # the most that a turn should add, for the estimate


def run(inquiry: Inquiry, candidates: int, turns: int) -> Draft:
    memory, chat = inquiry.memory, inquiry.chat("reasoner")
    can_see = sees(inquiry)
    system = _PROMPTS("system", sees=can_see, has_viewer=can_see and has_own_viewer(inquiry))
    earlier = earlier_turns(inquiry.thread, memory)
    history, shown = History(chat, chat.room(system, max_tokens=_REPLY_TOKENS)), Shown(memory, inquiry.question.text)
    shown.add_thread(inquiry.thread, earlier)
    toolbox = Toolbox(inquiry, history, shown, candidates)
    inquiry.best = Draft(None, unusable=True)
    toolbox.open(_PROMPTS("question", question=inquiry.question, earlier=earlier))

    checks, last_calls, wasted = _Checks(inquiry, history, shown), None, 0
    for left in reversed(range(turns)):
        if can_see and not sees(inquiry):  # its server turned out to take no pictures
            return run(inquiry, candidates, turns)
        if wasted == _MOST_WASTED_TURNS or inquiry.meter.limits.calls == inquiry.meter.usage.model_calls + 1:
            left = 0
        turn = _next_turn(chat, system, history, left)
        draft = replace(_draft(inquiry, turn, shown), hypotheses=tuple(checks.rejected))
        if draft.citations or not inquiry.best.citations:
            inquiry.best = replace(draft, choice=draft.choice or inquiry.best.choice)

        if turn.outcome == "working" and left and turn.calls and turn.calls != last_calls:
            toolbox.run(last_calls := turn.calls)
        elif turn.outcome == "working" and draft.answer is None:
            history.say(_PROMPTS("idle"))
            wasted += 1
        elif turn.outcome == "answered" and (unshown := shown.unshown(turn.cited)) and _may_mend(draft, left, wasted):
            history.say(_PROMPTS("unshown", cited=unshown))
            wasted += 1
        elif final := checks.final(draft, left):
            return final
        if checks.are_used_up or wasted > _MOST_WASTED_TURNS or not (left or _is_at_limit(inquiry)):
            break
    if checks.doubted and not checks.rejected:
        return checks.doubted
    return replace(inquiry.best, nearest=sorted(toolbox.found, key=lambda moment: -moment.score))


def _next_turn(chat: Chat, system: str, history: History, left: int) -> Turn:
    try:
        turn: Turn = chat.fill(history.sent(_PROMPTS("next", left=left)), plain(Turn), system, _REPLY_TOKENS)
    except BadReply as error:
        chat.meter.step("think", f"The reply could not be used: {error}")
        return Turn(notes="", outcome="working")
    chat.meter.step("think", turn.notes, outcome=turn.outcome)
    history.say(f"## You\nNotes: {quote(turn.notes)}" + (f"\nAnswer: {quote(turn.answer)}" if turn.answer else ""))
    return turn


@dataclass
class _Checks:
    """What the check has made of the run's answers so far."""

    inquiry: Inquiry
    history: History
    shown: Shown
    rejected: list[Hypothesis] = field(default_factory=list)
    doubted: Draft | None = None

    @property
    def are_used_up(self) -> bool:
        return len(self.rejected) + bool(self.doubted) == MOST_REJECTIONS

    def final(self, draft: Draft, left: int) -> Draft | None:
        """What the run ends with, or None once the model has been told why it should try again."""
        inquiry, doubted = self.inquiry, self.doubted
        if draft.answer is None:
            return draft
        if doubted and (draft.answer, draft.citations) == (doubted.answer, doubted.citations):
            return doubted
        finding = inquiry.check(draft)
        if finding.verdict == "contradicted":
            self.rejected.append(Hypothesis(draft.answer, "contradicted"))
            withdrawn = replace(draft, answer=None, note=finding.note, unusable=True)
            inquiry.best = replace(withdrawn, hypotheses=tuple(self.rejected))
            self.shown.add_report(finding.note)
            self.history.say(_PROMPTS("rejected", note=finding.note))
            return None
        if finding.verdict != "unclear":
            return draft
        if not draft.citations:  # reading it all does not show what is never seen
            return draft if self.shown.has_watched_all else Draft(None, draft.choice, note=finding.note)
        if doubted or self.rejected or not _has_room(inquiry, left):
            return draft
        inquiry.best = self.doubted = draft
        self.history.say(_PROMPTS("doubted", note=finding.note))
        return None


def _may_mend(draft: Draft, left: int, wasted: int) -> bool:
    """With some citations that stand, it is asked once about the others."""
    return not draft.citations or (left > 0 and not wasted)


def _has_room(inquiry: Inquiry, left: int) -> bool:
    """Under a limit, a second try could be cut short and leave the user less than the first gave."""
    return left > 0 and inquiry.meter.limits == Limits()


def _is_at_limit(inquiry: Inquiry) -> bool:
    """The next call is then refused, which tells the user why the run ended."""
    return inquiry.meter.limits.calls == inquiry.meter.usage.model_calls


def _draft(inquiry: Inquiry, turn: Turn, shown: Shown) -> Draft:
    """The model's wording and spans, as far as they lie in what it was shown."""
    citations, answer = shown.citations(turn.cited), turn.answer.strip()
    letter, option = inquiry.option(answer) or (None, "")
    answer = option if inquiry.question.choices else answer
    if turn.outcome in ("not here", "false premise"):
        nearest = [Moment(c.clip, 1.0, c.source, c.text, c.clip.span.middle, c.speaker) for c in citations]
        return Draft(None, letter, note=shown.sourced(turn.explanation), nearest=nearest)
    covered = shown.has_watched_all or shown.has_read_all
    is_never = turn.outcome == "answered" and not turn.cited
    if turn.outcome == "cannot tell" or not answer or not (citations or (is_never and covered)):
        note = "" if answer and turn.outcome != "cannot tell" else shown.sourced(turn.explanation)
        return Draft(None, letter, citations, note=note, unusable=not (is_never and answer))
    doubt = "" if letter or shown.has_times(answer) else "The answer names a time that was not looked at."
    return Draft(answer, letter, citations, note=shown.sourced(turn.explanation, answer), covered=covered, doubt=doubt)


def estimate(inquiry: Inquiry, turns: int) -> Estimate:
    """Without the check. Each turn is sent all the text before it."""
    chat, viewer = inquiry.chat("reasoner"), inquiry.chat("viewer")
    images = min(_TURN_IMAGES, viewer.max_images) * turns if sees(inquiry) else 0
    tokens = sum(min(_TURN_TOKENS * turn, chat.profile.context_tokens) for turn in range(1, turns + 1))
    if not has_own_viewer(inquiry):
        return chat.estimate(turns, images, tokens, _REPLY_TOKENS * turns)
    views = viewer.estimate(images, images, 100 * images, 100 * images)
    return total([chat.estimate(turns, 0, tokens, _REPLY_TOKENS * turns), views])
