"""Words between the lines and in the margins, found in the ink that the lines leave over.

A gloss may be a third of the height of its text, which is too small for the reader to follow. The grain of a skin and
the tops of tall letters make marks like words too, so a logistic regression sorts them: see `models/glosses.md`.
"""

import json
from dataclasses import replace
from functools import cache

import numpy as np

from ..numerics import logistic
from ..shipped import shipped
from .left_over import LeftOver, Marks, side_by_side
from .page_reader import Maps, read_maps
from .sheet import Sheet
from .show_through import ink_strength
from .spines import Spine

LIKELY_GLOSS = 0.25  # under a half, since the collections that it was fitted on leave many true glosses untagged
_ONE_GLOSS = 1.6  # letter heights: the widest gap between the words of a gloss
_SAME_GLOSS = 0.6  # letter heights apart, and the share of a length
_AT_THE_EDGE = 2.5  # letter heights from the image's edge, where captions, rulers and the facing page are
_WORTH_A_LOOK = 0.03  # the reader's probability of writing, below which a mark is passed over
_GLOSS_SIZE, _SURROUNDINGS = 0.6, 2  # of the text's letter height
# Beyond these, more or less says nothing further: the reader's log odds of a gloss, strokes, and the share inked.
_LEAST_INTERLINEAR, _MOST_STROKES, _MOST_INKED = -3, 10, 0.4


@cache
def _weights() -> dict[str, float]:
    return json.loads(shipped("models/glosses.json").read_bytes())


def _is_at_the_edge(word: Marks, left_over: LeftOver) -> bool:
    room = [min(span.start, side - span.stop) for span, side in zip(word.window, left_over.ink.shape, strict=True)]
    return min(room) < _AT_THE_EDGE * left_over.letter_height


def _writing_when_enlarged(word: Marks, left_over: LeftOver) -> float:
    """The reader's probability of handwriting when it is shown the word's surroundings at a gloss's size.

    Between the lines that says nothing, since the text fills the view. In a margin it tells a note from a stain.
    """
    (rows, columns), reach = word.window, round(_SURROUNDINGS * left_over.letter_height)
    top, left = max(rows.start - reach, 0), max(columns.start - reach, 0)
    around = left_over.dark[top : rows.stop + reach, left : columns.stop + reach]
    maps = read_maps(255 - around, _GLOSS_SIZE * left_over.letter_height)
    inked = np.argwhere(word.ink)[:, ::-1] + (columns.start - left, rows.start - top)
    return float(maps.at(maps.writing, inked).mean())


def candidates(
    left_over: LeftOver, main: list[Spine], sheet: Sheet, maps: Maps
) -> list[tuple[Marks, Spine, dict[str, float]]]:
    """Each mark that is shaped like a word, its spine, and the traits by which it is judged."""
    text_ink, found = float(np.median([ink_strength(line, sheet) for line in main[::3]])), []
    for word in left_over.words():
        if maps.at(maps.writing, word.middle_row / left_over.scale).mean() < _WORTH_A_LOOK:
            continue
        spine = left_over.spine_of(word)
        writing, interlinear, sideways = (
            float(maps.at(plane, spine.points).mean()) for plane in (maps.writing, maps.interlinear, maps.sideways)
        )
        in_margin = spine.zone == "margin"
        if in_margin and (sideways > 0 or _is_at_the_edge(word, left_over)):
            continue
        traits = {
            "constant": 1.0,
            "in_margin": float(in_margin),
            "root_of_writing": 0.0 if in_margin else writing**0.5,
            "root_of_writing_in_margin": writing**0.5 if in_margin else 0.0,
            "writing_when_enlarged": _writing_when_enlarged(word, left_over) if in_margin else 0.0,
            "interlinear": 0.0 if in_margin else max(interlinear, _LEAST_INTERLINEAR),
            "share_of_text_ink": min(ink_strength(spine, sheet) / max(text_ink, 1), 1),
            "log_strokes": float(np.log(min(word.strokes, _MOST_STROKES))),
            "share_inked": min(float(word.ink.mean()), _MOST_INKED),
        }
        found.append((word, spine, traits))
    return found


def _from_ink(left_over: LeftOver, main: list[Spine], sheet: Sheet, maps: Maps) -> list[Spine]:
    words = np.zeros_like(left_over.ink)
    for word, _, traits in candidates(left_over, main, sheet, maps):
        if logistic(np.dot([_weights()[name] for name in traits], list(traits.values()))) > LIKELY_GLOSS:
            words[word.window] |= word.ink
    glosses = side_by_side(words, _ONE_GLOSS * left_over.letter_height) if words.any() else []
    return list(map(left_over.spine_of, glosses))


def _shared_length(one: Spine, other: Spine, letter_height: float) -> float:
    left, right = max(one.left, other.left), min(one.right, other.right)
    apart = abs(one.height_at((left + right) / 2) - other.height_at((left + right) / 2)) if left < right else np.inf
    return right - left if apart < _SAME_GLOSS * letter_height else 0


def _merged(traced: list[Spine], from_ink: list[Spine], letter_height: float) -> list[Spine]:
    """The ink gives a gloss's ends better. But one that touches its line is found there only in part."""
    whole = [
        g for g in traced if sum(_shared_length(g, part, letter_height) for part in from_ink) < _SAME_GLOSS * g.length
    ]
    return whole + [part for part in from_ink if not any(_shared_length(part, gloss, letter_height) for gloss in whole)]


def _beside(gloss: Spine, lines: list[Spine]) -> int:
    """The number in `lines` of the one that a gloss belongs to: the nearest, with a leaning to the one below."""
    x, y = gloss.centre
    return int(np.argmin([abs(n.height_at(x) - y - n.letter_height) + max(n.left - x, x - n.right, 0) for n in lines]))


def _in_its_zone(gloss: Spine, main: list[Spine]) -> Spine:
    """What stands level with the text but beyond the ends of all its lines is in the margin."""
    return gloss if any(line.left < gloss.centre[0] < line.right for line in main) else replace(gloss, zone="margin")


def with_glosses(lines: list[Spine], aside: list[Spine], sheet: Sheet, maps: Maps, right_to_left: bool) -> list[Spine]:
    """The lines, with the additions completed from the ink. Those that it gives come last, in the order of the text.

    The ink along the spines that were set `aside` is passed over.
    """
    main = [line for line in lines if line.zone == "main"]
    others = [line for line in lines if line.zone != "interlinear"]
    if not main:
        return lines
    left_over = LeftOver.by(others + aside, sheet)
    traced = [replace(line, letter_height=left_over.height_along(line)) for line in lines if line.zone == "interlinear"]
    glosses = _merged(traced, _from_ink(left_over, main, sheet, maps), sheet.letter_height)
    placed = sorted(
        ((_beside(gloss, main), _in_its_zone(gloss, main)) for gloss in glosses),
        key=lambda each: (each[0], -each[1].right if right_to_left else each[1].left),
    )
    return others + [replace(gloss, block=main[number].block) for number, gloss in placed]
