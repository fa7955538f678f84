"""The ink that a page's lines leave over, and the marks in it that are shaped like words.

Letter heights here are those of the main text.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from .ink import INK_BAND, INK_BAND_IN_LETTER_HEIGHTS, find_blots, ink_threshold, odd_size, shrink
from .sheet import InkSheet
from .spines import Spine, one_stretch, smooth_curve

_LARGEST_LETTER_HEIGHT = 20  # pixels. Larger writing is reduced to this for the search, to save time.
_SUBPIXEL_BITS = 3  # bands are drawn to an eighth of a pixel
_SAMPLING = 3  # where a sample will do, one pixel in so many is taken

# The thicknesses, in letter heights, of four bands along a line.
_CORE_BAND = 0.5  # all of its letters cross this
_OWN_BAND = 1.1  # all the ink in this is the line's own
_ASCENDER_BAND = 1.9  # this holds most of its ascenders and descenders
_GLOSS_BAND = 4.2  # a gloss on the line stands within this

# The threshold of ink is lowered, since a gloss is often paler than its text, but it must stay clear of the grain.
_GRAIN_QUANTILE = 0.7  # of the darkness between the lines
_ABOVE_GRAIN = 2.5  # times that darkness
_LOWEST_THRESHOLD = 0.45  # of the page's own threshold
_HIGHEST_THRESHOLD = 0.75  # likewise
_LARGEST_SPECK = 0.02  # square letter heights

# The shape of a word.
_WIDEST_GAP_IN_A_WORD = 0.45  # letter heights
_SHORTEST_WORD = 0.9  # letter heights. A shorter mark cannot be told from the top of a tall letter.
_THINNEST_WORD = 0.25  # letter heights. A thinner mark is a bar or a ruled line.
_THICKEST_WORD = 1.8  # letter heights. A thicker mark is a stain or an ornament.
_FEWEST_STROKES = 3  # across the middle of a word. An abbreviation's bar or the top of an ascender has one or two.
_FEWEST_STROKES_PER_LETTER_HEIGHT = 1.3  # of its width
_STROKES_COUNTED_OVER = 4  # letter heights. A longer word may slope, so no more strokes are asked of one row of it.


class Mark(NamedTuple):
    """Blots that lie side by side: their `window` (rows, columns) in the searched copy, and their `ink` within it."""

    window: tuple[slice, slice]
    ink: np.ndarray

    @property
    def strokes(self) -> int:
        """The most strokes that any one row of pixels crosses."""
        edges = np.diff(self.ink, prepend=False, append=False)
        return int(np.count_nonzero(edges, axis=1).max()) // 2

    @property
    def middle_row(self) -> np.ndarray:
        """Points across the middle of the window."""
        rows, columns = self.window
        xs = np.arange(columns.start, columns.stop)
        return np.c_[xs, np.full(len(xs), (rows.start + rows.stop) / 2)]


def group_into_marks(ink: np.ndarray, widest_gap: float, shortest: float = 0) -> list[Mark]:
    """The marks of a mask that are at least `shortest` pixels long, and have no gap wider than `widest_gap`."""
    bridged = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, odd_size(widest_gap)), np.uint8))
    blots = find_blots(bridged)
    is_long = blots.width >= shortest
    is_long[0] = False
    marks = []
    for number in np.flatnonzero(is_long).tolist():
        window = blots.window(number)
        marks.append(Mark(window, ink[window] & (blots.labels[window] == number)))
    return marks


@dataclass(frozen=True, eq=False)
class LeftOverInk:
    """A reduced copy of a sheet, in which glosses are sought.

    Attributes:
        darkness: The copy, with all its ink.
        ink: A mask of the ink that no line took.
        beside_text: A mask of the places where a gloss on a line of the main text may stand.
        scale: The copy's pixels to one of the level image's.
        letter_height: That of the main text, in the copy's pixels.
    """

    darkness: np.ndarray
    ink: np.ndarray
    beside_text: np.ndarray
    scale: float
    letter_height: float

    def word_like_marks(self) -> list[Mark]:
        """The marks that have the size of a word, and as many strokes."""
        marks = group_into_marks(
            self.ink,
            widest_gap=_WIDEST_GAP_IN_A_WORD * self.letter_height,
            shortest=_SHORTEST_WORD * self.letter_height,
        )
        return [mark for mark in marks if self._is_like_a_word(mark)]

    def _is_like_a_word(self, mark: Mark) -> bool:
        height, width = (side / self.letter_height for side in mark.ink.shape)
        if not _THINNEST_WORD < height < _THICKEST_WORD:
            return False
        strokes_for_its_width = _FEWEST_STROKES_PER_LETTER_HEIGHT * min(width, _STROKES_COUNTED_OVER)
        return bool(mark.strokes >= max(_FEWEST_STROKES, strokes_for_its_width))

    def spine_of(self, mark: Mark) -> Spine:
        """A mark's spine in the level image. It is interlinear if most of its ink is beside the text."""
        rows, columns = mark.window
        xs, ys = np.nonzero(mark.ink.T)  # transposed, so that the pixels come in order of x
        points = np.c_[xs + columns.start, ys + rows.start].astype(float)
        sample = points[::_SAMPLING]
        curve = smooth_curve(sample, np.ones(len(sample)), self.letter_height)
        below_curve = points[:, 1] - np.interp(points[:, 0], curve[:, 0], curve[:, 1])
        in_level_image = (curve + 0.5) / self.scale - 0.5
        is_beside_text = self.beside_text[mark.window][mark.ink].mean() > 0.5
        return Spine(
            points=in_level_image,
            letter_height=self._letter_height_of_ink(below_curve),
            stretch_ends=one_stretch(in_level_image),
            zone="interlinear" if is_beside_text else "margin",
        )

    def letter_height_along(self, gloss: Spine) -> float:
        """A traced gloss's letter height: that of the ink along it, if that is less than the reader's.

        The reader tends to give a gloss much of the height of its text.
        """
        height, width = self.ink.shape
        reach = int(_ASCENDER_BAND * self.letter_height / 2)
        offsets = np.arange(-reach, reach + 1)
        xs = np.arange(gloss.left * self.scale, gloss.right * self.scale).astype(int).clip(0, width - 1)
        ys = np.rint(gloss.ys_at(xs / self.scale) * self.scale + offsets[:, None]).astype(int).clip(0, height - 1)
        below_spine = np.repeat(offsets, self.ink[ys, xs].sum(1))
        if len(below_spine) <= self.letter_height:  # less ink than one thin stroke
            return gloss.letter_height
        return min(gloss.letter_height, self._letter_height_of_ink(below_spine))

    def _letter_height_of_ink(self, below_spine: np.ndarray) -> float:
        """The letter height in the level image, of ink whose pixels lie so far below their spine in the copy."""
        height = float(np.ptp(np.quantile(below_spine, INK_BAND))) / INK_BAND_IN_LETTER_HEIGHTS
        return max(height, _THINNEST_WORD * self.letter_height) / self.scale


