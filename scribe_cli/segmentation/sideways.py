"""Notes that run up or down a page whose text is level."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..formats.layout import mapped
from .page_reader import CELL, READER_LETTER_HEIGHT, Maps, read_maps
from .rows import in_rows
from .show_through import PALEST
from .spines import Spine, trace
from .view import turned_view

_FEWEST_LETTERS = 3
_WORTH_A_LOOK = 0.25  # the probability of writing at which a place is read again, turned
_GAP_IN_A_NOTE = 3  # letter heights
_ONE_NOTE = (21, 7)  # cells down and across: patches that lie this near are words, or lines, of one note
_SURROUNDINGS = (101, 3)  # cells by which a note is enlarged, since where it touches the text it is seen as that
_SHORTEST_BAND, _BESIDE = 17, 5  # cells
_UNBROKEN, _BLANK = 0.38, 0.25  # probabilities of writing
_BLANKS_IN_TEXT, _BLANKS_IN_MARGIN = 0.28, 0.75  # of their height
_UPRIGHT, _SURELY_LEVEL = -1.0, -6.0  # log odds of being upside down, and of lying sideways
_STRONG_STROKES = 0.75  # the quantile of contrast by which two inks are compared


@dataclass(frozen=True, eq=False)
class Note:
    """`spines` are in the pixels of the whole image turned clockwise by `turn` degrees. `paths` are their points
    before that turn."""

    turn: int
    spines: list[Spine]
    paths: list[np.ndarray]


def _turned(size: np.ndarray, turn: int, points: np.ndarray) -> np.ndarray:
    """Points of an image of `size` (width, height) after a clockwise turn of 90 or 270 degrees."""
    x, y = points.T
    return np.c_[size[1] - 1 - y, x] if turn == 90 else np.c_[y, size[0] - 1 - x]


def _may_be_a_note(maps: Maps, path: np.ndarray) -> bool:
    """Not if it runs through the first letters of lines that are surely level, or is far paler than the text."""
    if maps.at(maps.sideways, path).mean() < _SURELY_LEVEL:
        return False
    text = np.quantile(maps.contrast[maps.level], _STRONG_STROKES) if maps.level.any() else 0
    return bool(np.quantile(maps.at(maps.contrast, path), _STRONG_STROKES) > PALEST * text)


def _read_note(maps: Maps, cells: np.ndarray, box: np.ndarray) -> tuple[Note, float]:
    """`cells` marks the note on the maps, within `box` (x, y, width, height). It is read whichever way looks upright.

    It is cut out closely, since beside the text it would be taken to run as the text does. With the note comes
    the reader's mean log odds that it is still upside down.
    """
    left, top = (box[:2] * CELL).tolist()
    right, bottom = ((box[:2] + box[2:]) * CELL).tolist()
    views = [turned_view(maps.reduced[top:bottom, left:right], turn) for turn in (90, 270)]
    readings = [(view, read_maps(view.grey, READER_LETTER_HEIGHT)) for view in views]
    view, seen = min(readings, key=lambda each: each[1].inverted[each[1].level].sum())
    note, size = Note(int(view.turn), [], []), np.rint(maps.step * maps.reduced.shape[::-1])
    to_window = cv2.invertAffineTransform(view.from_image)
    for line in in_rows(trace(seen)):
        path = (mapped(line.points + 0.5, to_window) + (left, top)) * maps.step - 0.5
        # Cut out so closely, a seam or the edge of the leaf looks like a line too. On the whole page it did not.
        written = np.flatnonzero(maps.at(cv2.dilate(maps.writing, np.ones((1, 3), np.uint8)), path) > _UNBROKEN)
        runs = np.split(written, np.flatnonzero(np.diff(written) > _GAP_IN_A_NOTE) + 1)
        run = max(runs, key=lambda each: maps.at(cells, path[each]).sum())
        if len(run) >= _FEWEST_LETTERS and maps.at(cells, path[run]).sum() >= _FEWEST_LETTERS - 1:
            path = path[max(run[0] - 1, 0) : run[-1] + 2]
            if not _may_be_a_note(maps, path):
                continue
            points, letter_height = _turned(size, note.turn, path), line.letter_height * float(maps.step.mean())
            note.paths.append(path)
            note.spines.append(Spine(points, letter_height, points[[0, -1], 0][None], zone="margin"))
    return note, float(seen.inverted[seen.level].mean()) if seen.level.any() else 0.0


def _along_the_text(maps: Maps) -> np.ndarray:
    """The cells of a narrow, unbroken band of writing down one side of the text.

    A note that touches the ends of the lines is seen as part of them, but it also fills the spaces between them.
    """
    written = (maps.writing > _UNBROKEN).view(np.uint8)
    unbroken = cv2.morphologyEx(written, cv2.MORPH_OPEN, np.ones((_SHORTEST_BAND, 1), np.uint8))
    window, margins = (1, _SHORTEST_BAND), ((0, 0), (_BESIDE, _BESIDE))
    # On the side of the text there must be blanks between the lines, or the band is only the edge of close writing.
    blanks = np.pad(cv2.blur((maps.writing < _BLANK).astype(np.float32), window), margins, constant_values=1)
    before, after = blanks[:, : -2 * _BESIDE], blanks[:, 2 * _BESIDE :]
    return (
        unbroken.view(bool)
        & (np.minimum(before, after) > _BLANKS_IN_TEXT)
        & (np.maximum(before, after) > _BLANKS_IN_MARGIN)
    )


def sideways_notes(maps: Maps) -> list[Note]:
    seen = (maps.writing > _WORTH_A_LOOK) & (maps.sideways > 0)
    sideways = seen | _along_the_text(maps)
    grouped = cv2.morphologyEx(sideways.view(np.uint8), cv2.MORPH_CLOSE, np.ones(_ONE_NOTE, np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(grouped, np.ones(_SURROUNDINGS, np.uint8)))
    letters, seen_letters = (np.bincount(labels[each], maps.letters_in_each(each), count) for each in (sideways, seen))
    notes = []
    for number in np.flatnonzero(letters >= _FEWEST_LETTERS):
        note, inverted = _read_note(maps, (labels == number) & grouped.view(bool), boxes[number, :4])
        # A row of initials makes such a band too, but turned it has no way up.
        if note.spines and (seen_letters[number] >= _FEWEST_LETTERS or inverted < _UPRIGHT):
            notes.append(note)
    return notes
