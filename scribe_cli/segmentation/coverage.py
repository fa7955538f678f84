"""Measure how much of the handwriting that the reader saw was accounted for, and say where the rest is."""

from collections import Counter
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from ..page import Addition, Box, Coverage, Zone
from .ink import find_blots
from .line_finding import PageLines
from .page_reader import CELL, ReaderMaps
from .sheet import InkSheet
from .spines import Spine

_SURELY_WRITING = 0.8  # the reader's probability. Fainter cells may be grain, and do not count as unread.
_LINE_REACH = 1.1  # letter heights from a spine, within which writing belongs to its line
_MOST_SET_ASIDE = 0.25  # of a page's writing. If more lies sideways or is cut off, it is text that was not read.
_WIDEST_GAP_IN_A_PATCH = 7  # cells. Unread writing that lies this near together is named as one patch.
_FEWEST_LETTERS_NAMED = 8  # a smaller patch is not worth the user's attention
_MOST_PATCHES_NAMED = 5  # so that the warning stays short
_ADDITION_PADDING = 0.7  # letter heights round an addition's spine, so that its box holds its letters
_DECIMALS = 3  # of the share read

# What has become of each cell of the maps.
_UNREAD = 0
_READ = 1
_SET_ASIDE = 2


class _LinePath(NamedTuple):
    """The course of a level line or of a sideways note, in the pixels of the level image."""

    zone: Zone
    points: np.ndarray
    letter_height: float
    sideways: bool


def measure_coverage(page_lines: PageLines, zone: Zone, was_cut: list[bool]) -> Coverage:
    """How much of a zone was read. `was_cut` says of each of its lines whether characters were found along it."""
    if zone != "main":
        # Writing along which no line was traced has no zone, and is counted against the main text alone.
        return Coverage(read=round(float(np.mean(was_cut)), _DECIMALS))

    states = _cell_states(page_lines, was_cut)
    is_writing = page_lines.maps.writing > _SURELY_WRITING
    unread = is_writing & (states == _UNREAD)
    # The extra cell makes the share 1 on a page where the reader is sure of nothing.
    read_cells = np.count_nonzero(is_writing & (states == _READ)) + 1
    return Coverage(
        read=round(float(read_cells / (read_cells + np.count_nonzero(unread))), _DECIMALS),
        unread=_largest_patches(unread, page_lines.maps, page_lines.sheet),
        cut_off=len(page_lines.cut_off),
    )


def _line_paths(page_lines: PageLines) -> list[_LinePath]:
    """Every line of the page, in the order in which each zone numbers its own."""
    paths = [_LinePath(line.zone, line.points, line.letter_height, sideways=False) for line in page_lines.spines]
    for note in page_lines.notes:
        for spine, points in zip(note.spines, note.paths, strict=True):
            paths.append(_LinePath("margin", points, spine.letter_height, sideways=True))
    return paths


def additions_outside(zone: Zone, page_lines: PageLines) -> tuple[Addition, ...]:
    """The additions of the other zones, each with the number by which it can be chosen."""
    counts = Counter[Zone]()
    additions = []
    for path in _line_paths(page_lines):
        if path.zone not in (zone, "main"):
            counts[path.zone] += 1
            box = _box_round(path.points, _ADDITION_PADDING * path.letter_height, page_lines.sheet)
            additions.append(Addition(path.zone, counts[path.zone], box))
    return tuple(additions)


def _cell_states(page_lines: PageLines, was_cut: list[bool]) -> np.ndarray:
    """A map of what was _READ as main text, what was _SET_ASIDE on purpose, and what is _UNREAD."""
    maps = page_lines.maps
    states = np.full(maps.writing.shape, _UNREAD, np.uint8)
    cell_size = CELL * float(maps.reduction.mean())

    def draw(points: np.ndarray, letter_height: float, state: int) -> None:
        thickness = max(1, round(2 * _LINE_REACH * letter_height / cell_size))
        cv2.polylines(states, [np.rint(maps.to_cells(points)).astype(np.int32)], False, (state,), thickness)

    not_read = list(page_lines.show_through)
    if _is_minor(page_lines.cut_off, page_lines):
        not_read += page_lines.cut_off
    for spine in not_read:
        draw(spine.extended_points(), spine.letter_height, _SET_ASIDE)

    notes_are_minor = _is_minor([spine for note in page_lines.notes for spine in note.spines], page_lines)
    for path in _line_paths(page_lines):
        if path.zone != "main" and (notes_are_minor or not path.sideways):
            draw(path.points, path.letter_height, _SET_ASIDE)

    for spine in compress(page_lines.in_zone("main"), was_cut):
        draw(spine.points, spine.letter_height, _READ)
    return states


def _is_minor(spines: list[Spine], page_lines: PageLines) -> bool:
    """Whether some writing outside the page's level lines is little enough to be set aside."""
    length = sum(spine.length for spine in spines)
    return length < _MOST_SET_ASIDE * (length + sum(line.length for line in page_lines.spines))


def _largest_patches(unread: np.ndarray, maps: ReaderMaps, sheet: InkSheet) -> tuple[Box, ...]:
    """The boxes in the upright image of the patches of unread cells that hold most letters, the largest first."""
    bridge = np.ones((_WIDEST_GAP_IN_A_PATCH, _WIDEST_GAP_IN_A_PATCH), np.uint8)
    patches = find_blots(cv2.morphologyEx(unread.view(np.uint8), cv2.MORPH_CLOSE, bridge))
    letters = np.bincount(patches.labels[unread], maps.letters_per_cell(unread), len(patches.area))
    boxes = []
    for patch in np.argsort(-letters)[:_MOST_PATCHES_NAMED]:
        if letters[patch] >= _FEWEST_LETTERS_NAMED:
            rows, columns = patches.window(patch)
            corners = np.array([(columns.start, rows.start), (columns.stop, rows.stop)]) - 0.5
            boxes.append(_box_round(maps.to_image(corners), 0, sheet))
    return tuple(boxes)


def _box_round(points: np.ndarray, padding: float, sheet: InkSheet) -> Box:
    """The box in the upright image round some points of the level image, and `padding` pixels beyond them."""
    extent = sheet.from_level(np.array([points.min(0) - padding, points.max(0) + padding]))
    (box,) = sheet.boxes(extent.reshape(1, 4)).tolist()
    return tuple(box)
