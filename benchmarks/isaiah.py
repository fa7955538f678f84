"""The Isaiah protocol, the reading of letters, and the checks against shortcuts."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from scribe_cli.choices import ReadingOptions
from scribe_cli.decision.voting import vote_passages
from scribe_cli.evaluation.protocols import ScoredPage
from scribe_cli.evaluation.summary import evaluate_splits
from scribe_cli.formats.sources import Source
from scribe_cli.reading.pages import read_page
from scribe_cli.scoring.features import extract_features
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import TrainingOptions

from .common import DATA, accuracies, isaiah_splits, show
from .segmentation import MEDIAL, transcription


def protocol(recipe: str, transcribed: bool = True, with_verdicts: bool = False) -> list[ScoredPage]:
    found = isaiah_splits(recipe, transcribed)
    result, tested = evaluate_splits(
        load_recipe(recipe), found, ("A", "B"), TrainingOptions(), protocol="isaiah", with_verdicts=with_verdicts
    )
    wrong = [page.path for page in result.pages if page.guess != page.scribe]
    show(f"Isaiah, {recipe}, {'with' if transcribed else 'no'} transcriptions", f"{accuracies(result)}; wrong: {wrong}")
    if v := result.verdicts:
        rates = {"true support": v.true_support, "false support": v.false_support, "false rejection": v.false_rejection}
        show(
            "  claims", ", ".join(f"{name} {rate.count}/{rate.of}" for name, rate in rates.items()) + f", Cllr {v.cllr}"
        )
    return tested


def edit_distance(a: str, b: str) -> int:
    row, other = np.arange(len(b) + 1), np.array(list(b))
    for letter in a:
        row = np.r_[row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (other != letter))]
        row = np.minimum.accumulate(row - np.arange(len(row))) + np.arange(len(row))
    return int(row[-1])


def reading(tested: list[ScoredPage]) -> None:
    errors = []
    for page in tested:
        truth = "".join(token.sign for line in transcription(page.tested) for token in line).translate(MEDIAL)
        errors.append((edit_distance("".join(filter(None, page.scores.letter)).translate(MEDIAL), truth), len(truth)))
    rates = np.divide(*np.transpose(errors))
    show(
        "Character error rate",
        f"{np.divide(*np.sum(errors, 0)):.1%} overall, {np.median(rates):.1%} in the median column",
    )


def altered(page: ScoredPage, change: object) -> float:
    """The soft vote for A after `change` has been applied to the image."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "altered.bmp"
        change(Image.open(DATA / "isaiah" / page.tested.page.path)).save(file)
        features = extract_features(read_page(Source("", file), ReadingOptions()))
    return float(vote_passages(page.scorer.score([features])).soft[0, 0])


def rescaled(factor: float) -> object:
    return lambda image: image.resize([round(side * factor) for side in image.size], Image.Resampling.LANCZOS)


def shortcuts(tested: list[ScoredPage]) -> None:
    changes = {
        "tinted": lambda image: Image.fromarray((np.asarray(image) * (0.75, 0.9, 1.0)).astype(np.uint8)),
        "through a red filter": lambda image: image.getchannel("R"),
        "lightened (gamma 0.8)": lambda image: image.point(lambda value: 255 * (value / 255) ** 0.8),
        "scaled by 0.75": rescaled(0.75),
        "scaled by 2": rescaled(2),
    }
    for name, change in changes.items():
        moves = np.abs([altered(page, change) - vote_passages(page.scores).soft[0, 0] for page in tested])
        show(
            f"Soft vote of {len(tested)} columns {name}",
            f"moves by {moves.mean():.3f} on average, {moves.max():.3f} at most; past 0.03 in {(moves >= 0.03).sum()}",
        )


def main() -> None:
    tested = protocol("default", with_verdicts=True)
    reading(tested)
    shortcuts(tested)
    protocol("default", transcribed=False)
    protocol("hinge-svm")
    protocol("edge-svm")
