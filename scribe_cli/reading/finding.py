"""Find the chosen writing on a page: in a region, by corrections or a layout, or from the ink alone."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from ..choices import ReadingOptions
from ..errors import InputError
from ..formats import sidecars
from ..formats.layout import Layout
from ..formats.layout_files import read_layout
from ..formats.sources import Source
from ..page import Direction, LeftOut, ReadingOverrides, Zone
from ..segmentation.lone_character import is_lone_character, lone_character
from ..segmentation.outcome import Segmentation
from ..segmentation.segment import segment
from ..segmentation.view import region_view
from . import selection
from .layouts import cut_by_layout


@dataclass(frozen=True, eq=False)
class Found:
    """`left_out` counts, by cause, the lines that a layout lists and that were not used."""

    segmentation: Segmentation
    left_out: Counter[str]
    warnings: list[str]


def layouts_of(source: Source, reading: ReadingOptions) -> Iterator[Layout]:
    """The layouts that a page may be read by, the most binding first."""
    beside = (sidecars.corrections_file, sidecars.layout_file) if reading.sidecars else ()
    files = [source.layout, *(find(source.file, source.page, source.pages) for find in beside)]
    return (read_layout(file) for file in dict.fromkeys(files) if file)


def _passage_names(layout: Layout) -> list[str]:
    return [*(name for line in layout.lines for name in line.passages), *layout.empty_passages]


def listed_passage(source: Source, reading: ReadingOptions) -> str | None:
    """The `passage` in a page's row of a list, unless that column is only the scholar's own note.

    It is meant as a region where a layout names it. On a page with corrections it is always so meant,
    since a misspelt name must not bring in the rest of the page.
    """
    for layout in layouts_of(source, reading) if source.passage else ():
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
        return bool(layout.lines) or not layout.empty_passages
    # A layout that marks no main text, only a folio number perhaps, does not show that there is none.
    return zone != "main" and bool(layout.lines)


def _direction_of(text: list[str]) -> Direction | None:
    kinds = [unicodedata.bidirectional(c) for line in text for c in line]
    backwards, forwards = kinds.count("R") + kinds.count("AL"), kinds.count("L")
    return "rtl" if backwards > forwards else "ltr" if forwards else None


def _in_region(grey: np.ndarray, outline: np.ndarray, known: ReadingOverrides) -> Segmentation:
    """Segment a region by itself, so that it gets its own scale, and keep what has its middle inside."""
    view, turn = region_view(grey, outline), 0
    with suppress(InputError):  # a few letters do not show their script or their way up as surely as their page does
        page = segment(grey, known)
        known, turn = ReadingOverrides(page.script.direction, page.script.joined), round(page.lines[0].turn)
    view = view.turned(turn)
    found = view.carried_back(segment(view.grey, known))
    inside = selection.kept_lines(found.lines, lambda _, __, character: selection.within(outline, character))
    return replace(found, lines=inside)


def _by_layout(
    grey: np.ndarray, pixels: str, layout: Layout, zone: Zone, known: ReadingOverrides, text: list[str] | None
) -> Found:
    spoken = _direction_of(text or [line.text or "" for line in layout.lines])
    return Found(*cut_by_layout(grey, pixels, layout, zone, known, spoken), [])


def _passage(grey: np.ndarray, pixels: str, layouts: list[Layout], name: str, known: ReadingOverrides) -> Found:
    """A named region's lines, each cut with the rest of its zone; or its ink, if it has no lines."""
    for layout in (each.fitted(*grey.shape[::-1]) for each in layouts):
        zones = [z for z in get_args(Zone) if any(line.zone == z and name in line.passages for line in layout.lines)]
        if zones:
            parts = [_by_layout(grey, pixels, layout, zone, known, None).segmentation for zone in zones]
            lines = [line for part in parts for line in part.lines if name in line.passages]
            if len(parts) > 1:  # each zone numbers its lines from 1
                lines = [replace(line, number=number) for number, line in enumerate(lines, 1)]
            lost = sum(name in line.passages for line in layout.lines) - len(lines)
            cuttings = tuple(cutting for part in parts for cutting in part.cuttings)
            whole = replace(parts[0], lines=selection.kept_lines(lines, lambda *_: True), cuttings=cuttings)
            return Found(whole, +Counter[str]({LeftOut.NO_WRITING: lost}), [])
        if name in layout.empty_passages:
            outline = np.rint(layout.empty_passages[name]).astype(np.int32)
            return Found(_in_region(grey, outline, known), Counter(), [])
    names = [name for layout in layouts for name in _passage_names(layout)]
    listed = f"Its regions are: {', '.join(list(dict.fromkeys(names))[:12])}." if names else "It has no named regions."
    raise InputError(f'This page has no passage called "{name}". {listed}', "empty_selection")


def find_writing(
    grey: np.ndarray, pixels: str, source: Source, reading: ReadingOptions, text: list[str] | None
) -> Found:
    """`pixels` is the hash of `grey`, and `text` the page's transcription, which shows its direction."""
    known = source.known if reading.direction == "auto" else replace(source.known, direction=reading.direction)
    if reading.region:
        corrections = reading.sidecars and sidecars.corrections_file(source.file, source.page, source.pages)
        warnings = [f"--region is cut afresh, so {corrections.name} was not used."] if corrections else []
        return Found(_in_region(grey, selection.parse_region(reading.region), known), Counter(), warnings)
    if reading.passage:
        return _passage(grey, pixels, list(layouts_of(source, reading)), reading.passage, known)
    warnings = []
    for layout in layouts_of(source, reading):
        if speaks_for(layout, reading.zone):
            found = _by_layout(grey, pixels, layout.fitted(*grey.shape[::-1]), reading.zone, known, text)
            return replace(found, warnings=warnings)
        if not (layout.crop_record or sidecars.holds_corrections(layout.file)):
            listed = len(layout.lines) + sum(layout.left_out.values())
            warnings.append(f"{layout.file.name} was not used: it lists {listed} lines, and none is main text.")
    if not text and is_lone_character(grey):
        return Found(lone_character(grey), Counter(), warnings)
    return Found(segment(grey, known, reading.zone, _direction_of(text or [])), Counter(), warnings)
