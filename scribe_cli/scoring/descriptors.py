"""The descriptors that a recipe can name. To add one, write a class here and name it in `Descriptor`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated

import cv2
import numpy as np
from msgspec import Meta

from ..descriptors import contours
from ..descriptors.canvas import canvases
from ..descriptors.encoder import Encoding, encode
from ..descriptors.patches import stroke_patches
from ..descriptors.shape import gradient_maps
from ..validation import StrictStruct

SmallCount = Annotated[int, Meta(ge=2, le=48)]

_FEWEST_FOR_OPENCV = 17
"""OpenCV may take a smaller array for a scalar, and add it in another way."""


def in_precision(features: np.ndarray, precision: type[np.float16 | np.float32]) -> np.ndarray:
    """Adding 0 in OpenCV converts between half and single precision in hardware, which numpy does not."""
    if features.size < _FEWEST_FOR_OPENCV:
        return features.astype(precision)
    return cv2.add(features, 0.0, dtype=cv2.CV_16F if precision is np.float16 else cv2.CV_32F)


class Crops:
    """The inks of some characters, with the work that several descriptors share done once."""

    def __init__(self, inks: Sequence[np.ndarray]) -> None:
        self.inks = inks
        self._features: dict[tuple[Descriptor, ...], np.ndarray] = {}

    def features(self, descriptors: "tuple[Descriptor, ...]") -> np.ndarray:
        """Characters x values, in half precision: the weighted descriptors side by side. With none, STANDARD."""
        descriptors = descriptors or STANDARD
        if descriptors not in self._features:
            weighted = [descriptor.features(self) * np.float32(descriptor.weight) for descriptor in descriptors]
            self._features[descriptors] = in_precision(np.hstack(weighted), np.float16)
        return self._features[descriptors]

    @cached_property
    def canvases(self) -> np.ndarray:
        return canvases(self.inks)

    @cached_property
    def contours(self) -> contours.Contours:
        return contours.trace_contours(self.inks)

    @cached_property
    def encoding(self) -> Encoding:
        return encode(self.canvases)


class _Descriptor(StrictStruct, frozen=True, tag_field="kind"):
    """A recipe names a descriptor by its tag, and may set its fields. `weight` multiplies all its values."""

    weight: Annotated[float, Meta(gt=0, le=100)] = 1.0

    def features(self, crops: Crops) -> np.ndarray:
        """Characters x values, as float32."""
        raise NotImplementedError


class Encoder(_Descriptor, frozen=True, tag="code"):
    """The encoder's features of the whole character."""

    def features(self, crops: Crops) -> np.ndarray:
        return crops.encoding.stroke_features


class Shape(_Descriptor, frozen=True, tag="shape"):
    """The directions of the character's edges, on a grid of `cells` by `cells`."""

    cells: Annotated[int, Meta(ge=1, le=12)] = 6

    def features(self, crops: Crops) -> np.ndarray:
        return gradient_maps(crops.canvases, self.cells)


class Edge(_Descriptor, frozen=True, tag="edge"):
    """A histogram, in so many `bins`, of the directions of pieces of contour that are `leg` pixels long."""

    leg: SmallCount = 5
    bins: SmallCount = 12

    def features(self, crops: Crops) -> np.ndarray:
        return contours.edge_direction(crops.contours, self.leg, self.bins)


class Hinge(_Descriptor, frozen=True, tag="hinge"):
    """For each length in `legs`, a histogram of the two directions in which the contour leaves each of its points.

    With `root`, the square roots are taken, so that the commonest directions do not outweigh the rest.
    """

    legs: Annotated[tuple[SmallCount, ...], Meta(min_length=1, max_length=6)] = (5,)
    bins: SmallCount = 24
    root: bool = False

    def features(self, crops: Crops) -> np.ndarray:
        histograms = np.hstack([contours.hinge(crops.contours, leg, self.bins) for leg in self.legs])
        return np.sqrt(histograms) if self.root else histograms


class StrokePatches(_Descriptor, frozen=True, tag="strokes"):
    """The mean of the encoder's features over patches, `side` pixels square, along the character's strokes."""

    side: SmallCount = 22

    def features(self, crops: Crops) -> np.ndarray:
        return stroke_patches(crops.inks, self.side)


Descriptor = Encoder | Shape | Edge | Hinge | StrokePatches

STANDARD: tuple[Descriptor, ...] = (
    Encoder(weight=0.4),
    Shape(weight=2.0),
    Hinge(weight=0.5, legs=(3, 6, 10), bins=12, root=True),
)
"""What letters are recognised by and misfit is judged on, whatever the recipe. Stored profiles depend on it."""
STANDARD_WIDTH = 256 + 288 + 3 * 78
"""The number of their values: the encoder's, the shape's, and those of three hinges."""
