"""The line styles of enrolled hands: how like each some writing is, and which of them each line resembles most."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays
from ..numerics import LinearDiscriminant
from .features import PageFeatures
from .line_discriminant import fit_line_discriminant
from .style import style_model
from .training_set import AttributedPage

_DECIMALS = 6
"""As many as a table of scores keeps, so that `scribe vote` gives what `verify` does."""


def line_vectors(features: PageFeatures) -> np.ndarray:
    """Lines x values: the style of each line of a page."""
    return features.cached(line_vectors, lambda: style_model().vectors(features.line_style.lines))


@dataclass(frozen=True, eq=False)
class HandStyles:
    """`vectors` (hands x values) has the style of all of each enrolled hand's writing together.

    The `discriminant` is for single lines. It is fitted among the hands themselves, and so sees small differences
    between colleagues that their likeness at large hides. It has no classes where the line style has no say.
    """

    vectors: np.ndarray
    discriminant: LinearDiscriminant

    def similarity(self, vectors: np.ndarray) -> np.ndarray:
        """... x hands: the cosine of each style vector with each hand's."""
        return (vectors @ self.vectors.T).astype(float).round(_DECIMALS)

    def votes(self, lines: np.ndarray) -> np.ndarray | None:
        """Lines x competing hands: log odds, up to a constant and a scale. None if the line style has no say."""
        if not self.discriminant.bias.size:
            return None
        return self.discriminant.log_odds(lines).astype(float).round(_DECIMALS)

    def to_arrays(self) -> Arrays:
        return {"vectors": self.vectors, "weights": self.discriminant.weights, "bias": self.discriminant.bias}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "HandStyles":
        return cls(arrays["vectors"], LinearDiscriminant(arrays["weights"], arrays["bias"]))


def fit_hand_styles(references: list[AttributedPage], enrolled_count: int, competing_count: int) -> HandStyles:
    """The discriminant is among the hands below `competing_count`, if they are two or more.

    Those are the enrolled hands and, after them, the scholar's own background.
    """
    stroke_sums = [
        np.sum([reference.features.line_style.whole for reference in references if reference.hand == hand], 0)
        for hand in range(enrolled_count)
    ]
    vectors = style_model().vectors(np.array(stroke_sums))
    if competing_count < 2:
        no_classes = LinearDiscriminant(np.zeros((vectors.shape[1], 0), np.float32), np.zeros(0, np.float32))
        return HandStyles(vectors, no_classes)
    competing = [reference for reference in references if reference.hand < competing_count]
    discriminant = fit_line_discriminant(
        lines=np.concatenate([line_vectors(reference.features) for reference in competing]),
        writing=np.concatenate([reference.features.line_style.writing for reference in competing]),
        hand=np.array([reference.hand for reference in competing for _ in reference.page.lines]),
        hands=competing_count,
    )
    return HandStyles(vectors, discriminant)
