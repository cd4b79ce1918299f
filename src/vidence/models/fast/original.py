"""Hold a converted graph against the model that it was made from. This runs once, in the converting process."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime

from vidence.base.errors import ModelError
from vidence.models.fast import convert, tokenizer_files
from vidence.models.fast.graph import Array
from vidence.models.fast.tokenizer import DiskTokenizer

_CLOSE = 0.95  # mean cosine. The default models' int8 graphs pass 0.98; a wrong count of heads gives under 0.9


def confirm(build: Callable[[Path, Path], None], source: Path, target: Path) -> None:
    """A trial gives an input for the graph, and what the original makes of it."""
    trials = {
        convert.siglip_pictures: _siglip_pictures,
        convert.siglip_phrases: _siglip_phrases,
        convert.viewer_tower: _viewer_tower,
        convert.bert: _bert,
    }
    if build not in trials:
        return
    import torch
    from transformers import AutoModel

    with torch.inference_mode():
        model = AutoModel.from_pretrained(source, dtype=torch.float32, trust_remote_code=False).eval()
        given, expected = (np.asarray(tensor) for tensor in trials[build](model, source))
    session = onnxruntime.InferenceSession(target / "model.onnx", providers=["CPUExecutionProvider"])
    result = session.run(None, {"x": given})[0].reshape(expected.shape)
    cosine = np.mean((result * expected).sum(-1) / np.linalg.norm(result, axis=-1) / np.linalg.norm(expected, axis=-1))
    if not cosine >= _CLOSE:
        raise ModelError(f"its fast graph agrees with it to only {cosine:.2f}: add --precision float32")


def _siglip_pictures(model: Any, source: Path) -> tuple[Any, Any]:
    pixels = _picture(model.config.vision_config.image_size)
    return _patches(pixels, model.config.vision_config.patch_size), model.vision_model(pixels).pooler_output


def _patches(pixels: Any, side: int) -> Any:
    return pixels.unfold(2, side, side).unfold(3, side, side).permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2)


def _siglip_phrases(model: Any, source: Path) -> tuple[Any, Any]:
    tokens = _tokens(source, model.config.text_config.max_position_embeddings, pad=True)
    return model.text_model.embeddings.token_embedding(tokens), model.text_model(tokens).pooler_output


def _viewer_tower(model: Any, source: Path) -> tuple[Any, Any]:
    pixels = _picture(model.config.vision_config.image_size)
    features = model.connector(model.vision_model(pixels).last_hidden_state)
    return _patches(pixels, model.config.vision_config.patch_size), features


def _bert(model: Any, source: Path) -> tuple[Any, Any]:
    tokens = _tokens(source, model.config.max_position_embeddings, pad=False)
    return model.embeddings.word_embeddings(tokens), model(tokens).last_hidden_state


def _picture(side: int) -> Any:
    """A batch of one: blocks of colour over a gradient, scaled as the vision layers expect."""
    import torch

    blocks: Array = np.random.default_rng(0).uniform(-0.6, 0.6, (3, 5, 5))
    places = np.arange(side) * 5 // side
    return torch.tensor(blocks[:, places][:, :, places] + np.linspace(-0.4, 0.4, side), dtype=torch.float32)[None]


def _tokens(source: Path, length: int, pad: bool) -> Any:
    import torch

    with TemporaryDirectory() as folder:
        tokenizer_files.split(source, Path(folder))
        return torch.tensor([DiskTokenizer(Path(folder), length, pad)("a red van parked beside the gate").ids])
