"""Other ways to cut a character: joined to the next, or in two."""

import cv2
import numpy as np

from ..descriptors.canvas import FRINGE, compose
from ..page import CROP_LETTER_HEIGHT, Box, Character, union
from ..segmentation.characters import INK_THRESHOLD

_NARROWEST_PAIR = 0.7 * CROP_LETTER_HEIGHT  # pixels: a narrower crop is not taken for two letters
# Times the squared distance from a crop's middle, in widths of the crop, this is added to the ink of a column of
# pixels. It draws the cut towards the middle: one a quarter of the way in costs 150, less than a pixel of full ink.
_OFF_CENTRE_COST = 2400


def merged(first: Character, second: Character) -> Character:
    """Two characters of a line as one, with the number of the first."""
    ink, origin = compose([first, second])
    return Character(first.number, union([first.box, second.box]), ink, origin)


def halves(character: Character, backwards: bool, turn: float = 0) -> tuple[Character, Character] | None:
    """The character cut in two where its ink is thinnest near the middle, in reading order.

    `backwards` is true in a line that runs from right to left, and `turn` is the clockwise rotation, in degrees, that
    set the line upright. The result is None if the character is too narrow for two, or if a half would have no ink.
    """
    width = character.ink.shape[1]
    if width < _NARROWEST_PAIR:
        return None
    cut = _thinnest_column(character.ink)
    quarter_turns = round(turn / 90)
    left = _between_columns(character, 0, cut, quarter_turns)
    right = _between_columns(character, cut, width, quarter_turns)
    if left is None or right is None:
        return None
    return (right, left) if backwards else (left, right)


def _thinnest_column(ink: np.ndarray) -> int:
    """The column of pixels, in the middle half of a crop, at which a cut costs least."""
    width = ink.shape[1]
    costs = ink.sum(0) + _OFF_CENTRE_COST * np.linspace(-0.5, 0.5, width) ** 2
    first = width // 4 + 1
    return first + int(costs[first : -width // 4].argmin())


def _between_columns(character: Character, start: int, end: int, quarter_turns: int) -> Character | None:
    """The ink in a crop's columns from `start` up to `end`, as a character. None if there is none."""
    _, top, _, height = cv2.boundingRect((character.ink[:, start:end] > INK_THRESHOLD).view(np.uint8))
    if not height:
        return None
    rows = slice(max(top - FRINGE, 0), top + height + FRINGE)
    box = _on_page(character, (start, top, end, top + height), quarter_turns)
    origin = character.origin[0] + start, character.origin[1] + rows.start
    return Character(character.number, box, character.ink[rows, start:end], origin)


def _on_page(character: Character, box_in_crop: Box, quarter_turns: int) -> Box:
    """The place on the page of a box within a character's crop. The crop, less its fringe, fills `character.box`."""
    height, width = character.ink.shape
    x1, y1, x2, y2 = _quarter_turned(character.box, quarter_turns)
    x_scale = (x2 - x1) / (width - 2 * FRINGE)
    y_scale = (y2 - y1) / max(height - 2 * FRINGE, 1)
    left, top, right, bottom = box_in_crop
    left, right = (min(x2, max(x1, round(x1 + (x - FRINGE) * x_scale))) for x in (left, right))
    top, bottom = (min(y2, max(y1, round(y1 + (y - FRINGE) * y_scale))) for y in (top, bottom))
    return _quarter_turned((left, top, right, bottom), -quarter_turns)


def _quarter_turned(box: Box, quarter_turns: int) -> Box:
    """A box after so many clockwise quarter turns about the origin."""
    x1, y1, x2, y2 = box
    for _ in range(quarter_turns % 4):
        x1, y1, x2, y2 = -y2, x1, -y1, x2
    return x1, y1, x2, y2
