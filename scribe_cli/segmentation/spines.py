"""From the reader's map of the middles of lines to a curve through each stretch of writing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..page import Zone
from .page_reader import MIDDLE_FINENESS, ReaderMaps

CLEAR_MIDDLE = 0.5
"""The probability from which the reader sees a line and does not only guess it. A crest must reach it somewhere."""

_FAINT_MIDDLE = 0.2  # the probability down to which a crest is followed, so that a worn letter does not break it
_CREST_SMOOTHING = 5  # places along the map, for the same reason
_FEWEST_CREST_PLACES = 3  # a shorter crest is noise
_SHORTEST_STRETCH = 1.0  # letter heights. A shorter one cannot hold a letter.
_CURVE_SMOOTHING = 1.5  # letter heights along the line. Less would follow single letters up and down.
_OVERSHOOT = 1.5  # letter heights by which a spine is extended past its writing, so that the last letter is whole


@dataclass(frozen=True, eq=False)
class Spine:
    """The curve through the middle of the letters of a stretch, or of a line of several stretches.

    Attributes:
        points: Rows of x, y from left to right, in the pixels of the level image.
        letter_height: In the same pixels.
        stretch_ends: For each stretch of writing along the curve, a row of its first and last x.
        interlinear: The reader's mean log odds that this is between the lines. It is minus infinity for a spine that
            was not traced on the page's maps.
        writing: The reader's mean probability that this is handwriting.
        block: The number of its column, from 0, once the page has been sorted into columns.
        zone: Its zone. Every spine is main text until it is set apart.
    """

    points: np.ndarray
    letter_height: float
    stretch_ends: np.ndarray
    interlinear: float = -np.inf
    writing: float = 1.0
    block: int = 0
    zone: Zone = "main"

    @cached_property
    def length(self) -> float:
        """The pixels of writing along the curve, without the gaps between its stretches."""
        return float(np.ptp(self.stretch_ends, axis=1).sum())

    @property
    def left(self) -> float:
        """The x of the first point."""
        return float(self.points[0, 0])

    @property
    def right(self) -> float:
        """The x of the last point."""
        return float(self.points[-1, 0])

    @property
    def centre(self) -> np.ndarray:
        """The point of the curve that is halfway across."""
        x = (self.left + self.right) / 2
        return np.array([x, self.y_at(x)])

    def ys_at(self, xs: np.ndarray) -> np.ndarray:
        """The curve's y at each x. Beyond an end it is that of the end."""
        return np.interp(xs, self.points[:, 0], self.points[:, 1])

    def y_at(self, x: float) -> float:
        """As `ys_at`, for one x."""
        return float(np.interp(x, self.points[:, 0], self.points[:, 1]))

    def between(self, left: float, right: float) -> "Spine":
        """The piece from one x to another, both of which the curve reaches."""
        xs = self.points[:, 0]
        inner_points = self.points[(xs > left) & (xs < right)]
        points = np.vstack([(left, self.y_at(left)), inner_points, (right, self.y_at(right))])
        return replace(self, points=points, stretch_ends=self.stretch_ends.clip(left, right))

    def followed_by(self, other: "Spine") -> "Spine":
        """One spine through this and through another to its right. Each counts by its length in the averages."""
        other_share = other.length / (self.length + other.length)
        return replace(
            self,
            points=np.vstack([self.points, other.points[other.points[:, 0] > self.right]]),
            letter_height=self.letter_height ** (1 - other_share) * other.letter_height**other_share,
            stretch_ends=np.vstack([self.stretch_ends, other.stretch_ends]),
            writing=(1 - other_share) * self.writing + other_share * other.writing,
            interlinear=self.interlinear if other_share < 0.5 else other.interlinear,
        )

    def extended_points(self) -> np.ndarray:
        """The points, with one more a little beyond each end, in the direction of the whole line."""
        chord = self.points[-1] - self.points[0]
        overshoot = _OVERSHOOT * self.letter_height * chord / np.hypot(*chord)
        return np.vstack([self.points[0] - overshoot, self.points, self.points[-1] + overshoot])


