"""A layout, whether it came as PAGE or as ALTO: its lines in reading order, with their zones and text."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..page import Cutting, Direction, Zone

_LARGEST_COORDINATE = 1e7
_ASPECT_TOLERANCE = 0.02  # as a log ratio; rounding a scaled image's sides stays far below it
_SHORTEST_BASELINE = 0.25  # of its outline's length; a shorter one is a slip of the mouse


@dataclass(frozen=True, eq=False)
class Shape:
    """A glyph, or a word with its glyphs. `outline` is rows of x, y.

    `ink` is the sum of the glyph's crop, where scribe cut it: it tells apart two cuts with one box.
    """

    outline: np.ndarray
    text: str | None
    glyphs: tuple["Shape", ...] = ()
    ink: int | None = None

    def mapped(self, matrix: np.ndarray) -> "Shape":
        glyphs = tuple(glyph.mapped(matrix) for glyph in self.glyphs)
        return replace(self, outline=mapped(self.outline, matrix), glyphs=glyphs)


@dataclass(frozen=True, eq=False)
class LayoutLine:
    """`block` numbers the regions, and `passages` are the names by which the line's regions can be chosen.

    `turn` is the clockwise rotation, in degrees, that the layout says will set the line upright.
    """

    outline: np.ndarray
    baseline: np.ndarray | None
    text: str | None
    zone: Zone
    block: int
    words: tuple[Shape, ...]
    direction: Direction | None = None
    turn: float = 0.0
    passages: tuple[str, ...] = ()

    @property
    def has_glyphs(self) -> bool:
        return any(word.glyphs for word in self.words)

    def mapped(self, matrix: np.ndarray) -> "LayoutLine":
        return replace(
            self,
            outline=mapped(self.outline, matrix),
            baseline=None if self.baseline is None else mapped(self.baseline, matrix),
            words=tuple(word.mapped(matrix) for word in self.words),
        )


@dataclass(frozen=True, eq=False)
class CropRecord:
    """What `crop` notes in its PAGE XML, so that the same characters can be cut again.

    `source` is the original file, relative to the XML, and `page` the page of it. `zones` are those
    whose lines the XML lists in full. `pixels`, `letter_height` and `joined` are as in `Page`.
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
    """`left_out` counts, by cause, the lines that the file lists but `lines` lacks.

    `empty_passages` are the outlines of named regions that hold no lines.
    """

    file: Path
    image: str | None
    size: tuple[float, float] | None
    lines: tuple[LayoutLine, ...]
    left_out: dict[str, int] = field(default_factory=dict)
    empty_passages: dict[str, np.ndarray] = field(default_factory=dict)
    crop_record: CropRecord | None = None

    def fitted(self, width: int, height: int) -> "Layout":
        """In the pixels of an image of this size, whatever unit and size the layout was made for."""
        factor = np.divide((width, height), self.size or (width, height))
        if abs(np.log(factor[0] / factor[1])) > _ASPECT_TOLERANCE:
            raise InputError(
                f"{self.file} describes a page of another shape than its {width} x {height} image. "
                "Export it again for this image, or pass --no-sidecars.",
                "layout_mismatch",
            )
        if (factor == 1).all():
            return replace(self, size=(width, height))
        matrix = np.c_[np.diag(factor), (0, 0)]
        return replace(
            self,
            size=(width, height),
            lines=tuple(line.mapped(matrix) for line in self.lines),
            empty_passages={name: mapped(outline, matrix) for name, outline in self.empty_passages.items()},
        )


def mapped(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Rows of x, y under a 2 x 3 affine matrix."""
    return points @ matrix[:, :2].T + matrix[:, 2]


def parse_numbers(text: str) -> np.ndarray:
    """The numbers in `1,2 3,4`, `1 2 3 4` or `(1,2),(3,4)`, all of which ALTO allows."""
    numbers = np.array(text.translate(str.maketrans(",()", "   ")).split(), dtype=float)
    if not (np.abs(numbers) < _LARGEST_COORDINATE).all():
        raise ValueError("a coordinate is out of range")
    return numbers


def parse_points(text: str | None, least: int) -> np.ndarray | None:
    """Rows of x, y; None if there are fewer than `least`."""
    numbers = parse_numbers(text or "")
    return numbers.reshape(-1, 2) if len(numbers) >= 2 * least else None


def parse_size(width: str | None, height: str | None) -> tuple[float, float] | None:
    size = parse_numbers(f"{width or 0} {height or 0}")
    return (size[0], size[1]) if len(size) == 2 and size.min() >= 1 else None


def line_geometry(
    outline: np.ndarray | None, baseline: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray | None] | None:
    """A line's outline and baseline, each only if it shows where the line runs. None if neither does."""

    def length(points: np.ndarray | None) -> float:
        return 0.0 if points is None else float(np.ptp(points, axis=0).max())

    if length(baseline) <= _SHORTEST_BASELINE * length(outline):
        baseline = None
    if outline is not None and length(outline):
        return outline, baseline
    return None if baseline is None else (baseline, baseline)
