"""Timed words, cut into the sentences that become cues."""

from dataclasses import replace
from itertools import accumulate, groupby, islice, pairwise
from statistics import fmean

from vidence.base.types import Cue
from vidence.media.sentences import COMMAS, FULL_STOPS, clauses, sentences
from vidence.models.voice import Voice
from vidence.models.whisper import Word
from vidence.spans import Span
from vidence.store.speakers import HeardLine, Seam

_LONGEST_DROWNED = 4.0  # seconds


def cues_of(words: list[Word], voice: Voice, offset: float) -> list[Cue]:
    """`offset` is when the sound starts in its file."""
    runs = [list(run) for _, run in groupby(_bridged(words, voice), key=lambda word: word.language)]
    credible = [sentence for run in runs for sentence in sentences(run) if _credible(sentence, voice)]
    return [_cue(part, offset) for sentence in credible for part in clauses(sentence)]


def _bridged(words: list[Word], voice: Voice) -> list[Word]:
    """Another voice may drown part of a sentence. That is no pause, so the sentence goes on across it."""
    bridged = list(words)
    for number, (word, following) in enumerate(pairwise(words)):
        gap = Span(word.end, max(word.end, following.start))
        if gap.seconds <= _LONGEST_DROWNED and not word.text.endswith(FULL_STOPS) and voice.certainty(gap) > 0.5:
            bridged[number] = replace(word, end=gap.end)
    return bridged


def _credible(sentence: list[Word], voice: Voice) -> bool:
    """Words that Whisper makes of music or noise are ones that both it and the detector are unsure of."""
    span = Span(sentence[0].start, sentence[-1].end)
    if not any(letter.isalnum() for word in sentence for letter in word.text):
        return False
    if span.seconds < 0.05 * len(sentence):
        return False
    certainty = fmean(voice.certainty(Span(word.start, word.end).padded(0.05)) for word in sentence)
    return certainty + fmean(word.probability for word in sentence) > 0.8


def _cue(words: list[Word], offset: float) -> HeardLine:
    def at(time: float) -> float:
        return round(offset + time, 2)

    spoken = "".join(word.text for word in words)
    text = spoken.lstrip("".join(COMMAS)).strip()  # a comma is left over from the words before a pause
    places = accumulate((len(word.text) for word in words), initial=-spoken.index(text))
    seams = [
        Seam(place, at(before.end), at(word.start))
        for (before, word), place in zip(pairwise(words), islice(places, 1, None), strict=False)
        if 0 < place < len(text) and any(letter.isalnum() for letter in word.text) and word.text[0] not in "-'’.,"
    ]
    return HeardLine(at(words[0].start), at(words[-1].end), text, seams=tuple(seams))
