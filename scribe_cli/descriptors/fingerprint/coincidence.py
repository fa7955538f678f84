"""Whether two pages show the same physical writing: their words must coincide closely, all over what both show."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .poses import WordGrid, posed, refined_pose
from .word_boxes import CENTRE, FEWEST_WORDS, FRAME, SIZE, WORDS, boxes_of

_SAME_PLACE = 0.12  # letter heights between a word's centres in two copies: about a pixel of the smallest writing
_NEARBY = 0.4  # letter heights within which a word lands when a very steady hand writes the line again

# Each of these limits lies between what copies of training pages reached and what other pages did.
_LEAST_EXACT = 0.8  # of the nearby words are in the same place: a text written again drifts, and a copy does not
_MOST_DRIFT = 0.04  # letter heights by which the median nearby word is off along its line: most copies stay under 0.03
_STRETCH = 8  # words to a stretch, about a line
_FEWEST_IN_STRETCH = 2  # coinciding words that confirm a stretch, since one may be chance
_LEAST_CONFIRMED = 0.6  # of the common writing is in confirmed stretches, which a shared printed heading is not
_LEAST_COMMON_IN_FRAME = 0.6  # of the writing in the other's frame is common, which it is not on a blank form


def common_shares(query: np.ndarray, stored: np.ndarray, rough_pose: np.ndarray) -> tuple[float, float] | None:
    """The share of each of two fingerprints' writing that is common to both, or None if neither is a copy."""
    query_words = boxes_of(query[WORDS])
    grid = WordGrid(boxes_of(stored[WORDS]))
    pose = refined_pose(rough_pose, query_words, grid)
    if pose is None:
        return None
    query_words = posed(query_words, pose)
    in_query, in_stored = grid.pair(query_words, _SAME_PLACE)
    if len(in_query) < FEWEST_WORDS or _drifts(query_words, grid, coinciding_count=len(in_query)):
        return None

    query_frame = posed(boxes_of(query[FRAME]), pose)
    stored_frame = boxes_of(stored[FRAME])
    query_side = _OverlaidWords.of(query_words, in_query, other_words=grid.boxes, other_frame=stored_frame)
    stored_side = _OverlaidWords.of(grid.boxes, in_stored, other_words=query_words, other_frame=query_frame)
    # A poor copy loses lines, which the better one then cannot confirm, so it is enough that one side is confirmed.
    if max(query_side.confirmed_share(), stored_side.confirmed_share()) < _LEAST_CONFIRMED:
        return None
    if min(query_side.common_share_in_frame(), stored_side.common_share_in_frame()) < _LEAST_COMMON_IN_FRAME:
        return None
    return query_side.common_share(), stored_side.common_share()


def _drifts(query_words: np.ndarray, stored: WordGrid, coinciding_count: int) -> bool:
    """Whether the query's posed words only come near their places, as in a text that was written again."""
    in_query, in_stored = stored.pair(query_words, _NEARBY)
    along_line, _ = query_words[CENTRE, in_query] - stored.boxes[CENTRE, in_stored]
    return bool(coinciding_count < _LEAST_EXACT * len(in_query) or np.median(np.abs(along_line)) > _MOST_DRIFT)


@dataclass(frozen=True, eq=False)
class _OverlaidWords:
    """The words of one of two pages that lie on each other. Each attribute has an entry for each word.

    Attributes:
        area: That of its box. Shares are taken by area, so that small print counts for little.
        coincides: Whether the other page has the same box there.
        common: Whether it lies among the other page's writing.
        in_frame: Whether it lies where the other page's writing was looked for.
    """

    area: np.ndarray
    coincides: np.ndarray
    common: np.ndarray
    in_frame: np.ndarray

    @classmethod
    def of(
        cls, words: np.ndarray, coinciding: np.ndarray, other_words: np.ndarray, other_frame: np.ndarray
    ) -> _OverlaidWords:
        """How a page's word boxes lie on another page. `coinciding` has the indices of those that coincide."""
        width, height = words[SIZE]
        coincides = np.zeros(words.shape[1], bool)
        coincides[coinciding] = True
        common = coincides | _within(words, other_words)
        return cls(width * height, coincides, common, in_frame=common | _within(words, other_frame))

    def common_share(self) -> float:
        """How much of this page's writing is common."""
        return float(self.area[self.common].sum() / self.area.sum())

    def common_share_in_frame(self) -> float:
        """How much of the writing in the other's frame is common. It is little if the other page is blank there."""
        return float(self.area[self.common].sum() / self.area[self.in_frame].sum())

    def confirmed_share(self) -> float:
        """How much of the common writing lies in stretches of which enough words coincide."""
        coincides, area = self.coincides[self.common], self.area[self.common]
        stretch_count = max(len(area) // _STRETCH, 1)
        stretch_of_word = np.arange(len(area)) * stretch_count // len(area)
        confirmed = np.bincount(stretch_of_word, weights=coincides) >= _FEWEST_IN_STRETCH
        return float(area[confirmed[stretch_of_word]].sum() / area.sum())


def _within(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each of 4 x N `boxes` has its centre in the rectangle round all the `others`."""
    top_left = (others[CENTRE] - others[SIZE] / 2).min(1, keepdims=True)
    bottom_right = (others[CENTRE] + others[SIZE] / 2).max(1, keepdims=True)
    return np.all((boxes[CENTRE] >= top_left) & (boxes[CENTRE] <= bottom_right), axis=0)
