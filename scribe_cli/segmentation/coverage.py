"""How much of the handwriting that the reader saw was accounted for, and where the rest is."""

from collections import Counter
from typing import NamedTuple

import cv2
import numpy as np

from ..page import Addition, Box, Coverage, Zone
from .page_reader import CELL, Maps
from .plan import Plan
from .sheet import Sheet
from .spines import Spine

_SURELY_WRITING = 0.8
_REACH = 1.1  # letter heights from a spine, within which writing belongs to its line
_MOST_ASIDE = 0.25  # of a page's writing. If more lies sideways or is cut off, it is text that was not read.
_ONE_PART = 7  # cells: unread patches that lie this near are named as one
_WORTH_NAMING, _MOST_NAMED = 8, 5  # letters in a part, and parts


class _Tally:
    """Marks on the reader's maps what was read, and what was set aside on purpose. The rest is unread."""

    _READ, _ASIDE = 1, 2

    def __init__(self, maps: Maps) -> None:
        self._maps, self._marks = maps, np.zeros(maps.writing.shape, np.uint8)

    def _mark(self, points: np.ndarray, letter_height: float, mark: int) -> None:
        width = max(1, round(2 * _REACH * letter_height / (CELL * float(self._maps.step.mean()))))
        cv2.polylines(self._marks, [np.rint(self._maps.to_cells(points)).astype(np.int32)], False, (mark,), width)

    def read(self, points: np.ndarray, letter_height: float) -> None:
        self._mark(points, letter_height, self._READ)

    def set_aside(self, points: np.ndarray, letter_height: float) -> None:
        self._mark(points, letter_height, self._ASIDE)

    def result(self) -> tuple[float, np.ndarray]:
        """The share read, and the largest unread parts as rows of x1, y1, x2, y2 in the pixels that were mapped."""
        writing = self._maps.writing > _SURELY_WRITING
        unread, read = writing & (self._marks == 0), np.count_nonzero(writing & (self._marks == self._READ))
        grouped = cv2.morphologyEx(unread.view(np.uint8), cv2.MORPH_CLOSE, np.ones((_ONE_PART, _ONE_PART), np.uint8))
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(grouped)
        letters = np.bincount(labels[unread], self._maps.letters_in_each(unread), count)
        largest = [part for part in np.argsort(-letters)[:_MOST_NAMED] if letters[part] >= _WORTH_NAMING]
        corners = np.c_[boxes[largest, :2], boxes[largest, :2] + boxes[largest, 2:4]].reshape(-1, 2)
        return float((read + 1) / (read + 1 + np.count_nonzero(unread))), self._maps.to_image(corners - 0.5).reshape(
            -1, 4
        )


def _box(points: np.ndarray, reach: float, sheet: Sheet) -> Box:
    """In the image, round points of the maps' image and as far beyond them as `reach`."""
    extent = sheet.from_level(np.array([points.min(0) - reach, points.max(0) + reach]))
    return tuple(sheet.boxes(extent.reshape(1, 4))[0].tolist())


class _Path(NamedTuple):
    zone: Zone
    points: np.ndarray
    letter_height: float
    sideways: bool


def _paths(plan: Plan) -> list[_Path]:
    """Every line of the page in the pixels of the maps' image, in the order in which each zone numbers its own."""
    level = [_Path(line.zone, line.points, line.letter_height, False) for line in plan.lines]
    notes = [each for note in plan.notes for each in zip(note.spines, note.paths, strict=True)]
    return level + [_Path("margin", points, spine.letter_height, True) for spine, points in notes]


def _additions(plan: Plan, zone: Zone) -> tuple[Addition, ...]:
    numbers, additions = Counter[Zone](), []
    for path in _paths(plan):
        numbers[path.zone] += 1
        if path.zone not in (zone, "main"):
            additions.append(
                Addition(path.zone, numbers[path.zone], _box(path.points, 0.7 * path.letter_height, plan.sheet))
            )
    return tuple(additions)


def _is_slight(spines: list[Spine], plan: Plan) -> bool:
    length = sum(spine.length for spine in spines)
    return length < _MOST_ASIDE * (length + sum(line.length for line in plan.lines))


def coverage_of(plan: Plan, zone: Zone, cut: list[bool]) -> Coverage:
    """`cut` says of each line of the zone whether characters were found along it."""
    if zone != "main":  # writing that has no line has no zone either, and is counted against the main text
        return Coverage(round(float(np.mean(cut)), 3), (), _additions(plan, zone))
    tally, paths = _Tally(plan.maps), _paths(plan)
    are_notes = _is_slight([spine for note in plan.notes for spine in note.spines], plan)
    for spine in plan.showing_through + (plan.cut_off if _is_slight(plan.cut_off, plan) else []):
        tally.set_aside(spine.drawn_on(), spine.letter_height)
    for path in paths:
        if path.zone != "main" and (are_notes or not path.sideways):
            tally.set_aside(path.points, path.letter_height)
    for path, was_cut in zip([path for path in paths if path.zone == "main"], cut, strict=True):
        if was_cut:
            tally.read(path.points, path.letter_height)
    read, unread = tally.result()
    boxes = tuple(_box(corners.reshape(2, 2), 0, plan.sheet) for corners in unread)
    return Coverage(round(read, 3), boxes, _additions(plan, zone), len(plan.cut_off))
