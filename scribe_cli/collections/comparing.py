"""`compare`: every pair of a collection's pages."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..batches.collection import read_collection
from ..batches.workers import Batch
from ..choices import ReadingOptions, Setting
from ..decision.reasons import of_conditions
from ..decision.trials import setting_between
from ..decision.verdicts import as_printed, verdict_of
from ..formats.sources import Source
from ..results import Comparison, Failure, PairVerdict, Verdict
from ..scoring.features import PageFeatures
from .pairs import decide_pairs
from .signatures import ComparablePage, Signature

_UNCLEAR = "They differ as one hand may, and as two colleagues may."
_PAIR_VERDICTS: dict[Verdict, PairVerdict] = {
    "supported": "same",
    "rejected": "different",
    "inconclusive": "inconclusive",
}
_SCORE_DECIMALS = 4


def _signature(features: PageFeatures) -> Signature:
    return ComparablePage.of(features).sums().signature()


def pair_count(pages: int) -> int:
    return pages * (pages - 1) // 2


def _with_later_pages(
    sources: list[Source], signatures: Signature, number: int, stated: Setting, question_hash: str
) -> Iterator[Comparison]:
    """The page of this `number` against each that comes after it, all decided at once."""
    source, later_sources = sources[number], sources[number + 1 :]
    signature, later_signatures = signatures[number], signatures[number + 1 :]
    settings = [setting_between(source.label, {later.label}, stated) for later in later_sources]
    decision = decide_pairs(signature, later_signatures, np.array(settings))
    # Plain lists are far quicker than arrays to take single numbers from.
    ratios = as_printed(decision.log10_lr).tolist()
    by_setting = {name: as_printed(in_setting.log10_lr).tolist() for name, in_setting in decision.settings.items()}
    scores = decision.ranking_score.round(_SCORE_DECIMALS).tolist()
    characters = np.minimum(signature.characters, later_signatures.characters).tolist()
    for pair, later in enumerate(later_sources):
        verdict = _PAIR_VERDICTS[verdict_of(ratios[pair])]
        decided = verdict != "inconclusive"
        yield Comparison(
            a=source.path,
            b=later.path,
            a_page=source.page,
            b_page=later.page,
            a_label=source.label,
            b_label=later.label,
            verdict=verdict,
            reason=None if decided else of_conditions(decision, (pair,), enrolled=False) or _UNCLEAR,
            log10_lr=ratios[pair],
            log10_lr_by_setting={name: its_ratios[pair] for name, its_ratios in by_setting.items()},
            capped=decided and bool(decision.in_deciding_setting((pair,)).at_bound[pair]),
            setting=settings[pair],
            score=scores[pair],
            n_characters=characters[pair],
            job=question_hash,
        )


def _pairs_numbered(
    wanted: range, sources: list[Source], signatures: Signature, stated: Setting, question_hash: str
) -> Iterator[Comparison]:
    """The pairs are numbered from 0: the first page with each later one, then the second, and so on."""
    first_pair = 0
    for number in range(len(sources) - 1):
        later_pages = len(sources) - number - 1
        start, stop = max(wanted.start - first_pair, 0), min(wanted.stop - first_pair, later_pages)
        if start < stop:
            yield from islice(_with_later_pages(sources, signatures, number, stated, question_hash), start, stop)
        first_pair += later_pages


def compare_pages(
    sources: list[Source], reading: ReadingOptions, batch: Batch, setting: Setting, question_hash: str
) -> Iterator[Comparison | Failure]:
    """The pages that failed, and then the pairs. A shard reads every page, and gives its share of both."""
    collection = read_collection(sources, reading, batch, _signature)
    yield from batch.share(collection.failures)
    if not collection.pages:
        return
    wanted = batch.shard_range(pair_count(len(collection.pages)))
    pairs = _pairs_numbered(wanted, collection.sources, Signature.stack(collection.pages), setting, question_hash)
    for number, pair in zip(wanted, pairs, strict=True):
        if number == 0 and collection.warnings:
            pair.warnings = collection.warnings  # The very first pair carries those of all the pages.
        if len(collection.origins) == 2:
            first, second = collection.origins
            pair.origins, pair.writing = (first, second), reading
        yield pair
