"""Knowing scribe's own reports and figures. They show the questioned writing, and so must never pass for pages."""

import re
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from . import ledger

FIGURES = "figures"
"""The name of the ledger of the figures that were saved into a folder."""
REPORT_TITLE = re.compile(
    r"Did .* write this\?|Which (scribes? wrote .*|of these pages did .* write)\?|The same hand\?"
    r"|Where does the hand change\?|How well are these hands told apart\?",
    re.DOTALL,
)
"""The reports of releases 1.0 and 1.1 have no mark but their title."""
_REPORT_KEYWORDS = "Printed by scribe"
"""`report.typ` puts this into every PDF."""


def describes_a_report(metadata: Mapping[str, str]) -> bool:
    """Whether a PDF with this metadata is one of scribe's reports, edited since or not."""
    has_our_title = metadata["Creator"].startswith("Typst") and REPORT_TITLE.fullmatch(metadata["Title"])
    return metadata["Keywords"] == _REPORT_KEYWORDS or bool(has_our_title)


def _is_a_report(file: Path) -> bool:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(file)) as document:
            return describes_a_report(document.get_metadata_dict())
    except (OSError, pypdfium2.PdfiumError):
        return False  # The trouble is reported when its pages are counted.


def _is_a_figure(file: Path) -> bool:
    figures = ledger.read_ledger(file.parent, FIGURES)
    return figures is not None and file.name in figures.files


def is_printed_by_scribe(file: Path) -> bool:
    """Whether a file is a report or a figure, and not a page of a manuscript."""
    return _is_a_figure(file) or (file.suffix.lower() == ".pdf" and _is_a_report(file))
