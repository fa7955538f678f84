"""The scores of some writing: all that the decision layer knows of it."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..page import Coverage
from .conventions import CHOSEN

_LINE, _WORD = 0, 1
_ONE_FOR_EACH_CHARACTER = (
    "place",
    "letter",
    "text",
    "weight",
    "p",
    "misfit",
    "line_misfit",
    "boxes",
    "line_similarity",
    "style_log_odds",
    "log_odds",
    "character_index",
)


class Piece(NamedTuple):
    """One of several images whose lines are numbered through. Its line 1 is number `lines_before` + 1."""

    name: str
    lines_before: int


@dataclass(frozen=True, eq=False)
class PageStyle:
    """The line style of the writing as a whole.

    `similarity` is its cosine with each enrolled hand's, and `mirrored` is that of its mirror image. Both are NaN
    where the profile has no line styles. `conditions` are its CONDITIONS.
    """

    similarity: np.ndarray
    mirrored: np.ndarray
    conditions: np.ndarray

    @property
    def is_mirror_image(self) -> bool:
        """Whether the writing is clearly more like some hand once it is flipped. With NaN it never is."""
        return bool(self.mirrored.max() > self.similarity.max() + CHOSEN.mirrored_excess)


@dataclass(frozen=True, eq=False)
class Scores:
    """A table with a row for each character, in reading order. What may be None is missing from other tools' scores."""

    path: str
    page: int
    hands: tuple[str, ...]
    """The enrolled hands, and last the background if there is one."""

    place: np.ndarray
    """Characters x 3: the numbers of its line, its word in that line, and itself in that word."""
    letter: np.ndarray
    text: np.ndarray
    """The transcription of the character's word, or None."""
    weight: np.ndarray
    """The character's weight in the weighted vote, which is the reliability of its letter class."""
    p: np.ndarray
    """Characters x `hands`: probabilities."""
    misfit: np.ndarray | None = None
    """Characters x enrolled hands, as judged among all the characters."""
    line_misfit: np.ndarray | None = None
    """The same, as judged among the characters of one line."""
    boxes: np.ndarray | None = None
    line_similarity: np.ndarray | None = None
    """Characters x enrolled hands: the cosine of the style of the character's line with each hand's."""
    style_log_odds: np.ndarray | None = None
    """Characters x `hands`: the log odds that the style of the character's line gives each."""
    log_odds: np.ndarray | None = None
    """What `p` was made from. Enrolment fits the temperature on these."""
    character_index: np.ndarray | None = None
    """The character's place among all those of its page, of which some may not have been scored."""

    pixels_sha256: str | None = None
    """The hash of the page's image."""
    label: str | None = None
    style: PageStyle | None = None
    copy_of: str | None = None
    """The hash of the reference that this page is, or is a copy of."""
    coverage: Coverage | None = None
    """That of the page or, where there are several pieces, of the one that was read worst."""
    pieces: tuple[Piece, ...] = ()
    """Where several pieces are scored as one, each in its order."""

    def __len__(self) -> int:
        return len(self.p)

    def _columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ONE_FOR_EACH_CHARACTER if getattr(self, name) is not None}

    def take(self, rows: np.ndarray | slice) -> "Scores":
        return replace(self, **{name: column[rows] for name, column in self._columns().items()})

    @staticmethod
    def concatenated(pieces: list["Scores"]) -> "Scores":
        """The rows of all the `pieces`. What holds for a whole page is taken from the first."""
        first = pieces[0]
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(piece, name) for piece in pieces]) for name in first._columns()
        }
        return replace(first, **columns)

    @property
    def line_numbers(self) -> np.ndarray:
        return self.place[:, _LINE]

    def line_starts(self) -> np.ndarray:
        """The first row of each line."""
        return _where_changed(self.place[:, [_LINE]])

    def word_starts(self) -> np.ndarray:
        """The first row of each word."""
        return _where_changed(self.place[:, [_LINE, _WORD]])


def _where_changed(numbers: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.r_[True, np.diff(numbers, axis=0).any(1)])


WHOLE = np.array([0])
"""The first rows of the passages, where all the writing is one passage."""


def passage_means(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Passages x hands: the mean of `values` (characters x hands) over the rows from each of `starts` to the next.

    NaN is left out. A passage that has nothing else gets NaN, as one does in which no letter recurs.
    """
    present = np.add.reduceat(~np.isnan(values), starts, dtype=float)
    return np.add.reduceat(np.nan_to_num(values), starts, dtype=float) / np.where(present > 0, present, np.nan)
