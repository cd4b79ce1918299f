"""From text to token embeddings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from vidence.models.conversion import TABLES, Parts, converted
from vidence.models.fast.parts import TOKENIZER
from vidence.models.fast.tokenizer import DiskTokenizer


class Tables:
    """The word table is most of a multilingual model, so only the rows used are read."""

    def __init__(self, folder: Path) -> None:
        self._file = safe_open(folder / "model.safetensors", "np")

    def length(self, table: str) -> int:
        return int(self._file.get_slice(table).get_shape()[0])

    def rows(self, table: str, numbers: Sequence[int]) -> NDArray[np.float32]:
        rows = self._file.get_slice(table)
        if rows.get_dtype() == "BF16":
            import ml_dtypes  # noqa: F401  (it teaches numpy bfloat16, and takes half a second over that)
        return np.concatenate([rows[number : number + 1] for number in numbers]).astype(np.float32)


class Vocabulary(Tables):
    def __init__(self, name: str, parts: Parts, length: int, pad: bool = False) -> None:
        super().__init__(converted(name, TABLES, parts))
        self.tokens = DiskTokenizer(converted(name, TOKENIZER, parts), length, pad)
