"""A trial: some questioned writing set against some reference writing, with all that bears on the comparison.

Each *stream* is one measure of their similarity, and any may be missing:

- `style`: the cosine of their line styles.
- `shapes`: the distance between two pages' forms of the shipped shapes.
- `misfit`: how steadily a page's letters depart from an enrolled hand's forms.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..choices import Setting

Stream = Literal["style", "shapes", "misfit"]
Regressors = dict[str, np.ndarray]

PHOTOGRAPH_REGRESSORS = ("blur_gap", "softness_gap", "flatness_gap", "height_gap", "wear_gap")
"""The regressors that say how unlike the two photographs are."""

_DISTANCE_UNIT = 0.02  # about a hand's distance from itself: below it the scale is linear, and above it logarithmic
_PAGE_OF_WRITING, _LINE_OF_WRITING = 300, 30  # letters
_AMPLE_HEIGHT = 20  # pixels, the height at which lines are read: more adds nothing
_COMMON_NOVELTY = 0.2  # nine in ten training pages in Latin script have less
# Nine in ten pairs of sound training pages of one hand differ by less than these.
_ORDINARY_GAPS = {"blur": 0.1, "softness": 0.25, "flatness": 0.1, "wear": 0.05}
# Nine in ten sound training pages have less than these.
_ORDINARY_BLUR, _ORDINARY_FLATNESS = 1.3, 0.25


def on_model_scale(stream: Stream, values: np.ndarray) -> np.ndarray:
    """A stream's values such that more is more alike, and their spread is much the same at every level."""
    if stream == "style":
        return -np.log1p(-np.minimum(values, 0.999))
    return -np.arcsinh(values / _DISTANCE_UNIT)


def distance_at(values: np.ndarray) -> np.ndarray:
    """The `shapes` or `misfit` that has these values on the model's scale."""
    return _DISTANCE_UNIT * np.sinh(-values)


def _smallness(side: np.ndarray) -> np.ndarray:
    return np.log(_AMPLE_HEIGHT / side["letter_height"].clip(1, _AMPLE_HEIGHT))


def _poorness(side: np.ndarray) -> np.ndarray:
    return (
        (side["blur"] - _ORDINARY_BLUR).clip(0) + (side["flatness"] - _ORDINARY_FLATNESS).clip(0) + _smallness(side) / 2
    )


def regressors(one: np.ndarray, other: np.ndarray) -> Regressors:
    """The named columns on which the evidence model regresses, from the CONDITIONS of the two sides."""
    one, other = np.broadcast_arrays(one, other)

    def scarcity(amount: float) -> np.ndarray:
        return (np.log1p(amount / one["writing"].clip(1)) + np.log1p(amount / other["writing"].clip(1))) / 2

    # 0 up to a probability of 0.3, and 1 from 0.7.
    personal = (((one["personal"] + other["personal"]) / 2 - 0.3) / 0.4).clip(0, 1)
    unfamiliar = (np.minimum(one["novelty"], other["novelty"]) / _COMMON_NOVELTY - 1).clip(0, 1.5)
    gaps = {f"{name}_gap": (np.abs(one[name] - other[name]) - usual).clip(0) for name, usual in _ORDINARY_GAPS.items()}
    return {
        "constant": np.ones(one.shape),
        "little_writing": scarcity(_PAGE_OF_WRITING),
        "very_little_writing": scarcity(_LINE_OF_WRITING),
        "several_pages": 1 - (1 / one["pages"] + 1 / other["pages"]) / 2,
        # Writing that is unlike all the training pages is not known to be personal, however it looks.
        "personal": personal * (1 - unfamiliar).clip(0),
        "unfamiliar": unfamiliar,
        "cut_differently": np.abs(one["joined"] - other["joined"]),
        "both_poor": np.minimum(_poorness(one), _poorness(other)),
        "height_gap": np.abs(_smallness(one) - _smallness(other)),
        **gaps,
    }


@dataclass(frozen=True, eq=False)
class Trials:
    """Any number of trials. All the arrays broadcast to one shape, such as runs x hands, or pairs.

    `streams` are as measured, with NaN where one is missing. `questioned` and `reference` are CONDITIONS.
    `setting` holds a Setting for each trial. `too_short` and `mirrored` mark those that allow no verdict.
    Where the streams are means over several `lines`, `questioned` has the amount of writing in one of them.
    """

    streams: dict[Stream, np.ndarray]
    questioned: np.ndarray
    reference: np.ndarray
    setting: np.ndarray | Setting = "unknown"
    too_short: np.ndarray | bool = False
    mirrored: np.ndarray | bool = False
    lines: np.ndarray | int = 1

    def with_ample_writing(self) -> Regressors:
        """The regressors if there were so much questioned writing that chance played no part."""
        questioned = self.questioned.copy()
        questioned["writing"] = 10 * _PAGE_OF_WRITING
        return regressors(questioned, self.reference)


def setting_between(label: str | None, others: set[str | None], stated: Setting) -> Setting:
    """What the user stated, or else what the labels say: a page is in the same manuscript as those of its label."""
    if stated != "unknown" or label is None:
        return stated
    return "same" if label in others else "unknown" if None in others or not others else "other"
