"""How far apart two bodies of writing are, letter by letter, with no classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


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
    def stack(cls, parts: Sequence["Forms"]) -> "Forms":
        return cls(np.stack([part.sums for part in parts]), np.stack([part.counts for part in parts]))

    def __getitem__(self, index: int | slice | np.ndarray | list[int]) -> "Forms":
        return Forms(self.sums[index], self.counts[index])

    def total(self) -> "Forms":
        return Forms(self.sums.sum(0), self.counts.sum(0))


def distance(a: Forms, b: Forms) -> np.ndarray:
    """The squared distance between mean forms, averaged over kinds and free of sampling noise. It broadcasts."""

    def own(forms: Forms) -> np.ndarray:
        return (np.square(forms.sums).sum(-1) - forms.counts) / (forms.counts * (forms.counts - 1)).clip(1)

    pairs = a.counts * b.counts
    across = np.einsum("...d,...d->...", a.sums, b.sums) / pairs.clip(1)
    weights = pairs / (a.counts + b.counts).clip(1) * (a.counts > 1) * (b.counts > 1)
    return (weights * (own(a) + own(b) - 2 * across)).sum(-1) / weights.sum(-1).clip(1e-9)
