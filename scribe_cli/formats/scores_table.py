"""Read `scores.csv`, which has one row for each character, with its probability for each hand.

The table may come from another program or have been through a spreadsheet, so every number in it is checked.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from .tables import NumberedRow, read_table

PLACE = ("line", "word", "character")
"""The columns that place a character on its page, each counted from 1."""
BOX = ("x1", "y1", "x2", "y2")
"""The columns of a character's box, in pixels of the image."""

_PROBABILITY_PREFIX = "p_"
# A row's probabilities may miss a sum of 1 by this much, since they may have been rounded.
_SUM_TOLERANCE = 0.02
# The number of a page, line, word or character must be below this, so that it fits an integer of 32 bits.
_COUNT_LIMIT = 1e9


@dataclass(frozen=True, eq=False)
class PageScoreRows:
    """The rows of one page of a score table. All the arrays are in reading order.

    Attributes:
        path: The page's file, as the table names it.
        page: Its number in that file, from 1.
        hands: The names that follow `p_` in the headings.
        place: (characters, 3), the numbers of each character's line, its word and itself.
        p: (characters, hands), the probabilities.
        weight: (characters,), each character's weight in a weighted vote. It is 1 where the table gives none.
        file: The table, for messages.
        rows: The rows themselves, from which any other column is read.
    """

    path: str
    page: int
    hands: tuple[str, ...]
    place: np.ndarray
    p: np.ndarray
    weight: np.ndarray
    file: Path
    rows: list[NumberedRow]

    def numbers(self, names: list[str]) -> np.ndarray | None:
        """These columns as (characters, names), with NaN for an empty cell. None if the table lacks one of them."""
        headings = self.rows[0].cells.keys()
        return _numbers(self.file, self.rows, names) if set(names) <= headings else None

    def texts(self, name: str) -> np.ndarray:
        """One column as (characters,) of text, with None for an empty cell, or throughout if the table lacks it."""
        return np.array([row.cells.get(name) or None for row in self.rows], object)


def read_scores(file: Path) -> Iterator[PageScoreRows]:
    """The rows of each page, in the order in which the pages first appear. Raises InputError at the first bad row."""
    rows_of_page: dict[tuple[str, int], list[NumberedRow]] = {}
    for row in read_table(file, ["path", *PLACE]):
        page_number = _numbers(file, [row], ["page"], empty="1")
        _require(file, [row], _are_counts(page_number), "page must be a whole number from 1")
        rows_of_page.setdefault((row.cells["path"], int(page_number.item())), []).append(row)
    if not rows_of_page:
        raise InputError(f"{file} has no rows of scores.", "bad_table")
    for (path, page), rows in rows_of_page.items():
        yield _checked_page(file, path, page, rows)


def _checked_page(file: Path, path: str, page: int, rows: list[NumberedRow]) -> PageScoreRows:
    """One page's rows as numbers, checked and put in reading order."""
    hand_columns = [name for name in rows[0].cells if name.startswith(_PROBABILITY_PREFIX)]
    if len(hand_columns) < 2:
        raise InputError(f"{file} needs a column p_NAME for each of at least two hands.", "bad_table")
    place = _numbers(file, rows, PLACE)
    p = _numbers(file, rows, hand_columns)
    weight = _numbers(file, rows, ["weight"], empty="1").ravel()

    _require(file, rows, _are_counts(place), "line, word and character must be whole numbers from 1")
    _require(file, rows, np.asarray(((p >= 0) & (p <= 1)).all(1)), "probabilities must lie between 0 and 1")
    _require(file, rows, np.isclose(p.sum(1), 1, atol=_SUM_TOLERANCE), "the probabilities of the hands must sum to 1")
    _require(file, rows, (weight >= 0) & np.isfinite(weight), "weight must be a number, 0 or more")

    line, word, character = place.T
    order = np.lexsort((character, word, line))
    sorted_rows = [rows[index] for index in order]
    differs_from_previous = np.r_[True, np.diff(place[order], axis=0).any(1)]
    _require(file, sorted_rows, differs_from_previous, "this character is listed twice")
    return PageScoreRows(
        path=path,
        page=page,
        hands=tuple(name.removeprefix(_PROBABILITY_PREFIX) for name in hand_columns),
        place=place[order].astype(int),
        p=p[order],
        weight=weight[order],
        file=file,
        rows=sorted_rows,
    )


def _numbers(file: Path, rows: list[NumberedRow], names: Sequence[str], empty: str = "nan") -> np.ndarray:
    """The named columns as (rows, names) of floats. A cell that is empty or absent is read as `empty`."""

    def number(line: int, name: str, cell: str) -> float:
        try:
            # No value here reaches the thousands with a fraction, so a comma is a decimal comma.
            value = float(cell.rstrip("% ").replace(",", ".") or empty)
        except ValueError as error:
            raise InputError(f'{file}, line {line}: {name} is "{cell}", which is not a number.', "bad_table") from error
        return value / 100 if cell.endswith("%") else value

    return np.array([[number(line, name, cells.get(name, "")) for name in names] for line, cells in rows])


def _are_counts(numbers: np.ndarray) -> np.ndarray:
    """For each row of (rows, columns), whether it holds only whole numbers from 1."""
    return ((numbers >= 1) & (numbers < _COUNT_LIMIT) & (numbers == np.floor(numbers))).all(1)


def _require(file: Path, rows: list[NumberedRow], obeys: np.ndarray, rule: str) -> None:
    """Raise InputError, with the `rule`, for the first row that `obeys` marks as false."""
    if not obeys.all():
        raise InputError(f"{file}, line {rows[int(obeys.argmin())].line}: {rule}.", "bad_table")
