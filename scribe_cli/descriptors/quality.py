"""How well a page was photographed, measured on the ink of its lines so that crops show it too.

The shipped evidence model was fitted on these measures, so a change to any number here needs it to be fitted again.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..segmentation.characters import INK_THRESHOLD

_FEWEST_EDGE_PIXELS = 20  # with fewer, nothing is measured
_STROKE_PERCENTILE = 75  # of the inked pixels: the level of a well-inked stroke, since the paler ones lie on edges
_SLOPE_PERCENTILE = 90  # of the slopes in one direction: that of the edges that face it, since the others slope less
_SLOPE_DIRECTIONS = np.radians([0, 45, 90, 135])
_SOBEL_GAIN = 8  # what Sobel's mask gives for a slope of one level a pixel
_PALEST_HALF_TONE = 20  # of 255: anything paler is ground
_DARKEST_HALF_TONE = 0.75  # of a stroke's level: anything darker is ink
_FLAT_WITHIN = 6  # levels from a stroke's level, within which ink is of one tone
_MIDDLE_WITHIN = 3  # levels from its darkest neighbour, within which a pixel is in the middle of a stroke
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)


class Quality(NamedTuple):
    """The measures of a photograph.

    Attributes:
        blur: The log of the width of an edge, in pixels of a line's image, in the direction where it is widest.
        softness: The number of half-tone pixels for each pixel of edge.
        flatness: The share of ink that is of one tone: about 0.1 in a photograph, and over 0.5 in a bilevel scan.
        wear: How much the tone varies along the middles of strokes, as a share of it.
    """

    blur: float
    softness: float
    flatness: float
    wear: float


ORDINARY_QUALITY = Quality(blur=1.15, softness=1.15, flatness=0.1, wear=0.16)
"""The medians of the training pages, for writing that is too little to measure."""


def quality_of(image: np.ndarray) -> Quality:
    """The quality of some lines, which are side by side in `image` as `line_image` gives them."""
    inked = image > INK_THRESHOLD
    edge = inked & ~_interior(inked)
    # A crop is blank beyond a thin fringe, which would pass for a sharp edge.
    measurable_edge = edge & _interior(image > 0)
    if np.count_nonzero(measurable_edge) < _FEWEST_EDGE_PIXELS:
        return ORDINARY_QUALITY
    ink_levels = image[inked].astype(np.float32)
    stroke_level = float(np.percentile(ink_levels, _STROKE_PERCENTILE))
    edge_width = stroke_level / max(_gentlest_slope(image, measurable_edge), 1)
    half_tones = (image > _PALEST_HALF_TONE) & (image < int(_DARKEST_HALF_TONE * stroke_level))
    middles = inked & (cv2.subtract(cv2.dilate(image, _NEIGHBOURHOOD), image) <= _MIDDLE_WITHIN)
    return Quality(
        blur=float(np.log(edge_width)),
        softness=np.count_nonzero(half_tones) / np.count_nonzero(edge),
        flatness=float(np.mean(np.abs(ink_levels - stroke_level) < _FLAT_WITHIN)),
        wear=float(image[middles].std() / stroke_level),
    )


def _interior(mask: np.ndarray) -> np.ndarray:
    """The pixels of a mask whose eight neighbours are all in it too."""
    return cv2.erode(mask.view(np.uint8), _NEIGHBOURHOOD).view(bool)


def _gentlest_slope(image: np.ndarray, edge: np.ndarray) -> float:
    """The slope of the edges, in levels a pixel, in the direction in which they are least steep."""
    dx = cv2.Sobel(image, cv2.CV_16S, 1, 0)[edge] / _SOBEL_GAIN
    dy = cv2.Sobel(image, cv2.CV_16S, 0, 1)[edge] / _SOBEL_GAIN
    slopes = np.abs(np.outer(np.cos(_SLOPE_DIRECTIONS), dx) + np.outer(np.sin(_SLOPE_DIRECTIONS), dy))
    return float(np.percentile(slopes, _SLOPE_PERCENTILE, axis=1).min())
