"""Which of the cut lines are the text: its columns, and what lies between the lines or in the margin."""

from dataclasses import dataclass, replace
from itertools import compress, groupby

import cv2
import numpy as np

from ..page import Zone
from .characters import Cut
from .sheet import Sheet
from .spines import MARK, gutters

_LEAST_WRITING = 0.08


@dataclass(frozen=True, eq=False)
class CutLine:
    """Characters from left to right along `spine`."""

    cuts: list[Cut]
    spine: np.ndarray
    block: int
    zone: Zone = "main"
    text: str | None = None

    @property
    def span(self) -> tuple[float, float]:
        return self.cuts[0].extent[0], self.cuts[-1].extent[2]

    def height_at(self, x: float) -> float:
        return float(np.interp(x, self.spine[:, 0], self.spine[:, 1]))

    def words(self) -> list[list[Cut]]:
        words: list[list[Cut]] = []
        for cut in self.cuts:
            if not words or cut.space_before > 0.5:
                words.append([])
            words[-1].append(cut)
        return words


def _likely_run(gains: np.ndarray, fees: np.ndarray) -> np.ndarray:
    """The marks to keep for the largest total gain, when starting or stopping before mark i costs `fees[i]`."""
    outside, inside, switched = 0.0, -np.inf, []
    for gain, fee in zip(gains.tolist(), fees.tolist(), strict=False):
        switched.append((inside - fee > outside, outside - fee > inside))
        outside, inside = max(outside, inside - fee), max(inside, outside - fee) + gain
    kept = [bool(inside - fees[-1] > outside)]
    for choice in switched[:0:-1]:
        kept.append(kept[-1] != choice[kept[-1]])
    return np.array(kept[::-1])


def without_debris(lines: list[CutLine], body: float, foreign: bool) -> list[CutLine]:
    """Drop marks that do not look like writing, unless they stand in a run of marks that do.

    A worn letter in mid-line is still a letter. Where the whole page looks doubtful, as a script
    unlike any that the cutter has met will, the bar is lowered with it; all the more if it is
    known to be `foreign`, as vertical scripts are.
    """
    lines = [line for line in lines if line.cuts]
    if not lines:
        return []
    best = np.percentile([cut.writing for line in lines for cut in line.cuts], 80)
    crop = len(lines) == 1 or sum(len(line.cuts) for line in lines) < 12
    bar = max(_LEAST_WRITING, 0.5 * best) / (200 if foreign else 8 if crop else 1)
    kept = []
    for line in lines:
        extents = np.array([cut.extent for cut in line.cuts])
        gains = np.log(np.array([cut.writing for cut in line.cuts]) / bar + 1e-9).clip(-1, 1)
        gaps = (extents[1:, 0] - extents[:-1, 2]) / body
        ends = 0.0 if crop else 0.9
        fees = np.r_[ends, np.interp(gaps, [0.3, 1.5], [4, ends]), ends]
        if cuts := list(compress(line.cuts, _likely_run(gains, fees))):
            kept.append(replace(line, cuts=cuts))
    # Where the cutter is sure of the page, a row of marks that it mostly doubts is a torn edge or a seam.
    if best > 0.999 and not (foreign or crop):
        kept = [line for line in kept if sum(cut.writing > 0.95 for cut in line.cuts) >= min(len(line.cuts) / 2, 12)]
    return kept


