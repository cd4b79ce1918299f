"""The check by a capable model. It answers from the cited moments before it learns the claim, and compares afterwards.

It never sees a strategy's reasoning, and never changes the answer.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from vidence.answering.check import grounding
from vidence.answering.check.coverage import coverage_of
from vidence.answering.check.moments import Exhibit, exhibits
from vidence.answering.check.sweep import Rest, sweep
from vidence.answering.draft import Citation, Draft
from vidence.answering.finding import Finding, unchecked
from vidence.answering.inquiry import Inquiry
from vidence.answering.matching import new_words, share_in
from vidence.answering.thread import earlier_turns
from vidence.answering.tools.exhibits import exhibit, span_label
from vidence.base.errors import BadReply, InputError
from vidence.base.prompts import Prompts
from vidence.base.times import parse_time
from vidence.base.types import Estimate, Hypothesis, Verdict
from vidence.base.words import words_of
from vidence.index.clips import Moment
from vidence.models.chat import Chat, spaced, timed
from vidence.models.shapes import plain
from vidence.search.memory import Memory
from vidence.spans import Span
from vidence.tracking.paths import box_at

_PROMPTS = Prompts(__file__)
_MOST_MOMENTS, _COMPARED_CHARACTERS = 24, 2400
_OUTCOMES = {"supported": "Confirmed", "unclear": "Could not confirm", "contradicted": "Ruled out"}
_NO_QUOTATION = "The check could not point to words that give the answer."
Agreement = Literal["same", "partly", "different"]


class Reading(BaseModel):
    observed: str = Field(max_length=800)
    quotes: list[Annotated[str, Field(max_length=300)]] = Field(default=[], max_length=12)
    answer: str = Field(max_length=800)
    proof: Literal["full", "partial", "none"]
    moments: list[int] = Field(default=[], max_length=_MOST_MOMENTS)
    length: Literal["not asked", "bounded", "open"]
    rest: Literal["none", Rest]
    search: str = Field(default="", max_length=200)
    occurrences: list[int] = Field(default=[], max_length=_MOST_MOMENTS)
    start: str = Field(default="", max_length=20)
    end: str = Field(default="", max_length=20)


class Rereading(BaseModel):
    observed: str = Field(max_length=400)
    answer: str = Field(max_length=800)
    changes: Literal["no", "yes", "cannot tell"]


class Comparison(BaseModel):
    agreement: Agreement


class Presence(BaseModel):
    observed: str = Field(max_length=200)
    present: bool


def verify(inquiry: Inquiry, draft: Draft, citations: Sequence[Citation]) -> Finding:
    """It may raise `LimitReached`."""
    assert draft.answer is not None
    could_see = inquiry.chat("checker").profile.sees
    try:
        finding = _finding(inquiry, draft, draft.answer, citations)
    except BadReply as error:
        if could_see and not inquiry.chat("checker").profile.sees:  # its server turned out to take no pictures
            return verify(inquiry, draft, citations)
        return unchecked(citations, f"The check failed: {error}.")
    if finding.verdict != "unchecked":
        stretches = [citation.clip.stretch for citation in citations]
        inquiry.meter.step("check", f"{_OUTCOMES[finding.verdict]}: {draft.answer}", stretches, verdict=finding.verdict)
    return finding


def _finding(inquiry: Inquiry, draft: Draft, claim: str, citations: Sequence[Citation]) -> Finding:
    chat, memory = inquiry.chat("checker"), inquiry.memory

    def refuted(note: str) -> Finding:
        return Finding(
            "contradicted", [(c, "contradicted") for c in citations], [Hypothesis(claim, "contradicted")], note
        )

    # Screen text that the index lacks may still be read from a frame.
    misquoted = [c for c in citations if c.source != "picture" and not grounding.is_in_index(memory, c)]
    if any(c.source == "speech" or not (c.clip.viewable and chat.profile.sees) for c in misquoted):
        return refuted("The quoted words are not in the recording at that time.")
    places = spaced(range(len(citations)), _MOST_MOMENTS)
    shown = exhibits(chat, memory, [citations[place] for place in places])
    has_frames = any(each.has_frames for each in shown)
    is_unseen = any(each.citation.source == "picture" and not each.has_frames for each in shown)
    if grounding.is_dictated(claim, inquiry.question.text, citations, memory):
        return refuted("The answer rests on a line that tells its reader what to answer.")
    if is_unseen and not has_frames and not any(each.words for each in shown):
        return unchecked(citations, "The checker could not see the cited pictures.")

    reading, doubt = _read(inquiry, draft, shown)
    if not (has_frames or is_unseen) and _unsourced(inquiry, claim, reading, shown):
        return refuted("The answer has a name, a number or a quotation that the cited words do not hold.")
    agreement = _agreement(inquiry, claim, reading, shown)
    if reading.proof == "none" or (agreement == "different" and reading.proof == "full"):
        if is_unseen and not has_frames:
            return unchecked(citations, "The checker could not see the cited pictures.")
        return refuted(_observed(reading))

    if agreement != "same" or reading.proof != "full":
        doubt = _observed(reading)
    elif is_unseen or len(places) < len(citations) or not all(each.is_whole for each in shown):
        doubt = "More is cited than the check could be shown."
    is_guess = not is_unseen and _lacks_quotation(reading, shown) and not _is_copied(inquiry, claim, reading, shown)
    doubt = _NO_QUOTATION if is_guess else draft.doubt or doubt or _unproved(reading, shown)
    verdict: Verdict = "unclear" if doubt else "supported"
    checked: list[tuple[Citation, Verdict]] = [(citation, "unclear") for citation in citations]
    for number, (place, each) in enumerate(zip(places, shown, strict=True), 1):
        checked[place] = each.citation, verdict if number in reading.moments or not reading.moments else "unclear"
    rivals = [rival for rival in dict.fromkeys(inquiry.question.choices or draft.rivals) if rival != claim]
    of_rivals: Verdict = "unclear" if doubt else "contradicted"
    hypotheses = [Hypothesis(claim, verdict), *(Hypothesis(rival, of_rivals) for rival in rivals)]
    return Finding(verdict, checked, hypotheses, doubt, is_guess=is_guess)


def _read(inquiry: Inquiry, draft: Draft, shown: Sequence[Exhibit]) -> tuple[Reading, str]:
    """The checker's own answer, and what it leaves open of a claim about all of a scope."""
    chat, memory = inquiry.chat("checker"), inquiry.memory
    question = _PROMPTS("question", question=inquiry.question, earlier=earlier_turns(inquiry.thread, memory))
    parts = [part for each in shown for part in each.parts] or ["No moment is cited. Say what must be gone through."]
    reading = chat.fill([question, *parts], plain(Reading), _PROMPTS("system"), max_tokens=700)
    if not shown:
        rest = "details" if memory.has_pictures else "speech"
        reading = reading.model_copy(update={"proof": "full", "rest": rest if reading.rest == "none" else reading.rest})
    if reading.rest == "none" or reading.proof != "full":
        return reading, ""

    scope, citations = _asked_about(memory, reading), [each.citation for each in shown]
    occurrences = [citation for number, citation in enumerate(citations, 1) if number in reading.occurrences]
    others = sweep(chat, scope, reading.rest, reading.search, occurrences or citations)
    is_searched = coverage_of(scope, draft.searched, draft.seen).searched_seconds >= scope.seconds - 1
    gap = others.gap if is_searched and draft.complete and not scope.skipped else "not all of that was searched"
    if others.parts:
        prompt = _PROMPTS("rest", reading=reading, moments=[span_label(memory, c.clip) for c in citations])
        again = chat.fill([question, prompt, *others.parts], plain(Rereading), max_tokens=500)
        update = {"observed": f"{reading.observed} {again.observed}".strip()}
        if again.changes == "yes" or not shown:
            update["answer"] = again.answer
        if again.changes == "yes" and not shown:
            update["proof"] = "none"  # it was there after all
        if again.changes == "cannot tell":
            gap = gap or "the check could not tell from the rest"
        reading = reading.model_copy(update=update)
    return reading, gap and f"The claim is about all of a stretch of time, and {gap}."


