"""The cutter: a small network that looks along a strip and says where its letters and spaces are.

It knows no hand and names no letter. `models/cutter.md` says what it learnt from.
"""

from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from ..numerics import logistic, softmax
from ..shipped import onnx_session
from .strips import FULL_INK, STRIP_HEIGHT

ScriptFamily = Literal["square", "minuscule", "joined"]
"""Writing like Hebrew, like Latin, or like Arabic."""

# The weight of each family's votes, in the network's order. Only the minuscule was learnt from worn, real pages,
# so wear alone leans the cutter towards it, and the others are given more weight.
_FAMILY_WEIGHTS: dict[ScriptFamily, float] = {"square": 2.0, "minuscule": 1.0, "joined": 1.5}
_NEGLIGIBLE_VOTE = 1e-6  # keeps the share of a blank strip defined

# The rows of the network's output for each column of a strip.
_PLACE_LOGITS = slice(0, 3)  # elsewhere in a word, at the centre of a letter, or in a space
_WRITING_LOGIT = 3
_FAMILY_LOGITS = slice(4, 7)

_OFFSET_UNIT = 4  # pixels: the unit in which the network was trained to give offsets
_STRIDE = 4  # columns. The width of the network's input must be a multiple of this.
_PADDING = 16  # blank columns at each end, so that the first and last letters are seen whole
_BLUR_WINDOW = 5  # pixels a side
_BLUR = 0.85  # pixels of deviation. Unblurred, flaked ink and grain would split one letter in two.

_SURELY_WRITING = 0.97  # the cutter's probability
_LEAST_SURE_SHARE = 0.3  # of the letters. Grain and stains yield letters too, but the cutter is sure of few of them.


@dataclass(frozen=True, eq=False)
class CutterOutput:
    """What the cutter saw in one strip.

    Attributes:
        centre: For each column, the probability that it is the centre of a letter.
        space: For each column, the probability that it lies between words.
        writing: For each column, the probability that it holds writing.
        family_votes: For each family of scripts, its probability summed over the columns that hold writing.
        coarse_ownership: `ownership` on the network's own grid. It is enlarged only when asked for, to save memory.
        coarse_offsets: `offsets`, likewise, in units of _OFFSET_UNIT.
    """

    centre: np.ndarray
    space: np.ndarray
    writing: np.ndarray
    family_votes: np.ndarray
    coarse_ownership: np.ndarray
    coarse_offsets: np.ndarray

    @property
    def width(self) -> int:
        """The number of columns in the strip."""
        return len(self.centre)

    @property
    def ownership(self) -> np.ndarray:
        """For each pixel, the log odds that ink there belongs to this line, and not to a neighbour or a crack."""
        return _enlarged(self.coarse_ownership, self.width, STRIP_HEIGHT)

    @property
    def offsets(self) -> np.ndarray:
        """For each pixel, how many columns to its right the centre of its letter is."""
        return _enlarged(_OFFSET_UNIT * self.coarse_offsets, self.width, STRIP_HEIGHT)

    def owning_all_ink(self) -> "CutterOutput":
        """The same output with even odds of ownership everywhere, at which no ink is left out."""
        return replace(self, coarse_ownership=np.zeros_like(self.coarse_ownership))


def _enlarged(coarse: np.ndarray, width: int, height: int) -> np.ndarray:
    """An output of the network with one column for each of a strip's, and without those of the padding."""
    padded_width = 2 * _PADDING + width + -width % _STRIDE
    return cv2.resize(coarse, (padded_width, height))[:, _PADDING : _PADDING + width]


def cutter_input(ink: np.ndarray) -> np.ndarray:
    """A strip's ink as the cutter takes it: 1 x 1 x STRIP_HEIGHT x padded columns of float32, with full ink at 1."""
    smooth = cv2.GaussianBlur(ink, (_BLUR_WINDOW, _BLUR_WINDOW), _BLUR)
    padded = cv2.copyMakeBorder(smooth, 0, 0, _PADDING, _PADDING + -ink.shape[1] % _STRIDE, cv2.BORDER_CONSTANT)
    return padded[None, None] * np.float32(1 / FULL_INK)


def apply_cutter(ink: np.ndarray) -> CutterOutput:
    """Show the cutter the ink of one strip."""
    (column_logits,), (pixel_maps,) = onnx_session("cutter").run(None, {"ink": cutter_input(ink)})
    column_logits = _enlarged(column_logits, width=ink.shape[1], height=len(column_logits))
    _, centre, space = softmax(column_logits[_PLACE_LOGITS], axis=0)
    writing = logistic(column_logits[_WRITING_LOGIT])
    coarse_ownership, coarse_offsets = np.split(pixel_maps, 2)
    return CutterOutput(
        centre=centre,
        space=space,
        writing=writing,
        family_votes=softmax(column_logits[_FAMILY_LOGITS], axis=0) @ (writing * (1 - space)),
        coarse_ownership=coarse_ownership,
        coarse_offsets=coarse_offsets,
    )


def holds_writing(outputs: list[CutterOutput]) -> bool:
    """Whether the cutter is sure that a fair share of the letters in some strips are writing."""
    letters = sum(output.centre.sum() for output in outputs)
    sure_letters = sum(output.centre @ (output.writing > _SURELY_WRITING) for output in outputs)
    return bool(sure_letters > _LEAST_SURE_SHARE * letters)


def _family_votes(outputs: list[CutterOutput]) -> dict[ScriptFamily, float]:
    """The weighted vote of some strips for each family of scripts."""
    totals = np.sum([output.family_votes for output in outputs], axis=0)
    weighted = totals * list(_FAMILY_WEIGHTS.values()) + _NEGLIGIBLE_VOTE
    return dict(zip(_FAMILY_WEIGHTS, weighted.tolist(), strict=True))


def likeliest_script_family(outputs: list[CutterOutput]) -> ScriptFamily:
    """The family of scripts that some strips look most like."""
    votes = _family_votes(outputs)
    return max(votes, key=lambda family: votes[family])


def share_joined(outputs: list[CutterOutput]) -> float:
    """How far, from 0 to 1, writing that runs from right to left is joined like Arabic and not square like Hebrew."""
    votes = _family_votes(outputs)
    return votes["joined"] / (votes["square"] + votes["joined"])
