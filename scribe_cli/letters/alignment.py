"""Forced alignment of a transcription with the ink, by templates that are learnt from the page itself.

A line of the transcription is a *text*: a list of tokens, each of which should be one character of ink. What a token
shows is its *sign*: a letter, a mark of punctuation or, in a joined script, a piece of a word. The *alphabet* is the
signs that the page's texts use. Nothing is known beforehand of how they look.

1. Pair each written line with a text, keeping the order of both. A layout's lines bring their own texts.
2. Pair each line's characters with its text's tokens, merging or splitting characters where that fits better
   (`lattice`, `variants`). The first time, only the places of the spaces guide this.
3. Learn a template for each sign from those pairings, and score every character against every sign (`templates`). A
   line is scored by templates from other lines, so a text that does not belong to it cannot vouch for itself.
4. Repeat steps 2 and 3 as the templates improve. Half way through, repeat step 1 too.
5. Trust a pairing only if the page, the line, the neighbouring characters and its own all look like their signs.
6. Cut and label the lines by the trusted pairings (`labelling`).
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..formats.transcription import Token, tokens
from ..page import Line, Page
from .labelling import labelled_words
from .lattice import Lattice, PaddedLines, Pairing, best_ordered_pairs
from .templates import PairedCharacters, fit_by_templates, fit_without_templates
from .variants import CutVariant, variants_of

_ROUNDS = 6  # of pairing characters and learning templates
_ROUNDS_THAT_PAIR_LINES = (0, _ROUNDS // 2)  # first by the spaces alone, and again when there are templates

# These bound the time and memory that a wrong file can take.
_MOST_TOKENS_A_LINE = 600  # any more are dropped
_MOST_TEXTS_A_LINE = 4  # a transcription with more texts than this for each written line is refused,
_SPARE_TEXTS = 40  # after an allowance of so many
_LINES_AT_ONCE = 32  # written lines whose candidate texts share one lattice

_MOST_MISSING_LINES = 5  # that the page and the transcription may both lack, beyond the difference in their lengths
# Leaving a line and a text unpaired scores 0, and a true pair with many faults may score less. So each pair is given
# these log odds too.
_LINE_PAIR_BONUS = 3
_LINE_PAIR_BONUS_A_CHARACTER = 0.7  # counted in the shorter of the two

_FEWEST_FOR_TEMPLATES = 150  # characters on a page: the templates of fewer are too poor to judge its labels

# What is trusted, in relative log odds (see `SignFit`). A wrong text, bent to fit as well as it can, stays under the
# limits for the means.
_LEAST_PAGE_MEAN = 0.7
_LEAST_LINE_MEAN = 1.1
_LEAST_NEARBY = 0.6  # for the mean over a character and its neighbours, plus a share of its own
_NEIGHBOURS_EACH_SIDE = 3
_OWN_SHARE = 0.35
_LEAST_OF_CHARACTER = -2.0  # below 0, since a sign too rare for a template scores about 0 and rests on its neighbours
_MOST_WIDTH_ERROR = 0.45  # a factor of 1.57 from the sign's usual width: beyond it, a crop is part of a sign or several


def align(page: Page, transcription: list[str] | None = None) -> Page:
    """The page with letters and word texts from the lines of a transcription, or else from its lines' own text.

    Touching letters are cut apart and broken ones joined where the text shows them to be, unless the page is settled.
    What did not fit is left as it was, and is reported in `Page.unaligned`.
    """
    typed_lines = transcription if transcription is not None else [line.text or "" for line in page.lines]
    in_pieces = page.script.joined and page.script.right_to_left
    texts = [tokens(typed, in_pieces)[:_MOST_TOKENS_A_LINE] for typed in typed_lines]
    if not any(texts):
        return page
    refused = replace(page, unaligned=("The transcription does not fit the characters as cut, and was not used.",))
    if len(texts) > _MOST_TEXTS_A_LINE * len(page.lines) + _SPARE_TEXTS:
        return refused

    aligner = _Aligner(page, texts)
    aligned_lines = aligner.align_lines(already_paired=transcription is None)
    if not aligned_lines or not aligner.text_fits_page(aligned_lines):
        return refused

    lines = list(page.lines)
    for aligned in aligned_lines:
        trusted = aligner.trusted(aligned)
        if trusted.any():
            words = labelled_words(aligned.pairings, trusted, texts[aligned.text], aligner.variants, aligner.opens_word)
            lines[aligned.line] = replace(lines[aligned.line], words=words, text=typed_lines[aligned.text])
    return replace(page, lines=tuple(lines), unaligned=_unlabelled_lines_warning(lines) if transcription else ())


def _unlabelled_lines_warning(lines: list[Line]) -> tuple[str, ...]:
    """A warning that names the lines of which no word has a text, if there are any."""
    numbers = [str(line.number) for line in lines if not any(word.text for word in line.words)]
    return (f"No line of the transcription fits line {', '.join(numbers)}.",) if numbers else ()


class _AlignedLine(NamedTuple):
    """The index of a written line, the index of its text, and the pairings of its characters with that text."""

    line: int
    text: int
    pairings: list[Pairing]


class _Aligner:
    """A page and its texts as arrays, with what has been learnt so far of how the signs look.

    Attributes:
        texts: The tokens of each line of the transcription.
        signs_of_text: For each text, the index in the alphabet of each token's sign.
        word_starts_of_text: For each text, whether each token opens a word.
        sign_shares: Each sign's share of all the tokens.
        variants: The ways in which each character may be taken.
        characters_of_line: For each written line, the indices in the page of its characters.
        line_indices: For each character, the index of its line.
        opens_word: For each character, whether the cutter found it to open a word.
        fit: How well each variant fits each sign. It is the only attribute that changes.
    """

    def __init__(self, page: Page, texts: list[list[Token]]) -> None:
        self.texts = texts
        alphabet = sorted({token.sign for text in texts for token in text})
        index_of_sign = {sign: index for index, sign in enumerate(alphabet)}
        self.signs_of_text = [np.array([index_of_sign[token.sign] for token in text], int) for text in texts]
        self.word_starts_of_text = [np.array([token.opens_word for token in text], bool) for text in texts]
        self.sign_shares = np.bincount(np.concatenate(self.signs_of_text)) / sum(map(len, texts))

        self.variants = variants_of(page)
        line_lengths = [len(line.characters) for line in page.lines]
        self.characters_of_line = np.split(np.arange(len(page.characters)), np.cumsum(line_lengths)[:-1])
        self.line_indices = np.repeat(np.arange(len(page.lines)), line_lengths)
        self.opens_word = np.array([character is word.characters[0] for _, word, character in page.walk()], bool)

        self.fit = fit_without_templates(self.variants, len(alphabet))

    def align_lines(self, already_paired: bool) -> list[_AlignedLine]:
        """Steps 1 to 4: the written lines that have a text, aligned with it.

        `already_paired` says that text n is known to belong to line n.
        """
        line_pairs = [(index, index) for index, text in enumerate(self.texts) if text]
        aligned_lines: list[_AlignedLine] = []
        for round_number in range(_ROUNDS):
            if not already_paired and round_number in _ROUNDS_THAT_PAIR_LINES:
                line_pairs = self._pair_lines()
            if not line_pairs:
                return []
            aligned_lines = self._pair_characters(line_pairs)
            self._learn_templates(aligned_lines)
        return aligned_lines

    def _lattice(self, line_pairs: list[tuple[int, int]]) -> Lattice:
        """The lattice for pairs of the index of a written line and the index of a text."""
        characters = [self.characters_of_line[line] for line, _ in line_pairs]
        signs = [self.signs_of_text[text] for _, text in line_pairs]
        return Lattice(
            characters=PaddedLines.of(characters, [self.opens_word[indices] for indices in characters]),
            signs=PaddedLines.of(signs, [self.word_starts_of_text[text] for _, text in line_pairs]),
        )

    def _pair_lines(self) -> list[tuple[int, int]]:
        """Step 1: the pairs of a written line and a text that fit best, of those that stand near enough in order."""
        line_count, text_count = len(self.characters_of_line), len(self.texts)
        least_offset = min(0, text_count - line_count) - _MOST_MISSING_LINES
        most_offset = max(0, text_count - line_count) + _MOST_MISSING_LINES
        gains = np.full((line_count, text_count), -np.inf)
        for first in range(0, line_count, _LINES_AT_ONCE):
            candidates = [
                (line, text)
                for line in range(first, min(first + _LINES_AT_ONCE, line_count))
                for text in range(max(0, line + least_offset), min(text_count, line + most_offset + 1))
            ]
            lattice = self._lattice(candidates)
            scores = lattice.best_scores(self.fit.log_odds)
            shorter = np.minimum(lattice.characters.lengths, lattice.signs.lengths)
            lines, texts = np.transpose(candidates)
            gains[lines, texts] = scores + _LINE_PAIR_BONUS_A_CHARACTER * shorter + _LINE_PAIR_BONUS
        return best_ordered_pairs(gains)

    def _pair_characters(self, line_pairs: list[tuple[int, int]]) -> list[_AlignedLine]:
        """Step 2: the best pairings within each pair of a written line and a text."""
        best = self._lattice(line_pairs).best_pairings(self.fit.log_odds)
        return [_AlignedLine(line, text, pairings) for (line, text), pairings in zip(line_pairs, best, strict=True)]

    def _learn_templates(self, aligned_lines: list[_AlignedLine]) -> None:
        """Step 3: replace `fit` with that of templates learnt from these lines."""
        rows = [
            (variant, character, self.signs_of_text[aligned.text][token])
            for aligned in aligned_lines
            for variant, character, token in aligned.pairings
            if token is not None
        ]
        paired = PairedCharacters(*np.array(rows, int).reshape(-1, len(PairedCharacters._fields)).T)
        self.fit = fit_by_templates(self.variants, paired, self.fit, self.line_indices, self.sign_shares)

    def text_fits_page(self, aligned_lines: list[_AlignedLine]) -> bool:
        """Step 5, for the page: whether its characters look like their signs on average, or are too few to tell."""
        if self._too_short_for_templates:
            return True
        log_odds = np.concatenate([self._look_up(self.fit.relative_log_odds, aligned) for aligned in aligned_lines])
        return bool(log_odds.mean() >= _LEAST_PAGE_MEAN)

    def trusted(self, aligned: _AlignedLine) -> np.ndarray:
        """Step 5, for a line: whether each of its pairings is sure enough to give a label."""
        has_token = np.array([pairing.token is not None for pairing in aligned.pairings])
        if self._too_short_for_templates:
            return has_token & self._word_lengths_agree(aligned)
        log_odds = self._look_up(self.fit.relative_log_odds, aligned)
        line_fits = log_odds.mean() > _LEAST_LINE_MEAN
        neighbours_fit = _moving_mean(log_odds, _NEIGHBOURS_EACH_SIDE) + _OWN_SHARE * log_odds > _LEAST_NEARBY
        shape_fits = log_odds > _LEAST_OF_CHARACTER
        width_fits = self._look_up(self.fit.width_error, aligned) < _MOST_WIDTH_ERROR
        return has_token & line_fits & neighbours_fit & shape_fits & width_fits

    @property
    def _too_short_for_templates(self) -> bool:
        return len(self.line_indices) < _FEWEST_FOR_TEMPLATES

    def _word_lengths_agree(self, aligned: _AlignedLine) -> bool:
        """Whether the characters, as they were cut, pair off with the tokens one to one and have the same spaces."""
        text = self.texts[aligned.text]
        return len(aligned.pairings) == len(text) and all(
            variant == CutVariant.WHOLE and token == place and self.opens_word[character] == text[place].opens_word
            for place, (variant, character, token) in enumerate(aligned.pairings)
        )

    def _look_up(self, table: np.ndarray, aligned: _AlignedLine) -> np.ndarray:
        """Each pairing's entry in a table of variants x characters x signs, or 0 for stray ink."""
        signs = self.signs_of_text[aligned.text]
        entries = [
            0 if token is None else table[variant, character, signs[token]]
            for variant, character, token in aligned.pairings
        ]
        return np.array(entries)


def _moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of each value and the `reach` values on either side of it, which are reflected at the ends."""
    window = 2 * reach + 1
    return np.convolve(np.pad(values, reach, "reflect"), np.ones(window) / window, "valid")
