"""A command's results on their way out, and the guard that keeps them off its inputs."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from ..errors import UsageError
from ..formats.sources import PathLike

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """Work that is ready to run. `results(n)` streams all but the first n, whose `keys` say which they are."""

    identity: str
    inputs: list[Path]
    keys: Callable[[], Iterable[tuple[object, ...]]]
    results: Callable[[int], Iterator[T]]
    count: int
    warnings: list[str] = field(default_factory=list)


def identity(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode(errors="replace")).hexdigest()[:16]


def protect(inputs: Iterable[PathLike], *outputs: PathLike | None) -> None:
    """Refuse, before any work, an output that is an input, a folder, or another output."""
    named = [Path(output) for output in outputs if output is not None]
    if len({output.resolve() for output in named}) < len(named):
        raise UsageError("Two outputs have the same name.")
    existing = [output for output in named if output.exists()]
    for output in existing:
        if output.is_dir():
            raise UsageError(f"{output} is a folder. Give the name of a file.")
    for file in inputs if existing else ():
        for output in existing:
            if os.path.exists(file) and output.samefile(file):
                raise UsageError(f"{output} is one of the inputs, and will not be replaced. Choose another name.")


def as_list(given: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)
