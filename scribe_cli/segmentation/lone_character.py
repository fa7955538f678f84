"""Segment an image that is one character: a crop that a scholar cut."""

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Character, Cutting, Doubt, Line, Script, Word
from .ink import dark_on_light, darkness_of, find_blots, ink_threshold, shrink, usual_blot_height
from .outcome import Segmentation
from .refusals import no_writing
from .strips import FULL_INK

# Telling such an image.
_LONGEST_SIDE = 800  # pixels. A larger image is taken for a page.
_WIDEST_SHAPE = 1.35  # times its height. A wider image is taken for a word.
_LEAST_FILLED = 0.45  # of the image's height. Lower blots leave room for more than one line.

# Finding its ink.
_WORKING_SIDE = 120  # pixels. A larger image is reduced to this, which is still finer than the crop will be.
_WIDEST_STROKE = 0.5  # of the image's longer side
_LEAST_INK = 12  # pixels, in the largest blot. Less is a speck.
_CENTRAL = (0.33, 0.4)  # of the width and the height, from the middle. A blot centred further out is a neighbour's.
_SMALLEST_DETACHED = 0.05  # of the largest blot's area. A smaller blot is a speck and no detached stroke.
_STROKE_PERCENTILE = 75  # of the ink's darkness: a well-inked stroke, as in a strip

# Scaling it. With no line to show a letter height, the character is scaled by the spread of its ink.
_RADIUS_OF_GYRATION = 0.4 * CROP_LETTER_HEIGHT  # pixels, as in a typical letter cut from a page
_LEAST_SQUARED_RADIUS = 4  # square pixels, so that a dot is not enlarged without limit


def is_lone_character(grey: np.ndarray) -> bool:
    """Whether an image is small, about square or upright, and mostly filled by one blot's height."""
    height, width = grey.shape
    if max(height, width) > _LONGEST_SIDE or width > _WIDEST_SHAPE * height:
        return False
    blot_height = usual_blot_height(dark_on_light(grey))
    return blot_height is not None and blot_height > _LEAST_FILLED * height


def lone_character(grey: np.ndarray) -> Segmentation:
    """The image as one line of one word of one character. One character shows no direction, so that is nominal."""
    factor = min(1, _WORKING_SIDE / max(grey.shape))
    reduced = shrink(dark_on_light(grey), factor)
    darkness = darkness_of(reduced, _WIDEST_STROKE * max(reduced.shape))
    mask = _mask_of_character(darkness)
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))

    # As in a strip, the ink is brought to a standard strength, and keeps a fringe of one pixel.
    ink = cv2.convertScaleAbs(darkness, alpha=FULL_INK / np.percentile(darkness[mask], _STROKE_PERCENTILE))
    ink = ink * cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8))
    ink = np.pad(ink, 1)[top : top + height + 2, left : left + width + 2]

    moments = cv2.moments(ink)
    squared_radius = (moments["mu20"] + moments["mu02"]) / moments["m00"]
    scale = _RADIUS_OF_GYRATION / max(squared_radius, _LEAST_SQUARED_RADIUS) ** 0.5
    x1, y1, x2, y2 = (round(side / factor) for side in (left, top, left + width, top + height))
    character = Character(number=1, box=(x1, y1, x2, y2), ink=shrink(ink, scale), origin=(0, 0))
    whole_image = Cutting(turn=0, region=None, vertical=False, letter_height=CROP_LETTER_HEIGHT, blur=0, strips=())
    return Segmentation(
        lines=(Line(number=1, words=(Word(number=1, characters=(character,)),)),),
        script=Script("rtl"),
        letter_height=CROP_LETTER_HEIGHT / scale / factor,
        settled=True,
        cuttings=(whole_image,),
        doubts=frozenset([Doubt.JOINED]),  # A short word in a joined script has the same shape.
    )


def _mask_of_character(darkness: np.ndarray) -> np.ndarray:
    """A mask of the largest blot and of those near the middle, without the neighbours that reach in from the sides."""
    blots = find_blots(darkness > ink_threshold(darkness))
    areas = np.r_[0, blots.area[1:]]  # the background counts for nothing
    if areas.max() < _LEAST_INK:
        raise no_writing()
    is_central = (np.abs(blots.centroids / darkness.shape[::-1] - 0.5) < _CENTRAL).all(1)
    is_kept = (areas == areas.max()) | (is_central & (areas > _SMALLEST_DETACHED * areas.max()))
    return is_kept[blots.labels]
