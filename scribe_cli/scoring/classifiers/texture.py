"""One discriminant on the texture of whole words or lines, for too few letters to compare like with like."""

from typing import Annotated, ClassVar

import cv2
import numpy as np
from msgspec import Meta

from ...descriptors.contours import hinge, trace_contours
from ...descriptors.measures import stroke_width
from ...descriptors.patches import stroke_patches
from ...numerics import class_means, shrunk_covariance
from ...validation import Share
from ..features import Described, Small
from ..training_set import Arrays, Classifier, TrainingSet, Unit
from ..units import unit_inks

_LEGS, _BINS = (3, 5, 9, 14), 16


def _at_pen(ink: np.ndarray, pen: int) -> np.ndarray:
    factor = float(np.clip(pen / max(stroke_width(ink), 1), 0.4, 2.5))
    return cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


class Texture(Classifier, frozen=True, tag="texture"):
    """`patches` are the sides of local patches, `step` apart. With `pen`, strokes are scaled to that width."""

    units: ClassVar[tuple[Unit, ...]] = ("word", "line")
    shrinkage: Share = 0.3
    patches: Annotated[tuple[Small, ...], Meta(max_length=6)] = (16, 28)
    step: Small = 14
    pen: Small | None = None

    def _textures(self, described: Described, unit: Unit) -> tuple[np.ndarray, np.ndarray]:
        def make() -> tuple[np.ndarray, np.ndarray]:
            inks, owner = unit_inks(described.page, unit)
            inks = [_at_pen(ink, self.pen) for ink in inks] if self.pen else inks
            contours = trace_contours(inks)
            hinges = [np.sqrt(hinge(contours, leg, _BINS)) for leg in _LEGS]
            return np.hstack(hinges + [stroke_patches(inks, n, self.step) for n in self.patches]), owner

        return described.kept((self, unit), make)

    def fit(self, training: TrainingSet) -> Arrays:
        each = [self._textures(specimen.described, training.unit)[0] for specimen in training.specimens]
        rows, hand = np.concatenate(each), np.repeat([s.hand for s in training.specimens], list(map(len, each)))
        means = class_means(rows, hand, training.hands)
        residuals = rows - means[hand]
        weights = np.linalg.solve(shrunk_covariance(residuals.T @ residuals, len(rows), self.shrinkage), means.T)
        return {"weights": weights, "bias": -0.5 * (means.T * weights).sum(0)}

    def embed(self, arrays: Arrays, described: Described, unit: Unit, device: str) -> np.ndarray:
        rows, owner = self._textures(described, unit)
        return rows[owner]

    def logits(self, arrays: Arrays, described: Described, kinds: np.ndarray, unit: Unit, device: str) -> np.ndarray:
        return self.embed(arrays, described, unit, device) @ arrays["weights"] + arrays["bias"]
