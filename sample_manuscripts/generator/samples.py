"""The sample manuscripts. Run `python -m sample_manuscripts.generator.samples` to draw them anew."""

from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np
from PIL import Image

from .alphabets import HEBREW
from .column import Column, write_column
from .hand import Hand, new_hand

PAGES = 8
LINES = 16
DRIFT = 0.006


def scribes() -> dict[str, Hand]:
    """Two colleagues of one school, A and B, and a stranger, C."""
    rng = np.random.default_rng(11)
    school, stranger = (
        replace(new_hand(rng, HEBREW, True), pen=0.15, nib=0.07, letter_gap=0.1, word_gap=0.6, tremor=0.035)
        for _ in range(2)
    )
    return {"A": school.varied(rng, 0.035), "B": school.varied(rng, 0.035), "C": stranger}


def save(column: Column, path: Path) -> None:
    """Write the image, labelled as generated, with its transcription beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(column.image).save(path, quality=72, comment="Generated handwriting, not a real manuscript")
    path.with_suffix(".txt").write_text("\n".join(column.text) + "\n", encoding="utf-8")


@cache
def careers() -> dict[str, list[Hand]]:
    """Each scribe's hand on page after page, drifting as it goes."""
    rng = np.random.default_rng(12)
    return {
        name: list(accumulate(range(PAGES), lambda hand, _: hand.varied(rng, DRIFT), initial=first))[1:]
        for name, first in scribes().items()
    }


def in_mid_career(name: str) -> Hand:
    return careers()[name][PAGES // 2]


def write_samples(folder: Path) -> None:
    rows = ["path,scribe"]
    for number, (name, hand) in enumerate(((who, each) for who in "AB" for each in careers()[who]), 1):
        path = f"references/col{number:02}.jpg"
        save(write_column([hand] * LINES, seed=number), folder / path)
        rows.append(f"{path},{name}")
    (folder / "hands.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    a, b, c = map(in_mid_career, "ABC")
    save(write_column([a] * LINES, seed=101), folder / "questioned.jpg")
    save(write_column([c] * LINES, seed=102), folder / "unenrolled.jpg")
    save(write_column([a] * 9 + [b] * 9, seed=103), folder / "change-of-hand.jpg")


if __name__ == "__main__":
    write_samples(Path(__file__).parents[1])
