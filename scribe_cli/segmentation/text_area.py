"""Whole lines from the stretches of a column, and which of them are the text and which are additions."""

from dataclasses import dataclass, replace
from itertools import compress, groupby, pairwise

import numpy as np

from ..page import Zone
from .columns import Columns, lines_across, slope_of, squared
from .page_reader import Maps
from .sizing import usual_height
from .spines import Spine

_SAME_ROW = 0.42  # of the pitch: two stretches whose ends lie no further apart than this in depth are one line
_SAME_ROW_OF_GLOSSES, _GAP_IN_A_GLOSS = 0.7, 3  # letter heights
_SQUEEZED = 0.75  # of the pitch: a stretch so near a line is a gloss on it, if it is also shorter or smaller
_SHORTER, _SMALLER = 0.55, 0.92
_LEAST_WRITING = 0.78  # of the usual. On held-out training pages most lines below it were not writing.
_NO_ROOM = 0.62  # of the pitch: of two lines so near, the smaller was added
_BESIDE_A_LINE = 0.85  # of the pitch: the same, if the reader too takes it for a gloss
_COLUMN_EDGE = 0.2  # a column reaches as far as this share of its lines do
_FEWEST_FOR_EDGES = 6  # lines. Fewer do not show where the margins are.
_NARROW, _SLIGHT = 0.6, 0.4  # a column with less of the main one's width, and of its writing, is in the margin
_SAME_SIZE, _OTHER_SIZE = 0.05, 0.25  # as log ratios: a column beyond the first, or a line beyond the second, differs
_COLUMN_WITH_OWN_SIZE = 200  # letter heights of writing
_GLOSS_SIZE, _FULL_SIZE = 0.7, 0.88  # of the letter height of the text
_AT_THE_EDGE = 2  # letter heights from the side of the image
_FOLIO_NUMBER, _SET_APART = 7, 1.6  # a first or last line of fewer letter heights, at more pitches, is no text


@dataclass(frozen=True, eq=False)
class TextArea:
    """`lines` are in reading order, each with its column and zone. `cut_off` are slivers of a neighbouring column."""

    lines: list[Spine]
    cut_off: list[Spine]


def _rise(left: Spine, right: Spine, slope: float) -> float:
    """How far below the path of one stretch another runs, where they overlap or come nearest."""
    x = (max(left.left, right.left) + min(left.right, right.right)) / 2
    ends = [np.clip(x, each.left, each.right) for each in (left, right)]
    return right.height_at(ends[1]) - left.height_at(ends[0]) - slope * float(ends[1] - ends[0])


def _neighbours(spines: list[Spine], slope: float, reach: float) -> list[tuple[int, int]]:
    """The pairs of stretches whose depths differ by less than `reach`, and by what a bend may add."""
    depths = squared(spines, slope)[2]
    order = np.argsort(depths).tolist()
    ends = np.searchsorted(depths[order], depths[order] + 2 * reach).tolist()
    return [(a, b) for place, a in enumerate(order) for b in order[place + 1 : ends[place]]]


def _overlap(a: Spine, b: Spine) -> float:
    return min(a.right, b.right) - max(a.left, b.left)


def _pitch(spines: list[Spine], slope: float, body: float) -> float:
    """The usual distance between the lines of a column."""
    longest = np.quantile([spine.length for spine in spines], 0.8)
    long = [spine for spine in spines if spine.length > 0.4 * longest and spine.interlinear < 0]
    steps: dict[int, float] = {}
    for a, b in _neighbours(long, slope, 5 * body) if long else ():
        if _overlap(long[a], long[b]) > 0 and (rise := abs(_rise(long[a], long[b], slope))) > body:
            steps[a] = min(rise, steps.get(a, np.inf))
    return float(np.median(list(steps.values()))) if steps else 3 * body


