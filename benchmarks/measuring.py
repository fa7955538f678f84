"""The pages that give published figures on hands, and the arithmetic of those figures.

The parts that use this module call only the commands' own functions, so they can measure any release.
"""

import csv
import os
from pathlib import Path

import numpy as np
from sklearn.isotonic import IsotonicRegression

from models.training.corpus import Listed, corpus_pages, rows
from scribe_cli.evaluation.metrics import cllr

from .common import DATA

CORPUS = Path(os.environ.get("SCRIBE_CORPUS", DATA.parent / "unpacked-corpus"))
ISAIAH_RUNS = [7, 15, 22, 27, 33, 40, 46, 54]  # the last columns of the runs that are held out, A's then B's


def measured(name: str) -> list[Listed]:
    """A set of the corpus, or of the data, less every hand that a shipped model saw."""
    if (CORPUS / name).is_dir():
        return corpus_pages(CORPUS, name, "measure")
    if name in ("medieval", "ahawp-paragraphs"):
        return [Listed(name, row["path"], row["scribe"], row["scribe"]) for row in rows(DATA, name, seen=False)]
    with (DATA / name / "hands.csv").open(encoding="utf-8") as stream:
        return [Listed(name, str(DATA / name / row["path"]), row["scribe"], name) for row in csv.DictReader(stream)]


def isaiah_folds() -> list[tuple[list[Listed], list[Listed]]]:
    """The references and the held-out columns of each of the Isaiah protocol's four folds."""
    pages = measured("isaiah")
    folds = np.searchsorted(ISAIAH_RUNS, [int(Path(page.path).stem[-2:]) for page in pages]) % 4
    placed = list(zip(pages, folds, strict=True))
    return [([p for p, f in placed if f != fold], [p for p, f in placed if f == fold]) for fold in range(4)]


def as_hands(pages: list[Listed], file: Path) -> Path:
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("path", "scribe"), *((page.path, page.hand) for page in pages)])
    return file


def least_cllr(same: np.ndarray, different: np.ndarray) -> float:
    """The Cllr that these log10 ratios would have after the best recalibration that keeps their order."""
    truth = np.r_[np.ones(len(same)), np.zeros(len(different))]
    weights = np.where(truth, 1 / len(same), 1 / len(different))
    p = IsotonicRegression().fit_transform(np.r_[same, different], truth, sample_weight=weights).clip(1e-12, 1 - 1e-12)
    ratios = np.log10(p / (1 - p))
    return cllr(ratios[: len(same)], ratios[len(same) :])
