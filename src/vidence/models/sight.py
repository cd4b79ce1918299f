"""Turn a prompt with pictures into a local model's inputs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from PIL.Image import Image, Resampling

from vidence.models.fast import convert
from vidence.models.fast.encoders import Session
from vidence.models.hub import converted

Sight = Callable[[str, Sequence[Image]], tuple[dict[str, Any], int]]
_KEPT_FEATURES = 64


def sight_for(name: str, processor: Any, model: Any, precision: str, threads: int) -> Sight:
    """A function from prompt and pictures to the model's inputs and their length in tokens."""
    if model.config.model_type in ("smolvlm", "idefics3"):
        return _OneTile(name, processor, model, precision, threads)

    def by_processor(prompt: str, images: Sequence[Image]) -> tuple[dict[str, Any], int]:
        opened = bool(processor.tokenizer.bos_token) and prompt.startswith(processor.tokenizer.bos_token)
        inputs = processor(
            text=[prompt],
            images=[list(images)] if images else None,
            add_special_tokens=not opened,
            return_tensors="pt",
        )
        return dict(inputs.to(model.device, model.dtype)), inputs["input_ids"].shape[1]

    return by_processor


class _OneTile:
    """SmolVLM with one tile a frame. Its vision layers are most of its cost, so their results are kept."""

    def __init__(self, name: str, processor: Any, model: Any, precision: str, threads: int) -> None:
        self._processor, self._model = processor, model
        self._side = model.config.vision_config.image_size
        self._kept: dict[int, tuple[Image, Any]] = {}
        self._layers = None
        if precision == "int8":
            self._layers = Session(converted(name, "tower-1", convert.viewer_tower), threads)
            del model.model.vision_model.encoder

    def __call__(self, prompt: str, images: Sequence[Image]) -> tuple[dict[str, Any], int]:
        features = self._features(images)
        slot, edge = str(self._processor.image_token), str(self._processor.fake_image_token)
        tile = f"{edge}<global-img>{slot * (len(features[0]) if features else 0)}{edge}"
        encoded = self._processor.tokenizer.encode(prompt.replace(slot, tile), add_special_tokens=False)
        tokens = torch.tensor([encoded], device=self._model.device)
        embedded = self._model.get_input_embeddings()(tokens)
        if features:
            embedded[tokens == self._model.config.image_token_id] = torch.cat(features)
        return {"inputs_embeds": embedded}, len(encoded)

    def _features(self, images: Sequence[Image]) -> list[Any]:
        # The picture is kept beside its features, so that its id cannot pass to another.
        fresh = list({id(image): image for image in images if id(image) not in self._kept}.values())
        for at in range(0, len(fresh), 8):
            batch = fresh[at : at + 8]
            self._kept |= {id(image): (image, seen) for image, seen in zip(batch, self._see(batch), strict=True)}
        features = [self._kept[id(image)][1] for image in images]
        self._kept = dict(list(self._kept.items())[-_KEPT_FEATURES:])
        return features

    def _see(self, images: Sequence[Image]) -> Any:
        squares = np.stack([image.resize((self._side, self._side), Resampling.LANCZOS) for image in images])
        pixels = (torch.from_numpy(squares).permute(0, 3, 1, 2) / 127.5 - 1).to(self._model.device, self._model.dtype)
        vision = self._model.model.vision_model
        if self._layers is None:
            return self._model.model.connector(vision(pixels).last_hidden_state)
        count = self._side // vision.patch_size
        embedded = vision.embeddings(pixels, torch.ones(len(images), count, count, dtype=torch.bool))
        patches = np.stack([self._layers(frame.float().numpy()) for frame in embedded])
        return self._model.model.connector(torch.from_numpy(patches).to(self._model.dtype))
