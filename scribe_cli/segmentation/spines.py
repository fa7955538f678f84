"""From the reader's map of middles to a curve through each stretch of writing."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..page import Zone
from .page_reader import Maps

_FAINT, CLEAR = 0.2, 0.5  # a crest is followed while it is above the first, if it reaches the second somewhere
_SHORTEST = 1.0  # letter heights
_SMOOTHING = 1.5  # letter heights along the line. Less would follow single letters up and down.
_OVERSHOOT = 1.5  # letter heights by which a spine is drawn past its writing, so that the last letter is whole


@dataclass(frozen=True, eq=False)
class Spine:
    """`points` are rows of x, y from left to right, in the image's pixels, like the letter height `letter_height`.

    `stretches` are rows of the first and last x of the writing along it. `interlinear` is the reader's log odds,
    and `writing` its mean probability that this is handwriting.
    """

    points: np.ndarray
    letter_height: float
    stretches: np.ndarray
    interlinear: float = -np.inf
    writing: float = 1.0
    block: int = 0
    zone: Zone = "main"

    @cached_property
    def length(self) -> float:
        return float(np.ptp(self.stretches, axis=1).sum())

    @property
    def left(self) -> float:
        return float(self.points[0, 0])

    @property
    def right(self) -> float:
        return float(self.points[-1, 0])

    @property
    def centre(self) -> np.ndarray:
        x = (self.left + self.right) / 2
        return np.array([x, self.height_at(x)])

    def height_at(self, x: float) -> float:
        return float(np.interp(x, self.points[:, 0], self.points[:, 1]))

    def between(self, left: float, right: float) -> "Spine":
        """The part from one x to another, both of which it reaches."""
        inner = self.points[(self.points[:, 0] > left) & (self.points[:, 0] < right)]
        points = np.vstack([(left, self.height_at(left)), inner, (right, self.height_at(right))])
        return replace(self, points=points, stretches=self.stretches.clip(left, right))

    def followed_by(self, other: "Spine") -> "Spine":
        share = other.length / (self.length + other.length)
        return replace(
            self,
            points=np.vstack([self.points, other.points[other.points[:, 0] > self.right]]),
            letter_height=self.letter_height ** (1 - share) * other.letter_height**share,
            stretches=np.vstack([self.stretches, other.stretches]),
            writing=(1 - share) * self.writing + share * other.writing,
            interlinear=self.interlinear if share < 0.5 else other.interlinear,
        )

    def drawn_on(self) -> np.ndarray:
        """The points, carried on a little at both ends in the direction of the whole line."""
        chord = self.points[-1] - self.points[0]
        beyond = _OVERSHOOT * self.letter_height * chord / np.hypot(*chord)
        return np.vstack([self.points[0] - beyond, self.points, self.points[-1] + beyond])


def smooth_curve(points: np.ndarray, weights: np.ndarray, letter_height: float) -> np.ndarray:
    """A curve through rows of x, y that trusts the heavier ones, with a point for each letter height of its length."""
    xs = np.linspace(points[0, 0], points[-1, 0], 2 + int(np.ptp(points[:, 0]) / letter_height))
    x, y = (points - weights @ points / weights.sum()).T
    # A short stretch shows its slope poorly, so the slope is drawn towards the level.
    slope = weights @ (x * y) / (weights @ (x * x) + weights.sum() * letter_height**2 / 2)
    nearness = weights / (1 + np.square((xs[:, None] - points[:, 0]) / (2 * _SMOOTHING * letter_height))) ** 3
    return np.c_[xs, nearness @ (points[:, 1] - slope * points[:, 0]) / nearness.sum(1) + slope * xs]


def _crests(middle: np.ndarray) -> list[np.ndarray]:
    """Each unbroken crest of the map as rows of x, y and probability, with y to a fraction of a place."""
    smooth = cv2.blur(middle, (5, 1))
    on_crest = (smooth >= cv2.dilate(smooth, np.ones((3, 1), np.uint8))) & (smooth > _FAINT)
    labels = cv2.connectedComponents(on_crest.view(np.uint8))[1]
    ys, xs = np.nonzero(on_crest)
    order = np.lexsort((-smooth[ys, xs], xs, labels[ys, xs]))
    ys, xs = ys[order], xs[order]
    crest = labels[ys, xs]
    strongest = (np.diff(xs, prepend=-1) != 0) | (np.diff(crest, prepend=0) != 0)  # where a crest forks
    ys, xs, crest = ys[strongest], xs[strongest], crest[strongest]
    above, at, below = (smooth[(ys + shift).clip(0, len(smooth) - 1), xs] for shift in (-1, 0, 1))
    rows = np.c_[xs, ys + (below - above) / (above + at + below), at]
    return [run for run in np.split(rows, np.flatnonzero(np.diff(crest)) + 1) if len(run) > 2]


def trace(maps: Maps) -> list[Spine]:
    """Every stretch of level writing, in no order. A line with a wide gap in it is two of them."""
    spines = []
    for crest in _crests(maps.middle):
        if crest[:, 2].max() < CLEAR:
            continue
        points, weights = maps.to_image(crest[:, :2], fineness=2), crest[:, 2] ** 2
        letter_height = float(np.exp(np.average(np.log(maps.at(maps.height, points)), weights=weights)))
        if np.ptp(points[:, 0]) >= _SHORTEST * letter_height:
            interlinear = float(np.average(maps.at(maps.interlinear, points), weights=weights))
            curve, writing = smooth_curve(points, weights, letter_height), float(maps.at(maps.writing, points).mean())
            spines.append(Spine(curve, letter_height, points[[0, -1], 0][None], interlinear, writing))
    return spines
