"""The groups of a collection as a list of references, which the scholar can edit and enrol."""

from pathlib import Path

from ..formats.checksums import checked_table
from ..formats.files import write_text
from ..formats.tables import BOM
from ..results import GroupedPage, Grouping

_COLUMNS = ("path", "scribe", "page", "only", "passage", "label", "doubt")


def _row(hand: int, page: GroupedPage) -> list[object]:
    origin = page.origin
    return [
        origin.layout or origin.image,
        f"hand {hand}",
        page.page,
        origin.only,
        origin.passage,
        page.label,
        page.reason,
    ]


def write_groups(file: Path, grouping: Grouping) -> None:
    rows = [_row(group.hand, page) for group in grouping.groups for page in group.pages]
    write_text(file, BOM + "".join(checked_table(_COLUMNS, rows)))
