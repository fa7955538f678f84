"""What every classifier provides."""

from typing import ClassVar

import msgspec
import numpy as np

from ...arrays import Arrays
from ...validation import StrictStruct
from ..features import PageFeatures, as_float32
from ..training_set import TrainingSet
from ..units import Unit


def is_default(settings: StrictStruct, key: str) -> bool:
    """Whether a recipe left this key as it was."""
    (field,) = (field for field in msgspec.structs.fields(settings) if field.name == key)
    return bool(getattr(settings, key) == field.default)


class Classifier(StrictStruct, frozen=True, tag_field="kind"):
    """The settings of a classifier, as a recipe gives them. What it learns is kept apart from it, as plain arrays.

    `units` are those that it can work on. `uses_features` says whether it works on the recipe's `features`.
    """

    units: ClassVar[tuple[Unit, ...]] = ("character",)
    uses_features: ClassVar[bool] = False

    @property
    def uses_style_model(self) -> bool:
        """Whether what it learns holds only under the style model that it was fitted with."""
        return False

    def fit(self, training: TrainingSet) -> Arrays:
        raise NotImplementedError

    def log_odds(
        self, fitted: Arrays, features: PageFeatures, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> np.ndarray:
        """Characters x hands: log probabilities under equal priors, up to a constant and a temperature."""
        raise NotImplementedError

    def classified_rows(self, fitted: Arrays, features: PageFeatures, unit: Unit, device: str) -> np.ndarray:
        """Characters x values: the row by which each character is classified. `scribe features` saves these."""
        return as_float32(features.for_recipe)

    def ignored_keys(self) -> list[str]:
        """The keys that were given a value which, with its other settings, it would never use."""
        return []
