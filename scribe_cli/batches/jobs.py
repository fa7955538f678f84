"""A command's work before it is done: what it will read, what it will give, and how to tell it from other work."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from .. import __version__
from ..errors import InputError
from ..formats.files import file_sha256
from ..formats.ledger import file_checksum
from ..formats.paths import PathLike, locate
from ..formats.sources import Source, sources_of
from ..results import Comparison, Failure, Identification, Result, Search, Verification

R = TypeVar("R", bound=Result, covariant=True)
Stamped = TypeVar("Stamped", bound=Verification | Identification | Comparison | Search | Failure)

_HASH_DIGITS = 16


class Expected(NamedTuple):
    """A result that is yet to come. `page` is its path and number, if that is known. `input` is its `input_hash`."""

    page: tuple[str, int] | None
    input: str


@dataclass(frozen=True, eq=False)
class Resumption(Generic[R]):
    """What lets a job go on from where it was stopped."""

    question_hash: str
    """A hash of the question. Results that were stored under another are refused."""
    expected: Callable[[], Iterable[Expected]]
    """Each result in turn."""
    results_after: Callable[[int], Iterator[R]]
    """All the results but the first so many."""
    results_numbered: Callable[[Sequence[int]], Iterator[R]] | None = None
    """The results with these numbers. Without this they can only all be made again."""


@dataclass(frozen=True, eq=False)
class Job(Generic[R]):
    """Work that has been checked, and is ready to run."""

    result_type: type[Result]
    """What it gives, apart from failures."""
    results: Callable[[], Iterator[R]]
    count: int = 1
    """How many results are expected. One fills a screen, and several get a line each."""
    inputs: list[Path] = field(default_factory=list)
    """The files that it reads, which no output may replace."""
    outputs: list[Path] = field(default_factory=list)
    """The files that it writes by itself, beside its results."""
    warnings: list[str] = field(default_factory=list)
    errors: list[Failure] = field(default_factory=list)
    """Pages that it was to draw on and cannot, which have no place among its results."""
    resumption: Resumption[R] | None = None


class NamedPages(NamedTuple):
    """The pages that a command's arguments name, and every file that it reads for them, a list of pages included."""

    sources: list[Source]
    inputs: list[Path]

    @staticmethod
    def of(pages: PathLike | Iterable[PathLike]) -> "NamedPages":
        arguments = listed_paths(pages)
        sources = sources_of(arguments)
        return NamedPages(sources, [*map(Path, arguments), *input_files(sources)])


def listed_paths(given: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """One path or several, as a list."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def short_hash(*settings: object) -> str:
    """A short hash of some values, by how they print."""
    return hashlib.sha256(repr(settings).encode(errors="replace")).hexdigest()[:_HASH_DIGITS]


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
        except (InputError, OSError):  # Reading the page will say why.
            contents.append("unreadable")
    return short_hash(*contents)


def stamped(results: Iterable[Stamped], made_from: str) -> Iterator[Stamped]:
    """Results that all rest on the same pages, each with their `input_hash`."""
    for result in results:
        result.input = made_from
        yield result


def input_files(sources: Iterable[Source]) -> list[Path]:
    """Every file that reading these pages may draw on."""
    return [file for source in sources for file in source.files()]
