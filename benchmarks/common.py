"""The data, and the Isaiah protocol."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from models.training.corpus import SETS, seen_hands
from scribe_cli.batches.workers import Batch
from scribe_cli.choices import ReadingOptions
from scribe_cli.evaluation.protocols import Split, splits_by_fold
from scribe_cli.formats.manifest import read_hands
from scribe_cli.profiles.references import ReferenceSet, read_references
from scribe_cli.results import Evaluation
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import AttributedPage

DATA = Path(os.environ.get("SCRIBE_DATA", Path(__file__).parents[2] / "shared" / "data"))
_LAST_COLUMNS = [7, 15, 22, 27, 33, 40, 46, 54]  # of the runs that are held out, one of A's with one of B's


def reference_set(name: str, recipe: str = "default", unseen: bool = True) -> ReferenceSet:
    """Recipes with no features of their own share the default's reading."""
    return _reference_set(name, recipe if load_recipe(recipe).features else "default", unseen)


@cache
def _reference_set(name: str, recipe: str, unseen: bool) -> ReferenceSet:
    """A data set. Only Isaiah's references keep their sidecars, and `unseen` drops hands that shipped models saw."""
    references = read_hands(DATA / name / "hands.csv")
    if name in SETS and unseen:
        seen = seen_hands(DATA, name)
        references = [reference for reference in references if reference.scribe not in seen]
    return read_references(
        references, load_recipe(recipe), ReadingOptions(sidecars=name == "isaiah"), Batch(), bare_too=True
    )


def column(reference: AttributedPage) -> int:
    return int(Path(reference.page.path).stem[-2:])


def isaiah_fold(path: str) -> int:
    return int(np.searchsorted(_LAST_COLUMNS, int(Path(path).stem[-2:]))) % 4


def isaiah_splits(recipe: str = "default", transcribed: bool = True) -> list[Split]:
    isaiah = reference_set("isaiah", recipe)
    folds = [isaiah_fold(reference.page.path) for reference in isaiah.bare]
    return splits_by_fold(isaiah.labelled if transcribed else isaiah.bare, isaiah.bare, folds)


def accuracies(evaluation: Evaluation) -> str:
    return "  ".join(f"{name} {v.balanced_accuracy:.3f} ({v.correct}/{v.n})" for name, v in evaluation.levels.items())


def share(hits: object) -> str:
    flags = np.asarray(hits, bool)
    return f"{flags.sum()}/{flags.size} ({flags.mean():.1%})"


def show(name: str, figure: object) -> None:
    print(f"{name}: {figure}", flush=True)
