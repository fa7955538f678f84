"""The report of `search`."""

from collections.abc import Sequence

from msgspec import UNSET

from ...results import Failure, Search
from .. import wording
from ..document import Document
from ..originals import Originals
from ..publishing import for_print
from ..sample_lines import in_a_row, sample_lines
from ..views.search import conclusion, match_name, matches_table
from .closing import LIMIT_OF_PAIRS, LIMIT_OF_THE_RATIO, close_collection

_MOST_PICTURES = 30
_LIMIT_OF_A_SEARCH = (
    "The best of many strangers looks good, so each ratio allows for the number of pages that were searched. "
    "The score only puts the pages in order: above 0 is more alike than nearly all pages by strangers are."
)


def _add_matches(document: Document, result: Search, printed: Search, originals: Originals, count: int) -> None:
    """The questioned writing beside each of its first `count` matches. `printed` is the result without its folders."""
    questioned = sample_lines(originals, result.origin, result.writing) if count and result.matches else None
    if questioned is None:
        return
    for number, (match, shown) in enumerate(zip(result.matches[:count], printed.matches, strict=False), 1):
        if sample := sample_lines(originals, match.origin, match.writing):
            caption = (
                f"Left: {wording.page_name(printed.origin.path, printed.page)}, from line {questioned.first_line}. "
                f"Right: match {number}, {match_name(shown)}, from line {sample.first_line}. Verdict: {match.verdict}."
            )
            document.figure(f"match-{len(document.figures) + 1}", in_a_row([questioned, sample]), caption)


def search_document(results: Sequence[Search | Failure], originals: Originals) -> Document:
    document = Document("Which pages are in the same hand?")
    searches = sum(isinstance(result, Search) for result in results)
    for result, printed in zip(results, for_print(results), strict=True):
        if isinstance(printed, Failure):
            document.text(f"{wording.title(printed)}: {printed.error.message}")
        elif isinstance(result, Search):
            document.heading(wording.title(printed) if printed.together is UNSET else "The pieces together")
            document.lead(conclusion(printed))
            document.text(*printed.warnings)
            if printed.matches:
                document.table(matches_table(printed))
            room = _MOST_PICTURES - len(document.figures)
            _add_matches(document, result, printed, originals, min(room, max(1, _MOST_PICTURES // searches)))
    if document.figures:
        document.note("All the writing is shown at one letter height.")
    document.text(*dict.fromkeys(originals.warnings))
    close_collection(document, _LIMIT_OF_A_SEARCH, LIMIT_OF_PAIRS, LIMIT_OF_THE_RATIO)
    return document
