"""Protocols: which pages are held out together, and the scoring of them by models that never saw them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..choices import Protocol
from ..decision.scores import Scores
from ..errors import InputError
from ..profiles.enrolment import enrol
from ..profiles.folds import assign, divide
from ..profiles.profile import Profile, scored_rows, tabulate
from ..scoring.features import Described
from ..scoring.model import Model, fit_model
from ..scoring.recipes import Recipe
from ..scoring.training_set import Run, Specimen

FOLDS = 4


@dataclass(frozen=True, eq=False)
class Split:
    """Test specimens are bare: cut from the ink alone, with no transcription."""

    training: list[Specimen]
    test: list[Specimen]


@dataclass(frozen=True, eq=False)
class Tested:
    """A held-out page. It has no `scores` if it failed, and a `profile` only if verdicts were calibrated."""

    specimen: Specimen
    fold: int
    scores: Scores | None
    profile: Profile | None


def by_folds(labelled: list[Specimen], bare: list[Specimen], folds: list[int]) -> list[Split]:
    return [
        Split(
            [s for s, f in zip(labelled, folds, strict=True) if f != fold],
            [s for s, f in zip(bare, folds, strict=True) if f == fold],
        )
        for fold in sorted(set(folds) - {-1})
    ]


def splits(protocol: Protocol, labelled: list[Specimen], bare: list[Specimen], seed: int) -> list[Split]:
    """`blocks` holds out runs of groups, `pages` groups at random, and `samples` lines at random."""
    rng = None if protocol == "blocks" else np.random.default_rng(seed)
    if protocol == "samples":

        def lines(pages: list[Specimen]) -> list[Specimen]:
            pieces = [piece for page in pages for piece in divide(page, len(page.described.page.lines))]
            return [replace(piece, group=str(number)) for number, piece in enumerate(pieces)]

        labelled, bare = lines(labelled), lines(bare)
    found = by_folds(labelled, bare, assign(labelled, FOLDS, rng))
    if not found:
        raise InputError("Nothing can be held out: each hand needs pages in at least two groups.", "bad_table")
    return found


def uncalibrated(model: Model, described: Described, hands: tuple[str, ...], device: str) -> Scores:
    scores = tabulate(described.page, model.read(described, device), hands)
    return scores.take(scored_rows(model.recipe, scores.letter))


def run_splits(
    recipe: Recipe, found: list[Split], hands: tuple[str, ...], run: Run, calibrated: bool
) -> Iterator[tuple[Model, Split, list[Tested]]]:
    """With `calibrated`, each split is a whole enrolment, with folds of its own inside its training pages."""
    for fold, split in enumerate(found):
        step = f"Fold {fold + 1} of {len(found)}"
        run.say(step)
        inner = replace(run, say=lambda text, step=step: run.say(f"{step}: {text}"))  # type: ignore[misc]
        profile = enrol(recipe, split.training, hands, inner, gallery=False) if calibrated else None
        model = profile.variant().model if profile else fit_model(recipe, split.training, len(hands), len(hands), inner)
        tested = []
        for specimen in split.test:
            try:
                # Under `samples` other lines of a test page are references, and that is the point of it.
                page = specimen.described.unknown()
                scores = profile.score([page], run.device) if profile else uncalibrated(model, page, hands, run.device)
            except InputError:
                scores = None
            tested.append(Tested(specimen, fold, scores if scores is not None and len(scores) else None, profile))
        yield model, split, tested
