"""The characters of PAGE XML that `crop` wrote, cut exactly as they were, with the user's corrections.

The XML records how each strip was drawn. Drawing them again gives the same cuts, so a glyph that was
left alone gets the very ink that it had, whatever was done to the other glyphs and lines.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ..formats.layout import CropRecord, LayoutLine, Shape
from ..letters.recut import halves, merged
from ..page import Box, Character, Cutting, Line, union
from ..segmentation.cutting import CutStrips
from ..segmentation.given_glyphs import cut_glyph, given_words, glyph_box
from ..segmentation.lone_character import lone_character
from ..segmentation.view import View, region_view, turned_view

_REACH = 1.5  # heights of the letter body from a spine, within which its strip holds a glyph's middle
_MOST_PIECES = 8  # a box round more cuts than this is no pair of them


class _BeyondTheStrips(Exception):
    """A glyph lies where no line was drawn, so its line must be followed afresh."""


@dataclass(frozen=True, eq=False)
class _Redrawn:
    view: View
    cutting: Cutting
    cut: CutStrips


class KeptCuts:
    def __init__(self, grey: np.ndarray, record: CropRecord) -> None:
        self._redrawn: list[_Redrawn] = []
        self._characters: list[Character] = []
        self._turns: list[float] = []
        for cutting in record.cuttings:
            found = self._cut_again(grey, cutting, record.joined)
            self._characters += found
            self._turns += [cutting.turn] * len(found)
        self._boxes = np.array([character.box for character in self._characters]).reshape(-1, 4)
        self._with_box: dict[Box, list[Character]] = defaultdict(list)
        for character in self._characters:
            self._with_box[character.box].append(character)

    def _cut_again(self, grey: np.ndarray, cutting: Cutting, joined: bool) -> list[Character]:
        if not cutting.strips:
            return lone_character(grey).lines[0].characters
        view = (
            turned_view(grey, cutting.turn)
            if cutting.region is None
            else region_view(grey, cutting.region).turned(cutting.turn)
        )
        cut = CutStrips.again(view.grey, cutting, joined)
        self._redrawn.append(_Redrawn(view, cutting, cut))
        cuts = [each for in_strip in cut.cuts for each in in_strip]
        boxes = cut.sheet.boxes(np.array([each.extent for each in cuts]).reshape(-1, 4)).tolist()
        return view.in_image([Character(0, box, c.ink, c.origin) for c, box in zip(cuts, boxes, strict=True)])

    def _candidates(self, box: Box) -> Iterator[Character]:
        """What has exactly this box: a cut, then two cuts joined or half of one, as a transcription makes them."""
        yield from self._with_box.get(box, ())
        lower, upper = self._boxes[:, :2] - box[:2], self._boxes[:, 2:] - box[2:]
        within = [self._characters[n] for n in np.flatnonzero((lower >= 0).all(1) & (upper <= 0).all(1))]
        for first, second in permutations(within, 2) if len(within) <= _MOST_PIECES else ():
            if union([first.box, second.box]) == box:
                yield merged(first, second)
        for n in np.flatnonzero((lower <= 0).all(1) & (upper >= 0).all(1)):
            yield from (half for half in halves(self._characters[n], False, self._turns[n]) or () if half.box == box)

    def _from_outline(self, glyph: Shape) -> Character | None:
        """A glyph that the user drew, cut from the strip that passes nearest to it."""
        nearest: tuple[float, _Redrawn, int] | None = None
        for redrawn in self._redrawn:
            sheet = redrawn.cut.sheet
            middle = sheet.from_image(glyph.mapped(redrawn.view.from_image).outline).mean(0)
            for index, strip in enumerate(redrawn.cut.strips):
                height = np.interp(middle[0], strip.centres[:, 0], strip.centres[:, 1], np.inf, np.inf)
                distance = abs(height - middle[1]) / (redrawn.cutting.strips[index].letter_height * sheet.factor)
                if distance < (nearest[0] if nearest else _REACH):
                    nearest = distance, redrawn, index
        if nearest is None:
            raise _BeyondTheStrips
        _, redrawn, index = nearest
        cut, upright = redrawn.cut, glyph.mapped(redrawn.view.from_image)
        found = cut_glyph(upright, cut.cuts[index], cut.strips[index], cut.readings[index], cut.sheet)
        return found and replace(found, box=glyph_box(glyph))

    def _character(self, glyph: Shape) -> Character | None:
        box, tried = glyph_box(glyph), []
        for candidate in self._candidates(box):
            if int(candidate.ink.sum()) == glyph.ink:
                return candidate
            tried.append(candidate)
        # A box that was redrawn, but is just that of a cut or of two, means those and not their neighbours' ink.
        # Two cuts from different strips have no common frame, and joining them gives a crop far too wide.
        return min(tried, key=lambda each: each.ink.size, default=None) or self._from_outline(glyph)

    def line(self, given: LayoutLine) -> Line | None:
        """The line with its glyphs as characters. None if it has to be followed and cut afresh."""
        try:
            words = given_words(given, self._character)
        except _BeyondTheStrips:
            return None
        return Line(0, tuple(words), baseline=given.baseline, turn=given.turn) if words else None