def _joined(spines: list[Spine], slope: float, most_rise: float, most_gap: float = np.inf) -> list[Spine]:
    """Stretches that continue one another across a blank or a hole, joined, the nearest first."""
    links = []
    for pair in _neighbours(spines, slope, 2 * most_rise) if spines else ():
        a, b = sorted(pair, key=lambda index: spines[index].left)
        gap, rise = spines[b].left - spines[a].right, abs(_rise(spines[a], spines[b], slope))
        if -2 * spines[a].body < gap < most_gap and rise < most_rise and spines[b].right > spines[a].right:
            links.append((gap + 8 * rise, a, b))
    following: dict[int, int] = {}
    followers: set[int] = set()
    for _, a, b in sorted(links):
        if a not in following and b not in followers:
            following[a] = b
            followers.add(b)
    lines = []
    for index in sorted(set(range(len(spines))) - followers):
        line = spines[index]
        while index in following:
            index = following[index]
            line = line.followed_by(spines[index])
        lines.append(line)
    return lines


def _between_lines(spines: list[Spine], slope: float, pitch: float) -> set[int]:
    found = set()
    for pair in _neighbours(spines, slope, pitch):
        for own, other in (pair, pair[::-1]):
            a, b = spines[own], spines[other]
            nearness = abs(_rise(a, b, slope)) / pitch
            if _overlap(a, b) > min(a.length, b.length) / 2 and b.interlinear < 0:
                squeezed = nearness < _SQUEEZED and (a.length < _SHORTER * b.length or a.body < _SMALLER * b.body)
                squeezed |= nearness < _NO_ROOM and a.body < b.body and a.length < b.length / _SMALLER
                found |= {own} if squeezed or (a.interlinear > 0 and nearness < _BESIDE_A_LINE) else set()
    return found


def _beyond_edges(spines: list[Spine], slope: float, body: float) -> set[int]:
    xs, lines = lines_across(spines, slope, body)
    if lines.max() < _FEWEST_FOR_EDGES:
        return set()
    left, right = xs[lines >= _COLUMN_EDGE * lines.max()][[0, -1]]
    lefts, rights, _ = squared(spines, slope)
    return set(np.flatnonzero(np.minimum(rights, right) - np.maximum(lefts, left) < 0.3 * (rights - lefts)).tolist())


def _from_the_top(lines: list[Spine], slope: float) -> list[Spine]:
    return [lines[index] for index in np.argsort(squared(lines, slope)[2])] if lines else []


def _without_strays(lines: list[Spine], slope: float, pitch: float, usual_writing: float) -> list[Spine]:
    """Of a column's lines from the top, one that the reader doubts is kept only if it keeps step with the text."""
    kept = [line.writing > _LEAST_WRITING * usual_writing for line in lines]
    for own, other in [*pairwise(range(len(lines))[::-1]), *pairwise(range(len(lines)))]:
        for a, b in ((own, other), (other, own)):
            in_step = _SQUEEZED < abs(_rise(lines[a], lines[b], slope)) / pitch < _SET_APART
            kept[a] |= kept[b] and in_step and _overlap(lines[a], lines[b]) > lines[b].length / 3
    return list(compress(lines, kept))


def _without_folio_numbers(lines: list[Spine], slope: float, pitch: float, body: float) -> list[Spine]:
    """Of a column's lines from the top, a short one that stands apart above or below the rest goes to the margin."""
    lines = list(lines)
    for end, next_to_it in ((0, 1), (-1, -2)) if len(lines) >= _FEWEST_FOR_EDGES else ():
        apart = abs(_rise(lines[end], lines[next_to_it], slope)) > _SET_APART * pitch
        if apart and lines[end].length < _FOLIO_NUMBER * body:
            lines[end] = replace(lines[end], zone="margin")
    return lines


def in_rows(added: list[Spine], slope: float = 0) -> list[Spine]:
    """The stretches of glosses or notes as lines, from the top. A wide gap parts two glosses."""
    body = float(np.median([spine.body for spine in added])) if added else 0
    return _from_the_top(_joined(added, slope, _SAME_ROW_OF_GLOSSES * body, _GAP_IN_A_GLOSS * body), slope)


