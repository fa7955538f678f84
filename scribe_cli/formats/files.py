"""Reading text and writing files whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from ..limits import read_limited


def read_text(file: Path, limit: int) -> str:
    try:
        return read_limited(file, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f'{file} is not UTF-8 text. Save it as UTF-8 (in Excel: "CSV UTF-8").', "bad_encoding"
        ) from error


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A scratch path that becomes `file` only if the block finishes, so failure costs nothing."""
    if file.exists() and not file.is_file() and not file.is_dir():  # a device or a pipe
        yield file
        return
    file = file.resolve()
    scratch = file.with_name(f".{os.getpid()}-{file.name[-100:]}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            if scratch.exists():  # a block that removes it has nothing to save
                scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.", "unwritable") from error


def write_text(file: Path, text: str) -> None:
    with replacing(file) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="")
