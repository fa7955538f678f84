"""The result of `compare`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...results import Comparison, Failure
from .. import accounts, terminal, wording
from .base import Row, View, cells_of

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals


def titles(result: Comparison) -> tuple[str, str]:
    """The names of the two pages."""
    return (
        wording.page_name(result.a, result.a_page, result.a_label),
        wording.page_name(result.b, result.b_page, result.b_label),
    )


def strength(result: Comparison) -> str:
    return " ".join([wording.ratio_of_a_pair(result.log10_lr, result.capped), *wording.setting(result.setting)])


class ComparisonView(View[Comparison]):
    result_type = Comparison
    columns = (
        *("a", "a_page", "a_label", "b", "b_page", "b_label"),
        *("verdict", "log10_lr", "score", "characters", "reason", "error", "message", "job", "input", "setting"),
    )

    def text(self, result: Comparison) -> list[str]:
        return [
            " and ".join(titles(result)),
            *terminal.account(accounts.of_comparison(result)),
            *terminal.wrapped([strength(result)]),
            wording.weight(result.log10_lr),
        ]

    def line(self, result: Comparison) -> str:
        return terminal.batch_line(result.verdict, wording.signed(result.log10_lr), "  ".join(titles(result)))

    def comparisons(self, result: Comparison) -> int:
        return 1

    def warnings(self, result: Comparison) -> list[str]:
        return result.warnings or []

    def rows(self, result: Comparison) -> Iterable[Row]:
        return [cells_of(result) | {"characters": result.n_characters}]

    def failure_row(self, failure: Failure) -> Row:
        return super().failure_row(failure) | {"a": failure.path, "a_page": failure.page}

    def document(self, results: Sequence[Comparison | Failure], originals: "Originals") -> "Document":
        from ..documents.comparison import comparison_document

        return comparison_document(results, originals)
