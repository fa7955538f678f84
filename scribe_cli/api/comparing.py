"""`compare`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, repeat

from ..batches.jobs import (
    Expected,
    Job,
    Resumption,
    input_hash,
    short_hash,
    stamped,
)
from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions, Setting, check_choice
from ..collections.comparing import compare_pages, pair_count, read_for_comparing
from ..collections.stored import DescribedPages
from ..errors import UsageError
from ..formats.paths import PathLike
from ..page import Zone
from ..reading import selection
from ..results import Comparison, Failure
from .named_collection import NamedCollection


def compare(
    pages: PathLike | Iterable[PathLike],
    *,
    setting: Setting = "unknown",
    select: str | None = None,
    region: str | None = None,
    passage: str | None = None,
    zone: Zone = "main",
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    jobs: int | None = None,
    cluster: str | None = None,
    shard: str | None = None,
    progress: Progress | None = None,
) -> list[Comparison | Failure]:
    """For every pair of these pages: the same hand? The keywords are the options of `scribe compare`."""
    reading = ReadingOptions(direction, sidecars, zone, region=region, select=select, passage=passage)
    return list(comparison_job(pages, reading, Batch(jobs, cluster, shard, progress), setting).results())


def comparison_job(
    pages: PathLike | Iterable[PathLike], reading: ReadingOptions, batch: Batch, setting: Setting
) -> Job[Comparison | Failure]:
    selection.check_options(reading)
    check_choice("setting", setting, Setting)
    named = NamedCollection.of(pages)
    sources = named.pages.sources
    describe: Callable[[], DescribedPages]
    made_from: Callable[[], str]
    if named.indexes:
        named.refuse_options_for_indexes(reading)
        stored = named.loaded(reading, batch)
        listed = [(page.origin.path, page.origin.page) for page in stored.pages]
        describe, made_from = lambda: stored, lambda: short_hash(stored.pages)
    else:
        listed = [(source.path, source.page) for source in sources]
        describe, made_from = lambda: read_for_comparing(sources, reading, batch), lambda: input_hash(sources)
    if len(listed) < 2 and not any(source.problem for source in sources):
        raise UsageError("compare needs at least two pages.")
    question_hash = short_hash(reading, setting, batch.shard, listed)

    def results_after(done: int) -> Iterator[Comparison | Failure]:
        hash_of_inputs = made_from()  # It is taken first, so that a file replaced meanwhile does not pass as read.
        pairs = compare_pages(describe(), batch, setting, question_hash)
        yield from islice(stamped(pairs, hash_of_inputs), done, None)

    return Job(
        result_type=Comparison,
        results=lambda: results_after(0),
        count=pair_count(len(listed)),
        inputs=named.inputs,
        resumption=Resumption(question_hash, lambda: repeat(Expected(None, made_from())), results_after),
    )
