"""One tuned RBF SVM for each letter, after Tobing and Bours (2025), and a pooled one for rare letters."""

from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from ...arrays import Arrays, rows_by_class, under_prefix, with_prefix
from ...letters.recognition import UNREAD
from ...validation import Count
from ..features import PageFeatures, as_float32
from ..rbf import fit_rbf, rbf_log_odds
from ..training_set import TrainingSet
from ..units import Unit
from .base import Classifier

Grid = Annotated[tuple[Annotated[float, Meta(gt=0, le=1e4)], ...], Meta(min_length=1, max_length=10)]

_POOLED = "pooled"
_MOST_ROWS = 2400
"""In one machine, whose kernel grows with their square."""
_FEWEST_OF_A_HAND = 12
"""A letter gets a machine of its own only if every hand wrote it so often."""
_FOLDS = 3


class Svm(Classifier, frozen=True, tag="svm"):
    """`samples` is the most that is taken of one letter by one hand. `costs` and `gammas` are tried in every pair."""

    uses_features: ClassVar[bool] = True
    samples: Count = 283
    costs: Grid = (0.5, 4.0, 32.0)
    gammas: Grid = (0.1, 0.4, 1.6)

    def fit(self, training: TrainingSet) -> Arrays:
        rng = np.random.default_rng(training.options.seed)
        features, hand, hand_count = training.recipe_features(), training.characters.hand, training.hand_count
        letters = np.array([c.letter or "" for _, taken in training.characters.by_page() for c in taken])

        def machine(candidates: np.ndarray, most_of_a_hand: int) -> Arrays:
            most_of_a_hand = min(most_of_a_hand, max(_FEWEST_OF_A_HAND, _MOST_ROWS // hand_count))
            by_hand = [
                np.sort(rng.permutation(candidates[hand[candidates] == number])[:most_of_a_hand])
                for number in range(hand_count)
            ]
            # Rows are in manuscript order, so each fold is consecutive pages.
            fold = np.concatenate([np.arange(len(rows)) * _FOLDS // max(len(rows), 1) for rows in by_hand])
            taken = np.concatenate(by_hand)
            return fit_rbf(features[taken], hand[taken], hand_count, fold, self.costs, self.gammas)

        fitted = with_prefix(_POOLED, machine(np.arange(len(features)), 2 * self.samples))
        for letter_class, recognised in rows_by_class(training.letter_classes):
            name = training.class_names[letter_class]
            if name == UNREAD:
                continue
            # The transcription's labels are surer than the recogniser's, and are used where there are enough.
            for candidates in (np.flatnonzero(letters == name), recognised):
                if np.bincount(hand[candidates], minlength=hand_count).min() >= _FEWEST_OF_A_HAND:
                    fitted |= with_prefix(str(letter_class), machine(candidates, self.samples))
                    break
        return fitted

    def log_odds(
        self, fitted: Arrays, features: PageFeatures, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> np.ndarray:
        classified, pooled = as_float32(features.for_recipe), under_prefix(_POOLED, fitted)
        log_odds = np.zeros((len(classified), len(pooled["bias"])))
        for letter_class, rows in rows_by_class(letter_classes):
            log_odds[rows] = rbf_log_odds(under_prefix(str(letter_class), fitted) or pooled, classified[rows])
        return log_odds