def one_stretch(points: np.ndarray) -> np.ndarray:
    """The `stretch_ends` of writing that runs unbroken from the first of some points to the last."""
    return np.array([[points[0, 0], points[-1, 0]]])


def smooth_curve(points: np.ndarray, weights: np.ndarray, letter_height: float) -> np.ndarray:
    """A smooth curve through weighted points in order of x, with about one point for each letter height.

    A straight line is fitted by least squares, and what it leaves over is averaged with a bell-shaped kernel.
    """
    xs, ys = points.T
    centred_xs, centred_ys = (points - weights @ points / weights.sum()).T
    # A short stretch shows its slope poorly, so a ridge penalty draws the slope towards the level.
    ridge = weights.sum() * letter_height**2 / 2
    slope = weights @ (centred_xs * centred_ys) / (weights @ (centred_xs * centred_xs) + ridge)

    curve_xs = np.linspace(xs[0], xs[-1], 2 + int(np.ptp(xs) / letter_height))
    distances = (curve_xs[:, None] - xs) / (2 * _CURVE_SMOOTHING * letter_height)
    spread = 1 + np.square(distances)
    kernel = weights / (spread * spread * spread)
    curve_ys = kernel @ (ys - slope * xs) / kernel.sum(1) + slope * curve_xs
    return np.c_[curve_xs, curve_ys]


class _Crest(NamedTuple):
    """A crest of the map of middles: one point in the map for each of its columns, and the probability there."""

    places: np.ndarray
    probabilities: np.ndarray


def _find_crests(middle: np.ndarray) -> list[_Crest]:
    """Each unbroken crest of the map of middles. A place is on a crest if neither above nor below it is higher."""
    smooth = cv2.blur(middle, (_CREST_SMOOTHING, 1))
    on_crest = (smooth >= cv2.dilate(smooth, np.ones((3, 1), np.uint8))) & (smooth > _FAINT_MIDDLE)
    _, labels = cv2.connectedComponents(on_crest.view(np.uint8))

    # Sort the places by crest, then by x, then from the likeliest. Where a crest forks, keep only the likeliest.
    ys, xs = np.nonzero(on_crest)
    order = np.lexsort((-smooth[ys, xs], xs, labels[ys, xs]))
    ys, xs = ys[order], xs[order]
    likeliest = (np.diff(xs, prepend=-1) != 0) | (np.diff(labels[ys, xs], prepend=0) != 0)
    ys, xs = ys[likeliest], xs[likeliest]

    # The centre of mass of a place and its two neighbours gives y to a fraction of a place.
    above, peak, below = (smooth[(ys + shift).clip(0, len(smooth) - 1), xs] for shift in (-1, 0, 1))
    places = np.c_[xs, ys + (below - above) / (above + peak + below)]

    starts = np.flatnonzero(np.diff(labels[ys, xs])) + 1
    crests = map(_Crest, np.split(places, starts), np.split(peak.astype(float), starts))
    return [crest for crest in crests if len(crest.places) >= _FEWEST_CREST_PLACES]


def trace_stretches(maps: ReaderMaps) -> list[Spine]:
    """A spine for every stretch of level writing, in no particular order."""
    stretches = []
    for crest in _find_crests(maps.middle):
        if crest.probabilities.max() < CLEAR_MIDDLE:
            continue
        points = maps.to_image(crest.places, MIDDLE_FINENESS)
        weights = crest.probabilities**2
        log_heights = np.log(maps.values_at(maps.letter_height, points))
        letter_height = float(np.exp(np.average(log_heights, weights=weights)))
        if np.ptp(points[:, 0]) < _SHORTEST_STRETCH * letter_height:
            continue
        stretches.append(
            Spine(
                points=smooth_curve(points, weights, letter_height),
                letter_height=letter_height,
                stretch_ends=one_stretch(points),
                interlinear=float(np.average(maps.values_at(maps.interlinear, points), weights=weights)),
                writing=float(maps.values_at(maps.writing, points).mean()),
            )
        )
    return stretches
