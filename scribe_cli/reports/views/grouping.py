"""The result of `group`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...results import Failure, GroupedPage, Grouping
from .. import terminal, wording
from .base import CollectionView, Row, cells_of

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals


def name_of(page: GroupedPage) -> str:
    return wording.page_name(page.path, page.page, page.label)


def conclusion(result: Grouping) -> str:
    if not result.groups:
        return "No page could be used."
    sizes = [len(group.pages) for group in result.groups]
    alone, pages = sizes.count(1), wording.count(sum(sizes), "page")
    if alone == len(sizes):
        return f"Of {pages}, no two are alike enough to be put in one hand."
    grouped = f"Of {pages}, {sum(sizes) - alone:,} fall into {wording.count(len(sizes) - alone, 'hand')}"
    if not alone:
        return f"{grouped}."
    return (
        f"{grouped}, and {alone:,} {'is' if alone == 1 else 'are'} left alone. A lone page is numbered as a hand too."
    )


def doubt_about(page: GroupedPage) -> str:
    return f"{page.reason} That is hand {page.nearest}." if page.nearest else page.reason or ""


class GroupingView(CollectionView[Grouping]):
    result_type = Grouping
    columns = ("path", "page", "label", "hand", "pages", "doubtful", "nearest", "reason", "error", "message")

    def text(self, result: Grouping) -> list[str]:
        lines = [conclusion(result)]
        for group in result.groups:
            if len(group.pages) == 1:
                lines.append(
                    f"Hand {group.hand}, alone: {name_of(group.pages[0])}  {doubt_about(group.pages[0])}".rstrip()
                )
            else:
                listed = terminal.table([["", name_of(page), doubt_about(page)] for page in group.pages])
                lines += ["", f"Hand {group.hand}, {len(group.pages):,} pages:", *listed, ""]
        return [line for line, before in zip(lines, [None, *lines], strict=False) if line or before]

    def warnings(self, result: Grouping) -> list[str]:
        return result.warnings

    def rows(self, result: Grouping) -> Iterable[Row]:
        for group in result.groups:
            yield from (cells_of(page) | {"hand": group.hand, "pages": len(group.pages)} for page in group.pages)
        yield from map(self.failure_row, result.errors)

    def document(self, results: Sequence[Grouping | Failure], originals: "Originals") -> "Document":
        from ..documents.grouping import grouping_document

        return grouping_document(next(result for result in results if isinstance(result, Grouping)), originals)
