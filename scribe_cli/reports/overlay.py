"""The picture for checking a segmentation: the page with its cuts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..page import Box, Direction, Line, Page, Word

_BLUE, _ORANGE, _GREEN, _GREY = (0, 90, 181), (213, 80, 0), (0, 120, 70), (90, 90, 90)
_PURPLE, _RED = (130, 30, 160), (200, 0, 0)
_HALO: dict[str, Any] = {"stroke_width": 2, "stroke_fill": "white"}

# Sizes on the overlay, in its own pixels.
_LONGEST_SIDE = 3500
_LEGIBLE_LETTER_HEIGHT = 26
_LEAST_LETTER_HEIGHT_FOR_TYPE = 14
_SMALLEST_TYPE = 10
_GAP_BEFORE_A_LINE = 5
_LIFTED_BLACK = 70
"""Of 255. The page is paled until its black is this grey, so that the marks show on its ink."""


class _Overlay:
    """A paled copy of a page with a margin round it, and the means to mark places given in the image's pixels."""

    def __init__(self, image: np.ndarray, page: Page) -> None:
        self._scale = min(max(1, _LEGIBLE_LETTER_HEIGHT / page.letter_height), _LONGEST_SIDE / max(page.size))
        letter_height = max(page.letter_height * self._scale, _LEAST_LETTER_HEIGHT_FOR_TYPE)
        self._margin = margin = int(2 * letter_height)
        size = [max(1, round(side * self._scale)) for side in page.size]
        scaled = Image.fromarray(image).resize(size, reducing_gap=2)
        paled = scaled.point(lambda value: _LIFTED_BLACK + value * (255 - _LIFTED_BLACK) // 255)
        self.picture = Image.new("RGB", (paled.width + 2 * margin, paled.height + 2 * margin), "white")
        self.picture.paste(paled, (margin, margin))
        self._pen = ImageDraw.Draw(self.picture)
        self.large_type = ImageFont.load_default(max(_SMALLEST_TYPE, 0.8 * letter_height))
        self.small_type = ImageFont.load_default(max(_SMALLEST_TYPE, 0.45 * letter_height))

    def _placed(self, coordinates: Iterable[float]) -> list[float]:
        return [self._margin + coordinate * self._scale for coordinate in coordinates]

    def draw_rulers(self, size: tuple[int, int]) -> None:
        """The image's own pixels along the top and the left, for reading off a --region."""
        margin, pen = self._margin, self._pen
        font = ImageFont.load_default(max(_SMALLEST_TYPE, 0.26 * margin))
        round_numbers = (number for power in range(1, 8) for number in (10**power, 5 * 10**power))
        step = next(number for number in round_numbers if number * self._scale > 1.3 * margin)
        for is_left, length in enumerate(size):
            for value in range(0, length, step // 5):
                (along,) = self._placed([value])
                is_numbered = value % step == 0
                tip = margin - margin * (0.2 if is_numbered else 0.08)
                pen.line([tip, along, margin, along] if is_left else [along, tip, along, margin], _GREY)
                if is_numbered and is_left:
                    pen.text((0.76 * margin, along), str(value), _GREY, font, "rm")
                elif is_numbered:
                    pen.text((along, 0.76 * margin), str(value), _GREY, font, "mb")

    def draw_word(self, word: Word) -> None:
        for character in word.characters:
            self._pen.rectangle(self._placed(character.box), outline=(_BLUE, _ORANGE)[character.number % 2])
        left, _, right, foot = self._placed(word.box)
        self._pen.line([left, foot + 2, right, foot + 2], _GREEN, 2)
        middle = (left + right) / 2, foot + 3
        self._pen.text(middle, str(word.number), _GREEN, self.small_type, "ma", stroke_width=1, stroke_fill="white")

    def number_line(self, line: Line, direction: Direction) -> None:
        """Write its number just before its first word, wherever that is once the line is turned."""
        left, top, right, foot = line.words[0].box
        middle_x, middle_y, gap = (left + right) / 2, (top + foot) / 2, _GAP_BEFORE_A_LINE
        # The four sides run anticlockwise from the left, each with the anchor of a text that ends there.
        sides = [
            ((left - gap, middle_y), "rm"),
            ((middle_x, foot + gap), "mt"),
            ((right + gap, middle_y), "lm"),
            ((middle_x, top - gap), "mb"),
        ]
        side_when_upright = {"ltr": 0, "rtl": 2}.get(line.direction or direction, 3)
        place, anchor = sides[(side_when_upright + round(line.turn / 90)) % 4]
        x, y = self._placed(place)
        self._pen.text((x, y), str(line.number), "black", self.large_type, anchor, **_HALO)

    def draw_frame(self, box: Box, label: str, colour: tuple[int, int, int], font: Any, width: int) -> None:
        left, top, right, foot = self._placed(box)
        self._pen.rectangle([left, top, right, foot], outline=colour, width=width)
        self._pen.text((left, top), label, colour, font, "lb", **_HALO)


def overlay(image: np.ndarray, page: Page) -> Image.Image:
    """Characters boxed in two colours by turns, words underlined and numbered, lines numbered where they begin.

    Additions are boxed with their zone and number, and what was not read is boxed in red.
    """
    drawing = _Overlay(image, page)
    drawing.draw_rulers(page.size)
    for line in page.lines:
        for word in line.words:
            drawing.draw_word(word)
        drawing.number_line(line, page.script.direction)
    for addition in page.additions:
        drawing.draw_frame(addition.box, f"{addition.zone} {addition.number}", _PURPLE, drawing.small_type, width=2)
    if page.coverage:
        for unread in page.coverage.unread:
            drawing.draw_frame(unread, "not read", _RED, drawing.large_type, width=3)
    return drawing.picture
