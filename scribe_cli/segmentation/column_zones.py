"""Sort the stretches of one column into lines of main text, glosses between them, and additions in its margins."""

from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np

from .columns import BINS_PER_LETTER
from .rows import drop_between, join_additions, join_main_text, neighbouring_pairs, overlap, pitch_of, slope_of, squared
from .spines import Spine

FEWEST_LINES_FOR_MARGINS = 6
"""Fewer lines than this do not show where a column's margins are."""

# The margins.
_EDGE_SHARE = 0.2  # a column reaches as far as this share of its lines do, so a few long lines do not widen it
_LEAST_INSIDE = 0.3  # of a stretch's width. One with less than this between the column's edges is in the margin.
_LONGEST_FOLIO_NUMBER = 7  # letter heights. A longer line that stands apart is a heading or a last line.

# Distances between lines, in pitches.
_NO_ROOM = 0.62  # two lines so near cannot both have been ruled for
_SQUEEZED = 0.75  # nearer than this, a line is out of step with the text
_NEARER_THAN_A_LINE = 0.85  # within this, the reader's word that a stretch is a gloss is enough
_SET_APART = 1.6  # further than this, a line is out of step with the text

# How a gloss compares with the text.
_MUCH_SHORTER = 0.55  # of its line's length
_SMALLER = 0.92  # of its line's letter height
_MUCH_SMALLER = 0.7  # of the page's letter height. The reader's word is then enough at any distance.

# Lines that may not be writing.
_DOUBTFUL_WRITING = 0.78  # of the page's usual probability. On held-out training pages most lines below it were none.
_OVERLAP_DIVISOR = 3  # to be in step with its neighbour, a doubtful line must run along a third of it


@dataclass(frozen=True)
class _Ruling:
    """How a column is laid out: the slope of its lines, their pitch, and the page's letter height in pixels."""

    slope: float
    pitch: float
    letter_height: float

    def pitches_between(self, first: Spine, second: Spine) -> float:
        return drop_between(first, second, self.slope) / self.pitch


def lines_of_column(stretches: list[Spine], letter_height: float, usual_writing: float) -> list[Spine]:
    """A column's lines, each with its zone: the main text from the top, then the glosses, then the margins.

    `letter_height` is the page's, and `usual_writing` is the reader's probability of handwriting on most of it.
    """
    slope = slope_of(stretches)
    ruling = _Ruling(slope, pitch_of(stretches, slope, letter_height), letter_height)
    in_margin = _beyond_the_edges(stretches, ruling)
    is_gloss = _between_the_lines(stretches, ruling) & ~in_margin

    main = join_main_text(list(compress(stretches, ~in_margin & ~is_gloss)), slope, ruling.pitch)
    main = _without_strays(main, ruling, usual_writing)
    main = _with_folio_numbers_in_margin(main, ruling)
    glosses = [replace(stretch, zone="interlinear") for stretch in compress(stretches, is_gloss)]
    marginal = [replace(stretch, zone="margin") for stretch in compress(stretches, in_margin)]
    return main + join_additions(glosses, slope) + join_additions(marginal, slope)


def _beyond_the_edges(stretches: list[Spine], ruling: _Ruling) -> np.ndarray:
    """Whether each stretch lies mostly to the left or the right of its column."""
    lefts, rights, _ = squared(stretches, ruling.slope)
    bin_width = ruling.letter_height / BINS_PER_LETTER
    xs = np.arange(lefts.min(), rights.max() + bin_width, bin_width)
    begun = np.searchsorted(np.sort(lefts), xs, "right")
    ended = np.searchsorted(np.sort(rights), xs)
    line_counts = begun - ended
    if line_counts.max() < FEWEST_LINES_FOR_MARGINS:
        return np.zeros(len(stretches), bool)
    column_xs = xs[line_counts >= _EDGE_SHARE * line_counts.max()]
    width_inside = np.minimum(rights, column_xs[-1]) - np.maximum(lefts, column_xs[0])
    return width_inside < _LEAST_INSIDE * (rights - lefts)


def _between_the_lines(stretches: list[Spine], ruling: _Ruling) -> np.ndarray:
    """Whether each stretch is an interlinear gloss."""
    gloss_height = _MUCH_SMALLER * ruling.letter_height
    is_gloss = np.array([stretch.interlinear > 0 and stretch.letter_height < gloss_height for stretch in stretches])
    for upper, lower in neighbouring_pairs(stretches, ruling.slope, ruling.pitch):
        is_gloss[upper] |= _is_gloss_on(stretches[upper], stretches[lower], ruling)
        is_gloss[lower] |= _is_gloss_on(stretches[lower], stretches[upper], ruling)
    return is_gloss


def _is_gloss_on(stretch: Spine, line: Spine, ruling: _Ruling) -> bool:
    """Whether a stretch was added above or below a line. The nearer it is, the less else has to show it."""
    runs_along = overlap(stretch, line) > min(stretch.length, line.length) / 2
    if not runs_along or line.interlinear >= 0:
        return False
    distance = ruling.pitches_between(stretch, line)
    # The page's height is a ceiling, or a large addition would make a gloss of the text beside it.
    size = stretch.letter_height / min(line.letter_height, ruling.letter_height)
    if distance < _NEARER_THAN_A_LINE and stretch.interlinear > 0:
        return True
    if distance < _SQUEEZED and (stretch.length < _MUCH_SHORTER * line.length or size < _SMALLER):
        return True
    is_hardly_longer = stretch.length < line.length / _SMALLER
    return distance < _NO_ROOM and size < 1 and is_hardly_longer


def _without_strays(lines: list[Spine], ruling: _Ruling, usual_writing: float) -> list[Spine]:
    """A column's lines from the top, less those that the reader doubts and that are out of step with the text."""

    def keeps_step(line: Spine, neighbour: Spine) -> bool:
        a_pitch_away = _SQUEEZED < ruling.pitches_between(line, neighbour) < _SET_APART
        return a_pitch_away and overlap(line, neighbour) > neighbour.length / _OVERLAP_DIVISOR

    kept = [line.writing > _DOUBTFUL_WRITING * usual_writing for line in lines]
    # A line that is kept vouches for its neighbours. One sweep up and one down carry that through a worn passage.
    downwards = range(len(lines))
    for first, second in [*pairwise(reversed(downwards)), *pairwise(downwards)]:
        if kept[second] and not kept[first]:
            kept[first] = keeps_step(lines[first], lines[second])
        elif kept[first] and not kept[second]:
            kept[second] = keeps_step(lines[second], lines[first])
    return list(compress(lines, kept))


def _with_folio_numbers_in_margin(lines: list[Spine], ruling: _Ruling) -> list[Spine]:
    """A column's lines from the top, with a short first or last one moved to the margin if it stands apart."""
    if len(lines) < FEWEST_LINES_FOR_MARGINS:
        return lines
    lines = list(lines)
    for end, neighbour in ((0, 1), (-1, -2)):
        stands_apart = drop_between(lines[end], lines[neighbour], ruling.slope) > _SET_APART * ruling.pitch
        if stands_apart and lines[end].length < _LONGEST_FOLIO_NUMBER * ruling.letter_height:
            lines[end] = replace(lines[end], zone="margin")
    return lines
