"""A survey's stints as a list of references, which the scholar can edit and enrol."""

from collections.abc import Iterator
from pathlib import Path

from ..formats.checksums import checked_table
from ..formats.files import write_text
from ..formats.tables import BOM
from ..reading.selection import parse_ranges
from ..results import Place, Survey, SurveyedPage

_COLUMNS = ("path", "scribe", "page", "only", "label")


def _is_on(place: Place, page: SurveyedPage) -> bool:
    return (place.path, place.page) == (page.path, page.page)


def _as_ranges(lines: set[int]) -> str:
    """Such as "1-9,12-20,". The last comma keeps a spreadsheet from reading 1-9 as a date."""
    firsts = sorted(line for line in lines if line - 1 not in lines)
    lasts = sorted(line for line in lines if line + 1 not in lines)
    return "".join(f"{first}-{last}," for first, last in zip(firsts, lasts, strict=True))


def _rows(survey: Survey) -> Iterator[list[object]]:
    """A row for each page of each stint, or for its part of that page. Insertions are left out."""
    pages = survey.pages

    def index_of(place: Place, start: int) -> int:
        """The search goes forwards, since one page may have been listed twice."""
        return next(index for index in range(start, len(pages)) if _is_on(place, pages[index]))

    last = 0
    for stint in survey.stints:
        first = index_of(stint.start, last)
        last = index_of(stint.to, first)
        for index, page in enumerate(pages[first : last + 1], first):
            top = stint.start.line if index == first else 1
            foot = stint.to.line if index == last else page.lines
            lines = set(range(top, foot + 1))
            if page.only:
                lines = set(filter(parse_ranges(page.only), lines))
            for insertion in survey.insertions:
                if _is_on(insertion.start, page):
                    lines -= set(range(insertion.start.line, insertion.to.line + 1))
            if lines:
                only = "" if len(lines) == page.lines and not page.only else _as_ranges(lines)
                yield [page.layout or page.image, f"hand {stint.hand}", page.page, only, page.label]


def write_stints(file: Path, survey: Survey) -> None:
    write_text(file, BOM + "".join(checked_table(_COLUMNS, _rows(survey))))
