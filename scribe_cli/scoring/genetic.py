"""Feature selection by a genetic algorithm. It is given training rows only."""

import numpy as np

from ..numerics import class_means

_POPULATION = 24
_MUTATION = 0.01
_MOST = 3000


def select_features(rows: np.ndarray, hand: np.ndarray, held: np.ndarray, generations: int, seed: int) -> np.ndarray:
    """A mask of columns. Fitness is how surely `held` rows lie nearest their own hand's mean over the others."""
    rng = np.random.default_rng(seed)
    means = class_means(rows[~held], hand[~held], hand.max() + 1)
    judged = rng.permutation(np.flatnonzero(held))[:_MOST]
    trial, truth = rows[judged], hand[judged]

    def fitness(mask: np.ndarray) -> float:
        nearness = (2 * (trial * mask) @ means.T - np.square(means) @ mask) / np.sqrt(mask.sum() + 1)
        return float((nearness[np.arange(len(truth)), truth] - np.logaddexp.reduce(nearness, axis=1)).mean())

    population = rng.random((_POPULATION, rows.shape[1])) < 0.6
    for _ in range(generations):
        ranked = population[np.argsort([-fitness(mask) for mask in population])]
        mothers, fathers = ranked[rng.integers(_POPULATION, size=(2, _POPULATION, 3)).min(2)]  # tournaments of three
        population = np.where(rng.random(ranked.shape) < 0.5, mothers, fathers) ^ (rng.random(ranked.shape) < _MUTATION)
        population[:2] = ranked[:2]
    return population[0]
