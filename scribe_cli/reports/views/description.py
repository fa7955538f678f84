"""The result of `describe`."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from ...formats.letter_names import spoken_name
from ...results import Description, Failure
from .. import terminal, wording
from .base import CollectionView, Row

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

_MOST_SIGNS = 12


def conclusion(result: Description) -> str:
    if len(result.hands) != 2 or not result.traits_tried:
        each = [f"{hand.hand}, from {wording.count(hand.pages, 'page')}" for hand in result.portraits]
        return f"The {'hand' if len(each) == 1 else 'hands'} of {'; '.join(each)}."
    both, found = " and ".join(result.hands), len(result.differences)
    if not found:
        return (
            f"None of {result.traits_tried} measurements parts {both} by more than the pages of one hand vary. "
            "That does not show them to be one hand."
        )
    return f"{both} differ in {wording.count(found, 'way')}, beyond what varies between the pages of either."


def forms_table(result: Description) -> list[list[str]]:
    rows = []
    for letter, forms in groupby(result.forms, lambda form: form.letter):
        for form in forms:
            cells = (f"{share:.0%} ({count:,})" for share, count in zip(form.shares, form.counts, strict=True))
            rows.append([f"{spoken_name(letter)}, form {form.form}", *cells])
    return [["Variant form", *result.hands], *rows]


def signs_table(result: Description, most: int | None = None) -> list[list[str]]:
    rows = [
        [
            f"{sign.sign} {sign.name}".strip(),
            sign.kind,
            *(f"{rate:.1f} ({count:,})" for rate, count in zip(sign.per_100_words, sign.counts, strict=True)),
        ]
        for sign in result.signs[:most]
    ]
    return [["Sign", "Kind", *result.hands], *rows]


class DescriptionView(CollectionView[Description]):
    result_type = Description
    columns = ("hand", "letter", "trait", "unit", "value", "lowest", "highest", "pages", "count", "difference")

    def text(self, result: Description) -> list[str]:
        from ...description.sentences import MEANING_OF_A_LETTER_HEIGHT

        lines = terminal.wrapped([conclusion(result)])
        if result.differences:
            lines += ["", *terminal.bulleted(difference.sentence for difference in result.differences)]
        for portrait in result.portraits:
            lines += ["", *terminal.wrapped([f"{portrait.hand}: {' '.join(portrait.sentences)}"])]
        if result.forms:
            lines += ["", "The share of each form of a letter, and its count:", *terminal.table(forms_table(result))]
        if result.signs:
            heading = "The commonest signs in the transcription: times in 100 words, and their count:"
            lines += ["", heading, *terminal.table(signs_table(result, _MOST_SIGNS))]
        closing = f"{MEANING_OF_A_LETTER_HEIGHT} To see specimens of all this, add --report FILE.pdf."
        return [*lines, "", *terminal.wrapped([*result.notes, closing])]

    def warnings(self, result: Description) -> list[str]:
        return result.warnings

    def rows(self, result: Description) -> Iterable[Row]:
        """A row for each trait of each hand. A trait in which the two differ has its sentence."""
        sentence_of = {(each.letter, each.trait): each.sentence for each in result.differences}
        for number, portrait in enumerate(result.portraits):
            rows: list[Row] = []
            for letter in [None, *portrait.letters]:
                rows += [
                    {"letter": letter and letter.letter, "count": letter and letter.count, "trait": measured.trait}
                    | {name: getattr(measured, name) for name in ("unit", "value", "lowest", "highest", "pages")}
                    for measured in (letter or portrait).measurements
                ]
            rows += [
                {"letter": form.letter, "trait": f"share of form {form.form}", "unit": "share"}
                | {"value": form.shares[number], "count": form.counts[number]}
                for form in result.forms
            ]
            rows += [
                {"letter": None, "trait": f"{sign.kind}: {sign.name}", "unit": "per 100 words"}
                | {"value": sign.per_100_words[number], "count": sign.counts[number]}
                for sign in result.signs
            ]
            for row in rows:
                difference = next(
                    (text for key, text in sentence_of.items() if key == (row["letter"], row["trait"])), None
                )
                yield row | {"hand": portrait.hand, "difference": difference}

    def document(self, results: Sequence[Description | Failure], originals: "Originals") -> "Document":
        from ..documents.description import description_document

        return description_document(next(result for result in results if isinstance(result, Description)), originals)
