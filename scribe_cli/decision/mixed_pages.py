"""Pages that are not all in one hand: some lines, or a whole column, that do not fit the rest."""

import numpy as np

from .calibration import Calibration
from .claims import Passages, weigh_passages
from .conventions import CHOSEN
from .scores import Scores
from .trials import Stream
from .verdicts import RatiosInSetting
from .voting import vote_words

LineRange = tuple[int, int]
"""The numbers of a first and a last line."""


def _passages_of_lines(scores: Scores, members: np.ndarray) -> Passages:
    """`members` is passages x lines, with 1 for each line of a passage. Its lines need not be neighbours."""
    line_starts, word_starts = scores.line_starts(), scores.word_starts()

    def summed(values: np.ndarray, first_of_each_line: np.ndarray = line_starts) -> np.ndarray:
        return members @ np.add.reduceat(values.astype(float), first_of_each_line)

    def mean(values: np.ndarray) -> np.ndarray:
        present = summed(~np.isnan(values))
        return summed(np.nan_to_num(values)) / np.where(present > 0, present, np.nan)

    words = vote_words(scores, word_starts)
    first_words = np.searchsorted(word_starts, line_starts)
    word_counts = summed(words.words, first_words)
    measured: dict[Stream, np.ndarray | None] = {"style": scores.line_similarity, "misfit": scores.line_misfit}
    return Passages(
        votes=summed(words.soft, first_words) / word_counts[:, None],
        style_log_odds=None if scores.style_log_odds is None else mean(scores.style_log_odds),
        streams={stream: mean(values) for stream, values in measured.items() if values is not None},
        characters=summed(np.ones(len(scores))),
        words=word_counts,
        lines=members.sum(1),
    )


def _ratios(calibration: Calibration, scores: Scores, passages: Passages) -> RatiosInSetting:
    """The parts of one page are in one manuscript, so they are weighed in that setting."""
    return weigh_passages(calibration, scores, passages, "soft", "same").decision.settings["same"]


def _members(tops: np.ndarray, ends: np.ndarray, line_count: int) -> np.ndarray:
    """Passages x lines, for those that run from each of `tops` up to each of `ends`, counted from 0."""
    lines = np.arange(line_count)
    return ((tops[:, None] <= lines) & (lines < ends[:, None])).astype(float)


def _line_range(scores: Scores, top: int, end: int) -> LineRange:
    numbers = scores.line_numbers[scores.line_starts()]
    return int(numbers[top]), int(numbers[end - 1])


def _odd_lines(calibration: Calibration, scores: Scores, hand: int, supported: bool) -> list[LineRange]:
    """The one passage that is most clearly not this hand's while the other lines are, if there is any.

    On a page that is `supported` as a whole, such a passage cannot be most of it.
    """
    line_count = len(scores.line_starts())
    if line_count < 2 * CHOSEN.fewest_lines:
        return []
    tops, ends = np.triu_indices(line_count + 1, CHOSEN.fewest_lines)
    longest = line_count // 2 if supported else line_count - CHOSEN.fewest_lines
    at_an_edge = (tops == 0) | (ends == line_count)
    tried = (ends - tops <= longest) & (at_an_edge | (ends - tops <= CHOSEN.longest_inner_passage))
    tops, ends = tops[tried], ends[tried]

    inside = _members(tops, ends, line_count)
    passages = _passages_of_lines(scores, np.vstack([inside, 1 - inside]))
    llr_inside, llr_outside = np.split(_ratios(calibration, scores, passages).unbounded[:, hand], 2)
    is_odd = (llr_inside <= -CHOSEN.odd_passage) & (llr_outside >= CHOSEN.decisive)
    if not is_odd.any():
        return []
    # A contrast is the surer, the more evenly the page's characters are divided between its two sides.
    characters_inside, characters_outside = np.split(passages.characters, 2)
    contrast = (llr_outside - llr_inside) * np.sqrt(characters_inside * characters_outside)
    best = np.where(is_odd, contrast, -np.inf).argmax()
    return [_line_range(scores, tops[best], ends[best])]


def _column_tops(scores: Scores) -> np.ndarray:
    """The lines, counted from 0, that open a column or block: the first, and any that lies far from the one before."""
    if scores.boxes is None:
        return np.array([0])
    top_left = np.minimum.reduceat(scores.boxes[:, :2], scores.line_starts())
    bottom_right = np.maximum.reduceat(scores.boxes[:, 2:], scores.line_starts())
    gaps = np.maximum(top_left[1:] - bottom_right[:-1], top_left[:-1] - bottom_right[1:]).max(1)
    line_thickness = np.median((bottom_right - top_left).min(1))
    return np.r_[0, np.flatnonzero(gaps > CHOSEN.column_gap * line_thickness) + 1]


def _odd_columns(calibration: Calibration, scores: Scores, hand: int) -> list[LineRange]:
    """Each column or block that is not this hand's, on a page where another leans to it."""
    line_count = len(scores.line_starts())
    tops = _column_tops(scores)
    ends = np.r_[tops[1:], line_count]
    long_enough = ends - tops >= CHOSEN.fewest_lines
    tops, ends = tops[long_enough], ends[long_enough]
    if len(tops) < 2:
        return []
    ratios = _ratios(calibration, scores, _passages_of_lines(scores, _members(tops, ends, line_count)))
    is_odd = np.zeros(len(tops), bool)
    # A column may stand out among all hands, or only among those enrolled.
    for llr_by_hand in (ratios.unbounded, ratios.against_enrolled):
        if llr_by_hand is not None:
            llr = llr_by_hand[:, hand]
            is_odd |= (llr.max() > 0) & (llr <= min(-CHOSEN.decisive, llr.max() - CHOSEN.odd_passage))
    return [_line_range(scores, top, end) for top, end in zip(tops[is_odd], ends[is_odd], strict=True)]


def odd_parts(calibration: Calibration, scores: Scores, hand: int, supported: bool) -> list[LineRange]:
    """The parts of a page that do not fit a hand which fits others: whole columns, or else one passage."""
    if scores.line_misfit is None or calibration.twins(hand):
        return []
    return _odd_columns(calibration, scores, hand) or _odd_lines(calibration, scores, hand, supported)
