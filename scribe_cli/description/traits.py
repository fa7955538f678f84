"""What is measured of a hand, page by page. Lengths are in heights of the page's ordinary letters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import spread_out
from ..descriptors.canvas import compose
from ..descriptors.measures import letter_steps, line_distances, word_gaps
from ..page import Character, Line
from ..reading.specimens import PicturedPage
from ..results import Unit
from .hands import DescribedHand
from .outlines import outline_of
from .pen import pen_of, slant_of, strokes_in

_LINES_MEASURED = 12
"""Of each page. More hardly move its figures."""
_FEWEST_ON_A_PAGE = 3
"""Characters of one letter, or tall strokes. With fewer, the page gives no figure for them."""
_LEAST_EXTENDER = 0.3
"""A stroke that goes further above or below the ordinary letters is an ascender or a descender."""
_LEAST_CONTRAST = 1.25
"""A pen with less is round, and has no angle. Pixels and blur alone give a round pen nearly this much."""
_LONG_STROKES = 0.25
"""In a joined script, the share of the pieces that are taken to have an ascender, and likewise a descender."""
_TRIMMED = 0.2
"""The share at each end that a page's mean leaves out, since some characters are badly cut."""


@dataclass(frozen=True)
class Trait:
    """`visible` is the least difference that can be seen in specimens: a share of the value, unless it is `absolute`.

    Degrees and shares always are. `more` and `less` complete a sentence about the hand that has more of it, or less.
    """

    name: str
    unit: Unit
    visible: float
    more: str
    less: str
    absolute: bool = False


PEN_ANGLE = Trait(
    "pen angle", "degrees", 10, "holds the pen at a different angle", "holds the pen at a different angle"
)
WEIGHT = Trait("weight", "letter heights", 0.12, "writes with heavier strokes", "writes with lighter strokes")
CONTRAST = Trait(
    "contrast", "times", 0.15, "has more contrast of thick and thin", "has less contrast of thick and thin"
)
SLANT = Trait("slant", "degrees", 3, "leans further to the right", "leans further to the left")
MODULE = Trait("module", "times", 0.08, "writes broader letters", "writes narrower letters")
ASCENDERS = Trait("ascenders", "letter heights", 0.15, "has taller ascenders", "has shorter ascenders")
DESCENDERS = Trait("descenders", "letter heights", 0.15, "has longer descenders", "has shorter descenders")
LETTER_SPACING = Trait(
    "letter spacing", "letter heights", 0.08, "spaces the letters more widely", "sets the letters closer"
)
WORD_SPACING = Trait(
    "word spacing", "letter heights", 0.2, "leaves wider gaps between words", "leaves narrower gaps between words"
)
LINE_SPACING = Trait("line spacing", "letter heights", np.inf, "", "")
"""It follows the ruling of the page as much as the hand, so it is given but never counted as a difference."""
OF_THE_HAND = (
    *(PEN_ANGLE, WEIGHT, CONTRAST, SLANT, MODULE, ASCENDERS, DESCENDERS),
    *(LETTER_SPACING, WORD_SPACING, LINE_SPACING),
)

PROPORTION = Trait("width over height", "times", 0.08, "broader for its height", "narrower for its height")
WIDTH = Trait("width", "letter heights", 0.08, "wider", "narrower")
HEIGHT = Trait("height", "letter heights", 0.08, "taller", "shorter")
LEAN = Trait("lean", "degrees", 5, "leaning further to the right", "leaning further to the left")
HEAD = Trait("width of the head", "letter heights", 0.08, "with a wider head", "with a narrower head", absolute=True)
FOOT = Trait("width of the foot", "letter heights", 0.08, "with a wider foot", "with a narrower foot", absolute=True)
TOP_TILT = Trait(
    "rise of the top to the right",
    "letter heights",
    0.08,
    "with its top rising more towards the right",
    "with its top rising more towards the left",
    absolute=True,
)
FOOT_TILT = Trait(
    "rise of the foot to the right",
    "letter heights",
    0.08,
    "with its foot reaching down more on the left",
    "with its foot reaching down more on the right",
    absolute=True,
)
OF_A_LETTER = (PROPORTION, WIDTH, HEIGHT, LEAN, HEAD, FOOT, TOP_TILT, FOOT_TILT)
"""For all of them, a difference is taken to be visible once it moves some part of the letter by a twelfth."""


class Sample(NamedTuple):
    """One trait in one hand: a value for each page that shows it, in their order, and the number of things `seen`."""

    values: np.ndarray
    seen: int

    @staticmethod
    def of(values: Sequence[float], seen: int) -> "Sample":
        return Sample(np.array([value for value in values if not np.isnan(value)]), seen)

    @property
    def usual(self) -> float:
        return float(self.values.mean())


def _middle(values: Sequence[float] | np.ndarray, fewest: int = 1) -> float:
    """The trimmed mean, or NaN of too few."""
    cut = int(_TRIMMED * len(values))
    return float(np.sort(values)[cut : len(values) - cut].mean()) if len(values) >= fewest else np.nan


