"""Read pages that belong together, then read again the few whose way up or script the others overrule."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from ..formats.sources import Source
from ..page import ReadingOverrides
from ..results import Failure
from ..scoring.bearings import Bearing, in_accord
from .workers import Batch, each_page

T = TypeVar("T")


def each_page_in_accord(
    work: Callable[[Source], tuple[T, Bearing]],
    sources: Sequence[Source],
    batch: Batch,
    doing: str,
    hands: Sequence[Hashable] | None = None,
) -> list[T | Failure]:
    """As `each_page`. `hands` says whose each page is; without them all the pages are one run."""
    found = list(each_page(work, sources, batch, doing))
    groups: dict[Hashable, dict[int, Bearing]] = defaultdict(dict)
    for number, each in enumerate(found):
        if not isinstance(each, Failure):
            groups[hands[number] if hands else None][number] = each[1]
    again = {
        number: replace(sources[number], known=known)
        for group in groups.values()
        for number, known in zip(group, in_accord(list(group.values())), strict=True)
        if known != ReadingOverrides()
    }
    if again:
        for number, each in zip(again, each_page(work, list(again.values()), batch, "Reading again"), strict=True):
            found[number] = each
    return [each if isinstance(each, Failure) else each[0] for each in found]
