"""The height of the letters on a page of which nothing is known, found by reading it from coarse to fine."""

from collections.abc import Iterator

import numpy as np

from .page_reader import READER_LETTER_HEIGHT, Maps, read_maps

SMALLEST_READ = 5.0
"""Pixels. Below this the strokes of a letter run together, and nothing can be cut."""

_FIRST_LOOK = 110_000  # pixels, at which most whole pages have letters from 2 to 6 high
_STRIP = 500  # pixels across
_LETTER_HEIGHTS_IN_A_CROP = 6  # a strip, such as one line, is first looked at as if it were this many letters high
_NEXT_LOOK = 2.5  # times finer
_FINEST_LOOK = 14  # pixels. Reading for letters of this height still shows those of SMALLEST_READ.
_MEASURABLE = 2.2  # pixels of the reduced copy. The reader cannot say how much smaller than this a letter is.
_AMPLE_LETTERS = 120  # with so many in sight, a finer look will not find a larger text
_ONE_SIZE = 0.2  # the spread, as a log ratio, of the reader's heights within writing of one size
_CLOSE_ENOUGH = 0.13  # as a log ratio, between the height that a page was read at and the height found
_MOST_READINGS = 3


def usual_height(heights: np.ndarray, weights: np.ndarray) -> float:
    """The mean height of the commonest size of writing, which headings and glosses do not move."""
    logs = np.log(heights)
    counts, edges = np.histogram(logs, 256, weights=weights)
    usual = edges[np.searchsorted(np.cumsum(counts), counts.sum() / 2)]
    for _ in range(3):
        usual = np.average(logs, weights=weights * np.exp(-0.5 * np.square((logs - usual) / _ONE_SIZE)) + 1e-12)
    return float(np.exp(usual))


def main_letter_height(maps: Maps) -> float | None:
    """Of the main text, in the image's pixels. None if no writing was seen."""
    if not maps.written.any():
        return None
    heights, between_lines = maps.height[maps.written], maps.interlinear[maps.written] > 0
    return usual_height(heights, maps.writing[maps.written] * np.where(between_lines, 0.1, 1))


def _letters_in_sight(maps: Maps) -> float:
    return maps.letters((maps.writing > 0.7) & (maps.height > _MEASURABLE * maps.step.mean()))


def _looks(grey: np.ndarray) -> Iterator[Maps]:
    """The page from coarse to fine."""
    letter_height = READER_LETTER_HEIGHT * max(np.sqrt(grey.size / _FIRST_LOOK), 1)
    if min(grey.shape) < _STRIP:
        letter_height = max(letter_height, min(grey.shape) / _LETTER_HEIGHTS_IN_A_CROP)
    yield (look := read_maps(grey, letter_height))
    while look.height_read_at > 1.3 * _FINEST_LOOK:
        yield (look := read_maps(grey, max(look.height_read_at / _NEXT_LOOK, _FINEST_LOOK)))


def _at_height_found(grey: np.ndarray, maps: Maps) -> Maps:
    for _ in range(_MOST_READINGS):
        found = main_letter_height(maps)
        if found is None or abs(np.log(max(found, SMALLEST_READ) / maps.height_read_at)) < _CLOSE_ENOUGH:
            break
        maps = read_maps(grey, max(found, SMALLEST_READ))
    return maps


def read_at_its_size(grey: np.ndarray) -> Maps:
    """The maps at the reduction that suits the page's own writing, as shown by the look that sees most of it."""
    looks = []
    for look in _looks(grey):
        looks.append(look)
        if _letters_in_sight(look) >= _AMPLE_LETTERS:
            break
    return _at_height_found(grey, max(looks, key=_letters_in_sight))
