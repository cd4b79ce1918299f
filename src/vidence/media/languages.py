"""One code for a language, however a tag or a file name spells it."""

NAMES = {
    "arabic": "ar",
    "chinese": "zh",
    "dutch": "nl",
    "english": "en",
    "french": "fr",
    "german": "de",
    "hindi": "hi",
    "italian": "it",
    "japanese": "ja",
    "korean": "ko",
    "portuguese": "pt",
    "russian": "ru",
    "spanish": "es",
}
_WRITTEN_AS = {"fil": "tl", "nb": "no", "nn": "no", "yue": "zh"}


def language_of(label: str | None) -> str | None:
    """`pt` for `pt`, `por`, `pt-BR` or `Portuguese`. None for a rare one: nearly any three letters name one."""
    import langcodes

    word = (label or "").strip().lower().replace("_", "-").partition("-")[0]
    if not (word.isascii() and word.isalpha() and 2 <= len(word) <= 3 and langcodes.tag_is_valid(word)):
        return NAMES.get(word)
    code = langcodes.standardize_tag(word, macro=True).partition("-")[0]
    code = _WRITTEN_AS.get(code, code)
    return code if len(code) == 2 else None
