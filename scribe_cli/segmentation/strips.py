"""Straighten lines into strips, which all have one letter height and one strength of ink.

A point on the sheet is (x, y). A pixel of a strip is (column, row).
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Straightening
from .averages import weighted_median

STRIP_HEIGHT = 4 * CROP_LETTER_HEIGHT
"""The rows of a strip. The spine runs along the middle, which leaves room for ascenders and descenders."""

FULL_INK = 200
"""The value in a strip of a well-inked stroke. Darker ink still has room above it."""

_OPENCV_LONGEST_SIDE = 32_000  # pixels: about the most that OpenCV can resample
_MOST_COLUMNS = _OPENCV_LONGEST_SIDE // 2 - 1  # so that a strip's fine copy is within that limit too
_FEWEST_COLUMNS = 4  # the width of one step of the cutter
_NEGLIGIBLE = 1e-6  # stands in for a length or a weight of 0

_COARSE_SAMPLING = 1.6  # the sheet's pixels to one of a strip's, above which thin strokes could fall between samples
_BLUR_PER_STEP = 0.3  # the deviation of the blur that prevents that, in steps between samples

_LETTER_ROWS = slice((STRIP_HEIGHT - CROP_LETTER_HEIGHT) // 2, (STRIP_HEIGHT + CROP_LETTER_HEIGHT) // 2)
_GROUND_ROWS = slice(
    STRIP_HEIGHT // 2 - CROP_LETTER_HEIGHT, STRIP_HEIGHT // 2 + CROP_LETTER_HEIGHT
)  # half a letter more each way
_GROUND_SAMPLING = 4  # pixels between the samples of the ground, for speed
_GROUND_QUANTILE = 0.3  # of their darkness. It is under the median since some of them are ink.
_STROKE_QUANTILE = 0.75  # of the darkness of the ink. It is over the median since the edges of strokes are pale.
_PALEST_LINE = 0.55  # of the page's ink. A paler line is strengthened no further, or show-through would become writing.
_LEAST_CONTRAST = 16  # darkness above the ground. Nor is a fainter one, or grain would become writing.


@dataclass(frozen=True, eq=False)
class Strip:
    """One line, drawn out straight.

    Attributes:
        ink: HEIGHT x columns of uint8, with the ground at 0 and a well-inked stroke at FULL_INK.
        centres: For each column, the point on the sheet where it crosses the spine.
        down: The step in x and y on the sheet from one row to the next.
        straightening: The record from which the strip can be drawn again, in the sheet's pixels.
        fine_ink: As `ink` at twice the resolution. Only the strips of a joined script have it.
    """

    ink: np.ndarray
    centres: np.ndarray
    down: np.ndarray
    straightening: Straightening
    fine_ink: np.ndarray | None = None

    def with_fine_ink(self, darkness: np.ndarray) -> "Strip":
        """The strip with its `fine_ink`, sampled from the darkness of its sheet."""
        centres = cv2.resize(self.centres.T, (2 * len(self.centres), 2)).T
        # The two fine rows within a row lie a quarter of a step above and below its centre.
        fine_darkness = _resample(darkness, centres - self.down / 4, self.down / 2, 2 * STRIP_HEIGHT)
        return replace(self, fine_ink=_toned(fine_darkness, self.straightening))

    def on_sheet(self, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The x and the y on the sheet of some pixels of `ink`."""
        centre_xs, centre_ys = self.centres.T
        down_x, down_y = self.down
        below_spine = rows.astype(np.float32) - STRIP_HEIGHT / 2
        return centre_xs[columns] + below_spine * down_x, centre_ys[columns] + below_spine * down_y


class _RawStrip(NamedTuple):
    """A strip that still has the darkness of the sheet. `centres` and `down` are as in `Strip`."""

    darkness: np.ndarray
    centres: np.ndarray
    down: np.ndarray


def straighten(darkness: np.ndarray, curves: list[np.ndarray], letter_heights: list[float]) -> list[Strip]:
    """A strip for each line of a sheet, from the points of its spine and its letter height in the sheet's pixels.

    All the lines share one tone for the ground. Each has its own for the ink, so that pale lines are strengthened.
    """
    raw_strips = _sample_strips(darkness, curves, letter_heights, antialiasing_blur(letter_heights))
    stroke_tones, ink_amounts = np.array([_stroke_tone_and_amount(raw.darkness) for raw in raw_strips]).T
    ground = weighted_median(np.array([_ground_tone(raw.darkness) for raw in raw_strips]), ink_amounts)
    palest = max(_PALEST_LINE * weighted_median(stroke_tones, ink_amounts), ground + _LEAST_CONTRAST)
    return [
        _finished(raw, Straightening(curve, float(letter_height), ground, ink=float(max(stroke_tone, palest))))
        for raw, curve, letter_height, stroke_tone in zip(raw_strips, curves, letter_heights, stroke_tones, strict=True)
    ]


