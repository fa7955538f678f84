"""The report of `group`."""

import numpy as np

from ...arrays import spread_out
from ...results import Group, GroupedPage, Grouping
from .. import plots, wording
from ..document import Document
from ..originals import Originals
from ..plates import Cell, Row
from ..publishing import for_print
from ..sample_lines import sample_lines
from ..views.grouping import conclusion, doubt_about, name_of
from .closing import close_collection

_FEWEST_PAGES_MAPPED = 4
_PERPLEXITY = 10
"""About the number of neighbours that the map keeps close to each page."""
_MOST_GROUPS_PICTURED = 24
_MOST_DOUBTS_PICTURED = 8
_MOST_LISTED = 600
_LONGEST_NAME_BESIDE = 44
_LIMIT_OF_GROUPS = (
    "Pages are joined when they are likelier to be in one hand than in two, which is less than a verdict needs. "
    "A hand may be split between groups, above all across books or photographs. "
    "Scribes who were trained together may share one. "
    "To test the groups, save them with --save and give that file to scribe audit."
)


def _add_map(document: Document, result: Grouping) -> None:
    from sklearn.manifold import TSNE

    mapped = {
        page.map_row: (group, page) for group in result.groups for page in group.pages if page.map_row is not None
    }
    if len(mapped) < _FEWEST_PAGES_MAPPED:
        return
    distances = np.sqrt((2 - 2 * np.array(result.likeness)).clip(0))
    layout = TSNE(
        perplexity=min(_PERPLEXITY, (len(mapped) - 1) / 2),
        metric="precomputed",
        init="random",
        random_state=0,
        method="exact",
    )
    dots = [
        plots.Dot(x, y, group.hand, len(group.pages) == 1, page.doubtful)
        for (x, y), (group, page) in zip(
            layout.fit_transform(distances).tolist(), (mapped[row] for row in sorted(mapped)), strict=True
        )
    ]
    which = (
        "The pages"
        if len(mapped) == sum(len(group.pages) for group in result.groups)
        else "Some pages of the largest groups"
    )
    document.chart(
        "map",
        plots.map_of_hands(dots),
        f"{which}, with like writing drawn close together. A number is a hand, a cross a page left alone, "
        "and a ring a doubtful page. Long distances on this map mean nothing.",
    )


def _row(originals: Originals, heading: str, pages: list[GroupedPage]) -> Row:
    """One page, or two side by side."""
    cells = [sample_lines(originals, page.origin, page.writing, page.label) for page in pages]
    return Row(heading, [*cells, Cell([])][:2], "lines")


def _typical(group: Group) -> list[GroupedPage]:
    sure = [page for page in group.pages if not page.doubtful]
    return spread_out(sure if len(sure) > 1 else group.pages, 2)


def grouping_document(result: Grouping, originals: Originals) -> Document:
    (printed,) = for_print([result])
    groups = list(zip(result.groups, printed.groups, strict=True))
    document = Document("Which of these pages are in one hand?")
    document.lead(conclusion(printed))
    _add_map(document, printed)

    document.heading("The hands")
    samples = [
        _row(originals, f"Hand {group.hand}, {wording.count(len(group.pages), 'page')}.", _typical(group))
        for group in result.groups[:_MOST_GROUPS_PICTURED]
    ]
    document.plates("hands", [], samples, "One or two pages of each hand, at one letter height.")

    doubtful = [
        (group, page, shown_page)
        for group, shown in groups
        for page, shown_page in zip(group.pages, shown.pages, strict=True)
        if page.doubtful
    ]
    if doubtful:
        document.heading("Doubtful pages")
        rows = [[name_of(shown), str(group.hand), doubt_about(shown)] for group, _, shown in doubtful[:_MOST_LISTED]]
        document.table([["Page", "Hand", "Why"], *rows])
    samples = []
    for group, page, shown_page in doubtful[:_MOST_DOUBTS_PICTURED]:
        hand = page.nearest or group.hand
        beside = [other for other in _typical(result.groups[hand - 1]) if other is not page][:1]
        heading = f"{name_of(shown_page)}, beside a page of hand {hand}." if beside else name_of(shown_page)
        samples.append(_row(originals, heading, [page, *beside]))
    document.plates("doubtful", [], samples, "Each doubtful page on the left, at one size with the page beside it.")

    document.heading("The pages")
    rows = [[str(group.hand), name_of(page)] for group in printed.groups for page in group.pages]
    document.table(
        [["Hand", "Page"], *rows[:_MOST_LISTED]],
        beside=2 if max(len(name) for _, name in rows) < _LONGEST_NAME_BESIDE else 1,
    )
    if len(rows) > _MOST_LISTED:
        document.text(f"These are the first {_MOST_LISTED}. The saved results have them all.")
    document.text(*(f"{wording.title(failure)}: {failure.error.message}" for failure in printed.errors[:_MOST_LISTED]))
    document.text(*printed.warnings[:_MOST_LISTED], *dict.fromkeys(originals.warnings))
    close_collection(document, _LIMIT_OF_GROUPS)
    return document
