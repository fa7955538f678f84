"""How stretches of writing lie to one another, and which of them make one line.

Throughout, `slope` is how far the lines of the page or column fall for each pixel to the right.
"""

from typing import NamedTuple

import numpy as np

from .averages import weighted_median
from .spines import Spine

# Measuring the pitch.
_FULL_LINE_QUANTILE = 0.8  # of the stretches' lengths: the length of a full line
_LONG_STRETCH = 0.4  # of a full line. A shorter stretch may be a gloss, and would halve the pitch.
_WIDEST_PITCH = 5  # letter heights, within which the next line is sought
_PITCH_QUANTILE = 0.35  # of the steps between lines. It is under the median since paragraphs stand further apart.
_DEFAULT_PITCH = 3  # letter heights, where no line stands above another

# Joining stretches.
_MOST_DROP_IN_A_LINE = 0.42  # pitches. Under a half, so that no stretch can continue two lines.
_MOST_DROP_IN_AN_ADDITION = 0.7  # letter heights, since additions have no pitch
_WIDEST_GAP_IN_AN_ADDITION = 3  # letter heights. A wider gap parts two additions.
_MOST_OVERLAP = 2  # letter heights. Stretches that overlap further lie one above the other.
_DROP_COST = 8  # a step up or down counts against a join as much as a gap so many times as wide


class SquaredSpines(NamedTuple):
    """For each of some spines, its left end, its right end and the depth of its centre on the squared page."""

    lefts: np.ndarray
    rights: np.ndarray
    depths: np.ndarray


def slope_of(spines: list[Spine]) -> float:
    """The median slope of some spines. A long one shows its slope better, and counts by the square of its width."""
    widths, falls = np.array([spine.points[-1] - spine.points[0] for spine in spines]).T
    return weighted_median(falls / widths, widths**2)


def squared(spines: list[Spine], slope: float) -> SquaredSpines:
    """Where some spines lie once the page is rotated so that lines of this slope are level."""
    across, down = (1, slope), (-slope, 1)
    return SquaredSpines(
        lefts=np.array([spine.points[0] for spine in spines]) @ across,
        rights=np.array([spine.points[-1] for spine in spines]) @ across,
        depths=np.array([spine.centre for spine in spines]) @ down,
    )


def overlap(first: Spine, second: Spine) -> float:
    """The pixels across the page that two spines share. A gap between them is negative."""
    return min(first.right, second.right) - max(first.left, second.left)


def drop_between(first: Spine, second: Spine, slope: float) -> float:
    """How many pixels above or below the course of one spine another runs, where they overlap or come nearest."""
    meeting_x = (max(first.left, second.left) + min(first.right, second.right)) / 2
    first_x = np.clip(meeting_x, first.left, first.right)
    second_x = np.clip(meeting_x, second.left, second.right)
    return abs(second.y_at(second_x) - first.y_at(first_x) - slope * float(second_x - first_x))


def neighbouring_pairs(spines: list[Spine], slope: float, reach: float) -> list[tuple[int, int]]:
    """The indices, upper first, of the pairs of spines that may come within `reach` pixels in depth.

    Their centres may be twice as far apart as that, since lines bend.
    """
    if not spines:
        return []
    depths = squared(spines, slope).depths
    order = np.argsort(depths).tolist()
    ends = np.searchsorted(depths[order], depths[order] + 2 * reach).tolist()
    return [(upper, lower) for rank, upper in enumerate(order) for lower in order[rank + 1 : ends[rank]]]


def pitch_of(stretches: list[Spine], slope: float, letter_height: float) -> float:
    """The usual distance, in pixels, between the lines of a column."""
    full_length = np.quantile([stretch.length for stretch in stretches], _FULL_LINE_QUANTILE)
    long = [
        stretch for stretch in stretches if stretch.length > _LONG_STRETCH * full_length and stretch.interlinear < 0
    ]
    step_to_next: dict[int, float] = {}
    for upper, lower in neighbouring_pairs(long, slope, _WIDEST_PITCH * letter_height):
        if overlap(long[upper], long[lower]) <= 0:
            continue
        drop = drop_between(long[upper], long[lower], slope)
        if drop > letter_height:
            step_to_next[upper] = min(drop, step_to_next.get(upper, np.inf))
    if not step_to_next:
        return _DEFAULT_PITCH * letter_height
    return float(np.quantile(list(step_to_next.values()), _PITCH_QUANTILE))


class _Join(NamedTuple):
    """That the stretch with one index may be continued by that with another. Joins sort from the cheapest."""

    cost: float
    left_index: int
    right_index: int


def _possible_joins(stretches: list[Spine], slope: float, most_drop: float, widest_gap: float) -> list[_Join]:
    """Every pair of stretches of which the second could continue the first. The limits are in pixels."""
    joins = []
    for pair in neighbouring_pairs(stretches, slope, 2 * most_drop):
        left_index, right_index = sorted(pair, key=lambda index: stretches[index].left)
        first, second = stretches[left_index], stretches[right_index]
        gap = second.left - first.right
        drop = drop_between(first, second, slope)
        follows = second.right > first.right and -_MOST_OVERLAP * first.letter_height < gap < widest_gap
        if follows and drop < most_drop:
            joins.append(_Join(gap + _DROP_COST * drop, left_index, right_index))
    return joins


def _joined_into_lines(stretches: list[Spine], slope: float, most_drop: float, widest_gap: float) -> list[Spine]:
    """Lines from the top, made by joining stretches across blanks and holes, the cheapest join first."""
    if not stretches:
        return []
    successor: dict[int, int] = {}
    continuations: set[int] = set()
    for join in sorted(_possible_joins(stretches, slope, most_drop, widest_gap)):
        if join.left_index not in successor and join.right_index not in continuations:
            successor[join.left_index] = join.right_index
            continuations.add(join.right_index)

    lines = []
    for index in sorted(set(range(len(stretches))) - continuations):
        line = stretches[index]
        while index in successor:
            index = successor[index]
            line = line.followed_by(stretches[index])
        lines.append(line)
    return [lines[index] for index in np.argsort(squared(lines, slope).depths)]


def join_main_text(stretches: list[Spine], slope: float, pitch: float) -> list[Spine]:
    """The stretches of a column's main text as lines, from the top. A line may have a gap of any width."""
    return _joined_into_lines(stretches, slope, most_drop=_MOST_DROP_IN_A_LINE * pitch, widest_gap=np.inf)


def join_additions(stretches: list[Spine], slope: float) -> list[Spine]:
    """The stretches of glosses or notes as lines, from the top."""
    if not stretches:
        return []
    letter_height = float(np.median([stretch.letter_height for stretch in stretches]))
    return _joined_into_lines(
        stretches,
        slope,
        most_drop=_MOST_DROP_IN_AN_ADDITION * letter_height,
        widest_gap=_WIDEST_GAP_IN_AN_ADDITION * letter_height,
    )
