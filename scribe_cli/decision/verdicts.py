"""Verdicts: the calibrated ratios, held within what the validation can bear."""

from dataclasses import dataclass

import numpy as np

from ..choices import Vote
from ..results import Control, Verdict
from .calibration import Calibration
from .scores import Scores, mean_misfit
from .voting import Tally, margins, vote_runs, vote_words

FEWEST_CHARACTERS, FEWEST_WORDS = 20, 4
FEWEST_LINES = 4
UNDECIDED = 0.9  # the largest log10 ratio that a claim keeps when it may not be decided
_BANDS = ((0.3, "no support either way"), (1, "weak"), (2, "moderate"), (3, "moderately strong"), (np.inf, "strong"))


@dataclass(frozen=True, eq=False)
class Judge:
    """A calibration with its limits. The page counts, one for each enrolled hand, cap the ratios."""

    hands: tuple[str, ...]
    calibration: Calibration
    same_pages: np.ndarray
    different_pages: np.ndarray
    controls: list[Control]

    def twins(self, hand: int) -> list[int]:
        """The hands that the placebo control cannot tell from this one."""
        name = self.hands[hand]
        pairs = [control.hands for control in self.controls if name in control.hands and not control.distinct]
        return [self.hands.index(other) for pair in pairs for other in pair if other != name]


@dataclass(frozen=True, eq=False)
class Weighing:
    """Runs x enrolled hands. `ratio` is the log10 ratio that stands; `low` and `high` bound it at 90%."""

    tally: Tally
    margin: np.ndarray
    misfit: np.ndarray
    nearer: np.ndarray
    typical: np.ndarray
    ratio: np.ndarray
    low: np.ndarray
    high: np.ndarray
    capped: np.ndarray
    short: np.ndarray
    vetoed: np.ndarray


def verdict_of(ratio: float) -> Verdict:
    return "supported" if ratio >= 1 else "rejected" if ratio <= -1 else "inconclusive"


def too_short(characters: np.ndarray, words: np.ndarray) -> np.ndarray:
    return (characters < FEWEST_CHARACTERS) | (words < FEWEST_WORDS)


def as_printed(ratios: np.ndarray | float) -> np.ndarray:
    """Cut towards zero, so that no figure shows a verdict's threshold without having reached it."""
    return np.trunc(ratios * 1000 + np.sign(ratios) * 1e-9) / 1000 + 0.0


def band(ratio: float) -> str:
    strength = next(words for limit, words in _BANDS if abs(ratio) < limit)
    return (
        strength if abs(ratio) < _BANDS[0][0] else f"{strength} support {'for' if ratio > 0 else 'against'} the claim"
    )


