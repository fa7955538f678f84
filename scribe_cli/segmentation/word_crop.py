"""Segment an image that is one word.

It gives the page reader too little to go on, so its size is measured from its ink. Until the letter height is known,
sizes are in blot heights: the usual height of a letter or of a joined piece.
"""

import cv2
import numpy as np

from ..page import Direction, Doubt, Line, ReadingOverrides, Script, runs_downwards
from .cutter import CutterOutput, likeliest_script_family, share_joined
from .cutting import strips_along_curves
from .ink import INK_BAND, INK_BAND_IN_LETTER_HEIGHTS, stroke_cover, usual_blot_height
from .outcome import Segmentation
from .script import ScriptEstimate
from .sheet import ink_sheet_of, level_image
from .sizing import SMALLEST_LETTER_HEIGHT
from .words import baseline_of, words_of

_WIDEST_CROP = 16  # blot heights. A wider image is left to the page reader.
_TALLEST_CROP = 8  # blot heights. So is a taller one.
_VERTICAL_SHAPE = 2.5  # times higher than wide. Such a word is in a script that runs downwards.
_WIDEST_STROKE = 0.8  # blot heights. Anything broader counts as ground.

_NO_ROOM_FOR_TWO_LINES = 3.2  # blot heights. A lower image is one line, however its ink lies.
_ROW_BLUR_DIVISOR = 3  # the rows' ink is blurred by a third of a blot height, so that dots make no line of their own
_LINE_OF_INK = 0.45  # of the inkiest row. Each band of rows with more ink than this is a line.
_GRAIN_DIVISOR = 3  # a third of the darkest pixel is taken off all, so that the grain does not add to the height

_FAINTEST_WRITING = 0.01  # the cutter's probability, below which a cut is a speck or part of a form's border
_PLAINLY_WRITING = 0.1  # the cutter's probability that at least one cut must reach


def segment_word(
    grey: np.ndarray, overrides: ReadingOverrides, alphabet_direction: Direction | None
) -> Segmentation | None:
    """An image with dark ink on a light ground as one short line, or None if it is not one word."""
    image_height, image_width = grey.shape
    vertical = (
        runs_downwards(overrides.direction) if overrides.direction else image_height > _VERTICAL_SHAPE * image_width
    )
    level = level_image(grey, vertical)
    blot_height = usual_blot_height(level)
    if blot_height is None or not _has_shape_of_word(level, blot_height):
        return None

    sheet = ink_sheet_of(grey, _WIDEST_STROKE * blot_height, vertical)
    ink_by_row = stroke_cover(sheet.darkness).astype(np.float32).sum(1)
    if not ink_by_row.any() or not _is_one_line(ink_by_row, blot_height * sheet.factor):
        return None
    letter_height = _letter_height_of(sheet.darkness) / sheet.factor
    if letter_height < SMALLEST_LETTER_HEIGHT:
        return None

    middle = _middle_row(ink_by_row)
    curve = np.array([[-0.5, middle], [sheet.darkness.shape[1] - 0.5, middle]])
    strips = strips_along_curves(sheet, [curve], [letter_height])
    script, doubts = _judge_script_of_word(strips.cutter_outputs, vertical, overrides, alphabet_direction)
    cut_strips = strips.cut(script.joined)
    (cuts,) = cut_strips.cuts
    # The cutter never learnt a script that runs downwards, so there its doubts count for nothing.
    if not script.vertical:
        if not any(cut.writing > _PLAINLY_WRITING for cut in cuts):
            return None
        cuts = [cut for cut in cuts if cut.writing > _FAINTEST_WRITING]
    if not cuts:
        return None

    words = words_of(cuts, sheet, script)
    line = Line(number=1, words=tuple(words), baseline=baseline_of(curve, words, sheet, letter_height, script))
    return Segmentation(
        lines=(line,),
        script=script,
        letter_height=letter_height,
        settled=False,
        cuttings=(cut_strips.record(),),
        doubts=doubts,
    )


def _has_shape_of_word(level: np.ndarray, blot_height: float) -> bool:
    height, width = level.shape
    is_small = height / blot_height <= _TALLEST_CROP and width / blot_height <= _WIDEST_CROP
    return is_small and height <= _VERTICAL_SHAPE * width


def _is_one_line(ink_by_row: np.ndarray, blot_height: float) -> bool:
    """Whether the rows' ink lies in one band, or the image is too low for two."""
    smooth = cv2.GaussianBlur(ink_by_row[:, None], (1, 0), 0, sigmaY=blot_height / _ROW_BLUR_DIVISOR).ravel()
    band_edges = np.diff(smooth > _LINE_OF_INK * smooth.max(), prepend=False, append=False)
    band_count = np.count_nonzero(band_edges) // 2
    return band_count == 1 or len(ink_by_row) < _NO_ROOM_FOR_TWO_LINES * blot_height


def _middle_row(ink_by_row: np.ndarray) -> float:
    """The y of a word's spine. The ink is squared, so that ascenders and descenders have little pull on it."""
    weights = np.square(ink_by_row)
    return float(weights @ np.arange(len(weights)) / weights.sum())


def _letter_height_of(darkness: np.ndarray) -> float:
    """A word's letter height in the sheet's pixels, from the band of rows that holds most of its dark ink."""
    dark_ink = (darkness.astype(np.float32) - darkness.max() // _GRAIN_DIVISOR).clip(0)
    weights = np.square(dark_ink).sum(1)
    top, bottom = np.interp(INK_BAND, np.cumsum(weights) / weights.sum(), np.arange(len(weights)))
    return float(bottom - top) / INK_BAND_IN_LETTER_HEIGHTS


def _judge_script_of_word(
    cutter_outputs: list[CutterOutput],
    vertical: bool,
    overrides: ReadingOverrides,
    alphabet_direction: Direction | None,
) -> ScriptEstimate:
    """The script of one word. So little writing shows nothing surely, so all that is not given is in doubt."""
    family = likeliest_script_family(cutter_outputs)
    direction: Direction
    if overrides.direction:
        direction = overrides.direction
    elif vertical:
        direction = "ttb-rl"
    elif alphabet_direction:
        direction = alphabet_direction
    else:
        direction = "ltr" if family == "minuscule" else "rtl"

    doubts = set()
    if not (overrides.direction or alphabet_direction):
        doubts.add(Doubt.DIRECTION)
    joined = overrides.joined
    if joined is None:
        joined = vertical or (direction == "rtl" and share_joined(cutter_outputs) > 0.5)
        doubts.add(Doubt.JOINED)
    return ScriptEstimate(Script(direction, joined), frozenset(doubts))
