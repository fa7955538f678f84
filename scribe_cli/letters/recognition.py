"""Sorting characters into kinds, so that like is compared with like.

A kind is a letter where the references were transcribed, and else a cluster of similar shapes.
Either way one linear recogniser sorts all characters, of references and questioned pages alike.
"""

import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ..numerics import class_means, shrunk_covariance

UNREAD = ""
"""The kind of worn letters, fragments and marks that no transcription accounts for."""

_FEWEST = 6  # samples of a letter
_BENEFIT_OF_DOUBT = 8.0  # log odds
CLUSTERS = 40
_PER_CLUSTER = 60
_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Recogniser:
    """`names` are letters, UNREAD, or `#1`, `#2`, ... for clusters."""

    names: list[str]
    weights: np.ndarray
    bias: np.ndarray

    def _odds(self, features: np.ndarray) -> np.ndarray:
        return features @ self.weights + self.bias

    def kinds(self, features: np.ndarray) -> np.ndarray:
        return self._odds(features).argmax(1)

    def read(self, features: np.ndarray) -> tuple[np.ndarray, list[str | None]]:
        """Kinds and letters. Much unlabelled ink is still a letter, so it is left unread only when clearly none."""
        odds = self._odds(features)
        generous = (odds - _BENEFIT_OF_DOUBT * (np.array(self.names) == UNREAD)).argmax(1)
        spelt = [name if name[:1].isalpha() else None for name in self.names]
        return odds.argmax(1), [spelt[kind] for kind in generous.tolist()]


def _clusters(features: np.ndarray, most: int, rng: "np.random.Generator") -> np.ndarray:
    from scipy.cluster.vq import kmeans2

    count = int(np.clip(len(features) // _PER_CLUSTER, 1, most))
    centred = features - features.mean(0)
    sample = centred[:: 1 + len(centred) // 4000]
    reduced = centred @ np.linalg.eigh(sample.T @ sample)[1][:, -32:]
    found = kmeans2(reduced, count, iter=15, minit="points", seed=rng)[1] if count > 1 else np.zeros(len(reduced), int)
    return np.unique(found, return_inverse=True)[1]


def learn_kinds(features: np.ndarray, labels: np.ndarray, seed: int, most: int = CLUSTERS) -> Recogniser:
    """`labels` holds a letter, UNREAD for unlabelled ink on a transcribed page, or None on any other page."""
    rng = np.random.default_rng(seed)
    counts = Counter(labels.tolist())
    letters = sorted(letter for letter, count in counts.items() if letter and count >= _FEWEST)
    known = sum(counts[letter] for letter in letters)
    if len(letters) > 1 and known > max(0.5 * (len(labels) - counts[None]), min(600, 0.5 * len(labels))):
        index = {letter: n for n, letter in enumerate(letters)}
        rows = rng.permutation(np.flatnonzero([label is not None for label in labels]))[: 2 * _SAMPLE]
        classes = np.array([index.get(label, len(letters)) for label in labels[rows]])
        names = [*letters, UNREAD][: classes.max() + 1]
    else:
        rows = rng.permutation(len(features))[:_SAMPLE]
        with warnings.catch_warnings(action="ignore"):  # an empty cluster is simply dropped
            classes = _clusters(features[rows], most, rng)
        names = [f"#{n + 1}" for n in range(classes.max() + 1)]
    means = class_means(features[rows], classes, len(names))
    residuals = features[rows] - means[classes]
    weights = np.linalg.solve(shrunk_covariance(residuals.T @ residuals, len(rows), 0.02), means.T)
    prior = np.log(np.bincount(classes, minlength=len(names)) + 1e-3)
    return Recogniser(names, weights, (prior - 0.5 * (means.T * weights).sum(0)).astype(np.float32))
