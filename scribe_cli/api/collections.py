"""`index`, `search` and `group`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..batches.jobs import Job, NamedPages, short_hash
from ..batches.resumable import all_together, one_by_one
from ..batches.workers import Batch
from ..choices import DirectionChoice, Progress, ReadingOptions, Setting, check_choice
from ..collections.grouping import group_pages
from ..collections.indexing import update_index
from ..collections.searching import Query, catalogue_of
from ..collections.stored import check_size
from ..errors import InputError, UsageError
from ..formats import index_file
from ..formats.paths import PathLike
from ..limits import MATCHES, PAGES_IN_MEMORY
from ..outputs.groups_file import write_groups
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_results
from ..page import Zone
from ..reading import selection
from ..results import Failure, Grouping, IndexInfo, Search
from .named_collection import NamedCollection


def index(
    pages: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    prune: bool = False,
    zone: Zone = "main",
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    force: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    shard: str | None = None,
    progress: Progress | None = None,
) -> IndexInfo:
    """Describe these pages once, in the index `output`. If that exists, add the new pages and redo the changed ones.

    Other indexes among the `pages` are merged into it. The keywords are the options of `scribe index`.
    """
    reading, batch, file = (
        ReadingOptions(direction, sidecars, zone),
        Batch(jobs, cluster, shard, progress),
        Path(output),
    )
    selection.check_options(reading)
    if not index_file.names_an_index(file):
        raise UsageError(f"An index is a file whose name ends in {index_file.SUFFIX}, and {output} is not.")
    named = NamedCollection.of(pages)
    if shard and (named.indexes or prune):
        raise UsageError("--shard divides pages, and goes with neither --prune nor other indexes.")
    for source in named.pages.sources if prune else []:
        if source.problem and source.problem.code == "not_found":
            # A slip of typing, or a drive that is not plugged in, would otherwise empty the index.
            raise InputError(f"{source.problem.message} With --prune, all that is named must be there.", "not_found")
    for other in named.indexes:
        index_file.check_index(other)
    protect(named.pages.inputs, file)
    with right_to_write(file, index_file.is_index, force):
        if not index_file.is_index(file):
            index_file.create_index(file)
        info = update_index(file, batch.share(named.pages.sources), named.indexes, reading, batch, prune)
    info.warnings += named.warnings
    return info


def search(
    pages: PathLike | Iterable[PathLike],
    collection: PathLike | Iterable[PathLike],
    *,
    top: int = 10,
    by_manuscript: bool = False,
    leave_out_own: bool = False,
    together: bool = False,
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
) -> list[Search | Failure]:
    """Which pages of the `collection` are in the same hand as each of these?

    The collection is an index, or pages to index on the spot. Each result warns of any of its pages that could not be
    searched. The keywords are the options of `scribe search`.
    """
    job = search_job(
        pages,
        collection,
        ReadingOptions(direction, sidecars, zone, region=region, select=select, passage=passage),
        Batch(jobs, cluster, shard, progress),
        top=top,
        by_manuscript=by_manuscript,
        leave_out_own=leave_out_own,
        together=together,
        setting=setting,
    )
    results = list(job.results())
    left_out = [f"{failure.path}: Not searched. {failure.error.message}" for failure in job.errors]
    for result in results:
        if isinstance(result, Search):
            result.warnings += job.warnings + left_out
    return results


def search_job(
    pages: PathLike | Iterable[PathLike],
    collection: PathLike | Iterable[PathLike],
    reading: ReadingOptions,
    batch: Batch,
    *,
    top: int,
    by_manuscript: bool,
    leave_out_own: bool,
    together: bool,
    setting: Setting,
) -> Job[Search | Failure]:
    """A collection that must be indexed on the spot is indexed now."""
    selection.check_options(reading)
    check_choice("setting", setting, Setting)
    if not 1 <= top <= MATCHES:
        raise UsageError(f"--top takes a number from 1 to {MATCHES:,}.")
    if together and batch.shard:
        raise UsageError("--together pools all its pages, so it cannot be sharded.")
    all_sources, inputs = NamedPages.of(pages)
    sources, named = batch.share(all_sources), NamedCollection.of(collection)
    # The collection's pages are read whole, whichever part of the questioned pages was chosen.
    file, errors = named.as_one_index(ReadingOptions(reading.direction, reading.sidecars), batch)
    catalogue = catalogue_of(file)
    question_hash = short_hash(catalogue.checksum(), top, by_manuscript, leave_out_own, together, setting, reading)
    query = Query(file, top, by_manuscript, leave_out_own, setting, reading, question_hash)
    if together:
        resumption = all_together(question_hash, lambda: query.ask_together(sources, batch), sources)
    else:
        resumption = one_by_one(question_hash, query.ask, sources, batch, "Searching")
    return Job(
        result_type=Search,
        results=lambda: resumption.results_after(0),
        count=len(sources) + together,
        inputs=inputs + named.inputs,
        warnings=catalogue.warnings + named.warnings,
        errors=errors,
        resumption=resumption,
    )


def group(
    pages: PathLike | Iterable[PathLike],
    *,
    save: PathLike | None = None,
    zone: Zone = "main",
    direction: DirectionChoice = "auto",
    sidecars: bool = True,
    force: bool = False,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Grouping:
    """Sort pages in no order, or those of an index, into hands.

    `save` is a file to save the groups in, as references to enrol. The keywords are the options of `scribe group`.
    """
    reading, batch = ReadingOptions(direction, sidecars, zone), Batch(jobs, cluster, progress=progress)
    (result,) = grouping_job(pages, reading, batch, save=save, force=force).results()
    return result


def grouping_job(
    pages: PathLike | Iterable[PathLike], reading: ReadingOptions, batch: Batch, *, save: PathLike | None, force: bool
) -> Job[Grouping]:
    selection.check_options(reading)
    named = NamedCollection.of(pages)
    named.refuse_options_for_indexes(reading)
    check_size(len(named.pages.sources), PAGES_IN_MEMORY)
    protect(named.inputs, save)

    def results() -> Iterator[Grouping]:
        with right_to_write(save, is_results, force):
            collection = named.loaded(reading, batch)
            batch.report_progress("Sorting")
            result = group_pages(collection)
            if save and result.is_usable():
                write_groups(Path(save), result)
        yield result

    return Job(Grouping, results, inputs=named.inputs, outputs=[Path(save)] if save else [], warnings=named.warnings)
