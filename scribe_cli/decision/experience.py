"""What the references' own trials add to the shipped model, in proportion to how many pages and hands they are.

Each reference page was tried, held out, against every enrolled hand. The updates are the usual conjugate
ones for a normal mean and variance, with the shipped model as a prior worth a few pages.
"""

from dataclasses import dataclass

import numpy as np

from .conventions import CHOSEN
from .evidence_model import EvidenceModel, Expectation, KnownSetting
from .trials import Stream, Trials, on_model_scale, regressors

SETTINGS: tuple[KnownSetting, ...] = ("same", "other")


@dataclass(frozen=True, eq=False)
class Adjustment:
    """For each hand: where its own pages and other hands' lie, as positions under the shipped model, and the
    factor by which its own pages' spread differs. `pages` counts its trials, and the prior as pages."""

    same_hand_position: np.ndarray | float = 1.0
    stranger_position: np.ndarray | float = 0.0
    spread_factor: np.ndarray | float = 1.0
    pages: np.ndarray | float = CHOSEN.prior_pages

    def applied(self, shipped: Expectation) -> Expectation:
        gap = np.maximum(self.same_hand_position - self.stranger_position, CHOSEN.least_gap) * shipped.gap
        stranger_mean = shipped.stranger_mean + self.stranger_position * shipped.gap
        spread = shipped.same_hand_spread * self.spread_factor
        same_hand_mean = stranger_mean + gap
        # A colleague lies the usual share of the way from strangers at large to this hand, and at least as near to it
        # as the other enrolled hands do.
        share = shipped.position(shipped.colleague_mean)
        colleague_mean = np.maximum(stranger_mean, (1 - share) * shipped.stranger_mean + share * same_hand_mean)
        return Expectation(same_hand_mean, spread, stranger_mean, shipped.stranger_spread, colleague_mean)


@dataclass(frozen=True, eq=False)
class Experience:
    """`same_hand_pages` in each setting, and `different_hand_pages`, are what each hand's own trials add to the bounds.

    A hand is `incoherent` if its references are no more alike than strangers' pages can be.
    """

    adjustments: dict[tuple[Stream, KnownSetting], Adjustment]
    same_hand_pages: dict[KnownSetting, np.ndarray | int]
    different_hand_pages: np.ndarray | int
    incoherent: np.ndarray | bool = False

    def adjustment(self, stream: Stream, setting: KnownSetting) -> Adjustment:
        return self.adjustments.get((stream, setting), Adjustment())


NO_EXPERIENCE = Experience({}, dict.fromkeys(SETTINGS, 0), 0)


def shrunk_mean(values: np.ndarray, weights: np.ndarray, prior: np.ndarray | float, prior_weight: float) -> np.ndarray:
    """(sum of weight * value + prior_weight * prior) / (sum of weights + prior_weight), down each column."""
    return ((weights * np.nan_to_num(values)).sum(0) + prior_weight * prior) / (weights.sum(0) + prior_weight)


def _own_pages(
    positions: np.ndarray, spreads: np.ndarray, own: np.ndarray, prior: np.ndarray | float, strangers: np.ndarray
) -> Adjustment:
    """`positions` and their expected `spreads` are pages x hands, and `own` marks each page's own hand."""
    # A short page says less than a full one, and none counts for more than one page.
    weights = own * np.minimum(1, np.median(spreads[own]) / spreads) ** 2 if own.any() else own * 0.0
    # A hand with few pages is taken to be like the others enrolled with it, and they like the prior.
    departures = np.nan_to_num(positions - prior)
    common = shrunk_mean(departures.ravel(), weights.ravel(), 0, CHOSEN.prior_pages)
    reach = CHOSEN.outlier * spreads
    means = shrunk_mean(departures.clip(common - reach, common + reach), weights, common, CHOSEN.prior_pages)
    pages = weights.sum(0) + CHOSEN.prior_pages
    # A page is nearer to a mean that it helped to make than the next page will be.
    squares = np.minimum(((departures - means) / spreads) ** 2 * (pages + 1) / (pages - 1), CHOSEN.outlier**2)
    variance = shrunk_mean(squares.ravel(), weights.ravel(), 1, CHOSEN.prior_pages_of_spread)
    return Adjustment(prior + means, strangers, np.sqrt(variance), pages)


def _other_hands(positions: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """For each hand, the mean position of the others' pages, with each other hand counting once."""
    hands = positions.shape[1]
    known = ~np.isnan(positions) & (hand[:, None] != np.arange(hands))
    weights = known / np.bincount(hand)[hand, None]
    return shrunk_mean(positions, weights, 0, CHOSEN.prior_hands).clip(0)


def _borne(tried: np.ndarray, misleading: np.ndarray) -> np.ndarray:
    """For each hand, n / (1 + errors): as for the shipped bounds, each trial that misled divides what they bear."""
    return tried.sum(0) // (1 + (tried & misleading).sum(0))


def learn_experience(trials: Trials, hand: np.ndarray, model: EvidenceModel) -> Experience:
    """`trials` are held-out pages x hands, with the setting of each, and `hand` is who wrote each page.

    A page whose setting is unknown is counted as in the same manuscript, as references mostly are.
    """
    columns = regressors(trials.questioned, trials.reference)
    own = hand[:, None] == np.arange(columns["constant"].shape[1])
    elsewhere = np.asarray(trials.setting) == "other"
    in_setting = {"same": own & ~elsewhere, "other": own & elsewhere}
    adjustments, positions = {}, []
    for stream, measured in trials.streams.items():
        values = on_model_scale(stream, measured)
        positions.append(model.streams[stream].expect(columns, "same").position(values))
        strangers = _other_hands(positions[-1], hand)
        prior: np.ndarray | float = 1.0
        for setting in SETTINGS:
            shipped = model.streams[stream].expect(columns, setting)
            spreads, seen = shipped.same_hand_spread / shipped.gap, in_setting[setting] & ~np.isnan(values)
            adjustments[stream, setting] = _own_pages(shipped.position(values), spreads, seen, prior, strangers)
            # A hand that is steadier than most within a book is expected to be so between books too.
            prior = adjustments[stream, setting].same_hand_position
    streams = (~np.isnan(positions)).sum(0)
    likeness, tried = np.nansum(positions, 0) / streams.clip(1), streams > 0
    # A page misleads if it is likest another hand than its own. Against its own hand, so does being a stranger to it.
    to_own_hand = likeness[own][:, None]
    strayed = (likeness.max(1, keepdims=True) > to_own_hand) | (to_own_hand < CHOSEN.stranger_reach)
    hand_means = [
        adjustments[stream, "same"].same_hand_position
        for stream, measured in trials.streams.items()
        if not np.isnan(measured).all()
    ]
    return Experience(
        adjustments,
        same_hand_pages={setting: _borne(in_setting[setting] & tried, strayed) for setting in SETTINGS},
        different_hand_pages=_borne(~own & tried, likeness >= to_own_hand),
        incoherent=bool(hand_means) and np.array(hand_means).mean(0) < CHOSEN.stranger_reach,
    )
