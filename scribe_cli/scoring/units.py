"""The ink of a page by word, by line or as a whole, for classifiers whose unit is not the character."""

from typing import Literal, NamedTuple

import numpy as np

from ..descriptors.canvas import compose
from ..page import Page, Script

Unit = Literal["character", "word", "line", "page"]
"""What a classifier looks at. Each character takes the probabilities of the unit that it is in."""


class UnitInks(NamedTuple):
    """The image of each unit of a page, and for each character the number of its unit."""

    inks: list[np.ndarray]
    unit_of_character: np.ndarray


def stacked_lines(lines: list[np.ndarray], script: Script) -> np.ndarray:
    """The images of lines one under another, flush on the side where they begin."""
    width = max(line.shape[1] for line in lines)

    def padded(line: np.ndarray) -> np.ndarray:
        missing = width - line.shape[1]
        return np.pad(line, ((0, 0), (missing, 0) if script.right_to_left else (0, missing)))

    return np.vstack([padded(line) for line in lines])


def unit_inks(page: Page, unit: Unit) -> UnitInks:
    if unit == "character":
        return UnitInks([character.ink for character in page.characters], np.arange(len(page.characters)))
    if unit == "word":
        units = [list(word.characters) for line in page.lines for word in line.words]
    else:
        units = [line.characters for line in page.lines]
    inks = [ink for ink, _ in map(compose, units)]
    if unit == "page":
        return UnitInks([stacked_lines(inks, page.script)], np.zeros(len(page.characters), int))
    return UnitInks(inks, np.repeat(np.arange(len(units)), [len(characters) for characters in units]))
