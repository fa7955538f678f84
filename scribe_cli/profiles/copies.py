"""Copies of one page among references, recompressed, rescaled or trimmed. The same writing counts once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays
from ..descriptors.fingerprint import FingerprintIndex, fingerprint
from ..errors import InputError
from ..page import Page
from ..scoring.training_set import AttributedPage

_MOSTLY = 0.5
"""With more than this share of its writing on another page, a page adds little, and is left out."""
_PART_OF = 0.2
"""A page is part of another if its share on that page exceeds that page's share on it by this much."""
_MOST_NAMED = 5
_NO_FINGERPRINT = np.zeros((0, 5), np.int16)


@dataclass(frozen=True)
class _Repeats:
    """Pages by their numbers: those to keep, and for each of the rest the `original` that it repeats.

    `shares[one][other]` is the share of one page's writing that the other shows, where that is any.
    """

    kept: list[int]
    original: dict[int, int]
    shares: dict[int, dict[int, float]]


def _overlaps(pages: list[Page]) -> Iterator[tuple[int, int, float]]:
    """Two pages that show some of the same writing, and the share of the first one's that the second shows."""
    of_one_image = defaultdict(list)
    for number, page in enumerate(pages):
        of_one_image[page.pixels_sha256].append(number)
    # Rows of a list may choose different lines of one image. They repeat each other only if they share a line.
    for numbers in of_one_image.values():
        lines = {number: {line.number for line in pages[number].lines} for number in numbers}
        for one in numbers:
            yield from ((one, other, float(bool(lines[one] & lines[other]))) for other in numbers if other != one)
    fingerprints = [fingerprint(page) for page in pages]
    index = FingerprintIndex(fingerprints)
    for number, query in enumerate(fingerprints):
        for match in index.copies_of(query):
            if pages[match.index].pixels_sha256 != pages[number].pixels_sha256:
                yield number, match.index, match.query_share
                yield match.index, number, match.stored_share


def _repeats(pages: list[Page]) -> _Repeats:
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
    return _Repeats(sorted(kept), original, shares)


def without_repeats(pages: list[Page]) -> list[int]:
    """The numbers of the pages that are left when each piece of writing is counted once."""
    return _repeats(pages).kept


def _refuse_two_names(copy: AttributedPage, original: AttributedPage, hands: tuple[str, ...]) -> None:
    if copy.hand != original.hand:
        name = original.page.path
        if copy.page.path != name:
            name += f" (the same picture as {copy.page.path})"
        raise InputError(f"{name} is listed under both {hands[original.hand]} and {hands[copy.hand]}.", "bad_table")


def _warnings_of_copies(pages: list[Page], repeats: _Repeats) -> list[str]:
    copies = [
        f"{pages[copy].name} repeats {pages[original].name}"
        for copy, original in sorted(repeats.original.items())
        if pages[copy].path != pages[original].path
    ]
    if len(copies) > _MOST_NAMED:
        copies = [*copies[:_MOST_NAMED], "and more"]
    return [f"Copies of one page count once: {'; '.join(copies)}."] if copies else []


def counted_once(references: list[AttributedPage], hands: tuple[str, ...]) -> tuple[dict[int, str], list[str]]:
    """The group of each reference to keep, by its number, and a warning if copies were left out.

    Pages that overlap, or are parts of one image, get one group. The same writing under two names is an error.
    """
    pages = [reference.page for reference in references]
    repeats = _repeats(pages)
    for copy, original in repeats.original.items():
        _refuse_two_names(references[copy], references[original], hands)
    groups: dict[int, str] = {}
    for number in repeats.kept:
        of_overlapping_pages = (groups[other] for other in repeats.shares[number] if other in groups)
        groups[number] = next(of_overlapping_pages, references[number].group)
    return groups, _warnings_of_copies(pages, repeats)


def first_also_among(references: list[AttributedPage], others: list[AttributedPage]) -> Page | None:
    """The first page of the `references` that is also among the `others`, as it is or as a copy."""
    if not references:
        return None
    hashes = {other.page.pixels_sha256 for other in others}
    index = FingerprintIndex([fingerprint(other.page) for other in others])
    pages = (reference.page for reference in references)
    return next((page for page in pages if page.pixels_sha256 in hashes or index.copies_of(fingerprint(page))), None)


def fingerprints_to_arrays(pages: list[Page]) -> Arrays:
    """The pages' fingerprints as a profile stores them: all their `words` in one table, and where each page `ends`."""
    fingerprints = [_NO_FINGERPRINT if page.fingerprint is None else page.fingerprint for page in pages]
    return {"words": np.concatenate(fingerprints), "ends": np.cumsum([len(words) for words in fingerprints])}


def fingerprints_from_arrays(arrays: Arrays) -> list[np.ndarray]:
    """Each page's fingerprint, or none at all if the profile stored none."""
    return np.split(arrays["words"], arrays["ends"][:-1]) if arrays else []
