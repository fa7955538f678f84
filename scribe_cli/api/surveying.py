"""`survey`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..batches.jobs import Job, NamedPages
from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions, Setting, check_choice
from ..collections.surveying import survey_pages
from ..formats.paths import PathLike
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_results
from ..outputs.stints_file import write_stints
from ..page import Zone
from ..reading import selection
from ..results import Survey


def survey(
    pages: PathLike | Iterable[PathLike],
    *,
    stints: PathLike | None = None,
    setting: Setting = "unknown",
    zone: Zone = "main",
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    force: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    shard: str | None = None,
    progress: Progress | None = None,
) -> Survey:
    """In this order of pages, how many hands are there, and where do they change?

    `stints` is a file to save them in, as references to enrol. The keywords are the options of `scribe survey`.
    """
    reading, batch = ReadingOptions(direction, sidecars, zone), Batch(jobs, cluster, shard, progress)
    (result,) = survey_job(pages, reading, batch, setting=setting, stints=stints, force=force).results()
    return result


def survey_job(
    pages: PathLike | Iterable[PathLike],
    reading: ReadingOptions,
    batch: Batch,
    *,
    setting: Setting,
    stints: PathLike | None,
    force: bool,
) -> Job[Survey]:
    selection.check_options(reading)
    check_choice("setting", setting, Setting)
    all_sources, inputs = NamedPages.of(pages)
    sources = batch.share(all_sources)
    protect(inputs, stints)

    def results() -> Iterator[Survey]:
        with right_to_write(stints, is_results, force):
            result = survey_pages(sources, reading, batch, setting)
            if stints and result.is_usable():
                write_stints(Path(stints), result)
        yield result

    return Job(Survey, results, inputs=inputs, outputs=[Path(stints)] if stints else [])
