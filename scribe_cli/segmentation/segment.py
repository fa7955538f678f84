"""Segmentation from end to end: a grey image in, lines of words of characters out."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from ..errors import InputError
from ..page import Cutting, Direction, Line, ReadingOverrides, Script, Zone
from .characters import Cut
from .coverage import coverage_of
from .cutting import ReadStrips, baseline_of, words_of
from .ink import dark_on_light
from .orientation import Upright, set_upright
from .outcome import Segmentation
from .plan import Plan, plan_page, read_along, sample_readings
from .script import JudgedScript, script_of
from .sheet import Sheet, no_writing, prepare
from .spines import Spine
from .view import turned_view
from .word_crop import word_crop

_BEYOND_STRETCH = 0.8  # letter heights past the end of a stretch of writing, within which a character is still its own
_LEAST_WRITING, _LEAST_WRITING_IF_SHORT = 0.1, 0.5  # of the cutter's usual probability on the page
_SHORT_LINE = 5  # characters
# Pixels. A small image is tried as one word at once, and a larger one if the reader sees no more letters than these.
_SMALL_CROP, _LARGE_CROP, _A_WORD = 300_000, 2_000_000, 15


def nothing_in(zone: Zone) -> InputError:
    if zone == "main":
        return no_writing()
    return InputError(f"No {zone} writing stands apart from the text. Choose it with --region.", "no_writing")


def _within_stretches(cuts: list[Cut], spine: Spine, sheet: Sheet) -> list[Cut]:
    """What lies in the gaps of a line, such as a crack or the rim of a hole, is no character."""
    stretches = (spine.stretches + np.array([-1, 1]) * _BEYOND_STRETCH * spine.letter_height) * sheet.factor
    middles = np.array([cut.middle[0] for cut in cuts])[:, None]
    inside = ((stretches[:, 0] <= middles) & (middles <= stretches[:, 1])).any(1)
    return [cut for cut, kept in zip(cuts, inside, strict=True) if kept]


def _without_debris(lines: list[list[Cut]]) -> list[list[Cut]]:
    """Empty the lines that the cutter doubts far more than the page's others, such as a scrap of a torn edge."""
    usual = np.median([cut.writing for cuts in lines for cut in cuts] or [0])

    def is_debris(cuts: list[Cut]) -> bool:
        least = _LEAST_WRITING_IF_SHORT if len(cuts) < _SHORT_LINE else _LEAST_WRITING
        return bool(cuts) and bool(np.mean([cut.writing for cut in cuts]) < least * usual)

    return [[] if is_debris(cuts) else cuts for cuts in lines]


def _cut_lines(read: ReadStrips, spines: list[Spine], script: JudgedScript) -> tuple[list[Line | None], Cutting]:
    """For each spine its line, not yet numbered, or None if no character was found along it."""
    cut, sheet = read.cut(script.joined), read.sheet
    lines: list[Line | None] = []
    in_stretches = [_within_stretches(cuts, spine, sheet) for spine, cuts in zip(spines, cut.cuts, strict=True)]
    for spine, kept in zip(spines, _without_debris(in_stretches), strict=True):
        words = words_of(kept, sheet, script.direction) if kept else []
        path = sheet.from_level(spine.drawn_on())
        baseline = baseline_of(path, words, sheet, spine.letter_height, script.joined) if words else None
        lines.append(Line(0, tuple(words), spine.zone, spine.block, baseline) if words else None)
    return lines, cut.cutting()


def _cut_notes(grey: np.ndarray, plan: Plan, script: JudgedScript) -> tuple[list[Line | None], list[Cutting]]:
    lines: list[Line | None] = []
    cuttings: list[Cutting] = []
    for turn, notes in groupby(plan.notes, lambda note: note.turn):
        view, spines = turned_view(grey, turn), [spine for note in notes for spine in note.spines]
        cut, cutting = _cut_lines(
            read_along(prepare(view.grey, plan.sheet.letter_height, False), spines), spines, script
        )
        found = Segmentation(tuple(filter(None, cut)), Script(script.direction, script.joined), 0, False, (cutting,))
        found = view.carried_back(found)
        in_page = iter(found.lines)
        lines += [line and next(in_page) for line in cut]
        cuttings += found.cuttings
    return lines, cuttings


def _numbered(cut: list[Line | None], zone: Zone) -> tuple[Line, ...]:
    """An addition keeps the number that the overlay of the main text shows, even if one before it came to nothing."""
    kept = list(filter(None, cut)) if zone == "main" else cut
    blocks = list(dict.fromkeys(line.block for line in kept if line))
    return tuple(replace(line, number=n, block=blocks.index(line.block) + 1) for n, line in enumerate(kept, 1) if line)


def segment(
    grey: np.ndarray, known: ReadingOverrides = ReadingOverrides(), zone: Zone = "main", spoken: Direction | None = None
) -> Segmentation:
    """The writing of one zone, in reading order, found from the ink alone.

    `spoken` is the direction of the transcription's alphabet, a surer guide than the look of the ink.
    """
    grey = dark_on_light(grey)
    may_be_a_word = zone == "main" and not known.turn
    if may_be_a_word and grey.size < _SMALL_CROP and (word := word_crop(grey, known, spoken)):
        return word
    upright = set_upright(grey, known)
    may_be_a_word &= _SMALL_CROP <= grey.size < _LARGE_CROP and upright.maps.letters(upright.maps.written) < _A_WORD
    if may_be_a_word and (word := word_crop(grey, known, spoken)):
        return word
    return _segment_page(grey, upright, known, zone, spoken)


def _segment_page(
    grey: np.ndarray, upright: Upright, known: ReadingOverrides, zone: Zone, spoken: Direction | None
) -> Segmentation:
    view = turned_view(grey, upright.turn)
    plan = plan_page(view.grey, upright, known, spoken)
    spines = plan.of_zone(zone)
    read = read_along(plan.sheet, spines) if spines else None
    readings = read.readings if read and zone == "main" else sample_readings(plan.sheet, plan.lines)
    script = script_of(plan.direction, plan.direction_in_doubt, readings, known)
    cut: list[Line | None] = []
    cuttings: list[Cutting] = []
    if read:
        cut, cutting = _cut_lines(read, spines, script)
        cuttings.append(cutting)
    if zone == "margin":
        notes, their_cuttings = _cut_notes(view.grey, plan, script)
        cut, cuttings = cut + notes, cuttings + their_cuttings
    if not any(cut):
        raise nothing_in(zone)
    letter_heights = [spine.letter_height for spine in spines or plan.notes[0].spines]
    return view.carried_back(
        Segmentation(
            lines=_numbered(cut, zone),
            script=Script(script.direction, script.joined),
            letter_height=plan.sheet.letter_height if zone == "main" else float(np.median(letter_heights)),
            settled=False,
            cuttings=tuple(cutting for cutting in cuttings if cutting.strips),
            coverage=coverage_of(plan, zone, [line is not None for line in cut]),
            doubts=upright.doubts | script.doubts,
        )
    )
