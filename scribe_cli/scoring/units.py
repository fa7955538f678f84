"""The ink of a page by word, by line or as a whole, for classifiers whose unit is not the character."""

import numpy as np

from ..descriptors.canvas import compose
from ..page import Page
from .training_set import Unit


def stack(lines: list[np.ndarray], backwards: bool = False) -> np.ndarray:
    """Lines one under another, flush on the side where they begin."""
    width = max(line.shape[1] for line in lines)
    step = -1 if backwards else 1
    return np.vstack([np.pad(line, ((0, 0), (0, width - line.shape[1])[::step])) for line in lines])


def unit_inks(page: Page, unit: Unit) -> tuple[list[np.ndarray], np.ndarray]:
    """The image of each unit, and the unit of each character."""
    if unit == "character":
        return [character.ink for character in page.characters], np.arange(len(page.characters))
    if unit == "word":
        groups = [list(word.characters) for line in page.lines for word in line.words]
    else:
        groups = [line.characters for line in page.lines]
    inks = [compose(group)[0] for group in groups]
    if unit == "page":
        return [stack(inks, page.script.right_to_left)], np.zeros(len(page.characters), int)
    return inks, np.repeat(np.arange(len(groups)), [len(group) for group in groups])
