"""An image as it is cut: reduced to a region, then turned upright. What is found there is carried back."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..errors import InputError
from ..formats.layout import mapped
from ..page import Addition, Box, Character, Coverage, Cutting, Line
from .outcome import Segmentation

_SMALLEST_REGION = 4  # pixels a side. A region with less than this inside the image counts as outside it.
_EXACT_DECIMALS = 12  # rounding makes the sine and cosine of a quarter turn exactly 0 or 1


def _mapped_boxes(boxes: list[Box], matrix: np.ndarray, size: tuple[int, int]) -> list[Box]:
    """The box round each box's corners under an affine matrix, kept within an image of `size` (width, height)."""
    x1, y1, x2, y2 = range(4)
    corners = np.array(boxes).reshape(-1, 4)[:, [x1, y1, x2, y1, x2, y2, x1, y2]].reshape(-1, 2)
    corners = np.rint(mapped(corners, matrix)).clip(0, size).reshape(-1, 4, 2).astype(int)
    return [tuple(box) for box in np.hstack([corners.min(1), corners.max(1)]).tolist()]


@dataclass(frozen=True, eq=False)
class ImageView:
    """A copy of an image that was cut down to a region or turned, with the way back to the image's own pixels.

    Attributes:
        grey: The copy.
        from_image: The 2 x 3 affine matrix that takes a point of the image to the copy.
        image_size: The width and height of the image.
        turn: The clockwise rotation in degrees.
        region: The polygon in the image that the copy was cut down to, if any.
    """

    grey: np.ndarray
    from_image: np.ndarray
    image_size: tuple[int, int]
    turn: float = 0.0
    region: np.ndarray | None = None

    @property
    def to_image(self) -> np.ndarray:
        """The 2 x 3 affine matrix that takes a point of the copy to the image."""
        return cv2.invertAffineTransform(self.from_image)

    def turned(self, turn: float) -> "ImageView":
        """This view, turned clockwise by a further `turn` degrees."""
        further = turned_view(self.grey, turn)
        from_image = further.from_image @ np.vstack([self.from_image, (0, 0, 1)])
        return replace(self, grey=further.grey, from_image=from_image, turn=(self.turn + turn) % 360)

    def boxes_in_view(self, boxes: list[Box]) -> list[Box]:
        """Boxes of the image, in the pixels of the copy."""
        height, width = self.grey.shape[:2]
        return _mapped_boxes(boxes, self.from_image, (width, height))

    def _boxes_in_image(self, boxes: list[Box]) -> list[Box]:
        return _mapped_boxes(boxes, self.to_image, self.image_size)

    def characters_in_image(self, characters: list[Character]) -> list[Character]:
        """Characters of the copy, with their boxes in the image's pixels."""
        boxes = self._boxes_in_image([character.box for character in characters])
        return [replace(character, box=box) for character, box in zip(characters, boxes, strict=True)]

    def line_in_image(self, line: Line) -> Line:
        """A line of the copy, in the image's pixels."""
        words = tuple(
            replace(word, characters=tuple(self.characters_in_image(list(word.characters)))) for word in line.words
        )
        baseline = None if line.baseline is None else mapped(line.baseline, self.to_image)
        return replace(line, words=words, baseline=baseline, turn=(line.turn + self.turn) % 360)

    def cutting_in_image(self, cutting: Cutting) -> Cutting:
        """A record of strips of the copy, with the region and the turn by which to make the copy again."""
        return replace(cutting, turn=(cutting.turn + self.turn) % 360, region=self.region)

    def _additions_in_image(self, additions: tuple[Addition, ...]) -> tuple[Addition, ...]:
        boxes = self._boxes_in_image([addition.box for addition in additions])
        return tuple(replace(addition, box=box) for addition, box in zip(additions, boxes, strict=True))

    def _coverage_in_image(self, coverage: Coverage) -> Coverage:
        return replace(coverage, unread=tuple(self._boxes_in_image(list(coverage.unread))))

    def carried_back(self, segmentation: Segmentation) -> Segmentation:
        """A segmentation of the copy, in the image's pixels."""
        if self.region is None and not self.turn:
            return segmentation
        return replace(
            segmentation,
            lines=tuple(map(self.line_in_image, segmentation.lines)),
            cuttings=tuple(map(self.cutting_in_image, segmentation.cuttings)),
            coverage=self._coverage_in_image(segmentation.coverage) if segmentation.coverage else None,
            additions=self._additions_in_image(segmentation.additions),
        )


def region_view(grey: np.ndarray, outline: np.ndarray) -> ImageView:
    """The box round a polygon. The corners that the polygon leaves out are blanked, or their ink would be read."""
    image_height, image_width = grey.shape[:2]
    image_size = image_width, image_height
    left, top, width, height = cv2.boundingRect(outline.clip(0, np.subtract(image_size, 1)).astype(np.int32))
    if min(width, height) < _SMALLEST_REGION:
        raise InputError(f"The region lies outside this {image_width} x {image_height} image.", "empty_selection")
    window = grey[top : top + height, left : left + width].copy()
    inside = cv2.fillPoly(np.zeros_like(window), [(outline - (left, top)).astype(np.int32)], (1,)).view(bool)
    if inside.any():
        window[~inside] = np.median(window[inside])
    return ImageView(window, np.array([[1.0, 0, -left], [0, 1, -top]]), image_size, region=outline)


def turned_view(grey: np.ndarray, turn: float) -> ImageView:
    """The whole image turned clockwise by `turn` degrees. A quarter turn moves pixels and alters none."""
    height, width = grey.shape[:2]
    cos, sin = np.round([np.cos(np.radians(turn)), np.sin(np.radians(turn))], _EXACT_DECIMALS)
    rotation = np.array([[cos, -sin], [sin, cos]])
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]]) @ rotation.T
    shift = -corners.min(0)
    if turn % 90 == 0:
        turned = np.ascontiguousarray(np.rot90(grey, -int(turn // 90)))
    else:
        # A view's matrix counts from the corners of pixels, as boxes do, and OpenCV counts from their centres.
        between_centres = np.c_[rotation, shift + rotation.sum(1) / 2 - 0.5]
        turned_size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
        ground = float(np.median(grey[::8, ::8]))
        turned = cv2.warpAffine(grey, between_centres, turned_size, flags=cv2.INTER_CUBIC, borderValue=[ground] * 3)
    return ImageView(turned, np.c_[rotation, shift], (width, height), turn)
