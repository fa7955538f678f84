"""What each letter of some writing says of one hand. This explains a verdict, and has no part in making it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .conventions import CHOSEN


class LetterFinding(NamedTuple):
    """The characters of one `letter`, by their `rows`.

    `lean` is their mean probability for the hand, less the even one. `misfit` is their mean misfit to it, or NaN.
    """

    letter: str
    rows: np.ndarray
    lean: float
    misfit: float
    reliability: float

    @property
    def pull(self) -> float:
        """A letter tells the more, the further it leans, the commoner and the more reliable it is."""
        return self.lean * len(self.rows) ** 0.5 * self.reliability


def letter_findings(
    letters: np.ndarray, lean: np.ndarray, misfit: np.ndarray, reliability: np.ndarray
) -> list[LetterFinding]:
    """From a value of each for every character. A letter that is seen too seldom shows no habit, and is left out."""
    findings = []
    for letter in dict.fromkeys(filter(None, letters.tolist())):
        if len(rows := np.flatnonzero(letters == letter)) >= CHOSEN.fewest_of_a_letter:
            measured = misfit[rows][~np.isnan(misfit[rows])]
            mean_misfit = float(measured.mean()) if len(measured) else np.nan
            findings.append(
                LetterFinding(letter, rows, float(lean[rows].mean()), mean_misfit, float(reliability[rows].mean()))
            )
    return findings


def without_specks(letters: np.ndarray, boxes: np.ndarray | None) -> np.ndarray:
    """The letters, with None for each character whose box is a dot's. The recogniser names even those."""
    if boxes is None:
        return letters
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    return np.where(np.maximum(widths, heights) < CHOSEN.smallest_shape * np.median(heights), np.array(None), letters)


def leaning(findings: Iterable[LetterFinding], towards: bool) -> list[LetterFinding]:
    """Those that lean `towards` the hand, or else away from it, the most telling first."""
    sign = 1 if towards else -1
    return sorted(
        (each for each in findings if sign * each.lean >= CHOSEN.least_lean), key=lambda each: -abs(each.pull)
    )


def most_unlike_first(findings: Iterable[LetterFinding]) -> list[LetterFinding]:
    """The misfit of a rare letter is unsteady, so it is drawn towards that of all the letters."""
    measured = [each for each in findings if not np.isnan(each.misfit)]
    usual = float(np.median([each.misfit for each in measured])) if measured else 0

    def steadied(finding: LetterFinding) -> float:
        return (finding.misfit - usual) * len(finding.rows) / (len(finding.rows) + 2 * CHOSEN.fewest_of_a_letter)

    return sorted(measured, key=steadied, reverse=True)
