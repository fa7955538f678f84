"""Find the notes that run up or down a page whose text is level.

The reader traces only level lines. So each patch that may be such a note is cut out, turned, and read again.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..formats.layout import mapped
from .ink import find_blots
from .page_reader import CELL, READER_LETTER_HEIGHT, ReaderMaps, read_maps
from .rows import join_additions
from .show_through import PALEST_INK
from .spines import Spine, one_stretch, trace_stretches
from .view import ImageView, turned_view

_FEWEST_LETTERS = 3  # in a note. Fewer are not told from an initial or a stain.

# The reader's probabilities of writing. All are under a half, since it sees a note beside the text poorly.
_WORTH_A_LOOK = 0.25  # from this a sideways cell is read again
_UNBROKEN = 0.38  # from this a cell continues a note
_BLANK = 0.25  # below this a cell is blank

# Patches, in cells down and across.
_WIDEST_GAP_IN_A_PATCH = (21, 7)  # cells that lie this near together are words, or lines, of one note
_PATCH_GROWTH = (101, 3)  # a patch is enlarged by this, since where a note touches the text it is seen as the text

# A note that touches the ends of the lines.
_SHORTEST_BAND = 17  # cells, or over eight letter heights. It must run on unbroken past several lines.
_BESIDE_BAND = 5  # cells from it, at which the text and the margin are looked for
_LEAST_BLANK_IN_TEXT = 0.28  # of the cells down the side of the text: the spaces between its lines
_LEAST_BLANK_IN_MARGIN = 0.75  # of the cells down the other side

# The lines of a note.
_WIDEST_GAP_IN_A_LINE = 3  # points of a spine, which are about a letter height apart
_SURELY_LEVEL = -6.0  # mean log odds of lying sideways. Below this a path runs through the first letters of the text.
_PLAINLY_UPRIGHT = -1.0  # mean log odds of being upside down. A row of initials, turned, does not get below this.
_STROKE_QUANTILE = 0.75  # of the contrast in some cells: that of their strokes, by which two inks are compared


@dataclass(frozen=True, eq=False)
class SidewaysNote:
    """A note of one or more lines.

    Attributes:
        turn: The clockwise rotation of the page that sets the note upright: 90 or 270 degrees.
        spines: Its lines, in the pixels of the whole page after that turn.
        paths: The points of each of those spines, in the pixels of the page before it.
    """

    turn: int
    spines: list[Spine]
    paths: list[np.ndarray]


def find_sideways_notes(maps: ReaderMaps) -> list[SidewaysNote]:
    """The notes that run up or down an upright page."""
    seen_sideways = (maps.writing > _WORTH_A_LOOK) & (maps.sideways > 0)
    suspected = seen_sideways | _bands_along_the_text(maps)
    bridged = cv2.morphologyEx(suspected.view(np.uint8), cv2.MORPH_CLOSE, np.ones(_WIDEST_GAP_IN_A_PATCH, np.uint8))
    patches = find_blots(cv2.dilate(bridged, np.ones(_PATCH_GROWTH, np.uint8)))

    def letters_in_each_patch(mask: np.ndarray) -> np.ndarray:
        return np.bincount(patches.labels[mask], maps.letters_per_cell(mask), len(patches.area))

    letters_seen_sideways = letters_in_each_patch(seen_sideways)
    notes = []
    for patch in np.flatnonzero(letters_in_each_patch(suspected) >= _FEWEST_LETTERS).tolist():
        rows, columns = patches.window(patch)
        left, top = CELL * columns.start, CELL * rows.start
        # The patch is cut out closely, since beside the text it would be taken to run as the text does.
        view, turned_maps = _read_upright(maps.reduced[top : CELL * rows.stop, left : CELL * columns.stop])
        if letters_seen_sideways[patch] < _FEWEST_LETTERS and not _is_plainly_upright(turned_maps):
            continue
        in_patch = (patches.labels == patch) & bridged.view(bool)
        note = _trace_note(maps, in_patch, view, turned_maps, corner=(left, top))
        if note.spines:
            notes.append(note)
    return notes


def _bands_along_the_text(maps: ReaderMaps) -> np.ndarray:
    """A mask of the cells in any narrow, unbroken band of writing down one side of the text.

    A note that touches the ends of the lines is seen as part of them, but it also fills the spaces between them.
    """
    written = (maps.writing > _UNBROKEN).view(np.uint8)
    unbroken = cv2.morphologyEx(written, cv2.MORPH_OPEN, np.ones((_SHORTEST_BAND, 1), np.uint8)).view(bool)
    blank_share = cv2.blur((maps.writing < _BLANK).astype(np.float32), (1, _SHORTEST_BAND))
    blank_share = np.pad(blank_share, ((0, 0), (_BESIDE_BAND, _BESIDE_BAND)), constant_values=1)
    blank_on_left = blank_share[:, : -2 * _BESIDE_BAND]
    blank_on_right = blank_share[:, 2 * _BESIDE_BAND :]
    # On the side of the text there must be blanks between the lines, or the band is only the edge of close writing.
    has_spaced_lines = np.minimum(blank_on_left, blank_on_right) > _LEAST_BLANK_IN_TEXT
    has_margin = np.maximum(blank_on_left, blank_on_right) > _LEAST_BLANK_IN_MARGIN
    return unbroken & has_spaced_lines & has_margin


def _read_upright(window: np.ndarray) -> tuple[ImageView, ReaderMaps]:
    """A window of the reader's copy, turned a quarter whichever way looks less upside down, and its maps."""
    views = [turned_view(window, turn) for turn in (90, 270)]
    maps_of_views = [read_maps(view.grey, READER_LETTER_HEIGHT) for view in views]
    better = np.argmin([maps.inverted[maps.level].sum() for maps in maps_of_views])
    return views[better], maps_of_views[better]


