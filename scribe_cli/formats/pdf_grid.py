"""Which part of a PDF page to draw, and on what grid of pixels.

A scanned page is drawn on the grid of its finest layer, so that this layer is copied and not resampled. Lengths
are in the page's own units, before /Rotate. Only ratios of them are used, so /UserUnit makes no difference.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from .pdf_contents import PaintedContents, Raster

# Resolutions within this share of each other are one resolution, set apart by rounding.
_SAME_RESOLUTION = 0.02
# A layer with fewer pixels than this is a tint or a rule.
_LEAST_PIXELS = 32 * 32
# A layer whose pixels are more than this many times as long as they are wide is a rule or a gradient.
_LONGEST_PIXEL = 8
# A layer with fewer pixels than this, beside one with more, is a background and not the writing.
_DETAILED_PIXELS = 500 * 500
# A layer on less than this share of the page is a logo or a stamp.
_LOGO_SHARE_OF_PAGE = 0.005
# So is a layer with less than this share of the area of the largest scan.
_LOGO_SHARE_OF_SCAN = 0.05
# Paths of this many segments are more than frames and rules, and may be handwriting from a tablet or a tracing.
_DRAWING_SEGMENTS = 500
# Beside such a drawing, images are the page only if they cover this share of it.
_SCAN_SHARE_BESIDE_DRAWING = 0.25
# A scan that overhangs the page by less than this share of a side was not cropped: the page's size was rounded.
_OVERHANG = 0.002


class Rectangle(NamedTuple):
    """A rectangle in the page's units, in which y runs upwards. One whose edges have crossed has no area."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return max(0, self.right - self.left)

    @property
    def height(self) -> float:
        return max(0, self.top - self.bottom)

    @property
    def area(self) -> float:
        return self.width * self.height

    def union(self, other: "Rectangle") -> "Rectangle":
        """The smallest rectangle that holds both."""
        return Rectangle(
            min(self.left, other.left),
            min(self.bottom, other.bottom),
            max(self.right, other.right),
            max(self.top, other.top),
        )

    def within(self, other: "Rectangle") -> "Rectangle":
        """The part of this rectangle that lies within the other."""
        return Rectangle(
            max(self.left, other.left),
            max(self.bottom, other.bottom),
            min(self.right, other.right),
            min(self.top, other.top),
        )

    def grown(self, across: float, up: float) -> "Rectangle":
        """The rectangle with each edge moved outwards, by `across` at the sides and by `up` above and below."""
        return Rectangle(self.left - across, self.bottom - up, self.right + across, self.top + up)


@dataclass(frozen=True)
class PixelGrid:
    """The pixels on which a scanned page is drawn.

    Attributes:
        box: The part of the page that they cover.
        columns: How many there are across it.
        rows: How many there are up it.
        of_stencil: Whether they are those of a stencil, whose edges then need smoothing.
    """

    box: Rectangle
    columns: int
    rows: int
    of_stencil: bool


@dataclass
class _Layer:
    """Rasters of one resolution: a scan, or its strips or tiles.

    Attributes:
        box: The rectangle round them all.
        area: How much of them lies on the page, in square units.
        counts: Their pixels across the page and up it, summed over the rasters.
        lengths: Their units across the page and up it, summed likewise, so that the rounding of one strip's size does
            not set the resolution.
        stencil_area: How much of `area` is that of stencils.
    """

    box: Rectangle
    area: float
    counts: tuple[int, int]
    lengths: tuple[float, float]
    stencil_area: float

    @property
    def resolution(self) -> tuple[float, float]:
        """Pixels a unit, across the page and up it."""
        return self.counts[0] / self.lengths[0], self.counts[1] / self.lengths[1]

    @property
    def pixels(self) -> float:
        return self.area * math.prod(self.resolution)

    def add(self, other: "_Layer") -> None:
        self.box = self.box.union(other.box)
        self.area += other.area
        self.stencil_area += other.stencil_area
        self.counts = self.counts[0] + other.counts[0], self.counts[1] + other.counts[1]
        self.lengths = self.lengths[0] + other.lengths[0], self.lengths[1] + other.lengths[1]


