"""The line styles of enrolled hands: how like each some writing is, and which of them each line resembles most."""

from dataclasses import dataclass

import numpy as np

from .features import Described
from .line_discriminant import fit_line_discriminant
from .style import style_model
from .training_set import Arrays, Specimen


def line_vectors(described: Described) -> np.ndarray:
    """Lines x values. Every fold of an enrolment asks for them."""
    return described.kept(line_vectors, lambda: style_model().vectors(described.style.lines))


@dataclass(frozen=True, eq=False)
class HandStyles:
    """`vectors` has the style of all of each enrolled hand's writing together.

    `weights` (values x rivals) and `bias` are a linear discriminant on single lines. It is fitted among the
    hands themselves, and so sees small differences between colleagues that their likeness at large hides.
    """

    vectors: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def similarity(self, vectors: np.ndarray) -> np.ndarray:
        """... x hands."""
        return (vectors @ self.vectors.T).astype(float).round(6)

    def votes(self, lines: np.ndarray) -> np.ndarray:
        """Lines x rivals: log odds, up to a constant and a scale."""
        return (lines @ self.weights + self.bias).astype(float).round(6)

    def arrays(self) -> Arrays:
        return dict(vars(self))


def learn_styles(specimens: list[Specimen], enrolled: int, rivals: int) -> HandStyles:
    """Hands from `enrolled` up to `rivals` are the scholar's own background. A discriminant needs two `rivals`."""
    sums = [np.sum([s.described.style.whole for s in specimens if s.hand == hand], 0) for hand in range(enrolled)]
    vectors = style_model().vectors(np.array(sums))
    if rivals < 2:
        return HandStyles(vectors, np.zeros((vectors.shape[1], 0), np.float32), np.zeros(0, np.float32))
    pages = [specimen for specimen in specimens if specimen.hand < rivals]
    lines = np.concatenate([line_vectors(page.described) for page in pages])
    amounts = np.concatenate([page.described.style.writing for page in pages])
    hand = np.repeat([page.hand for page in pages], [len(page.described.page.lines) for page in pages])
    discriminant = fit_line_discriminant(lines, amounts, hand, rivals)
    return HandStyles(vectors, discriminant.weights, discriminant.bias)
