"""What a profile keeps of its references for print: a few lines of their photographs, their credits and their text."""

from collections import Counter
from itertools import cycle
from unicodedata import normalize

import msgspec
import numpy as np

from ..arrays import Arrays, spread_out
from ..descriptors.measures import line_distances
from ..formats.credits import citation_of
from ..formats.images import read_image
from ..formats.sources import Source, with_its_image
from ..page import Line, Page
from ..reading.specimens import LinePhotograph, photograph_line
from ..scoring.training_set import AttributedPage
from .ink import kept_lines

# The characters whose lines are photographed. These bound the size of a profile, and the time of enrolment.
_IN_A_PROFILE = 8000
_OF_A_HAND = (200, 2400)
"""The least and the most."""
_USUAL_PAGES = 12
"""Of each hand. More are taken only if these hold too little."""
_ENOUGH_OF_A_SIGN = 6


class PlateMaterial(msgspec.Struct, frozen=True):
    """`line_distance` is in letter heights, and `transcription` has the lines that were matched to the ink."""

    shelfmark: str | None = None
    credit: str | None = None
    line_distance: float | None = None
    transcription: list[str] = []
    lines: list[LinePhotograph] = []


def pack_plate_material(pages: list[PlateMaterial]) -> Arrays:
    return {"pages": np.frombuffer(msgspec.msgpack.encode(pages), np.uint8)}


def unpack_plate_material(arrays: Arrays) -> list[PlateMaterial]:
    """One for each page whose ink is kept. It is empty for a profile that lacks this part."""
    return msgspec.msgpack.decode(arrays["pages"].tobytes(), type=list[PlateMaterial]) if arrays else []


def _signs(line: Line) -> Counter[str]:
    """The letters and marks of its transcribed words."""
    return Counter(normalize("NFD", "".join(word.text or "" for word in line.words)))


def _lines_of_one_hand(lines_by_page: dict[int, list[Line]], wanted: int) -> dict[int, list[Line]]:
    """About so many characters, taken from the pages in turn. Each gives the line that adds most rare signs."""
    usual_size = np.mean([sum(len(line.characters) for line in lines) for lines in lines_by_page.values()])
    numbers = spread_out(list(lines_by_page), max(_USUAL_PAGES, int(np.ceil(wanted / usual_size))))
    left = {number: {line: _signs(line) for line in lines_by_page[number]} for number in numbers}
    chosen: dict[int, list[Line]] = {number: [] for number in numbers}
    seen, taken = Counter[str](), 0

    def worth(line: Line, signs: Counter[str]) -> tuple[int, int]:
        return sum(seen[sign] < _ENOUGH_OF_A_SIGN for sign in signs), len(line.characters)

    for number in cycle(numbers):
        if taken >= wanted or not any(left.values()):
            break
        if left[number]:
            line, signs = max(left[number].items(), key=lambda candidate: worth(*candidate))
            del left[number][line]
            chosen[number].append(line)
            seen += signs
            taken += len(line.characters)
    return chosen


def lines_to_photograph(references: list[AttributedPage]) -> list[list[Line]]:
    """For each reference, some of the lines whose ink is kept."""
    kept = kept_lines(references)
    hands = sorted({reference.hand for reference in references})
    wanted = int(np.clip(_IN_A_PROFILE / len(hands), *_OF_A_HAND))
    chosen: dict[int, list[Line]] = {}
    for hand in hands:
        own = {number: kept[number] for number, reference in enumerate(references) if reference.hand == hand}
        chosen |= _lines_of_one_hand(own, wanted)
    return [chosen.get(number, []) for number in range(len(references))]


def _photographed(page: Page, source: Source, lines: list[Line]) -> list[LinePhotograph]:
    """None of the lines if the image is gone, as that of a crop folder may be."""
    source = with_its_image(source) if source.from_crops else source
    if not lines or source.problem:
        return []
    photograph = read_image(source.file, source.page, "RGB")
    if photograph.shape[1::-1] != page.size:
        return []
    return [photograph_line(photograph, page, line) for line in lines]


def plate_material_of(references: list[AttributedPage], source_of: dict[Page, Source]) -> list[PlateMaterial]:
    pages = []
    for reference, lines in zip(references, lines_to_photograph(references), strict=True):
        page, source = reference.unabridged().page, source_of[reference.page]
        citation, distances = citation_of(source, page.name), line_distances(page)
        pages.append(
            PlateMaterial(
                shelfmark=citation.shelfmark,
                credit=citation.credit,
                line_distance=float(np.median(distances)) if distances else None,
                transcription=[line.text for line in page.lines if line.text],
                lines=_photographed(page, source, lines),
            )
        )
    return pages
