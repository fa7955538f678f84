"""The changes that can be made to a page's cuts. Each gives a new layout, and leaves the old one as it was."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import mode
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from ..errors import UsageError
from ..formats.crop_record import Coordinate
from ..formats.layout import Layout, LayoutLine, LayoutShape, box_corners
from ..formats.letter_names import named_letter
from ..formats.page_xml_writer import hull, is_numbered_region
from ..page import Box, Zone, runs_downwards, union
from ..segmentation.given_glyphs import glyph_box

Index = Annotated[int, Meta(ge=0)]
Place = tuple[Index, Index, Index]
"""A glyph's line in the layout, its word in that line, and itself in that word, each counted from 0."""
Places = Annotated[list[Place], Meta(min_length=1)]
Point = tuple[Coordinate, Coordinate]

_NARROWEST_HALF = 2
"""Pixels."""
_LONGEST_LETTER = 12
"""Code points: enough for a joined piece with its marks."""
_LONGEST_NAME = 80


class _Edit(Struct, frozen=True, tag=str.lower, tag_field="edit"):
    pass


class Delete(_Edit, frozen=True):
    glyphs: Places


class Merge(_Edit, frozen=True):
    glyphs: Places


class Split(_Edit, frozen=True):
    """Across the line, through the point `at` or else through the glyph's middle."""

    glyph: Place
    at: Point | None = None


class Relabel(_Edit, frozen=True):
    glyphs: Places
    letter: str


class Rezone(_Edit, frozen=True):
    """It moves the whole lines of these glyphs."""

    glyphs: Places
    zone: Zone


class Gather(_Edit, frozen=True):
    """It puts the whole words of these glyphs into the passage of this `name`."""

    glyphs: Places
    name: str


class Release(_Edit, frozen=True):
    """It takes the words of these glyphs out of a passage or, with none, all its words."""

    name: str
    glyphs: list[Place] = []


class Cut(_Edit, frozen=True):
    """The writing within an `outline` is cut afresh."""

    outline: Annotated[list[Point], Meta(min_length=3, max_length=5000)]


class Invert(_Edit, frozen=True):
    """The line of this glyph is cut afresh, the other way up."""

    glyph: Place


class Turn(_Edit, frozen=True):
    """The whole page is cut afresh, turned clockwise `by` so many more degrees."""

    by: Literal[0, 90, 180, 270]


LayoutEdit = Delete | Merge | Split | Relabel | Rezone | Gather | Release
"""Those that need no image."""
Edit = LayoutEdit | Cut | Invert | Turn


def places(layout: Layout) -> Iterator[tuple[Place, LayoutShape]]:
    for line_index, line in enumerate(layout.lines):
        for word_index, word in enumerate(line.words):
            for glyph_index, glyph in enumerate(word.glyphs):
                yield (line_index, word_index, glyph_index), glyph


def page_turn(layout: Layout) -> int:
    """The clockwise quarter turn that sets most of the main text upright."""
    lines = [line for line in layout.lines if line.zone == "main"] or layout.lines
    return mode(round(line.turn / 90) % 4 * 90 for line in lines) if lines else 0


def glyph_at(layout: Layout, place: Place) -> LayoutShape:
    line, word, glyph = place
    try:
        return layout.lines[line].words[word].glyphs[glyph]
    except IndexError:
        raise UsageError("That letter is no longer on the page.") from None


def _drawn_glyph(box: Box, text: str | None = None) -> LayoutShape:
    """It has no sum of ink, so that it is cut by its box."""
    return LayoutShape(box_corners(*box), text)


def _with_words(
    layout: Layout, changed: set[tuple[int, int]], change: Callable[[int, int, LayoutShape], LayoutShape]
) -> Layout:
    """The layout with `change` made to the words at these lines and places. What is left with no glyph goes."""
    lines: list[LayoutLine] = list(layout.lines)
    for index in {line for line, _ in changed}:
        line = lines[index]
        words = [
            change(index, place, word) if (index, place) in changed else word for place, word in enumerate(line.words)
        ]
        words = [
            replace(word, outline=box_corners(*union(map(glyph_box, word.glyphs)))) for word in words if word.glyphs
        ]
        outlines = [word.outline for word in words] + ([] if line.baseline is None else [line.baseline])
        lines[index] = replace(line, words=tuple(words), outline=hull(outlines) if words else line.outline)
    return replace(layout, lines=tuple(line for line in lines if line.words))


def _with_glyphs(layout: Layout, instead: dict[Place, list[LayoutShape]]) -> Layout:
    """The layout with some glyphs `instead` of the one at each place."""
    for place in instead:
        glyph_at(layout, place)

    def change(line: int, place: int, word: LayoutShape) -> LayoutShape:
        glyphs = (new for index, glyph in enumerate(word.glyphs) for new in instead.get((line, place, index), [glyph]))
        return replace(word, glyphs=tuple(glyphs))

    return _with_words(layout, {(line, word) for line, word, _ in instead}, change)


def _merged(layout: Layout, glyphs: list[Place]) -> Layout:
    first, *rest = chosen = sorted(set(glyphs))
    in_its_line = [place for place, _ in places(replace(layout, lines=layout.lines[: first[0] + 1])) if place >= first]
    if not rest or chosen != in_its_line[: len(chosen)]:
        raise UsageError("To merge letters, choose two or more that stand next to each other in one line.")
    shapes = [glyph_at(layout, place) for place in chosen]
    letters = {shape.text for shape in shapes} - {None}
    whole = _drawn_glyph(union(map(glyph_box, shapes)), letters.pop() if len(letters) == 1 else None)
    return _with_glyphs(layout, {first: [whole]} | {place: [] for place in rest})


