"""`survey`: the hands in a run of pages, with no labels."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..choices import ReadingOptions, Setting
from ..decision.stints import Spot, divide, similarity
from ..formats.checksums import checked_table
from ..formats.files import write_text
from ..formats.paths import PathLike
from ..formats.sources import Source, expand
from ..formats.tables import BOM
from ..profiles.leaves import Surveyed, leaves_of
from ..reading.pages import named_cautions, read_page
from ..reports.spreadsheet import HANDS_COLUMNS, stints_as_hands
from ..results import Change, Failure, Place, Stint, Survey, SurveyedPage, record
from ..scoring.bearings import Bearing
from ..scoring.features import describe
from .accord import each_page_in_accord
from .outputs import as_list, claimed, input_files, protect
from .own_files import is_results
from .workers import Batch, check_setting, split_options

_LARGEST_MATRIX = 200


def _survey_page(reading: ReadingOptions, source: Source) -> tuple[tuple[Surveyed, list[str]], Bearing]:
    described = describe(read_page(source, reading, transcribed=False))
    return (Surveyed.of(described), named_cautions(described.page)), Bearing.of(described)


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
    setting: Setting = "unknown",
    force: bool = False,
    **options: Any,
) -> Survey:
    """In this order of pages, how many hands, and where do they change?

    `stints` is a file to save them in, as references to enrol. `outputs` are as for `evaluate`.
    """
    reading, batch = split_options(options)
    check_setting(setting)
    named = as_list(pages)
    sources = list(batch.share(expand(named)))
    protect([*named, *input_files(sources)], stints, *outputs)
    with claimed(stints, is_results, force):
        result = _survey(sources, reading, batch, setting)
        if stints and result.hands:
            write_text(Path(stints), BOM + "".join(checked_table(HANDS_COLUMNS, stints_as_hands(record(result)))))
    return result


def _survey(sources: list[Source], reading: ReadingOptions, batch: Batch, setting: Setting) -> Survey:
    found = each_page_in_accord(partial(_survey_page, reading), sources, batch, "Reading")
    errors = [each for each in found if isinstance(each, Failure)]
    read = [(source, each[0]) for source, each in zip(sources, found, strict=True) if isinstance(each, tuple)]
    if not read:
        return Survey(
            hands=0, stints=[], changes=[], insertions=[], errors=errors, pages=[], similarity=[], writing=reading
        )
    leaves = leaves_of([each for _, each in read])
    division = divide(leaves, setting)

    def place(spot: Spot) -> Place:
        source, each = read[spot[0]]
        return Place(source.path, source.page, each.numbers[spot[1]])

    stints_found = [Stint(turn.hand, place(turn.first), place(turn.last)) for turn in division.turns]
    return Survey(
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
        writing=reading,
        warnings=[warning for each in found if isinstance(each, tuple) for warning in each[1]],
    )
