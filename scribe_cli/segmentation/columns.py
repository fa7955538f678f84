"""Sort stretches of writing into text columns, by dividing the page along its gutters and blank bands in turn.

It is the recursive X-Y cut of Nagy and Seth (1984), on lines instead of ink.
"""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from .page_reader import MIDDLE_FINENESS, READER_LETTER_HEIGHT, ReaderMaps
from .rows import slope_of, squared
from .spines import CLEAR_MIDDLE, Spine

FULL_COLUMN_WIDTH = 24
"""In letter heights. Writing so wide is a column in its own right, and no sliver, note or half of a torn one."""

BINS_PER_LETTER = 2
"""Lines are counted across a page in upright bins, of which this many make a letter height."""

# What makes a gutter.
_COLUMN_REACH = 12  # letter heights on each side of a gutter, within which its columns are sought
_MOST_CROSSING = 0.2  # the share of a column's lines that may run into or over its gutter, as headings do
_MOST_CROSSING_BETWEEN_FULL_COLUMNS = 0.45  # the same between two full columns of many lines, where scribes run on
_FEWEST_LINES_BESIDE = 2  # on the emptier side of a gutter. One line would make a gutter of the space after a word.
_FEWEST_LINES_IN_COLUMN = 5  # on its fuller side
_MANY_LINES_BESIDE = 8  # among fewer, the spaces between words line up at some angle by chance

# Lines climb or sag while the margins stay ruled, and each skin of a scroll is sewn on at its own angle. So if no
# gutter is at right angles to the lines, these tangents are added to their slope in turn.
_EXTRA_LEANS = (0.02, -0.02, 0.04, -0.04, 0.07, -0.07)

# Dividing the writing.
_OVERHANG = 5  # letter heights. A line that crosses a gutter by less has only run on, and is not split.
_FEWEST_LINES_IN_PARAGRAPH = 3  # that cross a gutter. Fewer are taken for lines of two columns that ran together.
_BLANK_BAND = 7  # letter heights. A blank so deep may part two rows of columns.

# Telling a tear from a gutter.
_DARKEST_GROUND = 0.5  # times the tone of the ground under the writing. Anything darker is the backdrop.
_LIGHTEST_GROUND = 1.25  # likewise. Anything lighter is the backdrop too.
_HOLE_WIDENING = 9  # cells, so that a hole is met even if the emptiest place of a gap lies beside it
_TORN_SHARE = 0.3  # of the lines. If more of them meet a hole in a gap, it is a tear.


class _Gutters(NamedTuple):
    """Parallel gutters: the slope of the lines that they are at right angles to, and each x on that squared page."""

    lean: float
    xs: list[float]


