"""The table of what a paleographer measures, for some pages and hands side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...arrays import spread_out
from ...description import sentences, traits
from ...description.hands import DescribedHand
from ...reading.specimens import PicturedPage
from ..document import Document

MOST_PAGES = 10
NOT_THE_VERDICT = "These are for your own argument. The verdict rests on finer comparisons, and does not use them."

Column = Mapping[str, Sequence[float]]
"""For each trait, by its name, the usual value and then the lowest and highest of any page."""


def of_a_page(page: PicturedPage) -> Column:
    return {trait.name: [value] * 3 for trait, value in traits.of_a_page(page).items() if not np.isnan(value)}


def of_a_hand(hand: DescribedHand) -> Column:
    """From an even spread of its pages, since all of them would take longer than the rest of a report."""
    pages = [hand.pages[number] for group in spread_out(hand.groups, MOST_PAGES) for number in group]
    samples = traits.of_the_whole_hand(replace(hand, pages=pages)).items()
    return {trait.name: [s.usual, s.values.min(), s.values.max()] for trait, s in samples if len(s.values)}


def _cell(trait: traits.Trait, column: Column) -> str:
    if trait.name not in column:
        return "not shown"
    usual, lowest, highest = (sentences.figure(value, trait.unit) for value in column[trait.name])
    return usual if lowest == highest else f"{usual} ({lowest} to {highest})"


def add_measurements(document: Document, columns: list[tuple[str, Column]], remark: str = "") -> None:
    rows = [
        [f"{trait.name.capitalize()}: {meaning}", *(_cell(trait, column) for _, column in columns)]
        for trait, meaning in sentences.MEANINGS.items()
    ]
    has_ranges = any(" to " in cell for row in rows for cell in row[1:])
    document.heading("Measurements")
    ranges = ", with the lowest and the highest of any one page in brackets" if has_ranges else ""
    document.text(f"{remark} {sentences.MEANING_OF_A_LETTER_HEIGHT} Lengths are in letter heights{ranges}:".strip())
    document.table([["", *(name for name, _ in columns)], *rows])
