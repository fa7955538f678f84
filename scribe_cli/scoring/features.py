"""The descriptors that a recipe can name, and a page described by them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, TypeVar

import cv2
import numpy as np
from msgspec import Meta

from ..descriptors import contours
from ..descriptors.canvas import canvases
from ..descriptors.encoder import encode
from ..descriptors.patches import stroke_patches
from ..descriptors.shape import gradient_maps
from ..page import Page
from ..validation import StrictStruct
from .style import LineStyle, line_style

T = TypeVar("T")
Small = Annotated[int, Meta(ge=2, le=48)]


class Inks:
    """The crops of a page, with the work that several descriptors share done once."""

    def __init__(self, inks: Sequence[np.ndarray]) -> None:
        self.inks = inks
        self._rows: dict[tuple[Descriptor, ...], np.ndarray] = {}

    def rows(self, descriptors: "tuple[Descriptor, ...]") -> np.ndarray:
        """A row for each crop, in half precision. With no descriptors, the standard ones."""
        chosen = descriptors or STANDARD
        if chosen not in self._rows:
            full = np.hstack([each.rows(self) * np.float32(each.weight) for each in chosen])
            self._rows[chosen] = cv2.add(full, 0.0, dtype=cv2.CV_16F)
        return self._rows[chosen]

    @cached_property
    def canvases(self) -> np.ndarray:
        return canvases(self.inks)

    @cached_property
    def contours(self) -> contours.Contours:
        return contours.trace_contours(self.inks)

    @cached_property
    def codes(self) -> tuple[np.ndarray, np.ndarray]:
        return encode(self.canvases)


class _Descriptor(StrictStruct, frozen=True, tag_field="kind"):
    weight: Annotated[float, Meta(gt=0, le=100)] = 1.0


class Code(_Descriptor, frozen=True, tag="code"):
    def rows(self, inks: Inks) -> np.ndarray:
        return inks.codes[0]


class Shape(_Descriptor, frozen=True, tag="shape"):
    cells: Annotated[int, Meta(ge=1, le=12)] = 6

    def rows(self, inks: Inks) -> np.ndarray:
        return gradient_maps(inks.canvases, self.cells)


class Edge(_Descriptor, frozen=True, tag="edge"):
    leg: Small = 5
    bins: Small = 12

    def rows(self, inks: Inks) -> np.ndarray:
        return contours.edge_direction(inks.contours, self.leg, self.bins)


class Hinge(_Descriptor, frozen=True, tag="hinge"):
    legs: Annotated[tuple[Small, ...], Meta(min_length=1, max_length=6)] = (5,)
    bins: Small = 24
    root: bool = False

    def rows(self, inks: Inks) -> np.ndarray:
        rows = np.hstack([contours.hinge(inks.contours, leg, self.bins) for leg in self.legs])
        return np.sqrt(rows) if self.root else rows


class Strokes(_Descriptor, frozen=True, tag="strokes"):
    side: Small = 22

    def rows(self, inks: Inks) -> np.ndarray:
        return stroke_patches(inks.inks, self.side)


Descriptor = Code | Shape | Edge | Hinge | Strokes

STANDARD: tuple[Descriptor, ...] = (Code(0.4), Shape(2.0), Hinge(0.5, legs=(3, 6, 10), bins=12, root=True))
"""What letters are recognised by and typicality is judged on, whatever the recipe. Stored profiles depend on it."""
STANDARD_WIDTH = 256 + 288 + 3 * 78


@dataclass(frozen=True, eq=False)
class Described:
    """A row for each character: `standard` features, the `recipe`'s own, and the encoder's `code`.

    Rows are half precision, since enrolment holds those of every reference page at once.
    """

    page: Page
    standard: np.ndarray
    recipe: np.ndarray
    code: np.ndarray
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What only some classifiers need of a page. It is made once, since every fold asks for it."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    @property
    def style(self) -> LineStyle:
        return self.kept(LineStyle, lambda: line_style(self.page))

    def further(self, descriptors: tuple[Descriptor, ...]) -> np.ndarray:
        return self.kept(descriptors, lambda: Inks([c.ink for c in self.page.characters]).rows(descriptors))

    def unknown(self) -> "Described":
        """The same, but not to be recognised as a reference."""
        found = replace(self, page=replace(self.page, digest="", fingerprint=None))
        found._kept.update(self._kept)
        return found

    def part(self, page: Page) -> "Described":
        """The rows of a page that holds some of these same characters."""
        wanted = set(page.characters)
        rows = np.array([character in wanted for character in self.page.characters])
        standard = self.standard[rows]
        own = standard if self.recipe is self.standard else self.recipe[rows]
        return replace(self, page=page, standard=standard, recipe=own, code=self.code[rows])


def widen(rows: np.ndarray) -> np.ndarray:
    """Half-precision rows as float32. OpenCV converts in hardware; numpy does not."""
    return cv2.add(rows, 0.0, dtype=cv2.CV_32F) if rows.size > 16 else rows.astype(np.float32)


def describe(page: Page, descriptors: tuple[Descriptor, ...] = ()) -> Described:
    inks = Inks([character.ink for character in page.characters])
    return Described(page, inks.rows(STANDARD), inks.rows(descriptors), inks.codes[1])
