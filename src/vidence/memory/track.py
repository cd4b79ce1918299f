"""Timed vectors: the sampled pictures of a video, or its lines of speech or screen text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidence.spans import Span

# This layout is part of the store's format. A picture stands for `start` to `end`: it was taken at `time`,
# the frames up to `until` looked the same, and `cut` marks the first of a shot. A line has a `passage` id.
ROW = np.dtype([*((name, "<f8") for name in ("start", "end", "time", "until")), ("cut", "?"), ("passage", "<i8")])
VECTOR = np.dtype("<f2")
_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Track:
    rows: NDArray[Any]
    vectors: NDArray[np.float16]

    @staticmethod
    def empty() -> "Track":
        return Track(np.zeros(0, ROW), np.zeros((0, 0), VECTOR))

    @staticmethod
    def joined(tracks: list["Track"]) -> "Track":
        tracks = [track for track in tracks if len(track)] or [Track.empty()]
        return Track(np.concatenate([t.rows for t in tracks]), np.concatenate([t.vectors for t in tracks]))

    def __len__(self) -> int:
        return len(self.rows)

    def span(self, first: int, last: int | None = None) -> Span:
        return Span(float(self.rows["start"][first]), float(self.rows["end"][first if last is None else last]))

    def during(self, span: Span) -> "Track":
        inside = np.flatnonzero((self.rows["end"] > span.start) & (self.rows["start"] < span.end))
        if len(inside) and inside[-1] - inside[0] + 1 == len(inside):  # a view, where that will do
            return Track(self.rows[inside[0] : inside[-1] + 1], self.vectors[inside[0] : inside[-1] + 1])
        return Track(self.rows[inside], self.vectors[inside])

    def likeness(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each row's cosine with a unit vector."""
        scores = np.empty(len(self), np.float32)
        for at in range(0, len(self), _BLOCK_ROWS):
            scores[at : at + _BLOCK_ROWS] = self.vectors[at : at + _BLOCK_ROWS].astype(np.float32) @ vector
        return scores
