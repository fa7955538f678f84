"""The result of `identify`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...results import Failure, Identification
from .. import accounts, terminal, wording
from .attribution import CLOSING_COLUMNS, PAGE_COLUMNS, AttributionView
from .base import Row

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

_MOST_RANKED = 10


def strength(result: Identification) -> str:
    nearest = result.ranking[0]
    return " ".join(
        [wording.ratio_for(nearest.scribe, nearest.log10_lr, nearest.capped), *wording.setting(result.setting)]
    )


def ranking_table(result: Identification, most: int) -> list[list[str]]:
    rows = [
        [hand.scribe, hand.verdict, wording.signed(hand.log10_lr), f"{hand.soft:.3f}"] for hand in result.ranking[:most]
    ]
    return [["Scribe, nearest first", "Verdict", "Weight of evidence", "Share of the votes"], *rows]


def title_in_batch(result: Identification) -> str:
    """The page's name, with the nearest hand where none is named or ruled out."""
    nearest = f" (nearest: {result.ranking[0].scribe})" if result.status == "inconclusive" else ""
    return wording.title(result) + nearest


class IdentificationView(AttributionView[Identification]):
    result_type = Identification
    columns = (
        *PAGE_COLUMNS,
        *("verdict", "best", "log10_lr", "score", "runner_up", "margin", "nearest"),
        *CLOSING_COLUMNS,
    )

    def text(self, result: Identification) -> list[str]:
        return [
            wording.subject(result),
            *terminal.account(accounts.of_identification(result)),
            *terminal.wrapped([strength(result)]),
            "",
            *terminal.table(ranking_table(result, _MOST_RANKED)),
            "",
            *terminal.wrapped(wording.notes(result)),
        ]

    def line(self, result: Identification) -> str:
        log10_lr = f"{result.ranking[0].log10_lr:+.2f}"
        return terminal.batch_line(result.best or result.status, log10_lr, title_in_batch(result))

    def comparisons(self, result: Identification) -> int:
        return len(result.ranking)

    def rows(self, result: Identification) -> Iterable[Row]:
        nearest = result.ranking[0]
        of_nearest: Row = {"nearest": nearest.scribe, "log10_lr": nearest.log10_lr, "score": nearest.score}
        return [self.common_cells(result) | of_nearest | {"verdict": result.status}]

    def document(self, results: Sequence[Identification | Failure], originals: "Originals") -> "Document":
        from ..documents.attribution import identification_document
        from ..documents.batch import batch_document

        if len(results) == 1 and isinstance(results[0], Identification):
            return identification_document(results[0], originals)
        return batch_document(results, originals)
