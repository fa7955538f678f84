"""Feature selection by a genetic algorithm, for the recipe `hog-cnn`. It is given training rows only."""

import numpy as np

from ..numerics import class_means

_POPULATION = 24
_FIRST_SHARE = 0.6
"""The share of the features that each mask starts with."""
_TOURNAMENT = 3
"""Each parent is the fittest of so many masks, drawn at random."""
_MUTATION = 0.01
_ELITE = 2
"""The fittest masks pass unchanged into the next generation, so that the best is never lost."""
_MOST_JUDGED = 3000


def select_features(rows: np.ndarray, hand: np.ndarray, held: np.ndarray, generations: int, seed: int) -> np.ndarray:
    """A mask of the columns of `rows` to keep.

    A mask's fitness is how surely the rows marked `held` lie nearest to their own hand's mean over the other rows.
    """
    rng = np.random.default_rng(seed)
    means = class_means(rows[~held], hand[~held], hand.max() + 1)
    judged = rng.permutation(np.flatnonzero(held))[:_MOST_JUDGED]
    judged_rows, true_hand = rows[judged], hand[judged]

    def fitness(mask: np.ndarray) -> float:
        nearness = (2 * (judged_rows * mask) @ means.T - np.square(means) @ mask) / np.sqrt(mask.sum() + 1)
        log_probabilities = nearness[np.arange(len(judged)), true_hand] - np.logaddexp.reduce(nearness, axis=1)
        return float(log_probabilities.mean())

    population = rng.random((_POPULATION, rows.shape[1])) < _FIRST_SHARE
    for _ in range(generations):
        ranked = population[np.argsort([-fitness(mask) for mask in population])]
        mothers, fathers = ranked[rng.integers(_POPULATION, size=(2, _POPULATION, _TOURNAMENT)).min(2)]
        children = np.where(rng.random(ranked.shape) < 0.5, mothers, fathers)
        population = children ^ (rng.random(ranked.shape) < _MUTATION)
        population[:_ELITE] = ranked[:_ELITE]
    return population[0]
