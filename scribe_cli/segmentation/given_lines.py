"""Segment a page along the lines that a layout gives."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from ..formats.layout import LayoutLine
from ..page import Direction, Line, ReadingOverrides, Script, Word
from .averages import usual_height
from .cutting import CutStrips, strips_along_curves
from .given_glyphs import cut_glyph, given_words, glyphs_fit_the_ink
from .ink import dark_on_light
from .line_following import LineFollower
from .outcome import Segmentation
from .page_reader import ReaderMaps
from .refusals import no_writing, refuse_if_too_small
from .script import judge_direction, judge_script
from .sheet import InkSheet, ink_sheet_of, level_image
from .sizing import main_letter_height, read_at_its_size
from .text_area import cutting_height
from .words import baseline_of, words_of

LETTER_HEIGHT_IN_OUTLINE = 0.4
"""The letter height as a share of the thickness of a line's outline, which is about two and a half letters thick."""

_SAME_PATH = 0.33  # letter heights. Two spines that run so near follow the same ink.
_REPEATED_SHARE = 0.8  # of a spine. If so much of it follows another's ink, its line is listed twice.
_LEAST_SEEN = 0.25  # of a line. If the reader sees writing on no more of it, the line takes the page's letter height.
_NEGLIGIBLE_SHARE = 1e-3  # keeps the weight of a line that the reader does not see above 0
_OUTLINE_LEEWAY = 2  # pixels on the sheet, by which a character's middle may lie beyond the ends of its line


def segment_given_lines(
    grey: np.ndarray,
    given: list[LayoutLine],
    vertical: bool,
    overrides: ReadingOverrides,
    alphabet_direction: Direction | None,
) -> tuple[Segmentation, set[int]]:
    """The lines of a layout in which writing was found, and the numbers of those that only repeat another.

    A line's number is its place in `given`, from 1. The lines must be upright and in the pixels of `grey`, and
    `vertical` says whether they run downwards. The other arguments are as for `segment.segment`.
    """
    # 1. Find the letter height, and tell the ink from its ground.
    grey = dark_on_light(grey)
    maps = read_at_its_size(level_image(grey, vertical))
    page_height = _page_letter_height(maps, given)
    refuse_if_too_small(page_height, maps)
    sheet = ink_sheet_of(grey, page_height, vertical)

    # 2. Follow each line through the ink.
    follower = LineFollower(sheet, given)
    followed = {number: curve for number, line in enumerate(given, 1) if (curve := follower.follow(line)) is not None}
    if not followed:
        raise no_writing()
    repeated = _repeated_lines(followed, sheet.scaled_letter_height)
    numbers = [number for number in followed if number not in repeated]
    curves = [followed[number] for number in numbers]
    layout_lines = [given[number - 1] for number in numbers]

    # 3. Straighten the lines, judge their script, and cut them.
    letter_height, line_heights = _letter_heights(maps, sheet, curves)
    strips = strips_along_curves(sheet, curves, line_heights)
    direction = judge_direction(maps, vertical, overrides, alphabet_direction)
    script, doubts = judge_script(direction, strips.cutter_outputs, overrides)
    cut_strips = strips.cut(script.joined)

    # 4. Make words, from the layout's own glyphs if they fit the ink, and otherwise from the cuts.
    use_glyphs = glyphs_fit_the_ink(layout_lines, cut_strips.cuts, sheet)
    lines = []
    for index, layout_line in enumerate(layout_lines):
        if use_glyphs and layout_line.has_glyphs:
            words = _words_from_glyphs(layout_line, cut_strips, index)
        else:
            words = _words_from_cuts(layout_line, cut_strips, index, script)
        if words:
            baseline = baseline_of(curves[index], words, sheet, letter_height, script)
            lines.append(Line(numbers[index], tuple(words), baseline=baseline))

    segmentation = Segmentation(
        lines=tuple(lines),
        script=script,
        letter_height=letter_height,
        settled=use_glyphs,
        cuttings=(cut_strips.record(),),
        doubts=doubts,
    )
    return segmentation, repeated


