"""The report of `compare`."""

from collections.abc import Sequence

import numpy as np
from msgspec import UNSET

from ...choices import ReadingOptions
from ...results import Comparison, Failure, Origin
from .. import accounts, plots, wording
from ..document import Document
from ..originals import Originals, PageFound
from ..plates import Cell, Row
from ..publishing import for_print
from ..sample_lines import lines_of, sample_lines
from ..views.comparison import strength, titles
from . import measurements
from .closing import MEANING_OF_THE_RATIO, close_collection
from .shared_letters import add_shared_letters

_MOST_PAIRS = 300
_MOST_PAIRS_PICTURED = 6
_LINES_OF_A_SINGLE_PAIR = 6

_Whereabouts = dict[tuple[str, int], tuple[Origin, ReadingOptions]]


def _whereabouts(pairs: list[Comparison]) -> _Whereabouts:
    return {
        (origin.path, origin.page): (origin, pair.writing)
        for pair in pairs
        if pair.origins is not UNSET and pair.writing is not UNSET
        for origin in pair.origins
    }


def _sides(pair: Comparison) -> list[tuple[tuple[str, int], str | None]]:
    """Each of its pages, with its label."""
    return [((pair.a, pair.a_page), pair.a_label), ((pair.b, pair.b_page), pair.b_label)]


def _add_single_pair(document: Document, pair: Comparison, printed: Comparison, originals: Originals) -> None:
    names, where = titles(printed), _whereabouts([pair])
    pages: list[PageFound] = [
        found for page, label in _sides(pair) if page in where and (found := originals.page(*where[page], label, False))
    ]
    document.text(" and ".join(names))
    document.account(accounts.of_comparison(printed))
    document.heading("The figures")
    document.text(strength(printed), f"{wording.KEY_TO_STRENGTH} {wording.weight(pair.log10_lr)}.")
    if len(pages) == 2:
        row = Row("", [Cell([lines_of(found, count=_LINES_OF_A_SINGLE_PAIR)]) for found in pages], "lines")
        document.plates("pages", names, [row], "The two pages side by side, at one letter height.")
        add_shared_letters(document, "letters", names, pages, most_unlike=pair.verdict != "same")
        columns = [(name, measurements.of_a_page(found.pictured)) for name, found in zip(names, pages, strict=True)]
        measurements.add_measurements(document, columns, measurements.NOT_THE_VERDICT)


def _add_pictured_pairs(
    document: Document, pairs: list[Comparison], printed: list[Comparison], originals: Originals
) -> None:
    """The most alike, and the least."""
    where, order = _whereabouts(pairs), sorted(range(len(pairs)), key=lambda number: -pairs[number].score)
    rows = []
    for number in dict.fromkeys([*order[: _MOST_PAIRS_PICTURED - 1], order[-1]]):
        pair = pairs[number]
        cells = [
            sample_lines(originals, *where[page], label) if page in where else Cell([]) for page, label in _sides(pair)
        ]
        rows.append(Row(f"{' and '.join(titles(printed[number]))}: {pair.verdict}.", cells, "lines"))
    document.plates(
        "pairs", [], rows, "The pairs that are most alike, and last the pair that is least, at one letter height."
    )


def _add_all_pairs(document: Document, pairs: list[Comparison]) -> None:
    names = dict.fromkeys(title for pair in pairs for title in titles(pair))
    number_of = {name: number for number, name in enumerate(names, 1)}
    document.heading("Every pair")
    document.table([["No.", "Page"], *([str(number), name] for name, number in number_of.items())])
    scores = np.full((len(names), len(names)), np.nan)
    for pair in pairs:
        row, column = (number_of[title] - 1 for title in titles(pair))
        scores[row, column] = scores[column, row] = pair.score
    caption = "Every pair of pages, by their numbers. Darker is more alike; the diagonal is left blank."
    document.chart("similarity", plots.matrix(scores, "Page", "Page", "Likeness"), caption)

    rows = [["Pages", "Hand", "Weight of evidence", "Likeness"]]
    for pair in sorted(pairs, key=lambda pair: -pair.score)[:_MOST_PAIRS]:
        numbers = " and ".join(str(number_of[title]) for title in titles(pair))
        rows.append([numbers, pair.verdict, wording.signed(pair.log10_lr), f"{pair.score:+.2f}"])
    cut = f" (the first {_MOST_PAIRS})" if len(pairs) > _MOST_PAIRS else ""
    document.text(f"{wording.KEY_TO_MATCHES} The pairs, most alike first{cut}:")
    document.table(rows, beside=2)


def comparison_document(results: Sequence[Comparison | Failure], originals: Originals) -> Document:
    printed_results = for_print(results)
    pairs, printed = (
        [each for each in listed if isinstance(each, Comparison)] for listed in (results, printed_results)
    )
    if not _whereabouts(pairs):
        originals.warnings.append("This result does not say which writing was compared, so it is not shown.")
    document, limits = Document("The same hand?"), []
    if len(pairs) == 1:
        _add_single_pair(document, pairs[0], printed[0], originals)
    else:
        document.lead(wording.tally([pair.verdict for pair in pairs], "pair"))
        if len({pair.setting for pair in pairs}) == 1:
            document.text(*wording.setting(pairs[0].setting))
        _add_pictured_pairs(document, pairs, printed, originals)
        _add_all_pairs(document, printed)
        limits = [accounts.LIMIT_OF_PAIRS, wording.chance_hits(len(pairs))]
    errors = [f"{wording.title(each)}: {each.error.message}" for each in printed_results if isinstance(each, Failure)]
    document.text(*dict.fromkeys(originals.warnings), *errors, *(printed[0].warnings or []))
    close_collection(document, *limits, MEANING_OF_THE_RATIO)
    return document
