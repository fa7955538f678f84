"""Choosing part of a page: by line and word, by lines, by an outline, or by letter."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import get_args

import cv2
import numpy as np

from ..choices import DirectionChoice, ReadingOptions
from ..errors import InputError, UsageError
from ..formats.manifest import named_letter
from ..page import Box, Character, Line, Page, Word, Zone

Place = tuple[float, float]


def parse_span(select: str) -> tuple[Place, Place]:
    """`3:2-4:5`, `3-4` or `3`, as the first and last line and word."""
    match = re.fullmatch(r"(\d+)(?::(\d+))?(?:[-–](\d+)(?::(\d+))?)?", "".join(select.split()))
    if match:
        line, word, last_line, last_word = (part and int(part) for part in match.groups())
        first = (int(line), int(word or 1))
        last = (
            (int(last_line), int(last_word) if last_word else math.inf)
            if last_line
            else (int(line), int(word) if word else math.inf)
        )
        if (1, 1) <= first <= last:
            return first, last
    raise UsageError(f'--select "{select}" is not a passage. Write LINE:WORD-LINE:WORD, such as 3:2-4:5.')


def parse_ranges(ranges: str) -> Callable[[int], bool]:
    """`1-18,21-` as a test of a number. Raises ValueError on anything else."""
    spans = []
    for part in re.split("[,;]", "".join(ranges.split()).replace("–", "-").rstrip(",")):
        first, dash, last = part.partition("-")
        spans.append((int(first or (last and 1)), (int(last) if last else math.inf) if dash else int(first)))
    if any(first > last for first, last in spans):
        raise ValueError(ranges)
    return lambda number: any(first <= number <= last for first, last in spans)


def parse_region(region: str) -> np.ndarray:
    """A box of two corners, or a polygon, as rows of x, y."""
    try:
        points = np.array(region.replace(",", " ").split(), dtype=float).reshape(-1, 2)
        if len(points) == 2:
            points = points[[[0, 0], [1, 0], [1, 1], [0, 1]], [0, 1]]
        if len(points) >= 3 and (np.abs(points) < 1e7).all() and np.ptp(points, axis=0).all():
            return points.round().astype(np.int32)
    except ValueError:
        pass
    raise UsageError(f'--region "{region}" is not a box or a polygon. Give pixels, such as 100,200,900,320.')


def parse_letters(letters: str) -> set[str]:
    """`אבג`, `a,b,c` or `aleph,bet`."""
    return {letter for part in re.split(r"[,\s]+", letters) for letter in named_letter(part)}


def check(reading: ReadingOptions) -> None:
    """Refuse a malformed choice once, before any page is read."""
    if reading.direction not in get_args(DirectionChoice) or reading.zone not in get_args(Zone):
        raise UsageError(f"Unknown direction or zone: {reading.direction}, {reading.zone}.")
    if reading.select:
        parse_span(reading.select)
    if reading.region:
        parse_region(reading.region)
    if reading.passage and (reading.region or reading.zone != "main"):
        raise UsageError("--passage chooses the writing by itself, and takes no --region or --zone.")


def within(outline: np.ndarray, character: Character) -> bool:
    x1, y1, x2, y2 = character.box
    return cv2.pointPolygonTest(outline, ((x1 + x2) / 2, (y1 + y2) / 2), False) >= 0


def in_any(boxes: list[Box], character: Character) -> bool:
    x1, y1, x2, y2 = character.box
    x, y = (x1 + x2) / 2, (y1 + y2) / 2
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in boxes)


Wanted = Callable[[Line, Word, Character], bool]


def kept_lines(lines: Sequence[Line], wanted: Wanted) -> tuple[Line, ...]:
    """The lines with only the wanted characters, which keep their numbers. None at all is an error."""
    kept = []
    for line in lines:
        words = (replace(w, characters=tuple(c for c in w.characters if wanted(line, w, c))) for w in line.words)
        if left := tuple(word for word in words if word.characters):
            kept.append(replace(line, words=left))
    if not kept:
        raise InputError(
            f"The chosen part of this page holds no writing. It has {len(lines)} lines.", "empty_selection"
        )
    return tuple(kept)


def keep(page: Page, wanted: Wanted) -> Page:
    return replace(page, lines=kept_lines(page.lines, wanted))


def select(page: Page, span: str) -> Page:
    first, last = parse_span(span)
    return keep(page, lambda line, word, _: first <= (line.number, word.number) <= last)


def only(page: Page, ranges: str) -> Page:
    # Spreadsheets read a minus after a number as its sign, which would turn "from line 5" into "up to line 5".
    if negative := re.fullmatch(r"-(\d+)", ranges):
        line = negative[1]
        raise InputError(
            f'only is "{ranges}", which a spreadsheet may have made of "{line}-". '
            f'Type "{line}-," for line {line} and the rest, or "1-{line}," for the lines up to it, with the comma.',
            "bad_table",
        )
    try:
        wanted = parse_ranges(ranges)
    except ValueError as error:
        raise InputError(
            f'only is "{ranges}", but must be line numbers, such as 1-18,21-. '
            "If Excel has made a date of them, type them again with a comma at the end.",
            "bad_table",
        ) from error
    return keep(page, lambda line, _, __: wanted(line.number))
