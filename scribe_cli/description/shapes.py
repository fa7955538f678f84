"""How two hands shape one letter, where the difference lies in no single length or angle.

Each hand's letters are averaged into one picture. A page's letters are then sorted by which of the two pictures they
are nearer to, with that page left out of both. No part of the letter is given extra weight, so that what sorts them is
what the eye sees. The breadth of the pen is taken out first, or a heavier hand would differ in every letter.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..descriptors.canvas import CANVAS_SIDE, canvases
from ..page import Character

_PARTS = (
    *("upper left", "top", "upper right"),
    *("left", "middle", "right"),
    *("lower left", "foot", "lower right"),
)


_ENLARGEMENT = 8
"""Outlines are drawn on a finer grid than a canvas's."""


class Shaping(NamedTuple):
    """`towards_second` is 0 for a character like the first hand's average, and 1 for one like the second's.

    `averages` are the two hands' average letters, as masks that hold equally much ink. `parting` is the furthest that
    either strays from the other, as a share of the letter's longer side. It does so in the `part` of the letter of this
    name, and there it is the second hand that `reaches_further`, or else the first.
    """

    towards_second: dict[Character, float]
    averages: tuple[np.ndarray, np.ndarray]
    parting: float
    part: str
    reaches_further: bool


def _at_one_weight(pictures: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """Characters x pixels, less what goes with more ink within either hand."""
    mass = pictures.sum(1)
    excess = mass - np.where(hand, mass[hand].mean(), mass[~hand].mean())
    with_mass = excess @ pictures / max(excess @ excess, 1e-9)
    return pictures - np.outer(mass - mass.mean(), with_mass)


def _masks(means: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two mean canvases, enlarged and cut at the levels that leave both with the ink that they have on average."""
    side = _ENLARGEMENT * CANVAS_SIDE
    enlarged = [
        cv2.resize(mean.reshape(CANVAS_SIDE, -1), (side, side), interpolation=cv2.INTER_CUBIC) for mean in means
    ]
    first, second = (picture > np.quantile(picture, 1 - np.clip(means.mean(), 0.01, 0.99)) for picture in enlarged)
    return first, second


def _greatest_parting(first: np.ndarray, second: np.ndarray) -> tuple[float, str, bool]:
    """The last three fields of a Shaping."""
    beyond = np.array(
        [
            own * cv2.distanceTransform((~other).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
            for own, other in ((first, second), (second, first))
        ]
    )
    hand, row, column = np.unravel_index(beyond.argmax(), beyond.shape)
    left, top, width, height = cv2.boundingRect((first | second).astype(np.uint8))
    if not beyond.any():
        return 0, _PARTS[len(_PARTS) // 2], False
    part = 3 * (3 * (row - top) // height) + 3 * (column - left) // width
    return float(beyond.max()) / max(width, height), _PARTS[part], bool(hand)


def shaping_of(first: list[list[Character]], second: list[list[Character]]) -> Shaping | None:
    """From each hand's characters, page by page. None unless both have the letter on two pages."""
    pages = [(is_second, page) for is_second, hand in ((False, first), (True, second)) for page in hand if page]
    if min(sum(map(bool, hand)) for hand in (first, second)) < 2:
        return None
    characters = [character for _, page in pages for character in page]
    sizes = [len(page) for _, page in pages]
    hand, page_of = np.repeat([is_second for is_second, _ in pages], sizes), np.repeat(range(len(pages)), sizes)
    pictures = canvases([character.ink for character in characters]).reshape(len(characters), -1)
    averages = _masks(np.array([pictures[~hand].mean(0), pictures[hand].mean(0)]))
    pictures = _at_one_weight(pictures, hand)

    sums, counts = np.array([pictures[~hand].sum(0), pictures[hand].sum(0)]), np.bincount(hand)
    towards_second = np.zeros(len(characters))
    for number, (is_second, _) in enumerate(pages):
        own, is_its_hand = pictures[page_of == number], np.arange(2) == is_second
        one, other = (sums - np.outer(is_its_hand, own.sum(0))) / (counts - is_its_hand * len(own))[:, None]
        towards_second[page_of == number] = (own - one) @ (other - one) / max((other - one) @ (other - one), 1e-9)
    return Shaping(dict(zip(characters, towards_second.tolist(), strict=True)), averages, *_greatest_parting(*averages))
