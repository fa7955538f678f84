"""CSV as spreadsheets save it, and as they open it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..limits import TABLE_BYTES
from .files import read_text

BOM = "\ufeff"
_HEADER_WITHIN = 20  # rows
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _heading(cell: str) -> str:
    """Headings are read in any case, but for a scribe's name after `p_` and the like."""
    prefix, bar, name = unicodedata.normalize("NFC", cell).strip().partition("_")
    return prefix.lower() + bar + name


def read_table(file: Path, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    return parse_table(read_text(file, TABLE_BYTES), file, required)


def parse_table(text: str, file: Path, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. The header is the first row, in any dialect, that names `required`."""
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            for cells, _ in zip(reader, range(_HEADER_WITHIN), strict=False):
                header = [_heading(cell) for cell in cells]
                if set(required) <= set(header):
                    yield from _rows(file, reader, header)
                    return
    except csv.Error as error:
        raise InputError(f"{file} is not a valid CSV file: {error}.", "bad_table") from error
    raise InputError(f"{file} needs a header row with the columns {', '.join(required)}.", "bad_table")


def _rows(file: Path, reader: Iterator[list[str]], header: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{file} has two columns named {min(repeated)}.", "bad_table")
    for row in reader:
        line: int = reader.line_num  # type: ignore[attr-defined]
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise InputError(
                f"{file}, line {line}: more cells than columns. Put quotes round text with a comma.", "bad_table"
            )
        if any(cells) and not (cells[0].lower() == header[0] and [_heading(cell) for cell in cells] == header):
            values = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in cells]
            yield line, dict.fromkeys(header, "") | dict(zip(header, values, strict=False))


def csv_row(cells: Iterable[object]) -> str:
    """One line of CSV. Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes."""
    stream = io.StringIO()
    csv.writer(stream).writerow("'" + c if isinstance(c, str) and _FORMULA.match(c) else c for c in cells)
    return stream.getvalue()
