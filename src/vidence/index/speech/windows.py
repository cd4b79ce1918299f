"""Pieces of a sound, packed back to back into Whisper's windows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from vidence.media.sentences import FULL_STOPS
from vidence.models.recogniser import WINDOW_SECONDS, Recogniser
from vidence.models.voice import RATE, Sound, Voice
from vidence.models.whisper import Word
from vidence.spans import Span, merge, total_seconds

MARGIN = 0.25  # sound kept either side of a voice, for soft first and last letters
BRIEF = 1.5  # too little to hear alone
_LONGEST_PIECE = WINDOW_SECONDS - 1.0
_FULL = 18.0  # past this, a window's cost grows much faster than its length
_APART = 2.5
_LONGEST_WORD = 1.5


class Window:
    def __init__(self, sound: Sound, pieces: list[Span], recogniser: Recogniser) -> None:
        self.pieces, self.seconds = pieces, total_seconds(pieces)
        self.hearing = recogniser.hear(played(sound, pieces))

    def words(self, language: str) -> list[Word]:
        """Each put back where it came from."""
        places = [Span(*edges) for edges in pairwise(accumulate((p.seconds for p in self.pieces), initial=0.0))]
        words: list[Word] = []
        for word in self.hearing.words(language):
            said = _unstretched(word, opens=not words or words[-1].text.endswith(FULL_STOPS))
            index = nearest(said, places)
            said, shift = said.within(places[index]), self.pieces[index].start - places[index].start
            words.append(replace(word, start=said.start + shift, end=said.end + shift))
        return words


def played(sound: Sound, pieces: list[Span]) -> Sound:
    return np.concatenate([sound[round(piece.start * RATE) : round(piece.end * RATE)] for piece in pieces])


def packed(voice: Voice, whole: Span) -> list[list[Span]]:
    """The pieces of each window."""
    windows: list[list[Span]] = []
    for stretch in merge(stretch.padded(MARGIN).within(whole) for stretch in voice.with_faint()):
        for piece in _shortened(stretch, voice):
            if not windows or not _joins(windows[-1], piece):
                windows.append([])
            windows[-1].append(piece)
    return windows


def nearest(said: Span, places: list[Span]) -> int:
    """The place that overlaps a word most or, failing that, is nearest."""
    return max(range(len(places)), key=lambda n: min(said.end, places[n].end) - max(said.start, places[n].start))


def _shortened(piece: Span, voice: Voice) -> Iterator[Span]:
    while piece.seconds > _LONGEST_PIECE:
        latest = min(piece.start + _LONGEST_PIECE, piece.end - 3)
        cut = voice.best_cut(Span(latest - 10, latest))
        yield Span(piece.start, cut)
        piece = Span(cut, piece.end)
    yield piece


def _joins(window: list[Span], piece: Span) -> bool:
    """After a long gap the speaker or the language may be another. Brief pieces need company the most."""
    filled, gap = total_seconds(window), piece.start - window[-1].end
    if min(filled, piece.seconds) < BRIEF:
        return filled + piece.seconds <= _LONGEST_PIECE and gap < 3 * _APART
    return filled + piece.seconds <= _FULL and gap < _APART


def _unstretched(word: Word, opens: bool) -> Span:
    """The alignment stretches a word over whatever Whisper skipped beside it, outside its sentence."""
    if word.end - word.start <= _LONGEST_WORD:
        return Span(word.start, word.end)
    usual = _LONGEST_WORD / 2
    return Span(word.end - usual, word.end) if opens else Span(word.start, word.start + usual)
