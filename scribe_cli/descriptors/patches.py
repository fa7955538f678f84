"""The encoder's stroke features of small patches along the strokes, whatever letter they belong to."""

from collections.abc import Sequence

import cv2
import numpy as np

from .canvas import CANVAS_SIDE, HALF_INK, ink_tone
from .encoder import encode

_GRID_STEP = 14  # pixels: with a finer grid the patches overlap more, and take longer to encode


def stroke_patches(inks: Sequence[np.ndarray], side: int, step: int = _GRID_STEP, spread: bool = False) -> np.ndarray:
    """Crops x 256: the mean stroke features of each crop's patches. With `spread`, their deviations follow: x 512.

    A patch is `side` pixels square. One is taken in each inked cell of a grid whose cells are `step` pixels square.
    """
    of_crops = (encode(_patches(ink, side, step)).stroke_features for ink in inks)
    return np.stack([np.r_[patches.mean(0), patches.std(0)] if spread else patches.mean(0) for patches in of_crops])


def _patches(ink: np.ndarray, side: int, step: int) -> np.ndarray:
    """Patches x CANVAS_SIDE x CANVAS_SIDE: one crop's patches, sized and toned as canvases are."""
    margin = side // 2
    padded = cv2.copyMakeBorder(ink, margin, margin, margin, margin, cv2.BORDER_CONSTANT).astype(np.float32)
    padded /= ink_tone(ink)
    # The margin shifts the image so that a patch's centre in the crop is its top left corner here.
    rows, columns = _patch_centres(ink, step)
    patches = (padded[top : top + side, left : left + side] for top, left in zip(rows, columns, strict=True))
    return np.stack([cv2.resize(patch, (CANVAS_SIDE, CANVAS_SIDE)) for patch in patches])


def _patch_centres(ink: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of the first inked pixel in each cell. In a pale crop the darkest pixels count as inked."""
    rows, columns = np.nonzero(ink >= min(HALF_INK, ink.max()))
    cells = rows // step * ink.shape[1] + columns // step
    _, first_in_cell = np.unique(cells, return_index=True)
    return rows[first_in_cell], columns[first_in_cell]
