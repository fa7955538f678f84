"""`compare`: every pair of a collection's pages."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec import UNSET

from ..batches.collection import read_collection
from ..batches.workers import Batch
from ..choices import ReadingOptions, Setting
from ..decision.reasons import of_writing_itself
from ..decision.trials import setting_between
from ..decision.verdicts import as_printed
from ..formats.sources import Source
from ..results import Comparison, Failure
from ..scoring.features import PageFeatures
from .pairs import SCORE_DECIMALS, decide_pairs, pair_verdict, why_undecided
from .signatures import ComparablePage, Signature
from .stored import DescribedPage, DescribedPages


def _signature(features: PageFeatures) -> Signature:
    return ComparablePage.of(features).sums().signature()


def pair_count(pages: int) -> int:
    return pages * (pages - 1) // 2


def _with_later_pages(
    pages: list[DescribedPage], signatures: Signature, number: int, stated: Setting, question_hash: str
) -> Iterator[Comparison]:
    """The page of this `number` against each that comes after it, all decided at once."""
    page, later_pages = pages[number], pages[number + 1 :]
    signature, later_signatures = signatures[number], signatures[number + 1 :]
    settings = [setting_between(page.label, {later.label}, stated) for later in later_pages]
    decision = decide_pairs(signature, later_signatures, np.array(settings))
    # Plain lists are far quicker than arrays to take single numbers from.
    ratios = as_printed(decision.log10_lr).tolist()
    by_setting = {name: as_printed(in_setting.log10_lr).tolist() for name, in_setting in decision.settings.items()}
    scores = decision.ranking_score.round(SCORE_DECIMALS).tolist()
    characters = np.minimum(signature.characters, later_signatures.characters).tolist()
    for pair, later in enumerate(later_pages):
        verdict = pair_verdict(ratios[pair])
        decided = verdict != "inconclusive"
        yield Comparison(
            a=page.origin.path,
            b=later.origin.path,
            a_page=page.origin.page,
            b_page=later.origin.page,
            a_label=page.label,
            b_label=later.label,
            verdict=verdict,
            reason=None if decided else why_undecided(decision, pair),
            log10_lr=ratios[pair],
            log10_lr_by_setting={name: its_ratios[pair] for name, its_ratios in by_setting.items()},
            capped=decided and bool(decision.in_deciding_setting((pair,)).at_bound[pair]),
            setting=settings[pair],
            score=scores[pair],
            n_characters=characters[pair],
            job=question_hash,
            likeness=decision.likeness((pair,))
            if len(pages) == 2 and not of_writing_itself(decision, (pair,))
            else UNSET,
        )


def _pairs_numbered(
    wanted: range, pages: list[DescribedPage], signatures: Signature, stated: Setting, question_hash: str
) -> Iterator[Comparison]:
    """The pairs are numbered from 0: the first page with each later one, then the second, and so on."""
    first_pair = 0
    for number in range(len(pages) - 1):
        later_pages = len(pages) - number - 1
        start, stop = max(wanted.start - first_pair, 0), min(wanted.stop - first_pair, later_pages)
        if start < stop:
            yield from islice(_with_later_pages(pages, signatures, number, stated, question_hash), start, stop)
        first_pair += later_pages


def read_for_comparing(sources: list[Source], reading: ReadingOptions, batch: Batch) -> DescribedPages:
    collection = read_collection(sources, reading, batch, _signature)
    pages = [
        DescribedPage(origin, source.label, reading)
        for origin, source in zip(collection.origins, collection.sources, strict=True)
    ]
    signatures = Signature.stack(collection.pages) if pages else None
    return DescribedPages(pages, signatures, collection.failures, collection.warnings)


def compare_pages(
    collection: DescribedPages, batch: Batch, setting: Setting, question_hash: str
) -> Iterator[Comparison | Failure]:
    """The pages that failed, and then the pairs. A shard gives its share of both."""
    yield from batch.share(collection.failures)
    if collection.signatures is None:
        return
    wanted = batch.shard_range(pair_count(len(collection.pages)))
    pairs = _pairs_numbered(wanted, collection.pages, collection.signatures, setting, question_hash)
    for number, pair in zip(wanted, pairs, strict=True):
        if number == 0 and collection.warnings:
            pair.warnings = collection.warnings  # The very first pair carries those of all the pages.
        if number < len(collection.pages) - 1:
            first, second = collection.pages[0], collection.pages[number + 1]
            if first.writing == second.writing:
                pair.origins, pair.writing = (first.origin, second.origin), first.writing
        yield pair
