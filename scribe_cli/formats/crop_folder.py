"""Adding pages to a crop folder, or cutting them again, without harm to what the user has done there."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from ..errors import InputError, UsageError
from ..page import Box
from . import crops, ledger, sidecars
from .crops import CroppedPage
from .files import file_sha256, replacing, unwritable
from .images import read_image
from .layout import Shape
from .layout_files import read_layout
from .ledger import PageLedger, file_checksum, not_ours
from .paths import natural_order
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

    def marks(self) -> list[str]:
        """Its place and its bytes tell the image. Where neither is left to go by, its name must do."""
        if self.image.exists():
            return [os.path.realpath(self.image), self.sha256 or file_sha256(self.image)]
        return [self.sha256 or self.image.name]

    def is_of(self, source: Source) -> bool:
        return self.page == source.page and not set(self.marks()).isdisjoint(_marks(source))


def _marks(source: Source) -> Iterator[str]:
    """As `_Origin.marks`, the surest first."""
    yield os.path.realpath(source.file)
    yield file_sha256(source.file)
    yield source.file.name


def _stem(source: Source) -> str:
    return crops.safe_name(source.file.stem) + f"-p{source.page}" * (source.pages > 1)


def is_copy(file: Path, original: Path | None) -> bool:
    """Whether `file` holds the bytes of `original` itself, and is no mere link to them."""
    if original is None or file.is_symlink() or not (file.is_file() and original.is_file()):
        return False
    return file_sha256(file) == file_sha256(original)


def _cuts_in(xml: Path, dropped: Collection[Box]) -> list[object]:
    """All that a correction could change in a layout, but for the characters in the `dropped` boxes."""

    def kept(word: Shape) -> list[object]:
        glyphs = (glyph for glyph in word.glyphs if (*glyph.outline.min(0), *glyph.outline.max(0)) not in dropped)
        return [(glyph.outline.tolist(), glyph.text) for glyph in glyphs]

    return [
        (line.zone, line.text, word.text, glyphs)
        for line in read_layout(xml).lines
        for word in line.words
        if (glyphs := kept(word)) or not word.glyphs
    ]


def _same_content(old: Path, new: Path, dropped: Collection[Box]) -> bool:
    """Whether replacing `old` would lose nothing, whoever wrote it."""
    try:
        if old.suffix == ".xml":
            return b"<Creator>scribe " in old.read_bytes()[:2000] and _cuts_in(old, dropped) == _cuts_in(new, ())
        if file_checksum(old) == file_checksum(new):
            return True
        return old.suffix == ".png" and np.array_equal(read_image(old, mode="RGB"), read_image(new, mode="RGB"))
    except (InputError, OSError):
        return False


def _same_rows(old: CroppedPage, new: CroppedPage) -> bool:
    """Whether the new cuts are the old ones, less any whose crops the user has deleted."""

    def cuts(page: CroppedPage) -> list[list[str]]:
        added = page.columns[len(crops.COLUMNS) :]
        named = (*PLACE, "letter", "text", *BOX)
        return [[row[name] for name in named] + [row[name] for name in added if row[name]] for row in page.kept_rows()]

    return cuts(old) == cuts(new)


class CropFolder:
    """A context in which `staging` exists. Only one may be open on a folder at a time."""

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

    def _pages(self) -> Mapping[str, CroppedPage]:
        table = self.root / crops.TABLE
        if not table.exists():
            return {}
        try:
            return crops.read_crop_folder(self.root)
        except InputError as error:
            if self.force or not table.stat().st_size:
                return {}
            raise not_ours(table, _ELSEWHERE) from error

    def _names_by_mark(self) -> dict[tuple[str, int, str], list[str]]:
        """The names in use, by the stem that each was made from, its page, and each mark of its image."""
        found = defaultdict(list)
        for name in sorted(self._origins, key=natural_order):
            origin, stems = self._origins[name], {name.casefold(), re.sub(r"-\d+$", "", name.casefold())}
            for mark in origin.marks():
                for stem in stems:
                    found[stem, origin.page, mark].append(name)
        return found

    def names(self, sources: list[Source]) -> dict[Source, str]:
        """A name for each page: the one that it has here already, or one that no other page has in any case."""
        by_mark = self._names_by_mark()
        in_use = {crops.SHEETS, *map(str.casefold, self._origins)}
        given: set[str] = set()
        numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

        def candidates(source: Source) -> Iterator[str]:
            stem = _stem(source)
            if source.cropped and source.cropped.root.resolve() == self.root.resolve():
                yield source.cropped.name
            for mark in _marks(source) if by_mark else ():
                yield from by_mark.get((stem.casefold(), source.page, mark), ())
            numbered = (stem + f"-{number}" * (number > 1) for number in numbers[stem.casefold()])
            yield from (name for name in numbered if name.casefold() not in in_use)

        names: dict[Source, str] = {}
        for source in (source for source in sources if not source.problem):
            names[source] = next(name for name in candidates(source) if name.casefold() not in given)
            given.add(names[source].casefold())
        return names

    def path_in_table(self, source: Source) -> str:
        """As the user gave it, unless that is another image's here: `scores.csv` tells pages apart by it."""
        other = self._paths.get((source.path, str(source.page)))
        return source.path if other is None or other.is_of(source) else str(source.file)

    def dropped(self, name: str) -> tuple[Box, ...]:
        """The boxes of what the user has deleted from a page, which is to stay deleted."""
        if self.force:
            return ()
        if page := self._pages().get(name):
            return tuple(page.dropped())
        old = ledger.read_ledger(self.root, name) or PageLedger()
        missing = [box for crop, box in old.boxes.items() if not (self.root / crop).is_file()]
        # With neither rows nor crops left, the page has been cleared away for a fresh start.
        return (*missing, *old.dropped) if len(missing) < len(old.boxes) else ()

    def _keeps_xml(self, source: Source, name: str) -> bool:
        """XML that is being read back is the scholar's work, and stays as it is."""
        xml = self.root / f"{name}.xml"
        return bool(source.layout and xml.exists() and xml.samefile(source.layout))

    def _edited(self, source: Source, name: str, old: PageLedger) -> Iterator[Path]:
        """The page's files that have changed since they were written, and would be lost."""
        corrections = sidecars.corrections_file(source.file, source.page, source.pages)
        for file in old.files:
            if file == f"{name}.xml" and self._keeps_xml(source, name):
                continue
            if not os.path.lexists(self.root / file) or old.vouches_for(self.root, file):
                continue
            # Copying a folder often turns the link into the image, and corrected XML may be safe beside the image.
            if not (is_copy(self.root / file, source.file) or is_copy(self.root / file, corrections)):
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
                and not _same_content(self.root / file, self.staging / file, new.dropped)
            ):
                raise self._refusal(self.root / file)

    def _keep_old_overlay(self, staged: Staged) -> None:
        """Without a checksum, a retouched overlay cannot be told from one that shows characters since deleted."""
        name, new = staged.cropped.name, staged.ledger
        overlay, old = name + crops.OVERLAY, ledger.read_ledger(self.root, name) or PageLedger()
        if new.dropped and overlay not in old.files and (self.root / overlay).exists():
            del new.files[overlay]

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
                self._keep_old_overlay(staged)
                self._check_staged(staged)
        if not every:
            return
        pages = {**self._pages(), **{staged.cropped.name: staged.cropped for staged in every}}
        columns = max((page.columns for page in pages.values()), key=len)
        with replacing(self.root / crops.TABLE) as scratch:
            with scratch.open("w", encoding="utf-8", errors="replace", newline="") as table:
                table.write(BOM + csv_row(columns))
                table.writelines(csv_row(row.get(name) for name in columns) for p in pages.values() for row in p.rows())
            for staged in every:
                self._move_in(staged)
