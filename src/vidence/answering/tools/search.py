"""The moments that match each of several phrases: by meaning, or letter for letter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from vidence.answering.tools.read import Line, worded
from vidence.answering.tools.results import Picture, Places, Result, quoted, unread_in
from vidence.answering.tools.sheets import sheet
from vidence.base.errors import InputError
from vidence.base.prompts import quote
from vidence.base.times import format_span, format_time
from vidence.base.types import Frame, Hit, Source
from vidence.index.clips import Clip, Moment
from vidence.index.layers import LAYERS
from vidence.search import ranking
from vidence.search.exact import exact_matches
from vidence.search.memory import Memory
from vidence.search.noted import by_notes
from vidence.spans import Span

SOURCES: tuple[Source, ...] = get_args(Source)
_LIKELY = 0.5
_BEST, _PAGE, _CANDIDATES, _MOST_CANDIDATES = 5, 30, 40, 400
_TOUCHING_SECONDS, _LONGEST_MERGED_SECONDS = 0.3, 30.0
_CHARACTERS = 240
_MOST_TILES, _TILE_SIDE, _TILE_PIXELS = 20, 320, 288 * 162


@dataclass(frozen=True)
class Match:
    """Hits on the same seconds, best first."""

    moments: tuple[Moment, ...]

    @property
    def score(self) -> float:
        return self.moments[0].score

    @property
    def worth_telling(self) -> list[Moment]:
        """Without those that match far worse, and only happen to be at the same time."""
        return [moment for moment in self.moments if moment.score >= min(_LIKELY, 0.75 * self.score)]

    @property
    def hit(self) -> Hit:
        best, *others = (moment.hit for moment in self.worth_telling)
        return replace(best, also=others)

    @property
    def clip(self) -> Clip:
        spans = [moment.clip.span for moment in self.worth_telling]
        return Clip(self.moments[0].clip.indexed, Span(min(s.start for s in spans), max(s.end for s in spans)))


@dataclass(frozen=True)
class Matches:
    phrase: str
    matches: Sequence[Match]
    more: int  # likely ones after these


@dataclass(frozen=True, kw_only=True)
class Found(Result):
    phrases: Sequence[Matches]

    @property
    def moments(self) -> list[Moment]:
        return [moment for one in self.phrases for match in one.matches for moment in match.moments]


def search(
    memory: Memory,
    phrases: str | Sequence[str],
    within: Sequence[Clip] | None = None,
    *,
    sources: Sequence[Source] = (),
    exact: bool = False,
    every: bool = False,
    top: int | None = None,
    offset: int = 0,
    pictured: bool = False,
) -> Found:
    """Each phrase gets its own `top` matches, best first. No `sources` means all.

    With `exact` or `every` it gets all that match, in time order and `top` to a page.
    `pictured` adds one sheet, with a frame of each match that was found by its picture.
    """
    clips, places = memory.clips if within is None else within, Places(memory)
    sources, in_order = known_sources(sources, exact), exact or every
    count = top or (_PAGE if in_order else _BEST)
    found, rows = [], []
    for phrase in dict.fromkeys([phrases] if isinstance(phrases, str) else phrases):
        candidates = _MOST_CANDIDATES if every else _CANDIDATES + 2 * (offset + count)
        if exact:
            moments = exact_matches(memory, phrase, clips, sources)
        else:
            moments = ranked(memory, phrase, clips, sources, candidates)
        may_be_more = not exact and len(moments) >= candidates and moments[-1].score > _LIKELY
        if in_order:
            likely = [moment for moment in moments if moment.score > _LIKELY]
            matches = sorted(merged(likely), key=lambda match: memory.place(match.clip))
        else:
            matches = merged(moments)
        page = Matches(
            phrase, matches[offset : offset + count], sum(m.score > _LIKELY for m in matches[offset + count :])
        )
        found.append(page)
        rows += [_heading(phrase, matches, exact, every), *(_row(places, match, exact) for match in page.matches)]
        if page.more or may_be_more:
            at_least = "At least " if may_be_more else ""
            rows.append(f"{at_least}{page.more} more match: search again with offset {offset + count}.")
    shown = [match for one in found for match in one.matches]
    pictures, unpictured = _sheet(memory, places, found) if pictured else ([], 0)
    if unpictured:
        rows.append(f"{unpictured} weaker picture matches are not on the sheet: look at them.")
    rows = [*places.legend(match.clip for match in shown), *rows, *unread_in(places, clips)]
    return Found(text="\n".join(rows), pictures=pictures, phrases=found)


def known_sources(given: Sequence[str], exact: bool) -> list[Source]:
    """None means all."""
    if unknown := [source for source in given if source not in SOURCES]:
        raise InputError(f"{str(unknown[0])[:40]!r} is not a source: choose from {', '.join(SOURCES)}")
    sources = [source for source in SOURCES if source in given or not given]
    if exact and sources == ["picture"]:
        raise InputError("an exact search is of words: give speech or screen_text as its source")
    return sources


def ranked(memory: Memory, phrase: str, clips: Sequence[Clip], sources: Sequence[Source], top: int) -> list[Moment]:
    found = memory.search(phrase, top, clips, [stage for stage, layer in LAYERS.items() if layer.source in sources])
    noted = [] if memory.region else by_notes(memory, phrase, clips, sources, top)
    return ranking.fused([*found, *noted], top) if noted else found


def merged(moments: Sequence[Moment]) -> list[Match]:
    """Best first. A weaker moment joins the first one that it shares its seconds with."""
    groups: list[list[Moment]] = []
    by_file: dict[object, list[list[Moment]]] = {}
    for moment in sorted(moments, key=lambda moment: -moment.score):
        nearby = by_file.setdefault(moment.clip.indexed, [])
        if group := next((group for group in nearby if _belongs(moment, group)), None):
            group.append(moment)
        else:
            nearby.append([moment])
            groups.append(nearby[-1])
    return [Match(tuple(group)) for group in groups]


def _belongs(moment: Moment, group: Sequence[Moment]) -> bool:
    """A logo that stays for an hour must not swallow all that happens under it, nor a poor match widen a good one."""
    best, span = group[0], moment.clip.span
    if not span.padded(_TOUCHING_SECONDS).overlap(Match(tuple(group)).clip.span) or (moment.boxes and best.boxes):
        return False
    if Match((*group, moment)).clip.span.seconds > max(_LONGEST_MERGED_SECONDS, best.clip.span.seconds):
        return False
    if span.overlap(best.clip.span) > 0.5 * min(span.seconds, best.clip.span.seconds):
        return True
    return moment.source == best.source == "picture" and moment.score > _LIKELY


def _heading(phrase: str, matches: Sequence[Match], exact: bool, every: bool) -> str:
    if exact:
        doubt = "" if matches else " Words can be misheard or misread: also search by meaning."
        return f"{quote(phrase)} is said or written in {len(matches)} places.{doubt}"
    if every:
        return f"{quote(phrase)} seems to match in {len(matches)} places, unchecked; a small thing may be missed."
    if not matches:
        return f"{quote(phrase)}: the index has nothing of that source here."
    return f"{quote(phrase)}:" if matches[0].score > _LIKELY else f"{quote(phrase)}: no likely match. The nearest:"


def _row(places: Places, match: Match, exact: bool) -> str:
    clip, told = match.clip, []
    for moment in match.worth_telling:
        if moment.source != "picture":
            words = worded(Line(moment.clip, moment.source, moment.text), _CHARACTERS).removeprefix("someone ")
            own = format_span(moment.clip.span.start, moment.clip.span.end)
            told.append(words if own == format_span(clip.span.start, clip.span.end) else f"{own} {words}")
        elif moment.text:
            told.append(f"picture at {format_time(moment.peak, 1)}, taken for {quoted(moment.text, _CHARACTERS)}")
        elif not any(one.startswith("picture") for one in told):
            told.append(f"picture at {format_time(moment.peak, 1)}")
    score = "" if exact else f" ({match.score:.2f})"
    return f"- {places.stretch(clip)}{score} {'; '.join(told)}"


def _sheet(memory: Memory, places: Places, found: Sequence[Matches]) -> tuple[list[Picture], int]:
    """And how many matches it has no room for. Every phrase's best go first."""
    ranked = [
        (rank, number, seen)
        for number, one in enumerate(found)
        for rank, match in enumerate(one.matches)
        if (seen := next((m for m in match.moments if m.source == "picture" and m.clip.viewable), None))
    ]
    chosen = sorted(sorted(ranked, key=lambda one: one[:2])[:_MOST_TILES], key=lambda one: (one[1], one[0]))
    moments = {(moment.clip.indexed, moment.peak): moment for *_, moment in chosen}.values()
    tiles = [
        (places.instant(moment.clip, moment.peak), frame.image)
        for moment in moments
        for frame in memory.frames(moment.clip, [moment.peak], _TILE_SIDE)
    ]
    if not tiles:
        return [], 0
    image = sheet(tiles, len(tiles) * _TILE_PIXELS)
    return [Picture("Sheet of the picture matches:", Frame(chosen[0][2].peak, image))], len(ranked) - len(chosen)
