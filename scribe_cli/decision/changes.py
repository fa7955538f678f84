"""Steps that exceed drift.

Within one hand, pages lie further apart the more pages come between them. That curve is fitted,
and a join is tested by how far the pairs of pages that straddle it exceed pairs at the same
lag on either side. Joins are accepted greedily over windows of several widths, then each is
tested again between its neighbours. The standard error counts pages, never pairs.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .conventions import CHOSEN

WIDEST = CHOSEN.step_windows[-1]
REACH = 2 * WIDEST
"""The number of lags, from 0, at which distances are needed."""

_MAD_TO_SPREAD = 1.48  # for a normal distribution
_SHORTEST_SLOPE = 4  # the lag that must be reached before a slope can be fitted
_ROUNDS = 3  # of fitting the drift and finding the steps, each of which needs the other


@dataclass(frozen=True)
class Drift:
    """Within a hand, the log distance at a lag is `level + slope * log(lag)`, give or take `spread`."""

    level: float
    slope: float
    spread: float

    def at(self, lag: np.ndarray | int) -> np.ndarray:
        return self.level + self.slope * np.log(np.maximum(lag, 1))


@dataclass(frozen=True, order=True)
class Step:
    """`size` is in log distance above drift, and `strength` in standard errors above the slack."""

    strength: float
    size: float

    @property
    def significant(self) -> bool:
        return self.strength > CHOSEN.significant_step


class Sequence:
    """`logs[i, lag]` is the log distance from page i to page i + lag; `sizes`, 0 to 1, weigh short pages down."""

    def __init__(self, logs: np.ndarray, sizes: np.ndarray) -> None:
        self.logs, self.sizes, self.count = logs, sizes, len(logs)
        self.usual = float(np.log(CHOSEN.neighbour_distance))
        # If most neighbours are different hands, their median says nothing of drift.
        level = min(float(np.median(np.r_[logs[:-1, 1], self.usual])), self.usual + CHOSEN.highest_drift / 2)
        self.drift = Drift(level, CHOSEN.drift_slope, CHOSEN.page_spread)

    def _pairs(self, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        first, lag = np.mgrid[start:end, 1:REACH].reshape(2, -1)
        return first[first + lag < end], lag[first + lag < end]

    def refit(self, changes: list[int]) -> None:
        """Fit the drift to the pairs of pages that none of `changes` comes between."""
        first, lag = np.hstack([self._pairs(a, b) for a, b in pairwise([0, *changes, self.count])])
        if len(lag) < 2:
            return
        logs = self.logs[first, lag]
        slope = CHOSEN.drift_slope
        if lag.max() >= _SHORTEST_SLOPE:
            slope = float(np.clip(np.polyfit(np.log(lag), logs, 1)[0], 0, CHOSEN.steepest_drift))
        levels = logs - slope * np.log(lag)
        trust = len(lag) / (len(lag) + CHOSEN.prior_pairs)
        level = trust * np.median(levels) + (1 - trust) * self.drift.level
        spread = (
            trust * _MAD_TO_SPREAD * np.median(np.abs(levels - np.median(levels))) + (1 - trust) * CHOSEN.page_spread
        )
        self.drift = Drift(
            min(float(level), self.usual + CHOSEN.highest_drift), slope, float(np.clip(spread, *CHOSEN.page_spreads))
        )

    def _step(self, start: int, at: int, end: int, width: int) -> Step:
        """At the join before page `at`, judged on up to `width` pages each side, from `start` to `end` at most."""
        start, end = max(start, at - width), min(end, at + width)
        first, lag = self._pairs(start, end)
        excess = self.logs[first, lag] - self.drift.at(lag)
        weight = self.sizes[first] * self.sizes[first + lag]
        across = (first < at) & (first + lag >= at)
        within = (weight * excess)[~across].sum() / (weight[~across].sum() + CHOSEN.prior_pairs / 2)
        size = float(np.average(excess[across], weights=weight[across]) - max(within, CHOSEN.calmest_sides))
        fewness = (1 / self.sizes[start:at].sum() + 1 / self.sizes[at:end].sum()) / 2
        # Now and then one page is far off by itself, so the error of a short run is more than a normal's.
        error = self.drift.spread * np.sqrt(fewness * (1 + fewness))
        return Step(float((size - CHOSEN.step_slack) / error), size)

    def between(self, start: int, at: int, end: int) -> Step:
        return self._step(start, at, end, WIDEST)

    def _best(self, start: int, at: int, end: int) -> float:
        return max(self._step(start, at, end, width) for width in CHOSEN.step_windows).strength

    def _split(self, known: list[int]) -> list[int]:
        changes = list(known)

        def strength_at(at: int) -> float:
            start = max((change for change in changes if change < at), default=0)
            end = min((change for change in changes if change > at), default=self.count)
            return -np.inf if at in changes else self._best(start, at, end)

        strength = np.array([-np.inf] + [strength_at(at) for at in range(1, self.count)])
        while strength.max() > CHOSEN.significant_step:
            found = int(strength.argmax())
            changes.append(found)
            for at in range(max(1, found - WIDEST), min(self.count, found + WIDEST + 1)):
                strength[at] = strength_at(at)
        return sorted(changes)

    def _prune(self, changes: list[int], known: list[int]) -> list[int]:
        bounds = [0, *changes, self.count]

        def strength_of(n: int) -> float:
            return np.inf if bounds[n + 1] in known else self.between(*bounds[n : n + 3]).strength

        strength = [strength_of(n) for n in range(len(changes))]
        while strength and min(strength) <= CHOSEN.significant_step:
            weakest = int(np.argmin(strength))
            del bounds[weakest + 1], strength[weakest]
            for n in range(max(0, weakest - 1), min(len(strength), weakest + 1)):
                strength[n] = strength_of(n)
        return bounds[1:-1]

    def _likeliest(self, changes: list[int]) -> int:
        spans = pairwise([0, *changes, self.count])
        return max(((self.between(a, at, b), at) for a, b in spans for at in range(a + 1, b)), default=(None, 0))[1]

    def changes(self, known: list[int] | None = None) -> list[int]:
        """The `known` changes, and the joins at which there is a significant step besides."""
        found: list[int] = []
        for _ in range(_ROUNDS):
            found = self._split(known or [])
            # A step that is not yet found would pass for drift, so the likeliest is left out of the fit.
            self.refit(sorted({*found, self._likeliest(found)} - {0}))
        return self._prune(found, known or [])
