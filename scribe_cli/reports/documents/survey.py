"""The report of `survey`."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...decision.conventions import CHOSEN
from ...results import Place, Stint, Survey
from .. import plots, wording
from ..document import Document
from ..originals import Originals, PageFound, origin_of_surveyed
from ..plates import Cell, Row
from ..publishing import for_print
from ..sample_lines import lines_of
from ..views.survey import conclusion, insertion_name, place_name, stints_table
from .closing import close_collection
from .shared_letters import add_shared_letters

_MOST_CHANGES_PICTURED = 12
_MOST_CHANGES_IN_LETTERS = 3
_LINES_PICTURED = 4
_LONGEST_NAME_IN_TWO_COLUMNS = 44
_LIMIT_OF_CHANGES = (
    "A change is an abrupt, lasting step in the letter forms. A new pen, "
    "a long pause or damage can make one too, and scribes who were trained together may make none."
)


def _writing_at(result: Survey, stint: Stint, originals: Originals, ending: bool) -> PageFound | None:
    """The stint's part of its first page or, if `ending`, of its last."""
    place = stint.to if ending else stint.start
    listed = next(page for page in result.pages if (page.path, page.page) == (place.path, place.page))
    found = originals.page(origin_of_surveyed(listed), result.writing, listed.label, transcribed=False)
    if found is None:
        return None
    first, last = (
        end.line if (end.path, end.page) == (place.path, place.page) else beyond
        for end, beyond in ((stint.start, 0), (stint.to, np.inf))
    )
    lines = tuple(line for line in found.page.lines if first <= line.number <= last)
    return replace(found, page=replace(found.page, lines=lines or found.page.lines))


def _edge(found: PageFound, ending: bool) -> Cell:
    """The first few lines of some writing or, if `ending`, the last, within one column."""
    lines = found.page.lines[-_LINES_PICTURED:] if ending else found.page.lines[:_LINES_PICTURED]
    return Cell([lines_of(found, [line for line in lines if line.block == lines[-1 if ending else 0].block])])


def _add_changes(document: Document, result: Survey, printed: Survey, originals: Originals) -> None:
    """The writing on either side of the strongest changes, and the letters of the very strongest."""
    strongest = sorted(range(len(result.changes)), key=lambda number: -result.changes[number].strength)
    for number in sorted(strongest[:_MOST_CHANGES_PICTURED]):
        earlier, later = result.stints[number : number + 2]
        before, after = _writing_at(result, earlier, originals, True), _writing_at(result, later, originals, False)
        if not (before and after):
            continue
        headings = [f"Hand {earlier.hand}", f"Hand {later.hand}"]
        where = place_name(printed.stints[number + 1].start)
        document.heading(f"The change at {where}")
        row = Row("", [_edge(before, ending=True), _edge(after, ending=False)], "lines")
        document.plates(f"change-{number + 1}", headings, [row], f"The writing before {where}, and from there on.")
        if number in strongest[:_MOST_CHANGES_IN_LETTERS]:
            add_shared_letters(document, f"change-{number + 1}-letters", headings, [before, after], most_unlike=True)


def _add_ends(document: Document, result: Survey, originals: Originals) -> None:
    """Where there is one hand, its first page beside its last."""
    ends = [_writing_at(result, result.stints[0], originals, ending) for ending in (False, True)]
    row = Row("", [Cell([lines_of(found)] if found else []) for found in ends], "lines")
    document.plates("ends", ["First page", "Last page"], [row], "The writing at the beginning and at the end.")


def _add_change_curve(document: Document, result: Survey) -> None:
    index_of = {(page.path, page.page): index for index, page in enumerate(result.pages)}

    def along_axis(place: Place) -> float:
        """Page n, counted from 1, lies from n - 0.5 to n + 0.5."""
        index = index_of[place.path, place.page]
        return index + 0.5 + (place.line - 1) / result.pages[index].lines

    edges = [along_axis(stint.start) for stint in result.stints] + [len(result.pages) + 0.5]
    bands = [
        plots.Band(start, end, stint.hand - 1)
        for (start, end), stint in zip(pairwise(edges), result.stints, strict=True)
    ]
    document.chart(
        "changes",
        plots.change_curve([page.step for page in result.pages], bands),
        "The hands by number and, beneath them, how much the writing changes at each page. "
        "The level line is the usual change within one hand. Dashed lines are changes of hand.",
    )


def _add_matrix(document: Document, result: Survey) -> None:
    cell = "Page" if len(result.similarity) == len(result.pages) else "Run of pages"
    document.chart(
        "similarity",
        plots.matrix(np.array(result.similarity), cell, cell, "Likeness"),
        "Each page against each. Darker is more alike, so a hand is a dark square, "
        "and one that returns is dark off the diagonal too.",
    )


def survey_document(result: Survey, originals: Originals) -> Document:
    found, (result,) = result, for_print([result])
    document = Document("Where does the hand change?")
    document.lead(conclusion(result))
    document.table(stints_table(result))
    if result.changes:
        document.note(
            "Strength says how far a change stands out from the ordinary differences between neighbouring pages. "
            f"Chance seldom gives more than {CHOSEN.significant_step:g}. A slight change rests on the strokes "
            "more than on the letter forms."
        )
        _add_changes(document, found, result, originals)
    else:
        _add_ends(document, found, originals)
    document.heading("From page to page")
    document.text(*(f"{insertion_name(insertion)}." for insertion in result.insertions))
    document.text(*(f"{wording.title(failure)}: {failure.error.message}" for failure in result.errors))
    _add_change_curve(document, result)
    if len(result.pages) > 1:
        _add_matrix(document, result)

    names = [wording.page_name(page.path, page.page, page.label) for page in result.pages]
    document.heading("The pages")
    document.table(
        [["No.", "Page"], *([str(number), name] for number, name in enumerate(names, 1))],
        beside=2 if max(map(len, names)) <= _LONGEST_NAME_IN_TWO_COLUMNS else 1,
    )
    for warning in [*result.warnings, *dict.fromkeys(originals.warnings)]:
        document.note(warning)
    close_collection(document, _LIMIT_OF_CHANGES)
    return document
