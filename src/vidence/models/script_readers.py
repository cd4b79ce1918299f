"""The scripts that the default screen-text recogniser lacks, each with a recogniser of its own to fetch."""

import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex
from platformdirs import user_cache_path

_RETRY_SECONDS = 3600  # a host that does not answer costs a minute each time


class Script(NamedTuple):
    model: str  # rapidocr's name for it
    letters: str  # Unicode's
    code: str  # ISO 15924's


# Each recogniser reads its own script and English. With nothing else to go by, they are tried in this order.
SCRIPTS = {
    "korean": Script("korean", "Hangul", "Kore"),
    "cyrillic": Script("cyrillic", "Cyrillic", "Cyrl"),
    "devanagari": Script("devanagari", "Devanagari", "Deva"),
    "thai": Script("th", "Thai", "Thai"),
    "greek": Script("el", "Greek", "Grek"),
    "tamil": Script("ta", "Tamil", "Taml"),
    "telugu": Script("te", "Telugu", "Telu"),
}


def share_in_script(text: str, script: str) -> float:
    """Of its letters."""
    letters = [letter for letter in text if letter.isalpha()]
    return len(_letter_of(script).findall("".join(letters))) / len(letters) if letters else 0.0


@cache
def _letter_of(script: str) -> "regex.Pattern[str]":
    return regex.compile(rf"\p{{{SCRIPTS[script].letters}}}")


def script_of(language: str | None) -> str | None:
    if not language:
        return None
    import langcodes

    if not langcodes.tag_is_valid(language):
        return None
    code = langcodes.Language.get(language).maximize().script
    return next((name for name, script in SCRIPTS.items() if script.code == code), None)


def folder() -> Path:
    return user_cache_path("vidence") / "models"


def is_fetched(script: str) -> bool:
    return any(folder().glob(f"{SCRIPTS[script].model}_PP-OCR*.onnx"))


def may_fetch() -> bool:
    """Not while the user has asked to stay offline, nor soon after a try has failed."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        return False
    with suppress(OSError):
        return time.time() - _failure_note().stat().st_mtime > _RETRY_SECONDS
    return True


def note_failure() -> None:
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
        _failure_note().touch()


def _failure_note() -> Path:
    return folder() / "screen-text-unfetched"
