"""`decide`: from trials to likelihood ratios. Every verdict that scribe gives comes from here.

The two propositions are "the reference hand wrote this" and "another hand did, enrolled or not".

1. The streams are fused into one position, on which the hand's own pages average 1 and strangers' 0.
2. `position_llr` weighs that position under the hand against strangers, and against a colleague.
3. `open_set_llr` mixes those rivals, and the enrolled ones.
4. The ratio is held within what validation bears, in each of the two settings.
5. An unknown setting takes whichever of the two is nearer to 1.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..results import Verdict
from .conventions import CHOSEN
from .evidence_model import EvidenceModel, KnownSetting, evidence_model, log10_logistic_density
from .experience import NO_EXPERIENCE, SETTINGS, Experience
from .fusion import Fused, Positions, positions_of
from .trials import PHOTOGRAPH_REGRESSORS, Trials, regressors

_INTERVAL = 1.645  # standard errors either side, for 90%
_BANDS = ((0.3, "no support either way"), (1, "weak"), (2, "moderate"), (3, "moderately strong"), (np.inf, "strong"))


def position_llr(position: np.ndarray, same_hand_spread: np.ndarray, rival_spread: np.ndarray) -> np.ndarray:
    """log10 of f(position | the hand) / f(position | a rival): logistic, about 1 and about 0. NaN gives 0.

    Where the spreads differ, a position beyond the narrower distribution's mean is held near it: further out, the
    ratio would only compare the widths of two tails, and would turn back.
    """
    lowest = np.where(rival_spread < same_hand_spread, 0, -np.inf)
    highest = np.where(rival_spread > same_hand_spread, 1, np.inf)
    held = np.nan_to_num(position).clip(lowest, highest)
    ratio = log10_logistic_density(held, 1, same_hand_spread) - log10_logistic_density(held, 0, rival_spread)
    return np.where(np.isnan(position), 0, ratio)


def mixed_llr(first: np.ndarray, second: np.ndarray, share_of_second: np.ndarray | float) -> np.ndarray:
    """Against a mixture of two kinds of rival: 1 / LR = (1 - share) / LR(first) + share / LR(second), in log10."""
    ln10 = np.log(10)
    return -np.logaddexp(np.log1p(-share_of_second) - first * ln10, np.log(share_of_second) - second * ln10) / ln10


def unenrolled_llr(positions: Positions, colleague_share: np.ndarray, errors: float = 0) -> np.ndarray:
    """Against strangers and colleagues, if the hand's mean is so many standard `errors` lower than was found."""
    stranger, colleague = (
        position_llr(fused.position + errors * fused.mean_error, fused.same_hand_spread, fused.rival_spread)
        for fused in (positions.against_strangers(), positions.against_colleagues())
    )
    return mixed_llr(stranger, colleague, colleague_share)


def open_set_llr(against_unenrolled: np.ndarray, against_enrolled: np.ndarray | None) -> np.ndarray:
    """A claim must beat both kinds of rival. Rivals who fit no better do not rescue one that strangers beat."""
    if against_enrolled is None:
        return against_unenrolled
    mixed = mixed_llr(against_unenrolled, against_enrolled, CHOSEN.enrolled_share)
    return np.where(against_unenrolled < 0, np.minimum(mixed, against_unenrolled), mixed)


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
    """`log10_lr` is the ratio that stands. `unlike_photographs` marks trials that may not be rejected.

    `score` is for ranking, and is never capped. It is how far the position lies beyond strangers', in spreads.
    """

    trials: Trials
    log10_lr: np.ndarray
    settings: dict[KnownSetting, InSetting]
    unlike_photographs: np.ndarray
    score: np.ndarray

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
    positions = {setting: positions_of(trials, columns, setting, model, experience) for setting in SETTINGS}
    unlike_photographs = model.streams["style"].lost_to_photographs(columns) > CHOSEN.poorer_photograph
    silent = np.logical_or(withheld, trials.mirrored)
    least = np.where(silent, 0, np.where(trials.too_short | unlike_photographs, -CHOSEN.undecided, -np.inf))
    most = np.where(silent, 0, np.where(trials.too_short, CHOSEN.undecided, np.inf))
    spread_at_home = None
    if rival_llr is not None:
        at_home = columns | dict.fromkeys(PHOTOGRAPH_REGRESSORS, 0 * columns["constant"])
        spread_at_home = positions_of(trials, at_home, "same", model, experience).against_colleagues().same_hand_spread

    def in_setting(setting: KnownSetting) -> InSetting:
        spread, against_enrolled = positions[setting].against_colleagues().same_hand_spread, None
        if rival_llr is not None and spread_at_home is not None:
            # Margins were learnt within the references. They lose as much precision elsewhere as the streams do.
            against_enrolled = rival_llr * np.minimum(1, spread_at_home / spread) ** 2
        schooled_share = CHOSEN.colleague_share if setting == "same" else CHOSEN.colleague_share_elsewhere
        colleague_share = np.interp(columns["personal"], [0, 1], [schooled_share, CHOSEN.lookalike_share])
        estimate, low, high = (
            unenrolled_llr(positions[setting], colleague_share, z) for z in (0, -_INTERVAL, _INTERVAL)
        )
        # A bound is about the number of pages validated, so each of the references' own trials raises it by one.
        own_same, own_different = experience.same_hand_pages[setting], experience.different_hand_pages
        lower = -np.log10(10 ** -model.bound("lower", columns, setting) + own_same)
        upper = np.log10(10 ** model.bound("upper", columns, setting) + own_different)
        unbounded, low, high = (open_set_llr(each, against_enrolled) for each in (estimate, low, high))
        ratio, low, high = (each.clip(lower, upper).clip(least, most) for each in (unbounded, low, high))
        return InSetting(
            fused=positions[setting].against_strangers(),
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
    # Strangers are the rivals of a personal hand, and colleagues as much those of a schooled one.
    far, each = positions["same"].against_strangers(), positions["same"]
    steadiest = replace(each, colleague_position=0 * each.colleague_position).against_colleagues()
    position = far.position + (steadiest.position - far.position) * (1 - columns["personal"]) / 2
    score = (position - CHOSEN.stranger_reach) / np.hypot(far.rival_spread, CHOSEN.stranger_reach)
    return Decision(trials, log10_lr, settings, np.broadcast_to(unlike_photographs, log10_lr.shape), score)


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
