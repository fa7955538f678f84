"""The ways in which an alignment may take each character of a page: as it was cut, merged with the next, or halved.

The cutter sometimes breaks one letter in two, or leaves two that touch as one. Every such correction is made and
described beforehand, so that the alignment has only to choose among them.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..descriptors.canvas import canvases
from ..descriptors.shape import gradient_maps
from ..page import CROP_LETTER_HEIGHT, Character, Page
from .recut import halves, merged

# Neighbours whose left edges are this many letter heights apart, or more, are too wide together for one sign.
_MERGE_REACH = 1.5
_MERGE_REACH_JOINED = 3  # more, since a piece of a word may be several letters long

_GRID_CELLS = 5  # along each side of a gradient map
_PRINCIPAL_AXES = 36  # kept of the gradient maps, since one page has too few characters to fit a covariance to all
_SIZE_WEIGHT = 0.3  # brings the log of a crop's height and width towards the range of the other features


class CutVariant(IntEnum):
    """One way to take a character. The halves are in reading order."""

    WHOLE = 0
    MERGED = 1  # with the next character of its line
    FIRST_HALF = 2
    SECOND_HALF = 3


@dataclass(frozen=True, eq=False)
class Variants:
    """Every variant of every character of a page. Each attribute is indexed by `CutVariant`, then by character.

    Attributes:
        characters: The variants themselves, with None for one that cannot be made.
        allowed: Whether the alignment may choose each one.
        features: Variants x characters x features: the shape and size of each, less the page's mean.
        log_widths: The natural log of each one's width in pixels.
    """

    characters: list[list[Character | None]]
    allowed: np.ndarray
    features: np.ndarray
    log_widths: np.ndarray


def variants_of(page: Page) -> Variants:
    """The variants of a page's characters. On a settled page, only the characters as they were cut are allowed."""
    characters: list[list[Character | None]] = [
        list(page.characters),
        _merged_with_next(page),
        *_first_and_second_halves(page),
    ]
    exists = np.array([[character is not None for character in row] for row in characters])
    rows = _describe([character for row in characters for character in row if character], len(page.characters))
    features = np.zeros((*exists.shape, rows.shape[1]), np.float32)
    features[exists] = rows
    allowed = exists.copy()
    if page.settled:
        allowed[[CutVariant.MERGED, CutVariant.FIRST_HALF, CutVariant.SECOND_HALF]] = False
    widths = [[character.ink.shape[1] if character else 1 for character in row] for row in characters]
    return Variants(characters, allowed, features, np.log(widths))


def _merged_with_next(page: Page) -> list[Character | None]:
    """Each character merged with the next of its line, or None where the two cannot be one sign."""
    if page.script.vertical:
        return [None] * len(page.characters)
    letter_height = CROP_LETTER_HEIGHT * page.script.crop_scale
    reach = letter_height * (_MERGE_REACH_JOINED if page.script.joined else _MERGE_REACH)
    mergers: list[Character | None] = []
    for line in page.lines:
        for character, following in zip(line.characters, [*line.characters[1:], None], strict=True):
            if following and abs(character.origin[0] - following.origin[0]) < reach:
                mergers.append(merged(character, following))
            else:
                mergers.append(None)
    return mergers


def _first_and_second_halves(page: Page) -> tuple[list[Character | None], list[Character | None]]:
    """The first half of each character and the second, or None for one that cannot be two signs."""
    first: list[Character | None] = [None] * len(page.characters)
    second = first.copy()
    if not (page.script.vertical or page.script.joined):
        for index, (line, _, character) in enumerate(page.walk()):
            right_to_left = (line.direction or page.script.direction) == "rtl"
            if both := halves(character, right_to_left, line.turn):
                first[index], second[index] = both
    return first, second


def _describe(characters: list[Character], whole_count: int) -> np.ndarray:
    """Characters x features: the principal components of each one's gradient maps, and the log of its size.

    The first `whole_count` are the page's characters as they were cut. The mean and the axes come from those alone,
    since most of the other variants are not letters at all.
    """
    shapes = gradient_maps(canvases([character.ink for character in characters]), _GRID_CELLS)
    shapes -= shapes[:whole_count].mean(0)
    _, axes = np.linalg.eigh(shapes[:whole_count].T @ shapes[:whole_count])  # in rising order of variance
    log_sizes = np.log([character.ink.shape for character in characters])
    log_sizes -= log_sizes[:whole_count].mean(0)
    return np.hstack([shapes @ axes[:, -_PRINCIPAL_AXES:], log_sizes * _SIZE_WEIGHT])
