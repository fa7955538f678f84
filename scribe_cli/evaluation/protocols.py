"""Protocols: which pages are held out together, and the scoring of them by models that never saw them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..choices import Protocol
from ..decision.calibration import Calibration
from ..decision.scores import Scores
from ..errors import InputError
from ..profiles.enrolment import enrol
from ..profiles.folds import NO_FOLD, assign_folds, split_page
from ..profiles.scorer import Scorer
from ..scoring.letter_model import fit_letter_model
from ..scoring.recipes import Recipe
from ..scoring.training_set import AttributedPage, TrainingOptions

FOLDS = 4


@dataclass(frozen=True, eq=False)
class Split:
    """The pages to learn from, and those to `test` on. The latter are bare: cut from the ink, with no transcription."""

    training: list[AttributedPage]
    test: list[AttributedPage]


@dataclass(frozen=True, eq=False)
class ScoredPage:
    """The held-out page that was `tested`, with what judged it. It has no `scores` if it failed.

    It has a `calibration` only if its split was a whole enrolment.
    """

    tested: AttributedPage
    fold: int
    scores: Scores | None
    scorer: Scorer
    calibration: Calibration | None


@dataclass(frozen=True, eq=False)
class ScoredSplit:
    split: Split
    scorer: Scorer
    pages: list[ScoredPage]


def splits_by_fold(labelled: list[AttributedPage], bare: list[AttributedPage], folds: list[int]) -> list[Split]:
    """A split for each fold. The three lists have one entry for each page."""
    return [
        Split(
            training=[page for page, fold in zip(labelled, folds, strict=True) if fold != held],
            test=[page for page, fold in zip(bare, folds, strict=True) if fold == held],
        )
        for held in sorted(set(folds) - {NO_FOLD})
    ]


def _single_lines(pages: list[AttributedPage]) -> list[AttributedPage]:
    lines = [line for page in pages for line in split_page(page, len(page.page.lines))]
    return [replace(line, group=str(number)) for number, line in enumerate(lines)]


def splits_of(protocol: Protocol, labelled: list[AttributedPage], bare: list[AttributedPage], seed: int) -> list[Split]:
    """`blocks` holds out consecutive groups, `pages` groups at random, and `samples` lines at random."""
    if protocol == "samples":
        labelled, bare = _single_lines(labelled), _single_lines(bare)
    rng = None if protocol == "blocks" else np.random.default_rng(seed)
    splits = splits_by_fold(labelled, bare, assign_folds(labelled, FOLDS, rng))
    if not splits:
        raise InputError("Nothing can be held out: each hand needs pages in at least two groups.", "bad_table")
    return splits


def score_splits(
    recipe: Recipe, splits: list[Split], hands: tuple[str, ...], options: TrainingOptions, with_verdicts: bool
) -> Iterator[ScoredSplit]:
    """With `with_verdicts`, each split is a whole enrolment, with folds of its own inside its training pages."""
    for fold, split in enumerate(splits):
        fold_options = options.begin_step(f"Fold {fold + 1} of {len(splits)}")
        calibration = None
        if with_verdicts:
            fitted = enrol(recipe, split.training, hands, fold_options).fitted()
            scorer, calibration = fitted.scorer, fitted.calibration
        else:
            scorer = Scorer(hands, fit_letter_model(recipe, split.training, len(hands), len(hands), fold_options))
        pages = []
        for reference in split.test:
            try:
                scores = scorer.score([reference.features], options.device, votes_only=not with_verdicts)
            except InputError:
                scores = None
            pages.append(ScoredPage(reference, fold, scores, scorer, calibration))
        yield ScoredSplit(split, scorer, pages)
