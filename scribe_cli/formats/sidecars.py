"""The files that belong to an image: corrections, layouts and transcriptions, and those that cannot be used.

A sidecar is known by its name. For `leaf.jpg` the corrections are `leaf.scribe.xml`, the layout is `leaf.xml` and the
transcription is `leaf.txt`. For page 3 of `book.pdf` they are `book.p3.scribe.xml` and so on. The functions that find
them take the `image`, the `page` within it, from 1, and how many `pages` it has.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..errors import InputError
from .images import SUFFIXES as IMAGE_SUFFIXES
from .layout_files import is_other_xml, is_tei, read_layout
from .paths import locate, with_ending

CORRECTIONS = ".scribe.xml"
EXPORT_FOLDERS = ("page", "alto")
"""The folders, beside the images, in which Transkribus puts its XML."""


_PLAIN_TEXT_ADVICE = (
    "Save its text as plain UTF-8, a line for each written line, with the image's name and the ending .txt."
)
_DOCUMENTS = (".docx", ".doc", ".odt", ".rtf")
_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz")
_OLD_WORKBOOKS = (".xls", ".ods", ".numbers")
_PAGE_IN_NAME = re.compile(r"(?P<stem>.+)[.-]p(?P<page>\d{1,5})")


class ImagePage(NamedTuple):
    """An `image` file, and the number from 1 of a `page` in it. That is None if nothing says which page is meant."""

    image: Path
    page: int | None


def _stems(image: Path, page: int, pages: int) -> list[str]:
    """The names, without endings, that a page's sidecars may have. A file's only page needs no number."""
    numbered = f"{image.stem}.p{page}"
    return [numbered, image.stem] if pages == 1 else [numbered]


def _files_beside(image: Path, page: int, pages: int, ending: str) -> Iterator[Path]:
    """The files beside an image that are named for this page and have this ending."""
    for stem in _stems(image, page, pages):
        if file := with_ending(image.with_name(stem), [ending]):
            yield file


def holds_corrections(file: Path) -> bool:
    """Whether a file is named as a sidecar of corrections."""
    return file.name.lower().endswith(CORRECTIONS)


def corrections_file(image: Path, page: int, pages: int) -> Path | None:
    """The user's corrections for a page, which are PAGE XML beside its image."""
    return next(_files_beside(image, page, pages, CORRECTIONS), None)


def layout_file(image: Path, page: int, pages: int) -> Path | None:
    """A page's PAGE or ALTO file from another program: beside the image, or in `page/` or `alto/`."""
    for folder in (image.parent, *(image.parent / name for name in EXPORT_FOLDERS)):
        for stem in _stems(image, page, pages):
            file = with_ending(folder / stem, [".xml"])
            if file and not is_other_xml(file):
                return file
    return None


def transcription_file(image: Path, page: int, pages: int) -> Path | None:
    """A page's transcription, in plain text. A text file of pen trajectories is not its own transcription."""
    return next((file for file in _files_beside(image, page, pages, ".txt") if file != image), None)


def all_sidecars(image: Path, page: int, pages: int) -> list[Path]:
    """A page's corrections, layout and transcription, as far as it has them."""
    files = (find(image, page, pages) for find in (corrections_file, layout_file, transcription_file))
    return [file for file in files if file]


def why_unusable(file: Path) -> str | None:
    """What a file is and what to do with it, if it is of a type that scholars often bring and scribe does not read.

    The text is made to follow the file's name in a sentence.
    """
    suffix = file.suffix.lower()
    if suffix in _ARCHIVES:
        return f"is a {suffix[1:]} archive, which scribe does not open. Unpack it, and give the folder."
    if suffix in _DOCUMENTS:
        return f"is a Word document or the like ({suffix}), which scribe does not read. {_PLAIN_TEXT_ADVICE}"
    if suffix in _OLD_WORKBOOKS:
        return "is a kind of spreadsheet that scribe does not read. Save it as .xlsx."
    if suffix == ".tei" or (suffix == ".xml" and is_tei(file)):
        return f"is TEI, which scribe does not read. {_PLAIN_TEXT_ADVICE} Or export PAGE or ALTO."
    return None


def unused_note(file: Path) -> str | None:
    """A warning for a file that may be meant as pages or as a transcription, but that scribe does not read."""
    if file.suffix.lower() in _OLD_WORKBOOKS:
        return None
    cause = why_unusable(file)
    return f"{file.name} was not used: it {cause}" if cause else None


def unused_sidecars(image: Path, page: int, pages: int) -> list[str]:
    """A warning for each file with the image's name that the user may think is being used, and that is not.

    Only a file's first page gets them, so that they are not repeated.
    """
    if page > 1:
        return []
    stem = image.with_suffix("")
    notes = []
    for ending in (*_DOCUMENTS, ".zip", ".tei", ".tei.xml", ".xml"):
        file = with_ending(stem, [ending])
        if file and (note := unused_note(file)):
            notes.append(note)
    if pages > 1:
        for ending in (CORRECTIONS, ".xml", ".txt"):
            file = with_ending(stem, [ending])
            if file and file != image and not why_unusable(file):
                notes.append(
                    f"{file.name} was not used: {image.name} has {pages} pages. "
                    f"Name it for its page, as {image.stem}.p1{ending}."
                )
    return notes


def stem_and_page(sidecar: Path) -> tuple[Path, int | None]:
    """The image's path without its suffix, and the page, that a sidecar's name stands for."""
    stem = sidecar.name[: -len(CORRECTIONS)] if holds_corrections(sidecar) else sidecar.stem
    numbered = _PAGE_IN_NAME.fullmatch(stem)
    # `book.p3.txt` belongs to `book.p3.jpg` if there is such an image, and else to page 3 of `book`.
    if numbered and not with_ending(sidecar.with_name(stem), IMAGE_SUFFIXES):
        return sidecar.with_name(numbered["stem"]), int(numbered["page"])
    return sidecar.with_name(stem), None


def image_of(xml: Path) -> ImagePage:
    """The image that a layout describes, and which page of it, where the layout or its name says."""
    stem, page_in_name = stem_and_page(xml)
    layout = read_layout(xml)
    record = layout.crop_record
    # Corrections belong to the image that they lie beside, wherever they were first written.
    if holds_corrections(xml) and (image := with_ending(stem, IMAGE_SUFFIXES)):
        return ImagePage(image, page_in_name)
    if record and os.path.isfile(xml.parent / record.source):
        return ImagePage(Path(os.path.normpath(xml.parent.resolve() / record.source)), record.page)
    if image := with_ending(xml.with_suffix(""), IMAGE_SUFFIXES):
        # The record's page number is for the original file, and not for a picture of that one page.
        return ImagePage(image, record.page if record and image.name == Path(record.source).name else None)

    written_path = layout.image or ""
    written_name = PureWindowsPath(written_path).name
    # OCR-D's paths start from its workspace, and Transkribus keeps its images, one folder up.
    folder_above = xml.parent.resolve().parent
    for candidate in (
        locate(written_path, xml.parent),
        xml.parent / written_name,
        locate(written_path, folder_above),
        folder_above / written_name,
        with_ending(folder_above / xml.stem, IMAGE_SUFFIXES),
        with_ending(stem, IMAGE_SUFFIXES),
    ):
        if candidate and os.path.isfile(candidate):
            return ImagePage(candidate, record.page if record else page_in_name)
    raise InputError(f"The image of {xml} was not found. Put it beside the XML, with the same name.", "not_found")
