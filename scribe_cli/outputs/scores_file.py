"""Scores as the rows of `scores.csv`, and back, with all that a verdict needs beyond the probabilities."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..decision.scores import PageStyle, Scores
from ..errors import InputError
from ..formats import checksums
from ..formats.files import replacing
from ..formats.scores_table import BOX, PLACE, PageScoreRows
from ..formats.tables import BOM, csv_row
from ..profiles.profile import Profile
from ..scoring.conditions import CONDITION_NAMES, conditions_from

# Each of these has a column for each hand. `style` and `mirrored` are the page's, and are repeated on all its rows.
_MEASURES = ("misfit", "linemisfit", "linestyle", "stylevote", "style", "mirrored")
_DECIMALS = 7


def _columns_of(measure: str, profile: Profile) -> list[str]:
    hands = profile.scored_hands if measure in ("p", "stylevote") else profile.contents.hands
    return [f"{measure}_{hand}" for hand in hands]


def _header(profile: Profile) -> list[str]:
    return [
        *("path", "page", *PLACE, "letter", "weight"),
        *(column for measure in ("p", *_MEASURES) for column in _columns_of(measure, profile)),
        *CONDITION_NAMES,
        *("copyof", *BOX, "text", "label", "pixels", "image"),
        checksums.COLUMN,
    ]


def _measure_cells(scores: Scores, style: PageStyle, profile: Profile) -> list[list[float | None]]:
    """For each character, its cells under the _MEASURES. What was not measured is left empty."""
    measured = {
        "misfit": scores.misfit,
        "linemisfit": scores.line_misfit,
        "linestyle": scores.line_similarity,
        "stylevote": scores.style_log_odds,
        "style": style.similarity,
        "mirrored": style.mirrored,
    }
    blocks = []
    for measure in _MEASURES:
        values, shape = measured[measure], (len(scores), len(_columns_of(measure, profile)))
        blocks.append(np.broadcast_to(np.nan if values is None else values, shape))
    table = np.hstack(blocks).astype(float).round(_DECIMALS)
    return np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]


def _rows(scores: Scores, profile: Profile, image: Path) -> Iterator[list[object]]:
    assert scores.boxes is not None and scores.style is not None
    measures, conditions = _measure_cells(scores, scores.style, profile), scores.style.conditions.item()
    for row, (place, box) in enumerate(zip(scores.place.tolist(), scores.boxes.tolist(), strict=True)):
        yield [
            *(scores.path, scores.page, *place, scores.letter[row], scores.weight[row].item()),
            *scores.p[row].tolist(),
            *measures[row],
            *conditions,
            *(scores.copy_of, *box, scores.text[row], scores.label, scores.pixels_sha256, str(image)),
        ]


def write_scores(file: Path, profile: Profile, pages: Iterable[tuple[Scores, Path]]) -> None:
    """Write each page's scores, with the file of its image, as they come."""
    with replacing(file) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as table:
        table.write(BOM + csv_row(_header(profile)))
        for scores, image in pages:
            table.writelines(map(checksums.checked_row, _rows(scores, profile, image)))


def scores_for_votes(rows: PageScoreRows) -> Scores:
    """The probabilities of one page of any tool's table, which are all that the votes need."""
    return Scores(
        path=rows.path,
        page=rows.page,
        hands=rows.hands,
        place=rows.place,
        letter=rows.texts("letter"),
        text=rows.texts("text"),
        weight=rows.weight,
        p=rows.p,
        label=rows.texts("label")[0],
    )


def _complete_numbers(rows: PageScoreRows, columns: Iterable[str]) -> np.ndarray | None:
    """Characters x columns, or None if any of those cells is missing."""
    numbers = rows.numbers(list(columns))
    return numbers if numbers is not None and np.isfinite(numbers).all() else None


def _page_style(rows: PageScoreRows, profile: Profile) -> PageStyle | None:
    similarity, mirrored = rows.numbers(_columns_of("style", profile)), rows.numbers(_columns_of("mirrored", profile))
    conditions = _complete_numbers(rows, CONDITION_NAMES)
    if similarity is None or mirrored is None or conditions is None:
        return None
    return PageStyle(
        similarity[0], mirrored[0], conditions_from(**dict(zip(CONDITION_NAMES, conditions[0], strict=True)))
    )


def scores_for_verdict(rows: PageScoreRows, profile: Profile) -> Scores:
    """All that the table holds of one page. The columns that another tool's lacks are streams that are missing."""
    hands = profile.scored_hands
    if set(rows.hands) != set(hands):
        message = f"{rows.file} scores {', '.join(rows.hands)}, but the profile has {', '.join(hands)}."
        raise InputError(message, "bad_table")
    pixels, boxes = rows.texts("pixels")[0], _complete_numbers(rows, BOX)
    return replace(
        scores_for_votes(rows),
        hands=hands,
        p=rows.p[:, [rows.hands.index(hand) for hand in hands]],
        misfit=rows.numbers(_columns_of("misfit", profile)),
        line_misfit=rows.numbers(_columns_of("linemisfit", profile)),
        boxes=None if boxes is None else boxes.astype(int),
        line_similarity=_complete_numbers(rows, _columns_of("linestyle", profile)),
        style_log_odds=_complete_numbers(rows, _columns_of("stylevote", profile)),
        pixels_sha256=pixels,
        style=_page_style(rows, profile),
        copy_of=rows.texts("copyof")[0] or (pixels if profile.reference(pixels) else None),
    )
