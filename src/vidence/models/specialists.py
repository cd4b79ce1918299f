"""Small text models: a reranker, an extractive reader, a judge of entailment, and the encoder behind the router."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from vidence.base.errors import ModelError
from vidence.base.settings import Settings
from vidence.models.hardware import choose_device, choose_precision, require_torch
from vidence.models.hub import describe
from vidence.models.loading import Loaded

if TYPE_CHECKING:
    from vidence.models.fast.tokenizer import Tokens

_PAIR_TOKENS, _QUESTION_TOKENS, _ANSWER_TOKENS = 384, 128, 30

_Encoder = Callable[..., tuple["Tokens", NDArray[np.float32]]]  # of one text, or of a pair


class _PairModel:
    """Its weights load on first use, and threads may share it."""

    head = "SequenceClassification"

    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self._settings, self._model = name, settings, Loaded(self._load)
        self._read = lru_cache(maxsize=256)(lambda first, second: self._model()(first, second))

    @cached_property
    def _config(self) -> dict[str, Any]:
        config = describe(self.name).config
        if not str(config.get("architectures", [""])[0]).endswith(self.head):
            raise ModelError(f"{self.name} is of the wrong kind for its role: name a model for {self.head}")
        return config

    def _load(self) -> _Encoder:
        from vidence.models.fast.text import FastText, is_supported

        device, config = choose_device(self._settings.device), self._config
        in_int8 = choose_precision(self._settings, device) == "int8"
        if in_int8 and is_supported(config) and describe(self.name).has("model.safetensors"):
            return FastText(self.name, config, _PAIR_TOKENS, self._settings.threads)
        require_torch(f"Running {self.name} in float32")
        from vidence.models.pretrained_pairs import PretrainedPairs

        return PretrainedPairs(self.name, self.head, device, _PAIR_TOKENS)


class Reranker(_PairModel):
    def odds(self, question: str, passage: str) -> float:
        """In log-odds, that the passage answers the question."""
        return float(self._read(question, passage)[1][0, -1])


class TokenEncoder:
    """Features of each token of a question. The router was fitted on this one model, so it is no setting."""

    name = Settings.model_fields["text_embedder"].default

    def __init__(self) -> None:
        self._model = Loaded(self._load)

    def _load(self) -> _Encoder:
        from vidence.models.fast.text import FastText

        return FastText(self.name, describe(self.name).config, _QUESTION_TOKENS, 1, headless=True)

    def __call__(self, text: str) -> tuple[list[tuple[int, int]], NDArray[np.float32]]:
        """Each token's place in the text, and its features."""
        tokens, features = self._model()(text)
        return tokens.offsets, features


@dataclass(frozen=True)
class Excerpt:
    start: int
    end: int
    odds: float  # against the passage having no answer


class Extractor(_PairModel):
    head = "QuestionAnswering"

    def reads(self, language: str) -> bool:
        return language in self._settings.extractor_languages.replace(",", " ").split()

    def answer(self, question: str, passage: str) -> Excerpt:
        """The characters of the passage that best answer the question."""
        pair, logits = self._read(question, passage)
        inside = np.flatnonzero([part == 1 for part in pair.sequence_ids])
        if not len(inside):
            return Excerpt(0, 0, -np.inf)
        lengths = inside - inside[:, None]
        scores = logits[inside, 0][:, None] + logits[inside, 1]
        scores[(lengths < 0) | (lengths >= _ANSWER_TOKENS)] = -np.inf
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        # An answer does not start or end inside a word.
        words = np.array(pair.word_ids)[inside]
        start, end = (
            pair.offsets[inside[words == words[first]][0]][0],
            pair.offsets[inside[words == words[last]][-1]][1],
        )
        return Excerpt(start, end, float(scores.max() - logits[0].sum()))


@dataclass(frozen=True)
class Entailment:
    """Probabilities."""

    follows: float
    contradicted: float


class Entailer(_PairModel):
    def judge(self, passage: str, claim: str) -> Entailment:
        labels = {str(label).lower(): int(number) for number, label in self._config.get("id2label", {}).items()}
        if not {"entailment", "contradiction"} <= set(labels):
            raise ModelError(f"{self.name} does not label entailment and contradiction: name an NLI model")
        logits = self._read(passage, claim)[1][0]
        shares = np.exp(logits - np.logaddexp.reduce(logits))
        return Entailment(float(shares[labels["entailment"]]), float(shares[labels["contradiction"]]))
