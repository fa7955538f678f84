"""`decide`: from trials to likelihood ratios. Every verdict that scribe gives comes from here.

The two propositions are "the reference hand wrote this" and "another hand did, enrolled or not".

1. The streams are fused into one position, on which the hand's own pages average 1 and strangers' 0.
2. `unenrolled_llr` weighs that position under the hand against a mixture of strangers and colleagues.
3. `open_set_llr` mixes in the enrolled rivals.
4. The ratio is held within what validation bears, in each of the two settings.
5. An unknown setting takes whichever of the two is nearer to 1.
"""

from dataclasses import dataclass

import numpy as np

from ..results import Verdict
from .conventions import CHOSEN
from .evidence_model import EvidenceModel, KnownSetting, evidence_model, log10_logistic_density
from .experience import NO_EXPERIENCE, SETTINGS, Experience
from .trials import PHOTOGRAPH_REGRESSORS, Regressors, Trials, on_model_scale, regressors

_INTERVAL = 1.645  # standard errors either side, for 90%
_BANDS = ((0.3, "no support either way"), (1, "weak"), (2, "moderate"), (3, "moderately strong"), (np.inf, "strong"))


@dataclass(frozen=True, eq=False)
class Fused:
    """The streams as one position, NaN where all are missing, with its spread under each proposition.

    `mean_error` is the standard error of the hand's mean position.
    """

    position: np.ndarray
    same_hand_spread: np.ndarray
    stranger_spread: np.ndarray
    mean_error: np.ndarray


def combined_spread(spreads: np.ndarray, weights: np.ndarray, correlation: float) -> np.ndarray:
    """The standard deviation of a weighted sum along the first axis, when every two terms are equally correlated."""
    terms = weights * spreads
    return np.sqrt((1 - correlation) * np.square(terms).sum(0) + correlation * np.square(terms.sum(0)))


