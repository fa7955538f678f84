"""Change points that respect drift.

Within one hand, pages lie further apart the more pages come between them. That curve is fitted,
and a boundary is tested by how far the pairs of pages that straddle it exceed pairs at the same
lag on either side. Boundaries are accepted greedily over windows of several widths, then each is
tested again between its neighbours. The standard error counts pages, never pairs.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

WINDOWS = (1, 2, 4, 10)
REACH = 2 * WINDOWS[-1]
SIGNIFICANT = 2.6  # standard errors
_SLACK = 0.1  # in logs: pens and sheets of parchment make small steps within one hand
_PRIOR_PAIRS = 6


@dataclass(frozen=True)
class Drift:
    """Within a hand, the log distance at a lag is `level + slope * log(lag)`, give or take `spread`."""

    level: float
    slope: float
    spread: float

    def at(self, lag: np.ndarray | int) -> np.ndarray:
        return self.level + self.slope * np.log(np.maximum(lag, 1))


class Sequence:
    """`logs[i, lag]` is the log distance from unit i to unit i + lag; `sizes` weighs short units down."""

    def __init__(self, logs: np.ndarray, sizes: np.ndarray, usual: float) -> None:
        self.logs, self.sizes, self.usual = logs, sizes, float(np.log(usual))
        self.count = len(logs)
        near = logs[:-1, 1]
        # If most neighbours are different hands, their median says nothing of drift.
        self.drift = Drift(min(float(np.median(np.r_[near, self.usual])), self.usual + 0.2), 0.1, 0.33)

    def _pairs(self, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        first, lag = np.mgrid[start:end, 1:REACH].reshape(2, -1)
        return first[first + lag < end], lag[first + lag < end]

    def refit(self, changes: list[int]) -> None:
        bounds = [0, *changes, self.count]
        first, lag = np.hstack([self._pairs(a, b) for a, b in pairwise(bounds)])
        if len(lag) < 2:
            return
        logs = self.logs[first, lag]
        slope = float(np.clip(np.polyfit(np.log(lag), logs, 1)[0], 0, 0.35)) if lag.max() > 3 else 0.1
        level = logs - slope * np.log(lag)
        trust = len(lag) / (len(lag) + _PRIOR_PAIRS)
        centre = trust * np.median(level) + (1 - trust) * self.drift.level
        spread = trust * 1.48 * np.median(np.abs(level - np.median(level))) + (1 - trust) * 0.33
        self.drift = Drift(min(float(centre), self.usual + 0.4), slope, float(np.clip(spread, 0.25, 0.4)))

    def test(self, start: int, at: int, end: int) -> tuple[float, float]:
        """The strength and the log step of a change before unit `at`, judged on the units from `start` to `end`."""
        first, lag = self._pairs(start, end)
        excess = self.logs[first, lag] - self.drift.at(lag)
        weight = self.sizes[first] * self.sizes[first + lag]
        across = (first < at) & (first + lag >= at)
        within = (weight * excess)[~across].sum() / (weight[~across].sum() + 3)
        step = float(np.average(excess[across], weights=weight[across]) - max(within, -0.15))
        fewness = (1 / self.sizes[start:at].sum() + 1 / self.sizes[at:end].sum()) / 2
        # Now and then one page is far off by itself, so the error of a short run is more than a normal's.
        error = self.drift.spread * np.sqrt(fewness * (1 + fewness))
        return float((step - _SLACK) / error), step

    def best(self, start: int, at: int, end: int) -> tuple[float, float]:
        return max(self.test(max(start, at - width), at, min(end, at + width)) for width in WINDOWS)

    def between(self, start: int, at: int, end: int) -> tuple[float, float]:
        return self.test(max(start, at - WINDOWS[-1]), at, min(end, at + WINDOWS[-1]))

    def _split(self) -> list[int]:
        changes: list[int] = []
        strength = np.array([-np.inf] + [self.best(0, at, self.count)[0] for at in range(1, self.count)])
        while strength.max() > SIGNIFICANT:
            found = int(strength.argmax())
            changes.append(found)
            for at in range(max(1, found - WINDOWS[-1]), min(self.count, found + WINDOWS[-1] + 1)):
                start = max((c for c in changes if c < at), default=0)
                end = min((c for c in changes if c > at), default=self.count)
                strength[at] = -np.inf if at in changes else self.best(start, at, end)[0]
        return sorted(changes)

    def _prune(self, changes: list[int]) -> list[int]:
        bounds = [0, *changes, self.count]
        strength = [self.between(*bounds[n : n + 3])[0] for n in range(len(changes))]
        while strength and min(strength) <= SIGNIFICANT:
            weakest = int(np.argmin(strength))
            del bounds[weakest + 1], strength[weakest]
            for n in range(max(0, weakest - 1), min(len(strength), weakest + 1)):
                strength[n] = self.between(*bounds[n : n + 3])[0]
        return bounds[1:-1]

    def _likeliest(self, changes: list[int]) -> int:
        spans = pairwise([0, *changes, self.count])
        return max(((self.between(a, at, b)[0], at) for a, b in spans for at in range(a + 1, b)), default=(0, 0))[1]

    def changes(self) -> list[int]:
        found: list[int] = []
        for _ in range(3):
            found = self._split()
            # A step that is not yet found would pass for drift, so the likeliest is left out of the fit.
            self.refit(sorted({*found, self._likeliest(found)} - {0}))
        return self._prune(found)
