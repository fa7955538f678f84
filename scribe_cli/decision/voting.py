"""Characters vote for words, and words for sentences and the page, as in Tobing and Bours (2025)."""

from dataclasses import dataclass

import numpy as np

from ..choices import Sentences, Vote
from ..formats.transcription import STOPS
from .conventions import CHOSEN
from .scores import WHOLE, Scores

TIE = 1e-12
"""Scores that differ by less than this are equal. Sums of the same numbers in another order differ by less."""
_CLOSING_MARKS = "\"'”’»)]"


@dataclass(frozen=True, eq=False)
class Tally:
    """Passages x hands under each rule of voting, with the number of `characters` and `words` in each passage."""

    soft: np.ndarray
    majority: np.ndarray
    weighted: np.ndarray
    characters: np.ndarray
    words: np.ndarray

    def by(self, vote: Vote) -> np.ndarray:
        return {"soft": self.soft, "majority": self.majority, "weighted": self.weighted}[vote]


def winners(votes: np.ndarray) -> np.ndarray:
    """Rows x hands: True where a hand leads its row outright. A tie wins nothing."""
    leads = votes >= votes.max(1, keepdims=True) - TIE
    return leads & (leads.sum(1, keepdims=True) == 1)


def _means(values: np.ndarray, starts: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The mean of the rows from each of `starts` to the next. Rows whose weights are all 0 count alike."""
    weights = np.ones(len(values)) if weights is None else weights + TIE
    return np.add.reduceat(values * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]


def vote_words(scores: Scores, word_starts: np.ndarray) -> Tally:
    """Layer 1: the vote of each word's characters."""
    characters = np.diff(word_starts, append=len(scores))
    return Tally(
        soft=_means(scores.p, word_starts),
        majority=_means(winners(scores.p), word_starts),
        weighted=_means(scores.p, word_starts, scores.weight),
        characters=characters,
        words=np.ones_like(characters),
    )


def vote_passages(scores: Scores, starts: np.ndarray = WHOLE) -> Tally:
    """Layer 2: the vote of each passage's words. A passage runs from one of the rows in `starts` to the next."""
    word_starts = np.union1d(scores.word_starts(), starts)
    words = vote_words(scores, word_starts)
    first_words = np.searchsorted(word_starts, starts)
    return Tally(
        soft=_means(words.soft, first_words),
        majority=_means(winners(words.majority), first_words),
        weighted=_means(scores.p, starts, scores.weight),
        characters=np.diff(starts, append=len(scores)),
        words=np.diff(first_words, append=len(word_starts)),
    )


def _ends_a_sentence(word: str | None) -> bool:
    return word is not None and word != "" and word.rstrip(_CLOSING_MARKS)[-1:] in STOPS


def sentence_starts(scores: Scores, sentences: Sentences) -> np.ndarray:
    """The first row of each sentence."""
    if sentences == "lines":
        return scores.line_starts()
    word_starts = scores.word_starts()
    ends_one = np.array([_ends_a_sentence(word) for word in scores.text[word_starts]])
    return word_starts[np.r_[True, ends_one[:-1]]]


def log_votes(votes: np.ndarray) -> np.ndarray:
    """The natural log of passages x hands of votes, kept finite by a small floor."""
    return np.log(votes + CHOSEN.vote_floor / votes.shape[1])


def leads(log_odds: np.ndarray) -> np.ndarray:
    """Passages x hands: each hand's log odds, less those of the best of the others."""
    second_best, best = np.partition(log_odds, -2, axis=1)[:, -2:].T[..., None]
    return log_odds - np.where(log_odds == best, second_best, best)
