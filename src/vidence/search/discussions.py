"""The stretches in which a topic is talked about.

A small convolutional network gives each beat its chance of belonging. fitting/discussions.py fits it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vidence import fitted
from vidence.index.clips import Clip
from vidence.search.beats import Beats, Topic, around, signs
from vidence.search.lines import Lines, Scores
from vidence.search.memory import Memory

DILATIONS = (1, 2, 4, 8, 16)
_CITED_SECONDS = 170.0  # nobody plays more than about three minutes to check an answer
_MOST_FILES, _MOST_STRETCHES = 2, 3
_LEAST_BEATS, _BRIDGED_BEATS = 3, 3
_HEART = 0.6  # of the best chance
_SKIMMED_SECONDS, _AS_GOOD = 60.0, 0.8


@dataclass(frozen=True)
class Discussion:
    clips: tuple[Clip, ...]  # of one file, in order
    heart: tuple[Clip, ...]  # the lines in them that most surely belong
    signals: dict[str, float]  # that the topic is there at all

    @property
    def odds(self) -> float:
        return fitted.odds("discussed", **self.signals)


def discussions(memory: Memory, topic: Topic) -> list[Discussion]:
    """In the file that matches best, and in another that is nearly as good."""
    matches = sorted(((_skimmed(whole), whole, bare) for whole, bare in topic.matches(memory)), key=lambda m: -m[0])
    best = [match for match in matches[:_MOST_FILES] if match[0] >= min(matches[0][0], _AS_GOOD * matches[0][0])]
    found = []
    for _, whole, bare in best:
        beats = Beats.of(memory, whole)
        chances = _chances(signs(memory, topic, beats, whole, bare))
        found.append(_discussion(beats, around(chances, 1, 1) / 3, whole, bare, _CITED_SECONDS / len(best)))
    return found


def _skimmed(lines: Lines) -> float:
    return float(lines.bm25(_SKIMMED_SECONDS, 1.0).max() + lines.cosines.max())


def _chances(rows: Scores) -> Scores:
    weights = fitted.arrays(fitted.DISCUSSIONS)

    def layer(name: str, x: Scores, step: int = 0) -> Scores:
        padded, taps = np.pad(x, ((step, step), (0, 0))), weights[f"{name}.weight"].transpose(2, 1, 0)
        return np.asarray(
            sum(padded[n * step :][: len(x)] @ tap for n, tap in enumerate(taps)) + weights[f"{name}.bias"]
        )

    hidden = np.maximum(layer("first", (rows - weights["mean"]) / weights["spread"]), 0)
    for number, step in enumerate(DILATIONS):
        hidden += np.maximum(layer(f"middle.{number}", hidden, step), 0)
    return np.asarray(0.5 + 0.5 * np.tanh(layer("last", hidden)[:, 0] / 2))


def _discussion(beats: Beats, chances: Scores, whole: Lines, bare: Lines, seconds: float) -> Discussion:
    runs = _stretches(beats, chances, whole, seconds)
    cited = np.concatenate(runs)
    belonging = chances[beats.of_line[cited]]
    signals = {
        "words": whole.weights @ whole.holds[:, cited].any(axis=1),  # as shares, by rarity
        "anywhere": whole.weights @ whole.holds.any(axis=1),
        "meaning": np.sort(whole.cosines[cited])[-3:].mean(),
        "bare_meaning": np.sort(bare.cosines[cited])[-3:].mean(),
        "beat": beats.seconds,  # a long talk has more that matches by chance
    }
    return Discussion(
        tuple(whole.part(run[0], run[-1]) for run in runs),
        tuple(whole.part(line, line) for line in cited[belonging >= _HEART * belonging.max()].tolist()),
        {name: float(signal) for name, signal in signals.items()},
    )


def _stretches(beats: Beats, chances: Scores, lines: Lines, seconds: float) -> list[list[int]]:
    """The lines of the likeliest beats: as many as are expected to overlap most with the true stretch."""
    order = np.argsort(-chances, kind="stable")
    order = order[np.isin(order, beats.of_line)]
    caught = chances[order].cumsum()
    overlaps = caught / (np.arange(len(order)) + 1 + chances.sum() - caught)
    for count in range(int(overlaps[: int(seconds / beats.seconds) + 2].argmax()) + 1, 0, -1):
        runs = [_lines_of(beats, run) for run in _runs(chances, np.sort(order[:count]))]
        if sum(lines.part(run[0], run[-1]).span.seconds for run in runs) <= seconds:
            break
    return runs


def _runs(chances: Scores, chosen: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """A short gap is bridged, and a scrap is dropped."""
    runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > _BRIDGED_BEATS + 1) + 1)
    best, *others = sorted(runs, key=lambda run: -chances[run].sum())[:_MOST_STRETCHES]
    return sorted([best, *(run for run in others if len(run) >= _LEAST_BEATS)], key=lambda run: run[0])


def _lines_of(beats: Beats, run: NDArray[np.intp]) -> list[int]:
    """From the start of the turn, where that is near."""
    first, end = np.searchsorted(beats.of_line, [run[0], run[-1] + 1]).tolist()
    near = range(int(np.searchsorted(beats.of_line, run[0] - _BRIDGED_BEATS)), first + 1)
    opening = (n for n in reversed(near) if not n or beats.cues[n - 1].speaker != beats.cues[n].speaker)
    return list(range(next(opening, first), end))
