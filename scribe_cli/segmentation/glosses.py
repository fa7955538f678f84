"""Find glosses, between the lines and in the margins, in the ink that the lines leave over.

A gloss may be a third of the height of its text, which is too small for the reader to follow. The grain of a skin and
the tops of tall letters make marks like words too, so a logistic regression sorts them: see `models/glosses.md`.
"""

import json
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ..numerics import logistic
from ..shipped import shipped
from .left_over import LeftOverInk, Mark, find_left_over_ink, group_into_marks
from .page_reader import ReaderMaps, read_maps
from .sheet import InkSheet
from .show_through import ink_strength
from .spines import Spine

LIKELY_GLOSS = 0.25
"""The probability from which a mark is kept. It is low since the training pages leave many glosses untagged."""

# Which marks are judged.
_FAINTEST_WRITING = 0.03  # the reader's probability, below which a mark is passed over
_AT_THE_EDGE = 2.5  # letter heights from the image's edge, where captions, rulers and the facing page are

# Their traits. The regression was fitted with these numbers, so they cannot change without it.
_TEXT_SAMPLING = 3  # the ink of one main line in so many is measured, for speed
_GLOSS_SIZE = 0.6  # of the text's letter height: the size at which the reader is shown a mark again
_SURROUNDINGS = 2  # of the text's letter height: how much it is then shown on each side of the mark
_LEAST_INTERLINEAR = -3  # the reader's log odds of a gloss. Lower says nothing further.
_MOST_STROKES = 10  # across a mark. More say nothing further.
_MOST_INKED = 0.4  # of a mark's box. More says nothing further.

# Putting glosses together.
_WIDEST_GAP_IN_A_GLOSS = 1.6  # of the text's letter height. Words further apart are two glosses.
_SAME_PATH = 0.6  # of the text's letter height. Two spines nearer than this in depth follow the same writing.
_MOSTLY_FOUND = 0.6  # of a traced gloss's length. If the ink gives less of it, the traced spine is kept instead.


class GlossCandidate(NamedTuple):
    """A mark that is shaped like a word, its spine, and its traits under the names in `models/glosses.json`."""

    mark: Mark
    spine: Spine
    traits: dict[str, float]


def with_glosses(
    lines: list[Spine], not_read: list[Spine], sheet: InkSheet, maps: ReaderMaps, right_to_left: bool
) -> list[Spine]:
    """A page's lines, with its glosses completed from the ink. The glosses come last, in the order of the text.

    The ink along the spines that are `not_read`, such as show-through, is passed over.
    """
    main = [line for line in lines if line.zone == "main"]
    if not main:
        return lines
    not_interlinear = [line for line in lines if line.zone != "interlinear"]
    left_over = find_left_over_ink(not_interlinear + not_read, sheet)
    traced = [
        replace(line, letter_height=left_over.letter_height_along(line)) for line in lines if line.zone == "interlinear"
    ]
    glosses = _merged(traced, _glosses_in_ink(left_over, main, sheet, maps), sheet.letter_height)
    return not_interlinear + _placed_in_text(glosses, main, right_to_left)


def gloss_candidates(
    left_over: LeftOverInk, main: list[Spine], sheet: InkSheet, maps: ReaderMaps
) -> list[GlossCandidate]:
    """The marks that the regression is to judge. `main` are the lines of the main text."""
    text_ink = float(np.median([ink_strength(line, sheet) for line in main[::_TEXT_SAMPLING]]))
    candidates = []
    for mark in left_over.word_like_marks():
        if maps.values_at(maps.writing, mark.middle_row / left_over.scale).mean() < _FAINTEST_WRITING:
            continue
        spine = left_over.spine_of(mark)
        writing, interlinear, sideways = (
            float(maps.values_at(cell_map, spine.points).mean())
            for cell_map in (maps.writing, maps.interlinear, maps.sideways)
        )
        in_margin = spine.zone == "margin"
        if in_margin and (sideways > 0 or _is_at_the_edge(mark, left_over)):
            continue
        traits = {
            "constant": 1.0,
            "in_margin": float(in_margin),
            "root_of_writing": 0.0 if in_margin else writing**0.5,
            "root_of_writing_in_margin": writing**0.5 if in_margin else 0.0,
            "writing_when_enlarged": _writing_when_enlarged(mark, left_over) if in_margin else 0.0,
            "interlinear": 0.0 if in_margin else max(interlinear, _LEAST_INTERLINEAR),
            "share_of_text_ink": min(ink_strength(spine, sheet) / max(text_ink, 1), 1),
            "log_strokes": float(np.log(min(mark.strokes, _MOST_STROKES))),
            "share_inked": min(float(mark.ink.mean()), _MOST_INKED),
        }
        candidates.append(GlossCandidate(mark, spine, traits))
    return candidates


