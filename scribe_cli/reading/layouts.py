"""Cut a page along the lines of its layout. Each line that the layout lists is used, or counted."""

from collections import Counter, defaultdict
from dataclasses import replace

import cv2
import numpy as np

from ..errors import InputError
from ..formats.layout import Layout, LayoutLine
from ..page import Direction, LeftOut, Line, ReadingOverrides, Script, Zone
from ..segmentation.given_lines import segment_lines
from ..segmentation.outcome import Segmentation
from ..segmentation.segment import nothing_in
from ..segmentation.view import turned_view
from .kept_cuts import KeptCuts

_TURN_STEP = 15  # degrees. Lines are followed through half of this and more, so finer turns would gain nothing.
_STEEP = 25  # degrees from the level, beyond which a baseline shows that its line was written at an angle
_LONG = 3  # times a line's usual thickness. A shorter baseline, as under one letter, says nothing of its angle.
_MONGOLIAN = 0x1800
_OTHER_ZONES = {"margin": LeftOut.MARGIN, "interlinear": LeftOut.INTERLINEAR}

Group = tuple[float, bool]
"""The lines that are cut together share a turn, and whether their script runs downwards."""


def _runs_downwards(layout: Layout) -> bool:
    """Whether most of the lines that the layout does not turn stand upright, as in Japanese or Mongolian."""
    # Mongolian is the first such script in Unicode. Latin or Hebrew that stands upright is on a sideways page.
    letters = [ord(sign) for line in layout.lines if line.baseline is not None for sign in line.text or ""]
    if letters and np.mean(np.less(letters, _MONGOLIAN)) > 0.9:
        return False
    extents = [np.ptp(line.outline, axis=0) for line in layout.lines if abs(line.turn) % 180 < _STEEP]
    width, height = np.sum(extents, axis=0) if extents else (0, 0)
    return bool(height > 2 * width)


def _baseline_turn(line: LayoutLine, thickness: float) -> float:
    """The turn that a steep baseline asks for. It is drawn with the letters standing on its left."""
    if line.baseline is None:
        return 0
    run = line.baseline[-1] - line.baseline[0]
    angle = float(np.degrees(np.arctan2(run[1], run[0])))
    # A level baseline that runs backwards is likelier to be Hebrew or Arabic than upside down.
    if abs(angle) > 135:
        angle -= np.copysign(180, angle)
    return -angle if abs(angle) > _STEEP and np.hypot(*run) > _LONG * thickness else 0


def _groups(layout: Layout, lines: list[LayoutLine]) -> dict[Group, list[int]]:
    """The indices of `lines` in each group, the largest group first."""
    downwards = _runs_downwards(layout)
    thickness = float(np.median([min(cv2.minAreaRect(each.outline.astype(np.float32))[1]) for each in layout.lines]))
    groups = defaultdict(list)
    for index, line in enumerate(lines):
        vertical = line.direction.startswith("ttb") if line.direction else downwards and abs(line.turn) < _STEEP
        turn = line.turn if vertical or abs(line.turn) > _TURN_STEP / 2 else _baseline_turn(line, thickness)
        step = _TURN_STEP if abs(turn - round(turn / 90) * 90) > _TURN_STEP - 1 else 90
        groups[float(round(turn / step) * step % 360), vertical].append(index)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _follow(
    grey: np.ndarray, layout: Layout, lines: list[LayoutLine], spoken: Direction | None, joined: bool | None
) -> tuple[Segmentation, set[int]]:
    """Cut each group upright. Lines are numbered by their place in `lines`, as are the repeats among them."""
    found: list[Segmentation] = []
    repeated: set[int] = set()
    errors = []
    for (turn, vertical), indices in _groups(layout, lines).items():
        view = turned_view(grey, turn)
        given = [lines[index].mapped(view.from_image) if turn else lines[index] for index in indices]
        stated = Counter(line.direction for line in given if line.direction).most_common(1)
        if found and not vertical and not found[0].script.vertical:
            spoken, joined = (
                found[0].script.direction,
                found[0].script.joined,
            )  # a few lines show their script less surely
        try:
            cut, twice = segment_lines(
                view.grey, given, vertical, ReadingOverrides(stated[0][0] if stated else None, joined), spoken
            )
        except InputError as error:
            errors.append(error)
            continue
        repeated |= {indices[number - 1] + 1 for number in twice}
        cut = view.carried_back(cut)
        found.append(replace(cut, lines=tuple(replace(n, number=indices[n.number - 1] + 1) for n in cut.lines)))
    if not found:
        raise errors[0]
    every_line = tuple(line for each in found for line in each.lines)
    cuttings = tuple(cutting for each in found for cutting in each.cuttings if cutting.strips)
    return replace(found[0], lines=every_line, cuttings=cuttings), repeated


def _kept_or_followed(
    grey: np.ndarray,
    pixels: str,
    layout: Layout,
    lines: list[LayoutLine],
    spoken: Direction | None,
    joined: bool | None,
) -> tuple[Segmentation, set[int]]:
    """As `_follow`, but the lines that `crop` cut from these very pixels keep their characters."""
    record = layout.crop_record
    if record is None or record.pixels != pixels or not any(line.has_glyphs for line in lines):
        return _follow(grey, layout, lines, spoken, record.joined if record else joined)
    cuts = KeptCuts(grey, record)
    kept = {number: replace(cut, number=number) for number, line in enumerate(lines, 1) if (cut := cuts.line(line))}
    direction = Counter(line.direction or spoken or "ltr" for line in lines).most_common(1)[0][0]
    found = Segmentation(
        tuple(kept.values()), Script(direction, record.joined), record.letter_height, True, record.cuttings
    )
    if len(kept) == len(lines):
        return found, set()
    # New lines are followed together with the old, which show the size and tone of the writing.
    followed, repeated = _follow(grey, layout, lines, spoken, record.joined)
    new = tuple(line for line in followed.lines if line.number not in kept)
    return replace(found, lines=found.lines + new, cuttings=found.cuttings + followed.cuttings), repeated - set(kept)


def cut_by_layout(
    grey: np.ndarray, pixels: str, layout: Layout, zone: Zone, known: ReadingOverrides, spoken: Direction | None
) -> tuple[Segmentation, Counter[str]]:
    """The writing of one zone in the layout's order, and a count by cause of the lines that were left out.

    The layout must be fitted to the image, whose hash is `pixels`. A `known` direction overrules the layout's.
    """
    lines = [replace(line, direction=known.direction or line.direction) for line in layout.lines if line.zone == zone]
    if not lines:
        raise nothing_in(zone)
    found, repeated = _kept_or_followed(grey, pixels, layout, lines, spoken, known.joined)
    if not found.lines:
        raise nothing_in(zone)
    numbered: list[Line] = []
    blocks: dict[int, int] = {}
    for cut in sorted(found.lines, key=lambda line: line.number):
        given = lines[cut.number - 1]
        numbered.append(
            replace(
                cut,
                number=len(numbered) + 1,
                zone=zone,
                block=blocks.setdefault(given.block, len(blocks) + 1),
                text=given.text,
                direction=None if given.direction == found.script.direction else given.direction,
                passages=given.passages,
            )
        )
    left_out = Counter[str]({LeftOut.REPEATED: len(repeated)})
    left_out[LeftOut.NO_WRITING] = len(lines) - len(numbered) - len(repeated)
    if zone == "main":
        left_out.update(_OTHER_ZONES[line.zone] for line in layout.lines if line.zone != zone)
    return replace(found, lines=tuple(numbered)), left_out + Counter(layout.left_out)
