"""A trial: some questioned writing set against some reference writing, with all that bears on the comparison.

Each *stream* is one measure of their similarity, and any may be missing:

- `style`: the cosine of their line styles.
- `letter_style`: the cosine of two pages' letter styles, from which what commonly varies has been damped.
- `shapes`: the distance between two pages' forms of the shipped shapes.
- `misfit`: how steadily a page's letters depart from an enrolled hand's forms.
"""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..choices import Setting
from .conventions import CHOSEN

Stream = Literal["style", "letter_style", "shapes", "misfit"]
Regressors = dict[str, np.ndarray]

PHOTOGRAPH_REGRESSORS = ("blur_gap", "softness_gap", "flatness_gap", "height_gap", "wear_gap")
"""The regressors that say how unlike the two photographs are."""


def on_model_scale(stream: Stream, values: np.ndarray) -> np.ndarray:
    """A stream's values such that more is more alike, and their spread is much the same at every level."""
    if stream in ("style", "letter_style"):
        return -np.log1p(-np.minimum(values, 0.999))
    # A distance below 0 is chance. Taken as it is, it would outweigh a style that matches not at all.
    return -np.arcsinh(np.maximum(values, 0) / CHOSEN.distance_unit)


def distance_at(values: np.ndarray) -> np.ndarray:
    """The `shapes` or `misfit` that has these values on the model's scale."""
    return CHOSEN.distance_unit * np.sinh(-values)


def _smallness(side: np.ndarray) -> np.ndarray:
    """0 for letters of ample height, and the log of the factor by which smaller ones fall short of that."""
    return np.log(CHOSEN.ample_height / side["letter_height"].clip(1, CHOSEN.ample_height))


def _poorness(side: np.ndarray) -> np.ndarray:
    """0 for an ordinary photograph, and more for one that is blurred, bilevel or small."""
    return (
        (side["blur"] - CHOSEN.ordinary_blur).clip(0)
        + (side["flatness"] - CHOSEN.ordinary_flatness).clip(0)
        + _smallness(side) / 2
    )


def is_blurred(side: np.ndarray) -> np.ndarray:
    return (side["blur"] > CHOSEN.most_blur) | (side["softness"] > CHOSEN.most_softness)


def unlike_in_flatness(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether one side is a bilevel scan and the other a photograph. Here and below, a side is its CONDITIONS."""
    return np.abs(one["flatness"] - other["flatness"]) > CHOSEN.unlike_flatness


def unlike_in_height(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.abs(_smallness(one) - _smallness(other)) > np.log(CHOSEN.unlike_height)


def regressors(one: np.ndarray, other: np.ndarray) -> Regressors:
    """The named columns on which the evidence model regresses, from the CONDITIONS of the two sides."""
    one, other = np.broadcast_arrays(one, other)

    def scarcity(amount: float) -> np.ndarray:
        """Near 0 where both sides have far more writing than `amount`. It grows as the log of a shortfall."""
        return (np.log1p(amount / one["writing"].clip(1)) + np.log1p(amount / other["writing"].clip(1))) / 2

    personal = np.interp((one["personal"] + other["personal"]) / 2, CHOSEN.personal_between, [0, 1])
    unfamiliar = np.interp((one["foreign"] + other["foreign"]) / 2, CHOSEN.foreign_between, [0, 1])
    novel = (np.minimum(one["novelty"], other["novelty"]) / CHOSEN.common_novelty - 1).clip(0, CHOSEN.most_novel)
    gaps = {f"{name}_gap": (np.abs(one[name] - other[name]) - usual).clip(0) for name, usual in CHOSEN.ordinary_gaps}
    return {
        "constant": np.ones(one.shape),
        "little_writing": scarcity(CHOSEN.page_of_writing),
        "very_little_writing": scarcity(CHOSEN.line_of_writing),
        "several_pages": 1 - (1 / one["pages"] + 1 / other["pages"]) / 2,
        # Writing that is unlike all the training pages is not known to be personal, however it looks.
        "personal": personal * (1 - unfamiliar),
        "unfamiliar": unfamiliar,
        "novel": novel,
        "cut_differently": np.abs(one["joined"] - other["joined"]),
        "both_poor": np.minimum(_poorness(one), _poorness(other)),
        "height_gap": np.abs(_smallness(one) - _smallness(other)),
        **gaps,
    }


@dataclass(frozen=True, eq=False)
class Trials:
    """Any number of trials. The streams have one shape, such as passages x hands, and the rest broadcast to it.

    `streams` are as measured, with NaN where one is missing. `questioned` and `reference` are CONDITIONS.
    `setting` holds a Setting for each trial. `too_short` and `mirrored` mark those that allow no verdict.
    Where the streams are means over several `lines`, `questioned` has the amount of writing in one of them.
    `searched` is the number of pages among which each reference was picked for its likeness. Above 1, the
    ratios can show support, but not rejection.
    """

    streams: dict[Stream, np.ndarray]
    questioned: np.ndarray
    reference: np.ndarray
    setting: np.ndarray | Setting = "unknown"
    too_short: np.ndarray | bool = False
    mirrored: np.ndarray | bool = False
    lines: np.ndarray | int = 1
    searched: int = 1

    @property
    def too_small(self) -> np.ndarray:
        return np.minimum(self.questioned["letter_height"], self.reference["letter_height"]) < CHOSEN.smallest_letters

    @property
    def blurred(self) -> np.ndarray:
        return is_blurred(self.questioned) | is_blurred(self.reference)

    def with_ample_writing(self) -> Regressors:
        """The regressors if there were so much questioned writing that chance played no part."""
        questioned = self.questioned.copy()
        questioned["writing"] = CHOSEN.ample_writing
        return regressors(questioned, self.reference)


def _spelling(label: str) -> list[str]:
    """A shelfmark that was pasted may have other spaces, or otherwise composed accents, than one that was typed."""
    return unicodedata.normalize("NFC", label).split()


def setting_between(label: str | None, others: set[str | None], stated: Setting) -> Setting:
    """What the user stated, or else what the labels say: a page is in the same manuscript as those of its label."""
    if stated != "unknown" or label is None:
        return stated
    is_among_them = _spelling(label) in (_spelling(other) for other in others if other)
    return "same" if is_among_them else "unknown" if None in others or not others else "other"
