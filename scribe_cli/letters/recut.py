"""Other ways to cut a character: joined to the next, or in two."""

import cv2
import numpy as np

from ..descriptors.canvas import compose
from ..page import CROP_LETTER_HEIGHT, Box, Character, union

_INK = 90


def merged(first: Character, second: Character) -> Character:
    ink, origin = compose([first, second])
    return Character(first.number, union([first.box, second.box]), ink, origin)


def _quarter_turned(box: Box, quarters: int) -> Box:
    """A box after so many clockwise quarter turns about the origin."""
    x1, y1, x2, y2 = box
    for _ in range(quarters % 4):
        x1, y1, x2, y2 = -y2, x1, -y1, x2
    return x1, y1, x2, y2


def halves(character: Character, backwards: bool, turn: float = 0) -> tuple[Character, Character] | None:
    """Cut where the ink is thinnest near the middle; in reading order. None if it is too narrow for two.

    `turn` is the clockwise rotation, in degrees, that set the character's line upright.
    """
    height, width = character.ink.shape
    if width < 0.7 * CROP_LETTER_HEIGHT:
        return None
    thickness = character.ink.sum(0) + 2400 * (np.linspace(-0.5, 0.5, width)) ** 2
    at = width // 4 + 1 + int(thickness[width // 4 + 1 : -width // 4].argmin())
    quarters = round(turn / 90)
    x1, y1, x2, y2 = _quarter_turned(character.box, quarters)
    scale = (x2 - x1) / (width - 2), (y2 - y1) / max(height - 2, 1)
    parts = []
    for start, end in ((0, at), (at, width)):
        _, top, _, tall = cv2.boundingRect((character.ink[:, start:end] > _INK).view(np.uint8))
        if not tall:
            return None
        rows = slice(max(top - 1, 0), top + tall + 1)
        left, right = (min(x2, max(x1, round(x1 + (x - 1) * scale[0]))) for x in (start, end))
        upper, lower = (min(y2, max(y1, round(y1 + (y - 1) * scale[1]))) for y in (top, top + tall))
        origin = character.origin[0] + start, character.origin[1] + rows.start
        box = _quarter_turned((left, upper, right, lower), -quarters)
        parts.append(Character(character.number, box, character.ink[rows, start:end], origin))
    return (parts[1], parts[0]) if backwards else (parts[0], parts[1])
