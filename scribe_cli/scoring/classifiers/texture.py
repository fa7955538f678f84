"""One discriminant on the texture of whole words or lines, for too few letters to compare like with like."""

from typing import ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from ...descriptors.contours import hinge, trace_contours
from ...descriptors.patches import stroke_patches
from ...letters.recognition import class_means, with_ridge
from ...page import Page
from ...settings import Share
from ..features import Described
from ..training_set import Arrays, Classifier, TrainingSet, Unit
from ..units import unit_inks

_LEGS, _BINS, _PATCHES = (3, 5, 9, 14), 16, (16, 28)
# Every fold learns from the same pages, so their textures are kept for as long as they are.
_known: WeakKeyDictionary[Page, dict[Unit, tuple[np.ndarray, np.ndarray]]] = WeakKeyDictionary()


def _textures(page: Page, unit: Unit) -> tuple[np.ndarray, np.ndarray]:
    if unit in _known.setdefault(page, {}):
        return _known[page][unit]
    inks, owner = unit_inks(page, unit)
    contours = trace_contours(inks)
    patches = [[stroke_patches(ink, side) for ink in inks] for side in _PATCHES]
    _known[page][unit] = np.hstack([*(np.sqrt(hinge(contours, leg, _BINS)) for leg in _LEGS), *patches]), owner
    return _known[page][unit]


class Texture(Classifier, frozen=True, tag="texture"):
    units: ClassVar[tuple[Unit, ...]] = ("word", "line")
    shrinkage: Share = 0.3

    def fit(self, training: TrainingSet) -> Arrays:
        each = [_textures(specimen.described.page, training.unit)[0] for specimen in training.specimens]
        rows, hand = np.concatenate(each), np.repeat([s.hand for s in training.specimens], list(map(len, each)))
        means = class_means(rows, hand, training.hands)
        residuals = rows - means[hand]
        weights = np.linalg.solve(with_ridge(residuals.T @ residuals, len(rows), self.shrinkage), means.T)
        return {"weights": weights, "bias": -0.5 * (means.T * weights).sum(0)}

    def embed(self, arrays: Arrays, described: Described, unit: Unit, device: str) -> np.ndarray:
        rows, owner = _textures(described.page, unit)
        return rows[owner]

    def logits(self, arrays: Arrays, described: Described, kinds: np.ndarray, unit: Unit, device: str) -> np.ndarray:
        return self.embed(arrays, described, unit, device) @ arrays["weights"] + arrays["bias"]
