"""Which language to hear each stretch in: the prevailing one, unless the evidence for another is strong.

Whisper names some language for any sound, and a wrong one for people who talk at once, or say only a word or two.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import nlargest
from itertools import groupby, pairwise
from statistics import fmean

from vidence.index.speech.windows import BRIEF, MARGIN, Window, packed, played
from vidence.media import Media, read_sound
from vidence.models.recogniser import Recogniser
from vidence.models.voice import RATE, Sound, Voice
from vidence.models.whisper import Languages, Word
from vidence.spans import Span, merge, total_seconds

_SETTLING_SECONDS = 6.0  # the lead over all other languages that makes one prevail
_AROUND = 60.0
_CERTAIN, _LIKELY, _UNLIKELY, _RULED_OUT = 0.95, 0.5, 0.2, 0.025  # probabilities of a language
_TIMES_LIKELIER = 10
_RIVALS = 3
FLUENT = -1.0  # as `Hearing.fluency`
_TRUSTED = 0.75  # the mean probability of words that are in the right language
_FEWEST_BYTES_A_SECOND = 7  # speech makes about twice this in UTF-8, whatever the script


def prevailing(
    windows: list[Window], media: Media, span: Span, recogniser: Recogniser, around: list[Span] | None = None
) -> str:
    """The language of most of a chunk's speech or, where that does not settle it, of the speech around it too.

    That wider stretch is then added to `around`.
    """
    seconds = _seconds_of(windows)
    most, total = max(seconds.values()), sum(seconds.values())
    if most < _CERTAIN * total and most - (total - most) < _SETTLING_SECONDS:
        if around is not None:
            around.append(span.padded(_AROUND))
        seconds = _seconds_of([*windows, *_neighbours(media, span, recogniser)])
    return _likeliest(seconds)


def heard_apart(
    window: Window, usual: str, sound: Sound, voice: Voice, recogniser: Recogniser
) -> list[tuple[Window, list[Word]]]:
    """A window with its words or, if the language changes inside it, each part with its own."""
    language = language_of(window, usual)
    words = window.words(language)
    phrases = _phrases(window, voice)
    if len(phrases) < 2 or len(window.hearing.languages) == 1:
        return [(window, words)]

    @cache
    def impression(phrase: Span) -> Languages:
        return recogniser.languages(played(sound, [phrase]))

    bars = {phrase: _doubt(phrase, words, voice) for phrase in phrases}
    others = sorted({_likeliest(impression(p)) for p, bar in bars.items() if bar and impression(p)[language] < bar})
    if not others:
        return [(window, words)]

    def side(phrase: Span) -> str:
        heard = impression(phrase)
        return max([language, *others] if heard[language] > _UNLIKELY else others, key=heard.__getitem__)

    parts = [Window(sound, merge(run), recogniser) for _, run in groupby(phrases, side)]
    chosen = [language if _likeliest(p.hearing.languages) == language else language_of(p, usual) for p in parts]
    return [(part, part.words(its_language)) for part, its_language in zip(parts, chosen, strict=True)]


def language_of(window: Window, usual: str) -> str:
    """Another language must be certain, or else both sound far likelier and read better."""
    hearing, heard = window.hearing, window.hearing.languages
    likeliest = _likeliest(heard)
    if likeliest == usual or window.seconds < BRIEF:
        return usual
    if heard[likeliest] > _CERTAIN:
        return likeliest
    least = heard[usual] if heard[usual] < _RULED_OUT else max(_TIMES_LIKELIER * heard[usual], _LIKELY)
    rivals = [language for language in nlargest(_RIVALS, heard, key=heard.__getitem__) if heard[language] > least]
    fluent = [language for language in rivals if hearing.fluency(language) > FLUENT]
    return max([usual, *fluent], key=hearing.fluency) if fluent else usual


def _likeliest(heard: Languages) -> str:
    return max(heard, key=heard.__getitem__)


def _seconds_of(windows: Iterable[Window]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for window in windows:
        for language, share in window.hearing.languages.items():
            seconds[language] += share * window.seconds
    return seconds


def _neighbours(media: Media, span: Span, recogniser: Recogniser) -> Iterator[Window]:
    """The fullest window in the minute before, and in the minute after."""
    for side in Span(span.start - _AROUND, span.start), Span(span.end, span.end + _AROUND):
        sound = read_sound(media, side.within(Span(0, media.duration)), [])
        if windows := packed(Voice(sound), Span(0, len(sound) / RATE)):
            yield Window(sound, max(windows, key=total_seconds), recogniser)


def _phrases(window: Window, voice: Voice) -> list[Span]:
    """The window's pieces, cut in the middle of each pause."""
    pauses = [(one.end + other.start) / 2 for one, other in pairwise(voice.stretches())]
    return [
        Span(*edges)
        for piece in window.pieces
        for edges in pairwise(
            [piece.start, *(t for t in pauses if piece.start + MARGIN < t < piece.end - MARGIN), piece.end]
        )
    ]


def _doubt(phrase: Span, words: list[Word], voice: Voice) -> float:
    """How unlikely the window's language must sound for a phrase to be heard apart; 0 if its words are sound.

    Speech in the wrong language comes out as hardly any words, or as unsure ones.
    """
    voiced = phrase.seconds * voice.certainty(phrase)
    its = [word for word in words if phrase.start <= (word.start + word.end) / 2 < phrase.end]
    if voiced < 1:
        return 0
    if sum(len(word.text.encode()) for word in its) < _FEWEST_BYTES_A_SECOND * voiced:
        return _UNLIKELY
    return _RULED_OUT if fmean(word.probability for word in its) < _TRUSTED else 0
