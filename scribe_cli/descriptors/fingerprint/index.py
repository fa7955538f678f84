"""Finding the stored pages of which a query may be a copy, without comparing it with each of them.

1. Look up. A *phrase* is three words in a row, or any six successive left and right edges of words along a line. Its
   proportions do not change with scale or trim, so they serve as a key into an index of all stored pages. This is
   geometric hashing (Lamdan and Wolfson, 1988) with local keys, as Nakai, Kise and Iwamura (2006) use it for printed
   pages.
2. Vote. A *hit* is a stored phrase with the key of one of the query's, and it says how the query would lie on that
   page. Chance hits scatter, and those of a copy agree. This is a Hough transform over poses, as in Lowe (2004).

The pages that get enough votes are then checked one by one, in `coincidence`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from .coincidence import common_shares
from .poses import rough_pose
from .word_boxes import COLUMN_COUNT, LINE, WORDS, boxes_of

_PHRASE_EDGES = 6  # shorter phrases are found everywhere, and longer ones seldom survive another cutting
_INNER_EDGES = _PHRASE_EDGES - 2  # each gives one digit of the key
_LEVELS = 100  # steps along a phrase at which an edge is placed: a pixel or two, which is how far edges move in a copy

_WIDEST_SCALE = 2.5  # the factor by which two copies' measures of the letter height may differ
_SCALE_CELL = 0.08  # in natural logarithms: several times the error of a scale that is read from one phrase
_PLACE_CELL = 4.0  # letter heights: what such a cell of scale comes to across half a page
_CELLS = 128  # along each axis of the votes, after which they wrap round: 512 letter heights, more than a page
_CELLS_A_PAGE = _CELLS**3  # the axes are scale, x and y
_FEWEST_VOTES = 3  # two hits agree by chance on many pages

_MOST_FAILURES = 6  # checks that may fail before pages with still fewer votes are given up, which bounds the time
_PAGES_A_FAILURE = 100  # one more is allowed for so many stored pages, as chance then gives more of them votes


@dataclass(frozen=True)
class CopyMatch:
    """A stored page that shows some of the query's own writing.

    Attributes:
        index: Its place among the stored pages, counted from 0.
        query_share: How much of the query's writing, from 0 to 1, lies in the part that both show.
        stored_share: The same for the stored page's writing.
    """

    index: int
    query_share: float
    stored_share: float


class _Hits(NamedTuple):
    """Pairs of phrases with the same proportions: the index of each among the query's, and among the stored ones."""

    query: np.ndarray
    stored: np.ndarray


class FingerprintIndex:
    """An index of stored pages, which are known by their places in the list of fingerprints it is built from."""

    def __init__(self, fingerprints: Sequence[np.ndarray]) -> None:
        self._pages = list(fingerprints)
        self._phrases = _Phrases.of(self._pages)
        self._keys, self._phrase_of_key = _sorted_with_order(_keys(self._phrases.proportions()))

    def copies_of(self, query: np.ndarray) -> list[CopyMatch]:
        """The stored pages that show the same physical writing as the fingerprint `query`, in their stored order."""
        phrases = _Phrases.of([query])
        if not len(phrases.first_edge):
            return []
        matches = []
        failures_left = _MOST_FAILURES + len(self._pages) // _PAGES_A_FAILURE
        for index, pose in self._candidates(phrases):
            if shares := common_shares(query, self._pages[index], pose):
                matches.append(CopyMatch(index, *shares))
            else:
                failures_left -= 1
            if not failures_left:
                break
        return sorted(matches, key=lambda match: match.index)

    def _candidates(self, query: _Phrases) -> Iterator[tuple[int, np.ndarray]]:
        """The stored pages worth checking, those with most votes first, each with a rough pose of the query on it."""
        stored = self._phrases
        hits = self._look_up(query)
        scales = stored.length[hits.stored] / query.length[hits.query]
        cells = self._cells_voted_for(query, hits, scales)
        plausible = np.flatnonzero((scales < _WIDEST_SCALE) & (scales > 1 / _WIDEST_SCALE))

        # Once the votes are sorted, those for one cell stand together.
        cells, order = _sorted_with_order(cells[plausible])
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        votes = np.diff(starts, append=len(cells))
        contenders = np.flatnonzero(votes >= _FEWEST_VOTES)

        offered = set()
        for contender in contenders[np.argsort(-votes[contenders], kind="stable")]:
            start = starts[contender]
            page = int(cells[start]) // _CELLS_A_PAGE
            if page not in offered:
                offered.add(page)
                voters = plausible[order[start : start + votes[contender]]]
                source = query.edge_places(hits.query[voters])
                target = stored.edge_places(hits.stored[voters])
                yield page, rough_pose(source, target, scales[voters])

    def _look_up(self, query: _Phrases) -> _Hits:
        """The hits of all the query's phrases.

        A proportion may fall on either side of a step, so both of its nearest levels are tried. The two for the
        last digit are adjacent keys, and are fetched as one range.
        """
        lowest_keys = _keys(query.proportions() - 0.5)
        probes, order = _sorted_with_order((lowest_keys[:, None] + _NEIGHBOURING_KEYS).ravel())
        starts = np.searchsorted(self._keys, probes)
        counts = np.searchsorted(self._keys, probes + 2) - starts
        # These are the ranges from each start, of each count, one after another.
        places = np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
        phrase_of_probe = order // len(_NEIGHBOURING_KEYS)
        return _Hits(query=np.repeat(phrase_of_probe, counts), stored=self._phrase_of_key[places])

    def _cells_voted_for(self, query: _Phrases, hits: _Hits, scales: np.ndarray) -> np.ndarray:
        """For each hit, one number whose digits are its page, its scale, and where the query's middle would lie."""
        stored = self._phrases
        query_edge = query.first_edge[hits.query]
        stored_edge = stored.first_edge[hits.stored]
        x = stored.x[stored_edge] + scales * (query.x.mean() - query.x[query_edge])
        y = stored.y[stored_edge] + scales * (query.y.mean() - query.y[query_edge])
        cells = stored.page[hits.stored]
        for coordinate in (np.log(scales) / _SCALE_CELL, x / _PLACE_CELL, y / _PLACE_CELL):
            cells = cells * _CELLS + np.rint(coordinate).astype(np.int64) % _CELLS
        return cells


