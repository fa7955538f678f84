"""Judge a page's script as a whole: the direction in which it runs, and whether its letters are joined."""

from typing import NamedTuple

from ..page import Direction, Doubt, ReadingOverrides, Script, runs_downwards
from .cutter import CutterOutput, share_joined
from .page_reader import ReaderMaps

_PLAIN_DIRECTION = 1.5  # the reader's mean log odds, either way. Nearer to 0 the direction is in doubt.
_PLAINLY_JOINED_OR_NOT = 0.3  # of the cutter's vote, from an even split. Nearer to it the joining is in doubt.


class DirectionEstimate(NamedTuple):
    """The likelier direction of a page's writing, and whether the page left it in doubt."""

    direction: Direction
    in_doubt: bool


class ScriptEstimate(NamedTuple):
    """A page's script, and what the page left in doubt about it, for other pages to settle."""

    script: Script
    doubts: frozenset[Doubt]


def judge_direction(
    maps: ReaderMaps, vertical: bool, overrides: ReadingOverrides, alphabet_direction: Direction | None
) -> DirectionEstimate:
    """The direction of the writing, by the surest guide that there is. The page reader's opinion comes last."""
    if overrides.direction:
        return DirectionEstimate(overrides.direction, in_doubt=False)
    if vertical:
        return DirectionEstimate("ttb-rl", in_doubt=False)
    if alphabet_direction:
        return DirectionEstimate(alphabet_direction, in_doubt=False)
    log_odds = float(maps.right_to_left[maps.level].mean()) if maps.level.any() else 0.0
    return DirectionEstimate("rtl" if log_odds > 0 else "ltr", in_doubt=abs(log_odds) < _PLAIN_DIRECTION)


def judge_script(
    estimate: DirectionEstimate, cutter_outputs: list[CutterOutput], overrides: ReadingOverrides
) -> ScriptEstimate:
    """The script of a page, from its direction and from what the cutter saw in its lines.

    A script that runs from left to right is always cut into letters, however cursive. Its hands range without a
    break from set to running, so any threshold would fall among some writer's pages, and they would be cut in two
    ways. A script that runs downwards is always cut into joined pieces, since the cutter never learnt its letters.
    """
    doubts = {Doubt.DIRECTION} if estimate.in_doubt else set()
    if overrides.joined is not None:
        joined = overrides.joined
    elif estimate.direction == "rtl":
        share = share_joined(cutter_outputs)
        joined = share > 0.5
        if abs(share - 0.5) < _PLAINLY_JOINED_OR_NOT:
            doubts.add(Doubt.JOINED)
    else:
        joined = runs_downwards(estimate.direction)
    return ScriptEstimate(Script(estimate.direction, joined), frozenset(doubts))
