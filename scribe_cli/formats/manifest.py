"""HANDS: which pages are by which scribe, from a CSV or a folder of folders."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from ..errors import InputError, UsageError
from ..page import OTHER
from .crops import is_crop_folder
from .paths import visible
from .sidecars import why_unusable
from .sources import Source, images_in, pages_of, row_pages
from .tables import read_table

_LETTER_NAMES = """aleph alef=א beth bet=ב gimel=ג daleth dalet=ד he=ה waw vav=ו zayin=ז heth het chet=ח
teth tet=ט yodh yod=י kaph kaf=כ lamedh lamed=ל mem=מ nun=נ samekh samech=ס ayin=ע pe=פ tsadi tsade=צ
qoph qof=ק resh=ר shin=ש taw tav=ת"""


@dataclass(frozen=True)
class Reference:
    source: Source
    scribe: str
    group: str


def named_letter(name: str) -> str:
    """A letter, given as itself or, for Hebrew, by its name."""
    names: list[str] = []
    for word in _LETTER_NAMES.split():
        spelling, _, letter = word.partition("=")
        names.append(spelling)
        if letter:
            if name.lower() in names:
                return letter
            names = []
    return unicodedata.normalize("NFC", name)


def scribe_name(written: str) -> str:
    """`B & A` and `A & B` are one joint hand."""
    return " & ".join(sorted(unicodedata.normalize("NFC", written).replace("\xa0", " ").strip().split(" & ")))


def _from_table(file: Path) -> Iterator[Reference]:
    for line, row in read_table(file, ["path", "scribe"]):
        if not row["path"] or not row["scribe"]:
            raise InputError(f"{file}, line {line}: both path and scribe must be filled in.", "bad_table")
        for source in row_pages(row, file):
            yield Reference(source, scribe_name(row["scribe"]), row.get("group") or str(source.file))


def _from_folders(root: Path) -> Iterator[Reference]:
    for hand in filter(Path.is_dir, visible(root)):
        folders: list[tuple[Path, str | None]] = [(hand, None)]
        for inner in () if is_crop_folder(hand) else filter(Path.is_dir, visible(hand)):
            letter = named_letter(inner.name)
            folders.append((inner, letter if len(letter) == 1 and letter.isalpha() else None))
        # Letters are dealt in together, so that a run of the hand's crops holds some of each.
        placed = []
        for folder, text in folders:
            files = [folder] if is_crop_folder(folder) else images_in(folder)
            placed += [(n / len(files) if text else 0, file, text) for n, file in enumerate(files)]
        for _, file, text in sorted(placed, key=lambda each: each[0]):
            for source in pages_of(Source(str(file), file, text=text)):
                yield Reference(source, scribe_name(hand.name), str(source.file))


def _one_letter_apart(a: str, b: str) -> bool:
    a, b = sorted((a, b), key=len)
    if len(a) < 5 or len(b) - len(a) > 1:
        return False
    at = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), len(a))
    same_length = len(a) == len(b)
    return a[at + same_length :] == b[at + 1 :] and (b[at] + a[at : at + same_length]).isalpha()


def check_names(names: list[str]) -> list[str]:
    """Refuse names that are surely one scribe's, and warn of those that may be."""
    spellings: dict[str, str] = {}
    for name in names:
        if (first := spellings.setdefault("".join(name.casefold().split()), name)) != name:
            raise UsageError(f'The scribes "{first}" and "{name}" differ only by case or spaces. Spell them alike.')
    if OTHER in names:
        raise UsageError(f'"{OTHER}" is the name of the background. Call this scribe something else.')
    pairs = [pair for pair in combinations(names, 2) if _one_letter_apart(*pair)]
    return [f'"{a}" and "{b}" are kept as two scribes. If that is a slip, correct it.' for a, b in pairs]


def read_hands(hands: Path) -> list[Reference]:
    if hands.is_file() and (cause := why_unusable(hands)):
        raise InputError(f"{hands} {cause}", "unsupported")
    references = list(_from_folders(hands) if hands.is_dir() else _from_table(hands))
    if not references:
        wanted = "one folder of images for each scribe" if hands.is_dir() else "a row for each page"
        raise InputError(f"{hands} lists no pages. It needs {wanted}.", "bad_table")
    return references
