"""Finding files: in a folder, beside another, or from a path as someone typed it."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError

PathLike = str | os.PathLike[str]


def natural_order(name: str) -> list[tuple[int, str]]:
    """A key that sorts names without regard to case, and their numbers by value, so that `f2` comes before `f10`."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [(int(piece), "") if piece.isdecimal() else (-1, piece) for piece in pieces]


def visible(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without hidden files and those that macOS and Office leave about."""
    try:
        names = [name for name in os.listdir(folder) if not name.startswith((".", "~$")) and name != "__MACOSX"]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    return [folder / name for name in sorted(names, key=natural_order)]


def with_ending(stem: Path, endings: Iterable[str]) -> Path | None:
    """The first file whose path is `stem` followed by one of `endings`, in small letters or in capitals."""
    candidates = (f"{stem}{cased}" for ending in endings for cased in (ending, ending.upper()))
    return next((Path(candidate) for candidate in candidates if os.path.isfile(candidate)), None)


def beside(file: Path, suffixes: Iterable[str]) -> Path | None:
    """The file with the same stem and one of `suffixes`."""
    return with_ending(file.with_suffix(""), suffixes)


def locate(written: str, folder: Path) -> Path:
    """The file that a path in a table means, counted from `folder`. If there is none, it is the path as written.

    The path may have been typed on Windows, or with its accents composed otherwise than on the disk.
    """
    as_written = folder / written
    if os.path.exists(as_written):
        return as_written
    unquoted = written.strip('"')  # Windows puts quotes round a path that it copies.
    for spelling in (written, unquoted, unquoted.replace("\\", "/")):
        for form in ("NFC", "NFD"):
            file = folder / unicodedata.normalize(form, spelling)
            if os.path.exists(file):
                return file
    return as_written
