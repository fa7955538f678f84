"""Tell ink from its ground, and measure it. Images are rows x columns of uint8."""

from typing import NamedTuple

import cv2
import numpy as np

INK_BAND = (0.15, 0.85)
"""A letter height is measured from ink as the band between these quantiles of the ink's depth."""

INK_BAND_IN_LETTER_HEIGHTS = 0.66
"""The thickness of that band."""

# Telling a negative.
_THUMBNAIL_SIDE = 500  # pixels, at the most, to which the image is halved for speed
_SMALLEST_THUMBNAIL_SCALE = 1 / 8  # reduced further, a scroll of many columns would show its pale seams and no letters
_THUMBNAIL_BORDER = 4  # pixels, mirrored, so that the outermost row does not rule the medians beside it
_MEDIAN_WINDOW = 15  # pixels of the thumbnail, over which the ground is taken
_NARROW_THUMBNAIL = 130  # pixels. A narrower one may be of a single word, so its window is as wide as it is.
_NEGATIVE_RATIO = 2  # light specks must outweigh dark ones so many times, so that a doubtful page is left alone

# Darkness.
_STROKE_TO_GRAIN = 14  # the grain is smoothed out to this fraction of the widest stroke on either side of a pixel
_BRIGHT_GROUND_PERCENTILE = 90
_DARKEST_GROUND = 0.45  # of that bright ground. Against a darker one, such as a black backdrop, a ratio is only noise.
_FAINTEST_INK = 22  # darkness. Below this is the grain of the parchment.
_COVER_START = 0.5  # of the threshold of ink: the darkness at which `stroke_cover` leaves 0
_COVER_RANGE = 0.7  # of that threshold: how much more darkness brings it to 255
_RULED_LINE_SHAPE = 14  # times wider than high. No word is so flat.

# The blots that may be letters.
_LARGE_CROP = 250  # pixels, on the shorter side
_STROKES_ALONG_LARGE_CROP = 40  # its longer side, in widths of the widest stroke
_STROKES_ACROSS_SMALL_CROP = 2.5  # the shorter side of a smaller crop, likewise
_LEAST_BLOT_HEIGHT = 4  # pixels. A lower blot is a speck.
_LEAST_BLOT_AREA = 8  # pixels. So is a smaller one.
_FLATTEST_BLOT = 12  # times wider than high. A flatter blot is a ruled line.
_THINNEST_BLOT = 8  # times higher than wide. A thinner blot is an edge or a crack.
_HEAVIEST_BLOT_QUANTILE = 0.92  # of the areas. No blot weighs more, or one picture would outweigh many letters.


class Blots(NamedTuple):
    """The connected areas of a mask.

    `labels` gives each pixel the number of its blot. The other arrays have an entry for each number, in pixels.
    Number 0 is the background.
    """

    labels: np.ndarray
    left: np.ndarray
    top: np.ndarray
    width: np.ndarray
    height: np.ndarray
    area: np.ndarray
    centroids: np.ndarray

    def window(self, number: int) -> tuple[slice, slice]:
        """The rows and the columns of the box round one blot."""
        left, top = int(self.left[number]), int(self.top[number])
        return slice(top, top + int(self.height[number])), slice(left, left + int(self.width[number]))


def find_blots(mask: np.ndarray) -> Blots:
    """The connected areas of a mask of bool or uint8. Pixels that touch at a corner are connected."""
    _, labels, stats, centroids = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    left, top, width, height, area = stats.T
    return Blots(labels, left, top, width, height, area, centroids)


def shrink(image: np.ndarray, factor: float) -> np.ndarray:
    """An image scaled by `factor`, which may also enlarge it.

    Whole halvings come first, by area, because OpenCV does them far faster than other reductions.
    """
    width = max(1, round(image.shape[1] * factor))
    height = max(1, round(image.shape[0] * factor))
    while image.shape[1] >= 2 * width and image.shape[0] >= 2 * height:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def dark_on_light(grey: np.ndarray) -> np.ndarray:
    """The image, inverted if it is a negative.

    Ink covers less of a page than ground does, so the local median is the ground, and the pixels that lie far from
    it are ink. The image is a negative if those are mostly lighter.
    """
    halvings = max(0, np.ceil(np.log2(max(grey.shape) / _THUMBNAIL_SIDE)))
    thumbnail = shrink(grey, max(float(0.5**halvings), _SMALLEST_THUMBNAIL_SCALE))
    border = _THUMBNAIL_BORDER
    thumbnail = cv2.copyMakeBorder(thumbnail, border, border, border, border, cv2.BORDER_REFLECT)
    shorter_side = min(thumbnail.shape)
    window = _MEDIAN_WINDOW if shorter_side > _NARROW_THUMBNAIL else odd_size(shorter_side)
    above_ground = thumbnail.astype(np.float32) - cv2.medianBlur(thumbnail, window)
    lighter = np.square(above_ground.clip(0)).sum()
    darker = np.square(above_ground.clip(None, 0)).sum()
    return 255 - grey if lighter > _NEGATIVE_RATIO * darker else grey


