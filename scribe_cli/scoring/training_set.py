"""What a classifier learns from, and what every classifier provides."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from ..validation import StrictStruct
from .features import Described, Descriptor, widen
from .reimaging import Reimaging

Arrays = dict[str, np.ndarray]
Unit = Literal["character", "word", "line", "page"]


@dataclass(frozen=True)
class Run:
    """How to train, as opposed to what. `checkpoints` is where an interrupted network waits."""

    seed: int = 0
    device: str = "auto"
    checkpoints: Path | None = None
    say: Callable[[str], None] = field(default=lambda _: None, compare=False)


@dataclass(frozen=True, eq=False)
class Specimen:
    """A reference page, or part of one. Pages of one `group` never straddle training and test."""

    described: Described
    hand: int
    group: str


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`rows` are the characters of each specimen to learn from: all, unless there are very many."""

    specimens: list[Specimen]
    hands: int
    rows: list[np.ndarray]
    kinds: np.ndarray
    kind_names: list[str]
    unit: Unit
    descriptors: tuple[Descriptor, ...]
    reimaging: Reimaging
    run: Run

    def each(self, values: list[int]) -> np.ndarray:
        """One value a specimen, repeated for each of its rows."""
        return np.repeat(values, [len(rows) for rows in self.rows])

    @cached_property
    def hand(self) -> np.ndarray:
        return self.each([specimen.hand for specimen in self.specimens])

    def gather(self, of: Callable[[Described], np.ndarray]) -> np.ndarray:
        return widen(np.concatenate([of(s.described)[rows] for s, rows in zip(self.specimens, self.rows, strict=True)]))

    @property
    def features(self) -> np.ndarray:
        return self.gather(lambda described: described.recipe)


class Classifier(StrictStruct, frozen=True, tag_field="kind"):
    """The settings of a classifier, with the means to fit it to plain arrays and to score by them."""

    units: ClassVar[tuple[Unit, ...]] = ("character",)

    def fit(self, training: TrainingSet) -> Arrays:
        raise NotImplementedError

    def logits(self, arrays: Arrays, described: Described, kinds: np.ndarray, unit: Unit, device: str) -> np.ndarray:
        """Characters x hands: log probabilities under equal priors, up to a constant and a temperature."""
        raise NotImplementedError

    def embed(self, arrays: Arrays, described: Described, unit: Unit, device: str) -> np.ndarray:
        """The row by which each character is classified."""
        return widen(described.recipe)


def by_kind(kinds: np.ndarray) -> list[tuple[int, np.ndarray]]:
    return [(int(kind), np.flatnonzero(kinds == kind)) for kind in np.unique(kinds)]


def nested(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    return {name[len(prefix) + 1 :]: array for name, array in arrays.items() if name.startswith(prefix + "/")}
