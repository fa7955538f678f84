"""The sheet: a page's ink at a working size, with its lines running across."""

from dataclasses import dataclass

import numpy as np

from .ink import darkness_of, shrink, without_ruled_lines

_LARGEST_LETTER_HEIGHT = 48  # pixels. Larger writing is reduced, since strips have no use for the detail.
_REDUCED_LETTER_HEIGHT = 34  # pixels: what such writing is reduced to
_WIDEST_STROKE = 1.0  # letter heights. Anything broader is a stain or a hole, and counts as ground.
_LARGEST_CROP = 300_000  # pixels. On a smaller sheet a ruled line could outweigh the writing, and so is erased.


@dataclass(frozen=True, eq=False)
class InkSheet:
    """The darkness of a page, and the ways between its pixels and those of the upright and the level image.

    Attributes:
        darkness: Rows x columns of uint8.
        letter_height: The page's, in the image's pixels.
        factor: The sheet's pixels to one of the image's. It is at most 1.
        vertical: Whether the script runs downwards, so that the sheet was turned a quarter to the left.
    """

    darkness: np.ndarray
    letter_height: float
    factor: float
    vertical: bool

    @property
    def scaled_letter_height(self) -> float:
        """The page's letter height in the sheet's pixels."""
        return self.letter_height * self.factor

    def from_level(self, points: np.ndarray) -> np.ndarray:
        """Points on the sheet, for points in the level image."""
        return (points + 0.5) * self.factor - 0.5

    def to_level(self, points: np.ndarray) -> np.ndarray:
        """Points in the level image, for points on the sheet."""
        return (points + 0.5) / self.factor - 0.5

    def from_image(self, points: np.ndarray) -> np.ndarray:
        """Points on the sheet, for points in the upright image."""
        scaled = self.from_level(points)
        if not self.vertical:
            return scaled
        x, y = scaled.T
        return np.c_[y, len(self.darkness) - 1 - x]

    def to_image(self, points: np.ndarray) -> np.ndarray:
        """Points in the upright image, for points on the sheet."""
        if self.vertical:
            x, y = points.T
            points = np.c_[len(self.darkness) - 1 - y, x]
        return self.to_level(points)

    def boxes(self, extents: np.ndarray) -> np.ndarray:
        """Boxes in the upright image, each at least one pixel a side.

        `extents` are rows of x1, y1, x2, y2: the centres of the outermost pixels on the sheet.
        """
        corner = self.to_image(extents[:, :2])
        opposite = self.to_image(extents[:, 2:])
        height, width = self.darkness.shape
        image_size = np.divide((height, width) if self.vertical else (width, height), self.factor).astype(int)
        top_left = np.floor(np.minimum(corner, opposite)).clip(0, image_size - 1)
        bottom_right = (np.rint(np.maximum(corner, opposite)) + 1).clip(top_left + 1, image_size)
        return np.hstack([top_left, bottom_right]).astype(int)


def level_image(upright: np.ndarray, vertical: bool) -> np.ndarray:
    """An upright image with its lines running across."""
    return np.ascontiguousarray(np.rot90(upright)) if vertical else upright


def ink_sheet_of(upright: np.ndarray, letter_height: float, vertical: bool) -> InkSheet:
    """The sheet of a grey image that has dark writing on a light ground, in letters `letter_height` pixels high."""
    factor = 1.0
    if letter_height > _LARGEST_LETTER_HEIGHT:
        factor = _REDUCED_LETTER_HEIGHT / letter_height
        upright = shrink(upright, factor)
    darkness = darkness_of(level_image(upright, vertical), _WIDEST_STROKE * letter_height * factor)
    if darkness.size < _LARGEST_CROP:
        darkness = without_ruled_lines(darkness)
    return InkSheet(darkness, letter_height, factor, vertical)
