"""From what a user names (files, folders, lists) to the pages in them."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from ..errors import InputError
from .images import count_pages
from .layout import read_layout
from .tables import read_table

PathLike = str | os.PathLike[str]
IMAGES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".jp2",
    ".j2k",
    ".jpx",
    ".webp",
    ".bmp",
    ".gif",
    ".avif",
    ".pgm",
    ".ppm",
    ".pbm",
    ".pdf",
)


@dataclass(frozen=True)
class Source:
    """One page to read. `path` is as the user gave it. `problem` is why it cannot be read, if that is known."""

    path: str
    file: Path
    page: int = 1
    pages: int = 1
    layout: Path | None = None
    label: str | None = None
    only: str | None = None
    text: str | None = None
    problem: tuple[str, str] | None = None


def natural_order(name: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())]


def visible(folder: Path) -> list[Path]:
    try:
        names = [name for name in os.listdir(folder) if not name.startswith(".") and name != "__MACOSX"]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    return [folder / name for name in sorted(names, key=natural_order)]


def images_in(folder: Path) -> list[Path]:
    return [file for file in visible(folder) if file.suffix.lower() in (*IMAGES, ".traj") and not file.is_dir()]


def beside(file: Path, suffixes: Iterable[str]) -> Path | None:
    """The file with the same stem and one of `suffixes`, in either case."""
    candidates = (file.with_suffix(cased) for suffix in suffixes for cased in (suffix, suffix.upper()))
    return next((candidate for candidate in candidates if os.path.isfile(candidate)), None)


def locate(written: str, folder: Path) -> Path:
    """A path from a table, which may have been typed on Windows, or with accents composed another way."""
    spellings = (written, written.replace("\\", "/"))
    candidates = [folder / unicodedata.normalize(form, s) for s in spellings for form in ("NFC", "NFD")]
    return next((file for file in [folder / written, *candidates] if os.path.exists(file)), folder / written)


def _image_of(xml: Path) -> Path:
    if image := beside(xml, IMAGES):
        return image
    layout = read_layout(xml)
    if layout is None:
        raise InputError(f"{xml} is neither PAGE nor ALTO.", "bad_layout")
    named = layout.image or ""
    name = PureWindowsPath(named).name
    for file in (locate(named, xml.parent), xml.parent / name, xml.parent.parent / name):
        if os.path.isfile(file):
            return file
    raise InputError(f"The image of {xml} was not found. Put it beside the XML, with the same name.", "not_found")


def pages_of(source: Source, only_page: str = "") -> Iterator[Source]:
    """Every page of a file. A file that cannot be opened still yields one, which carries the problem."""
    source = replace(source, file=source.file.absolute())
    try:
        suffix = source.file.suffix.lower()
        if suffix == ".xml":
            source = replace(source, file=_image_of(source.file), layout=source.file)
        elif suffix == ".txt" and (image := beside(source.file, IMAGES)):
            source = replace(source, file=image)
        count = count_pages(source.file)
        if only_page and not (only_page.isdecimal() and 1 <= int(only_page) <= count):
            raise InputError(f"{source.path} has no page {only_page}.", "not_found")
    except InputError as error:
        yield replace(source, problem=(error.code, str(error)))
        return
    for number in [int(only_page)] if only_page else range(1, count + 1):
        yield replace(source, page=number, pages=count)


def row_pages(row: dict[str, str], table: Path) -> Iterator[Source]:
    extras = {name: row.get(name) or None for name in ("label", "only", "text")}
    source = Source(row["path"], locate(row["path"], table.parent), **extras)  # type: ignore[arg-type]
    return pages_of(source, row.get("page", ""))


def expand(given: PathLike | Iterable[PathLike]) -> list[Source]:
    """The pages named by images, PDFs, layouts, folders, CSV lists, or `-` for paths on standard input."""
    names = [os.fspath(name) for name in ([given] if isinstance(given, str | os.PathLike) else given)]
    if "-" in names:
        at = names.index("-")
        piped = re.split(rb"\r?\n|\0", sys.stdin.buffer.read().removeprefix(b"\xef\xbb\xbf"))
        names[at : at + 1] = [os.fsdecode(line) for line in piped if line.strip()]
    # A shell's `*` hands over the sidecars with their images.
    pictured = {os.path.splitext(name)[0] for name in names if name.lower().endswith(IMAGES)}
    sources: list[Source] = []
    for name in names:
        file = Path(name)
        try:
            if name.lower().endswith((".txt", ".xml")) and name[:-4] in pictured:
                continue
            if os.path.isdir(file):
                if not (found := images_in(file) or [f for f in visible(file) if f.suffix.lower() == ".xml"]):
                    raise InputError(f"The folder {name} holds no images.", "not_found")
                sources += [page for f in found for page in pages_of(Source(os.path.join(name, f.name), f))]
            elif file.suffix.lower() in (".csv", ".tsv"):
                sources += [page for _, row in read_table(file, ["path"]) for page in row_pages(row, file)]
            else:
                sources += pages_of(Source(name, file))
        except InputError as error:
            sources.append(Source(name, file, problem=(error.code, str(error))))
    return sources
