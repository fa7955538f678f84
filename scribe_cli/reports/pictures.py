"""The pictures of writing that reports show: parts of the photograph, and strips of letters."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from ..page import Box, Page, union
from .plots import AGAINST, FOR

OPACITY = 0.6
"""Of the tint on a word whose vote is unanimous."""

_LONGEST_SIDE = 2000
"""Pixels, which is as many as print needs."""
_MARGIN_IN_LETTERS = 2
_GROUND_PERCENTILE = 60
_PALED_GROUND = 240
_ENLARGEMENT = 3
_FAINTEST_DIFFERENCE = 30
"""Of 255. Two forms that differ by less everywhere are drawn pale, and not stretched to full colour."""
_LONGEST_COMMON_SIDE = 1400
_GAP = 30


class Detail(NamedTuple):
    """A part of a photograph, perhaps reduced, and the `frame` that it fills in the photograph's pixels."""

    picture: Image.Image
    frame: Box


def detail_around(photograph: np.ndarray, box: Box, margin: float) -> Detail:
    height, width = photograph.shape[:2]
    widened = np.add(box, np.array([-1, -1, 1, 1]) * margin)
    x1, y1, x2, y2 = widened.clip(0, (width, height, width, height)).astype(int).tolist()
    picture = Image.fromarray(photograph[y1:y2, x1:x2])
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return Detail(picture, (x1, y1, x2, y2))


def text_area(page: Page, photograph: np.ndarray) -> Detail:
    """The part of the photograph that holds the page's lines."""
    return detail_around(photograph, union(line.box for line in page.lines), _MARGIN_IN_LETTERS * page.letter_height)


def paled(picture: Image.Image) -> Image.Image:
    """The picture in grey and lightened, so that tints are not lost on brown parchment."""
    grey = np.asarray(picture.convert("L"))
    ground = max(float(np.percentile(grey, _GROUND_PERCENTILE)), 1)
    return Image.fromarray(cv2.convertScaleAbs(grey, alpha=_PALED_GROUND / ground)).convert("RGB")


def tinted(detail: Detail, votes: list[tuple[Box, float]], even: float) -> Image.Image:
    """Words whose vote is above `even` in blue, and those below it in orange and framed, for print in grey."""
    left, top, right, _ = detail.frame
    picture = paled(detail.picture)
    scale = picture.width / (right - left)
    pen = ImageDraw.Draw(picture, "RGBA")
    for box, vote in votes:
        against = vote < even
        alpha = int(255 * OPACITY * abs(vote - even) / (even if against else 1 - even))
        pen.rectangle(
            (np.subtract(box, (left, top, left, top)) * scale).tolist(),
            fill=(*ImageColor.getrgb(AGAINST if against else FOR), alpha),
            outline="black" if against else None,
            width=2,
        )
    return picture


def _enlarged(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=_ENLARGEMENT, fy=_ENLARGEMENT, interpolation=cv2.INTER_CUBIC)


def row_of(canvases: list[np.ndarray]) -> np.ndarray:
    """Pictures of characters in a row, dark on white."""
    return _enlarged(255 - np.hstack(canvases))


def difference(own: np.ndarray, rival: np.ndarray) -> np.ndarray:
    """Dark blue where the first hand's mean picture has more ink, and light orange where the second's has."""
    # Both are given as much ink, or a broader pen would be all that shows.
    excess = _enlarged(own - rival * (own.sum() / max(rival.sum(), 1)))[..., None]
    colour = np.where(excess > 0, ImageColor.getrgb(FOR), ImageColor.getrgb(AGAINST))
    depth = np.abs(excess) / max(np.abs(excess).max(), _FAINTEST_DIFFERENCE)
    return (255 + (colour - 255) * depth).astype(np.uint8)


def side_by_side(left: Image.Image, right: Image.Image) -> Image.Image:
    """Two pictures brought to one height, with a gap between them."""
    height = min(_LONGEST_COMMON_SIDE, max(left.height, right.height))
    first, second = (
        np.asarray(picture.resize((max(1, round(picture.width * height / picture.height)), height)))
        for picture in (left, right)
    )
    return Image.fromarray(np.hstack([first, np.full((height, _GAP, 3), 255, np.uint8), second]))


def one_above_the_other(upper: Image.Image, lower: Image.Image) -> Image.Image:
    """Two pictures brought to one width, with a gap between them."""
    transposed = Image.Transpose.TRANSPOSE
    return side_by_side(upper.transpose(transposed), lower.transpose(transposed)).transpose(transposed)
