"""Each person's or thing's stay in view, as the detector follows them. It is slow, so it runs only when asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from vidence.answering.tools.results import Picture, Places, Result, some
from vidence.answering.tools.sheets import sheet
from vidence.base.errors import InputError
from vidence.base.prompts import quote
from vidence.base.regions import Region
from vidence.base.times import format_span, format_time
from vidence.base.types import Box, Frame
from vidence.index.clips import Clip
from vidence.search.memory import Memory
from vidence.spans import Span, total_seconds
from vidence.tracking.label_map import naming_of
from vidence.tracking.tracks import Track, tracks_in

_SURE, _POSSIBLE = 0.5, 0.3
_TILE_PIXELS = 150 * 150


@dataclass(frozen=True, kw_only=True)
class Tracked(Result):
    tracks: Sequence[Track]  # the first is number `offset + 1` in the text and on the sheet
    total: int
    next_offset: int | None
    untracked: Sequence[Clip]


def tracks(
    memory: Memory,
    within: Sequence[Clip] | None = None,
    *,
    labels: Sequence[str] = (),
    region: Region | None = None,
    offset: int = 0,
    top: int = 24,
    pictured: bool = True,
    most_seconds: float = 900.0,
) -> Tracked:
    """In the order that they come, with one sheet of close-ups. `labels` are names such as "person" or "van".

    Of video that has not been tracked before, one call tracks the first `most_seconds`.
    """
    if not memory.models.detector.enabled:
        raise InputError("things cannot be tracked while the detector is set to none: look at frames")
    places = Places(memory)
    scope = memory.within([c for c in (memory.clips if within is None else within) if c.video.media.has_picture])
    if not scope.clips:
        raise InputError("there is no picture here, so nothing can be tracked")
    scope.region = region or memory.region
    memory.prepare(_first_seconds(_untracked(scope.clips), most_seconds), "objects")
    namings = {name: naming_of(name, memory.models) for name in labels}
    unknown = [name for name, naming in namings.items() if not (naming.labels or naming.is_anything)]
    wanted = {label for naming in namings.values() for label in naming.labels}
    if not all(naming.labels for naming in namings.values()):
        wanted = set()
    found = [t for t in tracks_in(scope) if t.confidence > _POSSIBLE and (not wanted or t.label in wanted)]
    page, left = found[offset : offset + top], _untracked(scope.clips)
    following = offset + top if offset + top < len(found) else None
    rows = [*places.legend(piece.clip for track in page for piece in track.pieces), _heading(found)]
    if unknown:
        rows.append(f"The detector has no label for {', '.join(map(quote, unknown))}, so all things are listed.")
    rows += [_row(places, number, track) for number, track in enumerate(page, offset + 1)]
    if following:
        rows.append(f"{len(found) - following} more: ask again with offset {following}.")
    if left:
        stretches = some([*map(places.stretch, left)], 4)
        rows.append(f"Not tracked, so not counted: {stretches}. Ask for those stretches, or search them.")
    pictures = _close_ups(memory, page, offset) if pictured else []
    return Tracked(
        text="\n".join(rows), pictures=pictures, tracks=page, total=len(found), next_offset=following, untracked=left
    )


def _untracked(clips: Sequence[Clip]) -> list[Clip]:
    return [clip.part(span) for clip in clips for span in clip.indexed.missing("objects", clip.span)]


def _first_seconds(clips: Sequence[Clip], seconds: float) -> list[Clip]:
    taken = []
    for clip in clips:
        if seconds > 0 and clip.viewable:
            taken.append(clip.part(Span(clip.span.start, clip.span.start + seconds)))
            seconds -= clip.span.seconds
    return taken


def _heading(found: Sequence[Track]) -> str:
    if not found:
        return "The detector tracked no such thing. It misses what is small, hidden or seen from an odd angle."
    counts = Counter(track.label for track in found if track.confidence > _SURE)
    counted = ", ".join(f"{count} {label}" for label, count in counts.most_common()) or "none for sure"
    return (
        f"Stays in view: {counted}. One that comes back, or is seen after a cut, is listed again, and labels can be "
        "wrong. Places are x,y in fractions of the whole picture."
    )


def _row(places: Places, number: int, track: Track) -> str:
    first, last = track.pieces[0], track.pieces[-1]
    when = (
        places.stretch(first.clip) if first is last else f"{places.stretch(first.clip)} to {places.stretch(last.clip)}"
    )
    told = ["arrives" if track.arrives else "already there"]
    if track.moves:
        told.append(f"goes {track.direction or 'about'} ({_place(first.boxes[0])} to {_place(last.boxes[-1])})")
        if rests := [rest.span for rest in track.rests]:
            spans = some([format_span(rest.start, rest.end) for rest in rests], 3)
            told.append(f"stops {spans} ({total_seconds(rests):.0f} s)")
    else:
        told.append(f"stays at {_place(first.boxes[0])}")
    told.append("leaves" if track.leaves else "still there")
    doubt = "" if track.confidence > _SURE else " (doubtful, not counted)"
    return f"#{number} {track.label}{doubt} {when}, {track.seconds:.1f} s: {', '.join(told)}"


def _place(box: Box) -> str:
    across, down = box.region.centre
    return f"{across:.1f},{down:.1f}"


def _close_ups(memory: Memory, page: Sequence[Track], offset: int) -> list[Picture]:
    views = [(number, *track.views[0]) for number, track in enumerate(page, offset + 1)]
    tiles = [
        (f"#{number} at {format_time(box.time, 1)}", frame.image)
        for number, clip, box in views
        for frame in memory.closeups(clip, [box])
    ]
    if not tiles:
        return []
    image = sheet(tiles, max(len(tiles), 4) * _TILE_PIXELS)
    return [Picture("Sheet of close-ups, by number:", Frame(views[0][2].time, image))]
