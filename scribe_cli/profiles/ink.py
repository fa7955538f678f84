"""The references' characters, kept in a profile so that a later release can enrol them again without the images."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from ..page import Character, Line, Page, Word
from ..scoring.training_set import Arrays

_MOST_CHARACTERS = 48_000  # about 8 MB, and as many as the letter models gain from
_LEAST_OF_A_HAND = 1500


def _spread_lines(page: Page, share: float) -> list[Line]:
    count = max(1, round(len(page.lines) * share))
    return [page.lines[n * len(page.lines) // count] for n in range(count)]


def pack_ink(pages: list[Page], hand: list[int]) -> Arrays:
    """Every page's lines, or an even spread of them where a hand has more than its share.

    `table` has a row for each character: its page from 0, line, word, left, top, height and width.
    """
    totals = np.bincount(hand, [len(page.characters) for page in pages])
    shares = np.minimum(1, max(_MOST_CHARACTERS / len(totals), _LEAST_OF_A_HAND) / totals.clip(1))
    kept = [
        (number, line.number, word.number, character)
        for number, page in enumerate(pages)
        for line in _spread_lines(page, shares[hand[number]])
        for word in line.words
        for character in word.characters
    ]
    return {
        "table": np.array([(*place, *c.origin, *c.ink.shape) for *place, c in kept], np.int32),
        "pixels": np.concatenate([c.ink.ravel() for *_, c in kept]),
        "letters": np.array([c.letter or "" for *_, c in kept]),
    }


def unpack_ink(table: np.ndarray, pixels: np.ndarray, letters: list[str]) -> Iterator[tuple[int, tuple[Line, ...]]]:
    """Each page's number and lines. A character's box is its place in its line, since there is no image."""
    ends = np.cumsum(table[:, 5].astype(int) * table[:, 6]).tolist()
    placed = []
    for (page, line, word, left, top, height, width), end, letter in zip(table.tolist(), ends, letters, strict=True):
        ink, box = pixels[end - height * width : end].reshape(height, width), (left, top, left + width, top + height)
        placed.append((page, line, word, (box, ink, (left, top), letter or None)))
    for page, in_page in groupby(placed, lambda each: each[0]):
        lines = []
        for line, in_line in groupby(in_page, lambda each: each[1]):
            words = [
                Word(word, tuple(Character(n, *each[3]) for n, each in enumerate(in_word, 1)))
                for word, in_word in groupby(in_line, lambda each: each[2])
            ]
            lines.append(Line(line, tuple(words)))
        yield page, tuple(lines)
