"""The picture stage: find the shots, and embed densely where the picture changes and sparsely elsewhere."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vidence.index.cores import Cores
from vidence.index.pictures.changes import Changes
from vidence.media import Glimpse
from vidence.models.embedders import PictureEmbedder, Vectors
from vidence.spans import Span
from vidence.store.layers import Rows
from vidence.store.vectors import ROW, VECTOR, TimedVectors

_LONGEST_STEP = 3.5  # seconds between samples while the picture keeps changing
_SHORTEST_STRETCH = 1.5  # between turns that are not cuts; it bounds the cost of a flickering scene
_CANDIDATE_STEP = 0.45
_CANDIDATE_SIDE = 448
_WINDOW_SECONDS = 100.0  # of frames held at once
OTHER_SCENE = 0.72  # neighbouring pictures with a lower cosine are in different shots


def without_bars(image: Image) -> Image:
    """Black bars on two opposite sides waste a model's pixels."""
    box = image.convert("L").point(lambda level: 255 * (level > 20)).getbbox() or (0, 0, *image.size)
    bars = []
    for near, far, size in ((box[0], box[2], image.width), (box[1], box[3], image.height)):
        even = abs(near - (size - far)) <= size * 0.02 and near < size * 0.4
        bars.append(min(near, size - far) if even else 0)
    return image.crop((bars[0], bars[1], image.width - bars[0], image.height - bars[1])) if any(bars) else image


@dataclass
class _Sample:
    start: float
    end: float
    frame: int
    last_alike: int
    cut: bool
    picture: int  # the frame whose vector stands for it: its own, or an earlier one that looked the same


class PictureSampler:
    """Show it the frames from a little before a span to a little after, then call `finish`."""

    def __init__(self, embedder: PictureEmbedder, span: Span, cores: Cores) -> None:
        self._embedder, self._left, self._cores = embedder, span, cores
        self._times: list[float] = []
        self._grays: list[NDArray[np.uint8]] = []
        self._images: list[Image | None] = []
        self._next_candidate = -math.inf
        self._series: list[TimedVectors] = []

    def see(self, glimpse: Glimpse, gray: NDArray[np.uint8]) -> None:
        wanted = glimpse.time >= self._next_candidate
        if wanted:
            self._next_candidate = glimpse.time + _CANDIDATE_STEP
        self._times.append(glimpse.time)
        self._grays.append(gray)
        self._images.append(glimpse.image(_CANDIDATE_SIDE) if wanted else None)
        if len(self._times) > 20 and self._times[-10] > self._left.start + _WINDOW_SECONDS:
            self._sample(min(self._times[-10], self._left.end))
            self._times, self._grays, self._images = self._times[-20:], self._grays[-20:], self._images[-20:]

    def rows(self, unreadable: list[Span]) -> Rows:
        return Rows(self.finish(), unreadable=unreadable, precision=self._embedder.precision)

    def finish(self) -> TimedVectors:
        self._sample(self._left.end)
        return TimedVectors.joined(self._series)

    def _sample(self, until: float) -> None:
        span, self._left = Span(self._left.start, until), Span(until, self._left.end)
        if not (self._times and span.seconds):
            return
        changes = Changes(self._times, self._grays)
        samples: list[_Sample] = []
        for part, cut in self._parts(changes, span):
            frame = self._candidate(part)
            twin = (
                None if frame is None else next((s for s in samples[::-1][:8] if changes.alike(s.frame, frame)), None)
            )
            if samples and (frame is None or twin is samples[-1]):
                samples[-1].end = part.end
                samples[-1].last_alike = frame or samples[-1].last_alike
            elif frame is not None:
                picture = twin.picture if twin else frame
                samples.append(_Sample(part.start if samples else span.start, part.end, frame, frame, cut, picture))
        pictures = sorted({sample.picture for sample in samples})
        vectors = dict(zip(pictures, self._cores.map(self._embedded, pictures), strict=True))
        for before, after in itertools.pairwise(samples):
            if vectors[before.picture] @ vectors[after.picture] < OTHER_SCENE:
                self._mend_missed_cut(before, after, changes)
        rows = [(s.start, s.end, self._times[s.frame], self._times[s.last_alike], s.cut, 0) for s in samples]
        self._series.append(TimedVectors(np.array(rows, ROW), np.array([vectors[s.picture] for s in samples], VECTOR)))

    def _embedded(self, frame: int) -> Vectors:
        image = self._images[frame]
        assert image is not None
        return np.asarray(self._embedder.pictures([without_bars(image)])[0])

    def _parts(self, changes: Changes, span: Span) -> list[tuple[Span, bool]]:
        """The stretches that each get a sample, and whether they open a shot."""
        cuts = {self._times[n] for n in changes.cuts() if span.start <= self._times[n] < span.end}
        edges = sorted(cuts | {span.start, span.end})
        for turn in sorted(self._times[n] for n in changes.turns()):
            nearest = min(edges, key=lambda edge: abs(edge - turn))
            room = 0.3 if nearest in (span.start, span.end) and nearest not in cuts else _SHORTEST_STRETCH
            if span.start < turn < span.end and abs(nearest - turn) >= room:
                edges.append(turn)
        parts = []
        for start, end in itertools.pairwise(sorted(edges)):
            points = np.linspace(start, end, math.ceil((end - start) / _LONGEST_STEP) + 1).tolist()
            parts += [(Span(a, b), a in cuts) for a, b in itertools.pairwise(points)]
        return parts

    def _candidate(self, part: Span) -> int | None:
        """The held picture nearest the middle of a part. In a slide show that may have come on long before."""
        held = [n for n, image in enumerate(self._images) if image and self._times[n] < part.end]
        inside = [n for n in held if self._times[n] >= part.start]
        if inside:
            return min(inside, key=lambda n: abs(self._times[n] - part.middle))
        return held[-1] if held and not any(time < part.end for time in self._times[held[-1] + 1 :]) else None

    def _mend_missed_cut(self, before: _Sample, after: _Sample, changes: Changes) -> None:
        """A dissolve, or a cut between two fast shots, shows only in what the pictures mean."""
        if after.cut or after.frame <= before.last_alike:
            return
        change = before.last_alike + 1 + int(changes.jolts[before.last_alike + 1 : after.frame + 1].argmax())
        if before.start < self._times[change] < after.end:
            before.end = after.start = self._times[change]
        after.cut = True
