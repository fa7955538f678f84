"""The discriminant that tells enrolled hands apart by the style of a single line.

A line's style has thousands of values, and a hand may have only a few lines. Most of such a hand's mean is chance,
so the textbook discriminant is changed in three ways:

1. The covariance is solved among the lines, by Woodbury's identity, since they are fewer than the values.
2. Chance lengthens a mean, which would count against its hand. That part of its squared length is taken off.
3. A mean is drawn towards the centre of all hands by the share of it that is chance, as in James-Stein estimation.
   Otherwise the noisiest mean would win most lines by luck.
"""

import numpy as np

from ..arrays import at_most
from ..numerics import LinearDiscriminant

_MOST_LINES = 1000
"""The scatter within hands is taken from at most so many lines, since the time grows as their square."""
_RIDGE = 2
"""Times a line's mean squared distance from its hand. On training hands a quarter of it did as well."""
_LEAST_RIDGE = 1e-3
"""Keeps the solution finite where each hand has one line, and so no scatter."""
_LEAST_SIGNAL = 1e-4
"""The least squared distance that is assumed between a hand's true mean and the centre."""


def _solved_for_scatter(means: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Values x hands: `means` (hands x values) times the inverse of the ridged scatter of `residuals`, up to scale."""
    gram = residuals @ residuals.T
    ridge = np.float32(_RIDGE * gram.diagonal().mean() + _LEAST_RIDGE)
    ridged = gram + ridge * np.eye(len(gram), dtype=np.float32)
    return means.T - residuals.T @ np.linalg.solve(ridged, residuals @ means.T)


def _chance_in_means(shares: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """For each hand, an unbiased estimate of the squared distance of its mean from its true mean.

    `shares` (lines x hands) are the weights of the lines in each mean. A single line is taken to be all chance.
    """
    squared_shares = np.square(shares)
    freedom = 1 - squared_shares.sum(0)
    estimate = squared_shares.T @ np.vecdot(residuals, residuals) / freedom.clip(1e-3)
    return np.where(np.count_nonzero(shares, axis=0) > 1, estimate, 1.0)


def fit_line_discriminant(lines: np.ndarray, writing: np.ndarray, hand: np.ndarray, hands: int) -> LinearDiscriminant:
    """`lines` is lines x values, each of length 1. A line counts in its hand's mean by its amount of `writing`."""
    shares = np.eye(hands, dtype=np.float32)[hand] * writing[:, None].astype(np.float32)
    shares /= shares.sum(0).clip(1e-9)
    means = shares.T @ lines
    residuals = lines - means[hand]
    centre = means.mean(0)

    weights = _solved_for_scatter(means - centre, residuals[at_most(_MOST_LINES, len(lines))])
    squared_lengths = ((means - centre).T * weights).sum(0)
    chance = _chance_in_means(shares, residuals)

    # The centre is the mean of the means, so it cancels some of each hand's chance and brings in the others'.
    chance_from_centre = chance * (1 - 2 / hands) + chance.sum() / hands**2
    signal = max((squared_lengths - chance_from_centre).mean(), _LEAST_SIGNAL)
    reliability = signal / (signal + chance_from_centre)
    reliability = (reliability / reliability.max()).astype(np.float32)

    bias = -centre @ weights * reliability - reliability**2 * (squared_lengths - chance) / 2
    return LinearDiscriminant(weights * reliability, bias)
