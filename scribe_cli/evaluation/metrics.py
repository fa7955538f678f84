"""Error rates, with intervals.

Pages that were held out together are not independent. So an interval is found by resampling whole *blocks*, each of
which is one hand's pages in one fold.
"""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import f1_score, recall_score, roc_curve

from ..arrays import at_most
from ..decision.conventions import CHOSEN
from ..decision.voting import TIE, leads, log_votes, winners
from ..results import Level, Rate, Verdicts

NOBODY = -1
"""The guess where no hand leads outright."""

_RESAMPLES = 300
_INTERVAL_PERCENTILES = (2.5, 97.5)
_RULE_OF_THREE = 3
"""If none of n trials errs, the rate may still be 3 / n, at 95% confidence."""
_MOST_TRIALS = 2_000_000
_MOST_RATIOS_KEPT = 1000
_BOUNDS_TRIED = np.arange(0, 9, 0.01)
"""Log10 ratios. No validation could bear a higher one."""
_DECIMALS = 4


class ErrorRates(NamedTuple):
    """At each threshold, from the lowest up: the shares of false claims accepted and of true claims refused."""

    false_acceptance: np.ndarray
    false_rejection: np.ndarray


def _rounded(figure: float) -> float:
    return round(float(figure), _DECIMALS)


def guesses(votes: np.ndarray) -> np.ndarray:
    """The hand that leads each row outright, or NOBODY."""
    leads = winners(votes)
    return np.where(leads.any(1), leads.argmax(1), NOBODY)


def ranks(votes: np.ndarray, true_hand: np.ndarray) -> np.ndarray:
    """The true hand's place among all in each row, from 1. Ties count against it."""
    return (votes >= votes[np.arange(len(true_hand)), true_hand, None] - TIE).sum(1)


