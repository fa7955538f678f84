"""The cutter: a small network that reads a strip and says where its letters and spaces are.

It knows no hand and names no letter. `models/cutter.md` says what it learnt from.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..shipped import onnx_session
from .strips import FULL_INK, HEIGHT

# Only the minuscule was learnt from worn, real pages, so wear alone leans the cutter towards it.
_SCRIPTS = {"square": 2.0, "minuscule": 1.0, "joined": 1.5}
_MARGIN = 16
_LETTER_MASS = 4  # what one letter's `centre` sums to


@dataclass(frozen=True, eq=False)
class Reading:
    """Probabilities for each column of a strip, and two maps of its pixels.

    `owned` is positive where ink belongs to this line, not to a neighbour or a crack.
    `offset` is the distance in x from a pixel to the centre of its letter.
    """

    centre: np.ndarray
    space: np.ndarray
    writing: np.ndarray
    scripts: np.ndarray
    owned: np.ndarray
    offset: np.ndarray


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(0))
    return odds / odds.sum(0)


def as_input(ink: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(ink, (5, 5), 0.85)  # flaked ink and grain would otherwise split one letter in two
    padded = cv2.copyMakeBorder(smooth, 0, 0, _MARGIN, _MARGIN + -ink.shape[1] % 4, cv2.BORDER_CONSTANT)
    return padded[None, None] * np.float32(1 / FULL_INK)


def read_strip(ink: np.ndarray) -> Reading:
    width, padded = ink.shape[1], as_input(ink)
    marks, cells = onnx_session("cutter").run(None, {"ink": padded})

    def widened(rows: np.ndarray, height: int) -> np.ndarray:
        return cv2.resize(rows, (padded.shape[3], height))[:, _MARGIN : _MARGIN + width]

    marks = widened(marks[0], marks.shape[1])
    _, centre, space = _softmax(marks[:3])
    writing = 0.5 + 0.5 * np.tanh(marks[3] / 2)
    owned, offset = cells[0].reshape(2, -1, cells.shape[2])
    scripts = _softmax(marks[4:]) @ (writing * (1 - space))
    return Reading(centre, space, writing, scripts, widened(owned, HEIGHT), widened(4 * offset, HEIGHT))


def holds_writing(readings: list[Reading]) -> bool:
    """Grain and stains yield letters too, but the cutter is sure of hardly any, and never of most in a line."""
    sure, letters = np.array([(r.centre @ (r.writing > 0.97), r.centre.sum()) for r in readings]).T / _LETTER_MASS
    return bool(sure.sum() > 0.12 * letters.sum() or (sure > np.maximum(0.5 * letters, 4)).any())


def likeliest_script(readings: list[Reading]) -> str:
    votes = np.sum([reading.scripts for reading in readings], axis=0) * list(_SCRIPTS.values())
    return list(_SCRIPTS)[votes.argmax()]
