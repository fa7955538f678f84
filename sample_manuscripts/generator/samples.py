"""The sample manuscripts. Run `python -m sample_manuscripts.generator.samples` to draw them anew."""

from dataclasses import replace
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


def write_samples(folder: Path) -> None:
    rng = np.random.default_rng(12)
    hands, rows = scribes(), ["path,scribe"]
    midway = {}
    for index, name in enumerate("AB"):
        hand = hands[name]
        for page in range(1, PAGES + 1):
            hand = hand.varied(rng, DRIFT)
            if page == PAGES // 2:
                midway[name] = hand
            number = index * PAGES + page
            path = f"references/col{number:02}.jpg"
            save(write_column([hand] * LINES, seed=number), folder / path)
            rows.append(f"{path},{name}")
    (folder / "hands.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    a, b = (midway[name].varied(rng, DRIFT) for name in "AB")
    save(write_column([a] * LINES, seed=101), folder / "questioned.jpg")
    save(write_column([hands["C"]] * LINES, seed=102), folder / "unenrolled.jpg")
    save(write_column([a] * 9 + [b] * 9, seed=103), folder / "change-of-hand.jpg")


if __name__ == "__main__":
    write_samples(Path(__file__).parents[1])
