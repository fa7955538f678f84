"""An image made ready for cutting: its ink at a working size, with lines running across."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..formats.layout import LayoutLine
from . import spines
from .ink import dark_on_light, darkness, mark_height, shrink
from .spines import MARK, Spine
from .strips import body_height, weighted_median

_WORKING_MARK = 30


def no_writing() -> InputError:
    return InputError("No writing was found on this page.", "no_writing")


@dataclass(frozen=True, eq=False)
class Sheet:
    """`dark` is the image scaled by `factor` and, for vertical script, turned a quarter to the left."""

    dark: np.ndarray
    ink: np.ndarray
    mark: float
    factor: float
    turned: bool

    def from_image(self, points: np.ndarray) -> np.ndarray:
        points = (points + 0.5) * self.factor - 0.5
        return np.c_[points[:, 1], self.dark.shape[0] - 1 - points[:, 0]] if self.turned else points

    def to_image(self, points: np.ndarray) -> np.ndarray:
        points = np.c_[self.dark.shape[0] - 1 - points[:, 1], points[:, 0]] if self.turned else points
        return (points + 0.5) / self.factor - 0.5

    @property
    def _reduction(self) -> np.ndarray:
        return np.divide(self.ink.shape, self.dark.shape)[::-1]

    def trace(self) -> list[Spine]:
        return [replace(s, points=(s.points + 0.5) / self._reduction - 0.5) for s in spines.trace(self.ink)]

    def follow(self, line: LayoutLine) -> Spine | None:
        outline = self.from_image(line.outline)
        if line.baseline is not None:
            # An outline may be loose or missing; the letters stand just above the baseline.
            base = self.from_image(line.baseline)
            outline = np.vstack([base + (0, 0.4 * self.mark), base[::-1] - (0, 1.1 * self.mark)])
        points = spines.follow(self.ink, (outline + 0.5) * self._reduction - 0.5)
        return None if points is None else Spine((points + 0.5) / self._reduction - 0.5, line.block, line.zone)

    def bodies(self, lines: list[Spine]) -> tuple[float, list[float]]:
        """The height of the letter body on the page as a whole, and in each line."""
        alone = len(lines) == 1 and self.ink.shape[0] <= 8 * MARK
        heights, amounts = np.array([body_height(self.dark, s.points, self.mark, alone) for s in lines]).T
        if not amounts.any():
            raise no_writing()
        amounts = np.sqrt(amounts)
        near = np.exp(-0.5 * (np.log(heights / weighted_median(heights, amounts)) / 0.12) ** 2) + 1e-9
        return float(np.average(heights, weights=amounts * near)), heights.tolist()


def prepare(grey: np.ndarray, vertical: bool | None) -> Sheet:
    """`vertical` says whether the lines run downwards; None finds out."""
    grey = dark_on_light(grey)
    mark = mark_height(grey)
    if mark is None:
        raise no_writing()
    factor = _WORKING_MARK / mark if mark > 1.5 * _WORKING_MARK else 1.0
    if factor < 1:
        grey, mark = shrink(grey, factor), mark * factor
    dark = darkness(grey, 0.8 * mark)
    ink = spines.reduced_ink(dark, mark)
    turned = spines.runs_downwards(ink) if vertical is None else vertical
    if turned:
        dark, ink = (np.ascontiguousarray(np.rot90(image)) for image in (dark, ink))
    return Sheet(dark, ink, mark, factor, turned)
