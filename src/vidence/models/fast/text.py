"""Run the graph of a text encoder."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidence.models.conversion import converted
from vidence.models.fast.encoders import Session
from vidence.models.fast.parts import BERT, PAIRS
from vidence.models.fast.tokenizer import Tokens
from vidence.models.fast.vocabulary import Vocabulary

PREFIXES = {"bert": "bert.", "roberta": "roberta.", "xlm-roberta": "roberta.", "deberta-v2": "deberta."}
_DEBERTA_V3 = {
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
}


def is_supported(config: dict[str, Any]) -> bool:
    if config.get("model_type") == "deberta-v2":
        plain = all(config.get(name) == value for name, value in _DEBERTA_V3.items())
        return plain and not config.get("conv_kernel_size") and config.get("position_buckets", 0) > 0
    usual = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    return usual and config.get("model_type") in PREFIXES


class FastText:
    def __init__(self, name: str, config: dict[str, Any], length: int, threads: int, headless: bool = False) -> None:
        graph, parts = ("tokens-2", BERT) if headless else ("pairs-2", PAIRS)
        self._prefix = "" if headless else PREFIXES[config["model_type"]]
        self._config, self._session = config, Session(converted(name, graph, parts), threads)
        self._vocabulary = Vocabulary(name, parts, length)

    def __call__(self, *texts: str) -> tuple[Tokens, NDArray[np.float32]]:
        tokens, kind = self._vocabulary.tokens(*texts), self._config["model_type"]
        x, places = self._rows("word", tokens.ids), np.arange(len(tokens.ids))
        if kind == "deberta-v2":
            return tokens, np.asarray(self._session.run(x=x[None], distances=self._distances(places))[0][0])
        first = 0 if kind == "bert" else self._config["pad_token_id"] + 1
        x += self._rows("position", (first + places).tolist())
        x += self._rows("token_type", tokens.type_ids if kind == "bert" else [0])
        return tokens, self._session(x)

    def _rows(self, table: str, numbers: list[int]) -> NDArray[np.float32]:
        return self._vocabulary.rows(f"{self._prefix}embeddings.{table}_embeddings.weight", numbers)

    def _distances(self, places: NDArray[np.int_]) -> NDArray[np.int64]:
        """Near distances are exact, and far ones share buckets on a log scale."""
        buckets, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        apart, near = places[:, None] - places, buckets // 2
        far = np.ceil(np.log(np.maximum(abs(apart), near) / near) / np.log((longest - 1) / near) * (near - 1)) + near
        bucketed = np.where(abs(apart) <= near, apart, far * np.sign(apart))
        rows = np.clip(bucketed + buckets, 0, 2 * buckets - 1).astype(np.int64)
        return np.repeat(rows[None], self._config["num_attention_heads"], axis=0)
