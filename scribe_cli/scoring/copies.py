"""Which of some pages repeat another: recompressed, rescaled or trimmed. The same writing counts once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ..descriptors.fingerprint import FingerprintIndex, fingerprint
from ..page import Page

_MOSTLY = 0.5
"""With more than this share of its writing on another page, a page adds little, and is left out."""
_PART_OF = 0.2
"""A page is part of another if its share on that page exceeds that page's share on it by this much."""


@dataclass(frozen=True)
class Repeats:
    """Pages by their numbers: those to keep, and for each of the rest the `original` that it repeats.

    `shares[one][other]` is the share of one page's writing that the other shows, where that is any.
    """

    kept: list[int]
    original: dict[int, int]
    shares: dict[int, dict[int, float]]


class _Identity(NamedTuple):
    """What a page's copies are known by: its image's hash, its lines' numbers, and where its words are."""

    pixels_sha256: str
    lines: set[int]
    fingerprint: np.ndarray


def _overlaps(pages: list[_Identity]) -> Iterator[tuple[int, int, float]]:
    """Two pages that show some of the same writing, and the share of the first one's that the second shows."""
    of_one_image = defaultdict(list)
    for number, page in enumerate(pages):
        of_one_image[page.pixels_sha256].append(number)
    # Rows of a list may choose different lines of one image. They repeat each other only if they share a line.
    for numbers in of_one_image.values():
        for one, other in permutations(numbers, 2):
            yield one, other, float(bool(pages[one].lines & pages[other].lines))
    index = FingerprintIndex([page.fingerprint for page in pages])
    for number, query in enumerate(pages):
        for match in index.copies_of(query.fingerprint):
            if pages[match.index].pixels_sha256 != query.pixels_sha256:
                yield number, match.index, match.query_share
                yield match.index, number, match.stored_share


def find_repeats(given: Iterable[Page]) -> Repeats:
    pages = [_Identity(page.pixels_sha256, {line.number for line in page.lines}, fingerprint(page)) for page in given]
    shares: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, share in _overlaps(pages):
        shares[one][other] = max(share, shares[one].get(other, 0))

    def is_part_of_another(number: int) -> bool:
        return any(share > shares[other][number] + _PART_OF for other, share in shares[number].items())

    kept: set[int] = set()
    original = {}
    # A whole page is kept before a part of it, and otherwise the first that was listed.
    for number in sorted(range(len(pages)), key=is_part_of_another):
        if shown_on := [other for other, share in shares[number].items() if other in kept and share > _MOSTLY]:
            original[number] = shown_on[0]
        else:
            kept.add(number)
    return Repeats(sorted(kept), original, shares)


def without_repeats(pages: list[Page]) -> list[int]:
    """The numbers of the pages that are left when each piece of writing is counted once."""
    return find_repeats(pages).kept
