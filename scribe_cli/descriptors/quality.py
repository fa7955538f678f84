"""How well a page was photographed, measured on the ink of its lines so that crops show it too."""

from typing import NamedTuple

import cv2
import numpy as np

_INK = 90  # of 255: the level at which a strip's pixel is within a stroke
_FLAT = 6  # levels of grey within which ink is of one tone
_SQUARE = np.ones((3, 3), np.uint8)
_DIRECTIONS = np.radians([0, 45, 90, 135])


class Quality(NamedTuple):
    """`blur` is the log of the width of an edge, in pixels of a line's image, in the direction where it is widest.

    `softness` is the number of half-tone pixels for each pixel of edge. `flatness` is the share of ink that is
    of one tone: about 0.1 in a photograph, and over 0.5 in a bilevel scan. `wear` is how much the tone varies
    along the middles of strokes, as a share of it.
    """

    blur: float
    softness: float
    flatness: float
    wear: float


ORDINARY = Quality(blur=1.15, softness=1.15, flatness=0.1, wear=0.16)
"""The medians of the training pages, for writing that is too little to measure."""


def quality_of(image: np.ndarray) -> Quality:
    """`image` is some lines side by side, as `line_image` gives them."""
    ink = image > _INK
    edge = ink & ~cv2.erode(ink.view(np.uint8), _SQUARE).view(bool)
    # A crop is blank beyond a thin fringe, which would pass for a sharp edge.
    measurable = edge & cv2.erode((image > 0).view(np.uint8), _SQUARE).view(bool)
    if np.count_nonzero(measurable) < 20:
        return ORDINARY
    tones = image[ink].astype(np.float32)
    tone = float(np.percentile(tones, 75))
    across, down = (cv2.Sobel(image, cv2.CV_16S, *order)[measurable] / 8 for order in ((1, 0), (0, 1)))
    slopes = np.abs(np.outer(np.cos(_DIRECTIONS), across) + np.outer(np.sin(_DIRECTIONS), down))
    middles = ink & (cv2.subtract(cv2.dilate(image, _SQUARE), image) <= 3)
    return Quality(
        blur=float(np.log(tone / max(np.percentile(slopes, 90, axis=1).min(), 1))),
        softness=np.count_nonzero((image > 20) & (image < int(0.75 * tone))) / np.count_nonzero(edge),
        flatness=float(np.mean(np.abs(tones - tone) < _FLAT)),
        wear=float(image[middles].std() / tone),
    )
