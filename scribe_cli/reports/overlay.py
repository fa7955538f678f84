"""Pictures for checking a segmentation: the page with its cuts, and a contact sheet of each letter."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..descriptors.canvas import letterbox
from ..page import Direction, Line, Page

_LONGEST_SIDE = 3500
_BLUE, _ORANGE, _GREEN, _GREY = (0, 90, 181), (213, 80, 0), (0, 120, 70), (90, 90, 90)
_PURPLE, _RED = (130, 30, 160), (200, 0, 0)
_HALO: dict[str, Any] = {"stroke_width": 2, "stroke_fill": "white"}
_ON_A_SHEET, _ACROSS, _CELL = 200, 20, 48


def _rulers(pen: ImageDraw.ImageDraw, size: tuple[int, int], scale: float, margin: int) -> None:
    """The image's own pixels along the top and the left, for reading off a --region."""
    font = ImageFont.load_default(max(10, 0.26 * margin))
    step = next(n for power in range(1, 8) for n in (10**power, 5 * 10**power) if n * scale > 1.3 * margin)
    for axis, side in enumerate(size):
        for value in range(0, side, step // 5):
            at, reach = margin + value * scale, margin * (0.08 if value % step else 0.2)
            pen.line([margin - reach, at, margin, at] if axis else [at, margin - reach, at, margin], _GREY)
            if not value % step:
                spot, anchor = ((0.76 * margin, at), "rm") if axis else ((at, 0.76 * margin), "mb")
                pen.text(spot, str(value), _GREY, font, anchor)


def _before(line: Line, direction: Direction) -> tuple[np.ndarray, str]:
    """The place in the image just before a line's first word, and the anchor of a text that ends there."""
    x1, y1, x2, y2 = line.words[0].box
    sides = [(x1, (y1 + y2) / 2, "rm"), ((x1 + x2) / 2, y2, "mt"), (x2, (y1 + y2) / 2, "lm"), ((x1 + x2) / 2, y1, "mb")]
    upright_side = {"ltr": 0, "rtl": 2}.get(line.direction or direction, 3)
    x, y, anchor = sides[(upright_side + round(line.turn / 90)) % 4]
    return np.array([x, y]) + np.sign([2 * x - x1 - x2, 2 * y - y1 - y2]) * 5, anchor


def overlay(image: np.ndarray, page: Page) -> Image.Image:
    """Characters boxed in two colours by turns, words underlined and numbered, lines numbered where they begin.

    Additions are boxed with their zone and number, and what was not read is boxed in red.
    """
    scale = min(max(1, 26 / page.letter_height), _LONGEST_SIDE / max(page.size))
    letter_height = max(page.letter_height * scale, 14)
    margin = int(2 * letter_height)
    picture = Image.fromarray(image).resize([max(1, round(side * scale)) for side in page.size], reducing_gap=2)
    sheet = Image.new("RGB", (picture.width + 2 * margin, picture.height + 2 * margin), "white")
    sheet.paste(picture.point(lambda value: 70 + value * 185 // 255), (margin, margin))
    pen = ImageDraw.Draw(sheet)
    large, small = (ImageFont.load_default(max(10, share * letter_height)) for share in (0.8, 0.45))
    _rulers(pen, page.size, scale, margin)
    for line in page.lines:
        for word in line.words:
            for character in word.characters:
                pen.rectangle(
                    [margin + v * scale for v in character.box], outline=(_BLUE, _ORANGE)[character.number % 2]
                )
            x1, y1, x2, y2 = (margin + v * scale for v in word.box)
            pen.line([x1, y2 + 2, x2, y2 + 2], _GREEN, 2)
            pen.text(
                ((x1 + x2) / 2, y2 + 3), str(word.number), _GREEN, small, "ma", stroke_width=1, stroke_fill="white"
            )
        spot, anchor = _before(line, page.script.direction)
        pen.text((margin + spot * scale).tolist(), str(line.number), "black", large, anchor, **_HALO)
    for addition in page.coverage.additions if page.coverage else ():
        box = [margin + v * scale for v in addition.box]
        pen.rectangle(box, outline=_PURPLE, width=2)
        pen.text((box[0], box[1]), f"{addition.zone} {addition.number}", _PURPLE, small, "lb", **_HALO)
    for unread in page.coverage.unread if page.coverage else ():
        box = [margin + v * scale for v in unread]
        pen.rectangle(box, outline=_RED, width=3)
        pen.text((box[0], box[1]), "not read", _RED, large, "lb", **_HALO)
    return sheet


class ContactSheets:
    """A fair random sample of each letter, drawn as pages stream past."""

    def __init__(self) -> None:
        self._drawn: dict[str, list[tuple[float, np.ndarray]]] = {}
        self._rng = np.random.default_rng(0)

    def add(self, letters: list[tuple[str, np.ndarray]]) -> None:
        for letter, ink in letters:
            self._drawn.setdefault(letter, []).append((self._rng.random(), ink))
        for drawn in self._drawn.values():
            drawn[:] = sorted(drawn, key=lambda each: each[0])[:_ON_A_SHEET]

    def sheets(self) -> Iterator[tuple[str, Image.Image]]:
        for letter, drawn in self._drawn.items():
            sheet = Image.new("L", (_ACROSS * _CELL, -(-len(drawn) // _ACROSS) * _CELL), 255)
            for n, (_, ink) in enumerate(drawn):
                sheet.paste(
                    Image.fromarray(255 - letterbox(ink, _CELL - 8, _CELL - 8)),
                    (n % _ACROSS * _CELL + 4, n // _ACROSS * _CELL + 4),
                )
            yield letter, sheet
