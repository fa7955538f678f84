"""The cutter: a small network that reads a strip and says where its letters and spaces are.

It knows no hand and names no letter. `models/cutter.md` says what it learnt from.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..numerics import logistic
from ..shipped import onnx_session
from .strips import FULL_INK, HEIGHT

# Only the minuscule was learnt from worn, real pages, so wear alone leans the cutter towards it.
_SCRIPTS = {"square": 2.0, "minuscule": 1.0, "joined": 1.5}
_MARGIN = 16
_SURE, _SURE_SHARE = 0.97, 0.3


@dataclass(frozen=True, eq=False)
class Reading:
    """Probabilities for each column of a strip, and two coarse maps of its pixels, enlarged when asked for."""

    centre: np.ndarray
    space: np.ndarray
    writing: np.ndarray
    scripts: np.ndarray
    cells: np.ndarray

    @property
    def owned(self) -> np.ndarray:
        """Positive where ink belongs to this line, not to a neighbour or a crack."""
        return _widened(self.cells[0], len(self.centre), HEIGHT)

    @property
    def offset(self) -> np.ndarray:
        """The distance in x from each pixel to the centre of its letter."""
        return _widened(4 * self.cells[1], len(self.centre), HEIGHT)

    def owning_all(self) -> "Reading":
        return replace(self, cells=np.stack([np.zeros_like(self.cells[0]), self.cells[1]]))


def _widened(rows: np.ndarray, width: int, height: int) -> np.ndarray:
    """An output of the network at the size of the strip, without the margins that it was read with."""
    return cv2.resize(rows, (2 * _MARGIN + width + -width % 4, height))[:, _MARGIN : _MARGIN + width]


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(0))
    return odds / odds.sum(0)


def as_input(ink: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(ink, (5, 5), 0.85)  # flaked ink and grain would otherwise split one letter in two
    padded = cv2.copyMakeBorder(smooth, 0, 0, _MARGIN, _MARGIN + -ink.shape[1] % 4, cv2.BORDER_CONSTANT)
    return padded[None, None] * np.float32(1 / FULL_INK)


def read_strip(ink: np.ndarray) -> Reading:
    marks, cells = onnx_session("cutter").run(None, {"ink": as_input(ink)})
    marks = _widened(marks[0], ink.shape[1], marks.shape[1])
    _, centre, space = _softmax(marks[:3])
    writing = logistic(marks[3])
    scripts = _softmax(marks[4:]) @ (writing * (1 - space))
    return Reading(centre, space, writing, scripts, cells[0].reshape(2, -1, cells.shape[2]))


def holds_writing(readings: list[Reading]) -> bool:
    """Grain and stains yield letters too, but the cutter is sure of few of them."""
    sure, letters = np.sum([(each.centre @ (each.writing > _SURE), each.centre.sum()) for each in readings], axis=0)
    return bool(sure > _SURE_SHARE * letters)


def _votes(readings: list[Reading]) -> np.ndarray:
    return np.sum([reading.scripts for reading in readings], axis=0) * list(_SCRIPTS.values()) + 1e-6


def likeliest_script(readings: list[Reading]) -> str:
    return list(_SCRIPTS)[_votes(readings).argmax()]


def share_joined(readings: list[Reading]) -> float:
    """From 0 to 1: how far writing that runs from right to left is joined, like Arabic, and not square, like Hebrew."""
    square, _, joined = _votes(readings)
    return float(joined / (square + joined))
