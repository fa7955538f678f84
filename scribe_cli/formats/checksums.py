"""Checksums that scribe leaves in what it writes, by which it later tells its own work from the user's."""

import csv
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence

from .tables import cell_text, csv_line

COLUMN = "check"
"""The heading of a table's last column, which holds the checksums."""
HTML_COMMENT = "<!-- {} -->"
"""The `form` of a closing line in HTML."""

# This many hexadecimal digits of SHA-256 are kept. They need only show an edit, and do not guard against forgery.
_DIGITS = 10
_CLOSING_LINE = re.compile(r"Written by scribe \(check ([0-9a-f]+)\)\.")


def checksum(content: bytes | str) -> str:
    """A short hash of some bytes, or of text as UTF-8."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:_DIGITS]


def _closing_line(text: str, form: str) -> str:
    return form.format(f"Written by scribe (check {checksum(text)}).") + "\n"


def with_closing_line(text: str, form: str = "{}") -> str:
    """The text, then a line with its checksum. `form` can make that line a comment."""
    return text + "\n" + _closing_line(text, form)


def has_closing_line(text: str) -> bool:
    """Whether the text holds a line such as `with_closing_line` adds, be its checksum right or wrong."""
    return bool(_CLOSING_LINE.search(text))


def text_is_unchanged(text: str, form: str = "{}") -> bool:
    """Whether the text is exactly as `with_closing_line` gave it."""
    before_last_line, _, _ = text.removesuffix("\n").rpartition("\n")
    return text == with_closing_line(before_last_line, form)


def checked_row(cells: Iterable[object]) -> str:
    """A line of CSV that ends in its own checksum, for a table that grows row by row."""
    texts = [cell_text(cell) for cell in cells]
    return csv_line([*texts, checksum(csv_line(texts))])


def checked_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Lines of CSV that all end in the checksum of the whole, so that a deleted or moved row shows too."""
    texts = [[cell_text(cell) for cell in row] for row in rows]
    whole = checksum("".join(map(csv_line, texts)))
    yield csv_line([*header, COLUMN])
    yield from (csv_line([*row, whole]) for row in texts)


def rows_are_unchanged(rows: list[list[str]]) -> bool:
    """Whether rows, as `csv.reader` gives them, are as `checked_row` or `checked_table` wrote them."""
    try:
        lines = [csv_line(row[:-1]) for row in rows]
        checks = [row[-1] for row in rows]
    except (IndexError, csv.Error):
        return False
    return checks == [checksum(line) for line in lines] or set(checks) == {checksum("".join(lines))}
