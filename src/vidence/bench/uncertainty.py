"""95% confidence intervals and paired tests, in percent. They treat questions as independent."""

import math
from collections.abc import Sequence

import numpy as np

_Z = 1.959964
_RESAMPLES = 2000


def percent(values: Sequence[float]) -> float | None:
    return round(100 * math.fsum(values) / len(values), 2) if values else None


def _bounds(low: float, high: float) -> list[float]:
    return [round(100 * float(low), 2) + 0.0, round(100 * float(high), 2) + 0.0]


def share_interval(hits: Sequence[bool]) -> list[float] | None:
    """Wilson's interval, which stays honest with few questions and at 0 or 100%."""
    if not hits:
        return None
    count, share = len(hits), sum(hits) / len(hits)
    centre, scale = share + _Z**2 / (2 * count), 1 + _Z**2 / count
    reach = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return _bounds((centre - reach) / scale, (centre + reach) / scale)


def mean_interval(values: Sequence[float]) -> list[float] | None:
    """A percentile bootstrap, seeded so that the same values give the same interval."""
    if len(values) < 2:
        return None
    rng, ordered = np.random.default_rng(0), np.sort(np.asarray(values, dtype=float))
    means = [ordered[rng.integers(len(ordered), size=len(ordered))].mean() for _ in range(_RESAMPLES)]
    return _bounds(*np.quantile(means, [0.025, 0.975]))


def paired_interval(wins: int, losses: int, count: int) -> list[float]:
    """Agresti and Min's interval for the difference of two shares measured on the same questions."""
    won, lost, total = wins + 0.5, losses + 0.5, count + 2
    centre = (won - lost) / total
    reach = _Z * math.sqrt(won + lost - (won - lost) ** 2 / total) / total
    return _bounds(max(centre - reach, -1), min(centre + reach, 1))


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided chance of so uneven a split, were the two arms equally good."""
    split, ways, tail = wins + losses, 1, 0
    for fewer in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (split - fewer) // (fewer + 1)
    return float(f"{min(1.0, 2 * tail / 2**split):.3g}")
