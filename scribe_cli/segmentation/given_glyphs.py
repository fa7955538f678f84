"""Use the words and glyphs that a layout gives, where they really outline the ink."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..formats.layout import LayoutLine, LayoutShape
from ..page import Box, Character, Word
from .characters import CharacterCut, cut_outline, extents_of
from .cutter import CutterOutput
from .sheet import InkSheet
from .strips import Strip

_SAME_BOX = 2  # pixels on the sheet. A glyph whose sides are all so near to a cut's is that cut.

# A layout's glyphs are trusted if their usual size, as a multiple of that of our own cuts, is within these limits.
_SMALLEST_GLYPHS = 0.55  # in width and in height. Smaller glyphs are slits or points.
_WIDEST_GLYPHS = 2  # wider glyphs hold several letters
_TALLEST_GLYPHS = 1.6  # taller glyphs have the height of their line and not of their letter
_LEAST_COVERED = 0.6  # of the cuts of a usual line must also have their middles in some glyph's box


def glyph_box(glyph: LayoutShape) -> Box:
    """The box round a glyph's outline, in whole pixels."""
    x1, y1, x2, y2 = np.rint(np.r_[glyph.outline.min(0), glyph.outline.max(0)]).astype(int).tolist()
    return x1, y1, x2, y2


def glyphs_fit_the_ink(lines: list[LayoutLine], cuts_by_line: list[list[CharacterCut]], sheet: InkSheet) -> bool:
    """Whether a layout's glyphs have about the sizes and places of our own cuts of its lines.

    They may not: a recogniser's glyphs are often slits at its cuts, and boxes go stale when lines are redrawn.
    """
    size_ratios = []
    covered_shares = []
    for line, cuts in zip(lines, cuts_by_line, strict=True):
        outlines = [sheet.from_image(glyph.outline) for word in line.words for glyph in word.glyphs]
        if not outlines or not cuts:
            continue
        top_lefts = np.array([outline.min(0) for outline in outlines])
        bottom_rights = np.array([outline.max(0) for outline in outlines])
        cut_top_lefts, cut_bottom_rights = np.hsplit(extents_of(cuts), 2)
        glyph_size = np.median(bottom_rights - top_lefts, axis=0)
        cut_size = np.median(cut_bottom_rights - cut_top_lefts + 1, axis=0)
        size_ratios.append(glyph_size / cut_size)
        is_covered = [((top_lefts <= cut.middle) & (cut.middle <= bottom_rights)).all(1).any() for cut in cuts]
        covered_shares.append(np.mean(is_covered))
    if not size_ratios:
        return False
    width_ratio, height_ratio = np.median(size_ratios, axis=0)
    return bool(
        _SMALLEST_GLYPHS < width_ratio < _WIDEST_GLYPHS
        and _SMALLEST_GLYPHS < height_ratio < _TALLEST_GLYPHS
        and np.median(covered_shares) > _LEAST_COVERED
    )


def cut_glyph(
    glyph: LayoutShape, cuts: list[CharacterCut], strip: Strip, cutter_output: CutterOutput, sheet: InkSheet
) -> Character | None:
    """The ink of a glyph as a character that is not yet numbered, or None if it has none.

    A glyph that matches one of the strip's `cuts` gets that cut's ink, which is free of its neighbours'. Any other
    gets all the ink in its outline.
    """
    box = glyph_box(glyph)
    distances = np.abs(sheet.boxes(extents_of(cuts)) - box).max(1)
    cut: CharacterCut | None
    if cuts and distances.min() <= _SAME_BOX / sheet.factor:
        cut = cuts[distances.argmin()]
    else:
        # A layout counts from the corners of pixels, and a sheet from their centres.
        cut = cut_outline(strip, cutter_output, sheet.from_image(glyph.outline - 0.5))
    return Character(number=0, box=box, ink=cut.ink, origin=cut.origin) if cut else None


def given_words(line: LayoutLine, character_of: Callable[[LayoutShape], Character | None]) -> list[Word]:
    """The words of a layout's line, numbered afresh, less the glyphs for which `character_of` finds no ink."""
    words: list[Word] = []
    for word in line.words:
        characters: list[Character] = []
        for glyph in word.glyphs:
            if character := character_of(glyph):
                characters.append(replace(character, number=len(characters) + 1, letter=glyph.text))
        if characters:
            words.append(Word(len(words) + 1, tuple(characters), word.text))
    return words
