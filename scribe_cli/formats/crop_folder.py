"""Adding pages to a crop folder, or cutting them again, without harm to what the user has done there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from ..errors import InputError, UsageError
from ..page import Box
from . import crops, ledger
from .crops import CroppedPage
from .files import file_sha256, replacing, unwritable
from .images import read_image
from .layout_files import read_layout
from .ledger import PageLedger, file_checksum, not_ours
from .scores_table import BOX, PLACE
from .sources import Source
from .tables import BOM, csv_row

_ELSEWHERE = "Choose another folder"
_XML_ADVICE = "Give that XML itself to crop, so that its corrections count; or choose another folder"


@dataclass(frozen=True, eq=False)
class Staged:
    """A page that has been cut, and whose files, as its `ledger` lists them, wait in the staging folder."""

    source: Source
    cropped: CroppedPage
    ledger: PageLedger


@dataclass(frozen=True)
class _Origin:
    """What a page in the folder was cut from."""

    image: Path
    sha256: str
    page: int

    def is_of(self, source: Source) -> bool:
        """The same file, a copy of it, or one of its name when it is gone, as after a move of the whole project."""
        if self.page != source.page:
            return False
        if not self.image.exists():
            return self.image.name == source.file.name
        return self.image.samefile(source.file) or self.sha256 == file_sha256(source.file)


def _cuts_in(xml: Path) -> list[object]:
    """All that a correction could change in a layout."""
    return [
        (line.zone, line.text, word.text, [(glyph.outline.tolist(), glyph.text) for glyph in word.glyphs])
        for line in read_layout(xml).lines
        for word in line.words
    ]


def _same_content(old: Path, new: Path) -> bool:
    """Whether replacing `old` would lose nothing, whoever wrote it."""
    try:
        if old.suffix == ".xml":
            return b"<Creator>scribe " in old.read_bytes()[:2000] and _cuts_in(old) == _cuts_in(new)
        if file_checksum(old) == file_checksum(new):
            return True
        return old.suffix == ".png" and np.array_equal(read_image(old, mode="RGB"), read_image(new, mode="RGB"))
    except (InputError, OSError):
        return False


def _same_rows(old: CroppedPage, new: CroppedPage) -> bool:
    def cuts(page: CroppedPage) -> list[list[str]]:
        added = page.columns[len(crops.COLUMNS) :]
        named = (*PLACE, "letter", "text", *BOX)
        return [[row[name] for name in named] + [row[name] for name in added if row[name]] for row in page.rows()]

    return cuts(old) == cuts(new)


class CropFolder:
    """A context in which `staging` exists. Only one may be open on a folder at a time.

    It is handed to the workers, so it holds what each page was cut from but none of their rows.
    """

    def __init__(self, root: Path, force: bool) -> None:
        self.root, self.force = root, force
        self.staging = root / ledger.FOLDER / "staging"
        self._origins: dict[str, _Origin] = {}
        self._paths: dict[tuple[str, str], _Origin] = {}
        for name in ledger.ledger_names(root):
            if (found := ledger.read_ledger(root, name)) and found.image:
                self._origins[name] = _Origin(Path(found.image), found.image_sha256, found.page)
        for name, page in self._pages().items():
            row = page.first_row()
            listed = _Origin(Path(row["image"]), "", int(row["page"]) if row["page"].isdecimal() else 1)
            self._paths[row["path"], row["page"]] = self._origins.setdefault(name, listed)

    def __enter__(self) -> "CropFolder":
        shutil.rmtree(self.staging, ignore_errors=True)  # what a killed run left
        try:
            self.staging.mkdir(parents=True)
        except OSError as error:
            raise unwritable(self.root, error) from error
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        with suppress(OSError):  # it is empty only if no page was ever written
            self.staging.parent.rmdir()

    def _pages(self) -> dict[str, CroppedPage]:
        table = self.root / crops.TABLE
        if not table.exists():
            return {}
        try:
            return crops.read_crop_folder(self.root)
        except InputError as error:
            if self.force or not table.stat().st_size:
                return {}
            raise not_ours(table, _ELSEWHERE) from error

    def names(self, sources: list[Source]) -> dict[Source, str]:
        """A name for each page: the one that it has here already, or one that no other page has in any case."""
        known = {name.casefold(): (name, origin) for name, origin in self._origins.items()}
        names: dict[Source, str] = {}
        taken = {crops.SHEETS}
        for source in (source for source in sources if not source.problem):
            stem = crops.safe_name(source.file.stem) + f"-p{source.page}" * (source.pages > 1)
            if source.cropped and source.cropped.root.resolve() == self.root.resolve():
                stem = source.cropped.name
                known.pop(stem.casefold(), None)
            for candidate in (stem + f"-{number}" * (number > 1) for number in count(1)):
                name, origin = known.get(candidate.casefold(), (candidate, None))
                if name.casefold() not in taken and (origin is None or origin.is_of(source)):
                    break
            names[source] = name
            taken.add(name.casefold())
        return names

    def path_in_table(self, source: Source) -> str:
        """As the user gave it, unless that is another image's here: `scores.csv` tells pages apart by it."""
        other = self._paths.get((source.path, str(source.page)))
        return source.path if other is None or other.is_of(source) else str(source.file)

    def dropped(self, name: str) -> tuple[Box, ...]:
        page = None if self.force else self._pages().get(name)
        return tuple(page.dropped()) if page else ()

    def _keeps_xml(self, source: Source, name: str) -> bool:
        """XML that is being read back is the scholar's work, and stays as it is."""
        xml = self.root / f"{name}.xml"
        return bool(source.layout and xml.exists() and xml.samefile(source.layout))

    def _edited(self, source: Source, name: str, old: PageLedger) -> Iterator[Path]:
        for file in old.files:
            if file == f"{name}.xml" and self._keeps_xml(source, name):
                continue
            if os.path.lexists(self.root / file) and not old.vouches_for(self.root, file):
                yield self.root / file

    def _refusal(self, file: Path) -> UsageError:
        ours = file.suffix == ".xml" and file.stem in self._origins
        return not_ours(file, _XML_ADVICE if ours else _ELSEWHERE)

    def check(self, source: Source, name: str) -> None:
        """Refuse to cut a page again over corrections, as far as that can be told before it is cut."""
        if self.root / name in source.file.parents:
            raise UsageError(f"{source.path} lies where crop would write. Choose another folder.")
        if self.force:
            return
        old, xml, page = ledger.read_ledger(self.root, name), self.root / f"{name}.xml", self._pages().get(name)
        if old and (edited := next(self._edited(source, name, old), None)):
            raise self._refusal(edited)
        if old and page and page.rows_checksum() != old.rows:
            raise not_ours(self.root / crops.TABLE, _ELSEWHERE)
        if name not in self._origins and xml.exists() and not self._keeps_xml(source, name):
            raise self._refusal(xml)

    def _check_staged(self, staged: Staged) -> None:
        name, new = staged.cropped.name, staged.ledger
        self.check(staged.source, name)  # the user may have been at work meanwhile
        old, page = ledger.read_ledger(self.root, name), self._pages().get(name)
        if page and self.dropped(name) and page.first_row()["pixels"] != new.pixels:
            raise UsageError(
                f"You deleted characters from {self.root / name}, and {staged.source.path} has changed since. "
                f"{_ELSEWHERE}, or give --force to cut it afresh."
            )
        if page and not old and not _same_rows(page, staged.cropped):
            raise not_ours(self.root / crops.TABLE, _ELSEWHERE)
        for file in new.files:
            vouched = old is not None and file in old.files
            if (
                not vouched
                and os.path.lexists(self.root / file)
                and not _same_content(self.root / file, self.staging / file)
            ):
                raise self._refusal(self.root / file)

    def _move_in(self, staged: Staged) -> None:
        name, new = staged.cropped.name, staged.ledger
        old = ledger.read_ledger(self.root, name) or PageLedger()
        xml = f"{name}.xml"
        (self.root / name).mkdir(exist_ok=True)
        for file in old.files.keys() - new.files.keys() - {xml}:
            if old.vouches_for(self.root, file):
                (self.root / file).unlink()
        for file in new.files:
            (self.staging / file).replace(self.root / file)
        new.layout = file_checksum(self.root / xml)
        if xml not in new.files and xml in old.files:
            new.files[xml] = old.files[xml]  # so that an edit goes on showing as one
        ledger.write_ledger(self.root, name, new)

    def commit(self, every: list[Staged]) -> None:
        """Move the pages in and add their rows to the table; or refuse, having changed nothing."""
        for staged in every:
            if self._keeps_xml(staged.source, staged.cropped.name):
                del staged.ledger.files[staged.cropped.xml.name]
            if not self.force:
                self._check_staged(staged)
        if not every:
            return
        pages = self._pages() | {staged.cropped.name: staged.cropped for staged in every}
        columns = max((page.columns for page in pages.values()), key=len)
        with replacing(self.root / crops.TABLE) as scratch:
            with scratch.open("w", encoding="utf-8", errors="replace", newline="") as table:
                table.write(BOM + csv_row(columns))
                table.writelines(csv_row(row.get(name) for name in columns) for p in pages.values() for row in p.rows())
            for staged in every:
                self._move_in(staged)
