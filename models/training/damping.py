"""Fit a Damping to vectors of training pages."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from scribe_cli.scoring.damping import Damping

WITHIN_WEIGHT = 5  # how much more the variation within a hand is damped than that between hands


def fit_damping(vectors: np.ndarray, writers: list[str], directions: int) -> Damping:
    """Each of the strongest `directions` is cut down to the extent of the weakest of them. `vectors` is in rows."""
    _, hand, counts = np.unique(writers, return_inverse=True, return_counts=True)
    weights = counts[hand] ** -0.5  # a hand with many pages counts for more, but not in proportion
    weights = (weights / weights.sum()).astype(np.float32)
    mean = weights @ vectors
    hand_means = (np.eye(len(counts), dtype=np.float32)[hand].T @ vectors / counts[:, None])[hand]
    rows = ((vectors - hand_means) * np.sqrt(1 + WITHIN_WEIGHT) + hand_means - mean) * np.sqrt(weights)[:, None]
    _, extents, axes = randomized_svd(rows.astype(np.float32), directions, n_oversamples=60, n_iter=4, random_state=0)
    return Damping(mean, axes, 1 - extents[-1] / extents)
