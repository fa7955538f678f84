"""Local descriptors: the encoder's features of small patches along the strokes, whatever letter they belong to."""

from collections.abc import Sequence

import cv2
import numpy as np

from .canvas import SIDE
from .encoder import encode

_INK = 100


def _mean_code(ink: np.ndarray, side: int, step: int) -> np.ndarray:
    ys, xs = np.nonzero(ink >= min(_INK, ink.max()))
    first = np.unique(ys // step * ink.shape[1] + xs // step, return_index=True)[1]
    padded = cv2.copyMakeBorder(ink, side // 2, side // 2, side // 2, side // 2, cv2.BORDER_CONSTANT).astype(np.float32)
    padded *= np.square(padded).sum() / ((np.square(padded) * padded).sum() + 1)
    windows = (padded[y : y + side, x : x + side] for y, x in zip(ys[first], xs[first], strict=True))
    return encode(np.stack([cv2.resize(window, (SIDE, SIDE)) for window in windows]))[0].mean(0)


def stroke_patches(inks: Sequence[np.ndarray], side: int, step: int = 14) -> np.ndarray:
    """N x 256: each crop's mean over patches `side` pixels square, one in each inked square of `step`."""
    return np.stack([_mean_code(ink, side, step) for ink in inks])
