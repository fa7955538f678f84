"""Where the lines run: skew, gutters, and a curve through the middle of each line's letters."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from ..page import Zone
from .ink import ink_threshold, shrink

MARK = 6
"""Lines are traced on a copy in which a mark is this many pixels high."""


@dataclass(frozen=True, eq=False)
class Spine:
    """`points` are rows of x, y from left to right. `block` counts text columns from the left."""

    points: np.ndarray
    block: int = 0
    zone: Zone = "main"


def _sharpest_rows(ink: np.ndarray, degrees: float = 1) -> tuple[float, float]:
    """The angle at which ink falls into the clearest rows, and how clear they are."""
    inked = np.flatnonzero(ink > 0.5)
    ys, xs = np.divmod(inked[:: 1 + len(inked) // 10_000], ink.shape[1])
    # Each upright band is judged alone, since text columns need not share their lines.
    band, rows = xs // (25 * MARK), 2 * sum(ink.shape)
    angles = np.radians(np.arange(-14, 14.1, degrees))
    clarity = []
    for angle in angles:
        row = np.rint(ys * np.cos(angle) - xs * np.sin(angle)).astype(int) + ink.shape[1]
        profile = np.bincount(band * rows + row).astype(np.float32)[None]
        swing = cv2.GaussianBlur(profile, (0, 0), MARK / 4) - cv2.GaussianBlur(profile, (0, 0), MARK)
        clarity.append(float(np.square(swing).sum() / np.square(profile).sum()))
    best = int(np.argmax(clarity))
    return float(angles[best]), clarity[best]


def reduced_ink(dark: np.ndarray, mark: float) -> np.ndarray:
    """Ink from 0 to about 1 at the tracing scale, flattened so that pale and black writing count alike."""
    threshold = ink_threshold(dark)
    ramp = np.clip((np.arange(256) / threshold - 0.5) / 0.7, 0, 1) * 255
    return shrink(cv2.LUT(dark, ramp.astype(np.uint8)), MARK / mark).astype(np.float32) / 255


def runs_downwards(ink: np.ndarray) -> bool:
    """Whether the writing stands in upright lines, as Mongolian and Japanese do."""
    if not (ink > 0.5).any():
        return False
    if min(ink.shape) < 5 * MARK:
        return ink.shape[0] > 2.5 * ink.shape[1] and ink.shape[0] > 4 * MARK
    across = _sharpest_rows(ink, 2)[1]
    if _sharpest_rows(ink.T, 2)[1] < 1.2 * across:
        return False
    # The edges of a leaf make clear upright lines too, but unbroken ones.
    edges = cv2.morphologyEx(
        cv2.dilate(ink, np.ones((1, 3), np.uint8)), cv2.MORPH_OPEN, np.ones((10 * MARK, 1), np.uint8)
    )
    broken = ink * (cv2.dilate(edges, np.ones((1, 3), np.uint8)) < 0.3)
    return bool((broken > 0.5).any()) and _sharpest_rows(broken.T, 2)[1] > 1.2 * _sharpest_rows(broken, 2)[1]


def _rows_contrast(ink: np.ndarray, length: float) -> np.ndarray:
    along = cv2.GaussianBlur(ink, (0, 1), length * MARK, borderType=cv2.BORDER_CONSTANT)
    narrow, wide = (
        cv2.GaussianBlur(along, (1, 0), 0, sigmaY=depth * MARK, borderType=cv2.BORDER_CONSTANT) for depth in (0.33, 0.9)
    )
    return narrow - wide


def _crests(contrast: np.ndarray, apart: float) -> np.ndarray:
    return (contrast >= cv2.dilate(contrast, np.ones((2 * int(apart) + 1, 1), np.uint8))) & (contrast > 0.004)


def _typical(values: np.ndarray) -> float:
    """The median by weight, which many faint values do not pull down."""
    ranked = np.sort(values)
    return float(ranked[np.searchsorted(np.cumsum(ranked), ranked.sum() / 2)])


def _pitch(crests: np.ndarray) -> float:
    xs, ys = np.nonzero(crests.T)
    steps = np.diff(ys)[np.diff(xs) == 0]
    return float(np.clip(np.median(steps), 1.3 * MARK, 5 * MARK)) if len(steps) > 4 * MARK else 3.0 * MARK


def gutters(crossing: np.ndarray, torn: np.ndarray) -> list[int]:
    """The x of each upright strip of bare ground between columns.

    `crossing` counts the lines that have ink at each x, and `torn` is the share that meet a hole there.
    """
    lines = cv2.blur(crossing.astype(np.float32)[None], (MARK // 2, 1))[0]
    reach = 7 * MARK
    around = np.lib.stride_tricks.sliding_window_view(np.pad(lines, reach), reach).max(1)
    left, right = around[: len(lines)], around[reach + 1 :]
    lower, higher = np.minimum(left, right), np.maximum(left, right)
    gap = (lines <= 0.25 * lower) & (lines <= 0.15 * higher) & (lower >= 1.5) & (higher >= 6)
    gap &= cv2.dilate(torn.astype(np.float32)[None], np.ones((1, 2 * MARK + 1), np.uint8))[0] < 0.3
    edges = np.flatnonzero(np.diff(gap, prepend=False, append=False)).reshape(-1, 2)
    walls = []
    for start, end in edges:
        emptiest = np.flatnonzero(lines[start:end] <= lines[start:end].min() + 0.3)
        walls.append(int(start + emptiest[len(emptiest) // 2]))
    return walls


def _segments(contrast: np.ndarray, crests: np.ndarray, typical: float) -> list[np.ndarray]:
    """Each unbroken crest as rows of x, y and contrast."""
    count, labels = cv2.connectedComponents(crests.astype(np.uint8))
    xs, ys = np.nonzero(crests.T)
    order = np.argsort(labels[ys, xs], kind="stable")
    xs, ys = xs[order], ys[order]
    rows = np.c_[xs, ys, contrast[ys, xs]]
    runs = np.split(rows, np.searchsorted(labels[ys, xs], np.arange(2, count)))
    return [run for run in runs if len(run) >= MARK and run[:, 2].max() > 0.3 * typical]


def _link(segments: list[np.ndarray], pitch: float) -> list[np.ndarray]:
    """Join segments that continue one another across a blank or a hole, the nearest first."""
    if not segments:
        return []
    starts = np.array([(s[0, 0], median(s[: 3 * MARK, 1].tolist())) for s in segments])
    ends = np.array([(s[-1, 0], median(s[-3 * MARK :, 1].tolist())) for s in segments])
    gap, rise = starts[:, 0] - ends[:, None, 0], np.abs(starts[:, 1] - ends[:, None, 1])
    fits = (gap > -MARK) & (starts[:, 0] > starts[:, None, 0]) & (rise < pitch * np.minimum(0.3 + gap / 300, 0.48))
    lengths = np.array([len(s) for s in segments])
    cost = gap + 8 * rise - np.minimum(np.minimum(lengths, lengths[:, None]), 8 * MARK)
    following: dict[int, int] = {}
    followers: set[int] = set()
    for a, b in np.argwhere(fits)[np.argsort(cost[fits])].tolist():
        if a not in following and b not in followers:
            following[a] = b
            followers.add(b)
    chains = []
    for first in set(range(len(segments))) - followers:
        chain = [first]
        while chain[-1] in following:
            chain.append(following[chain[-1]])
        chains.append(np.vstack([segments[index] for index in chain]))
    return chains


def _smooth(chain: np.ndarray, width: int) -> np.ndarray:
    """A curve through a chain that trusts its inky stretches, drawn a little past both ends."""
    start, end = max(chain[:, 0].min() - MARK, -0.5), min(chain[:, 0].max() + MARK, width - 0.5)
    xs = np.linspace(start, end, 2 + int((end - start) / MARK))
    strength = chain[:, 2] ** 2
    x, y = (chain[:, :2] - strength @ chain[:, :2] / strength.sum()).T
    slope = strength @ (x * y) / (strength @ (x * x) + 1e-12) * min(1, len(chain) / (12 * MARK)) ** 2
    apart = 1 + ((xs[:, None] - chain[:, 0]) / (2.5 * MARK)) ** 2
    weights = strength / (apart * apart * apart)
    return np.c_[xs, weights @ (chain[:, 1] - slope * chain[:, 0]) / weights.sum(1) + slope * xs]


def is_crop(ink: np.ndarray) -> bool:
    """Whether this is a word or a letter: short, with one band of ink and no room for a second line."""
    if ink.shape[1] > 16 * MARK or ink.shape[0] > 8 * MARK:
        return False
    rows = cv2.GaussianBlur(ink.sum(1, keepdims=True), (1, 0), 0, sigmaY=MARK / 3)[:, 0]
    bands = np.count_nonzero(np.diff(rows > 0.45 * rows.max(), prepend=False, append=False)) // 2
    return int(bands) < 2 or ink.shape[0] < 3.2 * MARK


def _single_line(ink: np.ndarray) -> np.ndarray:
    rows = ink.sum(1) ** 2
    middle = rows @ np.arange(len(rows)) / rows.sum()
    return np.array([[-0.5, middle], [ink.shape[1] - 0.5, middle]])


def follow(ink: np.ndarray, outline: np.ndarray) -> np.ndarray | None:
    """The spine of the one line within a layout's outline, or None where that holds no ink."""
    x, y, width, height = cv2.boundingRect(np.rint(outline).clip(0, ink.shape[::-1]).astype(np.int32))
    patch = ink[y : y + height, x : x + width]
    if min(patch.shape) < 2:
        return None
    inside = cv2.fillPoly(np.zeros_like(patch), [np.rint(outline - (x, y)).astype(np.int32)], (1,))
    contrast = _rows_contrast(patch * inside, 1.6)
    if contrast.max() < 0.003:
        return None
    chain = np.c_[np.arange(patch.shape[1]), contrast.argmax(0), contrast.max(0).clip(1e-4)]
    return _smooth(chain, patch.shape[1]) + (x, y)


