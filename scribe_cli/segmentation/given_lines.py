"""Segmentation along the lines that a layout gives."""

from functools import partial

import cv2
import numpy as np

from ..formats.layout import LayoutLine
from ..page import Direction, Line, ReadingOverrides, Script
from .characters import Cut
from .cutting import ReadStrips, baseline_of, check_size, words_of
from .following import Follower
from .given_glyphs import cut_glyph, given_words, glyphs_fit
from .ink import dark_on_light
from .outcome import Segmentation
from .page_reader import Maps
from .script import direction_of, script_of
from .sheet import Sheet, level, no_writing, prepare
from .sizing import main_letter_height, read_at_its_size, usual_height
from .text_area import cutting_height

# Two lines are one if this share of the shorter runs within this many letter heights of the longer.
_SHARED_LENGTH, _SAME_PATH = 0.8, 0.33
LETTER_HEIGHT_IN_OUTLINE = 0.4  # an outline is about two and a half letter heights thick
_SEEN = 0.25  # the share of a line on which the reader must see writing, for its letter height to count


def _repeats(spines: list[np.ndarray], letter_height: float) -> set[int]:
    """The spines that follow the same ink as a longer or an earlier one, which would then vote twice."""
    lows, highs = (np.array([end(spine, 0) for spine in spines]) for end in (np.min, np.max))
    kept, reach = np.zeros(len(spines), bool), _SAME_PATH * letter_height
    for index in np.argsort(np.round((lows - highs)[:, 0] / letter_height), kind="stable"):
        xs, ys = spines[index].T
        near = kept & (lows <= highs[index] + reach).all(1) & (highs >= lows[index] - reach).all(1)
        others = (spines[other] for other in np.flatnonzero(near))
        gaps = (np.interp(xs, other[:, 0], other[:, 1], np.inf, np.inf) - ys for other in others)
        inner = slice(1, -1) if len(xs) > 2 else slice(None)  # the ends run past the ink
        kept[index] = not any(np.mean(np.abs(gap[inner]) < reach) >= _SHARED_LENGTH for gap in gaps)
    return set(np.flatnonzero(~kept).tolist())


def _inside(cuts: list[Cut], line: LayoutLine, sheet: Sheet) -> list[Cut]:
    xs = sheet.from_image(line.outline)[:, 0]
    return [cut for cut in cuts if xs.min() - 2 <= cut.middle[0] <= xs.max() + 2]


def _page_height(maps: Maps, given: list[LayoutLine]) -> float:
    """The letter height that the reader found or, where it saw no writing, that the lines' outlines suggest."""
    thickness = np.median([min(cv2.minAreaRect(line.outline.astype(np.float32))[1]) for line in given])
    if letter_height := main_letter_height(maps) or LETTER_HEIGHT_IN_OUTLINE * float(thickness):
        return letter_height
    raise no_writing()


def _line_heights(maps: Maps, sheet: Sheet, spines: list[np.ndarray]) -> tuple[float, list[float]]:
    """The letter height of these lines as a whole, which may be the page's glosses, and that at which each is cut."""
    own, lengths = [], []
    for points in (sheet.to_level(spine) for spine in spines):
        seen = maps.at(maps.level, points)
        own.append(float(np.median(maps.at(maps.height, points)[seen])) if seen.mean() > _SEEN else sheet.letter_height)
        lengths.append(np.ptp(points[:, 0]) * max(seen.mean(), 1e-3))
    letter_height = cutting_height(usual_height(np.array(own), np.array(lengths)), sheet.letter_height)
    return letter_height, [cutting_height(height, letter_height) for height in own]


def segment_lines(
    grey: np.ndarray, given: list[LayoutLine], vertical: bool, known: ReadingOverrides, spoken: Direction | None
) -> tuple[Segmentation, set[int]]:
    """The lines in which writing was found, and the numbers of those that only repeat another.

    A line's number is its place in `given`, from 1. The lines must be in the image's pixels, and upright.
    """
    grey = dark_on_light(grey)
    maps = read_at_its_size(level(grey, vertical))
    check_size(page_height := _page_height(maps, given), maps)
    sheet = prepare(grey, page_height, vertical)
    follower = Follower(sheet, given)
    followed = {n: spine for n, line in enumerate(given, 1) if (spine := follower.spine(line)) is not None}
    if not followed:
        raise no_writing()
    numbers = list(followed)
    repeated = {numbers[index] for index in _repeats(list(followed.values()), sheet.letter_height * sheet.factor)}
    numbers = [number for number in numbers if number not in repeated]
    spines = [followed[number] for number in numbers]
    letter_height, heights = _line_heights(maps, sheet, spines)
    read = ReadStrips.along(sheet, spines, heights)
    script = script_of(*direction_of(maps, vertical, known, spoken), read.readings, known)
    cut = read.cut(script.joined)
    trusted = glyphs_fit([(given[number - 1], cuts) for number, cuts in zip(numbers, cut.cuts, strict=True)], sheet)
    lines = []
    for number, cuts, strip, reading in zip(numbers, cut.cuts, cut.strips, cut.readings, strict=True):
        source = given[number - 1]
        if trusted and source.has_glyphs:
            words = given_words(source, partial(cut_glyph, cuts=cuts, strip=strip, reading=reading, sheet=sheet))
        elif inside := _inside(cuts, source, sheet):
            words = words_of(inside, sheet, source.direction or script.direction)
        else:
            words = []
        if words:
            lines.append(
                Line(
                    number,
                    tuple(words),
                    baseline=baseline_of(followed[number], words, sheet, letter_height, script.joined),
                )
            )
    found = Segmentation(
        tuple(lines),
        Script(script.direction, script.joined),
        letter_height,
        trusted,
        (cut.cutting(),),
        None,
        script.doubts,
    )
    return found, repeated
