"""`index`: bringing an index up to date with some pages, and with other indexes.

A page is known by its image, its number in that, and the part of it that its row in a list chooses. It is described
again only if what it is read from has changed, or the shipped models have.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..batches.collection import origin_of
from ..batches.jobs import input_hash, short_hash
from ..batches.workers import Batch, each_page
from ..choices import ReadingOptions
from ..formats.index_file import Entry, IndexFile, Row, open_index
from ..formats.sources import Source, source_of_entry
from ..page import ReadingOverrides
from ..reading.pages import named_cautions, read_page
from ..results import Failure, IndexInfo, Origin
from ..scoring.agreement import HowRead, overrides_for_agreement
from ..scoring.features import extract_with_line_style
from .packing import packed, sketch
from .signatures import ComparablePage
from .stored import failure_of, models_hash

_PAGES_THAT_AGREE = 200
"""So many are settled against each other at a time, so that memory does not grow with the collection."""
_LASTING_ERRORS = ("no_writing", "too_small")
"""These would come again from the same file. Any other may not, so its page is tried again."""


class PageKey(NamedTuple):
    image: str
    page: int
    only: str | None
    passage: str | None

    @staticmethod
    def of(origin: Origin) -> "PageKey":
        return PageKey(os.path.normpath(origin.image or origin.path), origin.page, origin.only, origin.passage)


def _place_of(source: Source) -> str:
    """A page's file if that has several pages, and else its folder."""
    place = os.path.normpath(source.file if source.pages > 1 else source.file.parent)
    return place.encode(errors="replace").decode()  # A database takes only valid Unicode.


def manuscript_of(source: Source) -> str:
    return source.label or _place_of(source)


def _made_from(source: Source, reading: ReadingOptions) -> str:
    """A label has no bearing on how a page is read, so a change of label does not have it read again."""
    return short_hash(input_hash([replace(source, label=None)]), reading)


def _entry(source: Source, reading: ReadingOptions, made_from: str, pixels_sha256: str | None = None) -> Entry:
    return Entry(
        origin=origin_of(source, pixels_sha256),
        label=source.label,
        manuscript=manuscript_of(source),
        writing=reading,
        input=made_from,
        models=models_hash(),
    )


def _described(reading: ReadingOptions, source: Source) -> tuple[Row, HowRead]:
    made_from = _made_from(source, reading)
    # A transcription would cut one page's letters better than another's, which is no sign of a hand.
    page = read_page(source, reading, transcribed=False)
    signature = ComparablePage.of(extract_with_line_style(page)).sums().signature()
    entry = _entry(source, reading, made_from, page.pixels_sha256)
    entry.warnings = named_cautions(page)
    return Row(entry, packed(signature), sketch(signature.style)), HowRead.of(page)


class _Unsettled(NamedTuple):
    """A page that is stored, but whose way up or script the pages of its folder may still overrule."""

    source: Source
    row: Row
    how: HowRead


