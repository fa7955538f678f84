"""An image made ready for cutting: its ink at a working size, with lines running across."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .ink import darkness, shrink, without_rules

_LARGEST_LETTER_HEIGHT, _WORKING_LETTER_HEIGHT = (
    48,
    34,
)  # pixels. Larger writing is reduced, since strips have no use for the detail.
_WIDEST_STROKE = 1.0  # letter heights. Anything broader is a stain or a hole, and counts as ground.
_CROP_PIXELS = 300_000


def no_writing() -> InputError:
    return InputError("No writing was found on this page.", "no_writing")


@dataclass(frozen=True, eq=False)
class Sheet:
    """`dark` is the image scaled by `factor` and, for a `vertical` script, turned a quarter to the left.

    `letter_height` is the letter height in the image's pixels.
    """

    dark: np.ndarray
    letter_height: float
    factor: float
    vertical: bool

    def from_image(self, points: np.ndarray) -> np.ndarray:
        points = (points + 0.5) * self.factor - 0.5
        return np.c_[points[:, 1], self.dark.shape[0] - 1 - points[:, 0]] if self.vertical else points

    def to_image(self, points: np.ndarray) -> np.ndarray:
        points = np.c_[self.dark.shape[0] - 1 - points[:, 1], points[:, 0]] if self.vertical else points
        return (points + 0.5) / self.factor - 0.5

    def from_level(self, points: np.ndarray) -> np.ndarray:
        """Points of the `level` image on the sheet."""
        return (points + 0.5) * self.factor - 0.5

    def to_level(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.factor - 0.5

    def boxes(self, extents: np.ndarray) -> np.ndarray:
        """Boxes in the image for rows of x1, y1, x2, y2, the outermost pixel centres on the sheet."""
        a, b = self.to_image(extents[:, :2]), self.to_image(extents[:, 2:])
        size = np.divide(self.dark.shape if self.vertical else self.dark.shape[::-1], self.factor).astype(int)
        low = np.floor(np.minimum(a, b)).clip(0, size - 1)
        return np.hstack([low, (np.rint(np.maximum(a, b)) + 1).clip(low + 1, size)]).astype(int)


def level(grey: np.ndarray, vertical: bool) -> np.ndarray:
    """The image with its lines running across."""
    return np.ascontiguousarray(np.rot90(grey)) if vertical else grey


def prepare(grey: np.ndarray, letter_height: float, vertical: bool) -> Sheet:
    """`grey` has dark writing on a light ground, with letters `letter_height` pixels high."""
    factor = _WORKING_LETTER_HEIGHT / letter_height if letter_height > _LARGEST_LETTER_HEIGHT else 1.0
    dark = darkness(
        level(shrink(grey, factor) if factor < 1 else grey, vertical), _WIDEST_STROKE * letter_height * factor
    )
    return Sheet(without_rules(dark) if dark.size < _CROP_PIXELS else dark, letter_height, factor, vertical)
