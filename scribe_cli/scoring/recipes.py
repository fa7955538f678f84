"""Recipes: YAML files that name a unit, features, a classifier and a vote."""

import os
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from ..choices import Vote
from ..errors import InputError, UsageError
from ..formats.files import read_text
from ..limits import RECIPE_BYTES
from ..shipped import shipped
from ..validation import StrictStruct
from .classifiers import AnyClassifier
from .classifiers.network import Network
from .features import Descriptor
from .training_set import Unit


class Recipe(StrictStruct, frozen=True):
    """`folds` is how many runs of pages calibration holds out in turn. `leave_out` are letters never scored.

    With `line_style` the hands are ranked by the style of whole lines as well as by the recipe's votes.
    """

    name: str
    classifier: AnyClassifier
    description: str = ""
    unit: Unit = "character"
    features: Annotated[tuple[Descriptor, ...], Meta(max_length=8)] = ()
    vote: Vote = "soft"
    folds: Annotated[int, Meta(ge=2, le=10)] = 4
    leave_out: str = ""
    line_style: bool = False
    cite: str = ""

    def __post_init__(self) -> None:
        if self.unit not in self.classifier.units:
            raise ValueError(f"this classifier's unit is {' or '.join(self.classifier.units)}, not {self.unit}")

    @property
    def is_network(self) -> bool:
        return isinstance(self.classifier, Network)


def recipe_files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(shipped("models").glob("*.yaml"))}


def load_recipe(name: str | os.PathLike[str], epochs: int | None = None) -> Recipe:
    """A shipped recipe by name, or a scholar's own by file."""
    import yaml

    file = recipe_files().get(str(name), Path(name))
    if not os.path.isfile(file):
        raise UsageError(f'There is no recipe "{name}". Choose from {", ".join(recipe_files())}, or give a YAML file.')
    try:
        recipe = msgspec.convert(yaml.safe_load(read_text(file, RECIPE_BYTES)), Recipe, strict=False)
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError, ValueError, InputError) as error:
        raise UsageError(f"{file} is not a valid recipe: {' '.join(str(error).split())}") from error
    if epochs is None:
        return recipe
    if not isinstance(recipe.classifier, Network) or not 1 <= epochs <= 10_000:
        raise UsageError("--epochs takes a number from 1 to 10000, and only for a recipe that trains a network.")
    schedule = replace(recipe.classifier.schedule, epochs=epochs)
    return replace(recipe, classifier=replace(recipe.classifier, schedule=schedule))