def _columns(lines: list[CutLine], sheet: Sheet) -> list[list[CutLine]]:
    """Split at gutters again, now that borders and pictures no longer fill them."""
    slope = np.median([np.divide(*(line.spine[-1] - line.spine[0])[::-1]) for line in lines])
    scale = MARK / sheet.mark
    shift = abs(slope) * sheet.dark.shape[0] + sheet.mark

    def level(x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return ((x + slope * y + shift) * scale).astype(int).clip(0)

    length = int((sheet.dark.shape[1] + 2 * shift) * scale) + 2 * MARK
    crossing = np.zeros(length)
    for line in lines:
        x1, y, x2, _ = np.array([cut.extent for cut in line.cuts]).T
        edges = np.bincount(level(x1, y), minlength=length) - np.bincount(level(x2, y) + 2, minlength=length)
        crossing += np.cumsum(edges) > 0
    heights = np.array([line.spine[:, 1].mean() for line in lines])
    rows = (heights * scale).astype(int).clip(0, len(sheet.holes) - 1)
    which, columns = np.nonzero(sheet.holes[rows])
    walls = gutters(crossing, np.bincount(level(columns / scale, heights[which]), minlength=length) / len(lines))
    blocks: dict[int, list[CutLine]] = {}
    for line in lines:
        extents = np.array([cut.extent for cut in line.cuts])
        sides = np.searchsorted(walls, level(*(extents[:, :2] + extents[:, 2:]).T / 2)).tolist()
        for side, run in groupby(zip(sides, line.cuts, strict=True), key=lambda pair: pair[0]):
            blocks.setdefault(side, []).append(replace(line, cuts=[cut for _, cut in run]))

    def depth(line: CutLine) -> float:
        x = sum(line.span) / 2
        return line.height_at(x) - slope * x

    return [sorted(blocks[side], key=depth) for side in sorted(blocks)]


def _rise(a: CutLine, b: CutLine) -> float:
    """How far apart two lines run, where they overlap or come nearest."""
    x = (max(a.span[0], b.span[0]) + min(a.span[1], b.span[1])) / 2
    return abs(a.height_at(x) - b.height_at(x))


def _between_lines(block: list[CutLine], body: float) -> list[CutLine]:
    """Join the halves of a broken line, and mark lines squeezed beside a heavier one as interlinear."""
    whole: list[CutLine] = []
    for line in block:
        if whole and _rise(whole[-1], line) < 0.7 * body:
            left, right = sorted((whole[-1], line), key=lambda each: each.span)
            if left.span[1] < right.span[0] + body / 2:
                seam = right.span[0]
                spine = np.vstack([left.spine[left.spine[:, 0] < seam], right.spine[right.spine[:, 0] >= seam]])
                whole[-1] = replace(left, cuts=left.cuts + right.cuts, spine=spine)
                continue
        whole.append(line)
    ink = np.array([sum(cv2.sumElems(cut.ink)[0] for cut in line.cuts) for line in whole])
    heavy = list(compress(whole, ink > 0.45 * np.percentile(ink, 75)))
    if len(heavy) < 3:
        return whole
    pitch = np.median([_rise(a, b) for a, b in zip(heavy, heavy[1:], strict=False)])
    for index, line in enumerate(whole):
        near = range(max(0, index - 3), min(len(whole), index + 4))
        if any(ink[other] > 1.8 * ink[index] and _rise(line, whole[other]) < 0.62 * pitch for other in near):
            whole[index] = replace(line, zone="interlinear")
    return whole


def arrange(lines: list[CutLine], sheet: Sheet, body: float) -> list[CutLine]:
    """Lines with their zones, column by column from the left. Slivers of a neighbouring column are dropped."""
    blocks = _columns(lines, sheet)
    widths = [np.percentile([line.span[1] - line.span[0] for line in block], 80) for block in blocks]
    sizes = [sum(len(line.cuts) for line in block) for block in blocks]
    widest = widths[int(np.argmax(sizes))]
    arranged = []
    for number, (block, width, size) in enumerate(zip(blocks, widths, sizes, strict=True)):
        clearance = [min(line.span[0], sheet.dark.shape[1] - line.span[1]) for line in block]
        if width < 0.6 * widest and np.median(clearance) < 1.5 * body:
            continue
        main = width > 0.6 * widest or size > 0.4 * max(sizes)
        for line in _between_lines(block, body):
            arranged.append(replace(line, block=number, zone=line.zone if main else "margin"))
    return arranged
