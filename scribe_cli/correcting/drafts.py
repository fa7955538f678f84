"""All the writing of a page, in every zone, as one layout that gives the characters that the commands would cut."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from ..batches.jobs import input_hash, short_hash
from ..choices import ReadingOptions
from ..errors import InputError
from ..formats.files import cache_folder, write_bytes
from ..formats.images import pixels_hash
from ..formats.layout import CropRecord, Layout, LayoutLine, LayoutShape
from ..formats.layout_files import read_layout
from ..formats.page_xml_writer import layout_line, page_xml
from ..formats.sources import Source
from ..page import Box, Page, ReadingOverrides, Zone
from ..profiles.contents import MODELS
from ..reading import from_image
from ..reading.finding import layouts_of
from ..segmentation.given_glyphs import glyph_box
from ..shipped import model_hash

_NOTHING_TO_CUT = ("no_writing", "too_small", "empty_selection")
"""After these errors there is still a page to draw on."""
_NOMINAL_LETTER_HEIGHT = 20
"""Pixels. It stands in a record until some writing is cut."""


class Reading(msgspec.Struct, frozen=True):
    """How well a page's main text was read: the share that was `read`, and the boxes of what was not.

    `problem` says why none of it was.
    """

    read: float = 1
    unread: tuple[Box, ...] = ()
    warnings: tuple[str, ...] = ()
    problem: str | None = None


@dataclass(frozen=True, eq=False)
class Draft:
    """The `layout` has its size, its image and a crop record, so that it can be saved."""

    layout: Layout
    reading: Reading


def _read_zone(grey: np.ndarray, source: Source, zone: Zone, follows_layouts: bool) -> Page:
    transcription = from_image.transcription_of(source, ReadingOptions(zone=zone))
    as_cut = from_image.cut_page(grey, source, ReadingOptions(zone=zone, sidecars=follows_layouts), transcription)
    return from_image.label_page(as_cut, source, transcription, transcribed=True)


def with_passages_of(earlier: Layout, lines: list[LayoutLine]) -> list[LayoutLine]:
    """The `lines` with each word in the passages of the `earlier` word on which its middle lies."""
    gathered = [(glyph_box(word), word.passages) for line in earlier.lines for word in line.words if word.passages]

    def regathered(word: LayoutShape) -> LayoutShape:
        x, y = word.outline.mean(0)
        names = (name for (x1, y1, x2, y2), names in gathered if x1 <= x <= x2 and y1 <= y <= y2 for name in names)
        return replace(word, passages=tuple(dict.fromkeys(names)))

    return [replace(line, words=tuple(map(regathered, line.words))) for line in lines] if gathered else lines


def read_draft(source: Source, turn: int | None = None, earlier: Layout | None = None) -> Draft:
    """With a `turn`, the page is cut afresh that way up, whatever its layouts say. It keeps the `earlier` passages."""
    grey, follows_layouts = from_image.decode(source), turn is None
    height, width = grey.shape
    source = replace(source, overrides=ReadingOverrides(turn=turn))
    pages: list[Page] = []
    other_zones = list(get_args(Zone)[1:])
    try:
        pages.append(main := _read_zone(grey, replace(source, list_additions=True), "main", follows_layouts))
    except InputError as error:
        if error.code not in _NOTHING_TO_CUT or turn is not None:
            raise
        reading = Reading(read=0, problem=str(error))
    else:
        coverage, warnings = main.coverage, (*main.warnings, *main.unaligned)
        reading = Reading(coverage.read, coverage.unread, warnings) if coverage else Reading(warnings=warnings)
        if coverage:
            other_zones = [zone for zone in other_zones if any(addition.zone == zone for addition in main.additions)]
    for zone in other_zones:
        with suppress(InputError):
            pages.append(_read_zone(grey, source, zone, follows_layouts))

    lines = [layout_line(line, page) for page in pages for line in page.lines]
    if earlier := earlier or next(layouts_of(source, ReadingOptions()), None):
        earlier = earlier.fitted(width, height)
        lines = with_passages_of(earlier, lines)
    # Zones that were kept from one file of corrections all come with its whole record.
    cuttings = {
        (cutting.turn, *(strip.spine.tobytes() for strip in cutting.strips)): cutting
        for page in pages
        for cutting in page.cuttings
    }
    record = CropRecord(
        source=source.file.name,
        page=source.page,
        pixels=pixels_hash(grey),
        letter_height=pages[0].letter_height if pages else _NOMINAL_LETTER_HEIGHT,
        joined=bool(pages) and pages[0].script.joined,
        zones=get_args(Zone),
        cuttings=tuple(cuttings.values()),
    )
    empty_passages = earlier.empty_passages if earlier else {}
    return Draft(
        Layout(source.file, source.file.name, (width, height), tuple(lines), {}, empty_passages, record), reading
    )


def _cache_stem(source: Source) -> Path:
    return cache_folder() / "drafts" / short_hash(input_hash([source]), source.file.name, list(map(model_hash, MODELS)))


def known_reading(source: Source) -> Reading | None:
    """How well the page was read, if its draft is in the cache."""
    try:
        return msgspec.json.decode(_cache_stem(source).with_suffix(".json").read_bytes(), type=Reading)
    except (OSError, msgspec.MsgspecError):
        return None


def draft_of(source: Source) -> Draft:
    """The page as its files now stand. Reading takes a second or so, so the draft is kept by their content."""
    stem = _cache_stem(source)
    if reading := known_reading(source):
        with suppress(InputError):
            return Draft(read_layout(stem.with_suffix(".xml")), reading)
    draft = read_draft(source)
    with suppress(InputError):  # A cache that cannot be written only costs time.
        write_bytes(stem.with_suffix(".xml"), page_xml(draft.layout))
        write_bytes(stem.with_suffix(".json"), msgspec.json.encode(draft.reading))
    return draft


def reading_of(source: Source) -> Reading:
    """How well the page is read. One that cannot be read at all has that as its problem."""
    try:
        return known_reading(source) or draft_of(source).reading
    except InputError as error:
        return Reading(read=0, problem=str(error))
