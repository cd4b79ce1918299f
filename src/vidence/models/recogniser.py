"""The speech recogniser: half a minute of sound in, timed words out. It hears quickly, and again if unsure."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from vidence.base.settings import Settings
from vidence.models.loading import Loaded
from vidence.models.pins import PINS
from vidence.models.voice import RATE, Sound
from vidence.models.whisper import Languages, Reading, Whisper, Word, language_code

WINDOW_SECONDS = 30
_IMPRESSION_SECONDS = 5
_SHORTEST_WINDOW, _SILENCE_SECONDS = 15, 3
_SURE = -0.8  # mean log probability of a token
_PLAINLY = 0.8  # the probability of a language
_FEW_SECONDS = 4  # a wider window hears so little no better


class _Pass(NamedTuple):
    window: int
    is_quick: bool


_CAREFUL = _Pass(WINDOW_SECONDS, is_quick=False)


class Recogniser:
    """Loads on first use. Threads may share it; each call keeps to one core."""

    def __init__(self, settings: Settings) -> None:
        language = language_code(settings.language) if settings.language else None
        self._is_default, self._whisper = settings.listener in PINS, Loaded(lambda: Whisper(settings, language))

    def hear(self, sound: Sound) -> "Hearing":
        """At most `WINDOW_SECONDS` of mono 16 kHz sound."""
        whisper, short = self._whisper(), max(_SHORTEST_WINDOW, math.ceil(len(sound) / RATE) + _SILENCE_SECONDS)
        # Half a window costs under a third. Only the default model is known to hear as well in one.
        may_shorten = self._is_default and short < WINDOW_SECONDS - _SILENCE_SECONDS
        first = _Pass(
            short if may_shorten else WINDOW_SECONDS, whisper.has_quick_way and len(sound) > _FEW_SECONDS * RATE
        )
        return Hearing(whisper, sound, first)

    def languages(self, sound: Sound) -> Languages:
        """A first impression of a few seconds, for a fraction of the cost of hearing them."""
        whisper, sound = self._whisper(), sound[: _IMPRESSION_SECONDS * RATE]
        if whisper.only_language:
            return {whisper.only_language: 1.0}
        return whisper.languages(whisper.encode(sound, math.ceil(len(sound) / RATE) + 1))


class Hearing:
    """One sound, which can be read in any language. No step is worked out twice."""

    def __init__(self, whisper: Whisper, sound: Sound, first: _Pass) -> None:
        self._whisper, self._sound, self._first = whisper, sound, first
        self._seconds = len(sound) / RATE
        self._languages = {whisper.only_language: 1.0} if whisper.only_language else {}
        self._encodings: dict[_Pass, Any] = {}
        self._readings: dict[tuple[_Pass, str], Reading] = {}

    @property
    def languages(self) -> Languages:
        # Before Python 3.12, all of a `cached_property`'s objects share one lock, and chunks would wait on each other.
        self._languages = self._languages or self._whisper.languages(self._encoded(self._first))
        return self._languages

    def encode(self) -> None:
        self._encoded(self._first)

    @staticmethod
    def read_together(hearings: Sequence["Hearing"], language: str) -> None:
        """Make the first readings of those that are plainly in this language, which costs less than one by one."""
        plain = [one for one in hearings if one._first.is_quick and one.languages.get(language, 0) > _PLAINLY]
        if len(plain) < 2:
            return
        sounds = [(one._encoded(one._first), one._seconds) for one in plain]
        for hearing, reading in zip(plain, plain[0]._whisper.decode_together(sounds, language), strict=True):
            hearing._readings[hearing._first, language] = reading

    def fluency(self, language: str) -> float:
        """How well it reads in a language, as the mean log probability of a token."""
        reading = self._read(self._first, language)
        # What Whisper makes of noise is a stock phrase: fluent, but too short for the sound.
        return -math.inf if reading.loops or len(reading.tokens) < self._seconds else reading.score

    def words(self, language: str) -> list[Word]:
        """Timed from the start of the sound."""
        tried = {}
        for way in (self._first, _CAREFUL):
            tried[way] = reading = self._read(way, language)
            if not reading.loops and (reading.score > _SURE or self._seconds < _FEW_SECONDS):
                break
        way, reading = min(tried.items(), key=lambda one: (one[1].loops, -one[1].score))
        if reading.loops:
            reading = self._whisper.decode(self._encoded(way), language, self._seconds, no_repeats=4)
        if not reading.tokens or (reading.no_speech > 0.6 and reading.score < -1):
            return []
        return self._whisper.timed(self._encoded(way), language, reading.tokens, self._seconds)

    def _encoded(self, way: _Pass) -> Any:
        if way not in self._encodings:
            self._encodings[way] = self._whisper.encode(self._sound, *way)
        return self._encodings[way]

    def _read(self, way: _Pass, language: str) -> Reading:
        if (way, language) not in self._readings:
            self._readings[way, language] = self._whisper.decode(self._encoded(way), language, self._seconds)
        return self._readings[way, language]
