"""Same hand or different, for two pages that no one has enrolled."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..results import Record
from ..settings import Settings
from .calibration import COLLEAGUE, against_rival, noise_variance
from .distances import Forms, distance
from .verdicts import UNDECIDED, as_printed, too_short

_TOO_SHORT = "There is too little text on one of the pages."
_UNCLEAR = "They differ as one hand may, and as two colleagues may."


class PairScale(Settings, frozen=True):
    """The distance between two pages of one hand, that of the nearest tenth of other pairs, and the pages seen."""

    usual: float
    rival: float
    spread: float
    noise: float
    pages: int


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


def weigh_pairs(own: Signature, others: Signature, scale: PairScale) -> Iterator[Record]:
    """What is found of one page against each of a stack of others, as the fields of a Comparison."""
    distances, noise = apart(own, others), noise_variance(scale.noise, harmonic(own, others))
    characters = np.minimum(own.characters, others.characters)
    short = too_short(characters, np.minimum(own.words, others.words))
    # No real hands in square script were measured, so there the rival is taken to be a close colleague.
    rival = np.where(own.square & others.square, COLLEAGUE * scale.usual, scale.rival)
    cap = np.where(short, UNDECIDED, np.log10(scale.pages + 1))
    ratios = as_printed(against_rival(distances, scale.usual, rival, scale.spread**2, noise).clip(-cap, cap))
    scores = -np.log((distances + 2 * np.sqrt(noise)).clip(1e-3) / (scale.usual + 2 * np.sqrt(noise)))
    for ratio, score, count, few in zip(
        *(a.tolist() for a in (ratios, scores.round(4), characters, short)), strict=True
    ):
        why = _TOO_SHORT if few else _UNCLEAR
        verdict = "same" if ratio >= 1 else "different" if ratio <= -1 else "inconclusive"
        reason = why if verdict == "inconclusive" else None
        yield {"verdict": verdict, "reason": reason, "log10_lr": ratio, "score": score, "n_characters": count}
