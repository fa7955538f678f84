"""Read pages that belong together, and then read again the few whose way up or script the others overrule."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

from ..choices import ReadingOptions
from ..formats.sources import Source
from ..page import ReadingOverrides
from ..reading.pages import named_cautions, read_page
from ..results import Failure, Origin
from ..scoring.agreement import HowRead, overrides_for_agreement, usual_script
from ..scoring.features import PageFeatures, extract_with_line_style
from .workers import Batch, each_page

T = TypeVar("T")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Provisional(Generic[T]):
    """What was `made` of a page, which stands unless the other pages overrule `how` it was read."""

    made: T
    how: HowRead


def each_page_in_agreement(
    work: Callable[[Source], Provisional[T]],
    sources: Sequence[Source],
    batch: Batch,
    doing: str,
    hands: Sequence[Hashable] | None = None,
    keep: Callable[[int, T], T] = lambda _number, made: made,
) -> list[T | Failure]:
    """As `each_page`. The pages of each of the `hands` must agree with each other or, without those, all the pages.

    `keep` is given each page's number and what was made of it as soon as that comes, and returns what is to be held.
    """

    def held(number: int, outcome: Provisional[T] | Failure) -> Provisional[T] | Failure:
        return outcome if isinstance(outcome, Failure) else replace(outcome, made=keep(number, outcome.made))

    outcomes = [held(*numbered) for numbered in enumerate(each_page(work, sources, batch, doing))]
    together: dict[Hashable, dict[int, HowRead]] = defaultdict(dict)
    for number, outcome in enumerate(outcomes):
        if not isinstance(outcome, Failure):
            together[hands[number] if hands else None][number] = outcome.how

    every_page = [page for pages in together.values() for page in pages.values()]
    of_all_hands = usual_script(every_page) if len(together) > 1 else None
    overruled = {}
    for pages in together.values():
        for number, overrides in zip(pages, overrides_for_agreement(list(pages.values()), of_all_hands), strict=True):
            if overrides != ReadingOverrides():
                _log.debug("%s is read again, to agree with the other pages: %s", sources[number].path, overrides)
                overruled[number] = replace(sources[number], overrides=overrides)
    if overruled:
        again = each_page(work, list(overruled.values()), batch, "Reading again")
        for number, outcome in zip(overruled, again, strict=True):
            outcomes[number] = held(number, outcome)
    return [outcome if isinstance(outcome, Failure) else outcome.made for outcome in outcomes]


def origin_of(source: Source, pixels_sha256: str | None) -> Origin:
    """What a result must record to find this page again, and read it in the same way."""
    return Origin(
        path=source.path,
        page=source.page,
        image=str(source.file),
        layout=str(source.layout) if source.layout else None,
        pixels_sha256=pixels_sha256,
        only=source.only,
        text=source.text,
        passage=source.passage,
        overrides=None if source.overrides == ReadingOverrides() else source.overrides,
        credit=source.credit,
    )


@dataclass(frozen=True, eq=False)
class Collection(Generic[T]):
    """What is kept of the `pages` that could be read, with their `sources` and `origins`; and the rest's `failures`."""

    sources: list[Source]
    origins: list[Origin]
    pages: list[T]
    failures: list[Failure]
    warnings: list[str]


def _read(
    reading: ReadingOptions, keep: Callable[[PageFeatures], T], source: Source
) -> Provisional[tuple[T, Origin, list[str]]]:
    # A transcription would cut one page's letters better than another's, which is no sign of a hand.
    page = read_page(source, reading, transcribed=False)
    return Provisional(
        (keep(extract_with_line_style(page)), origin_of(source, page.pixels_sha256), named_cautions(page)),
        HowRead.of(page),
    )


def read_collection(
    sources: Sequence[Source], reading: ReadingOptions, batch: Batch, keep: Callable[[PageFeatures], T]
) -> Collection[T]:
    """Read pages of unknown hands. `keep` runs in the workers, and reduces each page to what is needed of it."""
    collection = Collection[T]([], [], [], [], [])
    outcomes = each_page_in_agreement(partial(_read, reading, keep), sources, batch, "Reading")
    for source, outcome in zip(sources, outcomes, strict=True):
        if isinstance(outcome, Failure):
            collection.failures.append(outcome)
        else:
            page, origin, warnings = outcome
            collection.sources.append(source)
            collection.origins.append(origin)
            collection.pages.append(page)
            collection.warnings.extend(warnings)
    return collection
