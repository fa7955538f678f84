"""The folder that `crop` writes: a PNG for each character, and `characters.csv` with all else that scoring needs.

For a page called `leaf`, the folder holds `leaf/` with its crops, `leaf.xml`, `leaf.overlay.png`, and its image or a
link to it. This module reads such a folder and writes one page's crops. `crop_folder` adds pages to it safely.
"""

import csv
import io
import re
from collections.abc import Mapping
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
from .files import FileVersion, file_version
from .images import read_image
from .ledger import PageLedger, file_checksum, read_ledger
from .paths import locate
from .scores_table import BOX, PLACE
from .tables import Row, csv_line, read_table

TABLE = "characters.csv"
OVERLAY = ".overlay.png"
SHEETS = "letters"
"""The folder of contact sheets, one for each letter."""

# These are the same in every row of a page. `body` is its letter height, and `pixels` the hash of its image.
_PAGE_COLUMNS = ("width", "height", "body", "direction", "joined", "pixels", "label", "image")
COLUMNS = ("path", "page", *PLACE, "letter", *BOX, "crop", "text", "left", "top", *_PAGE_COLUMNS)
"""The headings of the table. `text` is the character's word, and `left` and `top` are its corner in its strip."""

# A name is cut to this many characters. At four bytes each, they leave room for an ending in a file name's 255 bytes.
_LONGEST_NAME = 60
# Windows keeps these names for devices. The last alternative is the empty name.
_FORBIDDEN_NAME = re.compile(r"con|prn|aux|nul|com\d|lpt\d|", re.IGNORECASE)
# The table's headings are looked for within this many bytes of its start.
_HEADER_BYTES = 4096


def safe_name(text: str) -> str:
    """Text as part of a file name that Windows and macOS accept too."""
    name = re.sub(r"[^\w.\-]+", "_", text).strip("._")[:_LONGEST_NAME]
    return name + "_" if _FORBIDDEN_NAME.fullmatch(name) else name


@dataclass(frozen=True)
class CroppedPage:
    """One page of a crop folder.

    Attributes:
        root: The crop folder.
        name: The page's name there. Its crops are in `root/name`, and its layout is `root/name.xml`.
        columns: `COLUMNS`, and after them any that the user has added.
        text: Its rows as CSV. They are parsed only when needed, since a manuscript has hundreds of thousands.
    """

    root: Path
    name: str
    columns: tuple[str, ...]
    text: str

    @property
    def xml(self) -> Path:
        return self.root / f"{self.name}.xml"

    def rows(self) -> list[Row]:
        """The page's rows in the table's order, whether or not their crops still exist."""
        return list(csv.DictReader(io.StringIO(self.text, newline=""), self.columns))

    def first_row(self) -> Row:
        """The first row alone, which is enough for the columns that describe the whole page."""
        return next(csv.DictReader(io.StringIO(self.text, newline=""), self.columns))

    def rows_checksum(self) -> str:
        """A checksum of the cells that are filled in, so that a column added for other pages changes nothing."""
        cells = [[cell.strip() for cell in row.values() if cell.strip()] for row in self.rows()]
        return checksum("".join(map(csv_line, cells)))

    def ledger(self) -> PageLedger | None:
        """The record of what `crop` wrote for this page. None if it is missing or damaged."""
        return read_ledger(self.root, self.name)

    def kept_rows(self) -> list[Row]:
        """The rows whose PNG has not been deleted."""
        return [row for row in self.rows() if locate(row["crop"], self.root).is_file()]

    def dropped(self) -> list[Box]:
        """The boxes of the characters that the user has deleted, as a PNG or as a row."""
        ledger = self.ledger()
        kept = {row["crop"] for row in self.kept_rows()}
        if ledger:
            return [box for crop, box in ledger.boxes.items() if crop not in kept] + ledger.dropped
        # Without a ledger, a deleted row leaves no trace, and only a deleted PNG shows.
        boxes = {row["crop"]: _box(row, self.root) for row in self.rows()}
        return [box for crop, box in boxes.items() if crop not in kept]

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


def page_number(row: Row) -> int:
    """The number of a row's page in its file, or 1 if that cell does not hold a number."""
    return int(row["page"]) if row["page"].isdecimal() else 1


