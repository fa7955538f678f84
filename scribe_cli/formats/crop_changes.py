"""Whether replacing a file or some rows of a crop folder would lose anything, where no ledger can say.

A folder has no ledger if release 1.1 wrote it, or if it was copied without its hidden files. What it holds is then
compared with what would take its place.
"""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..page import Box
from . import crops
from .crops import CroppedPage
from .images import read_image
from .layout import LayoutShape
from .layout_files import read_layout
from .ledger import file_checksum
from .scores_table import BOX, PLACE

# PAGE XML that scribe wrote names its creator within this many bytes of its start.
_METADATA_BYTES = 2000


def same_content(old: Path, new: Path, dropped: Collection[Box]) -> bool:
    """Whether `new` holds all that `old` does, whoever wrote it, apart from the characters in the `dropped` boxes."""
    try:
        if old.suffix == ".xml":
            written_by_scribe = b"<Creator>scribe " in old.read_bytes()[:_METADATA_BYTES]
            return written_by_scribe and _correctable_content(old, dropped) == _correctable_content(new, ())
        if file_checksum(old) == file_checksum(new):
            return True
        return old.suffix == ".png" and np.array_equal(read_image(old, mode="RGB"), read_image(new, mode="RGB"))
    except (InputError, OSError):
        return False


def same_rows(old: CroppedPage, new: CroppedPage) -> bool:
    """Whether the new rows say all that the old ones do, apart from any whose crops the user has deleted."""
    return _correctable_cells(old) == _correctable_cells(new)


def _correctable_content(xml: Path, dropped: Collection[Box]) -> list[object]:
    """All that a correction could change in a layout, word by word, without the characters in the `dropped` boxes."""

    def box_of(glyph: LayoutShape) -> tuple[float, ...]:
        return (*glyph.outline.min(0), *glyph.outline.max(0))

    content: list[object] = []
    for line in read_layout(xml).lines:
        for word in line.words:
            glyphs = [(glyph.outline.tolist(), glyph.text) for glyph in word.glyphs if box_of(glyph) not in dropped]
            wholly_dropped = bool(word.glyphs) and not glyphs
            if not wholly_dropped:
                content.append((line.zone, line.text, word.text, glyphs))
    return content


def _correctable_cells(page: CroppedPage) -> list[list[str]]:
    """For each row whose crop exists: its place, labels and box, and whatever the user put in added columns."""
    standard_columns = (*PLACE, "letter", "text", *BOX)
    added_columns = page.columns[len(crops.COLUMNS) :]
    return [
        [row[name] for name in standard_columns] + [row[name] for name in added_columns if row[name]]
        for row in page.kept_rows()
    ]
