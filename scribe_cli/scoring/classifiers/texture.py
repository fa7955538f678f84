"""One discriminant on the texture of whole words or lines, for too few letters to compare like with like."""

from typing import Annotated, ClassVar, NamedTuple

import cv2
import numpy as np
from msgspec import Meta

from ...arrays import Arrays
from ...descriptors.contours import hinge, trace_contours
from ...descriptors.measures import stroke_width
from ...descriptors.patches import stroke_patches
from ...numerics import LinearDiscriminant
from ...validation import Share
from ..descriptors import SmallCount
from ..features import PageFeatures
from ..training_set import TrainingSet
from ..units import Unit, unit_inks
from .base import Classifier, is_default

_HINGE_LEGS = (3, 5, 9, 14)
_HINGE_BINS = 16
_SCALES = (0.4, 2.5)
"""The least and the most by which a unit is scaled to the pen. A blot or a hairline would ask for far more."""


class _Textures(NamedTuple):
    """Units x values, and for each character the number of its unit."""

    rows: np.ndarray
    unit_of_character: np.ndarray


def _scaled_to_pen(ink: np.ndarray, pen: int) -> np.ndarray:
    factor = float(np.clip(pen / max(stroke_width(ink), 1), *_SCALES))
    return cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


class Texture(Classifier, frozen=True, tag="texture"):
    """A unit's texture is its hinge histograms, and the encoder's features of patches along its strokes.

    `patches` are the sides of those, which lie `step` pixels apart. With `pen`, strokes are scaled to that width.
    """

    units: ClassVar[tuple[Unit, ...]] = ("word", "line")
    shrinkage: Share = 0.3
    patches: Annotated[tuple[SmallCount, ...], Meta(max_length=6)] = (16, 28)
    step: SmallCount = 14
    pen: SmallCount | None = None

    def ignored_keys(self) -> list[str]:
        return [] if self.patches or is_default(self, "step") else ["step"]

    def _textures(self, features: PageFeatures, unit: Unit) -> _Textures:
        def measure() -> _Textures:
            inks, unit_of_character = unit_inks(features.page, unit)
            if self.pen:
                inks = [_scaled_to_pen(ink, self.pen) for ink in inks]
            contours = trace_contours(inks)
            hinges = [np.sqrt(hinge(contours, leg, _HINGE_BINS)) for leg in _HINGE_LEGS]
            patches = [stroke_patches(inks, side, self.step) for side in self.patches]
            return _Textures(np.hstack(hinges + patches), unit_of_character)

        return features.cached((self, unit), measure)

    def fit(self, training: TrainingSet) -> Arrays:
        by_page = [self._textures(reference.features, training.unit).rows for reference in training.references]
        hand = np.repeat([reference.hand for reference in training.references], [len(rows) for rows in by_page])
        discriminant = LinearDiscriminant.fit(np.concatenate(by_page), hand, training.hand_count, self.shrinkage)
        return {"weights": discriminant.weights, "bias": discriminant.bias}

    def classified_rows(self, fitted: Arrays, features: PageFeatures, unit: Unit, device: str) -> np.ndarray:
        textures = self._textures(features, unit)
        return textures.rows[textures.unit_of_character]

    def log_odds(
        self, fitted: Arrays, features: PageFeatures, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> np.ndarray:
        discriminant = LinearDiscriminant(fitted["weights"], fitted["bias"])
        return discriminant.log_odds(self.classified_rows(fitted, features, unit, device))
