"""A page of writing, from its lines down to the ink of each character."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import PureWindowsPath
from statistics import mode
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright input image, without x2 and y2."""

Direction = Literal["rtl", "ltr", "ttb-lr", "ttb-rl"]
Zone = Literal["main", "interlinear", "margin"]

OTHER = "_other"
"""The name of the background: all hands that are not enrolled, as one rival."""

CROP_LETTER_HEIGHT = 20
"""The letter height in a crop, in pixels, whatever the image's resolution. Joined scripts get twice this."""


WELL_READ = 0.95
"""A page of which less was read gets a warning. Flourishes and stray words leave most a little short of all."""


def file_name(path: str) -> str:
    """The last part of a path, whichever system it was written on."""
    return PureWindowsPath(path).name or path


@dataclass(frozen=True)
class Script:
    """How a page is written. A `joined` script, such as Arabic, is cut into pieces of words and not into letters."""

    direction: Direction
    joined: bool = False

    @property
    def vertical(self) -> bool:
        return runs_downwards(self.direction)

    @property
    def right_to_left(self) -> bool:
        return self.direction == "rtl"

    @property
    def crop_scale(self) -> int:
        """Joined scripts are cropped at twice CROP_LETTER_HEIGHT, since their strokes are thin for their height."""
        return 2 if self.joined else 1


def runs_downwards(direction: Direction | None) -> bool:
    return direction in ("ttb-lr", "ttb-rl")


class LeftOut(StrEnum):
    """Why a line that a layout lists was not used. Each completes "3 lines ..."."""

    NOT_HANDWRITING = "tagged as a picture, initial, stamp, music or print"
    NO_PLACE = "with no outline or baseline"
    REPEATED = "listed twice"
    NO_WRITING = "in which no writing was found"
    MARGIN = "in the margin (see --zone)"
    INTERLINEAR = "between the lines (see --zone)"


def left_out_warning(left_out: Mapping[str, int]) -> str:
    """The sentence for a layout's unused lines, from their number for each cause."""
    total = sum(left_out.values())
    causes = "; ".join(f"{number} {cause}" for cause, number in left_out.items())
    return (
        f"{total} {'lines' if total > 1 else 'line'} of the layout {'were' if total > 1 else 'was'} left out: {causes}."
    )


@dataclass(frozen=True, eq=False)
class Straightening:
    """How one line was drawn out into a strip.

    `spine` runs through the middle of its letters, as rows of x, y, and `letter_height` is their height, both in
    pixels. `ground` and `ink` are the darkness, 0 to 255, of bare parchment and of a well-inked stroke.
    """

    spine: np.ndarray
    letter_height: float
    ground: float
    ink: float


@dataclass(frozen=True, eq=False)
class Cutting:
    """All that is needed to draw the same strips from an image again.

    The image was cut down to `region`, if any, and turned clockwise by `turn` degrees; the strips are
    measured in what that left. `vertical` is a script that runs downwards, `letter_height` is that by which
    ink was told from ground, and `blur` the smoothing in pixels before sampling.
    No `strips` means that the image was taken whole, as one character.
    """

    turn: float
    region: np.ndarray | None
    vertical: bool
    letter_height: float
    blur: float
    strips: tuple[Straightening, ...]


@dataclass(frozen=True)
class Addition:
    """A line outside the main text, which `--zone` and `--select` choose by its `zone` and `number`."""

    zone: Zone
    number: int
    box: Box


@dataclass(frozen=True)
class Coverage:
    """How much of the writing that was seen on a page was read.

    `read` is that share of the chosen zone, and `unread` are the boxes of the largest parts that were not.
    `cut_off` counts the lines of a neighbouring column that the edge of the image cuts through. They have no zone.
    """

    read: float
    unread: tuple[Box, ...] = ()
    cut_off: int = 0

    @property
    def percent(self) -> int:
        """The share read, rounded down, so that a page just short of a limit does not seem to reach it."""
        return round(self.read * 1000) // 10

    def in_words(self) -> str:
        places = "; ".join(",".join(map(str, box)) for box in self.unread)
        where_not = f" The rest is at {places} (in pixels: left, top, right, bottom)." if places else ""
        return f"{self.percent}% of the writing was read.{where_not}"


class Doubt(StrEnum):
    """What a page's own ink did not show clearly, so that other pages may settle it."""

    WAY_UP = "way up"
    VERTICAL = "vertical"  # whether its script runs downwards, or the page lies sideways
    DIRECTION = "direction"
    JOINED = "joined"


