"""An image that is one word. It gives the page reader too little to go on, so its size is measured from its ink."""

import cv2
import numpy as np

from ..page import Direction, Doubt, Line, ReadingOverrides, Script
from .cutter import Reading, likeliest_script
from .cutting import ReadStrips, baseline_of, words_of
from .ink import mark_height, stroke_cover
from .outcome import Segmentation
from .sheet import level, prepare
from .sizing import SMALLEST_READ

_WIDEST, _TALLEST = 16, 8  # heights of a mark, such as a letter or a joined piece
_NO_ROOM_FOR_TWO = 3.2  # lines, in an image of fewer marks' height
_BAND_OF_INK = 0.45  # of the inkiest row
_UPRIGHT = 2.5  # times higher than wide: a word in a script that runs downwards
_WIDEST_STROKE = 0.8  # marks
_LEAST_WRITING = 0.01  # the cutter's probability, below which a mark is a speck or part of the form's border
_PLAINLY_WRITING = 0.1  # which one character at least must reach

BAND = (0.15, 0.85)
BAND_IN_LETTER_HEIGHTS = 0.66
"""The letter height is measured between these shares of a line's ink, and that band is this share of it."""


def _is_one_line(cover: np.ndarray, mark: float) -> bool:
    rows = cv2.GaussianBlur(cover.sum(1, keepdims=True), (1, 0), 0, sigmaY=mark / 3)[:, 0]
    bands = np.count_nonzero(np.diff(rows > _BAND_OF_INK * rows.max(), prepend=False, append=False)) // 2
    return bands == 1 or len(cover) < _NO_ROOM_FOR_TWO * mark


def _middle_and_height(dark: np.ndarray, cover: np.ndarray) -> tuple[float, float]:
    rows, places = np.square(cover.sum(1)), np.arange(len(dark))
    profile = np.square((dark.astype(np.float32) - dark.max() // 3).clip(0)).sum(1)
    low, high = np.interp(BAND, np.cumsum(profile) / profile.sum(), places)
    return float(rows @ places / rows.sum()), float(high - low) / BAND_IN_LETTER_HEIGHTS


def _script(
    reading: Reading, vertical: bool, known: ReadingOverrides, spoken: Direction | None
) -> tuple[Direction, bool]:
    """The direction, and whether the word is joined."""
    script = likeliest_script([reading])
    direction = known.direction or ("ttb-rl" if vertical else spoken or ("ltr" if script == "minuscule" else "rtl"))
    by_its_look = vertical or (direction == "rtl" and script == "joined")
    return direction, by_its_look if known.joined is None else known.joined


def word_crop(grey: np.ndarray, known: ReadingOverrides, spoken: Direction | None) -> Segmentation | None:
    """None if the image, with dark ink on a light ground, is not one word."""
    vertical = known.direction.startswith("ttb") if known.direction else len(grey) > _UPRIGHT * grey.shape[1]
    across = level(grey, vertical)
    mark = mark_height(across)
    if (
        mark is None
        or (np.divide(across.shape, mark) > (_TALLEST, _WIDEST)).any()
        or len(across) > _UPRIGHT * across.shape[1]
    ):
        return None
    sheet = prepare(grey, _WIDEST_STROKE * mark, vertical)
    cover = stroke_cover(sheet.dark).astype(np.float32)
    if not cover.any() or not _is_one_line(cover, mark * sheet.factor):
        return None
    middle, height = _middle_and_height(sheet.dark, cover)
    spine, letter_height = np.array([[-0.5, middle], [sheet.dark.shape[1] - 0.5, middle]]), height / sheet.factor
    if letter_height < SMALLEST_READ:
        return None
    read = ReadStrips.along(sheet, [spine], [letter_height])
    direction, joined = _script(read.readings[0], vertical, known, spoken)
    cut = read.cut(joined)
    cuts = [each for each in cut.cuts[0] if vertical or each.writing > _LEAST_WRITING]
    if not any(vertical or each.writing > _PLAINLY_WRITING for each in cuts):
        return None
    words = words_of(cuts, sheet, direction)
    line = Line(1, tuple(words), baseline=baseline_of(spine, words, sheet, letter_height, joined))
    doubts = [Doubt.DIRECTION] * (not (known.direction or spoken)) + [Doubt.JOINED] * (known.joined is None)
    return Segmentation(
        (line,), Script(direction, joined), letter_height, False, (cut.cutting(),), None, frozenset(doubts)
    )
