"""The fitted evidence model: how similar one hand's pages are, and strangers', under given conditions.

For each stream, on its model scale, with x the named regressors of `trials`:

    stranger_mean    = a . x
    same_hand_mean   = stranger_mean + exp(b . x)
    same_hand_spread = exp(c . x)
    stranger_spread  = exp(d . x)

Both distributions are logistic. Its tails are heavier than a normal's, as damaged pages and lookalikes need,
and so a ratio levels off instead of growing without end. `models/evidence.md` is the model's card.
"""

from dataclasses import dataclass
from functools import cache, reduce
from typing import Literal

import msgspec
import numpy as np

from ..shipped import shipped
from ..validation import StrictStruct
from .conventions import CHOSEN
from .trials import PHOTOGRAPH_REGRESSORS, Regressors, Stream

KnownSetting = Literal["same", "other"]
WritingKind = Literal["personal", "schooled", "unfamiliar"]
Coefficients = dict[str, float]


@dataclass(frozen=True, eq=False)
class Expectation:
    """What a stream should show in each trial. Spreads are standard deviations."""

    same_hand_mean: np.ndarray
    same_hand_spread: np.ndarray
    stranger_mean: np.ndarray
    stranger_spread: np.ndarray
    colleague_mean: np.ndarray

    @property
    def gap(self) -> np.ndarray:
        return self.same_hand_mean - self.stranger_mean

    def position(self, values: np.ndarray) -> np.ndarray:
        """0 for what strangers average, and 1 for what the hand's own pages do."""
        return (values - self.stranger_mean) / self.gap


def _linear(coefficients: Coefficients, columns: Regressors) -> np.ndarray:
    """The sum of the named columns, each times its coefficient."""
    return reduce(np.add, (weight * columns[name] for name, weight in coefficients.items()))


class StreamModel(StrictStruct, frozen=True):
    """The vectors a, b, c and d by name. Those of a hand's own pages also have `other_manuscript`.

    In a script that the models have not met, colleagues share all that is new to them, and lie nearer than they
    otherwise would. `unfamiliar_colleague_position` is where generated Hebrew colleagues lay.
    """

    stranger_mean: Coefficients
    log_gap: Coefficients
    log_same_hand_spread: Coefficients
    log_stranger_spread: Coefficients
    unfamiliar_colleague_position: float

    def expect(self, columns: Regressors, setting: KnownSetting) -> Expectation:
        """The formulas of this module's docstring, for trials with these regressors."""
        columns = columns | {"other_manuscript": columns["constant"] * (setting == "other")}
        stranger_mean, gap = _linear(self.stranger_mean, columns), np.exp(_linear(self.log_gap, columns))
        unmeasured = CHOSEN.unmeasured_book_spread * gap * (1 - columns["personal"]) * columns["other_manuscript"]
        colleague_positions = (
            CHOSEN.colleague_position,
            max(CHOSEN.colleague_position, self.unfamiliar_colleague_position),
        )
        return Expectation(
            same_hand_mean=stranger_mean + gap,
            same_hand_spread=np.hypot(np.exp(_linear(self.log_same_hand_spread, columns)), unmeasured),
            stranger_mean=stranger_mean,
            stranger_spread=np.exp(_linear(self.log_stranger_spread, columns)),
            colleague_mean=stranger_mean + gap * np.interp(columns["unfamiliar"], [0, 1], colleague_positions),
        )

    def lost_to_photographs(self, columns: Regressors) -> np.ndarray:
        """The share of the gap between a hand and strangers that is lost because the photographs are unlike."""
        return -np.expm1(_linear({name: self.log_gap[name] for name in PHOTOGRAPH_REGRESSORS}, columns))


class Bounds(StrictStruct, frozen=True):
    """The lowest and highest log10 ratios that validation bears, and the pages of each kind behind them."""

    lower: float
    upper: float
    same_hand_pages: int
    different_hand_pages: int


class EvidenceModel(StrictStruct, frozen=True):
    """`correlation` is between the errors of two streams. `fitted_for` has the hash of each model that they use."""

    streams: dict[Stream, StreamModel]
    correlation: float
    bounds: dict[WritingKind, dict[KnownSetting, Bounds]]
    fitted_for: dict[str, str]

    def bound(self, name: str, columns: Regressors, setting: KnownSetting) -> np.ndarray:
        """One field of Bounds for each trial, from the validation on writing like its own."""
        personal, schooled, unfamiliar = (
            getattr(self.bounds[material][setting], name) for material in ("personal", "schooled", "unfamiliar")
        )
        familiar = np.where(np.round(columns["personal"]), personal, schooled)
        return np.where(columns["unfamiliar"] > CHOSEN.unfamiliar_material, unfamiliar, familiar)


@cache
def evidence_model() -> EvidenceModel:
    """The one that ships."""
    return msgspec.json.decode(shipped("models/evidence.json").read_bytes(), type=EvidenceModel)


def log10_logistic_density(values: np.ndarray, mean: np.ndarray | float, spread: np.ndarray) -> np.ndarray:
    """With scale s = spread * sqrt(3) / pi and z = (value - mean) / s, the density is e^-z / (s (1 + e^-z)^2)."""
    scale = spread * np.sqrt(3) / np.pi
    distance = np.abs(values - mean) / scale
    return (-distance - 2 * np.log1p(np.exp(-distance)) - np.log(scale)) / np.log(10)
