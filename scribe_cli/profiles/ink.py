"""The references' characters, kept in a profile so that a later release can enrol them again without the images."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..arrays import Arrays
from ..page import Character, Line, Page, Word
from ..scoring.letter_model import shares_kept
from ..scoring.shelving import spread_line_numbers
from ..scoring.training_set import AttributedPage

_MOST_CHARACTERS = 48_000
"""They take about 8 MB, and are as many as the letter models gain from."""


class _Row(NamedTuple):
    """A character in the stored table. Its `page` counts from 0, and the rest place it in its straightened line."""

    page: int
    line: int
    word: int
    left: int
    top: int
    height: int
    width: int


def _spread_lines(page: Page, share: float) -> list[Line]:
    return [page.lines[number] for number in spread_line_numbers(page, share)]


def kept_lines(references: list[AttributedPage]) -> list[list[Line]]:
    """Every page's lines, or an even spread of them where a hand has more than its share."""
    hand = [reference.hand for reference in references]
    sizes = [len(reference.page.characters) for reference in references]
    shares = shares_kept(hand, sizes, max(hand) + 1, _MOST_CHARACTERS)
    return [_spread_lines(reference.page, shares[reference.hand]) for reference in references]


def pack_ink(references: list[AttributedPage]) -> Arrays:
    """`table` has a row for each character, `pixels` all their inks end to end, and `letters` the letter of each."""
    rows, characters = [], []
    for number, lines in enumerate(kept_lines(references)):
        for line in lines:
            for word in line.words:
                for character in word.characters:
                    (left, top), (height, width) = character.origin, character.ink.shape
                    rows.append(_Row(number, line.number, word.number, left, top, height, width))
                    characters.append(character)
    return {
        "table": np.array(rows, np.int32),
        "pixels": np.concatenate([character.ink.ravel() for character in characters]),
        "letters": np.array([character.letter or "" for character in characters]),
    }


def unpack_lines(ink: Arrays, pages: Collection[int] | None = None) -> Iterator[tuple[int, tuple[Line, ...]]]:
    """The number and lines of these `pages`, or of all. With no image, a character's box is its place in its line."""
    rows, pixels, letters = [_Row(*row) for row in ink["table"].tolist()], ink["pixels"], ink["letters"].tolist()
    starts = np.cumsum([0] + [row.height * row.width for row in rows]).tolist()

    def character(number: int, index: int) -> Character:
        row = rows[index]
        return Character(
            number,
            box=(row.left, row.top, row.left + row.width, row.top + row.height),
            ink=pixels[starts[index] : starts[index + 1]].reshape(row.height, row.width),
            origin=(row.left, row.top),
            letter=letters[index] or None,
        )

    for page, on_page in groupby(range(len(rows)), lambda index: rows[index].page):
        if pages is not None and page not in pages:
            continue
        lines = []
        for line, in_line in groupby(on_page, lambda index: rows[index].line):
            words = [
                Word(word, tuple(character(number, index) for number, index in enumerate(in_word, 1)))
                for word, in_word in groupby(in_line, lambda index: rows[index].word)
            ]
            lines.append(Line(line, tuple(words)))
        yield page, tuple(lines)
