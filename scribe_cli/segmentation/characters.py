"""From a strip and the cutter's reading of it to characters and the spaces between words."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..page import CROP_LETTER_HEIGHT
from .cutter import Reading
from .strips import FULL_INK, HEIGHT, Strip

INK = int(0.45 * FULL_INK)
_SMALLEST = CROP_LETTER_HEIGHT * CROP_LETTER_HEIGHT // 30  # pixels of ink in a character


@dataclass(slots=True, eq=False)
class Cut:
    """A character in its strip. `extent` is x1, y1, x2, y2 of its pixel centres on the sheet."""

    ink: np.ndarray
    origin: tuple[int, int]
    extent: np.ndarray
    writing: float
    space_before: float = 0.0

    @property
    def middle(self) -> np.ndarray:
        return (self.extent[:2] + self.extent[2:]) / 2


def _centres(reading: Reading) -> np.ndarray:
    mass = cv2.GaussianBlur(reading.centre[None], (0, 1), 1.6)
    peaks = (mass >= cv2.dilate(mass, np.ones((1, 9), np.uint8))) & (mass > 0.2)
    return np.flatnonzero(peaks[0])


def _own_ink(strip: Strip, reading: Reading) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and connected blot of every pixel of this line's ink."""
    # A fine pen's dots and hairlines fall between the coarse strip's pixels.
    ink = strip.ink if strip.fine is None else cv2.dilate(strip.fine, np.ones((2, 2), np.uint8))[1::2, 1::2]
    mask = (ink > INK) & (reading.owned > -1)
    blots = cv2.connectedComponents(mask.view(np.uint8))[1]
    where = np.flatnonzero(mask)
    blot = blots.ravel()[where].astype(int)
    kept = np.bincount(blot)[blot] >= (4 if strip.fine is None else 2)
    rows = where[kept] // mask.shape[1]
    return rows, where[kept] - rows * mask.shape[1], blot[kept]


def _split_letters(reading: Reading, rows: np.ndarray, columns: np.ndarray, blot: np.ndarray) -> np.ndarray:
    """Each pixel goes to the centre that it points at; -1 if there is none."""
    centres = _centres(reading)
    if not len(centres):
        return np.full(len(rows), -1)
    target = columns + reading.offset.take(rows * len(reading.centre) + columns)
    halfway = np.searchsorted(centres[1:] + centres[:-1], np.arange(2 * len(reading.centre)))  # for each half pixel
    owner = halfway.take(np.ceil(2 * target).astype(int), mode="clip")
    # A shaving of one letter's blot that fell to a neighbour in another blot goes back.
    shape = (blot.max() + 1, len(centres))
    shares = np.bincount(blot * shape[1] + owner, minlength=shape[0] * shape[1]).reshape(shape)
    shaving = (shares < 0.2 * shares.sum(0)) & (shares < shares.max(1, keepdims=True))
    kept = np.where(shaving, 0, shares)
    home = np.where(kept.any(1, keepdims=True), kept, shares) > 0
    for_each = np.abs(centres[:, None] - centres)
    for piece, letter in np.argwhere(shaving & (shares > 0)):
        owner[(blot == piece) & (owner == letter)] = np.where(home[piece], for_each[letter], 1 << 20).argmin()
    centre = centres[owner]
    astray = np.bincount(
        blot[np.abs(target - centre) > 0.45 * CROP_LETTER_HEIGHT], minlength=shape[0]
    ) > 0.6 * shares.sum(1)
    return np.where(astray[blot] | (np.abs(columns - centre) > 1.2 * CROP_LETTER_HEIGHT), -1, owner)


def _join_pieces(rows: np.ndarray, columns: np.ndarray, blot: np.ndarray) -> np.ndarray:
    """Each connected piece is a character, and takes the dots above and below it."""
    _, blot = np.unique(blot, return_inverse=True)
    area = np.bincount(blot)
    (left, top), (right, bottom) = _spans(np.array([columns, rows]), blot, area)
    middle = (left + right) / 2
    off_line = (top > HEIGHT / 2 + 0.2 * CROP_LETTER_HEIGHT) | (bottom < HEIGHT / 2 - 0.2 * CROP_LETTER_HEIGHT)
    length = np.maximum(right - left, bottom - top)
    pieces = np.flatnonzero((length >= np.where(off_line, 0.8, 0.42) * CROP_LETTER_HEIGHT) | (area == area.max()))
    pieces = pieces[np.argsort(middle[pieces])]
    beside = np.maximum(left[pieces] - middle[:, None], middle[:, None] - right[pieces])
    nearest = (beside.clip(0) + 0.1 * np.abs(middle[pieces] - middle[:, None])).argmin(1)
    nearest[beside.min(1) > 0.6 * CROP_LETTER_HEIGHT] = -1
    nearest[pieces] = np.arange(len(pieces))
    return nearest[blot]


