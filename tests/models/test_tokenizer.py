"""A vocabulary that stays on disk cuts a text exactly as the whole tokenizer does."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from vidence.base.errors import ModelError
from vidence.base.settings import Settings
from vidence.models.conversion import TABLES, converted
from vidence.models.fast import parts
from vidence.models.fast.tokenizer import PIECES, DiskTokenizer, Tokens
from vidence.models.fast.tokenizer_files import split

ODD = [
    "<s>",
    "</s>",
    " <mask>",
    "<eos>",
    "[SEP]",
    "[UNK]",
    "<unk>",
    "\n\n",
    "\t",
    "  ",
    "\0",
    "ﬁ",
    "①",
    "🦜",
    "\u200b",
    "𓀀",
]
WORDS = [
    "The van's",
    " unbelievably",
    " Lieferwagen",
    "会议在星期四",
    " 회의는",
    " المؤتمر",
    " 1,250.75",
    "e\u0301",
    "?",
    " ",
]
TEXTS = st.lists(st.sampled_from(ODD + WORDS) | st.text(max_size=6), max_size=12).map("".join)
KINDS = {"embedder": parts.SIGLIP, "text_embedder": parts.BERT, "reranker": parts.PAIRS, "entailer": parts.PAIRS}


@pytest.mark.models
@pytest.mark.parametrize("role", KINDS)
def test_a_default_models_texts_are_cut_as_its_makers_cut_them(role):
    name = Settings.model_fields[role].default
    whole = Tokenizer.from_file(str(converted(name, TABLES, KINDS[role]) / "tokenizer.json"))
    whole.no_padding()
    whole.enable_truncation(40)
    ours = DiskTokenizer(converted(name, parts.TOKENIZER, KINDS[role]), 40)

    @given(st.lists(TEXTS, min_size=1, max_size=2))
    @example(["".join(WORDS), "".join(ODD)])
    @settings(derandomize=True, deadline=None, max_examples=300)
    def agrees(texts):
        assert ours(*texts) == Tokens.of(whole.encode(*texts))

    agrees()


def test_a_tokenizer_that_says_nothing_of_padding_is_padded(tmp_path):
    Tokenizer(models.WordLevel({"<pad>": 0, "</s>": 1, "van": 2}, "<pad>")).save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"pad_token": "</s>"}))
    split(tmp_path, tmp_path)
    assert DiskTokenizer(tmp_path, 4, pad=True)("van").ids == [2, 1, 1, 1]


def test_a_damaged_table_is_a_plain_error(tmp_path):
    Tokenizer(models.BPE({"a": 0, "b": 1, "ab": 2}, [("a", "b")])).save(str(tmp_path / "tokenizer.json"))
    split(tmp_path, tmp_path)
    assert DiskTokenizer(tmp_path, 4)("abba").ids == [2, 1, 0]
    (tmp_path / PIECES).write_bytes(b"no table" * 200)
    with pytest.raises(ModelError, match="damaged"):
        DiskTokenizer(tmp_path, 4)("ab")
