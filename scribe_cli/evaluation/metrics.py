"""Error rates, with intervals that resample runs of pages."""

import numpy as np

from ..decision.conventions import CHOSEN
from ..decision.voting import margins, winners
from ..results import Level, Rate, Verdicts

_RESAMPLES = 300
_MOST_TRIALS = 2_000_000


def ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The true hand's place among all, from 1. Ties count against it."""
    return (scores >= scores[np.arange(len(truth)), truth, None] - 1e-12).sum(1)


def det_curve(same: np.ndarray, different: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rates of false acceptance and false rejection at every threshold."""
    thresholds: np.ndarray = np.r_[np.unique(np.r_[same, different]), np.inf]
    accepted = 1 - np.searchsorted(np.sort(different), thresholds) / len(different)
    return accepted, np.searchsorted(np.sort(same), thresholds) / len(same)


def equal_error_rate(same: np.ndarray, different: np.ndarray) -> float:
    accepted, rejected = det_curve(same, different)
    return float(np.interp(0, rejected - accepted, (accepted + rejected) / 2))


def cllr(same: np.ndarray, different: np.ndarray) -> float:
    """The cost of log10 likelihood ratios: 0 is perfect, and 1 is what always saying "no evidence" costs."""
    return float((np.log2(1 + 10.0**-same).mean() + np.log2(1 + 10.0**different).mean()) / 2)


def empirical_bounds(
    same: np.ndarray, different: np.ndarray, same_units: int, different_units: int
) -> tuple[float, float]:
    """The lowest and highest log10 ratios that these trials bear: the ELUB of Vergeer and others (2016).

    A ratio is borne while acting on it costs less than ignoring the evidence, even after one utterly misleading
    trial is added on each side. Trials that share pages are not independent, so each side counts as its `units`.
    """

    def furthest(right: np.ndarray, wrong: np.ndarray, right_units: int, wrong_units: int) -> float:
        thresholds = np.arange(0, 9, 0.01)
        missed = np.searchsorted(np.sort(right), thresholds, "right") / len(right)
        misled = 1 - np.searchsorted(np.sort(wrong), thresholds, "right") / len(wrong)
        missed, misled = (
            (rate * units + 1) / (units + 1) for rate, units in ((missed, right_units), (misled, wrong_units))
        )
        borne = np.logical_and.accumulate(missed + 10**thresholds * misled < 1)
        return float(thresholds[borne].max(initial=0))

    return -furthest(-different, -same, different_units, same_units), furthest(
        same, different, same_units, different_units
    )


def claims(values: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows x hands, as the true claims and the false ones."""
    true = np.arange(values.shape[1]) == truth[:, None]
    return values[true], values[~true]


def _draws(runs: int) -> np.ndarray:
    return np.random.default_rng(0).multinomial(runs, np.full(runs, 1 / runs), _RESAMPLES)


def rate(hits: np.ndarray, run: np.ndarray) -> Rate:
    """`hits` is pages x claims. Resampling cannot see past a count of none or all; the rule of three bounds those."""
    if not hits.size:
        return Rate(0, 0, None, None)
    run = np.unique(run, return_inverse=True)[1]
    draws = _draws(run.max() + 1)
    low, high = np.percentile(draws @ np.bincount(run, hits.mean(1)) / (draws @ np.bincount(run)), [2.5, 97.5])
    unseen = min(1, 3 / len(hits))
    low, high = (1 - unseen if hits.all() else low), (high if hits.any() else unseen)
    return Rate(int(hits.sum()), hits.size, round(float(hits.mean()), 4), (round(float(low), 4), round(float(high), 4)))


def level(scores: np.ndarray, truth: np.ndarray, run: np.ndarray) -> Level:
    """`scores` is tokens x hands. A row of zeros stands for a page that failed."""
    hands, place, named = scores.shape[1], ranks(scores, truth), winners(scores)
    right, present = place == 1, np.unique(truth)
    run = np.unique(run, return_inverse=True)[1]
    cell, shape = run * hands + truth, (run.max() + 1, hands)
    hits, totals = (np.bincount(cell, weights, shape[0] * hands).reshape(shape) for weights in (right, None))
    draws = _draws(shape[0])
    recalls = (draws @ hits / (draws @ totals).clip(1)).sum(1) / (draws @ totals > 0).sum(1)
    low, high = np.percentile(recalls, [2.5, 97.5])
    f1 = 2 * hits.sum(0) / (named.sum(0) + totals.sum(0)).clip(1)
    some = slice(None, None, 1 + scores.size // _MOST_TRIALS)
    figures = (
        (hits.sum(0)[present] / totals.sum(0)[present]).mean(),
        right.mean(),
        ((place <= 5) & scores.any(1)).mean(),
        f1[present].mean(),
        equal_error_rate(*claims(margins(scores[some]), truth[some])),
    )
    a, b, c, d, e, low, high = (
        round(float(figure), 4)
        for figure in (*figures, min(low, 1 - 3 / max(len(truth), 3)) if right.all() else low, high)
    )
    return Level(len(truth), a, b, c, d, e, int(right.sum()), (low, high))


def verdicts(ratios: np.ndarray, truth: np.ndarray, run: np.ndarray) -> Verdicts | None:
    """`ratios` is pages x hands, in log10."""
    same, different = claims(ratios, truth)
    if not len(different):
        return None
    true, false = same[:, None], different.reshape(len(truth), -1)
    kept = [np.sort(values)[:: 1 + len(values) // 1000].round(3).tolist() for values in (same, different)]
    return Verdicts(
        true_support=rate(true >= CHOSEN.decisive, run),
        false_support=rate(false >= CHOSEN.decisive, run),
        false_rejection=rate(true <= -CHOSEN.decisive, run),
        true_rejection=rate(false <= -CHOSEN.decisive, run),
        cllr=round(cllr(same, different), 4),
        same_hand_log10_lr=kept[0],
        different_hand_log10_lr=kept[1],
    )
