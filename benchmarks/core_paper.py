"""The experiment of Tobing and Bours (2025): columns 27 and 54 held out, every line of them scored."""

import numpy as np

from scribe_cli.decision.voting import vote_passages, winners
from scribe_cli.evaluation.protocols import splits_by_fold
from scribe_cli.evaluation.summary import evaluate_splits
from scribe_cli.profiles.folds import NO_FOLD
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import TrainingOptions

from .common import column, isaiah_splits, reference_set, show

_FINAL_FORMS = "ךםןףץ"


def _held_out_columns(name: str) -> None:
    isaiah = reference_set("isaiah", name)
    folds = [0 if column(reference) in (27, 54) else NO_FOLD for reference in isaiah.bare]
    splits = splits_by_fold(isaiah.labelled, isaiah.bare, folds)
    found = evaluate_splits(
        load_recipe(name), splits, isaiah.hands, TrainingOptions(), protocol="paper", with_verdicts=False
    )
    for page in found.pages:
        hand, whole = page.tested.hand, vote_passages(page.scores)
        lines = vote_passages(page.scores, page.scores.line_starts())
        votes = [
            f"{vote} {whole.by(vote)[0, hand]:.3f}, lines {winners(lines.by(vote))[:, hand].sum()}/{len(lines.words)}"
            for vote in ("soft", "majority")
        ]
        show(f"{name}, column {column(page.tested)}", "; ".join(votes))


def _letters(name: str) -> None:
    found = evaluate_splits(
        load_recipe(name),
        isaiah_splits(name),
        ("A", "B"),
        TrainingOptions(),
        protocol="isaiah",
        with_verdicts=False,
        by_letter=True,
    )
    letters = [score for score in found.result.letters if score.letter not in _FINAL_FORMS]
    letters.sort(key=lambda score: -score.held_out)
    means = np.mean([(score.training, score.held_out, score.gap) for score in letters], axis=0)
    show(f"{name}, mean of {len(letters)} letters", "training {:.3f}, held out {:.3f}, gap {:.3f}".format(*means))
    show("  from most to least telling", " ".join(f"{score.letter} {score.held_out:.2f}" for score in letters))


def main() -> None:
    for name in ("edge-svm", "hinge-svm", "default"):
        _held_out_columns(name)
        _letters(name)
