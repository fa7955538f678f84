"""A collection as the user names it: indexes, pages, or some of each."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..batches.jobs import NamedPages, listed_paths, short_hash
from ..batches.workers import Batch
from ..choices import ReadingOptions
from ..collections.indexing import update_index
from ..collections.stored import DescribedPages, load_collection
from ..errors import UsageError
from ..formats.crops import is_crop_folder
from ..formats.files import cache_folder, sole_writer
from ..formats.index_file import SUFFIX, create_index, is_index, names_an_index
from ..formats.paths import PathLike, visible
from ..formats.sources import images_in
from ..limits import PAGES_IN_MEMORY
from ..results import Failure


@dataclass(frozen=True, eq=False)
class NamedCollection:
    arguments: list[str]
    indexes: list[Path]
    pages: NamedPages

    @staticmethod
    def of(given: PathLike | Iterable[PathLike]) -> "NamedCollection":
        arguments = [os.fspath(argument) for argument in listed_paths(given)]
        indexes = [Path(argument) for argument in arguments if names_an_index(argument)]
        pages = NamedPages.of([argument for argument in arguments if not names_an_index(argument)])
        return NamedCollection(arguments, indexes, pages)

    @property
    def inputs(self) -> list[Path]:
        return self.indexes + self.pages.inputs

    @property
    def warnings(self) -> list[str]:
        """A folder with images of its own stands for those alone, though the user may have meant all beneath it."""
        folders = [Path(argument) for argument in self.arguments if os.path.isdir(argument)]
        drawn_on = {source.file.parent for source in self.pages.sources}
        left_out = [
            inner
            for folder in folders
            if folder.absolute() in drawn_on
            for inner in visible(folder)
            if inner.is_dir() and inner.absolute() not in drawn_on and not is_crop_folder(inner) and images_in(inner)
        ]
        if not left_out:
            return []
        others = f" and {len(left_out) - 1:,} more" if len(left_out) > 1 else ""
        return [
            f"The subfolder {left_out[0]}{others} did not count, since the folder above has images of its own. "
            "Name the subfolders too, or move those images into one."
        ]

    def refuse_options_for_indexes(self, reading: ReadingOptions) -> None:
        if self.indexes and reading != ReadingOptions():
            raise UsageError("An index holds its pages as they were read. Give its images to choose other writing.")

    def as_one_index(self, reading: ReadingOptions, batch: Batch) -> tuple[Path, list[Failure]]:
        """The index itself if only one was named, and else one in the cache; and the pages that failed just now."""
        if len(self.indexes) == 1 and not self.pages.sources:
            return self.indexes[0].absolute(), []
        piped = [source.file for source in self.pages.sources] if "-" in self.arguments else []
        name = short_hash([os.path.abspath(argument) for argument in self.arguments], piped, reading)
        file = cache_folder().absolute() / f"{name}{SUFFIX}"
        with sole_writer(file, wait=True):
            if not is_index(file):
                create_index(file)
            info = update_index(file, self.pages.sources, self.indexes, reading, replace(batch, shard=None), prune=True)
        return file, info.errors

    def loaded(self, reading: ReadingOptions, batch: Batch) -> DescribedPages:
        file, errors = self.as_one_index(reading, batch)
        collection = load_collection(file, PAGES_IN_MEMORY)
        # Those that failed just now include files that are missing, which an index does not keep.
        return replace(collection, failures=errors or collection.failures)
