"""The record of what scribe has written into a folder that it shares with the user, so that it replaces only that."""

import os
from pathlib import Path

import msgspec

from ..errors import UsageError
from ..page import Box, Zone
from .checksums import checksum
from .files import write_bytes

FOLDER = ".scribe-ledger"


class Ledger(msgspec.Struct):
    """A record of some files that scribe wrote, stored as JSON in `FOLDER`.

    Attributes:
        files: The checksum of each file as it was written, by its path within the shared folder.
    """

    files: dict[str, str] = {}

    def vouches_for(self, root: Path, name: str) -> bool:
        """Whether the file `root/name` is still as scribe wrote it."""
        return self.files.get(name) == file_checksum(root / name)


class PageLedger(Ledger):
    """The ledger of one page of a crop folder.

    Attributes:
        image: The file that the page was cut from.
        image_sha256: The hash of that file's bytes.
        page: The page's number in that file, from 1.
        pages: How many pages that file has.
        pixels: The hash of the page's pixels.
        zone: The zone that was cut.
        boxes: The box of each crop, by its path within the folder.
        dropped: The boxes of the characters that the user deleted before the last cut.
        rows: The checksum of the page's rows in the table.
        layout: The checksum of its XML when the crops were made.
        corrections: The hash of the sidecar of corrections by which it was cut. It is empty if there was none.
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
    """The checksum of a file, or "" if there is none.

    That of a link is of the path that it holds, since the image at its end is not scribe's to vouch for.
    """
    if file.is_symlink():
        return checksum(os.readlink(file))
    return checksum(file.read_bytes()) if file.is_file() else ""


def is_kept_in(root: Path) -> bool:
    """Whether scribe keeps any ledger in this folder."""
    return (root / FOLDER).is_dir()


def ledger_names(root: Path) -> list[str]:
    """The names of the ledgers that are kept in this folder."""
    return [file.stem for file in (root / FOLDER).glob("*.json")]


def read_ledger(root: Path, name: str) -> PageLedger | None:
    """The ledger of this name in the folder `root`. None if it is missing or damaged: then nothing is vouched for."""
    try:
        ledger = msgspec.json.decode((root / FOLDER / f"{name}.json").read_bytes(), type=PageLedger)
    except (OSError, msgspec.MsgspecError):
        return None
    # scribe may delete what a ledger lists, so one that came from someone else must not reach outside its folder.
    return ledger if all(_stays_in_folder(path) for path in ledger.files) else None


def _stays_in_folder(path: str) -> bool:
    return not Path(path).anchor and ".." not in Path(path).parts


def write_ledger(root: Path, name: str, ledger: Ledger) -> None:
    """Save a ledger under this name in the folder `root`."""
    write_bytes(root / FOLDER / f"{name}.json", msgspec.json.encode(ledger))


def not_ours(file: Path, advice: str = "Choose another name") -> UsageError:
    """The error for a file that scribe will not replace, because that could lose the user's work."""
    return UsageError(
        f"{file} is not as scribe wrote it: it is another file, or has been edited. "
        f"{advice}, or give --force to replace it."
    )


def write_shared(root: Path, name: str, files: dict[str, bytes], force: bool) -> None:
    """Write all these files under `root` and note them in the ledger `name`, or write none."""
    ledger = read_ledger(root, name) or Ledger()
    for path, content in files.items():
        loses_nothing = file_checksum(root / path) in (checksum(content), ledger.files.get(path))
        if os.path.lexists(root / path) and not loses_nothing and not force:
            raise not_ours(root / path, "Choose another folder")
    for path, content in files.items():
        write_bytes(root / path, content)
    write_ledger(root, name, Ledger(ledger.files | {path: checksum(content) for path, content in files.items()}))
