"""How far apart two pieces of writing are, letter by letter, with no classifier."""

from dataclasses import dataclass

import numpy as np

from .conventions import CHOSEN


@dataclass(frozen=True, eq=False)
class DepartureSums:
    """How some writing departs from the common letter forms, in a form that adds up over lines and pages.

    `sums` is ... x letter classes x dimensions: the sum of the characters' departures, each scaled to a length of 1.
    `counts` is ... x letter classes: how many characters that was. Leading axes hold several pieces of writing.
    """

    sums: np.ndarray
    counts: np.ndarray

    @staticmethod
    def of(departures: np.ndarray, letter_classes: np.ndarray, class_count: int) -> "DepartureSums":
        """From characters x dimensions, and the class of each character."""
        directions = departures / (np.linalg.norm(departures, axis=1, keepdims=True) + 1e-9)
        members = np.eye(class_count, dtype=np.float32)[letter_classes]
        return DepartureSums(members.T @ directions, members.sum(0))

    @staticmethod
    def stack(pieces: list["DepartureSums"]) -> "DepartureSums":
        """The pieces along a new first axis."""
        return DepartureSums(np.stack([piece.sums for piece in pieces]), np.stack([piece.counts for piece in pieces]))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, index: int | slice | np.ndarray | list[int]) -> "DepartureSums":
        return DepartureSums(self.sums[index], self.counts[index])

    def __sub__(self, other: "DepartureSums") -> "DepartureSums":
        return DepartureSums(self.sums - other.sums, self.counts - other.counts)

    @property
    def characters(self) -> np.ndarray:
        """The number of characters in each piece, and at least 1."""
        return self.counts.sum(-1).clip(1)

    def total(self) -> "DepartureSums":
        """The pieces along the first axis, taken together."""
        return DepartureSums(self.sums.sum(0), self.counts.sum(0))


def _mean_cosine_within(writing: DepartureSums) -> np.ndarray:
    """For each class, the mean cosine between the departures of two different characters."""
    return (np.square(writing.sums).sum(-1) - writing.counts) / (writing.counts * (writing.counts - 1)).clip(1)


def distance(one: DepartureSums, other: DepartureSums) -> np.ndarray:
    """The squared distance between two mean departures, averaged over the letter classes. Leading axes broadcast.

    It is |a|^2 + |b|^2 - 2 a.b, with each term taken over pairs of different characters. So it has no bias from
    sampling: it averages 0 for two samples of the same writing, however small, and may fall below 0 by chance.
    """
    pairs = one.counts * other.counts
    mean_cosine_across = np.einsum("...d,...d->...", one.sums, other.sums) / pairs.clip(1)
    by_class = _mean_cosine_within(one) + _mean_cosine_within(other) - 2 * mean_cosine_across
    weights = pairs / (one.counts + other.counts).clip(1) * (one.counts > 1) * (other.counts > 1)
    return (weights * by_class).sum(-1) / weights.sum(-1).clip(1e-9)


def comparable(one: DepartureSums, other: DepartureSums) -> np.ndarray:
    """Whether any letter class recurs on both sides. Where none does, `distance` is 0 for want of evidence."""
    return np.asarray(((one.counts > 1) & (other.counts > 1)).any(-1))


def sampling_error(one: DepartureSums, other: DepartureSums) -> np.ndarray:
    """The standard error of `distance`."""
    characters = 1 / (1 / one.characters + 1 / other.characters)
    return np.sqrt(CHOSEN.sampling_noise * (1 + CHOSEN.few_characters / characters) / characters)
