"""References in which the hand and the camera coincide, so that learning one is learning the other."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..scoring.training_set import AttributedPage


class _Difference(NamedTuple):
    """A `measure` of CONDITIONS, the `gap` between two hands' pages from which it tells them apart, and its `name`."""

    measure: Callable[[np.ndarray], np.ndarray]
    gap: float
    name: str


# Each gap is about twice what nine in ten pairs of training pages from one book stay within.
_DIFFERENCES = (
    _Difference(lambda conditions: np.log(conditions["letter_height"]), 0.45, "resolution"),
    _Difference(lambda conditions: conditions["blur"], 0.15, "sharpness"),
    _Difference(lambda conditions: conditions["softness"], 0.45, "sharpness"),
    _Difference(lambda conditions: conditions["flatness"], 0.2, "being in plain black and white"),
)


def coinciding_cameras(references: list[AttributedPage], hands: tuple[str, ...]) -> list[str]:
    """One warning, if every page of some hand differs from every page of another in how it was photographed."""
    conditions = [
        np.array([reference.features.line_style.conditions for reference in references if reference.hand == hand])
        for hand in range(len(hands))
    ]
    differing: dict[tuple[int, int], str] = {}
    for difference in _DIFFERENCES:
        lowest = [difference.measure(pages).min() for pages in conditions]
        highest = [difference.measure(pages).max() for pages in conditions]
        for one, other in combinations(range(len(hands)), 2):
            if max(lowest[one] - highest[other], lowest[other] - highest[one]) > difference.gap:
                differing.setdefault((one, other), difference.name)
    if not differing:
        return []
    (one, other), name = next(iter(differing.items()))
    more = f" So do {len(differing) - 1} more pairs of hands." if len(differing) > 1 else ""
    return [
        f"The photographs of {hands[one]} and of {hands[other]} all differ in {name}, so the votes may follow the "
        f"camera and not the hand.{more} Add pages of each that were photographed alike."
    ]
