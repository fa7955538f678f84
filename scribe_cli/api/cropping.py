"""`crop`: cut pages into a folder that the user also works in.

Pages are cut into a staging folder, and moved into place only once it is clear that nothing of the
user's is in the way. A refusal therefore changes nothing.
"""

import io
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from PIL import Image

from ..choices import ReadingOptions
from ..errors import InputError, UsageError
from ..formats import crops, sidecars
from ..formats.crop_folder import CropFolder, Staged, is_copy
from ..formats.files import file_sha256, sole_writer, unwritable
from ..formats.images import read_image
from ..formats.layout import CropRecord, Layout
from ..formats.ledger import PageLedger, file_checksum, write_shared
from ..formats.page_xml_writer import layout_line, page_xml
from ..formats.paths import PathLike
from ..formats.sources import Source, expand, with_its_image
from ..page import Box, Page, Zone
from ..reading import selection
from ..reading.finding import layouts_of, listed_passage, speaks_for
from ..reading.pages import read_page, without_boxes
from ..reports.overlay import ContactSheets, overlay
from ..results import Failure, Written
from .workers import each_page, split_options

_OPEN_ANYWHERE = ("JPEG", "MPO", "PNG", "TIFF")
_PLAIN_MODES = ("1", "L", "P", "RGB", "RGBA", "CMYK")
_EXIF_ORIENTATION = 0x0112


@dataclass(frozen=True, kw_only=True)
class _Planned(Source):
    """A page with its place in the folder. A worker is sent this alone, and nothing of the other pages.

    `dropped` are the boxes of what the user has deleted from it there.
    """

    name: str
    path_in_table: str
    dropped: tuple[Box, ...]


