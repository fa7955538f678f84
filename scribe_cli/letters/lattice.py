"""The best pairing of two sequences that keeps the order of both, by dynamic programming.

`Lattice` pairs the characters of a line with the signs of its transcription, much as an edit distance pairs two
strings. Cell (i, j) holds the best score of any way to use up the first i characters and the first j signs, and each
`Move` leads from one cell to a later one. A score is a sum of log odds: of each character showing its sign, of the
spaces agreeing, and of each fault that the move supposes.

`best_ordered_pairs` does the same for whole lines, where there is nothing to merge or split.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .variants import CutVariant


class Move(IntEnum):
    """One step through the lattice."""

    MATCH = 0  # one character is one sign
    MERGE = 1  # two characters are one sign
    SPLIT = 2  # one character is two signs
    STRAY = 3  # a character has no sign
    LOST = 4  # a sign has no character


_CHARACTERS_AND_SIGNS_USED = {
    Move.MATCH: (1, 1),
    Move.MERGE: (2, 1),
    Move.SPLIT: (1, 2),
    Move.STRAY: (1, 0),
    Move.LOST: (0, 1),
}

# What each fault costs, in log odds. With lower costs any text could be bent to fit any line. With higher ones a
# miscut letter would put the rest of its line out of step.
_MERGE_COST = 1.6
_SPLIT_COST = 2.6
_STRAY_COST = 2.0
_LOST_COST = 2.4
_MERGE_ACROSS_SPACE_COST = 2  # more, if the ink has a space between the two characters
_SPLIT_ACROSS_SPACE_COST = 4  # more, if the text has a space between the two signs

_SPACE_LOG_ODDS = np.array([[0.2, -1.6], [-1.3, 1.3]], np.float32)
"""Indexed by whether the character opens a word, and then by whether the sign does. Agreement gains, and is all
that the first round has to go on."""

_ROUNDING = 1e-3  # log odds: two scores that are this close differ only by rounding


class Pairing(NamedTuple):
    """One character of an aligned line, and the token of the text that it is taken to show.

    Attributes:
        variant: Whether it is a character as it was cut, two merged, or a half of one.
        character: The index in `Page.characters` of that character, or of the first of the two.
        token: The index in the line's text, or None for stray ink.
    """

    variant: CutVariant
    character: int
    token: int | None


class PaddedLines(NamedTuple):
    """Lines of characters or of signs, padded with zeros to one length so that all are worked on at once.

    Attributes:
        indices: Lines x places: each character's index in the page, or each sign's in the alphabet.
        opens_word: Lines x places: 1 at the first of each word, and else 0.
        lengths: How many places of each line are not padding.
    """

    indices: np.ndarray
    opens_word: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, indices: Sequence[np.ndarray], opens_word: Sequence[np.ndarray]) -> "PaddedLines":
        """The table of these lines. It has at least two places, which is what a split needs."""
        lengths = np.array([len(line) for line in indices])
        filled = np.arange(max(2, lengths.max())) < lengths[:, None]
        table = cls(np.zeros(filled.shape, int), np.zeros(filled.shape, int), lengths)
        table.indices[filled] = np.concatenate(indices)
        table.opens_word[filled] = np.concatenate(opens_word)
        return table


@dataclass(frozen=True, eq=False)
class Lattice:
    """Pairs of a written line and a transcribed one: line n of `characters` is set against line n of `signs`.

    Its methods take `log_odds`, variants x characters x signs: how much each variant of each of the page's
    characters looks like each sign of the alphabet.
    """

    characters: PaddedLines
    signs: PaddedLines

    def best_scores(self, log_odds: np.ndarray) -> np.ndarray:
        """For each pair of lines, the score of the best way to use up both."""
        scores, _ = self._fill(log_odds)
        return scores[self.characters.lengths, np.arange(len(self.signs.lengths)), self.signs.lengths]

    def best_pairings(self, log_odds: np.ndarray) -> list[list[Pairing]]:
        """For each pair of lines, the best way to use up both, in reading order. Lost signs are left out."""
        _, moves = self._fill(log_odds)
        return [self._trace_back(moves[:, pair], pair) for pair in range(len(self.signs.lengths))]

    def _fill(self, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The best score of each cell, and the move that reaches it. Both are characters used x pairs x signs used."""
        characters, signs = self.characters, self.signs
        pair_count, character_count = characters.indices.shape
        sign_count = signs.indices.shape[1]
        scores = np.full((character_count + 1, pair_count, sign_count + 1), -np.inf, np.float32)
        moves = np.full(scores.shape, Move.LOST, np.int8)
        cost_of_losing = _LOST_COST * np.arange(sign_count + 1, dtype=np.float32)  # for 0, 1, 2, ... signs
        scores[0] = -cost_of_losing
        split_across_space = _SPLIT_ACROSS_SPACE_COST * signs.opens_word[:, 1:]
        previous_merged = np.zeros((pair_count, sign_count), np.float32)

        for place in range(character_count):
            # What the character at this place gains with each sign of its line: pairs x signs, for each variant.
            opens_word = characters.opens_word[:, place, None]
            spacing = _SPACE_LOG_ODDS[opens_word, signs.opens_word]
            whole, merged, first_half, second_half = log_odds[:, characters.indices[:, place, None], signs.indices]
            both_halves = (first_half + spacing)[:, :-1] + second_half[:, 1:] - split_across_space

            # The score with which each move that ends on this character, so any but LOST, would reach each cell.
            by_move = np.full((len(Move) - 1, pair_count, sign_count + 1), -np.inf, np.float32)
            by_move[Move.MATCH, :, 1:] = scores[place, :, :-1] + whole + spacing
            if place > 0:
                merging = scores[place - 1, :, :-1] + previous_merged - _MERGE_COST
                by_move[Move.MERGE, :, 1:] = merging - _MERGE_ACROSS_SPACE_COST * opens_word
            by_move[Move.SPLIT, :, 2:] = scores[place, :, :-2] + both_halves - _SPLIT_COST
            by_move[Move.STRAY] = scores[place] - _STRAY_COST
            best = by_move.max(0)

            # A cell may also be reached from any earlier one of its row, by losing the signs between them. Each
            # costs the same, so a running maximum finds the best such cell without a loop over the signs.
            scores[place + 1] = np.maximum.accumulate(best + cost_of_losing, axis=1) - cost_of_losing
            moves[place + 1] = np.where(scores[place + 1] > best + _ROUNDING, Move.LOST, by_move.argmax(0))
            previous_merged = merged + spacing
        return scores, moves

    def _trace_back(self, moves: np.ndarray, pair: int) -> list[Pairing]:
        """The pairings along one pair's best path. `moves` is characters used x signs used."""
        characters = self.characters.indices[pair].tolist()
        place = int(self.characters.lengths[pair])
        token = int(self.signs.lengths[pair])
        backwards = []
        while place or token:
            move = Move(int(moves[place, token]))
            characters_used, signs_used = _CHARACTERS_AND_SIGNS_USED[move]
            place -= characters_used
            token -= signs_used
            if move == Move.MATCH:
                backwards.append(Pairing(CutVariant.WHOLE, characters[place], token))
            elif move == Move.MERGE:
                backwards.append(Pairing(CutVariant.MERGED, characters[place], token))
            elif move == Move.SPLIT:
                backwards.append(Pairing(CutVariant.SECOND_HALF, characters[place], token + 1))
                backwards.append(Pairing(CutVariant.FIRST_HALF, characters[place], token))
            elif move == Move.STRAY:
                backwards.append(Pairing(CutVariant.WHOLE, characters[place], None))
        return backwards[::-1]


def best_ordered_pairs(gains: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of a row and a column of `gains`, rising in both, whose total is largest. Skipping costs nothing."""
    # totals[i, j] is the best total within the first i rows and the first j columns.
    totals = np.zeros(np.add(gains.shape, 1))
    for row, row_gains in enumerate(gains):
        skipped_or_paired = np.maximum(totals[row, 1:], totals[row, :-1] + row_gains)
        totals[row + 1, 1:] = np.maximum.accumulate(skipped_or_paired)
    row, column = gains.shape
    backwards = []
    while row and column:
        if totals[row, column] == totals[row - 1, column]:
            row -= 1
        elif totals[row, column] == totals[row, column - 1]:
            column -= 1
        else:
            row -= 1
            column -= 1
            backwards.append((row, column))
    return backwards[::-1]