def _spread_of_mean(of_one: np.ndarray, lasting: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """The part of a line's variance that is chance falls with the number of lines. The part that its page shares lasts."""
    shared = np.minimum(lasting, of_one) ** 2
    return np.sqrt(shared + (of_one**2 - shared) / count)


def fuse(trials: Trials, columns: Regressors, setting: KnownSetting, model: EvidenceModel, known: Experience) -> Fused:
    """Each stream counts inversely as its variance, so the weights follow the setting and the state of the page."""
    rows = []
    ample = (
        columns | {n: x for n, x in trials.with_ample_writing().items() if "writing" in n}
        if np.max(trials.lines) > 1
        else None
    )
    for stream, measured in trials.streams.items():
        adjustment = known.adjustment(stream, setting)
        expected = adjustment.applied(model.streams[stream].expect(columns, setting))
        same, stranger = expected.same_hand_spread / expected.gap, expected.stranger_spread / expected.gap
        if ample:
            lasting = adjustment.applied(model.streams[stream].expect(ample, setting))
            same = _spread_of_mean(same, lasting.same_hand_spread / lasting.gap, trials.lines)
            stranger = _spread_of_mean(stranger, lasting.stranger_spread / lasting.gap, trials.lines)
        position = expected.position(on_model_scale(stream, measured))
        rows.append(np.broadcast_arrays(position, same, stranger, same / np.sqrt(adjustment.pages)))
    positions, same_hand, stranger, errors = np.moveaxis(np.array(rows), 1, 0)
    present = ~np.isnan(positions)
    # Where all are missing the position is NaN, but the spreads still say how hard the conditions are.
    weights = (present | ~present.any(0)) / (same_hand**2 + stranger**2)
    weights /= weights.sum(0)
    return Fused(
        np.where(present.any(0), (weights * np.nan_to_num(positions)).sum(0), np.nan),
        *(combined_spread(spreads, weights, model.correlation) for spreads in (same_hand, stranger, errors)),
    )


def _log10_mixture(first: np.ndarray, second: np.ndarray, share_of_second: np.ndarray | float) -> np.ndarray:
    ln10 = np.log(10)
    return np.logaddexp(first * ln10 + np.log1p(-share_of_second), second * ln10 + np.log(share_of_second)) / ln10


def unenrolled_llr(
    position: np.ndarray, same_hand_spread: np.ndarray, stranger_spread: np.ndarray, colleague_share: np.ndarray | float
) -> np.ndarray:
    """log10 of f(position | hand) / ((1 - share) f(position | stranger) + share f(position | colleague)).

    A colleague's pages spread as the hand's own do. A position below the strangers' mean, or far above the hand's,
    says no more than those do: out there the ratio would only compare the widths of two tails. No position gives 0.
    """
    held = np.nan_to_num(position).clip(0, 1 + 2 * same_hand_spread)
    stranger = log10_logistic_density(held, 0, stranger_spread)
    colleague = log10_logistic_density(held, CHOSEN.colleague_position, same_hand_spread)
    ratio = log10_logistic_density(held, 1, same_hand_spread) - _log10_mixture(stranger, colleague, colleague_share)
    return np.where(np.isnan(position), 0, ratio)


def open_set_llr(against_unenrolled: np.ndarray, against_enrolled: np.ndarray | None) -> np.ndarray:
    """1 / LR = (1 - share) / LR(unenrolled) + share / LR(enrolled), in log10: a claim must beat both kinds of rival."""
    if against_enrolled is None:
        return against_unenrolled
    return -_log10_mixture(-against_unenrolled, -against_enrolled, CHOSEN.enrolled_share)


def for_setting(setting: np.ndarray | str, same: np.ndarray, other: np.ndarray) -> np.ndarray:
    """An unknown setting takes whichever log ratio is nearer to 0, and 0 where they disagree."""
    cautious = np.where(same * other > 0, np.where(np.abs(same) < np.abs(other), same, other), 0)
    return np.where(np.asarray(setting) == "same", same, np.where(np.asarray(setting) == "other", other, cautious))


@dataclass(frozen=True, eq=False)
class InSetting:
    """The log10 ratios in one setting. `ratio` is `unbounded` within its bounds; `low` and `high` are its 90% range."""

    fused: Fused
    against_unenrolled: np.ndarray
    against_enrolled: np.ndarray | None
    unbounded: np.ndarray
    ratio: np.ndarray
    low: np.ndarray
    high: np.ndarray
    at_bound: np.ndarray
    same_hand_pages: np.ndarray
    different_hand_pages: np.ndarray


@dataclass(frozen=True, eq=False)
class Decision:
    """`log10_lr` is the ratio that stands. `unlike_photographs` marks trials that may not be rejected."""

    trials: Trials
    log10_lr: np.ndarray
    settings: dict[KnownSetting, InSetting]
    unlike_photographs: np.ndarray

    @property
    def score(self) -> np.ndarray:
        """Uncapped, for ranking: the linear discriminant between the hand in any manuscript and strangers."""
        fused = self.settings["other"].fused
        return (fused.position - 0.5) / (fused.same_hand_spread**2 + fused.stranger_spread**2) * 2 / np.log(10)

    def standing(self, index: tuple[int, ...]) -> InSetting:
        """The setting whose ratio stands in one trial."""
        stated = np.broadcast_to(self.trials.setting, self.log10_lr.shape)[index]
        if stated != "unknown":
            return self.settings[stated]
        return min(self.settings.values(), key=lambda each: abs(each.ratio[index]))


def decide(
    trials: Trials,
    experience: Experience = NO_EXPERIENCE,
    rival_llr: np.ndarray | None = None,
    withheld: np.ndarray | bool = False,
    model: EvidenceModel | None = None,
) -> Decision:
    """`rival_llr` is the log10 ratio against enrolled rivals, as the references themselves would show it.

    Trials that are `withheld`, or mirrored, get a ratio of 1.
    """
    model, columns = model or evidence_model(), regressors(trials.questioned, trials.reference)
    colleague_share = np.interp(columns["personal"], [0, 1], [CHOSEN.colleague_share, CHOSEN.lookalike_share])
    unlike_photographs = model.streams["style"].lost_to_photographs(columns) > CHOSEN.poorer_photograph
    silent = np.logical_or(withheld, trials.mirrored)
    least = np.where(silent, 0, np.where(trials.too_short | unlike_photographs, -CHOSEN.undecided, -np.inf))
    most = np.where(silent, 0, np.where(trials.too_short, CHOSEN.undecided, np.inf))
    spread_at_home = None
    if rival_llr is not None:
        at_home = columns | dict.fromkeys(PHOTOGRAPH_REGRESSORS, 0 * columns["constant"])
        spread_at_home = fuse(trials, at_home, "same", model, experience).same_hand_spread

    def in_setting(setting: KnownSetting) -> InSetting:
        fused, against_enrolled = fuse(trials, columns, setting, model, experience), None
        if rival_llr is not None and spread_at_home is not None:
            # Margins were learnt within the references. They lose as much precision elsewhere as the streams do.
            against_enrolled = rival_llr * np.minimum(1, spread_at_home / fused.same_hand_spread) ** 2
        estimate, low, high = (
            unenrolled_llr(fused.position + error, fused.same_hand_spread, fused.stranger_spread, colleague_share)
            for error in (0, -_INTERVAL * fused.mean_error, _INTERVAL * fused.mean_error)
        )
        # A bound is about the number of pages validated, so each of the references' own trials raises it by one.
        own_same, own_different = experience.same_hand_pages[setting], experience.different_hand_pages
        lower = -np.log10(10 ** -model.bound("lower", columns, setting) + own_same)
        upper = np.log10(10 ** model.bound("upper", columns, setting) + own_different)
        unbounded, low, high = (open_set_llr(each, against_enrolled) for each in (estimate, low, high))
        ratio, low, high = (each.clip(lower, upper).clip(least, most) for each in (unbounded, low, high))
        return InSetting(
            fused=fused,
            against_unenrolled=estimate,
            against_enrolled=against_enrolled,
            unbounded=unbounded,
            ratio=ratio,
            low=np.minimum(low, ratio),
            high=np.maximum(high, ratio),
            at_bound=(ratio == lower) | (ratio == upper),
            same_hand_pages=model.bound("same_hand_pages", columns, setting) + own_same,
            different_hand_pages=model.bound("different_hand_pages", columns, setting) + own_different,
        )

    settings = {setting: in_setting(setting) for setting in SETTINGS}
    log10_lr = for_setting(trials.setting, settings["same"].ratio, settings["other"].ratio)
    return Decision(trials, log10_lr, settings, np.broadcast_to(unlike_photographs, log10_lr.shape))


def too_short(characters: np.ndarray, words: np.ndarray) -> np.ndarray:
    return (characters < CHOSEN.fewest_characters) | (words < CHOSEN.fewest_words)


def verdict_of(ratio: float) -> Verdict:
    return "supported" if ratio >= CHOSEN.decisive else "rejected" if ratio <= -CHOSEN.decisive else "inconclusive"


def as_printed(ratios: np.ndarray | float) -> np.ndarray:
    """Cut towards zero, so that no figure shows a verdict's threshold without having reached it."""
    return np.trunc(ratios * 1000 + np.sign(ratios) * 1e-9) / 1000 + 0.0


def band(ratio: float) -> str:
    strength = next(words for limit, words in _BANDS if abs(ratio) < limit)
    if abs(ratio) < _BANDS[0][0]:
        return strength
    return f"{strength} support {'for' if ratio > 0 else 'against'} the claim"
