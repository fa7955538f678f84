"""The characters of PAGE XML that `crop` wrote, cut exactly as they were, with the user's corrections.

The XML records how each strip was drawn. Drawing them again gives the same cuts, so a glyph that was
left alone gets the very ink that it had, whatever was done to the other glyphs and lines. A glyph here is a
character as the XML lists it, and a cut is a character as the strips give it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ..formats.layout import CropRecord, LayoutLine, LayoutShape
from ..letters.recut import halves, merged
from ..page import Box, Character, Cutting, Line, union
from ..segmentation.cutting import CutStrips
from ..segmentation.given_glyphs import cut_glyph, given_words, glyph_box
from ..segmentation.lone_character import lone_character
from ..segmentation.view import ImageView, region_view, turned_view

# A strip holds a glyph whose middle is nearer to its spine than this many letter heights.
_STRIP_REACH = 1.5
# A box round more cuts than this is not tried as two of them joined, since the pairs grow as the square of the cuts.
_MOST_CUTS_TO_PAIR = 8


class _BeyondTheStrips(Exception):
    """A glyph lies where no line was drawn, so its line must be followed afresh."""


@dataclass(frozen=True, eq=False)
class _Redrawn:
    """One recorded `cutting`, the `view` of the image in which it was made, and its strips drawn and cut again."""

    view: ImageView
    cutting: Cutting
    cut_strips: CutStrips


class KeptCuts:
    """All the cuts that `crop` made on a page, made again, so that each glyph of its XML can be matched with one.

    `grey` must be the very image that `record` was made from.
    """

    def __init__(self, grey: np.ndarray, record: CropRecord) -> None:
        self._redrawn: list[_Redrawn] = []
        self._cuts: list[Character] = []
        self._turn_of_cut: list[float] = []
        for cutting in record.cuttings:
            cuts = self._cut_again(grey, cutting, record.joined)
            self._cuts += cuts
            self._turn_of_cut += [cutting.turn] * len(cuts)
        self._boxes = np.array([cut.box for cut in self._cuts]).reshape(-1, 4)
        self._cuts_by_box: dict[Box, list[Character]] = defaultdict(list)
        for cut in self._cuts:
            self._cuts_by_box[cut.box].append(cut)

    def line(self, listed: LayoutLine) -> Line | None:
        """The line, not yet numbered, with its glyphs as characters. None if it has to be followed and cut afresh."""
        try:
            words = given_words(listed, self._character)
        except _BeyondTheStrips:
            return None
        return Line(number=0, words=tuple(words), baseline=listed.baseline, turn=listed.turn) if words else None

    def letter_height_of(self, listed: LayoutLine) -> float | None:
        """That of the strip which holds a line's first glyph, in the image's pixels. None if no strip does."""
        try:
            redrawn, index = self._nearest_strip(next(glyph for word in listed.words for glyph in word.glyphs))
        except (_BeyondTheStrips, StopIteration):
            return None
        return redrawn.cutting.strips[index].letter_height

    def _cut_again(self, grey: np.ndarray, cutting: Cutting, joined: bool) -> list[Character]:
        """The cuts of one recorded cutting, with their boxes in the image. Its strips are kept in `_redrawn`."""
        if not cutting.strips:
            return lone_character(grey).lines[0].characters
        if cutting.region is None:
            view = turned_view(grey, cutting.turn)
        else:
            view = region_view(grey, cutting.region).turned(cutting.turn)
        cut_strips = CutStrips.from_record(view.grey, cutting, joined)
        self._redrawn.append(_Redrawn(view, cutting, cut_strips))

        cuts = [cut for in_strip in cut_strips.cuts for cut in in_strip]
        boxes = cut_strips.sheet.boxes(np.array([cut.extent for cut in cuts]).reshape(-1, 4)).tolist()
        return view.characters_in_image(
            [Character(number=0, box=box, ink=cut.ink, origin=cut.origin) for cut, box in zip(cuts, boxes, strict=True)]
        )

    def _character(self, glyph: LayoutShape) -> Character | None:
        """The character that a glyph stands for: the one with its box and its ink, or its box, or else its outline."""
        same_box = []
        for candidate in self._candidates(glyph_box(glyph)):
            if int(candidate.ink.sum()) == glyph.ink:
                return candidate
            same_box.append(candidate)
        if same_box:
            # The user drew the box, but just round a cut or two, and so means those and not their neighbours' ink.
            # The smallest crop is taken, because two cuts from different strips join into one that is far too wide.
            return min(same_box, key=lambda candidate: candidate.ink.size)
        return self._cut_by_outline(glyph)

    def _candidates(self, box: Box) -> Iterator[Character]:
        """What has exactly this box: a cut, then two cuts joined or half of one, as a transcription makes them."""
        yield from self._cuts_by_box.get(box, ())

        top_left_offsets = self._boxes[:, :2] - box[:2]
        bottom_right_offsets = self._boxes[:, 2:] - box[2:]
        lies_in_box = (top_left_offsets >= 0).all(1) & (bottom_right_offsets <= 0).all(1)
        inner_cuts = [self._cuts[index] for index in np.flatnonzero(lies_in_box)]
        if len(inner_cuts) <= _MOST_CUTS_TO_PAIR:
            for first, second in permutations(inner_cuts, 2):
                if union([first.box, second.box]) == box:
                    yield merged(first, second)

        holds_box = (top_left_offsets <= 0).all(1) & (bottom_right_offsets >= 0).all(1)
        for index in np.flatnonzero(holds_box):
            if both_halves := halves(self._cuts[index], False, self._turn_of_cut[index]):
                yield from (half for half in both_halves if half.box == box)

    def _cut_by_outline(self, glyph: LayoutShape) -> Character | None:
        """A glyph that the user drew, cut from the strip that passes nearest to it. None if it holds no ink."""
        redrawn, index = self._nearest_strip(glyph)
        cut_strips = redrawn.cut_strips
        character = cut_glyph(
            glyph.mapped(redrawn.view.from_image),
            cut_strips.cuts[index],
            cut_strips.strips[index],
            cut_strips.cutter_outputs[index],
            cut_strips.sheet,
        )
        return replace(character, box=glyph_box(glyph)) if character else None

    def _nearest_strip(self, glyph: LayoutShape) -> tuple[_Redrawn, int]:
        """The cutting, and the index among its strips, of the spine that passes nearest to a glyph's middle."""
        nearest = None
        least_distance = _STRIP_REACH
        for redrawn in self._redrawn:
            sheet = redrawn.cut_strips.sheet
            x, y = sheet.from_image(glyph.mapped(redrawn.view.from_image).outline).mean(0)
            for index, strip in enumerate(redrawn.cut_strips.strips):
                # A strip that ends before it reaches the glyph is infinitely far from it.
                spine_y = np.interp(x, strip.centres[:, 0], strip.centres[:, 1], left=np.inf, right=np.inf)
                distance = abs(spine_y - y) / (redrawn.cutting.strips[index].letter_height * sheet.factor)
                if distance < least_distance:
                    nearest = redrawn, index
                    least_distance = distance
        if nearest is None:
            raise _BeyondTheStrips
        return nearest
