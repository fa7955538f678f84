"""Running one function over many pages: here, on all cores, or on a Dask cluster. Results keep their order."""

import os
import re
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, get_args

from ..choices import ReadingOptions, Setting
from ..errors import InputError, UsageError
from ..formats.sources import Source
from ..reading.selection import check
from ..results import Failure, Problem

T = TypeVar("T")
_WORTH_WORKERS = 6  # pages; for fewer, starting processes costs more than it saves
_AHEAD = 4  # pages waiting for each worker


@dataclass(frozen=True)
class Batch:
    """How to run. `progress` is told what is going on, how much is done, and of how much."""

    jobs: int | None = None
    cluster: str | None = None
    shard: str | None = None
    progress: Callable[[str, int, int | None], None] = field(default=lambda *_: None, compare=False)

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This shard's consecutive part of the work, so that the shards' outputs in turn are the whole."""
        if self.shard is None:
            return items
        match = re.fullmatch(r"(\d+)/(\d+)", self.shard)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UsageError(f'--shard "{self.shard}" must be I/N, with I from 1 to N.')
        part, parts = int(match[1]), int(match[2])
        return items[len(items) * (part - 1) // parts : len(items) * part // parts]


def grouped(options: dict[str, Any]) -> dict[str, Any]:
    """Flat keyword options, with the fields of Writing and Batch gathered into those two."""
    rest = dict(options)
    for name, kind in (("reading", ReadingOptions), ("batch", Batch)):
        rest.setdefault(name, kind(**{key: rest.pop(key) for key in options if key in kind.__dataclass_fields__}))
    return rest


def split_options(options: dict[str, Any]) -> tuple[ReadingOptions, Batch]:
    rest = grouped(options)
    reading, batch = rest.pop("reading"), rest.pop("batch")
    if rest:
        raise UsageError(f"Unknown option: {', '.join(rest)}.")
    check(reading)
    return reading, batch


def check_setting(setting: str) -> None:
    if setting not in get_args(Setting):
        raise UsageError(f'The setting is "same", "other" or "unknown", and not "{setting}".')


def failure(source: Source, code: str, message: str) -> Failure:
    return Failure(source.path, source.page, Problem(code, message), source.label)


def guarded(work: Callable[[Source], T], source: Source) -> T | Failure:
    import cv2

    cv2.setNumThreads(1)
    try:
        return work(source)
    except UsageError:
        raise
    except InputError as error:
        return failure(source, error.code, str(error))
    except MemoryError:
        return failure(source, "too_large", "There is not enough memory for this page. Try --jobs 1.")
    except Exception as error:  # one page, however strange, must not stop the rest
        return failure(source, "internal", f"scribe failed on this page, which is a bug: {error!r}")


def _serve(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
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
    done, alone = 0, False
    while done < len(sources):
        # After a worker dies, the page in hand is tried by itself: it may be the cause.
        pending, workers = (sources[done : done + 1], 1) if alone else (sources[done:], jobs)
        pool = ProcessPoolExecutor(workers, initializer=_serve, initargs=(os.getpid(),), env=one_thread)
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
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}.") from error
    with client:
        width = _AHEAD * max(8, sum(client.nthreads().values()))
        futures = _windowed(lambda source: client.submit(work, source, pure=False), sources, width)
        for source, future in zip(sources, futures, strict=True):
            try:
                yield future.result()
            except KilledWorker:
                yield failure(
                    source, "too_large", "Every worker that tried this page died, perhaps for lack of memory."
                )


def _here(work: Callable[[Source], Any], sources: Sequence[Source]) -> Iterator[Any]:
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()
    for source in sources:
        with pools.limit(limits=1, user_api="blas"):
            result = work(source)
        yield result


def each_page(
    work: Callable[[Source], T], sources: Sequence[Source], batch: Batch, doing: str
) -> Iterator[T | Failure]:
    """`work` must be picklable. A page that fails gives a Failure in its place."""
    if batch.jobs is not None and batch.jobs < 1:
        raise UsageError("--jobs must be at least 1.")
    safely, jobs = partial(guarded, work), 1
    if len(sources) >= (2 if batch.jobs else _WORTH_WORKERS):
        from joblib import cpu_count

        jobs = min(batch.jobs or cpu_count(), len(sources), 60)  # Windows waits on 61 processes at the most
    if batch.cluster:
        results = _on_cluster(safely, sources, batch.cluster)
    else:
        results = _on_cores(safely, sources, jobs) if jobs > 1 else _here(safely, sources)
    batch.progress(doing, 0, len(sources))
    for done, result in enumerate(results, 1):
        batch.progress(doing, done, len(sources))
        yield result
