"""Stretches of writing sorted into text columns, by cutting the page along its gutters and blank bands in turn.

It is the recursive X-Y cut of Nagy and Seth (1984), on lines instead of ink.
"""

from itertools import pairwise

import cv2
import numpy as np

from .page_reader import READER_LETTER_HEIGHT, Maps
from .spines import CLEAR, Spine

FULL_COLUMN = 24
"""Letter heights. Writing so wide is a column in its own right, and no sliver, note or half of a torn one."""

_PLACES = 2  # to a letter height, in the count of lines across the page
_BESIDE = 12  # letter heights on each side of a gutter, within which its columns must be
_CROSSING = 0.2  # the share of a column's lines that may run into or over its gutter, as headings do
_CROSSING_BETWEEN_COLUMNS = 0.45  # the same between two full columns of many lines, where a scribe often runs on
_FEWEST_BESIDE, _FEWEST_IN_COLUMN = 2, 5  # lines on the emptier and the fuller side of a gutter
# Lines climb or sag while the margins stay ruled, and each sheet of a scroll is sewn on at its own angle.
_LEANS = (0, 0.02, -0.02, 0.04, -0.04, 0.07, -0.07)  # tangents, beyond the right angle to the lines
_MANY_BESIDE = 8  # lines. Among fewer, the spaces between words line up at some angle by chance.
_OVERHANG = 5  # letter heights. A line that crosses a gutter by less has only run on.
_PARAGRAPH = 3  # lines
_BLANK_BAND = 7  # letter heights between rows of columns
_TORN = 0.3  # the share of the lines that meet a hole, at which a gap is a tear and no gutter
_HOLE_TONES = (0.5, 1.25)  # beyond these multiples of the page's tone, the ground is the backdrop


def slope_of(spines: list[Spine]) -> float:
    """How far the lines of a page fall for each pixel to the right."""
    chords = np.array([spine.points[-1] - spine.points[0] for spine in spines])
    return float(np.quantile(chords[:, 1] / chords[:, 0], 0.5, weights=chords[:, 0] ** 2, method="inverted_cdf"))


