"""The grey shape of a character, as maps of gradient direction."""

from functools import cache

import numpy as np

from .canvas import SIDE

DIRECTIONS = 8
_AT_ONCE = 32  # characters, whose planes stay in the processor's cache


@cache
def _pooling(cells: int) -> np.ndarray:
    centres = (np.arange(cells) + 0.5) * SIDE / cells - 0.5
    weights = np.exp(-0.5 * ((np.arange(SIDE) - centres[:, None]) / (0.45 * SIDE / cells)) ** 2)
    return weights.astype(np.float32)


def _pooled_planes(canvases: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """Directions x cells x cells x N. Characters are the last axis, so that every step runs over long rows."""
    padded = np.zeros((SIDE + 2, SIDE + 2, len(canvases)), np.float32)
    padded[1:-1, 1:-1] = canvases.transpose(1, 2, 0)
    # Sobel's masks are the differences of sums over 2 x 2 pixels, summed again.
    pairs = padded[1:] + padded[:-1]
    squares = pairs[:, 1:] + pairs[:, :-1]
    falling, rising = squares[1:, 1:] - squares[:-1, :-1], squares[:-1, 1:] - squares[1:, :-1]
    dx, dy = falling + rising, falling - rising
    # A gradient is split between the axis and the diagonal that enclose it.
    left, up, ax, ay = -dx, -dy, np.abs(dx), np.abs(dy)
    planes = np.empty((DIRECTIONS, *dx.shape), np.float32)
    for plane, (along, across) in zip(planes[:4], ((dx, ay), (left, ay), (dy, ax), (up, ax)), strict=True):
        np.subtract(along, across, out=plane)
    for plane, sides in zip(planes[4:], ((dx, dy), (dx, up), (left, up), (left, dy)), strict=True):
        np.minimum(*sides, out=plane)
    np.maximum(planes, np.zeros_like(dx), out=planes)
    return pool @ (pool @ planes.reshape(DIRECTIONS, SIDE, -1)).reshape(DIRECTIONS, len(pool), SIDE, -1)


def gradient_maps(canvases: np.ndarray, cells: int = 6) -> np.ndarray:
    """N x (8 * cells * cells): the strength of edges facing each of eight ways, around each point of a grid."""
    parts = [_pooled_planes(canvases[n : n + _AT_ONCE], _pooling(cells)) for n in range(0, len(canvases), _AT_ONCE)]
    maps = np.sqrt(np.concatenate(parts, 3).transpose(3, 1, 0, 2).reshape(len(canvases), -1))
    return maps / (np.linalg.norm(maps, axis=1, keepdims=True) + 1e-6)
