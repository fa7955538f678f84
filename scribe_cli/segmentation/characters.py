"""Cut one strip into characters, by what the cutter saw in it.

Each pixel of the line's ink is given an *owner*: the number of its character from the left, or _NO_OWNER.
Lengths are in the strip's pixels, of which CROP_LETTER_HEIGHT make a letter height.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT
from .cutter import CutterOutput
from .strips import FULL_INK, STRIP_HEIGHT, Strip

INK_THRESHOLD = int(0.45 * FULL_INK)
"""The value in a strip above which a pixel is ink: a little under half of a well-inked stroke."""

_NO_OWNER = -1
_LEAST_OWNERSHIP = -1  # log odds. It is under 0, so that ink of which the cutter is unsure stays with the line.
_SMALLEST_BLOT = 4  # pixels. A smaller blot is grain.
_SMALLEST_JOINED_BLOT = 2  # pixels, in a joined script, where a fine pen's dots are that small
_SMALLEST_CHARACTER = CROP_LETTER_HEIGHT**2 // 30  # pixels of ink. Anything smaller is a speck.
_SURE_SPACE = CROP_LETTER_HEIGHT  # a blank wider than this parts two words, whatever the cutter says

# Letters.
_CENTRE_BLUR = 1.6  # columns of deviation: the width of the peaks that the cutter was trained to give
_CENTRE_WINDOW = 9  # columns, within which only the highest peak is a letter's centre
_FAINTEST_CENTRE = 0.2  # the probability after that blur. Higher would merge worn letters, and lower split sound ones.
_SHAVING_SHARE = 0.2  # of a letter's ink. Less than this, in a blot that is mostly another's, is a shaving.
_MISSES_CENTRE = 0.45 * CROP_LETTER_HEIGHT  # a pixel that points further than this from any centre misses it
_STRAY_SHARE = 0.6  # of a blot's pixels. If more of them miss, the blot is no part of any letter.
_FURTHEST_FROM_CENTRE = 1.2 * CROP_LETTER_HEIGHT  # ink further to one side, such as a ruled line, is not the letter's

# Pieces of words.
_ON_THE_LINE = 0.2 * CROP_LETTER_HEIGHT  # a blot that comes this near to the spine stands on the line
_SHORTEST_PIECE = 0.42 * CROP_LETTER_HEIGHT  # a shorter blot on the line is a dot
_SHORTEST_PIECE_OFF_THE_LINE = 0.8 * CROP_LETTER_HEIGHT  # off the line a longer one is too, such as two dots in one
_FURTHEST_DOT = 0.6 * CROP_LETTER_HEIGHT  # a dot further than this to the side of every piece belongs to none
_MIDDLE_WEIGHT = 0.1  # of the distance to a piece's middle, which decides between two pieces that a dot stands over

_BOX_CORNERS = 4  # an outline with no more points than this is taken for its box


@dataclass(slots=True, eq=False)
class CharacterCut:
    """One character as it was cut from a strip.

    Attributes:
        ink: Its crop, in which all other ink is blanked.
        origin: The column and row of the crop's corner in the strip, or in its fine ink if it has any.
        extent: x1, y1, x2, y2 of the centres of its outermost pixels on the sheet.
        writing: The cutter's mean probability that it is writing.
        space_before: The probability that a space lies between it and the character on its left.
    """

    ink: np.ndarray
    origin: tuple[int, int]
    extent: np.ndarray
    writing: float
    space_before: float

    @property
    def middle(self) -> np.ndarray:
        """The x and y of the middle of its extent."""
        return (self.extent[:2] + self.extent[2:]) / 2


def extents_of(cuts: list[CharacterCut]) -> np.ndarray:
    """The extents of any number of cuts, as rows of x1, y1, x2, y2."""
    return np.array([cut.extent for cut in cuts]).reshape(-1, 4)


class _InkPixels(NamedTuple):
    """The row, the column and the number of the blot of each pixel of a line's ink."""

    rows: np.ndarray
    columns: np.ndarray
    blots: np.ndarray


def cut_strip(strip: Strip, output: CutterOutput, joined: bool) -> list[CharacterCut]:
    """The characters of a strip from left to right: letters or, if the script is `joined`, pieces of words."""
    pixels = _ink_of_the_line(strip, output)
    if not len(pixels.rows):
        return []
    owners = _assign_to_pieces(pixels) if joined else _assign_to_letters(pixels, output)

    # Drop the ink that has no owner and the owners that are only specks, and number the rest without gaps.
    slots = owners - _NO_OWNER
    is_character = np.bincount(slots) >= _SMALLEST_CHARACTER
    is_character[0] = False
    kept = is_character[slots]
    if not kept.any():
        return []
    new_numbers = np.cumsum(is_character) - 1
    return _crop_characters(strip, output, pixels.rows[kept], pixels.columns[kept], new_numbers[slots[kept]])


