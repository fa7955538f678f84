"""`survey`: the stints in a sequence of pages, as a result."""

import numpy as np

from ..batches.collection import read_collection
from ..batches.workers import Batch
from ..choices import ReadingOptions, Setting
from ..decision.conventions import CHOSEN
from ..decision.distances import DepartureSums, distance
from ..formats.sources import Source
from ..results import Change, Place, Stint, Survey, SurveyedPage
from .stints import FoundStints, LineSpan, find_stints
from .survey_pages import ClassedPage, LinePosition, PageToSurvey, in_own_classes

_LARGEST_MATRIX = 200
"""More pages than this are shown in the matrix of likeness several to a cell."""
_NEAREST = 1 / 4
"""Of the usual distance between neighbours. A page's distance from itself has no log, and is raised to this."""
_DECIMALS = 2
_NO_HAND = 0
"""The hand of an insertion, which is too short to be given to any."""


def _likeness_matrix(pages: list[ClassedPage]) -> np.ndarray:
    """Pages x pages. 0 is as alike as neighbouring pages of one hand usually are, and more is more alike."""
    cells = np.array_split(np.arange(len(pages)), min(_LARGEST_MATRIX, len(pages)))
    sums = DepartureSums.stack(
        [DepartureSums.stack([pages[number].line_sums().total() for number in cell]).total() for cell in cells]
    )
    distances = np.stack([distance(sums[cell], sums) for cell in range(len(cells))])
    usual = CHOSEN.neighbour_distance
    return -np.log(distances.clip(usual * _NEAREST) / usual).astype(float)


def _times_drift(step: float) -> float:
    return round(float(np.exp(step)), _DECIMALS)


def _listed_page(source: Source, page: PageToSurvey, step: float | None) -> SurveyedPage:
    return SurveyedPage(
        path=source.path,
        page=source.page,
        label=source.label,
        image=str(source.file),
        pixels_sha256=page.pixels_sha256,
        lines=page.line_numbers[-1],
        step=None if step is None else _times_drift(step),
        only=source.only,
        layout=str(source.layout) if source.layout else None,
        credit=source.credit,
        passage=source.passage,
    )


def survey_pages(sources: list[Source], reading: ReadingOptions, batch: Batch, setting: Setting) -> Survey:
    collection = read_collection(sources, reading, batch, PageToSurvey.of)
    found, similarity = FoundStints([], [], []), []
    if collection.pages:
        pages = in_own_classes(collection.pages)
        found, similarity = find_stints(pages, setting), _likeness_matrix(pages).round(_DECIMALS).tolist()

    def place(position: LinePosition) -> Place:
        source = collection.sources[position.page]
        return Place(source.path, source.page, collection.pages[position.page].line_numbers[position.line])

    def stint(hand: int, lines: LineSpan) -> Stint:
        return Stint(hand=hand, start=place(lines.first), to=place(lines.last))

    changes = []
    for later in found.stints[1:]:
        top = place(later.lines.first)
        strength = round(later.step.strength, _DECIMALS)
        changes.append(Change(top.path, top.page, top.line, strength=strength, step=_times_drift(later.step.size)))
    return Survey(
        hands=len({found_stint.hand for found_stint in found.stints}),
        stints=[stint(found_stint.hand, found_stint.lines) for found_stint in found.stints],
        changes=changes,
        insertions=[stint(_NO_HAND, lines) for lines in found.insertions],
        errors=collection.failures,
        pages=list(map(_listed_page, collection.sources, collection.pages, found.largest_steps)),
        similarity=similarity,
        writing=reading,
        setting=setting,
        warnings=collection.warnings,
    )
