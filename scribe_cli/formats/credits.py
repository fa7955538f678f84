"""How a picture of a page is cited in print: by its name, its manuscript's shelfmark, and the credit for its image."""

import re
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..limits import TRANSCRIPTION_BYTES
from .files import read_text
from .paths import with_ending
from .sources import Source

_SHELFMARK_KEY = "label"
_CREDIT_KEYS = ("requiredStatement", "attribution", "credit", "rights", "license")
"""Those that `download` writes, and `credit` for a file of the scholar's own, in the order of printing."""
_STATEMENT = re.compile(r"(?:image (?P<image>\d+), )?(?P<key>\w+)\s?:\s+(?P<text>.+)")
_PAGE_HEADING = re.compile(r"## Page (\d+)\b.*")
_DOWNLOADED_NAME = re.compile(r"(?P<page>\d{4,})(?:_.*?)??(?:_image(?P<image>\d+).*)?")
_MARKDOWN_ESCAPE = re.compile(r"\\([\\`*\[\]~_])")
_LONGEST_CREDIT = 400
"""Characters. A whole licence would not fit under a plate."""


class Citation(NamedTuple):
    """`name` is the page's file, without its folders."""

    name: str
    shelfmark: str | None = None
    credit: str | None = None


def _statements(text: str, image: Path) -> dict[str, str]:
    """What a RIGHTS.md says of the manuscript, overruled by what it says of this image's page."""
    import html  # Its table of entities is slow to load, and `verify` must start quickly.

    name = _DOWNLOADED_NAME.fullmatch(image.stem)
    own_page, own_image = (int(name["page"]), int(name["image"] or 1)) if name else (None, 1)
    statements, applies = {}, True
    for line in map(str.strip, text.splitlines()):
        if heading := _PAGE_HEADING.fullmatch(line):
            applies = int(heading[1]) == own_page
        elif applies and (found := _STATEMENT.fullmatch(line)) and int(found["image"] or own_image) == own_image:
            statements[found["key"].casefold()] = html.unescape(_MARKDOWN_ESCAPE.sub(r"\1", found["text"]))
    return statements


def _shelfmark_and_credit(image: Path) -> tuple[str | None, str | None]:
    """From the RIGHTS.md beside an image. One that has none of the keys is the scholar's own, and is all credit."""
    file = with_ending(image.with_name("RIGHTS"), [".md"])
    try:
        text = read_text(file, TRANSCRIPTION_BYTES) if file else ""
    except InputError:  # The page can still be judged. Its plate is then said to lack a credit.
        text = ""
    statements = _statements(text, image)
    credits = [statements[key.casefold()] for key in _CREDIT_KEYS if key.casefold() in statements]
    if not credits and not {"manifest", _SHELFMARK_KEY} & statements.keys():
        credits = [" ".join(line for line in text.splitlines() if not line.startswith("#"))]
    credit = " ".join("; ".join(credits).split())
    if len(credit) > _LONGEST_CREDIT:
        credit = f"{credit[:_LONGEST_CREDIT]}… (see RIGHTS.md)"
    return statements.get(_SHELFMARK_KEY), credit or None


def citation_of(source: Source, name: str) -> Citation:
    """A list's `label` and `credit` come before what the RIGHTS.md beside the image says."""
    shelfmark, credit = _shelfmark_and_credit(source.file)
    return Citation(name, source.label or shelfmark, source.credit or credit)
