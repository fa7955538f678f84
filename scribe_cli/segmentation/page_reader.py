"""The page reader: a small network that says, for each place on a page, what handwriting is there.

It knows no hand and names no letter. `models/page-reader.md` says what it learnt from.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from ..numerics import logistic
from ..shipped import onnx_session
from .ink import shrink

READER_LETTER_HEIGHT = 8
"""Pixels to a letter's height in the copy on which lines are traced. Heights from 2 to 26 can be measured."""

CELL = 4
"""Pixels of that copy to one cell of the maps. The map of middles is twice as fine."""

WRITING_BAND = 1.5
"""The thickness, in letter heights, of what counts as handwriting along a line."""

_PLAIN = 0.9
_STRIDE = 16  # the network's coarsest grid, of which an input's sides must be multiples
_TILE, _CONTEXT = 1280, 96  # pixels. A tile is read with this much of its surroundings, and needs about 100 MB.
_GROUND_REACH = 33  # pixels over which the tone of the ground is taken
_LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 16)  # the offset keeps the noise of a black backdrop small


@dataclass(frozen=True, eq=False)
class Maps:
    """What the reader saw in `reduced`, a copy of an image in which a pixel is `step` (x, y) of the image's.

    `middle` is the probability that the middle of a level line passes through each place, and `writing` that there is
    handwriting at any angle. The rest mean something only where there is: the letter height in the image's pixels,
    and the log odds that the writing is between the lines, lies sideways, is upside down, and runs right to left.
    """

    reduced: np.ndarray
    step: np.ndarray
    middle: np.ndarray
    writing: np.ndarray
    height: np.ndarray
    interlinear: np.ndarray
    sideways: np.ndarray
    inverted: np.ndarray
    right_to_left: np.ndarray

    @cached_property
    def written(self) -> np.ndarray:
        return self.writing > 0.5

    @cached_property
    def level(self) -> np.ndarray:
        """The cells of writing that runs across the image."""
        return self.written & (self.sideways < 0)

    @cached_property
    def contrast(self) -> np.ndarray:
        """In each cell, the grey levels between the lightest and the darkest pixel nearby."""
        ranges = cv2.morphologyEx(self.reduced, cv2.MORPH_GRADIENT, np.ones((2 * CELL - 1,) * 2, np.uint8))
        return cv2.resize(ranges, self.writing.shape[::-1], interpolation=cv2.INTER_NEAREST)

    @property
    def sees_plainly(self) -> bool:
        """Whether the reader is sure of much of what it takes for writing. Of grain and stains it never is."""
        return bool(self.written.any() and np.quantile(self.writing[self.written], 0.75) > _PLAIN)

    @property
    def height_read_at(self) -> float:
        """The letter height, in the image's pixels, that the reduction suits."""
        return READER_LETTER_HEIGHT * float(self.step.mean())

    def to_image(self, cells: np.ndarray, fineness: int = 1) -> np.ndarray:
        """Rows of x, y in the image, for places in a map that has `fineness` places to a cell."""
        return (cells + 0.5) * self.step * CELL / fineness - 0.5

    def to_cells(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / (self.step * CELL) - 0.5

    def at(self, plane: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The values of one of the maps at rows of x, y in the image."""
        columns, rows = np.rint(self.to_cells(points)).clip(0, np.subtract(plane.shape[::-1], 1)).astype(int).T
        return plane[rows, columns]

    def letters_in_each(self, cells: np.ndarray) -> np.ndarray:
        """The length of line in each of these cells, in letter heights, which is about its number of letters."""
        return np.square(CELL * self.step.mean() / self.height[cells]) / WRITING_BAND

    def letters(self, cells: np.ndarray) -> float:
        return float(self.letters_in_each(cells).sum())


def as_input(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than its surroundings, whatever the lighting, with strong contrasts compressed."""
    logarithm = cv2.LUT(grey, _LOG_GREY)
    contrast = cv2.blur(logarithm, (_GROUND_REACH, _GROUND_REACH)) - logarithm
    return contrast / np.sqrt(np.abs(contrast) * 0.3 + 0.02)


def _read_tile(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log odds of a middle, and the other six planes, with cells that reach just past the tile's edges."""
    rows, columns = -(-np.array(grey.shape) // CELL)
    # A blank border lets the network see where the image ends, as it did in training on crops.
    below, beside = (_STRIDE + -side % _STRIDE for side in grey.shape)
    padded = cv2.copyMakeBorder(as_input(grey), _STRIDE, below, _STRIDE, beside, cv2.BORDER_CONSTANT)
    middle, fine, coarse = (each[0] for each in onnx_session("page-reader").run(None, {"ink": padded[None, None]}))
    planes, border = np.concatenate([fine, coarse.repeat(2, 1).repeat(2, 2)]), _STRIDE // CELL
    return middle[0, 2 * border :, 2 * border :][: 2 * rows, : 2 * columns], planes[:, border:, border:][
        :, :rows, :columns
    ]


def read_maps(grey: np.ndarray, letter_height: float) -> Maps:
    """Read an image at the reduction that suits letters `letter_height` pixels high, in tiles."""
    reduced = shrink(grey, READER_LETTER_HEIGHT / letter_height)
    step, cells = np.divide(grey.shape, reduced.shape)[::-1], -(-np.array(reduced.shape) // CELL)
    middle, planes = np.zeros(2 * cells, np.float32), np.zeros((6, *cells), np.float32)
    for top, left in product(*(range(0, side, _TILE) for side in reduced.shape)):
        y, x = max(top - _CONTEXT, 0), max(left - _CONTEXT, 0)
        tile = _read_tile(reduced[y : top + _TILE + _CONTEXT, x : left + _TILE + _CONTEXT])
        for whole, part, size in zip((middle, planes), tile, (CELL // 2, CELL), strict=True):
            own = part[..., (top - y) // size :, (left - x) // size :][..., : _TILE // size, : _TILE // size]
            whole[..., top // size :, left // size :][..., : own.shape[-2], : own.shape[-1]] = own
    writing, log_height, *log_odds = planes
    height = np.exp(log_height) * np.float32(READER_LETTER_HEIGHT * step.mean())
    return Maps(reduced, step, logistic(middle), logistic(writing), height, *log_odds)
