"""Recipes: YAML files that name a unit, features, a classifier and a vote."""

import os
from pathlib import Path
from statistics import median
from typing import Annotated, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from ..choices import Vote
from ..errors import InputError, UsageError
from ..formats.files import read_text
from ..limits import RECIPE_BYTES
from ..shipped import shipped
from ..validation import MOST_COUNT, StrictStruct
from .classifiers import AnyClassifier
from .classifiers.network import Network
from .descriptors import Descriptor
from .training_set import AttributedPage, mostly_joined
from .units import Unit


class Recipe(StrictStruct, frozen=True):
    """The keys of a recipe's YAML file, which docs/recipes.md explains.

    `folds` is how many folds of the references are held out in turn. `leave_out` are letters that are never scored.
    With `line_style` the hands are ranked by the style of whole lines as well as by the recipe's votes.
    `single_words` names the shipped recipe to follow instead, for hands given as single words in a joined script.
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
    single_words: Literal["texture"] | None = None
    cite: str = ""

    def __post_init__(self) -> None:
        if self.unit not in self.classifier.units:
            raise ValueError(f"this classifier's unit is {' or '.join(self.classifier.units)}, not {self.unit}")

    @property
    def is_network(self) -> bool:
        return isinstance(self.classifier, Network)

    def suited_to(self, references: list[AttributedPage]) -> "Recipe":
        """This recipe or, under its name, the one that it turns to for such references."""
        pages = [reference.page for reference in references]
        has_rivals = len({reference.hand for reference in references}) > 1
        if not (self.single_words and has_rivals and mostly_joined(pages)):
            return self
        if median(sum(len(line.words) for line in page.lines) for page in pages) > 1:
            return self
        return replace(load_recipe(self.single_words), name=self.name)

    def ignored_keys(self) -> list[str]:
        """The keys that were given a value which this classifier would never use."""
        ignored = self.classifier.ignored_keys()
        if self.features and not self.classifier.uses_features:
            return ["features", *ignored]
        return ignored


def recipe_files() -> dict[str, Path]:
    """The recipes that ship, by name."""
    return {file.stem: file for file in sorted(shipped("models").glob("*.yaml"))}


def _with_epochs(recipe: Recipe, epochs: int) -> Recipe:
    if not isinstance(recipe.classifier, Network) or not 1 <= epochs <= MOST_COUNT:
        raise UsageError(
            f"--epochs takes a number from 1 to {MOST_COUNT}, and only for a recipe that trains a network."
        )
    schedule = replace(recipe.classifier.schedule, epochs=epochs)
    return replace(recipe, classifier=replace(recipe.classifier, schedule=schedule))


def load_recipe(name: str | os.PathLike[str], epochs: int | None = None) -> Recipe:
    """A shipped recipe by name, or a scholar's own by file. `epochs` replaces those of its network."""
    import yaml

    file = recipe_files().get(str(name), Path(name))
    if not os.path.isfile(file):
        raise UsageError(f'There is no recipe "{name}". Choose from {", ".join(recipe_files())}, or give a YAML file.')
    try:
        recipe = msgspec.convert(yaml.safe_load(read_text(file, RECIPE_BYTES)), Recipe, strict=False)
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError, ValueError, InputError) as error:
        raise UsageError(f"{file} is not a valid recipe: {' '.join(str(error).split())}") from error
    # This is checked here and not in Recipe, because a profile must open whatever keys its recipe had.
    if ignored := recipe.ignored_keys():
        raise UsageError(
            f"{file} is not a valid recipe: its classifier, as it is set, makes no use of {' or '.join(ignored)}. "
            "Take that out of the file."
        )
    return recipe if epochs is None else _with_epochs(recipe, epochs)
