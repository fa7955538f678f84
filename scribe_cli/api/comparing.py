"""`compare`."""

from collections.abc import Iterable, Iterator
from itertools import islice, repeat

from ..batches.jobs import (
    Expected,
    Job,
    NamedPages,
    Resumption,
    input_hash,
    short_hash,
    stamped,
)
from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions, Setting, check_choice
from ..collections.comparing import compare_pages, pair_count
from ..errors import UsageError
from ..formats.paths import PathLike
from ..page import Zone
from ..reading import selection
from ..results import Comparison, Failure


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
    sources, inputs = NamedPages.of(pages)
    if len(sources) < 2 and not any(source.problem for source in sources):
        raise UsageError("compare needs at least two pages.")
    question_hash = short_hash(reading, setting, batch.shard, [(source.path, source.page) for source in sources])

    def results_after(done: int) -> Iterator[Comparison | Failure]:
        return islice(
            stamped(compare_pages(sources, reading, batch, setting, question_hash), input_hash(sources)), done, None
        )

    return Job(
        result_type=Comparison,
        results=lambda: results_after(0),
        count=pair_count(len(sources)),
        inputs=inputs,
        resumption=Resumption(question_hash, lambda: repeat(Expected(None, input_hash(sources))), results_after),
    )
