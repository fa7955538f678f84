"""A plate: rows of specimens, cut from their photographs at one letter height, each above its page and line.

Nothing is drawn on the writing. A bar beneath a specimen shows which part of it is meant.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from PIL import Image

from ..formats.credits import Citation
from ..page import Box
from ..reading.specimens import Specimen

Kind = Literal["letters", "words", "lines"]

# Lengths are in letter heights.
_MARGIN = 0.3
_LINE_ACROSS_A_PLATE = 44
_PASSAGE_ACROSS_A_PLATE = 64
"""Several lines are printed smaller than one, to show more of each."""
_SHORTEST_LINE = 14
_DEEPEST_WINDOW = 12
_WIDEST_WORD = 14

_PIXELS: dict[Kind, int] = {"letters": 96, "words": 72, "lines": 48}
"""To a letter height. A photograph that has fewer is enlarged smoothly, or its pixels would show as squares."""
_MILLIMETRES: dict[Kind, float] = {"letters": 8, "words": 5.5, "lines": 4.5}
"""The letter height in print, where there is room."""
_DEEPEST_PLATE = 235
_TEXT_WIDTH = 166
_TEXT_DEPTH = 5
"""Millimetres, all three."""
_SIGNS_IN_A_LINE = 110
_LONGEST_NAME = 9
"""A page with a longer name is given a number, which the caption explains."""


class Shown(NamedTuple):
    """A specimen with `marks` of its own: parts of it, each with a text. A `note` stands instead of its source."""

    specimen: Specimen
    marks: Sequence[tuple[Box, str]] | None = None
    note: str | None = None


class Cell(NamedTuple):
    """`text` stands under the specimens. Those that are `in_sequence` run in the direction of their script."""

    specimens: Sequence[Specimen | Shown]
    text: str = ""
    in_sequence: bool = False

    def shown(self) -> list[Shown]:
        return [each if isinstance(each, Shown) else Shown(each) for each in self.specimens]


class Row(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    kind: Kind = "letters"

    def specimens(self) -> Iterator[Specimen]:
        return (shown.specimen for cell in self.cells for shown in cell.shown())


def window(specimen: Specimen, left: float, top: float, width: float, height: float, pixels: int) -> Image.Image:
    """A part of the specimen's picture, from this corner in its pixels, and of this size in letter heights."""
    unit = specimen.letter_height
    size = max(1, round(width * pixels)), max(1, round(height * pixels))
    extent = left, top, left + width * unit, top + height * unit
    return specimen.picture.transform(size, Image.Transform.EXTENT, extent, Image.Resampling.BICUBIC, fillcolor="white")


def _longest_line(row: Row) -> float:
    across = _PASSAGE_ACROSS_A_PLATE if any(each.several_lines for each in row.specimens()) else _LINE_ACROSS_A_PLATE
    return max(across / len(row.cells), _SHORTEST_LINE)


def _frame(specimen: Specimen, row: Row) -> tuple[float, float, float, float]:
    """The corner and size of its window. The letters of a row share a size, so that theirs can be compared."""
    widths, heights = zip(
        *(each.size for each in row.specimens() if bool(each.citation) == bool(specimen.citation)), strict=True
    )
    (x1, y1, x2, y2), unit, (width, height) = specimen.box, specimen.letter_height, specimen.size
    if row.kind == "lines":
        width = min(width, _longest_line(row))
        height = min(height, _DEEPEST_WINDOW)
        # A line that is too long loses its end, and never its beginning.
        left, top = x2 - width * unit if specimen.right_to_left else x1, float(y1)
    else:
        width = min(max(widths) if row.kind == "letters" else width, _WIDEST_WORD)
        height = min(max(heights), _DEEPEST_WINDOW)
        left, top = (x1 + x2 - width * unit) / 2, (y1 + y2 - height * unit) / 2
    return left - _MARGIN * unit, top - _MARGIN * unit, width + 2 * _MARGIN, height + 2 * _MARGIN