def _shown_as_stored(source: Source, page: Page) -> bool:
    """Whether other programs, opening the file itself, would see the pixels that the boxes refer to."""
    try:
        with Image.open(source.file) as image:
            upright = image.getexif().get(_EXIF_ORIENTATION, 1) == 1 and image.size == page.size
            return source.pages == 1 and upright and image.format in _OPEN_ANYWHERE and image.mode in _PLAIN_MODES
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _relative(file: Path, root: Path) -> str:
    try:
        return Path(os.path.relpath(file.parent.resolve() / file.name, root.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()


def _stage_image(source: _Planned, page: Page, rgb: Image.Image, root: Path, staging: Path) -> str:
    """Put the page beside its XML: kraken looks for it there, and eScriptorium matches it by its bare name."""
    name = source.name
    if not _shown_as_stored(source, page):
        rgb.save(staging / f"{name}.png", compress_level=1)
        return f"{name}.png"
    link = source.file.name if name == crops.safe_name(source.file.stem) else name + source.file.suffix
    # A copy never gives way to a link: in a folder that came from a colleague it is the only image there is.
    if not is_copy(root / link, source.file):
        with suppress(OSError):  # Windows, and memory sticks, have no links
            (staging / link).symlink_to(_relative(source.file.resolve(), root))
            return link
    shutil.copyfile(source.file, staging / link)
    return link


def _layout(page: Page, source: Source, reading: ReadingOptions, image: str, root: Path) -> Layout:
    """The page's lines, and with them whatever its own layout listed in the other zones."""
    lines = [layout_line(line, page) for line in page.lines]
    zones, passages = tuple(dict.fromkeys(line.zone for line in lines)), {}
    only_part = reading.region or reading.passage or listed_passage(source, reading)
    layouts = () if only_part else layouts_of(source, reading)
    if given := next((layout for layout in layouts if speaks_for(layout, zones[0])), None):
        given = given.fitted(*page.size)
        lines += [line for line in given.lines if line.zone not in zones]
        zones, passages = tuple(zone for zone in get_args(Zone) if speaks_for(given, zone)), given.empty_passages
    source_file = _relative(source.file, root)
    record = CropRecord(
        source_file, page.number, page.digest, page.letter_height, page.script.joined, zones, page.cuttings
    )
    return Layout(root, image, page.size, tuple(lines), empty_passages=passages, crop_record=record)


def _corrections_followed(source: Source, reading: ReadingOptions) -> str:
    """The hash of the sidecar of corrections that the page is cut by. Empty if there is none."""
    beside = sidecars.corrections_file(source.file, source.page, source.pages) if reading.sidecars else None
    layout = None if reading.region else source.layout or beside
    return file_sha256(layout) if layout and sidecars.holds_corrections(layout) else ""


def _cut_page(root: Path, staging: Path, reading: ReadingOptions, source: Source) -> tuple[Written, Staged, list[Any]]:
    if source.problem:
        raise InputError(source.problem[1], source.problem[0])
    assert isinstance(source, _Planned)
    if source.from_crops and source.cropped:  # cropping a crop folder cuts its pages again by their XML
        ledger = source.cropped.ledger()
        reading = replace(reading, zone=ledger.zone) if ledger and reading.zone == "main" else reading
        source = replace(source, from_crops=False)
    page = without_boxes(read_page(source, reading), source.dropped)
    if reading.letters:
        wanted = selection.parse_letters(reading.letters)
        page = selection.keep(page, lambda _, __, character: character.letter in wanted)
    page = replace(page, path=source.path_in_table)
    rgb = read_image(source.file, source.page, "RGB")
    try:
        cropped = crops.write_crops(page, staging, source.name, source.file)
        image = _stage_image(source, page, Image.fromarray(rgb), root, staging)
        cropped.xml.write_bytes(page_xml(_layout(page, source, reading, image, root)))
        overlay(rgb, page).save(staging / f"{source.name}{crops.OVERLAY}", compress_level=2)
    except OSError as error:
        raise unwritable(root / source.name, error) from error
    boxes = {row["crop"]: character.box for row, character in zip(cropped.rows(), page.characters, strict=True)}
    files = [*boxes, image, cropped.xml.name, f"{source.name}{crops.OVERLAY}"]
    dropped = list(dict.fromkeys([*source.dropped, *(source.cropped.dropped() if source.cropped else ())]))
    ledger = PageLedger(
        files={name: file_checksum(staging / name) for name in files},
        image=str(source.file),
        image_sha256=file_sha256(source.file),
        page=source.page,
        pages=source.pages,
        pixels=page.digest,
        zone=reading.zone,
        boxes=boxes,
        dropped=dropped,
        rows=cropped.rows_checksum(),
        corrections=_corrections_followed(source, reading),
    )
    letters = [(character.letter, character.ink) for character in page.characters if character.letter]
    counts = {
        "lines": len(page.lines),
        "words": sum(len(line.words) for line in page.lines),
        "characters": len(page.characters),
        "labelled": len(letters),
        **({"additions": len(page.coverage.additions)} if page.coverage and page.coverage.additions else {}),
    }
    stay_deleted = [f"The characters that you deleted ({len(dropped)}) stay deleted."] * bool(dropped)
    written = Written(
        path=source.path,
        page=source.page,
        output=str(root / source.name),
        counts=counts,
        warnings=page.cautions() + stay_deleted,
    )
    return written, Staged(source, cropped, ledger), letters


def _sheet_files(contact: ContactSheets) -> dict[str, bytes]:
    files = {}
    for letter, sheet in contact.sheets():
        stream = io.BytesIO()
        sheet.save(stream, "png")
        code = "-".join(f"{ord(sign):04X}" for sign in letter)
        files[f"{crops.SHEETS}/{code}-{crops.safe_name(letter)}.png"] = stream.getvalue()
    return files


def _check_folder(root: Path, sources: list[Source]) -> None:
    if root.exists() and not root.is_dir():
        raise UsageError(f"{root} is a file. Give crop a folder of its own.")
    for source in sources if root.exists() else ():
        if not source.problem and not source.cropped and source.file.exists() and root.samefile(source.file.parent):
            raise UsageError(f"{root} holds the images themselves. Give crop a folder of its own.")


def _planned(folder: CropFolder, sources: list[Source]) -> list[Source]:
    """Each page with its place, once it is clear that no correction there is in the way."""
    names = folder.names(sources)

    def plan(source: Source, name: str) -> _Planned:
        folder.check(source, name)
        place = folder.path_in_table(source)
        return _Planned(**vars(source), name=name, path_in_table=place, dropped=folder.dropped(name))

    return [source if source.problem else plan(source, names[source]) for source in sources]


def crop(
    pages: PathLike | Iterable[PathLike], output: PathLike, *, sheets: bool = False, force: bool = False, **options: Any
) -> list[Written | Failure]:
    """Block 1: a PNG a character, `characters.csv`, PAGE XML and an overlay. `sheets` adds one for each letter.

    Other pages in the folder are kept, and so are the user's files and corrections, unless `force` is given.
    """
    reading, batch = split_options(options)
    root = Path(output).absolute()
    sources = [with_its_image(source) if source.from_crops else source for source in dict.fromkeys(expand(pages))]
    _check_folder(root, sources)
    results: list[Written | Failure] = []
    staged: list[Staged] = []
    contact = ContactSheets()
    # Runs that add different pages to one folder, as xargs starts them, all keep their work by taking turns.
    with sole_writer(root / crops.TABLE, wait=True), CropFolder(root, force) as folder:
        planned = _planned(folder, sources)
        try:
            for found in each_page(partial(_cut_page, root, folder.staging, reading), planned, batch, "Cropping"):
                results.append(found if isinstance(found, Failure) else found[0])
                if not isinstance(found, Failure):
                    staged.append(found[1])
                    contact.add(found[2])
        except KeyboardInterrupt:
            folder.commit(staged)
            raise
        folder.commit(staged)
        if sheets:
            write_shared(root, crops.SHEETS, _sheet_files(contact), force)
    return results
