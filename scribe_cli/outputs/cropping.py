"""`crop`: cut pages into a folder that the user also works in.

Pages are cut into a staging folder, and moved into place only once it is clear that nothing of the
user's is in the way. A refusal therefore changes nothing.
"""

import io
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, get_args

from PIL import Image

from ..batches.workers import Batch, each_page
from ..choices import ReadingOptions
from ..errors import UsageError
from ..formats import crops, sidecars
from ..formats.crop_folder import CropFolder, StagedPage, is_copy
from ..formats.files import file_sha256, sole_writer, unwritable
from ..formats.images import read_image
from ..formats.layout import CropRecord, Layout
from ..formats.ledger import PageLedger, file_checksum, write_shared
from ..formats.page_xml_writer import layout_line, page_xml
from ..formats.sources import Source, with_its_image
from ..page import Box, Page, Zone
from ..reading import selection
from ..reading.finding import layouts_of, listed_passage, speaks_for
from ..reading.pages import read_page, without_boxes
from ..reports.contact_sheets import ContactSheets, Crop
from ..reports.overlay import overlay
from ..results import Failure, Written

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
    """The way from the folder `root` to a file, so that the two can be moved together."""
    try:
        return Path(os.path.relpath(file.parent.resolve() / file.name, root.resolve())).as_posix()
    except ValueError:  # It is on another drive.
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
    zones = tuple(dict.fromkeys(line.zone for line in lines))
    empty_passages = {}
    is_only_a_part = reading.region or reading.passage or listed_passage(source, reading)
    own_layouts = () if is_only_a_part else layouts_of(source, reading)
    if own_layout := next((layout for layout in own_layouts if speaks_for(layout, zones[0])), None):
        own_layout = own_layout.fitted(*page.size)
        lines += [line for line in own_layout.lines if line.zone not in zones]
        zones = tuple(zone for zone in get_args(Zone) if speaks_for(own_layout, zone))
        empty_passages = own_layout.empty_passages
    record = CropRecord(
        source=_relative(source.file, root),
        page=page.number,
        pixels=page.pixels_sha256,
        letter_height=page.letter_height,
        joined=page.script.joined,
        zones=zones,
        cuttings=page.cuttings,
    )
    return Layout(root, image, page.size, tuple(lines), empty_passages=empty_passages, crop_record=record)


def _corrections_followed(source: Source, reading: ReadingOptions) -> str:
    """The hash of the sidecar of corrections that the page is cut by. Empty if there is none."""
    beside = sidecars.corrections_file(source.file, source.page, source.pages) if reading.sidecars else None
    layout = None if reading.region else source.layout or beside
    return file_sha256(layout) if layout and sidecars.holds_corrections(layout) else ""


class _CutPage(NamedTuple):
    """What a worker gives back: the result, the files that wait in the staging folder, and each labelled ink."""

    written: Written
    staged: StagedPage
    letters: list[Crop]


def _page_to_crop(source: _Planned, reading: ReadingOptions) -> Page:
    """The page without what the user has deleted from it, and with only the chosen letters."""
    page = without_boxes(read_page(replace(source, list_additions=True), reading), source.dropped)
    if reading.letters:
        wanted = selection.parse_letters(reading.letters)
        page = selection.keep(page, lambda _line, _word, character: character.letter in wanted)
    return replace(page, path=source.path_in_table)


def _stage(page: Page, source: _Planned, reading: ReadingOptions, root: Path, staging: Path) -> StagedPage:
    """Write the page's crops, image, XML and overlay into the staging folder, and make the ledger of them."""
    rgb = read_image(source.file, source.page, "RGB")
    overlay_name = f"{source.name}{crops.OVERLAY}"
    try:
        cropped = crops.write_crops(page, staging, source.name, source.file)
        image_name = _stage_image(source, page, Image.fromarray(rgb), root, staging)
        cropped.xml.write_bytes(page_xml(_layout(page, source, reading, image_name, root)))
        overlay(rgb, page).save(staging / overlay_name, compress_level=2)
    except OSError as error:
        raise unwritable(root / source.name, error) from error
    boxes = {row["crop"]: character.box for row, character in zip(cropped.rows(), page.characters, strict=True)}
    dropped_at_its_source = source.cropped.dropped() if source.cropped else []
    ledger = PageLedger(
        files={name: file_checksum(staging / name) for name in (*boxes, image_name, cropped.xml.name, overlay_name)},
        image=str(source.file),
        image_sha256=file_sha256(source.file),
        page=source.page,
        pages=source.pages,
        pixels=page.pixels_sha256,
        zone=reading.zone,
        boxes=boxes,
        dropped=list(dict.fromkeys([*source.dropped, *dropped_at_its_source])),
        rows=cropped.rows_checksum(),
        corrections=_corrections_followed(source, reading),
    )
    return StagedPage(source, cropped, ledger)


