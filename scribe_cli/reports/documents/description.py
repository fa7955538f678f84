"""The report of `describe`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.font_manager import findfont
from matplotlib.ft2font import FT2Font
from PIL import Image

from ...description.describing import excerpts_at
from ...description.findings import SHAPE, alphabetical
from ...description.hands import DescribedHand, hands_of
from ...description.sentences import sign_name
from ...description.shapes import shaping_of
from ...errors import UsageError
from ...formats.letter_names import spoken_name
from ...reading.specimens import Specimen
from ...results import Description, Difference, SpecimenPlace
from ..document import Document
from ..originals import Originals
from ..plates import Cell, Kind, Row, Shown
from ..publishing import for_print
from ..views.description import conclusion, forms_table, signs_table
from .closing import add_reproduction
from .letters import BAR_AND_SOURCE
from .measurements import add_measurements

_SPECIMENS_ACROSS = 9
"""A plate of many hands has fewer of each."""
_MOST_SIGNS_PICTURED = 10
_BESIDE_AN_AVERAGE = 3
_SIZE_OF_AN_AVERAGE = 2
"""In letter heights."""
_GREY = 190
_LIMIT = (
    "These are differences in the writing as it was photographed. A new pen, another ink or a change of style can make "
    "them too, so they describe two hands and do not prove two scribes. To test the division itself, use scribe audit."
)


def _average(own: np.ndarray, other: np.ndarray) -> Shown:
    """One hand's average letter in grey, and in black where it reaches beyond the other's."""
    picture = Image.fromarray(np.select([own & other, own], [_GREY, 0], 255).astype(np.uint8)).convert("RGB")
    x1, y1, x2, y2 = Image.fromarray(own | other).getbbox() or (0, 0, *picture.size)
    letter_height = max(x2 - x1, y2 - y1) / _SIZE_OF_AN_AVERAGE
    return Shown(Specimen(picture, (x1, y1, x2, y2), letter_height, False, None, 0), note="average")


class _Plates:
    """The rows of a description's plates, for those of its hands and letters that are to be shown."""

    def __init__(self, result: Description, hands: Sequence[DescribedHand], letters: Sequence[str] | None) -> None:
        self._result, self._letters = result, letters
        self._hands = {result.hands.index(hand.name): hand for hand in hands}

    def is_wanted(self, letter: str | None) -> bool:
        return letter is None or self._letters is None or letter in self._letters

    def row(self, heading: str, places: list[list[SpecimenPlace]], texts: list[str], kind: Kind = "letters") -> Row:
        """`places` and `texts` have an entry for each hand. One specimen shows no habit, so it is left out."""
        most = max(2, _SPECIMENS_ACROSS // len(self._hands))
        cells = []
        for number, hand in self._hands.items():
            specimens = [excerpt.specimen() for excerpt in excerpts_at(hand, places[number])[:most]]
            cells.append(Cell(specimens if len(specimens) > 1 or kind != "letters" else [], texts[number]))
        return Row(heading, cells, kind)

    def difference(self, difference: Difference) -> Row:
        kind: Kind = "letters" if difference.letter else "words" if difference.unit == "per 100 words" else "lines"
        row = self.row(difference.sentence, difference.specimens, ["", ""], kind)
        if difference.trait != SHAPE or not difference.letter:
            return row
        if len(self._hands) < 2:
            return row
        one, other = (
            [[each for each, _ in group] for group in hand.characters[difference.letter]]
            for hand in self._hands.values()
        )
        if not (shaping := shaping_of(one, other)):
            return row
        averages = _average(*shaping.averages), _average(*shaping.averages[::-1])
        cells = [
            Cell([*cell.specimens[:_BESIDE_AN_AVERAGE], average])
            for cell, average in zip(row.cells, averages, strict=True)
        ]
        return row._replace(cells=cells)

    def alphabet(self) -> list[Row]:
        of_hands = [{each.letter: each for each in portrait.letters} for portrait in self._result.portraits]
        rows = []
        letters = list(dict.fromkeys(letter for of_hand in of_hands for letter in of_hand))
        # Letters that were chosen come in the order in which they were asked for, and that is kept.
        if all(list(of_hand) == sorted(of_hand, key=alphabetical) for of_hand in of_hands):
            letters.sort(key=alphabetical)
        for letter in [each for each in self._letters if each in letters] if self._letters else letters:
            places, texts = [], []
            for described in (of_hand.get(letter) for of_hand in of_hands):
                size = {each.trait: each.value for each in described.measurements} if described else {}
                places.append(described.specimens if described else [])
                text = f"{described.count:,} seen" if described else "too few to show"
                texts.append(f"{text}; {size['width']:.2f} wide, {size['height']:.2f} high" if size else text)
            rows += [self.row(spoken_name(letter), places, texts)] if self.is_wanted(letter) else []
        return rows

    def forms(self) -> list[Row]:
        return [
            self.row(
                f"{spoken_name(form.letter)}, form {form.form}",
                form.specimens,
                [f"{share:.0%} ({count:,} seen)" for share, count in zip(form.shares, form.counts, strict=True)],
            )
            for form in self._result.forms
            if self.is_wanted(form.letter)
        ]

    def signs(self) -> list[Row]:
        return [
            self.row(
                f"Words with {sign_name(sign.kind, sign.sign, sign.name)}",
                sign.specimens,
                [f"{count:,} seen" for count in sign.counts],
                "words",
            )
            for sign in self._result.signs[:_MOST_SIGNS_PICTURED]
        ]


def _hands_to_show(result: Description, originals: Originals) -> list[DescribedHand]:
    described = {each.letter for portrait in result.portraits for each in portrait.letters}
    if missing := (set(originals.of) - set(result.hands)) | (set(originals.letters or ()) - described):
        raise UsageError(f"This result does not describe {', '.join(sorted(missing))}.")
    profile = originals.profile(result)
    return hands_of(profile, list(dict.fromkeys(originals.of or result.hands))) if profile else []


def _drop_unprintable_signs(result: Description) -> None:
    """Few fonts have the medieval signs, and one that is missing would print as a box. Each has its name too."""
    font = FT2Font(findfont("DejaVu Sans"))
    for sign in result.signs:
        if not all(font.get_char_index(ord(character)) for character in sign.sign):
            for difference in result.differences:
                difference.sentence = difference.sentence.replace(f" {sign.sign} (", " (")
            sign.sign = ""


def _add_differences(document: Document, result: Description, plates: _Plates | None, names: list[str]) -> None:
    differences = [each for each in result.differences if not plates or plates.is_wanted(each.letter)]
    rows = [plates.difference(each) for each in differences] if plates else []
    document.heading("The differences")
    document.text(
        f"Of {result.traits_tried} measurements, these alone part the two hands by more than chance or the variation "
        "between one hand's pages would, and by enough to see. The clearest come first."
    )
    caption = f"The specimens are typical of each hand, not the most extreme, and are at one size. {BAR_AND_SOURCE}"
    if any(each.trait == SHAPE for each in differences):
        caption += " An average is enlarged, and is black where it reaches beyond the other hand's."
    document.plates("differences", names, rows, f"How {' and '.join(result.hands)} differ. {caption}")
    pictured = {row.heading for row in rows if any(row.specimens())}
    document.points([each.sentence for each in differences if each.sentence not in pictured])


def description_document(result: Description, originals: Originals) -> Document:
    hands = _hands_to_show(result, originals)
    (result,) = for_print([result])
    _drop_unprintable_signs(result)
    plates, names = _Plates(result, hands, originals.letters) if hands else None, [hand.name for hand in hands]
    title = f"How do {' and '.join(result.hands)} differ?" if len(result.hands) == 2 else "How do these hands write?"
    document = Document(f"How does {result.hands[0]} write?" if len(result.hands) == 1 else title)
    document.lead(conclusion(result))
    document.text(*([_LIMIT] if result.differences else []), *result.notes, *originals.warnings)

    document.heading("The hand" if len(result.hands) == 1 else "The hands")
    document.text(*(f"{portrait.hand}: {' '.join(portrait.sentences)}" for portrait in result.portraits))
    rows = [
        Row(hand.name, [Cell([excerpt.specimen() for excerpt in excerpts_at(hand, places)])], "lines")
        for hand in hands
        for places in [result.portraits[result.hands.index(hand.name)].specimens]
    ]
    document.plates("lines", [], rows, "Lines from several pages, at one letter height.")
    if result.differences:
        _add_differences(document, result, plates, names)
    columns = [
        (portrait.hand, {each.trait: [each.value, each.lowest, each.highest] for each in portrait.measurements})
        for portrait in result.portraits
    ]
    add_measurements(document, list(columns))
    if result.forms:
        document.heading("Variant forms")
        document.text("The share of each form of a letter, and in brackets how often it was seen:")
        document.table(forms_table(result))
        caption = f"Letters that take more than one form, sorted by machine. {BAR_AND_SOURCE}"
        document.plates("forms", names, plates.forms() if plates else [], caption)
    if result.signs:
        document.heading("Abbreviations and ligatures")
        document.text("As the transcription records them: times in 100 words, and in brackets how often in all:")
        document.table(signs_table(result))
        document.plates("signs", names, plates.signs() if plates else [], f"The commonest signs. {BAR_AND_SOURCE}")
    if plates:
        document.heading("The letters")
        caption = f"Typical specimens of each letter, at one size. {BAR_AND_SOURCE} Sizes are in letter heights."
        document.plates("letters", names, plates.alphabet(), caption)
    add_reproduction(document, result.version, [["Profile, SHA-256", result.profile_sha256]], result.command)
    return document
