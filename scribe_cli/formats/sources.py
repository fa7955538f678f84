"""From what a user names (files, folders, lists) to the pages in them. `sources_of` is the way in.

No page is decoded here. A file that cannot be used still gives a `Source`, which carries the problem, so that one bad
file is reported in its place and does not stop the others.
"""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..page import ReadingOverrides
from . import crops, index_file, ledger, sidecars, tables
from .images import SUFFIXES as IMAGE_SUFFIXES
from .images import count_pages
from .layout_files import is_other_xml
from .paths import PathLike, locate, visible, with_ending
from .printed import is_printed_by_scribe
from .sidecars import ImagePage

# The error for a folder with no images says why at most this many of its files were not used, so that it stays short.
_MOST_NOTES_IN_ERROR = 3


class SourceProblem(NamedTuple):
    """Why a page cannot be read: the `code` and the `message` of an InputError."""

    code: str
    message: str

    def as_error(self) -> InputError:
        return InputError(self.message, self.code)

    def __repr__(self) -> str:
        """As a plain pair, because this text enters the stored hash of what an enrolment was made from."""
        return repr((self.code, self.message))


@dataclass(frozen=True)
class Source:
    """Where one page comes from, and what is known of it before it is read.

    Attributes:
        path: Its file as the user gave it, for results and messages.
        file: Its image.
        page: Its number in that file, from 1.
        pages: How many pages that file has.
        layout: The PAGE or ALTO file that the user named, or that its crop folder has. Sidecars are found later.
        label: The name of its manuscript, from its row in a list.
        credit: The credit for its image, from its row.
        only: The lines to keep, such as `1-18,21-`, from its row.
        text: Its transcription, from its row; or the one letter that its folder is named for.
        problem: Why it cannot be read, if that is known already.
        passage: The name of the region to read, from its row.
        listed_in: The list or crop folder that the user named, if the page came from one.
        cropped: Its entry in a crop folder.
        from_crops: Whether that entry's crops are read. If not, the image is cut again and only deletions count.
        notes: Warnings of unused files in its folder. Only the folder's first page carries them.
        overrides: What other pages have settled about its script and its way up.
        list_additions: Whether the lines outside the chosen zone are to be listed too, as an overlay shows them.
    """

    path: str
    file: Path
    page: int = 1
    pages: int = 1
    layout: Path | None = None
    label: str | None = None
    credit: str | None = None
    only: str | None = None
    text: str | None = None
    problem: SourceProblem | None = None
    passage: str | None = None
    listed_in: str | None = None
    cropped: crops.CroppedPage | None = field(default=None, repr=False)
    from_crops: bool = False
    notes: tuple[str, ...] = ()
    overrides: ReadingOverrides = ReadingOverrides()
    list_additions: bool = field(default=False, repr=False)

    def files(self) -> list[Path]:
        """Every file that reading this page may draw on, except for single crops."""
        candidates = [self.file, self.layout, *sidecars.all_sidecars(self.file, self.page, self.pages)]
        return [file for file in candidates if file and os.path.isfile(file)]


def sources_of(given: PathLike | Iterable[PathLike]) -> list[Source]:
    """The pages named by images, PDFs, layouts, folders, lists, indexes, or `-` for paths on standard input."""
    paths = [given] if isinstance(given, str | os.PathLike) else given
    names = [os.fspath(path) for path in paths]
    if "-" in names:
        at = names.index("-")
        names[at : at + 1] = _piped_names()
    sources: list[Source] = []
    for name in _without_companions(names):
        file = Path(name)
        try:
            if os.path.isdir(file):
                sources += folder_pages(name)
            elif index_file.names_an_index(file):
                with index_file.open_index(file) as index:
                    sources += [replace(source_of_entry(entry), listed_in=name) for _, entry in index.entries()]
            elif file.suffix.lower() in tables.SUFFIXES and _cropped_pages(file.absolute()) is None:
                sources += [page for _, row in tables.read_table(file, ["path"]) for page in row_pages(row, file)]
            else:
                sources += pages_of(Source(name, file))
        except InputError as error:
            sources.append(_failed(Source(name, file), error))
    return sources


def folder_pages(name: str) -> list[Source]:
    """The pages of a crop folder; or else of a folder's images; or else of its layouts; or else of its subfolders."""
    folder = Path(name)
    if _cropped_pages(folder.absolute()) is not None:
        return list(pages_of(Source(name, folder)))

    images = images_in(folder)
    others = _files_of_no_image(folder, images)
    files = images or [file for file in others if file.suffix.lower() == ".xml" and not is_other_xml(file)]
    pages = [page for file in files for page in pages_of(Source(os.path.join(name, file.name), file))]
    # An unused file that shares an image's name is noted when that image is read, and so is not among these.
    notes = tuple(note for file in others if (note := sidecars.unused_note(file)))
    if not pages and (inner := _pages_of_subfolders(name)):
        return inner
    if not pages:
        raise InputError(" ".join([f"The folder {name} holds no images.", *notes[:_MOST_NOTES_IN_ERROR]]), "not_found")
    return [replace(pages[0], notes=notes), *pages[1:]]


