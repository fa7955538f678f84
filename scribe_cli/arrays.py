"""Fitted models as plain named arrays, which is the only form in which a profile stores them."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Arrays = dict[str, np.ndarray]


def with_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays, each named `prefix/name`, so that several models can be kept in one collection."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that `with_prefix` put under `prefix`, by their own names."""
    start = f"{prefix}/"
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def rows_by_class(classes: np.ndarray) -> list[tuple[int, np.ndarray]]:
    """Each class that occurs, in rising order, with the numbers of its rows."""
    return [(int(number), np.flatnonzero(classes == number)) for number in np.unique(classes)]


def at_most(most: int, count: int) -> slice:
    """A slice that takes an even spread of `count` rows, and no more than `most` of them."""
    return slice(None, None, 1 + count // most)


def spread_out(items: Sequence[T], count: int) -> list[T]:
    """So many of the `items`, at even steps from the first to the last. If there are no more than that, all."""
    if len(items) <= count:
        return list(items)
    return [items[step * (len(items) - 1) // max(count - 1, 1)] for step in range(count)]
