"""Lines straightened into strips, at one letter height and one ink strength."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Straightening

HEIGHT = 4 * CROP_LETTER_HEIGHT
_LONGEST = 32_000  # OpenCV's limit
FULL_INK = 200
"""The value in a strip of a well-inked stroke. Darker ink still has room above it."""


@dataclass(frozen=True, eq=False)
class Strip:
    """Pixel (u, v) of `ink` lies at `centres[u] + (v - HEIGHT / 2) * down` on the page.

    `tone` is the table that took the page's darkness to the strip's, and `drawn` says how to make it again.
    """

    ink: np.ndarray
    centres: np.ndarray
    down: np.ndarray
    tone: np.ndarray
    fine: np.ndarray | None = None
    drawn: Straightening | None = None

    def finer(self, dark: np.ndarray) -> "Strip":
        """With a `fine` copy at twice the resolution, for scripts whose strokes are thin for their height."""
        centres = cv2.resize(self.centres.T, (2 * len(self.centres), 2)).T
        ink = _remap(dark, centres - self.down / 4, self.down / 2, 2 * HEIGHT)
        return replace(self, fine=cv2.LUT(ink, self.tone))

    def on_page(self, u: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        depth = v.astype(np.float32) - HEIGHT / 2
        return self.centres[:, 0][u] + depth * self.down[0], self.centres[:, 1][u] + depth * self.down[1]


def _remap(dark: np.ndarray, centres: np.ndarray, down: np.ndarray, rows: int) -> np.ndarray:
    depth = np.arange(rows, dtype=np.float32)[:, None] - rows / 2
    x, y = (centres[:, axis] + depth * down[axis] for axis in (0, 1))
    # OpenCV cannot sample an image as wide as a sheet of many columns, so it is given only the line's part.
    left, top = (int(np.clip(each.min(), 0, side - 1)) for each, side in zip((x, y), dark.shape[::-1], strict=True))
    part = dark[top : max(int(y.max()), top) + 2, left : max(int(x.max()), left) + 2][:_LONGEST, :_LONGEST]
    return cv2.remap(part, x - left, y - top, cv2.INTER_LINEAR)


def _sample(dark: np.ndarray, spine: np.ndarray, along: float, across: float, rows: int) -> Strip:
    run = spine[-1] - spine[0]
    length = max(float(np.hypot(*run)), 1e-6)
    xs = spine[0, 0] + np.arange(np.clip(length / along, 4, _LONGEST // 2 - 1)) * along * run[0] / length
    centres = np.array([xs, np.interp(xs, spine[:, 0], spine[:, 1])], np.float32).T
    down = (np.array([-run[1], run[0]]) / length * across).astype(np.float32)
    return Strip(_remap(dark, centres, down, rows), centres, down, np.arange(256, dtype=np.uint8))


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return float(np.interp(weights.sum() / 2, middles, values[order]))


def smoothing(letter_heights: list[float]) -> float:
    """The blur, in pixels, that keeps thin strokes from falling between the samples of large writing."""
    step = min(letter_heights) / CROP_LETTER_HEIGHT
    return 0.3 * step if step > 1.6 else 0.0


def _untoned(dark: np.ndarray, spines: list[np.ndarray], letter_heights: list[float], blur: float) -> list[Strip]:
    if blur:
        dark = cv2.GaussianBlur(dark, (0, 0), blur)
    return [
        _sample(dark, s, letter_height / CROP_LETTER_HEIGHT, letter_height / CROP_LETTER_HEIGHT, HEIGHT)
        for s, letter_height in zip(spines, letter_heights, strict=True)
    ]


def _toned(strip: Strip, drawn: Straightening) -> Strip:
    table = (np.arange(256) - drawn.ground) * FULL_INK / max(drawn.ink - drawn.ground, 1)
    tone = table.clip(0, 255).astype(np.uint8)
    return replace(strip, ink=cv2.LUT(strip.ink, tone), tone=tone, drawn=drawn)


def straighten(dark: np.ndarray, spines: list[np.ndarray], letter_heights: list[float]) -> list[Strip]:
    """A strip for each spine, with the grain of the ground at 0 and a typical stroke at FULL_INK.

    Pale lines are strengthened, but only so far, or show-through would become writing.
    """
    strips = _untoned(dark, spines, letter_heights, smoothing(letter_heights))
    band = slice((HEIGHT - CROP_LETTER_HEIGHT) // 2, (HEIGHT + CROP_LETTER_HEIGHT) // 2)
    levels, amounts = np.array([_ink_level(strip.ink[band]) for strip in strips]).T
    grounds = np.array([_ground(strip.ink[band.start - 10 : band.stop + 10 : 4, ::4]) for strip in strips])
    ground = weighted_median(grounds, amounts)
    least = max(0.55 * weighted_median(levels, amounts), ground + 16)
    return [
        _toned(strip, Straightening(spine, float(letter_height), ground, float(max(level, least))))
        for strip, spine, letter_height, level in zip(strips, spines, letter_heights, levels, strict=True)
    ]


def redraw(dark: np.ndarray, drawn: list[Straightening], blur: float) -> list[Strip]:
    """The strips that `straighten` once gave, from its record of them."""
    strips = _untoned(dark, [each.spine for each in drawn], [each.letter_height for each in drawn], blur)
    return [_toned(strip, each) for strip, each in zip(strips, drawn, strict=True)]


def _ground(band: np.ndarray) -> float:
    return float(np.sort(band, None, "stable")[int(0.3 * band.size)])


def _ink_level(band: np.ndarray) -> tuple[float, float]:
    threshold, _ = cv2.threshold(band, 0, 255, cv2.THRESH_OTSU)
    counts = np.cumsum(cv2.calcHist([band], [0], None, [256], [0, 256]).ravel()[int(threshold) + 1 :])
    if not len(counts) or not counts[-1]:
        return 0.0, 1e-6
    level = threshold + 1 + np.searchsorted(counts, 0.75 * counts[-1])
    return float(level), float(counts[-1] * level)