class ColumnFinder:
    """Finds the columns of one page, whose letters are `letter_height` pixels high."""

    def __init__(self, maps: ReaderMaps, letter_height: float) -> None:
        self._maps = maps
        self._letter_height = letter_height
        self._bin_width = letter_height / BINS_PER_LETTER
        self._overhang = _OVERHANG * letter_height
        # For each cell, the highest probability of the middle of a line in it or just beside it.
        self._middles = cv2.dilate(maps.middle, np.ones((3, 2), np.uint8))[1::MIDDLE_FINENESS, 1::MIDDLE_FINENESS]
        self._holes = _find_holes(maps)

    def columns_of(self, stretches: list[Spine], right_to_left: bool) -> list[list[Spine]]:
        """The stretches of each column, with the columns in reading order."""

        def columns_within(areas: list[list[Spine]]) -> list[list[Spine]]:
            return [column for area in areas for column in self.columns_of(area, right_to_left)]

        slope = slope_of(stretches)
        gutters = self._find_gutters(stretches, slope)
        if bands := self._split_off_paragraph(stretches, gutters):
            return columns_within(bands)

        side_by_side = self._split_at_gutters(stretches, gutters)
        if len(side_by_side) > 1:
            return columns_within(side_by_side[::-1] if right_to_left else side_by_side)

        # Blank lines alone do not end a column. The bands stand only if some band has columns of its own.
        bands = self._split_at_blank_bands(stretches, slope)
        if len(bands) > 1:
            columns = columns_within(bands)
            if len(columns) > len(bands):
                return columns
        return [stretches]

    def _find_gutters(self, stretches: list[Spine], slope: float) -> _Gutters:
        """The gutters at right angles to the lines, or else at the nearest angle to that at which there are any."""
        points = self._clearly_written_points(stretches)
        if not len(points):
            return _Gutters(slope, [])
        depths = squared(stretches, slope).depths
        if xs := self._gutters_at_lean(points, depths, slope, _FEWEST_LINES_BESIDE):
            return _Gutters(slope, xs)
        for extra_lean in _EXTRA_LEANS:
            if xs := self._gutters_at_lean(points, depths, slope + extra_lean, _MANY_LINES_BESIDE):
                return _Gutters(slope + extra_lean, xs)
        return _Gutters(slope, [])

    def _clearly_written_points(self, stretches: list[Spine]) -> np.ndarray:
        """A point for each bin along each stretch, except where the reader only guessed a line.

        It carries a line on faintly for a few letters, which is enough to bridge a narrow gutter.
        """
        xs = [np.arange(stretch.left, stretch.right, self._bin_width) for stretch in stretches]
        ys = [stretch.ys_at(along) for stretch, along in zip(stretches, xs, strict=True)]
        points = np.c_[np.concatenate(xs), np.concatenate(ys)]
        return points[self._maps.values_at(self._middles, points) > CLEAR_MIDDLE]

    def _gutters_at_lean(self, points: np.ndarray, depths: np.ndarray, lean: float, fewest_beside: int) -> list[float]:
        """The x of each gutter on the page squared by `lean`.

        A gutter is a range of bins that few lines cross, with at least `fewest_beside` lines on either side.
        `points` are where there is writing, and `depths` are those of the lines.
        """
        bins = np.floor(points @ (1, lean) / self._bin_width).astype(int)
        line_counts = np.bincount(bins - bins.min())
        indices = np.arange(len(line_counts))
        bin_xs = (bins.min() + indices + 0.5) * self._letter_height / BINS_PER_LETTER

        lines_before, lines_after = _lines_on_either_side(line_counts)
        emptier_side = np.minimum(lines_before, lines_after)
        fuller_side = np.maximum(lines_before, lines_after)
        between_full_columns = np.minimum(indices, indices[::-1]) > FULL_COLUMN_WIDTH * BINS_PER_LETTER
        may_run_on = between_full_columns & (emptier_side >= _MANY_LINES_BESIDE)
        most_crossing = np.where(may_run_on, _MOST_CROSSING_BETWEEN_FULL_COLUMNS, _MOST_CROSSING) * emptier_side
        has_columns_beside = (emptier_side >= fewest_beside) & (fuller_side >= _FEWEST_LINES_IN_COLUMN)
        in_gap = (line_counts <= most_crossing) & has_columns_beside

        gutter_xs = []
        for start, end in np.flatnonzero(np.diff(in_gap, prepend=False, append=False)).reshape(-1, 2):
            counts = line_counts[start:end]
            emptiest_xs = list(bin_xs[start:end][counts == counts.min()])
            # Between two full columns, a gap that shows the backdrop is a seam and still a gutter.
            if not between_full_columns[start]:
                emptiest_xs = [x for x in emptiest_xs if not self._is_torn(x, depths, lean)]
            if emptiest_xs:
                gutter_xs.append(float(emptiest_xs[len(emptiest_xs) // 2]))
        return gutter_xs

    def _is_torn(self, x: float, depths: np.ndarray, lean: float) -> bool:
        """Whether many of the lines at `depths` meet a hole at this x of the squared page."""
        characters_in_image = np.c_[x - lean * depths, depths + lean * x] / (1 + lean**2)
        return bool(self._maps.values_at(self._holes, characters_in_image).mean() > _TORN_SHARE)

    def _split_off_paragraph(self, stretches: list[Spine], gutters: _Gutters) -> list[list[Spine]]:
        """An upper and a lower band, if a paragraph runs across the head or the foot of the columns. Else nothing."""
        lefts, rights, depths = squared(stretches, gutters.lean)
        from_the_top = np.argsort(depths)
        starts_before = lefts[:, None] + self._overhang < gutters.xs
        ends_after = rights[:, None] - self._overhang > gutters.xs
        crosses = (starts_before & ends_after).any(1)[from_the_top]
        if crosses.sum() < _FEWEST_LINES_IN_PARAGRAPH:
            return []
        crossing_ranks = np.flatnonzero(crosses)
        below_last, above_first = crossing_ranks[-1] + 1, crossing_ranks[0]
        for boundary in (below_last, above_first):
            # The band that holds the crossing lines is a paragraph if they are most of it.
            if 0 < boundary < len(crosses) and max(crosses[:boundary].mean(), crosses[boundary:].mean()) > 0.5:
                return [[stretches[index] for index in band] for band in np.split(from_the_top, [boundary])]
        return []

    def _split_at_gutters(self, stretches: list[Spine], gutters: _Gutters) -> list[list[Spine]]:
        """The writing between each gutter and the next, from the left. A stretch that spans a gutter is split."""
        areas: list[list[Spine]] = [[] for _ in range(len(gutters.xs) + 1)]
        lefts, rights, _ = squared(stretches, gutters.lean)
        for stretch, left, right in zip(stretches, lefts, rights, strict=True):
            spanned = [x for x in gutters.xs if left + self._overhang < x < right - self._overhang]
            for start, end in pairwise([left, *spanned, right]):
                start_in_image, end_in_image = np.interp([start, end], [left, right], [stretch.left, stretch.right])
                area = np.searchsorted(gutters.xs, (start + end) / 2)
                areas[area].append(stretch.between(start_in_image, end_in_image))
        return [area for area in areas if area]

    def _split_at_blank_bands(self, stretches: list[Spine], slope: float) -> list[list[Spine]]:
        """The writing between each deep blank and the next, from the top."""
        depths = squared(stretches, slope).depths
        from_the_top = np.argsort(depths)
        blanks = np.flatnonzero(np.diff(depths[from_the_top]) > _BLANK_BAND * self._letter_height) + 1
        return [[stretches[index] for index in band] for band in np.split(from_the_top, blanks)]


def _find_holes(maps: ReaderMaps) -> np.ndarray:
    """A map that is 1 where the backdrop shows, or just beside it, and 0 elsewhere."""
    stroke_width = READER_LETTER_HEIGHT // 2
    without_strokes = cv2.dilate(maps.reduced, np.ones((stroke_width, stroke_width), np.uint8))
    ground = maps.sampled_in_cells(without_strokes)
    page_tone = np.median(ground[maps.written]) if maps.written.any() else 255
    is_backdrop = (ground < _DARKEST_GROUND * page_tone) | (ground > _LIGHTEST_GROUND * page_tone)
    return cv2.dilate(is_backdrop.view(np.uint8), np.ones((1, _HOLE_WIDENING), np.uint8))


def _lines_on_either_side(line_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each bin, the most lines in any bin within reach on its left, and the same on its right."""
    reach = _COLUMN_REACH * BINS_PER_LETTER
    window_maxima = np.lib.stride_tricks.sliding_window_view(np.pad(line_counts, reach), reach).max(1)
    before = window_maxima[: len(line_counts)]
    after = window_maxima[reach + 1 :]
    # In a blank that is wider than the reach, the columns on either side still count.
    is_blank = line_counts == 0
    before = np.where(is_blank, _filled_from_last_column(before), before)
    after = np.where(is_blank, _filled_from_last_column(after[::-1])[::-1], after)
    return before, after


def _filled_from_last_column(line_counts: np.ndarray) -> np.ndarray:
    """The counts, with each that is too low for a column raised to the last one before it that was high enough."""
    is_column = line_counts >= _FEWEST_LINES_IN_COLUMN
    last_column = np.maximum.accumulate(np.where(is_column, np.arange(len(line_counts)), 0))
    return np.maximum(line_counts, line_counts[last_column])
