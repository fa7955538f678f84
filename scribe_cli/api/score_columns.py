"""Scores as the rows of `scores.csv`, and back, with all that a verdict needs beyond the probabilities."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..decision.scores import PageStyle, Scores
from ..errors import InputError
from ..formats.scores_table import BOX, PLACE, PageRows
from ..profiles.profile import Profile
from ..scoring.style import CONDITIONS

# Each has a column for each hand. `style` and `mirrored` are the page's, and are repeated on each of its rows.
_MEASURES = ("misfit", "linemisfit", "linestyle", "stylevote", "style", "mirrored")
_CONDITIONS = list(CONDITIONS.names or ())


def _names(measure: str, profile: Profile) -> list[str]:
    return [f"{measure}_{name}" for name in (profile.columns if measure == "stylevote" else profile.contents.hands)]


def scores_header(profile: Profile) -> list[str]:
    probabilities = [f"p_{name}" for name in profile.columns]
    further = [name for measure in _MEASURES for name in _names(measure, profile)] + _CONDITIONS
    of_the_page = ["copyof", *BOX, "text", "label", "pixels", "image"]
    return ["path", "page", *PLACE, "letter", "weight", *probabilities, *further, *of_the_page]


def score_rows(s: Scores, profile: Profile, image: str) -> Iterator[list[object]]:
    assert s.boxes is not None and s.style
    measured = s.misfit, s.line_misfit, s.line_style, s.style_votes, s.style.similarity, s.style.mirrored
    blocks = [
        np.broadcast_to(np.nan if values is None else values, (len(s), len(_names(measure, profile))))
        for measure, values in zip(_MEASURES, measured, strict=True)
    ]
    further, conditions = np.hstack(blocks).astype(float).round(7).tolist(), s.style.conditions.item()
    for n, (place, box) in enumerate(zip(s.place.tolist(), s.boxes.tolist(), strict=True)):
        numbers = [s.weight[n].item(), *s.p[n].tolist(), *(None if np.isnan(v) else v for v in further[n]), *conditions]
        yield [s.path, s.page, *place, s.letter[n], *numbers, s.copy_of, *box, s.text[n], s.label, s.pixels, image]


def scores_from(rows: PageRows, profile: Profile | None) -> Scores:
    """Columns that a table lacks, as another tool's does, are streams that are missing."""
    pixels, label = rows.texts("pixels")[0], rows.texts("label")[0]
    letter, text = rows.texts("letter"), rows.texts("text")
    votes = Scores(rows.path, rows.page, rows.hands, rows.place, letter, text, rows.weight, rows.p, label=label)
    if profile is None:
        return votes
    if set(rows.hands) != set(profile.columns):
        raise InputError(
            f"{rows.file} scores {', '.join(rows.hands)}, but the profile has {', '.join(profile.columns)}.",
            "bad_table",
        )

    def filled_in(names: list[str]) -> np.ndarray | None:
        found = rows.numbers(names)
        return found if found is not None and np.isfinite(found).all() else None

    similarity, mirrored = (rows.numbers(_names(measure, profile)) for measure in ("style", "mirrored"))
    conditions, boxes, style = filled_in(_CONDITIONS), filled_in(list(BOX)), None
    if conditions is not None and similarity is not None and mirrored is not None:
        style = PageStyle(similarity[0], mirrored[0], np.array(tuple(conditions[0]), CONDITIONS))
    return replace(
        votes,
        hands=profile.columns,
        p=rows.p[:, [rows.hands.index(name) for name in profile.columns]],
        misfit=rows.numbers(_names("misfit", profile)),
        line_misfit=rows.numbers(_names("linemisfit", profile)),
        boxes=None if boxes is None else boxes.astype(int),
        pixels=pixels,
        line_style=filled_in(_names("linestyle", profile)),
        style_votes=filled_in(_names("stylevote", profile)),
        style=style,
        copy_of=rows.texts("copyof")[0] or (pixels if profile.reference(pixels) else None),
    )