def _is_at_the_edge(mark: Mark, left_over: LeftOverInk) -> bool:
    rows, columns = mark.window
    height, width = left_over.ink.shape
    distance = min(rows.start, height - rows.stop, columns.start, width - columns.stop)
    return distance < _AT_THE_EDGE * left_over.letter_height


def _writing_when_enlarged(mark: Mark, left_over: LeftOverInk) -> float:
    """The reader's probability of handwriting when it is shown a mark's surroundings at a gloss's size.

    Between the lines that says nothing, since the text fills the view. In a margin it tells a gloss from a stain.
    """
    rows, columns = mark.window
    reach = round(_SURROUNDINGS * left_over.letter_height)
    top = max(rows.start - reach, 0)
    left = max(columns.start - reach, 0)
    surroundings = left_over.darkness[top : rows.stop + reach, left : columns.stop + reach]
    maps = read_maps(255 - surroundings, _GLOSS_SIZE * left_over.letter_height)
    inked_points = np.argwhere(mark.ink)[:, ::-1] + (columns.start - left, rows.start - top)
    return float(maps.values_at(maps.writing, inked_points).mean())


@cache
def _regression_weights() -> dict[str, float]:
    return json.loads(shipped("models/glosses.json").read_bytes())


def _probability_of_gloss(traits: dict[str, float]) -> float:
    weights = [_regression_weights()[name] for name in traits]
    return float(logistic(np.dot(weights, list(traits.values()))))


def _glosses_in_ink(left_over: LeftOverInk, main: list[Spine], sheet: InkSheet, maps: ReaderMaps) -> list[Spine]:
    """A spine for each row of marks that the regression takes for words."""
    words = np.zeros_like(left_over.ink)
    for candidate in gloss_candidates(left_over, main, sheet, maps):
        if _probability_of_gloss(candidate.traits) > LIKELY_GLOSS:
            words[candidate.mark.window] |= candidate.mark.ink
    if not words.any():
        return []
    glosses = group_into_marks(words, widest_gap=_WIDEST_GAP_IN_A_GLOSS * left_over.letter_height)
    return [left_over.spine_of(gloss) for gloss in glosses]


def _shared_length(first: Spine, second: Spine, letter_height: float) -> float:
    """The pixels over which two spines follow the same writing."""
    left = max(first.left, second.left)
    right = min(first.right, second.right)
    if left >= right:
        return 0
    middle = (left + right) / 2
    on_same_path = abs(first.y_at(middle) - second.y_at(middle)) < _SAME_PATH * letter_height
    return right - left if on_same_path else 0


def _merged(traced: list[Spine], from_ink: list[Spine], letter_height: float) -> list[Spine]:
    """One spine for each gloss that the reader traced, or that was found in the ink, or both.

    The ink gives a gloss's ends better, and is preferred. But a gloss that touches its line is found there only in
    part, and then the traced spine is kept.
    """

    def length_found_in_ink(gloss: Spine) -> float:
        return sum(_shared_length(gloss, inked, letter_height) for inked in from_ink)

    kept = [gloss for gloss in traced if length_found_in_ink(gloss) < _MOSTLY_FOUND * gloss.length]
    new = [inked for inked in from_ink if not any(_shared_length(inked, gloss, letter_height) for gloss in kept)]
    return kept + new


def _index_of_glossed_line(gloss: Spine, main: list[Spine]) -> int:
    """The index of the line that a gloss belongs to.

    A gloss usually stands above its line, so its distance is taken from a letter height above each spine.
    """
    x, y = gloss.centre
    distances = [abs(line.y_at(x) - y - line.letter_height) + max(line.left - x, x - line.right, 0) for line in main]
    return int(np.argmin(distances))


def _placed_in_text(glosses: list[Spine], main: list[Spine], right_to_left: bool) -> list[Spine]:
    """The glosses in reading order, each in the column of its line. One beyond the ends of all lines is marginal."""
    line_indices = {gloss: _index_of_glossed_line(gloss, main) for gloss in glosses}

    def reading_order(gloss: Spine) -> tuple[int, float]:
        return line_indices[gloss], -gloss.right if right_to_left else gloss.left

    placed = []
    for gloss in sorted(glosses, key=reading_order):
        x, _ = gloss.centre
        zone = gloss.zone if any(line.left < x < line.right for line in main) else "margin"
        placed.append(replace(gloss, block=main[line_indices[gloss]].block, zone=zone))
    return placed
