"""What another photograph of the same writing does to a character's features.

Models are fitted to ignore these shifts. Otherwise the blurrier of two pages goes to the hand with the broader pen.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from ..arrays import at_most
from ..descriptors.canvas import ink_tone
from ..numerics import class_means
from ..page import Character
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


_changed_features: WeakKeyDictionary[Character, dict[tuple[Descriptor, ...], np.ndarray]] = WeakKeyDictionary()
"""For each character and its descriptors, changes x values. The folds of an enrolment share most of these."""


def _features_when_changed(characters: list[Character], descriptors: tuple[Descriptor, ...]) -> np.ndarray:
    """Changes x characters x values."""
    if new := [character for character in characters if descriptors not in _changed_features.get(character, ())]:
        changed = [Crops([change(each.ink) for each in new]).features(descriptors) for change in _WEIGHT_OF_CHANGE]
        for character, rows in zip(new, np.stack(changed, 1), strict=True):
            _changed_features.setdefault(character, {})[descriptors] = rows
    return np.stack([_changed_features[character][descriptors] for character in characters], 1)


class Reimaging:
    """A sample of the references' characters, blurred, thinned and enlarged."""

    def __init__(
        self,
        characters: Sequence[Character],
        letter_classes: np.ndarray,
        class_count: int,
        most: int = _MOST_CHARACTERS,
    ) -> None:
        # The cohort's characters have features but no ink.
        with_ink = np.flatnonzero([character.ink.size for character in characters])
        self._sample = with_ink[at_most(most, len(with_ink))]
        self._letter_classes = letter_classes[self._sample]
        self._class_count = class_count
        self._characters = [characters[row] for row in self._sample]

    def shifts(self, features: np.ndarray, descriptors: tuple[Descriptor, ...]) -> np.ndarray:
        """Letter classes x changes x values: how far each change moves the mean of each class, times its weight.

        `features` are those of all the unchanged characters, by the same `descriptors`.
        """
        shifts = []
        for changed in _features_when_changed(self._characters, descriptors):
            moves = as_float32(changed) - features[self._sample]
            common = moves.mean(0)
            shifts.append(
                common + class_means(moves - common, self._letter_classes, self._class_count, _PRIOR_CHARACTERS)
            )
        return np.stack(shifts, 1) * np.array(list(_WEIGHT_OF_CHANGE.values()), np.float32)[:, None]
