"""Finds people, vehicles and everyday things in a picture. Weights load on first use, and threads may share them."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image, Resampling

from vidence.base.errors import ModelError
from vidence.base.regions import Region
from vidence.base.settings import Settings
from vidence.models.conversion import converted
from vidence.models.hardware import choose_device, choose_precision, require_torch
from vidence.models.hub import describe
from vidence.models.loading import Loaded

if TYPE_CHECKING:
    from vidence.models.pretrained_detector import Guesses

MOST_PIXELS = 640 * 480  # a larger picture is scaled down to this
VEHICLES = frozenset({"car", "truck", "bus", "van"})
_FAINTEST = 0.1
_PLAIN_NAMES = {
    "aeroplane": "airplane",
    "diningtable": "table",
    "dining table": "table",
    "motorbike": "motorcycle",
    "pottedplant": "potted plant",
    "sofa": "couch",
    "sports ball": "ball",
    "tvmonitor": "tv",
}
_UNTRAINED = {
    "n/a",
    "street sign",
    "hat",
    "shoe",
    "eye glasses",
    "plate",
    "mirror",
    "window",
    "desk",
    "door",
    "blender",
}


@dataclass(frozen=True)
class Detection:
    label: str
    score: float  # over a half, it is probably there
    region: Region


class Detector:
    def __init__(self, settings: Settings) -> None:
        self.name, self._settings = settings.detector, settings
        self.enabled = self.name.strip().lower() != "none"
        self._model = Loaded(self._load)

    @property
    def device(self) -> str:
        return choose_device(self._settings.device)

    @property
    def precision(self) -> str:
        wanted = choose_precision(self._settings, self.device)
        return "float32" if wanted == "int8" and not self._has_fast_graph else wanted

    @property
    def labels(self) -> tuple[str, ...]:
        """All that it can find, in plain lower-case words."""
        return tuple(dict.fromkeys(filter(None, self._names))) if self.enabled else ()

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        """For each picture, surest first. Things are found best where they are 50 pixels or more across."""
        if not (self.enabled and images):
            return [[] for _ in images]
        return [self._read(*guesses) for guesses in self._model()([_fitted(image) for image in images])]

    @cached_property
    def _config(self) -> dict[str, Any]:
        config = describe(self.name).config
        if not any(kind.endswith("ForObjectDetection") for kind in config.get("architectures") or ()):
            raise ModelError(f"{self.name} is no object detector: name one such as facebook/detr-resnet-50, or none")
        return config

    @cached_property
    def _names(self) -> list[str]:
        """By the model's own numbers; empty where a number stands for nothing."""
        given = {int(number): name for number, name in self._config.get("id2label", {}).items()}
        names = [re.sub(r"[\s_]+", " ", given.get(n, "n/a")).strip().lower() for n in range(max(given, default=0) + 1)]
        unused = _UNTRAINED if len(names) == 91 else {"n/a"}  # COCO numbers 91 kinds, and has pictures of 80
        return ["" if name in unused else _PLAIN_NAMES.get(name, name) for name in names]

    @cached_property
    def _has_fast_graph(self) -> bool:
        usual = {"model_type": "detr", "backbone": "resnet50", "dilation": False, "activation_function": "relu"}
        usual |= {"position_embedding_type": "sine", "use_timm_backbone": True}
        config = {"use_timm_backbone": True} | self._config
        return describe(self.name).has("model.safetensors") and usual.items() <= config.items()

    def _load(self) -> Callable[[Sequence[Image]], list["Guesses"]]:
        if self.precision != "int8":
            require_torch(f"Running {self.name} in {self.precision}")
            from vidence.models.pretrained_detector import PretrainedDetector

            return PretrainedDetector(self.name, self.device, self.precision)
        from vidence.models.fast import detr_graph
        from vidence.models.fast.encoders import Session
        from vidence.models.fast.parts import DETECTOR

        folder = converted(self.name, "detector-2", DETECTOR)
        session = Session(folder, self._settings.threads, spins=False)

        def guess(image: Image) -> "Guesses":
            chances, boxes = session.run(**detr_graph.inputs(np.asarray(image), self._config["d_model"]))
            return chances[0], boxes[0]

        return lambda images: [guess(image) for image in images]

    def _read(self, chances: NDArray[np.float32], boxes: NDArray[np.float32]) -> list[Detection]:
        names = np.array(self._names)
        has_rest = chances.shape[1] > len(names)  # a last chance, that there is nothing: they then add up to one
        chances = chances[:, : len(names)] * (names != "")
        labels, scores = names[chances.argmax(axis=1)], chances.max(axis=1)
        if has_rest:
            # A van is half car and half truck. And such models give even their mistakes a chance of 0.8.
            vehicle = chances[:, np.isin(names, list(VEHICLES))].sum(axis=1)
            scores = np.where(np.isin(labels, list(VEHICLES)), vehicle, scores) ** 4
        corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]).clip(0, 1).tolist()
        kept: list[Detection] = []
        for number in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= _FAINTEST)]:
            found = Detection(str(labels[number]), float(scores[number]), Region(*corners[number]))
            if found.region.area and not any(_repeats(found, surer) for surer in kept):
                kept.append(found)
        return kept


def _fitted(image: Image) -> Image:
    scale = math.sqrt(MOST_PIXELS / (image.width * image.height))
    size = max(1, int(image.width * scale)), max(1, int(image.height * scale))
    return (image.resize(size, Resampling.BILINEAR) if scale < 1 else image).convert("RGB")


def _repeats(found: Detection, surer: Detection) -> bool:
    """Whether it is the same thing again, or a doubtful piece of it."""
    one, other = found.region, surer.region
    shared, fit = one.overlap(other), one.iou(other)
    if found.label != surer.label and not {found.label, surer.label} <= VEHICLES:
        return fit > 0.8
    smaller, larger = sorted((one.area, other.area))
    is_piece = shared > 0.75 * smaller and (smaller > 0.4 * larger or found.score < 0.85 * surer.score)
    return fit > 0.55 or is_piece
