"""The grey shape of a character, as maps of gradient direction.

Each pixel's gradient is split between the two nearest of eight directions, which gives a plane for each direction.
The planes are then pooled around the points of a coarse grid, so that a stroke may move a little and be described
much the same.
"""

from functools import cache

import numpy as np

from .canvas import CANVAS_SIDE

_DIRECTIONS = 8  # four along the axes, and then four along the diagonals
_POOLING_SPREAD = 0.45  # the standard deviation of a grid point's weights, in cells, so that neighbours overlap
_CANVASES_AT_ONCE = 32  # few enough for their planes to stay in the processor's cache
_NEGLIGIBLE_LENGTH = 1e-6  # keeps a blank canvas from dividing by zero


def gradient_maps(canvases: np.ndarray, cells: int = 6) -> np.ndarray:
    """N x (cells * 8 * cells): the strength of the edges that face each of eight ways, around each point of a grid.

    `canvases` is N x side x side. A row of the result is ordered by grid row, direction and grid column.
    It holds the square roots of the strengths, scaled to a length of 1.
    """
    weights = _pooling_weights(cells)
    batches = []
    for start in range(0, len(canvases), _CANVASES_AT_ONCE):
        dx, dy = _sobel(canvases[start : start + _CANVASES_AT_ONCE])
        batches.append(_pooled(_direction_planes(dx, dy), weights))
    pooled = np.concatenate(batches, axis=3)
    maps = np.sqrt(pooled.transpose(3, 1, 0, 2).reshape(len(canvases), -1))
    return maps / (np.linalg.norm(maps, axis=1, keepdims=True) + _NEGLIGIBLE_LENGTH)


def _sobel(canvases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sobel's gradients to the right and downwards, each CANVAS_SIDE x CANVAS_SIDE x N.

    The canvases are the last axis from here on, so that every step works on long rows of memory.
    """
    padded = np.zeros((CANVAS_SIDE + 2, CANVAS_SIDE + 2, len(canvases)), np.float32)
    padded[1:-1, 1:-1] = canvases.transpose(1, 2, 0)
    # Sobel's two masks are the sum and the difference of the two diagonal differences of sums over 2 x 2 pixels.
    pairs = padded[1:] + padded[:-1]
    squares = pairs[:, 1:] + pairs[:, :-1]
    down_right = squares[1:, 1:] - squares[:-1, :-1]
    up_right = squares[:-1, 1:] - squares[1:, :-1]
    return down_right + up_right, down_right - up_right


def _direction_planes(dx: np.ndarray, dy: np.ndarray) -> np.ndarray:
    """Directions x side x side x N: each gradient, split between the axis and the diagonal that enclose it.

    The diagonal gets the size of the smaller component, and the axis what the larger one has over it.
    """
    right, left, down, up = dx, -dx, dy, -dy
    horizontal, vertical = np.abs(dx), np.abs(dy)
    planes = np.empty((_DIRECTIONS, *dx.shape), np.float32)
    axes = (right, vertical), (left, vertical), (down, horizontal), (up, horizontal)
    for plane, (along, across) in zip(planes[: len(axes)], axes, strict=True):
        np.subtract(along, across, out=plane)
    diagonals = (right, down), (right, up), (left, up), (left, down)
    for plane, components in zip(planes[len(axes) :], diagonals, strict=True):
        np.minimum(*components, out=plane)
    # A direction that does not enclose the gradient has come out negative.
    return np.maximum(planes, np.zeros_like(dx), out=planes)


@cache
def _pooling_weights(cells: int) -> np.ndarray:
    """Cells x CANVAS_SIDE: the Gaussian weight of each pixel for each grid point, along one axis."""
    centres = (np.arange(cells) + 0.5) * CANVAS_SIDE / cells - 0.5
    weights = np.exp(
        -0.5 * ((np.arange(CANVAS_SIDE) - centres[:, None]) / (_POOLING_SPREAD * CANVAS_SIDE / cells)) ** 2
    )
    return weights.astype(np.float32)


def _pooled(planes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Directions x cells x cells x N: the planes, pooled over their rows and then over their columns."""
    rows_pooled = weights @ planes.reshape(_DIRECTIONS, CANVAS_SIDE, -1)
    return weights @ rows_pooled.reshape(_DIRECTIONS, len(weights), CANVAS_SIDE, -1)
