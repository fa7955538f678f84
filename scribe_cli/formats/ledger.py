"""What scribe has written into a folder that it shares with the user, so that it replaces only its own files."""

import os
from pathlib import Path

import msgspec

from ..errors import UsageError
from ..page import Box, Zone
from .checksums import checksum
from .files import write_bytes

FOLDER = ".scribe-ledger"


class Ledger(msgspec.Struct):
    """`files` has the checksum of each file as it was written, by its path within the folder."""

    files: dict[str, str] = {}

    def vouches_for(self, root: Path, name: str) -> bool:
        return self.files.get(name) == file_checksum(root / name)


class PageLedger(Ledger):
    """One page of a crop folder.

    `image` is the file that it was cut from, with the hash of its bytes, and `zone` what was cut. `boxes` has
    each crop's box, and `dropped` the boxes of characters that the user deleted before the last cut. `rows`
    and `layout` are checksums of the page's rows in the table, and of its XML when the crops were made.
    `corrections` is the hash of the sidecar of corrections by which it was cut, if it was.
    """

    image: str = ""
    image_sha256: str = ""
    page: int = 1
    pages: int = 1
    pixels: str = ""
    zone: Zone = "main"
    boxes: dict[str, Box] = {}
    dropped: list[Box] = []
    rows: str = ""
    layout: str = ""
    corrections: str = ""


def file_checksum(file: Path) -> str:
    """A link counts by where it leads, since the image at its end is not scribe's to vouch for."""
    if file.is_symlink():
        return checksum(os.readlink(file))
    return checksum(file.read_bytes()) if file.is_file() else ""


def is_kept_in(root: Path) -> bool:
    return (root / FOLDER).is_dir()


def ledger_names(root: Path) -> list[str]:
    return [file.stem for file in (root / FOLDER).glob("*.json")]


def read_ledger(root: Path, name: str) -> PageLedger | None:
    """None if it is missing or damaged, and then nothing is vouched for."""
    try:
        ledger = msgspec.json.decode((root / FOLDER / f"{name}.json").read_bytes(), type=PageLedger)
    except (OSError, msgspec.MsgspecError):
        return None
    # A crop folder may have come from someone else, and what its ledger lists may be deleted.
    return ledger if all(_lies_within(name) for name in ledger.files) else None


def _lies_within(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def write_ledger(root: Path, name: str, ledger: Ledger) -> None:
    write_bytes(root / FOLDER / f"{name}.json", msgspec.json.encode(ledger))


def not_ours(file: Path, advice: str = "Choose another name") -> UsageError:
    return UsageError(
        f"{file} is not as scribe wrote it: it is another file, or has been edited. "
        f"{advice}, or give --force to replace it."
    )


def write_shared(root: Path, name: str, files: dict[str, bytes], force: bool) -> None:
    """Write all these files under `root` and note them in the ledger `name`, or write none."""
    ledger = read_ledger(root, name) or Ledger()
    for path, content in files.items():
        found = file_checksum(root / path)
        if os.path.lexists(root / path) and not force and found not in (checksum(content), ledger.files.get(path)):
            raise not_ours(root / path, "Choose another folder")
    for path, content in files.items():
        write_bytes(root / path, content)
    write_ledger(root, name, Ledger(ledger.files | {path: checksum(content) for path, content in files.items()}))
