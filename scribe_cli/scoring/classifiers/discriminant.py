"""One shrinkage linear discriminant for each letter class: the classifier of the recipe `default`.

A character's features are taken to be the sum of four things: the centre of its letter class, its hand's *habit* in
all letters, that hand's peculiarity in this letter, and scatter. A rare letter shows little of the last two, so it
leans on the habit, and on the scatter pooled over all letters.
"""

from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta

from ...arrays import Arrays, at_most, rows_by_class, under_prefix, with_prefix
from ...numerics import LinearDiscriminant, class_means, shrunk_covariance, spread_between_classes
from ...validation import Count, Share
from ..descriptors import Descriptor
from ..features import PageFeatures, as_float32
from ..perceptron import FEWEST_OF_A_HAND, Perceptron, fit_perceptron
from ..reimaging import ENLARGED
from ..training_set import TrainingSet, mostly_joined
from ..units import Unit
from .base import Classifier

_REIMAGING_WEIGHT_IN_VOTES = 20
"""A whole page shares its photograph's shift, so that counts for so many times one character's scatter."""
_SCALE_WEIGHT = 2000
"""The same for enlargement, where it is added feature by feature. Each has only a small part of the whole shift."""
_MOST_FOR_EQUAL_SAY = 5000
"""The characters on which the perceptron's log odds are scaled to the discriminants'."""


class _Scatter(NamedTuple):
    """The sum of the outer products of so many characters' residuals."""

    matrix: np.ndarray
    characters: int


def _by_letter_class(fitted: Arrays, rows: np.ndarray, letter_classes: np.ndarray) -> np.ndarray:
    """Characters x hands: the log odds of each row by the discriminant of its class."""
    log_odds = np.empty((len(rows), fitted["bias"].shape[1]), np.float32)
    for letter_class, of_class in rows_by_class(letter_classes):
        discriminant = LinearDiscriminant(fitted["weights"][letter_class], fitted["bias"][letter_class])
        log_odds[of_class] = discriminant.log_odds(rows[of_class])
    return log_odds


class Discriminant(Classifier, frozen=True, tag="discriminant"):
    """The pooled model counts as `pooled_mean` characters of each letter and hand, `pooled_scatter` of each letter.

    `joined` are further descriptors, which are used when most references are in a joined script.
    With `perceptron`, one is fitted too where every hand has enough characters, and has an equal say.
    """

    uses_features: ClassVar[bool] = True
    joined: Annotated[tuple[Descriptor, ...], Meta(max_length=4)] = ()
    shrinkage: Share = 0.1
    pooled_mean: Count = 20
    pooled_scatter: Count = 1000
    perceptron: bool = False

    def _rows_and_shifts(self, training: TrainingSet, joined: bool) -> tuple[np.ndarray, np.ndarray]:
        """Characters x values, and classes x changes x values: the features, and what a camera does to them."""
        rows = training.recipe_features()
        shifts = training.reimaging.shifts(rows, training.descriptors)
        if not joined:
            return rows, shifts
        further = training.characters.features(lambda features: features.by_descriptors(self.joined))
        return np.c_[rows, further], np.dstack([shifts, training.reimaging.shifts(further, self.joined)])

    def _means_and_scatters(self, centred: np.ndarray, training: TrainingSet) -> tuple[np.ndarray, dict[int, _Scatter]]:
        """Each hand's mean in each class, as classes x hands x values, and the scatter of each class that occurs."""
        hand = training.characters.hand
        habits = class_means(centred, hand, training.hand_count, prior_rows=1)
        means = np.tile(habits, (len(training.class_names), 1, 1))
        scatters = {}
        for letter_class, rows in rows_by_class(training.letter_classes):
            residuals = centred[rows] - habits[hand[rows]]
            peculiarities = class_means(residuals, hand[rows], training.hand_count, self.pooled_mean)
            means[letter_class] += peculiarities
            residuals -= peculiarities[hand[rows]]
            scatters[letter_class] = _Scatter(residuals.T @ residuals, len(rows))
        return means, scatters

    def fit(self, training: TrainingSet) -> Arrays:
        joined = bool(self.joined) and mostly_joined(reference.page for reference in training.references)
        rows, shifts = self._rows_and_shifts(training, joined)
        fitted: Arrays = {"joined": np.array(joined)}
        hand, letter_classes = training.characters.hand, training.letter_classes
        if not self.perceptron or np.bincount(hand).min() < FEWEST_OF_A_HAND:
            return fitted | self._discriminants(rows, shifts, training, joined)

        perceptron = fit_perceptron(rows, hand, letter_classes, shifts, training.options.seed)
        every = at_most(_MOST_FOR_EQUAL_SAY, len(rows))
        sample = rows[every].copy()
        fitted |= self._discriminants(rows, shifts, training, joined)
        say = spread_between_classes(_by_letter_class(fitted, sample, letter_classes[every]))
        perceptron = perceptron.scaled(say / spread_between_classes(perceptron.log_odds(sample)))
        return fitted | with_prefix("perceptron", perceptron.to_arrays())

    def _discriminants(self, rows: np.ndarray, shifts: np.ndarray, training: TrainingSet, joined: bool) -> Arrays:
        """The `weights` and `bias` of each letter class. The `rows` are centred in place, to save memory."""
        class_count = len(training.class_names)
        centres = class_means(rows, training.letter_classes, class_count)
        for letter_class, of_class in rows_by_class(training.letter_classes):
            rows[of_class] -= centres[letter_class]
        means, scatters = self._means_and_scatters(rows, training)

        total_scatter = np.sum([scatter.matrix for scatter in scatters.values()], axis=0)
        pooled = total_scatter / len(rows)
        ridge = shrunk_covariance(total_scatter, len(rows), self.shrinkage) - pooled
        # Each letter's shift is known only roughly, so features that follow the scale are also discounted one by one.
        # In a joined script those are the ones that tell the hands apart.
        if not joined:
            ridge += _SCALE_WEIGHT * np.diag(np.square(shifts[:, ENLARGED].mean(0)))

        weights = np.zeros((class_count, rows.shape[1], training.hand_count), np.float32)
        bias = np.zeros((class_count, training.hand_count), np.float32)
        for letter_class, scatter in scatters.items():
            covariance = (scatter.matrix + self.pooled_scatter * pooled) / (scatter.characters + self.pooled_scatter)
            covariance += ridge
            covariance += _REIMAGING_WEIGHT_IN_VOTES * shifts[letter_class].T @ shifts[letter_class]
            discriminant = LinearDiscriminant.from_moments(means[letter_class], covariance, centres[letter_class])
            weights[letter_class], bias[letter_class] = discriminant.weights, discriminant.bias
        return {"weights": weights, "bias": bias}

    def classified_rows(self, fitted: Arrays, features: PageFeatures, unit: Unit, device: str) -> np.ndarray:
        if fitted.get("joined"):
            return as_float32(np.c_[features.for_recipe, features.by_descriptors(self.joined)])
        return as_float32(features.for_recipe)

    def log_odds(
        self, fitted: Arrays, features: PageFeatures, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> np.ndarray:
        classified = self.classified_rows(fitted, features, unit, device)
        log_odds = _by_letter_class(fitted, classified, letter_classes)
        if perceptron := under_prefix("perceptron", fitted):
            return (log_odds + Perceptron(**perceptron).log_odds(classified)) / 2
        return log_odds
