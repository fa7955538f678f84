"""The style of a written line, whatever its letters and however they were cut.

Small patches along the edges of the strokes are described as in SIFT (Lowe, 2004), square-rooted. Each is
compared with a codebook of common patches, and the differences are summed for each entry: VLAD (Jégou and
others, 2010), as Christlein and others use it for writers. Such sums add up, so a passage, a page and a
whole hand are all the sum of their lines.

The steps are `line_image`, `orientation_planes`, `edge_points`, `descriptors_at` and `Codebook.sums`. The shipped
style model was fitted on their output, so a change to any number here needs it to be fitted again.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..numerics import softmax
from ..page import CROP_LETTER_HEIGHT, Line, Script
from ..segmentation.strips import FULL_INK, STRIP_HEIGHT
from .canvas import compose

_IMAGE_HEIGHT = 64  # pixels of a line's image: the letter height, and about as much again above and below it
_WORD_MARGIN = 4  # pixels left on each side of a word, so that the width of the spaces plays no part

_SMOOTHING = 0.8  # the standard deviation, in pixels, of the blur before the gradient is taken
_ORIENTATIONS = 8  # around the full circle
_LEAST_COSINE = 0.5  # a gradient counts towards the orientations within 60 degrees of its own
_EDGE_STRENGTH = 0.3  # the gradient at which a pixel is on an edge, where a clean stroke's edge has about 1.5

_CELL_OFFSETS = np.array([-3, -1, 1, 3])  # the centres of a patch's 4 x 4 cells, in pixels of the half-size image
_CELL_BLUR = 0.8  # the standard deviation, in those pixels, of the weights with which a cell gathers its gradients
_CELL_WINDOW = (5, 5)  # the pixels over which those weights reach
_NEGLIGIBLE_STRENGTH = 1e-6  # keeps a blank patch from dividing by zero

_SOFTNESS = 0.15  # the squared distance by which a centre must be further off to get 1/e as much of a patch
_LOWEST_LOG_SHARE = -20  # of a patch, beside its nearest centre's: smaller shares add nothing, and are slow to multiply

DESCRIPTOR_WIDTH = len(_CELL_OFFSETS) ** 2 * _ORIENTATIONS
"""The number of values that describe a patch: rows of cells x columns of cells x orientations."""

_ANGLES = np.arange(_ORIENTATIONS) * 2 * np.pi / _ORIENTATIONS
_TO_ORIENTATIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES), np.full(_ORIENTATIONS, -_LEAST_COSINE)].astype(np.float32)
"""Takes a gradient's x, y and strength to its strength times (its cosine with each orientation - _LEAST_COSINE)."""

_VALUE_INDICES = np.arange(DESCRIPTOR_WIDTH).reshape(len(_CELL_OFFSETS), len(_CELL_OFFSETS), _ORIENTATIONS)
_HALF_TURN = _ORIENTATIONS // 2

MIRRORED = _VALUE_INDICES[:, ::-1][..., (_HALF_TURN - np.arange(_ORIENTATIONS)) % _ORIENTATIONS].ravel()
"""The order of a descriptor's values in the mirror image of its patch."""

UPTURNED = _VALUE_INDICES[::-1, ::-1][..., (_HALF_TURN + np.arange(_ORIENTATIONS)) % _ORIENTATIONS].ravel()
"""The order of a descriptor's values when its patch is upside down."""


