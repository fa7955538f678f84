"""A page with its lines labelled, and the measuring that turns a drawn baseline into a middle and a height."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from scribe_cli.segmentation.ink import INK_BAND, INK_BAND_IN_LETTER_HEIGHTS, darkness_of

STORED_LETTER_HEIGHT = 16
"""Pixels to a letter's height in a stored page, unless the photograph had fewer."""

_ROWS = 96  # in the ink profile of a line
_ROWS_TO_A_MARK = 24  # a mark is a letter with its share of ascender and descender
_FURTHEST_ROW = 30  # from the middle, that can belong to a line
_MARK = 1.3  # the height of a mark, in letter heights
_LONG_LINE = 6  # letter heights. A shorter line says too little of its own height.
_OTHER_SIZE = 0.3  # as a log ratio: a line this far from its page's height was written at another size


@dataclass(frozen=True, eq=False)
class LabelledLine:
    """One line of a training page.

    `spine` is rows of x, y through the middle of the letters, which stand upright as it runs to the right.
    """

    spine: np.ndarray
    letter_height: float
    interlinear: bool = False


@dataclass(frozen=True, eq=False)
class LabelledPage:
    """A training page with its lines.

    `letter_height` and `pitch` are in pixels of `grey`. `unlabelled` marks ink that may be writing but has no line.
    `direction` is None for a script that has none to learn. `shows_up` is false for an invented one.
    """

    grey: np.ndarray
    lines: tuple[LabelledLine, ...]
    letter_height: float
    pitch: float
    direction: Literal["ltr", "rtl"] | None
    shows_up: bool = True
    unlabelled: np.ndarray | None = None


def evenly_spaced(points: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Points about `step` apart along a polyline, and the unit vector that points down from its chord."""
    reached = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    wanted = np.linspace(0, reached[-1], 2 + int(reached[-1] / step))
    chord = points[-1] - points[0]
    down = np.array([-chord[1], chord[0]]) / max(np.hypot(*chord), 1e-6)
    return np.c_[np.interp(wanted, reached, points[:, 0]), np.interp(wanted, reached, points[:, 1])], down


def _ink_profile(dark: np.ndarray, line: np.ndarray, mark: float) -> np.ndarray:
    """The squared ink in each of `_ROWS` rows that run beside `line`, which is at the middle row."""
    centres, down = evenly_spaced(line, max(1.0, mark / 12))
    depths = (np.arange(_ROWS) - _ROWS / 2)[:, None] * mark / _ROWS_TO_A_MARK
    x, y = ((centres[:, axis] + depths * down[axis]).astype(np.float32) for axis in (0, 1))
    patch = cv2.remap(dark, x, y, cv2.INTER_LINEAR).astype(np.float32)
    return np.square((patch - patch[_ROWS // 4 : -_ROWS // 4].max() / 3).clip(0)).sum(1)


def _smoothed(profile: np.ndarray, rows: float) -> np.ndarray:
    return cv2.GaussianBlur(profile[:, None], (1, 0), 0, sigmaY=rows)[:, 0]


def _band_height(profile: np.ndarray, pitch: float) -> float:
    """The letter height of the line at the middle of a profile, whose neighbours are `pitch` away. Both are in rows."""
    middle, smooth, own = _ROWS // 2, _smoothed(profile, 3), profile.copy()
    for outwards in (np.s_[middle - 1 :: -1], np.s_[middle:]):
        fade = smooth[outwards]
        valleys = np.flatnonzero((np.diff(fade) >= 0) & (fade[:-1] < 0.45 * smooth[middle - 8 : middle + 8].max()))
        own[outwards][int(min(valleys[0] + 1 if len(valleys) else _FURTHEST_ROW, pitch / 2)) :] = 0
    low, high = np.interp(INK_BAND, np.cumsum(own) / max(own.sum(), 1e-6), np.arange(_ROWS))
    return max(high - low, 1) / INK_BAND_IN_LETTER_HEIGHTS


def _measure(dark: np.ndarray, baseline: np.ndarray, mark: float, pitch: float) -> tuple[np.ndarray, float]:
    """The spine above a baseline, and the letter height along it."""
    profile = _ink_profile(dark, baseline, mark)
    crest = _smoothed(profile**0.5, 0.3 * _ROWS_TO_A_MARK) - _smoothed(profile**0.5, 0.9 * _ROWS_TO_A_MARK)
    highest, lowest = _ROWS // 2 - int(0.8 * _ROWS_TO_A_MARK), _ROWS // 2 + _ROWS_TO_A_MARK // 6
    depth = (highest + crest[highest:lowest].argmax() - _ROWS / 2) * mark / _ROWS_TO_A_MARK
    spine = baseline + depth * evenly_spaced(baseline, mark)[1]
    row = mark / _ROWS_TO_A_MARK
    return spine, _band_height(_ink_profile(dark, spine, mark), pitch / row) * row


def _typical(heights: np.ndarray, lengths: np.ndarray) -> float:
    """The mean of the heights that are near the median, each weighted by its line's length."""
    median = np.quantile(heights, 0.5, weights=lengths, method="inverted_cdf")
    return float(np.average(heights, weights=lengths * np.exp(-0.5 * (np.log(heights / median) / 0.12) ** 2)))


def measure_lines(
    grey: np.ndarray, baselines: list[np.ndarray], zones: list[str], rough_height: float
) -> tuple[tuple[LabelledLine, ...], float]:
    """Each baseline as a labelled line, and the page's letter height. `rough_height` need only be within half.

    One line measures its height poorly, so it is given the page's unless it is clearly of another size.
    """
    lengths = np.array([np.hypot(*(line[-1] - line[0])) + 1 for line in baselines])
    main = np.array([zone == "main" for zone in zones])
    letter_height, dark = rough_height, darkness_of(grey, 1.2 * rough_height)
    pitch = pitch_of_polylines(
        [line for line, zone in zip(baselines, zones, strict=True) if zone == "main"], rough_height
    )
    for _ in range(2):
        marks = _MARK * letter_height * np.where(main, 1, 0.7)
        spines, own = zip(
            *(_measure(dark, line, mark, pitch) for line, mark in zip(baselines, marks, strict=True)), strict=True
        )
        letter_height = _typical(np.array(own), lengths * np.where(main, 1, 0.01))
    own = np.clip(own, 0.4 * letter_height, 2 * letter_height)
    other_size = (lengths > _LONG_LINE * letter_height) & (np.abs(np.log(own / letter_height)) > _OTHER_SIZE)
    letter_heights = np.where(~main | other_size, own**0.7 * letter_height**0.3, letter_height)
    each = zip(spines, letter_heights.tolist(), zones, strict=True)
    return tuple(LabelledLine(spine, height, zone == "interlinear") for spine, height, zone in each), letter_height


def pitch_of_polylines(lines: list[np.ndarray], letter_height: float) -> float:
    """The usual distance from a line to the next below it."""
    middles = np.array(
        [(line[0] + line[-1]) / 2 for line in lines if np.ptp(line[:, 0]) > _LONG_LINE * letter_height]
    ).reshape(-1, 2)
    across, down = np.moveaxis(middles - middles[:, None], 2, 0)
    steps = np.where((np.abs(across) < 10 * letter_height) & (down > 0.8 * letter_height), down, np.inf).min(
        1, initial=np.inf
    )
    return float(np.median(steps[np.isfinite(steps)])) if np.isfinite(steps).any() else 4 * letter_height
