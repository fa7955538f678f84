"""A page with the features of its characters."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ..page import Page
from ..spare_core import meanwhile
from .descriptors import STANDARD, Crops, Descriptor, in_precision
from .style import LineStyle, line_style

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class PageFeatures:
    """Each array has a row for each character of the `page`, in reading order.

    `standard` has the STANDARD features, and `for_recipe` those that the recipe names, which may be the same array.
    `embeddings` are the encoder's. All are in half precision, since enrolment holds those of many pages at once.
    """

    page: Page
    standard: np.ndarray
    for_recipe: np.ndarray
    embeddings: np.ndarray
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns. It is made only once for this page, though every fold of an enrolment asks for it."""
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    @property
    def line_style(self) -> LineStyle:
        return self.cached(LineStyle, lambda: line_style(self.page))

    def by_descriptors(self, descriptors: tuple[Descriptor, ...]) -> np.ndarray:
        """Characters x values, in half precision, by other descriptors than the recipe's."""
        return self.cached(descriptors, lambda: crops_of(self.page).features(descriptors))

    def of_passage(self, passage: Page) -> "PageFeatures":
        """The features of `passage`, which is this page with only some of its characters."""
        wanted = set(passage.characters)
        rows = np.array([character in wanted for character in self.page.characters])
        standard = self.standard[rows]
        for_recipe = standard if self.for_recipe is self.standard else self.for_recipe[rows]
        return PageFeatures(passage, standard, for_recipe, self.embeddings[rows])


def crops_of(page: Page) -> Crops:
    return Crops([character.ink for character in page.characters])


def extract_features(page: Page, descriptors: tuple[Descriptor, ...] = ()) -> PageFeatures:
    """`descriptors` are the recipe's. Where it names none, it has the standard ones."""
    crops = crops_of(page)
    embeddings = in_precision(crops.encoding.embeddings, np.float16)
    return PageFeatures(page, crops.features(STANDARD), crops.features(descriptors), embeddings)


def extract_with_line_style(page: Page, descriptors: tuple[Descriptor, ...] = ()) -> PageFeatures:
    """As `extract_features`, with the line style made at once, and beside the rest if a core is spare."""
    style = meanwhile(lambda: line_style(page))
    features = extract_features(page, descriptors)
    features.cached(LineStyle, style)
    return features


def as_float32(features: np.ndarray) -> np.ndarray:
    """Half-precision features in single precision."""
    return in_precision(features, np.float32)
