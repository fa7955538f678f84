"""How stretches of writing lie to one another, and which of them make one line."""

import numpy as np

from .columns import squared
from .spines import Spine

_SAME_ROW = 0.42  # of the pitch: two stretches whose ends lie no further apart than this in depth are one line
_SAME_ROW_OF_GLOSSES, _GAP_IN_A_GLOSS = 0.7, 3  # letter heights
_CLOSE_LINES = 0.35  # the quantile of the steps between lines that is the pitch, since paragraphs stand further apart
_RISE_COST = 8  # a step up or down counts against a join as much as a gap so many times as wide


def rise_between(left: Spine, right: Spine, slope: float) -> float:
    """How far below the path of one stretch another runs, where they overlap or come nearest."""
    x = (max(left.left, right.left) + min(left.right, right.right)) / 2
    ends = [np.clip(x, each.left, each.right) for each in (left, right)]
    return right.height_at(ends[1]) - left.height_at(ends[0]) - slope * float(ends[1] - ends[0])


def neighbours(spines: list[Spine], slope: float, reach: float) -> list[tuple[int, int]]:
    """The pairs of stretches whose depths differ by less than `reach`, and by what a bend may add."""
    depths = squared(spines, slope)[2]
    order = np.argsort(depths).tolist()
    ends = np.searchsorted(depths[order], depths[order] + 2 * reach).tolist()
    return [(a, b) for place, a in enumerate(order) for b in order[place + 1 : ends[place]]]


def overlap(a: Spine, b: Spine) -> float:
    return min(a.right, b.right) - max(a.left, b.left)


def pitch_of(spines: list[Spine], slope: float, letter_height: float) -> float:
    """The usual distance between the lines of a column."""
    longest = np.quantile([spine.length for spine in spines], 0.8)
    long = [spine for spine in spines if spine.length > 0.4 * longest and spine.interlinear < 0]
    steps: dict[int, float] = {}
    for a, b in neighbours(long, slope, 5 * letter_height) if long else ():
        if overlap(long[a], long[b]) > 0 and (rise := abs(rise_between(long[a], long[b], slope))) > letter_height:
            steps[a] = min(rise, steps.get(a, np.inf))
    return float(np.quantile(list(steps.values()), _CLOSE_LINES)) if steps else 3 * letter_height


def _joined(spines: list[Spine], slope: float, most_rise: float, most_gap: float = np.inf) -> list[Spine]:
    """Stretches that continue one another across a blank or a hole, joined, the nearest first."""
    links = []
    for pair in neighbours(spines, slope, 2 * most_rise) if spines else ():
        a, b = sorted(pair, key=lambda index: spines[index].left)
        gap, rise = spines[b].left - spines[a].right, abs(rise_between(spines[a], spines[b], slope))
        if -2 * spines[a].letter_height < gap < most_gap and rise < most_rise and spines[b].right > spines[a].right:
            links.append((gap + _RISE_COST * rise, a, b))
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


def from_the_top(lines: list[Spine], slope: float) -> list[Spine]:
    return [lines[index] for index in np.argsort(squared(lines, slope)[2])] if lines else []


def in_rows(added: list[Spine], slope: float = 0) -> list[Spine]:
    """The stretches of glosses or notes as lines, from the top. A wide gap parts two glosses."""
    letter_height = float(np.median([spine.letter_height for spine in added])) if added else 0
    return from_the_top(
        _joined(added, slope, _SAME_ROW_OF_GLOSSES * letter_height, _GAP_IN_A_GLOSS * letter_height), slope
    )


def as_lines(stretches: list[Spine], slope: float, pitch: float) -> list[Spine]:
    """The stretches of a column's main text as lines, from the top."""
    return from_the_top(_joined(stretches, slope, _SAME_ROW * pitch), slope)
