"""Which way up a page is, and whether its script runs downwards."""

from dataclasses import dataclass

import numpy as np

from ..page import Doubt, ReadingOverrides
from .page_reader import READER_LETTER_HEIGHT, Maps, read_maps
from .sheet import level
from .sizing import read_at_its_size
from .view import turned_view

# In log odds, as the mean over a page. Held-out training pages reach 4 or more, and invented scripts under 0.5.
_PLAINLY_UPRIGHT = -3.0  # as the page stands. There is then no need to look at it the other way up.
_SURE = 3.0  # between the two ways up
_FEWEST_LETTERS = 25  # a word or two may look better upside down by chance


@dataclass(frozen=True, eq=False)
class Upright:
    """`turn` is the clockwise quarter turn that sets the page upright. `maps` are of it turned, and then `level`."""

    turn: int
    vertical: bool
    maps: Maps
    doubts: frozenset[Doubt] = frozenset()


def _inverted(maps: Maps) -> float:
    """The mean log odds that the level writing is upside down, drawn towards 0 where there is little of it."""
    letters = maps.letters(maps.level)
    return float(maps.inverted[maps.level].mean() * letters / (letters + _FEWEST_LETTERS)) if letters else 0.0


def _leaning(reduced: np.ndarray, as_it_stands: Maps | None = None) -> float:
    """Positive if a page with level lines, at the reader's size, looks upside down. A half turn flips the sign."""
    stands = as_it_stands or read_maps(reduced, READER_LETTER_HEIGHT)
    return (_inverted(stands) - _inverted(read_maps(turned_view(reduced, 180).grey, READER_LETTER_HEIGHT))) / 2


def _lies_sideways(maps: Maps) -> bool:
    return bool(maps.level.sum() < maps.written.sum() / 2)


def set_upright(grey: np.ndarray, known: ReadingOverrides) -> Upright:
    """A page is turned only where its script plainly shows its way up. Otherwise it is left, and the doubt is noted.

    It is then read afresh, so that it gives exactly what it would have given had it come upright.
    """

    def read(turn: int, vertical: bool = False, *doubts: Doubt) -> Upright:
        maps = read_at_its_size(level(turned_view(grey, turn).grey, vertical))
        return Upright(turn, vertical, maps, frozenset(doubts))

    vertical = bool(known.direction and known.direction.startswith("ttb"))
    if vertical or known.turn is not None:
        return read(known.turn or 0, vertical)
    maps = read_at_its_size(grey)
    if _lies_sideways(maps):
        lean = _leaning(turned_view(maps.reduced, 90).grey)
        if abs(lean) < _SURE and not known.direction:
            return read(0, True, Doubt.VERTICAL)
        return read(270 if lean > 0 else 90, False, *[Doubt.WAY_UP] * (abs(lean) < _SURE))
    if _inverted(maps) < _PLAINLY_UPRIGHT:
        return Upright(0, False, maps)
    lean = _leaning(maps.reduced, maps)
    return read(180) if lean > _SURE else Upright(0, False, maps, frozenset([Doubt.WAY_UP] * (lean > -_SURE)))
