"""Rank the whole frames and the followed things that look like a picture."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import ImageOps
from PIL.Image import Image

from vidence.index.clips import Clip, Moment
from vidence.index.layers import LAYERS
from vidence.index.objects.crops import squared
from vidence.index.pictures.sampler import without_bars
from vidence.search import ranking
from vidence.search.memory import Memory
from vidence.search.ranking import Scores
from vidence.search.things import moment_of
from vidence.search.tracks import Track, tracks_in

# The cosine at which two pictures are as likely to show the same as not, and how fast the odds change around it.
_SAME, _SPREAD = 0.85, 0.025
# Any two close crops of one sort of thing lie near each other. These cosines of crops count as these of whole frames.
_OF_CROPS, _OF_FRAMES = (-1, 0.8, 0.93, 1), (-1, 0.8, _SAME, 1)
_DROP, _KEPT_SHARE = 0.03, 0.8  # a moment lasts while cosine and score stay this near to its best picture's
_MOST_LINES = 50


def like(memory: Memory, image: Image, phrase: str = "", top: int = 10) -> list[Moment]:
    """Best first, from as much of the index as is made. With a phrase, a moment must fit both."""
    sought = _Sought(memory, image, phrase)
    ranked = heapq.merge(*map(sought.scenes, memory.clips), key=lambda moment: -moment.score)
    scenes = list(itertools.islice(ranked, top))
    if memory.region:
        scenes = [sought.in_region(scene) for scene in ranking.worth_cutting(scenes) if scene.clip.viewable]
    return sorted([*scenes, *sought.things(top)], key=lambda moment: -moment.score)[:top]


class _Sought:
    def __init__(self, memory: Memory, image: Image, phrase: str) -> None:
        self._memory, self._pictures, self._phrase = memory, memory.models.pictures, phrase
        self._image = without_bars(image)
        self._views = self._either_way(self._image)
        worded = [stage for stage, layer in LAYERS.items() if layer.holds == "lines"]
        self._lines = memory.search(phrase, _MOST_LINES, stages=worded) if phrase else []

    def scenes(self, clip: Clip) -> Iterator[Moment]:
        """Best first."""
        series = self._memory.pictures(clip)
        if not len(series):
            return
        rows, cosines = series.rows, np.max([series.likeness(view) for view in self._views], axis=0)
        scores = _score(cosines)
        if self._phrase:
            margins = series.likeness(self._pictures.phrase(self._phrase)) - series.measured(self._pictures.baseline)
            scores = self._with_words(scores, margins, clip, rows["start"], rows["end"])
        free = np.ones(len(series), bool)

        def belongs(row: int, peak: int) -> bool:
            return bool(
                free[row] and cosines[row] >= cosines[peak] - _DROP and scores[row] >= _KEPT_SHARE * scores[peak]
            )

        for peak in map(int, np.argsort(-scores, kind="stable")):
            if free[peak]:
                first = last = peak
                while first > 0 and not rows["cut"][first] and belongs(first - 1, peak):
                    first -= 1
                while last + 1 < len(series) and not rows["cut"][last + 1] and belongs(last + 1, peak):
                    last += 1
                free[first : last + 1] = False
                found = clip.part(series.span(first, last))
                yield Moment(found, float(scores[peak]), "picture", "", float(rows["time"][peak]))

    def in_region(self, scene: Moment) -> Moment:
        """The index holds whole frames, so that part of one is looked at anew."""
        vectors = self._pictures.pictures([self._memory.frames(scene.clip, [scene.peak])[0].image])
        return replace(scene, score=self._best((vectors @ self._views.T).max(axis=1), vectors, scene.clip))

    def things(self, top: int) -> list[Moment]:
        best = heapq.nlargest(top, self._scored_things(), key=lambda scored: scored[2])
        return [moment_of(*scored) for scored in best]

    def _scored_things(self) -> Iterator[tuple[Track, Clip, float]]:
        by_label = defaultdict(list)
        for track in tracks_in(self._memory):
            if track.confidence > 0.5 and len(track.vectors):
                by_label[track.label].append(track)
        if not by_label:
            return
        views = self._either_way(squared(self._image))
        for tracks in by_label.values():
            usual = np.mean([track.vectors.mean(axis=0) for track in tracks], axis=0)
            for track in tracks:
                # One that looks like all of its sort would otherwise come first whoever is sought.
                cosines = (track.vectors @ views.T).max(axis=1) - (track.vectors - usual) @ usual
                clip = max((piece.clip for piece in track.pieces), key=lambda clip: clip.span.seconds)
                yield track, clip, self._best(np.interp(cosines, _OF_CROPS, _OF_FRAMES), track.vectors, clip)

    def _either_way(self, image: Image) -> Scores:
        return self._pictures.pictures([image, ImageOps.mirror(image)])

    def _best(self, cosines: Any, vectors: Scores, clip: Clip) -> float:
        scores = _score(cosines)
        if self._phrase:
            margins = vectors @ self._pictures.phrase(self._phrase) - self._pictures.baseline(vectors)
            scores = self._with_words(scores, margins, clip, clip.span.start, clip.span.end)
        return float(scores.max())

    def _with_words(self, scores: Any, margins: Scores, clip: Clip, starts: Any, ends: Any) -> Any:
        """The words may be seen, said or written."""
        fits = np.array([ranking.picture_score(margin) for margin in margins.tolist()])
        for line in self._lines:
            if line.clip.indexed is clip.indexed:
                fits = np.maximum(fits, line.score * ((starts < line.clip.span.end) & (ends > line.clip.span.start)))
        return np.sqrt(scores * fits)


def _score(cosines: Any) -> Any:
    return 1 / (1 + np.exp((_SAME - cosines.astype(np.float64)) / _SPREAD))
