"""An index on disk: an SQLite database with a row for each page. docs/formats.md describes it.

Each page is written in a transaction of its own, so a run that is killed loses only the page in hand.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from ..choices import ReadingOptions
from ..errors import InputError
from ..results import Origin, Problem
from .files import replacing

SUFFIX = ".index"
FORMAT = 1

_APPLICATION_ID = int.from_bytes(b"Scrb")
_TABLES = (
    "CREATE TABLE pages (id INTEGER PRIMARY KEY, entry TEXT NOT NULL, signature BLOB)",
    "CREATE TABLE drawers (number INTEGER PRIMARY KEY, cards BLOB NOT NULL)",
)

_SKETCH_WORDS = 80
CARD = np.dtype(
    [("id", "<u8"), ("models", "<u8"), ("manuscript", "<u8"), ("pixels", "<u8"), ("sketch", "<u8", _SKETCH_WORDS)]
)
"""All that a search reads of every page: its id, the `key_of` three things about it, and its sketch.

A page that failed has a card of zeros. Cards are stored in drawers, by id, so that they take few reads of the disk.
"""
_CARDS_IN_A_DRAWER = 64
_BLOCK_BYTES = 2048
"""Half of SQLite's usual, so that less is wasted at the end of each row."""
_BUSY_SECONDS = 60
"""How long a reader waits for a page to be written, and a writer for a search to finish reading."""


class Entry(Struct, kw_only=True, omit_defaults=True):
    """What an index knows of a page, apart from its writing. A page that failed has an `error`.

    `input` is a hash of what it was read from, and is empty while it may have to be read again. `models` is a hash
    of the shipped models that described it. `folder` is where the index was then, to follow the image if both move.
    """

    origin: Origin
    label: str | None = None
    manuscript: str
    """Its label, or else the path of its file or folder."""
    writing: ReadingOptions = ReadingOptions()
    input: str
    models: str
    folder: str = ""
    error: Problem | None = None
    warnings: list[str] = []


class Row(NamedTuple):
    """A page as it is stored. One that failed has no `signature` and no `sketch`."""

    entry: Entry
    signature: bytes | None = None
    sketch: bytes | None = None


def key_of(text: str | None) -> int:
    """A hash of 64 bits, which stands for this text on a card."""
    return int.from_bytes(hashlib.blake2b(repr(text).encode(), digest_size=8).digest())


def _card(page_id: int, row: Row) -> bytes:
    if row.sketch is None:
        return bytes(CARD.itemsize)
    keys = map(key_of, (row.entry.models, row.entry.manuscript, row.entry.origin.pixels_sha256))
    return np.array((page_id, *keys, np.frombuffer(row.sketch, "<u8")), CARD).tobytes()


