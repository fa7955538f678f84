"""Recognise copies of one page, from where its words stand.

A scribe who writes a text out again repeats its words, but not their places to within a stroke's width over whole
lines. A copy of an image does, once it is scaled and shifted back. Words are used rather than characters because
the spaces between them are found again in a blurred copy, or with another measure of the body, when the cuts between
letters are not. Copies are found in three steps.

1. Look up. The proportions of three words in a row do not change with scale or trim, so they serve as a key into
   an index of all stored pages. This is geometric hashing (Lamdan and Wolfson, 1988) with local keys, as Nakai,
   Kise and Iwamura (2006) use it for printed pages.
2. Vote. Each find says how the query would lie on a stored page. Chance finds scatter, and those of a copy agree.
   This is a Hough transform over poses, as in Lowe (2004).
3. Check. The query's boxes are laid on the stored ones by iterated closest points (Besl and McKay, 1992), and must
   coincide closely, all over the area that both pages show.

Lengths are in bodies, the height of a letter's body as each page measured it, and the lines run level along x.
Two copies may disagree about the body, so the scale between them is always fitted. Boxes are held as 4 x N arrays
whose rows are centre x, centre y, width and height. A pose is a 2 x 3 affine matrix from the query to a stored page.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..page import Box, Page, union

# What is stored. Fingerprints are kept in profiles, so a change to these needs them all to be made again.
_STEPS = 32  # stored steps to a body: finer than a pixel of most images, with room for 1,024 bodies each way
_MOST_WORDS = 1199  # of ten bytes each, which with the frame makes 12 kB
_FEWEST_WORDS = 12  # that must coincide: with fewer, a line of a printed form or a repeated phrase passes for a copy

# Looking up.
_RUN = 6  # edges of words to a key: shorter runs are found everywhere, and longer ones seldom survive another cutting
_LEVELS = 100  # steps along a run at which an edge is placed: a pixel or two, which is how far edges move in a copy

# Voting.
_WIDEST_SCALE = 2.5  # the factor by which two copies' measures of the body may differ
_SCALE_CELL = 0.08  # in natural logarithms: several times the error of a scale that is read from one run
_PLACE_CELL = 4.0  # bodies: what such a cell of scale comes to across half a page
_CELLS = 128  # along each side of the ballot, after which they wrap round: 512 bodies, more than a page
_FEWEST_VOTES = 3  # two finds agree by chance on many pages
_FAILURES = 6  # checks that may fail before pages with still fewer votes are given up, which bounds the time
_PAGES_A_FAILURE = 100  # one more is allowed for so many stored pages, as chance then gives more of them votes

# Laying one page on another.
_REACHES = (0.5, 0.5, 0.35, 0.2)  # bodies between boxes that are paired: the fit first spreads, and then tightens
_STIFFNESS = 4.0  # square bodies of evidence for the pose so far, which settles a fit to words that are all in a row
_GRID = 1.0  # bodies to a cell of the table of neighbours: two words seldom have their centres in one
_SAME_SIZE = 0.25  # bodies between a word's widths or heights in two copies, which blur moves at both ends
_SAME_PLACE = 0.12  # bodies between its centres, which blur leaves alone: about a pixel of the smallest writing
_NEARBY = 0.4  # bodies within which a word lands when a very steady hand writes the line again

# Judging. Each limit lies between what copies of training pages reached and what other pages did.
_LEAST_EXACT = 0.8  # of the nearby words are in the same place: a text written again drifts, and a copy does not
_MOST_DRIFT = 0.04  # bodies by which the median nearby word is off along its line: most copies stay under 0.03
_STRETCH = 8  # words to a stretch, about a line
_FEWEST_IN_STRETCH = 2  # coinciding words that confirm a stretch, since one may be chance
_LEAST_CONFIRMED = 0.6  # of the common writing is in confirmed stretches, which a shared printed heading is not
_LEAST_FOUND = 0.6  # of the writing in the other's frame is common, which it is not if the other is a blank form


@dataclass(frozen=True)
class Match:
    """Stored page number `index`, counted from 0, shows some of the query's own writing.

    `query_share` and `stored_share`, 0 to 1, are how much of each page's writing lies in the part that both show.
    """

    index: int
    query_share: float
    stored_share: float


def fingerprint(page: Page) -> np.ndarray:
    """The boxes of a page's words as N x 5 int16, or no rows if it has too little writing to tell.

    A row has the x and y of a centre, a width and a height, in 32nds of a body, and the number of a line. The first
    row is the frame in which writing was looked for, and its centre is 0, 0. The words follow line by line and from
    left to right, whichever way the script is read.
    """
    lines = np.repeat(np.arange(len(page.lines)), [len(line.words) for line in page.lines])
    if len(lines) < _FEWEST_WORDS:
        return np.zeros((0, 5), np.int16)
    edges = np.array([_frame(page), *(word.box for line in page.lines for word in line.words)]) / page.letter_height
    boxes = _upright(edges, page.turned // 90 + page.script.vertical)
    frame, words = boxes[:, 0], _levelled(boxes[:, 1:], lines)
    rows = np.vstack([words * _STEPS, lines]).T[np.lexsort((words[0], lines))]
    rows = np.vstack([np.append(frame * _STEPS, 0), _of_fewer_lines(rows)])
    return np.rint(rows).clip(np.iinfo(np.int16).min, np.iinfo(np.int16).max).astype(np.int16)


def _frame(page: Page) -> Box:
    """Where writing was looked for: the whole image, or just round the writing if regions of it were chosen."""
    if any(cutting.region is not None for cutting in page.cuttings):
        return union(line.box for line in page.lines if line.words)
    return (0, 0, *page.size)


def _upright(edges: np.ndarray, quarter_turns: int) -> np.ndarray:
    """4 x N boxes from rows of x1, y1, x2, y2, measured from the centre of the first and turned clockwise about it."""
    centres = (edges[:, :2] + edges[:, 2:]) / 2
    x, y = (centres - centres[0]).T
    width, height = (edges[:, 2:] - edges[:, :2]).T
    for _ in range(quarter_turns):
        x, y, width, height = -y, x, height, width
    return np.array([x, y, width, height])


def _levelled(boxes: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """4 x N boxes with their centres rotated by the one slope that fits all their `lines` best."""
    counts = np.bincount(lines)[lines]
    x, y = (values - np.bincount(lines, values)[lines] / counts for values in boxes[:2])
    slope = np.arctan2(x @ y, x @ x)
    rotation = np.array([[np.cos(slope), np.sin(slope)], [-np.sin(slope), np.cos(slope)]])
    return np.vstack([rotation @ boxes[:2], boxes[2:]])


def _of_fewer_lines(rows: np.ndarray) -> np.ndarray:
    """At most `_MOST_WORDS` rows. Whole lines are left out, evenly down the page, so that the rest keep their runs."""
    # Multiples of the golden ratio put the lines in an order whose every beginning is evenly spread.
    priority = rows[:, 4] * (1 + np.sqrt(5)) / 2 % 1
    return rows[np.sort(np.argsort(priority, kind="stable")[:_MOST_WORDS])]


def _boxes(rows: np.ndarray) -> np.ndarray:
    """Rows of a fingerprint as 4 x N boxes, in bodies."""
    return np.ascontiguousarray(rows[:, :4].T) / _STEPS


@dataclass(frozen=True, eq=False)
class _Runs:
    """Every run of `_RUN` edges of words along a line, on some pages.

    `x` and `y` place all the edges, in bodies: each word's left one and then its right one, at the height of its
    centre. For each run, `first` is the number of its first edge, `page` that of its page, and `length` the way
    from its first edge to its last.
    """

    x: np.ndarray
    y: np.ndarray
    first: np.ndarray
    page: np.ndarray
    length: np.ndarray

    @staticmethod
    def of(fingerprints: Sequence[np.ndarray]) -> _Runs:
        words = [each[1:] for each in fingerprints]
        rows = np.concatenate([np.zeros((0, 5), np.int16), *words])
        centre, level, width, _ = _boxes(rows).astype(np.float32)
        x, y = np.column_stack([centre - width / 2, centre + width / 2]).ravel(), np.repeat(level, 2)
        line = np.repeat(rows[:, 4], 2)
        page = np.repeat(np.arange(len(words)), [2 * len(each) for each in words])
        head, tail = slice(None, 1 - _RUN), slice(_RUN - 1, None)
        first = np.flatnonzero((page[head] == page[tail]) & (line[head] == line[tail]) & (x[head] < x[tail]))
        return _Runs(x, y, first, page[first], x[first + _RUN - 1] - x[first])

    def proportions(self) -> np.ndarray:
        """(`_RUN` - 2) x runs: how far along its run each inner edge stands, from 0 to `_LEVELS`.

        They are kept off the very ends, so that the levels on both sides of each are in range.
        """
        inner = self.x[self.first + np.arange(1, _RUN - 1)[:, None]]
        return ((inner - self.x[self.first]) * (_LEVELS / self.length)).clip(0.5, _LEVELS - 1)

    def places(self, runs: np.ndarray) -> np.ndarray:
        """2 x N: the x and y of all the edges of the given runs."""
        edges = (self.first[runs, None] + np.arange(_RUN)).ravel()
        return np.array([self.x[edges], self.y[edges]], float)


def _keys(levels: np.ndarray) -> np.ndarray:
    """One number for each column of `levels`, which are read as its digits once their fractions are dropped."""
    keys = np.zeros(levels.shape[1], np.int64)
    for digits in levels.astype(np.int64):
        keys = keys * _LEVELS + digits
    return keys


_NEIGHBOURS = _keys(np.array(list(product((0, 1), repeat=_RUN - 3))).T) * _LEVELS
"""What is added to a key to raise any choice of its digits by one, the last digit aside."""


def _sorted_with_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keys of 0 or more, sorted, and where each came from. One sort of both together is much quicker than argsort."""
    bits = len(keys).bit_length()
    both = np.sort(keys << bits | np.arange(len(keys)))
    return both >> bits, both & ((1 << bits) - 1)


