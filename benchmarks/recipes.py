"""One recipe on one data set: python -m benchmarks.recipes DATASET RECIPE [EPOCHS [PROTOCOL]]

With `time RECIPE` instead, how long it takes to score a column.
"""

import sys
import time

from scribe_cli.batches.workers import Batch
from scribe_cli.choices import ReadingOptions
from scribe_cli.evaluation.protocols import splits_of
from scribe_cli.evaluation.summary import evaluate_splits
from scribe_cli.formats.manifest import read_hands
from scribe_cli.profiles.folds import split_page
from scribe_cli.profiles.references import read_references
from scribe_cli.profiles.scorer import Scorer
from scribe_cli.scoring.features import extract_features
from scribe_cli.scoring.letter_model import fit_letter_model
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import TrainingOptions

from .common import DATA, accuracies, isaiah_splits, reference_set, show


def measure(data: str, name: str, epochs: str = "", protocol: str = "blocks") -> None:
    """Networks learn from the references alone, so get every writer; others, those the encoder never saw."""
    recipe = load_recipe(name, int(epochs) if epochs else None)
    pages = reference_set(data, name, unseen=not recipe.is_network or data == "isaiah")
    found = isaiah_splits(name) if data == "isaiah" else splits_of(protocol, pages.labelled, pages.bare, 0)  # type: ignore[arg-type]
    started = time.perf_counter()
    failed = [hand for _, hand in pages.failed]
    result = evaluate_splits(
        recipe,
        found,
        pages.hands,
        TrainingOptions(),
        protocol=protocol,
        with_verdicts=name == "default",
        unread_hands=failed,
    ).result
    seconds = (time.perf_counter() - started) / len(found)
    figures = (
        f"{accuracies(result)}; top-5 {result.levels['page'].top5:.3f}; epochs {result.epochs}; {seconds:.0f} s a fold"
    )
    show(f"{data} ({len(pages.hands)} hands, {protocol}), {name}", figures)


def scoring_time(name: str) -> None:
    """Layer 0 on one Isaiah column, on the CPU. A network takes as long however little it was taught."""
    recipe = load_recipe(name)
    recipe = load_recipe(name, 1) if recipe.is_network else recipe
    references = read_hands(DATA / "isaiah" / "hands.csv")
    pages = read_references(
        [references[n] for n in (10, 30, 19, 20)], recipe, ReadingOptions(), Batch(1), bare_too=True
    )
    model = fit_letter_model(
        recipe, [split_page(reference, 8)[0] for reference in pages.labelled[:2]], 2, 2, TrainingOptions()
    )
    for reference in split_page(pages.bare[2], 8)[0], pages.bare[3]:  # the first warms up
        started = time.perf_counter()
        Scorer(pages.hands, model).score([extract_features(reference.page, recipe.features)], votes_only=True)
    show(f"{name}, layer 0 of one column on the CPU", f"{time.perf_counter() - started:.2f} s")


def main() -> None:
    for data in ("medieval", "ahawp-paragraphs", "ahawp-words"):
        measure(data, "default")
        if data == "ahawp-paragraphs":  # On single words `default` is `texture` already.
            measure(data, "texture")


if __name__ == "__main__":
    scoring_time(sys.argv[2]) if sys.argv[1] == "time" else measure(*sys.argv[1:])
