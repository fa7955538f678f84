"""Sorting characters into letter classes, so that like is compared with like.

A letter class is a letter where the references were transcribed, and else a cluster of like shapes.
Either way one linear discriminant sorts all characters, of references and questioned pages alike.
"""

import warnings
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import at_most
from ..numerics import LinearDiscriminant
from ..page import Page
from .spelling import fit_affinities, in_context

UNREAD = ""
"""The class of worn letters, fragments and marks that no transcription accounts for."""
MOST_CLUSTERS = 40
"""About the number of letters and common variants in an alphabet."""

_FEWEST_OF_A_LETTER = 6
"""A rarer letter has too few characters for a mean, and counts as unread."""
_ENOUGH_LABELS = 600
"""So many labelled characters teach an alphabet, however many references have no transcription."""
_BENEFIT_OF_DOUBT = 8.0
"""The log odds by which UNREAD must lead before a character is given no letter. Much unlabelled ink is still one."""
_SHRINKAGE = 0.02
_CHARACTERS_A_CLUSTER = 60
_CLUSTERED_DIMENSIONS = 32
_CLUSTERING_ROUNDS = 15

# These keep the time of enrolment flat, however many references there are.
_MOST_LABELLED = 40_000
_MOST_CLUSTERED = 20_000
_MOST_FOR_AXES = 4000


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Gives a character its letter class. `names` are letters, UNREAD, or `#1`, `#2`, ... for clusters.

    `affinities` are those of `spelling`. A recogniser of clusters has none.
    """

    names: list[str]
    discriminant: LinearDiscriminant
    affinities: np.ndarray | None = None

    @property
    def class_count(self) -> int:
        return len(self.names)

    def letter_classes(self, features: np.ndarray) -> np.ndarray:
        """The class of each row of standard features."""
        return self.discriminant.log_odds(features).argmax(1)

    def classes_and_letters(self, features: np.ndarray, page: Page) -> tuple[np.ndarray, list[str | None]]:
        """The class of each of a page's characters, and the letter to print for it. A cluster has no letter."""
        log_odds = self.discriminant.log_odds(features)
        as_letters = log_odds - np.float32(_BENEFIT_OF_DOUBT) * (np.array(self.names) == UNREAD)
        if self.affinities is not None:
            as_letters = in_context(as_letters, np.array(page.word_openings), self.affinities)
        letters = [name if name[:1].isalpha() else None for name in self.names]
        return log_odds.argmax(1), [letters[number] for number in as_letters.argmax(1).tolist()]

    def with_spelling(self, pages: list[Page]) -> "Recogniser":
        """The same recogniser, if it knows letters, with their affinities on those of the `pages` that are labelled."""
        labelled = [page for page in pages if any(character.letter for character in page.characters)]
        if not (labelled and UNREAD in self.names):
            return self
        class_of, unread = {name: number for number, name in enumerate(self.names)}, self.names.index(UNREAD)
        classes = [class_of.get(each.letter or UNREAD, unread) for page in labelled for each in page.characters]
        opens_word = np.concatenate([page.word_openings for page in labelled])
        return replace(self, affinities=fit_affinities(np.array(classes), opens_word, self.class_count, unread))


def _clusters(features: np.ndarray, most: int, rng: "np.random.Generator") -> np.ndarray:
    """The cluster of each row, numbered from 0, by k-means on the principal components."""
    from scipy.cluster.vq import kmeans2

    count = int(np.clip(len(features) // _CHARACTERS_A_CLUSTER, 1, most))
    if count == 1:
        return np.zeros(len(features), int)
    centred = features - features.mean(0)
    sample = centred[at_most(_MOST_FOR_AXES, len(centred))]
    _, axes = np.linalg.eigh(sample.T @ sample)
    components = centred @ axes[:, -_CLUSTERED_DIMENSIONS:]
    with warnings.catch_warnings(action="ignore"):  # It warns of an empty cluster, which is simply dropped.
        _, clusters = kmeans2(components, count, iter=_CLUSTERING_ROUNDS, minit="points", seed=rng)
    return np.unique(clusters, return_inverse=True)[1]


def _alphabet(labels: np.ndarray) -> list[str]:
    """The letters that the labels can teach. It is empty if too little was transcribed, or aligned."""
    counts = Counter(labels.tolist())
    letters = sorted(letter for letter, count in counts.items() if letter and count >= _FEWEST_OF_A_LETTER)
    labelled = sum(counts[letter] for letter in letters)
    on_transcribed_pages = len(labels) - counts[None]
    mostly_aligned = labelled > on_transcribed_pages / 2
    enough = labelled > min(_ENOUGH_LABELS, len(labels) / 2)
    return letters if len(letters) > 1 and mostly_aligned and enough else []


def _fitted(names: list[str], features: np.ndarray, classes: np.ndarray) -> Recogniser:
    """A common class is likelier than a rare one, so each has its frequency as its prior."""
    discriminant = LinearDiscriminant.fit(features, classes, len(names), _SHRINKAGE)
    log_priors = np.log(np.bincount(classes, minlength=len(names)) + 1e-3)
    bias = (log_priors + discriminant.bias).astype(np.float32)
    return Recogniser(names, LinearDiscriminant(discriminant.weights, bias))


def fit_shape_recogniser(features: np.ndarray, seed: int, most_clusters: int = MOST_CLUSTERS) -> Recogniser:
    """A recogniser of clusters of like shapes, from characters x features."""
    rng = np.random.default_rng(seed)
    sample = features[rng.permutation(len(features))[:_MOST_CLUSTERED]]
    classes = _clusters(sample, most_clusters, rng)
    return _fitted([f"#{number + 1}" for number in range(classes.max() + 1)], sample, classes)


def fit_recogniser(features: np.ndarray, labels: np.ndarray, seed: int, most_clusters: int) -> Recogniser:
    """A recogniser of letters if the `labels` allow it, and else of shapes.

    A label is a letter, UNREAD for unlabelled ink on a transcribed page, or None on any other page.
    """
    letters = _alphabet(labels)
    if not letters:
        return fit_shape_recogniser(features, seed, most_clusters)
    on_transcribed_pages = np.flatnonzero([label is not None for label in labels])
    rows = np.random.default_rng(seed).permutation(on_transcribed_pages)[:_MOST_LABELLED]
    class_of = {letter: number for number, letter in enumerate(letters)}
    unread_class = len(letters)
    classes = np.array([class_of.get(label, unread_class) for label in labels[rows]])
    return _fitted([*letters, UNREAD][: classes.max() + 1], features[rows], classes)
