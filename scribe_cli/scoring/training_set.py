"""What a classifier learns from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..page import Character, Page
from .descriptors import Descriptor
from .features import PageFeatures, as_float32
from .reimaging import Reimaging
from .shelving import ShelvedPage
from .units import Unit


@dataclass(frozen=True)
class TrainingOptions:
    """How to train, as opposed to what.

    `checkpoints` is the folder in which an interrupted network waits. `announce` is told each step, in words.
    """

    seed: int = 0
    device: str = "auto"
    checkpoints: Path | None = None
    announce: Callable[[str], None] = field(default=lambda _: None, compare=False)

    def begin_step(self, step: str) -> "TrainingOptions":
        """Announce a step, and return options whose announcements are made as part of it."""
        self.announce(step)
        return replace(self, announce=lambda inner_step: self.announce(f"{step}: {inner_step}"))


@dataclass(frozen=True, eq=False)
class AttributedPage:
    """A page, or part of one, whose `hand` is known by its number. A `group` is never split between folds.

    If the whole page is `shelved`, the `features` are those of only some of its lines.
    """

    features: PageFeatures
    hand: int
    group: str
    shelved: ShelvedPage | None = None

    @property
    def page(self) -> Page:
        return self.features.page

    def unabridged(self) -> PageFeatures:
        """All of its writing. That of a shelved page is loaded afresh, and should not be kept."""
        return self.shelved.features() if self.shelved else self.features


def mostly_joined(pages: Iterable[Page]) -> bool:
    """Whether more than half of the pages are in a joined script."""
    return bool(np.mean([page.script.joined for page in pages]) > 0.5)


@dataclass(frozen=True, eq=False)
class TrainingCharacters:
    """The characters of some `references` that are learnt from: all, unless there are very many.

    `rows` has, for each reference, the numbers of those characters on its page.
    """

    references: list[AttributedPage]
    rows: list[np.ndarray]

    @cached_property
    def hand(self) -> np.ndarray:
        """The hand of each character."""
        return np.repeat([reference.hand for reference in self.references], [len(rows) for rows in self.rows])

    def by_page(self) -> list[tuple[Page, list[Character]]]:
        """Each reference's page, with the characters that are taken from it."""
        return [
            (reference.page, [reference.page.characters[row] for row in rows])
            for reference, rows in zip(self.references, self.rows, strict=True)
        ]

    def features(self, of_page: Callable[[PageFeatures], np.ndarray]) -> np.ndarray:
        """Characters x values, as float32, from the array that `of_page` gives for each reference."""
        # Each page is converted into its place, so that no second copy of them all is ever held.
        gathered = np.empty((len(self.hand), of_page(self.references[0].features).shape[1]), np.float32)
        places = np.split(gathered, np.cumsum([len(rows) for rows in self.rows])[:-1])
        for reference, rows, place in zip(self.references, self.rows, places, strict=True):
            place[:] = as_float32(of_page(reference.features)[rows])
        return gathered


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """All that a classifier is given.

    `hand_count` includes the background, if there is one. `letter_classes` has the class of each of the `characters`,
    as a number into `class_names`. `unit` and `descriptors` are the recipe's.
    """

    characters: TrainingCharacters
    hand_count: int
    letter_classes: np.ndarray
    class_names: list[str]
    unit: Unit
    descriptors: tuple[Descriptor, ...]
    reimaging: Reimaging
    options: TrainingOptions

    @property
    def references(self) -> list[AttributedPage]:
        return self.characters.references

    def recipe_features(self) -> np.ndarray:
        """Characters x values, as a new float32 array."""
        return self.characters.features(lambda features: features.for_recipe)