def line_image(line: Line, script: Script) -> np.ndarray:
    """The line's words side by side and evenly spaced, with letters CROP_LETTER_HEIGHT pixels high in every script.

    The image is 8-bit ink, _IMAGE_HEIGHT pixels high. Its width is even, so that it can be halved.
    """
    scale = script.crop_scale
    words = [compose(word.characters) for word in line.words]
    space = 2 * _WORD_MARGIN * scale
    width = sum(ink.shape[1] + space for ink, _ in words)
    width += -width % (2 * scale)
    height = STRIP_HEIGHT * scale
    image = np.zeros((height, width), np.uint8)
    left = space // 2
    for ink, (_, top) in words:
        if top == 0:  # as for a lone character, which has no place in a line and is therefore centred
            top = max(0, (height - len(ink)) // 2)
        visible = ink[: max(0, height - top)]
        image[top : top + len(visible), left : left + ink.shape[1]] = visible
        left += ink.shape[1] + space
    if scale > 1:
        image = cv2.resize(image, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    first_row = (STRIP_HEIGHT - _IMAGE_HEIGHT) // 2
    return image[first_row : first_row + _IMAGE_HEIGHT]


def amount_of_writing(line: Line, script: Script) -> float:
    """The length of the line's ink in letter heights, which is about its number of letters."""
    return sum(character.ink.shape[1] for character in line.characters) / CROP_LETTER_HEIGHT / script.crop_scale


def orientation_planes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The strength of an image's edges at half its size: rows x columns x orientations, and rows x columns in all."""
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), _SMOOTHING)
    dx, dy, strength = gradients = np.empty((3, *image.shape), np.float32)
    cv2.Sobel(smooth, -1, 1, 0, dst=dx, scale=1 / (4 * FULL_INK))  # Sobel's weights add up to 4 on each side
    cv2.Sobel(smooth, -1, 0, 1, dst=dy, scale=1 / (4 * FULL_INK))
    # OpenCV's magnitude rounds differently with the array's place in memory, and a result must be the same each time.
    np.sqrt(dx * dx + dy * dy, out=strength)
    # The planes lie one under another until they have been halved, since OpenCV is far faster on a single channel.
    stacked = (_TO_ORIENTATIONS @ gradients.reshape(3, -1)).reshape(-1, image.shape[1])
    cv2.threshold(stacked, 0, 0, cv2.THRESH_TOZERO, dst=stacked)
    return cv2.merge(np.vsplit(_at_half_size(stacked), _ORIENTATIONS)), _at_half_size(strength)


def _at_half_size(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2), interpolation=cv2.INTER_AREA)


def edge_points(strength: np.ndarray, every: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of one in `every` edge pixels, from left to right."""
    columns, rows = np.divmod(np.flatnonzero(strength.T > _EDGE_STRENGTH)[::every], len(strength))
    return rows, columns


def descriptors_at(planes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Points x DESCRIPTOR_WIDTH: the patch of `planes` around each point.

    Each has a length of 1, so that the tone of the ink plays no part.
    """
    # After the blur each pixel holds the histogram of a cell that is centred on it, so a patch is 16 look-ups.
    cells = cv2.GaussianBlur(planes, _CELL_WINDOW, _CELL_BLUR)
    reach = int(_CELL_OFFSETS.max())
    cells = cv2.copyMakeBorder(cells, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    width = cells.shape[1]
    patch_centres = (rows + reach) * width + columns + reach
    cell_centres = patch_centres[:, None] + (_CELL_OFFSETS[:, None] * width + _CELL_OFFSETS).ravel()
    descriptors = cells.reshape(-1, _ORIENTATIONS).take(cell_centres, axis=0).reshape(len(rows), DESCRIPTOR_WIDTH)
    totals = descriptors @ np.ones(DESCRIPTOR_WIDTH, np.float32)
    descriptors /= totals[:, None] + _NEGLIGIBLE_STRENGTH
    return np.sqrt(descriptors, out=descriptors)


@dataclass(frozen=True, eq=False)
class Codebook:
    """The common patches against which a line's patches are measured.

    Attributes:
        mean: The mean descriptor, which is subtracted before the projection.
        projection: DESCRIPTOR_WIDTH x values. It keeps what tells patches apart and stays the same when they are
            blurred, thickened or made bilevel.
        centres: Centres x values: the common patches, projected. The unit is such that a patch lies at a squared
            distance of about 1 from its nearest centre.
    """

    mean: np.ndarray
    projection: np.ndarray
    centres: np.ndarray

    def reordered(self, order: np.ndarray) -> "Codebook":
        """The codebook that sees every patch MIRRORED or UPTURNED, which spares describing the patches again."""
        return Codebook(self.mean[order], self.projection[order], self.centres)

    def sums(self, descriptors: np.ndarray) -> np.ndarray:
        """Centres x (values + 1): each centre's summed differences, and last the number of patches that it took.

        A patch is shared among the centres by a softmax of its squared distances from them.
        """
        # With a last value of 1 for each point, one product adds each centre's bias, and another counts its patches.
        points = np.ones((len(descriptors), self.centres.shape[1] + 1), np.float32)
        np.subtract(descriptors @ self.projection, self.mean @ self.projection, out=points[:, :-1])
        shares = softmax(self._to_nearness @ points.T, axis=0, lowest=_LOWEST_LOG_SHARE)
        sums = shares @ points
        sums[:, :-1] -= sums[:, -1:] * self.centres
        return sums

    @cached_property
    def _to_nearness(self) -> np.ndarray:
        """Takes a point, with its last 1, to minus its squared distance from each centre, in units of _SOFTNESS.

        The point's own squared length is left out, since it is alike for all centres.
        """
        return np.c_[2 * self.centres, -np.square(self.centres).sum(1)].astype(np.float32) / np.float32(_SOFTNESS)
