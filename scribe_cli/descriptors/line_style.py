"""The style of a written line, whatever its letters and however they were cut.

Small patches along the edges of the strokes are described as in SIFT (Lowe, 2004), square-rooted. Each is
compared with a codebook of common patches, and the differences are summed for each entry: VLAD (Jégou and
others, 2010), as Christlein and others use it for writers. Such sums add up, so a passage, a page and a
whole hand are all the sum of their lines.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT, Line
from ..segmentation.strips import FULL_INK, HEIGHT
from .canvas import compose

ROWS = 64  # of a line's image: the letter body, and one more above and below it
_SPACE = 4  # pixels left on each side of a word
_SMOOTHING = 0.8  # pixels, before the gradient is taken
_ORIENTATIONS = 8
_SHARPENING = 0.5  # a gradient counts towards the orientations within 60 degrees of its own
_EDGE = 0.3  # the gradient at which a pixel is on an edge, where a clean stroke's edge has about 1.5
_CELLS = np.array([-3, -1, 1, 3])  # centres of a patch's 4 x 4 cells, in pixels of the half-size image
_CELL_BLUR = 0.8
DESCRIPTOR_WIDTH = len(_CELLS) ** 2 * _ORIENTATIONS

_ANGLES = np.arange(_ORIENTATIONS) * 2 * np.pi / _ORIENTATIONS
_TO_ORIENTATIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES), np.full(_ORIENTATIONS, -_SHARPENING)].astype(np.float32)
_GRID = np.arange(DESCRIPTOR_WIDTH).reshape(len(_CELLS), len(_CELLS), _ORIENTATIONS)
MIRRORED = _GRID[:, ::-1][..., (_ORIENTATIONS // 2 - np.arange(_ORIENTATIONS)) % _ORIENTATIONS].ravel()
"""The order of a descriptor's values in the mirror image of its patch."""


UPTURNED = _GRID[::-1, ::-1][..., (np.arange(_ORIENTATIONS) + _ORIENTATIONS // 2) % _ORIENTATIONS].ravel()
"""The same for its patch upside down."""


def line_image(line: Line, joined: bool) -> np.ndarray:
    """ROWS x any width: the line's words side by side, with letters CROP_LETTER_HEIGHT pixels high in every script."""
    scale = 2 if joined else 1
    words = [compose(word.characters) for word in line.words]
    step = 2 * _SPACE * scale
    width = sum(ink.shape[1] + step for ink, _ in words)
    image, left = np.zeros((HEIGHT * scale, width + -width % (2 * scale)), np.uint8), step // 2
    for ink, (_, top) in words:
        top = top or max(0, (len(image) - len(ink)) // 2)  # a lone character has no place in a line
        rows = ink[: max(0, len(image) - top)]
        image[top : top + len(rows), left : left + ink.shape[1]] = rows
        left += ink.shape[1] + step
    if joined:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image[(HEIGHT - ROWS) // 2 :][:ROWS]


def amount_of_writing(line: Line, joined: bool) -> float:
    """The length of the line's ink in heights of the letter body, which is about its number of letters."""
    return sum(character.ink.shape[1] for character in line.characters) / CROP_LETTER_HEIGHT / (2 if joined else 1)


def orientation_planes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At half size: rows x columns x orientations of edge strength, and rows x columns of it in all."""
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), _SMOOTHING)
    across, down = (cv2.Sobel(smooth, -1, *order, scale=1 / (4 * FULL_INK)) for order in ((1, 0), (0, 1)))
    strength = cv2.magnitude(across, down)
    planes = cv2.merge([across, down, strength]).reshape(-1, 3) @ _TO_ORIENTATIONS.T
    planes = np.maximum(planes, 0, out=planes).reshape(*image.shape, _ORIENTATIONS)
    half = image.shape[1] // 2, image.shape[0] // 2
    return cv2.resize(planes, half, interpolation=cv2.INTER_AREA), cv2.resize(
        strength, half, interpolation=cv2.INTER_AREA
    )


def edge_points(strength: np.ndarray, every: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of one in `every` edge pixels, from left to right."""
    columns, rows = np.divmod(np.flatnonzero(strength.T > _EDGE)[::every], len(strength))
    return rows, columns


def descriptors_at(planes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Points x DESCRIPTOR_WIDTH, each of length 1, so that the tone of the ink plays no part."""
    reach = int(_CELLS.max())
    cells = cv2.copyMakeBorder(
        cv2.GaussianBlur(planes, (5, 5), _CELL_BLUR), reach, reach, reach, reach, cv2.BORDER_CONSTANT
    )
    width = cells.shape[1]
    places = ((rows + reach) * width + columns + reach)[:, None] + (_CELLS[:, None] * width + _CELLS).ravel()
    found = cells.reshape(-1, _ORIENTATIONS).take(places, 0).reshape(len(rows), DESCRIPTOR_WIDTH)
    found /= (found @ np.ones(DESCRIPTOR_WIDTH, np.float32))[:, None] + 1e-6
    return np.sqrt(found, out=found)


@dataclass(frozen=True, eq=False)
class Codebook:
    """`projection` takes a descriptor, less `mean`, to a few values in which `centres` lie.

    It keeps what tells patches apart and stays the same when they are blurred, thickened or made bilevel.
    Its unit is such that a patch lies at a squared distance of about 1 from its nearest centre.
    """

    mean: np.ndarray
    projection: np.ndarray
    centres: np.ndarray
    softness: float = 0.15
    """The squared distance by which a centre must be further off to get 1/e as much of a patch."""

    def reordered(self, order: np.ndarray) -> "Codebook":
        """For patches that are MIRRORED or UPTURNED. Turning the codebook is the same as turning every patch."""
        return Codebook(self.mean[order], self.projection[order], self.centres)

    def sums(self, descriptors: np.ndarray) -> np.ndarray:
        """Centres x (values + 1): each centre's summed differences, and last the number of patches that it took."""
        points = descriptors @ self.projection - self.mean @ self.projection
        nearness = (self.centres * (2 / self.softness)) @ points.T
        nearness -= (np.square(self.centres).sum(1) / self.softness)[:, None]
        nearness -= nearness.max(0, initial=-np.inf)
        shares = np.exp(np.maximum(nearness, -20, out=nearness), out=nearness)  # smaller ones are slow, and nil
        shares /= shares.sum(0)
        counts = shares.sum(1, keepdims=True)
        return np.hstack([shares @ points - counts * self.centres, counts])