def _depth(row: Row) -> float:
    """About how many millimetres a row takes on the page of a report."""
    of_cells = [[shown.specimen.size for shown in cell.shown()] or [(0, 0)] for cell in row.cells]
    if row.kind == "lines":
        depths = [[min(height, _DEEPEST_WINDOW) for _, height in sizes] for sizes in of_cells]
    else:
        depths = [[max(height for sizes in of_cells for _, height in sizes)]]
    unit = _MILLIMETRES[row.kind]
    if row.kind == "lines":
        longest = min(max(width for sizes in of_cells for width, _ in sizes), _longest_line(row))
        unit = min(unit, _TEXT_WIDTH / len(row.cells) / max(longest, 1))
    pictures = max(sum((depth + 2 * _MARGIN) * unit + _TEXT_DEPTH for depth in cell) for cell in depths)
    return pictures + _TEXT_DEPTH * (1 + len(row.heading) // _SIGNS_IN_A_LINE + any(cell.text for cell in row.cells))


def in_pages(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows in runs that each fit a page."""
    runs: list[list[Row]] = []
    for row in rows:
        if not runs or sum(map(_depth, [*runs[-1], row])) > _DEEPEST_PLATE:
            runs.append([])
        runs[-1].append(row)
    return runs


@dataclass(frozen=True)
class Plate:
    """`headings` stand over the columns, if there are any."""

    headings: Sequence[str]
    rows: Sequence[Row]
    _numbers: dict[Citation, int] = field(default_factory=dict, init=False)

    def citations(self) -> list[Citation]:
        cited = (specimen.citation for row in self.rows for specimen in row.specimens())
        return list(dict.fromkeys(filter(None, cited)))

    def _source(self, specimen: Specimen, kind: Kind) -> str:
        citation = specimen.citation
        if citation is None:
            return ""
        within = f"{specimen.counted_in} " if specimen.counted_in else ""
        if kind == "lines":
            return f"{citation.name}, {'from ' if specimen.several_lines else ''}{within}line {specimen.line}"
        name = PurePath(citation.name).stem if " p. " not in citation.name else citation.name
        has_a_namesake = sum(PurePath(other.name).stem == name for other in self.citations()) > 1
        if len(name) > _LONGEST_NAME or has_a_namesake:
            name = f"[{self._numbers.setdefault(citation, len(self._numbers) + 1)}]"
        return f"{name}, {within}l.\N{NO-BREAK SPACE}{specimen.line}"

    def key_to_pages(self) -> str:
        """What the numbers in `block` stand for."""
        pages = "; ".join(f"[{number}] {citation.name}" for citation, number in self._numbers.items())
        return f"Pages: {pages}." if pages else ""

    def _specimen(self, shown: Shown, row: Row, store: Callable[[Image.Image], str]) -> dict[str, Any]:
        specimen = shown.specimen
        left, top, width, height = _frame(specimen, row)
        marks = shown.marks
        if marks is None:
            marks = [(specimen.box, "")] if row.kind != "lines" and specimen.citation else []

        def along(x: int) -> float:
            return min(max((x - left) / (width * specimen.letter_height), 0), 1)

        return {
            "file": store(window(specimen, left, top, width, height, _PIXELS[row.kind])),
            "width": width,
            "marks": [{"from": along(x1), "to": along(x2), "text": text} for (x1, _, x2, _), text in marks],
            "source": self._source(specimen, row.kind) if shown.note is None else shown.note,
        }

    def block(self, store: Callable[[Image.Image], str]) -> dict[str, Any]:
        """Plain data for the templates. `store` keeps a picture and gives its name. Widths are in letter heights."""
        rows = []
        for row in self.rows:
            is_leftward = any(specimen.right_to_left for specimen in row.specimens())
            cells: list[dict[str, Any]] = [
                {
                    "specimens": [self._specimen(shown, row, store) for shown in cell.shown()],
                    "text": cell.text,
                    "rtl": is_leftward and (cell.in_sequence or row.kind == "lines"),
                }
                for cell in row.cells
            ]
            widths = [[specimen["width"] for specimen in cell["specimens"]] or [1] for cell in cells]
            rows.append(
                {
                    "heading": row.heading,
                    "kind": row.kind,
                    "cells": cells,
                    "millimetres": _MILLIMETRES[row.kind],
                    "widest": max(map(max, widths)),
                    "longest": max(map(sum, widths)),
                    "most": max(map(len, widths)),
                }
            )
        return {"headings": list(self.headings), "rows": rows}
