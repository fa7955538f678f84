"""The report of `audit`."""

from ...results import Audit, AuditedPage
from .. import plots, wording
from ..document import Document
from ..originals import Originals
from ..plates import Cell, Row
from ..publishing import for_print
from ..sample_lines import sample_lines
from ..views.audit import conclusion, findings_on_hands, findings_on_pages, name_of
from .closing import close_collection

_MOST_DOUBTS_PICTURED = 10
_LIMIT_OF_AN_AUDIT = (
    "Each page was judged without itself and its neighbours. A doubtful page is one to look at, and is not shown to be "
    "wrongly attributed. Most pages of each hand must be right, or the wrong ones are learnt as the hand. "
    "Hands are distinct by their writing as it was photographed, so a change of pen or camera can part them too."
)


def _clearest_page(result: Audit, hand: str | None, beside: AuditedPage) -> int | None:
    """The number of the page that fits a hand best, in the same section as `beside`."""
    scores = {
        number: page.score or 0
        for number, page in enumerate(result.pages)
        if (page.scribe, page.status, page.section) == (hand, "fits", beside.section)
    }
    return max(scores, key=scores.__getitem__, default=None)


def _doubtful_row(result: Audit, printed: Audit, number: int, originals: Originals) -> Row:
    """The page between one of the hand that it is given to, and one of the hand that it is more like."""

    def cell(page: AuditedPage, text: str) -> Cell:
        return sample_lines(originals, page.origin, result.writing, page.label, text)

    page = result.pages[number]
    beside = [
        Cell([]) if (other := _clearest_page(result, hand, page)) is None else cell(result.pages[other], f"Hand {hand}")
        for hand in (page.scribe, page.nearest if page.nearest != page.scribe else None)
    ]
    heading = f"{name_of(printed.pages[number])}, given to {page.scribe}. {page.reason}"
    return Row(heading, [beside[0], cell(page, "The doubtful page"), beside[1]], "lines")


def _add_chart(document: Document, result: Audit) -> None:
    hands = list(dict.fromkeys(page.scribe for page in result.pages))
    key = "; ".join(f"{number} is {name}" for number, name in enumerate(hands, 1))
    chart = plots.leads_along_pages(
        [hands.index(page.scribe) for page in result.pages],
        [page.score or 0 for page in result.pages],
        [page.status == "doubtful" for page in result.pages],
    )
    caption = (
        f"How much better each page fits its own hand than the next best. Doubtful pages are marked. Above, {key}."
    )
    document.chart("pages", chart, caption)


def audit_document(result: Audit, originals: Originals) -> Document:
    (printed,) = for_print([result])
    document = Document("Does this attribution hold?")
    document.lead(conclusion(printed))
    if printed.control:
        document.text(f"Pages were compared only with those of the same {printed.control}.")
    document.text(*findings_on_hands(printed))
    _add_chart(document, printed)
    if findings := findings_on_pages(printed):
        document.heading("Pages to look at")
        document.text(*findings)
    doubtful = [number for number, page in enumerate(result.pages) if page.status == "doubtful"]
    document.plates(
        "doubtful",
        [],
        [_doubtful_row(result, printed, number, originals) for number in doubtful[:_MOST_DOUBTS_PICTURED]],
        "Each doubtful page in the middle, at one size with the hand that it is given to and any that it is more like.",
    )

    document.heading("The pages")
    rows = [
        [
            str(number),
            name_of(page),
            page.scribe,
            page.status,
            page.nearest or "",
            "" if page.log10_lr is None else wording.signed(page.log10_lr),
        ]
        for number, page in enumerate(printed.pages, 1)
    ]
    document.table([["No.", "Page", "Given to", "Finding", "Most like", "Weight of evidence"], *rows])
    document.note(f"The question is whether the page is by the hand that it is given to. {wording.KEY_TO_RATIOS}")
    document.text(*printed.warnings, *dict.fromkeys(originals.warnings))
    close_collection(document, _LIMIT_OF_AN_AUDIT)
    return document
