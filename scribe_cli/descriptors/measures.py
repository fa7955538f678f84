"""What a paleographer measures. Lengths are in heights of the letter body, so resolution does not matter."""

from itertools import pairwise

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Box, Page
from .canvas import compose

MEASURES = {
    "slant": "Slant of uprights (degrees, + leans right)",
    "stroke": "Stroke width",
    "height": "Letter height",
    "proportion": "Letter width over height",
    "letter_spacing": "Letter to letter",
    "word_spacing": "Gap between words",
    "line_spacing": "Line to line",
}


def overlaps(box: Box, boxes: np.ndarray) -> np.ndarray:
    """The area that `box` shares with each of `boxes`, over the area that the two cover."""
    shared = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(0).prod(1)
    return shared / ((box[2] - box[0]) * (box[3] - box[1]) + (boxes[:, 2:] - boxes[:, :2]).prod(1) - shared).clip(1)


def _slant(ink: np.ndarray) -> float:
    smooth = cv2.GaussianBlur(ink.astype(np.float32), (0, 0), 1)
    dx, dy = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    upright = np.abs(dx) > np.abs(dy)
    return float(np.degrees(np.arctan2((dx * dy)[upright].sum(), (dx * dx)[upright].sum())))


def stroke_width(ink: np.ndarray) -> float:
    """In pixels: twice the ink's area over the length of its edge."""
    mask = (ink > 100).view(np.uint8)
    edge = sum(cv2.arcLength(c, True) for c in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])
    return 2 * int(mask.sum()) / max(edge, 1)


def measure(page: Page) -> dict[str, list[float]]:
    """Each measure once a line, so that its spread over a page can be shown."""
    unit = CROP_LETTER_HEIGHT * page.script.crop_scale
    values: dict[str, list[float]] = {name: [] for name in MEASURES}
    for line in page.lines:
        ink = compose(line.characters)[0]
        heights, widths = np.array([c.ink.shape for c in line.characters]).T.clip(3) - 2
        values["slant"].append(_slant(ink))
        values["stroke"].append(stroke_width(ink) / unit)
        values["height"].append(float(np.median(heights)) / unit)
        values["proportion"].append(float(np.median(widths / heights)))
        spans = [[(c.origin[0], c.origin[0] + c.ink.shape[1]) for c in word.characters] for word in line.words]
        steps = [abs(sum(a) - sum(b)) / 2 for word in spans for a, b in pairwise(word)]
        ends = sorted((min(word)[0], max(right for _, right in word)) for word in spans)
        gaps = [b[0] - a[1] + 2 for a, b in pairwise(ends)]
        for name, found in (("letter_spacing", steps), ("word_spacing", gaps)):
            if found:
                values[name].append(float(np.median(found)) / unit)
    for a, b in pairwise(page.lines):
        if a.block == b.block and b.number == a.number + 1:
            on_its_side = round(a.turn / 90) % 2 == 1
            across = 0 if page.script.vertical != on_its_side else 1
            middles = [np.median([c.box[across] + c.box[across + 2] for c in line.characters]) / 2 for line in (a, b)]
            values["line_spacing"].append(float(abs(middles[1] - middles[0]) / page.letter_height))
    return values
