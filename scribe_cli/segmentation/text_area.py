"""Decide which columns of a page are its text, and the letter height at which each line is cut."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from .averages import usual_height, weighted_median
from .column_zones import FEWEST_LINES_FOR_MARGINS, lines_of_column
from .columns import FULL_COLUMN_WIDTH, ColumnFinder
from .page_reader import ReaderMaps
from .spines import Spine

# Which columns are text.
_WIDTH_QUANTILE = 0.8  # of the widths of its lines: a column's width, which short last lines do not lessen
_NARROW = 0.6  # of the main column's width. Only a narrower column can be cut off or in the margin.
_AT_THE_EDGE = 2  # letter heights. A narrow column whose lines come so near the side of the image is cut off by it.
_SLIGHT = 0.4  # of the main column's writing. A narrow column with less is in the margin.
_FULL_SIZE = 0.91  # of the page's letter height. Smaller writing in a narrow column is a note and no table.

# The height at which a line is cut.
_LEAST_WRITING_FOR_OWN_HEIGHT = 200  # letter heights. A column with less shows its height too poorly.
_COLUMN_OF_OTHER_SIZE = 0.05  # a log ratio. A column nearer than this to the page's height is cut at the page's.
_LINE_OF_OTHER_SIZE = 0.25  # a log ratio. A line nearer than this to its column's height is cut at the column's.


@dataclass(frozen=True, eq=False)
class TextArea:
    """The level lines of a page.

    Attributes:
        lines: Column by column in reading order, each with its `block` and `zone`.
        cut_off: The lines of any neighbouring column that the edge of the image cuts through.
    """

    lines: list[Spine]
    cut_off: list[Spine]


def arrange_in_columns(stretches: list[Spine], maps: ReaderMaps, letter_height: float, right_to_left: bool) -> TextArea:
    """Sort the stretches that were traced on `maps` into columns, lines and zones. `letter_height` is the page's."""
    writing = np.array([stretch.writing for stretch in stretches])
    lengths = np.array([stretch.length for stretch in stretches])
    usual_writing = weighted_median(writing, lengths)
    columns = [
        lines
        for column in ColumnFinder(maps, letter_height).columns_of(stretches, right_to_left)
        if (lines := lines_of_column(column, letter_height, usual_writing))
    ]

    main_column = max(columns, key=_length_of_writing)
    narrow_width = min(_NARROW * _width_of(main_column), FULL_COLUMN_WIDTH * letter_height)
    slight_length = _SLIGHT * _length_of_writing(main_column)
    image_width = maps.reduced.shape[1] * maps.reduction[0]
    area = TextArea(lines=[], cut_off=[])
    for block, column in enumerate(columns):
        is_narrow = _width_of(column) < narrow_width
        if is_narrow and _distance_from_edge(column, image_width) < _AT_THE_EDGE * letter_height:
            area.cut_off.extend(column)
        elif is_narrow and _length_of_writing(column) < slight_length and not _is_table_column(column, letter_height):
            area.lines.extend(replace(line, block=block, zone="margin") for line in column)
        else:
            area.lines.extend(replace(line, block=block) for line in column)
    return area


def _length_of_writing(column: list[Spine]) -> float:
    return sum(line.length for line in column)


def _width_of(column: list[Spine]) -> float:
    return float(np.quantile([line.right - line.left for line in column], _WIDTH_QUANTILE))


def _distance_from_edge(column: list[Spine], image_width: float) -> float:
    """The median distance, in pixels, from a column's lines to the nearer side of the image."""
    return float(np.median([min(line.left, image_width - line.right) for line in column]))


def _is_table_column(column: list[Spine], letter_height: float) -> bool:
    """Whether a narrow column is text, as in a table: it has many lines, and is written at the text's size."""
    at_full_size = np.median([line.letter_height for line in column]) > _FULL_SIZE * letter_height
    return bool(at_full_size) and len(column) >= FEWEST_LINES_FOR_MARGINS


def cutting_height(line_height: float, surrounding_height: float) -> float:
    """The letter height at which a line is cut.

    One line shows its height poorly, so it takes that of its page or column unless it is clearly of another size.
    """
    is_other_size = abs(np.log(line_height / surrounding_height)) > _LINE_OF_OTHER_SIZE
    return line_height if is_other_size else surrounding_height


def _column_height(column: list[Spine], page_height: float) -> float:
    """A column's letter height: its own if it has enough writing to show that this is not the page's."""
    lengths = np.array([line.length for line in column])
    if lengths.sum() <= _LEAST_WRITING_FOR_OWN_HEIGHT * page_height:
        return page_height
    height = usual_height(np.array([line.letter_height for line in column]), lengths)
    return page_height if abs(np.log(height / page_height)) < _COLUMN_OF_OTHER_SIZE else height


def with_cutting_heights(lines: list[Spine], page_height: float) -> list[Spine]:
    """The lines, each with the letter height at which it is to be cut. Additions keep their own."""
    resized = []
    for _, lines_in_block in groupby(lines, lambda line: line.block):
        column = list(lines_in_block)
        column_height = _column_height(column, page_height)
        for line in column:
            height = cutting_height(line.letter_height, column_height) if line.zone == "main" else line.letter_height
            resized.append(replace(line, letter_height=height))
    return resized
