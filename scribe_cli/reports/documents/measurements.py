"""The table of what a paleographer measures, for some pages and hands side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...description import sentences, traits
from ...description.hands import DescribedHand
from ...reading.specimens import PicturedPage
from ..document import Document

Column = Mapping[str, Sequence[float]]
"""For each trait, by its name, the usual value and then the lowest and highest of any page."""


def of_a_page(page: PicturedPage) -> Column:
    return {trait.name: [value] * 3 for trait, value in traits.of_a_page(page).items() if not np.isnan(value)}


def of_a_hand(hand: DescribedHand) -> Column:
    samples = traits.of_the_whole_hand(hand).items()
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
    document.text(
        f"{remark} Lengths are in letter heights. {sentences.MEANING_OF_A_LETTER_HEIGHT} "
        f"{'In brackets are the lowest and the highest of any one page:' if has_ranges else ''}".strip()
    )
    document.table([["", *(name for name, _ in columns)], *rows])
