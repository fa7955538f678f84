"""The few textbook formulas that several packages need. They use numpy alone, since `verify` must start quickly."""

from dataclasses import dataclass

import numpy as np

from .arrays import rows_by_class

_ROWS_AT_ONCE = 4096
_NEGLIGIBLE_LENGTH = 1e-9
_NEGLIGIBLE_VARIANCE = 1e-6
_SHRINKAGE_PER_DIMENSION = 0.5
"""Times dimensions over rows, this is added to the shrinkage: the fewer the rows, the less their scatter is trusted."""


def softmax(log_odds: np.ndarray, axis: int = -1, lowest: float | None = None) -> np.ndarray:
    """Probabilities that sum to 1 along `axis`, in the precision of `log_odds`.

    Log odds that are further below the highest than `lowest` are raised to it. That spares later products the
    numbers that are too small for the processor to multiply quickly.
    """
    odds = log_odds - log_odds.max(axis, keepdims=True, initial=-np.inf)
    if lowest is not None:
        np.maximum(odds, lowest, out=odds)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis, keepdims=True)
    return odds


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """The probability 1 / (1 + exp(-log_odds)), in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Each vector along the last axis, scaled to a length of 1. A vector of zeros stays as it is."""
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + _NEGLIGIBLE_LENGTH)


def spread_between_classes(log_odds: np.ndarray) -> float:
    """How far the log odds in a row usually lie from their mean. Two classifiers' are given an equal say by this."""
    return max(float((log_odds - log_odds.mean(1, keepdims=True)).std()), _NEGLIGIBLE_LENGTH)


def class_means(rows: np.ndarray, classes: np.ndarray, class_count: int, prior_rows: float = 1e-6) -> np.ndarray:
    """Classes x values, as float32: the mean of the `rows` of each class.

    Each mean is drawn towards 0, as if its class had `prior_rows` more rows of zeros. An empty class gets 0.
    """
    sums = np.zeros((class_count, rows.shape[1]), rows.dtype)
    for number, of_class in rows_by_class(classes):
        for start in range(0, len(of_class), _ROWS_AT_ONCE):  # Rows are copied a few at a time, to bound the memory.
            sums[number] += rows[of_class[start : start + _ROWS_AT_ONCE]].sum(0)
    return (sums / (np.bincount(classes, minlength=class_count)[:, None] + prior_rows)).astype(np.float32)


def shrunk_covariance(scatter: np.ndarray, row_count: int, shrinkage: float) -> np.ndarray:
    """The covariance behind a `scatter` matrix of so many rows, plus `shrinkage` mean variances on its diagonal."""
    dimensions, row_count = len(scatter), max(row_count, 1)
    mean_variance = max(float(np.trace(scatter)) / dimensions / row_count, _NEGLIGIBLE_VARIANCE)
    ridge = (shrinkage + _SHRINKAGE_PER_DIMENSION * dimensions / row_count) * mean_variance
    return (scatter / row_count + ridge * np.eye(dimensions)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class LinearDiscriminant:
    """Fisher's linear discriminant: classes that are normal, with their own means and one covariance.

    `weights` is values x classes, and `bias` has one number for each class. The priors are equal.
    """

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def from_moments(
        cls, means: np.ndarray, covariance: np.ndarray, centre: np.ndarray | float = 0.0
    ) -> "LinearDiscriminant":
        """`means` is classes x values, measured from `centre`."""
        weights = np.linalg.solve(covariance, means.T)
        return cls(weights, -((centre + means / 2).T * weights).sum(0))

    @classmethod
    def fit(cls, rows: np.ndarray, classes: np.ndarray, class_count: int, shrinkage: float) -> "LinearDiscriminant":
        """From rows x values, and the class of each row."""
        means = class_means(rows, classes, class_count)
        scatter = np.zeros((rows.shape[1], rows.shape[1]), np.float32)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            residuals = rows[start : start + _ROWS_AT_ONCE] - means[classes[start : start + _ROWS_AT_ONCE]]
            scatter += residuals.T @ residuals
        return cls.from_moments(means, shrunk_covariance(scatter, len(rows), shrinkage))

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        """Rows x classes: the log of each class's probability, up to a constant for each row."""
        return rows @ self.weights + self.bias