class Fingerprints:
    """An index of stored pages, which are known by their places in the list of fingerprints it is built from."""

    def __init__(self, fingerprints: Sequence[np.ndarray]) -> None:
        self._pages = list(fingerprints)
        self._runs = _Runs.of(self._pages)
        self._keys, self._run_of_key = _sorted_with_order(_keys(self._runs.proportions()))

    def shared(self, query: np.ndarray) -> list[Match]:
        """The stored pages that show the same physical writing as the fingerprint `query`, in their stored order."""
        runs = _Runs.of([query])
        if not len(runs.first):
            return []
        matches = []
        failures_left = _FAILURES + len(self._pages) // _PAGES_A_FAILURE
        for index, pose in self._candidates(runs):
            shares = _checked(query, self._pages[index], pose)
            if shares:
                matches.append(Match(index, *shares))
            else:
                failures_left -= 1
            if not failures_left:
                break
        return sorted(matches, key=lambda match: match.index)

    def _look_up(self, runs: _Runs) -> tuple[np.ndarray, np.ndarray]:
        """The finds: numbers of the query's runs, and of the stored runs that have the same proportions.

        A proportion may fall on either side of a step, so both of its nearest levels are tried. The two for the
        last digit are adjacent keys, and are fetched as one range.
        """
        probes, order = _sorted_with_order((_keys(runs.proportions() - 0.5)[:, None] + _NEIGHBOURS).ravel())
        starts = np.searchsorted(self._keys, probes)
        counts = np.searchsorted(self._keys, probes + 2) - starts
        found = np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
        return np.repeat(order // len(_NEIGHBOURS), counts), self._run_of_key[found]

    def _candidates(self, runs: _Runs) -> Iterator[tuple[int, np.ndarray]]:
        """The stored pages worth checking, those with most votes first, each with a rough pose of the query on it."""
        own, found = self._look_up(runs)
        stored = self._runs
        scale = stored.length[found] / runs.length[own]
        # A find votes for a scale, and for the place on the stored page where the query's middle would then lie.
        own_edge, found_edge = runs.first[own], stored.first[found]
        x = stored.x[found_edge] + scale * (runs.x.mean() - runs.x[own_edge])
        y = stored.y[found_edge] + scale * (runs.y.mean() - runs.y[own_edge])
        cells = stored.page[found]
        for measure in (np.log(scale) / _SCALE_CELL, x / _PLACE_CELL, y / _PLACE_CELL):
            cells = cells * _CELLS + np.rint(measure).astype(np.int64) % _CELLS
        plausible = np.flatnonzero((scale < _WIDEST_SCALE) & (scale > 1 / _WIDEST_SCALE))
        cells, order = _sorted_with_order(cells[plausible])
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        votes = np.diff(starts, append=len(cells))
        enough = np.flatnonzero(votes >= _FEWEST_VOTES)
        offered = set()
        for cell in enough[np.argsort(-votes[enough], kind="stable")]:
            index = int(cells[starts[cell]]) // _CELLS**3
            if index not in offered:
                offered.add(index)
                voters = plausible[order[starts[cell] : starts[cell] + votes[cell]]]
                yield index, _rough_pose(runs.places(own[voters]), stored.places(found[voters]), scale[voters])


def _rough_pose(source: np.ndarray, target: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The pose that takes 2 x N edges `source` to `target`, without the chance finds that fell among them."""
    scale = float(np.median(scales))
    shifts = target - scale * source
    astray = np.abs(shifts - np.median(shifts, axis=1, keepdims=True)).max(0)
    kept = astray <= 2 * np.median(astray)
    return _fitted(source[:, kept], target[:, kept], scale * np.eye(2))


def _fitted(source: np.ndarray, target: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The pose, a 2 x 3 affine matrix, that takes 2 x N points `source` to `target` with the least squared error.

    Its linear part stays at the 2 x 2 `prior` in any direction in which the points are not spread (ridge regression).
    """
    source_middle, target_middle = source.mean(1), target.mean(1)
    spread = source - source_middle[:, None]
    linear = (target @ spread.T + _STIFFNESS * prior) @ np.linalg.inv(spread @ spread.T + _STIFFNESS * np.eye(2))
    return np.column_stack([linear, target_middle - linear @ source_middle])


def _moved(boxes: np.ndarray, pose: np.ndarray) -> np.ndarray:
    """4 x N boxes of the query, in the stored page's bodies and at their places on it."""
    return np.vstack([pose[:, :2] @ boxes[:2] + pose[:, 2:], pose.diagonal()[:, None] * boxes[2:]])


class _Words:
    """A stored page's words, with a table of cells that finds the one near a point without a search."""

    def __init__(self, boxes: np.ndarray) -> None:
        self.boxes = boxes
        self._corner = boxes[:2].min(1, keepdims=True) - _GRID
        column, row = ((boxes[:2] - self._corner) / _GRID - 0.5).astype(int)
        self._table = np.zeros((row.max() + 2, column.max() + 2), np.int16)
        # A word claims the four cells that meet nearest its centre, and then its own cell back from any neighbour.
        numbers = np.arange(len(row))
        for down, right in product((0, 1), repeat=2):
            self._table[row + down, column + right] = numbers
        self._table.put(self._cells(boxes), numbers)

    def _cells(self, boxes: np.ndarray) -> np.ndarray:
        column, row = ((boxes[:2] - self._corner) / _GRID).astype(int)
        return np.ravel_multi_index((row, column), self._table.shape, mode="clip")

    def paired(self, moved: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the `moved` boxes that have a word of their size within `reach` bodies, and of those words."""
        partners = self._table.take(self._cells(moved))
        x, y, width, height = np.abs(moved - self.boxes.take(partners, axis=1))
        own = np.flatnonzero((np.maximum(x, y) < reach) & (np.maximum(width, height) < _SAME_SIZE))
        return own, partners[own]


def _refined(pose: np.ndarray, query: np.ndarray, stored: _Words) -> np.ndarray | None:
    """The pose fitted again and again to the words that it brings together, or None if it brings too few."""
    for reach in _REACHES:
        own, partners = stored.paired(_moved(query, pose), reach)
        if len(own) < _RUN // 2:  # not even the words of one run
            return None
        pose = _fitted(query[:2, own], stored.boxes[:2, partners], pose[:, :2])
    return pose


def _drifts(moved: np.ndarray, stored: _Words, exact: int) -> bool:
    """Whether the words only come near their places, as in a text written again. `exact` of them coincide."""
    own, partners = stored.paired(moved, _NEARBY)
    drift = np.median(np.abs(moved[0, own] - stored.boxes[0, partners]))
    return bool(exact < _LEAST_EXACT * len(own) or drift > _MOST_DRIFT)


def _within(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which of 4 x N `boxes` have their centres in the rectangle round `others`."""
    low = (others[:2] - others[2:] / 2).min(1, keepdims=True)
    high = (others[:2] + others[2:] / 2).max(1, keepdims=True)
    return np.all((boxes[:2] >= low) & (boxes[:2] <= high), axis=0)


@dataclass(frozen=True, eq=False)
class _Side:
    """One of two pages that lie on each other, word by word.

    `area` is that of a word's box, so that small print counts for little. `coincides` says whether the other page has
    the same box there, `common` whether it lies among the other's writing, and `shown` whether in the other's frame.
    """

    area: np.ndarray
    coincides: np.ndarray
    common: np.ndarray
    shown: np.ndarray

    @staticmethod
    def of(words: np.ndarray, paired: np.ndarray, other_words: np.ndarray, other_frame: np.ndarray) -> _Side:
        coincides = np.zeros(words.shape[1], bool)
        coincides[paired] = True
        common = coincides | _within(words, other_words)
        return _Side(words[2] * words[3], coincides, common, common | _within(words, other_frame))

    def share(self) -> float:
        """How much of this page's writing is common."""
        return float(self.area[self.common].sum() / self.area.sum())

    def found(self) -> float:
        """How much of the writing that the other's image shows is common. It is little if that image is blank there."""
        return float(self.area[self.common].sum() / self.area[self.shown].sum())

    def confirmed(self) -> float:
        """How much of the common writing lies in stretches of which some words coincide."""
        coincides, area = self.coincides[self.common], self.area[self.common]
        stretch = np.arange(len(area)) * max(len(area) // _STRETCH, 1) // len(area)
        confirmed = np.bincount(stretch, coincides) >= _FEWEST_IN_STRETCH
        return float(area[confirmed[stretch]].sum() / area.sum())


def _checked(query: np.ndarray, stored: np.ndarray, rough: np.ndarray) -> tuple[float, float] | None:
    """The shares of two fingerprints' writing that are common, or None if they do not show the same writing."""
    query_words, words = _boxes(query[1:]), _Words(_boxes(stored[1:]))
    pose = _refined(rough, query_words, words)
    if pose is None:
        return None
    moved = _moved(query_words, pose)
    own, partners = words.paired(moved, _SAME_PLACE)
    if len(own) < _FEWEST_WORDS or _drifts(moved, words, len(own)):
        return None
    ours = _Side.of(moved, own, words.boxes, _boxes(stored[:1]))
    theirs = _Side.of(words.boxes, partners, moved, _moved(_boxes(query[:1]), pose))
    # A poor copy loses lines, which the better one then cannot confirm, so it is enough that one side is confirmed.
    if max(ours.confirmed(), theirs.confirmed()) < _LEAST_CONFIRMED or min(ours.found(), theirs.found()) < _LEAST_FOUND:
        return None
    return ours.share(), theirs.share()
