"""Unit vectors for pictures, phrases and sentences. Weights load on first use, and threads may share them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from vidence.base.settings import Settings
from vidence.models.hardware import choose_device, choose_precision, require_torch
from vidence.models.hub import describe, remembered
from vidence.models.loading import Loaded

Vectors = NDArray[np.float32]
_SENTENCE_TOKENS = 128
_FITTING_PHRASES = 20


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Each scaled to a length of one. What is next to nothing stays so."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))


def _has_fast_graph(name: str, model_type: str, **required: str) -> bool:
    description = describe(name)
    config = description.config
    usual = all(config.get(key, value) == value for key, value in required.items())
    return description.has("model.safetensors", "tokenizer.json") and usual and config.get("model_type") == model_type


class PictureEmbedder:
    """Pictures and phrases in one space."""

    def __init__(self, settings: Settings) -> None:
        self.name, self._settings = settings.embedder, settings
        self._pictures, self._phrases = Loaded(self._load_pictures), Loaded(self._load_phrases)
        self._pretrained = Loaded(self._load_pretrained)
        self._everyday = Loaded(self._load_everyday)
        self.phrase = lru_cache(maxsize=2048)(self._phrase)
        self.lasting_phrase = lru_cache(maxsize=256)(self._lasting_phrase)

    @property
    def device(self) -> str:
        return choose_device(self._settings.device)

    @property
    def precision(self) -> str:
        wanted = choose_precision(self._settings, self.device)
        return "float32" if wanted == "int8" and not _has_fast_graph(self.name, "siglip") else wanted

    def pictures(self, images: Sequence[Image]) -> Vectors:
        return unit(self._pictures()(images))

    def baseline(self, pictures: NDArray[Any]) -> Vectors:
        """For each picture, the cosine that a loosely fitting phrase reaches.

        Some pictures, slides above all, lie close to any phrase. Measured from here, scores can be compared
        across pictures, videos and models.
        """
        cosines = np.sort(pictures.astype(np.float32) @ self._everyday().T, axis=1)
        return np.asarray(cosines[:, -_FITTING_PHRASES:].mean(axis=1))

    def _load_everyday(self) -> Vectors:
        text = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8")
        phrases = text.splitlines()
        return remembered(self.name, f"{self.precision} {text}", lambda: np.stack([self.phrase(p) for p in phrases]))

    def _lasting_phrase(self, text: str) -> Vectors:
        """For a phrase of the program's own. It is kept on disk, which spares indexing the text model."""
        return remembered(self.name, f"{self.precision} {text}", lambda: self.phrase(text))

    def _phrase(self, text: str) -> Vectors:
        return unit(self._phrases()([text.lower()]))[0]  # type: ignore[no-any-return]

    def _load_pretrained(self) -> Any:
        require_torch(f"Running {self.name} in {self.precision}")
        from vidence.models.pretrained import DualEncoder

        return DualEncoder(self.name, self.device, self.precision)

    def _load_pictures(self) -> Callable[[Sequence[Image]], Vectors]:
        from vidence.models.fast.encoders import SiglipPictures

        return SiglipPictures(self.name) if self.precision == "int8" else self._pretrained().pictures

    def _load_phrases(self) -> Callable[[Sequence[str]], Vectors]:
        from vidence.models.fast.encoders import SiglipPhrases

        fast = self.precision == "int8"
        return SiglipPhrases(self.name, self._settings.threads) if fast else self._pretrained().phrases


class TextEmbedder:
    """Sentences that mean the same lie close, whatever their language."""

    def __init__(self, settings: Settings) -> None:
        self.name, self._settings = settings.text_embedder, settings
        self._encoder = Loaded(self._load)
        self.sentence = lru_cache(maxsize=2048)(self._sentence)

    def sentences(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        return unit(np.concatenate([self._encoder()(texts[at : at + 64]) for at in range(0, len(texts), 64)]))

    def _sentence(self, text: str) -> Vectors:
        return self.sentences([text])[0]  # type: ignore[no-any-return]

    def _load(self) -> Callable[[Sequence[str]], Vectors]:
        device = choose_device(self._settings.device)
        usual = {"hidden_act": "gelu", "position_embedding_type": "absolute"}
        if device == "cpu" and _has_fast_graph(self.name, "bert", **usual):
            from vidence.models.fast.encoders import BertSentences

            return BertSentences(self.name, _SENTENCE_TOKENS)
        require_torch(f"Running {self.name}")
        from vidence.models.pretrained import SentenceEncoder

        return SentenceEncoder(self.name, device, _SENTENCE_TOKENS)
