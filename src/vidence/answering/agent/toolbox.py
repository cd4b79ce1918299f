"""Run the model's calls, add their results to the history, and note what each has shown."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from vidence.answering.agent.history import History
from vidence.answering.agent.schemas import Call
from vidence.answering.agent.shown import Shown, clips_of
from vidence.answering.choosing import write_briefly
from vidence.answering.inquiry import Inquiry
from vidence.answering.tools.look import MOST_FRAMES, look
from vidence.answering.tools.overview import overview
from vidence.answering.tools.read import WORDED, read
from vidence.answering.tools.results import Result
from vidence.answering.tools.search import Found, search
from vidence.answering.tools.tracks import tracks
from vidence.base.errors import BadReply, InputError
from vidence.base.prompts import Prompts, quote
from vidence.base.regions import parse_region
from vidence.base.types import Source, StepKind
from vidence.index.clips import Clip, Moment
from vidence.models.prices import text_tokens

_PROMPTS = Prompts(str(Path(__file__).with_name("loop.py")))
# All chosen by hand, to keep a turn to a few thousand tokens.
_PAGE_TOKENS, _BESIDE_TOKENS, _LEAST_TOKENS = 2400, 800, 150
_CHAPTERS, _TILES, _SHEET_FRAMES, _LARGE_FRAMES, _LARGE_SIDE = 8, 20, 12, 3, 1024
_NEAR_MISSES, _WATCHED_STEP_SECONDS, _MOST_READ_SECONDS = 4, 3.0, 4 * 3600
Noted = tuple[Result, Callable[[], None]]  # with what to note once its pictures have been shown


def has_own_viewer(inquiry: Inquiry) -> bool:
    """Where the roles name different models, frames go only to the viewer."""
    return inquiry.chat("viewer").spec != inquiry.chat("reasoner").spec


def sees(inquiry: Inquiry) -> bool:
    return inquiry.memory.has_pictures and inquiry.chat("viewer").profile.sees


class Toolbox:
    def __init__(self, inquiry: Inquiry, history: History, shown: Shown, candidates: int) -> None:
        self._inquiry, self._memory, self._history, self._shown = inquiry, inquiry.memory, history, shown
        self._candidates, self._sees = candidates, sees(inquiry)
        self._viewer = inquiry.chat("viewer") if self._sees and has_own_viewer(inquiry) else None
        self._has_sheets = self._sees and (self._viewer is None or self._viewer.profile.describes)
        self._tokens = _PAGE_TOKENS
        self.found: list[Moment] = []

    def open(self, question: str) -> None:
        """What most questions need, so that many take no further call.

        What is the same for every question goes before it, so that a provider's cache also hits across questions.
        """
        memory = self._memory
        self._show("overview", self._overview(Call(tool="overview"), None, pictured=memory.is_short))
        if memory.seconds <= _MOST_READ_SECONDS:
            self._tokens = min(_BESIDE_TOKENS if self._sees else _PAGE_TOKENS, self._history.spare // 3)
            page, note = self._read(Call(tool="read"), None)
            if self._shown.has_read_all:
                self._show("read", (page, note))
        self._history.say(question)
        call = Call(tool="search", phrases=[self._inquiry.question.text[:200]])
        if self._sees or not self._shown.has_read_all:
            self._show("search for the question's words", self._search(call, None))

    def run(self, calls: Sequence[Call]) -> None:
        tools = {"search": self._search, "read": self._read, "look": self._look, "tracks": self._tracks}
        for number, call in enumerate(calls):
            self._inquiry.meter.raise_if_stopped()
            self._tokens = max(_LEAST_TOKENS, min(_PAGE_TOKENS, self._history.spare // (len(calls) - number) - 100))
            heading = json.dumps(call.model_dump(exclude_defaults=True), ensure_ascii=False)
            try:
                if call.tool in ("look", "tracks") and not self._sees:
                    raise InputError("pictures cannot be seen here: search or read")
                is_narrowed = call.start or call.end or call.file
                within = clips_of(self._memory, call) if is_narrowed else None
                self._show(heading, tools.get(call.tool, self._overview)(call, within), " ".join(call.phrases))
            except InputError as error:
                self._history.add_result(f"## {heading}\nThat cannot be done: {error}.")

    def _show(self, heading: str, noted: Noted, wanted: str = "") -> None:
        result, note = noted
        if self._viewer and result.pictures:
            report = self._viewed(result, wanted)
            result = Result(text=f"{result.text}\n{report or 'The viewer gave no reply.'}")
            note = note if report else lambda: None
        self._shown.texts.append(result.text)
        if self._history.add_result(f"## {heading}\n{result.text}", result.pictures):
            note()

    def _viewed(self, result: Result, wanted: str) -> str:
        viewer, question = self._viewer, self._inquiry.question.text
        assert viewer is not None
        if not viewer.profile.sees:
            return ""
        try:
            if viewer.profile.describes:
                parts = [*result.parts[1:], _PROMPTS("view", question=question, wanted=wanted)]
                return f"The viewer reports: {quote(viewer.write(parts))}"
            return "\n".join(
                f"{picture.caption} a small viewer, which often errs, says "
                + quote(write_briefly(viewer, [picture.frame], wanted or question))
                for picture in result.pictures
            )
        except BadReply:
            return ""

    def _step(self, kind: StepKind, text: str, clips: Sequence[Clip]) -> None:
        self._inquiry.meter.step(kind, text, [clip.stretch for clip in clips])

    def _sources(self, call: Call) -> Sequence[Source]:
        if call.source == "any":
            return () if self._sees else WORDED
        if call.source == "picture" and not self._sees:
            raise InputError("pictures cannot be seen here: search the words")
        return [call.source]

    def _search(self, call: Call, within: list[Clip] | None) -> Noted:
        if not (phrases := [phrase.strip() for phrase in call.phrases if phrase.strip()]):
            raise InputError("a search needs phrases")
        exact, every = call.mode == "exact", call.mode == "every"
        found = search(
            self._memory,
            phrases,
            within,
            sources=self._sources(call),
            exact=exact,
            every=every,
            top=None if exact or every else max(self._candidates // len(phrases), min(self._candidates, 3)),
            offset=max(call.offset, 0),
            pictured=self._has_sheets,
        )
        if every and not call.offset:
            found = self._with_near_misses(found, call, within)
        self.found += found.moments
        self._step(
            "search", f"Searched for {'; '.join(phrases)}", [m.clip for one in found.phrases for m in one.matches]
        )
        self._shown.read += [(moment.clip, moment.source) for moment in found.moments if moment.source != "picture"]
        seen = [(m.clip, [m.peak]) for m in found.moments if m.source == "picture" and found.pictures]
        return found, lambda: self._shown.seen.extend(seen)

    def _with_near_misses(self, found: Found, call: Call, within: list[Clip] | None) -> Found:
        """A true occurrence often scores just under the line, so the model is to judge where the matches end."""
        for whole in [one for one in found.phrases if not one.more]:
            near = search(
                self._memory,
                whole.phrase,
                within,
                sources=self._sources(call),
                top=_NEAR_MISSES,
                offset=len(whole.matches),
                pictured=self._has_sheets,
            )
            found = Found(
                text=f"{found.text}\nThe next best for {near.text}",
                pictures=[*found.pictures, *near.pictures],
                phrases=[*found.phrases, *near.phrases],
            )
        return found

    def _read(self, call: Call, within: list[Clip] | None) -> Noted:
        page = read(self._memory, within, sources=self._sources(call), offset=max(call.offset, 0), tokens=self._tokens)
        is_all = within is None and len(page.lines) == page.total and call.source != "screen_text"
        self._shown.has_read_all |= is_all and text_tokens(page.text) <= self._history.spare

        def note() -> None:
            self._step("search", f"Read {len(page.lines)} lines", within or self._memory.clips[:1])
            self._shown.read += [(line.clip, line.source) for line in page.lines]

        return page, note

    def _overview(self, call: Call, within: list[Clip] | None, pictured: bool = True) -> Noted:
        survey = overview(
            self._memory, within, chapters=_CHAPTERS, tiles=_TILES if pictured and self._has_sheets else 0
        )
        self._step("plan", "Took an overview", within or [])
        seen = [
            (shot, [time])
            for clip, time in survey.shown
            for shot in survey.shots
            if shot.indexed is clip.indexed and shot.span.start <= time < shot.span.end
        ]
        return survey, lambda: self._shown.seen.extend(seen)

    def _look(self, call: Call, within: list[Clip] | None) -> Noted:
        clips = within or self._memory.clips
        if len({clip.indexed for clip in clips}) > 1:
            raise InputError("a look is at one file: give its number")
        clip = max(clips, key=lambda clip: clip.span.seconds)
        as_sheet = self._has_sheets and call.mode not in ("large", "text")
        usual = _SHEET_FRAMES if as_sheet else 1
        wanted = call.frames if call.frames > 0 else usual
        count = min(wanted, MOST_FRAMES if as_sheet else _LARGE_FRAMES)
        region, is_read = parse_region(call.region or None), call.mode == "text"
        view = look(self._memory, clip, count=count, region=region, as_sheet=as_sheet, text=is_read, side=_LARGE_SIDE)
        self._step("look", "Looked closer" if region or not as_sheet else "Looked", [clip])

        def note() -> None:
            self._shown.seen.append((clip, [frame.time for frame in view.frames]))
            if not region and clip.span.seconds <= count * _WATCHED_STEP_SECONDS:
                self._shown.watched.append(clip)

        return view, note

    def _tracks(self, call: Call, within: list[Clip] | None) -> Noted:
        offset, region = max(call.offset, 0), parse_region(call.region or None)
        tracked = tracks(
            self._memory, within, labels=call.phrases, region=region, offset=offset, pictured=self._has_sheets
        )
        clips = within or self._memory.clips
        self._step("look", f"Tracked {tracked.total} things", clips)
        if self._shown.tracks and not offset:
            tracked = replace(tracked, text=f"{tracked.text}\nThese numbers replace those of earlier lists.")
            self._shown.tracks.clear()
        self._shown.tracks |= dict(enumerate(tracked.tracks, offset + 1))
        self._shown.seen += [(piece.clip, []) for track in tracked.tracks for piece in track.pieces]
        if not (tracked.untracked or tracked.next_offset):
            self._shown.watched += clips
        return tracked, lambda: None
