"""Cutting the writing that a scholar has drawn round, at whatever angle it lies."""

from dataclasses import replace

import cv2
import numpy as np

from ..errors import InputError
from ..formats.layout import Layout, LayoutLine, stated_direction
from ..formats.page_xml_writer import layout_line
from ..page import Page, ReadingOverrides, Zone, runs_downwards
from ..reading import selection
from ..segmentation.given_lines import segment_given_lines
from ..segmentation.ink import dark_on_light
from ..segmentation.orientation import find_orientation
from ..segmentation.outcome import Segmentation
from ..segmentation.segment import segment
from ..segmentation.view import ImageView, region_view
from .edits import Cut, Delete, edited, page_turn, places, with_lines

_ELONGATED = 2.5
"""An outline that is so many times as long as it is wide runs along its writing."""
_NEARLY_SQUARE_ON = 7
"""Degrees from a quarter turn. The lines are followed at such a slope, and a quarter turn blurs no pixel."""
_STEEP = 45
"""Degrees from the page's own lines. Beyond it, the page no longer says which way up the writing is."""
_THICKEST_SINGLE_LINE = 3
"""In the page's letter heights."""
_BETWEEN_THE_LINES = 0.7
"""Of the usual distance between two lines. Writing that lies nearer to one of them is no line of the main text."""


def _turn_for(view: ImageView, outline: np.ndarray, layout: Layout, overrides: ReadingOverrides) -> float:
    """The clockwise turn that sets the writing upright, from the outline's long side and then from the script."""
    _, (width, height), angle = cv2.minAreaRect(outline.astype(np.float32))
    of_page = page_turn(layout)
    if max(width, height) < _ELONGATED * min(width, height):
        return of_page
    along = angle + (90 if width < height else 0) + (90 if runs_downwards(overrides.direction) else 0)
    from_page = (90 - along - of_page) % 180 - 90
    if abs(from_page - round(from_page / 90) * 90) < _NEARLY_SQUARE_ON:
        from_page = round(from_page / 90) * 90
    turn = round(of_page + from_page) % 360
    if abs(from_page) > _STEEP and find_orientation(dark_on_light(view.turned(turn).grey), overrides).turn == 180:
        return (turn + 180) % 360
    return turn


def _cut(view: ImageView, outline: np.ndarray, overrides: ReadingOverrides, is_one_line: bool) -> Segmentation:
    """An outline that has room for only one line is followed as a layout's line is, however faint its writing."""
    if not is_one_line:
        return segment(view.grey, replace(overrides, turn=0))
    line = LayoutLine(outline, None, None, "main", 1, ()).mapped(view.from_image)
    segmentation, _ = segment_given_lines(view.grey, [line], runs_downwards(overrides.direction), overrides, None)
    return segmentation


def _zone_of(line: LayoutLine, layout: Layout) -> Zone:
    """A guess, from where a line lies beside the main text."""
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


def with_drawn_writing(layout: Layout, grey: np.ndarray, edit: Cut) -> tuple[Layout, float]:
    """The layout with the outline's writing cut afresh in place of what lay within it, and the turn that was used."""
    record, outline = layout.crop_record, np.rint(edit.outline).astype(np.int32)
    assert record
    has_writing = bool(layout.lines)
    overrides = ReadingOverrides(stated_direction(layout.lines), record.joined if has_writing else None)
    region = region_view(grey, outline)
    turn = _turn_for(region, outline, layout, overrides) if edit.turn is None else edit.turn
    view, (_, sides, _) = region.turned(turn), cv2.minAreaRect(outline.astype(np.float32))
    try:
        is_one_line = has_writing and min(sides) < _THICKEST_SINGLE_LINE * record.letter_height
        cut = view.carried_back(_cut(view, outline, overrides, is_one_line))
        lines = selection.kept_lines(cut.lines, lambda _, __, character: selection.within(outline, character))
    except InputError as error:
        message = "No writing was found there. Draw closely round one line at a time, and leave out its neighbours."
        raise InputError(message, error.code) from error

    inside = [
        place
        for place, glyph in places(layout)
        if cv2.pointPolygonTest(outline, glyph.outline.mean(0).tolist(), False) >= 0
    ]
    rest = edited(layout, Delete(inside))
    page = Page("", 1, (0, 0), record.pixels, cut.script, cut.letter_height, lines)
    new = [replace(line, zone=_zone_of(line, rest)) for line in (layout_line(line, page) for line in lines)]
    record = replace(record, cuttings=record.cuttings + cut.cuttings)
    if not has_writing:
        record = replace(record, letter_height=cut.letter_height, joined=cut.script.joined)
    return replace(with_lines(rest, new), crop_record=record), turn
