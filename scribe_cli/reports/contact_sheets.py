"""A contact sheet of each letter, for checking its crops. Under each crop stand its page, line and word."""

import math
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..descriptors.canvas import letterbox

_MOST_ON_A_SHEET = 200
_CELLS_ACROSS = 16

# Sizes are in pixels.
_CELL_WIDTH, _CELL_HEIGHT = 76, 88
_INK_SIDE = 52
_TYPE_SIZE = 11
_TYPE_LINE = 13


class Crop(NamedTuple):
    """`page` is the page's name in the crop folder."""

    letter: str
    ink: np.ndarray
    page: str
    line: int
    word: int


def _sheet(crops: list[Crop], font: ImageFont.FreeTypeFont) -> Image.Image:
    """A page whose name is too long for a cell is given a number, which a key at the foot explains."""
    too_long = dict.fromkeys(crop.page for crop in crops if font.getlength(crop.page) > _CELL_WIDTH - _TYPE_SIZE / 2)
    short_name = {page: f"[{number}]" for number, page in enumerate(too_long, 1)}
    depth = math.ceil(len(crops) / _CELLS_ACROSS) * _CELL_HEIGHT
    sheet = Image.new("L", (_CELLS_ACROSS * _CELL_WIDTH, depth + (len(short_name) + 1) * _TYPE_LINE), 255)
    pen = ImageDraw.Draw(sheet)
    for number, crop in enumerate(crops):
        row, column = divmod(number, _CELLS_ACROSS)
        middle, top = column * _CELL_WIDTH + _CELL_WIDTH // 2, row * _CELL_HEIGHT + _TYPE_LINE // 2
        sheet.paste(Image.fromarray(255 - letterbox(crop.ink, _INK_SIDE, _INK_SIDE)), (middle - _INK_SIDE // 2, top))
        for place, text in enumerate((short_name.get(crop.page, crop.page), f"l. {crop.line}, w. {crop.word}")):
            pen.text((middle, top + _INK_SIDE + place * _TYPE_LINE), text, 0, font, "ma")
    for place, (page, number_shown) in enumerate(short_name.items()):
        pen.text((_TYPE_LINE, depth + (place + 0.5) * _TYPE_LINE), f"{number_shown} {page}", 0, font)
    return sheet


class ContactSheets:
    """A fair random sample of each letter, drawn as pages stream past."""

    def __init__(self) -> None:
        self._drawn: dict[str, list[tuple[float, Crop]]] = {}
        self._rng = np.random.default_rng(0)

    def add(self, crops: list[Crop]) -> None:
        """Each crop draws a lot, and those with the lowest lots are kept, in the order of reading."""
        for crop in crops:
            self._drawn.setdefault(crop.letter, []).append((self._rng.random(), crop))
        for drawn in self._drawn.values():
            highest_kept = sorted(map(itemgetter(0), drawn))[:_MOST_ON_A_SHEET][-1]
            drawn[:] = [(lot, crop) for lot, crop in drawn if lot <= highest_kept]

    def sheets(self) -> Iterator[tuple[str, Image.Image]]:
        import matplotlib

        # Pillow's own font has no Hebrew, Arabic or Greek, in which a page may be named.
        font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), _TYPE_SIZE)
        for letter, drawn in self._drawn.items():
            yield letter, _sheet([crop for _, crop in drawn], font)
