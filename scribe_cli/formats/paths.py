"""Finding files: in a folder, beside another, or from a path as someone typed it."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError

PathLike = str | os.PathLike[str]


def natural_order(name: str) -> list[tuple[int, str]]:
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())]


def visible(folder: Path) -> list[Path]:
    """What a folder holds, 2 before 10, less hidden files and those that macOS and Office leave about."""
    try:
        names = [name for name in os.listdir(folder) if not name.startswith((".", "~$")) and name != "__MACOSX"]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    return [folder / name for name in sorted(names, key=natural_order)]


def with_ending(stem: Path, endings: Iterable[str]) -> Path | None:
    """The file whose name is `stem` and one of `endings`, in either case."""
    candidates = (f"{stem}{cased}" for ending in endings for cased in (ending, ending.upper()))
    return next((Path(candidate) for candidate in candidates if os.path.isfile(candidate)), None)


def beside(file: Path, suffixes: Iterable[str]) -> Path | None:
    """The file with the same stem and one of `suffixes`."""
    return with_ending(file.with_suffix(""), suffixes)


def locate(written: str, folder: Path) -> Path:
    """A path from a table, which may have been typed on Windows, or with accents composed another way."""
    unquoted = written.strip('"')  # as Windows copies a path
    spellings = (written, unquoted, unquoted.replace("\\", "/"))
    candidates = (folder / unicodedata.normalize(form, s) for s in spellings for form in ("NFC", "NFD"))
    if os.path.exists(folder / written):
        return folder / written
    return next((file for file in candidates if os.path.exists(file)), folder / written)
