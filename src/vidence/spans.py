"""Stretches of time, in seconds from the start of playback."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Span:
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return max(0.0, self.end - self.start)

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def overlap(self, other: "Span") -> float:
        """Seconds in common."""
        return self.within(other).seconds

    def within(self, bounds: "Span") -> "Span":
        """The part inside the bounds; it has no length if there is none."""
        return Span(*(min(max(time, bounds.start), bounds.end) for time in (self.start, self.end)))

    def padded(self, seconds: float) -> "Span":
        return Span(self.start - seconds, self.end + seconds)

    def spread(self, count: int) -> list[float]:
        """The middles of `count` equal parts."""
        return [self.start + self.seconds * (part + 0.5) / count for part in range(count)]

    def split(self, seconds: float) -> list["Span"]:
        """Back-to-back pieces of this length; the last may be shorter."""
        count = int(-(-self.seconds // seconds))
        edges = [self.start + piece * seconds for piece in range(count)] + [self.end]
        return [Span(edges[n], edges[n + 1]) for n in range(count) if edges[n] < edges[n + 1]]


def merge(spans: Iterable[Span], gap: float = 0.0) -> list[Span]:
    """Sort, drop the empty, and join those that overlap or lie within `gap` seconds."""
    merged: list[Span] = []
    for span in sorted(span for span in spans if span.seconds):
        if merged and span.start <= merged[-1].end + gap:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def total_seconds(spans: Iterable[Span]) -> float:
    """Seconds covered, counting overlaps once."""
    return sum(span.seconds for span in merge(spans))


def subtract(whole: Span, holes: Iterable[Span]) -> list[Span]:
    """What is left of `whole` outside the holes."""
    left, start = [], whole.start
    for hole in merge(hole.within(whole) for hole in holes):
        left.append(Span(start, hole.start))
        start = hole.end
    return [span for span in [*left, Span(start, whole.end)] if span.seconds]
