"""How far writing departs from a hand, whoever else is enrolled.

Each character differs from its hand's mean form of that letter. If the hand is right, two alephs
differ from it in unrelated ways. If it is wrong, they differ in the same way. *Misfit* is the mean
cosine between the departures of characters of one letter: near 0 for the hand, higher for others.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics import class_means, shrunk_covariance
from .training_set import by_kind

_DIMENSIONS = 256
_SAMPLE = 15_000
_MOST_PARTNERS = 1500
_REIMAGING = 10  # more forgives a poor image further, but a colleague too


@dataclass(frozen=True, eq=False)
class Typicality:
    """`means` is kinds x hands x dimensions after `whiten`, and `counts` the samples behind each.

    A kind with no samples is not judged.
    """

    whiten: np.ndarray
    means: np.ndarray
    counts: np.ndarray

    def misfit(self, features: np.ndarray, kinds: np.ndarray, *passages: np.ndarray) -> list[np.ndarray]:
        """Characters x hands, once for each division into `passages`; NaN for a letter's only instance in its own."""
        points = features @ self.whiten
        results = [np.full((len(kinds), self.counts.shape[1]), np.nan, np.float32) for _ in passages]
        for kind, all_of_kind in by_kind(kinds):
            if not self.counts[kind].any():
                continue
            centre = self.means[kind].mean(0)
            means = self.means[kind] - centre
            size = np.square(means).sum(1)
            # A mean from few samples is off by itself, which every departure from it shares.
            chance = self.counts[kind] / (self.counts[kind] + 1.0) ** 2
            for which in np.array_split(all_of_kind, 1 + len(all_of_kind) // _MOST_PARTNERS):
                x = points[which] - centre
                gram, along = x @ x.T, x @ means.T
                unit = (gram.diagonal()[:, None] - 2 * along + size + 1e-6).clip(1e-6) ** -0.5
                for result, passage in zip(results, passages, strict=True):
                    pairs = (passage[which, None] == passage[which]).astype(np.float32)
                    np.fill_diagonal(pairs, 0)
                    cosines = unit * ((pairs * gram) @ unit - (along - size) * (pairs @ unit) - pairs @ (unit * along))
                    partners = pairs.sum(1, keepdims=True)
                    result[which] = cosines / np.where(partners > 0, partners, np.nan) - chance / (1 + chance)
        return results


def whitening(residuals: np.ndarray, dimensions: int = _DIMENSIONS) -> np.ndarray:
    """The projection onto the main ways in which characters vary, each scaled to about one."""
    variances, axes = np.linalg.eigh(shrunk_covariance(residuals.T @ residuals, len(residuals), 0.1))
    return np.ascontiguousarray((axes / np.sqrt(variances))[:, -dimensions:], np.float32)


def learn_typicality(
    features: np.ndarray, kinds: np.ndarray, hand: np.ndarray, hands: int, shifts: np.ndarray
) -> Typicality:
    """`shifts` is kinds x changes x features: departures that another photograph would cause, and that count little."""
    cell, kind_count = kinds * hands + hand, len(shifts)
    counts = np.bincount(cell, minlength=kind_count * hands).reshape(kind_count, hands)
    sums = class_means(features, cell, counts.size).reshape(*counts.shape, -1) * counts[..., None]
    at_large = sums.sum(1, keepdims=True) / counts.sum(1).clip(1)[:, None, None]
    means = ((sums + at_large) / (counts[..., None] + 1)).astype(np.float32)
    some = slice(None, None, 1 + len(cell) // _SAMPLE)
    whiten = whitening(features[some] - means.reshape(counts.size, -1)[cell[some]])
    harmless = np.concatenate(shifts * np.sqrt(_REIMAGING * counts.sum(1) / counts.sum())[:, None, None]) @ whiten
    variances, axes = np.linalg.eigh(np.eye(whiten.shape[1]) + harmless.T @ harmless)
    whiten = (whiten @ (axes / np.sqrt(variances))).astype(np.float32)
    return Typicality(whiten, means @ whiten, counts)
