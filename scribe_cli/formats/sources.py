"""From what a user names (files, folders, lists) to the pages in them."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import InputError
from ..page import ReadingOverrides
from . import crops, ledger, sidecars, tables
from .images import SUFFIXES as IMAGES
from .images import count_pages
from .layout_files import is_other_xml
from .paths import PathLike, locate, visible, with_ending

_ROW_EXTRAS = ("label", "only", "text", "passage")


@dataclass(frozen=True)
class Source:
    """One page to read. `path` is as the user gave it. `problem` is why it cannot be read, if that is known.

    `listed_in` is the list or crop folder that the user named, where this page came from one. `cropped` is
    its entry in a crop folder: with `from_crops` the crops are read, and otherwise only their deletions count.
    `known` is what other pages have settled about this one.
    """

    path: str
    file: Path
    page: int = 1
    pages: int = 1
    layout: Path | None = None
    label: str | None = None
    only: str | None = None
    text: str | None = None
    problem: tuple[str, str] | None = None
    passage: str | None = None
    listed_in: str | None = None
    cropped: crops.CroppedPage | None = field(default=None, repr=False)
    from_crops: bool = False
    notes: tuple[str, ...] = ()
    known: ReadingOverrides = ReadingOverrides()

    def files(self) -> list[Path]:
        """Every file that reading this page may draw on, but for single crops."""
        found = [self.file, self.layout, *sidecars.all_sidecars(self.file, self.page, self.pages)]
        return [file for file in found if file and os.path.isfile(file)]


def images_in(folder: Path) -> list[Path]:
    return [file for file in visible(folder) if file.suffix.lower() in (*IMAGES, ".traj") and not file.is_dir()]


def _failed(source: Source, error: InputError) -> Source:
    return replace(source, problem=(error.code, str(error)))


def _from_crops(source: Source, cropped: crops.CroppedPage) -> Source:
    row = cropped.first_row()
    return replace(
        source,
        path=row["path"],
        file=Path(row["image"]),
        page=int(row["page"]) if row["page"].isdecimal() else 1,
        layout=cropped.xml if cropped.xml.is_file() else None,
        label=source.label or row["label"] or None,
        listed_in=source.listed_in or source.path,
        cropped=cropped,
        from_crops=True,
    )


def _cropped_pages(file: Path) -> list[crops.CroppedPage] | None:
    """The pages meant by a crop folder, its table, or one page's folder of crops. None for anything else."""
    root = file.parent if file.name == crops.TABLE else file
    if crops.is_crop_folder(root):
        return list(crops.read_crop_folder(root).values())
    if os.path.isdir(file) and crops.is_crop_folder(file.parent):
        found = crops.read_crop_folder(file.parent).get(file.name)
        return None if found is None else [found]
    return None


def _image_of_crops(cropped: crops.CroppedPage) -> tuple[Path, int | None]:
    """The image and page that crops were cut from, though the folder may have been moved with it or without.

    The XML knows the way from the folder, and the table the whole path. The folder's own picture comes last,
    since the image's transcription and corrections do not lie beside it.
    """
    listed = _from_crops(Source("", cropped.root), cropped)
    try:
        image, page = sidecars.image_of(cropped.xml)
    except InputError:
        if not listed.file.is_file():
            raise
        return listed.file, listed.page
    return (listed.file, listed.page) if image.parent == cropped.root and listed.file.is_file() else (image, page)


def with_its_image(source: Source) -> Source:
    """A page of a crop folder, as one to be cut again from its image."""
    assert source.cropped
    try:
        image, page = _image_of_crops(source.cropped)
        return replace(source, file=image, page=page or 1, pages=count_pages(image))
    except InputError as error:
        return _failed(source, error)


def _of_layout(source: Source) -> tuple[Source, int | None]:
    xml = source.file
    cropped = crops.read_crop_folder(xml.parent).get(xml.stem) if crops.is_crop_folder(xml.parent) else None
    image, page = _image_of_crops(cropped) if cropped else sidecars.image_of(xml)
    return replace(source, file=image, layout=xml, cropped=cropped), page