def straighten_again(darkness: np.ndarray, records: list[Straightening], blur: float) -> list[Strip]:
    """The strips that `straighten` once gave, from its records of them."""
    curves = [record.spine for record in records]
    letter_heights = [record.letter_height for record in records]
    raw_strips = _sample_strips(darkness, curves, letter_heights, blur)
    return [_finished(raw, record) for raw, record in zip(raw_strips, records, strict=True)]


def antialiasing_blur(letter_heights: list[float]) -> float:
    """The deviation, in pixels, of the blur that keeps thin strokes of large writing from being missed."""
    step = min(letter_heights) / CROP_LETTER_HEIGHT
    return _BLUR_PER_STEP * step if step > _COARSE_SAMPLING else 0.0


def _sample_strips(
    darkness: np.ndarray, curves: list[np.ndarray], letter_heights: list[float], blur: float
) -> list[_RawStrip]:
    if blur:
        darkness = cv2.GaussianBlur(darkness, (0, 0), blur)
    return [
        _sample_strip(darkness, curve, step=letter_height / CROP_LETTER_HEIGHT)
        for curve, letter_height in zip(curves, letter_heights, strict=True)
    ]


def _sample_strip(darkness: np.ndarray, curve: np.ndarray, step: float) -> _RawStrip:
    """Sample the sheet every `step` pixels along a curve.

    Every column is at right angles to the chord of the whole curve, so a bend shifts letters and does not tilt them.
    """
    curve_xs, curve_ys = curve.T
    chord_x, chord_y = curve[-1] - curve[0]
    length = max(float(np.hypot(chord_x, chord_y)), _NEGLIGIBLE)
    columns = np.arange(np.clip(length / step, _FEWEST_COLUMNS, _MOST_COLUMNS))
    xs = curve_xs[0] + columns * step * chord_x / length
    centres = np.array([xs, np.interp(xs, curve_xs, curve_ys)], np.float32).T
    down = (np.array([-chord_y, chord_x]) / length * step).astype(np.float32)
    return _RawStrip(_resample(darkness, centres, down, STRIP_HEIGHT), centres, down)


def _resample(darkness: np.ndarray, centres: np.ndarray, down: np.ndarray, rows: int) -> np.ndarray:
    """An image of so many rows, whose column through each of `centres` runs along the vector `down`."""
    below_spine = np.arange(rows, dtype=np.float32)[:, None] - rows / 2
    xs, ys = (centres[:, axis] + below_spine * down[axis] for axis in (0, 1))
    # OpenCV cannot sample an image as wide as a scroll of many columns, so it is given only the line's window.
    height, width = darkness.shape
    left = int(np.clip(xs.min(), 0, width - 1))
    top = int(np.clip(ys.min(), 0, height - 1))
    window = darkness[top : max(int(ys.max()), top) + 2, left : max(int(xs.max()), left) + 2]
    return cv2.remap(window[:_OPENCV_LONGEST_SIDE, :_OPENCV_LONGEST_SIDE], xs - left, ys - top, cv2.INTER_LINEAR)


def _ground_tone(strip_darkness: np.ndarray) -> float:
    """The darkness of the bare ground about a line."""
    samples = strip_darkness[_GROUND_ROWS][::_GROUND_SAMPLING, ::_GROUND_SAMPLING]
    return float(np.sort(samples, axis=None, kind="stable")[int(_GROUND_QUANTILE * samples.size)])


def _stroke_tone_and_amount(strip_darkness: np.ndarray) -> tuple[float, float]:
    """The darkness of a line's well-inked strokes, and its amount of ink: that darkness times the pixels of ink."""
    letters = strip_darkness[_LETTER_ROWS]
    threshold, _ = cv2.threshold(letters, 0, 255, cv2.THRESH_OTSU)
    histogram = cv2.calcHist([letters], [0], None, [256], [0, 256]).ravel()
    cumulative_ink = np.cumsum(histogram[int(threshold) + 1 :])
    if not len(cumulative_ink) or not cumulative_ink[-1]:
        return 0.0, _NEGLIGIBLE
    inked_pixels = cumulative_ink[-1]
    tone = threshold + 1 + np.searchsorted(cumulative_ink, _STROKE_QUANTILE * inked_pixels)
    return float(tone), float(inked_pixels * tone)


def _toned(strip_darkness: np.ndarray, record: Straightening) -> np.ndarray:
    """The darkness, stretched so that the record's ground is 0 and its ink is FULL_INK."""
    table = (np.arange(256) - record.ground) * FULL_INK / max(record.ink - record.ground, 1)
    return cv2.LUT(strip_darkness, table.clip(0, 255).astype(np.uint8))


def _finished(raw: _RawStrip, record: Straightening) -> Strip:
    return Strip(_toned(raw.darkness, record), raw.centres, raw.down, record)
