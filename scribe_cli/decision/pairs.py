"""Same hand or different, for two pages that no one has enrolled."""

from dataclasses import dataclass

import numpy as np

from .distances import Forms, distance

_STYLE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Signature:
    """A page's letter forms and the direction of its mean style code. Arrays may have a leading axis of pages."""

    forms: Forms
    style: np.ndarray
    characters: np.ndarray | int
    words: np.ndarray | int

    @classmethod
    def stack(cls, pages: list["Signature"]) -> "Signature":
        style, characters, words = (np.array([getattr(p, name) for p in pages]) for name in ("style", "characters", "words"))
        return cls(Forms.stack([page.forms for page in pages]), style, characters, words)

    def after(self, index: int) -> "Signature":
        rest = slice(index + 1, None)
        return Signature(self.forms[rest], self.style[rest], np.asarray(self.characters)[rest], np.asarray(self.words)[rest])


def apart(a: Signature, b: Signature) -> np.ndarray:
    return distance(a.forms, b.forms) + _STYLE_SHARE * (1 - b.style @ a.style)


def harmonic(a: Signature, b: Signature) -> np.ndarray:
    """The amount of text that decides the noise of a pair."""
    return 1 / (1 / np.asarray(a.characters) + 1 / np.asarray(b.characters))