def _pages(source: Source, only_page: str) -> list[Source]:
    file, suffix, named_page = source.file, source.file.suffix.lower(), None
    if (cropped := _cropped_pages(file)) is not None:
        found = [_from_crops(source, each) for each in cropped]
        return [each for each in found if only_page in ("", str(each.page))]
    if os.path.isfile(file) and (cause := sidecars.why_unusable(file)):
        raise InputError(f"{source.path} {cause}", "unsupported")
    if file.name.endswith(crops.OVERLAY) and (crops.is_crop_folder(file.parent) or ledger.is_kept_in(file.parent)):
        raise InputError(f"{source.path} is a picture of the cuts, not a page. Give its folder.", "unsupported")
    if suffix == ".xml":
        source, named_page = _of_layout(source)
    elif suffix == ".txt":
        stem, page = sidecars.stem_and_page(file)
        if image := with_ending(stem, IMAGES):
            source, named_page = replace(source, file=image), page
    count = count_pages(source.file)
    only_page = only_page.removesuffix(".0") or (str(named_page) if named_page and count > 1 else "")
    if only_page and not (only_page.isdecimal() and 1 <= int(only_page) <= count):
        raise InputError(f"{source.path} has no page {only_page}.", "not_found")
    if source.layout and count > 1 and not only_page:
        raise InputError(
            f"{source.path} does not say which of the {count} pages of {source.file.name} it describes. "
            f"Name it for its page, as {source.file.stem}.p1.xml.",
            "bad_layout",
        )
    numbers = [int(only_page)] if only_page else range(1, count + 1)
    return [replace(source, page=number, pages=count) for number in numbers]


def pages_of(source: Source, only_page: str = "") -> Iterator[Source]:
    """Every page of a file. A file that cannot be opened still yields one, which carries the problem."""
    source = replace(source, file=source.file.absolute())
    try:
        yield from _pages(source, only_page)
    except InputError as error:
        yield _failed(source, error)


def row_pages(row: tables.Row, table: Path) -> Iterator[Source]:
    extras = {name: row.get(name) or None for name in _ROW_EXTRAS}
    source = Source(row["path"], locate(row["path"], table.parent), listed_in=os.fspath(table), **extras)  # type: ignore[arg-type]
    return pages_of(source, row.get("page", ""))


def folder_pages(name: str) -> list[Source]:
    """The pages of a crop folder; or else a folder's images; or, where it has none, its layouts."""
    folder = Path(name)
    if _cropped_pages(folder.absolute()) is not None:
        return list(pages_of(Source(name, folder)))
    images = images_in(folder)
    stems = {image.stem for image in images}
    others = [file for file in visible(folder) if file.name.partition(".")[0] not in stems and file.stem not in stems]
    others = [file for file in others if file.suffix.lower() not in IMAGES]
    files = images or [file for file in others if file.suffix.lower() == ".xml" and not is_other_xml(file)]
    pages = [page for file in files for page in pages_of(Source(os.path.join(name, file.name), file))]
    # What shares an image's name is noted with that image.
    notes = tuple(filter(None, map(sidecars.unused_note, others)))
    if not pages:
        raise InputError(" ".join([f"The folder {name} holds no images.", *notes[:3]]), "not_found")
    return [replace(pages[0], notes=notes), *pages[1:]]


def _piped_names() -> list[str]:
    piped = re.split(rb"\r?\n|\0", sys.stdin.buffer.read().removeprefix(b"\xef\xbb\xbf"))
    return [os.fsdecode(line) for line in piped if line.strip()]


def _without_companions(names: list[str]) -> list[str]:
    """A shell's `*` hands over the sidecars with their images, and a crop folder's table with all that it lists."""
    pictured = {os.path.normpath(os.path.splitext(name)[0]) for name in names if name.lower().endswith(IMAGES)}
    cropped = {Path(n).parent for n in names if Path(n).name == crops.TABLE and crops.is_crop_folder(Path(n).parent)}

    def is_companion(file: Path) -> bool:
        if file.parent in cropped:
            return file.name != crops.TABLE
        if file.suffix.lower() in (".txt", ".xml") or sidecars.unused_note(file):
            stem = sidecars.stem_and_page(file)[0]
            in_export = stem.parent.name in sidecars.EXPORT_FOLDERS and str(stem.parent.parent / stem.name) in pictured
            return in_export or str(stem) in pictured
        return False

    return [name for name in names if not is_companion(Path(name))]


def expand(given: PathLike | Iterable[PathLike]) -> list[Source]:
    """The pages named by images, PDFs, layouts, folders, lists, or `-` for paths on standard input."""
    names = [os.fspath(name) for name in ([given] if isinstance(given, str | os.PathLike) else given)]
    if "-" in names:
        at = names.index("-")
        names[at : at + 1] = _piped_names()
    sources: list[Source] = []
    for name in _without_companions(names):
        file = Path(name)
        try:
            if os.path.isdir(file):
                sources += folder_pages(name)
            elif file.suffix.lower() in tables.SUFFIXES and _cropped_pages(file.absolute()) is None:
                sources += [page for _, row in tables.read_table(file, ["path"]) for page in row_pages(row, file)]
            else:
                sources += pages_of(Source(name, file))
        except InputError as error:
            sources.append(_failed(Source(name, file), error))
    return sources
