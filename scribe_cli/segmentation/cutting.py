"""Take all the lines of a sheet from spines to strips, and from strips to cuts."""

from dataclasses import dataclass, replace

import numpy as np

from ..page import Cutting
from ..spare_core import meanwhile
from .characters import CharacterCut, cut_strip
from .cutter import CutterOutput, apply_cutter
from .ink import dark_on_light
from .sheet import InkSheet, ink_sheet_of
from .spines import Spine
from .strips import Strip, antialiasing_blur, straighten, straighten_again

_SAMPLE_LINES = 6  # the longest of a page. They show its script, at a small part of the cost of all its lines.
_WIDEST_WORD_CROP = 20  # letter heights. A wider sheet may hold more than the one line that was found.
_TALLEST_WORD_CROP = 10  # letter heights. So may a taller one.


@dataclass(frozen=True, eq=False)
class UncutStrips:
    """The strips of some lines of a sheet, and what the cutter saw in each.

    They are kept uncut until the cutter's outputs have shown whether the script is joined.
    """

    sheet: InkSheet
    strips: list[Strip]
    cutter_outputs: list[CutterOutput]

    def cut(self, joined: bool) -> "CutStrips":
        """Cut each strip into letters or, if the script is `joined`, into pieces of words."""
        strips = self.strips
        outputs = self.cutter_outputs
        if joined:
            strips = [strip.with_fine_ink(self.sheet.darkness) for strip in strips]
            # With no other line in the image, even the furthest dot belongs to this word.
            if len(strips) == 1 and _is_word_crop(self.sheet):
                outputs = [outputs[0].owning_all_ink()]
        cuts = [cut_strip(strip, output, joined) for strip, output in zip(strips, outputs, strict=True)]
        return CutStrips(self.sheet, strips, outputs, cuts)


@dataclass(frozen=True, eq=False)
class CutStrips:
    """The strips of some lines of a sheet, what the cutter saw in each, and the `cuts` of each from left to right."""

    sheet: InkSheet
    strips: list[Strip]
    cutter_outputs: list[CutterOutput]
    cuts: list[list[CharacterCut]]

    def record(self) -> Cutting:
        """The record, in the image's pixels, of the strips in which any character was found."""
        sheet = self.sheet
        on_sheet = [strip.straightening for strip in self.strips]
        characters_in_image = tuple(
            replace(record, spine=sheet.to_image(record.spine), letter_height=record.letter_height / sheet.factor)
            for record, cuts in zip(on_sheet, self.cuts, strict=True)
            if cuts
        )
        return Cutting(
            turn=0,
            region=None,
            vertical=sheet.vertical,
            letter_height=sheet.letter_height,
            blur=antialiasing_blur([record.letter_height for record in on_sheet]) / sheet.factor,
            strips=characters_in_image,
        )

    @staticmethod
    def from_record(grey: np.ndarray, cutting: Cutting, joined: bool) -> "CutStrips":
        """The strips and cuts that `cutting` is the record of. `grey` has been cut down and turned as it says."""
        sheet = ink_sheet_of(dark_on_light(grey), cutting.letter_height, cutting.vertical)
        on_sheet = [
            replace(record, spine=sheet.from_image(record.spine), letter_height=record.letter_height * sheet.factor)
            for record in cutting.strips
        ]
        strips = straighten_again(sheet.darkness, on_sheet, cutting.blur * sheet.factor)
        return _shown_to_cutter(sheet, strips).cut(joined)


def _shown_to_cutter(sheet: InkSheet, strips: list[Strip]) -> UncutStrips:
    half = len(strips) // 2
    first_half = meanwhile(lambda: [apply_cutter(strip.ink) for strip in strips[:half]])
    second_half = [apply_cutter(strip.ink) for strip in strips[half:]]
    return UncutStrips(sheet, strips, first_half() + second_half)


def _is_word_crop(sheet: InkSheet) -> bool:
    height, width = np.divide(sheet.darkness.shape, sheet.scaled_letter_height)
    return bool(width < _WIDEST_WORD_CROP and height < _TALLEST_WORD_CROP)


def strips_along_curves(sheet: InkSheet, curves: list[np.ndarray], letter_heights: list[float]) -> UncutStrips:
    """Draw a strip along each curve, and show it to the cutter.

    The curves are points on the sheet, but their `letter_heights` are in the image's pixels.
    """
    heights_on_sheet = [letter_height * sheet.factor for letter_height in letter_heights]
    return _shown_to_cutter(sheet, straighten(sheet.darkness, curves, heights_on_sheet))


def strips_along_spines(sheet: InkSheet, spines: list[Spine]) -> UncutStrips:
    """Draw a strip along each spine and a little past its ends, and show it to the cutter."""
    curves = [sheet.from_level(spine.extended_points()) for spine in spines]
    return strips_along_curves(sheet, curves, [spine.letter_height for spine in spines])


def sample_cutter_outputs(sheet: InkSheet, spines: list[Spine]) -> list[CutterOutput]:
    """What the cutter sees along the few longest spines."""
    longest = sorted(spines, key=lambda spine: -spine.length)[:_SAMPLE_LINES]
    return strips_along_spines(sheet, longest).cutter_outputs