def squared(spines: list[Spine], slope: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The left end, right end and depth of each spine on the page set square."""
    first, last = (np.array([spine.points[end] for spine in spines]) for end in (0, -1))
    return first @ (1, slope), last @ (1, slope), np.array([spine.centre for spine in spines]) @ (-slope, 1)


def lines_across(spines: list[Spine], slope: float, letter_height: float) -> tuple[np.ndarray, np.ndarray]:
    """Places across the squared page, and the number of lines that pass each."""
    lefts, rights, _ = squared(spines, slope)
    xs = np.arange(lefts.min(), rights.max() + letter_height / _PLACES, letter_height / _PLACES)
    return xs, np.searchsorted(np.sort(lefts), xs, "right") - np.searchsorted(np.sort(rights), xs)


class Columns:
    """Cuts the writing of one page, whose letters are `letter_height` pixels high."""

    def __init__(self, maps: Maps, letter_height: float) -> None:
        self._maps, self._letter_height = maps, letter_height
        self._middles = cv2.dilate(maps.middle, np.ones((3, 2), np.uint8))[1::2, 1::2]  # in cells
        closed = cv2.dilate(maps.reduced, np.ones((READER_LETTER_HEIGHT // 2,) * 2, np.uint8))
        ground = cv2.resize(closed, maps.writing.shape[::-1], interpolation=cv2.INTER_NEAREST)
        darkest, lightest = np.multiply(_HOLE_TONES, np.median(ground[maps.written]) if maps.written.any() else 255)
        self._holes = cv2.dilate(((ground < darkest) | (ground > lightest)).view(np.uint8), np.ones((1, 9), np.uint8))

    def _is_torn(self, x: float, depths: np.ndarray, slope: float) -> bool:
        points = np.c_[x - slope * depths, depths + slope * x] / (1 + slope**2)
        return bool(self._maps.at(self._holes, points).mean() > _TORN)

    def _clearly_written(self, spines: list[Spine]) -> np.ndarray:
        """Rows of x, y: places at even steps along the lines, but for those where the reader only guessed a line.

        It carries a line on faintly for a few letters, which is enough to bridge a narrow gutter.
        """
        along = [np.arange(spine.left, spine.right, self._letter_height / _PLACES) for spine in spines]
        ys = [np.interp(xs, *spine.points.T) for xs, spine in zip(along, spines, strict=True)]
        points = np.c_[np.concatenate(along), np.concatenate(ys)]
        return points[self._maps.at(self._middles, points) > CLEAR]

    def _gutters(self, written: np.ndarray, depths: np.ndarray, lean: float, fewest: int) -> list[float]:
        """Where gutters cross the top of the page, if they `lean` so, with `fewest` lines on their emptier side."""
        places = np.floor(written @ (1, lean) / (self._letter_height / _PLACES)).astype(int)
        lines = np.bincount(places - places.min())
        xs = (places.min() + np.arange(len(lines)) + 0.5) * self._letter_height / _PLACES
        reach = _BESIDE * _PLACES
        nearby = np.lib.stride_tricks.sliding_window_view(np.pad(lines, reach), reach).max(1)
        before, after = nearby[: len(lines)], nearby[reach + 1 :]
        # In a gap wider than the reach, the columns on either side still count.
        bare = lines == 0
        before, after = (
            np.where(bare, _carried_on(side[::way])[::way], side) for side, way in ((before, 1), (after, -1))
        )
        emptier, fuller = np.minimum(before, after), np.maximum(before, after)
        from_the_sides = np.minimum(np.arange(len(lines)), np.arange(len(lines))[::-1])
        between_columns = from_the_sides > FULL_COLUMN * _PLACES
        crossing = np.where(between_columns & (emptier >= _MANY_BESIDE), _CROSSING_BETWEEN_COLUMNS, _CROSSING)
        gap = (lines <= crossing * emptier) & (emptier >= fewest) & (fuller >= _FEWEST_IN_COLUMN)
        gutters = []
        for start, end in np.flatnonzero(np.diff(gap, prepend=False, append=False)).reshape(-1, 2):
            emptiest = xs[start:end][lines[start:end] == lines[start:end].min()]
            if whole := [x for x in emptiest if between_columns[start] or not self._is_torn(x, depths, lean)]:
                gutters.append(float(whole[len(whole) // 2]))
        return gutters

    def _lean_and_gutters(self, spines: list[Spine], slope: float) -> tuple[float, list[float]]:
        """Gutters at right angles to the lines, or else at the nearest angle to that at which there are any."""
        written, depths = self._clearly_written(spines), squared(spines, slope)[2]
        for extra in _LEANS if len(written) else ():
            fewest = _MANY_BESIDE if extra else _FEWEST_BESIDE
            if gutters := self._gutters(written, depths, slope + extra, fewest):
                return slope + extra, gutters
        return slope, []

    def _side_by_side(self, spines: list[Spine], slope: float, gutters: list[float]) -> list[list[Spine]]:
        parts: list[list[Spine]] = [[] for _ in range(len(gutters) + 1)]
        overhang = _OVERHANG * self._letter_height
        for spine, left, right, _ in zip(spines, *squared(spines, slope), strict=True):
            edges = [left, *(x for x in gutters if left + overhang < x < right - overhang), right]
            for start, end in pairwise(edges):
                piece = spine.between(*np.interp([start, end], [left, right], [spine.left, spine.right]))
                parts[np.searchsorted(gutters, (start + end) / 2)].append(piece)
        return [part for part in parts if part]

    def _across_the_gutters(self, spines: list[Spine], slope: float, gutters: list[float]) -> list[list[Spine]]:
        """The writing in two bands if a paragraph runs across the head or the foot of the columns, and else none."""
        lefts, rights, depths = squared(spines, slope)
        overhang, order = _OVERHANG * self._letter_height, np.argsort(depths)
        crosses = ((lefts[:, None] + overhang < gutters) & (rights[:, None] - overhang > gutters)).any(1)[order]
        if crosses.sum() >= _PARAGRAPH:
            for end in (np.flatnonzero(crosses)[-1] + 1, np.flatnonzero(crosses)[0]):
                if 0 < end < len(order) and max(crosses[:end].mean(), crosses[end:].mean()) > 0.5:
                    return [[spines[index] for index in band] for band in np.split(order, [end])]
        return []

    def _bands(self, spines: list[Spine], slope: float) -> list[list[Spine]]:
        depths = squared(spines, slope)[2]
        order = np.argsort(depths)
        blanks = np.flatnonzero(np.diff(depths[order]) > _BLANK_BAND * self._letter_height) + 1
        return [[spines[index] for index in band] for band in np.split(order, blanks)]

    def cut(self, spines: list[Spine], right_to_left: bool) -> list[list[Spine]]:
        """The columns in reading order."""
        slope = slope_of(spines)
        lean, gutters = self._lean_and_gutters(spines, slope)
        if bands := self._across_the_gutters(spines, lean, gutters):
            return [column for band in bands for column in self.cut(band, right_to_left)]
        beside = self._side_by_side(spines, lean, gutters)
        if len(beside) > 1:
            return [
                column for part in beside[:: -1 if right_to_left else 1] for column in self.cut(part, right_to_left)
            ]
        bands = self._bands(spines, slope)
        columns = [column for band in bands for column in self.cut(band, right_to_left)] if len(bands) > 1 else []
        return columns if len(columns) > len(bands) else [spines]  # blank lines alone do not end a column


def _carried_on(values: np.ndarray) -> np.ndarray:
    """Each value, or where it is less than a column's worth, the greatest of the column before."""
    full = np.maximum.accumulate(np.where(values >= _FEWEST_IN_COLUMN, np.arange(len(values)), 0))
    return np.maximum(values, values[full])