def write_crops(page: Page, root: Path, name: str, image: Path) -> CroppedPage:
    """Save a page's crops, dark on white, in `root/name`, and return its rows. `image` is what it was cut from."""
    (root / name).mkdir(parents=True, exist_ok=True)
    width, height = page.size
    page_cells = {
        "path": page.path,
        "page": page.number,
        "width": width,
        "height": height,
        # This is written as a spreadsheet would save it, so that saving the table is not taken for an edit.
        "body": f"{round(page.letter_height, 2):g}",
        "direction": page.script.direction,
        "joined": int(page.script.joined),
        "pixels": page.pixels_sha256,
        "label": page.label,
        "image": image,
    }
    csv_lines = []
    for line, word, character in page.walk():
        crop = f"{name}/l{line.number:03}_w{word.number:02}_c{character.number:02}.png"
        Image.fromarray(255 - character.ink).save(root / crop, compress_level=1)
        left, top = character.origin
        cells = {
            **page_cells,
            "line": line.number,
            "word": word.number,
            "character": character.number,
            "letter": character.letter,
            **dict(zip(BOX, character.box, strict=True)),
            "crop": crop,
            "text": word.text,
            "left": left,
            "top": top,
        }
        csv_lines.append(csv_line("" if cells[column] is None else str(cells[column]) for column in COLUMNS))
    return CroppedPage(root, name, COLUMNS, "".join(csv_lines))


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
    return Character(
        number=int(row["character"]), box=_box(row, root), ink=ink, origin=origin, letter=row["letter"] or None
    )


def _word(number: int, rows: list[Row], root: Path) -> Word:
    return Word(number, characters=tuple(_character(row, root) for row in rows), text=rows[0]["text"] or None)


def _page(rows: list[Row], root: Path) -> Page:
    """The page that these rows describe, in whatever order they come. Raises ValueError for a damaged cell."""
    rows = sorted(rows, key=lambda row: [int(row[name]) for name in PLACE])
    lines = []
    for line_number, line_rows in groupby(rows, key=lambda row: int(row["line"])):
        rows_by_word = groupby(line_rows, key=lambda row: int(row["word"]))
        words = tuple(_word(number, list(word_rows), root) for number, word_rows in rows_by_word)
        lines.append(Line(line_number, words))
    first = rows[0]
    if first["direction"] not in get_args(Direction):
        raise ValueError(f"{first['direction']!r} is not a direction")
    return Page(
        path=first["path"],
        number=int(first["page"]),
        size=(int(first["width"]), int(first["height"])),
        pixels_sha256=first["pixels"],
        script=Script(cast(Direction, first["direction"]), joined=first["joined"] == "1"),
        letter_height=float(first["body"].replace(",", ".")),
        lines=tuple(lines),
        label=first["label"] or None,
    )


def read_crop_folder(root: Path) -> Mapping[str, CroppedPage]:
    """The pages that `characters.csv` lists, by name, in its order. The table is read again only if it changes."""
    try:
        version = file_version(root / TABLE)
    except OSError as error:
        raise InputError(
            f"{root} has no {TABLE}, so it is not a folder that scribe crop wrote.", "not_found"
        ) from error
    return _read_crop_folder(root.absolute(), version)


@lru_cache(maxsize=8)  # Each XML file in a folder asks for its own page, and a list may mix several folders.
def _read_crop_folder(root: Path, _version: FileVersion) -> dict[str, CroppedPage]:
    csv_lines_of_page: dict[str, list[str]] = {}
    columns: tuple[str, ...] = COLUMNS
    for _, row in read_table(root / TABLE, COLUMNS):
        columns = COLUMNS + tuple(heading for heading in row if heading not in COLUMNS)
        # A page's name is that of the folder in which its crops lie.
        name = re.split(r"[/\\]", row["crop"])[0]
        csv_lines_of_page.setdefault(name, []).append(csv_line(row[column] for column in columns))
    return {name: CroppedPage(root, name, columns, "".join(lines)) for name, lines in csv_lines_of_page.items()}


def is_crop_folder(folder: Path) -> bool:
    """Whether a folder holds the table that `crop` writes, and not some other file of that name."""
    try:
        with (folder / TABLE).open("rb") as stream:
            # Without its zero bytes, a header that was saved as UTF-16 reads as ASCII.
            opening = stream.read(_HEADER_BYTES).replace(b"\0", b"").lower()
    except (OSError, ValueError):
        return False
    return all(column.encode() in opening for column in COLUMNS)
