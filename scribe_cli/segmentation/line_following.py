"""Find the spine of a line that a layout gives.

It is sought in the ink and not in the reader's maps, so that a line too faint for the reader is still cut.
"""

import cv2
import numpy as np

from ..formats.layout import LayoutLine
from .ink import shrink, stroke_cover
from .sheet import InkSheet
from .spines import smooth_curve

_LETTER_HEIGHT = 4.6  # pixels, in the small copy on which lines are followed. Single strokes are lost at that size.
_BAND_BELOW = 0.5  # letter heights below a baseline, within which its letters are sought
_BAND_ABOVE = 1.4  # letter heights above it, likewise
_ROWS_BESIDE_BASELINE = 3  # of the small copy, on each side, whose ink shows on which side the letters are
_HANGING_RATIO = 1.5  # the letters hang if there is so many times more ink just below the baselines as just above

# A row of letters is brought out by a difference of Gaussians. These are their deviations, in letter heights.
_BLUR_ALONG = 2.1  # bridges the spaces between words
_NARROW_BLUR_ACROSS = 0.43  # matches the band of the letters
_WIDE_BLUR_ACROSS = 1.2  # takes in the blank on either side of it

_FAINTEST_ROW = 0.003  # of full ink. A line whose contrast is nowhere above this has no writing.
_NEGLIGIBLE_CONTRAST = 1e-4  # keeps the weights of blank places above 0


def _row_contrast(ink: np.ndarray) -> np.ndarray:
    """How much more ink there is in a row of letters through each pixel than above and below that row."""
    along = cv2.GaussianBlur(ink, (0, 1), _BLUR_ALONG * _LETTER_HEIGHT, borderType=cv2.BORDER_CONSTANT)
    narrow, wide = (
        cv2.GaussianBlur(along, (1, 0), 0, sigmaY=blur * _LETTER_HEIGHT, borderType=cv2.BORDER_CONSTANT)
        for blur in (_NARROW_BLUR_ACROSS, _WIDE_BLUR_ACROSS)
    )
    return narrow - wide


class LineFollower:
    """Follows the lines of one layout through a small copy of a sheet. The lines are in the upright image's pixels."""

    def __init__(self, sheet: InkSheet, lines: list[LayoutLine]) -> None:
        cover = shrink(stroke_cover(sheet.darkness), _LETTER_HEIGHT / sheet.scaled_letter_height)
        self._sheet = sheet
        self._ink = cover.astype(np.float32) / 255
        self._scale = np.divide(cover.shape, sheet.darkness.shape)[::-1]
        self._hanging = not sheet.vertical and self._letters_hang(lines)

    def _in_copy(self, points_in_image: np.ndarray) -> np.ndarray:
        return (self._sheet.from_image(points_in_image) + 0.5) * self._scale - 0.5

    def _letters_hang(self, lines: list[LayoutLine]) -> bool:
        """Whether a layout's baselines run along the tops of the letters, as they often do for Hebrew in kraken.

        No file says so, but the ink does: it lies below such a line instead of above it.
        """
        baselines = [self._in_copy(line.baseline) for line in lines if line.baseline is not None]
        drawn = np.zeros(self._ink.shape, np.uint8)
        cv2.polylines(drawn, [np.rint(baseline).astype(np.int32) for baseline in baselines], False, (1,))
        rows, columns = np.nonzero(drawn)
        steps = np.arange(1, _ROWS_BESIDE_BASELINE + 1)[:, None]
        ink_above = self._ink[(rows - steps).clip(0, len(drawn) - 1), columns].sum()
        ink_below = self._ink[(rows + steps).clip(0, len(drawn) - 1), columns].sum()
        return bool(ink_below > _HANGING_RATIO * ink_above)

    def _search_area(self, line: LayoutLine) -> np.ndarray:
        """The polygon of the copy in which a line's letters are sought.

        A layout's outline may be loose, so a band along the baseline is preferred.
        """
        if line.baseline is None:
            return self._in_copy(line.outline)
        below, above = (_BAND_ABOVE, _BAND_BELOW) if self._hanging else (_BAND_BELOW, _BAND_ABOVE)
        baseline = self._in_copy(line.baseline)
        return np.vstack([baseline + (0, below * _LETTER_HEIGHT), baseline[::-1] - (0, above * _LETTER_HEIGHT)])

    def follow(self, line: LayoutLine) -> np.ndarray | None:
        """The points of a line's spine on the sheet, or None if there is no ink along the line."""
        area = self._search_area(line)
        left, top, width, height = cv2.boundingRect(np.rint(area).clip(0, self._ink.shape[::-1]).astype(np.int32))
        window = self._ink[top : top + height, left : left + width]
        if min(window.shape) < 2:
            return None
        inside = cv2.fillPoly(np.zeros_like(window), [np.rint(area - (left, top)).astype(np.int32)], (1,))
        contrast = _row_contrast(window * inside)
        if contrast.max() < _FAINTEST_ROW:
            return None
        columns = window.shape[1]
        crest = np.c_[np.linspace(-0.5, columns - 0.5, columns), contrast.argmax(0)]
        weights = contrast.max(0).clip(_NEGLIGIBLE_CONTRAST).astype(float) ** 2
        curve = smooth_curve(crest, weights, _LETTER_HEIGHT)
        return (curve + (left, top) + 0.5) / self._scale - 0.5
