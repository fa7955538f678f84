"""Steps that exceed drift, in pages that are in manuscript order.

Within one hand, pages lie further apart the more pages come between them. That curve is fitted, and a *join*
between two neighbouring pages is tested by how far the pairs of pages that straddle it exceed pairs at the same lag
on either side. Joins are accepted greedily over windows of several widths, and then each is tested again between
its neighbours. The standard error counts pages, never pairs.

A join is known by the number of the page after it, counted from 0.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .conventions import CHOSEN
from .distances import DepartureSums, distance

WIDEST_WINDOW = CHOSEN.step_windows[-1]
LAGS = 2 * WIDEST_WINDOW
"""The number of lags, from 0, at which distances are needed."""

_MAD_TO_SPREAD = 1.48
"""A normal distribution's standard deviation, over its median absolute deviation."""
_SHORTEST_LAG_FOR_SLOPE = 4
_ROUNDS = 3
"""Of fitting the drift and finding the steps, each of which needs the other."""
_USUAL_LEVEL = float(np.log(CHOSEN.neighbour_distance))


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


def _pairs_within(start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
    """The first page and the lag of every pair of pages from `start` up to `end`."""
    first, lag = np.mgrid[start:end, 1:LAGS].reshape(2, -1)
    within = first + lag < end
    return first[within], lag[within]


class PageSequence:
    """The distances between nearby pages, with the `drift` that has been fitted to them so far.

    `log_distances[page, lag]` is from that page to the one `lag` further on. `weights`, from 0 to 1, count a short
    page for less.
    """

    def __init__(self, log_distances: np.ndarray, weights: np.ndarray) -> None:
        self._log_distances = log_distances
        self._weights = weights
        self.page_count = len(log_distances)
        between_neighbours = float(np.median(np.r_[log_distances[:-1, 1], _USUAL_LEVEL]))
        # If most neighbours are different hands, their median says nothing of drift.
        level = min(between_neighbours, _USUAL_LEVEL + CHOSEN.highest_drift / 2)
        self.drift = Drift(level, CHOSEN.drift_slope, CHOSEN.page_spread)

    @staticmethod
    def of(pages: DepartureSums) -> "PageSequence":
        log_distances = np.zeros((len(pages), LAGS))
        negligible = CHOSEN.negligible_distance * CHOSEN.neighbour_distance
        for page in range(len(pages) - 1):
            to_later_pages = distance(pages[page], pages[page + 1 : page + LAGS])
            log_distances[page, 1 : 1 + len(to_later_pages)] = np.log(to_later_pages.clip(negligible))
        return PageSequence(log_distances, np.minimum(1, pages.characters / CHOSEN.full_page))

    def fit_drift(self, changes: list[int]) -> None:
        """Fit the drift to the pairs of pages that none of `changes` comes between."""
        first, lag = np.hstack([_pairs_within(*stint) for stint in pairwise([0, *changes, self.page_count])])
        if len(lag) < 2:
            return
        log_distances = self._log_distances[first, lag]
        slope = CHOSEN.drift_slope
        if lag.max() >= _SHORTEST_LAG_FOR_SLOPE:
            fitted_slope, _ = np.polyfit(np.log(lag), log_distances, 1)
            slope = float(np.clip(fitted_slope, 0, CHOSEN.steepest_drift))
        levels = log_distances - slope * np.log(lag)
        seen_level = np.median(levels)
        seen_spread = _MAD_TO_SPREAD * np.median(np.abs(levels - seen_level))
        trust = len(lag) / (len(lag) + CHOSEN.prior_pairs)
        level = trust * seen_level + (1 - trust) * self.drift.level
        spread = trust * seen_spread + (1 - trust) * CHOSEN.page_spread
        self.drift = Drift(
            level=min(float(level), _USUAL_LEVEL + CHOSEN.highest_drift),
            slope=slope,
            spread=float(np.clip(spread, *CHOSEN.page_spreads)),
        )

    def step(self, start: int, join: int, end: int, window: int = WIDEST_WINDOW) -> Step:
        """The step at a join, judged on up to `window` pages each side, and on none outside `start` up to `end`."""
        start, end = max(start, join - window), min(end, join + window)
        first, lag = _pairs_within(start, end)
        excess = self._log_distances[first, lag] - self.drift.at(lag)
        weight = self._weights[first] * self._weights[first + lag]
        across = (first < join) & (first + lag >= join)
        excess_on_either_side = (weight * excess)[~across].sum() / (weight[~across].sum() + CHOSEN.prior_pairs / 2)
        excess_across = np.average(excess[across], weights=weight[across])
        size = float(excess_across - max(excess_on_either_side, CHOSEN.calmest_sides))
        inverse_pages = (1 / self._weights[start:join].sum() + 1 / self._weights[join:end].sum()) / 2
        # Now and then one page is far off by itself, so the error of a few pages is more than a normal's.
        error = self.drift.spread * np.sqrt(inverse_pages * (1 + inverse_pages))
        return Step(strength=float((size - CHOSEN.step_slack) / error), size=size)

    def _with_significant_steps(self, proposed: list[int]) -> list[int]:
        """Add the strongest step to the `proposed` changes, for as long as it is significant."""
        changes = list(proposed)

        def strength_at(join: int) -> float:
            if join in changes:
                return -np.inf
            start = max((change for change in changes if change < join), default=0)
            end = min((change for change in changes if change > join), default=self.page_count)
            return max(self.step(start, join, end, window).strength for window in CHOSEN.step_windows)

        strengths = np.array([-np.inf] + [strength_at(join) for join in range(1, self.page_count)])
        while strengths.max() > CHOSEN.significant_step:
            strongest = int(strengths.argmax())
            changes.append(strongest)
            for join in range(max(1, strongest - WIDEST_WINDOW), min(self.page_count, strongest + WIDEST_WINDOW + 1)):
                strengths[join] = strength_at(join)
        return sorted(changes)

    def _without_weak_steps(self, changes: list[int], proposed: list[int]) -> list[int]:
        """Drop the weakest change that is not `proposed`, while it is not significant between its neighbours."""
        bounds = [0, *changes, self.page_count]

        def strength_of(change: int) -> float:
            start, join, end = bounds[change : change + 3]
            return np.inf if join in proposed else self.step(start, join, end).strength

        strengths = [strength_of(change) for change in range(len(changes))]
        while strengths and min(strengths) <= CHOSEN.significant_step:
            weakest = int(np.argmin(strengths))
            del bounds[weakest + 1], strengths[weakest]
            for neighbour in range(max(0, weakest - 1), min(len(strengths), weakest + 1)):
                strengths[neighbour] = strength_of(neighbour)
        return bounds[1:-1]

    def _likeliest_further_join(self, changes: list[int]) -> list[int]:
        """The join with the strongest step among those that are not `changes`, if there is any."""
        steps = [
            (self.step(start, join, end), join)
            for start, end in pairwise([0, *changes, self.page_count])
            for join in range(start + 1, end)
        ]
        return [max(steps)[1]] if steps else []

    def changes(self, proposed: list[int] | None = None) -> list[int]:
        """The `proposed` changes, and the joins at which there is a significant step besides."""
        proposed = proposed or []
        changes: list[int] = []
        for _ in range(_ROUNDS):
            changes = self._with_significant_steps(proposed)
            # A step that is not yet found would pass for drift, so the likeliest is left out of the fit.
            self.fit_drift(sorted(changes + self._likeliest_further_join(changes)))
        return self._without_weak_steps(changes, proposed)
