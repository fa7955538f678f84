"""A few lines of a page, cut from its photograph and brought to one letter height, to be set beside another's."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ..choices import ReadingOptions
from ..page import Line, Page, union
from ..results import Origin
from .originals import Originals

_LINES = 4
_LETTER_HEIGHT = 30
"""Pixels, in every sample."""
_WIDTH, _HEIGHT = 28 * _LETTER_HEIGHT, 11 * _LETTER_HEIGHT
_GAP = _LETTER_HEIGHT
_MARGIN_IN_LETTERS = 0.5


class SampleLines(NamedTuple):
    """The `picture` always has the same size. Its writing begins with the page's line `first_line`."""

    picture: Image.Image
    first_line: int


def _fullest_lines(page: Page) -> list[Line]:
    """The few lines in a row, within one column, that hold the most characters."""
    runs = (
        [line for line in page.lines[top : top + _LINES] if line.block == first.block]
        for top, first in enumerate(page.lines)
    )
    return max(runs, key=lambda lines: sum(len(line.characters) for line in lines))


def sample_lines(originals: Originals, origin: Origin, reading: ReadingOptions) -> SampleLines | None:
    """None if the page is not found again, and `originals` then says why."""
    found = originals.page(origin, reading, transcribed=False)
    if found is None:
        return None
    page, lines, photograph = found.page, _fullest_lines(found.page), Image.fromarray(found.photograph())
    margin = _MARGIN_IN_LETTERS * page.letter_height * np.array([-1, -1, 1, 1])
    box = np.add(union(line.box for line in lines), margin).clip(0, photograph.size * 2).astype(int)
    cut = photograph.crop(tuple(box.tolist())).rotate(-page.turned, expand=True)
    scale = _LETTER_HEIGHT / page.letter_height
    cut = cut.resize((max(1, round(cut.width * scale)), max(1, round(cut.height * scale))), Image.Resampling.LANCZOS)
    # Lines that are too long lose their ends, and never their beginnings.
    picture = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    picture.paste(cut, (_WIDTH - cut.width if page.script.direction in ("rtl", "ttb-rl") else 0, 0))
    return SampleLines(picture, lines[0].number)


def in_a_row(samples: list[SampleLines]) -> Image.Image:
    """The samples from left to right. The row has room for two at least, so that one is not printed larger."""
    row = Image.new("RGB", (max(len(samples), 2) * (_WIDTH + _GAP) - _GAP, _HEIGHT), "white")
    for place, sample in enumerate(samples):
        row.paste(sample.picture, (place * (_WIDTH + _GAP), 0))
    return row