def of_character(trait: Trait, character: Character, page: PicturedPage) -> float:
    outline = outline_of(character)
    if trait is PROPORTION:
        return outline.width / outline.height
    if trait is LEAN:
        return outline.lean
    in_pixels = {
        WIDTH: outline.width,
        HEIGHT: outline.height,
        HEAD: outline.head_width,
        FOOT: outline.foot_width,
        TOP_TILT: outline.top_tilt,
        FOOT_TILT: outline.foot_tilt,
    }
    return in_pixels[trait] / page.body_height


def _extenders(line: Line, page: PicturedPage) -> tuple[list[float], list[float]]:
    """How far the line's ascenders rise above its ordinary letters, and how far its descenders fall below them.

    A joined script has no ordinary letters to go by, so there both are measured from the row with most ink.
    """
    outlines = [outline_of(character) for character in line.characters]
    tops, feet = np.array([(outline.top, outline.top + outline.height) for outline in outlines]).T / page.body_height
    if not page.page.script.joined:
        above, below = np.median(tops) - tops, feet - np.median(feet)
        return above[above > _LEAST_EXTENDER].tolist(), below[below > _LEAST_EXTENDER].tolist()
    ink, (_, top) = compose(line.characters)
    baseline = (top + ink.sum(1).argmax()) / page.body_height
    longest = int(np.ceil(_LONG_STROKES * len(tops)))
    return np.sort(baseline - tops)[-longest:].tolist(), np.sort(feet - baseline)[-longest:].tolist()


def of_lines(lines: list[tuple[Line, PicturedPage]]) -> dict[Trait, float]:
    """The traits of the whole hand in these lines, apart from their spacing. One that they do not show is NaN."""
    values: dict[Trait, list[float]] = {trait: [] for trait in OF_THE_HAND}
    strokes = []
    for line, page in lines:
        body = page.body_height
        strokes.append(strokes_in(compose(line.characters)[0], body))
        values[WEIGHT] += strokes[-1].widths.tolist()
        values[MODULE] += [of_character(PROPORTION, character, page) for character in line.characters]
        values[LETTER_SPACING] += [step / body for step in letter_steps(line)]
        values[WORD_SPACING] += [gap / body for gap in word_gaps(line)]
        ascenders, descenders = _extenders(line, page)
        values[ASCENDERS] += ascenders
        values[DESCENDERS] += descenders
    traits = {
        trait: _middle(of_trait, _FEWEST_ON_A_PAGE if trait in (ASCENDERS, DESCENDERS) else 1)
        for trait, of_trait in values.items()
    }
    pen = pen_of(strokes)
    angle = pen.angle if pen.contrast >= _LEAST_CONTRAST else np.nan
    return traits | {SLANT: slant_of(strokes), CONTRAST: pen.contrast, PEN_ANGLE: angle}


def of_a_page(page: PicturedPage) -> dict[Trait, float]:
    """The traits of the whole hand on one page that was read from its image."""
    lines = spread_out([(line, page) for line in page.page.lines], _LINES_MEASURED)
    distances = line_distances(page.page)
    return of_lines(lines) | {LINE_SPACING: float(np.median(distances)) if distances else np.nan}


def _about_their_mean(angles: np.ndarray) -> np.ndarray:
    """A nib at 178 degrees is 4 from one at 2. Each angle is moved by a half turn, if need be, to lie by the rest."""
    mean = np.degrees(np.angle(np.exp(2j * np.radians(angles)).sum())) / 2 % 180
    return (angles - mean + 90) % 180 - 90 + mean


def of_the_whole_hand(hand: DescribedHand) -> dict[Trait, Sample]:
    by_group, line_count = [], 0
    for numbers in hand.groups:
        lines = [(line, hand.pictured[number]) for number in numbers for line in hand.pages[number].page.lines]
        # A group of crops has a word to a line, so more of its lines are taken.
        lines = spread_out(lines, _LINES_MEASURED * len(numbers))
        distances = [distance for number in numbers if (distance := hand.pages[number].plate_material.line_distance)]
        by_group.append(of_lines(lines) | {LINE_SPACING: _middle(distances)})
        line_count += len(lines)
    samples = {trait: Sample.of([group[trait] for group in by_group], line_count) for trait in OF_THE_HAND}
    angles = samples[PEN_ANGLE].values
    # A pen that is round on most pages has no angle, whatever the others happen to show.
    samples[PEN_ANGLE] = Sample(
        _about_their_mean(angles) if 2 * len(angles) > len(by_group) else angles[:0], line_count
    )
    return samples


def of_a_letter(hand: DescribedHand, letter: str, trait: Trait) -> Sample:
    values = [
        _middle([of_character(trait, character, page) for character, page in group], _FEWEST_ON_A_PAGE)
        for group in hand.characters[letter]
    ]
    return Sample.of(values, hand.count(letter))
