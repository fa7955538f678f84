"""An image made ready for cutting: its ink at a working size, with lines running across."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..errors import InputError
from ..formats.layout import LayoutLine
from . import spines
from .ink import dark_on_light, darkness, mark_height, shrink, without_rules
from .spines import Spine
from .strips import body_height, weighted_median

_WORKING_MARK = 44
_CROP_PIXELS = 300_000
_BAND = (0.4, 1.1)  # heights of a mark below and above a baseline, within which its letters stand
_HANGING = 1.5  # times more ink just below the baselines than just above them


def no_writing() -> InputError:
    return InputError("No writing was found on this page.", "no_writing")


@dataclass(frozen=True, eq=False)
class Sheet:
    """`dark` is the image scaled by `factor` and, for vertical script, turned a quarter to the left.

    `ink` and `holes`, the places where the ground is not the page's own, are at the tracing scale.
    """

    dark: np.ndarray
    ink: np.ndarray
    holes: np.ndarray
    mark: float
    factor: float
    turned: bool

    def from_image(self, points: np.ndarray) -> np.ndarray:
        points = (points + 0.5) * self.factor - 0.5
        return np.c_[points[:, 1], self.dark.shape[0] - 1 - points[:, 0]] if self.turned else points

    def to_image(self, points: np.ndarray) -> np.ndarray:
        points = np.c_[self.dark.shape[0] - 1 - points[:, 1], points[:, 0]] if self.turned else points
        return (points + 0.5) / self.factor - 0.5

    def boxes(self, extents: np.ndarray) -> np.ndarray:
        """Boxes in the image for rows of x1, y1, x2, y2, the outermost pixel centres on the sheet."""
        a, b = self.to_image(extents[:, :2]), self.to_image(extents[:, 2:])
        size = np.divide(self.dark.shape if self.turned else self.dark.shape[::-1], self.factor).astype(int)
        low = np.floor(np.minimum(a, b)).clip(0, size - 1)
        return np.hstack([low, (np.rint(np.maximum(a, b)) + 1).clip(low + 1, size)]).astype(int)

    @property
    def _reduction(self) -> np.ndarray:
        return np.divide(self.ink.shape, self.dark.shape)[::-1]

    def trace(self) -> list[Spine]:
        return [replace(s, points=(s.points + 0.5) / self._reduction - 0.5) for s in spines.trace(self.ink, self.holes)]

    def _to_tracing(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) * self._reduction - 0.5

    def letters_hang(self, lines: list[LayoutLine]) -> bool:
        """Whether a layout's baselines run along the tops of the letters, as they often do for Hebrew in kraken.

        No file says so, but the ink does: it lies below such a line instead of above it.
        """
        drawn = np.zeros(self.ink.shape, np.uint8)
        baselines = [self._to_tracing(self.from_image(line.baseline)) for line in lines if line.baseline is not None]
        cv2.polylines(drawn, [np.rint(points).astype(np.int32) for points in baselines], False, (1,))
        rows, columns = np.nonzero(drawn)
        depths = np.arange(1, spines.MARK // 2 + 1)[:, None]
        above, below = (self.ink[(rows + side * depths).clip(0, len(drawn) - 1), columns].sum() for side in (-1, 1))
        return bool(below > _HANGING * above)

    def follow(self, line: LayoutLine, hanging: bool = False) -> Spine | None:
        """The spine of a layout's line, or None if there is no ink along it."""
        outline = self.from_image(line.outline)
        if line.baseline is not None:
            # An outline may be loose or missing, so the letters are sought in a band along the baseline.
            below, above = _BAND[::-1] if hanging else _BAND
            base = self.from_image(line.baseline)
            outline = np.vstack([base + (0, below * self.mark), base[::-1] - (0, above * self.mark)])
        points = spines.follow(self.ink, self._to_tracing(outline))
        return None if points is None else Spine((points + 0.5) / self._reduction - 0.5, line.block, line.zone)

    def bodies(self, lines: list[Spine]) -> tuple[float, list[float]]:
        """The height of the letter body on the page as a whole, and in each line."""
        alone = len(lines) == 1 and spines.is_crop(self.ink)
        heights, amounts = np.array([body_height(self.dark, s.points, self.mark, alone) for s in lines]).T
        if not amounts.any():
            raise no_writing()
        amounts = np.sqrt(amounts)
        near = np.exp(-0.5 * (np.log(heights / weighted_median(heights, amounts)) / 0.12) ** 2) + 1e-9
        return float(np.average(heights, weights=amounts * near)), heights.tolist()


def prepare(grey: np.ndarray, vertical: bool | None) -> Sheet:
    """`vertical` says whether the lines run downwards; None finds out."""
    grey = dark_on_light(grey)
    sheet = _sheet(grey, bool(vertical))
    return _sheet(grey, True) if vertical is None and spines.runs_downwards(sheet.ink) else sheet


def _sheet(grey: np.ndarray, turned: bool) -> Sheet:
    if turned:
        grey = cv2.rotate(grey, cv2.ROTATE_90_COUNTERCLOCKWISE)
    mark = mark_height(grey)
    if mark is None:
        raise no_writing()
    factor = _WORKING_MARK / mark if mark > 1.4 * _WORKING_MARK else 1.0
    if factor < 1:
        grey, mark = shrink(grey, factor), mark * factor
    dark = darkness(grey, 0.8 * mark)
    if dark.size < _CROP_PIXELS:
        dark = without_rules(dark)
    ink = spines.reduced_ink(dark, mark)
    ground = cv2.dilate(cv2.resize(grey, ink.shape[::-1]), np.ones((3, 3), np.uint8))
    page = np.median(ground[ink > 0.3]) if (ink > 0.3).any() else 255
    return Sheet(dark, ink, (ground < 0.5 * page) | (ground > 1.25 * page), mark, factor, turned)
