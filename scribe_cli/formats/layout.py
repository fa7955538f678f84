"""A layout, whether it came as PAGE or as ALTO: its lines in reading order, with their zones and text."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..page import Cutting, Direction, Zone

LARGEST_COORDINATE = 1e7
"""Coordinates must be smaller than this, which is far beyond any image and well within an integer of 32 bits."""

# A layout fits an image if the logs of their aspect ratios differ by at most this. Rounding the sides of a scaled image
# stays far below it.
_ASPECT_TOLERANCE = 0.02
# A baseline of no more than this share of its outline's length is taken for a slip of the mouse.
_SHORTEST_BASELINE = 0.25


@dataclass(frozen=True, eq=False)
class LayoutShape:
    """A word or a glyph, as a layout lists it.

    Attributes:
        outline: Rows of x, y.
        text: What it says.
        glyphs: A word's glyphs, if the layout goes down to them.
        ink: The sum of a glyph's crop, if scribe cut it. This tells apart two cuts that have the same box.
        passages: The names of the passages that a word was gathered into, apart from those of its whole line.
    """

    outline: np.ndarray
    text: str | None
    glyphs: tuple["LayoutShape", ...] = ()
    ink: int | None = None
    passages: tuple[str, ...] = ()

    def mapped(self, matrix: np.ndarray) -> "LayoutShape":
        """The shape with all its points moved by a 2 x 3 affine matrix."""
        glyphs = tuple(glyph.mapped(matrix) for glyph in self.glyphs)
        return replace(self, outline=mapped(self.outline, matrix), glyphs=glyphs)


@dataclass(frozen=True, eq=False)
class LayoutLine:
    """A line of writing, as a layout lists it.

    Attributes:
        outline: Rows of x, y round the line. For a line that has only a baseline, it is that baseline.
        baseline: Rows of x, y along the line.
        text: Its transcription.
        zone: Whether it is main text, between the lines, or in the margin.
        block: The number, from 1, of the region that holds it.
        words: Its words, if the layout outlines them.
        direction: The direction of its writing, if the layout states one.
        turn: The clockwise rotation, in degrees, that the layout says will set it upright.
        passages: The names by which the regions round it can be chosen, the innermost first.
    """

    outline: np.ndarray
    baseline: np.ndarray | None
    text: str | None
    zone: Zone
    block: int
    words: tuple[LayoutShape, ...]
    direction: Direction | None = None
    turn: float = 0.0
    passages: tuple[str, ...] = ()

    @property
    def all_passages(self) -> tuple[str, ...]:
        """The names of those that hold the line, or any of its words."""
        return tuple(dict.fromkeys((*self.passages, *(name for word in self.words for name in word.passages))))

    @property
    def has_glyphs(self) -> bool:
        return any(word.glyphs for word in self.words)

    def mapped(self, matrix: np.ndarray) -> "LayoutLine":
        """The line with all its points moved by a 2 x 3 affine matrix."""
        return replace(
            self,
            outline=mapped(self.outline, matrix),
            baseline=None if self.baseline is None else mapped(self.baseline, matrix),
            words=tuple(word.mapped(matrix) for word in self.words),
        )


@dataclass(frozen=True, eq=False)
class CropRecord:
    """What `crop` notes in its PAGE XML, so that the same characters can be cut again.

    Attributes:
        source: The path of the original file, from the XML's folder.
        page: The page's number in that file, from 1.
        pixels: The hash of the page's pixels, as `Page.pixels_sha256`.
        letter_height: The page's letter height, in pixels.
        joined: Whether it was cut as a joined script.
        zones: The zones whose lines the XML lists in full.
        cuttings: How its strips were drawn.
    """

    source: str
    page: int
    pixels: str
    letter_height: float
    joined: bool
    zones: tuple[Zone, ...]
    cuttings: tuple[Cutting, ...]


@dataclass(frozen=True, eq=False)
class Layout:
    """All that scribe uses of a PAGE or ALTO file.

    Attributes:
        file: That file.
        image: The path of the image, as the file gives it.
        size: The width and height of the page in the file's own units, if it gives them.
        lines: The lines, in reading order.
        left_out: How many lines the file lists that `lines` lacks, by cause.
        empty_passages: The outline of each region that holds no lines, by its name.
        crop_record: How the page was cut, if `crop` wrote the file.
    """

    file: Path
    image: str | None
    size: tuple[float, float] | None
    lines: tuple[LayoutLine, ...]
    left_out: dict[str, int] = field(default_factory=dict)
    empty_passages: dict[str, np.ndarray] = field(default_factory=dict)
    crop_record: CropRecord | None = None

    def fitted(self, width: int, height: int) -> "Layout":
        """The layout in the pixels of an image of this size, whatever unit and size it was made for."""
        x_scale, y_scale = np.divide((width, height), self.size or (width, height))
        if abs(np.log(x_scale / y_scale)) > _ASPECT_TOLERANCE:
            raise InputError(
                f"{self.file} describes a page of another shape than its {width} x {height} image. "
                "Export it again for this image, or pass --no-sidecars.",
                "layout_mismatch",
            )
        if x_scale == y_scale == 1:
            return replace(self, size=(width, height))
        matrix = np.array([[x_scale, 0, 0], [0, y_scale, 0]])
        return replace(
            self,
            size=(width, height),
            lines=tuple(line.mapped(matrix) for line in self.lines),
            empty_passages={name: mapped(outline, matrix) for name, outline in self.empty_passages.items()},
        )


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Rows of x, y under a 2 x 3 affine matrix."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def box_corners(x1: float, y1: float, x2: float, y2: float) -> np.ndarray:
    """A box as an outline: four rows of x, y, clockwise from x1, y1."""
    return np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])


def stated_direction(lines: Iterable[LayoutLine]) -> Direction | None:
    """The direction that the layout states for most of these lines. None if it states none."""
    directions = [line.direction for line in lines if line.direction]
    return mode(directions) if directions else None


def parse_numbers(text: str) -> np.ndarray:
    """The numbers in `1,2 3,4`, `1 2 3 4` or `(1,2),(3,4)`, all of which ALTO allows."""
    numbers = np.array(text.translate(str.maketrans(",()", "   ")).split(), dtype=float)
    if not (np.abs(numbers) < LARGEST_COORDINATE).all():
        raise ValueError("a coordinate is out of range")
    return numbers


def parse_angle(text: str | None) -> float:
    """An angle in degrees. It is 0 for an attribute that is missing or empty."""
    return float(parse_numbers(text or "").sum())


def parse_points(text: str | None, least: int) -> np.ndarray | None:
    """The points in an attribute, as rows of x, y. None if there are fewer than `least`."""
    numbers = parse_numbers(text or "")
    return numbers.reshape(-1, 2) if len(numbers) >= 2 * least else None


def parse_size(width: str | None, height: str | None) -> tuple[float, float] | None:
    """A page's width and height from its attributes. None if either is missing, or less than 1."""
    size = parse_numbers(f"{width or 0} {height or 0}")
    return (size[0], size[1]) if len(size) == 2 and size.min() >= 1 else None


class LineGeometry(NamedTuple):
    """The `outline` and the `baseline` of a `LayoutLine`."""

    outline: np.ndarray
    baseline: np.ndarray | None


def line_geometry(outline: np.ndarray | None, baseline: np.ndarray | None) -> LineGeometry | None:
    """A line's outline and baseline, each only if it shows where the line runs. None if neither does."""

    def length(points: np.ndarray | None) -> float:
        return 0.0 if points is None else float(np.ptp(points, axis=0).max())

    if length(baseline) <= _SHORTEST_BASELINE * length(outline):
        baseline = None
    if outline is not None and length(outline):
        return LineGeometry(outline, baseline)
    return None if baseline is None else LineGeometry(outline=baseline, baseline=baseline)
