"""How two hands shape one letter, where the difference lies in no single length or angle.

Each hand's letters are averaged into one picture. A page's letters are then sorted by which of the two pictures they
are nearer to, with that page left out of both. No part of the letter is given extra weight, so that what sorts them is
what the eye sees. The breadth of the pen is taken out first, or a heavier hand would differ in every letter.
"""

from typing import NamedTuple

import numpy as np

from ..descriptors.canvas import CANVAS_SIDE, canvases
from ..page import Character

_PARTS = (
    *("upper left", "top", "upper right"),
    *("left", "middle", "right"),
    *("lower left", "foot", "lower right"),
)


class Shaping(NamedTuple):
    """`towards_second` is 0 for a character like the first hand's mean, and 1 for one like the second's.

    `more` and `less` name the parts of the letter where the second hand puts most ink beyond the first, and least.
    """

    towards_second: dict[Character, float]
    more: str
    less: str


def _at_one_weight(pictures: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """Characters x pixels, less what goes with more ink within either hand."""
    mass = pictures.sum(1)
    excess = mass - np.where(hand, mass[hand].mean(), mass[~hand].mean())
    with_mass = excess @ pictures / max(excess @ excess, 1e-9)
    return pictures - np.outer(mass - mass.mean(), with_mass)


def _parts_that_differ(difference: np.ndarray, mean: np.ndarray) -> tuple[str, str]:
    """The ninths of the letter in which the `difference` is highest and lowest."""
    difference, inked = difference.reshape(CANVAS_SIDE, -1), mean.reshape(CANVAS_SIDE, -1) > mean.max() / 4

    def third(is_inked: np.ndarray) -> np.ndarray:
        first, last = np.flatnonzero(is_inked)[[0, -1]]
        return (3 * (np.arange(CANVAS_SIDE) - first) // (last - first + 1)).clip(0, 2)

    part = (3 * third(inked.any(1))[:, None] + third(inked.any(0))).ravel()
    excess = np.bincount(part, (difference * np.abs(difference)).ravel(), len(_PARTS))
    return _PARTS[excess.argmax()], _PARTS[excess.argmin()]


def shaping_of(first: list[list[Character]], second: list[list[Character]]) -> Shaping | None:
    """From each hand's characters, page by page. None unless both have the letter on two pages."""
    pages = [(is_second, page) for is_second, hand in ((False, first), (True, second)) for page in hand if page]
    if min(sum(map(bool, hand)) for hand in (first, second)) < 2:
        return None
    characters = [character for _, page in pages for character in page]
    sizes = [len(page) for _, page in pages]
    hand, page_of = np.repeat([is_second for is_second, _ in pages], sizes), np.repeat(range(len(pages)), sizes)
    pictures = canvases([character.ink for character in characters]).reshape(len(characters), -1)
    mean, pictures = pictures.mean(0), _at_one_weight(pictures, hand)

    sums, counts = np.array([pictures[~hand].sum(0), pictures[hand].sum(0)]), np.bincount(hand)
    towards_second = np.zeros(len(characters))
    for number, (is_second, _) in enumerate(pages):
        own, is_its_hand = pictures[page_of == number], np.arange(2) == is_second
        one, other = (sums - np.outer(is_its_hand, own.sum(0))) / (counts - is_its_hand * len(own))[:, None]
        towards_second[page_of == number] = (own - one) @ (other - one) / max((other - one) @ (other - one), 1e-9)
    more, less = _parts_that_differ(sums[1] / counts[1] - sums[0] / counts[0], mean)
    return Shaping(dict(zip(characters, towards_second.tolist(), strict=True)), more, less)
