"""Held-out scores, pooled over the folds, as the figures that `evaluate` reports."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix

from ..arrays import at_most
from ..choices import Setting, Vote
from ..decision.claims import passages_of, weigh_claims
from ..decision.scores import WHOLE, Scores
from ..decision.voting import leads, log_votes, vote_passages, vote_words, winners
from ..errors import InputError
from ..numerics import softmax
from ..profiles.controls import controls_of
from ..results import Control, Evaluation, LetterScore, Level, TestedPage
from ..scoring.recipes import Recipe
from ..scoring.training_set import AttributedPage, TrainingOptions
from ..scoring.units import Unit
from . import metrics
from .protocols import ScoredPage, Split, score_splits

LevelName = Literal["character", "word", "sentence", "page"]
_LEVELS_OF_UNIT: dict[Unit, tuple[LevelName, ...]] = {
    "character": ("character", "word", "sentence", "page"),
    "word": ("word", "sentence", "page"),
    "line": ("sentence", "page"),
    "page": ("page",),
}
"""A recipe is measured from its own unit upwards. Below that it has nothing to say."""

_MOST_CURVE_POINTS = 400
_DECIMALS = 4


class _OwnScores(NamedTuple):
    scores: Scores
    true_hand: int


def _passage_starts(scores: Scores, level: LevelName) -> np.ndarray:
    return scores.line_starts() if level == "sentence" else WHOLE


def _votes(scores: Scores, level: LevelName, vote: Vote) -> np.ndarray:
    """Rows x hands, with a row for each character, word or line of a page, or one for the page."""
    if level == "character":
        return scores.p
    if level == "word":
        return vote_words(scores, scores.word_starts()).by(vote)
    return vote_passages(scores, _passage_starts(scores, level)).by(vote)


def _votes_with_style(page: ScoredPage, scores: Scores, level: LevelName, vote: Vote) -> np.ndarray:
    """The lines, or the page, as `identify` ranks them: by the votes and the line style together."""
    if page.calibration is None or scores.style_log_odds is None:
        return _votes(scores, level, vote)
    passages = passages_of(scores, vote, len(page.calibration.hands), _passage_starts(scores, level))
    return softmax(passages.log_odds(page.calibration.style_weight))


@dataclass(frozen=True, eq=False)
class _Pool:
    """The held-out pages of all the folds. After those `scored` come any that could not be read, which are errors.

    `true_hand` and `block` have a number for each of both.
    """

    scored: list[ScoredPage]
    true_hand: np.ndarray
    block: np.ndarray
    hand_count: int
    vote: Vote

    def votes_by_page(self, level: LevelName, with_style: bool) -> list[np.ndarray]:
        """A page with no scores is one row of zeros."""
        by_page = [np.zeros((1, self.hand_count))] * len(self.true_hand)
        for number, page in enumerate(self.scored):
            if page.scores and with_style:
                by_page[number] = _votes_with_style(page, page.scores, level, self.vote)
            elif page.scores:
                by_page[number] = _votes(page.scores, level, self.vote)
        return by_page

    def level(self, level: LevelName, with_style: bool) -> Level:
        by_page = self.votes_by_page(level, with_style)
        sizes = [len(votes) for votes in by_page]
        return metrics.level(np.concatenate(by_page), np.repeat(self.true_hand, sizes), np.repeat(self.block, sizes))

    def log10_lr(self, setting: Setting) -> np.ndarray:
        """Pages x hands. A page with no scores has a ratio of 1 for every hand."""
        ratios = np.zeros((len(self.true_hand), self.hand_count))
        for number, page in enumerate(self.scored):
            if page.scores and page.calibration:
                (ratios[number],) = weigh_claims(page.calibration, page.scores, self.vote, setting).log10_lr
        return ratios


def _pooled(scored: list[ScoredPage], unread_hands: Sequence[int], hand_count: int, vote: Vote) -> _Pool:
    true_hand = np.array([page.tested.hand for page in scored] + list(unread_hands))
    after_last_fold = max(page.fold for page in scored) + 1
    fold = np.array([page.fold for page in scored] + [after_last_fold] * len(unread_hands))
    return _Pool(scored, true_hand, block=fold * hand_count + true_hand, hand_count=hand_count, vote=vote)


def _levels(pool: _Pool, unit: Unit, with_style: bool) -> dict[str, Level]:
    levels: dict[str, Level] = {}
    for name in _LEVELS_OF_UNIT[unit]:
        levels[name] = by_votes = pool.level(name, with_style=False)
        if with_style and name in ("sentence", "page"):
            levels[name] = pool.level(name, with_style=True)
            levels[name].by_votes = by_votes.balanced_accuracy
    return levels


def _accuracy_by_letter(pages: list[_OwnScores]) -> dict[str, tuple[int, float]]:
    """For each letter, the number of its characters and their balanced accuracy."""
    letters = np.concatenate([page.scores.letter for page in pages])
    right = np.concatenate([winners(page.scores.p)[:, page.true_hand] for page in pages])
    true_hand = np.repeat([page.true_hand for page in pages], [len(page.scores) for page in pages])
    accuracies = {}
    for letter in sorted(set(letters.tolist()) - {None}):
        rows = letters == letter
        recalls = [right[rows & (true_hand == hand)].mean() for hand in set(true_hand[rows])]
        accuracies[letter] = int(rows.sum()), float(np.mean(recalls))
    return accuracies


def _letter_scores(training: list[_OwnScores], scored: list[ScoredPage]) -> list[LetterScore]:
    in_training = _accuracy_by_letter(training)
    held_out = _accuracy_by_letter([_OwnScores(page.scores, page.tested.hand) for page in scored if page.scores])
    letter_scores = []
    for letter, (count, accuracy) in held_out.items():
        if letter in in_training:
            _, training_accuracy = in_training[letter]
            letter_scores.append(
                LetterScore(
                    letter=letter,
                    count=count,
                    training=round(training_accuracy, _DECIMALS),
                    held_out=round(accuracy, _DECIMALS),
                    gap=round(training_accuracy - accuracy, _DECIMALS),
                )
            )
    return letter_scores


def _cumulative_match(votes: np.ndarray, true_hand: np.ndarray) -> list[float]:
    """For each rank, the share of pages whose true hand came at it or better. A page that failed has no rank."""
    hand_count = votes.shape[1]
    ranks = np.where(votes.any(1), metrics.ranks(votes, true_hand), hand_count + 1)
    return [round(float((ranks <= rank).mean()), _DECIMALS) for rank in range(1, hand_count + 1)]


def _error_curve(votes: np.ndarray, true_hand: np.ndarray) -> list[tuple[float, float]]:
    """The corners of the curve of false acceptance against false rejection."""
    accepted, refused = metrics.error_rates(*metrics.true_and_false_claims(leads(log_votes(votes)), true_hand))
    before_steps = np.flatnonzero(np.diff(refused))
    corners = np.unique(np.r_[0, before_steps, before_steps + 1, len(accepted) - 1])
    return [
        (round(float(accepted[corner]), _DECIMALS), round(float(refused[corner]), _DECIMALS))
        for corner in corners[at_most(_MOST_CURVE_POINTS, len(corners))]
    ]


def _tested_pages(scored: list[ScoredPage], votes: np.ndarray, hands: tuple[str, ...]) -> list[TestedPage]:
    return [
        TestedPage(
            path=page.tested.page.path,
            page=page.tested.page.number,
            scribe=hands[page.tested.hand],
            guess=None if guess == metrics.NOBODY else hands[guess],
            score=round(float(page_votes[page.tested.hand]), _DECIMALS) if page.scores else None,
        )
        for page, page_votes, guess in zip(scored, votes, metrics.guesses(votes), strict=False)
    ]


class Evaluated(NamedTuple):
    """The figures, and the held-out pages behind them."""

    result: Evaluation
    pages: list[ScoredPage]


def evaluate_splits(
    recipe: Recipe,
    splits: list[Split],
    hands: tuple[str, ...],
    options: TrainingOptions,
    *,
    protocol: str,
    with_verdicts: bool,
    by_letter: bool = False,
    unread_hands: Sequence[int] = (),
    all_references: list[AttributedPage] | None = None,
    setting: Setting = "unknown",
) -> Evaluated:
    """Fit and test each split, and pool what was found.

    `unread_hands` has the hand of each page that could not be read, which counts as an error. The placebo control is
    run on `all_references`, or else on a split's training pages.
    """
    recipe = recipe.suited_to([page for split in splits for page in split.training])
    scored: list[ScoredPage] = []
    controls: list[Control] = []
    epochs, training_scores = [], []
    for fold in score_splits(recipe, splits, hands, options, with_verdicts):
        model = fold.scorer.letter_model
        scored += fold.pages
        controls = controls or controls_of(model, all_references or fold.split.training, hands)
        if "epochs" in model.classifier:
            epochs.append(int(model.classifier["epochs"]))
        if by_letter:
            for reference in fold.split.training:
                with suppress(InputError):  # It holds only letters that the recipe leaves out.
                    scores = fold.scorer.score([reference.features], options.device, votes_only=True)
                    training_scores.append(_OwnScores(scores, reference.hand))
    if not any(page.scores for page in scored):
        raise InputError("No held-out page could be scored.", "no_writing")

    pool = _pooled(scored, unread_hands, len(hands), recipe.vote)
    with_style = with_verdicts and recipe.line_style
    page_votes = np.concatenate(pool.votes_by_page("page", with_style))
    result = Evaluation(
        protocol=protocol,
        recipe=recipe.name,
        vote=recipe.vote,
        hands=list(hands),
        folds=len(splits),
        seeds=1,
        epochs=epochs,
        levels=_levels(pool, recipe.unit, with_style),
        verdicts=metrics.verdicts(pool.log10_lr(setting), pool.true_hand, pool.block) if with_verdicts else None,
        confusion=confusion_matrix(pool.true_hand, metrics.guesses(page_votes), labels=range(len(hands))).tolist(),
        cmc=_cumulative_match(page_votes, pool.true_hand),
        det=_error_curve(page_votes, pool.true_hand),
        letters=_letter_scores(training_scores, scored) if by_letter else None,
        placebo=controls,
        pages=_tested_pages(scored, page_votes, hands),
        errors=[],
        notes=[],
    )
    return Evaluated(result, scored)
