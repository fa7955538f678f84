"""What the references' own trials add to the shipped model, in proportion to how many pages and hands they are.

Each reference page was tried, held out, against every enrolled hand. The updates are the usual conjugate
ones for a normal mean and variance, with the shipped model as a prior worth a few pages.

A short passage of a hand lies further from its references than the shipped model expects, since neighbouring letters
share a dip of the pen and a patch of skin. So passages of the references were tried too.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .conventions import CHOSEN
from .evidence_model import EvidenceModel, Expectation, KnownSetting
from .trials import Stream, Trials, on_model_scale, regressors

SETTINGS: tuple[KnownSetting, ...] = ("same", "other")


class HeldOutTrials(NamedTuple):
    """`trials` are pages or passages x hands, with the setting of each, and `hand` is who wrote each."""

    trials: Trials
    hand: np.ndarray


@dataclass(frozen=True, eq=False)
class Adjustment:
    """For each hand: where its own pages and other hands' lie, as positions under the shipped model.

    `spread_factor` is how much wider all the hands' own pages spread than the model expects. `pages` counts a hand's
    trials, and the prior as pages.
    """

    same_hand_position: np.ndarray | float = 1.0
    stranger_position: np.ndarray | float = 0.0
    spread_factor: np.ndarray | float = 1.0
    pages: np.ndarray | float = CHOSEN.prior_pages

    def applied(self, shipped: Expectation) -> Expectation:
        """What to expect of these hands, where the `shipped` model expects that of any."""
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
class PassageEffect:
    """How each hand's own passages differ from its pages: each stream's `shift` in position, and its `widening`.

    `passage` and `page` are the usual amounts of writing in those that were tried.
    """

    shift: dict[Stream, np.ndarray | float]
    widening: dict[Stream, np.ndarray | float]
    passage: float
    page: float


@dataclass(frozen=True, eq=False)
class Experience:
    """`same_hand_pages` in each setting, and `different_hand_pages`, are what each hand's own trials add to the bounds.

    A hand is `incoherent` if its references are no more alike than strangers' pages can be.
    """

    adjustments: dict[tuple[Stream, KnownSetting], Adjustment]
    same_hand_pages: dict[KnownSetting, np.ndarray | int]
    different_hand_pages: np.ndarray | int
    incoherent: np.ndarray | bool = False
    passages: PassageEffect | None = None

    def for_writing(self, amount: float) -> "Experience":
        """What to expect of so much writing: between a passage and a page, in proportion to the log of the amount."""
        effect = self.passages
        if effect is None or amount >= effect.page:
            return self
        share = np.interp(np.log(max(amount, 1)), np.log([effect.passage, effect.page]), [1, 0])
        adjustments = {
            (stream, setting): replace(
                adjustment,
                same_hand_position=adjustment.same_hand_position + share * effect.shift[stream],
                spread_factor=adjustment.spread_factor * effect.widening[stream] ** share,
            )
            for (stream, setting), adjustment in self.adjustments.items()
        }
        return replace(self, adjustments=adjustments, passages=None)

    def adjustment(self, stream: Stream, setting: KnownSetting) -> Adjustment:
        return self.adjustments.get((stream, setting), Adjustment())


NO_EXPERIENCE = Experience({}, dict.fromkeys(SETTINGS, 0), 0)


def shrunk_mean(values: np.ndarray, weights: np.ndarray, prior: np.ndarray | float, prior_weight: float) -> np.ndarray:
    """(sum of weight * value + prior_weight * prior) / (sum of weights + prior_weight), down each column."""
    return ((weights * np.nan_to_num(values)).sum(0) + prior_weight * prior) / (weights.sum(0) + prior_weight)


def _adjusted_to_own_pages(
    positions: np.ndarray,
    spreads: np.ndarray,
    is_own: np.ndarray,
    prior: np.ndarray | float,
    strangers: np.ndarray | float,
) -> Adjustment:
    """`positions` and their expected `spreads` are pages x hands, and `is_own` marks each page's own hand.

    `prior` is where a hand's pages are expected before any is seen. `strangers` is passed on as it is.
    With d = position - prior, s = spread, and w = min(1, median s / s)^2 for a hand's own pages and else 0:

        common        = sum(w d) / (sum(w) + prior_pages), over the pages of all hands
        mean          = (sum(w d) + prior_pages common) / (sum(w) + prior_pages), over one hand's pages
        spread_factor = sqrt((sum(w ((d - mean) / s)^2) + prior_pages_of_spread) / (sum(w) + prior_pages_of_spread))

    The factor is one for all hands, since a single hand has too few pages to show its spread. In the last two, no
    page counts as lying more than `outlier` spreads out.
    """
    weights = np.zeros(is_own.shape)
    if is_own.any():
        # A short page says less than a full one, and none counts for more than one page.
        weights = is_own * np.minimum(1, np.median(spreads[is_own]) / spreads) ** 2
    # A hand with few pages is taken to be like the others enrolled with it, and they like the prior.
    surprises = np.nan_to_num(positions - prior)
    common = shrunk_mean(surprises.ravel(), weights.ravel(), 0, CHOSEN.prior_pages)
    reach = CHOSEN.outlier * spreads
    means = shrunk_mean(surprises.clip(common - reach, common + reach), weights, common, CHOSEN.prior_pages)
    pages = weights.sum(0) + CHOSEN.prior_pages
    # A page is nearer to a mean that it helped to make than the next page will be.
    squares = np.minimum(((surprises - means) / spreads) ** 2 * (pages + 1) / (pages - 1), CHOSEN.outlier**2)
    variance = shrunk_mean(squares.ravel(), weights.ravel(), 1, CHOSEN.prior_pages_of_spread)
    return Adjustment(
        same_hand_position=prior + means, stranger_position=strangers, spread_factor=np.sqrt(variance), pages=pages
    )


def _position_of_other_hands(positions: np.ndarray, hand: np.ndarray) -> np.ndarray:
    """For each hand, the mean position of the others' pages, with each other hand counting once."""
    is_anothers = ~np.isnan(positions) & (hand[:, None] != np.arange(positions.shape[1]))
    weights = is_anothers / np.bincount(hand)[hand, None]
    return shrunk_mean(positions, weights, 0, CHOSEN.prior_hands).clip(0)


