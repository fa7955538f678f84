"""A letter's variant forms, such as a straight and a round d.

Any set of shapes can be cut in two, so a cut is kept only if it follows a real gap. Half of the characters are sorted
into a few heaps. Two heaps are then joined, again and again, unless the other half shows a gap between them.
"""

from itertools import combinations

import numpy as np

from ..descriptors.canvas import HALF_INK, canvases
from ..descriptors.shape import gradient_maps
from ..page import Character, Word

_GRID_CELLS = 4
"""Coarse, so that a form is a matter of which strokes there are, and not of where exactly they lie."""
_DIMENSIONS = 10
_FIRST_HEAPS = 6
_FEWEST_OF_A_FORM = 20
_RAREST_FORM = 0.06
"""A smaller share of a letter is as likely to be bad cuts."""
_SHALLOWEST_GAP = 0.25
"""The characters midway between two forms may be at most this share as many as those at the rarer form."""
_WINDOW = 0.15
"""How near counts as at a place, in distances between the two forms."""
_SHRINKAGE = 0.3
_MOST_LEARNT_FROM = 1500
_MOST_UNLIKE_IN_INK = 1.5
"""A heap with so many times more or less ink than the commonest is of letters that were cut too long, or that broke."""

NO_FORM = -1


def cleanly_cut(word: Word) -> list[Character]:
    """Beside ink that the transcription does not account for, a character may be only a piece of its letter."""
    characters = word.characters
    return [
        character
        for place, character in enumerate(characters)
        if all(near.letter for near in characters[max(place - 1, 0) : place + 2])
    ]


def _has_a_mark(character: Character) -> bool:
    """Whether some of its ink stands clear above or below the rest, as an accent or a bar of abbreviation does."""
    return bool((np.diff(np.flatnonzero((character.ink > HALF_INK).any(1))) > 1).any())


def without_marked(characters: list[Character]) -> list[Character]:
    """A mark makes no new form, so marked characters are left out, unless the letter usually has one."""
    plain = [character for character in characters if not _has_a_mark(character)]
    return plain if 2 * len(plain) > len(characters) else characters


def _fullness_between(learnt: tuple[np.ndarray, np.ndarray], tested: np.ndarray) -> float:
    """How many of the `tested` rows lie midway between two heaps, for each one that lies at the smaller heap.

    They are set along the line that best parts the `learnt` rows of the two: Fisher's discriminant.
    """
    one, other = (heap.mean(0) for heap in learnt)
    scatter = np.cov(np.r_[learnt[0] - one, learnt[1] - other].T)
    way = np.linalg.solve(scatter + (_SHRINKAGE * scatter.diagonal().mean() + 1e-9) * np.eye(len(scatter)), other - one)
    along = (tested - one) @ way / ((other - one) @ way)
    at_one, at_other, *between = ((np.abs(along - place) < _WINDOW).sum() for place in (0, 1, 0.4, 0.5, 0.6))
    return float((min(between) + 1) / max(min(at_one, at_other), 1))


def _numbered(heaps: np.ndarray, characters: list[Character]) -> np.ndarray:
    """The heaps as forms, from the largest down, without those that are only bad cuts."""
    areas = np.array([(character.ink >= character.ink.max() / 2).sum() for character in characters])
    largest_first = sorted(np.unique(heaps), key=lambda heap: -(heaps == heap).sum())
    ink = {heap: np.log(np.median(areas[heaps == heap])) for heap in largest_first}
    whole = [heap for heap in largest_first if abs(ink[heap] - ink[largest_first[0]]) < np.log(_MOST_UNLIKE_IN_INK)]
    return np.select([heaps == heap for heap in whole], range(len(whole)), NO_FORM)


def forms_of(characters: list[Character]) -> np.ndarray:
    """The form of each character of one letter, numbered from 0 for the commonest, or NO_FORM."""
    from sklearn.cluster import KMeans

    if len(characters) < 3 * _FEWEST_OF_A_FORM:
        return np.zeros(len(characters), int)
    shapes = gradient_maps(canvases([character.ink for character in characters]), _GRID_CELLS)
    is_learnt = np.arange(len(shapes)) % max(2, len(shapes) // _MOST_LEARNT_FROM) == 0
    shapes -= shapes[is_learnt].mean(0)
    points = shapes @ np.linalg.svd(shapes[is_learnt], full_matrices=False)[2][:_DIMENSIONS].T
    heap_count = min(_FIRST_HEAPS, len(points) // _FEWEST_OF_A_FORM, len(np.unique(points[is_learnt], axis=0)))
    heaps = KMeans(heap_count, n_init=2, random_state=0).fit(points[is_learnt]).predict(points)

    def fullness(pair: tuple[int, int]) -> float:
        one, other = (points[is_learnt & (heaps == heap)] for heap in pair)
        return _fullness_between((one, other), points[~is_learnt & np.isin(heaps, pair)])

    def distance(pair: tuple[int, int]) -> float:
        one, other = (points[heaps == heap].mean(0) for heap in pair)
        return float(np.linalg.norm(one - other))

    def is_too_rare(heap: int) -> bool:
        return bool((heaps == heap).sum() < max(_FEWEST_OF_A_FORM, _RAREST_FORM * len(heaps)))

    while len(left := np.unique(heaps).tolist()) > 1:
        nearest_first = sorted(combinations(left, 2), key=distance)
        joinable = (pair for pair in nearest_first if any(map(is_too_rare, pair)) or fullness(pair) > _SHALLOWEST_GAP)
        if (pair := next(joinable, None)) is None:
            break
        heaps[heaps == pair[1]] = pair[0]
    return _numbered(heaps, characters)