def odd_size(pixels: float) -> int:
    """An odd number within 1 of `pixels`, so that a window of that size has a middle."""
    return int(pixels) // 2 * 2 + 1


def darkness_of(grey: np.ndarray, widest_stroke: float) -> np.ndarray:
    """How much darker each pixel is than its ground, from 0 for the ground itself to 255 for black.

    The ground is what remains when everything narrower than `widest_stroke` pixels is closed over. So stains,
    backdrops and large holes count as ground.
    """
    window = odd_size(widest_stroke) + 2
    grain = max(3, int(widest_stroke / _STROKE_TO_GRAIN) * 2 + 1)
    closed = cv2.morphologyEx(cv2.blur(grey, (grain, grain)), cv2.MORPH_CLOSE, np.ones((window, window), np.uint8))
    ground = cv2.min(closed, cv2.blur(closed, (window, window)))
    darkest_ground = _DARKEST_GROUND * np.percentile(ground[::8, ::8], _BRIGHT_GROUND_PERCENTILE)
    divisor = cv2.max(ground, np.full_like(ground, darkest_ground))
    return cv2.divide(cv2.subtract(ground, grey), divisor, scale=255)


def ink_threshold(darkness: np.ndarray) -> float:
    """The darkness above which a pixel is ink, by Otsu's method on every second row."""
    threshold, _ = cv2.threshold(darkness[::2], 0, 255, cv2.THRESH_OTSU)
    return max(threshold, _FAINTEST_INK)


def without_ruled_lines(darkness: np.ndarray) -> np.ndarray:
    """The darkness less any free-standing ruled line, such as the border of a form."""
    # Half of the threshold keeps a faint line in one piece.
    blots = find_blots(darkness > ink_threshold(darkness) / 2)
    is_ruled = blots.width > _RULED_LINE_SHAPE * blots.height
    is_ruled[0] = False
    return darkness * ~is_ruled[blots.labels.astype(int)]


def stroke_cover(darkness: np.ndarray) -> np.ndarray:
    """How fully a stroke covers each pixel, from 0 to 255. Pale and black writing count alike."""
    table = np.clip((np.arange(256) / ink_threshold(darkness) - _COVER_START) / _COVER_RANGE, 0, 1) * 255
    return cv2.LUT(darkness, table.astype(np.uint8))


def usual_blot_height(crop: np.ndarray) -> float | None:
    """The median height, in pixels, of the blots in a grey crop that may be letters. None if there are none."""
    if min(crop.shape) > _LARGE_CROP:
        widest_stroke = max(crop.shape) / _STROKES_ALONG_LARGE_CROP
    else:
        widest_stroke = min(crop.shape) / _STROKES_ACROSS_SMALL_CROP
    darkness = darkness_of(crop, widest_stroke)
    blots = find_blots(darkness > ink_threshold(darkness))
    like_a_letter = (
        (blots.height >= _LEAST_BLOT_HEIGHT)
        & (blots.area >= _LEAST_BLOT_AREA)
        & (blots.width < _FLATTEST_BLOT * blots.height)
        & (blots.height < _THINNEST_BLOT * blots.width)
    )
    like_a_letter[0] = False
    if not like_a_letter.any():
        return None
    areas = blots.area[like_a_letter]
    weights = np.minimum(areas, np.quantile(areas, _HEAVIEST_BLOT_QUANTILE, method="higher"))
    # This median is always the height of one of the blots. `averages.weighted_median` interpolates between two,
    # which among the few blots of a word gives other heights, and so other cuts.
    return float(np.quantile(blots.height[like_a_letter], 0.5, weights=weights, method="inverted_cdf"))