def cut_outline(strip: Strip, output: CutterOutput, outline: np.ndarray) -> CharacterCut | None:
    """All the ink of a strip that is inside a polygon on the sheet, as one character. None if there is none."""
    rows, columns = np.nonzero(strip.ink > INK_THRESHOLD)
    xs, ys = strip.on_sheet(columns, rows)
    left, top = outline.min(0)
    right, bottom = outline.max(0)
    inside = np.flatnonzero((xs >= left) & (xs <= right) & (ys >= top) & (ys <= bottom))
    if len(outline) > _BOX_CORNERS:
        polygon = outline.astype(np.float32)
        in_polygon = [cv2.pointPolygonTest(polygon, (xs[pixel], ys[pixel]), False) >= 0 for pixel in inside]
        inside = inside[np.array(in_polygon, bool)]
    if not len(inside):
        return None
    (cut,) = _crop_characters(strip, output, rows[inside], columns[inside], owners=np.zeros_like(inside))
    return cut


def _ink_of_the_line(strip: Strip, output: CutterOutput) -> _InkPixels:
    """The pixels of a strip's ink, less grain and less what belongs to the lines above and below."""
    if strip.fine_ink is None:
        ink = strip.ink
        smallest_blot = _SMALLEST_BLOT
    else:
        # A fine pen's dots and hairlines fall between the strip's pixels, so each takes the darkest of its four.
        ink = cv2.dilate(strip.fine_ink, np.ones((2, 2), np.uint8))[1::2, 1::2]
        smallest_blot = _SMALLEST_JOINED_BLOT
    mask = (ink > INK_THRESHOLD) & (output.ownership > _LEAST_OWNERSHIP)
    _, labels = cv2.connectedComponents(mask.view(np.uint8))
    flat_indices = np.flatnonzero(mask)
    blots = labels.ravel()[flat_indices].astype(int)
    kept = np.bincount(blots)[blots] >= smallest_blot
    flat_indices = flat_indices[kept]
    rows = flat_indices // output.width
    return _InkPixels(rows, flat_indices - rows * output.width, blots[kept])


def _letter_centres(output: CutterOutput) -> np.ndarray:
    """The columns at which the probability of a letter's centre peaks."""
    smooth = cv2.GaussianBlur(output.centre[None], (0, 1), _CENTRE_BLUR)
    highest_nearby = cv2.dilate(smooth, np.ones((1, _CENTRE_WINDOW), np.uint8))
    return np.flatnonzero((smooth >= highest_nearby) & (smooth > _FAINTEST_CENTRE))


def _assign_to_letters(pixels: _InkPixels, output: CutterOutput) -> np.ndarray:
    """The owner of each pixel: the letter whose centre is nearest to where the cutter says that its centre is."""
    centres = _letter_centres(output)
    if not len(centres):
        return np.full(len(pixels.rows), _NO_OWNER)
    targets = pixels.columns + output.offsets.take(pixels.rows * output.width + pixels.columns)
    # The boundary between two letters is halfway between their centres. A table with an entry for every half
    # column finds the nearest centre faster than a search for each pixel would.
    nearest_letter = np.searchsorted(centres[1:] + centres[:-1], np.arange(2 * output.width))
    owners = nearest_letter.take(np.ceil(2 * targets).astype(int), mode="clip")
    _give_back_shavings(owners, pixels.blots, centres)

    owner_centres = centres[owners]
    blot_areas = np.bincount(pixels.blots)
    misses = np.abs(targets - owner_centres) > _MISSES_CENTRE
    is_stray_blot = np.bincount(pixels.blots[misses], minlength=len(blot_areas)) > _STRAY_SHARE * blot_areas
    too_far = np.abs(pixels.columns - owner_centres) > _FURTHEST_FROM_CENTRE
    return np.where(is_stray_blot[pixels.blots] | too_far, _NO_OWNER, owners)


def _give_back_shavings(owners: np.ndarray, blots: np.ndarray, centres: np.ndarray) -> None:
    """Change `owners` in place, so that no letter keeps a shaving of a blot that is mostly another letter's.

    The shaving goes to the nearest letter that has a real part in that blot.
    """
    blot_count, letter_count = blots.max() + 1, len(centres)
    areas = np.bincount(blots * letter_count + owners, minlength=blot_count * letter_count)
    areas = areas.reshape(blot_count, letter_count)
    little_of_the_letter = areas < _SHAVING_SHARE * areas.sum(0)
    another_has_more = areas < areas.max(1, keepdims=True)
    is_shaving = (areas > 0) & little_of_the_letter & another_has_more
    has_real_part = (areas > 0) & ~is_shaving
    for blot, letter in np.argwhere(is_shaving):
        distances = np.where(has_real_part[blot], np.abs(centres - centres[letter]), np.inf)
        owners[(blots == blot) & (owners == letter)] = distances.argmin()


