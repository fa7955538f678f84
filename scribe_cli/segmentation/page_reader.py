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
"""The letter height, in pixels, of the copy on which lines are traced. Heights from 2 to 26 can be measured."""

CELL = 4
"""The side of one cell of the maps, in pixels of that copy."""

MIDDLE_FINENESS = 2
"""The map of the middles of lines has this many places to the side of a cell."""

WRITING_BAND = 1.5
"""The thickness, in letter heights, of what counts as handwriting along a line."""

# The reader is never sure of grain and stains. It sees writing plainly if this quantile of its probability, over
# the cells that it takes for writing, is above this probability.
_PLAIN_QUANTILE = 0.75
_PLAIN_PROBABILITY = 0.9

_STRIDE = 16  # pixels: the network's coarsest grid, of which an input's sides must be multiples
_TILE = 1280  # pixels a side. A page is read in tiles to bound the memory, and one needs about 100 MB.
_TILE_CONTEXT = 96  # pixels of its surroundings that are read with a tile, so that the joins do not show
_CELL_MAPS = 6  # the network's outputs apart from the map of middles

# The network was trained on inputs that were made with these numbers, so they cannot change without it.
_GROUND_WINDOW = 33  # pixels over which the tone of the ground is averaged
_LOG_GREY = np.log(np.arange(256, dtype=np.float32) + 16)  # the offset keeps the noise of a black backdrop small
_COMPRESSION_SLOPE = 0.3  # a strong contrast grows only as its square root
_COMPRESSION_FLOOR = 0.02  # a weak contrast stays in proportion


