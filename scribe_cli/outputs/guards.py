"""The guards that keep a command's output off the user's files."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import UsageError
from ..formats import workbooks
from ..formats.files import is_stream, sole_writer
from ..formats.ledger import not_ours
from ..formats.paths import PathLike

IsOurs = Callable[[Path], bool]
"""A test from `own_files`: whether a file is scribe's own earlier output of one kind, unedited."""


def protect(inputs: Iterable[PathLike | None], *outputs: PathLike | None) -> None:
    """Refuse, before any work, an output that is an input, a folder, or another output. None stands for no file."""
    named = [Path(output) for output in outputs if output is not None]
    if len({output.resolve() for output in named}) < len(named):
        raise UsageError("Two outputs have the same name.")
    existing = [output for output in named if output.exists()]
    if not existing:
        return
    for output in existing:
        if output.is_dir():
            raise UsageError(f"{output} is a folder. Give the name of a file.")
    for file in inputs:
        for output in existing:
            if file is not None and os.path.exists(file) and output.samefile(file):
                raise UsageError(f"{output} is one of the inputs, and will not be replaced. Choose another name.")


def check_replaceable(file: Path, is_ours: IsOurs, force: bool) -> None:
    """Refuse a file with something in it, unless it is scribe's own, or the user insists."""
    if file.is_file() and file.stat().st_size and not force and not is_ours(file):
        raise not_ours(file)


@contextmanager
def right_to_write(output: PathLike | None, is_ours: IsOurs, force: bool) -> Iterator[None]:
    """Hold `output` during the block, once it is clear that no other run has it and nothing would be lost."""
    if output is None or is_stream(Path(output)):
        yield
        return
    protect([], output)
    if Path(output).suffix.lower() in workbooks.SUFFIXES:
        raise UsageError(
            f"scribe writes no workbooks, so {output} would not open. Write a .csv, which Excel opens too."
        )
    with sole_writer(Path(output)):
        check_replaceable(Path(output), is_ours, force)
        yield
