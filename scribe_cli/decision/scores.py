"""Layer 0's output for one page: all that the decision layer knows of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..page import Coverage


@dataclass(frozen=True, eq=False)
class PageStyle:
    """The similarity of a page's line style, and its mirror image's, to each enrolled hand; and its CONDITIONS.

    The similarities are NaN where the profile has no line styles.
    """

    similarity: np.ndarray
    mirrored: np.ndarray
    conditions: np.ndarray


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each character, in reading order. `place` is its line, word and character number.

    `p` has a column for each of `hands`. `misfit` and `line_misfit` have one for each enrolled hand,
    judged among the page's characters and among the line's; other tools' scores lack them.
    `line_style` is the similarity of the character's line to each enrolled hand, and `style_votes` that line's
    log odds for each of `hands`. `text` is the character's word, `pixels` the hash of the page's image, and
    `copy_of` the hash of the reference that the page is, or is a copy of. `coverage` is that of the
    page, or of the worst read of its pieces.
    """

    path: str
    page: int
    hands: tuple[str, ...]
    place: np.ndarray
    letter: np.ndarray
    text: np.ndarray
    weight: np.ndarray
    p: np.ndarray
    misfit: np.ndarray | None = None
    line_misfit: np.ndarray | None = None
    boxes: np.ndarray | None = None
    pixels: str | None = None
    label: str | None = None
    line_style: np.ndarray | None = None
    style_votes: np.ndarray | None = None
    style: PageStyle | None = None
    copy_of: str | None = None
    coverage: Coverage | None = None

    def __len__(self) -> int:
        return len(self.p)

    def _columns(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def take(self, rows: np.ndarray | slice) -> "Scores":
        return replace(self, **{name: column[rows] for name, column in self._columns().items()})

    @staticmethod
    def joined(parts: list["Scores"]) -> "Scores":
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(p, name) for p in parts]) for name in parts[0]._columns()
        }
        return replace(parts[0], **columns)

    def runs(self, depth: int) -> np.ndarray:
        """The first row of each line (`depth` 1) or word (2)."""
        return np.flatnonzero(np.r_[True, np.diff(self.place[:, :depth], axis=0).any(1)])


def mean_of_runs(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Runs x hands, leaving out NaN; NaN for a run that has nothing else, as when none of its letters recurs."""
    known = np.add.reduceat(~np.isnan(values), starts, dtype=float)
    return np.add.reduceat(np.nan_to_num(values), starts, dtype=float) / np.where(known > 0, known, np.nan)
