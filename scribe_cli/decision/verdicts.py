"""`decide`: from trials to likelihood ratios. Every verdict that scribe gives comes from here.

The two propositions are "the reference hand wrote this" and "another hand did, enrolled or not".

1. The streams are fused into one position, on which the hand's own pages average 1 and strangers' 0.
2. `position_llr` weighs that position under the hand against strangers, and against a colleague.
3. `open_set_llr` mixes those rivals, and the enrolled ones.
4. The ratio is held within what validation bears, in each of the two settings.
5. An unknown setting takes whichever of the two is nearer to 1.
"""

from dataclasses import dataclass

import numpy as np

from ..results import Likeness, Verdict
from .conventions import CHOSEN
from .evidence_model import EvidenceModel, Expectation, KnownSetting, evidence_model, log10_logistic_density
from .experience import NO_EXPERIENCE, SETTINGS, Experience
from .fusion import Fused, Positions, positions_of
from .trials import PHOTOGRAPH_REGRESSORS, Regressors, Trials, regressors, unlike_in_flatness, unlike_in_height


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


def unenrolled_llr(
    positions: Positions, colleague_share: np.ndarray, errors: np.ndarray | float = 0, searched: int = 1
) -> np.ndarray:
    """Against strangers and colleagues, if the hand's mean is so many standard `errors` higher than was found.

    Each of the two ratios rests on the sum of streams that suits its rival best. Mixing them is exact where each
    sum holds all that the streams say against that rival, and an approximation otherwise.

    The best of n strangers reaches a ratio about n times as often as one does, so the ratio against strangers is
    divided by the pages `searched` (Stockmarr, 1999).
    """
    ratios = []
    for fused in (positions.against_strangers, positions.against_colleagues):
        mean = np.maximum(1 + errors * fused.mean_error, CHOSEN.least_gap)
        ratios.append(position_llr(fused.position / mean, fused.same_hand_spread / mean, fused.rival_spread / mean))
    against_strangers, against_colleagues = ratios
    return mixed_llr(against_strangers - np.log10(searched), against_colleagues, colleague_share)


def open_set_llr(against_unenrolled: np.ndarray, against_enrolled: np.ndarray | None) -> np.ndarray:
    """The log10 ratio against all rivals. A claim must beat both kinds.

    Ruling out the enrolled ones could double any ratio. It is let do so only as far as the unenrolled are beaten too,
    so that rivals who fit no better do not rescue a claim that strangers beat. With u the ratio against the
    unenrolled and m that against the mixture, both in log10, the result is min(m, u) where u <= 0, and else min(m, 2u).
    """
    if against_enrolled is None:
        return against_unenrolled
    mixed = mixed_llr(against_unenrolled, against_enrolled, CHOSEN.enrolled_share)
    return np.minimum(mixed, against_unenrolled + np.maximum(against_unenrolled, 0))


def for_setting(setting: np.ndarray | str, same: np.ndarray, other: np.ndarray) -> np.ndarray:
    """An unknown setting takes whichever log ratio is nearer to 0, and 0 where they disagree."""
    cautious = np.where(same * other > 0, np.where(np.abs(same) < np.abs(other), same, other), 0)
    return np.where(np.asarray(setting) == "same", same, np.where(np.asarray(setting) == "other", other, cautious))


@dataclass(frozen=True, eq=False)
class RatiosInSetting:
    """The steps from the streams to the ratio, in one setting. Each array has a value for each trial, in log10."""

    positions: Positions
    fused: Fused
    """The streams as one position, on the scale where strangers average 0."""
    against_unenrolled: np.ndarray
    against_enrolled: np.ndarray | None
    """None where no rival is enrolled."""
    unbounded: np.ndarray
    """Against both kinds of rival together."""
    log10_lr: np.ndarray
    """That, within its bounds and within what the conditions allow."""
    low: np.ndarray
    high: np.ndarray
    """The ends of its 90% range."""
    at_bound: np.ndarray
    same_hand_pages: np.ndarray
    different_hand_pages: np.ndarray
    """The pages of validation behind the lower bound and behind the upper."""


def _poor_photographs(trials: Trials, photograph_loss: np.ndarray) -> np.ndarray:
    """The trials that may not be rejected, since their images alone could make one hand look like two."""
    return (photograph_loss > CHOSEN.poorer_photograph) | trials.blurred


