"""Sizes and distances of strokes, letters, words, lines and boxes."""

from itertools import pairwise

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Box, Character, Line, Page
from .canvas import FRINGE, HALF_INK


def line_distances(page: Page) -> list[float]:
    """From each line to the next in its column, in letter heights."""
    return [
        _line_distance(line, following, page.script.vertical) / page.letter_height
        for line, following in pairwise(page.lines)
        if following.block == line.block and following.number == line.number + 1
    ]


def body_height(page: Page) -> float:
    """The height of the page's ordinary letters, in the pixels of its crops.

    The page reader's letter height may be a tenth out, so where letters are cut singly their median is taken.
    """
    if page.script.joined:
        return CROP_LETTER_HEIGHT * page.script.crop_scale
    heights = np.sort([character.ink.shape[0] for character in page.characters])
    # The mean of the middle third moves smoothly, where a median of whole pixels would jump by a twentieth.
    middle = heights[len(heights) // 3 : len(heights) - len(heights) // 3]
    return max(float(middle.mean()) - 2 * FRINGE, 1)


def stroke_width(ink: np.ndarray) -> float:
    """The mean width of the strokes, in pixels: twice the ink's area over the length of its outline."""
    mask = (ink > HALF_INK).view(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outline = sum(cv2.arcLength(contour, closed=True) for contour in contours)
    return 2 * int(mask.sum()) / max(outline, 1)


def _left(character: Character) -> int:
    return character.origin[0]


def _right(character: Character) -> int:
    return character.origin[0] + character.ink.shape[1]


def letter_steps(line: Line) -> list[float]:
    """The distance from the middle of each character to that of the next in its word, in pixels of the strip."""
    middles = [[(_left(character) + _right(character)) / 2 for character in word.characters] for word in line.words]
    return [abs(following - middle) for word in middles for middle, following in pairwise(word)]


def word_gaps(line: Line) -> list[int]:
    """The blank between the strokes of each two neighbouring words, in pixels of the strip."""
    spans = sorted((min(map(_left, word.characters)), max(map(_right, word.characters))) for word in line.words)
    return [max(next_left - right + 2 * FRINGE, 0) for (_, right), (next_left, _) in pairwise(spans)]


def _line_distance(line: Line, following: Line, vertical: bool) -> float:
    """The distance between the middles of two lines, across the writing, in pixels of the image."""
    on_its_side = round(line.turn / 90) % 2 == 1
    runs_down_the_image = vertical != on_its_side

    def middle(of: Line) -> float:
        x1, y1, x2, y2 = np.array([character.box for character in of.characters]).T
        return float(np.median(x1 + x2 if runs_down_the_image else y1 + y2)) / 2

    return abs(middle(following) - middle(line))


def intersection_over_union(box: Box, boxes: np.ndarray) -> np.ndarray:
    """The intersection over union of `box` with each of N x 4 `boxes`: the area shared, over the area covered."""
    x1, y1, x2, y2 = box
    top_lefts, bottom_rights = boxes[:, :2], boxes[:, 2:]
    shared = (np.minimum((x2, y2), bottom_rights) - np.maximum((x1, y1), top_lefts)).clip(0).prod(1)
    covered = (x2 - x1) * (y2 - y1) + (bottom_rights - top_lefts).prod(1) - shared
    return shared / covered.clip(1)
