"""`scores.csv`: one row a character, with its probability for each hand."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from .tables import read_table

PLACE = ("line", "word", "character")
BOX = ("x1", "y1", "x2", "y2")
_SUM_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class PageRows:
    """The rows of one page in reading order. `p` is characters x `hands`."""

    path: str
    page: int
    hands: tuple[str, ...]
    place: np.ndarray
    p: np.ndarray
    weight: np.ndarray
    file: Path
    rows: list[tuple[int, dict[str, str]]]

    def numbers(self, names: list[str]) -> np.ndarray | None:
        """Characters x names, NaN for an empty cell; None if the table lacks one of these columns."""
        return _numbers(self.file, self.rows, names) if set(names) <= set(self.rows[0][1]) else None

    def texts(self, name: str) -> np.ndarray:
        return np.array([row.get(name) or None for _, row in self.rows], object)


def _numbers(file: Path, rows: list[tuple[int, dict[str, str]]], names: list[str], empty: str = "nan") -> np.ndarray:
    def number(line: int, name: str, cell: str) -> float:
        try:
            # No value here reaches the thousands with a fraction, so a comma is a decimal comma.
            return float(cell.rstrip("% ").replace(",", ".") or empty) / (100 if cell.endswith("%") else 1)
        except ValueError as error:
            raise InputError(f'{file}, line {line}: {name} is "{cell}", which is not a number.', "bad_table") from error

    return np.array([[number(line, name, row.get(name, "")) for name in names] for line, row in rows])


def _require(file: Path, rows: list[tuple[int, dict[str, str]]], sound: np.ndarray, rule: str) -> None:
    if not sound.all():
        raise InputError(f"{file}, line {rows[int(sound.argmin())][0]}: {rule}.", "bad_table")


def _whole(numbers: np.ndarray) -> np.ndarray:
    return ((numbers >= 1) & (numbers < 1e9) & (numbers == np.floor(numbers))).all(1)


def read_scores(file: Path) -> Iterator[PageRows]:
    pages: dict[tuple[str, int], list[tuple[int, dict[str, str]]]] = {}
    for line, row in read_table(file, ["path", *PLACE]):
        number = _numbers(file, [(line, row)], ["page"], empty="1")
        _require(file, [(line, row)], _whole(number), "page must be a whole number from 1")
        pages.setdefault((row["path"], int(number[0, 0])), []).append((line, row))
    if not pages:
        raise InputError(f"{file} has no rows of scores.", "bad_table")
    for (path, page), rows in pages.items():
        columns = [name for name in rows[0][1] if name.startswith("p_")]
        if len(columns) < 2:
            raise InputError(f"{file} needs a column p_NAME for each of at least two hands.", "bad_table")
        place, p = _numbers(file, rows, list(PLACE)), _numbers(file, rows, columns)
        weight = _numbers(file, rows, ["weight"], empty="1")[:, 0]
        _require(file, rows, _whole(place), "line, word and character must be whole numbers from 1")
        _require(file, rows, np.asarray(((p >= 0) & (p <= 1)).all(1)), "probabilities must lie between 0 and 1")
        _require(
            file, rows, np.isclose(p.sum(1), 1, atol=_SUM_TOLERANCE), "the probabilities of the hands must sum to 1"
        )
        _require(file, rows, (weight >= 0) & np.isfinite(weight), "weight must be a number, 0 or more")
        order = np.lexsort(place.T[::-1])
        rows = [rows[n] for n in order]
        _require(file, rows, np.r_[True, np.diff(place[order], axis=0).any(1)], "this character is listed twice")
        hands = tuple(name[2:] for name in columns)
        yield PageRows(path, page, hands, place[order].astype(int), p[order], weight[order], file, rows)
