"""Layers 1 and 2: characters vote for words, and words for sentences and the page."""

from dataclasses import dataclass

import numpy as np

from ..choices import Sentences, Vote
from ..formats.transcription import STOPS
from .conventions import CHOSEN
from .scores import Scores


@dataclass(frozen=True, eq=False)
class Tally:
    """Rows x hands under each rule, with the characters and words in each row."""

    soft: np.ndarray
    majority: np.ndarray
    weighted: np.ndarray
    characters: np.ndarray
    words: np.ndarray

    def by(self, vote: Vote) -> np.ndarray:
        scores: np.ndarray = getattr(self, vote)
        return scores


def winners(scores: np.ndarray) -> np.ndarray:
    """True where a hand leads its row outright. A tie wins nothing."""
    leads = scores >= scores.max(1, keepdims=True) - 1e-12
    return leads & (leads.sum(1, keepdims=True) == 1)


def _means(values: np.ndarray, starts: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    weights = np.ones(len(values)) if weights is None else weights + 1e-12  # all-zero weights count alike
    return np.add.reduceat(values * weights[:, None], starts) / np.add.reduceat(weights, starts)[:, None]


def vote_words(scores: Scores, starts: np.ndarray) -> Tally:
    p, sizes = scores.p, np.diff(starts, append=len(scores))
    return Tally(
        _means(p, starts), _means(winners(p), starts), _means(p, starts, scores.weight), sizes, np.ones_like(sizes)
    )


def vote_runs(scores: Scores, starts: np.ndarray | None = None) -> Tally:
    """The vote of each run of characters that begins at one of `starts`; by default, of the whole page."""
    starts = np.array([0]) if starts is None else starts
    word_starts = np.union1d(scores.runs(2), starts)
    words, first = vote_words(scores, word_starts), np.searchsorted(word_starts, starts)
    return Tally(
        _means(words.soft, first),
        _means(winners(words.majority), first),
        _means(scores.p, starts, scores.weight),
        np.diff(starts, append=len(scores)),
        np.diff(first, append=len(word_starts)),
    )


def sentence_starts(scores: Scores, sentences: Sentences) -> np.ndarray:
    if sentences == "lines":
        return scores.runs(1)
    words = scores.runs(2)
    ends = np.array([bool(text) and text.rstrip("\"'”’»)]")[-1:] in STOPS for text in scores.text[words]])
    return words[np.r_[True, ends[:-1]]]


def log_shares(scores: np.ndarray) -> np.ndarray:
    return np.log(scores + CHOSEN.vote_floor / scores.shape[1])


def margins(scores: np.ndarray, further: np.ndarray | float = 0) -> np.ndarray:
    """For each hand, the log of its score over that of its best rival, after `further` log odds are added."""
    logs = log_shares(scores) + further
    second, first = np.partition(logs, -2, axis=1)[:, -2:].T
    return logs - np.where(logs == first[:, None], second[:, None], first[:, None])
