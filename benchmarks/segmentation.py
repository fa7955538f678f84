"""Lines, words, characters and letters of the Isaiah scroll against its transcription and letter boxes."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scribe_cli.descriptors.measures import intersection_over_union
from scribe_cli.formats.transcription import text_lines, tokens
from scribe_cli.scoring.training_set import AttributedPage

from .common import DATA, reference_set, share, show

MEDIAL = str.maketrans("ךםןףץ", "כמנפצ")
"""Takes each final form of a Hebrew letter to its medial form."""

_LEAST_OVERLAP = 0.5  # between a published letter box and a character's, for the two to match


class _BoxMatches(NamedTuple):
    """For each published letter box: whether a character matches it, and whether that has the right letter too."""

    matched: list[bool]
    named: list[bool]


def transcription(reference: AttributedPage) -> list[list]:
    """The tokens of each line of a column's transcription."""
    file = DATA / "isaiah" / Path(reference.page.path).with_suffix(".txt")
    return [tokens(line) for line in text_lines(file.read_text(encoding="utf-8"))]


def _match_boxes(references: list[AttributedPage]) -> _BoxMatches:
    pages = {reference.page.path: reference.page for reference in references}
    matches = _BoxMatches(matched=[], named=[])
    with (DATA / "isaiah" / "letter-boxes.csv").open(encoding="utf-8") as stream:
        for row in csv.DictReader(stream):
            characters = pages[row["path"]].characters
            box = [int(row[side]) for side in ("x1", "y1", "x2", "y2")]
            overlap = intersection_over_union(box, np.array([character.box for character in characters]))
            is_matched = overlap.max() >= _LEAST_OVERLAP
            letter = characters[overlap.argmax()].letter or ""
            matches.matched.append(is_matched)
            matches.named.append(is_matched and letter.translate(MEDIAL) == row["letter"])
    return matches


def main() -> None:
    isaiah = reference_set("isaiah")
    pages = [reference.page for reference in isaiah.bare]
    texts = [transcription(reference) for reference in isaiah.bare]

    line_errors = np.subtract([len(page.lines) for page in pages], [len(text) for text in texts])
    show("Columns with the line count within 1", share(np.abs(line_errors) <= 1))

    words_found = [sum(len(line.words) for line in page.lines) for page in pages]
    words_written = [sum(token.opens_word for line in text for token in line) for text in texts]
    show("Columns with the word count within 10%", share(np.abs(np.divide(words_found, words_written) - 1) <= 0.1))

    letters_written = [sum(map(len, text)) for text in texts]
    character_ratios = np.divide([len(page.characters) for page in pages], letters_written)
    show("Columns with the character count within 10%", share(np.abs(character_ratios - 1) <= 0.1))

    show("Letter boxes matched from the image alone", share(_match_boxes(isaiah.bare).matched))
    show("Letter boxes given the right letter", share(_match_boxes(isaiah.labelled).named))
    labelled = sum(
        character.letter is not None for reference in isaiah.labelled for character in reference.page.characters
    )
    show("Transcribed letters labelled", f"{labelled / sum(letters_written):.1%}")
