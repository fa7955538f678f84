"""Copies of one page among references, recompressed, rescaled or trimmed. The same writing counts once."""

from collections import defaultdict
from collections.abc import Iterator

from ..descriptors.fingerprint import Fingerprints, fingerprint
from ..errors import InputError
from ..page import Page
from ..scoring.training_set import Specimen

_MOSTLY = 0.5  # of a page's writing: with more than this on another page, it adds little and is left out


def _overlaps(pages: list[Page]) -> Iterator[tuple[int, int, float]]:
    """Two pages that show some of the same writing, and the share of the first one's that the second shows."""
    with_digest = defaultdict(list)
    for number, page in enumerate(pages):
        with_digest[page.digest].append(number)
    # Rows of one image may choose different lines of it.
    for numbers in with_digest.values():
        lines = {n: {line.number for line in pages[n].lines} for n in numbers}
        yield from ((a, b, float(bool(lines[a] & lines[b]))) for a in numbers for b in numbers if a != b)
    prints = [fingerprint(page) for page in pages]
    index = Fingerprints(prints)
    for number, query in enumerate(prints):
        for match in index.shared(query):
            if pages[match.index].digest != pages[number].digest:
                yield number, match.index, match.query_share
                yield match.index, number, match.stored_share


def without_repeats(pages: list[Page]) -> list[int]:
    """The numbers of the pages that are left when each piece of writing is counted once."""
    return _sorted_out(pages)[0]


def _sorted_out(pages: list[Page]) -> tuple[list[int], dict[int, int], dict[int, dict[int, float]]]:
    """The pages to keep; for each of the rest, the page that it repeats; and all the overlaps."""
    shares: dict[int, dict[int, float]] = defaultdict(dict)
    for one, other, share in _overlaps(pages):
        shares[one][other] = max(share, shares[one].get(other, 0))
    kept: set[int] = set()
    repeats = {}
    # A whole page comes before a part of it, and else the first listed stays.
    for number in sorted(range(len(pages)), key=lambda n: any(s > shares[m][n] + 0.2 for m, s in shares[n].items())):
        if shown := [other for other, share in shares[number].items() if other in kept and share > _MOSTLY]:
            repeats[number] = shown[0]
        else:
            kept.add(number)
    return sorted(kept), repeats, shares


def counted_once(specimens: list[Specimen], hands: tuple[str, ...]) -> tuple[dict[int, str], list[str]]:
    """The group of each specimen to keep, by its number, and a warning if copies were left out.

    Pages that overlap, or are parts of one image, get one group. The same writing under two names is an error.
    """
    pages = [specimen.described.page for specimen in specimens]
    kept, repeats, shares = _sorted_out(pages)
    for copy, original in repeats.items():
        if specimens[copy].hand != specimens[original].hand:
            first, path = pages[original].path, pages[copy].path
            names = path if first == path else f"{first} (the same picture as {path})"
            both = " and ".join(hands[specimens[number].hand] for number in (original, copy))
            raise InputError(f"{names} is listed under both {both}.", "bad_table")
    groups: dict[int, str] = {}
    for number in kept:
        groups[number] = next((groups[other] for other in shares[number] if other in groups), specimens[number].group)
    copies = [(pages[a], pages[b]) for a, b in sorted(repeats.items()) if pages[a].path != pages[b].path]
    named = "; ".join(f"{copy.name} repeats {original.name}" for copy, original in copies[:5])
    return groups, [f"Copies of one page count once: {named}{'; and more' * (len(copies) > 5)}."] * bool(copies)


def shared_writing(some: list[Specimen], others: list[Specimen]) -> Page | None:
    """The first page of `some` that is also among `others`, as it is or as a copy."""
    pages = [specimen.described.page for specimen in others]
    digests, index = (
        {page.digest for page in pages},
        Fingerprints([fingerprint(page) for page in pages] if some else []),
    )
    found = (specimen.described.page for specimen in some)
    return next((page for page in found if page.digest in digests or index.shared(fingerprint(page))), None)
