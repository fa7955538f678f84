"""The results of `index` and `search`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from msgspec import UNSET

from ...results import Failure, IndexInfo, Match, Search
from .. import terminal, wording
from .base import CollectionView, Row, cells_of

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

_MOST_FAILURES_LISTED = 20


def match_name(match: Match) -> str:
    """With its manuscript, unless its path shows that. A report has no folders, and every book has an f1.jpg."""
    is_in_path = not match.label and match.manuscript in match.path
    return wording.page_name(match.path, match.page, None if is_in_path else match.manuscript)


def conclusion(result: Search) -> str:
    if not result.matches:
        return "The collection has no other page to compare this with."
    searched = wording.count(result.searched, "page")
    same = [match for match in result.matches if match.verdict == "same"]
    if not same:
        nearest = result.matches[0]
        why = f" {nearest.reason}" if nearest.reason else " That is in another hand."
        none = f"No match among {searched} is close enough to be called the same hand."
        return f"{none} The nearest is {match_name(nearest)}.{why}"
    found = wording.count(len(same), "manuscript" if result.by_manuscript else "page")
    best = f"Of {searched} searched, the best match is {match_name(same[0])}."
    more = " More may lie beyond this list: raise --top." if len(same) == len(result.matches) < result.searched else ""
    return (
        f"The same hand is found in {found}. {best} {wording.ratio_of_a_pair(same[0].log10_lr, same[0].capped)}{more}"
    )


def matches_table(result: Search) -> list[list[str]]:
    rows = [["No.", "Manuscript", "Page", "Hand", "Weight of evidence", "Likeness"]]
    for number, match in enumerate(result.matches, 1):
        figures = wording.signed(match.log10_lr), f"{match.score:+.2f}"
        rows.append([str(number), match.manuscript, wording.page_name(match.path, match.page), match.verdict, *figures])
    return rows


class SearchView(CollectionView[Search]):
    result_type = Search
    columns = (
        *("path", "page", "label", "rank", "match", "match_page", "match_label", "manuscript", "verdict", "log10_lr"),
        *("score", "reason", "searched", "characters", "error", "message", "job", "input", "setting"),
    )
    has_one_row = False

    def text(self, result: Search) -> list[str]:
        title = wording.title(result) if result.together is UNSET else f"The pieces together: {result.path}"
        table = terminal.table(matches_table(result)) if result.matches else []
        return [
            title,
            *terminal.wrapped([conclusion(result)]),
            "",
            *table,
            "",
            *terminal.wrapped([wording.KEY_TO_MATCHES] if table else []),
        ]

    def warnings(self, result: Search) -> list[str]:
        return [f"{wording.title(result)}: {warning}" for warning in result.warnings]

    def rows(self, result: Search) -> Iterable[Row]:
        query = cells_of(result) | {"characters": result.n_characters}
        if not result.matches:
            yield query
        for rank, match in enumerate(result.matches, 1):
            named = {"rank": rank, "match": match.path, "match_page": match.page, "match_label": match.label}
            yield cells_of(match) | query | named

    def document(self, results: Sequence[Search | Failure], originals: "Originals") -> "Document":
        from ..documents.search import search_document

        return search_document(results, originals)


class IndexView(CollectionView[IndexInfo]):
    result_type = IndexInfo
    columns = (
        "path",
        "page",
        "indexed",
        "manuscripts",
        "outdated",
        "added",
        "refreshed",
        "unchanged",
        "removed",
        "error",
        "message",
    )

    def text(self, result: IndexInfo) -> list[str]:
        pages, manuscripts = wording.count(result.indexed, "page"), wording.count(result.manuscripts, "manuscript")
        lines = [f"{result.path}: {pages} of {manuscripts}."]
        if changes := [f"{number:,} {change}" for change, number in result.changes.items()]:
            lines.append(f"This run: {wording.listing(changes)}.")
        if result.outdated:
            lines.append(f"Described by another release, and unusable until indexed again: {result.outdated:,}.")
        if result.failed:
            lines.append(f"{wording.count(len(result.failed), 'page')} could not be used:")
            lines += [f"  {wording.title(page)}: {page.error.code}" for page in result.failed[:_MOST_FAILURES_LISTED]]
            if len(result.failed) > _MOST_FAILURES_LISTED:
                lines.append("  ... and more, in --format csv.")
        return lines

    def warnings(self, result: IndexInfo) -> list[str]:
        return result.warnings

    def rows(self, result: IndexInfo) -> Iterable[Row]:
        return [{**cells_of(result), **result.changes}, *map(self.failure_row, result.failed)]