@dataclass(frozen=True, eq=False)
class _Phrases:
    """Every phrase on some pages. They overlap: one starts at each edge that has enough others after it in its line.

    Attributes:
        x, y: The places of all edges: each word's left one and then its right one, at the height of its centre.
        first_edge: For each phrase, the index of its first edge.
        page: For each phrase, the index of its page.
        length: For each phrase, the distance from its first edge to its last.
    """

    x: np.ndarray
    y: np.ndarray
    first_edge: np.ndarray
    page: np.ndarray
    length: np.ndarray

    @classmethod
    def of(cls, fingerprints: Sequence[np.ndarray]) -> _Phrases:
        """The phrases of the pages that have these fingerprints."""
        words_of_page = [fingerprint[WORDS] for fingerprint in fingerprints]
        words = np.concatenate([np.zeros((0, COLUMN_COUNT), np.int16), *words_of_page])
        centre_x, centre_y, width, _ = boxes_of(words).astype(np.float32)

        # These have an entry for each edge, and so two for each word.
        x = np.column_stack([centre_x - width / 2, centre_x + width / 2]).ravel()
        y = np.repeat(centre_y, 2)
        line = np.repeat(words[:, LINE], 2)
        page = np.repeat(np.arange(len(fingerprints)), [2 * len(rows) for rows in words_of_page])

        span = _PHRASE_EDGES - 1
        first, last = slice(None, -span), slice(span, None)
        first_edge = np.flatnonzero((page[first] == page[last]) & (line[first] == line[last]) & (x[first] < x[last]))
        return cls(x, y, first_edge, page=page[first_edge], length=x[first_edge + span] - x[first_edge])

    def proportions(self) -> np.ndarray:
        """Inner edges x phrases: how far along its phrase each inner edge stands, from 0 to `_LEVELS`.

        They are kept off the very ends, so that the levels on both sides of each are in range.
        """
        inner = self.x[self.first_edge + np.arange(1, _INNER_EDGES + 1)[:, None]]
        return ((inner - self.x[self.first_edge]) * (_LEVELS / self.length)).clip(0.5, _LEVELS - 1)

    def edge_places(self, phrases: np.ndarray) -> np.ndarray:
        """2 x N: the x and y of all the edges of the phrases that have these indices."""
        edges = (self.first_edge[phrases, None] + np.arange(_PHRASE_EDGES)).ravel()
        return np.array([self.x[edges], self.y[edges]], float)


def _keys(levels: np.ndarray) -> np.ndarray:
    """One number for each column of `levels`, which are read as its digits once their fractions are dropped."""
    keys = np.zeros(levels.shape[1], np.int64)
    for digits in levels.astype(np.int64):
        keys = keys * _LEVELS + digits
    return keys


_NEIGHBOURING_KEYS = _keys(np.array(list(product((0, 1), repeat=_INNER_EDGES - 1))).T) * _LEVELS
"""What is added to a key to raise any choice of its digits by one, the last digit aside."""


def _sorted_with_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keys of 0 or more, sorted, and the index that each had before.

    The index is packed into a key's low bits, since one sort of both together is much quicker than argsort.
    """
    index_bits = len(keys).bit_length()
    packed = np.sort(keys << index_bits | np.arange(len(keys)))
    return packed >> index_bits, packed & ((1 << index_bits) - 1)
