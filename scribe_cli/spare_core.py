"""A second core for one page, when there are too few pages to give each core its own."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_helper: ContextVar[ThreadPoolExecutor | None] = ContextVar("helper", default=None)


@contextmanager
def spare_core() -> Iterator[None]:
    """A context in which `meanwhile` has a thread to work on."""
    with ThreadPoolExecutor(max_workers=1) as helper:
        token = _helper.set(helper)
        try:
            yield
        finally:
            _helper.reset(token)


def meanwhile(work: Callable[[], T]) -> Callable[[], T]:
    """A function to call once for the result of `work`. That is begun now if a core is spare, and else by the call."""
    helper = _helper.get()
    return helper.submit(work).result if helper else work