def _lines_of(column: list[Spine], body: float, usual_writing: float) -> list[Spine]:
    """`usual_writing` is the reader's probability of handwriting on most of the page."""
    slope = slope_of(column)
    pitch = _pitch(column, slope, body)
    outside = _beyond_edges(column, slope, body)
    small = {n for n, spine in enumerate(column) if spine.interlinear > 0 and spine.body < _GLOSS_SIZE * body}
    between = (_between_lines(column, slope, pitch) | small) - outside
    rest = [spine for index, spine in enumerate(column) if index not in outside | between]
    rows = _from_the_top(_joined(rest, slope, _SAME_ROW * pitch), slope)
    main = _without_strays(rows, slope, pitch, usual_writing)
    lines = _without_folio_numbers(main, slope, pitch, body)
    additions: dict[Zone, set[int]] = {"interlinear": between, "margin": outside}
    for zone, indices in additions.items():
        lines += in_rows([replace(column[index], zone=zone) for index in sorted(indices)], slope)
    return lines


def cutting_height(own: float, usual: float) -> float:
    """One line shows its height poorly, so it is cut at that of its page or column unless it is clearly another."""
    return own if abs(np.log(own / usual)) > _OTHER_SIZE else usual


def with_cutting_heights(lines: list[Spine], body: float) -> list[Spine]:
    """The lines, each with the letter height at which it is to be cut. `body` is the page's."""
    heights = []
    for _, in_column in groupby(lines, lambda line: line.block):
        column = list(in_column)
        own, lengths = np.array([(line.body, line.length) for line in column]).T
        usual = usual_height(own, lengths) if lengths.sum() > _COLUMN_WITH_OWN_SIZE * body else body
        usual = body if abs(np.log(usual / body)) < _SAME_SIZE else usual
        heights += [cutting_height(line.body, usual) if line.zone == "main" else line.body for line in column]
    return [replace(line, body=height) for line, height in zip(lines, heights, strict=True)]


def _is_list(column: list[Spine], main: list[Spine], body: float) -> bool:
    """A narrow column is text, as in a table, if it is written at the text's size beside many of its lines."""
    at_full_size = np.median([line.body for line in column]) > _FULL_SIZE * body
    return bool(at_full_size) and len(column) >= max(_FEWEST_FOR_EDGES, _SLIGHT * len(main))


def arrange(spines: list[Spine], maps: Maps, body: float, right_to_left: bool) -> TextArea:
    """`spines` are the stretches that were traced on `maps`, and `body` the page's letter height."""
    writing, lengths = np.array([(spine.writing, spine.length) for spine in spines]).T
    usual_writing = float(np.quantile(writing, 0.5, weights=lengths, method="inverted_cdf"))
    columns = [_lines_of(column, body, usual_writing) for column in Columns(maps, body).cut(spines, right_to_left)]
    columns = [column for column in columns if column]
    widths = [np.quantile([line.right - line.left for line in column], 0.8) for column in columns]
    amounts = [sum(line.length for line in column) for column in columns]
    main = columns[int(np.argmax(amounts))]
    main_width, image_width = widths[columns.index(main)], maps.reduced.shape[1] * maps.step[0]
    area = TextArea([], [])
    for number, (column, width, amount) in enumerate(zip(columns, widths, amounts, strict=True)):
        narrow = width < _NARROW * main_width
        if narrow and np.median([min(line.left, image_width - line.right) for line in column]) < _AT_THE_EDGE * body:
            area.cut_off.extend(column)
        elif narrow and amount < _SLIGHT * max(amounts) and not _is_list(column, main, body):
            area.lines.extend(replace(line, block=number, zone="margin") for line in column)
        else:
            area.lines.extend(replace(line, block=number) for line in column)
    return area
