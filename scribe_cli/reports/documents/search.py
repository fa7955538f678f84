"""The report of `search`."""

from collections.abc import Sequence

from msgspec import UNSET

from ...results import Failure, Search
from .. import accounts, wording
from ..document import Document
from ..originals import Originals
from ..plates import Row
from ..publishing import for_print
from ..sample_lines import sample_lines
from ..views.search import conclusion, match_name, matches_table
from .closing import MEANING_OF_THE_RATIO, close_collection

_MOST_PICTURES = 30
_LIMIT_OF_A_SEARCH = (
    "Among many pages, some stranger's will look close by chance. The weight of evidence allows for that, "
    "so the same match weighs less in a larger collection."
)


def _add_matches(document: Document, result: Search, printed: Search, originals: Originals, count: int) -> None:
    """The questioned writing beside each of its first `count` matches. `printed` is the result without its folders."""
    if not (count and result.matches):
        return
    questioned = sample_lines(originals, result.origin, result.writing, result.label)
    rows = [
        Row(
            f"Match {number}, {match_name(shown)}: {match.verdict}.",
            [questioned, sample_lines(originals, match.origin, match.writing, match.label)],
            "lines",
        )
        for number, (match, shown) in enumerate(zip(result.matches[:count], printed.matches, strict=False), 1)
    ]
    caption = "The questioned writing beside each of its nearest matches, at one letter height."
    document.plates(f"matches-{len(document.figures) + 1}", ["Questioned", "Match"], rows, caption)


def search_document(results: Sequence[Search | Failure], originals: Originals) -> Document:
    document = Document("Which pages are in the same hand?")
    searches = sum(isinstance(result, Search) for result in results)
    room, of_each = _MOST_PICTURES, max(1, _MOST_PICTURES // max(searches, 1))
    for result, printed in zip(results, for_print(results), strict=True):
        if isinstance(printed, Failure):
            document.text(f"{wording.title(printed)}: {printed.error.message}")
        elif isinstance(result, Search):
            document.heading(wording.title(printed) if printed.together is UNSET else "The pieces together")
            document.lead(conclusion(printed))
            document.text(*printed.warnings)
            if printed.matches:
                document.table(matches_table(printed))
                document.note(wording.KEY_TO_MATCHES)
            _add_matches(document, result, printed, originals, min(room, of_each))
            room = max(room - of_each, 0)
    document.text(*dict.fromkeys(originals.warnings))
    close_collection(document, _LIMIT_OF_A_SEARCH, accounts.LIMIT_OF_PAIRS, MEANING_OF_THE_RATIO)
    return document
