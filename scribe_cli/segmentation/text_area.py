"""Which lines of a page are its text and which are additions, and the letter height at which each is cut."""

from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise

import numpy as np

from ..page import Zone
from .columns import FULL_COLUMN, Columns, lines_across, slope_of, squared
from .page_reader import Maps
from .rows import as_lines, in_rows, neighbours, overlap, pitch_of, rise_between
from .sizing import usual_height
from .spines import Spine

_SQUEEZED = 0.75  # of the pitch: a stretch so near a line is a gloss on it, if it is also shorter or smaller
_SHORTER, _SMALLER = 0.55, 0.92
_BESIDE_A_LINE = 0.85  # of the pitch: so near a line, it is a gloss if the reader takes it for one
_LEAST_WRITING = 0.78  # of the usual. On held-out training pages most lines below it were not writing.
_NO_ROOM = 0.62  # of the pitch: of two lines so near, the smaller was added
_COLUMN_EDGE = 0.2  # a column reaches as far as this share of its lines do
_FEWEST_FOR_EDGES = 6  # lines. Fewer do not show where the margins are.
_NARROW, _SLIGHT = 0.6, 0.4  # a column with less of the main one's width, and of its writing, is in the margin
_SAME_SIZE, _OTHER_SIZE = 0.05, 0.25  # as log ratios: a column beyond the first, or a line beyond the second, differs
_COLUMN_WITH_OWN_SIZE = 200  # letter heights of writing
_GLOSS_SIZE, _FULL_SIZE = 0.7, 0.91  # of the letter height of the text
_AT_THE_EDGE = 2  # letter heights from the side of the image
_FOLIO_NUMBER, _SET_APART = 7, 1.6  # a first or last line of fewer letter heights, at more pitches, is no text


@dataclass(frozen=True, eq=False)
class TextArea:
    """`lines` are in reading order, each with its column and zone. `cut_off` are slivers of a neighbouring column."""

    lines: list[Spine]
    cut_off: list[Spine]


def _between_lines(spines: list[Spine], slope: float, pitch: float, letter_height: float) -> set[int]:
    found = set()
    for pair in neighbours(spines, slope, pitch):
        for own, other in (pair, pair[::-1]):
            a, b = spines[own], spines[other]
            nearness = abs(rise_between(a, b, slope)) / pitch
            if overlap(a, b) > min(a.length, b.length) / 2 and b.interlinear < 0:
                size = a.letter_height / min(
                    b.letter_height, letter_height
                )  # a large addition does not make a gloss of the text beside it
                squeezed = nearness < _SQUEEZED and (a.length < _SHORTER * b.length or size < _SMALLER)
                squeezed |= nearness < _NO_ROOM and size < 1 and a.length < b.length / _SMALLER
                found |= {own} if squeezed or (a.interlinear > 0 and nearness < _BESIDE_A_LINE) else set()
    return found


def _beyond_edges(spines: list[Spine], slope: float, letter_height: float) -> set[int]:
    xs, lines = lines_across(spines, slope, letter_height)
    if lines.max() < _FEWEST_FOR_EDGES:
        return set()
    left, right = xs[lines >= _COLUMN_EDGE * lines.max()][[0, -1]]
    lefts, rights, _ = squared(spines, slope)
    return set(np.flatnonzero(np.minimum(rights, right) - np.maximum(lefts, left) < 0.3 * (rights - lefts)).tolist())


def _without_strays(lines: list[Spine], slope: float, pitch: float, usual_writing: float) -> list[Spine]:
    """Of a column's lines from the top, one that the reader doubts is kept only if it keeps step with the text."""
    kept = [line.writing > _LEAST_WRITING * usual_writing for line in lines]
    for own, other in [*pairwise(range(len(lines))[::-1]), *pairwise(range(len(lines)))]:
        for a, b in ((own, other), (other, own)):
            in_step = _SQUEEZED < abs(rise_between(lines[a], lines[b], slope)) / pitch < _SET_APART
            kept[a] |= kept[b] and in_step and overlap(lines[a], lines[b]) > lines[b].length / 3
    return list(compress(lines, kept))