def _pages_worth(tried: np.ndarray, misleading: np.ndarray) -> np.ndarray:
    """For each hand, how many pages its n trials add to a bound: n / (1 + those that misled), as for the shipped."""
    return tried.sum(0) // (1 + (tried & misleading).sum(0))


class _ReferenceTrials:
    """Held-out pages x hands, as the shipped model sees them."""

    def __init__(self, trials: Trials, hand: np.ndarray, model: EvidenceModel) -> None:
        self._hand = hand
        self._model = model
        self._regressors = regressors(trials.questioned, trials.reference)
        self._values = {stream: on_model_scale(stream, measured) for stream, measured in trials.streams.items()}
        self._is_own = hand[:, None] == np.arange(self._regressors["constant"].shape[1])
        # A page whose setting is unknown is counted as in the same manuscript, as references mostly are.
        elsewhere = np.asarray(trials.setting) == "other"
        self._is_own_in = {"same": self._is_own & ~elsewhere, "other": self._is_own & elsewhere}

    def _positions_at_home(self, stream: Stream) -> np.ndarray:
        return self._model.streams[stream].expect(self._regressors, "same").position(self._values[stream])

    def adjusted(
        self, stream: Stream, setting: KnownSetting, prior: np.ndarray | float, strangers: np.ndarray | float = 0.0
    ) -> Adjustment:
        shipped, values = self._model.streams[stream].expect(self._regressors, setting), self._values[stream]
        return _adjusted_to_own_pages(
            positions=shipped.position(values),
            spreads=shipped.same_hand_spread / shipped.gap,
            is_own=self._is_own_in[setting] & ~np.isnan(values),
            prior=prior,
            strangers=strangers,
        )

    def adjustments(self) -> dict[tuple[Stream, KnownSetting], Adjustment]:
        adjustments = {}
        for stream in self._values:
            strangers = _position_of_other_hands(self._positions_at_home(stream), self._hand)
            prior: np.ndarray | float = 1.0
            for setting in SETTINGS:
                adjustment = adjustments[stream, setting] = self.adjusted(stream, setting, prior, strangers)
                # A hand that is steadier than most within a book is expected to be so between books too.
                prior = adjustment.same_hand_position
        return adjustments

    def pages_added_to_bounds(self) -> tuple[dict[KnownSetting, np.ndarray | int], np.ndarray]:
        """For each hand, what its own pages add in each setting, and what the other hands' pages add."""
        positions = np.array([self._positions_at_home(stream) for stream in self._values])
        streams_present = (~np.isnan(positions)).sum(0)
        tried = streams_present > 0
        likeness = np.nansum(positions, 0) / streams_present.clip(1)
        to_own_hand = likeness[self._is_own][:, None]
        # A page misleads if it is most like another hand. Against its own hand, so does being a stranger to it.
        strayed = (likeness.max(1, keepdims=True) > to_own_hand) | (to_own_hand < CHOSEN.stranger_reach)
        return (
            {setting: _pages_worth(self._is_own_in[setting] & tried, strayed) for setting in SETTINGS},
            _pages_worth(~self._is_own & tried, likeness >= to_own_hand),
        )


def _passage_effect(
    passages: HeldOutTrials,
    pages: Trials,
    of_pages: dict[tuple[Stream, KnownSetting], Adjustment],
    model: EvidenceModel,
) -> PassageEffect | None:
    """The passages update what the pages showed. They may widen a hand's spread, and never narrow it."""
    passage, page = (float(np.median(trials.questioned["writing"])) for trials in (passages.trials, pages))
    if passage >= page:
        return None
    tried, shift, widening = _ReferenceTrials(*passages, model), {}, {}
    for stream in passages.trials.streams:
        before = of_pages[stream, "same"]
        after = tried.adjusted(stream, "same", prior=before.same_hand_position)
        shift[stream] = after.same_hand_position - before.same_hand_position
        widening[stream] = np.maximum(after.spread_factor / before.spread_factor, 1)
    return PassageEffect(shift, widening, passage, page)


def fit_experience(
    trials: Trials, hand: np.ndarray, model: EvidenceModel, passages: HeldOutTrials | None = None
) -> Experience:
    """`trials` are held-out pages x hands, with the setting of each, and `hand` is who wrote each page."""
    reference_trials = _ReferenceTrials(trials, hand, model)
    adjustments = reference_trials.adjustments()
    same_hand_pages, different_hand_pages = reference_trials.pages_added_to_bounds()
    own_positions = [
        adjustments[stream, "same"].same_hand_position
        for stream, measured in trials.streams.items()
        if not np.isnan(measured).all()
    ]
    incoherent = bool(own_positions) and np.array(own_positions).mean(0) < CHOSEN.stranger_reach
    effect = _passage_effect(passages, trials, adjustments, model) if passages else None
    return Experience(adjustments, same_hand_pages, different_hand_pages, incoherent, effect)
