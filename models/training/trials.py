"""The table of trials on which the evidence model is fitted.

Every style in it comes from a model that never saw that hand. No damping sees Arabic, generated Hebrew or the
turned books, which stand for unfamiliar scripts. The one writer who is known in many documents is left out too.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scribe_cli.collections.pairs import pair_trials
from scribe_cli.collections.signatures import ComparablePage, Signature, WritingSums
from scribe_cli.scoring.conditions import CONDITIONS
from scribe_cli.scoring.damping import Damping
from scribe_cli.scoring.style import LineStyle, StyleModel, conditions_of, style_model

from .letter_style import fit_letter_damping, letters_of
from .letters import MISFITS_FILE, passage
from .pages import AS_FOUND
from .style import OTHER_SCRIPTS, PERSONAL_SETS, STROKES_FILE, TURNS, TrainingPhotograph, fit_foreign, fit_model

LEFT_OUT_WHOLE = ("autographs", *OTHER_SCRIPTS, *TURNS)
_STRANGERS = 14  # for each photograph of each page, and as many of its own hand at the most

TRIAL = np.dtype(
    [
        ("style", float),
        ("letter_style", float),
        ("shapes", float),
        ("misfit", float),
        ("mirrored", bool),  # whether it was taken for a mirror image, which none is
        ("too_short", bool),
        ("questioned", CONDITIONS),
        ("reference", CONDITIONS),
        ("same_hand", bool),
        ("same_document", bool),
        ("set", "U20"),
        ("hand", "U80"),
        ("page", int),
        ("camera", "U10"),
        ("reference_camera", "U10"),
        ("whole_pages", bool),
    ]
)
"""One row. `set`, `hand`, `page` and `camera` are the questioned side's."""


@dataclass(frozen=True, eq=False)
class _Photograph:
    about: TrainingPhotograph
    comparable: ComparablePage
    models: tuple[StyleModel, Damping]


def _photographs(folder: Path) -> dict[int, list[_Photograph]]:
    """By the fold whose model described them. What is left out whole is in every fold."""
    pages: list[TrainingPhotograph] = pickle.loads((folder / STROKES_FILE).read_bytes())
    letters = letters_of(pages, folder)
    folds = defaultdict(list)
    for fold in range(3):
        held = [page for page in pages if page.fold == fold or page.listed.set in LEFT_OUT_WHOLE]
        seen = [page for page in pages if page.fold != fold and page.listed.set != "autographs"]
        model = fit_model(seen, style_model().codebook)
        models = model, fit_letter_damping(seen, letters)
        # Whether a script is foreign is judged by a classifier that was shown only the others.
        without = {
            name: replace(model, foreign=fit_foreign([page for page in seen if page.listed.set != name]))
            for name in (*OTHER_SCRIPTS, *TURNS)
        }
        for page in held:
            strokes = page.strokes
            conditions = conditions_of(strokes, page.letter_height, page.joined, without.get(page.listed.set, model))
            style = LineStyle.of(strokes, conditions)
            folds[fold].append(_Photograph(page, replace(letters[page.number, page.camera], line_style=style), models))
    return folds


def _row(
    questioned: TrainingPhotograph, reference: TrainingPhotograph, one: Signature, other: Signature, whole: bool
) -> tuple:
    trial = pair_trials(one, other)
    only_lines_turned = questioned.listed.set in TURNS
    letter_style, shapes = (np.nan if only_lines_turned else trial.streams[name] for name in ("letter_style", "shapes"))
    return (
        trial.streams["style"], letter_style, shapes, np.nan, trial.mirrored, trial.too_short,
        one.conditions, other.conditions, questioned.hand == reference.hand,
        questioned.listed.document == reference.listed.document or questioned.hand == "candide" == reference.hand,
        questioned.listed.set, questioned.hand, questioned.number, questioned.camera, reference.camera, whole,
    )  # fmt: skip


def _kin(name: str) -> str:
    """Strangers are drawn from writing of the same kind."""
    return {"medieval": "books"}.get(name, "personal" if name in PERSONAL_SETS else name)


def _pair_rows(fold: int, photographs: list[_Photograph]) -> Iterator[tuple]:
    rng, models = np.random.default_rng(fold), photographs[0].models
    whole = [each.comparable.sums().signature(*models) for each in photographs]
    hand, name, camera = (
        np.array(column)
        for column in zip(*((p.about.hand, p.about.listed.set, p.about.camera) for p in photographs), strict=True)
    )
    number, kin = np.array([each.about.number for each in photographs]), np.array(list(map(_kin, name)))
    sound = camera == AS_FOUND
    for n, each in enumerate(photographs):
        if each.about.fold != fold and name[n] != "autographs":
            continue
        lines = passage(each.comparable.line_count, rng)
        part = each.comparable.sums(*lines).signature(*models)
        # Most references are sound, but some are poor, and then often through the same camera.
        odds = np.where(sound, 1, np.where(camera == camera[n], 0.8, 0.1)) * np.where(name == name[n], 3, 1)
        for candidates in ((hand == hand[n]) & (number != number[n]), (hand != hand[n]) & (kin == kin[n])):
            if candidates.any():
                chances = odds * candidates / (odds @ candidates)
                for turn, k in enumerate(rng.choice(len(hand), min(_STRANGERS, candidates.sum()), False, chances)):
                    yield _row(each.about, photographs[k].about, whole[n], whole[k], True)
                    if turn < 3 and part.characters < whole[n].characters:
                        yield _row(each.about, photographs[k].about, part, whole[k], False)


def _hand_rows(folder: Path, folds: dict[int, list[_Photograph]]) -> Iterator[tuple]:
    """The trials against enrolled hands, which have a misfit. A stranger of another fold has no style there."""
    by_fold = {
        fold: {(p.about.number, p.about.camera): p for p in each if p.about.listed.set not in TURNS}
        for fold, each in folds.items()
    }
    anywhere = {key: photograph for each in by_fold.values() for key, photograph in each.items()}
    pooled: dict[tuple[int, ...], Signature] = {}
    for trial in pickle.loads((folder / MISFITS_FILE).read_bytes()):
        reference = anywhere[trial.references[0], AS_FOUND].about
        held, key = by_fold[reference.fold], (trial.number, trial.camera)
        models, questioned = held[reference.number, AS_FOUND].models, held.get(key) or anywhere[key]
        if trial.references not in pooled:
            samples = [held[number, AS_FOUND].comparable.sums() for number in trial.references]
            pooled[trial.references] = WritingSums.pooled(samples).signature(*models)
        one, whole = (
            questioned.comparable.sums(*trial.lines).signature(*models),
            trial.lines == (0, questioned.comparable.line_count),
        )
        style, _, shapes, _, *rest = _row(questioned.about, reference, one, pooled[trial.references], whole)
        yield style if key in held else np.nan, np.nan, shapes, trial.misfit, *rest


def trial_table(folder: Path) -> np.ndarray:
    file = folder / "trials.npy"
    if not file.exists():
        folds = _photographs(folder)
        rows = [row for fold, each in folds.items() for row in _pair_rows(fold, each)] + list(_hand_rows(folder, folds))
        np.save(file, np.array(rows, TRIAL))
    return np.load(file)