def _assign_to_pieces(pixels: _InkPixels) -> np.ndarray:
    """The owner of each pixel in a joined script. Each large blot is a piece, and takes the dots above and below it."""
    _, blots = np.unique(pixels.blots, return_inverse=True)
    areas = np.bincount(blots)
    (lefts, tops), (rights, bottoms) = _ranges_by_group(np.array([pixels.columns, pixels.rows]), blots, areas)
    middles = (lefts + rights) / 2

    off_the_line = (tops > STRIP_HEIGHT / 2 + _ON_THE_LINE) | (bottoms < STRIP_HEIGHT / 2 - _ON_THE_LINE)
    shortest = np.where(off_the_line, _SHORTEST_PIECE_OFF_THE_LINE, _SHORTEST_PIECE)
    is_long = np.maximum(rights - lefts, bottoms - tops) >= shortest
    pieces = np.flatnonzero(is_long | (areas == areas.max()))
    pieces = pieces[np.argsort(middles[pieces])]

    # Blots x pieces: how far the middle of a blot lies to one side of a piece. It is negative over the piece.
    beside = np.maximum(lefts[pieces] - middles[:, None], middles[:, None] - rights[pieces])
    between_middles = np.abs(middles[pieces] - middles[:, None])
    blot_owners = (beside.clip(0) + _MIDDLE_WEIGHT * between_middles).argmin(1)
    blot_owners[beside.min(1) > _FURTHEST_DOT] = _NO_OWNER
    blot_owners[pieces] = np.arange(len(pieces))
    return blot_owners[blots]


def _ranges_by_group(values: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest of some quantities in each group of pixels, both as quantities x groups.

    `values` is quantities x pixels, `groups` has each pixel's group from 0, and `sizes` counts each group's pixels.
    """
    # numpy sorts 16-bit numbers in linear time.
    grouped = values.take(np.argsort(groups.astype(np.uint16), kind="stable"), axis=1)
    starts = np.cumsum(sizes) - sizes
    return np.minimum.reduceat(grouped, starts, axis=1), np.maximum.reduceat(grouped, starts, axis=1)


def _crop_characters(
    strip: Strip, output: CutterOutput, rows: np.ndarray, columns: np.ndarray, owners: np.ndarray
) -> list[CharacterCut]:
    """A cut for each owner of some pixels. The owners are numbered from 0 without gaps, and from left to right."""
    areas = np.bincount(owners)
    positions = np.array([columns, rows, *strip.on_sheet(columns, rows)], np.float32)
    least, greatest = _ranges_by_group(positions, owners, areas)
    first_columns, first_rows, lefts, tops = least
    last_columns, last_rows, rights, bottoms = greatest
    extents = np.array([lefts, tops, rights, bottoms]).T
    writing = np.bincount(owners, output.writing[columns]) / areas

    # The probability of a space is the highest between the middles of two characters. The first follows a space.
    middles = (np.bincount(owners, columns) / areas).astype(int)
    spaces = np.append(1, np.maximum.reduceat(output.space, middles)[:-1])
    spaces[1:][first_columns[1:] - last_columns[:-1] > _SURE_SPACE] = 1

    # Each crop reaches one pixel beyond the character's ink, to take in its fringe.
    ink = strip.ink if strip.fine_ink is None else strip.fine_ink
    fineness = len(ink) // STRIP_HEIGHT
    frames = np.array([first_columns - 1, first_rows - 1, last_columns + 2, last_rows + 2]).T
    frames = np.maximum(frames, 0).astype(int) * fineness
    labels = _labels_with_fringe(strip, rows, columns, owners)

    cuts = []
    for owner, (left, top, right, bottom) in enumerate(frames.tolist()):
        is_own = labels[top:bottom, left:right] == owner + 1
        crop = ink[top:bottom, left:right] * is_own.view(np.uint8)
        cuts.append(CharacterCut(crop, (left, top), extents[owner], float(writing[owner]), float(spaces[owner])))
    return cuts


def _labels_with_fringe(strip: Strip, rows: np.ndarray, columns: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """An image with each pixel's owner plus 1, and 0 for none, at the size of the strip's finest ink.

    Each character is grown by a pixel, so that its crop keeps the grey edges of its strokes.
    """
    flat_indices = rows * strip.ink.shape[1] + columns
    numbers = (owners + 1).astype(np.uint16)
    labels = np.zeros(strip.ink.shape, np.uint16)
    labels.ravel()[flat_indices] = numbers
    grown = cv2.dilate(labels, np.ones((3, 3), np.uint8))
    grown.ravel()[flat_indices] = numbers  # where two characters touch, each keeps its own ink
    if strip.fine_ink is None:
        return grown
    return cv2.resize(grown, strip.fine_ink.shape[::-1], interpolation=cv2.INTER_NEAREST)
