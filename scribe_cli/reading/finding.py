"""Find the chosen writing on a page: in a region, by corrections or a layout, or from the ink alone."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from ..choices import ReadingOptions
from ..errors import InputError
from ..formats import sidecars
from ..formats.layout import Layout
from ..formats.layout_files import read_layout
from ..formats.sources import Source
from ..page import Character, Direction, LeftOut, Line, ReadingOverrides, Zone
from ..segmentation.given_glyphs import glyph_box
from ..segmentation.lone_character import is_lone_character, lone_character
from ..segmentation.outcome import Segmentation
from ..segmentation.segment import segment
from ..segmentation.view import region_view
from . import selection
from .layouts import cut_by_layout

# The error for an unknown passage lists at most this many of the page's regions, so that it stays short.
_MOST_NAMES_LISTED = 12


@dataclass(frozen=True, eq=False)
class FoundWriting:
    """The writing that was found on a page, and what the user should know of how it was found.

    Attributes:
        segmentation: Its lines, words and characters.
        left_out: How many lines a layout lists that were not used, by cause.
        warnings: A sentence for each layout or file of corrections that was passed over.
    """

    segmentation: Segmentation
    left_out: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


def find_writing(
    grey: np.ndarray, pixels_sha256: str, source: Source, reading: ReadingOptions, transcription: list[str] | None
) -> FoundWriting:
    """The chosen writing, cut by the first of these that applies: `--region`, a passage, a layout, or the ink alone.

    `grey` is the image, (rows, columns), and `pixels_sha256` its hash. The alphabet of the `transcription` shows
    which way the script runs.
    """
    overrides = (
        source.overrides if reading.direction == "auto" else replace(source.overrides, direction=reading.direction)
    )
    warnings = []
    if reading.region:
        if reading.sidecars and (corrections := sidecars.corrections_file(source.file, source.page, source.pages)):
            warnings.append(f"--region is cut afresh, so {corrections.name} was not used.")
        return FoundWriting(_cut_region(grey, selection.parse_region(reading.region), overrides), warnings=warnings)

    if reading.passage:
        return _cut_passage(grey, pixels_sha256, list(layouts_of(source, reading)), reading.passage, overrides)

    height, width = grey.shape
    for layout in layouts_of(source, reading):
        if speaks_for(layout, reading.zone):
            writing = _cut_zone(
                grey, pixels_sha256, layout.fitted(width, height), reading.zone, overrides, transcription
            )
            return replace(writing, warnings=warnings)
        from_another_program = not (layout.crop_record or sidecars.holds_corrections(layout.file))
        if from_another_program:
            listed = len(layout.lines) + sum(layout.left_out.values())
            warnings.append(f"{layout.file.name} was not used: it lists {listed} lines, and none is main text.")

    if not transcription and not overrides.joined and is_lone_character(grey):
        return FoundWriting(lone_character(grey), warnings=warnings)
    text_direction = _alphabet_direction(transcription or [])
    segmentation = segment(grey, overrides, reading.zone, text_direction, source.list_additions)
    return FoundWriting(segmentation, warnings=warnings)


def layouts_of(source: Source, reading: ReadingOptions) -> Iterator[Layout]:
    """The layouts that a page may be read by, the most binding first. Each is opened only when it is reached.

    They are the one that the user named, the corrections beside the image, and another program's layout beside it.
    """
    files = [source.layout]
    if reading.sidecars:
        files.append(sidecars.corrections_file(source.file, source.page, source.pages))
        files.append(sidecars.layout_file(source.file, source.page, source.pages))
    return (read_layout(file) for file in dict.fromkeys(files) if file)


def listed_passage(source: Source, reading: ReadingOptions) -> str | None:
    """The `passage` in a page's row of a list, unless that column is only the scholar's own note.

    It is meant as a region where a layout names it. On a page with corrections it is always so meant,
    since a misspelt name must not bring in the rest of the page.
    """
    if not source.passage:
        return None
    for layout in layouts_of(source, reading):
        if sidecars.holds_corrections(layout.file) or source.passage in _passage_names(layout):
            return source.passage
    return None


def speaks_for(layout: Layout, zone: Zone) -> bool:
    """Whether a layout settles what writing there is in a zone, even if that is none."""
    if any(line.zone == zone for line in layout.lines):
        return True
    if layout.crop_record:
        return zone in layout.crop_record.zones
    if sidecars.holds_corrections(layout.file):
        # Corrections that only outline some passages leave the page's lines to be found.
        return bool(layout.lines) or not layout.empty_passages
    # A layout that marks no main text, only a folio number perhaps, does not show that there is none.
    return zone != "main" and bool(layout.lines)


def _passage_names(layout: Layout) -> list[str]:
    return [*(name for line in layout.lines for name in line.all_passages), *layout.empty_passages]


def _alphabet_direction(lines: list[str]) -> Direction | None:
    """The direction in which most letters of a text are written, by their Unicode classes. None if it has none."""
    classes = Counter(unicodedata.bidirectional(sign) for line in lines for sign in line)
    right_to_left = classes["R"] + classes["AL"]
    left_to_right = classes["L"]
    if right_to_left > left_to_right:
        return "rtl"
    return "ltr" if left_to_right else None


def _cut_region(grey: np.ndarray, outline: np.ndarray, overrides: ReadingOverrides) -> Segmentation:
    """The characters whose middles lie inside an outline. The region is cut by itself, and so at its own scale."""
    view = region_view(grey, outline)
    if overrides.turn is not None:  # The references have shown which way up it is.
        view, overrides = view.turned(overrides.turn), replace(overrides, turn=0)
    else:
        # A few letters do not show their script or their way up as surely as their page does, so that is read first.
        with suppress(InputError):
            whole_page = segment(grey, overrides)
            view = view.turned(round(whole_page.lines[0].turn))
            overrides = ReadingOverrides(direction=whole_page.script.direction, joined=whole_page.script.joined)
    segmentation = view.carried_back(segment(view.grey, overrides))
    inside = selection.kept_lines(segmentation.lines, lambda _, __, character: selection.within(outline, character))
    return replace(segmentation, lines=inside)


def _cut_zone(
    grey: np.ndarray,
    pixels_sha256: str,
    layout: Layout,
    zone: Zone,
    overrides: ReadingOverrides,
    transcription: list[str] | None,
) -> FoundWriting:
    """The lines that a layout, which is fitted to the image, lists in one zone."""
    text_direction = _alphabet_direction(transcription or [line.text or "" for line in layout.lines])
    segmentation, left_out = cut_by_layout(grey, pixels_sha256, layout, zone, overrides, text_direction)
    return FoundWriting(segmentation, left_out)


def _cut_passage(
    grey: np.ndarray, pixels_sha256: str, layouts: list[Layout], name: str, overrides: ReadingOverrides
) -> FoundWriting:
    """The region of this name in the first layout that has one: its lines or, if it lists none, its ink."""
    height, width = grey.shape
    for layout in layouts:
        fitted = layout.fitted(width, height)
        if any(name in line.all_passages for line in fitted.lines):
            return _cut_lines_of_passage(grey, pixels_sha256, fitted, name, overrides)
        if name in fitted.empty_passages:
            outline = np.rint(fitted.empty_passages[name]).astype(np.int32)
            return FoundWriting(_cut_region(grey, outline, overrides))

    names = list(dict.fromkeys(other for layout in layouts for other in _passage_names(layout)))
    listed = f"Its regions are: {', '.join(names[:_MOST_NAMES_LISTED])}." if names else "It has no named regions."
    raise InputError(f'This page has no passage called "{name}". {listed}', "empty_selection")


def _cut_lines_of_passage(
    grey: np.ndarray, pixels_sha256: str, layout: Layout, name: str, overrides: ReadingOverrides
) -> FoundWriting:
    """The lines and words of a passage. Each is cut with the rest of its zone, as if the whole zone had been chosen."""
    listed = [line for line in layout.lines if name in line.all_passages]
    zones = [zone for zone in get_args(Zone) if any(line.zone == zone for line in listed)]
    cut_zones = [_cut_zone(grey, pixels_sha256, layout, zone, overrides, None).segmentation for zone in zones]

    words = [word for line in listed for word in line.words if name in word.passages]
    glyph_boxes, word_boxes = {glyph_box(glyph) for word in words for glyph in word.glyphs}, list(map(glyph_box, words))

    def is_in_passage(line: Line, character: Character, as_listed: bool) -> bool:
        """Characters that were cut afresh do not have their glyphs' boxes, so they go by where their words lie."""
        return name in line.passages or (
            character.box in glyph_boxes if as_listed else selection.in_any(word_boxes, character)
        )

    wanted = {
        character
        for cut_zone in cut_zones
        for line in cut_zone.lines
        for character in line.characters
        if is_in_passage(line, character, cut_zone.settled and bool(glyph_boxes))
    }
    all_lines = [line for cut_zone in cut_zones for line in cut_zone.lines]
    lines = list(selection.kept_lines(all_lines, lambda _, __, character: character in wanted))
    if len(zones) > 1:
        # Each zone numbers its lines from 1, so the numbers would repeat.
        lines = [replace(line, number=number) for number, line in enumerate(lines, 1)]
    left_out = Counter[str]()
    if len(lines) < len(listed):
        left_out[LeftOut.NO_WRITING] = len(listed) - len(lines)

    segmentation = replace(
        cut_zones[0],
        lines=tuple(lines),
        cuttings=tuple(cutting for cut_zone in cut_zones for cutting in cut_zone.cuttings),
    )
    return FoundWriting(segmentation, left_out)
