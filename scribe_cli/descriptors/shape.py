"""The grey shape of a character, as maps of gradient direction."""

from functools import cache

import cv2
import numpy as np

from .canvas import SIDE

DIRECTIONS = 8


@cache
def _pooling(cells: int) -> np.ndarray:
    centres = (np.arange(cells) + 0.5) * SIDE / cells - 0.5
    weights = np.exp(-0.5 * ((np.arange(SIDE) - centres[:, None]) / (0.45 * SIDE / cells)) ** 2)
    return weights.astype(np.float32)


def gradient_maps(canvases: np.ndarray, cells: int = 6) -> np.ndarray:
    """N x (8 * cells * cells): the strength of edges facing each of eight ways, around each point of a grid."""
    pool, rows = _pooling(cells), []
    for start in range(0, len(canvases), 64):  # small enough to stay in the processor's cache
        tall = canvases[start : start + 64].reshape(-1, SIDE)
        padded = np.pad(tall.reshape(-1, SIDE, SIDE), ((0, 0), (1, 1), (0, 0))).reshape(-1, SIDE)
        dx, dy = (cv2.Sobel(padded, cv2.CV_32F, *order, borderType=cv2.BORDER_CONSTANT) for order in ((1, 0), (0, 1)))
        # A gradient is split between the axis and the diagonal that enclose it.
        ax, ay = np.abs(dx), np.abs(dy)
        rising = np.maximum(np.minimum(dx, dy), 0), np.maximum(np.minimum(dx, -dy), 0)
        falling = np.maximum(-np.maximum(dx, dy), 0), np.maximum(np.minimum(-dx, dy), 0)
        axes = [np.maximum(along - across, 0) for along, across in ((dx, ay), (-dx, ay), (dy, ax), (-dy, ax))]
        planes = np.stack([plane @ pool.T for plane in (*axes, *rising, *falling)], 1)
        planes = planes.reshape(-1, SIDE + 2, DIRECTIONS * cells)[:, 1:-1]
        rows.append(np.sqrt(pool @ planes).reshape(len(planes), -1))
    maps = np.concatenate(rows)
    return maps / (np.linalg.norm(maps, axis=1, keepdims=True) + 1e-6)
