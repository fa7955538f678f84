"""Choosing part of a page: by line and word, by lines, by an outline, or by letter."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, get_args

import cv2
import numpy as np

from ..choices import DirectionChoice, ReadingOptions
from ..errors import InputError, UsageError
from ..formats.layout import LARGEST_COORDINATE, box_corners
from ..formats.letter_names import named_letter
from ..page import Box, Character, Line, Page, Word, Zone

CharacterTest = Callable[[Line, Word, Character], bool]
"""Says whether to keep a character, given its line, its word and itself."""

_SPAN = re.compile(r"(\d+)(?::(\d+))?(?:[-–](\d+)(?::(\d+))?)?")


class WordPosition(NamedTuple):
    """A word's place on its page, by numbers from 1. A `word` of infinity is the last of its line."""

    line: int
    word: float


def parse_spans(select: str) -> list[tuple[WordPosition, WordPosition]]:
    """The first and last word of each stretch that `--select` chooses. Commas part the stretches."""
    return [_parse_span(span, select) for span in "".join(select.split()).split(",")]


def _parse_span(span: str, select: str) -> tuple[WordPosition, WordPosition]:
    """From `3:2-4:5`, `3-4` or `3`. `select` is the whole option, for the message."""
    if match := _SPAN.fullmatch(span):
        # A number that is not given is 0, so one that is given may not be.
        line, word, last_line, last_word = map(int, match.groups("0"))
        all_from_one = all(int(number) > 0 for number in match.groups() if number)
        first = WordPosition(line, word or 1)
        last = WordPosition(last_line, last_word or math.inf) if last_line else WordPosition(line, word or math.inf)
        if all_from_one and first <= last:
            return first, last
    raise UsageError(
        f'--select "{select}" is not a passage. Write LINE:WORD-LINE:WORD, such as 3:2-4:5, or lines: 1,3-5.'
    )


def parse_ranges(ranges: str) -> Callable[[int], bool]:
    """A test of whether a number lies in ranges such as `1-18,21-`. Raises ValueError if they are malformed."""
    plain = "".join(ranges.split()).replace("–", "-").rstrip(",")
    bounds = [_parse_range(written) for written in re.split("[,;]", plain)]
    if any(first > last for first, last in bounds):
        raise ValueError(ranges)
    return lambda number: any(first <= number <= last for first, last in bounds)


def _parse_range(written: str) -> tuple[int, float]:
    """The first and last number of `3`, `3-5`, `3-` or `-5`."""
    first, dash, last = written.partition("-")
    if not dash:
        return int(first), int(first)
    if not last:
        return int(first), math.inf
    return int(first or 1), int(last)


def parse_region(region: str) -> np.ndarray:
    """The outline that `--region` gives as two opposite corners or as a polygon, in rows of x, y in pixels."""
    with suppress(ValueError):
        points = np.array(region.replace(",", " ").split(), dtype=float).reshape(-1, 2)
        if len(points) == 2:
            points = box_corners(*points.flat)
        is_polygon = len(points) >= 3 and (np.abs(points) < LARGEST_COORDINATE).all()
        if is_polygon and (np.ptp(points, axis=0) > 0).all():
            return points.round().astype(np.int32)
    raise UsageError(f'--region "{region}" is not a box or a polygon. Give pixels, such as 100,200,900,320.')


def parse_letters(letters: str) -> tuple[str, ...]:
    """The letters that `--letters` chooses, each once and in its order, from `אבג`, `a,b,c` or `aleph,bet`."""
    return tuple(dict.fromkeys(letter for name in re.split(r"[,\s]+", letters) for letter in named_letter(name)))


def check_options(reading: ReadingOptions) -> None:
    """Refuse a malformed choice once, before any page is read."""
    if reading.direction not in get_args(DirectionChoice) or reading.zone not in get_args(Zone):
        raise UsageError(f"Unknown direction or zone: {reading.direction}, {reading.zone}.")
    if reading.select:
        parse_spans(reading.select)
    if reading.region:
        parse_region(reading.region)
    if reading.passage and (reading.region or reading.zone != "main"):
        raise UsageError("--passage chooses the writing by itself, and takes no --region or --zone.")


def chooses_other_writing(reading: ReadingOptions) -> bool:
    """Whether the options ask for a region, a passage or a zone, in place of the page's main text."""
    return bool(reading.region or reading.passage) or reading.zone != "main"


def _middle(character: Character) -> tuple[float, float]:
    x1, y1, x2, y2 = character.box
    return (x1 + x2) / 2, (y1 + y2) / 2


def within(outline: np.ndarray, character: Character) -> bool:
    """Whether the middle of a character lies inside an outline, rows of x, y, or on it."""
    return cv2.pointPolygonTest(outline, _middle(character), measureDist=False) >= 0


def in_any(boxes: list[Box], character: Character) -> bool:
    """Whether the middle of a character lies in one of these boxes."""
    x, y = _middle(character)
    return any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in boxes)


def kept_lines(lines: Sequence[Line], wanted: CharacterTest) -> tuple[Line, ...]:
    """The lines with only the wanted characters, which keep their numbers. Raises InputError if none is left."""
    kept = []
    for line in lines:
        words = []
        for word in line.words:
            if characters := tuple(character for character in word.characters if wanted(line, word, character)):
                words.append(replace(word, characters=characters))
        if words:
            kept.append(replace(line, words=tuple(words)))
    if not kept:
        raise InputError(
            f"The chosen part of this page holds no writing. It has {len(lines)} lines.", "empty_selection"
        )
    return tuple(kept)


def keep(page: Page, wanted: CharacterTest) -> Page:
    """The page with only the wanted characters, which keep their numbers. Raises InputError if none is left."""
    return replace(page, lines=kept_lines(page.lines, wanted))


def with_only(page: Page, characters: set[Character]) -> Page:
    """The page with only these of its characters."""
    return keep(page, lambda _line, _word, character: character in characters)


def select(page: Page, chosen: str) -> Page:
    """The page with only the words that `--select` chooses, such as `3:2-4:5`."""
    spans = parse_spans(chosen)
    return keep(page, lambda line, word, _: any(first <= (line.number, word.number) <= last for first, last in spans))


def only(page: Page, ranges: str) -> Page:
    """The page with only the lines that the `only` column of a list chooses, such as `1-18,21-`."""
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