def _spans(values: np.ndarray, owner: np.ndarray, area: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest of each row of `values` for each owner, who has `area` of its columns."""
    grouped, starts = values.take(np.argsort(owner.astype(np.uint16), kind="stable"), 1), np.cumsum(area) - area
    return np.minimum.reduceat(grouped, starts, 1), np.maximum.reduceat(grouped, starts, 1)


def lift(strip: Strip, reading: Reading, rows: np.ndarray, columns: np.ndarray, owner: np.ndarray) -> list[Cut]:
    """Cut out the pixels of each owner, numbered from 0 without gaps, with the grey fringe of its strokes."""
    area = np.bincount(owner)
    low, high = _spans(np.array([columns, rows, *strip.on_page(columns, rows)], np.float32), owner, area)
    extents = np.concatenate([low[2:], high[2:]]).T
    writing = np.bincount(owner, reading.writing[columns]) / area
    middles = (np.bincount(owner, columns) / area).astype(int)
    spaces = np.append(1, np.maximum.reduceat(reading.space, middles)[:-1])
    spaces[1:][low[0, 1:] - high[0, :-1] > CROP_LETTER_HEIGHT] = 1

    labels = np.zeros(strip.ink.shape, np.uint16)
    pixels, numbers = rows * strip.ink.shape[1] + columns, (owner + 1).astype(np.uint16)
    labels.ravel()[pixels] = numbers
    fringe = cv2.dilate(labels, np.ones((3, 3), np.uint8))
    fringe.ravel()[pixels] = numbers
    source = strip.ink if strip.fine is None else strip.fine
    if strip.fine is not None:
        fringe = cv2.resize(fringe, source.shape[::-1], interpolation=cv2.INTER_NEAREST)
    frames = np.concatenate([np.maximum(low[:2] - 1, 0), high[:2] + 2]).T.astype(int) * (len(source) // HEIGHT)
    each = zip(frames.tolist(), extents, writing.tolist(), spaces.tolist(), strict=True)
    return [
        Cut(source[v1:v2, u1:u2] * (fringe[v1:v2, u1:u2] == label).view(np.uint8), (u1, v1), extent, written, space)
        for label, ((u1, v1, u2, v2), extent, written, space) in enumerate(each, 1)
    ]


def cut_strip(strip: Strip, reading: Reading, joined: bool) -> list[Cut]:
    """The characters of a strip from left to right."""
    rows, columns, blot = _own_ink(strip, reading)
    if not len(rows):
        return []
    owner = _join_pieces(rows, columns, blot) if joined else _split_letters(reading, rows, columns, blot)
    large = np.bincount(owner + 1) >= _SMALLEST
    large[0] = False
    kept = large[owner + 1]
    if not kept.any():
        return []
    return lift(strip, reading, rows[kept], columns[kept], (np.cumsum(large) - 1)[owner[kept] + 1])


def cut_shapes(strip: Strip, reading: Reading, shapes: list[np.ndarray]) -> list[Cut | None]:
    """The ink inside each given outline on the sheet, for characters whose place a scholar has settled."""
    rows, columns = np.nonzero(strip.ink > INK)
    x, y = strip.on_page(columns, rows)
    cuts: list[Cut | None] = []
    for outline in shapes:
        (x1, y1), (x2, y2) = outline.min(0), outline.max(0)
        inside = np.flatnonzero((x >= x1) & (x <= x2) & (y >= y1) & (y <= y2))
        if len(outline) > 4:
            polygon = outline.astype(np.float32)
            inside = inside[np.array([cv2.pointPolygonTest(polygon, (x[i], y[i]), False) >= 0 for i in inside], bool)]
        cuts.append(lift(strip, reading, rows[inside], columns[inside], 0 * inside)[0] if len(inside) else None)
    return cuts
