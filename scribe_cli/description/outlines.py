"""The build of one character, from its outline."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..page import Character


class Outline(NamedTuple):
    """Lengths are in pixels of the crop, and `top` is a row of its line.

    The head and the foot are its upper and lower thirds. A tilt is how much higher its top, or its foot, lies in its
    right third than in its left. `lean` is that of its whole body, in degrees to the right.
    """

    top: int
    height: int
    width: int
    head_width: int
    foot_width: int
    top_tilt: int
    foot_tilt: int
    lean: float


def _span(inked: np.ndarray) -> tuple[int, int]:
    """The first place that is inked, and the one after the last."""
    return int(inked.argmax()), len(inked) - int(inked[::-1].argmax())


@lru_cache(maxsize=100_000)
def outline_of(character: Character) -> Outline:
    """The outline is drawn at half of the character's own darkness, so that pale ink does not make a letter small."""
    inked = character.ink >= character.ink.max() / 2
    (top, foot), (left, right) = _span(inked.any(1)), _span(inked.any(0))
    inked = inked[top:foot, left:right]
    rows, columns = (max(1, round(side / 3)) for side in inked.shape)
    head, base = _span(inked[:rows].any(0)), _span(inked[-rows:].any(0))
    left_side, right_side = _span(inked[:, :columns].any(1)), _span(inked[:, -columns:].any(1))
    moments = cv2.moments(inked.astype(np.uint8))
    return Outline(
        top=character.origin[1] + top,
        height=foot - top,
        width=right - left,
        head_width=head[1] - head[0],
        foot_width=base[1] - base[0],
        top_tilt=left_side[0] - right_side[0],
        foot_tilt=left_side[1] - right_side[1],
        lean=float(np.degrees(np.arctan2(-moments["mu11"], moments["mu02"]))),
    )
