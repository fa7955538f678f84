"""Words and glyphs that a layout file gives, used where they really outline the ink."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..formats.layout import LayoutLine, Shape
from ..page import Box, Character, Word
from .characters import Cut, cut_shapes
from .cutter import Reading
from .sheet import Sheet
from .strips import Strip

_SAME_BOX = 2  # pixels on the sheet by which a glyph's sides may differ from a cut's


def glyph_box(shape: Shape) -> Box:
    x1, y1, x2, y2 = np.rint(np.r_[shape.outline.min(0), shape.outline.max(0)]).astype(int).tolist()
    return x1, y1, x2, y2


def glyphs_fit(lines: list[tuple[LayoutLine, list[Cut]]], sheet: Sheet) -> bool:
    """A recogniser's glyphs are often slits at its cuts, and boxes go stale when lines are redrawn."""
    ratios, covered = [], []
    for line, cuts in lines:
        glyphs = [sheet.from_image(glyph.outline) for word in line.words for glyph in word.glyphs]
        if glyphs and cuts:
            low, high = (np.array([end(outline, 0) for outline in glyphs]) for end in (np.min, np.max))
            extents = np.array([cut.extent for cut in cuts])
            ratios.append(np.median(high - low, 0) / np.median(extents[:, 2:] - extents[:, :2] + 1, 0))
            covered.append(np.mean([((low <= c.middle) & (c.middle <= high)).all(1).any() for c in cuts]))
    if not ratios:
        return False
    wide, tall = np.median(ratios, 0)
    return bool(0.55 < wide < 2 and 0.55 < tall < 1.6 and np.median(covered) > 0.6)


def cut_glyph(glyph: Shape, cuts: list[Cut], strip: Strip, reading: Reading, sheet: Sheet) -> Character | None:
    """The ink in a glyph's outline, if any. One that matches one of our cuts keeps that, free of its neighbours."""
    box = glyph_box(glyph)
    apart = np.abs(sheet.boxes(np.array([cut.extent for cut in cuts]).reshape(-1, 4)) - box).max(1)
    if len(cuts) and apart.min() <= _SAME_BOX / sheet.factor:
        cut: Cut | None = cuts[apart.argmin()]
    else:
        cut = cut_shapes(strip, reading, [sheet.from_image(glyph.outline - 0.5)])[0]
    return Character(0, box, cut.ink, cut.origin) if cut else None


def given_words(line: LayoutLine, cut: Callable[[Shape], Character | None]) -> list[Word]:
    """The layout's words, numbered afresh, less the glyphs for which `cut` finds no ink."""
    words: list[Word] = []
    for shape in line.words:
        inked = [(found, glyph.text) for glyph in shape.glyphs if (found := cut(glyph))]
        if characters := tuple(replace(found, number=n, letter=text) for n, (found, text) in enumerate(inked, 1)):
            words.append(Word(len(words) + 1, characters, shape.text))
    return words
