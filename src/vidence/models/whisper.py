"""Whisper's steps, run by CTranslate2: encode a window of sound, decode it, and time its words."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vidence.base.errors import InputError
from vidence.base.settings import Settings
from vidence.models import hub
from vidence.models.conversion import converted
from vidence.models.hardware import CUBLAS_FIX, choose_device, choose_precision, has_cublas_12
from vidence.models.loading import Loaded
from vidence.models.pins import PINS
from vidence.models.spectrum import log_mel
from vidence.models.voice import RATE, Sound

Languages = dict[str, float]  # the probability of each, by its code

_BEAMS = 4
_FRAMES_A_SECOND = 100
_SILENT_FEATURES = 100  # the last two seconds of an encoding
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
    language: str


@dataclass(frozen=True)
class Reading:
    tokens: list[int]
    score: float
    no_speech: float
    loops: bool


class Whisper:
    def __init__(self, settings: Settings, language: str | None) -> None:
        from tokenizers import Tokenizer

        from vidence.models.fast.encoders import Session
        from vidence.models.fast.parts import DEFAULT_WHISPER, WHISPER

        name = settings.listener
        folder = converted(name, "ctranslate2", DEFAULT_WHISPER if name in PINS else WHISPER)
        self._model = _open(folder, settings)
        self._vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.has_quick_way = (
            name in PINS and self._model.device == "cpu" and self._model.compute_type.startswith("int8")
        )
        # Windows differ in length, so memory that is kept for the next one would only pile up.
        self._merging = Loaded(
            lambda: Session(converted(name, "merging-encoder-1", DEFAULT_WHISPER), threads=1, keeps_memory=False)
        )
        self.only_language = language if self._model.is_multilingual else "en"

    def encode(self, sound: Sound, window: int, quickly: bool = False) -> Any:
        """The quick way merges tokens, and takes half the time."""
        from ctranslate2 import StorageView

        levels = log_mel(np.pad(sound, (0, max(0, window * RATE - len(sound))))[: window * RATE], self._model.n_mels)
        if quickly and self.has_quick_way:
            return StorageView.from_array(self._merging()(levels)[None])
        return self._model.encode(StorageView.from_array(levels[None]))

    def languages(self, heard: Any) -> Languages:
        return {token.strip("<|>"): share for token, share in self._model.detect_language(heard)[0]}

    def decode(self, heard: Any, language: str, seconds: float, no_repeats: int = 0) -> Reading:
        return self._decoded(heard, language, seconds, _BEAMS, no_repeats)[0]

    def decode_together(self, sounds: Sequence[tuple[Any, float]], language: str) -> list[Reading]:
        """Encodings with their seconds, greedily and in one batch, since each step reads all of the decoder's weights.

        A shorter one is lengthened with the silence that it ends in.
        """
        from ctranslate2 import StorageView

        encodings = [np.asarray(heard)[0] for heard, _ in sounds]
        longest = max(map(len, encodings))
        batch = [
            np.concatenate([one, np.resize(one[-_SILENT_FEATURES:], (longest - len(one), one.shape[1]))])
            for one in encodings
        ]
        seconds = max(seconds for _, seconds in sounds)
        return self._decoded(StorageView.from_array(np.stack(batch)), language, seconds, beams=1)

    def _decoded(self, heard: Any, language: str, seconds: float, beams: int, no_repeats: int = 0) -> list[Reading]:
        tokenizer, most = self._tokenizer(language), min(_MOST_TOKENS, 12 + int(seconds * _TOKENS_A_SECOND))
        results = self._model.generate(
            heard,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]] * heard.shape[0],
            beam_size=beams,
            max_length=2 * most,  # CTranslate2 writes at most half of this
            no_repeat_ngram_size=no_repeats,
            return_scores=True,
            return_no_speech_prob=True,
        )
        readings = []
        for result in results:
            tokens = [token for token in result.sequences_ids[0] if token < tokenizer.eot]
            text = tokenizer.decode(tokens).encode()
            loops = len(text) > _LOOPING * len(zlib.compress(text))
            readings.append(Reading(tokens, result.scores[0], result.no_speech_prob, loops))
        return readings

    def timed(self, heard: Any, language: str, tokens: list[int], seconds: float) -> list[Word]:
        tokenizer, frames = self._tokenizer(language), int(seconds * _FRAMES_A_SECOND)
        aligned = self._model.align(heard, tokenizer.sot_sequence, [tokens], frames)[0]
        path = np.array(aligned.alignments)  # (token, encoder frame), both rising
        reached = np.searchsorted(path[:, 0], np.arange(len(tokens) + 1)).clip(max=len(path) - 1)
        times = (path[reached, 1] * 2 / _FRAMES_A_SECOND).tolist()
        words, first = [], 0
        for text, parts in zip(*tokenizer.split_to_word_tokens(tokens), strict=True):
            last = first + len(parts)
            probability = float(np.mean(aligned.text_token_probs[first:last]))
            words.append(Word(times[first], times[last], text, probability, language))
            first = last
        return words

    def _tokenizer(self, language: str) -> Any:
        from faster_whisper.tokenizer import Tokenizer

        return Tokenizer(self._vocabulary, self._model.is_multilingual, "transcribe", language)


def _open(folder: Path, settings: Settings) -> Any:
    import ctranslate2

    device = choose_device(settings.device)
    precision = choose_precision(settings, device)
    if device.startswith("cuda") and not has_cublas_12():
        hub.warn(f"Whisper runs on the CPU, because CUDA 12's cuBLAS is missing: {CUBLAS_FIX}")
    elif device.startswith("cuda"):
        try:
            index = int(device.partition(":")[2] or 0)
            whisper = ctranslate2.models.Whisper(str(folder), "cuda", device_index=index, compute_type=precision)
            # CUDA's libraries load at the first sum, and may be missing. The CPU serves then.
            whisper.encode(ctranslate2.StorageView.from_array(np.zeros((1, whisper.n_mels, 100), np.float32)))
            return whisper
        except (RuntimeError, ValueError) as error:
            hub.warn(f"Whisper runs on the CPU, because it failed on {device}: {str(error)[:200]}")
    precision = "float32" if precision == "float32" else "int8"
    return ctranslate2.models.Whisper(
        str(folder), "cpu", compute_type=precision, intra_threads=1, inter_threads=settings.threads
    )


def language_code(language: str) -> str:
    """`ko` for `ko`, `KO` or `ko-KR`."""
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code not in _LANGUAGE_CODES:
        raise InputError(f"Whisper has no language {language!r}: give a code such as en, de, ko or zh")
    return code
