"""Cutting the writing that a scholar has drawn round, at whatever angle it lies."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from statistics import mode

import cv2
import numpy as np

from ..arrays import spread_out
from ..errors import InputError
from ..formats.layout import CropRecord, Layout, LayoutLine, stated_direction
from ..formats.page_xml_writer import layout_line
from ..page import Line, Page, ReadingOverrides, Zone, runs_downwards
from ..reading import selection
from ..reading.kept_cuts import KeptCuts
from ..scoring.descriptors import STANDARD, Crops
from ..scoring.features import as_float32
from ..segmentation.given_lines import segment_given_lines
from ..segmentation.outcome import Segmentation
from ..segmentation.segment import segment
from ..segmentation.view import ImageView, region_view
from .drafts import with_passages_of
from .edits import Delete, Place, edited, glyph_at, page_turn, places, with_lines

_ELONGATED = 2.5
"""An outline that is so many times as long as it is wide runs along its writing."""
_NEARLY_SQUARE_ON = 7
"""Degrees from a quarter turn. The lines are followed at such a slope, and a quarter turn blurs no pixel."""
_STEEP = 45
"""Degrees from the page's own lines. Beyond it, the page no longer says which way up the writing is."""
_THICKEST_SINGLE_LINE = 3
"""In the page's letter heights."""
_LINES_COMPARED = 12
_ROOM_ROUND_A_LINE = 3
"""Pixels."""
_BETWEEN_THE_LINES = 0.7
"""Of the usual distance between two lines. Writing that lies nearer to one of them is no line of the main text."""


def _turns_for(outline: np.ndarray, layout: Layout, is_vertical: bool) -> list[float]:
    """The clockwise turn that sets the writing upright, from the outline's long side. A steep line may have either."""
    _, (width, height), angle = cv2.minAreaRect(outline.astype(np.float32))
    of_page = page_turn(layout)
    if max(width, height) < _ELONGATED * min(width, height):
        return [of_page]
    along = angle + (90 if width < height else 0) + (90 if is_vertical else 0)
    from_page = (90 - along - of_page) % 180 - 90
    if abs(from_page - round(from_page / 90) * 90) < _NEARLY_SQUARE_ON:
        from_page = round(from_page / 90) * 90
    turn = round(of_page + from_page) % 360
    return [turn, (turn + 180) % 360] if abs(from_page) > _STEEP else [turn]


def _likest_the_page(cuts: list[Segmentation], layout: Layout, grey: np.ndarray) -> Segmentation:
    """Of the same writing cut each way up, the one whose characters are most like some of the main text's."""
    main = spread_out([line for line in layout.lines if line.zone == "main"], _LINES_COMPARED)
    if len(cuts) == 1 or not main or not layout.crop_record:
        return cuts[0]

    def features(lines: Iterable[Line]) -> np.ndarray:
        return as_float32(Crops([character.ink for line in lines for character in line.characters]).features(STANDARD))

    known = list(filter(None, map(KeptCuts(grey, layout.crop_record).line, main)))
    if not known:
        return cuts[0]
    of_page = features(known)
    centre = of_page.mean(0)

    def directions(rows: np.ndarray) -> np.ndarray:
        return (rows - centre) / np.linalg.norm(rows - centre, axis=1, keepdims=True).clip(1e-9)

    return max(cuts, key=lambda cut: (directions(features(cut.lines)) @ directions(of_page).T).max(1).mean())


def _cut(view: ImageView, outline: np.ndarray, overrides: ReadingOverrides, is_one_line: bool) -> Segmentation:
    """An outline that has room for only one line is followed as a layout's line is, however faint its writing."""
    if not is_one_line:
        return segment(view.grey, replace(overrides, turn=0))
    line = LayoutLine(outline, None, None, "main", 1, ()).mapped(view.from_image)
    segmentation, _ = segment_given_lines(view.grey, [line], runs_downwards(overrides.direction), overrides, None)
    return segmentation


