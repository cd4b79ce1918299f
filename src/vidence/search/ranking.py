"""Rank the moments that match a phrase, by picture, speech, screen text and captions, on one scale."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidence.base import lexicon
from vidence.base.words import telling_words, words_of
from vidence.index.clips import Clip, Moment
from vidence.index.kind import IndexModels
from vidence.index.layers import LAYERS
from vidence.index.spoken_lines import spoken_lines
from vidence.spans import Span
from vidence.store.layers import Layers, Stage
from vidence.store.vectors import TimedVectors

Scores = NDArray[np.float32]
MATCHING_MARGIN = 0.035  # of cosine above the baseline: where a picture is as likely to show the phrase as not
_REACH_ROWS = 60
_LARGEST_DROP, _SMALLEST_DROP, _DROP_SHARE = 0.04, 0.02, 0.5
_LONG_SHOT_SECONDS, _LONG_SHARE = 15.0, 0.35
_MATCHING_FIT = 0.58
_PARAPHRASED = 5.0  # times the odds
_BACKING, _SCRAP = 0.5, 0.5
_MOST_WORDS = 40
LEAST_SCORE = 0.25  # of a moment that may match
_ALWAYS_CUT = 16
_NAMED_BY = {"speech": "said", "screen_text": "written"}


def sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


def vectors_of(layers: Layers, clip: Clip, stage: Stage) -> TimedVectors:
    layer = clip.indexed.layers.get(stage)
    if layer is None:
        return TimedVectors.empty()
    return layers.series(layer) if clip.span == clip.indexed.whole else layers.series(layer).during(clip.span)


def _best_rows(scores: Sequence[Scores], count: int) -> Iterator[tuple[int, int]]:
    """The list and the row of the highest scores, best first."""
    joined = np.concatenate(scores)
    best = np.argpartition(-joined, count)[:count] if len(joined) > count else np.arange(len(joined))
    starts = np.cumsum([0, *map(len, scores)])
    for place in best[np.lexsort((best, -joined[best]))]:
        number = int(np.searchsorted(starts, place, side="right")) - 1
        yield number, int(place - starts[number])


def margins(models: IndexModels, series: TimedVectors, vector: Scores, rows: Any = slice(None)) -> Scores:
    """How far above their baseline these pictures match a phrase's vector."""
    pictures = series.vectors[rows].astype(np.float32)
    return (
        np.asarray(pictures @ vector - models.pictures.baseline(pictures)) if len(pictures) else np.zeros(0, np.float32)
    )


def picture_score(margin: float) -> float:
    return sigmoid((margin - MATCHING_MARGIN) / 0.02)


def by_picture(layers: Layers, models: IndexModels, clips: Sequence[Clip], phrase: str, top: int) -> list[Moment]:
    all_series = [(clip, series) for clip in clips if len(series := vectors_of(layers, clip, "picture"))]
    if not all_series:
        return []
    vector = models.pictures.phrase(phrase)
    scores = [series.likeness(vector) - series.measured(models.pictures.baseline) for _, series in all_series]
    moments: list[Moment] = []
    taken: defaultdict[int, set[int]] = defaultdict(set)
    for number, row in _best_rows(scores, (2 * _REACH_ROWS + 1) * top):  # as many as `top` events can take
        if len(moments) == top:
            break
        if row not in taken[number]:
            clip, series = all_series[number]
            first, last = _event(models, series, vector, row, taken[number])
            taken[number].update(range(first, last + 1))
            peak, score = float(series.rows["time"][row]), picture_score(float(scores[number][row]))
            moments.append(Moment(clip.part(series.span(first, last)), score, "picture", "", peak))
    return moments


def worth_cutting(moments: Sequence[Moment]) -> list[Moment]:
    """Of whole pictures, best first, those to match again in a region: the best, and all that may match as they are."""
    return [moment for place, moment in enumerate(moments) if place < _ALWAYS_CUT or moment.score >= LEAST_SCORE]


def _event(models: IndexModels, series: TimedVectors, vector: Scores, peak: int, taken: set[int]) -> tuple[int, int]:
    """The run of pictures around a peak that match nearly as well, within its shot."""
    low, high = max(0, peak - _REACH_ROWS), min(len(series), peak + _REACH_ROWS + 1)
    cuts = low + np.flatnonzero(series.rows["cut"][low:high])
    low, high = int(max([low, *cuts[cuts <= peak]])), int(min([high, *cuts[cuts > peak]]))
    scores = margins(models, series, vector, slice(low, high))
    best = scores[peak - low]
    # In a long shot the scene itself matches throughout, so the event is what rises above the rest of it.
    drop = min(_LARGEST_DROP, max(_SMALLEST_DROP, _DROP_SHARE * best))
    if series.span(low, high - 1).seconds > _LONG_SHOT_SECONDS:
        drop = min(drop, max(_SMALLEST_DROP, (best - scores.min()) * _LONG_SHARE))
    first = last = peak
    while first > low and first - 1 not in taken and scores[first - 1 - low] >= best - drop:
        first -= 1
    while last + 1 < high and last + 1 not in taken and scores[last + 1 - low] >= best - drop:
        last += 1
    return first, last


