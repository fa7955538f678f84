"""The spine of a line that a layout gives. It is sought in the ink, so that a line too faint for the reader counts."""

import cv2
import numpy as np

from ..formats.layout import LayoutLine
from .ink import shrink, stroke_cover
from .sheet import Sheet
from .spines import smooth_curve

_LETTER_HEIGHT = 4.6  # pixels to a letter's height in the copy on which lines are followed
_BAND = (0.5, 1.4)  # letter heights below and above a baseline, within which its letters stand
_HANGING = 1.5  # times more ink just below the baselines than just above them
_ALONG, _NARROW, _WIDE = 2.1, 0.43, 1.2  # letter heights: the blurs whose difference brings out a row of letters
_FAINTEST_ROW = 0.003


def _rows_contrast(ink: np.ndarray) -> np.ndarray:
    along = cv2.GaussianBlur(ink, (0, 1), _ALONG * _LETTER_HEIGHT, borderType=cv2.BORDER_CONSTANT)
    narrow, wide = (
        cv2.GaussianBlur(along, (1, 0), 0, sigmaY=depth * _LETTER_HEIGHT, borderType=cv2.BORDER_CONSTANT)
        for depth in (_NARROW, _WIDE)
    )
    return narrow - wide


class Follower:
    """Follows the `lines` of one layout on a sheet."""

    def __init__(self, sheet: Sheet, lines: list[LayoutLine]) -> None:
        ink = shrink(stroke_cover(sheet.dark), _LETTER_HEIGHT / (sheet.letter_height * sheet.factor))
        self._sheet, self._ink = sheet, ink.astype(np.float32) / 255
        self._reduction = np.divide(ink.shape, sheet.dark.shape)[::-1]
        self._hanging = not sheet.vertical and self._letters_hang(lines)

    def _reduced(self, in_image: np.ndarray) -> np.ndarray:
        return (self._sheet.from_image(in_image) + 0.5) * self._reduction - 0.5

    def _letters_hang(self, lines: list[LayoutLine]) -> bool:
        """Whether a layout's baselines run along the tops of the letters, as they often do for Hebrew in kraken.

        No file says so, but the ink does: it lies below such a line instead of above it.
        """
        drawn = np.zeros(self._ink.shape, np.uint8)
        baselines = [
            np.rint(self._reduced(line.baseline)).astype(np.int32) for line in lines if line.baseline is not None
        ]
        cv2.polylines(drawn, baselines, False, (1,))
        rows, columns = np.nonzero(drawn)
        depths = np.arange(1, 4)[:, None]
        above, below = (self._ink[(rows + side * depths).clip(0, len(drawn) - 1), columns].sum() for side in (-1, 1))
        return bool(below > _HANGING * above)

    def _where_to_look(self, line: LayoutLine) -> np.ndarray:
        """An outline may be loose or missing, so the letters are sought in a band along any baseline."""
        if line.baseline is None:
            return self._reduced(line.outline)
        below, above = _BAND[::-1] if self._hanging else _BAND
        baseline = self._reduced(line.baseline)
        return np.vstack([baseline + (0, below * _LETTER_HEIGHT), baseline[::-1] - (0, above * _LETTER_HEIGHT)])

    def spine(self, line: LayoutLine) -> np.ndarray | None:
        """Rows of x, y on the sheet, or None if there is no ink along the line."""
        outline = self._where_to_look(line)
        x, y, width, height = cv2.boundingRect(np.rint(outline).clip(0, self._ink.shape[::-1]).astype(np.int32))
        patch = self._ink[y : y + height, x : x + width]
        if min(patch.shape) < 2:
            return None
        inside = cv2.fillPoly(np.zeros_like(patch), [np.rint(outline - (x, y)).astype(np.int32)], (1,))
        contrast = _rows_contrast(patch * inside)
        if contrast.max() < _FAINTEST_ROW:
            return None
        crest = np.c_[np.linspace(-0.5, patch.shape[1] - 0.5, patch.shape[1]), contrast.argmax(0)]
        curve = smooth_curve(crest, contrast.max(0).clip(1e-4).astype(float) ** 2, _LETTER_HEIGHT)
        return (curve + (x, y) + 0.5) / self._reduction - 0.5
