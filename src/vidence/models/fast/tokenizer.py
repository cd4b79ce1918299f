"""A tokenizer that starts at once, because its vocabulary stays on disk.

A multilingual vocabulary takes a second to read and some 300 MB to hold. Only pieces that occur in a text can
matter to how it is cut, so those are looked up, and the tokenizers library does the cutting with them alone.
"""

import json
import re
import sqlite3
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tokenizers import Encoding, Tokenizer, models

from vidence.models.conversion import unloadable

SETTINGS, PIECES = "settings.json", "pieces.sqlite"


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    type_ids: list[int]
    offsets: list[tuple[int, int]]
    sequence_ids: list[int | None]
    word_ids: list[int | None]

    @staticmethod
    def of(encoding: Encoding, ids: list[int] | None = None) -> "Tokens":
        places = encoding.offsets, encoding.sequence_ids, encoding.word_ids
        return Tokens(encoding.ids if ids is None else ids, encoding.type_ids, *places)


class DiskTokenizer:
    """Reads what `tokenizer_files.split` wrote. Threads may share it."""

    def __init__(self, folder: Path, length: int, pad: bool = False) -> None:
        settings = json.loads((folder / SETTINGS).read_bytes())
        self._folder, self._lock = folder, threading.Lock()
        self._tokenizer = Tokenizer.from_str(json.dumps(settings["tokenizer"]))
        self._tokenizer.enable_truncation(length)
        self._tokenizer.no_padding()
        if pad:
            token = settings["pad_token"]
            self._tokenizer.enable_padding(length=length, pad_token=token, pad_id=self._tokenizer.token_to_id(token))
        self._model, self._longest = settings["tokenizer"]["model"], settings["longest"]
        if self._longest:
            self._ids: dict[str, int] = settings["ids"]
            added = sorted((token["content"] for token in settings["tokenizer"]["added_tokens"]), key=len, reverse=True)
            self._added = re.compile("|".join(map(re.escape, added)) or "(?!)")
            address = f"{(folder / PIECES).absolute().as_uri()}?immutable=1"
            self._pieces = sqlite3.connect(address, uri=True, check_same_thread=False)

    def __del__(self) -> None:
        if hasattr(self, "_pieces"):
            self._pieces.close()

    def __call__(self, first: str, second: str | None = None) -> Tokens:
        if not self._longest:
            return Tokens.of(self._tokenizer.encode(first, second))
        with self._lock:
            rows = self._pieces_in([*self._words(first), *self._words(second or "")])
            ids = {piece: number for piece, number, _ in rows} | self._ids
            if self._model["type"] == "BPE":
                self._tokenizer.model, unknown = self._bpe(ids, rows), self._model["unk_token"]
            else:
                self._tokenizer.model, unknown = self._unigram(rows), self._model["vocab"][self._model["unk_id"]][0]
            encoding = self._tokenizer.encode(first, second)
        # An added token may have taken in the spaces beside it, and an unknown one keeps its own letters.
        known = (
            token if token in ids or not self._added.fullmatch(token.strip()) else token.strip()
            for token in encoding.tokens
        )
        return Tokens.of(encoding, [ids[token if token in ids else unknown] for token in known])

    def _words(self, text: str) -> list[str]:
        """As the model will be given them. Added tokens part a text both before and after it is normalised."""
        normaliser, splitter = self._tokenizer.normalizer, self._tokenizer.pre_tokenizer
        parts = {text, *self._added.split(text)}
        if normaliser:
            parts = {normaliser.normalize_str(part) for part in parts}
            parts |= {piece for part in parts for piece in self._added.split(part)}
        return [word for part in parts for word, _ in splitter.pre_tokenize_str(part)] if splitter else [*parts]

    def _pieces_in(self, words: Iterable[str]) -> list[tuple[str, int, Any]]:
        runs = {
            word[start:end]
            for word in set(words)
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
            if "\0" not in word[start:end]  # SQLite would end the text there
        }
        query = "SELECT piece, pieces.id, weight FROM json_each(?) JOIN pieces ON piece = value"
        try:
            return self._pieces.execute(query, [json.dumps([*runs], ensure_ascii=False)]).fetchall()
        except sqlite3.Error as error:
            raise unloadable(self._folder, error) from None

    def _bpe(self, ids: dict[str, int], rows: list[tuple[str, int, str]]) -> models.BPE:
        merges = sorted((rank, piece[:cut], piece[cut:]) for piece, _, made in rows for rank, cut in json.loads(made))
        names = "unk_token", "fuse_unk", "byte_fallback", "ignore_merges"
        options = {name: self._model[name] for name in names if self._model[name]}
        return models.BPE(ids, [(left, right) for _, left, right in merges], **options)

    def _unigram(self, rows: list[tuple[str, int, float]]) -> models.Unigram:
        scores = dict(self._model["vocab"]) | {piece: score for piece, _, score in rows}
        return models.Unigram([*scores.items()], self._model["unk_id"], self._model["byte_fallback"])