def _pages_of_subfolders(name: str) -> list[Source]:
    """The pages of a library that has a folder for each manuscript. One with no pages is passed over."""
    folder, pages = Path(name), []
    for inner in visible(folder):
        leads_back = inner.is_symlink() and any(
            place.resolve().is_relative_to(inner.resolve()) for place in (folder, *folder.absolute().parents)
        )
        if inner.is_dir() and not leads_back:
            try:
                pages += folder_pages(os.path.join(name, inner.name))
            except InputError as error:
                if error.code != "not_found":
                    pages.append(_failed(Source(os.path.join(name, inner.name), inner), error))
    return pages


def images_in(folder: Path) -> list[Path]:
    """The images, PDFs and files of pen trajectories that lie directly in a folder, in natural order.

    scribe's own reports and figures are passed over.
    """
    files = [file for file in visible(folder) if file.suffix.lower() in (*IMAGE_SUFFIXES, ".traj")]
    return [file for file in files if not file.is_dir() and not is_printed_by_scribe(file)]


def row_pages(row: tables.Row, table: Path) -> Iterator[Source]:
    """The pages that one row of the list `table` names. Its path counts from the list's own folder."""
    source = Source(
        path=row["path"],
        file=locate(row["path"], table.parent),
        label=row.get("label") or None,
        credit=row.get("credit") or None,
        only=row.get("only") or None,
        text=row.get("text") or None,
        passage=row.get("passage") or None,
        listed_in=os.fspath(table),
    )
    return pages_of(source, row.get("page", ""))


def source_of_entry(entry: index_file.Entry) -> Source:
    """A page of an index, to be read again from its image."""
    origin = entry.origin
    file = Path(origin.layout or origin.image or origin.path)
    whole_file = Source(
        origin.path,
        file,
        label=entry.label,
        credit=origin.credit,
        only=origin.only,
        text=origin.text,
        passage=origin.passage,
    )
    source = next(pages_of(whole_file, str(origin.page)), whole_file)
    return replace(source, page=origin.page)


def pages_of(source: Source, only_page: str = "") -> Iterator[Source]:
    """Every page of a source's file, or just `only_page`, which is a number as it was typed in a list.

    A file that cannot be opened still yields one page, which carries the problem.
    """
    source = replace(source, file=source.file.absolute())
    try:
        yield from _pages_in_file(source, only_page)
    except InputError as error:
        yield _failed(source, error)


def with_its_image(source: Source) -> Source:
    """A page of a crop folder with `file` set to the image that it was cut from, so that it can be cut again."""
    assert source.cropped
    try:
        image, page = _image_of_crops(source.cropped)
        return replace(source, file=image, page=page or 1, pages=count_pages(image))
    except InputError as error:
        return _failed(source, error)


def _failed(source: Source, error: InputError) -> Source:
    return replace(source, problem=SourceProblem(error.code, str(error)))


def _pages_in_file(source: Source, only_page: str) -> list[Source]:
    """What `pages_of` yields, except that a problem is raised as an InputError."""
    cropped_pages = _cropped_pages(source.file)
    if cropped_pages is not None:
        pages = [_with_crops(source, cropped) for cropped in cropped_pages]
        return [page for page in pages if only_page in ("", str(page.page))]

    _refuse_unusable(source)
    source, page_of_sidecar = _with_image_for_sidecar(source)
    count = count_pages(source.file)

    # A spreadsheet may have saved the page 3 as 3.0.
    only_page = only_page.removesuffix(".0")
    if not only_page and page_of_sidecar and count > 1:
        only_page = str(page_of_sidecar)
    if only_page:
        if not (only_page.isdecimal() and 1 <= int(only_page) <= count):
            raise InputError(f"{source.path} has no page {only_page}.", "not_found")
        return [replace(source, page=int(only_page), pages=count)]

    if source.layout and count > 1:
        raise InputError(
            f"{source.path} does not say which of the {count} pages of {source.file.name} it describes. "
            f"Name it for its page, as {source.file.stem}.p1.xml.",
            "bad_layout",
        )
    return [replace(source, page=number, pages=count) for number in range(1, count + 1)]


