"""Tables as spreadsheets save them, and CSV as spreadsheets open it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError
from ..limits import TABLE_BYTES
from . import workbooks
from .files import read_text

BOM = "\ufeff"
SUFFIXES = (".csv", ".tsv", *workbooks.SUFFIXES)
Row = dict[str, str]
NumberedCells = tuple[int, list[str]]

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20  # rows, which leaves room for a title and some notes
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


_NO_SCRIBE_FOLLOWS = ("letter",)  # as in `letter_height`


def _heading(cell: str) -> str:
    """Headings are read in any case, but for a scribe's name after `p_` and the like."""
    prefix, bar, name = unicodedata.normalize("NFC", cell).strip().partition("_")
    return prefix.lower() + bar + (name.lower() if prefix.lower() in _NO_SCRIBE_FOLLOWS else name)


def _find_header(rows: Iterator[NumberedCells], required: Sequence[str]) -> list[str] | None:
    """The first row that names all the `required` columns. The rows up to it are used up."""
    for _, cells in islice(rows, _HEADER_WITHIN):
        header = [_heading(cell) for cell in cells]
        if set(required) <= set(header):
            return header
    return None


def _no_header(file: Path, required: Sequence[str]) -> InputError:
    return InputError(f"{file} needs a header row with the columns {', '.join(required)}.", "bad_table")


def read_table(file: Path, required: Sequence[str]) -> Iterator[tuple[int, Row]]:
    """Each row of a CSV or a workbook with its line number, as text under its headings."""
    if file.suffix.lower() in workbooks.SUFFIXES:
        return _workbook_table(file, required)
    return parse_table(read_text(file, TABLE_BYTES), file, required)


def _workbook_table(file: Path, required: Sequence[str]) -> Iterator[tuple[int, Row]]:
    tables = {}
    for name, cells in workbooks.visible_sheets(file):
        rows = enumerate(cells, 1)
        if header := _find_header(rows, required):
            tables[name] = list(_rows(file, rows, header))
    if not tables:
        raise _no_header(file, required)
    tables = {name: found for name, found in tables.items() if found}
    if len(tables) > 1:
        raise InputError(
            f"{file} has such a list on more than one sheet: {', '.join(tables)}. Hide or delete all but one.",
            "bad_table",
        )
    return chain(*tables.values())


def parse_table(text: str, file: Path, required: Sequence[str]) -> Iterator[tuple[int, Row]]:
    """The rows of CSV text, in whichever dialect gives a header that names the `required` columns."""
    try:
        for delimiter in _DELIMITERS:
            rows = _csv_cells(text, delimiter)
            if header := _find_header(rows, required):
                yield from _rows(file, rows, header)
                return
    except csv.Error as error:
        raise InputError(f"{file} is not a valid CSV file: {error}.", "bad_table") from error
    raise _no_header(file, required)


def _csv_cells(text: str, delimiter: str) -> Iterator[NumberedCells]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


def _rows(file: Path, rows: Iterator[NumberedCells], header: list[str]) -> Iterator[tuple[int, Row]]:
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{file} has two columns named {min(repeated)}.", "bad_table")
    for line, row in rows:
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: more cells than columns. Put quotes round text with a comma.", "bad_table"
            )
        if not any(cells):
            continue
        repeats_header = _heading(cells[0].lstrip(BOM)) == header[0] and list(map(_heading, cells[1:])) == header[1:]
        if not repeats_header:
            values = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
            yield line, dict.fromkeys(header, "") | dict(zip(header, values, strict=False))


def cell_text(cell: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes."""
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return "" if cell is None else str(cell)


def csv_line(texts: Iterable[str]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerow(texts)
    return stream.getvalue()


def csv_row(cells: Iterable[object]) -> str:
    """One line of CSV, in which all text stays text."""
    return csv_line(map(cell_text, cells))
