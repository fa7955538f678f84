"""Edge direction and hinge, after Bulacu and Schomaker (2007), for all characters of a page at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

_INK = 100


@dataclass(frozen=True, eq=False)
class Contours:
    """Every contour point of `count` characters, with its character and the start and length of its contour."""

    count: int
    x: np.ndarray
    y: np.ndarray
    owner: np.ndarray
    start: np.ndarray
    length: np.ndarray

    def leg(self, steps: int, bins: int) -> np.ndarray:
        """The direction, in one of `bins` around the circle, from each point to the one `steps` further on."""
        other = np.arange(steps, len(self.x) + steps)
        wraps = np.flatnonzero((other < self.start) | (other >= self.start + self.length))
        other[wraps] = self.start[wraps] + (other[wraps] - self.start[wraps]) % self.length[wraps]
        reach = abs(steps)
        cell = self.y * (2 * reach + 1) + self.x
        return _direction_bins(reach, bins).take(cell.take(other) - cell + 2 * reach * (reach + 1))

    def histogram(self, cell: np.ndarray, cells: int, leg: int) -> np.ndarray:
        long = self.length > 2 * leg
        counts = np.bincount((self.owner * cells + cell)[long], minlength=self.count * cells).reshape(-1, cells)
        return counts.astype(np.float32) / np.maximum(counts.sum(1, keepdims=True), 1).astype(np.float32)


@cache
def _direction_bins(reach: int, bins: int) -> np.ndarray:
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    return np.floor(np.arctan2(-dy, dx) / (2 * np.pi) * bins + 1e-9).astype(np.int16) % bins


def trace_contours(inks: Sequence[np.ndarray]) -> Contours:
    """The inner and outer contours of each crop, traced in one call on all of them stacked."""
    tops = np.cumsum([1] + [ink.shape[0] + 1 for ink in inks])
    atlas = np.zeros((tops[-1], max(ink.shape[1] for ink in inks) + 2), np.uint8)
    for top, ink in zip(tops.tolist(), inks, strict=False):
        atlas[top : top + ink.shape[0], 1 : 1 + ink.shape[1]] = ink
    found = cv2.findContours((atlas > _INK).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    lengths = np.array([len(contour) for contour in found], int)
    x, y = np.concatenate([*found, np.zeros((0, 1, 2), np.int32)])[:, 0].T.copy()
    owner = np.repeat(np.arange(len(inks)), np.diff(tops))[y - 1]
    return Contours(
        len(inks), x, y, owner, np.repeat(np.cumsum(lengths) - lengths, lengths), np.repeat(lengths, lengths)
    )


def edge_direction(contours: Contours, leg: int = 5, bins: int = 12) -> np.ndarray:
    """N x bins: how often a contour fragment `leg` pixels long lies at each angle from 0 to 180 degrees."""
    return contours.histogram(contours.leg(leg, 2 * bins) % bins, bins, leg)


def hinge(contours: Contours, leg: int = 5, bins: int = 24) -> np.ndarray:
    """N x bins (bins + 1) / 2: the joint distribution of the angles of the two fragments that meet at a point.

    The pair is unordered, so 24 bins give the published 300 values.
    """
    ahead, behind = contours.leg(leg, bins), contours.leg(-leg, bins)
    low, high = np.minimum(ahead, behind), np.maximum(ahead, behind)
    return contours.histogram(high * (high + 1) // 2 + low, bins * (bins + 1) // 2, leg)
