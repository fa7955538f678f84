"""Cut a page along the lines of its layout. Each line that the layout lists is used, or counted as left out.

Until the last step, a cut line's number is its place, from 1, among the lines that the layout lists in its zone.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

import cv2
import numpy as np

from ..errors import InputError
from ..formats.layout import Layout, LayoutLine, stated_direction
from ..page import Direction, LeftOut, Line, ReadingOverrides, Script, Zone, runs_downwards
from ..segmentation.given_lines import segment_given_lines
from ..segmentation.outcome import Segmentation
from ..segmentation.refusals import no_writing_in
from ..segmentation.view import turned_view
from .kept_cuts import KeptCuts

# Turns are rounded to this many degrees. A line can be followed at more than half this slope, so that finer turns
# would gain nothing.
_TURN_STEP = 15
# A turn within this many degrees of a quarter turn is rounded to that, so that a skewed page is cut in one piece.
_NEAR_QUARTER_TURN = _TURN_STEP - 1
# A line that is further than this many degrees from the level was written at an angle.
_STEEP_ANGLE = 25
# A baseline at more than this many degrees from rightwards runs backwards, more than it runs up or down.
_BACKWARDS_ANGLE = 135
# A baseline shows its line's angle only if it is longer than this many times the usual thickness of a line. A shorter
# one may lie under a single letter.
_SHORTEST_TELLING_BASELINE = 3
# Mongolian, which starts at this code point, is the first script in Unicode that runs downwards.
_FIRST_VERTICAL_CODE_POINT = 0x1800
# A text with more than this share of its signs before that code point is in a level script.
_LEVEL_SCRIPT_SHARE = 0.9
# Lines stand upright if their heights sum to more than this many times their widths.
_UPRIGHT_ASPECT = 2

_LEFT_OUT_AS = {"margin": LeftOut.MARGIN, "interlinear": LeftOut.INTERLINEAR}


class _Orientation(NamedTuple):
    """What lines must share to be cut together.

    Attributes:
        turn: The clockwise rotation, in degrees, that sets them upright.
        vertical: Whether their script then runs downwards.
    """

    turn: float
    vertical: bool


def cut_by_layout(
    grey: np.ndarray,
    pixels_sha256: str,
    layout: Layout,
    zone: Zone,
    overrides: ReadingOverrides,
    text_direction: Direction | None,
) -> tuple[Segmentation, Counter[str]]:
    """The writing of one zone in the layout's order, and a count by cause of the lines that were left out.

    The layout must be fitted to the image `grey`, whose hash is `pixels_sha256`. `text_direction` is that of the
    transcription's alphabet. A `overrides` direction overrules the layout's.
    """
    listed = [
        replace(line, direction=overrides.direction or line.direction) for line in layout.lines if line.zone == zone
    ]
    if not listed:
        raise no_writing_in(zone)
    segmentation, repeated = _kept_or_followed(grey, pixels_sha256, layout, listed, text_direction, overrides.joined)
    if not segmentation.lines:
        raise no_writing_in(zone)
    lines = _as_listed(segmentation, listed)

    left_out = Counter[str]()
    left_out[LeftOut.REPEATED] = len(repeated)
    left_out[LeftOut.NO_WRITING] = len(listed) - len(lines) - len(repeated)
    if zone == "main":
        left_out.update(_LEFT_OUT_AS[line.zone] for line in layout.lines if line.zone != zone)
    # Adding counters also drops the causes whose count is 0.
    return replace(segmentation, lines=lines), left_out + Counter(layout.left_out)


def _as_listed(segmentation: Segmentation, listed: list[LayoutLine]) -> tuple[Line, ...]:
    """The cut lines in the layout's order, with what it says of each. Lines and blocks are numbered without gaps."""
    lines = []
    block_numbers: dict[int, int] = {}
    for number, line in enumerate(sorted(segmentation.lines, key=lambda line: line.number), 1):
        entry = listed[line.number - 1]
        lines.append(
            replace(
                line,
                number=number,
                zone=entry.zone,
                block=block_numbers.setdefault(entry.block, len(block_numbers) + 1),
                text=entry.text,
                direction=None if entry.direction == segmentation.script.direction else entry.direction,
                passages=entry.passages,
            )
        )
    return tuple(lines)


def _kept_or_followed(
    grey: np.ndarray,
    pixels_sha256: str,
    layout: Layout,
    listed: list[LayoutLine],
    text_direction: Direction | None,
    joined: bool | None,
) -> tuple[Segmentation, set[int]]:
    """What `_follow` gives, except that lines which `crop` cut from these very pixels keep their characters."""
    record = layout.crop_record
    if record is None:
        return _follow(grey, layout, listed, text_direction, joined)
    if record.pixels != pixels_sha256 or not any(line.has_glyphs for line in listed):
        return _follow(grey, layout, listed, text_direction, record.joined)

    cuts = KeptCuts(grey, record)
    kept_lines = {}
    for number, entry in enumerate(listed, 1):
        if line := cuts.line(entry):
            kept_lines[number] = replace(line, number=number)
    directions: list[Direction] = [line.direction or text_direction or "ltr" for line in listed]
    letter_height = record.letter_height
    if listed[0].zone != "main" and "main" in record.zones:
        # The record's letter height is then the main text's, and additions are mostly smaller.
        letter_height = float(np.median([cuts.letter_height_of(line) or letter_height for line in listed]))
    kept = Segmentation(
        lines=tuple(kept_lines.values()),
        script=Script(mode(directions), record.joined),
        letter_height=letter_height,
        settled=True,
        cuttings=record.cuttings,
    )
    if len(kept_lines) == len(listed):
        return kept, set()

    # New lines are followed together with the old, which show the size and tone of the writing.
    followed, repeated = _follow(grey, layout, listed, text_direction, record.joined)
    new_lines = tuple(line for line in followed.lines if line.number not in kept_lines)
    combined = replace(kept, lines=kept.lines + new_lines, cuttings=kept.cuttings + followed.cuttings)
    return combined, repeated - set(kept_lines)


