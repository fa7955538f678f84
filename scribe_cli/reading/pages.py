"""Read one page."""

import unicodedata
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from ..choices import Writing
from ..errors import InputError
from ..formats.files import read_text
from ..formats.images import digest, read_image
from ..formats.layout import Layout, read_layout
from ..formats.sources import Source, beside
from ..formats.transcription import bare, text_lines
from ..letters.alignment import align
from ..limits import TRANSCRIPTION_BYTES
from ..page import Direction, Line, Page, Word
from ..segmentation.lone_character import is_lone_character, lone_character
from ..segmentation.segment import Segmentation, segment
from . import selection


def _layout(source: Source, writing: Writing, size: tuple[int, int]) -> Layout | None:
    file = source.layout or (beside(source.file, [".xml"]) if writing.sidecars and source.pages == 1 else None)
    if file is None:
        return None
    layout = read_layout(file)
    if layout is None or not layout.lines:
        return None
    # A layout that marks no main text, only a folio number perhaps, does not show that there is none.
    if writing.zone == "main" and all(line.zone != "main" for line in layout.lines):
        return None
    return layout.fitted(*size)


def _transcription(source: Source, writing: Writing) -> list[str] | None:
    if source.text:
        return text_lines(source.text)
    file = beside(source.file, [".txt"]) if writing.sidecars and source.pages == 1 else None
    return text_lines(read_text(file, TRANSCRIPTION_BYTES)) if file and file != source.file else None


def _cut_out(grey: np.ndarray, outline: np.ndarray, direction: Direction | None) -> Segmentation:
    """Segment a region by itself, so that it gets its own scale, and keep what has its middle inside."""
    x, y, width, height = cv2.boundingRect(outline.clip(0, np.subtract(grey.shape[::-1], 1)).astype(np.int32))
    if min(width, height) < 4:
        raise InputError(f"The region lies outside this {grey.shape[1]} x {grey.shape[0]} image.", "empty_selection")
    # Blank the corners that a polygon leaves out, or a neighbouring line's ink would join its letters.
    part = grey[y : y + height, x : x + width].copy()
    inside = cv2.fillPoly(np.zeros_like(part), [outline - (x, y)], (1,)).view(bool)
    if inside.any():
        part[~inside] = np.median(part[inside])
    spoken = joined = None
    if direction is None:  # a few letters do not show their script as surely as their page does
        with suppress(InputError):
            page = segment(grey)
            spoken, joined = (page.direction, page.joined) if page.direction in ("rtl", "ltr") else (None, None)
    found = segment(part, None, direction, spoken=spoken, joined=joined)

    def moved(word: Word) -> Word:
        boxes = (np.array([c.box for c in word.characters]) + (x, y, x, y)).tolist()
        return replace(
            word, characters=tuple(replace(c, box=tuple(b)) for c, b in zip(word.characters, boxes, strict=True))
        )

    lines = [
        replace(line, words=tuple(map(moved, line.words)), spine=None if line.spine is None else line.spine + (x, y))
        for line in found.lines
    ]
    return replace(found, lines=tuple(lines))


def _direction_of(text: list[str]) -> Direction | None:
    kinds = [unicodedata.bidirectional(c) for line in text for c in line]
    backwards, forwards = kinds.count("R") + kinds.count("AL"), kinds.count("L")
    return "rtl" if backwards > forwards else "ltr" if forwards else None


def read_both(source: Source, writing: Writing, transcribed: bool = True) -> tuple[Page, Page]:
    """The page as cut from its ink, and as labelled and recut by its transcription. Without one they are one."""
    if source.problem:
        raise InputError(source.problem[1], source.problem[0])
    grey = read_image(source.file, source.page)
    if min(grey.shape) < 4:
        raise InputError("The image is too small to hold writing.", "no_writing")
    size = grey.shape[1], grey.shape[0]
    layout = None if writing.region else _layout(source, writing, size)
    text = _transcription(source, writing) if transcribed and not writing.region and writing.zone == "main" else None
    direction = (layout.direction if layout else None) if writing.direction == "auto" else writing.direction
    letter = bare(source.text) if source.text and len(bare(source.text)) == 1 else None
    if writing.region:
        found = _cut_out(grey, selection.parse_region(writing.region), direction)
    elif letter or (not layout and not text and is_lone_character(grey)):
        found = lone_character(grey)
    else:
        spoken = _direction_of(text or [line.text or "" for line in (layout.lines if layout else ())])
        found = segment(grey, layout, direction, writing.zone, spoken)
    cut = Page(
        source.path, source.page, size, digest(grey), found.direction, found.body, found.lines,
        found.joined, found.settled, source.label,
    )  # fmt: skip
    if letter:
        word = Word(1, (replace(cut.characters[0], letter=letter),), letter)
        labelled = replace(cut, lines=(Line(1, (word,)),))
    elif not transcribed or (cut.settled and any(character.letter for character in cut.characters)):
        labelled = cut
    else:
        labelled = align(cut, text or None)

    def chosen(page: Page) -> Page:
        if writing.region:
            outline = selection.parse_region(writing.region)
            page = selection.keep(page, lambda _, __, character: selection.within(outline, character))
        if source.only:
            page = selection.only(page, source.only)
        return selection.select(page, writing.select) if writing.select else page

    first = chosen(cut)
    return first, first if labelled is cut else chosen(labelled)


def read_page(source: Source, writing: Writing, transcribed: bool = True) -> Page:
    return read_both(source, writing, transcribed)[1]
