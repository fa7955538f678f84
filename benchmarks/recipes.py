"""One recipe on one data set: python -m benchmarks.recipes DATASET RECIPE [EPOCHS [PROTOCOL]]"""

import sys
import time

from scribe_cli.evaluation.protocols import splits_of
from scribe_cli.evaluation.summary import evaluate_splits
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import TrainingOptions

from .common import accuracies, isaiah_splits, reference_set, show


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


def main() -> None:
    for data in ("medieval", "ahawp-paragraphs", "ahawp-words"):
        measure(data, "default")
        if data == "ahawp-paragraphs":  # On single words `default` is `texture` already.
            measure(data, "texture")


if __name__ == "__main__":
    measure(*sys.argv[1:])
