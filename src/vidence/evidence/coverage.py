"""What a search or an answer covered, and what it could not."""

from collections.abc import Iterable, Sequence

from vidence.memory.clips import Clip
from vidence.memory.recall import Memory
from vidence.spans import Span, merge, subtract
from vidence.types import Coverage


def coverage_of(memory: Memory, searched: Sequence[Clip] | None = None, seen: Sequence[Clip] | None = None) -> Coverage:
    """`seen` stands in for the index's samples where a strategy did not use them."""
    coverage, unseen = Coverage(gaps=list(memory.gaps)), [0.0]
    for clip in memory.clips:
        lost = [clip.part(hole) for hole in clip.indexed.unreadable if hole.overlap(clip.span)]
        holes = [hole.span for hole in lost] + (clip.indexed.unread if seen is None else [])
        parts = [
            part
            for span in (_inside(clip, searched) if searched is not None else [clip.span])
            for part in subtract(span, holes)
        ]
        coverage.unreadable += [hole.stretch for hole in lost]
        coverage.searched += [clip.part(part).stretch for part in parts]
        coverage.searched_seconds += sum(part.seconds for part in parts)
        if seen is not None:
            looked = _inside(clip, seen)
        elif clip.video.media.has_picture:
            rows = memory.pictures(clip).rows
            looked = [Span(time, until + 0.001) for time, until in rows[["time", "until"]].tolist()]
            holes += subtract(clip.span, parts)
            looked = [span for span in looked if not any(span.overlap(hole) for hole in holes)] if holes else looked
        else:
            looked = parts
        unseen += [gap.seconds for gap in subtract(clip.span, looked)]
    coverage.searched_seconds = round(coverage.searched_seconds, 2)
    coverage.longest_unseen_seconds = round(max(unseen), 2)
    return coverage


def _inside(whole: Clip, clips: Iterable[Clip]) -> list[Span]:
    return merge(clip.span.within(whole.span) for clip in clips if clip.indexed is whole.indexed)