def names_an_index(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(SUFFIX) and not os.path.isdir(path)


def _encoded(entry: Entry) -> str:
    """Python's own JSON is used both ways, since it keeps a file's name that is not valid Unicode."""
    return json.dumps(msgspec.to_builtins(entry), separators=(",", ":"))


class IndexFile:
    """An open index. Pages are known by their ids, which rise in the order in which they were first added."""

    def __init__(self, file: Path, connection: sqlite3.Connection) -> None:
        self.file = file
        self._folder = os.path.abspath(file.parent)
        self._connection = connection

    def _followed(self, path: str | None, old_folder: str) -> str | None:
        """Where a file is now: as far from the index as it was, if it is there, and else where it was."""
        if path is None or not os.path.isabs(path):
            return path
        moved = os.path.normpath(os.path.join(self._folder, os.path.relpath(path, old_folder)))
        return moved if os.path.exists(moved) else path

    def _entry(self, stored: str) -> Entry:
        try:
            entry = msgspec.convert(json.loads(stored), Entry)
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise damaged(self.file, error) from error
        if entry.folder != self._folder:
            origin = entry.origin
            origin.path = self._followed(origin.path, entry.folder) or origin.path
            origin.image, origin.layout = (self._followed(path, entry.folder) for path in (origin.image, origin.layout))
        return entry

    def entries(self) -> Iterator[tuple[int, Entry]]:
        """Each page's id and entry."""
        for page_id, stored in self._connection.execute("SELECT id, entry FROM pages ORDER BY id").fetchall():
            yield page_id, self._entry(stored)

    def _drawer(self, number: int) -> bytes:
        stored = self._connection.execute("SELECT cards FROM drawers WHERE number = ?", [number]).fetchone()
        return b"" if stored is None else bytes(stored[0])

    def row(self, page_id: int) -> Row:
        query = "SELECT entry, signature FROM pages WHERE id = ?"
        entry, signature = self._connection.execute(query, [page_id]).fetchone()
        if signature is None:
            return Row(self._entry(entry))
        drawer, place = divmod(page_id - 1, _CARDS_IN_A_DRAWER)
        card = np.frombuffer(self._drawer(drawer), CARD, count=1, offset=place * CARD.itemsize)
        return Row(self._entry(entry), signature, card["sketch"].tobytes())

    def cards(self) -> np.ndarray:
        """The CARD of each page that did not fail, in the order of their ids."""
        stored = bytearray()
        for (drawer,) in self._connection.execute("SELECT cards FROM drawers ORDER BY number"):
            stored += drawer
        cards = np.frombuffer(stored, CARD)
        filled = np.flatnonzero(cards["id"])
        # Mostly only the end of the last drawer is empty, and then nothing need be copied.
        return cards[: len(filled)] if cards["id"][: len(filled)].all() else cards[filled]

    def _file_card(self, page_id: int, card: bytes) -> None:
        number, place = divmod(page_id - 1, _CARDS_IN_A_DRAWER)
        # A drawer is made at its full size, so that it lies in one piece. The first grows, to keep a small index small.
        room = _CARDS_IN_A_DRAWER if number else place + 1
        cards = bytearray(self._drawer(number).ljust(room * CARD.itemsize, b"\0"))
        cards[place * CARD.itemsize : (place + 1) * CARD.itemsize] = card
        query = "INSERT INTO drawers VALUES (?, ?) ON CONFLICT (number) DO UPDATE SET cards = excluded.cards"
        self._connection.execute(query, [number, cards])

    def put(self, row: Row, page_id: int | None = None) -> int:
        """Store a page, in place of the one with this id or else after all the others. Returns its id."""
        entry = _encoded(msgspec.structs.replace(row.entry, folder=self._folder))
        with self._connection as connection:
            page_id = connection.execute(
                "REPLACE INTO pages VALUES (?, ?, ?)", [page_id, entry, row.signature]
            ).lastrowid
            assert page_id is not None
            self._file_card(page_id, _card(page_id, row))
        return page_id

    def remove(self, page_ids: list[int]) -> None:
        with self._connection as connection:
            for page_id in page_ids:
                connection.execute("DELETE FROM pages WHERE id = ?", [page_id])
                self._file_card(page_id, bytes(CARD.itemsize))


def _connect(file: Path) -> sqlite3.Connection:
    # Even a reader may have to write, to undo a page that a killed run left half stored. A read-only file still opens.
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS)


def _format_of(connection: sqlite3.Connection) -> int | None:
    """The format of an index, or None for any other database."""
    (application_id,), (format_number,) = (
        connection.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
    )
    return format_number if application_id == _APPLICATION_ID else None


def is_index(file: Path) -> bool:
    """Whether this is an index of scribe's, of any format."""
    try:
        with closing(_connect(file)) as connection:
            return _format_of(connection) is not None
    except sqlite3.Error:
        return False


def create_index(file: Path) -> None:
    """Replace whatever is there by an index of no pages."""
    with replacing(file) as scratch:
        scratch.touch()
        with closing(_connect(scratch)) as connection:
            settings = {"page_size": _BLOCK_BYTES, "application_id": _APPLICATION_ID, "user_version": FORMAT}
            pragmas = [f"PRAGMA {name} = {value}" for name, value in settings.items()]
            connection.executescript(";".join([*pragmas, *_TABLES]))


def _check_format(file: Path, connection: sqlite3.Connection) -> None:
    format_number = _format_of(connection)
    if format_number is not None and format_number > FORMAT:
        raise InputError(f"{file} was made by a later release of scribe. Upgrade scribe to open it.", "bad_index")
    # An index may be someone else's file. With exactly these tables, it has no view or trigger that could run.
    schema = tuple(sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master"))
    if format_number is None or schema != _TABLES:
        raise InputError(f"{file} is not an index that scribe made.", "bad_index")


def damaged(file: Path, cause: object) -> InputError:
    return InputError(f"{file} cannot be used as an index: {cause}. If it is damaged, make a new one.", "bad_index")


@contextmanager
def open_index(file: Path) -> Iterator[IndexFile]:
    """Any fault of the file, during the block too, is an InputError."""
    if not file.is_file():
        raise InputError(f"{file} does not exist.", "not_found")
    try:
        with closing(_connect(file)) as connection:
            _check_format(file, connection)
            yield IndexFile(file, connection)
    except sqlite3.Error as error:
        raise damaged(file, error) from error


def check_index(file: Path) -> None:
    """Raise InputError unless this is an index that can be opened."""
    with open_index(file):
        pass
