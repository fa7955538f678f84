"""Which pages were read badly. Only those in view are read, one by one, in a process that gives way to the desk."""

import os
import threading
from contextlib import suppress

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from joblib.externals.loky.process_executor import ShutdownExecutorError

from ..correcting.drafts import Reading, reading_of
from ..correcting.open_page import corrections_path
from ..decision.conventions import CHOSEN
from ..formats.files import file_version
from ..formats.sources import Source
from ..results import Record

_NICENESS = 15
_IDLE_SECONDS = 10
"""After these the process ends, so that it never outlives a desk that was killed."""


def _give_way() -> None:
    with suppress(AttributeError, OSError):  # Windows has no niceness.
        os.nice(_NICENESS)


def _mark(reading: Reading) -> Record:
    if reading.problem:
        return {"kind": "bad", "text": "not read", "why": reading.problem}
    if reading.read < CHOSEN.least_read:
        return {"kind": "bad", "text": f"{reading.read:.0%} read", "why": "Much of its writing was not read."}
    return {"kind": "good", "text": "", "why": ""}


class Marks:
    def __init__(self) -> None:
        self._known: dict[tuple[Source, object], Record] = {}
        self._wanted: list[Source] = []
        self._changed = threading.Condition()
        self._pool: ProcessPoolExecutor | None = None
        threading.Thread(target=self._read_forever, daemon=True).start()

    @staticmethod
    def _key(source: Source) -> tuple[Source, object]:
        return source, tuple(map(file_version, source.files()))

    def of(self, sources: list[Source]) -> list[Record | None]:
        """The mark of each page, or None if it is yet to be read. Those take the place of any that were waiting."""
        corrected = {"kind": "corrected", "text": "corrected", "why": "It has your corrections."}
        marks = [
            corrected if corrections_path(each).is_file() else self._known.get(self._key(each)) for each in sources
        ]
        with self._changed:
            self._wanted = [source for source, mark in zip(sources, marks, strict=True) if mark is None]
            self._changed.notify()
        return marks

    def _read_forever(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted)
                source = self._wanted.pop(0)
            if (key := self._key(source)) in self._known:
                continue
            self._pool = self._pool or ProcessPoolExecutor(
                1, timeout=_IDLE_SECONDS, initializer=_give_way, env={"OMP_NUM_THREADS": "1"}
            )
            try:
                reading = self._pool.submit(reading_of, source).result()
            except ShutdownExecutorError:
                return
            except Exception as error:  # One page must not end the marking of the rest.
                self._pool = None if isinstance(error, BrokenProcessPool) else self._pool
                reading = Reading(read=0, problem="Reading it failed. scribe crop --verbose will say why.")
            self._known[key] = _mark(reading)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, kill_workers=True)
