"""Gather the cuts of each strip into numbered words, and those into a line with its baseline."""

from itertools import compress

import numpy as np

from ..page import Character, Line, Script, Word
from .characters import CharacterCut, extents_of
from .cutting import CutStrips
from .sheet import InkSheet
from .spines import Spine

_BEYOND_STRETCH = 0.8  # letter heights past the end of a stretch, within which a character still belongs to it

# A line is debris if the cutter's mean probability of writing in it is under this share of that on the whole page.
_DEBRIS_SHARE = 0.1
_DEBRIS_SHARE_IF_SHORT = 0.5  # a scrap of a torn edge is short, so more is asked of a short line
_SHORT_LINE = 5  # characters

_BASELINE_DEPTH = 0.35  # letter heights from a spine down to its baseline
_JOINED_BASELINE_DEPTH = 0.1  # the same in Arabic, whose ink lies mostly along the baseline, and draws the spine to it
_BASELINE_SPACING = 3  # letter heights between the points of a baseline


def lines_of_words(cut_strips: CutStrips, spines: list[Spine], script: Script) -> list[Line | None]:
    """For each spine and its strip, a line that is not yet numbered, or None if no character was found along it."""
    sheet = cut_strips.sheet
    cuts_by_line = [_within_stretches(cuts, spine, sheet) for spine, cuts in zip(spines, cut_strips.cuts, strict=True)]
    all_writing = [cut.writing for cuts in cuts_by_line for cut in cuts]
    usual_writing = float(np.median(all_writing)) if all_writing else 0.0
    lines: list[Line | None] = []
    for spine, cuts in zip(spines, cuts_by_line, strict=True):
        if not cuts or _is_debris(cuts, usual_writing):
            lines.append(None)
            continue
        words = words_of(cuts, sheet, script)
        baseline = baseline_of(sheet.from_level(spine.extended_points()), words, sheet, spine.letter_height, script)
        lines.append(Line(number=0, words=tuple(words), zone=spine.zone, block=spine.block, baseline=baseline))
    return lines


def _within_stretches(cuts: list[CharacterCut], spine: Spine, sheet: InkSheet) -> list[CharacterCut]:
    """The cuts less those in the gaps of their line, which are such things as a crack or the rim of a hole."""
    leeway = _BEYOND_STRETCH * spine.letter_height
    starts, ends = ((spine.stretch_ends + (-leeway, leeway)) * sheet.factor).T
    xs = extents_of(cuts)[:, ::2].mean(1, keepdims=True)
    return list(compress(cuts, ((starts <= xs) & (xs <= ends)).any(1)))


def _is_debris(cuts: list[CharacterCut], usual_writing: float) -> bool:
    """Whether the cutter doubts a line far more than it does the page's others."""
    least_share = _DEBRIS_SHARE_IF_SHORT if len(cuts) < _SHORT_LINE else _DEBRIS_SHARE
    return bool(np.mean([cut.writing for cut in cuts]) < least_share * usual_writing)


def words_of(cuts: list[CharacterCut], sheet: InkSheet, script: Script) -> list[Word]:
    """The words of a line in reading order, from its cuts from left to right. A word ends where a space is likely."""
    cuts_by_word: list[list[CharacterCut]] = []
    for cut in cuts:
        if not cuts_by_word or cut.space_before > 0.5:
            cuts_by_word.append([])
        cuts_by_word[-1].append(cut)
    if script.right_to_left:
        cuts = cuts[::-1]
        cuts_by_word = [word_cuts[::-1] for word_cuts in reversed(cuts_by_word)]

    boxes = map(tuple, sheet.boxes(extents_of(cuts)).tolist())
    words = []
    for word_number, word_cuts in enumerate(cuts_by_word, 1):
        characters = (Character(number, next(boxes), cut.ink, cut.origin) for number, cut in enumerate(word_cuts, 1))
        words.append(Word(word_number, tuple(characters)))
    return words


def baseline_of(
    curve: np.ndarray, words: list[Word], sheet: InkSheet, letter_height: float, script: Script
) -> np.ndarray:
    """The points of a line's baseline in the upright image, from end to end of its words.

    `curve` is the line's spine on the sheet, and `letter_height` is in the image's pixels. In a line that runs
    downwards the baseline runs down the middle.
    """
    if sheet.vertical:
        depth = 0.0
    elif script.joined:
        depth = _JOINED_BASELINE_DEPTH
    else:
        depth = _BASELINE_DEPTH
    height_on_sheet = letter_height * sheet.factor
    corner_xs = sheet.from_image(np.array([word.box for word in words]).reshape(-1, 2))[:, 0]
    left, right = corner_xs.min(), corner_xs.max()
    xs = np.linspace(left, right, 2 + int((right - left) / (_BASELINE_SPACING * height_on_sheet)))
    ys = np.interp(xs, curve[:, 0], curve[:, 1]) + depth * height_on_sheet
    return sheet.to_image(np.c_[xs, ys])