def _is_plainly_upright(maps: ReaderMaps) -> bool:
    return bool(maps.level.any()) and float(maps.inverted[maps.level].mean()) < _PLAINLY_UPRIGHT


def _trace_note(
    maps: ReaderMaps, in_patch: np.ndarray, view: ImageView, turned_maps: ReaderMaps, corner: tuple[int, int]
) -> SidewaysNote:
    """The lines that the reader sees in a turned patch, as far as the page's own `maps` bear them out.

    `in_patch` masks the patch on the page's maps. `view` is its turned window, `turned_maps` are of that view, and
    `corner` is the x and y of the window in the reader's copy of the page.
    """
    note = SidewaysNote(turn=int(view.turn), spines=[], paths=[])
    page_size = np.rint(maps.reduction * maps.reduced.shape[::-1])
    for line in join_additions(trace_stretches(turned_maps), slope=0):
        whole_path = (mapped(line.points + 0.5, view.to_image) + corner) * maps.reduction - 0.5
        path = _written_length_of(whole_path, maps, in_patch)
        if path is None or not _may_be_a_note(path, maps):
            continue
        points = _after_quarter_turn(path, note.turn, page_size)
        letter_height = line.letter_height * float(maps.reduction.mean())
        note.paths.append(path)
        note.spines.append(Spine(points, letter_height, one_stretch(points), zone="margin"))
    return note


def _written_length_of(path: np.ndarray, maps: ReaderMaps, in_patch: np.ndarray) -> np.ndarray | None:
    """The stretch of a path that looked like writing on the whole page too, and has most points in the patch.

    Cut out so closely, a seam or the edge of the leaf looks like a line. None if too little of the path is left.
    """
    writing_nearby = cv2.dilate(maps.writing, np.ones((1, 3), np.uint8))
    written = np.flatnonzero(maps.values_at(writing_nearby, path) > _UNBROKEN)
    stretches = np.split(written, np.flatnonzero(np.diff(written) > _WIDEST_GAP_IN_A_LINE) + 1)

    def points_in_patch(indices: np.ndarray) -> int:
        return int(maps.values_at(in_patch, path[indices]).sum())

    stretch = max(stretches, key=points_in_patch)
    if len(stretch) < _FEWEST_LETTERS or points_in_patch(stretch) < _FEWEST_LETTERS - 1:
        return None
    # One more point at each end keeps the first and last letters whole.
    return path[max(stretch[0] - 1, 0) : stretch[-1] + 2]


def _may_be_a_note(path: np.ndarray, maps: ReaderMaps) -> bool:
    """Whether a path keeps clear of lines that are surely level, and its ink is not far paler than the text's."""
    if maps.values_at(maps.sideways, path).mean() < _SURELY_LEVEL:
        return False
    text_contrast = np.quantile(maps.contrast[maps.level], _STROKE_QUANTILE) if maps.level.any() else 0
    return bool(np.quantile(maps.values_at(maps.contrast, path), _STROKE_QUANTILE) > PALEST_INK * text_contrast)


def _after_quarter_turn(points: np.ndarray, turn: int, image_size: np.ndarray) -> np.ndarray:
    """Where points of an image lie after it is turned clockwise by 90 or 270 degrees."""
    width, height = image_size
    x, y = points.T
    return np.c_[height - 1 - y, x] if turn == 90 else np.c_[y, width - 1 - x]
