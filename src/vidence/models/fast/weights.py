"""A model's weights, read by name."""

import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from vidence.models.hub import weights_among

Array = NDArray[Any]
_WORD_TABLES = ("token_embedding.weight", "word_embeddings.weight", "embed_tokens.weight")


class Weights:
    def __init__(self, folder: Path, prefix: str) -> None:
        names = weights_among([file.name for file in folder.glob("*.safetensors")])
        files = [safe_open(folder / name, "np") for name in names]
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118
        self._prefix = prefix

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._files

    def __getitem__(self, name: str) -> Array:
        name = self._prefix + name
        return np.asarray(self._files[name].get_tensor(name), dtype=np.float32)

    def pair(self, name: str) -> tuple[Array, Array]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


def keep_tables(source: Path, target: Path) -> None:
    """What is read beside the graphs: settings, the tokenizer, and the layers that embed tokens.

    A word table is most of a multilingual model. Half precision rounds it far less than int8 rounds what follows.
    """
    for file in source.glob("*.json"):
        shutil.copyfile(file, target / file.name)
    weights, tables = safe_open(source / "model.safetensors", "np"), {}
    for name in weights.keys():  # noqa: SIM118
        if name.endswith(_WORD_TABLES):
            tables[name] = weights.get_tensor(name).astype(np.float16)
        elif "embeddings." in name:
            tables[name] = weights.get_tensor(name)
    save_file(tables, target / "model.safetensors")


def rotation(size: int) -> Array:
    """A fixed random rotation that keeps the all-ones direction, and so passes through a layer norm."""
    basis = np.random.default_rng(0).standard_normal((2, size, size))
    basis[:, :, 0] = 1
    left, right = np.linalg.qr(basis)[0]
    return np.asarray(left @ right.T, dtype=np.float32)
