"""Histograms of oriented gradients from several masks, after Saleem and Abdulazeez."""

import cv2
import numpy as np

_MASKS = np.array(
    [
        [[0, 0, 0], [-1, 0, 1], [0, 0, 0]],  # central difference
        [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],  # Sobel
        [[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]],  # Prewitt
        [[-1, 0, 0], [0, 0, 0], [0, 0, 1]],  # diagonal
    ],
    np.float32,
)
"""Each gives one component of a gradient, and after a quarter turn the other."""

_SMOOTHING = 0.8  # pixels: without it, the edges of a bilevel image would have only a few directions
_NEGLIGIBLE_STRENGTH = 1e-6  # keeps a blank region from dividing by zero


def multi_mask_hog(image: np.ndarray, cells: int = 2, bins: int = 18) -> np.ndarray:
    """The histograms of an image's gradient directions, as one row of 4 masks x (1 + cells * cells) regions x bins.

    The regions are the whole image, and then each cell of a grid. The bins go round the full circle. A value is the
    square root of a bin's share of the gradient strength in its region.
    """
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), _SMOOTHING)
    cell_rows, cell_columns = (np.arange(length) * cells // length for length in image.shape)
    cell_of_pixel = cell_rows[:, None] * cells + cell_columns
    histograms = []
    for mask in _MASKS:
        dx = cv2.filter2D(smooth, -1, mask)
        dy = cv2.filter2D(smooth, -1, np.rot90(mask, -1).copy())
        strength, angle = cv2.cartToPolar(dx, dy)
        on_edge = strength > 0
        direction = np.rint(angle[on_edge] * bins / (2 * np.pi)).astype(int) % bins
        slots = cell_of_pixel[on_edge] * bins + direction
        by_cell = np.bincount(slots, weights=strength[on_edge], minlength=cells * cells * bins).reshape(-1, bins)
        by_region = np.vstack([by_cell.sum(0), by_cell])
        histograms.append(np.sqrt(by_region / (by_region.sum(1, keepdims=True) + _NEGLIGIBLE_STRENGTH)))
    return np.concatenate(histograms).astype(np.float32).ravel()
