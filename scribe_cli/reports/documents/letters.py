"""The sections of a report that show the letters themselves."""

from typing import NamedTuple

import numpy as np

from ...arrays import rows_by_class
from ...descriptors.measures import MEASURES
from ...profiles.gallery import TYPICAL_SPECIMENS, typical_first
from ...results import SentenceScore, Verification, WordScore, present
from ..document import Cell, Document
from ..exhibit import Exhibit
from ..pictures import difference, row_of

_NO_LEAN = 0.02
"""A letter whose mean probability is this near to even points neither way."""
_MOST_WORDS = 16
_MOST_CHARACTERS = 9

# The heights of pictures, in points.
_STRIP_HEIGHT = 19
_DIFFERENCE_HEIGHT = 25
_CHARACTER_HEIGHT = 18


class _LetterOnPage(NamedTuple):
    """The scored `characters` of one class. Their `lean` is their mean probability, less the even one."""

    letter_class: int
    characters: np.ndarray
    lean: float

    def points(self) -> str:
        if abs(self.lean) < _NO_LEAN:
            return "neither"
        return "for" if self.lean > 0 else "AGAINST"


def _most_telling_first(exhibit: Exhibit, even: float) -> list[_LetterOnPage]:
    """A letter tells the more, the further it leans, the commoner and the more reliable it is. Worn ink comes last."""
    on_page = []
    for letter_class, characters in rows_by_class(exhibit.letter_classes):
        if len(scored := characters[~np.isnan(exhibit.p[characters])]):
            on_page.append(_LetterOnPage(letter_class, scored, float(exhibit.p[scored].mean()) - even))

    def order(letter: _LetterOnPage) -> tuple[bool, float]:
        weight = abs(letter.lean) * np.sqrt(len(letter.characters)) * exhibit.reliability[letter.letter_class]
        return not exhibit.class_names[letter.letter_class], -weight

    return sorted(on_page, key=order)


def _strip_cell(document: Document, mean: np.ndarray, specimens: np.ndarray, count: int) -> Cell:
    """The mean picture and the first few specimens, above the number of characters seen."""
    if not count:
        return "none"
    shown = [*specimens[:TYPICAL_SPECIMENS]]
    shown += [np.zeros_like(mean)] * (TYPICAL_SPECIMENS - len(shown))
    return document.picture(row_of([mean, *shown]), _STRIP_HEIGHT, f"{count:,}")


def _letter_row(document: Document, exhibit: Exhibit, letter: _LetterOnPage, even: float) -> list[Cell]:
    gallery, letter_class = exhibit.gallery, letter.letter_class
    hands = list(exhibit.hands[: len(exhibit.shown_names)])
    means, counts = gallery.means[hands, letter_class], gallery.counts[hands, letter_class]
    row: list[Cell] = [exhibit.class_names[letter_class].replace("#", "shape ") or "worn"]
    for mean, specimens, count in zip(means, gallery.specimens[hands, letter_class], counts, strict=True):
        row.append(_strip_cell(document, mean, specimens, count))
    pictures = exhibit.canvases[letter.characters]
    typical = pictures[typical_first(pictures.astype(float))]
    row.append(_strip_cell(document, pictures.mean(0).astype(np.uint8), typical, len(pictures)))
    if exhibit.shows_rival:
        row.append(document.picture(difference(*means), _DIFFERENCE_HEIGHT) if counts.all() else "")
    return [*row, f"{letter.lean + even:.2f}", letter.points(), f"{exhibit.reliability[letter_class]:.2f}"]


def add_letter_table(document: Document, exhibit: Exhibit, even: float) -> None:
    """Each letter of the page beside the same letter in the hand in question and in its rival."""
    own, rival = exhibit.names
    on_page = _most_telling_first(exhibit, even)
    heading = ["Letter", own, "This page", "Mean p", "Points", "Reliability"]
    key_to_difference = ""
    if exhibit.shows_rival:
        heading = ["Letter", own, rival, "This page", "Differ", "Mean p", "Points", "Reliability"]
        key_to_difference = f"“Differ” is dark blue where {own} puts more ink and light orange where {rival} does. "
    against = sum(letter.points() == "AGAINST" for letter in on_page)
    document.heading("Letter by letter")
    document.text(
        f"Of {len(on_page)} letter classes, {against} point away from {own}. The most telling come first. "
        "Each strip is the mean form, then three typical specimens, above the number seen. "
        f"{key_to_difference}“Mean p” is the average probability of {own} on this page, where {even:.2f} is even. "
        "“Reliability” is how well this letter alone named held-out references, from 0 (chance) to 1 (always):"
    )
    document.table([heading, *(_letter_row(document, exhibit, letter, even) for letter in on_page)])


def _typical_sentence(result: Verification) -> SentenceScore:
    """Of the sentences that are not short, the one whose soft vote is nearest to the page's."""
    usual_length = np.median([len(sentence.words) for sentence in result.sentences])
    full = [sentence for sentence in result.sentences if len(sentence.words) >= usual_length]
    return min(full, key=lambda sentence: abs(sentence.soft - result.soft))


def _word_row(document: Document, exhibit: Exhibit, word: WordScore, width: int) -> list[Cell]:
    cells: list[Cell] = []
    for character in word.characters[:width]:
        number, p = exhibit.character_in.get(present(character.box)), f"{character.p:.2f}"
        cells.append(
            p if number is None else document.picture(row_of([exhibit.canvases[number]]), _CHARACTER_HEIGHT, p)
        )
    cells += [""] * (width - len(cells))
    return [f"{word.line}:{word.word}", word.text or "", *cells, f"{word.soft:.2f}", f"{word.majority:.2f}"]


def add_typical_sentence(document: Document, result: Verification, exhibit: Exhibit) -> None:
    """One sentence, character by character, to show how the votes are made."""
    sentence = _typical_sentence(result)
    words = sentence.words[:_MOST_WORDS]
    longest = max(len(word.characters) for word in words)
    width = min(_MOST_CHARACTERS, longest)
    is_cut = len(words) < len(sentence.words) or longest > width
    document.text(
        f"{'The chosen passage' if len(result.sentences) == 1 else 'A typical sentence'}, "
        "with its characters in the order of reading. "
        f"Under each is the probability that {result.claim} wrote it. "
        "The soft vote averages these over a word, then over the words. "
        "The majority vote counts the characters that a word's claim wins, then the words that it wins"
        + (". Only the start of a long word or sentence is pictured:" if is_cut else ":")
    )
    document.table(
        [
            ["Word", "Text", *map(str, range(1, width + 1)), "Soft", "Majority"],
            *(_word_row(document, exhibit, word, width) for word in words),
            ["Sentence", *[""] * (width + 1), f"{sentence.soft:.2f}", f"{sentence.majority:.2f}"],
        ]
    )


def add_measurements(document: Document, columns: list[tuple[str, np.ndarray]]) -> None:
    """Each column is a name, and MEASURES x quartiles."""

    def cell(quartiles: np.ndarray, digits: int) -> str:
        low, middle, high = quartiles
        return "" if np.isnan(middle) else f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"

    rows = [["", *(name for name, _ in columns)]]
    for row, (key, name) in enumerate(MEASURES.items()):
        rows.append([name, *(cell(quartiles[row], digits=1 if key == "slant" else 2) for _, quartiles in columns)])
    document.heading("Measurements")
    document.text(
        "The median over lines, with the range of the middle half. "
        "Lengths are in letter heights. They describe the writing, and are not part of the verdict:"
    )
    document.table(rows)
