"""The report of `compare`."""

from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from ...profiles.gallery import measure_quartiles
from ...results import Comparison, Failure
from .. import pictures, plots, wording
from ..document import Document
from ..originals import Originals, PageFound
from ..publishing import for_print
from ..views.comparison import conclusion, titles
from .closing import LIMIT_OF_PAIRS, LIMIT_OF_THE_RATIO, close_collection
from .letters import add_measurements

_MOST_PAIRS = 300
_PAGES_HEIGHT = 330
"""Points."""


def _pages_of_a_single_pair(pairs: list[Comparison], originals: Originals) -> list[PageFound]:
    """Both pages, if there is only one pair and both are found again. Else none."""
    if len(pairs) > 1:
        return []
    (pair,) = pairs
    if pair.origins is UNSET or pair.writing is UNSET:
        originals.warnings.append("This result does not say which writing was compared, so it is not shown.")
        return []
    first, second = (originals.page(origin, pair.writing, transcribed=False) for origin in pair.origins)
    return [first, second] if first and second else []


def _add_matrix(document: Document, pairs: list[Comparison], number_of: dict[str, int]) -> None:
    scores = np.full((len(number_of), len(number_of)), np.nan)
    for pair in pairs:
        row, column = (number_of[title] - 1 for title in titles(pair))
        scores[row, column] = scores[column, row] = pair.score
    caption = "Every pair of pages. Darker is more alike; the diagonal is left blank."
    document.figure("similarity", plots.matrix(scores, "Page", "Page", "Score"), caption)


def _add_ranking(document: Document, pairs: list[Comparison], number_of: dict[str, int]) -> None:
    rows = [["Pages", "Verdict", "log10 ratio", "Score"]]
    for pair in sorted(pairs, key=lambda pair: -pair.score)[:_MOST_PAIRS]:
        numbers = " and ".join(str(number_of[title]) for title in titles(pair))
        rows.append([numbers, pair.verdict, wording.signed(pair.log10_lr), f"{pair.score:+.2f}"])
    cut = f" (the first {_MOST_PAIRS})" if len(pairs) > _MOST_PAIRS else ""
    document.text(
        f"The pairs, most alike first{cut}. A score above 0 is more alike than nearly all pages by strangers are:"
    )
    document.table(rows, beside=2)


def _add_pages(document: Document, pages: list[PageFound]) -> None:
    left, right = (pictures.text_area(found.page, found.photograph()).picture for found in pages)
    caption = "Page 1 on the left, and page 2 on the right."
    document.figure("pages", pictures.side_by_side(left, right), caption, _PAGES_HEIGHT)
    columns = [(f"Page {number}", measure_quartiles([found.page])) for number, found in enumerate(pages, 1)]
    add_measurements(document, columns)


def comparison_document(results: Sequence[Comparison | Failure], originals: Originals) -> Document:
    pages = _pages_of_a_single_pair([result for result in results if isinstance(result, Comparison)], originals)

    results = for_print(results)
    pairs = [result for result in results if isinstance(result, Comparison)]
    document = Document("The same hand?")
    document.lead(conclusion(pairs[0]) if len(pairs) == 1 else wording.tally([pair.verdict for pair in pairs], "pair"))
    if len({pair.setting for pair in pairs}) == 1:
        document.text(*wording.setting(pairs[0].setting))

    names = dict.fromkeys(title for pair in pairs for title in titles(pair))
    number_of = {name: number for number, name in enumerate(names, 1)}
    document.table([["No.", "Page"], *([str(number), name] for name, number in number_of.items())])
    errors = [f"{wording.title(result)}: {result.error.message}" for result in results if isinstance(result, Failure)]
    document.text(*originals.warnings, *errors, *(pairs[0].warnings or []))
    if len(pairs) > 1:
        _add_matrix(document, pairs, number_of)
    _add_ranking(document, pairs, number_of)
    if pages:
        _add_pages(document, pages)
    close_collection(document, LIMIT_OF_PAIRS, wording.chance_hits(len(pairs)), LIMIT_OF_THE_RATIO)
    return document
