"""The style of a page's letters, as one vector. `models/letter-style.md` is the model's card.

The line style looks at pieces of strokes. This does the same with whole characters: for each of the shipped shapes,
how the page's characters of that shape depart from it, with what commonly varies damped.
"""

from functools import cache

import numpy as np

from ..numerics import unit_length
from ..shipped import shipped
from .damping import Damping

_PRIOR_CHARACTERS = 20  # a shape with few characters is drawn towards no departure, as if by this many more


@cache
def letter_damping() -> Damping:
    """The one that ships."""
    with np.load(shipped("models/letter-style.npz")) as stored:
        return Damping.from_arrays(stored)


def undamped_letters(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """From each shape's summed departures (... x shapes x values) and its number of characters, vectors of length 1."""
    means = sums / (counts[..., None] + _PRIOR_CHARACTERS)
    return unit_length(means.reshape(*counts.shape[:-1], -1).astype(np.float32, copy=False))


def letter_style(sums: np.ndarray, counts: np.ndarray, damping: Damping) -> np.ndarray:
    """The damped vector, of length 1, so that the product of two is their cosine."""
    return unit_length(damping.applied(undamped_letters(sums, counts)))