def find_left_over_ink(lines: list[Spine], sheet: InkSheet) -> LeftOverInk:
    """The ink of a sheet that belongs to none of `lines`."""
    reduction = min(1, _LARGEST_LETTER_HEIGHT / sheet.scaled_letter_height)
    darkness = shrink(sheet.darkness, reduction)
    scale = reduction * sheet.factor
    letter_height = sheet.letter_height * scale

    def band_along(spines: list[Spine], thickness: float) -> np.ndarray:
        mask = np.zeros(darkness.shape, np.uint8)
        subpixels = 2**_SUBPIXEL_BITS
        for spine in spines:
            path = np.rint((spine.points + 0.5) * scale * subpixels - subpixels / 2).astype(np.int32)
            pixels_thick = max(1, round(thickness * spine.letter_height * scale))
            cv2.polylines(mask, [path], False, (1,), pixels_thick, shift=_SUBPIXEL_BITS)
        return mask.view(bool)

    in_a_line = band_along(lines, _OWN_BAND)
    beside_text = band_along([line for line in lines if line.zone == "main"], _GLOSS_BAND)
    ink = darkness > _gloss_threshold(darkness, between_lines=beside_text & ~in_a_line)

    # Take away the lines, and the ascenders and descenders: ink near a line, in a blot that reaches its core.
    blot_count, labels = cv2.connectedComponents(ink.view(np.uint8))
    reaches_core = np.bincount(labels[ink & band_along(lines, _CORE_BAND)], minlength=blot_count) > 0
    ink &= ~in_a_line
    near_a_line = ink & band_along(lines, _ASCENDER_BAND)
    ink[near_a_line] = ~reaches_core[labels[near_a_line]]

    # Take away the specks.
    blots = find_blots(ink)
    ink[ink] = blots.area[blots.labels[ink]] >= _LARGEST_SPECK * letter_height**2
    return LeftOverInk(darkness, ink, beside_text, scale, letter_height)


def _gloss_threshold(darkness: np.ndarray, between_lines: np.ndarray) -> float:
    """The darkness above which a pixel may be the ink of a gloss. `between_lines` masks where the grain is measured."""
    samples = darkness[::_SAMPLING, ::_SAMPLING][between_lines[::_SAMPLING, ::_SAMPLING]]
    grain = np.quantile(np.r_[0, samples], _GRAIN_QUANTILE)  # the 0 keeps it defined where there are no samples
    page_threshold = ink_threshold(darkness)
    return np.clip(_ABOVE_GRAIN * grain, _LOWEST_THRESHOLD * page_threshold, _HIGHEST_THRESHOLD * page_threshold)
