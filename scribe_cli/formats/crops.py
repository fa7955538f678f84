"""The folder that `crop` writes: a PNG a character, and `characters.csv` with all else that scoring needs."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import cast, get_args

import numpy as np
from PIL import Image

from ..errors import InputError
from ..page import Box, Character, Direction, Line, Page, Script, Word
from .checksums import checksum
from .images import read_image
from .ledger import PageLedger, file_checksum, read_ledger
from .paths import locate
from .scores_table import BOX, PLACE
from .tables import Row, csv_line, read_table

TABLE = "characters.csv"
OVERLAY = ".overlay.png"
SHEETS = "letters"  # the folder of contact sheets
_OF_THE_PAGE = ("width", "height", "body", "direction", "joined", "pixels", "label", "image")
COLUMNS = ("path", "page", *PLACE, "letter", *BOX, "crop", "text", "left", "top", *_OF_THE_PAGE)


def safe_name(text: str) -> str:
    """Text as part of a file name that Windows and macOS accept too."""
    name = re.sub(r"[^\w.\-]+", "_", text).strip("._")[:60]
    return name + "_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d|", name) else name


@dataclass(frozen=True)
class CroppedPage:
    """One page of the crop folder `root`. Its crops are in `root/name`, and its layout is `root/name.xml`.

    Its rows are held as CSV `text` under `columns`, since a manuscript has hundreds of thousands of them.
    """

    root: Path
    name: str
    columns: tuple[str, ...]
    text: str

    @property
    def xml(self) -> Path:
        return self.root / f"{self.name}.xml"

    def rows(self) -> list[Row]:
        return list(csv.DictReader(io.StringIO(self.text, newline=""), self.columns))

    def first_row(self) -> Row:
        return next(csv.DictReader(io.StringIO(self.text, newline=""), self.columns))

    def rows_checksum(self) -> str:
        """Of the cells that are filled in, so that a column added for other pages changes nothing."""
        cells = [[cell.strip() for cell in row.values() if cell.strip()] for row in self.rows()]
        return checksum("".join(map(csv_line, cells)))

    def ledger(self) -> PageLedger | None:
        return read_ledger(self.root, self.name)

    def kept_rows(self) -> list[Row]:
        """The rows whose PNG has not been deleted."""
        return [row for row in self.rows() if locate(row["crop"], self.root).is_file()]

    def dropped(self) -> list[Box]:
        """The boxes of the characters that the user has deleted, as a PNG or as a row."""
        ledger, kept = self.ledger(), {row["crop"] for row in self.kept_rows()}
        boxes = ledger.boxes if ledger else {row["crop"]: _box(row, self.root) for row in self.rows()}
        return [box for crop, box in boxes.items() if crop not in kept] + (ledger.dropped if ledger else [])

    def xml_is_newer(self) -> bool:
        """Whether the XML has been corrected since the crops were made."""
        ledger = self.ledger()
        return ledger is not None and self.xml.is_file() and file_checksum(self.xml) != ledger.layout

    def read(self) -> Page:
        """The page as its crops and their rows now stand."""
        rows = self.kept_rows()
        if not rows:
            raise InputError(f"All the crops in {self.root / self.name} have been deleted.", "no_writing")
        try:
            return _page(rows, self.root)
        except ValueError as error:
            raise _damaged(self.root, error) from error


def cropped_page(
    root: Path, name: str, rows: Iterable[Iterable[str]], columns: tuple[str, ...] = COLUMNS
) -> CroppedPage:
    return CroppedPage(root, name, columns, "".join(map(csv_line, rows)))


def write_crops(page: Page, root: Path, name: str, image: Path) -> CroppedPage:
    """Save the crops, dark on white, in `root/name`."""
    (root / name).mkdir(parents=True, exist_ok=True)
    letter_height = f"{round(page.letter_height, 2):g}"  # as a spreadsheet saves it, so that saving alone is no edit
    whole = (*page.size, letter_height, page.script.direction, int(page.script.joined), page.digest, page.label, image)
    rows = []
    for line, word, c in page.walk():
        crop = f"{name}/l{line.number:03}_w{word.number:02}_c{c.number:02}.png"
        Image.fromarray(255 - c.ink).save(root / crop, compress_level=1)
        place = (page.path, page.number, line.number, word.number, c.number)
        cells = (*place, c.letter, *c.box, crop, word.text, *c.origin, *whole)
        rows.append(["" if cell is None else str(cell) for cell in cells])
    return cropped_page(root, name, rows)


def _damaged(root: Path, error: ValueError) -> InputError:
    return InputError(f"{root / TABLE} has a damaged row: {error}.", "bad_table")


def _box(row: Row, root: Path) -> Box:
    try:
        return cast(Box, tuple(int(row[name]) for name in BOX))
    except ValueError as error:
        raise _damaged(root, error) from error


def _character(row: Row, root: Path) -> Character:
    ink = np.ascontiguousarray(255 - read_image(locate(row["crop"], root)))
    origin = int(row["left"]), int(row["top"])
    return Character(int(row["character"]), _box(row, root), ink, origin, row["letter"] or None)


def _page(rows: list[Row], root: Path) -> Page:
    rows.sort(key=lambda row: [int(row[name]) for name in PLACE])
    lines = []
    for number, in_line in groupby(rows, key=lambda row: int(row["line"])):
        words = []
        for place, group in groupby(in_line, key=lambda row: int(row["word"])):
            in_word = list(group)
            words.append(Word(place, tuple(_character(row, root) for row in in_word), in_word[0]["text"] or None))
        lines.append(Line(number, tuple(words)))
    first = rows[0]
    if first["direction"] not in get_args(Direction):
        raise ValueError(f"{first['direction']!r} is not a direction")
    return Page(
        path=first["path"],
        number=int(first["page"]),
        size=(int(first["width"]), int(first["height"])),
        digest=first["pixels"],
        script=Script(cast(Direction, first["direction"]), joined=first["joined"] == "1"),
        letter_height=float(first["body"].replace(",", ".")),
        lines=tuple(lines),
        label=first["label"] or None,
    )


def read_crop_folder(root: Path) -> Mapping[str, CroppedPage]:
    """The pages that `characters.csv` lists, by name, in its order."""
    try:
        status = (root / TABLE).stat()
    except OSError as error:
        raise InputError(
            f"{root} has no {TABLE}, so it is not a folder that scribe crop wrote.", "not_found"
        ) from error
    return _read_crop_folder(root.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=8)  # each XML file in a folder asks for its own page, and a list may mix several folders
def _read_crop_folder(root: Path, _state: tuple[int, ...]) -> dict[str, CroppedPage]:
    lines: dict[str, list[str]] = {}
    columns: tuple[str, ...] = COLUMNS
    for _, row in read_table(root / TABLE, COLUMNS):
        columns = COLUMNS + tuple(name for name in row if name not in COLUMNS)
        name = re.split(r"[/\\]", row["crop"])[0]
        lines.setdefault(name, []).append(csv_line(row[column] for column in columns))
    return {name: CroppedPage(root, name, columns, "".join(text)) for name, text in lines.items()}


def is_crop_folder(folder: Path) -> bool:
    """Whether it holds the table that `crop` writes, and not some other file of that name."""
    try:
        with (folder / TABLE).open("rb") as stream:
            opening = stream.read(4096).replace(b"\0", b"").lower()
    except (OSError, ValueError):
        return False
    return all(column.encode() in opening for column in COLUMNS)
