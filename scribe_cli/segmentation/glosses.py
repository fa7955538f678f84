"""Words between the lines, found in the ink that the lines leave over.

A gloss may be a third of the height of its text, which is too small for the reader to follow.
"""

from dataclasses import replace

import cv2
import numpy as np

from .ink import ink_threshold, shrink
from .page_reader import Maps
from .sheet import Sheet
from .show_through import ink_strength
from .spines import Spine, smooth_curve
from .word_crop import BAND, BAND_IN_BODIES

_BODY = 18  # pixels, at the most, to the text's letter height in the copy that is searched
# Thicknesses of bands along a line, in letter heights: the one that all its letters cross, the one that is wholly
# its own, the one that holds most of its ascenders and descenders, and the one in which a gloss on it may stand.
_CORE, _OWN, _TALL, _NEAR = 0.5, 1.1, 1.9, 4.2
_PALER = 0.75  # of the page's threshold of ink, since a gloss is often paler than its text
_SPECK = 0.02  # square letter heights
_ONE_WORD, _ONE_GLOSS = 0.45, 1.6  # letter heights: gaps within a word, and between the words of a gloss
_SHORTEST, _THINNEST, _THICKEST = 1.1, 0.25, 1.8  # letter heights
_FEWEST_STROKES = 4  # across the middle of a word. An abbreviation's bar or the top of an ascender has one or two.
_LEAST_STROKES_A_BODY = 1.3
# The grain of a skin and the tops of tall letters make words too. Nine tagged glosses in ten on the training pages pass
# these: the reader's probability of writing, its log odds of a gloss, and the share of the text's ink.
_LEAST_WRITING, _LEAST_INTERLINEAR, _PALEST = 0.35, -2.3, 0.6
_SAME_GLOSS = 0.6  # letter heights apart, and the share of a length


def _band(shape: tuple[int, ...], lines: list[Spine], scale: float, thickness: float) -> np.ndarray:
    drawn = np.zeros(shape, np.uint8)
    for line in lines:
        path = np.rint((line.points + 0.5) * scale * 8 - 4).astype(np.int32)
        cv2.polylines(drawn, [path], False, (1,), max(1, round(thickness * line.body * scale)), shift=3)
    return drawn.view(bool)


def _left_over(dark: np.ndarray, lines: list[Spine], scale: float, body: float) -> np.ndarray:
    """The ink beside the lines that is not their own, without specks. `body` is in the pixels of `dark`."""
    ink = dark > _PALER * ink_threshold(dark)
    count, blots = cv2.connectedComponents(ink.view(np.uint8))
    in_a_line = np.bincount(blots[_band(dark.shape, lines, scale, _CORE)], minlength=count) > 0
    taken = _band(dark.shape, lines, scale, _OWN) | (
        in_a_line.take(blots.astype(int)) & _band(dark.shape, lines, scale, _TALL)
    )
    rest = ink & ~taken & _band(dark.shape, [line for line in lines if line.zone == "main"], scale, _NEAR)
    _, blots, stats, _ = cv2.connectedComponentsWithStats(rest.view(np.uint8))
    return rest & (stats[:, cv2.CC_STAT_AREA] >= _SPECK * body**2).take(blots.astype(int))


def _groups(ink: np.ndarray, gap: float) -> list[tuple[tuple[slice, slice], np.ndarray]]:
    """The place and the ink of each run of marks that lie within `gap` pixels of the next."""
    closed = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, int(gap) // 2 * 2 + 1), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(closed)
    windows = [np.s_[y : y + height, x : x + width] for x, y, width, height, _ in stats[1:].tolist()]
    return [(window, ink[window] & (labels[window] == n)) for n, window in enumerate(windows, 1)]


def _is_word(ink: np.ndarray, body: float) -> bool:
    height, width = np.divide(ink.shape, body)
    if width < _SHORTEST or not _THINNEST < height < _THICKEST:
        return False
    strokes = np.count_nonzero(np.diff(ink, prepend=False, append=False), axis=1).max() / 2
    return bool(strokes >= max(_FEWEST_STROKES, _LEAST_STROKES_A_BODY * min(width, 4)))


def _height(depths: np.ndarray, body: float) -> float:
    """The letter height of ink that lies at these distances from its spine, beside a text of height `body`."""
    return max(float(np.ptp(np.quantile(depths, BAND))) / BAND_IN_BODIES, _THINNEST * body)


