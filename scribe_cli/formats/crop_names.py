"""What each page is called in a crop folder.

A page that is cropped again must get the name that it had, though its image may have been moved or retouched since.
A different page must get a name of its own, though its image may be called the same.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from . import crops
from .files import file_sha256
from .paths import natural_order
from .sources import Source


@dataclass(frozen=True)
class PageOrigin:
    """What a page in the folder was cut from.

    Attributes:
        image: Where the image was.
        sha256: The hash of its bytes then. It is empty if the page has no ledger.
        page: The page's number in that file, from 1.
    """

    image: Path
    sha256: str
    page: int

    def identifiers(self) -> list[str]:
        """What the image is known by: its real path and its hash or, where neither is left to go by, its name."""
        if self.image.exists():
            return [os.path.realpath(self.image), self.sha256 or file_sha256(self.image)]
        return [self.sha256 or self.image.name]

    def is_of(self, source: Source) -> bool:
        """Whether `source` is this same page of this same image."""
        return self.page == source.page and not set(self.identifiers()).isdisjoint(_identifiers(source))


def choose_names(sources: list[Source], root: Path, origins: Mapping[str, PageOrigin]) -> dict[Source, str]:
    """A name for each readable page: the one that it has in the folder `root` already, or else a new one.

    `origins` are the folder's pages by name. Names are compared without case, as Windows and macOS compare them.
    """
    names_of_page = _names_of_page(origins)
    names_in_folder = {crops.SHEETS, *map(str.casefold, origins)}
    # Each stem's count goes on from one page to the next, so that many pages of one stem do not each start from 1.
    numbers_of_stem: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def candidates(source: Source) -> Iterator[str]:
        stem = _stem(source)
        if source.cropped and source.cropped.root.resolve() == root.resolve():
            yield source.cropped.name
        if names_of_page:  # In an empty folder no image needs to be hashed.
            for identifier in _identifiers(source):
                yield from names_of_page.get((stem.casefold(), source.page, identifier), ())
        for number in numbers_of_stem[stem.casefold()]:
            name = stem if number == 1 else f"{stem}-{number}"
            if name.casefold() not in names_in_folder:
                yield name

    names: dict[Source, str] = {}
    taken: set[str] = set()
    for source in sources:
        if not source.problem:
            names[source] = next(name for name in candidates(source) if name.casefold() not in taken)
            taken.add(names[source].casefold())
    return names


def _identifiers(source: Source) -> Iterator[str]:
    """What a source's image may be known by, as in `PageOrigin.identifiers`. The surest is first."""
    yield os.path.realpath(source.file)
    yield file_sha256(source.file)
    yield source.file.name


def _stem(source: Source) -> str:
    """The name that a page gets if no other has it: its file's, with its number if the file has several pages."""
    stem = crops.safe_name(source.file.stem)
    return f"{stem}-p{source.page}" if source.pages > 1 else stem


def _names_of_page(origins: Mapping[str, PageOrigin]) -> dict[tuple[str, int, str], list[str]]:
    """The names in use, by the stem that each was made from, its page's number, and each identifier of its image."""
    names = defaultdict(list)
    for name in sorted(origins, key=natural_order):
        origin = origins[name]
        # `leaf-2` may be the name of its file, or that of a second image called `leaf`.
        stems = {name.casefold(), re.sub(r"-\d+$", "", name.casefold())}
        for identifier in origin.identifiers():
            for stem in stems:
                names[stem, origin.page, identifier].append(name)
    return names
