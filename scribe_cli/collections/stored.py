"""The pages of an index that this release can use, as signatures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..batches.jobs import short_hash
from ..choices import ReadingOptions
from ..errors import InputError
from ..formats.index_file import Entry, IndexFile, damaged, key_of, open_index
from ..results import Failure, Origin
from ..shipped import model_hash
from .packing import unpacked
from .signatures import Signature

_MODELS = ("page-reader.onnx", "cutter.onnx", "encoder.onnx", "background.npz", "style.npz")
"""What a stored signature depends on. The letters' damping and the evidence model are applied when it is used."""
_UNPACKED_AT_ONCE = 250
"""Pages. Unpacking needs several times their final memory."""


@cache
def models_hash() -> str:
    return short_hash([model_hash(name) for name in _MODELS])


def failure_of(entry: Entry) -> Failure:
    assert entry.error is not None
    return Failure(entry.origin.path, entry.origin.page, entry.error, entry.label)


def usable_cards(index: IndexFile) -> tuple[np.ndarray, list[str]]:
    """The cards of the pages that this release's models described, and a warning of any others.

    If there are only others, it is an InputError.
    """
    cards, file = index.cards(), index.file
    is_usable = cards["models"] == key_of(models_hash())
    usable, described = int(is_usable.sum()), len(cards)
    if usable == described:
        return cards, []
    advice = f"To refresh it, run: scribe index {file.name} -o {file.name}"
    if not usable:
        raise InputError(f"{file} was made with the models of another release of scribe. {advice}", "outdated_index")
    left_out = f"{described - usable} page(s) of {file.name} were described by another release, and are left out."
    return cards[is_usable], [f"{left_out} {advice}"]


@contextmanager
def reading_index(file: Path) -> Iterator[IndexFile]:
    """As `open_index`, for a block that unpacks what is stored."""
    with open_index(file) as index:
        try:
            yield index
        except (ValueError, TypeError) as error:
            raise damaged(file, error) from error


def signatures_of(index: IndexFile, page_ids: Sequence[int]) -> tuple[list[Entry], Signature]:
    """The entries of some described pages, and the stack of their signatures. There must be at least one."""
    rows = [index.row(page_id) for page_id in page_ids]
    stored = [row.signature or b"" for row in rows]
    stack = unpacked(stored[:1]).empty_stack(len(stored))
    for start in range(0, len(stored), _UNPACKED_AT_ONCE):
        some = slice(start, start + _UNPACKED_AT_ONCE)
        stack[some] = unpacked(stored[some])
    return [row.entry for row in rows], stack


class DescribedPage(NamedTuple):
    origin: Origin
    label: str | None
    writing: ReadingOptions


@dataclass(frozen=True, eq=False)
class DescribedPages:
    """The `pages` of a collection that could be used, with a stack of their `signatures` if there are any."""

    pages: list[DescribedPage]
    signatures: Signature | None
    failures: list[Failure]
    warnings: list[str]


def load_collection(file: Path, most_pages: int) -> DescribedPages:
    """Each page takes about 105 kB of memory, so an index of more than `most_pages` is refused."""
    with reading_index(file) as index:
        cards, warnings = usable_cards(index)
        page_ids = cards["id"].tolist()
        check_size(len(page_ids), most_pages)
        failures = [failure_of(entry) for _, entry in index.entries() if entry.error]
        entries, signatures = signatures_of(index, page_ids) if page_ids else ([], None)
    warnings += [warning for entry in entries for warning in entry.warnings]
    pages = [DescribedPage(entry.origin, entry.label, entry.writing) for entry in entries]
    return DescribedPages(pages, signatures, failures, warnings)


def check_size(pages: int, most_pages: int) -> None:
    if pages > most_pages:
        message = f"These are {pages:,} pages, and this command takes {most_pages:,} at most. scribe search takes more."
        raise InputError(message, "too_large")
