"""The report of `survey`."""

from itertools import pairwise

import numpy as np
from PIL import Image

from ...page import union
from ...results import Origin, Place, Survey
from .. import pictures, plots, wording
from ..document import Document
from ..originals import Originals
from ..publishing import for_print
from ..views.survey import conclusion, insertion_name, place_name, stints_table
from .closing import close_collection

_MOST_CHANGES_PICTURED = 12
_LINES_PICTURED = 3
_MARGIN_IN_LETTERS = 1 / 3
_CHANGE_HEIGHT = 240
"""Points."""
_LONGEST_NAME_IN_TWO_COLUMNS = 44
_LIMIT_OF_CHANGES = (
    "A change is an abrupt, lasting step in the letter forms. A new pen, "
    "a long pause or damage can make one too, and close colleagues may make none."
)


def _lines_at(result: Survey, place: Place, originals: Originals, ending: bool) -> Image.Image | None:
    """A picture of the few lines that begin at a place or, if `ending`, that end there."""
    listed = next(page for page in result.pages if (page.path, page.page) == (place.path, place.page))
    sought = Origin(listed.path, listed.page, listed.image, listed.layout, listed.pixels_sha256, listed.only)
    found = originals.page(sought, result.writing, transcribed=False)
    if found is None:
        return None
    first = place.line - _LINES_PICTURED + 1 if ending else place.line
    lines = [line for line in found.page.lines if first <= line.number < first + _LINES_PICTURED]
    lines = lines or list(found.page.lines)
    column = lines[-1 if ending else 0].block
    box = union(line.box for line in lines if line.block == column)
    return pictures.detail_around(found.photograph(), box, _MARGIN_IN_LETTERS * found.page.letter_height).picture


def _pictures_of_changes(result: Survey, originals: Originals) -> dict[int, Image.Image]:
    """For the strongest changes, by their numbers from 0, the writing before above the writing after."""
    strongest = sorted(range(len(result.changes)), key=lambda number: -result.changes[number].strength)
    pictured = {}
    for number in sorted(strongest[:_MOST_CHANGES_PICTURED]):
        before = _lines_at(result, result.stints[number].to, originals, ending=True)
        after = _lines_at(result, result.stints[number + 1].start, originals, ending=False)
        if before and after:
            pictured[number] = pictures.one_above_the_other(before, after)
    return pictured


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
    document.figure(
        "changes",
        plots.change_curve([page.step for page in result.pages], bands),
        "The hands by number, above the change curve: how much further apart pages lie across each join "
        "than drift accounts for. Dashed lines are changes.",
    )


def _add_matrix(document: Document, result: Survey) -> None:
    cell = "Page" if len(result.similarity) == len(result.pages) else "Run of pages"
    document.figure(
        "similarity",
        plots.matrix(np.array(result.similarity), cell, cell, "Likeness"),
        "Each page against each. Darker is more alike, so a hand is a dark square, "
        "and one that returns is dark off the diagonal too.",
    )


def survey_document(result: Survey, originals: Originals) -> Document:
    pictured = _pictures_of_changes(result, originals)

    (result,) = for_print([result])
    document = Document("Where does the hand change?")
    document.lead(conclusion(result))
    document.table(stints_table(result))
    document.note(
        "Strength is how far the step in the letter forms exceeds drift, in standard errors. "
        "A change may also rest on the style of the lines alone."
    )
    document.text(*result.warnings, *originals.warnings)
    document.text(*(f"{insertion_name(insertion)}." for insertion in result.insertions))
    document.text(*(f"{wording.title(failure)}: {failure.error.message}" for failure in result.errors))
    _add_change_curve(document, result)
    if len(result.pages) > 1:
        _add_matrix(document, result)
    for number, picture in pictured.items():
        caption = f"The writing before (above) and from {place_name(result.stints[number + 1].start)} (below)."
        document.figure(f"change-{number + 1}", picture, caption, _CHANGE_HEIGHT)

    names = [wording.page_name(page.path, page.page, page.label) for page in result.pages]
    document.heading("The pages")
    document.table(
        [["No.", "Page"], *([str(number), name] for number, name in enumerate(names, 1))],
        beside=2 if max(map(len, names)) <= _LONGEST_NAME_IN_TWO_COLUMNS else 1,
    )
    close_collection(document, _LIMIT_OF_CHANGES)
    return document