def _zone_of(line: LayoutLine, layout: Layout, replaced: list[LayoutLine]) -> Zone:
    """That of the glyphs which it replaces, whose lines are given, or else a guess from where it lies."""
    zones = [other.zone for other in replaced if abs((other.turn - line.turn + 180) % 360 - 180) <= _STEEP]
    if 2 * len(zones) > sum(len(word.glyphs) for word in line.words):
        return mode(zones)
    main = [other for other in layout.lines if other.zone == "main"]
    if not main:
        return "main"
    if abs((line.turn - page_turn(layout) + 180) % 360 - 180) > _STEEP:
        return "margin"
    across = int(page_turn(layout) % 180 == 0) ^ int(runs_downwards(line.direction))
    middle = line.outline.mean(0)
    beside = [o for o in main if o.outline[:, 1 - across].min() <= middle[1 - across] <= o.outline[:, 1 - across].max()]
    if len(beside) < 2:
        return "margin" if len(main) > 1 else "main"
    levels = np.sort([other.outline.mean(0)[across] for other in beside])
    distance = np.abs(levels - middle[across]).min() / max(np.median(np.diff(levels)), 1)
    return "interlinear" if distance < _BETWEEN_THE_LINES else "main"


def _lines_within(
    layout: Layout, grey: np.ndarray, outline: np.ndarray, turn: float | None
) -> tuple[list[LayoutLine], CropRecord]:
    """The lines that are cut within an outline, and the layout's record with their cutting added."""
    record, has_writing = layout.crop_record, bool(layout.lines)
    assert record
    overrides = ReadingOverrides(stated_direction(layout.lines), record.joined if has_writing else None)
    region, (_, sides, _) = region_view(grey, outline), cv2.minAreaRect(outline.astype(np.float32))
    is_one_line = has_writing and min(sides) < _THICKEST_SINGLE_LINE * record.letter_height
    cuts = []
    for each in _turns_for(outline, layout, runs_downwards(overrides.direction)) if turn is None else [turn]:
        with suppress(InputError):
            view = region.turned(each)
            cut = view.carried_back(_cut(view, outline, overrides, is_one_line))
            inside = selection.kept_lines(cut.lines, lambda _, __, character: selection.within(outline, character))
            cuts.append(replace(cut, lines=inside))
    if not cuts:
        message = "No writing was found there. Draw closely round one line at a time, and leave out its neighbours."
        raise InputError(message, "no_writing")
    cut = _likest_the_page(cuts, layout, grey)
    page = Page("", 1, (0, 0), record.pixels, cut.script, cut.letter_height, cut.lines)
    record = replace(record, cuttings=record.cuttings + cut.cuttings)
    if not has_writing:
        record = replace(record, letter_height=cut.letter_height, joined=cut.script.joined)
    return [layout_line(line, page) for line in cut.lines], record


def with_drawn_writing(layout: Layout, grey: np.ndarray, outline: np.ndarray) -> Layout:
    """The layout with the writing in an outline cut afresh, in place of what lay within it."""
    lines, record = _lines_within(layout, grey, outline, None)
    inside = [
        place
        for place, glyph in places(layout)
        if cv2.pointPolygonTest(outline, glyph.outline.mean(0).tolist(), measureDist=False) >= 0
    ]
    rest = edited(layout, Delete(inside))
    replaced = [layout.lines[line] for line, _, _ in inside]
    lines = with_passages_of(layout, [replace(line, zone=_zone_of(line, rest, replaced)) for line in lines])
    return replace(with_lines(rest, lines), crop_record=record)


def with_line_inverted(layout: Layout, grey: np.ndarray, glyph: Place) -> Layout:
    """The layout with the line of this glyph cut afresh, the other way up."""
    glyph_at(layout, glyph)
    old = layout.lines[glyph[0]]
    middle, sides, angle = cv2.minAreaRect(np.vstack([word.outline for word in old.words]).astype(np.float32))
    outline = np.rint(cv2.boxPoints((middle, tuple(np.add(sides, 2 * _ROOM_ROUND_A_LINE)), angle))).astype(np.int32)
    lines, record = _lines_within(layout, grey, outline, (old.turn + 180) % 360)
    lines = with_passages_of(
        layout, [replace(line, zone=old.zone, block=old.block, passages=old.passages) for line in lines]
    )
    in_its_place = (*layout.lines[: glyph[0]], *lines, *layout.lines[glyph[0] + 1 :])
    return replace(layout, lines=in_its_place, crop_record=record)
