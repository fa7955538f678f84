"""Lines, words, characters and letters of the Isaiah scroll against its transcription and letter boxes."""

import csv
from pathlib import Path

import numpy as np

from scribe_cli.descriptors.measures import overlaps
from scribe_cli.formats.transcription import text_lines, tokens
from scribe_cli.scoring.training_set import Specimen

from .common import DATA, material, share, show

MEDIAL = str.maketrans("ךםןףץ", "כמנפצ")


def transcription(specimen: Specimen) -> list[list]:
    file = DATA / "isaiah" / Path(specimen.described.page.path).with_suffix(".txt")
    return [tokens(line) for line in text_lines(file.read_text(encoding="utf-8"))]


def boxes_found(specimens: list[Specimen]) -> tuple[list[bool], list[bool]]:
    pages, matched, named = {s.described.page.path: s.described.page.characters for s in specimens}, [], []
    with (DATA / "isaiah" / "letter-boxes.csv").open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            characters = pages[row["path"]]
            each = overlaps([int(row[key]) for key in ("x1", "y1", "x2", "y2")], np.array([c.box for c in characters]))
            matched.append(each.max() >= 0.5)
            named.append(matched[-1] and (characters[each.argmax()].letter or "").translate(MEDIAL) == row["letter"])
    return matched, named


def main() -> None:
    isaiah, found, written = material("isaiah"), [], []
    for specimen in isaiah.bare:
        page, text = specimen.described.page, transcription(specimen)
        found.append((len(page.lines), sum(len(line.words) for line in page.lines), len(page.characters)))
        written.append((len(text), sum(token.opens_word for line in text for token in line), sum(map(len, text))))
    show("Columns with the line count within 1", share(np.abs(np.subtract(found, written))[:, 0] <= 1))
    for axis, name in ((1, "word"), (2, "character")):
        show(f"Columns with the {name} count within 10%", share(np.abs(np.divide(found, written)[:, axis] - 1) <= 0.1))
    show("Letter boxes matched from the image alone", share(boxes_found(isaiah.bare)[0]))
    show("Letter boxes given the right letter", share(boxes_found(isaiah.labelled)[1]))
    labelled = sum(c.letter is not None for s in isaiah.labelled for c in s.described.page.characters)
    show("Transcribed letters labelled", f"{labelled / sum(row[2] for row in written):.1%}")
