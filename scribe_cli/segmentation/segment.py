"""Segmentation from end to end: a grey image in, lines of words of characters out."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..page import Character, Cutting, Direction, Line, Word, Zone
from .characters import Cut, cut_strip
from .cutter import Reading, holds_writing, likeliest_script, read_strip
from .sheet import Sheet, no_writing, prepare
from .spines import Spine, is_crop
from .strips import Strip, is_ruler, redraw, smoothing, straighten
from .text_area import CutLine, arrange, without_debris

SMALLEST_BODY = 6.5
"""Pixels. Below this the strokes of a letter run together, whatever the hand."""

_BASELINE_DEPTH = 0.35  # heights of the letter body from a spine down to its baseline


@dataclass(frozen=True, eq=False)
class Segmentation:
    lines: tuple[Line, ...]
    direction: Direction
    body: float
    joined: bool
    settled: bool
    cuttings: tuple[Cutting, ...]


@dataclass(frozen=True, eq=False)
class CutStrips:
    """For each spine on a sheet: its strip, the cutter's reading of that, and its characters from left to right."""

    sheet: Sheet
    strips: list[Strip]
    readings: list[Reading]
    cuts: list[list[Cut]]

    @staticmethod
    def of(sheet: Sheet, strips: list[Strip], readings: list[Reading], joined: bool) -> "CutStrips":
        if joined:
            strips = [strip.finer(sheet.dark) for strip in strips]
            if len(strips) == 1 and is_crop(sheet.ink):  # with no other line, even the furthest dot is this word's
                readings[0].owned[:] = 0
        cuts = [cut_strip(strip, reading, joined) for strip, reading in zip(strips, readings, strict=True)]
        return CutStrips(sheet, strips, readings, cuts)

    @staticmethod
    def again(grey: np.ndarray, cutting: Cutting, joined: bool) -> "CutStrips":
        """The cuts that `cutting` is the record of."""
        sheet = prepare(grey, cutting.vertical)
        drawn = [replace(s, spine=sheet.from_image(s.spine), body=s.body * sheet.factor) for s in cutting.strips]
        strips = redraw(sheet.dark, drawn, cutting.blur * sheet.factor)
        return CutStrips.of(sheet, strips, [read_strip(strip.ink) for strip in strips], joined)

    def cutting(self) -> Cutting:
        """The record of these strips, in the image's pixels, less those in which nothing was found."""
        sheet, drawn = self.sheet, [strip.drawn for strip in self.strips if strip.drawn]
        blur = smoothing([each.body for each in drawn])
        strips = tuple(
            replace(each, spine=sheet.to_image(each.spine), body=each.body / sheet.factor)
            for each, cuts in zip(drawn, self.cuts, strict=True)
            if cuts
        )
        return Cutting(0, None, sheet.turned, blur / sheet.factor, strips)


@dataclass(frozen=True)
class Script:
    """What a page's writing is like as a whole. `body` is in the sheet's pixels."""

    direction: Direction
    joined: bool
    body: float


def cut_along(
    sheet: Sheet, spines: list[Spine], direction: Direction | None, spoken: Direction | None, joined: bool | None
) -> tuple[CutStrips, Script]:
    """Straighten, read and cut each line. See `segment` for `spoken` and `joined`."""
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
    return CutStrips.of(sheet, strips, readings, joined), Script(direction, joined, body)


def words_of(line: CutLine, sheet: Sheet, direction: Direction) -> list[Word]:
    step = -1 if direction == "rtl" else 1
    boxes = zip(*sheet.boxes(np.array([cut.extent for cut in line.cuts[::step]])).T.tolist(), strict=True)
    return [
        Word(n, tuple(Character(k, next(boxes), cut.ink, cut.origin) for k, cut in enumerate(word[::step], 1)))
        for n, word in enumerate(line.words()[::step], 1)
    ]


def baseline_of(spine: np.ndarray, words: list[Word], sheet: Sheet, body: float) -> np.ndarray:
    """In the image's pixels, from one end of the words to the other. A vertical script's runs down its middle."""
    corners = sheet.from_image(np.array([word.box for word in words]).reshape(-1, 2))
    left, right = corners[:, 0].min(), corners[:, 0].max()
    xs = np.linspace(left, right, 2 + int((right - left) / (3 * body)))
    ys = np.interp(xs, spine[:, 0], spine[:, 1]) + (0 if sheet.turned else _BASELINE_DEPTH * body)
    return sheet.to_image(np.c_[xs, ys])


def nothing_in(zone: Zone) -> InputError:
    if zone == "main":
        return no_writing()
    return InputError(f"No {zone} writing stands apart from the text. Choose it with --region.", "no_writing")


def segment(
    grey: np.ndarray,
    direction: Direction | None = None,
    zone: Zone = "main",
    spoken: Direction | None = None,
    joined: bool | None = None,
) -> Segmentation:
    """The writing of one zone, in reading order, found from the ink alone.

    `spoken` is the direction of the transcription's alphabet, a surer guide than the look of the ink.
    `joined` says whether the script is, where that is known.
    """
    sheet = prepare(grey, direction.startswith("ttb") if direction else None)
    spines = sheet.trace()
    if not spines:
        raise nothing_in(zone)
    cut, script = cut_along(sheet, spines, direction, spoken, joined)
    if len(spines) > 1 and not (sheet.turned or holds_writing(cut.readings)):
        raise no_writing()
    found = [
        CutLine(cuts, spine.points, spine.block)
        for spine, cuts, strip in zip(spines, cut.cuts, cut.strips, strict=True)
        if not is_ruler(strip)
    ]
    found = without_debris(found, script.body, foreign=sheet.turned)
    found = [line for line in arrange(found, sheet, script.body) if line.zone == zone] if found else []
    if not found:
        raise nothing_in(zone)
    if script.direction == "ttb-lr":
        found.reverse()
    found.sort(key=lambda line: -line.block if script.direction == "rtl" else line.block)
    blocks, lines = list(dict.fromkeys(line.block for line in found)), []
    for number, line in enumerate(found, 1):
        words = words_of(line, sheet, script.direction)
        baseline = baseline_of(line.spine, words, sheet, script.body)
        lines.append(Line(number, tuple(words), zone, blocks.index(line.block) + 1, baseline))
    return Segmentation(
        tuple(lines), script.direction, script.body / sheet.factor, script.joined, False, (cut.cutting(),)
    )
