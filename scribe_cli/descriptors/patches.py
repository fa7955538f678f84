"""Local descriptors: the encoder's features of small patches along the strokes, whatever letter they belong to."""

import cv2
import numpy as np

from .canvas import SIDE
from .code import encode

_STEP = 14  # pixels between patches
_INK = 100


def stroke_patches(ink: np.ndarray, side: int) -> np.ndarray:
    """256 values: the mean over patches `side` pixels square, one in each cell of a grid that holds ink."""
    ys, xs = np.nonzero(ink >= min(_INK, ink.max()))
    first = np.unique(ys // _STEP * ink.shape[1] + xs // _STEP, return_index=True)[1]
    padded = np.pad(ink, side // 2).astype(np.float32)
    padded *= np.square(padded).sum() / ((padded**3).sum() + 1)
    windows = (padded[y : y + side, x : x + side] for y, x in zip(ys[first], xs[first], strict=True))
    return encode(np.stack([cv2.resize(window, (SIDE, SIDE)) for window in windows]))[0].mean(0)
