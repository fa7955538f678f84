"""Recipes as they ship, each enrolled and then tried on the same pages: python -m benchmarks.side_by_side SET RECIPE...

The sets are `isaiah`, with two hands and many pages, and `ahawp`, with many hands and two short paragraphs each.
"""

import csv
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

import scribe_cli
from models.training.corpus import rows
from scribe_cli.results import Identification

from .common import DATA, isaiah_fold, share, show

Rows = list[dict[str, str]]
_LEVELS = {
    "characters": ("path", "line", "word", "character"),
    "words": ("path", "line", "word"),
    "lines": ("path", "line"),
    "pages": ("path",),
}


def _isaiah() -> tuple[Rows, Rows]:
    """Half of the runs of the Isaiah protocol as references, and the other half as the test."""
    with (DATA / "isaiah" / "hands.csv").open(encoding="utf-8") as stream:
        listed = [row | {"path": str(DATA / "isaiah" / row["path"])} for row in csv.DictReader(stream)]
    is_test = [isaiah_fold(row["path"]) % 2 == 1 for row in listed]
    return _divided(listed, is_test)


def _ahawp() -> tuple[Rows, Rows]:
    """The writers that no shipped model saw. The second paragraph is the test."""
    listed = rows(DATA, "ahawp-paragraphs", seen=False)
    return _divided(listed, [row["passage"] == "paragraph_2" for row in listed])


def _divided(listed: Rows, is_test: list[bool]) -> tuple[Rows, Rows]:
    references = [row for row, tested in zip(listed, is_test, strict=True) if not tested]
    return references, [row for row, tested in zip(listed, is_test, strict=True) if tested]


def _right_by_level(scores_file: Path, scribe_of: dict[str, str]) -> dict[str, list[bool]]:
    """Whether the hand with the highest mean probability is the right one, for each character, word, line and page."""
    with scores_file.open(encoding="utf-8-sig") as stream:
        characters = list(csv.DictReader(stream))
    hands = [column.removeprefix("p_") for column in characters[0] if column.startswith("p_")]
    right = {}
    for level, keys in _LEVELS.items():
        sums: dict[tuple[str, ...], np.ndarray] = defaultdict(lambda: np.zeros(len(hands)))
        for row in characters:
            sums[tuple(row[key] for key in keys)] += [float(row[f"p_{hand}"]) for hand in hands]
        right[level] = [hands[total.argmax()] == scribe_of[path] for (path, *_), total in sums.items()]
    return right


def _outcome(answer: object, scribe_of: dict[str, str]) -> str:
    if not isinstance(answer, Identification):
        return "not read"
    if answer.status != "identified":
        return answer.status
    return "identified rightly" if answer.best == scribe_of[answer.path] else "identified wrongly"


def measure(data: str, recipe: str) -> None:
    references, tests = {"isaiah": _isaiah, "ahawp": _ahawp}[data]()
    scribe_of = {row["path"]: row["scribe"] for row in tests}
    with tempfile.TemporaryDirectory() as scratch:
        hands, profile, crops, scores = (
            Path(scratch, name) for name in ("hands.csv", "hands.scribe", "crops", "p.csv")
        )
        with hands.open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([("path", "scribe"), *((row["path"], row["scribe"]) for row in references)])
        started = time.perf_counter()
        scribe_cli.enroll(hands, profile, recipe=recipe, sidecars=data == "isaiah", jobs=1)
        show(f"{data}, {recipe}, enrolment", f"{time.perf_counter() - started:.0f} s")
        scribe_cli.crop(list(scribe_of), crops, sidecars=False, jobs=1)
        scribe_cli.score(crops, profile, scores)
        for level, right in _right_by_level(scores, scribe_of).items():
            show(f"{data}, {recipe}, {level}", share(right))
        answers = scribe_cli.identify(list(scribe_of), profile, setting="same", sidecars=False, jobs=1)
    show(f"{data}, {recipe}, verdicts", dict(Counter(_outcome(answer, scribe_of) for answer in answers)))


if __name__ == "__main__":
    for name in sys.argv[2:]:
        measure(sys.argv[1], name)
