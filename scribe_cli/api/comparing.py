"""`compare`: every pair of pages, with no enrolment."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from ..choices import ReadingOptions, Setting
from ..decision.pairs import Signature, findings
from ..decision.trials import setting_between
from ..errors import UsageError
from ..formats.paths import PathLike
from ..formats.sources import Source, expand
from ..profiles.signatures import sampled
from ..reading.pages import named_cautions, read_page
from ..results import Comparison, Failure
from ..scoring.bearings import Bearing
from ..scoring.features import describe
from .accord import each_page_in_accord
from .outputs import Job, as_list, identity, input_files, input_hash, stamped
from .workers import Batch, check_setting, split_options


def _sign(reading: ReadingOptions, source: Source) -> tuple[tuple[Signature, list[str]], Bearing]:
    # A transcription would cut one page's letters better than the other's, which is no sign of a hand.
    described = describe(read_page(source, reading, transcribed=False))
    return (sampled(described).sample().signature(), named_cautions(described.page)), Bearing.of(described)


def _pairs(
    first: Source, later: list[Source], own: Signature, others: Signature, stated: Setting, job: str
) -> Iterator[Comparison]:
    settings = [setting_between(first.label, {second.label}, stated) for second in later]
    for second, finding in zip(later, findings(own, others, settings), strict=True):
        yield Comparison(
            a=first.path, b=second.path, a_page=first.page, b_page=second.page,
            a_label=first.label, b_label=second.label, job=job, **finding,
        )  # fmt: skip


def comparisons(
    pages: PathLike | Iterable[PathLike], reading: ReadingOptions, batch: Batch, setting: Setting = "unknown"
) -> Job[Comparison | Failure]:
    """`compare` as a stream. Each page is read once; a shard takes its share of the pairs."""
    check_setting(setting)
    named = as_list(pages)
    sources = expand(named)
    if len(sources) < 2 and not any(source.problem for source in sources):
        raise UsageError("compare needs at least two pages.")
    job = identity(reading, setting, batch.shard, [(source.path, source.page) for source in sources])

    def everything() -> Iterator[Comparison | Failure]:
        found = each_page_in_accord(partial(_sign, reading), sources, batch, "Reading")
        yield from (batch.share([each for each in found if isinstance(each, Failure)]))
        read = [(source, each[0]) for source, each in zip(sources, found, strict=True) if isinstance(each, tuple)]
        warnings = [warning for each in found if isinstance(each, tuple) for warning in each[1]]
        if not read:
            return
        listed, stacked = [source for source, _ in read], Signature.stack([each for _, each in read])
        mine, start = batch.share(range(len(read) * (len(read) - 1) // 2)), 0
        for index, (source, own) in enumerate(read):
            end = start + len(read) - index - 1
            if mine and start <= mine[-1] and end > max(start, mine[0]):
                pairs = _pairs(source, listed[index + 1 :], own, stacked[index + 1 :], setting, job)
                for pair in islice(pairs, max(0, mine[0] - start), mine[-1] + 1 - start):
                    if warnings and mine[0] == 0:  # the very first pair carries those of all the pages
                        pair.warnings, warnings = warnings, []
                    yield pair
            start = end

    count = len(sources) * (len(sources) - 1) // 2
    return Job(
        inputs=[*map(Path, named), *input_files(sources)],
        results=lambda skip: islice(stamped(everything(), input_hash(sources)), skip, None),
        count=count,
        identity=job,
        expected=lambda: repeat((None, input_hash(sources))),
    )


def compare(
    pages: PathLike | Iterable[PathLike], *, setting: Setting = "unknown", **options: Any
) -> list[Comparison | Failure]:
    """For every pair of pages: the same hand?"""
    return list(comparisons(pages, *split_options(options), setting).results(0))