@dataclass(eq=False)
class Update:
    """One run's changes to an `index`. `named` gathers the ids of the pages that the run was given."""

    index: IndexFile
    batch: Batch
    counts: Counter[str] = field(default_factory=Counter)
    errors: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    named: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._entries = dict(self.index.entries())
        self._ids = {PageKey.of(entry.origin): page_id for page_id, entry in self._entries.items()}

    def _put(self, row: Row) -> None:
        key = PageKey.of(row.entry.origin)
        page_id = self._ids[key] = self.index.put(row, self._ids.get(key))
        self._entries[page_id] = row.entry
        self.named.add(page_id)

    def _count(self, origin: Origin) -> None:
        self.counts["refreshed" if PageKey.of(origin) in self._ids else "added"] += 1

    def _is_current(self, page_id: int, made_from: str) -> bool:
        entry = self._entries[page_id]
        lasts = entry.error is None or entry.error.code in _LASTING_ERRORS
        return lasts and (entry.input, entry.models) == (made_from, models_hash())

    def _keep(self, page_id: int, source: Source) -> None:
        """The page's description stands. Its name, its place and its label are brought up to date."""
        old = self._entries[page_id]
        origin = origin_of(
            replace(source, overrides=old.origin.overrides or ReadingOverrides()), old.origin.pixels_sha256
        )
        entry = msgspec.structs.replace(old, origin=origin, label=source.label, manuscript=manuscript_of(source))
        del self._ids[PageKey.of(old.origin)]
        self._ids[PageKey.of(origin)] = page_id
        if entry != old:
            self._put(self.index.row(page_id)._replace(entry=entry))
        self.named.add(page_id)
        if entry.error:
            self.errors.append(failure_of(entry))
        else:
            self.counts["unchanged"] += 1

    def _in_need_of_reading(self, sources: list[Source], reading: ReadingOptions) -> Iterator[Source]:
        """Those that are new or have changed. A file that has only been moved or renamed is known by its content."""
        lost = {
            entry.input: page_id
            for page_id, entry in self._entries.items()
            if not os.path.exists(entry.origin.image or "")
        }
        seen = set()
        for done, source in enumerate(sources):
            self.batch.report_progress("Looking for changes", done, len(sources))
            key = PageKey.of(origin_of(source, None))
            if key in seen:
                continue
            seen.add(key)
            page_id = self._ids.get(key)
            if source.problem is None and (page_id is not None or lost):
                made_from = _made_from(source, reading)
                page_id = lost.pop(made_from, None) if page_id is None else page_id
                if page_id is not None and self._is_current(page_id, made_from):
                    self._keep(page_id, source)
                    continue
            yield source

    def _record_failure(self, source: Source, reading: ReadingOptions, failure: Failure) -> None:
        self.errors.append(failure)
        # A file that is missing may be a slip of typing, or on a drive that is not plugged in. What is stored stays.
        if failure.error.code != "not_found":
            entry = _entry(source, reading, _made_from(source, reading))
            entry.error = failure.error
            self._put(Row(entry))

    def _settle(self, pages: list[_Unsettled]) -> list[Source]:
        """The pages that must be read again, to agree with the others of their folder. The rest now stand."""
        by_place = defaultdict(list)
        for page in pages:
            by_place[_place_of(page.source)].append(page)
        overruled = []
        for together in by_place.values():
            for page, overrides in zip(together, overrides_for_agreement([page.how for page in together]), strict=True):
                if overrides != ReadingOverrides():
                    overruled.append(replace(page.source, overrides=overrides))
                elif page.how.doubts:
                    self._put(page.row)
        return overruled

    def _read(self, sources: list[Source], reading: ReadingOptions, doing: str) -> Iterator[_Unsettled]:
        outcomes = each_page(partial(_described, reading), sources, self.batch, doing)
        for source, outcome in zip(sources, outcomes, strict=True):
            if isinstance(outcome, Failure):
                self._record_failure(source, reading, outcome)
            else:
                yield _Unsettled(source, *outcome)

    def _describe(self, sources: list[Source], reading: ReadingOptions) -> None:
        unsettled, overruled = [], []
        for page in self._read(sources, reading, "Indexing"):
            self._count(page.row.entry.origin)
            # If the run is stopped before a doubtful page is settled, the next reads it again.
            provisional = page.row._replace(entry=msgspec.structs.replace(page.row.entry, input=""))
            self._put(provisional if page.how.doubts else page.row)
            self.warnings += page.row.entry.warnings
            unsettled.append(page)
            if len(unsettled) == _PAGES_THAT_AGREE:
                overruled += self._settle(unsettled)
                unsettled = []
        overruled += self._settle(unsettled)
        for page in self._read(overruled, reading, "Reading again"):
            self._put(page.row)

    def add_pages(self, sources: list[Source], reading: ReadingOptions) -> None:
        self._describe(list(self._in_need_of_reading(sources, reading)), reading)

    def merge(self, other: Path) -> None:
        """Take over the pages of another index, with no image read. A failure does not replace a description."""
        with open_index(other) as index:
            for its_id, entry in index.entries():
                page_id = self._ids.get(PageKey.of(entry.origin))
                ours = None if page_id is None else self._entries[page_id]
                if ours and page_id is not None and not ours.error and (entry.error or _alike(ours, entry)):
                    self.named.add(page_id)
                    self.counts["unchanged"] += 1
                    continue
                if entry.error:
                    self.errors.append(failure_of(entry))
                else:
                    self._count(entry.origin)
                self._put(index.row(its_id))

    def _read_as_before(self, page_ids: list[int]) -> None:
        """Bring these stored pages up to date, each with the options that it was indexed with."""
        by_options = defaultdict(list)
        for page_id in page_ids:
            by_options[self._entries[page_id].writing].append(source_of_entry(self._entries[page_id]))
        for reading, sources in by_options.items():
            self.add_pages(sources, reading)

    def refresh_all(self) -> None:
        self._read_as_before(list(self._entries))

    def outdated(self) -> list[int]:
        """The ids of the pages that other models described."""
        return [page_id for page_id, entry in self._entries.items() if entry.models != models_hash()]

    def refresh_outdated(self) -> None:
        reported = {(failure.path, failure.page) for failure in self.errors}
        origins = {page_id: self._entries[page_id].origin for page_id in self.outdated()}
        self._read_as_before([page_id for page_id, at in origins.items() if (at.path, at.page) not in reported])

    def remove_unnamed(self) -> None:
        unnamed = [page_id for page_id in self._entries if page_id not in self.named]
        if unnamed:
            self.index.remove(unnamed)
        for page_id in unnamed:
            del self._ids[PageKey.of(self._entries.pop(page_id).origin)]
        self.counts["removed"] += len(unnamed)


def _alike(one: Entry, other: Entry) -> bool:
    return (one.input, one.models, one.label) == (other.input, other.models, other.label)


def index_info(index: IndexFile, path: str) -> IndexInfo:
    """What an index holds. `path` is its file's as the user gave it."""
    entries = [entry for _, entry in index.entries()]
    described = [entry for entry in entries if entry.error is None]
    return IndexInfo(
        path=path,
        indexed=len(described),
        manuscripts=len({entry.manuscript for entry in described}),
        outdated=sum(entry.models != models_hash() for entry in described),
        failed=[failure_of(entry) for entry in entries if entry.error],
    )


def update_index(
    file: Path, sources: list[Source], indexes: list[Path], reading: ReadingOptions, batch: Batch, prune: bool
) -> IndexInfo:
    """Add or refresh these pages, and those of the other `indexes`. With `prune`, remove all the rest.

    If the index is itself among the `indexes`, each of its pages is checked against its image.
    """
    with open_index(file) as index:
        update = Update(index, batch)
        for other in indexes:
            if not (other.exists() and other.samefile(file)):
                update.merge(other)
        if outdated := len(update.outdated()):
            update.warnings.append(f"Another release's models described {outdated} page(s), which are read again.")
        if any(other.samefile(file) for other in indexes):
            update.refresh_all()
        update.add_pages(sources, reading)
        if prune:
            update.remove_unnamed()
        update.refresh_outdated()
        info = index_info(index, os.fspath(file))
    info.changes, info.errors, info.warnings = dict(+update.counts), update.errors, update.warnings
    return info
