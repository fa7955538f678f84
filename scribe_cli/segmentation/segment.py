"""Segmentation from end to end: a grey image in, lines of words of characters out.

`segment` sets the page upright, and `_segment_page` lists the steps from there on.
"""

from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..page import WELL_READ, Cutting, Direction, Line, ReadingOverrides, Script, Zone
from .coverage import additions_outside, measure_coverage
from .cutting import UncutStrips, sample_cutter_outputs, strips_along_spines
from .ink import dark_on_light
from .line_finding import PageLines, find_lines
from .orientation import Orientation, find_orientation
from .outcome import Segmentation
from .refusals import no_writing_in
from .script import judge_script
from .sheet import ink_sheet_of
from .spines import Spine
from .view import turned_view
from .word_crop import segment_word
from .words import lines_of_words

_SMALL_IMAGE = 300_000  # pixels. A smaller image is tried as one word before the page reader sees it.
_LARGE_IMAGE = 2_000_000  # pixels. A larger image is never taken for one word.
_MOST_LETTERS_IN_A_WORD = 15  # between those sizes, an image is tried as one word if the reader sees fewer letters


class _CutLines(NamedTuple):
    """A line for each spine, or None where no character was found, and the records of their strips."""

    lines: list[Line | None]
    cuttings: list[Cutting]


def segment(
    grey: np.ndarray,
    overrides: ReadingOverrides = ReadingOverrides(),
    zone: Zone = "main",
    alphabet_direction: Direction | None = None,
    list_additions: bool = False,
) -> Segmentation:
    """The writing of one zone, in reading order, found from the ink alone.

    Args:
        grey: The image, as rows x columns of uint8. It may be a negative, and may lie any way up.
        overrides: What is known of the page from outside its image.
        zone: Whether to cut the main text, or one of the zones of additions.
        alphabet_direction: The direction of the alphabet in which the page is transcribed, if it is. That is a surer
            guide than the look of the ink.
        list_additions: Whether to list the lines of the other zones too. The search for them is slow, and a verdict
            has no need of it.

    Raises:
        InputError: If the zone has no writing, or the writing is too small.
    """
    grey = dark_on_light(grey)
    may_be_one_word = zone == "main" and not overrides.turn
    is_small = grey.size < _SMALL_IMAGE
    if may_be_one_word and is_small and (word := segment_word(grey, overrides, alphabet_direction)):
        return word

    orientation = find_orientation(grey, overrides)
    has_few_letters = orientation.maps.letter_count(orientation.maps.written) < _MOST_LETTERS_IN_A_WORD
    may_be_a_large_word = may_be_one_word and has_few_letters and not is_small and grey.size < _LARGE_IMAGE
    if may_be_a_large_word and (word := segment_word(grey, overrides, alphabet_direction)):
        return word

    upright = turned_view(grey, orientation.turn)
    segmentation = _segment_page(upright.grey, orientation, overrides, zone, alphabet_direction, list_additions)
    return upright.carried_back(segmentation)


def _segment_page(
    upright: np.ndarray,
    orientation: Orientation,
    overrides: ReadingOverrides,
    zone: Zone,
    alphabet_direction: Direction | None,
    list_additions: bool,
) -> Segmentation:
    """The writing of one zone of an upright page, in that page's pixels."""
    # 1. Trace a spine through each line, and sort the lines into columns and zones.
    traced = find_lines(upright, orientation, overrides, alphabet_direction)
    with_every_gloss = cache(traced.with_every_gloss)
    page_lines = traced if zone == "main" else with_every_gloss()
    spines = page_lines.in_zone(zone)

    # 2. Straighten each line of the zone into a strip, and show the strips to the cutter.
    strips = strips_along_spines(page_lines.sheet, spines) if spines else None

    # 3. Judge whether the script is joined. Additions are too short to show it, so they go by the longest lines.
    if strips and zone == "main":
        cutter_outputs = strips.cutter_outputs
    else:
        cutter_outputs = sample_cutter_outputs(page_lines.sheet, page_lines.spines)
    script, script_doubts = judge_script(page_lines.direction, cutter_outputs, overrides)

    # 4. Cut the strips into characters, and gather those into words.
    lines, cuttings = _cut_lines(strips, spines, script) if strips else _CutLines([], [])
    if zone == "margin":
        notes = _cut_notes(upright, page_lines, script)
        lines += notes.lines
        cuttings += notes.cuttings
    if not any(lines):
        raise no_writing_in(zone)

    # 5. Measure how much of the writing the lines account for. If much is left, it may be glosses.
    was_cut = [line is not None for line in lines]
    coverage = measure_coverage(page_lines, zone, was_cut)
    if coverage.read < WELL_READ:
        coverage = measure_coverage(with_every_gloss(), zone, was_cut)
    return Segmentation(
        lines=_numbered(lines, zone),
        script=script,
        letter_height=_letter_height_in(zone, page_lines),
        settled=False,
        cuttings=tuple(cutting for cutting in cuttings if cutting.strips),
        coverage=coverage,
        additions=additions_outside(zone, with_every_gloss()) if list_additions else (),
        doubts=orientation.doubts | script_doubts,
    )


def _cut_lines(strips: UncutStrips, spines: list[Spine], script: Script) -> _CutLines:
    """Cut the strips that were drawn along `spines`."""
    cut_strips = strips.cut(script.joined)
    return _CutLines(lines_of_words(cut_strips, spines, script), [cut_strips.record()])


def _cut_notes(upright: np.ndarray, page_lines: PageLines, script: Script) -> _CutLines:
    """Cut the notes that run up or down the margins, each on a copy of the page that is turned to suit it."""
    lines: list[Line | None] = []
    cuttings: list[Cutting] = []
    for turn, notes in groupby(page_lines.notes, lambda note: note.turn):
        view = turned_view(upright, turn)
        sheet = ink_sheet_of(view.grey, page_lines.sheet.letter_height, vertical=False)
        spines = [spine for note in notes for spine in note.spines]
        turned = _cut_lines(strips_along_spines(sheet, spines), spines, script)
        lines += [view.line_in_image(line) if line else None for line in turned.lines]
        cuttings += [view.cutting_in_image(cutting) for cutting in turned.cuttings]
    return _CutLines(lines, cuttings)


def _numbered(lines: list[Line | None], zone: Zone) -> tuple[Line, ...]:
    """The lines in which characters were found, with the lines and their columns numbered from 1.

    An addition keeps the number that the overlay of the main text shows for it, even if an earlier one came to
    nothing. So only the main text closes the gaps in its numbers.
    """
    if zone == "main":
        lines = [line for line in lines if line]
    blocks = list(dict.fromkeys(line.block for line in lines if line))
    return tuple(
        replace(line, number=number, block=blocks.index(line.block) + 1) for number, line in enumerate(lines, 1) if line
    )


def _letter_height_in(zone: Zone, page_lines: PageLines) -> float:
    """The letter height, in the image's pixels, of a zone that has some writing."""
    if zone == "main":
        return page_lines.sheet.letter_height
    spines = page_lines.in_zone(zone) or page_lines.notes[0].spines
    return float(np.median([spine.letter_height for spine in spines]))
