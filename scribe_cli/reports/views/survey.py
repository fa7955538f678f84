"""The result of `survey`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ...decision.conventions import CHOSEN
from ...results import Failure, Place, Stint, Survey
from .. import terminal, wording
from .base import CollectionView, Row

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals


def conclusion(result: Survey) -> str:
    pages = wording.count(len(result.pages), "page")
    if result.hands == 0:
        return "No page could be used."
    if result.hands == 1:
        return f"One hand: in {pages}, the writing never changes more abruptly than one scribe's may."
    return f"{result.hands} hands, with {wording.count(len(result.changes), 'change')} of hand in {pages}."


def place_name(place: Place) -> str:
    return f"{wording.page_name(place.path, place.page)}, line {place.line}"


def insertion_name(insertion: Stint) -> str:
    return f"Insertion: {place_name(insertion.start)} to {insertion.to.line}"


def _with_strengths(result: Survey) -> Iterator[tuple[Stint, float | None]]:
    """Each stint, with the strength of the change that begins it. The first has none."""
    return zip(result.stints, [None, *(change.strength for change in result.changes)], strict=False)


def _plainness(strength: float) -> str:
    """The weakest are changes in the strokes alone, or that two hands of a few pages make."""
    words = "plain" if strength >= CHOSEN.plain_step else "clear" if strength >= CHOSEN.significant_step else "slight"
    return f"{words} (strength {strength:.1f})"


def stints_table(result: Survey) -> list[list[str]]:
    rows = [
        [
            str(stint.hand),
            place_name(stint.start),
            place_name(stint.to),
            "" if strength is None else _plainness(strength),
        ]
        for stint, strength in _with_strengths(result)
    ]
    return [["Hand", "From", "To", "The change is"], *rows]


def _place_cells(end: str, place: Place) -> Row:
    return {f"{end}_path": place.path, f"{end}_page": place.page, f"{end}_line": place.line}


class SurveyView(CollectionView[Survey]):
    result_type = Survey
    columns = (
        *("hand", "from_path", "from_page", "from_line", "to_path", "to_page", "to_line"),
        *("strength", "error", "message"),
    )

    def text(self, result: Survey) -> list[str]:
        stints = terminal.table(stints_table(result)) if result.stints else []
        return [conclusion(result), "", *stints, *map(insertion_name, result.insertions)]

    def warnings(self, result: Survey) -> list[str]:
        return result.warnings

    def rows(self, result: Survey) -> Iterable[Row]:
        for stint, strength in _with_strengths(result):
            places = _place_cells("from", stint.start) | _place_cells("to", stint.to)
            yield {"hand": stint.hand, "strength": strength, **places}
        yield from map(self.failure_row, result.errors)

    def failure_row(self, failure: Failure) -> Row:
        return super().failure_row(failure) | {"from_path": failure.path, "from_page": failure.page}

    def document(self, results: Sequence[Survey | Failure], originals: "Originals") -> "Document":
        from ..documents.survey import survey_document

        usable = (result for result in results if isinstance(result, Survey) and result.is_usable())
        return survey_document(next(usable), originals)