def topic_words(phrase: str) -> list[str]:
    """The words to look for in speech and screen text: not those that say where to look."""
    language = lexicon.language_of(phrase, by_spelling=False)
    bare = lexicon.pattern("said", "written", "common", language=language).sub(" ", phrase)
    return telling_words(bare) or telling_words(phrase)


def text_fit(cosine: Any, word_share: Any, in_named_source: bool) -> Any:
    """Meaning, words and place, as one figure. Having all the words counts for more than twice having half."""
    return cosine + 0.25 * word_share * (1 + word_share) + 0.08 * in_named_source


def text_score(fit: float) -> float:
    return sigmoid((fit - _MATCHING_FIT) / 0.14)


def for_a_question(moments: list[Moment], phrase: str) -> list[Moment]:
    """A line answers a question in other words, so it goes before a picture that is only somewhat like it."""
    is_question = phrase.rstrip().endswith(("?", "？")) or lexicon.pattern("asking").match(phrase)
    if not is_question or all(moment.source != "picture" for moment in moments):
        return moments
    raised = [(moment, moment.score * (1 if moment.source == "picture" else _PARAPHRASED)) for moment in moments]
    return [replace(moment, score=odds / (odds + 1 - moment.score)) for moment, odds in raised]


def by_text(
    layers: Layers, models: IndexModels, clips: Sequence[Clip], phrase: str, top: int, stage: Stage
) -> list[Moment]:
    all_series = [(clip, series) for clip in clips if len(series := vectors_of(layers, clip, stage))]
    if not all_series:
        return []
    words, vector = topic_words(phrase)[:_MOST_WORDS], models.sentences.sentence(phrase)
    counts = layers.word_counts(words, [clip.indexed.layers[stage] for clip, _ in all_series])
    passages = np.concatenate([series.rows["passage"] for _, series in all_series])
    shares = np.zeros(len(passages), np.float32)
    worded = np.flatnonzero(np.isin(passages, list(counts)))
    shares[worded] = [counts[passage] / len(words) for passage in passages[worded].tolist()]
    cosines = [series.likeness(vector) for _, series in all_series]
    fits = text_fit(np.concatenate(cosines), shares, stage in _NAMED_BY and lexicon.has(_NAMED_BY[stage], phrase))
    scores = np.split(fits, np.cumsum([len(series) for _, series in all_series[:-1]], dtype=int))
    moments: list[Moment] = []
    source = LAYERS[stage].source
    for number, row in _best_rows(scores, 4 * top):
        clip, series = all_series[number]
        if cue := layers.passage(int(series.rows["passage"][row])):
            said = spoken_lines(layers, clip.indexed, series.span(row)) if stage == "speech" else []
            parts = [p for p in said if cue.start <= p.start and p.end <= cue.end and p.text in cue.text] or [cue]
            text = " ".join(f"{part.speaker}: {part.text}" if part.speaker else part.text for part in parts)
            found = clip.part(series.span(row))
            score = text_score(float(scores[number][row]))
            # A misread or misheard scrap means nothing, and so lies near to any short phrase.
            is_scrap = len(words_of(cue.text)) < 2 and int(series.rows["passage"][row]) not in counts
            moments.append(
                Moment(found, score * (_SCRAP if is_scrap else 1), source, text, found.span.middle, cue.speaker)
            )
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
    """Best first, each stretch once. A moment gains from what matches inside it in another way."""
    by_video = defaultdict(list)
    for moment in moments:
        by_video[moment.clip.indexed].append(moment)
    backed = []
    for moment in moments:
        others = (other for other in by_video[moment.clip.indexed] if other.source != moment.source)
        backing = max(
            (o.score * o.clip.overlap(moment.clip) / max(o.clip.span.seconds, 0.01) for o in others), default=0
        )
        backed.append(replace(moment, score=moment.score + _BACKING * backing * (1 - moment.score)))
    # Words are the more exact account of a stretch, so of two that coincide, they stand for both.
    kept: list[Moment] = []
    for moment in sorted(backed, key=lambda moment: -moment.score):
        twin = next((n for n, other in enumerate(kept) if _are_twins(moment, other)), None)
        if twin is None:
            kept.append(moment)
            continue
        tells_more = (moment.text or moment.boxes) and not (kept[twin].text or kept[twin].boxes)
        if tells_more and moment.score >= 0.75 * kept[twin].score:
            kept[twin] = replace(moment, score=kept[twin].score)
    return kept[:top]


def _are_twins(one: Moment, other: Moment) -> bool:
    """Two things that are in view together are still two."""
    longest = max(one.clip.span.seconds, other.clip.span.seconds)
    return one.clip.overlap(other.clip) > 0.5 * longest and not (one.boxes and other.boxes)
