"""How well a tracked thing fits some words, by its label and by its crops."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter

from vidence import fitted
from vidence.base import lexicon
from vidence.base.types import Box
from vidence.index.clips import Clip, Moment
from vidence.index.kind import IndexModels
from vidence.spans import Span
from vidence.tracking.label_map import Naming
from vidence.tracking.tracks import UNNAMED, Track

SURE = 4.0  # log-odds
_SPECK = 0.005  # of the picture: what is smaller, nameless and goes nowhere is mostly light or leaves
_USUAL_COLOURS = 7  # the rest are no rivals, since a dark red is as much brown or purple
_PLAIN_COLOURS = dict(zip(lexicon.words_in("shades"), lexicon.words_in("plain_shades"), strict=True))
_TIME = attrgetter("time")


def likeness(models: IndexModels, track: Track, phrase: str) -> float:
    return float((track.vectors @ models.pictures.phrase(f"a {phrase}")).mean())


def _margin(models: IndexModels, track: Track, phrase: str) -> float:
    return float((track.vectors @ models.pictures.phrase(phrase) - models.pictures.baseline(track.vectors)).mean())


def _lead(models: IndexModels, track: Track, phrase: str, rivals: Sequence[str]) -> float:
    return likeness(models, track, phrase) - max(likeness(models, track, rival) for rival in rivals)


def odds_of_name(models: IndexModels, track: Track, naming: Naming) -> float:
    """That there is such a thing, and that it is what the name means."""
    is_speck = track.label == UNNAMED and not track.moves and track.views[0][1].region.area < _SPECK
    exists = fitted.odds("track_exists", confidence=track.confidence, speck=is_speck)
    if naming.is_anything or (track.label in naming.labels and not naming.rivals):
        return exists
    if not len(track.vectors):
        return min(exists, 0.5 if track.label in naming.labels else -SURE)
    if track.label in naming.labels:
        lead = _lead(models, track, naming.english, naming.rivals)
        return min(exists, fitted.odds("of_sort", lead=lead, labelled=track.label == naming.english))
    # A detector is lost with what it has no name for, and with views that it seldom saw, as from straight above.
    margin = _margin(models, track, f"a {naming.english}")
    by_crop = fitted.odds("unlabelled", margin=margin, has_label=bool(naming.labels))
    if track.label != UNNAMED:
        by_crop = min(by_crop, fitted.odds("mislabelled", lead=_lead(models, track, naming.english, [track.label])))
    return min(exists, by_crop)


def odds_of_looks(models: IndexModels, track: Track, name: str, description: str) -> float:
    """A colour is weighed against the other colours, and any other look against the bare name."""
    if not len(track.vectors):
        return 0.0
    if named := lexicon.pattern("colours", "shades").search(description):
        own = _PLAIN_COLOURS.get(named[0].casefold(), named[0].casefold())
        start, end = description[: named.start()], description[named.end() :]
        rivals = [f"{start}{colour}{end}" for colour in lexicon.words_in("colours")[:_USUAL_COLOURS] if colour != own]
        return fitted.odds("of_colour", lead=_lead(models, track, description, rivals))
    return fitted.odds("of_looks", lead=_lead(models, track, description, [name]))


def boxes_in(track: Track, clip: Clip) -> tuple[Box, ...]:
    span, found = clip.span.padded(0.25), list[Box]()
    for boxes in (piece.boxes for piece in track.pieces if piece.clip.indexed is clip.indexed):
        found += boxes[bisect_left(boxes, span.start, key=_TIME) : bisect_right(boxes, span.end, key=_TIME)]
    return tuple(found)


def moment_of(track: Track, clip: Clip, score: float) -> Moment:
    """It is at its peak where the thing is seen best."""
    boxes = boxes_in(track, clip)
    views = (box.time for of, box in track.views if of.indexed is clip.indexed and _holds(clip.span, box.time))
    peak = next(views, boxes[len(boxes) // 2].time if boxes else clip.span.middle)
    return Moment(clip, score, "picture", "" if track.label == UNNAMED else track.label, peak, boxes=boxes)


def _holds(span: Span, time: float) -> bool:
    return span.start <= time <= span.end


def colour_of(models: IndexModels, track: Track, name: str) -> str:
    colours = lexicon.words_in("colours") if len(track.vectors) else [""]
    return max(colours, key=lambda colour: likeness(models, track, f"{colour} {name}") if colour else 0)
