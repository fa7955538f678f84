"""Running one function over many pages: here, on all cores, or on a Dask cluster. Results keep their order."""

import logging
import os
import re
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar

from ..choices import Progress
from ..console import LOG, show_log
from ..errors import InputError, UsageError
from ..formats.sources import Source
from ..results import Failure, Problem
from ..spare_core import spare_core

T = TypeVar("T")
_log = logging.getLogger(__name__)

_WORTH_WORKERS = 6
"""Pages. For fewer, starting processes costs more than it saves."""
_MOST_WORKERS = 60
"""Windows can wait on 61 processes at the most."""
_AHEAD = 4
"""Pages that wait for each worker."""
_FEWEST_CLUSTER_THREADS = 8
"""A cluster's workers may still be starting, so it is taken to have at least so many."""
_LARGEST_BLOCK_KEPT = 33_000_000
"""Bytes: just under the most that glibc will learn from."""
_CLUSTER_TIMEOUT_SECONDS = 15
_PARENT_CHECK_SECONDS = 0.5


@dataclass(frozen=True)
class Batch:
    """How to run: on so many `jobs` at once, or on a `cluster`; and whether to do only one `shard` of the work."""

    jobs: int | None = None
    cluster: str | None = None
    shard: str | None = None
    progress: Progress | None = field(default=None, compare=False)

    def report_progress(self, doing: str, done: int = 0, total: int | None = None) -> None:
        if self.progress:
            self.progress(doing, done, total)

    def shard_range(self, count: int) -> range:
        """This shard's consecutive part of so many things, so that the shards' outputs in turn are the whole."""
        if self.shard is None:
            return range(count)
        match = re.fullmatch(r"(\d+)/(\d+)", self.shard)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UsageError(f'--shard "{self.shard}" must be I/N, with I from 1 to N.')
        part, parts = int(match[1]), int(match[2])
        return range(count * (part - 1) // parts, count * part // parts)

    def share(self, items: Sequence[T]) -> list[T]:
        return [items[number] for number in self.shard_range(len(items))]


def failure(source: Source, code: str, message: str) -> Failure:
    return Failure(source.path, source.page, Problem(code, message), source.label)


@cache
def _keep_freed_memory() -> None:
    """Have the C library keep the memory that one page's arrays free, for the next page's.

    It gives large blocks back to the system at once, and fetching them again takes a tenth of a page's time. But glibc
    learns from the largest block that has been freed (see M_MMAP_THRESHOLD in mallopt(3)). Elsewhere this does nothing.
    """
    import numpy as np

    np.empty(_LARGEST_BLOCK_KEPT, np.uint8)


def guarded(work: Callable[[Source], T], source: Source) -> T | Failure:
    """Do the `work` on one page. One page, however strange, must not stop the rest."""
    import cv2

    cv2.setNumThreads(1)
    _keep_freed_memory()
    try:
        return work(source)
    except UsageError:
        raise
    except InputError as error:
        return failure(source, error.code, str(error))
    except MemoryError:
        return failure(source, "too_large", "There is not enough memory for this page. Try --jobs 1.")
    except Exception as error:
        message = f"scribe failed on this page, which is a bug: {error!r}. Add --verbose to see where."
        failed = failure(source, "internal", message)
        failed.error.traceback = traceback.format_exc()
        return failed


def _start_worker(parent: int, verbose: bool) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if verbose:
        show_log()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _windowed(submit: Callable[[Source], Any], sources: Sequence[Source], width: int) -> Generator[Any, None, None]:
    """Futures in order, with only so many submitted ahead that memory stays flat."""
    waiting: deque[Any] = deque()
    try:
        for source in sources:
            waiting.append(submit(source))
            if len(waiting) >= width:
                yield waiting.popleft()
        while waiting:
            yield waiting.popleft()
    finally:
        for future in waiting:
            future.cancel()


def _on_cores(work: Callable[[Source], Any], sources: Sequence[Source], jobs: int) -> Iterator[Any]:
    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    one_thread = dict.fromkeys(
        ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
    )
    worker_arguments = os.getpid(), LOG.isEnabledFor(logging.DEBUG)
    done, alone = 0, False
    while done < len(sources):
        # After a worker dies, the page in hand is tried by itself: it may be the cause.
        pending, workers = (sources[done : done + 1], 1) if alone else (sources[done:], jobs)
        pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=worker_arguments, env=one_thread)
        try:
            with closing(_windowed(partial(pool.submit, work), pending, _AHEAD * workers)) as futures:
                for future in futures:
                    yield future.result()
                    done += 1
            alone = False
        except BrokenProcessPool:
            if alone:
                yield failure(
                    sources[done], "too_large", "The process reading this page died, perhaps for lack of memory."
                )
                done += 1
            alone = not alone
        finally:
            pool.shutdown()


def _on_cluster(work: Callable[[Source], Any], sources: Sequence[Source], address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError('--cluster needs Dask. In the scribe folder, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=_CLUSTER_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}.") from error
    with client:
        width = _AHEAD * max(_FEWEST_CLUSTER_THREADS, sum(client.nthreads().values()))
        futures = _windowed(lambda source: client.submit(work, source, pure=False), sources, width)
        for source, future in zip(sources, futures, strict=True):
            try:
                yield future.result()
            except KilledWorker:
                yield failure(
                    source, "too_large", "Every worker that tried this page died, perhaps for lack of memory."
                )


def _here(work: Callable[[Source], Any], sources: Sequence[Source], on_one_core: bool) -> Iterator[Any]:
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()
    for source in sources:
        with pools.limit(limits=1, user_api="blas"), nullcontext() if on_one_core else spare_core():
            result = work(source)
        yield result


def _worker_count(page_count: int, batch: Batch) -> int:
    if batch.jobs is not None and batch.jobs < 1:
        raise UsageError("--jobs must be at least 1.")
    if page_count < (2 if batch.jobs else _WORTH_WORKERS):
        return 1
    from joblib import cpu_count

    return min(batch.jobs or cpu_count(), page_count, _MOST_WORKERS)


def each_page(
    work: Callable[[Source], T], sources: Sequence[Source], batch: Batch, doing: str
) -> Iterator[T | Failure]:
    """What `work` makes of each page, in their order. A page that fails gives a Failure in its place.

    `work` must be picklable. `doing` is the word that the progress bar shows.
    """
    safely, workers = partial(guarded, work), _worker_count(len(sources), batch)
    _log.debug("%s: %d page(s) on %s", doing, len(sources), batch.cluster or f"{workers} core(s)")
    if batch.cluster:
        results = _on_cluster(safely, sources, batch.cluster)
    elif workers > 1:
        results = _on_cores(safely, sources, workers)
    else:
        results = _here(safely, sources, on_one_core=batch.jobs == 1)
    batch.report_progress(doing, 0, len(sources))
    for done, (source, result) in enumerate(zip(sources, results, strict=True), 1):
        if isinstance(result, Failure):
            _log.debug("%s failed: %s", source.path, result.error.traceback or result.error.code)
        else:
            _log.debug("%s is done (%d of %d)", source.path, done, len(sources))
        batch.report_progress(doing, done, len(sources))
        yield result