@dataclass(frozen=True)
class ReadingOverrides:
    """What is known of a page from outside its image, and overrules how it looks. None leaves it to the ink.

    `turn` is the clockwise rotation, in degrees, that sets the page upright.
    """

    direction: Direction | None = None
    joined: bool | None = None
    turn: int | None = None


def union(boxes: Iterable[Box]) -> Box:
    """The smallest box that holds them all."""
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


@dataclass(frozen=True, eq=False)
class Character:
    """One piece of ink as it was cut. Its `number` counts from 1 within its word, and its `box` is in the image.

    `ink` is its crop: rows x columns of darkness, from 0 to 255, of this character alone. `origin` is the x and y of
    that crop's top left corner in its line's strip. It has a `letter` only if a transcription gave it one.
    """

    number: int
    box: Box
    ink: np.ndarray
    origin: tuple[int, int]
    letter: str | None = None


@dataclass(frozen=True, eq=False)
class Word:
    """Its `number` counts from 1 within its line. `text` is its transcription, where one was aligned."""

    number: int
    characters: tuple[Character, ...]
    text: str | None = None

    @property
    def box(self) -> Box:
        return union(character.box for character in self.characters)


@dataclass(frozen=True, eq=False)
class Line:
    """A line of writing. Its `number` counts from 1 within its zone, through all the columns.

    The letters stand on `baseline`, which is rows of x, y in the image. `block` is the number of its column.

    `direction` is given where it is not the page's. `turn` is the clockwise rotation in degrees that set the
    line upright, and `passages` are the names of its regions in a layout.
    """

    number: int
    words: tuple[Word, ...]
    zone: Zone = "main"
    block: int = 1
    baseline: np.ndarray | None = None
    text: str | None = None
    direction: Direction | None = None
    turn: float = 0.0
    passages: tuple[str, ...] = ()

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words)

    @property
    def characters(self) -> list[Character]:
        return [character for word in self.words for character in word.characters]


@dataclass(frozen=True, eq=False)
class Page:
    """The chosen writing of one image, cut into lines, words and characters."""

    path: str
    """As the user gave it."""
    number: int
    """Counted from 1, in a file that has several pages."""
    size: tuple[int, int]
    """The image's width and height."""
    pixels_sha256: str
    """A hash of its pixels."""
    script: Script
    letter_height: float
    """In the image's pixels."""
    lines: tuple[Line, ...]
    settled: bool = False
    """Whether the characters came from a layout or from crops, and so may not be cut again."""
    label: str | None = None
    warnings: tuple[str, ...] = ()
    unaligned: tuple[str, ...] = ()
    """Warnings of transcribed text that did not fit."""
    left_out: dict[str, int] = field(default_factory=dict)
    """For each LeftOut cause, the number of the layout's lines that were not used."""
    cuttings: tuple[Cutting, ...] = ()
    fingerprint: np.ndarray | None = None
    """That of the whole page, before any part was chosen. Its copies are known by it."""
    coverage: Coverage | None = None
    """Only a page that was read from its ink alone has one."""
    additions: tuple[Addition, ...] = ()
    """The lines of the other zones of such a page, if its source asked for them."""
    doubts: frozenset[Doubt] = frozenset()

    def walk(self) -> Iterator[tuple[Line, Word, Character]]:
        """Every character with its line and word, in reading order."""
        for line in self.lines:
            for word in line.words:
                for character in word.characters:
                    yield line, word, character

    @cached_property
    def characters(self) -> list[Character]:
        return [character for _, _, character in self.walk()]

    @property
    def word_openings(self) -> list[bool]:
        """For each character, whether it is the first of its word."""
        return [character is word.characters[0] for _, word, character in self.walk()]

    @property
    def name(self) -> str:
        """The file's name without its folders, which are the scholar's own, and the page where it has several."""
        return file_name(self.path) + (f" p. {self.number}" if self.number > 1 else "")

    @property
    def turned(self) -> int:
        """The clockwise quarter turn, in degrees, that set most of the lines upright."""
        return mode(round(line.turn / 90) % 4 * 90 for line in self.lines)

    def cautions(self) -> list[str]:
        """The warnings, with one more for a layout's lines that were not used, or for writing that was not read."""
        counted = [left_out_warning(self.left_out)] if self.left_out else []
        if self.coverage and self.coverage.unread and self.coverage.read < WELL_READ:
            counted.append(self.coverage.in_words())
        return [*counted, *self.warnings, *self.unaligned]

    def unlabelled(self) -> Page:
        """The same cuts with no letters or text."""

        def bare(word: Word) -> Word:
            return Word(word.number, tuple(replace(character, letter=None) for character in word.characters))

        return replace(
            self, lines=tuple(replace(line, words=tuple(map(bare, line.words)), text=None) for line in self.lines)
        )