def _without_folio_numbers(lines: list[Spine], slope: float, pitch: float, letter_height: float) -> list[Spine]:
    """Of a column's lines from the top, a short one that stands apart above or below the rest goes to the margin."""
    lines = list(lines)
    for end, next_to_it in ((0, 1), (-1, -2)) if len(lines) >= _FEWEST_FOR_EDGES else ():
        apart = abs(rise_between(lines[end], lines[next_to_it], slope)) > _SET_APART * pitch
        if apart and lines[end].length < _FOLIO_NUMBER * letter_height:
            lines[end] = replace(lines[end], zone="margin")
    return lines


def _lines_of(column: list[Spine], letter_height: float, usual_writing: float) -> list[Spine]:
    """`usual_writing` is the reader's probability of handwriting on most of the page."""
    slope = slope_of(column)
    pitch = pitch_of(column, slope, letter_height)
    outside = _beyond_edges(column, slope, letter_height)
    small = {
        n
        for n, spine in enumerate(column)
        if spine.interlinear > 0 and spine.letter_height < _GLOSS_SIZE * letter_height
    }
    between = (_between_lines(column, slope, pitch, letter_height) | small) - outside
    rest = [spine for index, spine in enumerate(column) if index not in outside | between]
    rows = as_lines(rest, slope, pitch)
    main = _without_strays(rows, slope, pitch, usual_writing)
    lines = _without_folio_numbers(main, slope, pitch, letter_height)
    additions: dict[Zone, set[int]] = {"interlinear": between, "margin": outside}
    for zone, indices in additions.items():
        lines += in_rows([replace(column[index], zone=zone) for index in sorted(indices)], slope)
    return lines


def cutting_height(own: float, usual: float) -> float:
    """One line shows its height poorly, so it is cut at that of its page or column unless it is clearly another."""
    return own if abs(np.log(own / usual)) > _OTHER_SIZE else usual


def with_cutting_heights(lines: list[Spine], letter_height: float) -> list[Spine]:
    """The lines, each with the letter height at which it is to be cut. `letter_height` is the page's."""
    heights = []
    for _, in_column in groupby(lines, lambda line: line.block):
        column = list(in_column)
        own, lengths = np.array([(line.letter_height, line.length) for line in column]).T
        usual = usual_height(own, lengths) if lengths.sum() > _COLUMN_WITH_OWN_SIZE * letter_height else letter_height
        usual = letter_height if abs(np.log(usual / letter_height)) < _SAME_SIZE else usual
        heights += [
            cutting_height(line.letter_height, usual) if line.zone == "main" else line.letter_height for line in column
        ]
    return [replace(line, letter_height=height) for line, height in zip(lines, heights, strict=True)]


def _is_list(column: list[Spine], letter_height: float) -> bool:
    """A narrow column is text, as in a table, if it has many lines and is written at the text's size."""
    at_full_size = np.median([line.letter_height for line in column]) > _FULL_SIZE * letter_height
    return bool(at_full_size) and len(column) >= _FEWEST_FOR_EDGES


def arrange(spines: list[Spine], maps: Maps, letter_height: float, right_to_left: bool) -> TextArea:
    """`spines` are the stretches that were traced on `maps`, and `letter_height` the page's letter height."""
    writing, lengths = np.array([(spine.writing, spine.length) for spine in spines]).T
    usual_writing = float(np.quantile(writing, 0.5, weights=lengths, method="inverted_cdf"))
    columns = [
        _lines_of(column, letter_height, usual_writing)
        for column in Columns(maps, letter_height).cut(spines, right_to_left)
    ]
    columns = [column for column in columns if column]
    widths = [np.quantile([line.right - line.left for line in column], 0.8) for column in columns]
    amounts = [sum(line.length for line in column) for column in columns]
    main_width, image_width = widths[int(np.argmax(amounts))], maps.reduced.shape[1] * maps.step[0]
    area = TextArea([], [])
    for number, (column, width, amount) in enumerate(zip(columns, widths, amounts, strict=True)):
        narrow = width < min(_NARROW * main_width, FULL_COLUMN * letter_height)
        if (
            narrow
            and np.median([min(line.left, image_width - line.right) for line in column]) < _AT_THE_EDGE * letter_height
        ):
            area.cut_off.extend(column)
        elif narrow and amount < _SLIGHT * max(amounts) and not _is_list(column, letter_height):
            area.lines.extend(replace(line, block=number, zone="margin") for line in column)
        else:
            area.lines.extend(replace(line, block=number) for line in column)
    return area
