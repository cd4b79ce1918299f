"""Rank the moments that match a phrase, by picture, speech, screen text and captions, on one scale."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from vidence.memory.clips import Clip, Moment
from vidence.memory.layers import Layers, Stage
from vidence.memory.stages import Senses
from vidence.memory.track import Track
from vidence.memory.words import telling_words
from vidence.spans import Span
from vidence.types import Source

Scores = NDArray[np.float32]
_MOST_WORDS = 40


def sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


def track_of(layers: Layers, clip: Clip, stage: Stage) -> Track:
    layer = clip.indexed.layers.get(stage)
    if layer is None:
        return Track.empty()
    return layers.track(layer) if clip.span == clip.indexed.whole else layers.track(layer).during(clip.span)


def _best_rows(scores: Sequence[Scores], count: int) -> Iterator[tuple[int, int]]:
    """The list and the row of the highest scores, best first."""
    joined = np.concatenate(scores)
    best = np.argpartition(-joined, count)[:count] if len(joined) > count else np.arange(len(joined))
    starts = np.cumsum([0, *map(len, scores)])
    for place in best[np.lexsort((best, -joined[best]))]:
        number = int(np.searchsorted(starts, place, side="right")) - 1
        yield number, int(place - starts[number])


def by_picture(layers: Layers, senses: Senses, clips: Sequence[Clip], phrase: str, top: int) -> list[Moment]:
    tracks = [(clip, track) for clip in clips if len(track := track_of(layers, clip, "picture"))]
    if not tracks:
        return []
    vector = senses.pictures.phrase(phrase)
    scores = [track.likeness(vector) for _, track in tracks]
    moments: list[Moment] = []
    taken: set[tuple[int, int]] = set()
    for number, row in _best_rows(scores, 40 * top):
        if (number, row) in taken or len(moments) == top:
            continue
        clip, track = tracks[number]
        first = last = row
        floor = scores[number][row] - 0.03
        while first and not track.rows["cut"][first] and scores[number][first - 1] > floor:
            first -= 1
        while last + 1 < len(track) and not track.rows["cut"][last + 1] and scores[number][last + 1] > floor:
            last += 1
        taken |= {(number, n) for n in range(first, last + 1)}
        score = sigmoid((float(scores[number][row]) - 0.1) / 0.015)
        moments.append(Moment(clip.part(track.span(first, last)), score, "picture", "", float(track.rows["time"][row])))
    return moments


def by_text(layers: Layers, senses: Senses, clips: Sequence[Clip], phrase: str, top: int, stage: Stage) -> list[Moment]:
    tracks = [(clip, track) for clip in clips if len(track := track_of(layers, clip, stage))]
    if not tracks:
        return []
    words, vector = telling_words(phrase)[:_MOST_WORDS], senses.sentences.sentence(phrase)
    counts = layers.word_counts(words, [clip.indexed.layers[stage] for clip, _ in tracks])
    worded = np.array(sorted(counts), np.int64)
    scores = []
    for _, track in tracks:
        shares = np.zeros(len(track), np.float32)
        for row in np.flatnonzero(np.isin(track.rows["passage"], worded)):
            shares[row] = counts[int(track.rows["passage"][row])] / len(words)
        scores.append(track.likeness(vector) + 0.5 * shares)
    moments: list[Moment] = []
    source: Source = "picture" if stage == "captions" else stage
    for number, row in _best_rows(scores, 4 * top):
        clip, track = tracks[number]
        if cue := layers.passage(int(track.rows["passage"][row])):
            text = f"{cue.speaker}: {cue.text}" if cue.speaker else cue.text
            found = clip.part(track.span(row))
            score = sigmoid((float(scores[number][row]) - 0.6) / 0.12)
            moments.append(Moment(found, score, source, text, found.span.middle))
    return _joined(moments)[:top]


def _joined(moments: list[Moment]) -> list[Moment]:
    """Text that stays on screen is stored once for each chunk."""
    joined: list[Moment] = []
    for moment in sorted(moments, key=lambda moment: (moment.clip.video.name, moment.text, moment.clip.span)):
        last, clip = joined[-1] if joined else None, moment.clip
        if last and last.text == moment.text and last.clip.overlap(Clip(clip.indexed, clip.span.padded(0.05))):
            joined[-1] = replace(last, clip=Clip(clip.indexed, Span(last.clip.span.start, clip.span.end)))
        else:
            joined.append(moment)
    return sorted(joined, key=lambda moment: -moment.score)


def fused(moments: Sequence[Moment], top: int) -> list[Moment]:
    """Best first, each stretch once."""
    kept: list[Moment] = []
    for moment in sorted(moments, key=lambda moment: -moment.score):
        if not any(
            moment.clip.overlap(k.clip) > 0.5 * max(moment.clip.span.seconds, k.clip.span.seconds) for k in kept
        ):
            kept.append(moment)
    return kept[:top]
