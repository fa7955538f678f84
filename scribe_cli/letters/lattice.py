"""The best way to pair the characters of a line with the signs of its transcription."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Move(IntEnum):
    MATCH = 0
    MERGE = 1  # two characters are one letter
    SPLIT = 2  # one character is two letters
    STRAY = 3  # ink with no letter
    LOST = 4  # a letter with no ink


CONSUMES = {Move.MATCH: (1, 1), Move.MERGE: (2, 1), Move.SPLIT: (1, 2), Move.STRAY: (1, 0), Move.LOST: (0, 1)}
WHOLE, MERGED, FIRST_HALF, SECOND_HALF = range(4)

_MERGE, _SPLIT, _STRAY, _LOST = -1.6, -2.6, -2.0, -2.4
# Log odds for whether a word opens here in the ink (rows) and in the text (columns).
_OPENING = np.array([[0.2, -1.6], [-1.3, 1.3]], np.float32)


@dataclass(frozen=True, eq=False)
class Lattice:
    """Line pairs side by side. `ink` and `signs` are padded rows of indices, with their true lengths."""

    ink: np.ndarray
    ink_opens: np.ndarray
    ink_length: np.ndarray
    signs: np.ndarray
    sign_opens: np.ndarray
    sign_length: np.ndarray

    def solve(self, fit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's best score, and the moves that reach each cell.

        `fit[view, character, sign]` is the log odds that a view of the character shows the sign.
        """
        pairs, steps = self.ink.shape
        width = self.signs.shape[1] + 1
        slope = _LOST * np.arange(width, dtype=np.float32)
        score = np.full((steps + 1, pairs, width), -np.inf, np.float32)
        moves = np.full(score.shape, Move.LOST, np.int8)
        score[0] = slope
        merged = np.zeros((pairs, width - 1), np.float32)
        for step in range(steps):
            opening = _OPENING[self.ink_opens[:, step, None], self.sign_opens]
            seen = fit[:, self.ink[:, step, None], self.signs]
            options = np.full((4, pairs, width), -np.inf, np.float32)
            options[Move.MATCH, :, 1:] = score[step, :, :-1] + seen[WHOLE] + opening
            if step:
                options[Move.MERGE, :, 1:] = (
                    score[step - 1, :, :-1] + merged + _MERGE - 2 * self.ink_opens[:, step, None]
                )
            halves = (seen[FIRST_HALF] + opening)[:, :-1] + seen[SECOND_HALF, :, 1:] - 4 * self.sign_opens[:, 1:]
            options[Move.SPLIT, :, 2:] = score[step, :, :-2] + halves + _SPLIT
            options[Move.STRAY] = score[step] + _STRAY
            best = options.max(0)
            score[step + 1] = np.maximum.accumulate(best - slope, axis=1) + slope
            moves[step + 1] = np.where(score[step + 1] > best + 1e-3, Move.LOST, options.argmax(0))
            merged = seen[MERGED] + opening
        return score[self.ink_length, np.arange(pairs), self.sign_length], moves

    def path(self, moves: np.ndarray, pair: int) -> list[tuple[Move, int, int]]:
        """The moves of one pair, each with the place of its first character and first sign."""
        ink, sign, path = int(self.ink_length[pair]), int(self.sign_length[pair]), []
        while ink or sign:
            move = Move(int(moves[ink, pair, sign]))
            ink, sign = ink - CONSUMES[move][0], sign - CONSUMES[move][1]
            path.append((move, ink, sign))
        return path[::-1]


def in_order(gains: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of row and column, rising in both, with the largest total gain."""
    total = np.zeros(np.add(gains.shape, 1))
    for row, gain in enumerate(gains):
        total[row + 1, 1:] = np.maximum.accumulate(np.maximum(total[row, 1:], total[row, :-1] + gain))
    row, column = gains.shape
    pairs = []
    while row and column:
        if total[row, column] == total[row - 1, column]:
            row -= 1
        elif total[row, column] == total[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((row, column))
    return pairs[::-1]
