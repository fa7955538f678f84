"""The photograph of a page as a report shows it: upright, as it was taken, and marked only where there is no ink."""

from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..page import Box, Page, union
from ..results import SentenceScore, WordScore, present
from ..segmentation.view import ImageView, turned_view

FOR, AGAINST = "#0b5cad", "#b3200e"
"""Darker than the charts' colours, to stand out on parchment. A broken line repeats the second for print in grey."""

_LONGEST_SIDE = 3000
"""Pixels, which is as many as a plate needs."""
_SHORTEST_SIDE_FOR_MARKS = 1400

# Lengths are in letter heights.
_MARGIN = 2.5
_BELOW_THE_LETTERS = 0.45
_FRAME_GAP = 0.15
_MARK_WIDTH = 0.13
_DASH = 0.6
_NUMBER_SIZE = 0.75
_DARKEST_SHARE = 2
"""Per cent of a picture. So much of it is taken to be the middle of strokes."""
_PALEST_INK = 0.9
"""Of the brightness of the ground."""


class TextArea(NamedTuple):
    """The part of an upright photograph that holds a page's lines, and the `frame` that it fills in that `view`."""

    picture: Image.Image
    frame: Box
    view: ImageView
    page: Page

    @property
    def scale(self) -> float:
        return self.picture.width / (self.frame[2] - self.frame[0])

    def placed(self, boxes: list[Box]) -> np.ndarray:
        """Boxes of the image, in the picture's pixels."""
        return (np.array(self.view.boxes_in_view(boxes)) - self.frame[:2] * 2) * self.scale


def text_area(page: Page, photograph: np.ndarray) -> TextArea:
    """It is white where its margin runs off the photograph."""
    view = turned_view(photograph, page.turned)
    (box,) = view.boxes_in_view([union(line.box for line in page.lines)])
    x1, y1, x2, y2 = np.add(box, np.array([-1, -1, 1, 1]) * _MARGIN * page.letter_height).astype(int).tolist()
    picture = Image.new("RGB", (x2 - x1, y2 - y1), "white")
    picture.paste(Image.fromarray(view.grey[max(y1, 0) : y2, max(x1, 0) : x2]), (max(-x1, 0), max(-y1, 0)))
    scale = np.clip(max(picture.size), _SHORTEST_SIDE_FOR_MARKS, _LONGEST_SIDE) / max(picture.size)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return TextArea(picture.resize(size, Image.Resampling.LANCZOS), (x1, y1, x2, y2), view, page)


def _is_ink(picture: Image.Image, letter_height: float) -> np.ndarray:
    """Rows x columns: the strokes and their soft edges."""
    grey, side = np.asarray(picture.convert("L")), 2 * round(letter_height / 2) + 1
    ground = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)), (side, side))
    brightness = grey / np.maximum(ground, 1).astype(np.float32)
    # Half way to the ink, so that the grain of a rough skin does not count as strokes.
    outline = min((1 + np.percentile(brightness[::3, ::3], _DARKEST_SHARE)) / 2, _PALEST_INK)
    return cv2.dilate((brightness < outline).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0


def _beneath(area: TextArea, words: list[WordScore], letter_height: float) -> list[tuple[float, float]]:
    """A path that follows the foot of some words of one line or, where they run downwards, their left side."""
    x1, y1, x2, y2 = area.placed([present(each.box) for word in words for each in word.characters]).T
    gap, runs_down = _BELOW_THE_LETTERS * letter_height, np.ptp(y1) > np.ptp(x1)
    starts, ends, feet = (y1, y2, x1 - gap) if runs_down else (x1, x2, y2 + gap)
    along = np.linspace(starts.min(), ends.max(), 2 + int(np.ptp(starts) / (4 * letter_height)))
    nearest = np.abs(starts - along[:, None]).argsort(1)[:, :11]
    across = np.median(feet[nearest], 1)
    return list(zip(*((across, along) if runs_down else (along, across)), strict=True))


def _number_lines(layer: Image.Image, area: TextArea, letter_height: float) -> None:
    pen, font = ImageDraw.Draw(layer), ImageFont.load_default(max(_NUMBER_SIZE * letter_height, 10))
    for line in area.page.lines:
        ((x1, y1, x2, y2),) = area.placed([line.characters[0].box])
        gap, direction = letter_height / 2, line.direction or area.page.script.direction
        starts = {"ltr": ((x1 - gap, (y1 + y2) / 2), "rm"), "rtl": ((x2 + gap, (y1 + y2) / 2), "lm")}
        place, anchor = starts.get(direction, (((x1 + x2) / 2, y1 - gap), "mb"))
        pen.text(place, str(line.number), "black", font, anchor, stroke_width=2, stroke_fill="white")


def _round(area: TextArea, words: list[WordScore], letter_height: float) -> list[tuple[float, float]]:
    """A closed path round some words of one line."""
    boxes = area.placed([present(word.box) for word in words]) + np.array([-1, -1, 1, 1]) * _FRAME_GAP * letter_height
    corners = cv2.convexHull(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2).astype(np.float32))[:, 0].tolist()
    return [(x, y) for x, y in [*corners, corners[0]]]


def marked(area: TextArea, leanings: list[tuple[SentenceScore, int]], framed: bool = False) -> Image.Image:
    """The picture with its lines numbered. A leaning of 1 is underlined, and one of -1 with a broken line.

    Writing that was chosen from among other writing is `framed` instead, and thinly where it leans neither way.
    """
    letter_height = area.page.letter_height * area.scale
    width = max(2, round(_MARK_WIDTH * letter_height))
    layers = {side: Image.new("RGBA", area.picture.size) for side in (1, -1)}
    for sentence, side in leanings:
        for _, words in groupby(sentence.words if side or framed else [], lambda word: word.line):
            path = (_round if framed else _beneath)(area, list(words), letter_height)
            pen, thickness = ImageDraw.Draw(layers[side or 1]), width if side else max(1, width // 3)
            pen.line(path, "white", thickness + 2, "curve")
            pen.line(path, {1: FOR, -1: AGAINST, 0: "black"}[side], thickness, "curve")
    _number_lines(layers[1], area, letter_height)

    is_free = ~_is_ink(area.picture, letter_height)
    diagonals = np.add.outer(*(np.arange(side, dtype=np.int16) for side in is_free.shape))
    is_dash = diagonals // max(1, round(_DASH * letter_height)) % 2 == 0
    picture = area.picture.copy()
    for layer, where in ((layers[1], is_free), (layers[-1], is_free & is_dash)):
        picture.paste(layer, mask=Image.fromarray(np.asarray(layer.getchannel("A")) * where))
    return picture
