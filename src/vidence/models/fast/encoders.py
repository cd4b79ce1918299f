"""Run the converted graphs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL.Image import Image, Resampling

from vidence.models.conversion import TABLES, converted, unloadable
from vidence.models.fast.parts import BERT, SIGLIP
from vidence.models.fast.vocabulary import Vocabulary
from vidence.models.hub import describe

Array = NDArray[np.float32]


class Session:
    def __init__(self, folder: Path, threads: int, spins: bool = True, keeps_memory: bool = True) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = options.enable_mem_pattern = keeps_memory
        # Idle threads that spin would take the cores from whichever model runs next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spins)))
        try:
            self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no base
            raise unloadable(folder, error) from None

    def __call__(self, tokens: NDArray[Any]) -> Array:
        """One item at a time: int8 scales by the whole input, and a result must not depend on its batch."""
        return np.asarray(self.run(x=tokens[None].astype(np.float32))[0][0])

    def run(self, **inputs: NDArray[Any]) -> list[Array]:
        return list(self._session.run(None, inputs))


def patches_of(pixels: NDArray[Any], side: int) -> NDArray[Any]:
    """A row for each patch of a square picture."""
    count = len(pixels) // side
    grid = pixels[: count * side, : count * side].reshape(count, side, count, side, 3)
    return grid.transpose(0, 2, 4, 1, 3).reshape(count * count, -1)


class SiglipPictures:
    """What SigLIP's files leave out has the defaults of its classes in transformers."""

    def __init__(self, name: str) -> None:
        vision = describe(name).config["vision_config"]
        self._side, self._patch = vision.get("image_size", 224), vision.get("patch_size", 16)
        file = converted(name, TABLES, SIGLIP) / "preprocessor_config.json"
        processing = json.loads(file.read_bytes()) if file.is_file() else {}
        self._resampling = processing.get("resample", Resampling.BICUBIC)
        # One core a call: the index keeps the cores busy with a chunk each.
        self._session = Session(converted(name, "pictures-2", SIGLIP), threads=1)

    def __call__(self, images: Sequence[Image]) -> Array:
        return np.stack([self._session(self._patches(image))[0] for image in images])

    def _patches(self, image: Image) -> NDArray[Any]:
        pixels = np.asarray(image.resize((self._side, self._side), self._resampling), np.float32) / 127.5 - 1
        return patches_of(pixels, self._patch)


class SiglipPhrases:
    def __init__(self, name: str, threads: int) -> None:
        length = describe(name).config["text_config"].get("max_position_embeddings", 64)
        self._vocabulary = Vocabulary(name, SIGLIP, length, pad=True)
        self._session = Session(converted(name, "phrases-2", SIGLIP), threads)

    def __call__(self, texts: Sequence[str]) -> Array:
        table, vocabulary = "text_model.embeddings.token_embedding.weight", self._vocabulary
        return np.stack([self._session(vocabulary.rows(table, vocabulary.tokens(text).ids))[0] for text in texts])


class BertSentences:
    def __init__(self, name: str, length: int) -> None:
        self._vocabulary = Vocabulary(name, BERT, length)
        self._session = Session(converted(name, "sentences-2", BERT), threads=1)

    def __call__(self, texts: Sequence[str]) -> Array:
        table, vocabulary = "embeddings.word_embeddings.weight", self._vocabulary
        embedded = (vocabulary.rows(table, vocabulary.tokens(text).ids) for text in texts)
        return np.stack([self._session(tokens).mean(axis=0) for tokens in embedded])
