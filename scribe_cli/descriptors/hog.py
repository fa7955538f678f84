"""Histograms of oriented gradients from several masks, after Saleem and Abdulazeez."""

import cv2
import numpy as np

_MASKS = [
    np.array(mask, np.float32)
    for mask in (
        [[0, 0, 0], [-1, 0, 1], [0, 0, 0]],
        [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],  # Sobel
        [[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]],  # Prewitt
        [[-1, 0, 0], [0, 0, 0], [0, 0, 1]],  # diagonal
    )
]


def multi_mask_hog(image: np.ndarray, cells: int = 2, bins: int = 18) -> np.ndarray:
    """4 masks x (1 + cells * cells) regions x bins: the whole image, then each cell of a grid."""
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.8)
    rows, columns = (np.arange(length) * cells // length for length in image.shape)
    cell = rows[:, None] * cells + columns
    parts = []
    for mask in _MASKS:
        dx, dy = (cv2.filter2D(smooth, -1, each) for each in (mask, np.rot90(mask, -1).copy()))
        strength, angle = cv2.cartToPolar(dx, dy)
        edge = strength > 0
        slot = cell[edge] * bins + np.rint(angle[edge] * bins / (2 * np.pi)).astype(int) % bins
        grid = np.bincount(slot, strength[edge], cells * cells * bins).reshape(-1, bins)
        regions = np.vstack([grid.sum(0), grid])
        parts.append(np.sqrt(regions / (regions.sum(1, keepdims=True) + 1e-6)))
    return np.concatenate(parts).astype(np.float32).ravel()
