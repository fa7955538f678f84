"""Find which way up a page is, and whether its script runs downwards."""

from dataclasses import dataclass

import numpy as np

from ..page import Doubt, ReadingOverrides, runs_downwards
from .page_reader import READER_LETTER_HEIGHT, ReaderMaps, read_maps
from .sheet import level_image
from .sizing import read_at_its_size
from .view import turned_view

# The next two are mean log odds over a page that it is upside down. In size, those of held-out training pages reach
# 4 or more, and those of invented scripts stay under 0.5.
_PLAINLY_UPRIGHT = -3.0  # as the page stands. Below this there is no need to look at it the other way up.
_SURE_OF_WAY_UP = 3.0  # either way, once the page has been looked at both ways up
_FEW_LETTERS = 25  # the log odds of so many letters count by half, since a word may look better inverted by chance


@dataclass(frozen=True, eq=False)
class Orientation:
    """How a page lies.

    Attributes:
        turn: The clockwise rotation that sets the page upright: 0, 90, 180 or 270 degrees.
        vertical: Whether its script runs downwards.
        maps: What the reader sees in the level image.
        doubts: Which of the first two the page did not show clearly.
    """

    turn: int
    vertical: bool
    maps: ReaderMaps
    doubts: frozenset[Doubt] = frozenset()


def _log_odds_inverted(maps: ReaderMaps) -> float:
    """The mean log odds that the level writing is upside down, drawn towards 0 where there is little of it."""
    letters = maps.letter_count(maps.level)
    if not letters:
        return 0.0
    return float(maps.inverted[maps.level].mean() * letters / (letters + _FEW_LETTERS))


def _log_odds_inverted_both_ways(maps: ReaderMaps) -> float:
    """The same log odds, from the page as it stands and after a half turn.

    Taking half of the difference removes any bias that the reader has about a script whichever way up it lies.
    """
    half_turned = read_maps(turned_view(maps.reduced, 180).grey, READER_LETTER_HEIGHT)
    return (_log_odds_inverted(maps) - _log_odds_inverted(half_turned)) / 2


def _read_turned(grey: np.ndarray, turn: int, vertical: bool = False, doubt: Doubt | None = None) -> Orientation:
    """Turn a page and read it afresh, so that it gives exactly what it would have given had it come upright."""
    maps = read_at_its_size(level_image(turned_view(grey, turn).grey, vertical))
    return Orientation(turn, vertical, maps, frozenset([doubt] if doubt else []))


def _orient_sideways_page(grey: np.ndarray, maps: ReaderMaps, overrides: ReadingOverrides) -> Orientation:
    """The orientation of a page whose lines run up or down. If it has no way up, its script runs downwards."""
    quarter_turned = read_maps(turned_view(maps.reduced, 90).grey, READER_LETTER_HEIGHT)
    log_odds = _log_odds_inverted_both_ways(quarter_turned)
    in_doubt = abs(log_odds) < _SURE_OF_WAY_UP
    if in_doubt and not overrides.direction:
        return _read_turned(grey, 0, vertical=True, doubt=Doubt.VERTICAL)
    return _read_turned(grey, 270 if log_odds > 0 else 90, doubt=Doubt.WAY_UP if in_doubt else None)


def _orient_level_page(grey: np.ndarray, maps: ReaderMaps) -> Orientation:
    """The orientation of a page whose lines run across. It is left as it stands unless it is surely upside down."""
    if _log_odds_inverted(maps) < _PLAINLY_UPRIGHT:
        return Orientation(turn=0, vertical=False, maps=maps)
    log_odds = _log_odds_inverted_both_ways(maps)
    if log_odds > _SURE_OF_WAY_UP:
        return _read_turned(grey, 180)
    doubts = [Doubt.WAY_UP] if log_odds > -_SURE_OF_WAY_UP else []
    return Orientation(turn=0, vertical=False, maps=maps, doubts=frozenset(doubts))


def find_orientation(grey: np.ndarray, overrides: ReadingOverrides) -> Orientation:
    """How a page lies: as is `overrides`, or else as its script shows."""
    vertical = runs_downwards(overrides.direction)
    if vertical or overrides.turn is not None:
        return _read_turned(grey, overrides.turn or 0, vertical)
    maps = read_at_its_size(grey)
    lies_sideways = maps.level.sum() < maps.written.sum() / 2
    return _orient_sideways_page(grey, maps, overrides) if lies_sideways else _orient_level_page(grey, maps)
