"""Words and glyphs that a layout file gives, used where they really outline the ink."""

from dataclasses import replace

import numpy as np

from ..formats.layout import LayoutLine, Shape
from ..page import Character, Word
from .characters import Cut, cut_shapes
from .cutter import Reading
from .sheet import Sheet
from .strips import Strip


def _box(shape: Shape) -> np.ndarray:
    return np.rint(np.r_[shape.outline.min(0), shape.outline.max(0)]).astype(int)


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


def given_words(line: LayoutLine, cuts: list[Cut], strip: Strip, reading: Reading, sheet: Sheet) -> list[Word]:
    """The layout's words. A glyph that matches one of our cuts keeps its ink, free of its neighbours'."""
    ours = sheet.boxes(np.array([cut.extent for cut in cuts]).reshape(-1, 4))
    words: list[Word] = []
    for shape in line.words:
        characters: list[Character] = []
        for glyph in shape.glyphs:
            box = _box(glyph)
            apart = np.abs(ours - box).max(1)
            if len(cuts) and apart.min() <= 2 / sheet.factor:
                cut: Cut | None = cuts[apart.argmin()]
            else:
                cut = cut_shapes(strip, reading, [sheet.from_image(glyph.outline - 0.5)])[0]
            if cut:
                character = Character(len(characters) + 1, tuple(box.tolist()), cut.ink, cut.origin)
                characters.append(replace(character, letter=glyph.text))
        if characters:
            words.append(Word(len(words) + 1, tuple(characters), shape.text))
    return words
