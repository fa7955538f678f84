"""The specimens in a profile of format 1 or 2, which keeps no ink: each hand's letters as canvases, with no source."""

import numpy as np

from .contents import GALLERY
from .profile import Profile

_FULL_INK = 200
"""The byte for a canvas's value of 1."""


def gallery_canvases(profile: Profile, hand: int) -> list[np.ndarray]:
    """For each letter class, specimens x rows x columns, the most typical first. None if they were taken out."""
    stored = profile.load(GALLERY)
    if not stored:
        return []
    return [of_class[of_class.any((1, 2))] / _FULL_INK for of_class in stored["specimens"][hand]]
