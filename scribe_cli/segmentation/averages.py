"""Weighted averages that a few odd lines, such as a heading or a gloss, do not move."""

import numpy as np

_HISTOGRAM_BINS = 256  # enough for a starting point, which the mean shift then refines
_MEAN_SHIFT_STEPS = 3
_SPREAD_OF_ONE_SIZE = 0.2  # a log ratio: how far the reader's heights vary within writing of one size
_NEGLIGIBLE_WEIGHT = 1e-12  # keeps the weights from summing to 0


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    """The value that has half of the weight on either side, interpolated between the two nearest values."""
    order = np.argsort(values)
    weight_below = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, weight_below, values[order]))


def usual_height(heights: np.ndarray, weights: np.ndarray) -> float:
    """The mean height of the commonest size of writing.

    It is found by mean shift on the logarithms: start at the median, and move to the mean of the heights nearby.
    """
    log_heights = np.log(heights)
    counts, edges = np.histogram(log_heights, _HISTOGRAM_BINS, weights=weights)
    usual = edges[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
    for _ in range(_MEAN_SHIFT_STEPS):
        nearness = np.exp(-0.5 * np.square((log_heights - usual) / _SPREAD_OF_ONE_SIZE))
        usual = np.average(log_heights, weights=weights * nearness + _NEGLIGIBLE_WEIGHT)
    return float(np.exp(usual))