def _spine(window: tuple[slice, slice], ink: np.ndarray, body: float, scale: float) -> Spine:
    columns, rows = np.nonzero(ink.T)
    points = np.c_[columns + window[1].start, rows + window[0].start].astype(float)
    curve = smooth_curve(points[::3], np.ones(len(points[::3])), body)
    height = _height(points[:, 1] - np.interp(points[:, 0], *curve.T), body) / scale
    curve = (curve + 0.5) / scale - 0.5
    return Spine(curve, height, curve[[0, -1], 0][None], zone="interlinear")


def _measured(gloss: Spine, rest: np.ndarray, body: float, scale: float) -> Spine:
    """With its height taken from the ink that is left over. The reader gives a gloss much of its text's height."""
    xs = np.arange(gloss.left * scale, gloss.right * scale).astype(int).clip(0, rest.shape[1] - 1)
    depths = np.arange(-int(_TALL * body / 2), int(_TALL * body / 2) + 1)
    ys = np.rint(np.interp(xs / scale, *gloss.points.T) * scale + depths[:, None]).astype(int).clip(0, len(rest) - 1)
    inked = np.repeat(depths, rest[ys, xs].sum(1))
    return replace(gloss, body=min(gloss.body, _height(inked, body) / scale)) if len(inked) > body else gloss


def _is_gloss(word: Spine, sheet: Sheet, maps: Maps, text_ink: float) -> bool:
    writing, interlinear = (maps.at(plane, word.points).mean() for plane in (maps.writing, maps.interlinear))
    return (
        writing > _LEAST_WRITING and interlinear > _LEAST_INTERLINEAR and ink_strength(word, sheet) > _PALEST * text_ink
    )


def _shared_length(one: Spine, other: Spine, body: float) -> float:
    left, right = max(one.left, other.left), min(one.right, other.right)
    apart = abs(one.height_at((left + right) / 2) - other.height_at((left + right) / 2)) if left < right else np.inf
    return right - left if apart < _SAME_GLOSS * body else 0


def _merged(traced: list[Spine], from_ink: list[Spine], body: float) -> list[Spine]:
    """The ink gives a gloss's ends better. But one that touches its line is found there only in part."""
    whole = [g for g in traced if sum(_shared_length(g, part, body) for part in from_ink) < _SAME_GLOSS * g.length]
    return whole + [part for part in from_ink if not any(_shared_length(part, gloss, body) for gloss in whole)]


def _beside(gloss: Spine, lines: list[Spine]) -> int:
    """The number in `lines` of the one that a gloss belongs to: the nearest, with a leaning to the one below."""
    x, y = gloss.centre
    return int(np.argmin([abs(n.height_at(x) - y - n.body) + max(n.left - x, x - n.right, 0) for n in lines]))


def with_glosses(lines: list[Spine], sheet: Sheet, maps: Maps, right_to_left: bool) -> list[Spine]:
    """The lines, with those between them completed from the ink, and put last in the order of the text."""
    reduction = min(1, _BODY / (sheet.body * sheet.factor))
    scale, main = reduction * sheet.factor, [line for line in lines if line.zone == "main"]
    if not main:
        return lines
    body = sheet.body * scale
    others = [line for line in lines if line.zone != "interlinear"]
    rest = _left_over(shrink(sheet.dark, reduction), others, scale, body)
    words, text_ink = np.zeros_like(rest), float(np.median([ink_strength(line, sheet) for line in main[::3]]))
    for window, ink in _groups(rest, _ONE_WORD * body):
        if _is_word(ink, body) and _is_gloss(_spine(window, ink, body, scale), sheet, maps, text_ink):
            words[window] |= ink
    from_ink = [_spine(window, ink, body, scale) for window, ink in _groups(words, _ONE_GLOSS * body)]
    glosses = _merged(
        [_measured(line, rest, body, scale) for line in lines if line.zone == "interlinear"], from_ink, sheet.body
    )
    glosses = [g for g in glosses if any(line.left < g.centre[0] < line.right for line in main)]
    placed = sorted(
        ((_beside(gloss, main), gloss) for gloss in glosses),
        key=lambda each: (each[0], -each[1].right if right_to_left else each[1].left),
    )
    return others + [replace(gloss, block=main[number].block) for number, gloss in placed]