def _cut_page(root: Path, staging: Path, reading: ReadingOptions, source: Source) -> _CutPage:
    if source.problem:
        raise source.problem.as_error()
    assert isinstance(source, _Planned)
    if source.from_crops and source.cropped:
        # Cropping a crop folder cuts its pages again by their XML, in the zone that they were cut in.
        if (ledger := source.cropped.ledger()) and reading.zone == "main":
            reading = replace(reading, zone=ledger.zone)
        source = replace(source, from_crops=False)
    page = _page_to_crop(source, reading)
    staged = _stage(page, source, reading, root, staging)

    letters = [
        Crop(character.letter, character.ink, source.name, line.number, word.number)
        for line, word, character in page.walk()
        if character.letter
    ]
    counts = {
        "lines": len(page.lines),
        "words": sum(len(line.words) for line in page.lines),
        "characters": len(page.characters),
        "labelled": len(letters),
    }
    if page.additions:
        counts["additions"] = len(page.additions)
    warnings = page.cautions()
    if staged.ledger.dropped:
        warnings.append(f"The characters that you deleted ({len(staged.ledger.dropped)}) stay deleted.")
    written = Written(
        path=source.path, page=source.page, output=str(root / source.name), counts=counts, warnings=warnings
    )
    return _CutPage(written, staged, letters)


def _sheet_files(contact: ContactSheets) -> dict[str, bytes]:
    """Each contact sheet as a PNG, by its name. That has the letter's code points, since a and A may be one file."""
    files = {}
    for letter, sheet in contact.sheets():
        stream = io.BytesIO()
        sheet.save(stream, "png")
        code = "-".join(f"{ord(sign):04X}" for sign in letter)
        files[f"{crops.SHEETS}/{code}-{crops.safe_name(letter)}.png"] = stream.getvalue()
    return files


def _check_folder(root: Path, sources: list[Source]) -> None:
    if not root.exists():
        return
    if not root.is_dir():
        raise UsageError(f"{root} is a file. Give crop a folder of its own.")
    for source in sources:
        if not source.problem and not source.cropped and source.file.exists() and root.samefile(source.file.parent):
            raise UsageError(f"{root} holds the images themselves. Give crop a folder of its own.")


def _planned(folder: CropFolder, sources: list[Source]) -> list[Source]:
    """Each page with its place, once it is clear that no correction there is in the way."""
    names = folder.names(sources)

    def plan(source: Source, name: str) -> _Planned:
        folder.check(source, name)
        fields_of_source = {field.name: getattr(source, field.name) for field in fields(source)}
        place = folder.path_in_table(source)
        return _Planned(**fields_of_source, name=name, path_in_table=place, dropped=folder.dropped(name))

    return [source if source.problem else plan(source, names[source]) for source in sources]


def crop_into(
    root: Path, sources: list[Source], reading: ReadingOptions, batch: Batch, *, sheets: bool, force: bool
) -> list[Written | Failure]:
    """Cut the pages into the crop folder `root`. What was cut before an interruption is kept."""
    sources = [with_its_image(source) if source.from_crops else source for source in dict.fromkeys(sources)]
    _check_folder(root, sources)
    results: list[Written | Failure] = []
    staged: list[StagedPage] = []
    contact = ContactSheets()
    # Runs that add different pages to one folder, as xargs starts them, all keep their work by taking turns.
    with sole_writer(root / crops.TABLE, wait=True), CropFolder(root, force) as folder:
        planned = _planned(folder, sources)
        try:
            for outcome in each_page(partial(_cut_page, root, folder.staging, reading), planned, batch, "Cropping"):
                if isinstance(outcome, Failure):
                    results.append(outcome)
                else:
                    results.append(outcome.written)
                    staged.append(outcome.staged)
                    contact.add(outcome.letters)
        except KeyboardInterrupt:
            folder.commit(staged)
            raise
        folder.commit(staged)
        if sheets:
            write_shared(root, crops.SHEETS, _sheet_files(contact), force)
    return results
