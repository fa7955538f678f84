"""Segmentation along the lines that a layout gives."""

from functools import partial

import numpy as np

from ..formats.layout import LayoutLine
from ..page import Direction, Line
from .characters import Cut
from .given_glyphs import cut_glyph, given_words, glyphs_fit
from .segment import Segmentation, baseline_of, cut_along, words_of
from .sheet import Sheet, no_writing, prepare
from .spines import Spine
from .text_area import CutLine

# Two lines are one if this share of the shorter runs within this many heights of a mark of the longer.
_SHARED_LENGTH, _SAME_PATH = 0.8, 0.25


def _repeats(spines: list[Spine], mark: float) -> set[int]:
    """The spines that follow the same ink as a longer or an earlier one, which would then vote twice."""
    lows, highs = (np.array([end(spine.points, 0) for spine in spines]) for end in (np.min, np.max))
    kept, reach = np.zeros(len(spines), bool), _SAME_PATH * mark
    for index in np.argsort(np.round((lows - highs)[:, 0] / mark), kind="stable"):
        xs, ys = spines[index].points.T
        near = kept & (lows <= highs[index] + reach).all(1) & (highs >= lows[index] - reach).all(1)
        others = (spines[other].points for other in np.flatnonzero(near))
        gaps = (np.interp(xs, other[:, 0], other[:, 1], np.inf, np.inf) - ys for other in others)
        inner = slice(1, -1) if len(xs) > 2 else slice(None)  # the ends run past the ink
        kept[index] = not any(np.mean(np.abs(gap[inner]) < reach) >= _SHARED_LENGTH for gap in gaps)
    return set(np.flatnonzero(~kept).tolist())


def _inside(cuts: list[Cut], line: LayoutLine, sheet: Sheet) -> list[Cut]:
    xs = sheet.from_image(line.outline)[:, 0]
    return [cut for cut in cuts if xs.min() - 2 <= cut.middle[0] <= xs.max() + 2]


def segment_lines(
    grey: np.ndarray,
    given: list[LayoutLine],
    vertical: bool,
    direction: Direction | None,
    spoken: Direction | None,
    joined: bool | None,
) -> tuple[Segmentation, set[int]]:
    """The lines in which writing was found, and the numbers of those that only repeat another.

    A line's number is its place in `given`, from 1. The lines must be in the image's pixels, and upright.
    """
    sheet = prepare(grey, vertical)
    hanging = not vertical and sheet.letters_hang(given)
    followed = {number: found for number, line in enumerate(given, 1) if (found := sheet.follow(line, hanging))}
    if not followed:
        raise no_writing()
    numbers = list(followed)
    repeated = {numbers[index] for index in _repeats(list(followed.values()), sheet.mark)}
    numbers = [number for number in numbers if number not in repeated]
    cut, script = cut_along(sheet, [followed[number] for number in numbers], direction, spoken, joined)
    trusted = glyphs_fit([(given[number - 1], cuts) for number, cuts in zip(numbers, cut.cuts, strict=True)], sheet)
    lines = []
    for number, cuts, strip, reading in zip(numbers, cut.cuts, cut.strips, cut.readings, strict=True):
        source, spine = given[number - 1], followed[number].points
        if trusted and source.has_glyphs:
            words = given_words(source, partial(cut_glyph, cuts=cuts, strip=strip, reading=reading, sheet=sheet))
        elif inside := _inside(cuts, source, sheet):
            words = words_of(CutLine(inside, spine, source.block), sheet, source.direction or script.direction)
        else:
            words = []
        if words:
            lines.append(Line(number, tuple(words), baseline=baseline_of(spine, words, sheet, script.body)))
    body = script.body / sheet.factor
    return Segmentation(tuple(lines), script.direction, body, script.joined, trusted, (cut.cutting(),)), repeated
