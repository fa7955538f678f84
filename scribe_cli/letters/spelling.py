"""Which letters stand next to which in the references, as a help in reading a doubtful character.

It changes only the letter that is printed. A character's class, and so its vote, rest on its own ink.
"""

import numpy as np

from ..numerics import softmax

_SOFTENING = 5
"""The recogniser's log odds are far too sure, and are divided by this. It was chosen on training books."""


def fit_affinities(classes: np.ndarray, opens_word: np.ndarray, class_count: int, unread: int) -> np.ndarray:
    """How many times more often than by chance each class (a row) is followed by each (a column).

    `classes` are those of some characters in reading order. A last row and column stand for the edge of a word.
    The `unread` class could be any letter, so it has no affinities.
    """
    edge = class_count
    sequence = np.r_[np.insert(classes, np.flatnonzero(opens_word), edge), edge]
    counts = np.zeros((class_count + 1, class_count + 1))
    np.add.at(counts, (sequence[:-1], sequence[1:]), 1)
    by_chance = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    affinities = (counts + 1) / (by_chance + 1)
    affinities[unread] = affinities[:, unread] = 1
    return affinities.astype(np.float32)


def in_context(log_odds: np.ndarray, opens_word: np.ndarray, affinities: np.ndarray) -> np.ndarray:
    """Characters x classes: the `log_odds`, with what each character's neighbours in its word suggest."""
    softened = log_odds / _SOFTENING
    beliefs = np.pad(softmax(softened), ((0, 0), (0, 1)))
    edge = np.eye(len(affinities), dtype=np.float32)[-1]
    closes_word = np.r_[opens_word[1:], True]
    before = np.where(opens_word[:, None], edge, np.roll(beliefs, 1, axis=0))
    after = np.where(closes_word[:, None], edge, np.roll(beliefs, -1, axis=0))
    return softened + np.log((before @ affinities) * (after @ affinities.T))[:, :-1]
