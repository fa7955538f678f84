"""`describe`: its measures on generated hands that are known, and its differences where there should be none."""

import csv
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import scribe_cli
from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import Hand, new_hand
from scribe_cli.results import Description

from .common import DATA, share, show
from .measuring import as_hands, measured

GENERATED_HANDS = 12
BOOKS = 8
FEWEST_PAGES = 6


def _written(hand: Hand, seed: int, folder: Path) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
    """What `describe` measures of two pages by a hand and of its letters, and the letters' true proportions."""
    boxes = defaultdict(list)
    (folder := folder / str(seed) / "hand").mkdir(parents=True)
    for page in range(2):
        column = write_column([hand] * 12, 100 * seed + page, letter_height=26, length=900)
        Image.fromarray(column.image).save(folder / f"{page}.png")
        (folder / f"{page}.txt").write_text("\n".join(column.text), encoding="utf-8")
        for letter in column.letters:
            x1, y1, x2, y2 = letter.box
            boxes[letter.letter].append((x2 - x1) / (y2 - y1))
    (portrait,) = scribe_cli.describe(folder.parent).portraits
    proportions = {each.letter: each.measurements[0].value for each in portrait.letters if each.measurements}
    truth = {letter: float(np.median(boxes[letter])) for letter in proportions}
    return {each.trait: each.value for each in portrait.measurements}, proportions, truth


def _generated(folder: Path) -> None:
    errors = defaultdict(list)
    for seed in range(GENERATED_HANDS):
        rng = np.random.default_rng(500 + seed)
        hand = replace(
            new_hand(rng, HEBREW, True), pen=0.11, nib=0.11, nib_angle=rng.uniform(0, np.pi), letter_gap=0.12
        )
        traits, proportions, truth = _written(hand, seed, folder)
        errors["pen angle, degrees"].append(
            (traits.get("pen angle", np.nan) + np.degrees(hand.nib_angle) + 90) % 180 - 90
        )
        errors["slant, degrees"].append(traits["slant"] - np.degrees(np.arctan(hand.slant)))
        errors["a letter's width over height, per cent"] += [100 * (proportions[x] / truth[x] - 1) for x in truth]
    for name, values in errors.items():
        sizes = np.abs(values)
        figures = f"median {np.nanmedian(sizes):.1f}, nine in ten within {np.nanquantile(sizes, 0.9):.1f}"
        show(f"error in {name}", f"{figures}; not measured {share(np.isnan(sizes))}")


def _found(result: Description) -> str:
    letters = {each.letter for each in result.differences if each.letter}
    return f"{len(result.differences)} differences, in {len(letters)} letters, of {result.traits_tried} traits"


def _alternate_pages(pages: list, file: Path) -> Description:
    return scribe_cli.describe(as_hands([replace(p, hand=("odd", "even")[n % 2]) for n, p in enumerate(pages)], file))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _generated(folder)
        by_book = defaultdict(list)
        for page in measured("books"):
            by_book[page.hand].append(page)
        books = [pages for pages in by_book.values() if len(pages) >= FEWEST_PAGES][:BOOKS]
        found = [len(_alternate_pages(pages, folder / "hands.csv").differences) for pages in books]
        show("describe, alternate pages of one book", f"differences in each: {found}")

        for one, other in (("M1", "M2"), ("M1", "M3"), ("M1", "M4"), ("M2", "M3"), ("M2", "M4"), ("M3", "M4")):
            show(
                f"describe, Eutyches {one} and {other}",
                _found(scribe_cli.describe(DATA / "eutyches/hands.csv", [one, other])),
            )
        show("describe, Isaiah A and B", _found(scribe_cli.describe(DATA / "isaiah/hands.csv")))
        with (DATA / "isaiah/hands.csv").open(encoding="utf-8") as stream:
            own = [row["path"] for row in csv.DictReader(stream) if row["scribe"] == "A"]
        rows = (f"{DATA / 'isaiah' / path},{'odd' if int(Path(path).stem[-2:]) % 2 else 'even'}\n" for path in own)
        (folder / "a.csv").write_text("path,scribe\n" + "".join(rows), encoding="utf-8")
        show("describe, odd and even columns of Isaiah's A", _found(scribe_cli.describe(folder / "a.csv")))
