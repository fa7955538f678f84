"""The pen behind some writing, from how the width of its strokes depends on their direction.

A broad nib that is held at an angle a to the line draws a stroke in direction d with the width

    hairline + breadth * |sin(d - a)|

So the widths of many straight pieces of stroke are measured, and that curve is fitted to them.
Angles are in degrees, anticlockwise from the line of writing, from 0 up to 180.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..descriptors.canvas import ink_tone

_SMOOTHING = 0.05
"""In letter heights, as are the next two. It evens out the pixels, and leaves a hairline its ridge."""
_DIRECTION_WINDOW = 0.08
_REACH_ACROSS = 0.3
"""To each side of a stroke's middle."""
_STEPS_ACROSS = 12
_FAINTEST_STROKE = 0.3
"""Of the tone of a full stroke."""
_LEAST_STRAIGHTNESS = 0.6
"""From 0 to 1. Junctions and the ends of strokes have less."""
_MOST_POINTS = 20_000
_DIRECTIONS = 12
_FEWEST_IN_A_DIRECTION = 15
_FEWEST_DIRECTIONS = 9
_STEEPEST_SLANT = 40
"""Degrees from upright. A stroke that leans further is a diagonal."""
_SLANT_WINDOW = 7
"""Degrees: about how much the uprights of one hand vary."""


class Strokes(NamedTuple):
    """Points on the middles of straight strokes: the direction at each, and the width in letter heights."""

    directions: np.ndarray
    widths: np.ndarray


class Pen(NamedTuple):
    """`contrast` is the width of its broadest stroke over that of its finest. Both are NaN if they are not shown."""

    angle: float
    contrast: float


def strokes_in(ink: np.ndarray, letter_height: float) -> Strokes:
    """From the ink of a line, whose letters are so many pixels high.

    A width is the ink summed across the stroke, which blur does not change, as it would the width of an outline.
    """
    toned = ink.astype(np.float32) / ink_tone(ink)
    smooth = cv2.GaussianBlur(toned, (0, 0), _SMOOTHING * letter_height)
    dx, dy = cv2.Scharr(smooth, -1, 1, 0), cv2.Scharr(smooth, -1, 0, 1)
    rows, columns = np.nonzero(smooth > _FAINTEST_STROKE)
    rows, columns = rows[:_MOST_POINTS], columns[:_MOST_POINTS]
    if not len(rows):
        return Strokes(np.zeros(0), np.zeros(0))
    # The structure tensor gives the direction across a stroke even at its middle, where the gradient is 0.
    xx, yy, xy = (
        cv2.GaussianBlur(product, (0, 0), _DIRECTION_WINDOW * letter_height)[rows, columns]
        for product in (dx * dx, dy * dy, dx * dy)
    )
    across = np.arctan2(2 * xy, xx - yy) / 2
    is_straight = np.hypot(2 * xy, xx - yy) > _LEAST_STRAIGHTNESS * (xx + yy)

    def sampled(image: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        x, y = columns[:, None] + np.cos(across)[:, None] * offsets, rows[:, None] + np.sin(across)[:, None] * offsets
        return cv2.remap(image, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)

    # The middle of a stroke is darker than what lies a pixel to either side.
    kept = is_straight & (sampled(smooth, np.array([-1.0, 0, 1])).argmax(1) == 1)
    if not kept.any():
        return Strokes(np.zeros(0), np.zeros(0))
    rows, columns, across = rows[kept], columns[kept], across[kept]
    step = _REACH_ACROSS / _STEPS_ACROSS
    outwards = (np.arange(_STEPS_ACROSS) + 0.5) * step * letter_height
    # Where the ink grows darker again it is a neighbouring stroke's, so each side is summed only as it falls.
    widths = sum(np.minimum.accumulate(sampled(toned, side * outwards).clip(0, 1), 1).sum(1) for side in (-1, 1)) * step
    # Rows count downwards, so an angle in the image is clockwise.
    return Strokes((90 - np.degrees(across)) % 180, np.asarray(widths))


def slant_of(lines: list[Strokes]) -> float:
    """The commonest lean of the upright strokes, in degrees to the right. NaN if they are few, or show no peak.

    A mean would be drawn towards 0 by the sides of round letters.
    """
    leans = 90 - np.concatenate([strokes.directions for strokes in lines])
    leans = leans[np.abs(leans) < _STEEPEST_SLANT + 2 * _SLANT_WINDOW]
    if len(leans) < _FEWEST_IN_A_DIRECTION:
        return np.nan
    whole_degrees, counts = np.unique(np.rint(leans), return_counts=True)
    candidates = np.linspace(-_STEEPEST_SLANT, _STEEPEST_SLANT, 20 * _STEEPEST_SLANT + 1)
    nearness = np.exp(-np.square((candidates[:, None] - whole_degrees) / _SLANT_WINDOW) / 2)
    slant = float(candidates[(nearness @ counts).argmax()])
    return slant if abs(slant) < _STEEPEST_SLANT else np.nan


def pen_of(lines: list[Strokes]) -> Pen:
    """Each direction counts alike, however many strokes take it, so that the fit does not follow the letter forms."""
    directions, widths = (np.concatenate(column) for column in zip(*lines, strict=True))
    sector = np.rint(directions * _DIRECTIONS / 180).astype(int) % _DIRECTIONS
    taken = np.flatnonzero(np.bincount(sector, minlength=_DIRECTIONS) >= _FEWEST_IN_A_DIRECTION)
    if len(taken) < _FEWEST_DIRECTIONS:
        return Pen(np.nan, np.nan)
    usual_widths = np.array([np.median(widths[sector == number]) for number in taken])
    angles = np.arange(180)
    sines = np.abs(np.sin(np.radians(taken * 180 / _DIRECTIONS - angles[:, None])))
    centred = sines - sines.mean(1, keepdims=True)
    best = int((centred @ usual_widths / np.linalg.norm(centred, axis=1)).argmax())
    breadth = centred[best] @ usual_widths / (centred[best] @ centred[best])
    hairline = max(usual_widths.mean() - breadth * sines[best].mean(), usual_widths.min() / 2)
    return Pen(float(angles[best]), float((hairline + breadth) / hairline))
