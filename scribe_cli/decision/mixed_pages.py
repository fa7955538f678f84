"""Pages that are not all in one hand: a run of lines, or a whole column, that does not fit the rest."""

import numpy as np

from .claims import Judge, Runs, weigh_runs
from .conventions import CHOSEN
from .scores import Scores
from .trials import Stream
from .verdicts import InSetting
from .voting import vote_words


def _runs_of_lines(scores: Scores, members: np.ndarray) -> Runs:
    """`members` is runs x lines, with 1 for each line of a run. A run need not be unbroken."""
    starts, word_starts = scores.runs(1), scores.runs(2)

    def summed(values: np.ndarray, at: np.ndarray = starts) -> np.ndarray:
        return members @ np.add.reduceat(values.astype(float), at)

    def mean(values: np.ndarray) -> np.ndarray:
        known = summed(~np.isnan(values))
        return summed(np.nan_to_num(values)) / np.where(known > 0, known, np.nan)

    words, first_words = vote_words(scores, word_starts), np.searchsorted(word_starts, starts)
    word_counts = summed(words.words, first_words)
    measured: dict[Stream, np.ndarray | None] = {"style": scores.line_style, "misfit": scores.line_misfit}
    return Runs(
        shares=summed(words.soft, first_words) / word_counts[:, None],
        style_votes=None if scores.style_votes is None else mean(scores.style_votes),
        streams={stream: mean(values) for stream, values in measured.items() if values is not None},
        characters=summed(np.ones(len(scores))),
        words=word_counts,
        lines=members.sum(1),
    )


def _weighed(judge: Judge, scores: Scores, members: np.ndarray) -> tuple[InSetting, np.ndarray]:
    """The ratios of each run, and its number of characters."""
    runs = _runs_of_lines(scores, members.astype(float))
    # The parts of one page are in one manuscript, and what makes them differ is not the photograph.
    return weigh_runs(judge, scores, runs, "soft", "same").decision.settings["same"], runs.characters


def odd_lines(judge: Judge, scores: Scores, hand: int, supported: bool) -> tuple[int, int] | None:
    """The first and last line of a run that is clearly not this hand's, on a page whose other lines are.

    On a page that is `supported` as a whole, such a run cannot be most of it.
    """
    starts, fewest = scores.runs(1), CHOSEN.fewest_lines
    if len(starts) < 2 * fewest or scores.line_misfit is None or judge.twins(hand):
        return None
    top, end = np.triu_indices(len(starts) + 1, fewest)
    at_an_edge = (top == 0) | (end == len(starts))
    longest = len(starts) // 2 if supported else len(starts) - fewest
    tried = (end - top <= longest) & (at_an_edge | (end - top <= CHOSEN.longest_inner_run))
    top, end, lines = top[tried], end[tried], np.arange(len(starts))
    inside = (top[:, None] <= lines) & (lines < end[:, None])
    weighed, sizes = _weighed(judge, scores, np.vstack([inside, ~inside]))
    (odd, rest), characters = np.split(weighed.unbounded[:, hand], 2), np.split(sizes, 2)
    found = (odd <= -CHOSEN.odd_run) & (rest >= CHOSEN.decisive)
    if not found.any():
        return None
    at = np.where(found, (rest - odd) * np.sqrt(characters[0] * characters[1]), -np.inf).argmax()
    return int(scores.place[starts[top[at]], 0]), int(scores.place[starts[end[at] - 1], 0])


def _column_starts(scores: Scores) -> np.ndarray:
    """The lines, counted from 0, that open a column or block: those that lie far from the line before."""
    starts = scores.runs(1)
    if scores.boxes is None:
        return np.array([0])
    low, high = np.minimum.reduceat(scores.boxes[:, :2], starts), np.maximum.reduceat(scores.boxes[:, 2:], starts)
    gaps = np.maximum(low[1:] - high[:-1], low[:-1] - high[1:]).max(1)
    return np.r_[0, np.flatnonzero(gaps > CHOSEN.column_gap * np.median((high - low).min(1))) + 1]


def odd_columns(judge: Judge, scores: Scores, hand: int) -> list[tuple[int, int]]:
    """The first and last line of each column or block that is not this hand's, on a page where another leans to it."""
    starts, tops = scores.runs(1), _column_starts(scores)
    ends, lines = np.r_[tops[1:], len(starts)], np.arange(len(starts))
    tops, ends = (each[ends - tops >= CHOSEN.fewest_lines] for each in (tops, ends))
    if len(tops) < 2 or scores.line_misfit is None or judge.twins(hand):
        return []
    inside = (tops[:, None] <= lines) & (lines < ends[:, None])
    weighed = _weighed(judge, scores, inside)[0]
    odd = np.zeros(len(tops), bool)
    # A column may stand out among all hands, or only among those enrolled.
    for ratios in (each[:, hand] for each in (weighed.unbounded, weighed.against_enrolled) if each is not None):
        odd |= (ratios.max() > 0) & (ratios <= min(-CHOSEN.decisive, ratios.max() - CHOSEN.odd_run))
    numbers = scores.place[starts, 0]
    return list(zip(numbers[tops[odd]].tolist(), numbers[ends[odd] - 1].tolist(), strict=True))


def odd_parts(judge: Judge, scores: Scores, hand: int, supported: bool) -> list[tuple[int, int]]:
    """Whole columns if any are odd, and else the one run of lines that is."""
    return odd_columns(judge, scores, hand) or list(filter(None, [odd_lines(judge, scores, hand, supported)]))