def _refuse_unusable(source: Source) -> None:
    """Raise InputError, with advice, for a file that is easily mistaken for a page."""
    file = source.file
    if os.path.isfile(file) and (cause := sidecars.why_unusable(file)):
        raise InputError(f"{source.path} {cause}", "unsupported")
    if file.name.endswith(crops.OVERLAY) and (crops.is_crop_folder(file.parent) or ledger.is_kept_in(file.parent)):
        raise InputError(f"{source.path} is a picture of the cuts, not a page. Give its folder.", "unsupported")
    if is_printed_by_scribe(file):
        raise InputError(f"{source.path} is a report or figure that scribe printed, not a page.", "unsupported")


def _with_image_for_sidecar(source: Source) -> tuple[Source, int | None]:
    """The source with its image in place of a layout or a transcription, and the page that this sidecar names."""
    file = source.file
    if file.suffix.lower() == ".xml":
        cropped = crops.read_crop_folder(file.parent).get(file.stem) if crops.is_crop_folder(file.parent) else None
        image, page = _image_of_crops(cropped) if cropped else sidecars.image_of(file)
        return replace(source, file=image, layout=file, cropped=cropped), page
    if file.suffix.lower() == ".txt":
        stem, page = sidecars.stem_and_page(file)
        # A text file with no image beside it may hold pen trajectories, and is then a file of pages itself.
        if image_beside := with_ending(stem, IMAGE_SUFFIXES):
            return replace(source, file=image_beside), page
    return source, None


def _cropped_pages(file: Path) -> list[crops.CroppedPage] | None:
    """The pages meant by a crop folder, its table, or one page's folder of crops. None for anything else."""
    root = file.parent if file.name == crops.TABLE else file
    if crops.is_crop_folder(root):
        return list(crops.read_crop_folder(root).values())
    if os.path.isdir(file) and crops.is_crop_folder(file.parent):
        cropped = crops.read_crop_folder(file.parent).get(file.name)
        return None if cropped is None else [cropped]
    return None


def _with_crops(source: Source, cropped: crops.CroppedPage) -> Source:
    """One page of the crop folder that `source` names, to be read from its crops."""
    row = cropped.first_row()
    return replace(
        source,
        path=row["path"],
        file=Path(row["image"]),
        page=crops.page_number(row),
        layout=cropped.xml if cropped.xml.is_file() else None,
        label=source.label or row["label"] or None,
        listed_in=source.listed_in or source.path,
        cropped=cropped,
        from_crops=True,
    )


def _image_of_crops(cropped: crops.CroppedPage) -> ImagePage:
    """The image and page that crops were cut from, though the folder may have been moved with the image or without.

    The XML has the image's path from the folder, and the table its absolute path. The folder's own copy of the image
    is the last choice, since the image's transcription and corrections do not lie beside that.
    """
    row = cropped.first_row()
    by_table = ImagePage(Path(row["image"]), crops.page_number(row))
    try:
        by_xml = sidecars.image_of(cropped.xml)
    except InputError:
        if by_table.image.is_file():
            return by_table
        raise
    is_folders_copy = by_xml.image.parent == cropped.root
    return by_table if is_folders_copy and by_table.image.is_file() else by_xml


def _files_of_no_image(folder: Path, images: list[Path]) -> list[Path]:
    """What a folder holds that is neither an image nor named after one of `images`."""
    stems = {image.stem for image in images}

    def is_named_after_image(file: Path) -> bool:
        return file.stem in stems or file.name.partition(".")[0] in stems

    not_images = [file for file in visible(folder) if file.suffix.lower() not in IMAGE_SUFFIXES]
    return [file for file in not_images if not is_named_after_image(file)]


def _piped_names() -> list[str]:
    """The paths on standard input, one a line or separated by NUL as `find -print0` writes them."""
    piped = re.split(rb"\r?\n|\0", sys.stdin.buffer.read().removeprefix(codecs.BOM_UTF8))
    return [os.fsdecode(line) for line in piped if line.strip()]


def _without_companions(names: list[str]) -> list[str]:
    """The names without those of files that only go with another named file.

    A shell's `*` hands over the sidecars with their images, and a crop folder's table with all that it lists. Each
    page would otherwise be read several times.
    """
    image_stems = {
        os.path.normpath(os.path.splitext(name)[0]) for name in names if name.lower().endswith(IMAGE_SUFFIXES)
    }
    crop_folders = {
        file.parent for file in map(Path, names) if file.name == crops.TABLE and crops.is_crop_folder(file.parent)
    }

    def is_companion(file: Path) -> bool:
        if file.parent in crop_folders:
            return file.name != crops.TABLE
        may_be_sidecar = file.suffix.lower() in (".txt", ".xml") or sidecars.unused_note(file)
        if not may_be_sidecar:
            return False
        stem, _ = sidecars.stem_and_page(file)
        if stem.parent.name in sidecars.EXPORT_FOLDERS and str(stem.parent.parent / stem.name) in image_stems:
            return True
        return str(stem) in image_stems

    return [name for name in names if not is_companion(Path(name))]
