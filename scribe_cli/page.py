"""A page of writing, from its lines down to the ink of each character."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright input image, without x2 and y2."""

Direction = Literal["rtl", "ltr", "ttb-lr", "ttb-rl"]
Zone = Literal["main", "interlinear", "margin"]

OTHER = "_other"
"""The name of the background: all hands that are not enrolled, as one rival."""

BODY = 20
"""Pixels to a letter body's height in a crop, whatever the image's resolution. Joined scripts get twice this."""


def union(boxes: Iterable[Box]) -> Box:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


@dataclass(frozen=True, eq=False)
class Character:
    """`ink` is darkness, 0 to 255, of this character alone; `origin` its corner in the straightened line."""

    number: int
    box: Box
    ink: np.ndarray
    origin: tuple[int, int]
    letter: str | None = None


@dataclass(frozen=True, eq=False)
class Word:
    number: int
    characters: tuple[Character, ...]
    text: str | None = None

    @property
    def box(self) -> Box:
        return union(character.box for character in self.characters)


@dataclass(frozen=True, eq=False)
class Line:
    """`spine` runs through the middle of the letters, as rows of x, y. `block` is the text column."""

    number: int
    words: tuple[Word, ...]
    zone: Zone = "main"
    block: int = 1
    spine: np.ndarray | None = None
    text: str | None = None

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words)

    @property
    def characters(self) -> list[Character]:
        return [character for word in self.words for character in word.characters]


@dataclass(frozen=True, eq=False)
class Page:
    """`digest` is a hash of the pixels, and `body` the height of a letter's body in them.

    A `joined` script's characters are pieces of words. The characters of a `settled` page came from
    a layout file, and are not cut again.
    """

    path: str
    number: int
    size: tuple[int, int]
    digest: str
    direction: Direction
    body: float
    lines: tuple[Line, ...]
    joined: bool = False
    settled: bool = False
    label: str | None = None
    warnings: tuple[str, ...] = ()

    def walk(self) -> Iterator[tuple[Line, Word, Character]]:
        """Every character with its line and word, in reading order."""
        for line in self.lines:
            for word in line.words:
                for character in word.characters:
                    yield line, word, character

    @cached_property
    def characters(self) -> list[Character]:
        return [character for _, _, character in self.walk()]

    def unlabelled(self) -> Page:
        """The same cuts with no letters or text."""

        def bare(word: Word) -> Word:
            return Word(word.number, tuple(replace(character, letter=None) for character in word.characters))

        return replace(
            self, lines=tuple(replace(line, words=tuple(map(bare, line.words)), text=None) for line in self.lines)
        )