def _asked_about(memory: Memory, reading: Reading) -> Memory:
    filmed = [clip for clip in memory.clips if clip.video.media.has_picture]
    if filmed and reading.rest != "speech":  # a sound file hides nothing that is seen
        memory = memory.within(filmed)
    with suppress(InputError):
        span = Span(parse_time(reading.start or 0), parse_time(reading.end or 1e9))
        if span.seconds and len(memory.videos) == 1 and (narrowed := memory.during(span)).clips:
            return narrowed
    return memory


def _unsourced(inquiry: Inquiry, claim: str, reading: Reading, shown: Sequence[Exhibit]) -> list[str]:
    """What a claim from words alone has made up. A weak model is its own checker, so this is not left to it."""
    if claim in inquiry.question.choices:
        return []
    memory, lines = inquiry.memory, "\n".join(each.words for each in shown)
    names = memory.names_of(each.citation.clip.video for each in shown)
    asked = [inquiry.question.text, *(answer.question for answer in inquiry.thread)]
    words = "\n".join([lines, *asked, *names, *(each.citation.clip.time_of_day or "" for each in shown)])
    # A figure may be worked out from what is cited, if the checker came to it too.
    counts = {len(shown), sum(grounding.holds(lines, quotation) for quotation in set(reading.quotes))} - {1}
    seconds = round(sum(each.citation.clip.span.seconds for each in shown))
    counts |= {1} if reading.rest != "none" else set()
    counts |= {seconds, *divmod(seconds, 60)} if reading.length != "not asked" else set()
    computed = (counts | grounding.sums_and_differences(lines)) & set(grounding.numbers_in(reading.answer))
    return grounding.unsourced(claim, words, inquiry.question.text, memory, computed)


