"""How far writing departs from a hand, whoever else is enrolled.

Each character departs from the hand's form of its letter. If the hand is right, two alephs depart from that form in
unrelated ways. If it is wrong, they depart in the same way, towards their own writer's aleph. *Misfit* is the mean
cosine between the departures of characters of one letter class: near 0 for the hand, and higher for others.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, at_most, rows_by_class
from ..numerics import class_means, shrunk_covariance

_DIMENSIONS = 256
_SHRINKAGE = 0.1
_MOST_FOR_COVARIANCE = 15_000
_MOST_PARTNERS = 1500
"""More characters of one class are compared in batches, since the memory grows as their square."""
_REIMAGING_WEIGHT_IN_MISFIT = 10
"""How many characters' scatter the shift of a photograph counts as. More forgives a poor image, but a colleague too."""
_NEGLIGIBLE = 1e-6


def _mean_cosines(points: np.ndarray, forms: np.ndarray, partnerships: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each partnership, points x forms: the mean cosine between a point's departure and its partners'.

    `points` is characters x dimensions and `forms` is hands x dimensions. A partnership is characters x characters,
    with 1 for two that are compared. A character with no partner gets NaN.

    The departures x - f are never formed, since there would be characters x hands x dimensions of them. Instead
    (x - f).(y - f) is expanded as x.y - (x.f - f.f) - y.f, and each term is summed over the partners y.
    """
    point_by_point = points @ points.T
    point_by_form = points @ forms.T
    form_by_form = np.square(forms).sum(1)
    squared_lengths = point_by_point.diagonal()[:, None] - 2 * point_by_form + form_by_form + _NEGLIGIBLE
    inverse_lengths = squared_lengths.clip(_NEGLIGIBLE) ** -0.5
    means = []
    for partners in partnerships:
        summed_products = (
            (partners * point_by_point) @ inverse_lengths
            - (point_by_form - form_by_form) * (partners @ inverse_lengths)
            - partners @ (inverse_lengths * point_by_form)
        )
        partner_counts = partners.sum(1, keepdims=True)
        means.append(inverse_lengths * summed_products / np.where(partner_counts > 0, partner_counts, np.nan))
    return means


def _partners(passage: np.ndarray) -> np.ndarray:
    """Characters x characters: 1 for two different characters of one passage."""
    partners = (passage[:, None] == passage).astype(np.float32)
    np.fill_diagonal(partners, 0)
    return partners


def _cosine_by_chance(counts: np.ndarray) -> np.ndarray:
    """The misfit of a hand's own writing to a form that was taken from so many characters.

    Such a form is itself off by chance, and every departure from it shares that error. It is a sum over n + 1, so
    the error's variance is n / (n + 1)^2 of one character's.
    """
    error_variance = counts / (counts + 1.0) ** 2
    return error_variance / (1 + error_variance)


@dataclass(frozen=True, eq=False)
class Typicality:
    """Each enrolled hand's form of each letter class.

    `whitening` (features x dimensions) takes standard features to where a hand's own scatter is alike in every
    direction. `letter_forms` is classes x hands x dimensions there, and `counts` (classes x hands) has the number
    of characters behind each form. A class with no characters is not judged.
    """

    whitening: np.ndarray
    letter_forms: np.ndarray
    counts: np.ndarray

    @property
    def hand_count(self) -> int:
        return self.counts.shape[1]

    def misfit(self, features: np.ndarray, letter_classes: np.ndarray, *divisions: np.ndarray) -> list[np.ndarray]:
        """For each of the `divisions`, characters x hands: each character's misfit within its passage.

        A division gives each character the number of its passage, such as its line. A character gets NaN if no
        other in its passage is of its class.
        """
        points = features @ self.whitening
        misfits = [np.full((len(points), self.hand_count), np.nan, np.float32) for _ in divisions]
        for letter_class, rows in rows_by_class(letter_classes):
            if not self.counts[letter_class].any():
                continue
            # Departures are the same from any origin. A near one keeps the expanded products from losing digits.
            origin = self.letter_forms[letter_class].mean(0)
            forms = self.letter_forms[letter_class] - origin
            chance = _cosine_by_chance(self.counts[letter_class])
            for batch in np.array_split(rows, 1 + len(rows) // _MOST_PARTNERS):
                partnerships = [_partners(division[batch]) for division in divisions]
                cosines = _mean_cosines(points[batch] - origin, forms, partnerships)
                for misfit, cosine in zip(misfits, cosines, strict=True):
                    misfit[batch] = cosine - chance
        return misfits

    def common_forms(self) -> np.ndarray:
        """Classes x dimensions: the form of each class over all the hands' characters together."""
        return (self.letter_forms * self.counts[..., None]).sum(1) / self.counts.sum(1).clip(1)[:, None]

    def to_arrays(self) -> Arrays:
        return {"whiten": self.whitening, "means": self.letter_forms, "counts": self.counts}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Typicality":
        return cls(arrays["whiten"], arrays["means"], arrays["counts"])


def fit_whitening(residuals: np.ndarray, dimensions: int = _DIMENSIONS) -> np.ndarray:
    """Features x dimensions: the projection onto the main ways in which `residuals` vary, each scaled to about 1."""
    variances, axes = np.linalg.eigh(shrunk_covariance(residuals.T @ residuals, len(residuals), _SHRINKAGE))
    return np.ascontiguousarray((axes / np.sqrt(variances))[:, -dimensions:], np.float32)


def _discounting_shifts(whitening: np.ndarray, shifts: np.ndarray, class_sizes: np.ndarray) -> np.ndarray:
    """The whitening again, as if the hands' scatter also held the `shifts` that another photograph would cause."""
    weights = np.sqrt(_REIMAGING_WEIGHT_IN_MISFIT * class_sizes / class_sizes.sum())
    harmless = np.concatenate(shifts * weights[:, None, None]) @ whitening
    variances, axes = np.linalg.eigh(np.eye(whitening.shape[1]) + harmless.T @ harmless)
    return (whitening @ (axes / np.sqrt(variances))).astype(np.float32)


def fit_typicality(
    features: np.ndarray, letter_classes: np.ndarray, hand: np.ndarray, hand_count: int, shifts: np.ndarray
) -> Typicality:
    """From the class and hand of each row of standard `features`. `shifts` are those of `Reimaging.shifts`."""
    class_count = len(shifts)
    form_of_row = letter_classes * hand_count + hand
    counts = np.bincount(form_of_row, minlength=class_count * hand_count).reshape(class_count, hand_count)
    sums = class_means(features, form_of_row, counts.size).reshape(class_count, hand_count, -1) * counts[..., None]

    # The mean over all hands counts as one more character, so that a hand has a form of letters that it never wrote.
    common = sums.sum(1, keepdims=True) / counts.sum(1).clip(1)[:, None, None]
    forms = ((sums + common) / (counts[..., None] + 1)).astype(np.float32)

    sample = at_most(_MOST_FOR_COVARIANCE, len(features))
    whitening = fit_whitening(features[sample] - forms.reshape(counts.size, -1)[form_of_row[sample]])
    whitening = _discounting_shifts(whitening, shifts, counts.sum(1))
    return Typicality(whitening, forms @ whitening, counts)
