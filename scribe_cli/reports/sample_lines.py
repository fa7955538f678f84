"""A few lines of a page as one specimen, to be set beside another page's."""

from dataclasses import replace

from PIL import Image

from ..choices import ReadingOptions
from ..page import Line, Page, union
from ..reading.specimens import Specimen
from ..results import Origin
from .originals import Originals, PageFound
from .pictures import text_area
from .plates import Cell

_LINES = 4
_LARGEST_LETTER_HEIGHT = 48


def _fullest_lines(page: Page, count: int) -> list[Line]:
    """The few lines in a row, within one column, that hold the most characters."""
    runs = (
        [line for line in page.lines[top : top + count] if line.block == first.block]
        for top, first in enumerate(page.lines)
    )
    return max(runs, key=lambda lines: sum(len(line.characters) for line in lines))


def lines_of(found: PageFound, lines: list[Line] | None = None, count: int = _LINES) -> Specimen:
    """These lines of one column or, by default, so many of its fullest."""
    lines = lines or _fullest_lines(found.page, count)
    area = text_area(replace(found.page, lines=tuple(lines)), found.photograph)
    scale = min(1, _LARGEST_LETTER_HEIGHT / (found.page.letter_height * area.scale))
    size = max(1, round(area.picture.width * scale)), max(1, round(area.picture.height * scale))
    x1, y1, x2, y2 = (area.placed([union(line.box for line in lines)])[0] * scale).round().astype(int).tolist()
    return Specimen(
        picture=area.picture.resize(size, Image.Resampling.LANCZOS),
        box=(x1, y1, x2, y2),
        letter_height=found.page.letter_height * area.scale * scale,
        right_to_left=found.page.script.direction in ("rtl", "ttb-rl"),
        citation=found.citation,
        line=lines[0].number,
        several_lines=len(lines) > 1,
        counted_in="" if lines[0].zone == "main" else lines[0].zone,
    )


def sample_lines(
    originals: Originals, origin: Origin, reading: ReadingOptions, label: str | None, text: str = ""
) -> Cell:
    """A cell with this `text`. It has no specimen if the page is not found again, and `originals` then says why."""
    found = originals.page(origin, reading, label, transcribed=False)
    return Cell([lines_of(found)] if found else [], text)
