"""Laying the query's words on a stored page's, by iterated closest points (Besl and McKay, 1992)."""

from itertools import product

import numpy as np

from .word_boxes import CENTRE, SIZE

_REACHES = (0.5, 0.5, 0.35, 0.2)  # letter heights between paired boxes in each round: the fit spreads, then tightens
_FEWEST_PAIRS = 3  # the words of one phrase, which any hit brings together
_SAME_SIZE = 0.25  # letter heights between a word's widths or heights in two copies, which blur moves at both ends
_STIFFNESS = 4.0  # square letter heights of evidence for the pose so far, which settles a fit to words in one row
_MOST_DEVIATIONS = 2  # times the median: an edge whose shift is further than this from the usual one is a chance hit
_CELL_SIDE = 1.0  # letter heights to a cell of `WordGrid`: two words seldom have their centres in one


class WordGrid:
    """A stored page's 4 x N word `boxes`, with a table of cells that finds the one near a point without a search."""

    def __init__(self, boxes: np.ndarray) -> None:
        self.boxes = boxes
        self._corner = boxes[CENTRE].min(1, keepdims=True) - _CELL_SIDE
        # A word claims the four cells that meet nearest its centre, and then its own cell back from any neighbour.
        left, top = ((boxes[CENTRE] - self._corner) / _CELL_SIDE - 0.5).astype(int)
        self._word_in_cell = np.zeros((top.max() + 2, left.max() + 2), np.int16)
        words = np.arange(boxes.shape[1])
        for down, right in product((0, 1), repeat=2):
            self._word_in_cell[top + down, left + right] = words
        self._word_in_cell.put(self._cells(boxes), words)

    def _cells(self, boxes: np.ndarray) -> np.ndarray:
        """The flat index of the cell under each box's centre, or of the nearest cell for one outside the table."""
        column, row = ((boxes[CENTRE] - self._corner) / _CELL_SIDE).astype(int)
        return np.ravel_multi_index((row, column), self._word_in_cell.shape, mode="clip")

    def pair(self, boxes: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the `boxes` that have a stored word of their size within `reach`, and of those words."""
        # An unclaimed cell gives word 0, which the test of distance then refuses.
        nearest = self._word_in_cell.take(self._cells(boxes))
        x_gap, y_gap, width_gap, height_gap = np.abs(boxes - self.boxes.take(nearest, axis=1))
        paired = np.flatnonzero((np.maximum(x_gap, y_gap) < reach) & (np.maximum(width_gap, height_gap) < _SAME_SIZE))
        return paired, nearest[paired]


def rough_pose(source: np.ndarray, target: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The pose that takes 2 x N edges `source` to `target`, without the chance hits that fell among them.

    `scales` has the scale that each hit voted for.
    """
    scale = float(np.median(scales))
    shifts = target - scale * source
    deviations = np.abs(shifts - np.median(shifts, axis=1, keepdims=True)).max(0)
    agrees = deviations <= _MOST_DEVIATIONS * np.median(deviations)
    return _least_squares_pose(source[:, agrees], target[:, agrees], prior=scale * np.eye(2))


def refined_pose(pose: np.ndarray, query_boxes: np.ndarray, stored: WordGrid) -> np.ndarray | None:
    """The pose fitted again and again to the words that it brings together, or None if it brings too few."""
    for reach in _REACHES:
        in_query, in_stored = stored.pair(posed(query_boxes, pose), reach)
        if len(in_query) < _FEWEST_PAIRS:
            return None
        linear, _ = _linear_part_and_shift(pose)
        pose = _least_squares_pose(query_boxes[CENTRE, in_query], stored.boxes[CENTRE, in_stored], prior=linear)
    return pose


def posed(boxes: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """4 x N boxes of the query, in the stored page's letter heights and at their places on it."""
    linear, shift = _linear_part_and_shift(pose)
    return np.vstack([linear @ boxes[CENTRE] + shift, linear.diagonal()[:, None] * boxes[SIZE]])


def _linear_part_and_shift(pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return pose[:, :2], pose[:, 2:]


def _least_squares_pose(source: np.ndarray, target: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The pose that takes 2 x N points `source` to `target` with the least squared error.

    Its linear part stays at the 2 x 2 `prior` in any direction in which the points are not spread (ridge regression).
    """
    source_middle, target_middle = source.mean(1), target.mean(1)
    centred = source - source_middle[:, None]
    linear = (target @ centred.T + _STIFFNESS * prior) @ np.linalg.inv(centred @ centred.T + _STIFFNESS * np.eye(2))
    return np.column_stack([linear, target_middle - linear @ source_middle])
