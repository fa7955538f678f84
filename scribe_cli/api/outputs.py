"""A command's results on their way out, and the guards that keep them off the user's files."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from .. import __version__
from ..errors import InputError, UsageError
from ..formats import workbooks
from ..formats.files import file_sha256, is_stream, sole_writer
from ..formats.ledger import file_checksum, not_ours
from ..formats.paths import PathLike, locate
from ..formats.sources import Source

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job(Generic[T]):
    """Work that is ready to run. `results(n)` streams all its results but the first n.

    The rest is for resuming. `identity` is a hash of the question. `expected` gives for each result in turn
    its path and page, where those are known beforehand, and the `input_hash` of what it is made from.
    `again` makes the results with these numbers once more; without it they can only all be made again.
    """

    inputs: list[Path]
    results: Callable[[int], Iterator[T]]
    count: int
    warnings: list[str] = field(default_factory=list)
    identity: str = ""
    expected: Callable[[], Iterable[tuple[tuple[str, int] | None, str]]] = list
    again: Callable[[Sequence[int]], Iterator[T]] | None = None


def identity(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode(errors="replace")).hexdigest()[:16]


def input_hash(sources: Iterable[Source]) -> str:
    """A hash of all that these pages are read from: their files' bytes, their sidecars and their rows in a list."""
    contents: list[object] = [__version__]
    for source in sources:
        contents += [source.page, source.label, source.only, source.text, source.passage]
        try:
            contents += [file_sha256(file) for file in source.files()]
            if cropped := source.cropped:
                contents += [cropped.rows_checksum(), cropped.dropped()]
                contents += [file_checksum(locate(row["crop"], cropped.root)) for row in cropped.kept_rows()]
        except (InputError, OSError):  # reading the page will say why
            contents.append("unreadable")
    return identity(*contents)


def stamped(results: Iterable[T], made_from: str) -> Iterator[T]:
    """Results that all rest on the same pages, each with their `input_hash`."""
    for result in results:
        result.input = made_from  # type: ignore[attr-defined]
        yield result


def input_files(sources: Iterable[Source]) -> list[Path]:
    return [file for source in sources for file in source.files()]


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


def check_replaceable(file: Path, is_ours: Callable[[Path], bool], force: bool) -> None:
    """Refuse a file with something in it, unless `is_ours` knows it for scribe's own, or the user insists."""
    if file.is_file() and file.stat().st_size and not force and not is_ours(file):
        raise not_ours(file)


@contextmanager
def claimed(output: PathLike | None, is_ours: Callable[[Path], bool], force: bool) -> Iterator[None]:
    """The right to write `output` for the length of the block: no other run has it, and nothing would be lost."""
    if output is None or is_stream(Path(output)):
        yield
        return
    protect([], output)
    if Path(output).suffix.lower() in workbooks.SUFFIXES:
        raise UsageError(
            f"scribe writes no workbooks, so {output} would not open. Write a .csv, which Excel opens too."
        )
    with sole_writer(Path(output)):
        check_replaceable(Path(output), is_ours, force)
        yield


def as_list(given: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)
