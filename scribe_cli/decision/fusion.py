"""The streams of a trial as one position, on which strangers average 0 and the hand's own pages 1.

That scale is the hand's own: the shipped model's, as `experience` adjusts it. Against colleagues it is stretched
again, so that they are the ones who average 0.

Each stream counts inversely as its variance among the rivals in question. Both variances follow the setting, the
amount of writing and the state of the page, and so the weights do too.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .evidence_model import EvidenceModel, KnownSetting
from .experience import Experience
from .trials import Regressors, Trials, on_model_scale


@dataclass(frozen=True, eq=False)
class Fused:
    """`position` is 0 for the mean of the rivals in question and 1 for the hand's, or NaN if every stream is missing.

    The rest are on that scale. `mean_error` is the standard error of the hand's mean.
    """

    position: np.ndarray
    same_hand_spread: np.ndarray
    rival_spread: np.ndarray
    mean_error: np.ndarray


def combined_spread(spreads: np.ndarray, weights: np.ndarray, correlation: float) -> np.ndarray:
    """The standard deviation of a weighted sum along the first axis, when every two terms are equally correlated."""
    terms = weights * spreads
    return np.sqrt((1 - correlation) * np.square(terms).sum(0) + correlation * np.square(terms.sum(0)))


@dataclass(frozen=True, eq=False)
class Positions:
    """Each stream along the first axis, on the scale where strangers average 0. `correlation` is between two."""

    position: np.ndarray
    same_hand_spread: np.ndarray
    stranger_spread: np.ndarray
    colleague_position: np.ndarray
    mean_error: np.ndarray
    correlation: float

    def _against(self, rival_mean: np.ndarray | float, rival_spread: np.ndarray) -> Fused:
        """The weighted mean of the streams that are present, rescaled so that these rivals average 0."""
        gap = 1 - rival_mean
        present = ~np.isnan(self.position)
        # Where all are missing, the spreads still say how hard the conditions are.
        weights = (present | ~present.any(0)) * (gap / rival_spread) ** 2
        weights /= weights.sum(0)
        position = (weights * np.nan_to_num(self.position - rival_mean) / gap).sum(0)
        return Fused(
            position=np.where(present.any(0), position, np.nan),
            same_hand_spread=combined_spread(self.same_hand_spread / gap, weights, self.correlation),
            rival_spread=combined_spread(rival_spread / gap, weights, self.correlation),
            mean_error=combined_spread(self.mean_error / gap, weights, self.correlation),
        )

    @cached_property
    def against_strangers(self) -> Fused:
        """In familiar scripts this rests mostly on the line style, in which all strangers are about equally unlike."""
        return self._against(0, self.stranger_spread)

    @cached_property
    def against_colleagues(self) -> Fused:
        """A colleague's pages spread as the hand's own do, so this rests most on what is steadiest within a hand."""
        return self._against(self.colleague_position, self.same_hand_spread)

    @cached_property
    def steadiest(self) -> Fused:
        """With the weights that suit colleagues, but on the scale where strangers average 0."""
        return self._against(0, self.same_hand_spread)


def _spread_of_mean(of_one: np.ndarray, lasting: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    """The part of a line's variance that is chance falls with the number of lines. What its page shares lasts."""
    shared = np.minimum(lasting, of_one) ** 2
    return np.sqrt(shared + (of_one**2 - shared) / count)


def positions_of(
    trials: Trials, columns: Regressors, setting: KnownSetting, model: EvidenceModel, experience: Experience
) -> Positions:
    """Each stream of the trials as a position, with what is expected of it in this setting.

    Where a stream is a mean over several lines, its spread lies between one line's and that of ample writing.
    """
    ample = None
    if np.max(trials.lines) > 1:
        ample = columns | {name: each for name, each in trials.with_ample_writing().items() if "writing" in name}
    rows = []
    for stream, measured in trials.streams.items():
        adjustment = experience.adjustment(stream, setting)
        expected = adjustment.applied(model.streams[stream].expect(columns, setting))
        same_hand, stranger = expected.same_hand_spread / expected.gap, expected.stranger_spread / expected.gap
        if ample:
            lasting = adjustment.applied(model.streams[stream].expect(ample, setting))
            same_hand = _spread_of_mean(same_hand, lasting.same_hand_spread / lasting.gap, trials.lines)
            stranger = _spread_of_mean(stranger, lasting.stranger_spread / lasting.gap, trials.lines)
        position = expected.position(on_model_scale(stream, measured))
        colleague = expected.position(expected.colleague_mean)
        rows.append(
            np.broadcast_arrays(position, same_hand, stranger, colleague, same_hand / np.sqrt(adjustment.pages))
        )
    position, same_hand, stranger, colleague, mean_error = np.moveaxis(np.array(rows), 1, 0)
    return Positions(position, same_hand, stranger, colleague, mean_error, model.correlation)
