"""Whisper, run by CTranslate2: half a minute of sound in, timed words out."""

import math
import threading
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vidence.errors import InputError
from vidence.models import hub
from vidence.models.hardware import choose_device, choose_precision
from vidence.models.voice import RATE, Sound
from vidence.settings import Settings

WINDOW_SECONDS = 30
_SHORTEST_WINDOW = 15
_BEAMS = 4
_SURE = -0.6  # mean log probability of a token
_FRAMES_A_SECOND = 100
_MOST_TOKENS = 440  # the decoder has 448 places, the prompt included
_TOKENS_A_SECOND = 16  # fast speech in a script that Whisper spells byte by byte
_LOOPING = 2.4  # text that compresses better than this repeats itself


@dataclass(frozen=True)
class Word:
    """`text` keeps the space before it, in languages that write one."""

    start: float
    end: float
    text: str
    probability: float


@dataclass(frozen=True)
class _Reading:
    tokens: list[int]
    score: float
    no_speech: float
    loops: bool


def convert(source: Path, target: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    # Whisper was trained in half precision, so this loses nothing; it is quantised as it loads.
    TransformersConverter(str(source)).convert(str(target), quantization="float16", force=True)
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / "tokenizer.json"))


class Listener:
    """Loads on first use. Threads may share it; each call keeps to one core."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._language = _language_code(settings.language) if settings.language else None
        self._lock = threading.Lock()
        self._whisper: Any = None

    def hear(self, sound: Sound) -> list[Word]:
        """The words in at most `WINDOW_SECONDS` of mono 16 kHz sound, timed from its start."""
        self._load()
        seconds = len(sound) / RATE
        tries = []
        for window in self._windows(seconds):
            heard = self._encode(sound, window)
            tokenizer = self._tokenizer(heard)
            reading = self._decode(heard, tokenizer, seconds)
            tries.append((reading, heard, tokenizer))
            if not reading.loops and reading.score > _SURE:
                break
        reading, heard, tokenizer = min(tries, key=lambda one: (one[0].loops, -one[0].score))
        if reading.loops:
            reading = self._decode(heard, tokenizer, seconds, no_repeats=4)
        if not reading.tokens or (reading.no_speech > 0.6 and reading.score < -1):
            return []
        return self._timed(heard, tokenizer, reading.tokens, seconds)

    def _windows(self, seconds: float) -> list[int]:
        """Half a window costs under a third. Only the default model is known to hear as well in one."""
        short = max(_SHORTEST_WINDOW, math.ceil(seconds) + 3)
        is_default = self._settings.listener == Settings.model_fields["listener"].default
        return [short, WINDOW_SECONDS] if is_default and short < WINDOW_SECONDS - 3 else [WINDOW_SECONDS]

    def _load(self) -> None:
        with self._lock:
            if self._whisper is not None:
                return
            from faster_whisper.feature_extractor import FeatureExtractor
            from tokenizers import Tokenizer

            folder = hub.converted(self._settings.listener, "ctranslate2", convert)
            whisper = _open(folder, self._settings)
            self._vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._spectrogram = FeatureExtractor(feature_size=whisper.n_mels)
            self._whisper = whisper

    def _encode(self, sound: Sound, window: int) -> Any:
        from ctranslate2 import StorageView

        padded = np.pad(sound, (0, max(0, window * RATE - len(sound))))
        features = self._spectrogram(padded)[None, :, : window * _FRAMES_A_SECOND]
        return self._whisper.encode(StorageView.from_array(np.ascontiguousarray(features, np.float32)))

    def _tokenizer(self, heard: Any) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        multilingual, language = self._whisper.is_multilingual, self._language
        if multilingual and not language:
            language = self._whisper.detect_language(heard)[0][0][0].strip("<|>")
        return Tokenizer(self._vocabulary, multilingual, "transcribe", language)

    def _decode(self, heard: Any, tokenizer: Any, seconds: float, no_repeats: int = 0) -> _Reading:
        most = min(_MOST_TOKENS, 12 + int(seconds * _TOKENS_A_SECOND))
        result = self._whisper.generate(
            heard,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=_BEAMS,
            max_length=2 * most,  # CTranslate2 writes at most half of this
            no_repeat_ngram_size=no_repeats,
            return_scores=True,
            return_no_speech_prob=True,
        )[0]
        tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
        text = tokenizer.decode(tokens).encode()
        loops = len(text) > _LOOPING * len(zlib.compress(text))
        return _Reading(tokens, result.scores[0], result.no_speech_prob, loops)

    def _timed(self, heard: Any, tokenizer: Any, tokens: list[int], seconds: float) -> list[Word]:
        frames = int(seconds * _FRAMES_A_SECOND)
        aligned = self._whisper.align(heard, tokenizer.sot_sequence, [tokens], frames)[0]
        path = np.array(aligned.alignments)  # (token, encoder frame), both rising
        reached = np.searchsorted(path[:, 0], np.arange(len(tokens) + 1)).clip(max=len(path) - 1)
        times = (path[reached, 1] * 2 / _FRAMES_A_SECOND).tolist()
        words, first = [], 0
        for text, parts in zip(*tokenizer.split_to_word_tokens(tokens), strict=True):
            last = first + len(parts)
            probability = float(np.mean(aligned.text_token_probs[first:last]))
            words.append(Word(times[first], times[last], text, probability))
            first = last
        return words


def _open(folder: Path, settings: Settings) -> Any:
    import ctranslate2

    device = choose_device(settings.device)
    precision = choose_precision(settings, device)
    if device.startswith("cuda"):
        with suppress(RuntimeError, ValueError):
            index = int(device.partition(":")[2] or 0)
            whisper = ctranslate2.models.Whisper(str(folder), "cuda", device_index=index, compute_type=precision)
            # CUDA's libraries load at the first sum, and may be missing. The CPU serves then.
            whisper.encode(ctranslate2.StorageView.from_array(np.zeros((1, whisper.n_mels, 100), np.float32)))
            return whisper
    precision = "float32" if precision == "float32" else "int8"
    return ctranslate2.models.Whisper(
        str(folder), "cpu", compute_type=precision, intra_threads=1, inter_threads=settings.threads
    )


def _language_code(language: str) -> str:
    """`ko` for `ko`, `KO` or `ko-KR`."""
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code not in _LANGUAGE_CODES:
        raise InputError(f"Whisper has no language {language!r}: give a code such as en, de, ko or zh")
    return code
