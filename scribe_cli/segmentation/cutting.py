"""From spines on a sheet to strips, and from those to words of characters."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..page import Character, Cutting, Direction, Word
from .characters import Cut, cut_strip
from .cutter import Reading, read_strip
from .ink import dark_on_light
from .page_reader import Maps
from .sheet import Sheet, no_writing, prepare
from .sizing import SMALLEST_READ
from .strips import Strip, redraw, smoothing, straighten

# Letter heights from a spine down to its baseline. Arabic letters are joined along theirs, so it lies near.
_BASELINE_DEPTH, _JOINED_BASELINE_DEPTH = 0.35, 0.1
_A_TEXT = 50  # letters
_CROP = (20, 10)  # letter heights across and down, within which an image of one line is a word's crop


@dataclass(frozen=True, eq=False)
class ReadStrips:
    """For each spine on a sheet: its strip, and the cutter's reading of that."""

    sheet: Sheet
    strips: list[Strip]
    readings: list[Reading]

    @staticmethod
    def along(sheet: Sheet, spines: list[np.ndarray], letter_heights: list[float]) -> "ReadStrips":
        """`spines` are on the sheet, and their letter heights `letter_heights` in the image's pixels."""
        strips = straighten(sheet.dark, spines, [letter_height * sheet.factor for letter_height in letter_heights])
        return ReadStrips(sheet, strips, [read_strip(strip.ink) for strip in strips])

    def cut(self, joined: bool) -> "CutStrips":
        strips, readings = self.strips, self.readings
        if joined:
            strips = [strip.finer(self.sheet.dark) for strip in strips]
            if len(strips) == 1 and _is_crop(self.sheet):  # with no other line, even the furthest dot is this word's
                readings = [readings[0].owning_all()]
        cuts = [cut_strip(strip, reading, joined) for strip, reading in zip(strips, readings, strict=True)]
        return CutStrips(self.sheet, strips, readings, cuts)


@dataclass(frozen=True, eq=False)
class CutStrips(ReadStrips):
    """With each strip's characters from left to right."""

    cuts: list[list[Cut]]

    @staticmethod
    def again(grey: np.ndarray, cutting: Cutting, joined: bool) -> "CutStrips":
        """The cuts that `cutting` is the record of."""
        sheet = prepare(dark_on_light(grey), cutting.letter_height, cutting.vertical)
        drawn = [
            replace(s, spine=sheet.from_image(s.spine), letter_height=s.letter_height * sheet.factor)
            for s in cutting.strips
        ]
        strips = redraw(sheet.dark, drawn, cutting.blur * sheet.factor)
        return ReadStrips(sheet, strips, [read_strip(strip.ink) for strip in strips]).cut(joined)

    def cutting(self) -> Cutting:
        """The record of these strips, in the image's pixels, less those in which nothing was found."""
        sheet, drawn = self.sheet, [strip.drawn for strip in self.strips if strip.drawn]
        blur = smoothing([each.letter_height for each in drawn])
        strips = tuple(
            replace(each, spine=sheet.to_image(each.spine), letter_height=each.letter_height / sheet.factor)
            for each, cuts in zip(drawn, self.cuts, strict=True)
            if cuts
        )
        return Cutting(0, None, sheet.vertical, sheet.letter_height, blur / sheet.factor, strips)


def _is_crop(sheet: Sheet) -> bool:
    return bool((np.divide(sheet.dark.shape[::-1], sheet.letter_height * sheet.factor) < _CROP).all())


def check_size(letter_height: float, maps: Maps) -> None:
    """Refuse writing that is too small. Specks of that size are no writing at all."""
    if letter_height < SMALLEST_READ and not (maps.sees_plainly and maps.letters(maps.written) > _A_TEXT):
        raise no_writing()
    if letter_height < SMALLEST_READ:
        raise InputError(
            f"The writing is too small to read: its letters are under {SMALLEST_READ:g} pixels high. "
            "Use a larger image.",
            "too_small",
        )


def words_of(cuts: list[Cut], sheet: Sheet, direction: Direction) -> list[Word]:
    """`cuts` are one line's, from left to right."""
    words: list[list[Cut]] = []
    for cut in cuts:
        if not words or cut.space_before > 0.5:
            words.append([])
        words[-1].append(cut)
    step = -1 if direction == "rtl" else 1
    boxes = zip(*sheet.boxes(np.array([cut.extent for cut in cuts[::step]])).T.tolist(), strict=True)
    return [
        Word(n, tuple(Character(k, next(boxes), cut.ink, cut.origin) for k, cut in enumerate(word[::step], 1)))
        for n, word in enumerate(words[::step], 1)
    ]


def baseline_of(spine: np.ndarray, words: list[Word], sheet: Sheet, letter_height: float, joined: bool) -> np.ndarray:
    """In the image's pixels, from end to end of the words. A vertical script's runs down its middle."""
    corners = sheet.from_image(np.array([word.box for word in words]).reshape(-1, 2))
    left, right, letter_height = corners[:, 0].min(), corners[:, 0].max(), letter_height * sheet.factor
    xs = np.linspace(left, right, 2 + int((right - left) / (3 * letter_height)))
    depth = 0 if sheet.vertical else _JOINED_BASELINE_DEPTH if joined else _BASELINE_DEPTH
    ys = np.interp(xs, spine[:, 0], spine[:, 1]) + depth * letter_height
    return sheet.to_image(np.c_[xs, ys])
