"""Stretches of indexed videos: what a question covers, and what a search finds."""

from dataclasses import dataclass

from vidence.base.daytime import daytime_at
from vidence.base.types import Box, Hit, Source, Stretch
from vidence.index.indexer import Indexed
from vidence.spans import Span
from vidence.store.catalog import Video


@dataclass(frozen=True)
class Clip:
    indexed: Indexed
    span: Span

    @property
    def video(self) -> Video:
        return self.indexed.video

    @property
    def viewable(self) -> bool:
        return self.video.media.has_picture and not (self.video.missing or self.indexed.is_only_heard)

    @property
    def stretch(self) -> Stretch:
        return Stretch(self.video.name, round(self.span.start, 3), round(self.span.end, 3))

    @property
    def time_of_day(self) -> str | None:
        return daytime_at(self.video.media.recorded_at, self.span.start)

    def part(self, span: Span) -> "Clip":
        """What this clip holds of a span; it may be empty."""
        return Clip(self.indexed, span.within(self.span))

    def overlap(self, other: "Clip") -> float:
        return self.span.overlap(other.span) if self.indexed is other.indexed else 0.0


@dataclass(frozen=True)
class Moment:
    """A search result. The score runs from 0 to 1, and over a half means that it probably matches."""

    clip: Clip
    score: float
    source: Source
    text: str = ""
    peak: float = 0.0  # the time that matched best
    speaker: str | None = None
    boxes: tuple[Box, ...] = ()

    @property
    def hit(self) -> Hit:
        where = self.clip.stretch
        score, when = round(self.score, 4), self.clip.time_of_day
        return Hit(
            where.video, where.start, where.end, score, self.source, self.text, when, self.speaker, list(self.boxes)
        )
