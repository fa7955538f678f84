"""Held-out scores, pooled over folds, as the figures that `evaluate` reports."""

from typing import get_args

import numpy as np

from ..choices import Setting
from ..decision.claims import runs_of, weigh
from ..decision.scores import Scores
from ..decision.voting import log_shares, margins, vote_runs, vote_words, winners
from ..errors import InputError
from ..profiles.enrolment import controls_of
from ..profiles.profile import tempered
from ..results import Control, Evaluation, LetterScore, TestedPage
from ..scoring.recipes import Recipe
from ..scoring.training_set import Run, Specimen, Unit
from . import metrics
from .protocols import Split, Tested, run_splits, uncalibrated

LEVELS = dict(zip(get_args(Unit), ("character", "word", "sentence", "page"), strict=True))


def _tokens(scores: Scores | None, level: str, recipe: Recipe, hands: int) -> np.ndarray:
    if scores is None:
        return np.zeros((1, hands))
    if level == "character":
        return scores.p
    if level == "word":
        return vote_words(scores, scores.runs(2)).by(recipe.vote)
    return vote_runs(scores, scores.runs(1) if level == "sentence" else None).by(recipe.vote)


def _ranked(page: Tested, level: str, recipe: Recipe, hands: int) -> np.ndarray:
    """Lines, or the page, as `identify` ranks them: by the votes and, where it has a say, the line style."""
    scores = page.scores
    if scores is None or page.profile is None or scores.style_votes is None:
        return _tokens(scores, level, recipe, hands)
    runs = runs_of(scores, recipe.vote, hands, scores.runs(1) if level == "sentence" else None)[0]
    assert runs.style_votes is not None
    return tempered(log_shares(runs.shares) + page.profile.variant().judge.style_weight * runs.style_votes, 1)


def _letter_accuracy(pages: list[tuple[Scores, int]]) -> dict[str, tuple[int, float]]:
    letter = np.concatenate([scores.letter for scores, _ in pages])
    right = np.concatenate([winners(scores.p)[:, hand] for scores, hand in pages])
    hand = np.concatenate([np.full(len(scores), hand) for scores, hand in pages])
    found = {}
    for name in sorted(set(letter.tolist()) - {None}):
        which = letter == name
        found[name] = int(which.sum()), float(np.mean([right[which & (hand == h)].mean() for h in set(hand[which])]))
    return found


def evaluate_splits(
    recipe: Recipe,
    found: list[Split],
    hands: tuple[str, ...],
    run: Run,
    *,
    protocol: str,
    calibrated: bool,
    by_letter: bool = False,
    failed: list[int] | None = None,
    everyone: list[Specimen] | None = None,
    setting: Setting = "unknown",
) -> tuple[Evaluation, list[Tested]]:
    """`failed` are the hands of pages that could not be read, each of which counts as an error."""
    tested: list[Tested] = []
    controls: list[Control] = []
    fitted, epochs = [], []
    for model, split, pages in run_splits(recipe, found, hands, run, calibrated):
        tested += pages
        if "epochs" in model.classifier:
            epochs.append(int(model.classifier["epochs"]))
        if by_letter:
            fitted += [(uncalibrated(model, s.described, hands, run.device), s.hand) for s in split.training]
        controls = controls or controls_of(model, everyone or split.training, hands)
    if not any(page.scores for page in tested):
        raise InputError("No held-out page could be scored.", "no_writing")
    scores = [page.scores for page in tested] + [None] * len(failed or [])
    truth = np.array([page.specimen.hand for page in tested] + (failed or []))
    runs = np.array([page.fold for page in tested] + [len(found)] * len(failed or [])) * len(hands) + truth

    levels, names = {}, list(LEVELS.values())
    for name in names[names.index(LEVELS[recipe.unit]) :]:
        tokens = [_tokens(each, name, recipe, len(hands)) for each in scores]
        sizes = list(map(len, tokens))
        levels[name] = metrics.level(np.concatenate(tokens), np.repeat(truth, sizes), np.repeat(runs, sizes))
        if name in ("sentence", "page") and calibrated and recipe.line_style:
            by_votes = levels[name].balanced_accuracy
            tokens[: len(tested)] = [_ranked(page, name, recipe, len(hands)) for page in tested]
            levels[name] = metrics.level(np.concatenate(tokens), np.repeat(truth, sizes), np.repeat(runs, sizes))
            levels[name].by_votes = by_votes
    whole = np.concatenate(tokens)
    named = winners(whole)
    confusion = np.eye(len(hands), dtype=int)[truth].T @ named
    place = np.where(whole.any(1), metrics.ranks(whole, truth), len(hands) + 1)
    accepted, rejected = metrics.det_curve(*metrics.claims(margins(whole), truth))
    some = np.unique(
        np.r_[np.flatnonzero(np.diff(rejected)), np.flatnonzero(np.diff(rejected)) + 1, 0, len(accepted) - 1]
    )

    verdicts = None
    if calibrated:
        ratios = np.zeros(whole.shape)
        for row, page in zip(ratios, tested, strict=False):
            if page.scores and page.profile:
                row[:] = weigh(page.profile.variant().judge, page.scores, recipe.vote, setting=setting).ratio[0]
        verdicts = metrics.verdicts(ratios, truth, runs)
    letters = None
    if by_letter:
        training = _letter_accuracy(fitted)
        held = _letter_accuracy([(page.scores, page.specimen.hand) for page in tested if page.scores])
        letters = [
            LetterScore(name, count, *(round(v, 4) for v in (training[name][1], score, training[name][1] - score)))
            for name, (count, score) in held.items()
            if name in training
        ]
    listed = [
        TestedPage(
            page.specimen.described.page.path,
            page.specimen.described.page.number,
            hands[page.specimen.hand],
            hands[won.argmax()] if won.any() else None,
            round(float(row[page.specimen.hand]), 4) if page.scores else None,
        )
        for page, row, won in zip(tested, whole, named, strict=False)
    ]
    evaluation = Evaluation(
        protocol=protocol,
        recipe=recipe.name,
        vote=recipe.vote,
        hands=list(hands),
        folds=len(found),
        seeds=1,
        epochs=epochs,
        levels=levels,
        verdicts=verdicts,
        confusion=confusion.tolist(),
        cmc=[round(float((place <= rank).mean()), 4) for rank in range(1, len(hands) + 1)],
        det=[(round(float(accepted[n]), 4), round(float(rejected[n]), 4)) for n in some[:: 1 + len(some) // 400]],
        letters=letters,
        placebo=controls,
        pages=listed,
        errors=[],
        notes=[],
    )
    return evaluation, tested
