"""Crops put together, or brought from their many sizes onto square canvases of one size."""

from collections.abc import Sequence
from operator import itemgetter

import cv2
import numpy as np

from ..page import Character
from ..segmentation.strips import FULL_INK

CANVAS_SIDE = 32
"""The side of a canvas, in pixels. The shipped encoder was trained at this size."""

FRINGE = 1
"""The pixels by which a crop reaches beyond its strokes on each side. A joined script's crops have twice this."""

HALF_INK = FULL_INK // 2
"""The level at which the outline of a stroke is drawn: half way from the ground to a well-inked stroke."""

# Ink is scaled to this radius of gyration, as a share of the canvas's side. With more, long strokes run off the canvas,
# and with less, detail is lost.
_RADIUS = 0.256
_LEAST_RADIUS = 3  # pixels: smaller ink is scaled as if it had this radius, so that a dot does not fill the canvas
_SMOOTH_BELOW_SCALE = 0.7  # a crop that shrinks to this or less is blurred first, or thin strokes would be skipped
_SMOOTHING = 0.4  # the standard deviation of that blur, in pixels of the canvas
_ROOM_FOR_BLUR = 2  # pixels added below and to the right of the crop, where they do not move its centre
_moments = itemgetter("m00", "m10", "m01", "mu20", "mu02")


def canvases(inks: Sequence[np.ndarray], side: int = CANVAS_SIDE) -> np.ndarray:
    """N x side x side, as float32: each crop centred, sized and toned by its own ink alone.

    The ground is 0, and the middle of a stroke is near 1. A crop with no ink gives a blank canvas.
    """
    mass, sum_x, sum_y, spread_x, spread_y = np.array([_moments(cv2.moments(ink)) for ink in inks]).reshape(-1, 5).T
    mass = mass.clip(1)  # A blank crop stays blank wherever it is put.
    scales = _RADIUS * side / np.sqrt(np.maximum((spread_x + spread_y) / mass, _LEAST_RADIUS**2))
    transforms = np.zeros((len(inks), 2, 3))
    transforms[:, 0, 0] = transforms[:, 1, 1] = scales
    transforms[:, :, 2] = (side - 1) / 2 - scales[:, None] * (np.c_[sum_x, sum_y] / mass[:, None])

    drawn = np.zeros((len(inks), side, side), np.uint8)
    for ink, scale, transform, canvas in zip(inks, scales.tolist(), transforms, drawn, strict=True):
        if scale <= _SMOOTH_BELOW_SCALE:
            ink = cv2.copyMakeBorder(ink, 0, _ROOM_FOR_BLUR, 0, _ROOM_FOR_BLUR, cv2.BORDER_CONSTANT)
            ink = cv2.GaussianBlur(ink, (0, 0), _SMOOTHING / scale)
        cv2.warpAffine(ink, transform, (side, side), canvas)
    toned = drawn.astype(np.float32)
    toned /= ink_tone(toned)[:, None, None]
    return toned


def ink_tone(ink: np.ndarray) -> np.ndarray:
    """The level, up to 255, of the middle of the strokes in one image or in each of a stack of them.

    It is the mean of the pixels, each weighted by its own square: sum(x^3) / sum(x^2). The ground and the pale edges
    of strokes therefore hardly count, and no threshold is needed. `ink` is ... x height x width, and the result is
    float32 without those two axes. It is at least 1, so that even a blank image can be divided by it.
    """
    *stack_shape, height, width = ink.shape
    pixels = ink.reshape(*stack_shape, height * width).astype(np.float32, copy=False)
    cubes = np.einsum("...k,...k,...k->...", pixels, pixels, pixels)
    squares = np.vecdot(pixels, pixels)
    return np.maximum(cubes / (squares + 1), 1)  # the added 1 keeps a blank image from dividing by zero


def compose(characters: Sequence[Character]) -> tuple[np.ndarray, tuple[int, int]]:
    """The ink of characters of one line, put back together, and the x and y of its top left corner in that line."""
    left = min(character.origin[0] for character in characters)
    top = min(character.origin[1] for character in characters)
    right = max(character.origin[0] + character.ink.shape[1] for character in characters)
    bottom = max(character.origin[1] + character.ink.shape[0] for character in characters)
    ink = np.zeros((bottom - top, right - left), np.uint8)
    for character in characters:
        x, y = character.origin
        height, width = character.ink.shape
        place = ink[y - top : y - top + height, x - left : x - left + width]
        np.maximum(place, character.ink, out=place)
    return ink, (left, top)


def letterbox(ink: np.ndarray, height: int, width: int) -> np.ndarray:
    """The ink as large as fits, undistorted, in the middle of a blank image of this height and width."""
    scale = min(height / ink.shape[0], width / ink.shape[1])
    ink_height, ink_width = (max(1, int(length * scale)) for length in ink.shape)
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    resized = cv2.resize(ink, (ink_width, ink_height), interpolation=interpolation)
    top, left = (height - ink_height) // 2, (width - ink_width) // 2
    return np.pad(resized, ((top, height - ink_height - top), (left, width - ink_width - left)))