@dataclass(frozen=True, eq=False)
class Decision:
    """What `decide` found for each of the `trials`. `log10_lr` is the ratio that stands.

    `photograph_loss` is the share of a hand's likeness to itself that the two photographs would cost. It is 1 where
    they differ in kind, which the model may not know the cost of.
    `ranking_score` is never capped. It is how far the position lies beyond strangers', in spreads.
    """

    trials: Trials
    log10_lr: np.ndarray
    settings: dict[KnownSetting, RatiosInSetting]
    photograph_loss: np.ndarray
    ranking_score: np.ndarray

    @property
    def poor_photographs(self) -> np.ndarray:
        return _poor_photographs(self.trials, self.photograph_loss)

    def in_deciding_setting(self, index: tuple[int, ...]) -> RatiosInSetting:
        """The setting whose ratio stands in one trial: the stated one or, if none is, the more cautious."""
        stated = np.broadcast_to(self.trials.setting, self.log10_lr.shape)[index]
        if stated != "unknown":
            return self.settings[stated]
        return min(self.settings.values(), key=lambda ratios: abs(ratios.log10_lr[index]))

    def likeness(self, index: tuple[int, ...]) -> dict[str, Likeness]:
        """Each stream that was measured in one trial, in its deciding setting."""
        positions = self.in_deciding_setting(index).positions
        return {
            stream: Likeness(round(float(position[index]), 3), round(float(spread[index]), 3))
            for stream, position, spread in zip(
                self.trials.streams, positions.position, positions.same_hand_spread, strict=True
            )
            if not np.isnan(position[index])
        }


def _share_kept(home: Expectation, elsewhere: Expectation) -> np.ndarray:
    """The share of a lead's log ratio that holds elsewhere: the change in the mean over that in the variance."""
    return elsewhere.gap / home.gap / np.maximum(elsewhere.same_hand_spread / home.same_hand_spread, 1) ** 2


def _against_enrolled(
    rival_llr: np.ndarray, columns: Regressors, setting: KnownSetting, model: EvidenceModel
) -> np.ndarray:
    """The ratio against enrolled rivals, discounted for another manuscript or another camera.

    Leads were learnt at home: in the references' manuscript, under their camera. Their log ratio goes as their mean
    over their variance: see `rivalry`. Elsewhere the mean is taken to shrink as the gap between a hand and strangers
    does in the shipped model, and the variance to grow as that of a hand's own pages does. It is never taken to fall.
    The leads of generated colleagues on poorer photographs bear this out.
    """
    at_home = columns | dict.fromkeys(PHOTOGRAPH_REGRESSORS, 0 * columns["constant"])
    shares = []
    for stream in (model.streams["style"], model.streams["misfit"]):
        home = stream.expect(at_home, "same")
        # Each change has its own cost, so that a poor photograph never makes up for another manuscript.
        changes = stream.expect(at_home, setting), stream.expect(columns, "same")
        shares.append(np.prod([_share_kept(home, changed) for changed in changes], 0))
    return rival_llr * np.mean(shares, 0)


def _ranking_score(positions: Positions, personal: np.ndarray) -> np.ndarray:
    """How far the position lies beyond nearly all strangers', in about their spreads.

    A personal hand is ranked by the sum of streams that best rules out strangers. A schooled hand has colleagues too,
    so its position is the mean of that sum and the one that is steadiest within a hand.
    """
    sharpest, steadiest = positions.against_strangers, positions.steadiest
    position = sharpest.position + (steadiest.position - sharpest.position) * (1 - personal) / 2
    return (position - CHOSEN.stranger_reach) / np.hypot(sharpest.rival_spread, CHOSEN.stranger_reach)


@dataclass(frozen=True, eq=False)
class _Allowed:
    """The `least` and the `most` log10 ratio that the conditions of each trial allow, whatever its streams show."""

    least: np.ndarray
    most: np.ndarray


def _allowed(trials: Trials, photograph_loss: np.ndarray, silenced: np.ndarray) -> _Allowed:
    too_little = trials.too_short | trials.too_small
    no_rejection = too_little | _poor_photographs(trials, photograph_loss)
    return _Allowed(
        least=np.where(silenced, 0, np.where(no_rejection, -CHOSEN.undecided, -np.inf)),
        most=np.where(silenced, 0, np.where(too_little, CHOSEN.undecided, np.inf)),
    )


def _photograph_loss(trials: Trials, columns: Regressors, model: EvidenceModel) -> np.ndarray:
    sides = trials.questioned, trials.reference
    unlike_in_kind = unlike_in_flatness(*sides) | unlike_in_height(*sides)
    return np.where(unlike_in_kind, 1, model.streams["style"].lost_to_photographs(columns))


def _colleague_share(columns: Regressors, setting: KnownSetting, searched: int) -> np.ndarray:
    """The share of the unenrolled rivals who are taken to be colleagues, from a schooled hand's to a personal one's.

    A personal hand has only lookalikes. But the more pages are `searched`, the likelier one is among them, until it
    counts for as much as a colleague.
    """
    of_a_schooled_hand = CHOSEN.colleague_share if setting == "same" else CHOSEN.colleague_share_elsewhere
    of_a_personal_hand = min(CHOSEN.lookalike_share * searched, of_a_schooled_hand)
    return np.interp(columns["personal"], [0, 1], [of_a_schooled_hand, of_a_personal_hand])


