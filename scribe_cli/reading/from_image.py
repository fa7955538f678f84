"""The steps by which a page is read from its image, in the order in which `pages` takes them."""

from dataclasses import replace

import numpy as np

from ..choices import ReadingOptions
from ..errors import InputError
from ..formats import sidecars
from ..formats.files import read_text
from ..formats.images import pixels_hash, read_image
from ..formats.sources import Source
from ..formats.transcription import bare, text_lines
from ..letters.alignment import align
from ..limits import TRANSCRIPTION_BYTES
from ..page import Line, Page, Word
from ..segmentation.lone_character import lone_character
from . import selection
from .finding import FoundWriting, find_writing

# An image with a side of fewer pixels than this is refused without being searched for writing.
_SHORTEST_SIDE = 4


def decode(source: Source) -> np.ndarray:
    """The page's image, as (rows, columns) of grey from 0 for black to 255."""
    grey = read_image(source.file, source.page)
    if min(grey.shape) < _SHORTEST_SIDE:
        raise InputError("The image is too small to hold writing.", "no_writing")
    return grey


def transcription_of(source: Source, reading: ReadingOptions) -> list[str] | None:
    """The lines of the page's transcription, from its row in a list or else from its sidecar. None if it has none."""
    # A transcription is of the whole main text, so it fits no other choice of writing.
    if selection.chooses_other_writing(reading):
        return None
    if source.text:
        return text_lines(source.text)
    file = sidecars.transcription_file(source.file, source.page, source.pages) if reading.sidecars else None
    return text_lines(read_text(file, TRANSCRIPTION_BYTES)) if file else None


def cut_page(grey: np.ndarray, source: Source, reading: ReadingOptions, transcription: list[str] | None) -> Page:
    """The image cut into lines, words and characters. The transcription only guides the cutting, and labels nothing."""
    pixels_sha256 = pixels_hash(grey)
    if _single_letter(source) and not reading.region:
        writing = FoundWriting(lone_character(grey))
    else:
        writing = find_writing(grey, pixels_sha256, source, reading, transcription)

    warnings = list(writing.warnings)
    if reading.sidecars:
        warnings += sidecars.unused_sidecars(source.file, source.page, source.pages)
        warnings += source.notes

    height, width = grey.shape
    segmentation = writing.segmentation
    return Page(
        path=source.path,
        number=source.page,
        size=(width, height),
        pixels_sha256=pixels_sha256,
        script=segmentation.script,
        letter_height=segmentation.letter_height,
        lines=segmentation.lines,
        settled=segmentation.settled,
        label=source.label,
        warnings=tuple(warnings),
        left_out=dict(writing.left_out),
        cuttings=segmentation.cuttings,
        coverage=segmentation.coverage,
        additions=segmentation.additions,
        doubts=segmentation.doubts,
    )


def label_page(page: Page, source: Source, transcription: list[str] | None, transcribed: bool) -> Page:
    """The page with letters on its characters, or `page` itself if there are none to add.

    Without a `transcription`, the text that a layout gave each line is used. Without `transcribed`, neither is.
    """
    if letter := _single_letter(source):
        word = Word(number=1, characters=(replace(page.characters[0], letter=letter),), text=letter)
        return replace(page, lines=(Line(number=1, words=(word,)),))
    labelled_by_its_layout = page.settled and any(character.letter for character in page.characters)
    if labelled_by_its_layout or not transcribed:
        return page
    return align(page, transcription or None)


def _single_letter(source: Source) -> str | None:
    """The letter that the image shows, if its row or its folder says that it shows just one."""
    letters = bare(source.text or "")
    return letters if len(letters) == 1 else None