def true_and_false_claims(values: np.ndarray, true_hand: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `values` (rows x hands) of each row's true hand, and those of all its other hands."""
    is_true = np.arange(values.shape[1]) == true_hand[:, None]
    return values[is_true], values[~is_true]


def error_rates(same: np.ndarray, different: np.ndarray) -> ErrorRates:
    """From the scores of trials of one hand, and of trials of two."""
    is_same = np.r_[np.ones(len(same)), np.zeros(len(different))]
    false_acceptance, true_acceptance, _ = roc_curve(is_same, np.r_[same, different], drop_intermediate=False)
    return ErrorRates(false_acceptance[::-1], 1 - true_acceptance[::-1])


def equal_error_rate(same: np.ndarray, different: np.ndarray) -> float:
    """The rate at which as many false claims are accepted as true ones are refused."""
    accepted, refused = error_rates(same, different)
    return float(np.interp(0, refused - accepted, (accepted + refused) / 2))


def cllr(same: np.ndarray, different: np.ndarray) -> float:
    """The cost of log10 likelihood ratios: 0 is perfect, and 1 is what always saying "no evidence" costs."""
    return float((np.log2(1 + 10.0**-same).mean() + np.log2(1 + 10.0**different).mean()) / 2)


def _highest_borne(true: np.ndarray, false: np.ndarray, true_units: int, false_units: int) -> float:
    """The highest log10 ratio in favour of a proposition that its `true` and `false` trials bear."""
    missed = np.searchsorted(np.sort(true), _BOUNDS_TRIED, "right") / len(true)
    misled = 1 - np.searchsorted(np.sort(false), _BOUNDS_TRIED, "right") / len(false)
    missed = (missed * true_units + 1) / (true_units + 1)
    misled = (misled * false_units + 1) / (false_units + 1)
    cheaper_than_ignoring = missed + 10**_BOUNDS_TRIED * misled < 1
    return float(_BOUNDS_TRIED[np.logical_and.accumulate(cheaper_than_ignoring)].max(initial=0))


def empirical_bounds(
    same: np.ndarray, different: np.ndarray, same_units: int, different_units: int
) -> tuple[float, float]:
    """The lowest and highest log10 ratios that these trials bear: the ELUB of Vergeer and others (2016).

    A ratio is borne while acting on it costs less than ignoring the evidence, even after one utterly misleading
    trial is added on each side. Trials that share pages are not independent, so each side counts as its `units`.
    """
    lowest = -_highest_borne(-different, -same, different_units, same_units)
    return lowest, _highest_borne(same, different, same_units, different_units)


def _resamples(block_count: int) -> np.ndarray:
    """Resamples x blocks: how often each block is drawn. They are seeded, so that an interval can be cited."""
    return np.random.default_rng(0).multinomial(block_count, np.full(block_count, 1 / block_count), _RESAMPLES)


def _renumbered(block: np.ndarray) -> np.ndarray:
    return np.unique(block, return_inverse=True)[1]


def rate(hits: np.ndarray, block: np.ndarray) -> Rate:
    """How often something happened. `hits` is pages x claims, and `block` has a number for each page."""
    if not hits.size:
        return Rate(count=0, of=0, rate=None, interval=None)
    block = _renumbered(block)
    drawn = _resamples(block.max() + 1)
    resampled_rates = drawn @ np.bincount(block, hits.mean(1)) / (drawn @ np.bincount(block))
    low, high = np.percentile(resampled_rates, _INTERVAL_PERCENTILES)
    # Resampling cannot see past a count of none or of all.
    unseen = min(1, _RULE_OF_THREE / len(hits))
    if hits.all():
        low = 1 - unseen
    if not hits.any():
        high = unseen
    return Rate(int(hits.sum()), hits.size, _rounded(hits.mean()), (_rounded(low), _rounded(high)))


def _balanced_accuracy_interval(right: np.ndarray, true_hand: np.ndarray, block: np.ndarray) -> tuple[float, float]:
    block = _renumbered(block)
    hits = np.zeros((block.max() + 1, true_hand.max() + 1))
    totals = np.zeros_like(hits)
    np.add.at(hits, (block, true_hand), right)
    np.add.at(totals, (block, true_hand), 1)
    drawn = _resamples(len(hits))
    drawn_totals = drawn @ totals
    resampled = (drawn @ hits / drawn_totals.clip(1)).sum(1) / (drawn_totals > 0).sum(1)
    low, high = np.percentile(resampled, _INTERVAL_PERCENTILES)
    if right.all():
        low = min(low, 1 - _RULE_OF_THREE / max(len(right), _RULE_OF_THREE))
    return _rounded(low), _rounded(high)


def level(votes: np.ndarray, true_hand: np.ndarray, block: np.ndarray) -> Level:
    """How well characters, words, lines or pages were named. `votes` has a row for each, of zeros if it failed."""
    guess, hands = guesses(votes), np.unique(true_hand)
    right = guess == true_hand
    sample = at_most(_MOST_TRIALS, votes.size)
    claims = true_and_false_claims(leads(log_votes(votes[sample])), true_hand[sample])
    return Level(
        n=len(true_hand),
        balanced_accuracy=_rounded(recall_score(true_hand, guess, labels=hands, average="macro")),
        top1=_rounded(right.mean()),
        top5=_rounded(((ranks(votes, true_hand) <= 5) & votes.any(1)).mean()),
        macro_f1=_rounded(f1_score(true_hand, guess, labels=hands, average="macro")),
        eer=_rounded(equal_error_rate(*claims)),
        correct=int(right.sum()),
        interval=_balanced_accuracy_interval(right, true_hand, block),
    )


def _sample_of(ratios: np.ndarray) -> list[float]:
    return np.sort(ratios)[at_most(_MOST_RATIOS_KEPT, len(ratios))].round(3).tolist()


def verdicts(log10_lr: np.ndarray, true_hand: np.ndarray, block: np.ndarray) -> Verdicts | None:
    """How the claims fared, from pages x hands of ratios. None if there was no false claim to try."""
    same, different = true_and_false_claims(log10_lr, true_hand)
    if not len(different):
        return None
    true, false = same[:, None], different.reshape(len(true_hand), -1)
    return Verdicts(
        true_support=rate(true >= CHOSEN.decisive, block),
        false_support=rate(false >= CHOSEN.decisive, block),
        false_rejection=rate(true <= -CHOSEN.decisive, block),
        true_rejection=rate(false <= -CHOSEN.decisive, block),
        cllr=_rounded(cllr(same, different)),
        same_hand_log10_lr=_sample_of(same),
        different_hand_log10_lr=_sample_of(different),
    )
