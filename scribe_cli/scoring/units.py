"""The ink of a page by word, by line or as a whole, for classifiers whose unit is not the character."""

from typing import Literal, NamedTuple

import numpy as np

from ..descriptors.canvas import compose
from ..errors import UsageError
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


class _Least(NamedTuple):
    """The `number` of `parts` that an image must usually hold to be one unit, and what to use `instead` if not."""

    number: int
    parts: str
    instead: str


_LEAST: dict[Unit, _Least] = {
    "word": _Least(2, "characters", "default or char-cnn"),
    "line": _Least(3, "words", "texture or mwinet-12"),
    "page": _Least(2, "lines", "default, or for single words texture"),
}


def check_unit(recipe_name: str, unit: Unit, references: list[Page]) -> None:
    """Refuse references that are mostly smaller than the unit. Each would be blown up to it, slowly and in vain."""
    if unit not in _LEAST or not references:
        return
    least = _LEAST[unit]
    counts = [
        {"word": len(page.characters), "line": sum(len(line.words) for line in page.lines), "page": len(page.lines)}[
            unit
        ]
        for page in references
    ]
    if np.median(counts) < least.number:
        raise UsageError(
            f"The recipe {recipe_name} looks at a whole {unit} at a time, but most of these references have fewer "
            f"than {least.number} {least.parts}. Use --recipe {least.instead}."
        )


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
