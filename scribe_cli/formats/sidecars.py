"""The files that belong to an image: corrections, layouts and transcriptions, and those that cannot be used."""

import os
import re
from pathlib import Path, PureWindowsPath

from ..errors import InputError
from .images import SUFFIXES as IMAGES
from .layout_files import is_other_xml, is_tei, read_layout
from .paths import locate, with_ending

CORRECTIONS = ".scribe.xml"
EXPORT_FOLDERS = ("page", "alto")  # where Transkribus puts its XML
_PLAIN_TEXT = "Save its text as plain UTF-8, a line for each written line, with the image's name and the ending .txt."
_DOCUMENTS = (".docx", ".doc", ".odt", ".rtf")
_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz")
_OLD_WORKBOOKS = (".xls", ".ods", ".numbers")
_PAGE_IN_NAME = re.compile(r"(.+)[.-]p(\d{1,5})")


def _stems(image: Path, page: int, pages: int) -> list[str]:
    """`STEM.p3` names page 3 of a file. `STEM` alone names a file's only page."""
    return [f"{image.stem}.p{page}", *[image.stem] * (pages == 1)]


def holds_corrections(file: Path) -> bool:
    return file.name.lower().endswith(CORRECTIONS)


def corrections_file(image: Path, page: int, pages: int) -> Path | None:
    found = (with_ending(image.with_name(stem), [CORRECTIONS]) for stem in _stems(image, page, pages))
    return next(filter(None, found), None)


def layout_file(image: Path, page: int, pages: int) -> Path | None:
    """PAGE or ALTO from another program: beside the image, or in `page/` or `alto/`."""
    folders = [image.parent, *(image.parent / name for name in EXPORT_FOLDERS)]
    found = (with_ending(folder / stem, [".xml"]) for folder in folders for stem in _stems(image, page, pages))
    return next((file for file in found if file and not is_other_xml(file)), None)


def transcription_file(image: Path, page: int, pages: int) -> Path | None:
    found = (with_ending(image.with_name(stem), [".txt"]) for stem in _stems(image, page, pages))
    return next((file for file in found if file and file != image), None)


def all_sidecars(image: Path, page: int, pages: int) -> list[Path]:
    found = (find(image, page, pages) for find in (corrections_file, layout_file, transcription_file))
    return [file for file in found if file]


def why_unusable(file: Path) -> str | None:
    """For a kind of file that scholars often bring and scribe does not read: what it is, and what to do."""
    suffix = file.suffix.lower()
    if suffix in _ARCHIVES:
        return f"is a {suffix[1:]} archive, which scribe does not open. Unpack it, and give the folder."
    if suffix in _DOCUMENTS:
        return f"is a Word document or the like ({suffix}), which scribe does not read. {_PLAIN_TEXT}"
    if suffix in _OLD_WORKBOOKS:
        return "is a kind of spreadsheet that scribe does not read. Save it as .xlsx."
    if suffix == ".tei" or (suffix == ".xml" and is_tei(file)):
        return f"is TEI, which scribe does not read. {_PLAIN_TEXT} Or export PAGE or ALTO."
    return None


def unused_note(file: Path) -> str | None:
    cause = None if file.suffix.lower() in _OLD_WORKBOOKS else why_unusable(file)
    return cause and f"{file.name} was not used: it {cause}"


def unused_sidecars(image: Path, page: int, pages: int) -> list[str]:
    """A note for each file with the image's name that the user may think is being used. Given once a file."""
    if page > 1:
        return []
    stem = image.with_suffix("")
    found = (with_ending(stem, [ending]) for ending in (*_DOCUMENTS, ".zip", ".tei", ".tei.xml", ".xml"))
    notes = [note for file in found if file and (note := unused_note(file))]
    for ending in (CORRECTIONS, ".xml", ".txt") if pages > 1 else ():
        if (file := with_ending(stem, [ending])) and file != image and not why_unusable(file):
            notes.append(
                f"{file.name} was not used: {image.name} has {pages} pages. "
                f"Name it for its page, as {image.stem}.p1{ending}."
            )
    return notes


def stem_and_page(sidecar: Path) -> tuple[Path, int | None]:
    """The image's path without its suffix, and the page, that a sidecar's name stands for."""
    stem = sidecar.name[: -len(CORRECTIONS)] if holds_corrections(sidecar) else sidecar.stem
    if (numbered := _PAGE_IN_NAME.fullmatch(stem)) and not with_ending(sidecar.with_name(stem), IMAGES):
        return sidecar.with_name(numbered[1]), int(numbered[2])
    return sidecar.with_name(stem), None


def image_of(xml: Path) -> tuple[Path, int | None]:
    """The image that a layout describes, and which page of it, where the layout or its name says."""
    stem, page = stem_and_page(xml)
    layout = read_layout(xml)
    record = layout.crop_record
    # Corrections belong to the image that they lie beside, wherever they were first written.
    if holds_corrections(xml) and (image := with_ending(stem, IMAGES)):
        return image, page
    if record and os.path.isfile(xml.parent / record.source):
        return Path(os.path.normpath(xml.parent.resolve() / record.source)), record.page
    if image := with_ending(xml.with_suffix(""), IMAGES):
        return image, record.page if record and image.name == Path(record.source).name else None
    named, above = layout.image or "", xml.parent.resolve().parent
    name = PureWindowsPath(named).name
    # OCR-D's paths start from its workspace, and Transkribus keeps its images, one folder up.
    places = (locate(named, xml.parent), xml.parent / name, locate(named, above), above / name)
    candidates = (*places, with_ending(above / xml.stem, IMAGES), with_ending(stem, IMAGES))
    if image := next((file for file in candidates if file and os.path.isfile(file)), None):
        return image, record.page if record else page
    raise InputError(f"The image of {xml} was not found. Put it beside the XML, with the same name.", "not_found")
