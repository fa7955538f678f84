"""Find the lines of an upright page, and their columns and zones, before any of them is cut."""

from dataclasses import dataclass, replace

import numpy as np

from ..page import Direction, ReadingOverrides, Zone
from .cutter import holds_writing, likeliest_script_family
from .cutting import sample_cutter_outputs
from .glosses import with_glosses
from .orientation import Orientation
from .page_reader import ReaderMaps
from .refusals import no_writing, refuse_if_too_small
from .script import DirectionEstimate, judge_direction
from .sheet import InkSheet, ink_sheet_of
from .show_through import separate_show_through
from .sideways import SidewaysNote, find_sideways_notes
from .sizing import main_letter_height
from .spines import Spine, trace_stretches
from .text_area import arrange_in_columns, with_cutting_heights


@dataclass(frozen=True, eq=False)
class PageLines:
    """Where the writing is on an upright page. Spines are in the pixels of the level image.

    Attributes:
        sheet: The page's ink.
        maps: What the page reader saw.
        direction: The direction of the writing, and whether it is in doubt.
        spines: One for each level line, with its column and zone. Those of the main text are in reading order.
        notes: The additions that run up or down the page.
        cut_off: The lines of a neighbouring column that the edge of the image cuts through. They are not read.
        show_through: The stretches that are on the other side of the leaf. They are not read either.
    """

    sheet: InkSheet
    maps: ReaderMaps
    direction: DirectionEstimate
    spines: list[Spine]
    notes: list[SidewaysNote]
    cut_off: list[Spine]
    show_through: list[Spine]

    def in_zone(self, zone: Zone) -> list[Spine]:
        """The spines of one zone's level lines, in reading order."""
        return [spine for spine in self.spines if spine.zone == zone]

    def with_every_gloss(self) -> "PageLines":
        """These lines, with the glosses too that only the ink shows, and with every zone in reading order."""
        not_read = self.cut_off + self.show_through
        right_to_left = self.direction.direction == "rtl"
        return replace(self, spines=with_glosses(self.spines, not_read, self.sheet, self.maps, right_to_left))


def find_lines(
    upright: np.ndarray, orientation: Orientation, overrides: ReadingOverrides, alphabet_direction: Direction | None
) -> PageLines:
    """The lines that the reader traces on a grey page, which has been turned as `orientation` says.

    Raises an InputError if it has none.
    """
    maps = orientation.maps
    letter_height = main_letter_height(maps)
    if letter_height is None:
        raise no_writing()
    refuse_if_too_small(letter_height, maps)

    stretches = trace_stretches(maps)
    if not stretches:
        raise no_writing()
    sheet = ink_sheet_of(upright, letter_height, orientation.vertical)
    stretches, show_through = separate_show_through(stretches, sheet)
    # The reader takes some grain and stains for faint writing, so where it is unsure the cutter must agree.
    if not (maps.sees_writing_plainly or holds_writing(sample_cutter_outputs(sheet, stretches))):
        raise no_writing()

    estimate = judge_direction(maps, orientation.vertical, overrides, alphabet_direction)
    # The cutter sees letters at over twice the reader's size, and knows worn Hebrew better.
    if estimate.in_doubt and likeliest_script_family(sample_cutter_outputs(sheet, stretches)) == "square":
        estimate = DirectionEstimate("rtl", in_doubt=True)
    right_to_left = estimate.direction == "rtl"

    text_area = arrange_in_columns(stretches, maps, letter_height, right_to_left)
    spines = with_cutting_heights(text_area.lines, letter_height)
    if estimate.direction == "ttb-lr":  # the page's leftmost line is the lowest in the level image
        spines = spines[::-1]
    return PageLines(
        sheet=sheet,
        maps=maps,
        direction=estimate,
        spines=spines,
        notes=[] if orientation.vertical else find_sideways_notes(maps),
        cut_off=text_area.cut_off,
        show_through=show_through,
    )
