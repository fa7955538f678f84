"""Tables as spreadsheets save them, and CSV as spreadsheets open it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..limits import TABLE_BYTES
from . import workbooks
from .files import read_text

BOM = "\ufeff"
"""The byte order mark, without which Excel does not open a CSV file as UTF-8."""
SUFFIXES = (".csv", ".tsv", *workbooks.SUFFIXES)

Row = dict[str, str]
"""The text of each cell, by its heading."""
_RawRows = Iterator[tuple[int, list[str]]]
"""The line number and the cells of each row, before the header is known."""

_DELIMITERS = ",;\t|"
# The header is looked for in this many rows, which leaves room for a title and some notes above it.
_HEADER_WITHIN_ROWS = 20
# A spreadsheet takes text that starts so for a formula. Apostrophes may come first, so that text which already starts
# with one gets another, and is read back unchanged.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class NumberedRow(NamedTuple):
    """One row of a table: its `line` in the file, from 1, for messages, and its `cells` by their headings."""

    line: int
    cells: Row


def read_table(file: Path, required: Sequence[str]) -> Iterator[NumberedRow]:
    """The rows of a CSV file or a workbook, below the first row that names all the `required` columns."""
    if file.suffix.lower() in workbooks.SUFFIXES:
        return _workbook_table(file, required)
    return parse_table(read_text(file, TABLE_BYTES), file, required)


def parse_table(text: str, file: Path, required: Sequence[str]) -> Iterator[NumberedRow]:
    """The rows of CSV text, split at whichever delimiter gives a header that names the `required` columns."""
    try:
        for delimiter in _DELIMITERS:
            raw_rows = _csv_cells(text, delimiter)
            if header := _find_header(raw_rows, required):
                yield from _rows_under(header, raw_rows, file)
                return
    except csv.Error as error:
        raise InputError(f"{file} is not a valid CSV file: {error}.", "bad_table") from error
    raise _no_header(file, required)


def _csv_cells(text: str, delimiter: str) -> _RawRows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


def _workbook_table(file: Path, required: Sequence[str]) -> Iterator[NumberedRow]:
    """The rows of the one visible sheet that has the `required` columns and some rows under them."""
    rows_of_sheet = {}
    for name, cells in workbooks.visible_sheets(file):
        raw_rows = enumerate(cells, 1)
        if header := _find_header(raw_rows, required):
            rows_of_sheet[name] = list(_rows_under(header, raw_rows, file))
    if not rows_of_sheet:
        raise _no_header(file, required)
    filled_sheets = [name for name, rows in rows_of_sheet.items() if rows]
    if len(filled_sheets) > 1:
        raise InputError(
            f"{file} has such a list on more than one sheet: {', '.join(filled_sheets)}. Hide or delete all but one.",
            "bad_table",
        )
    return chain(*rows_of_sheet.values())


def _find_header(raw_rows: _RawRows, required: Sequence[str]) -> list[str] | None:
    """The first row that names all the `required` columns. The rows up to it are used up."""
    for _, cells in islice(raw_rows, _HEADER_WITHIN_ROWS):
        header = [_heading(cell) for cell in cells]
        if set(required) <= set(header):
            return header
    return None


def _heading(cell: str) -> str:
    """A heading in lower case, so that it may be typed in any case.

    What follows an underscore keeps its case, because it is a scribe's name in `p_NAME`, `misfit_NAME` and the like.
    In `letter_height` it is not.
    """
    heading = unicodedata.normalize("NFC", cell).strip()
    measure, underscore, scribe = heading.partition("_")
    if measure.lower() == "letter":
        return heading.lower()
    return measure.lower() + underscore + scribe


def _no_header(file: Path, required: Sequence[str]) -> InputError:
    return InputError(f"{file} needs a header row with the columns {', '.join(required)}.", "bad_table")


def _rows_under(header: list[str], raw_rows: _RawRows, file: Path) -> Iterator[NumberedRow]:
    """Each row that is not blank, with a cell for every heading."""
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{file} has two columns named {min(repeated)}.", "bad_table")
    for line, raw_cells in raw_rows:
        cells = [cell.strip() for cell in raw_cells]
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: more cells than columns. Put quotes round text with a comma.", "bad_table"
            )
        if any(cells) and not _repeats_header(cells, header):
            # This removes the apostrophe that `cell_text` adds.
            texts = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
            yield NumberedRow(line, dict.fromkeys(header, "") | dict(zip(header, texts, strict=False)))


def _repeats_header(cells: list[str], header: list[str]) -> bool:
    """Whether a row is the header again, as where several files were joined end to end, each with its own BOM."""
    return _heading(cells[0].lstrip(BOM)) == header[0] and [_heading(cell) for cell in cells[1:]] == header[1:]


def cell_text(cell: object) -> str:
    """A value as the text of a cell. Text that looks like a formula gets an apostrophe, which reading removes."""
    if isinstance(cell, str):
        return "'" + cell if _FORMULA.match(cell) else cell
    return "" if cell is None else str(cell)


def csv_line(texts: Iterable[str]) -> str:
    """One line of CSV that holds these texts exactly as they are."""
    stream = io.StringIO()
    csv.writer(stream).writerow(texts)
    return stream.getvalue()


def csv_row(cells: Iterable[object]) -> str:
    """One line of CSV from values of any type, in which no text can be taken for a formula."""
    return csv_line(map(cell_text, cells))
