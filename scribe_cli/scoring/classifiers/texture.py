"""Discriminants on the texture of whole words or lines, for too few letters to compare like with like."""

from typing import Annotated, ClassVar, NamedTuple

import cv2
import numpy as np
from msgspec import Meta

from ...arrays import Arrays
from ...descriptors.contours import hinge, trace_contours
from ...descriptors.measures import stroke_width
from ...descriptors.patches import stroke_patches
from ...numerics import LinearDiscriminant, spread_between_classes
from ...validation import Share
from ..descriptors import SmallCount
from ..features import PageFeatures
from ..line_discriminant import fit_line_discriminant
from ..style import stroke_sums_of, style_model
from ..training_set import TrainingSet
from ..units import Unit, unit_inks
from .base import Classifier, is_default

_HINGE_LEGS = (3, 5, 9, 14)
_HINGE_BINS = 16
_SCALES = (0.4, 2.5)
"""The least and the most by which a unit is scaled to the pen. A blot or a hairline would ask for far more."""


class _Textures(NamedTuple):
    """Two descriptions of each unit, as units x values, and for each character the number of its unit."""

    rows: np.ndarray
    edges: np.ndarray
    unit_of_character: np.ndarray


def _scaled_to_pen(ink: np.ndarray, pen: int) -> np.ndarray:
    factor = float(np.clip(pen / max(stroke_width(ink), 1), *_SCALES))
    return _scaled(ink, factor)


def _scaled(ink: np.ndarray, factor: float) -> np.ndarray:
    return cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def _hinges(inks: list[np.ndarray]) -> np.ndarray:
    contours = trace_contours(inks)
    return np.hstack([np.sqrt(hinge(contours, leg, _HINGE_BINS)) for leg in _HINGE_LEGS])


class Texture(Classifier, frozen=True, tag="texture"):
    """A unit's texture is its `hinge` histograms, and the encoder's features of patches along its strokes.

    `patches` are the sides of those, which lie `step` pixels apart. With `spread`, the features' deviations count
    beside their means. With `pen`, strokes are scaled to that width. With `edges`, a second discriminant has an equal
    say. It works on the line style of the unit when that is enlarged so many times, which is the shape of its edges.
    """

    units: ClassVar[tuple[Unit, ...]] = ("word", "line")
    shrinkage: Share = 0.3
    hinge: bool = True
    patches: Annotated[tuple[SmallCount, ...], Meta(max_length=6)] = (16, 28)
    step: SmallCount = 14
    spread: bool = False
    pen: SmallCount | None = None
    edges: Annotated[int, Meta(ge=1, le=4)] | None = None

    def __post_init__(self) -> None:
        if not (self.hinge or self.patches):
            raise ValueError("a texture needs hinge or patches")

    @property
    def uses_style_model(self) -> bool:
        return self.edges is not None

    def ignored_keys(self) -> list[str]:
        return [] if self.patches else [key for key in ("step", "spread") if not is_default(self, key)]

    def _textures(self, features: PageFeatures, unit: Unit) -> _Textures:
        def measure() -> _Textures:
            inks, unit_of_character = unit_inks(features.page, unit)
            if self.pen:
                inks = [_scaled_to_pen(ink, self.pen) for ink in inks]
            rows = [_hinges(inks)] if self.hinge else []
            rows += [stroke_patches(inks, side, self.step, self.spread) for side in self.patches]
            edges = np.zeros((len(inks), 0), np.float32)
            if self.edges:
                edges = style_model().vectors(np.array([stroke_sums_of(_scaled(ink, self.edges)) for ink in inks]))
            return _Textures(np.hstack(rows), edges, unit_of_character)

        return features.cached((self, unit), measure)

    def fit(self, training: TrainingSet) -> Arrays:
        by_page = [self._textures(reference.features, training.unit) for reference in training.references]
        hand = np.repeat([reference.hand for reference in training.references], [len(page.rows) for page in by_page])
        rows = np.concatenate([page.rows for page in by_page])
        discriminant = LinearDiscriminant.fit(rows, hand, training.hand_count, self.shrinkage)
        fitted = {"weights": discriminant.weights, "bias": discriminant.bias}
        if self.edges:
            edges = np.concatenate([page.edges for page in by_page])
            of_edges = fit_line_discriminant(edges, np.ones(len(edges)), hand, training.hand_count)
            say = spread_between_classes(discriminant.log_odds(rows)) / spread_between_classes(of_edges.log_odds(edges))
            fitted |= {"edge_weights": say * of_edges.weights, "edge_bias": say * of_edges.bias}
        return fitted

    def classified_rows(self, fitted: Arrays, features: PageFeatures, unit: Unit, device: str) -> np.ndarray:
        textures = self._textures(features, unit)
        return np.c_[textures.rows, textures.edges][textures.unit_of_character]

    def log_odds(
        self, fitted: Arrays, features: PageFeatures, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> np.ndarray:
        textures = self._textures(features, unit)
        log_odds = LinearDiscriminant(fitted["weights"], fitted["bias"]).log_odds(textures.rows)
        if self.edges:
            of_edges = LinearDiscriminant(fitted["edge_weights"], fitted["edge_bias"])
            log_odds = (log_odds + of_edges.log_odds(textures.edges)) / 2
        return log_odds[textures.unit_of_character]
