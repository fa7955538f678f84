"""Find the letter height of a page of which nothing is known, by showing it to the reader from coarse to fine."""

from collections.abc import Iterator

import numpy as np

from .averages import usual_height
from .page_reader import READER_LETTER_HEIGHT, ReaderMaps, read_maps

SMALLEST_LETTER_HEIGHT = 5.0
"""In pixels. Below this the strokes of a letter run together, and nothing can be cut."""

_FIRST_LOOK_AREA = 110_000  # pixels. Reduced to this, most whole pages have letters from 2 to 6 pixels high.
_NARROW_IMAGE = 500  # pixels. An image with a shorter side may be a crop, such as of one line.
_LETTER_HEIGHTS_IN_A_CROP = 6  # such an image is first looked at as if that side were this many letters high
_STEP_BETWEEN_LOOKS = 2.5  # times finer
_FINEST_LOOK = 14  # pixels. A look that suits letters of this height still shows the smallest that can be cut.
_NEARLY_FINEST = 1.3  # times that height. After a look as fine as this, another would show little more.

_SURELY_WRITING = 0.7  # the reader's probability, from which a cell counts in choosing between looks
_SMALLEST_MEASURABLE = 2.2  # pixels of the reduced copy. The reader cannot say how much smaller a letter is.
_AMPLE_LETTERS = 120  # with so many in sight, a finer look will not find a larger text

_INTERLINEAR_WEIGHT = 0.1  # against 1 for other writing, so that many glosses do not set the page's height
_CLOSE_ENOUGH = 0.13  # a log ratio, between the height that a look assumed and the height that it found
_MOST_REFINEMENTS = 3  # looks. The limit ends the search on a page whose height never settles.


def main_letter_height(maps: ReaderMaps) -> float | None:
    """The letter height of the main text, in the image's pixels. None if no writing was seen."""
    if not maps.written.any():
        return None
    is_interlinear = maps.interlinear[maps.written] > 0
    weights = maps.writing[maps.written] * np.where(is_interlinear, _INTERLINEAR_WEIGHT, 1)
    return usual_height(maps.letter_height[maps.written], weights)


def _letters_in_sight(maps: ReaderMaps) -> float:
    """About how many letters a look shows clearly, and large enough to be measured."""
    measurable = maps.letter_height > _SMALLEST_MEASURABLE * maps.reduction.mean()
    return maps.letter_count((maps.writing > _SURELY_WRITING) & measurable)


def _looks_from_coarse_to_fine(grey: np.ndarray) -> Iterator[ReaderMaps]:
    """The reader's maps of ever larger copies of an image. Each is made only when it is asked for."""
    letter_height = READER_LETTER_HEIGHT * max(np.sqrt(grey.size / _FIRST_LOOK_AREA), 1)
    if min(grey.shape) < _NARROW_IMAGE:
        letter_height = max(letter_height, min(grey.shape) / _LETTER_HEIGHTS_IN_A_CROP)
    look = read_maps(grey, letter_height)
    yield look
    while look.assumed_letter_height > _NEARLY_FINEST * _FINEST_LOOK:
        look = read_maps(grey, max(look.assumed_letter_height / _STEP_BETWEEN_LOOKS, _FINEST_LOOK))
        yield look


def _refined(grey: np.ndarray, maps: ReaderMaps) -> ReaderMaps:
    """Look again at the height that the last look found, until the height assumed and the height found agree."""
    for _ in range(_MOST_REFINEMENTS):
        letter_height = main_letter_height(maps)
        if letter_height is None:
            break
        letter_height = max(letter_height, SMALLEST_LETTER_HEIGHT)
        if abs(np.log(letter_height / maps.assumed_letter_height)) < _CLOSE_ENOUGH:
            break
        maps = read_maps(grey, letter_height)
    return maps


def read_at_its_size(grey: np.ndarray) -> ReaderMaps:
    """The maps at the reduction that suits the page's own writing, as shown by the look that sees most of it."""
    looks = []
    for look in _looks_from_coarse_to_fine(grey):
        looks.append(look)
        if _letters_in_sight(look) >= _AMPLE_LETTERS:
            break
    return _refined(grey, max(looks, key=_letters_in_sight))
