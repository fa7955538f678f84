"""Adding pages to a crop folder, or cutting them again, without harm to what the user has done there.

`crop` goes through these steps. `CropFolder.names` names the pages, and `CropFolder.check` refuses any that would
overwrite the user's work. Each page is then cut into a staging folder. `CropFolder.commit` checks again, and only then
moves the files in, so that a refusal changes nothing.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError, UsageError
from ..page import Box
from . import crops, ledger, sidecars
from .crop_changes import same_content, same_rows
from .crop_names import PageOrigin, choose_names
from .crops import CroppedPage
from .files import file_sha256, replacing, unwritable
from .ledger import PageLedger, file_checksum, not_ours
from .sources import Source
from .tables import BOM, csv_row

_FOLDER_ADVICE = "Choose another folder"
_XML_ADVICE = "Give that XML itself to crop, so that its corrections count; or choose another folder"


@dataclass(frozen=True, eq=False)
class StagedPage:
    """A page that has been cut, and whose files wait in the staging folder.

    Attributes:
        source: What it was cut from.
        cropped: Its name and its rows.
        ledger: Its new ledger, which lists those files.
    """

    source: Source
    cropped: CroppedPage
    ledger: PageLedger


def is_copy(file: Path, original: Path | None) -> bool:
    """Whether `file` holds the bytes of `original` itself, and is no mere link to them."""
    if original is None or file.is_symlink() or not (file.is_file() and original.is_file()):
        return False
    return file_sha256(file) == file_sha256(original)


class CropFolder:
    """A crop folder that is being written to. It is a context manager, and only one may be open on a folder at a time.

    Attributes:
        root: The folder.
        force: Whether the user's edits and deletions may be overwritten.
        staging: Where new pages wait to be committed. It exists only within the context.
    """

    def __init__(self, root: Path, force: bool) -> None:
        self.root = root
        self.force = force
        self.staging = root / ledger.FOLDER / "staging"
        self._origin_of_name: dict[str, PageOrigin] = {}
        # The key of this one is the text of the table's `path` and `page` cells.
        self._origin_of_path: dict[tuple[str, str], PageOrigin] = {}
        for name in ledger.ledger_names(root):
            page_ledger = ledger.read_ledger(root, name)
            if page_ledger and page_ledger.image:
                origin = PageOrigin(Path(page_ledger.image), page_ledger.image_sha256, page_ledger.page)
                self._origin_of_name[name] = origin
        for name, page in self._pages().items():
            row = page.first_row()
            if name not in self._origin_of_name:
                self._origin_of_name[name] = PageOrigin(Path(row["image"]), sha256="", page=crops.page_number(row))
            self._origin_of_path[row["path"], row["page"]] = self._origin_of_name[name]

    def __enter__(self) -> "CropFolder":
        # A run that was killed may have left its staging folder.
        shutil.rmtree(self.staging, ignore_errors=True)
        try:
            self.staging.mkdir(parents=True)
        except OSError as error:
            raise unwritable(self.root, error) from error
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        # The ledger's folder goes too if it is empty, which it is only if no page was ever written.
        with suppress(OSError):
            self.staging.parent.rmdir()

    def names(self, sources: list[Source]) -> dict[Source, str]:
        """A name for each readable page: the one that it has here already, or one that no other page has."""
        return choose_names(sources, self.root, self._origin_of_name)

    def path_in_table(self, source: Source) -> str:
        """The text for a page's `path` cell: its path as the user gave it, or else its absolute path.

        `scores.csv` tells pages apart by this text, so it must not be that of another image in the folder.
        """
        origin = self._origin_of_path.get((source.path, str(source.page)))
        return source.path if origin is None or origin.is_of(source) else str(source.file)

    def dropped(self, name: str) -> tuple[Box, ...]:
        """The boxes of what the user has deleted from a page, which is to stay deleted."""
        if self.force:
            return ()
        if page := self._pages().get(name):
            return tuple(page.dropped())
        old_ledger = ledger.read_ledger(self.root, name) or PageLedger()
        missing = [box for crop, box in old_ledger.boxes.items() if not (self.root / crop).is_file()]
        if len(missing) == len(old_ledger.boxes):
            # With neither rows nor crops left, the page has been cleared away for a fresh start.
            return ()
        return (*missing, *old_ledger.dropped)

    def check(self, source: Source, name: str) -> None:
        """Raise UsageError if cutting a page would overwrite the user's work, as far as that shows before it is cut."""
        if self.root / name in source.file.parents:
            raise UsageError(f"{source.path} lies where crop would write. Choose another folder.")
        if self.force:
            return
        old_page = self._pages().get(name)
        if old_ledger := ledger.read_ledger(self.root, name):
            if edited := next(self._edited_files(source, name, old_ledger), None):
                raise self._refusal(edited)
            if old_page and old_page.rows_checksum() != old_ledger.rows:
                raise not_ours(self.root / crops.TABLE, _FOLDER_ADVICE)
        xml = self.root / f"{name}.xml"
        if name not in self._origin_of_name and xml.exists() and not self._is_cut_by_own_xml(source, name):
            raise self._refusal(xml)

    def commit(self, staged_pages: list[StagedPage]) -> None:
        """Move the pages in and add their rows to the table; or raise UsageError, having changed nothing."""
        if not staged_pages:
            return
        for staged in staged_pages:
            if self._is_cut_by_own_xml(staged.source, staged.cropped.name):
                del staged.ledger.files[staged.cropped.xml.name]
            if not self.force:
                self._keep_old_overlay(staged)
                self._check_staged(staged)

        pages = dict(self._pages()) | {staged.cropped.name: staged.cropped for staged in staged_pages}
        # The old pages have any columns that the user added, and the new ones have not.
        columns = max((page.columns for page in pages.values()), key=len)
        with replacing(self.root / crops.TABLE) as scratch:
            with scratch.open("w", encoding="utf-8", errors="replace", newline="") as table:
                table.write(BOM + csv_row(columns))
                for page in pages.values():
                    table.writelines(csv_row(row.get(name) for name in columns) for row in page.rows())
            for staged in staged_pages:
                self._move_in(staged)

    def _pages(self) -> Mapping[str, CroppedPage]:
        """The pages that the folder's table lists at this moment, by name."""
        table = self.root / crops.TABLE
        if not table.exists():
            return {}
        try:
            return crops.read_crop_folder(self.root)
        except InputError as error:
            if self.force or not table.stat().st_size:
                return {}
            raise not_ours(table, _FOLDER_ADVICE) from error

    def _is_cut_by_own_xml(self, source: Source, name: str) -> bool:
        """Whether the page is cut by its XML in this folder. That file is then the scholar's work, and is kept."""
        xml = self.root / f"{name}.xml"
        return bool(source.layout and xml.exists() and xml.samefile(source.layout))

    def _edited_files(self, source: Source, name: str, old_ledger: PageLedger) -> Iterator[Path]:
        """The page's files that have changed since they were written, and would be lost."""
        corrections = sidecars.corrections_file(source.file, source.page, source.pages)
        for file_name in old_ledger.files:
            file = self.root / file_name
            if file_name == f"{name}.xml" and self._is_cut_by_own_xml(source, name):
                continue
            if not os.path.lexists(file) or old_ledger.vouches_for(self.root, file_name):
                continue
            # Copying a folder often turns the link into the image, and corrected XML may be safe beside the image.
            if not (is_copy(file, source.file) or is_copy(file, corrections)):
                yield file

    def _refusal(self, file: Path) -> UsageError:
        """The error for a file that is in the way, with other advice if it is the XML of one of the folder's pages."""
        is_xml_of_page = file.suffix == ".xml" and file.stem in self._origin_of_name
        return not_ours(file, _XML_ADVICE if is_xml_of_page else _FOLDER_ADVICE)

    def _keep_old_overlay(self, staged: StagedPage) -> None:
        """Leave in place an overlay that no ledger lists, if characters have been deleted from its page.

        It is bound to differ from the new one, since it shows those characters, and without a checksum there is no
        telling whether the user has drawn on it too.
        """
        name = staged.cropped.name
        overlay = name + crops.OVERLAY
        old_ledger = ledger.read_ledger(self.root, name) or PageLedger()
        if staged.ledger.dropped and overlay not in old_ledger.files and (self.root / overlay).exists():
            del staged.ledger.files[overlay]

    def _check_staged(self, staged: StagedPage) -> None:
        """Raise UsageError if moving in a page that has been cut would overwrite the user's work."""
        name = staged.cropped.name
        # The user may have been at work in the folder while the page was cut.
        self.check(staged.source, name)
        old_ledger = ledger.read_ledger(self.root, name)
        if old_page := self._pages().get(name):
            # Deletions are remembered as boxes, which mean nothing on other pixels.
            if self.dropped(name) and old_page.first_row()["pixels"] != staged.ledger.pixels:
                raise UsageError(
                    f"You deleted characters from {self.root / name}, and {staged.source.path} has changed since. "
                    f"{_FOLDER_ADVICE}, or give --force to cut it afresh."
                )
            if not old_ledger and not same_rows(old_page, staged.cropped):
                raise not_ours(self.root / crops.TABLE, _FOLDER_ADVICE)
        for file_name in staged.ledger.files:
            if old_ledger and file_name in old_ledger.files:
                continue  # `check` has compared this one with its checksum.
            file = self.root / file_name
            if os.path.lexists(file) and not same_content(file, self.staging / file_name, staged.ledger.dropped):
                raise self._refusal(file)

    def _move_in(self, staged: StagedPage) -> None:
        """Put a page's staged files in place of its old ones, and write its ledger."""
        name = staged.cropped.name
        xml = f"{name}.xml"
        new_ledger = staged.ledger
        old_ledger = ledger.read_ledger(self.root, name) or PageLedger()
        (self.root / name).mkdir(exist_ok=True)
        obsolete = old_ledger.files.keys() - new_ledger.files.keys() - {xml}
        for file_name in obsolete:
            if old_ledger.vouches_for(self.root, file_name):
                (self.root / file_name).unlink()
        for file_name in new_ledger.files:
            (self.staging / file_name).replace(self.root / file_name)
        new_ledger.layout = file_checksum(self.root / xml)
        if xml not in new_ledger.files and xml in old_ledger.files:
            # The XML was kept. It keeps its old checksum too, so that the user's edit goes on showing as one.
            new_ledger.files[xml] = old_ledger.files[xml]
        ledger.write_ledger(self.root, name, new_ledger)
