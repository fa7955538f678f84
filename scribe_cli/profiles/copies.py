"""Copies of one page among references, recompressed, rescaled or trimmed. The same writing counts once."""

import numpy as np

from ..arrays import Arrays
from ..descriptors.fingerprint import FingerprintIndex, fingerprint
from ..errors import InputError
from ..page import Page
from ..scoring.copies import Repeats, find_repeats
from ..scoring.training_set import AttributedPage

_MOST_NAMED = 5
_NO_FINGERPRINT = np.zeros((0, 5), np.int16)


def _refuse_two_names(copy: AttributedPage, original: AttributedPage, hands: tuple[str, ...]) -> None:
    if copy.hand != original.hand:
        name = original.page.path
        if copy.page.path != name:
            name += f" (the same picture as {copy.page.path})"
        raise InputError(f"{name} is listed under both {hands[original.hand]} and {hands[copy.hand]}.", "bad_table")


def _warnings_of_copies(pages: list[Page], repeats: Repeats) -> list[str]:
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
    repeats = find_repeats(reference.unabridged().page for reference in references)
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
    index = FingerprintIndex([fingerprint(other.unabridged().page) for other in others])
    pages = (reference.unabridged().page for reference in references)
    return next((page for page in pages if page.pixels_sha256 in hashes or index.copies_of(fingerprint(page))), None)


def fingerprints_to_arrays(pages: list[Page]) -> Arrays:
    """The pages' fingerprints as a profile stores them: all their `words` in one table, and where each page `ends`."""
    fingerprints = [_NO_FINGERPRINT if page.fingerprint is None else page.fingerprint for page in pages]
    return {"words": np.concatenate(fingerprints), "ends": np.cumsum([len(words) for words in fingerprints])}


def fingerprints_from_arrays(arrays: Arrays) -> list[np.ndarray]:
    """Each page's fingerprint, or none at all if the profile stored none."""
    return np.split(arrays["words"], arrays["ends"][:-1]) if arrays else []
