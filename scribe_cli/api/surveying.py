"""`survey`: the hands in a run of pages, with no labels."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..choices import Writing
from ..decision.stints import Spot, divide, similarity
from ..formats.files import write_text
from ..formats.sources import PathLike, Source, expand
from ..formats.tables import BOM, csv_row
from ..profiles.leaves import Surveyed, leaves_of
from ..reading.pages import read_page
from ..reports.spreadsheet import stints_as_hands
from ..results import Change, Failure, Place, Stint, Survey, SurveyedPage, record
from ..scoring.features import describe
from .outputs import as_list, protect
from .references import input_files
from .workers import each_page, split_options

_LARGEST_MATRIX = 200


def _survey_page(writing: Writing, source: Source) -> Surveyed:
    return Surveyed.of(describe(read_page(source, writing, transcribed=False)))


def _times(step: float) -> float:
    return round(float(np.exp(step)), 2)


def _listed(source: Source, page: Surveyed, step: float | None) -> SurveyedPage:
    return SurveyedPage(
        source.path, source.page, source.label, str(source.file), page.digest, page.numbers[-1],
        None if step is None else _times(step), source.only, str(source.layout) if source.layout else None,
    )  # fmt: skip


def survey(
    pages: PathLike | Iterable[PathLike],
    *,
    stints: PathLike | None = None,
    outputs: tuple[PathLike | None, ...] = (),
    **options: Any,
) -> Survey:
    """In this order of pages, how many hands, and where do they change?

    `stints` is a file to save them in, as references to enrol. `outputs` are as for `evaluate`.
    """
    writing, batch = split_options(options)
    named = as_list(pages)
    sources = list(batch.share(expand(named)))
    protect([*named, *input_files(sources)], stints, *outputs)
    found = list(each_page(partial(_survey_page, writing), sources, batch, "Reading"))
    errors = [each for each in found if isinstance(each, Failure)]
    read = [(source, each) for source, each in zip(sources, found, strict=True) if not isinstance(each, Failure)]
    if not read:
        return Survey(
            hands=0, stints=[], changes=[], insertions=[], errors=errors, pages=[], similarity=[], writing=writing
        )
    leaves = leaves_of([each for _, each in read])
    division = divide(leaves)

    def place(spot: Spot) -> Place:
        source, each = read[spot[0]]
        return Place(source.path, source.page, each.numbers[spot[1]])

    stints_found = [Stint(turn.hand, place(turn.first), place(turn.last)) for turn in division.turns]
    result = Survey(
        hands=len({turn.hand for turn in division.turns}),
        stints=stints_found,
        changes=[
            Change(stint.start.path, stint.start.page, stint.start.line, round(turn.strength, 2), _times(turn.step))
            for stint, turn in zip(stints_found[1:], division.turns[1:], strict=True)
        ],
        insertions=[Stint(0, place(first), place(last)) for first, last in division.insertions],
        errors=errors,
        pages=[_listed(*each, step) for each, step in zip(read, division.curve, strict=True)],
        similarity=similarity(leaves, _LARGEST_MATRIX).round(2).tolist(),
        writing=writing,
    )
    if stints:
        write_text(Path(stints), BOM + "".join(map(csv_row, stints_as_hands(record(result)))))
    return result