def _ratios_in(
    setting: KnownSetting,
    positions: Positions,
    rival_llr: np.ndarray | None,
    allowed: _Allowed,
    columns: Regressors,
    model: EvidenceModel,
    experience: Experience,
    searched: int,
) -> RatiosInSetting:
    """Steps 2 to 4 of this module's docstring."""
    # Each ratio has a first axis of three: as estimated, and with the hand's mean at each end of its range.
    errors = CHOSEN.interval_errors * np.array([0, -1, 1]).reshape(-1, *[1] * positions.against_strangers.position.ndim)
    colleague_share = _colleague_share(columns, setting, searched)
    against_unenrolled = unenrolled_llr(positions, colleague_share, errors, searched)
    against_enrolled = None if rival_llr is None else _against_enrolled(rival_llr, columns, setting, model)
    unbounded = open_set_llr(against_unenrolled, against_enrolled)

    # A bound is at most the number of pages validated, so each that the references' own trials bear adds one.
    own_same_hand_pages = experience.same_hand_pages[setting]
    lower = -np.log10(10 ** -model.bound("lower", columns, setting) + own_same_hand_pages)
    upper = np.log10(10 ** model.bound("upper", columns, setting) + experience.different_hand_pages)
    bounded = unbounded.clip(lower, upper).clip(allowed.least, allowed.most)

    estimate = bounded[0]
    return RatiosInSetting(
        positions=positions,
        fused=positions.against_strangers,
        against_unenrolled=against_unenrolled[0],
        against_enrolled=against_enrolled,
        unbounded=unbounded[0],
        log10_lr=estimate,
        low=bounded.min(0),
        high=bounded.max(0),
        at_bound=(estimate == lower) | (estimate == upper),
        same_hand_pages=model.bound("same_hand_pages", columns, setting) + own_same_hand_pages,
        different_hand_pages=model.bound("different_hand_pages", columns, setting) + experience.different_hand_pages,
    )


def decide(
    trials: Trials,
    experience: Experience = NO_EXPERIENCE,
    rival_llr: np.ndarray | None = None,
    withheld: np.ndarray | bool = False,
    model: EvidenceModel | None = None,
) -> Decision:
    """The likelihood ratio of each trial, by the shipped `model` unless another is given.

    `experience` is what the references' own trials have added. `rival_llr` is the log10 ratio against enrolled rivals,
    as the references themselves would show it. Trials that are `withheld`, mirrored, or against an incoherent hand
    get a ratio of 1.
    """
    model = model or evidence_model()
    columns = regressors(trials.questioned, trials.reference)
    photograph_loss = _photograph_loss(trials, columns, model)
    silenced = np.logical_or(withheld, trials.mirrored) | experience.incoherent
    allowed = _allowed(trials, photograph_loss, silenced)

    positions = {setting: positions_of(trials, columns, setting, model, experience) for setting in SETTINGS}
    ratios = {
        setting: _ratios_in(
            setting, positions[setting], rival_llr, allowed, columns, model, experience, trials.searched
        )
        for setting in SETTINGS
    }
    log10_lr = for_setting(trials.setting, ratios["same"].log10_lr, ratios["other"].log10_lr)
    return Decision(
        trials=trials,
        log10_lr=log10_lr,
        settings=ratios,
        photograph_loss=np.broadcast_to(photograph_loss, log10_lr.shape),
        ranking_score=_ranking_score(positions["same"], columns["personal"]),
    )


def too_short(characters: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Whether so much writing is too little for any verdict."""
    return (characters < CHOSEN.fewest_characters) | (words < CHOSEN.fewest_words)


def verdict_of(log10_lr: float) -> Verdict:
    if log10_lr >= CHOSEN.decisive:
        return "supported"
    return "rejected" if log10_lr <= -CHOSEN.decisive else "inconclusive"


def as_printed(ratios: np.ndarray | float) -> np.ndarray:
    """Log10 ratios cut to three decimals, towards zero, so that none shows a verdict which it has not reached."""
    thousandths = np.trunc(ratios * 1000 + np.sign(ratios) * 1e-9)  # The nudge keeps 0.29 from becoming 0.289.
    return thousandths / 1000 + 0.0  # Adding 0 turns -0.0 into 0.0.


def band(log10_lr: float) -> str:
    """The strength of a log10 ratio, in words."""
    strength = next(words for limit, words in CHOSEN.bands if abs(log10_lr) < limit)
    if abs(log10_lr) < CHOSEN.bands[0][0]:
        return strength
    return f"{strength} support {'for' if log10_lr > 0 else 'against'} the claim"
