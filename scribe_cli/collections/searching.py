"""`search`: the pages of an index that are most like some writing.

1. The sketches of all the pages give the few hundred whose line style is nearest.
2. Those are unpacked and go through `decide`, as a pair does in `compare`.
3. Each ratio allows for the number of pages that were searched.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..batches.collection import origin_of
from ..batches.workers import Batch, each_page
from ..choices import ReadingOptions, Setting
from ..decision.trials import setting_between
from ..decision.verdicts import as_printed, decide
from ..errors import InputError
from ..formats.files import FileVersion, file_version
from ..formats.index_file import Entry, key_of
from ..formats.sources import Source
from ..page import Page, ReadingOverrides, file_name
from ..reading.pages import read_page
from ..results import Failure, Match, Search
from ..scoring.agreement import HowRead, UsualScript, overrides_for
from ..scoring.copies import without_repeats
from ..scoring.features import extract_with_line_style
from .indexing import manuscript_of
from .packing import differing_signs, sketch
from .pairs import SCORE_DECIMALS, pair_trials, pair_verdict, why_undecided
from .signatures import ComparablePage, Signature, WritingSums
from .stored import reading_index, signatures_of, usable_cards

_FEWEST_CANDIDATES = 300
_CANDIDATES_FOR_EACH_MATCH = 3
_CANDIDATES_IN_A_MANUSCRIPT = 5
"""When manuscripts are listed, so that one long book does not take every place."""
_PAGES_THAT_SETTLE_DOUBTS = 10
_CHANCE_AMONG_MANY = "As a pair they would be called the same, but among so many pages a stranger may come as close."


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The `cards` of every usable page of an index. The first pass knows a page by its row among them."""

    cards: np.ndarray
    warnings: list[str]

    def checksum(self) -> int:
        """It changes when a page of the index does."""
        return zlib.crc32(self.cards.view(np.uint8).data)

    def shows(self, pages: list[Page]) -> np.ndarray:
        """True for each row whose image is one of these pages'."""
        return np.isin(self.cards["pixels"], np.array([key_of(page.pixels_sha256) for page in pages], np.uint64))

    def nearest_first(self, style: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """The rows that are `allowed`, in the order of their sketches' likeness to a line style."""
        order = differing_signs(self.cards["sketch"], sketch(style)).argsort(kind="stable")
        return order[allowed[order]]


def catalogue_of(file: Path) -> Catalogue:
    """A process reads it once, for as long as the index stays as it is."""
    return _catalogue(file, file_version(file) if file.is_file() else None)


@lru_cache(maxsize=1)
def _catalogue(file: Path, _version: FileVersion | None) -> Catalogue:
    with reading_index(file) as index:
        cards, warnings = usable_cards(index)
    if not len(cards):
        raise InputError("No page of the collection could be used, so there is nothing to search.", "no_writing")
    return Catalogue(cards, warnings)


class _Piece(NamedTuple):
    """One image of the questioned writing."""

    source: Source
    page: Page
    sums: WritingSums


@dataclass(frozen=True)
class Query:
    """What is asked of every page. It is sent to the workers, so it names its index and does not hold it."""

    index_file: Path
    top: int
    by_manuscript: bool
    leave_out_own: bool
    setting: Setting
    reading: ReadingOptions
    question_hash: str

    def _stored(self, catalogue: Catalogue, rows: list[int]) -> tuple[list[Entry], Signature]:
        with reading_index(self.index_file) as index:
            return signatures_of(index, catalogue.cards["id"][rows].tolist())

    def _overrides(self, page: Page, catalogue: Catalogue) -> ReadingOverrides:
        """What the nearest pages settle of this one's way up and script, as references do in `verify`."""
        how, others = HowRead.of(page), ~catalogue.shows([page])
        if how.styles is None or not how.doubts or not others.any():
            return ReadingOverrides()
        as_read, turned = (
            catalogue.nearest_first(style, others)[:_PAGES_THAT_SETTLE_DOUBTS].tolist()
            for style in (how.styles.as_read, how.styles.upside_down)
        )
        _, nearest = self._stored(catalogue, as_read + turned)
        upside_down = how.looks_upside_down(nearest.style)
        joined = nearest.conditions["joined"][slice(len(as_read), None) if upside_down else slice(len(as_read))]
        return overrides_for(how, UsualScript.of([], (joined > 0).tolist()), upside_down)

    def _piece(self, source: Source) -> _Piece:
        page = read_page(source, self.reading, transcribed=False)
        if (overrides := self._overrides(page, catalogue_of(self.index_file))) != ReadingOverrides():
            source = replace(source, overrides=overrides)
            page = read_page(source, self.reading, transcribed=False)
        return _Piece(source, page, ComparablePage.of(extract_with_line_style(page)).sums())

    def _allowed(self, pieces: list[_Piece], catalogue: Catalogue) -> np.ndarray:
        """True for each page that may be a match. The questioned images themselves never are."""
        themselves = catalogue.shows([piece.page for piece in pieces])
        if not self.leave_out_own:
            return ~themselves
        manuscripts = catalogue.cards["manuscript"]
        named = np.array([key_of(manuscript_of(piece.source)) for piece in pieces], np.uint64)
        return ~np.isin(manuscripts, np.r_[named, manuscripts[themselves]])

    def _candidates(self, style: np.ndarray, allowed: np.ndarray, catalogue: Catalogue) -> list[int]:
        """Step 1."""
        wanted = max(_FEWEST_CANDIDATES, _CANDIDATES_FOR_EACH_MATCH * self.top)
        order = catalogue.nearest_first(style, allowed)
        if not self.by_manuscript or len(order) <= wanted:
            return list(order[:wanted].tolist())
        rows, taken = [], Counter[int]()
        for row, manuscript in zip(order.tolist(), catalogue.cards["manuscript"][order].tolist(), strict=True):
            taken[manuscript] += 1
            if taken[manuscript] <= _CANDIDATES_IN_A_MANUSCRIPT:
                rows.append(row)
            if len(rows) >= wanted and len(taken) >= self.top:
                break
        return rows

    def _listed(self, scores: np.ndarray, entries: list[Entry]) -> list[int]:
        """The candidates to list, best first: the `top` pages, or the best page of each of the `top` manuscripts."""
        order = np.argsort(-scores, kind="stable").tolist()
        if self.by_manuscript:
            best: dict[str, int] = {}
            for number in order:
                best.setdefault(entries[number].manuscript, number)
            order = list(best.values())
        return list(order[: self.top])

    def _matches(
        self, signature: Signature, label: str | None, allowed: np.ndarray, catalogue: Catalogue
    ) -> list[Match]:
        """All three steps. At least one page must be `allowed`."""
        entries, candidates = self._stored(catalogue, self._candidates(signature.style, allowed, catalogue))
        settings = [setting_between(label, {entry.label}, self.setting) for entry in entries]
        trials = pair_trials(signature, candidates, np.array(settings))
        as_pairs, among_all = decide(trials), decide(replace(trials, searched=int(allowed.sum())))
        pair_ratios = as_printed(as_pairs.log10_lr).tolist()
        # The size of the collection takes support away, and is no evidence against.
        ratios = as_printed(np.minimum(as_pairs.log10_lr, among_all.log10_lr.clip(0))).tolist()
        matches = []
        for number in self._listed(as_pairs.ranking_score, entries):
            entry, verdict, reason = entries[number], pair_verdict(ratios[number]), None
            if verdict == "inconclusive":
                same_as_a_pair = pair_verdict(pair_ratios[number]) == "same"
                reason = _CHANCE_AMONG_MANY if same_as_a_pair else why_undecided(as_pairs, number)
            decision = among_all if verdict == "same" else as_pairs
            matches.append(
                Match(
                    path=entry.origin.path,
                    page=entry.origin.page,
                    label=entry.label,
                    manuscript=entry.label or file_name(entry.manuscript),
                    score=round(float(as_pairs.ranking_score[number]), SCORE_DECIMALS),
                    log10_lr=ratios[number],
                    verdict=verdict,
                    reason=reason,
                    capped=reason is None and bool(decision.in_deciding_setting((number,)).at_bound[number]),
                    log10_lr_as_a_pair=pair_ratios[number],
                    setting=settings[number],
                    origin=entry.origin,
                    writing=entry.writing,
                )
            )
        return matches

    def _search(self, pieces: list[_Piece], all_pieces: list[_Piece]) -> Search:
        """For `pieces` as one writing. None of `all_pieces` is a match."""
        catalogue, first = catalogue_of(self.index_file), pieces[0]
        signature = WritingSums.pooled([piece.sums for piece in pieces]).signature()
        signature.conditions["pages"] = 1  # The pieces of one page show no more of a hand's range than that page would.
        labels = {piece.source.label for piece in pieces}
        label = labels.pop() if len(labels) == 1 else None
        allowed = self._allowed(all_pieces, catalogue)
        return Search(
            path=" + ".join(piece.source.path for piece in pieces),
            page=first.source.page,
            label=label,
            matches=self._matches(signature, label, allowed, catalogue) if allowed.any() else [],
            searched=int(allowed.sum()),
            by_manuscript=self.by_manuscript,
            n_characters=int(signature.characters),
            turned=first.page.turned,
            warnings=first.page.cautions() if len(pieces) == 1 else [],
            origin=origin_of(first.source, first.page.pixels_sha256),
            writing=self.reading,
            job=self.question_hash,
        )

    def ask(self, source: Source) -> Search:
        piece = self._piece(source)
        return self._search([piece], [piece])

    def ask_together(self, sources: list[Source], batch: Batch) -> Iterator[Search | Failure]:
        """A result for each piece, and then one for them all as one piece of writing."""
        outcomes = list(each_page(self._piece, sources, batch, "Reading"))
        pieces = [outcome for outcome in outcomes if not isinstance(outcome, Failure)]
        for outcome in outcomes:
            yield outcome if isinstance(outcome, Failure) else self._search([outcome], pieces)
        # The same piece twice is no more evidence than once.
        if distinct := [pieces[number] for number in without_repeats([piece.page for piece in pieces])]:
            pooled = self._search(distinct, pieces)
            pooled.together, pooled.warnings = [piece.source.path for piece in distinct], []
            yield pooled