def _page_letter_height(maps: ReaderMaps, lines: list[LayoutLine]) -> float:
    """The letter height that the reader found or, where it saw no writing, that the lines' outlines suggest."""
    if letter_height := main_letter_height(maps):
        return letter_height
    rectangles = [cv2.minAreaRect(line.outline.astype(np.float32)) for line in lines]
    thickness = float(np.median([min(sides) for _, sides, _ in rectangles]))
    if not thickness:
        raise no_writing()
    return LETTER_HEIGHT_IN_OUTLINE * thickness


def _repeated_lines(curves_by_number: dict[int, np.ndarray], letter_height: float) -> set[int]:
    """The numbers of the lines that follow the same ink as a longer or an earlier one, and so would vote twice."""
    curves = list(curves_by_number.values())
    top_lefts = np.array([curve.min(0) for curve in curves])
    bottom_rights = np.array([curve.max(0) for curve in curves])
    # Widths are rounded to letter heights, so that of two copies of one line it is the earlier that is kept.
    widths = np.round((bottom_rights - top_lefts)[:, 0] / letter_height)
    reach = _SAME_PATH * letter_height
    kept = np.zeros(len(curves), bool)
    for index in np.argsort(-widths, kind="stable"):
        boxes_meet = (top_lefts <= bottom_rights[index] + reach) & (bottom_rights >= top_lefts[index] - reach)
        nearby = np.flatnonzero(kept & boxes_meet.all(1))
        kept[index] = not any(_runs_along(curves[index], curves[other], reach) for other in nearby)
    return {number for number, is_kept in zip(curves_by_number, kept, strict=True) if not is_kept}


def _runs_along(curve: np.ndarray, other: np.ndarray, reach: float) -> bool:
    """Whether most of a curve is within `reach` pixels of another. Its ends run past the ink, and are left out."""
    xs, ys = (curve[1:-1] if len(curve) > 2 else curve).T
    other_ys = np.interp(xs, other[:, 0], other[:, 1], left=np.inf, right=np.inf)
    return bool(np.mean(np.abs(other_ys - ys) < reach) >= _REPEATED_SHARE)


def _letter_heights(maps: ReaderMaps, sheet: InkSheet, curves: list[np.ndarray]) -> tuple[float, list[float]]:
    """The letter height of some lines as a whole, and that at which each is cut, in the image's pixels.

    The first need not be the page's, since the lines may be its glosses.
    """
    heights = []
    lengths_seen = []
    for curve in curves:
        points = sheet.to_level(curve)
        seen = maps.values_at(maps.level, points)
        if seen.mean() > _LEAST_SEEN:
            heights.append(float(np.median(maps.values_at(maps.letter_height, points)[seen])))
        else:
            heights.append(sheet.letter_height)
        lengths_seen.append(np.ptp(points[:, 0]) * max(seen.mean(), _NEGLIGIBLE_SHARE))
    overall = cutting_height(usual_height(np.array(heights), np.array(lengths_seen)), sheet.letter_height)
    return overall, [cutting_height(height, overall) for height in heights]


def _words_from_glyphs(line: LayoutLine, cut_strips: CutStrips, index: int) -> list[Word]:
    """A line's words as the layout gives them, with their ink from the strip at `index`."""
    character_of = partial(
        cut_glyph,
        cuts=cut_strips.cuts[index],
        strip=cut_strips.strips[index],
        cutter_output=cut_strips.cutter_outputs[index],
        sheet=cut_strips.sheet,
    )
    return given_words(line, character_of)


def _words_from_cuts(line: LayoutLine, cut_strips: CutStrips, index: int, script: Script) -> list[Word]:
    """A line's words, from those cuts of the strip at `index` that lie between the ends of its outline."""
    xs = cut_strips.sheet.from_image(line.outline)[:, 0]
    left, right = xs.min() - _OUTLINE_LEEWAY, xs.max() + _OUTLINE_LEEWAY
    cuts = [cut for cut in cut_strips.cuts[index] if left <= cut.middle[0] <= right]
    if not cuts:
        return []
    return words_of(cuts, cut_strips.sheet, replace(script, direction=line.direction or script.direction))
