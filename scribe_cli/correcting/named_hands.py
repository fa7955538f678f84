"""The scribes that are given to a folder's pages and passages, kept as a list of references in that folder."""

from pathlib import Path

from msgspec import Struct

from ..errors import UsageError
from ..formats import checksums
from ..formats.files import read_text, sole_writer, write_text
from ..formats.manifest import check_names, scribe_name
from ..formats.paths import natural_order
from ..formats.tables import BOM, read_table
from ..limits import TABLE_BYTES

FILE_NAME = "desk-hands.csv"
_COLUMNS = ("path", "page", "passage", "scribe")


class Attribution(Struct, frozen=True):
    """The `scribe` of a whole page or of a `passage` on it. `path` counts from the folder."""

    path: str
    page: int
    passage: str
    scribe: str


def attributions(folder: Path) -> list[Attribution]:
    file = folder / FILE_NAME
    if not file.is_file() or file.is_symlink():
        return []
    return [
        Attribution(row["path"], int(page) if page.isdecimal() else 1, row.get("passage", ""), row["scribe"])
        for _, row in read_table(file, ["path", "scribe"])
        for page in [row.get("page", "")]
    ]


def _as_table(listed: list[Attribution]) -> str:
    return "".join(
        checksums.checked_table(_COLUMNS, [[each.path, each.page, each.passage, each.scribe] for each in listed])
    )


def attribute(folder: Path, given: list[Attribution]) -> None:
    """Save these, in place of any for the same writing. One with no scribe is only taken off the list."""
    file = folder / FILE_NAME
    with sole_writer(file, wait=True):
        listed = attributions(folder)
        if file.is_symlink() or (file.exists() and read_text(file, TABLE_BYTES).split() != _as_table(listed).split()):
            raise UsageError(
                f"{FILE_NAME} has been edited elsewhere, so the desk will not replace it. "
                "Give it another name: it will still serve as references."
            )
        by_writing = {(each.path, each.page, each.passage): scribe_name(each.scribe) for each in [*listed, *given]}
        # References are taken to be in manuscript order.
        in_order = sorted(by_writing, key=lambda writing: (natural_order(writing[0]), *writing[1:]))
        kept = [Attribution(*writing, by_writing[writing]) for writing in in_order if by_writing[writing]]
        check_names(list(dict.fromkeys(each.scribe for each in kept)))
        if kept:
            write_text(file, BOM + _as_table(kept))
        else:
            file.unlink(missing_ok=True)