def _lower(nearer: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """Without a misfit a claim can fall to a rival, but cannot stand."""
    return np.minimum(nearer, np.where(np.isnan(typical), UNDECIDED, typical))


def weigh(judge: Judge, scores: Scores, vote: Vote, starts: np.ndarray | None = None) -> Weighing:
    """Every enrolled hand's claim on the whole page, or on each run that begins at one of `starts`."""
    whole = starts is None or len(starts) == 1
    starts, enrolled = np.array([0]) if starts is None else starts, len(judge.hands)
    tally = vote_runs(scores, starts)
    margin = margins(tally.by(vote))[:, :enrolled]
    source = scores.misfit if whole else scores.line_misfit
    misfit = np.full(margin.shape, np.nan) if source is None else mean_misfit(source, starts)
    parts = 1 if whole else (scores.place[starts + tally.characters - 1, 0] - scores.place[starts, 0] + 1).clip(1)
    nearer = judge.calibration.nearer(vote, margin, tally.characters)
    typical = judge.calibration.typical(misfit, tally.characters, parts)
    ratios = _lower(nearer, typical)
    vetoed = np.zeros(margin.shape, bool)
    for hand in range(enrolled):
        if twins := judge.twins(hand):
            # Between twins nothing is decided. Writing that is neither's can still be rejected.
            family = [hand, *twins]
            rivals = np.delete(nearer[0], family, axis=1)
            foreign = (typical[0][:, family] <= -1).all(1) | (rivals >= 1).any(1)
            vetoed[:, hand] = ~foreign
    ratios[:, vetoed] = 0
    short = too_short(tally.characters, tally.words)
    ratios[:, short] = ratios[:, short].clip(-UNDECIDED, UNDECIDED)
    held = ratios.clip(-np.log10(judge.same_pages + 1), np.log10(judge.different_pages + 1))
    low, high = np.percentile(held, [5, 95], axis=0)
    low, high = np.minimum(low, held[0]), np.maximum(high, held[0])
    return Weighing(
        tally, margin, misfit, nearer[0], typical[0], held[0], low, high, held[0] != ratios[0], short, vetoed
    )


def reason(judge: Judge, weighing: Weighing, hand: int) -> str | None:
    """Why the claim on a whole page is inconclusive, or None if it is not."""
    name = judge.hands[hand]
    if abs(weighing.ratio[0, hand]) >= 1:
        return None
    if weighing.short[0]:
        return (
            f"There is too little text: a verdict needs at least {FEWEST_CHARACTERS} "
            f"characters and {FEWEST_WORDS} words."
        )
    if weighing.vetoed[0, hand]:
        twins = " and ".join(judge.hands[twin] for twin in judge.twins(hand))
        return f"{name} and {twins} differ no more than one hand drifts, so they may be one scribe."
    if weighing.capped[0, hand]:
        return "Too few pages were validated to bear a verdict."
    if np.isnan(weighing.typical[0, hand]):
        return (
            f"These scores cannot show whether the writing is typical of {name}, "
            "so an unenrolled hand is not ruled out."
        )
    if weighing.typical[0, hand] < weighing.nearer[0, hand]:
        return f"The writing is not typical enough of {name}, in this amount of text, to rule out a colleague."
    return f"The characters do not point clearly enough to or away from {name}."


def odd_lines(judge: Judge, scores: Scores, hand: int) -> tuple[int, int] | None:
    """The first and last line of a run that is clearly not this hand's, on a page whose other lines are."""
    starts = scores.runs(1)
    if len(starts) < 2 * FEWEST_LINES or scores.line_misfit is None or judge.twins(hand):
        return None
    words = vote_words(scores, scores.runs(2))
    first = np.searchsorted(scores.runs(2), starts)
    misfit = scores.line_misfit[:, [hand]]
    by_line = np.c_[
        np.add.reduceat(np.c_[np.nan_to_num(misfit), ~np.isnan(misfit), np.ones(len(scores))], starts),
        np.ones(len(starts)),
        np.add.reduceat(np.c_[words.words, words.soft], first),
    ]
    sums = np.vstack([np.zeros(by_line.shape[1]), by_line.cumsum(0)])
    top, end = np.triu_indices(len(starts) + 1, FEWEST_LINES)
    wanted = (end - top <= len(starts) - FEWEST_LINES) & ((top == 0) | (end == len(starts)) | (end - top <= 12))
    top, end = top[wanted], end[wanted]
    best = Calibration(judge.calibration.sizes, *(array[:1] for array in list(vars(judge.calibration).values())[1:]))

    def ratio(part: np.ndarray) -> np.ndarray:
        nearer = best.nearer("soft", margins(part[:, 5:] / part[:, 4:5]), part[:, 2])
        typical = best.typical(part[:, :1] / part[:, 1:2].clip(1), part[:, 2], part[:, 3])
        return np.minimum(nearer[0, :, hand], typical[0, :, hand])

    inside = sums[end] - sums[top]
    odd, rest = ratio(inside), ratio(sums[-1] - inside)
    # Many runs are tried, so one must fall well below a plain rejection.
    found = (odd <= -2) & (rest >= 1)
    if not found.any():
        return None
    at = np.where(found, (rest - odd) * np.sqrt(inside[:, 2] * (len(scores) - inside[:, 2])), -np.inf).argmax()
    return int(scores.place[starts[top[at]], 0]), int(scores.place[starts[end[at] - 1], 0])