def _split(layout: Layout, place: Place, at: Point | None) -> Layout:
    glyph, line = glyph_at(layout, place), layout.lines[place[0]]
    # The direction of reading, as a step in the image: that of an upright line, turned back by the line's turn.
    upright = 1j if runs_downwards(line.direction) else -1 if line.direction == "rtl" else 1
    onwards = upright * np.exp(-1j * np.radians(line.turn))
    axis, step = (0, onwards.real) if abs(onwards.real) >= abs(onwards.imag) else (1, onwards.imag)
    lower, upper = list(glyph_box(glyph)), list(glyph_box(glyph))
    cut = round(at[axis] if at else (lower[axis] + lower[axis + 2]) / 2)
    if not lower[axis] + _NARROWEST_HALF <= cut <= lower[axis + 2] - _NARROWEST_HALF:
        raise UsageError("Split a letter nearer to its middle.")
    lower[axis + 2] = upper[axis] = cut
    halves = [_drawn_glyph((x1, y1, x2, y2)) for x1, y1, x2, y2 in (lower, upper)]
    return _with_glyphs(layout, {place: halves if step > 0 else halves[::-1]})


def _relabelled(layout: Layout, glyphs: list[Place], typed: str) -> Layout:
    letter = named_letter(typed.strip())
    if len(letter) > _LONGEST_LETTER or not all(unicodedata.category(sign)[0] in "LM" for sign in letter):
        raise UsageError("Type a letter, or the name of a Hebrew one such as aleph. Type nothing to leave it unnamed.")
    return _with_glyphs(layout, {place: [replace(glyph_at(layout, place), text=letter or None)] for place in glyphs})


def with_lines(layout: Layout, new: list[LayoutLine]) -> Layout:
    """The layout with each new line put in its zone, after the last of its column that lies above it."""
    lines, back = list(layout.lines), np.exp(1j * np.radians(page_turn(layout)))

    def upright(line: LayoutLine) -> np.ndarray:
        """Its outline on the upright page, as complex numbers, with the lines following each other down the page."""
        return line.outline @ [1, 1j] * back * {"ttb-rl": -1j, "ttb-lr": 1j}.get(line.direction or "", 1)

    for line in new:
        middle = upright(line).mean()
        of_zone = [index for index, other in enumerate(lines) if other.zone == line.zone]
        in_column = [i for i in of_zone if upright(lines[i]).real.min() <= middle.real <= upright(lines[i]).real.max()]
        nearest = min(
            in_column or of_zone, key=lambda index: abs(upright(lines[index]).mean().imag - middle.imag), default=None
        )
        if nearest is None:
            lines.insert(0 if line.zone == "main" else len(lines), line)
        else:
            block = lines[nearest].block
            column = [index for index in of_zone if lines[index].block == block]
            above = [index for index in column if upright(lines[index]).mean().imag <= middle.imag]
            regions = tuple(filter(is_numbered_region, lines[nearest].passages))
            named = tuple(name for name in line.passages if not is_numbered_region(name))
            lines.insert(above[-1] + 1 if above else column[0], replace(line, block=block, passages=named + regions))
    return replace(layout, lines=tuple(lines))


def _rezoned(layout: Layout, glyphs: list[Place], zone: Zone) -> Layout:
    for place in glyphs:
        glyph_at(layout, place)
    moved = {line for line, _, _ in glyphs if layout.lines[line].zone != zone}
    staying = tuple(line for index, line in enumerate(layout.lines) if index not in moved)
    return with_lines(
        replace(layout, lines=staying), [replace(layout.lines[index], zone=zone) for index in sorted(moved)]
    )


def passage_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if (
        not name
        or len(name) > _LONGEST_NAME
        or not name.isprintable()
        or name.startswith("-")
        or is_numbered_region(name)
    ):
        raise UsageError("Give the passage a short name, such as: addition to line 7.")
    return name


def _on_its_words(layout: Layout, name: str) -> Layout:
    """A passage that holds whole lines is given to each of their words, so that single words can leave it."""
    lines = [
        replace(
            line,
            passages=tuple(other for other in line.passages if other != name),
            words=tuple(replace(word, passages=tuple(dict.fromkeys((*word.passages, name)))) for word in line.words),
        )
        if name in line.passages
        else line
        for line in layout.lines
    ]
    return replace(layout, lines=tuple(lines))


def _regathered(layout: Layout, glyphs: list[Place], name: str, belongs: bool) -> Layout:
    for place in glyphs:
        glyph_at(layout, place)

    def change(_line: int, _place: int, word: LayoutShape) -> LayoutShape:
        others = tuple(other for other in word.passages if other != name)
        return replace(word, passages=(*others, name) if belongs else others)

    return _with_words(_on_its_words(layout, name), {(line, word) for line, word, _ in glyphs}, change)


def _released(layout: Layout, glyphs: list[Place], name: str) -> Layout:
    if glyphs:
        return _regathered(layout, glyphs, name, belongs=False)
    layout = _regathered(layout, [place for place, _ in places(layout)], name, belongs=False)
    return replace(
        layout, empty_passages={other: outline for other, outline in layout.empty_passages.items() if other != name}
    )


def edited(layout: Layout, edit: LayoutEdit) -> Layout:
    match edit:
        case Delete(glyphs):
            return _with_glyphs(layout, {place: [] for place in glyphs})
        case Merge(glyphs):
            return _merged(layout, glyphs)
        case Split(glyph, at):
            return _split(layout, glyph, at)
        case Relabel(glyphs, letter):
            return _relabelled(layout, glyphs, letter)
        case Rezone(glyphs, zone):
            return _rezoned(layout, glyphs, zone)
        case Gather(glyphs, name):
            return _regathered(layout, glyphs, passage_name(name), belongs=True)
        case Release(name, glyphs):
            return _released(layout, glyphs, name)