def _follow(
    grey: np.ndarray, layout: Layout, listed: list[LayoutLine], text_direction: Direction | None, joined: bool | None
) -> tuple[Segmentation, set[int]]:
    """The listed lines, followed in the ink and cut, and the numbers of those that only repeat another line.

    The lines of each orientation are set upright and cut together. The largest group that holds writing gives the
    page its script and its letter height.
    """
    cut_groups: list[Segmentation] = []
    repeated: set[int] = set()
    errors = []
    for (turn, vertical), numbers in _by_orientation(layout, listed).items():
        view = turned_view(grey, turn)
        group = [listed[number - 1] for number in numbers]
        if turn:
            group = [line.mapped(view.from_image) for line in group]
        if cut_groups and not vertical and not cut_groups[0].script.vertical:
            # A few lines show their script less surely than the largest group does.
            text_direction = cut_groups[0].script.direction
            joined = cut_groups[0].script.joined
        overrides = ReadingOverrides(direction=stated_direction(group), joined=joined)
        try:
            cut_group, repeated_in_group = segment_given_lines(view.grey, group, vertical, overrides, text_direction)
        except InputError as error:
            errors.append(error)
            continue
        cut_group = view.carried_back(cut_group)

        # `segment_given_lines` numbers the lines by their place in the group.
        repeated |= {numbers[place - 1] for place in repeated_in_group}
        renumbered = tuple(replace(line, number=numbers[line.number - 1]) for line in cut_group.lines)
        cut_groups.append(replace(cut_group, lines=renumbered))
    if not cut_groups:
        raise errors[0]
    lines = tuple(line for cut_group in cut_groups for line in cut_group.lines)
    cuttings = tuple(cutting for cut_group in cut_groups for cutting in cut_group.cuttings if cutting.strips)
    return replace(cut_groups[0], lines=lines, cuttings=cuttings), repeated


def _by_orientation(layout: Layout, listed: list[LayoutLine]) -> dict[_Orientation, list[int]]:
    """The numbers, from 1, of the listed lines that have each orientation. The largest group is first."""
    page_is_vertical = _has_vertical_script(layout)
    usual_thickness = float(np.median([_thickness(line) for line in layout.lines]))
    groups = defaultdict(list)
    for number, line in enumerate(listed, 1):
        if line.direction:
            vertical = runs_downwards(line.direction)
        else:
            vertical = page_is_vertical and abs(line.turn) < _STEEP_ANGLE
        layout_turns_it = abs(line.turn) > _TURN_STEP / 2
        turn = line.turn if vertical or layout_turns_it else _baseline_turn(line, usual_thickness)
        groups[_Orientation(_rounded_turn(turn), vertical)].append(number)
    return {orientation: groups[orientation] for orientation in sorted(groups, key=lambda key: -len(groups[key]))}


def _thickness(line: LayoutLine) -> float:
    """The shorter side, in pixels, of the smallest rectangle round a line, at whatever angle it lies."""
    _, sides, _ = cv2.minAreaRect(line.outline.astype(np.float32))
    return min(sides)


def _rounded_turn(turn: float) -> float:
    """A turn in degrees from 0 up to 360, rounded to a quarter turn if it is near one, and else to `_TURN_STEP`."""
    from_quarter_turn = abs(turn - round(turn / 90) * 90)
    step = _TURN_STEP if from_quarter_turn > _NEAR_QUARTER_TURN else 90
    return float(round(turn / step) * step % 360)


def _has_vertical_script(layout: Layout) -> bool:
    """Whether most of the lines that the layout does not turn stand upright, as in Japanese or Mongolian."""
    # Latin or Hebrew that stands upright is on a page that lies sideways, and its baselines will show which way.
    code_points = [ord(sign) for line in layout.lines if line.baseline is not None for sign in line.text or ""]
    if code_points and np.mean(np.less(code_points, _FIRST_VERTICAL_CODE_POINT)) > _LEVEL_SCRIPT_SHARE:
        return False
    extents = [np.ptp(line.outline, axis=0) for line in layout.lines if abs(line.turn) % 180 < _STEEP_ANGLE]
    if not extents:
        return False
    summed_width, summed_height = np.sum(extents, axis=0)
    return bool(summed_height > _UPRIGHT_ASPECT * summed_width)


def _baseline_turn(line: LayoutLine, usual_thickness: float) -> float:
    """The clockwise turn, in degrees, that sets a long, steep baseline level. It is 0 for any other line.

    A baseline is taken to be drawn with the letters standing on its left.
    """
    if line.baseline is None:
        return 0
    across, down = line.baseline[-1] - line.baseline[0]
    angle = float(np.degrees(np.arctan2(down, across)))
    # A level baseline that runs backwards is likelier to be Hebrew or Arabic than upside down.
    if abs(angle) > _BACKWARDS_ANGLE:
        angle -= np.copysign(180, angle)
    is_long = np.hypot(across, down) > _SHORTEST_TELLING_BASELINE * usual_thickness
    return -angle if is_long and abs(angle) > _STEEP_ANGLE else 0
