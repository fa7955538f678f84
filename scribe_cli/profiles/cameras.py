"""References in which the hand and the camera coincide, so that learning one is learning the other."""

from itertools import combinations

import numpy as np

from ..scoring.training_set import Specimen

# A measure, the gap between two hands' pages from which it tells them apart, and what to call it. Each gap
# is about twice what nine in ten pairs of training pages from one book stay within.
_TELLING = (
    (lambda pages: np.log(pages["letter_height"]), 0.45, "resolution"),
    (lambda pages: pages["blur"], 0.15, "sharpness"),
    (lambda pages: pages["softness"], 0.45, "sharpness"),
    (lambda pages: pages["flatness"], 0.2, "being in plain black and white"),
)


def coinciding_cameras(specimens: list[Specimen], hands: tuple[str, ...]) -> list[str]:
    """One warning, if every page of some hand differs from every page of another in how it was photographed."""
    pages = [np.array([s.described.style.conditions for s in specimens if s.hand == n]) for n in range(len(hands))]
    found: dict[tuple[int, int], str] = {}
    for measure, least, name in _TELLING:
        ranges = [(measure(each).min(), measure(each).max()) for each in pages]
        for a, b in combinations(range(len(hands)), 2):
            if max(ranges[a][0] - ranges[b][1], ranges[b][0] - ranges[a][1]) > least:
                found.setdefault((a, b), name)
    if not found:
        return []
    (a, b), name = next(iter(found.items()))
    more = f" So do {len(found) - 1} more pairs of hands." * (len(found) > 1)
    return [
        f"The photographs of {hands[a]} and of {hands[b]} all differ in {name}, so the votes may follow the camera "
        f"and not the hand.{more} Add pages of each that were photographed alike."
    ]
