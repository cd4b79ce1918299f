"""SmolVLM in int8 on a CPU, without torch."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2.sandbox import ImmutableSandboxedEnvironment
from numpy.typing import NDArray
from PIL.Image import Image
from tokenizers import Tokenizer

from vidence.models import tiles
from vidence.models.conversion import TABLES, converted
from vidence.models.fast.encoders import Session, patches_of
from vidence.models.fast.parts import VIEWER
from vidence.models.fast.vocabulary import Tables
from vidence.models.hub import describe
from vidence.models.network import Branch

Array = NDArray[np.float32]
_FILES = ("config.json", "model.safetensors", "tokenizer.json", "chat_template.json", "generation_config.json")
_STATED = {
    "hidden_size",
    "num_attention_heads",
    "num_key_value_heads",
    "num_hidden_layers",
    "rms_norm_eps",
    "rope_theta",
}
_WORDS = "model.text_model.embed_tokens.weight"
_TOKENS_A_PASS = 512  # attention holds the square of this


def has_fast_viewer(name: str) -> bool:
    description = describe(name)
    if not description.has(*_FILES):
        return False
    config = description.config
    text = config.get("text_config", {})
    plain = text.get("model_type") == "llama" and not (text.get("rope_scaling") or config.get("tie_word_embeddings"))
    return config.get("model_type") in tiles.MODEL_TYPES and plain and set(text) >= _STATED


class FastViewer:
    """A state is one array of every layer's keys and values."""

    def __init__(self, name: str, threads: int) -> None:
        folder = converted(name, TABLES, VIEWER)
        config, template, generation = (
            json.loads((folder / f"{file}.json").read_bytes())
            for file in ("config", "chat_template", "generation_config")
        )
        text, vision = config["text_config"], config["vision_config"]
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.ends = set(np.ravel(generation["eos_token_id"]).tolist())
        self.context = text["max_position_embeddings"]
        self._template = ImmutableSandboxedEnvironment().from_string(template["chat_template"])
        self._tables = Tables(folder)
        self.vocabulary = self._tables.length(_WORDS)
        self._slot, self._patch = config["image_token_id"], vision["patch_size"]
        self._tower = Session(converted(name, "tower-2", VIEWER), threads)
        self._decoder = Session(converted(name, "decoder-2", VIEWER), threads)
        self._tiles = tiles.Tiles(vision["image_size"], self._see)
        head = text["hidden_size"] // text["num_attention_heads"]
        self._rates = np.tile(float(text["rope_theta"]) ** -(np.arange(0, head, 2) / head), 2)
        self._signs = np.repeat([-1, 1], head // 2)
        self._blank = np.zeros((2 * text["num_hidden_layers"], text["num_key_value_heads"], 1, 0, head), np.float32)

    def template(self, message: dict[str, Any]) -> str:
        return self._template.render(messages=[message], add_generation_prompt=True)

    def read(self, prompt: str, images: Sequence[Image]) -> tuple[Array, int]:
        text, features = self._tiles(prompt, images)
        tokens = self.tokenizer.encode(text, add_special_tokens=False).ids
        embedded = self._embedded(tokens)
        if features:
            embedded[np.equal(tokens, self._slot)] = np.concatenate(features)
        return self._in_order(self._blank, embedded)[0], len(tokens)

    def advance(self, state: Array, tokens: list[int]) -> tuple[Array, Array]:
        return self._in_order(state, self._embedded(tokens))

    def likelihoods(self, state: Array, branches: Sequence[Branch]) -> list[list[float]]:
        """The prompts and replies make a tree of tokens, in which what they share is read once."""
        places: dict[tuple[int, int], int] = {}  # of each (parent, token)
        steps: list[list[list[tuple[int, int]]]] = []  # for each token of each reply: where it is foreseen, and itself
        for prompt, replies in branches:
            steps.append([])
            for reply in replies:
                path = [-1]
                for token in [*prompt, *reply[:-1]]:
                    path.append(places.setdefault((path[-1], token), len(places)))
                steps[-1].append(list(zip(path[len(prompt) :], reply, strict=True)))
        sees = np.eye(len(places), dtype=bool)
        for (parent, _), place in places.items():
            sees[place] |= sees[parent] if parent >= 0 else False
        rows = sorted({place for replies in steps for reply in replies for place, _ in reply})
        _, logits = self._pass(state, self._embedded([token for _, token in places]), sees, rows)
        logits -= logits.max(axis=1, keepdims=True)
        at = dict(zip(rows, logits - np.log(np.exp(logits).sum(axis=1, keepdims=True)), strict=True))
        return [[float(sum(at[place][token] for place, token in reply)) for reply in replies] for replies in steps]

    def _in_order(self, state: Array, embedded: Array) -> tuple[Array, Array]:
        for start in range(0, len(embedded), _TOKENS_A_PASS):
            part = embedded[start : start + _TOKENS_A_PASS]
            fresh, logits = self._pass(state, part, np.tri(len(part), dtype=bool), [len(part) - 1])
            state = np.concatenate([state, fresh], axis=3)
        return state, logits[0]

    def _pass(self, state: Array, embedded: Array, sees: NDArray[np.bool], rows: list[int]) -> tuple[Array, Array]:
        before = state.shape[3]
        angles = np.outer(before + sees.sum(axis=1) - 1, self._rates)
        logits, fresh = self._decoder.run(
            x=embedded[None],
            cos=np.cos(angles).astype(np.float32),
            sin=(np.sin(angles) * self._signs).astype(np.float32),
            mask=np.pad(np.where(sees, np.float32(0), np.float32(-1e9)), ((0, 0), (before, 0))),
            past=state,
            rows=np.array(rows, np.int64),
        )
        return fresh, logits[0]

    def _embedded(self, tokens: Sequence[int]) -> Array:
        return self._tables.rows(_WORDS, tokens)

    def _see(self, pixels: Array) -> Array:
        return self._tower(patches_of(pixels, self._patch))
