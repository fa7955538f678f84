"""An image that is one character: a crop that a scholar cut."""

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Character, Cutting, Line, Script, Word
from .ink import dark_on_light, darkness, ink_threshold, mark_height, shrink
from .outcome import Segmentation
from .sheet import no_writing
from .strips import FULL_INK

_LARGEST = 800
_FILLS = 0.45  # of the height of its crop
_RADIUS = 0.4 * CROP_LETTER_HEIGHT  # of gyration, as in a typical letter cut from a page


def is_lone_character(grey: np.ndarray) -> bool:
    height, width = grey.shape
    if max(height, width) > _LARGEST or width > 1.35 * height:
        return False
    return (mark_height(dark_on_light(grey)) or 0) > _FILLS * height


def lone_character(grey: np.ndarray) -> Segmentation:
    """All the ink in the middle of the crop, without the ends of neighbours that reach in from its sides."""
    factor = min(1, 120 / max(grey.shape))
    small = shrink(dark_on_light(grey), factor)
    dark = darkness(small, max(small.shape) / 2)
    _, labels, stats, centres = cv2.connectedComponentsWithStats((dark > ink_threshold(dark)).view(np.uint8))
    area = np.r_[0, stats[1:, cv2.CC_STAT_AREA]]
    if area.max() < 12:
        raise no_writing()
    central = (np.abs(centres / small.shape[::-1] - 0.5) < (0.33, 0.4)).all(1)
    own = ((area == area.max()) | (central & (area > 0.05 * area.max())))[labels]
    x, y, width, height = cv2.boundingRect(own.view(np.uint8))
    ink = cv2.convertScaleAbs(dark, alpha=FULL_INK / np.percentile(dark[own], 75))
    ink = np.pad(ink * cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8)), 1)[
        y : y + height + 2, x : x + width + 2
    ]
    m = cv2.moments(ink)
    scale = _RADIUS / max((m["mu20"] + m["mu02"]) / m["m00"], 4) ** 0.5
    x1, y1, x2, y2 = (round(value / factor) for value in (x, y, x + width, y + height))
    character = Character(1, (x1, y1, x2, y2), shrink(ink, scale), (0, 0))
    line, whole_image = (
        Line(1, (Word(1, (character,)),)),
        Cutting(0, None, vertical=False, letter_height=CROP_LETTER_HEIGHT, blur=0, strips=()),
    )
    return Segmentation(
        (line,), Script("rtl"), CROP_LETTER_HEIGHT / scale / factor, settled=True, cuttings=(whole_image,)
    )
