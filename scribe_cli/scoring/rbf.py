"""A tuned RBF support vector machine, kept as plain arrays."""

from itertools import product

import numpy as np

from .training_set import Arrays

_TUNED_HANDS = 3


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (np.square(a).sum(1)[:, None] - 2 * a @ b.T + np.square(b).sum(1)).clip(0)


def _dual(kernel: np.ndarray, own: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
    from sklearn.svm import SVC

    weights = np.zeros(len(own), np.float32)
    if own.all() or not own.any():
        return weights, 0.0
    machine = SVC(C=cost, kernel="precomputed", class_weight="balanced").fit(kernel, own)
    weights[machine.support_] = machine.dual_coef_[0]
    return weights, float(machine.intercept_[0])


def fit_rbf(
    rows: np.ndarray,
    hand: np.ndarray,
    hands: int,
    fold: np.ndarray,
    costs: tuple[float, ...],
    gammas: tuple[float, ...],
) -> Arrays:
    """Each hand against the rest. Cost, width and the scale of the output are chosen across `fold`s.

    `gammas` are multiples of one over the mean squared distance between rows.
    """
    distances = _squared_distances(rows, rows).astype(float)
    tuned = np.argsort(-np.bincount(hand, minlength=hands))[: 1 if hands == 2 else _TUNED_HANDS]
    signs = np.where(hand[:, None] == tuned, 1, -1)
    balance = np.where(signs > 0, 1 / (signs > 0).sum(0).clip(1), 1 / (signs < 0).sum(0).clip(1))
    trials = []
    for gamma, cost in product(np.array(gammas) / max(distances.mean(), 1e-9), costs):
        kernel, margins = np.exp(-gamma * distances), np.zeros(signs.shape)
        for held, (column, one) in product(np.unique(fold), enumerate(tuned)):
            train = fold != held
            weights, bias = _dual(kernel[train][:, train], hand[train] == one, cost)
            margins[~train, column] = kernel[~train][:, train] @ weights + bias
        # Platt's scaling, without a bias because priors are equal.
        loss, slope = min(
            ((balance * np.logaddexp(0, -a * signs * margins)).sum(), a) for a in np.geomspace(0.05, 8, 15)
        )
        trials.append((loss, gamma, cost, slope))
    _, gamma, cost, slope = min(trials)
    kernel = np.exp(-gamma * distances)
    if hands == 2:
        weights, bias = _dual(kernel, hand == 0, cost)
        duals = [(weights / 2, bias / 2), (-weights / 2, -bias / 2)]
    else:
        duals = [_dual(kernel, hand == one, cost) for one in range(hands)]
    weights = np.stack([weights for weights, _ in duals], 1) * slope
    used = weights.any(1)
    biases = np.array([bias for _, bias in duals]) * slope
    return {
        "vectors": rows[used],
        "weights": weights[used].astype(np.float32),
        "bias": biases,
        "gamma": np.array(gamma),
    }


def rbf_logits(machine: Arrays, rows: np.ndarray) -> np.ndarray:
    kernel = np.exp(-machine["gamma"] * _squared_distances(rows, machine["vectors"]))
    return kernel @ machine["weights"] + machine["bias"]
