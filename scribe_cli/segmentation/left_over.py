"""The ink that a page's lines leave over, and the marks in it that are shaped like words."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from .ink import ink_threshold, shrink
from .sheet import Sheet
from .spines import Spine, smooth_curve
from .word_crop import BAND, BAND_IN_LETTER_HEIGHTS

_LETTER_HEIGHT = 20  # pixels, at the most, to the text's letter height in the copy that is searched
# Thicknesses of bands along a line, in letter heights: the one that all its letters cross, the one that is wholly
# its own, the one that holds most of its ascenders and descenders, and the one in which a gloss on it may stand.
_CORE, _OWN, _TALL, _NEAR = 0.5, 1.1, 1.9, 4.2
_PALER = (0.45, 0.75)  # of the page's threshold of ink, since a gloss is often paler than its text
_ABOVE_GRAIN = 2.5  # times the darkness of the ground's grain. Within those limits, that is the threshold.
_GRAIN = 0.7  # the quantile of the darkness between the lines that is taken for the grain
_SPECK = 0.02  # square letter heights
_ONE_WORD = 0.45  # letter heights: the widest gap within a word
_SHORTEST, _THINNEST, _THICKEST = 0.9, 0.25, 1.8  # letter heights
_FEWEST_STROKES = 3  # across the middle of a word. An abbreviation's bar or the top of an ascender has one or two.
_LEAST_STROKES_A_LETTER_HEIGHT = 1.3
_STROKES_COUNTED_OVER = 4  # letter heights. A longer word may slope, so no more strokes are asked of one row of it.


class Marks(NamedTuple):
    """Some marks that lie side by side. `ink` is theirs alone, within `window` of the copy that is searched."""

    window: tuple[slice, slice]
    ink: np.ndarray

    @property
    def strokes(self) -> int:
        """The most strokes that any one row of pixels crosses."""
        return int(np.count_nonzero(np.diff(self.ink, prepend=False, append=False), axis=1).max()) // 2

    @property
    def middle_row(self) -> np.ndarray:
        """Rows of x, y across the window."""
        rows, columns = self.window
        xs = np.arange(columns.start, columns.stop)
        return np.c_[xs, np.full(len(xs), (rows.start + rows.stop) / 2)]


def _band(shape: tuple[int, ...], lines: list[Spine], scale: float, thickness: float) -> np.ndarray:
    drawn = np.zeros(shape, np.uint8)
    for line in lines:
        path = np.rint((line.points + 0.5) * scale * 8 - 4).astype(np.int32)
        cv2.polylines(drawn, [path], False, (1,), max(1, round(thickness * line.letter_height * scale)), shift=3)
    return drawn.view(bool)


def side_by_side(ink: np.ndarray, gap: float, shortest: float = 0) -> list[Marks]:
    """Each run of marks that lie within `gap` pixels of the next, if it is at least `shortest` pixels long."""
    closed = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, int(gap) // 2 * 2 + 1), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(closed)
    windows = {
        n: np.s_[y : y + height, x : x + width]
        for n, (x, y, width, height, _) in enumerate(stats.tolist())
        if n and width >= shortest
    }
    return [Marks(window, ink[window] & (labels[window] == n)) for n, window in windows.items()]


@dataclass(frozen=True, eq=False)
class LeftOver:
    """The page's darkness, at `scale` times the size of the level image, where letters are `letter_height` high.

    `ink` is what no line took, and `beside_text` marks the places where a gloss on a main line may stand.
    """

    dark: np.ndarray
    ink: np.ndarray
    beside_text: np.ndarray
    scale: float
    letter_height: float

    @classmethod
    def by(cls, lines: list[Spine], sheet: Sheet) -> "LeftOver":
        reduction = min(1, _LETTER_HEIGHT / (sheet.letter_height * sheet.factor))
        dark, scale = shrink(sheet.dark, reduction), reduction * sheet.factor
        letter_height, own = sheet.letter_height * scale, _band(dark.shape, lines, scale, _OWN)
        beside_text = _band(dark.shape, [line for line in lines if line.zone == "main"], scale, _NEAR)
        grain = np.quantile(np.r_[0, dark[::3, ::3][(beside_text & ~own)[::3, ::3]]], _GRAIN)
        ink = dark > np.clip(_ABOVE_GRAIN * grain, *np.multiply(_PALER, ink_threshold(dark)))
        count, blots = cv2.connectedComponents(ink.view(np.uint8))
        in_a_line = np.bincount(blots[ink & _band(dark.shape, lines, scale, _CORE)], minlength=count) > 0
        ink &= ~own
        ascending = ink & _band(dark.shape, lines, scale, _TALL)
        ink[ascending] = ~in_a_line[blots[ascending]]
        _, blots, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
        ink[ink] = stats[blots[ink], cv2.CC_STAT_AREA] >= _SPECK * letter_height**2
        return cls(dark, ink, beside_text, scale, letter_height)

    def _is_word(self, marks: Marks) -> bool:
        height, width = (side / self.letter_height for side in marks.ink.shape)
        if not _THINNEST < height < _THICKEST:
            return False
        return bool(
            marks.strokes >= max(_FEWEST_STROKES, _LEAST_STROKES_A_LETTER_HEIGHT * min(width, _STROKES_COUNTED_OVER))
        )

    def words(self) -> list[Marks]:
        return list(
            filter(
                self._is_word, side_by_side(self.ink, _ONE_WORD * self.letter_height, _SHORTEST * self.letter_height)
            )
        )

    def _height(self, depths: np.ndarray) -> float:
        """The letter height, in the level image, of ink that lies at these distances from its spine."""
        return (
            max(float(np.ptp(np.quantile(depths, BAND))) / BAND_IN_LETTER_HEIGHTS, _THINNEST * self.letter_height)
            / self.scale
        )

    def spine_of(self, marks: Marks) -> Spine:
        """In the pixels of the level image. It is interlinear if most of its ink is beside the text."""
        columns, rows = np.nonzero(marks.ink.T)
        points = np.c_[columns + marks.window[1].start, rows + marks.window[0].start].astype(float)
        curve = smooth_curve(points[::3], np.ones(len(points[::3])), self.letter_height)
        height = self._height(points[:, 1] - np.interp(points[:, 0], *curve.T))
        curve = (curve + 0.5) / self.scale - 0.5
        beside_text = self.beside_text[marks.window][marks.ink].mean() > 0.5
        return Spine(curve, height, curve[[0, -1], 0][None], zone="interlinear" if beside_text else "margin")

    def height_along(self, gloss: Spine) -> float:
        """Of the ink along a traced gloss, if that is less. The reader gives a gloss much of its text's height."""
        reach = int(_TALL * self.letter_height / 2)
        xs = np.arange(gloss.left * self.scale, gloss.right * self.scale).astype(int).clip(0, self.ink.shape[1] - 1)
        depths = np.arange(-reach, reach + 1)
        ys = np.rint(np.interp(xs / self.scale, *gloss.points.T) * self.scale + depths[:, None]).astype(int)
        inked = np.repeat(depths, self.ink[ys.clip(0, len(self.ink) - 1), xs].sum(1))
        return min(gloss.letter_height, self._height(inked)) if len(inked) > self.letter_height else gloss.letter_height
