"""The HANDS of a command: which pages are by which scribe, from a list or from a folder of folders."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, UsageError
from ..page import OTHER
from .crops import is_crop_folder
from .letter_names import named_letter
from .paths import visible
from .sidecars import why_unusable
from .sources import Source, images_in, pages_of, row_pages
from .tables import Row, read_table

# Names of fewer characters than this, such as "A" and "B", differ by one letter without any slip.
_SHORTEST_SUSPECT_NAME = 5


@dataclass(frozen=True)
class Reference:
    """A page whose hand is taken as known, as it was listed and before it is read.

    Attributes:
        source: Where the page is.
        scribe: The name of its hand.
        group: References of one group are never split between learning and testing. By default it is the page's file.
        section: Its value in the column that an audit controls for, such as its quire.
    """

    source: Source
    scribe: str
    group: str
    section: str | None = None


class _HandFile(NamedTuple):
    """An image, or a crop folder, within the folder of one hand.

    Attributes:
        letter: The one letter that it shows, if it lies in a folder named for a letter.
        position: How far through that letter's folder it comes, from 0 up to 1. It is 0 for any other file.
    """

    file: Path
    letter: str | None
    position: float


def read_hands(hands: Path, section_column: str | None = None) -> list[Reference]:
    """The references in a list with the columns `path` and `scribe`, or in a folder with one folder for each scribe."""
    if hands.is_file() and (cause := why_unusable(hands)):
        raise InputError(f"{hands} {cause}", "unsupported")
    if section_column is not None and hands.is_dir():
        raise UsageError(f"--control names a column of a list, and {hands} is a folder.")
    references = list(_from_folders(hands) if hands.is_dir() else _from_table(hands, section_column))
    if not references:
        wanted = "one folder of images for each scribe" if hands.is_dir() else "a row for each page"
        raise InputError(f"{hands} lists no pages. It needs {wanted}.", "bad_table")
    return references


def scribe_name(written: str) -> str:
    """A scribe's name in one spelling, however it was typed. `B & A` and `A & B` are the same joint hand."""
    name = unicodedata.normalize("NFC", written).replace("\N{NO-BREAK SPACE}", " ").strip()
    return " & ".join(sorted(name.split(" & ")))


def check_names(names: list[str]) -> list[str]:
    """A warning for each two names that may be one scribe's. Raises UsageError for two that surely are."""
    first_spellings: dict[str, str] = {}
    for name in names:
        first = first_spellings.setdefault("".join(name.casefold().split()), name)
        if first != name:
            raise UsageError(f'The scribes "{first}" and "{name}" differ only by case or spaces. Spell them alike.')
    if OTHER in names:
        raise UsageError(f'"{OTHER}" is the name of the background. Call this scribe something else.')
    return [
        f'"{first}" and "{second}" are kept as two scribes. If that is a slip, correct it.'
        for first, second in combinations(names, 2)
        if _one_letter_apart(first, second)
    ]


def _from_table(file: Path, section_column: str | None) -> Iterator[Reference]:
    for line, row in read_table(file, ["path", "scribe"]):
        if not row["path"] or not row["scribe"]:
            raise InputError(f"{file}, line {line}: both path and scribe must be filled in.", "bad_table")
        section = None if section_column is None else _section(row, section_column, file, line)
        for source in row_pages(row, file):
            yield Reference(source, scribe_name(row["scribe"]), row.get("group") or str(source.file), section)


def _section(row: Row, column: str, file: Path, line: int) -> str:
    cells = {heading.casefold(): cell for heading, cell in row.items()}
    section = cells.get(unicodedata.normalize("NFC", column).strip().casefold())
    if section is None:
        raise UsageError(f'{file} has no column "{column}". It has {", ".join(filter(None, row))}.')
    if not section:
        raise InputError(f"{file}, line {line}: {column} must be filled in, to control for it.", "bad_table")
    return unicodedata.normalize("NFC", " ".join(section.split()))


def _from_folders(root: Path) -> Iterator[Reference]:
    for hand_folder in _subfolders(root):
        for file, letter, _ in _files_of_hand(hand_folder):
            for source in pages_of(Source(str(file), file, text=letter)):
                yield Reference(source, scribe_name(hand_folder.name), group=str(source.file))


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in visible(folder) if entry.is_dir()]


def _files_of_hand(hand_folder: Path) -> list[_HandFile]:
    """The files in a hand's folder and in the folders directly within it.

    The folders of single letters are interleaved, because folds are consecutive and each should hold every letter.
    """
    hand_files = _files_in(hand_folder, letter=None)
    if not is_crop_folder(hand_folder):
        for folder in _subfolders(hand_folder):
            name = named_letter(folder.name)
            hand_files += _files_in(folder, letter=name if len(name) == 1 and name.isalpha() else None)
    return sorted(hand_files, key=lambda hand_file: hand_file.position)


def _files_in(folder: Path, letter: str | None) -> list[_HandFile]:
    files = [folder] if is_crop_folder(folder) else images_in(folder)
    return [_HandFile(file, letter, index / len(files) if letter else 0) for index, file in enumerate(files)]


def _one_letter_apart(first: str, second: str) -> bool:
    """Whether two different names differ only by one letter that is changed or added. A digit is not a letter."""
    shorter, longer = sorted((first, second), key=len)
    if len(shorter) < _SHORTEST_SUSPECT_NAME or len(longer) - len(shorter) > 1:
        return False
    at = next((index for index, sign in enumerate(shorter) if sign != longer[index]), len(shorter))
    if len(shorter) == len(longer):
        return shorter[at + 1 :] == longer[at + 1 :] and shorter[at].isalpha() and longer[at].isalpha()
    return shorter[at:] == longer[at + 1 :] and longer[at].isalpha()
