"""The screen-text stage: read each line once, when it appears, and follow its strokes until it goes."""

import re
from collections import deque
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from vidence.media import Glimpse
from vidence.memory import strokes
from vidence.memory.strokes import Box, Mask, Slopes, kept, sharp
from vidence.models.text_reader import Outline, Pixels, TextReader
from vidence.spans import Span
from vidence.types import Cue

_FINDING_SIDE, _READING_SIDE = 960, 1920
_STEP = 0.25  # seconds between glimpses
_STEADY = 0.45  # text is read once it has stood this long
_SWEEP = 2.5  # and looked for this often where it moves
_NOISE = 6  # levels of brightness in the small picture
_TICK = 1.6  # a number that is replaced sooner than this is a clock


@dataclass(frozen=True)
class _View:
    time: float
    slopes: Slopes


@dataclass(eq=False)
class _Line:
    text: str  # empty where it could not be read
    box: Box
    pattern: Slopes
    start: float
    end: float
    ticks: bool = False


class ScreenText:
    """Give it a chunk's glimpses in order, four a second, from a little before the span to a little after."""

    def __init__(self, reader: TextReader, span: Span) -> None:
        self._reader, self._span = reader, span
        self._views: deque[_View] = deque(maxlen=round((_SWEEP + 1) / _STEP))
        self._glimpse: Glimpse | None = None
        self._small = np.zeros((0, 0), np.int16)
        self._examined: Slopes = np.zeros((0, 0), np.int8)  # each place as the detector last saw it
        self._settled: Slopes | None = None  # a picture with nothing left to find
        self._looked = self._swept = span.start - _SWEEP
        self._showing: list[_Line] = []
        self._gone: list[_Line] = []

    def see(self, glimpse: Glimpse, gray: NDArray[np.uint8]) -> None:
        if not self._reader.enabled:
            return
        self._hold_until(glimpse.time)
        self._glimpse = glimpse
        if self._has_changed(gray):
            self._small = gray.astype(np.int16)
            scale = min(1.0, _FINDING_SIDE / max(glimpse.size))
            width, height = (max(1, round(side * scale)) for side in glimpse.size)
            slopes = strokes.slopes_of(glimpse.gray(width, height))
            self._follow(_View(glimpse.time, slopes))
        else:
            slopes = self._views[-1].slopes
        self._views.append(_View(glimpse.time, slopes))
        self._look()

    def finish(self) -> list[Cue]:
        """The text shown inside the span. Neighbouring lines that come and go together are one cue."""
        self._hold_until(self._span.end)
        for line in list(self._showing):
            self._end(line, self._span.end)
        lines = [line for line in self._gone if _is_wording(line.text) and not line.ticks]
        cues = []
        for block in _blocks(_rejoined(lines)):
            shown = Span(min(line.start for line in block), max(line.end for line in block)).within(
                self._span
            )
            if shown.seconds:
                cues.append(Cue(shown.start, shown.end, _text_of(block)))
        return sorted(cues, key=lambda cue: cue.start)

    def _hold_until(self, time: float) -> None:
        """A frame that stays on screen comes only once, as in screen recordings."""
        if self._views and time - self._views[-1].time > _STEADY + _STEP:
            self._views.append(replace(self._views[-1], time=self._views[-1].time + 2 * _STEP))
            self._look()

    def _has_changed(self, gray: NDArray[np.uint8]) -> bool:
        if gray.shape != self._small.shape:
            return True
        changed = np.abs(gray - self._small) > _NOISE
        scale = gray.shape[1] / self._examined.shape[1]
        for line in self._showing:
            if line.ticks:
                changed[Box(*(round(edge * scale) for edge in line.box)).grown(1, 1, gray.shape).cut] = False
        return bool(changed.any())

    def _follow(self, view: _View) -> None:
        resized = view.slopes.shape != self._examined.shape
        if resized:
            self._examined = np.zeros_like(view.slopes)
            self._views.clear()
        for line in list(self._showing):
            if not resized and (box := _whereabouts(line, line.box, view.slopes)):
                if box != line.box:
                    self._examined[box.cut] = view.slopes[box.cut]
                line.box = box
            else:
                self._end(line, view.time - _STEP / 2)
                self._examined[line.box.cut] = 0  # so that it is read again if it comes back

    def _end(self, line: _Line, time: float) -> None:
        line.end = time
        self._showing.remove(line)
        self._gone.append(line)

    def _look(self) -> None:
        now = self._views[-1]
        earlier = next((view for view in reversed(self._views) if now.time - view.time >= _STEADY), None)
        if earlier is None or now.time - self._looked < _STEADY or now.slopes is self._settled:
            return
        self._looked = now.time
        self._settled = now.slopes if earlier.slopes is now.slopes else None
        fresh = sharp(now.slopes) & ~kept(now.slopes, self._examined, loosely=True)
        steady = kept(now.slopes, earlier.slopes) & kept(earlier.slopes, now.slopes)
        boxes = [line.box for line in self._showing if self._is_edited(line, fresh, steady)]
        for line in self._showing:
            fresh[line.box.cut] = False
        boxes += strokes.rows_of_strokes(now.slopes, sharp(now.slopes) & steady, large=True)
        boxes = [
            box
            for box in boxes
            if box in [line.box for line in self._showing] or _is_new(box, now.slopes, fresh & steady)
        ]
        if now.time - self._swept >= _SWEEP:
            self._swept = now.time
            moving = strokes.rows_of_strokes(now.slopes, sharp(now.slopes), large=False)
            boxes += [
                box
                for box in moving
                if _is_new(box, now.slopes, fresh) and strokes.stands_out(now.slopes, box)
            ]
        if boxes:
            self._examine(strokes.regions(boxes, now.slopes.shape))

    def _is_edited(self, line: _Line, fresh: Mask, steady: Mask) -> bool:
        """Whether as little as one letter of a line has changed."""
        if line.ticks or not line.text:
            return False
        cut = line.box.cut
        before, now = self._examined[cut], self._views[-1].slopes[cut]
        lost = sharp(before) & ~kept(before, now, loosely=True)
        changed = ((fresh[cut] & steady[cut]) | lost).sum(axis=0)
        letter = np.ones(max(1, line.box.height // 2))
        return bool(np.convolve(changed, letter).max() > line.box.height * 0.75)

    def _examine(self, regions: list[Box]) -> None:
        glimpse, slopes = self._glimpse, self._views[-1].slopes
        assert glimpse is not None
        picture = cache(lambda side: np.asarray(glimpse.image(side)))
        pixels = picture(_FINDING_SIDE)
        for region in regions:
            region, outlines = self._find(pixels, region)
            for outline in outlines:
                box = _bounds(outline).grown(0, 0, slopes.shape)
                if min(box.width, box.height) < 8 or not self._is_unread(box):
                    continue
                large = picture(_READING_SIDE) if max(glimpse.size) > _FINDING_SIDE else pixels
                text = self._reader.read(large, outline * np.float32(len(large) / len(pixels)))
                self._begin(text, box)
            self._examined[region.cut] = slopes[region.cut]

    def _find(self, pixels: Pixels, region: Box) -> tuple[Box, list[Outline]]:
        """The lines in a region, which grows if it cuts through one."""
        corner = np.array([region.left, region.top], np.float32)
        outlines = [outline + corner for outline in self._reader.find(pixels[region.cut])]
        wider = region
        for box in map(_bounds, outlines):
            if box.width > box.height and self._is_unread(box):
                room = box.grown(box.height // 2, 2, pixels.shape)
                across, down = room.common(region)
                wider = wider.grown(
                    region.width if across < room.width and wider.width == region.width else 0,
                    box.height if down < room.height and wider.height == region.height else 0,
                    pixels.shape,
                )
        return (region, outlines) if wider == region else self._find(pixels, wider)

    def _is_unread(self, box: Box) -> bool:
        slopes = self._views[-1].slopes
        for line in self._showing:
            if box.share_in(line.box) > 0.6 and box.width < line.box.width + line.box.height / 2:
                fresh = sharp(slopes) & ~kept(slopes, self._examined, loosely=True)
                return self._is_edited(line, fresh, fresh)
        return True

    def _begin(self, text: str, box: Box) -> None:
        now = self._views[-1]
        line = _Line(text, box, now.slopes[box.cut].copy(), now.time, now.time)
        replaced = [old for old in self._showing if max(box.share_in(old.box), old.box.share_in(box)) > 0.5]
        line.start = self._first_shown(
            line, since=max((old.start for old in replaced), default=-1.0), edit=bool(replaced)
        )
        for old in replaced:
            self._end(old, line.start)
        for old in self._gone[-20:]:
            if _has_ticked(old, line):
                old.ticks = line.ticks = True
        self._showing.append(line)

    def _first_shown(self, line: _Line, since: float, edit: bool) -> float:
        cut, box, first = line.box.cut, line.box, self._views[-1].time
        new = sharp(line.pattern) & ~kept(line.pattern, self._examined[cut], loosely=True)
        for view in reversed(self._views):
            found = _whereabouts(line, box, view.slopes)
            if not found or (edit and new.any() and kept(line.pattern, view.slopes[cut])[new].mean() < 0.5):
                break
            box, first = found, view.time
        return max(since, first - _STEP / 2)


def _is_new(box: Box, slopes: Slopes, fresh: Mask) -> bool:
    return bool(fresh[box.cut].sum() > 0.3 * sharp(slopes[box.cut]).sum())


def _whereabouts(line: _Line, box: Box, slopes: Slopes) -> Box | None:
    ink = sharp(line.pattern)
    if ink.any() and kept(line.pattern, slopes[box.cut], loosely=True)[ink].mean() > (
        0.5 if line.ticks else 0.75
    ):
        return box
    return strokes.locate(line.pattern, slopes, box, reach=24)


def _bounds(outline: Outline) -> Box:
    (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
    return Box(int(left), int(top), int(right) + 1, int(bottom) + 1)


def _has_ticked(old: _Line, line: _Line) -> bool:
    brief = old.ticks or old.end - old.start < _TICK
    follows = abs(line.start - old.end) < _TICK and line.box.share_in(old.box) > 0.5
    timelike = re.search(r"\d:\d\d", line.text) and old.text != line.text
    return bool(
        brief and follows and timelike and re.sub(r"[\d\s]", "", old.text) == re.sub(r"[\d\s]", "", line.text)
    )


def _is_wording(text: str) -> bool:
    """A lone character is most often a shape in the scene."""
    return sum(map(str.isalnum, text)) > 1


def _rejoined(lines: list[_Line]) -> list[_Line]:
    """A line that was lost and read again is one line."""
    joined: list[_Line] = []
    latest: dict[str, _Line] = {}
    for line in sorted(lines, key=lambda line: line.start):
        key = "".join(filter(str.isalnum, line.text.casefold()))
        old = latest.get(key)
        twin = old and line.start < old.end - _STEP and not line.box.share_in(old.box)
        if old and not twin and line.start - old.end < 1:
            old.end = max(old.end, line.end)
        else:
            joined.append(latest.setdefault(key, line) if old is None else line)
            latest[key] = line
    return joined


def _blocks(lines: list[_Line]) -> list[list[_Line]]:
    blocks: list[list[_Line]] = []
    for line in lines:
        near = [block for block in blocks if any(_belong_together(line, other) for other in block)]
        blocks = [block for block in blocks if block not in near]
        blocks.append([*(other for block in near for other in block), line])
    return blocks


def _belong_together(one: _Line, other: _Line) -> bool:
    across, down = one.box.common(other.box)
    height = min(one.box.height, other.box.height)
    together = max(abs(one.start - other.start), abs(one.end - other.end)) < 2 * _STEP
    return together and across > -height and down > -height


def _text_of(block: list[_Line]) -> str:
    rows: list[list[_Line]] = []
    for line in sorted(block, key=lambda line: line.box.top + line.box.bottom):
        if not rows or rows[-1][0].box.common(line.box)[1] < line.box.height * 0.6:
            rows.append([])
        rows[-1].append(line)
    return "\n".join(" ".join(line.text for line in sorted(row, key=lambda line: line.box)) for row in rows)
