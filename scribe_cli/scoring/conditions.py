"""The conditions of some writing: all that bears on the weight of its evidence, apart from whose it is."""

import numpy as np

from ..descriptors.quality import ORDINARY_QUALITY, Quality

CONDITIONS = np.dtype(
    [
        ("writing", float),  # The amount, in letters' worth: see `amount_of_writing`.
        ("pages", float),  # The number of pages that this writing is on.
        ("letter_height", float),  # In pixels of the image.
        *((name, float) for name in Quality._fields),  # How it was photographed.
        ("joined", float),  # 1 if it was cut into joined pieces, and 0 if into letters.
        ("personal", float),  # The probability that it is a personal hand in Latin script, and not a schooled one.
        ("foreign", float),  # From 0 for Latin script, as in the training pages, to 1 for any other.
        ("novelty", float),  # How much of its style lies outside the common ways in which hands differ.
    ]
)
"""Conditions are held in numpy's structured arrays, so that many trials are decided at once, by named columns."""
CONDITION_NAMES: tuple[str, ...] = CONDITIONS.names or ()

_AMOUNTS = ("writing", "pages")
_ORDINARY_LETTER_HEIGHT = 30


def conditions_from(**values: np.ndarray | float) -> np.ndarray:
    """Conditions in the shape of `writing`. Those that are not named are 0."""
    conditions = np.zeros(np.shape(values["writing"]), CONDITIONS)
    for name, value in values.items():
        conditions[name] = value
    return conditions


def plain_conditions(writing: np.ndarray | float) -> np.ndarray:
    """For writing of which only the amount is known: one sound photograph of a schooled hand."""
    return conditions_from(
        writing=writing, pages=1, letter_height=_ORDINARY_LETTER_HEIGHT, **ORDINARY_QUALITY._asdict()
    )


def pooled_conditions(pages: np.ndarray) -> np.ndarray:
    """The conditions of several pages taken together: their amounts add up, and of the rest the median stands."""
    return conditions_from(
        **{name: pages[name].sum() if name in _AMOUNTS else np.median(pages[name]) for name in CONDITION_NAMES}
    )
