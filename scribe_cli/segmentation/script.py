"""What a page's script is like as a whole: the direction in which it is read, and whether its letters are joined."""

from dataclasses import dataclass

from ..page import Direction, Doubt, ReadingOverrides
from .cutter import Reading, likeliest_script, share_joined
from .page_reader import Maps

_PLAIN_DIRECTION = 1.5  # the mean log odds, either way, from which the reader's word stands
_PLAINLY_JOINED = 0.3  # on either side of an even share


@dataclass(frozen=True)
class JudgedScript:
    direction: Direction
    joined: bool
    doubts: frozenset[Doubt] = frozenset()


def direction_of(
    maps: Maps, vertical: bool, known: ReadingOverrides, spoken: Direction | None
) -> tuple[Direction, bool]:
    """The direction, and whether it is in doubt. `spoken` is that of a transcription's alphabet."""
    if given := known.direction or ("ttb-rl" if vertical else spoken):
        return given, False
    log_odds = float(maps.right_to_left[maps.level].mean()) if maps.level.any() else 0.0
    return "rtl" if log_odds > 0 else "ltr", abs(log_odds) < _PLAIN_DIRECTION


def looks_square(readings: list[Reading]) -> bool:
    """The cutter sees letters at over twice the reader's size, and knows worn Hebrew better."""
    return likeliest_script(readings) == "square"


def script_of(direction: Direction, in_doubt: bool, readings: list[Reading], known: ReadingOverrides) -> JudgedScript:
    """A script that runs from left to right is always cut into letters, however cursive.

    Its hands range without a break from set to running, so any line drawn between them would pass through some
    writer's pages, and they would be cut in two ways.
    """
    doubts = frozenset([Doubt.DIRECTION] * in_doubt)
    if known.joined is not None or direction != "rtl":
        return JudgedScript(direction, direction.startswith("ttb") if known.joined is None else known.joined, doubts)
    share = share_joined(readings)
    return JudgedScript(direction, share > 0.5, doubts.union([Doubt.JOINED] * (abs(share - 0.5) < _PLAINLY_JOINED)))
