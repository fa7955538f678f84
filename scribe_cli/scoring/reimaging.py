"""What another photograph of the same writing does to a character's features.

Models are fitted to ignore these shifts. Otherwise the blurrier of two pages goes to the hand with the broader pen.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ..numerics import class_means
from ..segmentation.characters import INK
from ..segmentation.strips import FULL_INK
from .features import Descriptor, Inks, widen

_SAMPLE = 4000
_POOLED = 10  # samples that the shift of all letters counts as, in each one's
_PALER_EDGES = (FULL_INK * (np.arange(256) / FULL_INK) ** 1.5).clip(0, 255).astype(np.uint8)


def _tone(ink: np.ndarray) -> float:
    values = ink.ravel().astype(np.float32)
    return float((values * values) @ values + 1) / float(values @ values + 1)


def _blurred(ink: np.ndarray) -> np.ndarray:
    """As at half the resolution: strokes spread, and are then toned and cut out as segmentation would."""
    soft = cv2.GaussianBlur(cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT), (0, 0), 0.9)
    soft = cv2.convertScaleAbs(soft, alpha=_tone(ink) / _tone(soft))
    return soft * cv2.dilate((soft > INK).view(np.uint8), np.ones((3, 3), np.uint8))


def _thinned(ink: np.ndarray) -> np.ndarray:
    return cv2.LUT(ink, _PALER_EDGES)


def _enlarged(ink: np.ndarray) -> np.ndarray:
    """As when the height of the page's letters is measured too low."""
    return cv2.resize(ink, None, fx=1.12, fy=1.12, interpolation=cv2.INTER_CUBIC)


# The breadth of a stroke is partly the hand's, so thinning is discounted less than what only a camera does.
_CHANGES = {_blurred: 1.0, _thinned: 0.2, _enlarged: 1.0}
ENLARGED = list(_CHANGES).index(_enlarged)


class Reimaging:
    """A sample of the references' characters, as they are and under each change."""

    def __init__(self, inks: Sequence[np.ndarray], kinds: np.ndarray, kind_count: int, sample: int = _SAMPLE) -> None:
        inked = np.flatnonzero([ink.size for ink in inks])  # the cohort has features alone
        some = inked[:: 1 + len(inked) // sample]
        self.kinds, self.kind_count, self.some = kinds[some], kind_count, some
        self.changed = [Inks([change(inks[n]) for n in some]) for change in _CHANGES]

    def shifts(self, rows: np.ndarray, descriptors: tuple[Descriptor, ...]) -> np.ndarray:
        """Kinds x changes x features: how far each change moves each kind's mean. `rows` describe the characters."""
        moves = [widen(inks.rows(descriptors)) - rows[self.some] for inks in self.changed]
        means = [
            move.mean(0) + class_means(move - move.mean(0), self.kinds, self.kind_count, _POOLED) for move in moves
        ]
        return np.stack(means, 1) * np.array([*_CHANGES.values()], np.float32)[:, None]
