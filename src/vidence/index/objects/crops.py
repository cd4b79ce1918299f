"""Embed the best crops of each thing, and let the embedder name what moves and the detector could not."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from PIL import Image, ImageOps

from vidence.base.regions import Region
from vidence.index.kind import IndexModels
from vidence.index.objects import boxes, paths
from vidence.index.objects.joining import confidence
from vidence.index.objects.kinds import LIVING, kin
from vidence.media import Media, iter_frames
from vidence.store.tracks import BOX, UNNAMED, Array, Scene, Trace

_LARGEST_SIDE, _SIDE = 1920, 224
_FIRSTS_A_SECOND, _EXTRAS_A_SECOND, _FEWEST = 1.5, 0.25, 5  # crops; each costs half as much as a whole look
_FIRST_FIXTURES, _LATER_FIXTURES = 12, 3
_TRAVELLERS = ("person", "car", "truck", "bus", "bicycle", "motorcycle", "dog", "cat", "bird")
_FROM_ABOVE = ("person", "car")
_NO_TRAVELLERS = ("a hand", "a shadow", "leaves", "a light", "a box", "a bag", "a ball", "a road", "a blurry pattern")
_ANIMALS = LIVING - {"person"}
_SHARPNESS, _SURE, _UNLIKELY = 100.0, 0.7, 0.05


def embed_crops(
    scenes: Sequence[Scene], media: Media, models: IndexModels, raise_if_stopped: Callable[[], None]
) -> None:
    """Fill in the traces' vectors, and mend their labels."""
    wanted: defaultdict[float, list[tuple[Trace, int]]] = defaultdict(list)
    for scene in scenes:
        for trace, count in _shares(scene).items():
            for number, (_, time) in enumerate(trace.views[:count]):
                wanted[time].append((trace, number))
    made: list[tuple[int, Trace, Future[Array]]] = []
    pool = ThreadPoolExecutor(models.cores.count)  # a short clip is one chunk, and would leave the other cores idle
    try:
        for time, frame in zip(sorted(wanted), iter_frames(media, sorted(wanted), _LARGEST_SIDE), strict=True):
            raise_if_stopped()
            for trace, number in wanted[time]:
                crop = _crop(frame.image, paths.boxes_at(trace.path, time))
                made.append((number, trace, pool.submit(models.pictures.pictures, [crop])))
        for _, trace, vectors in sorted(made, key=lambda item: item[0]):
            raise_if_stopped()
            trace.vectors.append(vectors.result()[0])
    finally:
        pool.shutdown(cancel_futures=True)
    for scene in scenes:
        for trace in scene.traces:
            if trace.vectors and _is_in_doubt(trace, scene.traces):
                _rename(trace, models)


def _shares(scene: Scene) -> dict[Trace, int]:
    """How many crops each gets: one for what comes or goes, more while there is room, and few for scenery."""
    span, traces = scene.span, [trace for trace in scene.traces if trace.views]
    sure = [trace for trace in traces if confidence(trace) > (0.35 if _goes_alone(trace, traces) else 0.5)]
    sure.sort(key=lambda trace: -confidence(trace) * trace.views[0][0])
    fixtures = [t for t in sure if t.end - t.start > span.seconds - 0.1 and paths.travel(t.path) < 0.5]
    fixtures = [trace for trace in fixtures if trace.label not in LIVING]
    passing = [trace for trace in sure if trace not in fixtures]
    if span.start and not scene.cut and fixtures:  # they were there before, so each minute takes the next few
        turn = int(span.start // 60) * _LATER_FIXTURES
        fixtures = [fixtures[(turn + n) % len(fixtures)] for n in range(_LATER_FIXTURES)]
    firsts = passing[: _FEWEST + math.ceil(_FIRSTS_A_SECOND * span.seconds)]
    shares = dict.fromkeys(firsts + fixtures[:_FIRST_FIXTURES], 1)
    more = [
        trace
        for count in (2, 3)
        for trace in firsts
        if len(trace.views) >= count and trace.end - trace.start > 2 * count
    ]
    for trace in more[: max(0, int(_EXTRAS_A_SECOND * span.seconds) + 2 - len(shares))]:
        shares[trace] += 1
    return shares


def _crop(picture: Image.Image, box: Array) -> Image.Image:
    return squared(picture.crop(Region(*boxes.grown(box, 0.1).clip(0, 1).tolist()).pixels(*picture.size)))


def squared(crop: Image.Image) -> Image.Image:
    """Padded and not widened, so that the neighbour's jacket stays out of it."""
    is_sliver = min(crop.size) * _SIDE <= max(crop.size)
    return crop if is_sliver else ImageOps.pad(crop, (_SIDE, _SIDE), color=(128, 128, 128))


def _goes_alone(trace: Trace, others: Sequence[Trace]) -> bool:
    if not paths.moves(trace.path):
        return False
    times = np.linspace(trace.start, trace.end, 7)
    here = paths.boxes_at(trace.path, times)
    beside = [
        (times >= other.start) & (times <= other.end) & (boxes.inside(here, paths.boxes_at(other.path, times)) > 0.1)
        for other in others
        if other is not trace and other.label == "person" and other.start < trace.end and trace.start < other.end
    ]
    return not beside or np.any(beside, axis=0).mean() < 0.5


def _is_in_doubt(trace: Trace, others: Sequence[Trace]) -> bool:
    """Seen from above, a car passes for a phone and a walker for a bird. But a phone does not travel by itself."""
    is_plain = kin(trace.label) in ("person", "car") and confidence(trace) > 0.7
    is_legible = float(boxes.area(trace.path[:, BOX]).max()) > 2e-4
    return not is_plain and is_legible and (trace.label in _ANIMALS or _goes_alone(trace, others))


def _rename(trace: Trace, models: IndexModels) -> None:
    names = [name for name in _TRAVELLERS if name in models.detector.labels]
    options = [(name, f"a {name}") for name in names]
    options += [(name, f"a {name} seen from above") for name in _FROM_ABOVE if name in names]
    options += [("", phrase) for phrase in _NO_TRAVELLERS]
    if trace.label not in (*names, UNNAMED):
        options.append(("", f"a {trace.label}"))
    phrases = np.array([models.pictures.lasting_phrase(f"a photo of {phrase}") for _, phrase in options])
    cosines = (np.array(trace.vectors) @ phrases.T).mean(axis=0)
    chances, kinds = np.exp(_SHARPNESS * (cosines - cosines.max())), np.array([kin(name) for name, _ in options])
    best = options[int(chances.argmax())][0]
    sureness = float(chances[kinds == kin(best)].sum() / chances.sum())
    if best and sureness > _SURE:
        label = trace.label if kin(best) == kin(trace.label) else best
        trace.votes = {label: round(max(sum(trace.votes.values()), 0.75 * sureness * trace.looks), 3)}
    elif trace.label in _ANIMALS and chances[[trace.label in phrase for _, phrase in options]].sum() < _UNLIKELY:
        trace.votes = {UNNAMED: sum(trace.votes.values())}  # a detector calls whatever is soft and shapeless a bear
