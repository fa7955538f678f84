"""What another photograph of the same writing does to a character's features.

Models are fitted to ignore these shifts. Otherwise the blurrier of two pages goes to the hand with the broader pen.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ..arrays import at_most
from ..descriptors.canvas import ink_tone
from ..numerics import class_means
from ..segmentation.characters import INK_THRESHOLD
from ..segmentation.strips import FULL_INK
from .descriptors import Crops, Descriptor
from .features import as_float32

_MOST_CHARACTERS = 4000
_PRIOR_CHARACTERS = 10
"""A rare letter's shift is drawn towards that of all letters, as if it had so many more characters."""

_BLUR = 0.9
"""In pixels of a crop. It is about what a photograph at half the resolution does."""
_THINNING = 1.5
"""The power to which darkness is raised. It pales the edges of a stroke, and leaves its middle."""
_ENLARGEMENT = 1.12

_PALER_EDGES = (FULL_INK * (np.arange(256) / FULL_INK) ** _THINNING).clip(0, 255).astype(np.uint8)


def _blurred(ink: np.ndarray) -> np.ndarray:
    """Strokes spread, and are then brought back to their tone and cut out, as segmentation would do."""
    soft = cv2.GaussianBlur(cv2.copyMakeBorder(ink, 1, 1, 1, 1, cv2.BORDER_CONSTANT), (0, 0), _BLUR)
    soft = cv2.convertScaleAbs(soft, alpha=float(ink_tone(ink) / ink_tone(soft)))
    near_ink = cv2.dilate((soft > INK_THRESHOLD).view(np.uint8), np.ones((3, 3), np.uint8))
    return soft * near_ink


def _thinned(ink: np.ndarray) -> np.ndarray:
    """As in a brighter exposure."""
    return cv2.LUT(ink, _PALER_EDGES)


def _enlarged(ink: np.ndarray) -> np.ndarray:
    """As when the letter height of the page is measured too low."""
    return cv2.resize(ink, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC)


# The breadth of a stroke is partly the hand's, so thinning is discounted less than what only a camera does.
_WEIGHT_OF_CHANGE = {_blurred: 1.0, _thinned: 0.2, _enlarged: 1.0}
ENLARGED = list(_WEIGHT_OF_CHANGE).index(_enlarged)
"""The place of enlargement along the axis of changes."""


class Reimaging:
    """A sample of the references' characters, blurred, thinned and enlarged."""

    def __init__(
        self, inks: Sequence[np.ndarray], letter_classes: np.ndarray, class_count: int, most: int = _MOST_CHARACTERS
    ) -> None:
        with_ink = np.flatnonzero([ink.size for ink in inks])  # The cohort's characters have features but no ink.
        self._sample = with_ink[at_most(most, len(with_ink))]
        self._letter_classes = letter_classes[self._sample]
        self._class_count = class_count
        self._changed = [Crops([change(inks[row]) for row in self._sample]) for change in _WEIGHT_OF_CHANGE]

    def shifts(self, features: np.ndarray, descriptors: tuple[Descriptor, ...]) -> np.ndarray:
        """Letter classes x changes x values: how far each change moves the mean of each class, times its weight.

        `features` are those of all the unchanged characters, by the same `descriptors`.
        """
        shifts = []
        for changed in self._changed:
            moves = as_float32(changed.features(descriptors)) - features[self._sample]
            common = moves.mean(0)
            shifts.append(
                common + class_means(moves - common, self._letter_classes, self._class_count, _PRIOR_CHARACTERS)
            )
        return np.stack(shifts, 1) * np.array(list(_WEIGHT_OF_CHANGE.values()), np.float32)[:, None]
