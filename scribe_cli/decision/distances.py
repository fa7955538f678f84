"""How far apart two bodies of writing are, letter by letter, with no classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .changes import REACH, Sequence
from .conventions import CHOSEN


@dataclass(frozen=True, eq=False)
class Forms:
    """For each kind of character, the sum of its unit departures from the common form, and their number."""

    sums: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, departures: np.ndarray, kinds: np.ndarray, kind_count: int) -> "Forms":
        units = departures / (np.linalg.norm(departures, axis=1, keepdims=True) + 1e-9)
        members = np.eye(kind_count, dtype=np.float32)[kinds]
        return cls(members.T @ units, members.sum(0))

    @classmethod
    def stack(cls, parts: list[Self]) -> Self:
        return cls(*map(np.stack, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, index: int | slice | np.ndarray | list[int]) -> Self:
        return type(self)(*(array[index] for array in vars(self).values()))

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.sums - other.sums, self.counts - other.counts)

    @property
    def size(self) -> np.ndarray:
        return self.counts.sum(-1).clip(1)

    def total(self) -> Self:
        return type(self)(*(array.sum(0) for array in vars(self).values()))


def distance(a: Forms, b: Forms) -> np.ndarray:
    """The squared distance between mean forms, averaged over kinds and free of sampling noise. It broadcasts."""

    def own(forms: Forms) -> np.ndarray:
        return (np.square(forms.sums).sum(-1) - forms.counts) / (forms.counts * (forms.counts - 1)).clip(1)

    pairs = a.counts * b.counts
    across = np.einsum("...d,...d->...", a.sums, b.sums) / pairs.clip(1)
    weights = pairs / (a.counts + b.counts).clip(1) * (a.counts > 1) * (b.counts > 1)
    return (weights * (own(a) + own(b) - 2 * across)).sum(-1) / weights.sum(-1).clip(1e-9)


def comparable(a: Forms, b: Forms) -> np.ndarray:
    """Whether any kind recurs on both sides. Where none does, `distance` is 0 for want of evidence."""
    return np.asarray(((a.counts > 1) & (b.counts > 1)).any(-1))


def sampling_error(a: Forms, b: Forms) -> np.ndarray:
    """The standard error of `distance`."""
    characters = 1 / (1 / a.size + 1 / b.size)
    return np.sqrt(CHOSEN.sampling_noise * (1 + CHOSEN.few_characters / characters) / characters)


def sequence_of(pages: Forms) -> Sequence:
    """Pages in order, for the test of steps against drift."""
    logs = np.zeros((len(pages.counts), REACH))
    for page in range(len(logs) - 1):
        later = distance(pages[page], pages[page + 1 : page + REACH])
        logs[page, 1 : 1 + len(later)] = np.log(later.clip(CHOSEN.negligible_distance * CHOSEN.neighbour_distance))
    return Sequence(logs, np.minimum(1, pages.size / CHOSEN.full_page))
