"""A tuned support vector machine with a Gaussian (RBF) kernel, kept as plain arrays.

scikit-learn fits it. Scoring needs only numpy, so that a profile holds no pickle and `verify` starts quickly.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Arrays

_TUNED_HANDS = 3
"""The settings are chosen on the hands with most rows. Trying every hand would take too long among hundreds."""
_SLOPES = np.geomspace(0.05, 8, 15)
"""The factors that are tried for turning a machine's margin into log odds."""


class _Machine(NamedTuple):
    """One hand against the rest: a weight for each training row, which is 0 for most, and a bias."""

    weights: np.ndarray
    bias: float


class _Tuning(NamedTuple):
    """One choice of settings. Its held-out `loss` comes first, so that the least is the best."""

    loss: float
    gamma: float
    cost: float
    slope: float


def _squared_distances(rows: np.ndarray, other_rows: np.ndarray) -> np.ndarray:
    return (np.square(rows).sum(1)[:, None] - 2 * rows @ other_rows.T + np.square(other_rows).sum(1)).clip(0)


def _fit_machine(kernel: np.ndarray, is_own: np.ndarray, cost: float) -> _Machine:
    from sklearn.svm import SVC

    weights = np.zeros(len(is_own), np.float32)
    if is_own.all() or not is_own.any():
        return _Machine(weights, 0.0)
    fitted = SVC(C=cost, kernel="precomputed", class_weight="balanced").fit(kernel, is_own)
    weights[fitted.support_] = fitted.dual_coef_[0]
    return _Machine(weights, float(fitted.intercept_[0]))


def _tried(distances: np.ndarray, is_own: np.ndarray, fold: np.ndarray, gamma: float, cost: float) -> _Tuning:
    """How these settings do on held-out folds. `is_own` is rows x tuned hands."""
    kernel = np.exp(-gamma * distances)
    margins = np.zeros(is_own.shape)
    for held_fold, column in product(np.unique(fold), range(is_own.shape[1])):
        held, kept = fold == held_fold, fold != held_fold
        machine = _fit_machine(kernel[kept][:, kept], is_own[kept, column], cost)
        margins[held, column] = kernel[held][:, kept] @ machine.weights + machine.bias
    # This is Platt's scaling, without a bias because the priors are equal. A hand counts as much as all its rivals.
    signs = np.where(is_own, 1, -1)
    balance = np.where(is_own, 1 / is_own.sum(0).clip(1), 1 / (~is_own).sum(0).clip(1))
    return min(
        _Tuning((balance * np.logaddexp(0, -slope * signs * margins)).sum(), gamma, cost, slope) for slope in _SLOPES
    )


def fit_rbf(
    rows: np.ndarray,
    hand: np.ndarray,
    hand_count: int,
    fold: np.ndarray,
    costs: tuple[float, ...],
    gammas: tuple[float, ...],
) -> Arrays:
    """A machine for each hand against the rest. Its cost, its width and the scale of its output are cross-validated.

    `hand` and `fold` have a number for each of the `rows`. `gammas` are multiples of one over the mean squared
    distance between rows.
    """
    distances = _squared_distances(rows, rows).astype(float)
    largest_first = np.argsort(-np.bincount(hand, minlength=hand_count))
    is_own = hand[:, None] == largest_first[: 1 if hand_count == 2 else _TUNED_HANDS]
    grid = product(np.array(gammas) / max(distances.mean(), 1e-9), costs)
    best = min(_tried(distances, is_own, fold, gamma, cost) for gamma, cost in grid)

    kernel = np.exp(-best.gamma * distances)
    if hand_count == 2:
        # The second hand's machine would be the first's negated, so they share its margin.
        first = _fit_machine(kernel, hand == 0, best.cost)
        machines = [_Machine(sign * first.weights / 2, sign * first.bias / 2) for sign in (1, -1)]
    else:
        machines = [_fit_machine(kernel, hand == number, best.cost) for number in range(hand_count)]
    weights = np.stack([machine.weights for machine in machines], 1) * best.slope
    supports = weights.any(1)
    return {
        "vectors": rows[supports],
        "weights": weights[supports].astype(np.float32),
        "bias": np.array([machine.bias for machine in machines]) * best.slope,
        "gamma": np.array(best.gamma),
    }


def rbf_log_odds(fitted: Arrays, rows: np.ndarray) -> np.ndarray:
    """Rows x hands, by the arrays that `fit_rbf` gave."""
    kernel = np.exp(-fitted["gamma"] * _squared_distances(rows, fitted["vectors"]))
    return kernel @ fitted["weights"] + fitted["bias"]
