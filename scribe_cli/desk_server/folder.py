"""The pages, profiles, lists and indexes that a desk may show. Nothing else on the disk can be named to it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..correcting.open_page import corrections_path
from ..errors import InputError
from ..formats import crops, index_file, tables
from ..formats.paths import visible
from ..formats.sources import Source, images_in, pages_of

_MAY_HOLD_SEVERAL = (".pdf", ".tif", ".tiff", ".ptif", ".btf", ".traj")
"""Only these are opened to list a folder, which for thousands of images would take long."""
_DEEPEST_FOLDER = 4


def page_key(source: Source) -> str:
    """What the browser calls a page."""
    return f"{source.path}#{source.page}"


@dataclass(eq=False)
class Folder:
    """`root` is resolved. The path of each of its `pages` counts from there."""

    root: Path
    pages: dict[str, Source] = field(default_factory=dict)

    def holds(self, file: Path) -> bool:
        """Whether a file lies in the folder, wherever links lead."""
        return file.resolve().is_relative_to(self.root)

    def _folders(self, folder: Path, depth: int = 0) -> Iterator[Path]:
        """The folder and those within it, apart from links and from what `crop` wrote."""
        yield folder
        for inner in visible(folder) if depth < _DEEPEST_FOLDER else ():
            with suppress(InputError, OSError):
                if inner.is_dir() and not inner.is_symlink() and not (inner / crops.TABLE).exists():
                    yield from self._folders(inner, depth + 1)

    def list_pages(self) -> None:
        pages: list[Source] = []
        for file in (file for folder in self._folders(self.root) for file in images_in(folder)):
            path = file.relative_to(self.root).as_posix()
            if path.isprintable() and (not file.is_symlink() or self.holds(file)):
                source = Source(path, file)
                pages += pages_of(source) if file.suffix.lower() in _MAY_HOLD_SEVERAL else [source]
        self.pages = {page_key(source): source for source in pages}

    def page(self, key: str) -> Source:
        source = self.pages.get(key)
        if source is None:
            raise InputError("That page is not in this folder. Reload to see what is.", "not_found")
        if source.problem:
            raise source.problem.as_error()
        if outside := next(
            (file for file in [*source.files(), corrections_path(source)] if not self.holds(file)), None
        ):
            raise InputError(f"{outside.name} is a link to a file outside this folder, so the desk leaves it alone.")
        return source

    def _files(self) -> list[Path]:
        return [file for file in visible(self.root) if file.is_file() and self.holds(file) and file.name.isprintable()]

    def hands(self) -> list[str]:
        """The names of its profiles, and of its lists that have paths and scribes."""
        names = [file.name for file in self._files() if file.suffix.lower() == ".scribe"]
        for file in self._files():
            with suppress(InputError):
                if file.suffix.lower() in tables.SUFFIXES and next(
                    iter(tables.read_table(file, ["path", "scribe"])), None
                ):
                    names.append(file.name)
        return names

    def indexes(self) -> list[str]:
        return [file.name for file in self._files() if file.suffix.lower() == index_file.SUFFIX]

    def folders_with_pages(self) -> list[str]:
        return list(dict.fromkeys(Path(source.path).parent.as_posix() for source in self.pages.values()))
