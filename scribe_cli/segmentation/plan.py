"""Where the writing is on an upright page, before any of it is cut."""

from dataclasses import dataclass

import numpy as np

from ..page import Direction, ReadingOverrides, Zone
from .cutter import Reading, holds_writing
from .cutting import ReadStrips, check_size
from .glosses import with_glosses
from .orientation import Upright
from .page_reader import Maps
from .script import direction_of, looks_square
from .sheet import Sheet, no_writing, prepare
from .show_through import without_show_through
from .sideways import Note, sideways_notes
from .sizing import main_letter_height
from .spines import Spine, trace
from .text_area import arrange, with_cutting_heights

_SAMPLE_LINES = 6


@dataclass(frozen=True, eq=False)
class Plan:
    """`lines` are in reading order, in the pixels of the maps' image. `cut_off` and `showing_through` have no zone."""

    sheet: Sheet
    maps: Maps
    direction: Direction
    direction_in_doubt: bool
    lines: list[Spine]
    notes: list[Note]
    cut_off: list[Spine]
    showing_through: list[Spine]

    def of_zone(self, zone: Zone) -> list[Spine]:
        return [line for line in self.lines if line.zone == zone]


def read_along(sheet: Sheet, spines: list[Spine]) -> ReadStrips:
    return ReadStrips.along(
        sheet, [sheet.from_level(s.drawn_on()) for s in spines], [spine.letter_height for spine in spines]
    )


def sample_readings(sheet: Sheet, spines: list[Spine]) -> list[Reading]:
    """The cutter's readings of the few longest lines, which show the script."""
    return read_along(sheet, sorted(spines, key=lambda spine: -spine.length)[:_SAMPLE_LINES]).readings


def plan_page(grey: np.ndarray, upright: Upright, known: ReadingOverrides, spoken: Direction | None) -> Plan:
    """`grey` has been turned as `upright` says."""
    maps = upright.maps
    if (letter_height := main_letter_height(maps)) is None:
        raise no_writing()
    check_size(letter_height, maps)
    if not (traced := trace(maps)):
        raise no_writing()
    sheet = prepare(grey, letter_height, upright.vertical)
    spines, showing_through = without_show_through(traced, sheet)
    if not (maps.sees_plainly or holds_writing(sample_readings(sheet, spines))):
        raise no_writing()
    direction, in_doubt = direction_of(maps, upright.vertical, known, spoken)
    if in_doubt and looks_square(sample_readings(sheet, spines)):
        direction = "rtl"
    notes = [] if upright.vertical else sideways_notes(maps)
    area = arrange(spines, maps, letter_height, direction == "rtl")
    lines = with_cutting_heights(area.lines, letter_height)[:: -1 if direction == "ttb-lr" else 1]
    lines = with_glosses(lines, area.cut_off + showing_through, sheet, maps, direction == "rtl")
    return Plan(sheet, maps, direction, in_doubt, lines, notes, area.cut_off, showing_through)
