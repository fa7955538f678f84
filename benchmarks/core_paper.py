"""The experiment of Tobing and Bours (2025): columns 27 and 54 held out, every line of them scored."""

import numpy as np

from scribe_cli.decision.voting import vote_runs, winners
from scribe_cli.evaluation.protocols import by_folds
from scribe_cli.evaluation.summary import evaluate_splits
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import Run

from .common import column, isaiah_splits, material, show


def main() -> None:
    for name in ("edge-svm", "hinge-svm", "default"):
        recipe, isaiah = load_recipe(name), material("isaiah", name)
        held = by_folds(isaiah.labelled, isaiah.bare, [0 if column(s) in (27, 54) else -1 for s in isaiah.bare])
        for page in evaluate_splits(recipe, held, isaiah.hands, Run(), protocol="paper", calibrated=False)[1]:
            hand, whole, lines = page.specimen.hand, vote_runs(page.scores), vote_runs(page.scores, page.scores.runs(1))
            votes = [
                (
                    f"{vote} {whole.by(vote)[0, hand]:.3f}, lines "
                    f"{winners(lines.by(vote))[:, hand].sum()}/{len(lines.words)}"
                )
                for vote in ("soft", "majority")
            ]
            show(f"{name}, column {column(page.specimen)}", "; ".join(votes))
        letters = evaluate_splits(
            recipe, isaiah_splits(name), isaiah.hands, Run(), protocol="isaiah", calibrated=False, by_letter=True
        )[0].letters
        letters = sorted((each for each in letters if each.letter not in "ךםןףץ"), key=lambda each: -each.held_out)
        means = [np.mean([getattr(each, key) for each in letters]) for key in ("training", "held_out", "gap")]
        show(f"{name}, mean of {len(letters)} letters", "training {:.3f}, held out {:.3f}, gap {:.3f}".format(*means))
        show("  from most to least telling", " ".join(f"{each.letter} {each.held_out:.2f}" for each in letters))
