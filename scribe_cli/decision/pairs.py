"""Same hand or different, for two pages that no one has enrolled."""

from dataclasses import dataclass

import numpy as np

from .distances import Forms, distance


@dataclass(frozen=True, eq=False)
class Signature:
    """A page's letter forms and the direction of its mean style code. Arrays may have a leading axis of pages.

    `square` says that it is in square Hebrew script, or one that looks like it.
    """

    forms: Forms
    style: np.ndarray
    characters: np.ndarray | int
    words: np.ndarray | int
    square: np.ndarray | bool

    @classmethod
    def stack(cls, pages: list["Signature"]) -> "Signature":
        columns = zip(*(list(vars(page).values())[1:] for page in pages), strict=True)
        return cls(Forms.stack([page.forms for page in pages]), *map(np.array, columns))

    def after(self, index: int) -> "Signature":
        return Signature(*(column[index + 1 :] for column in vars(self).values()))


def apart(a: Signature, b: Signature) -> np.ndarray:
    return (distance(a.forms, b.forms) + 1 - b.style @ a.style) / 2


def harmonic(a: Signature, b: Signature) -> np.ndarray:
    """The amount of text that decides the noise of a pair."""
    return 1 / (1 / np.asarray(a.characters) + 1 / np.asarray(b.characters))
