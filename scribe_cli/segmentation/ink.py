"""Ink against its ground."""

import cv2
import numpy as np

_COARSEST = 1 / 8  # reduced further, a sheet of many columns would show its pale seams and no letters
_FAINTEST_INK = 22  # of 255; below this is the grain of the parchment


def shrink(image: np.ndarray, factor: float) -> np.ndarray:
    """Scale down by area. Whole halvings come first because OpenCV does them far faster."""
    size = max(1, round(image.shape[1] * factor)), max(1, round(image.shape[0] * factor))
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def _halvings(image: np.ndarray, side: int) -> float:
    return float(0.5 ** max(0, np.ceil(np.log2(max(image.shape) / side))))


def dark_on_light(grey: np.ndarray) -> np.ndarray:
    """Invert a negative. Ink is the minority, so it skews pixels away from their local median."""
    small = shrink(grey, max(_halvings(grey, 500), _COARSEST))
    small = cv2.copyMakeBorder(small, 4, 4, 4, 4, cv2.BORDER_REFLECT)
    window = 15 if min(small.shape) > 130 else min(small.shape) // 2 * 2 + 1
    excess = small.astype(np.float32) - cv2.medianBlur(small, window)
    lighter, darker = np.square(excess.clip(0)).sum(), np.square(excess.clip(None, 0)).sum()
    return 255 - grey if lighter > 2 * darker else grey


def darkness(grey: np.ndarray, reach: float) -> np.ndarray:
    """How much darker each pixel is than its ground, 0 to 255.

    The ground is what remains when marks narrower than `reach` pixels are closed over, so stains,
    backdrops and large holes count as ground.
    """
    side = int(reach) // 2 * 2 + 3
    grain = max(3, int(reach / 14) * 2 + 1)
    closed = cv2.morphologyEx(cv2.blur(grey, (grain, grain)), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    ground = cv2.min(closed, cv2.blur(closed, (side, side)))
    # On a black backdrop the ratio is only noise.
    ground_floor = 0.45 * np.percentile(ground[::8, ::8], 90)
    divisor = cv2.max(ground, np.full_like(ground, ground_floor))
    return cv2.divide(cv2.subtract(ground, grey), divisor, scale=255)


def ink_threshold(dark: np.ndarray) -> float:
    level, _ = cv2.threshold(dark[::2], 0, 255, cv2.THRESH_OTSU)
    return max(level, _FAINTEST_INK)


def without_rules(dark: np.ndarray) -> np.ndarray:
    """Erase free-standing ruled lines, such as a form's border, which would outweigh one word's ink."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats((dark > ink_threshold(dark) / 2).view(np.uint8))
    ruled = stats[:, cv2.CC_STAT_WIDTH] > 14 * stats[:, cv2.CC_STAT_HEIGHT]
    ruled[0] = False
    return dark * ~ruled[labels.astype(int)]


def stroke_cover(dark: np.ndarray) -> np.ndarray:
    """Ink from 0 to 255, flattened so that pale and black writing count alike."""
    ramp = np.clip((np.arange(256) / ink_threshold(dark) - 0.5) / 0.7, 0, 1) * 255
    return cv2.LUT(dark, ramp.astype(np.uint8))


def mark_height(grey: np.ndarray) -> float | None:
    """In a crop, the usual height in pixels of a connected mark. None if there are no marks."""
    dark = darkness(grey, max(grey.shape) / 40 if min(grey.shape) > 250 else min(grey.shape) / 2.5)
    _, _, width, height, area = cv2.connectedComponentsWithStats((dark > ink_threshold(dark)).view(np.uint8))[2][1:].T
    letterlike = (height >= 4) & (area >= 8) & (width < 12 * height) & (height < 8 * width)
    if not letterlike.any():
        return None
    # A mark counts by the ink in it, but no single picture or border may outweigh many letters.
    height, area = height[letterlike], area[letterlike]
    weights = np.minimum(area, np.quantile(area, 0.92, method="higher"))
    return float(np.quantile(height, 0.5, weights=weights, method="inverted_cdf"))
