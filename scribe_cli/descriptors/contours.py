"""Edge direction and hinge, after Bulacu and Schomaker (2007), for all characters of a page at once.

Both are histograms of the directions of *legs*. A leg is the straight line from a point on the outline of a stroke
to the point that lies a fixed number of pixels further along that outline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from .canvas import HALF_INK

_ROUNDING = 1e-9  # of a bin: it keeps an angle that is exactly on a boundary from falling into the bin below


@dataclass(frozen=True, eq=False)
class Contours:
    """All points on the outlines of some crops, contour after contour. Each array has an entry for each point.

    Attributes:
        crop_count: The number of crops, including any that have no outline.
        x, y: The point's place, in pixels. Only differences within one contour mean anything.
        crop: The index of its crop.
        contour_start: The index of the first point of its contour.
        contour_length: The number of points in its contour.
    """

    crop_count: int
    x: np.ndarray
    y: np.ndarray
    crop: np.ndarray
    contour_start: np.ndarray
    contour_length: np.ndarray

    def leg_directions(self, steps: int, bins: int) -> np.ndarray:
        """The direction, as one of `bins` around the circle, from each point to the one `steps` further on.

        Negative steps go backwards. A contour is closed, so a leg that passes its end goes on from its start.
        """
        start, length = self.contour_start, self.contour_length
        leg_ends = np.arange(steps, len(self.x) + steps)
        wraps = np.flatnonzero((leg_ends < start) | (leg_ends >= start + length))
        leg_ends[wraps] = start[wraps] + (leg_ends[wraps] - start[wraps]) % length[wraps]
        # A leg spans at most `reach` pixels each way, so a small table replaces an arctangent for each point. With
        # places numbered row by row at the table's width, one subtraction gives a leg's offset from the table's centre.
        reach = abs(steps)
        table = _direction_table(reach, bins)
        places = self.y * len(table) + self.x
        return table.take(places.take(leg_ends) - places + table.size // 2)

    def histograms(self, point_bins: np.ndarray, bins: int, leg: int) -> np.ndarray:
        """Crops x bins: the share of each crop's points in each bin. Contours of two legs or less are left out."""
        long_enough = self.contour_length > 2 * leg
        slots = (self.crop * bins + point_bins)[long_enough]
        counts = np.bincount(slots, minlength=self.crop_count * bins).reshape(-1, bins)
        return counts.astype(np.float32) / np.maximum(counts.sum(1, keepdims=True), 1).astype(np.float32)


@cache
def _direction_table(reach: int, bins: int) -> np.ndarray:
    """A square of the bins of all offsets up to `reach` from its centre. Bins count anticlockwise from the right."""
    dy, dx = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    return np.floor(np.arctan2(-dy, dx) / (2 * np.pi) * bins + _ROUNDING).astype(np.int16) % bins


def trace_contours(inks: Sequence[np.ndarray]) -> Contours:
    """The inner and outer contours of each crop.

    The crops are stacked in one image, with a blank pixel all round each, so that one call to OpenCV traces them all.
    """
    tops = np.cumsum([1] + [ink.shape[0] + 1 for ink in inks])
    stacked = np.zeros((tops[-1], max(ink.shape[1] for ink in inks) + 2), np.uint8)
    for top, ink in zip(tops.tolist(), inks, strict=False):
        stacked[top : top + ink.shape[0], 1 : 1 + ink.shape[1]] = ink
    contours, _ = cv2.findContours((stacked > HALF_INK).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    lengths = np.array([len(contour) for contour in contours], int)
    no_points = np.zeros((0, 1, 2), np.int32)  # gives the concatenation its shape when there is no contour
    x, y = np.concatenate([*contours, no_points]).reshape(-1, 2).T.copy()
    crop_of_row = np.repeat(np.arange(len(inks)), np.diff(tops))  # from row 1, since row 0 is blank
    return Contours(
        crop_count=len(inks),
        x=x,
        y=y,
        crop=crop_of_row[y - 1],
        contour_start=np.repeat(np.cumsum(lengths) - lengths, lengths),
        contour_length=np.repeat(lengths, lengths),
    )


def edge_direction(contours: Contours, leg: int = 5, bins: int = 12) -> np.ndarray:
    """Crops x bins: how often a leg, `leg` pixels long, lies at each angle from 0 to 180 degrees."""
    either_way = contours.leg_directions(leg, 2 * bins) % bins
    return contours.histograms(either_way, bins, leg)


def hinge(contours: Contours, leg: int = 5, bins: int = 24) -> np.ndarray:
    """Crops x (bins * (bins + 1) / 2): the joint distribution of the angles of the two legs that meet at a point.

    The pair is unordered, so 24 bins give the published 300 values.
    """
    ahead = contours.leg_directions(leg, bins)
    behind = contours.leg_directions(-leg, bins)
    low, high = np.minimum(ahead, behind), np.maximum(ahead, behind)
    place_in_triangle = high * (high + 1) // 2 + low
    return contours.histograms(place_in_triangle, bins * (bins + 1) // 2, leg)
