"""An image as it is cut: reduced to a region, then turned upright. What is found there is carried back."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..errors import InputError
from ..formats.layout import mapped
from ..page import Box, Character, Coverage, Line, Word
from .outcome import Segmentation

_SMALLEST_REGION = 4  # pixels a side


def _mapped_boxes(boxes: list[Box], matrix: np.ndarray, size: tuple[int, int]) -> list[Box]:
    corners = np.array(boxes).reshape(-1, 4)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
    corners = np.rint(mapped(corners, matrix)).clip(0, size).reshape(-1, 4, 2).astype(int)
    return [tuple(box) for box in np.hstack([corners.min(1), corners.max(1)]).tolist()]


@dataclass(frozen=True, eq=False)
class View:
    """`from_image` is the 2 x 3 affine matrix that takes a point of the image, of `size`, to `grey`."""

    grey: np.ndarray
    from_image: np.ndarray
    size: tuple[int, int]
    turn: float = 0.0
    region: np.ndarray | None = None

    @property
    def _to_image(self) -> np.ndarray:
        return cv2.invertAffineTransform(self.from_image)

    def _boxes(self, boxes: list[Box]) -> list[Box]:
        return _mapped_boxes(boxes, self._to_image, self.size)

    def in_view(self, boxes: list[Box]) -> list[Box]:
        """Boxes of the image in the pixels of `grey`."""
        return _mapped_boxes(boxes, self.from_image, (self.grey.shape[1], self.grey.shape[0]))

    def in_image(self, characters: list[Character]) -> list[Character]:
        """The characters with their boxes in the image's pixels."""
        boxes = self._boxes([character.box for character in characters])
        return [replace(character, box=box) for character, box in zip(characters, boxes, strict=True)]

    def turned(self, turn: float) -> "View":
        further = turned_view(self.grey, turn)
        from_image = further.from_image @ np.vstack([self.from_image, (0, 0, 1)])
        return replace(self, grey=further.grey, from_image=from_image, turn=(self.turn + turn) % 360)

    def carried_back(self, found: Segmentation) -> Segmentation:
        if self.region is None and not self.turn:
            return found

        def word_back(word: Word) -> Word:
            return replace(word, characters=tuple(self.in_image(list(word.characters))))

        def line_back(line: Line) -> Line:
            baseline = None if line.baseline is None else mapped(line.baseline, self._to_image)
            words = tuple(map(word_back, line.words))
            return replace(line, words=words, baseline=baseline, turn=(line.turn + self.turn) % 360)

        def coverage_back(coverage: Coverage) -> Coverage:
            boxes = self._boxes([each.box for each in coverage.additions])
            additions = tuple(replace(each, box=box) for each, box in zip(coverage.additions, boxes, strict=True))
            return replace(coverage, unread=tuple(self._boxes(list(coverage.unread))), additions=additions)

        return replace(
            found,
            lines=tuple(map(line_back, found.lines)),
            cuttings=tuple(replace(c, turn=(c.turn + self.turn) % 360, region=self.region) for c in found.cuttings),
            coverage=found.coverage and coverage_back(found.coverage),
        )


def region_view(grey: np.ndarray, outline: np.ndarray) -> View:
    """The box round a polygon. The corners that the polygon leaves out are blanked, or their ink would be read."""
    size = grey.shape[1], grey.shape[0]
    x, y, width, height = cv2.boundingRect(outline.clip(0, np.subtract(size, 1)).astype(np.int32))
    if min(width, height) < _SMALLEST_REGION:
        raise InputError(f"The region lies outside this {size[0]} x {size[1]} image.", "empty_selection")
    part = grey[y : y + height, x : x + width].copy()
    inside = cv2.fillPoly(np.zeros_like(part), [(outline - (x, y)).astype(np.int32)], (1,)).view(bool)
    if inside.any():
        part[~inside] = np.median(part[inside])
    return View(part, np.array([[1.0, 0, -x], [0, 1, -y]]), size, region=outline)


def turned_view(grey: np.ndarray, turn: float) -> View:
    """The whole image turned clockwise by `turn` degrees. A quarter turn moves pixels and alters none."""
    size = grey.shape[1], grey.shape[0]
    cos, sin = np.round([np.cos(np.radians(turn)), np.sin(np.radians(turn))], 12)
    rotation = np.array([[cos, -sin], [sin, cos]])
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * size @ rotation.T
    matrix = np.c_[rotation, -corners.min(0)]
    if turn % 90 == 0:
        turned = np.ascontiguousarray(np.rot90(grey, -int(turn // 90)))
    else:
        # The matrix is for the corners of pixels, and OpenCV counts from their centres.
        of_centres = np.c_[rotation, matrix[:, 2] + rotation.sum(1) / 2 - 0.5]
        extent, ground = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist(), float(np.median(grey[::8, ::8]))
        turned = cv2.warpAffine(grey, of_centres, extent, flags=cv2.INTER_CUBIC, borderValue=(ground,))
    return View(turned, matrix, size, turn)
