"""A stream of records as text, JSON, JSON Lines or CSV."""

import json
import re
from collections.abc import Iterable, Iterator

import msgspec

from ..choices import Format
from ..formats import checksums
from ..formats.tables import BOM, csv_row
from ..results import Record
from . import spreadsheet, terminal

# JSON leaves these as they are, and a terminal obeys them.
_UNESCAPED_CONTROL = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def _json(found: Record) -> str:
    try:
        text = msgspec.json.encode(found).decode()
    except UnicodeEncodeError:  # a file name that is not valid Unicode
        return json.dumps(found, separators=(",", ":"))
    return _UNESCAPED_CONTROL.sub(lambda sign: f"\\u{ord(sign[0]):04x}", text)


def _array(records: Iterable[Record]) -> Iterator[str]:
    opening = "["
    try:
        for each in records:
            yield f"{opening}\n{_json(each)}"
            opening = ","
    except KeyboardInterrupt:  # what was finished is still an array
        yield "[]\n" if opening == "[" else "\n]\n"
        raise
    yield "[]\n" if opening == "[" else "\n]\n"


def csv_header(kind: str) -> str:
    return BOM + csv_row([*spreadsheet.COLUMNS[kind], checksums.COLUMN])


def render(
    records: Iterable[Record], form: Format, kind: str, many: bool, header: bool = True, on_screen: bool = False
) -> Iterator[str]:
    """`on_screen` is output that may reach a terminal, where the control characters in a CSV's cells are spelt out."""
    if form == "text":
        yield from terminal.render(records, many)
    elif form == "jsonl":
        yield from (_json(each) + "\n" for each in records)
    elif form == "json":
        yield from _array(records)
    else:
        yield csv_header(kind) * header
        for each in records:
            rows = spreadsheet.rows(each, kind)
            if on_screen:
                rows = ([terminal.printable(c) if isinstance(c, str) else c for c in row] for row in rows)
            yield "".join(map(checksums.checked_row, rows))
