"""Read one page."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..choices import ReadingOptions
from ..descriptors.fingerprint import fingerprint
from ..descriptors.measures import overlaps
from ..errors import InputError
from ..formats import sidecars
from ..formats.crops import CroppedPage
from ..formats.files import file_sha256, read_text
from ..formats.images import digest, read_image
from ..formats.ledger import PageLedger
from ..formats.sources import Source, with_its_image
from ..formats.transcription import bare, text_lines
from ..letters.alignment import align
from ..limits import TRANSCRIPTION_BYTES
from ..page import Box, Line, Page, Word
from ..segmentation.lone_character import lone_character
from . import selection
from .finding import Found, find_writing, listed_passage

_SAME_CHARACTER = 0.5  # the overlap, as intersection over union, at which two boxes are one character's
# It names neither the page nor the passage, so that a long list needs to say it only once.
_PASSAGE_IGNORED = "The list's passage column was ignored, because no layout of the page has a region of that name."


def _transcription(source: Source, reading: ReadingOptions) -> list[str] | None:
    """A transcription is of the main text, whole, so it fits no other choice of writing."""
    if reading.region or reading.passage or reading.zone != "main":
        return None
    if source.text:
        return text_lines(source.text)
    file = sidecars.transcription_file(source.file, source.page, source.pages) if reading.sidecars else None
    return text_lines(read_text(file, TRANSCRIPTION_BYTES)) if file else None


def without_boxes(page: Page, boxes: Iterable[Box]) -> Page:
    """The page less the character that lies in each box, where one does."""
    ours, dropped = np.array([character.box for character in page.characters]), set()
    for box in boxes:
        if (overlap := overlaps(box, ours)).max() >= _SAME_CHARACTER:
            dropped.add(page.characters[overlap.argmax()])
    if len(dropped) == len(page.characters):
        raise InputError(
            "All the crops of this page were deleted, and stay so. To have them back, crop its image with --force.",
            "no_writing",
        )
    return selection.keep(page, lambda _, __, character: character not in dropped) if dropped else page


def _chosen(page: Page, source: Source, reading: ReadingOptions) -> Page:
    page = replace(page, fingerprint=fingerprint(page))
    if source.cropped:
        page = without_boxes(page, source.cropped.dropped())
    if page.coverage and (source.only or reading.select):  # what is unread elsewhere is not part of the question
        page = replace(page, coverage=replace(page.coverage, read=1.0, unread=()))
    if source.only:
        page = selection.only(page, source.only)
    return selection.select(page, reading.select) if reading.select else page


def _corrected_twice(cropped: CroppedPage) -> bool:
    """Whether rows or crops were edited, beyond deleting some, which a cut from the XML would pass over."""
    ledger = cropped.ledger()
    if ledger is None:
        return False
    rows = cropped.rows()
    rows_edited = cropped.rows_checksum() != ledger.rows and len(rows) == len(ledger.boxes)
    return rows_edited or not all(ledger.vouches_for(cropped.root, row["crop"]) for row in cropped.kept_rows())


def _in_crop_folder(source: Source, cropped: CroppedPage, reading: ReadingOptions) -> tuple[Page, Page]:
    """The crops as they stand; or, where their XML has been corrected since, the page cut again by that."""
    other_writing = reading.region or reading.passage or reading.zone != "main"
    if not (other_writing or cropped.xml_is_newer()):
        page = replace(cropped.read(), label=source.label, settled=True)
        page = _chosen(page, replace(source, cropped=None), reading)
        return page, page
    if not other_writing and _corrected_twice(cropped):
        raise InputError(
            f"Both {cropped.xml} and its crops or their rows have been edited, so neither can be followed. "
            "Make all the corrections in the XML, and give it to scribe crop with --force.",
            "bad_layout",
        )
    ledger = cropped.ledger()
    if ledger and not other_writing:
        reading = replace(reading, zone=ledger.zone)
    return read_both(replace(with_its_image(source), from_crops=False, passage=None), reading)


def _corrections_since(source: Source, cropped: CroppedPage) -> list[str]:
    """A warning if corrections have been put beside the image, or changed, since these crops were made."""
    ledger = cropped.ledger() or PageLedger(pages=source.page)
    corrections = sidecars.corrections_file(source.file, source.page, ledger.pages)
    followed = (ledger.corrections, source.layout and file_sha256(source.layout))
    if corrections is None or file_sha256(corrections) in followed:
        return []
    return [f"{corrections.name} was not used: these crops were made without it. Run scribe crop on the image again."]


def _from_image(source: Source, reading: ReadingOptions, transcribed: bool) -> tuple[Page, Page]:
    grey = read_image(source.file, source.page)
    if min(grey.shape) < 4:
        raise InputError("The image is too small to hold writing.", "no_writing")
    pixels = digest(grey)
    text = _transcription(source, reading) if transcribed else None
    letter = bare(source.text) if source.text and len(bare(source.text)) == 1 else None
    if letter and not reading.region:
        found = Found(lone_character(grey), Counter(), [])
    else:
        found = find_writing(grey, pixels, source, reading, text)
    unused = sidecars.unused_sidecars(source.file, source.page, source.pages) if reading.sidecars else []
    cut = Page(
        path=source.path,
        number=source.page,
        size=(grey.shape[1], grey.shape[0]),
        digest=pixels,
        script=found.segmentation.script,
        letter_height=found.segmentation.letter_height,
        lines=found.segmentation.lines,
        settled=found.segmentation.settled,
        label=source.label,
        warnings=(*found.warnings, *unused, *(source.notes if reading.sidecars else ())),
        left_out=dict(found.left_out),
        cuttings=found.segmentation.cuttings,
        coverage=found.segmentation.coverage,
        doubts=found.segmentation.doubts,
    )
    if letter:
        word = Word(1, (replace(cut.characters[0], letter=letter),), letter)
        labelled = replace(cut, lines=(Line(1, (word,)),))
    elif not transcribed or (cut.settled and any(character.letter for character in cut.characters)):
        labelled = cut
    else:
        labelled = align(cut, text or None)
    first = _chosen(cut, source, reading)
    return first, first if labelled is cut else _chosen(labelled, source, reading)


def read_both(source: Source, reading: ReadingOptions, transcribed: bool = True) -> tuple[Page, Page]:
    """The page as cut from its ink, and as labelled and recut by its transcription. Without one they are one."""
    if source.problem:
        raise InputError(source.problem[1], source.problem[0])
    passage = listed_passage(source, reading)
    reading = replace(reading, passage=passage or reading.passage)
    warnings = [_PASSAGE_IGNORED] if source.passage and not passage else []
    if source.cropped and source.from_crops:
        cut, labelled = _in_crop_folder(source, source.cropped, reading)
        warnings += _corrections_since(source, source.cropped) if reading.sidecars else []
    else:
        cut, labelled = _from_image(source, reading, transcribed)
    if not warnings:
        return cut, labelled
    warned = {page: replace(page, warnings=(*page.warnings, *warnings)) for page in (cut, labelled)}
    return warned[cut], warned[labelled]


def named_cautions(page: Page) -> list[str]:
    """A page's warnings, for a result that is about many pages."""
    return [f"{page.name}: {caution}" for caution in page.cautions()]


def read_page(source: Source, reading: ReadingOptions, transcribed: bool = True) -> Page:
    return read_both(source, reading, transcribed)[1]
