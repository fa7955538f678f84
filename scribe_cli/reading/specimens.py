"""Lines cut from a page's photograph, and the specimens that are cut from them in turn.

The photograph is only turned upright and, if it is large, reduced. Its ink is never masked or retouched.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from PIL import Image

from ..descriptors.canvas import compose
from ..descriptors.measures import body_height
from ..formats.credits import Citation
from ..page import Box, Character, Line, Page, union
from ..segmentation.view import turned_view

_LARGEST_LETTER_HEIGHT = 48
"""Pixels. A letter that is printed 4 mm high then has 300 to the inch."""
_MARGIN_IN_LETTERS = 1.2
_SLIGHT_SLOPE = 15
"""Degrees. A line that slopes less is shown as it lies."""
_JPEG_QUALITY = 88


class LinePhotograph(Struct, frozen=True):
    """The line of this `number`, as a profile stores it. `boxes` are its characters' in the picture, in their order.

    `words` has the transcription of each word, or None.
    """

    number: int
    jpeg: bytes
    boxes: list[Box]
    words: list[str | None]


def _line_photograph(line: Line, picture: Image.Image, boxes: np.ndarray) -> LinePhotograph:
    stream = io.BytesIO()
    picture.save(stream, "jpeg", quality=_JPEG_QUALITY)
    rounded = [(x1, y1, x2, y2) for x1, y1, x2, y2 in np.rint(boxes).astype(int).tolist()]
    return LinePhotograph(line.number, stream.getvalue(), rounded, [word.text for word in line.words])


def photograph_line(photograph: np.ndarray, page: Page, line: Line) -> LinePhotograph:
    """One line from its page's `photograph`, which is rows x columns x RGB."""
    height, width = photograph.shape[:2]
    margin = _MARGIN_IN_LETTERS * page.letter_height * np.array([-1, -1, 1, 1])
    x1, y1, x2, y2 = np.add(line.box, margin).clip(0, (width, height, width, height)).astype(int).tolist()
    quarter_turn = round(line.turn / 90) * 90
    turn = quarter_turn if abs(line.turn - quarter_turn) < _SLIGHT_SLOPE else line.turn
    upright = turned_view(photograph[y1:y2, x1:x2], turn)
    boxes = upright.boxes_in_view(
        [(left - x1, top - y1, right - x1, foot - y1) for left, top, right, foot in (c.box for c in line.characters)]
    )
    picture, scale = Image.fromarray(upright.grey), min(1, _LARGEST_LETTER_HEIGHT / page.letter_height)
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale))
    return _line_photograph(line, picture.resize(size, Image.Resampling.LANCZOS), scale * np.array(boxes))


def drawn_line(line: Line) -> LinePhotograph:
    """A line drawn from its characters' ink, dark on white, for a profile that keeps no photographs."""
    ink, (left, top) = compose(line.characters)
    corners = np.array([character.origin for character in line.characters]) - (left, top)
    sizes = np.array([character.ink.shape[::-1] for character in line.characters])
    return _line_photograph(line, Image.fromarray(255 - ink), np.c_[corners, corners + sizes])


@dataclass(frozen=True, eq=False)
class Specimen:
    """The writing in one `box` of a `picture`, whose ordinary letters are `letter_height` pixels high.

    It is in the line of this number, or begins there, on the page that is cited.
    """

    picture: Image.Image
    box: Box
    letter_height: float
    right_to_left: bool
    citation: Citation | None
    line: int
    several_lines: bool = False
    counted_in: str = ""
    """What the line is numbered within, unless that is the main text: its zone, or a passage of several zones."""

    @property
    def size(self) -> tuple[float, float]:
        """The width and height of its box, in letter heights."""
        x1, y1, x2, y2 = self.box
        return (x2 - x1) / self.letter_height, (y2 - y1) / self.letter_height


@dataclass(frozen=True, eq=False)
class PicturedLine:
    """A `line` of a pictured `page`, with its `photograph`."""

    page: "PicturedPage"
    line: Line
    photograph: LinePhotograph

    @cached_property
    def _picture(self) -> Image.Image:
        return Image.open(io.BytesIO(self.photograph.jpeg), formats=["JPEG"]).convert("RGB")

    @cached_property
    def _letter_height(self) -> float:
        """The page's body height, taken from the pixels of this line's crops to those of its picture."""
        boxes = np.array(self.photograph.boxes)
        in_picture = (boxes[:, 2:] - boxes[:, :2]).sum(1)
        in_crops = np.array([sum(character.ink.shape) for character in self.line.characters])
        return max(1.0, self.page.body_height * float(np.median(in_picture / in_crops)))

    @cached_property
    def legibility(self) -> float:
        """How far its ink stands out from its ground, in grey levels. It is less for a deep, sloping line."""
        box = union(self.photograph.boxes)
        ink, ground = np.percentile(np.asarray(self._picture.crop(box).convert("L")), (5, 60))
        return float(ground - ink) / max(self.specimen().size[1], 1) ** 0.5

    def specimen(self, first: int = 0, end: int | None = None) -> Specimen:
        """The characters from `first` up to `end`, counted from 0. By default, the whole line."""
        direction = self.line.direction or self.page.page.script.direction
        box = union(self.photograph.boxes[first:end])
        return Specimen(
            self._picture,
            box,
            self._letter_height,
            direction == "rtl",
            self.page.citation,
            self.line.number,
            counted_in=self.page.counted_in,
        )

    def words(self) -> Iterator["Excerpt"]:
        first = 0
        for word, text in zip(self.line.words, self.photograph.words, strict=True):
            yield Excerpt(self, first, first + len(word.characters), word.number, text)
            first += len(word.characters)

    def characters(self) -> Iterator["Excerpt"]:
        for word in self.words():
            yield from (word._replace(first=number, end=number + 1) for number in range(word.first, word.end))


class Excerpt(NamedTuple):
    """The characters of a line from `first` up to `end`, which begin in the `word` of this number and `text`."""

    line: PicturedLine
    first: int
    end: int
    word: int
    text: str | None

    @property
    def character(self) -> Character:
        """The first of them."""
        return self.line.line.characters[self.first]

    def specimen(self) -> Specimen:
        return self.line.specimen(self.first, self.end)


@dataclass(frozen=True, eq=False)
class PicturedPage:
    """A `page` with the `photographs` of all its lines, or of some."""

    page: Page
    citation: Citation
    photographs: list[LinePhotograph]

    @staticmethod
    def of(page: Page, citation: Citation, photograph: np.ndarray) -> "PicturedPage":
        return PicturedPage(page, citation, [photograph_line(photograph, page, line) for line in page.lines])

    @cached_property
    def body_height(self) -> float:
        return body_height(self.page)

    @cached_property
    def counted_in(self) -> str:
        zone, *others = {line.zone for line in self.page.lines}
        return "passage" if others else "" if zone == "main" else zone

    @cached_property
    def lines(self) -> list[PicturedLine]:
        by_number = {photograph.number: photograph for photograph in self.photographs}
        return [
            PicturedLine(self, line, photograph)
            for line in self.page.lines
            if (photograph := by_number.get(line.number))
            and (len(photograph.words), len(photograph.boxes)) == (len(line.words), len(line.characters))
        ]

    def characters(self) -> list[Excerpt]:
        return [character for line in self.lines for character in line.characters()]
