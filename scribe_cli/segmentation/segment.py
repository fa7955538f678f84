"""Segmentation from end to end: a grey image in, lines of words of characters out."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..formats.layout import Layout, LayoutLine
from ..page import Character, Direction, Line, Word, Zone
from .characters import Cut, cut_strip
from .cutter import holds_writing, likeliest_script, read_strip
from .given_glyphs import given_words, glyphs_fit
from .sheet import Sheet, no_writing, prepare
from .spines import Spine, is_crop
from .strips import is_ruler, straighten
from .text_area import CutLine, arrange, without_debris

SMALLEST_BODY = 6.5
"""Pixels. Below this the strokes of a letter run together, whatever the hand."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    lines: tuple[Line, ...]
    direction: Direction
    body: float
    joined: bool
    settled: bool


def _words(line: CutLine, sheet: Sheet, backwards: bool) -> list[Word]:
    step = -1 if backwards else 1
    boxes = zip(*sheet.boxes(np.array([cut.extent for cut in line.cuts[::step]])).T.tolist(), strict=True)
    return [
        Word(n, tuple(Character(k, next(boxes), cut.ink, cut.origin) for k, cut in enumerate(word[::step], 1)))
        for n, word in enumerate(line.words()[::step], 1)
    ]


def _inside(cuts: list[Cut], line: LayoutLine, sheet: Sheet) -> list[Cut]:
    xs = sheet.from_image(line.outline)[:, 0]
    return [cut for cut in cuts if xs.min() - 2 <= cut.middle[0] <= xs.max() + 2]


def _spines(sheet: Sheet, layout: Layout | None) -> tuple[list[Spine], list[LayoutLine]]:
    if layout is None:
        return sheet.trace(), []
    found = [(spine, line) for line in layout.lines if (spine := sheet.follow(line))]
    return [spine for spine, _ in found], [line for _, line in found]


def _none_in(zone: Zone) -> InputError:
    return InputError(f"No {zone} writing stands apart from the text. Choose it with --region.", "no_writing")


def _upright(layout: Layout) -> bool:
    width, height = np.sum([np.ptp(line.outline, axis=0) for line in layout.lines], axis=0)
    return bool(height > 2 * width)


def segment(
    grey: np.ndarray,
    layout: Layout | None = None,
    direction: Direction | None = None,
    zone: Zone = "main",
    spoken: Direction | None = None,
    joined: bool | None = None,
) -> Segmentation:
    """The writing of one zone, in reading order. A `layout` must already be fitted to the image.

    `spoken` is the direction of the transcription's alphabet, a surer guide than the look of the ink.
    `joined` says whether the script is, where that is known.
    """
    vertical = direction.startswith("ttb") if direction else _upright(layout) if layout else None
    sheet = prepare(grey, vertical)
    if layout:
        layout = replace(layout, lines=tuple(line for line in layout.lines if line.zone == zone))
    spines, given = _spines(sheet, layout)
    if not spines:
        raise no_writing() if zone == "main" else _none_in(zone)
    body, own_bodies = sheet.bodies(spines)
    # Corrections and glosses are often half size, and are cut at their own.
    bodies = [own if own < 0.72 * body and not sheet.turned else body for own in np.maximum(own_bodies, 0.45 * body)]
    strips = straighten(sheet.dark, [spine.points for spine in spines], bodies)
    readings = [read_strip(strip.ink) for strip in strips]
    script = likeliest_script(readings)
    joined = sheet.turned or (script == "joined" and spoken != "ltr" if joined is None else joined)
    direction = direction or ("ttb-rl" if sheet.turned else spoken or ("ltr" if script == "minuscule" else "rtl"))
    if body / sheet.factor < SMALLEST_BODY and len(spines) > 1:
        written = np.mean(np.concatenate([reading.writing for reading in readings])) > 0.15
        message = "The writing is too small to judge. Use an image in which letters are 15 pixels high or more."
        raise InputError(message, "too_small") if written else no_writing()
    if len(spines) > 1 and not (layout or sheet.turned or holds_writing(readings)):
        raise no_writing()
    if joined:
        strips = [strip.finer(sheet.dark) for strip in strips]
        if len(strips) == 1 and is_crop(sheet.ink):  # with no other line, even the furthest dot is this word's
            readings[0].owned[:] = 0
    cuts = [cut_strip(strip, reading, joined) for strip, reading in zip(strips, readings, strict=True)]

    found: list[tuple[CutLine, list[Word]]] = []
    trusted = False
    if layout:
        trusted = glyphs_fit(list(zip(given, cuts, strict=True)), sheet)
        for spine, source, ours, strip, reading in zip(spines, given, cuts, strips, readings, strict=True):
            line = CutLine(_inside(ours, source, sheet), spine.points, spine.block, zone, source.text)
            if trusted and any(word.glyphs for word in source.words):
                found.append((line, given_words(source, ours, strip, reading, sheet)))
            elif line.cuts:
                found.append((line, _words(line, sheet, direction == "rtl")))
    else:
        lines = [
            CutLine(ours, spine.points, spine.block)
            for spine, ours, strip in zip(spines, cuts, strips, strict=True)
            if not is_ruler(strip)
        ]
        lines = without_debris(lines, body, foreign=sheet.turned)
        lines = [line for line in arrange(lines, sheet, body) if line.zone == zone] if lines else []
        if direction == "ttb-lr":
            lines.reverse()
        lines.sort(key=lambda line: -line.block if direction == "rtl" else line.block)
        found = [(line, _words(line, sheet, direction == "rtl")) for line in lines]

    found = [(line, words) for line, words in found if words]
    if not found:
        raise no_writing() if zone == "main" else _none_in(zone)
    blocks = list(dict.fromkeys(line.block for line, _ in found))
    numbered = tuple(
        Line(number, tuple(words), zone, blocks.index(line.block) + 1, sheet.to_image(line.spine), line.text)
        for number, (line, words) in enumerate(found, 1)
    )
    return Segmentation(numbered, direction, body / sheet.factor, joined, trusted)
