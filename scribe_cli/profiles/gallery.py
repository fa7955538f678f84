"""What a profile keeps for reports: a picture of each hand's letters, specimens of them, and measurements."""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import Arrays, at_most, rows_by_class
from ..descriptors.canvas import CANVAS_SIDE, canvases
from ..descriptors.measures import MEASURES, measure
from ..page import Page
from ..scoring.letter_model import LetterModel
from ..scoring.training_set import AttributedPage

TYPICAL_SPECIMENS = 3
"""The first so many specimens of a letter class are its most typical. The rest are spread through the better half."""

# These bound the size of a profile and the time of enrolment.
_MOST_SPECIMENS_OF_A_CLASS = 12
_MOST_SPECIMENS = 12_000
_MOST_CHARACTERS_OF_A_HAND = 12_000
_MOST_LINES_MEASURED = 300
_MOST_PAGES_MEASURED = 12

_FULL_INK = 200
"""The byte for a canvas's value of 1, which leaves room for darker ink."""
_QUARTILES = (25, 50, 75)


@dataclass(frozen=True, eq=False)
class Gallery:
    """Pictures are canvases, as bytes. A hand with no ink, as a shipped background is, has blank rows."""

    means: np.ndarray
    """Hands x letter classes: the mean picture."""
    specimens: np.ndarray
    """Hands x letter classes x specimens: pictures of single characters. Places that are not filled are blank."""
    counts: np.ndarray
    """Hands x letter classes: the number of characters seen."""
    measures: np.ndarray
    """Hands x MEASURES x quartiles."""

    def to_arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def as_bytes(pictures: np.ndarray) -> np.ndarray:
    return (pictures * _FULL_INK).clip(0, 255).astype(np.uint8)


def typical_first(pictures: np.ndarray) -> np.ndarray:
    """The order of canvases by nearness to their mean."""
    return np.square(pictures - pictures.mean(0)).sum((1, 2)).argsort()


def measure_quartiles(pages: list[Page]) -> np.ndarray:
    """MEASURES x quartiles, over all the lines of these pages. NaN where a measure could not be taken."""
    measured = [measure(page) for page in pages]
    quartiles = np.full((len(MEASURES), len(_QUARTILES)), np.nan)
    for row, name in enumerate(MEASURES):
        if values := [value for of_page in measured for value in of_page[name]]:
            quartiles[row] = np.percentile(values, _QUARTILES)
    return quartiles


def _specimens(pictures: np.ndarray, most: int) -> np.ndarray:
    spread = np.linspace(TYPICAL_SPECIMENS, len(pictures) // 2, most - TYPICAL_SPECIMENS).astype(int)
    ranks = np.unique(np.r_[np.arange(TYPICAL_SPECIMENS), spread].clip(0, len(pictures) - 1))
    return pictures[typical_first(pictures)[ranks]]


def build_gallery(model: LetterModel, references: list[AttributedPage], hand_count: int) -> Gallery:
    shape = hand_count, model.recogniser.class_count
    most = int(np.clip(_MOST_SPECIMENS // np.prod(shape), TYPICAL_SPECIMENS, _MOST_SPECIMENS_OF_A_CLASS))
    gallery = Gallery(
        means=np.zeros((*shape, CANVAS_SIDE, CANVAS_SIDE), np.uint8),
        specimens=np.zeros((*shape, most, CANVAS_SIDE, CANVAS_SIDE), np.uint8),
        counts=np.zeros(shape, int),
        measures=np.full((hand_count, len(MEASURES), len(_QUARTILES)), np.nan),
    )
    for hand in sorted({reference.hand for reference in references}):
        own = [reference for reference in references if reference.hand == hand]
        letter_classes = np.concatenate([model.letter_classes(reference.features) for reference in own])
        gallery.counts[hand] = np.bincount(letter_classes, minlength=model.recogniser.class_count)

        pages = [reference.page for reference in own]
        sample = at_most(_MOST_CHARACTERS_OF_A_HAND, len(letter_classes))
        pictures = canvases([character.ink for page in pages for character in page.characters][sample])
        for letter_class, rows in rows_by_class(letter_classes[sample]):
            specimens = _specimens(pictures[rows], most)
            gallery.means[hand, letter_class] = as_bytes(pictures[rows].mean(0))
            gallery.specimens[hand, letter_class, : len(specimens)] = as_bytes(specimens)

        if sum(len(page.lines) for page in pages) > _MOST_LINES_MEASURED:
            pages = pages[at_most(_MOST_PAGES_MEASURED, len(pages))]
        gallery.measures[hand] = measure_quartiles(pages)
    return gallery
