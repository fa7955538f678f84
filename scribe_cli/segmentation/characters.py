"""From a strip and the cutter's reading of it to characters and the spaces between words."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..page import BODY
from .cutter import Reading
from .strips import FULL_INK, HEIGHT, Strip

INK = int(0.45 * FULL_INK)
_SMALLEST = BODY * BODY // 30  # pixels of ink in a character


@dataclass(frozen=True, eq=False)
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
    mass = cv2.GaussianBlur(reading.centre[None], (0, 1), 1.2)
    peaks = (mass >= cv2.dilate(mass, np.ones((1, 7), np.uint8))) & (mass > 0.28)
    return np.flatnonzero(peaks[0])


def _own_ink(strip: Strip, reading: Reading) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row, column and connected blot of every pixel of this line's ink."""
    mask = (strip.ink > INK) & (reading.owned > -1)
    blots = cv2.connectedComponents(mask.view(np.uint8))[1]
    where = np.flatnonzero(mask)
    blot = blots.ravel()[where].astype(int)
    kept = np.bincount(blot)[blot] >= 4
    rows, columns = np.divmod(where[kept], mask.shape[1])
    return rows, columns, blot[kept]


def _split_letters(reading: Reading, rows: np.ndarray, columns: np.ndarray, blot: np.ndarray) -> np.ndarray:
    """Each pixel goes to the centre that it points at; -1 if there is none."""
    centres = _centres(reading)
    if not len(centres):
        return np.full(len(rows), -1)
    target = columns + reading.offset[rows, columns]
    owner = np.searchsorted((centres[1:] + centres[:-1]) / 2, target)
    # A shaving of one letter's blot that fell to a neighbour in another blot goes back.
    shape = (blot.max() + 1, len(centres))
    shares = np.bincount(blot * shape[1] + owner, minlength=shape[0] * shape[1]).reshape(shape)
    shaving = (shares < 0.2 * shares.sum(0)) & (shares < shares.max(1, keepdims=True))
    kept = np.where(shaving, 0, shares)
    home = np.where(kept.any(1, keepdims=True), kept, shares) > 0
    for_each = np.abs(centres[:, None] - centres)
    for piece, letter in np.argwhere(shaving & (shares > 0)):
        owner[(blot == piece) & (owner == letter)] = np.where(home[piece], for_each[letter], 1 << 20).argmin()
    astray = np.bincount(blot, np.abs(target - centres[owner]) > 0.45 * BODY) > 0.6 * np.bincount(blot)
    return np.where(astray[blot] | (np.abs(columns - centres[owner]) > 1.2 * BODY), -1, owner)


def _join_pieces(rows: np.ndarray, columns: np.ndarray, blot: np.ndarray) -> np.ndarray:
    """Each connected piece is a character, and takes the dots above and below it."""
    _, blot = np.unique(blot, return_inverse=True)
    area = np.bincount(blot)
    left, right = _spans(columns, blot, len(area))
    top, bottom = _spans(rows, blot, len(area))
    middle = (left + right) / 2
    off_line = (top > HEIGHT / 2 + 0.2 * BODY) | (bottom < HEIGHT / 2 - 0.2 * BODY)
    length = np.maximum(right - left, bottom - top)
    pieces = np.flatnonzero((length >= np.where(off_line, 0.8, 0.42) * BODY) | (area == area.max()))
    pieces = pieces[np.argsort(middle[pieces])]
    beside = np.maximum(left[pieces] - middle[:, None], middle[:, None] - right[pieces])
    nearest = (beside.clip(0) + 0.1 * np.abs(middle[pieces] - middle[:, None])).argmin(1)
    nearest[beside.min(1) > 0.6 * BODY] = -1
    nearest[pieces] = np.arange(len(pieces))
    return nearest[blot]


def _spans(values: np.ndarray, owner: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    low, high = np.full(count, values.max()), np.full(count, values.min())
    np.minimum.at(low, owner, values)
    np.maximum.at(high, owner, values)
    return low, high


def lift(strip: Strip, reading: Reading, rows: np.ndarray, columns: np.ndarray, owner: np.ndarray) -> list[Cut]:
    """Cut out the pixels of each owner, numbered from 0 without gaps, with the grey fringe of its strokes."""
    count = int(owner.max()) + 1
    x1, x2 = _spans(columns, owner, count)
    y1, y2 = _spans(rows, owner, count)
    (left, right), (top, bottom) = (_spans(values, owner, count) for values in strip.on_page(columns, rows))
    extents = np.c_[left, top, right, bottom]
    area = np.bincount(owner)
    writing = np.bincount(owner, reading.writing[columns]) / area
    middles = (np.bincount(owner, columns) / area).astype(int)
    spaces = np.r_[1, np.maximum.reduceat(reading.space, middles)[:-1]]
    spaces[1:][x1[1:] - x2[:-1] > BODY] = 1

    labels = np.zeros(strip.ink.shape, np.uint16)
    labels[rows, columns] = owner + 1
    fringe = cv2.dilate(labels, np.ones((3, 3), np.uint8))
    fringe[rows, columns] = owner + 1
    source = strip.ink if strip.fine is None else strip.fine
    if strip.fine is not None:
        fringe = cv2.resize(fringe, source.shape[::-1], interpolation=cv2.INTER_NEAREST)
    frames = np.c_[(x1 - 1).clip(0), (y1 - 1).clip(0), x2 + 2, y2 + 2] * (len(source) // HEIGHT)
    each = zip(frames.tolist(), extents, writing.tolist(), spaces.tolist(), strict=True)
    return [
        Cut(source[v1:v2, u1:u2] * (fringe[v1:v2, u1:u2] == label), (u1, v1), extent, written, space)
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