def scan_grid(contents: PaintedContents, page: Rectangle) -> PixelGrid | None:
    """The grid for the scans on the visible `page`, without its margins. None if the page is not a scan."""
    pictures = [layer for layer in _layers(contents.rasters, page) if _is_picture(layer)]
    if not pictures or sum(layer.area for layer in pictures) < _least_share(contents) * page.area:
        return None
    pictures = _prefer(pictures, lambda layer: layer.area >= _LOGO_SHARE_OF_PAGE * page.area)
    detailed = _prefer(pictures, lambda layer: layer.pixels >= _DETAILED_PIXELS)
    least_area = _LOGO_SHARE_OF_SCAN * max(layer.area for layer in detailed)

    finest = max((layer for layer in detailed if layer.area >= least_area), key=lambda layer: max(layer.resolution))
    covered = reduce(Rectangle.union, (layer.box for layer in pictures if layer.area >= least_area))
    return _on_pixels_of(finest, _cropped(covered, page))


def _layers(rasters: list[Raster], page: Rectangle) -> list[_Layer]:
    """The rasters that show on the page, gathered by their resolution."""
    layers: list[_Layer] = []
    for raster in rasters:
        piece = _placed(raster, page)
        if piece is None:
            continue
        for layer in layers:
            if all(map(_is_same_resolution, layer.resolution, piece.resolution)):
                layer.add(piece)
                break
        else:
            layers.append(piece)
    return layers


def _placed(raster: Raster, page: Rectangle) -> _Layer | None:
    """One raster as a layer, or None if nothing of it shows."""
    # The matrix takes a row of the raster to the vector (a, b) on the page, and a column to (c, d).
    a, b, c, d, _, _ = raster.matrix.shorthand
    xs, ys = zip(*(raster.matrix.transform(corner) for corner in [(0, 0), (0, 1), (1, 0), (1, 1)]), strict=True)
    box = Rectangle(min(xs), min(ys), max(xs), max(ys))
    whole_area = abs(a * d - b * c)
    if not (raster.columns > 0 and raster.rows > 0 and whole_area and box.within(page).area):
        return None
    counts = raster.columns, raster.rows
    lengths = math.hypot(a, b), math.hypot(c, d)
    rows_run_up_the_page = abs(b) > abs(a)
    if rows_run_up_the_page:
        counts, lengths = counts[::-1], lengths[::-1]
    area = whole_area * box.within(page).area / box.area
    return _Layer(box, area, counts, lengths, stencil_area=area if raster.is_stencil else 0)


def _is_same_resolution(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=_SAME_RESOLUTION)


def _is_picture(layer: _Layer) -> bool:
    return layer.pixels >= _LEAST_PIXELS and max(layer.resolution) <= _LONGEST_PIXEL * min(layer.resolution)


def _least_share(contents: PaintedContents) -> float:
    """How much of the page its images must cover to be what the page is about."""
    if contents.segments >= _DRAWING_SEGMENTS:
        return _SCAN_SHARE_BESIDE_DRAWING
    return _LOGO_SHARE_OF_PAGE if contents.has_type or contents.segments else 0


def _prefer(layers: list[_Layer], test: Callable[[_Layer], bool]) -> list[_Layer]:
    """The layers that pass the test, or all of them if none does."""
    return [layer for layer in layers if test(layer)] or layers


def _cropped(covered: Rectangle, page: Rectangle) -> Rectangle:
    """The part of what the scans cover that lies on the page, or all of it if they only just overhang."""
    allowed = page.grown(_OVERHANG * page.width, _OVERHANG * page.height)
    return covered if covered.within(allowed) == covered else covered.within(page)


def _on_pixels_of(layer: _Layer, box: Rectangle) -> PixelGrid:
    """`box`, with each edge moved to the nearest edge of the layer's pixels."""
    across, up = layer.resolution
    # Letters must keep their shape, so oblong pixels, such as a fax has, are divided into square ones.
    if not _is_same_resolution(across, up):
        across = up = max(across, up)
    left = layer.box.left + round((box.left - layer.box.left) * across) / across
    bottom = layer.box.bottom + round((box.bottom - layer.box.bottom) * up) / up
    columns = max(1, round((box.right - left) * across))
    rows = max(1, round((box.top - bottom) * up))
    of_stencil = layer.stencil_area >= _LOGO_SHARE_OF_SCAN * layer.area
    return PixelGrid(Rectangle(left, bottom, left + columns / across, bottom + rows / up), columns, rows, of_stencil)