@dataclass(frozen=True, eq=False)
class ReaderMaps:
    """What the page reader saw in an image.

    Each map is rows x columns of cells, except `middle`, which is MIDDLE_FINENESS times finer. The maps from
    `letter_height` on mean something only where there is writing.

    Attributes:
        reduced: The grey copy of the image that the reader was shown.
        reduction: The image's pixels to one pixel of `reduced`, in x and in y.
        middle: The probability that the middle of a level line passes through each place.
        writing: The probability of handwriting, at any angle.
        letter_height: In the image's pixels.
        interlinear: The log odds that the writing is between the lines.
        sideways: The log odds that it lies sideways.
        inverted: The log odds that it is upside down.
        right_to_left: The log odds that its script runs from right to left.
    """

    reduced: np.ndarray
    reduction: np.ndarray
    middle: np.ndarray
    writing: np.ndarray
    letter_height: np.ndarray
    interlinear: np.ndarray
    sideways: np.ndarray
    inverted: np.ndarray
    right_to_left: np.ndarray

    @cached_property
    def written(self) -> np.ndarray:
        """A mask of the cells that are likelier than not to hold handwriting."""
        return self.writing > 0.5

    @cached_property
    def level(self) -> np.ndarray:
        """A mask of the cells whose writing runs across the image."""
        return self.written & (self.sideways < 0)

    @cached_property
    def contrast(self) -> np.ndarray:
        """For each cell, the grey levels between the lightest and the darkest pixel nearby."""
        nearby = np.ones((2 * CELL - 1, 2 * CELL - 1), np.uint8)
        return self.sampled_in_cells(cv2.morphologyEx(self.reduced, cv2.MORPH_GRADIENT, nearby))

    @property
    def sees_writing_plainly(self) -> bool:
        """Whether the reader is sure of much of what it takes for writing."""
        if not self.written.any():
            return False
        return bool(np.quantile(self.writing[self.written], _PLAIN_QUANTILE) > _PLAIN_PROBABILITY)

    @property
    def assumed_letter_height(self) -> float:
        """The letter height, in the image's pixels, that the reduction suits."""
        return READER_LETTER_HEIGHT * float(self.reduction.mean())

    def sampled_in_cells(self, pixels: np.ndarray) -> np.ndarray:
        """A map with one pixel for each cell, from an image of the size of `reduced`."""
        return cv2.resize(pixels, self.writing.shape[::-1], interpolation=cv2.INTER_NEAREST)

    def to_image(self, places: np.ndarray, fineness: int = 1) -> np.ndarray:
        """Points in the image, for points in a map that has `fineness` places to the side of a cell."""
        return (places + 0.5) * self.reduction * CELL / fineness - 0.5

    def to_cells(self, points: np.ndarray) -> np.ndarray:
        """Points in the maps, not rounded, for points in the image."""
        return (points + 0.5) / (self.reduction * CELL) - 0.5

    def values_at(self, cell_map: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The values of a map at points in the image. A point outside the image gets that of the nearest cell."""
        last_cell = np.subtract(cell_map.shape[::-1], 1)
        columns, rows = np.rint(self.to_cells(points)).clip(0, last_cell).astype(int).T
        return cell_map[rows, columns]

    def letters_per_cell(self, mask: np.ndarray) -> np.ndarray:
        """About how many letters each cell of a mask holds, if a letter is as wide as it is high."""
        return np.square(CELL * self.reduction.mean() / self.letter_height[mask]) / WRITING_BAND

    def letter_count(self, mask: np.ndarray) -> float:
        """About how many letters the cells of a mask hold in all."""
        return float(self.letters_per_cell(mask).sum())


def reader_input(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than its surroundings, as float32, with strong contrasts compressed.

    It is a difference of logarithms, so the strength of the lighting has little effect on it.
    """
    log_grey = cv2.LUT(grey, _LOG_GREY)
    contrast = cv2.blur(log_grey, (_GROUND_WINDOW, _GROUND_WINDOW)) - log_grey
    return contrast / np.sqrt(np.abs(contrast) * _COMPRESSION_SLOPE + _COMPRESSION_FLOOR)


def _cells_covering(grey: np.ndarray) -> tuple[int, int]:
    """The rows and columns of cells that cover an image. The last of them may reach past its edges."""
    height, width = grey.shape
    return (height + CELL - 1) // CELL, (width + CELL - 1) // CELL


def _read_tile(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network's raw outputs for one tile: the map of middles, and a stack of the other maps."""
    # A blank border lets the network see where the image ends, as it did in training on crops.
    below, beside = (_STRIDE + -side % _STRIDE for side in grey.shape)
    padded = cv2.copyMakeBorder(reader_input(grey), _STRIDE, below, _STRIDE, beside, cv2.BORDER_CONSTANT)
    middle, fine_maps, coarse_maps = onnx_session("page-reader").run(None, {"ink": padded[None, None]})
    # The last three maps come with one value for every 2 x 2 cells.
    cell_maps = np.concatenate([fine_maps[0], coarse_maps[0].repeat(2, axis=1).repeat(2, axis=2)])

    rows, columns = _cells_covering(grey)
    border = _STRIDE // CELL
    middle = middle[0, 0, MIDDLE_FINENESS * border :, MIDDLE_FINENESS * border :]
    cell_maps = cell_maps[:, border:, border:]
    return middle[: MIDDLE_FINENESS * rows, : MIDDLE_FINENESS * columns], cell_maps[:, :rows, :columns]


def _paste_tile(page_map: np.ndarray, tile_map: np.ndarray, top: int, left: int, place_size: int) -> None:
    """Copy a tile's map, less its context, into the page's.

    The tile starts at pixel (`left`, `top`), and a place of either map is `place_size` pixels a side.
    """
    first_row = min(top, _TILE_CONTEXT) // place_size
    first_column = min(left, _TILE_CONTEXT) // place_size
    side = _TILE // place_size
    inner = tile_map[..., first_row : first_row + side, first_column : first_column + side]
    row, column = top // place_size, left // place_size
    height, width = inner.shape[-2:]
    page_map[..., row : row + height, column : column + width] = inner


def read_maps(grey: np.ndarray, letter_height: float) -> ReaderMaps:
    """Show the reader an image, at the reduction that suits letters `letter_height` pixels high."""
    reduced = shrink(grey, READER_LETTER_HEIGHT / letter_height)
    reduction = np.divide(grey.shape, reduced.shape)[::-1]
    rows, columns = _cells_covering(reduced)
    middle = np.zeros((MIDDLE_FINENESS * rows, MIDDLE_FINENESS * columns), np.float32)
    cell_maps = np.zeros((_CELL_MAPS, rows, columns), np.float32)

    height, width = reduced.shape
    for top, left in product(range(0, height, _TILE), range(0, width, _TILE)):
        with_context = reduced[
            max(top - _TILE_CONTEXT, 0) : top + _TILE + _TILE_CONTEXT,
            max(left - _TILE_CONTEXT, 0) : left + _TILE + _TILE_CONTEXT,
        ]
        tile_middle, tile_cell_maps = _read_tile(with_context)
        _paste_tile(middle, tile_middle, top, left, CELL // MIDDLE_FINENESS)
        _paste_tile(cell_maps, tile_cell_maps, top, left, CELL)

    writing, log_height, interlinear, sideways, inverted, right_to_left = cell_maps
    return ReaderMaps(
        reduced=reduced,
        reduction=reduction,
        middle=logistic(middle),
        writing=logistic(writing),
        letter_height=np.exp(log_height) * np.float32(READER_LETTER_HEIGHT * reduction.mean()),
        interlinear=interlinear,
        sideways=sideways,
        inverted=inverted,
        right_to_left=right_to_left,
    )
