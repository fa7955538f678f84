"""The folder that `crop` writes: a PNG a character, and `characters.csv` with all else that scoring needs."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import cast, get_args

import numpy as np
from PIL import Image

from ..errors import InputError
from ..page import Box, Character, Direction, Line, Page, Word
from .images import read_image
from .scores_table import BOX, PLACE
from .sources import locate
from .tables import csv_row, read_table

TABLE = "characters.csv"
_OF_THE_PAGE = ("width", "height", "body", "direction", "joined", "pixels", "label", "image")
COLUMNS = ["path", "page", *PLACE, "letter", *BOX, "crop", "text", "left", "top", *_OF_THE_PAGE]


def safe_name(text: str) -> str:
    """Text as part of a file name that Windows and macOS accept too."""
    name = re.sub(r"[^\w.\-]+", "_", text).strip("._")[:60]
    return name + "_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d|", name) else name


def write_crops(page: Page, root: Path, name: str, image: Path) -> list[str]:
    """Save the crops, dark on white, in `root/name`, and return their rows of the table."""
    (root / name).mkdir(parents=True, exist_ok=True)
    whole = (*page.size, round(page.body, 2), page.direction, int(page.joined), page.digest, page.label, str(image))
    rows = []
    for line, word, c in page.walk():
        crop = f"{name}/l{line.number:03}_w{word.number:02}_c{c.number:02}.png"
        Image.fromarray(255 - c.ink).save(root / crop, compress_level=1)
        place = (page.path, page.number, line.number, word.number, c.number)
        rows.append(csv_row((*place, c.letter, *c.box, crop, word.text, *c.origin, *whole)))
    return rows


def _character(row: dict[str, str], root: Path) -> Character:
    box = cast(Box, tuple(int(row[name]) for name in BOX))
    ink = np.ascontiguousarray(255 - read_image(locate(row["crop"], root)))
    return Character(int(row["character"]), box, ink, (int(row["left"]), int(row["top"])), row["letter"] or None)


def _page(rows: list[dict[str, str]], root: Path) -> Page:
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
    size, direction = (int(first["width"]), int(first["height"])), cast(Direction, first["direction"])
    return Page(
        first["path"], int(first["page"]), size, first["pixels"], direction, float(first["body"].replace(",", ".")),
        tuple(lines), joined=first["joined"] == "1", label=first["label"] or None,
    )  # fmt: skip


def read_crops(root: Path) -> Iterator[tuple[Page, str]]:
    """The pages of a crop folder with their image files, less the characters whose PNG has been deleted."""
    pages: dict[tuple[str, str], list[dict[str, str]]] = {}
    for _, row in read_table(root / TABLE, COLUMNS):
        if locate(row["crop"], root).is_file():
            pages.setdefault((row["path"], row["page"]), []).append(row)
    if not pages:
        raise InputError(f"{root} holds no character crops.", "no_writing")
    for rows in pages.values():
        try:
            yield _page(rows, root), rows[0]["image"]
        except ValueError as error:
            raise InputError(f"{root / TABLE} has a damaged row: {error}.", "bad_table") from error
