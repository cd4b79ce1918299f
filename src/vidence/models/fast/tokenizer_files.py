"""Write a model's tokenizer as `DiskTokenizer` reads it."""

import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, pre_tokenizers, processors

from vidence.models.fast.tokenizer import PIECES, SETTINGS
from vidence.models.hardware import require_torch

_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


def split(source: Path, target: Path) -> None:
    """The vocabulary of a Unigram or a plain BPE goes into a table. Any other kind stays whole in the settings."""
    stated = json.loads(file.read_bytes()) if (file := source / "tokenizer_config.json").is_file() else {}
    whole = json.loads(_tokenizer(source, stated).to_str())
    model, added = whole["model"], {token["content"]: token["id"] for token in whole["added_tokens"]}
    # Some tokenizer files say nothing of padding, and the model's config names a token that it was not trained with.
    pad = (whole["padding"] or stated).get("pad_token")
    settings = {"tokenizer": whole, "pad_token": pad["content"] if isinstance(pad, dict) else pad, "longest": 0}
    if rows := _rows(model):
        with closing(sqlite3.connect(target / PIECES)) as db, db:
            db.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id INTEGER, weight) WITHOUT ROWID")
            db.executemany("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)", sorted(rows))
        ids = _keep_what_every_text_needs(model, rows, {*added, settings["pad_token"]})
        settings |= {"longest": max(len(piece) for piece, _, _ in rows), "ids": ids | added}
    (target / SETTINGS).write_text(json.dumps(settings), encoding="utf-8")


def _rows(model: dict[str, Any]) -> list[tuple[str, int, Any]]:
    """Each piece with its id and its weight: a score, or the rank and the cut of each merge that makes it."""
    if model["type"] == "Unigram" and model["unk_id"] is not None:
        return [(piece, number, score) for number, (piece, score) in enumerate(model["vocab"])]
    if model["type"] != "BPE" or model["continuing_subword_prefix"] or model["end_of_word_suffix"]:
        return []
    merges = defaultdict(list)
    for rank, (left, right) in enumerate(model["merges"]):
        merges[left + right].append((rank, len(left)))
    return [(piece, number, json.dumps(merges[piece])) for piece, number in model["vocab"].items()]


def _keep_what_every_text_needs(
    model: dict[str, Any], rows: list[tuple[str, int, Any]], named: set[str]
) -> dict[str, int]:
    """Cuts the model's vocabulary down to the named pieces, the unknown one and the bytes, and gives their ids."""
    if model["type"] == "BPE":
        named = named | {model["unk_token"]}
    else:  # an unknown letter is scored from the worst piece
        named = named | {rows[model["unk_id"]][0], min(rows, key=lambda row: row[2])[0]}
    kept = [row for row in rows if row[0] in named or _BYTE.fullmatch(row[0])]
    ids = {piece: number for piece, number, _ in kept}
    if model["type"] == "BPE":
        model |= {"vocab": ids, "merges": []}
    else:
        model |= {"vocab": [(piece, score) for piece, _, score in kept], "unk_id": kept.index(rows[model["unk_id"]])}
    return ids


def _tokenizer(source: Path, stated: dict[str, Any]) -> Tokenizer:
    """Older models come without the one file that a tokenizer can be read from with no transformers."""
    if (source / "tokenizer.json").is_file():
        return Tokenizer.from_file(str(source / "tokenizer.json"))
    if json.loads((source / "config.json").read_bytes())["model_type"] != "roberta":
        require_torch("A model without tokenizer.json")
        from transformers import AutoTokenizer

        converted: Tokenizer = AutoTokenizer.from_pretrained(source).backend_tokenizer
        return converted
    spaced = stated.get("add_prefix_space", False)
    tokenizer = Tokenizer(models.BPE.from_file(str(source / "vocab.json"), str(source / "merges.txt")))
    tokenizer.add_special_tokens(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=spaced)
    end, start = ((token, tokenizer.get_vocab()[token]) for token in ("</s>", "<s>"))
    tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=spaced)
    return tokenizer
