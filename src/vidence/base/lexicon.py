"""The closed classes of words in lexicon.toml, numerals, and which language a text is in."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import regex

from vidence.base.words import UNSPACED

LANGUAGES = ("en", "es", "de", "fr", "zh")
_LETTER = rf"[[\p{{L}}]--{UNSPACED}]"
_STARTS_WORD, _ENDS_WORD = f"(?-if:(?<!{_LETTER}))", f"(?-if:(?!{_LETTER}))"  # folding their case is slow to compile
_ENGLISH_QUESTION = regex.compile(r"(?:wh(?:at|en|ere|ich|o|ose|y)|how)\b", regex.IGNORECASE)
_HAN = "零一二三四五六七八九十"
_TELLING_WORDS, _COMMON_SHARE, _PLAINLY_ENGLISH = 15, 0.1, 3
_FOREIGN_LEAD = 11  # in log likelihood. Chosen by hand, above that of each short English wording in fitting/


@cache
def _classes() -> dict[str, dict[str, list[str]]]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: {key: text.split(", ") for key, text in rows.items()} for name, rows in table.items()}


def _any_of(phrases: Iterable[str]) -> str:
    """A phrase must not start or end inside a word, in the scripts that have spaces."""
    spaced, alike = regex.compile(_LETTER, regex.V1), defaultdict(list)
    for phrase in sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase)):
        edges = bool(spaced.match(phrase[-1])), bool(spaced.match(phrase)) and phrase != "n't"
        alike[edges].append(regex.escape(phrase, literal_spaces=True).replace("'", "['’]"))
    # A test of an edge is costly, so phrases share them.
    groups = (
        (_STARTS_WORD if opens else "") + f"(?:{'|'.join(bodies)})" + (_ENDS_WORD if closes else "")
        for (closes, opens), bodies in sorted(alike.items())
    )
    return f"(?:{'|'.join(groups)})"


def compiled(text: str) -> regex.Pattern[str]:
    return regex.compile(text, regex.IGNORECASE | regex.V1)


@cache
def pattern(*names: str, language: str | None = None) -> regex.Pattern[str]:
    """Matches any phrase of these classes: in one language if it is known here, and otherwise in all."""
    rows = [(key, phrases) for name in names for key, phrases in _classes()[name].items()]
    own = [phrase for key, phrases in rows for phrase in phrases if key == language or language not in LANGUAGES]
    return compiled(_any_of(own) if own else "(?!)")


def has(name: str, text: str, language: str | None = None) -> bool:
    return bool(pattern(name, language=language).search(text))


def words_in(name: str, language: str = "en") -> list[str]:
    return _classes()[name][language]


def word_for(name: str, language: str) -> str:
    return _classes()[name].get(language, _classes()[name]["en"])[0]


@cache
def _numerals(ordinal: bool) -> tuple[regex.Pattern[str], dict[str, int]]:
    from num2words import num2words

    kind = "ordinal" if ordinal else "cardinal"
    # English comes last, so that "once" is not the Spanish eleven.
    words = {num2words(n, lang=code, to=kind): n for code in LANGUAGES[3::-1] for n in range(ordinal, 21)}
    words |= {f"第{word}" if ordinal else word: n for n, word in enumerate(_HAN)}
    if not ordinal:
        words |= {word: int(n) for n, phrases in _classes()["times"].items() for word in phrases}
    digits = r"(?<![\d:.,])([0-9]{1,6})" + (r"(?:st|nd|rd|th)\b" if ordinal else r"(?![.,:]?\d)")
    return compiled(f"{digits}|{_any_of(words)}"), {word.casefold(): n for word, n in words.items()}


def number_in(text: str, ordinal: bool = False) -> int | None:
    """The first whole number, in figures or words."""
    finder, values = _numerals(ordinal)
    if not (match := finder.search(text)):
        return None
    return int(match[1]) if match[1] else values.get(match[0].casefold())


def language_of(text: str, by_spelling: bool = True) -> str:
    """One of `LANGUAGES`, or "und". Common words tell which, and for English the spelling must agree.

    The test of spelling takes half a second to load.
    """
    letters = regex.findall(r"\p{L}", text)
    if sum(map(bool, map(regex.compile(r"\p{Latin}").match, letters))) < 0.7 * len(letters):
        return "zh" if regex.search(r"\p{Han}", text) and not regex.search(r"[\p{Kana}\p{Hira}]", text) else "und"
    counts = {code: len(pattern("common", language=code).findall(text)) for code in _classes()["common"]}
    best, words = max(counts, key=counts.__getitem__), len(text.split())
    if words >= _TELLING_WORDS and counts[best] < _COMMON_SHARE * words:
        return "und"
    if best != "en" or counts[best] >= _PLAINLY_ENGLISH or _ENGLISH_QUESTION.match(text):
        return best
    may_be_english = counts[best] or "".join(letters).isascii()
    return "en" if may_be_english and not (by_spelling and _is_spelt_foreign(text)) else "und"


def _is_spelt_foreign(text: str) -> bool:
    """A word or two fit many languages, so another must lead by far. Names are no sign of any."""
    import py3langid

    try:
        scores = dict(py3langid.rank(regex.sub(r"(?<=\s)\p{Lu}\S*", "", text).lower()))
    except OSError:  # It unpacks its model through a temporary file, and a full disk must not lose an answer.
        return False
    return bool(max(scores.values()) - scores["en"] > _FOREIGN_LEAD)