def trace(ink: np.ndarray, holes: np.ndarray) -> list[Spine]:
    """Every crest of ink that may be a line, top to bottom in each text column, in pixels of `ink`."""
    if not (ink > 0.1).any():
        return []
    if is_crop(ink):
        return [Spine(_single_line(ink))]
    skew = _sharpest_rows(ink)[0] if ink.shape[1] > 14 * MARK and (ink > 0.5).any() else 0.0
    cos, sin = np.cos(skew), np.sin(skew)
    turn = np.array([[cos, sin], [-sin, cos]])
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * ink.shape[::-1] @ turn.T
    shift, size = -corners.min(0), np.ceil(np.ptp(corners, axis=0)).astype(int)
    level = cv2.warpAffine(ink, np.c_[turn, shift], size.tolist())

    contrast = _rows_contrast(level, 1.6)
    crests = _crests(contrast, 0.8 * MARK)
    if not crests.any():
        return []
    typical = _typical(contrast[crests])
    strong = crests & (contrast > 0.4 * typical)
    pitch = _pitch(crests & (contrast > 0.6 * typical))
    local = cv2.blur(level, (MARK // 2, MARK // 2))
    written = crests & (contrast > 0.2 * typical) & (local > 0.35 * _typical(local[strong]))
    rows = written.sum(1) / max(written.sum(), 1)
    torn = rows @ cv2.warpAffine(holes.view(np.uint8), np.c_[turn, shift], size.tolist())

    spines = []
    for block, (left, right) in enumerate(pairwise([0, *gutters(written.sum(0), torn), level.shape[1]])):
        contrast = _rows_contrast(level[:, left:right], 1.6)
        crests = _crests(contrast, max(0.42 * pitch, 0.7 * MARK)) & (contrast > 0.12 * typical)
        curves = [_smooth(chain, right - left) for chain in _link(_segments(contrast, crests, typical), pitch)]
        for curve in sorted(curves, key=lambda curve: curve[:, 1].mean()):
            spines.append(Spine((curve + (left, 0) - shift) @ turn, block))
    return spines