def _agreement(inquiry: Inquiry, claim: str, reading: Reading, shown: Sequence[Exhibit]) -> Agreement:
    found = inquiry.option(reading.answer)
    if reading.proof == "none" or not reading.answer.strip():
        return "partly"
    if found and claim in inquiry.question.choices:
        return "same" if found[1] == claim else "different"
    if words_of(reading.answer) == words_of(claim) != []:
        return "same"
    prompt = _PROMPTS(
        "compare",
        question=inquiry.question.text,
        observed=reading.observed,
        found=found[1] if found else reading.answer,
        claimed=claim,
        words=" ".join(each.words for each in shown if each.citation.source != "picture")[:_COMPARED_CHARACTERS],
    )
    comparison: Comparison = inquiry.chat("checker").fill([prompt], plain(Comparison), max_tokens=50)
    return comparison.agreement


def _unproved(reading: Reading, shown: Sequence[Exhibit]) -> str:
    """What stays open though the two answers agree."""
    if reading.length == "open" or (reading.length == "bounded" and not all(each.has_edges for each in shown)):
        return "Where it starts or ends could not be confirmed."
    return _NO_QUOTATION if _lacks_quotation(reading, shown) else ""


def _lacks_quotation(reading: Reading, shown: Sequence[Exhibit]) -> bool:
    is_from_words = bool(shown) and not any(each.has_frames for each in shown)
    lines = " ".join(each.words for each in shown)
    return is_from_words and not any(words_of(each) and grounding.holds(lines, each) for each in reading.quotes)


def _is_copied(inquiry: Inquiry, claim: str, reading: Reading, shown: Sequence[Exhibit]) -> bool:
    """A weak checker agrees with anything. With no quotation, the claim's words must be in its answer and the lines."""
    told, said = new_words(claim, inquiry.question.text), " ".join(each.citation.text for each in shown)
    found = inquiry.option(reading.answer)
    return bool(share_in(told, found[1] if found else reading.answer) and share_in(told, said, misread=True))


def _observed(reading: Reading) -> str:
    return (
        f"The check observed: {reading.observed.strip()}" if reading.observed.strip() else "The check could not tell."
    )


def shows(chat: Chat, memory: Memory, phrase: str, moment: Moment) -> bool:
    """Whether a moment that a search found is an occurrence of the phrase."""
    looks = moment.source != "speech" and chat.profile.sees
    times = [moment.peak, *moment.clip.span.spread(2)] if looks else []
    if moment.boxes:
        parts = timed(memory.closeups(moment.clip, [box_at(moment.boxes, time) for time in sorted(times)]))
    else:
        parts = exhibit(memory, "Moment", moment.clip, times)
    return chat.fill([*parts, _PROMPTS("sighting", phrase=phrase, source=moment.source)], Presence).present


def estimate(chat: Chat, memory: Memory, checks: int = 1) -> Estimate:
    """Each check is a reading, a look at the rest and a comparison. A checker that cannot plan makes a smaller one."""
    if not chat.profile.plans:
        return chat.estimate(checks, 12 * checks, 700 * checks, 150 * checks)
    images = min(chat.max_images, _MOST_MOMENTS + 3) if chat.profile.sees and memory.has_pictures else 0
    return chat.estimate(3 * checks, images * checks, 7000 * checks, 1250 * checks)
