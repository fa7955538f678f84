"""The result of `audit`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...results import Audit, AuditedPage, Division, Failure
from .. import terminal, wording
from .base import CollectionView, Row, cells_of

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

_MOST_DIVISIONS_THAT_STAND = 10
"""More than this are counted and not listed."""


def name_of(page: AuditedPage) -> str:
    return wording.page_name(page.path, page.page, page.label)


def conclusion(result: Audit) -> str:
    statuses = [page.status for page in result.pages]
    pages = f"Of {wording.count(len(statuses), 'page')}, {statuses.count('fits'):,} fit the hand that they are given to"
    others = [
        f"{number:,} {'is' if number == 1 else 'are'} {words}"
        for number, words in (
            (statuses.count("doubtful"), "doubtful"),
            (statuses.count("unreadable"), "too poorly read to judge"),
        )
        if number
    ]
    sentence = f"{wording.listing([pages, *others])}."
    if not result.pairs:
        return sentence
    standing = sum(division.distinct for division in result.pairs)
    if len(result.pairs) == 1:
        return f"{sentence} The two hands {'are distinct' if standing else 'are not shown to be distinct'}."
    verb = "stands" if standing == 1 else "stand"
    return f"{sentence} Of {len(result.pairs):,} divisions between two hands, {standing:,} {verb}."


def _finding(division: Division, control: str | None) -> str:
    where = f", in {control} {division.section}" if division.section is not None else ""
    finding = "distinct" if division.distinct else "not compared" if division.test == "none" else "could be one hand"
    return f"{' and '.join(division.hands)}{where}: {finding}. {division.reason}"


def findings_on_hands(result: Audit) -> list[str]:
    """The divisions that do not stand, and then those that do."""
    failing = [_finding(division, result.control) for division in result.pairs if not division.distinct]
    standing = [_finding(division, result.control) for division in result.pairs if division.distinct]
    if len(standing) > _MOST_DIVISIONS_THAT_STAND:
        standing = [f"{'The other' if failing else 'All'} {len(standing):,} divisions stand."]
    return failing + standing


def findings_on_pages(result: Audit) -> list[str]:
    return [
        f"{name_of(page)}, given to {page.scribe}, is {status}. {page.reason}"
        for status in ("doubtful", "unreadable")
        for page in result.pages
        if page.status == status
    ]


class AuditView(CollectionView[Audit]):
    result_type = Audit
    columns = (
        "path",
        "page",
        "label",
        "section",
        "scribe",
        "status",
        "nearest",
        "log10_lr",
        "score",
        "reason",
        "error",
        "message",
    )

    def text(self, result: Audit) -> list[str]:
        lines = terminal.wrapped([conclusion(result)])
        for findings in (findings_on_hands(result), findings_on_pages(result)):
            lines += ["", *terminal.wrapped(findings)] if findings else []
        return lines

    def warnings(self, result: Audit) -> list[str]:
        return result.warnings

    def rows(self, result: Audit) -> Iterable[Row]:
        errors = {(failure.path, failure.page): self.failure_row(failure) for failure in result.errors}
        return [errors.get((page.path, page.page), {}) | cells_of(page) for page in result.pages]

    def document(self, results: Sequence[Audit | Failure], originals: "Originals") -> "Document":
        from ..documents.audit import audit_document

        return audit_document(next(result for result in results if isinstance(result, Audit)), originals)
