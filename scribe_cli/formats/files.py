"""Reading text, hashing files, and writing a file whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import webencodings

from ..errors import InputError, UsageError
from ..limits import read_limited, unreadable

FileVersion = tuple[int, int, int]

# A scratch file or a lock takes at most this many characters of its file's name, so that its own is not too long.
_BORROWED_NAME_LENGTH = 50


def read_text(file: Path, limit: int) -> str:
    """The text of a file of at most `limit` bytes.

    It must be UTF-8, or UTF-16 with a byte order mark. Any other encoding would have to be guessed.
    """
    try:
        text: str = webencodings.decode(read_limited(file, limit), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise InputError(
            f'{file} is not UTF-8 text. Save it as UTF-8 (in Excel: as a workbook, or as "CSV UTF-8").', "bad_encoding"
        ) from error
    return text


def file_version(file: Path) -> FileVersion:
    """A file's inode, size and time of writing. A cache that has these in its key reads a changed file afresh."""
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def file_sha256(file: Path) -> str:
    """The hash of a file's bytes. Every page of a long PDF asks for it, so it is kept until the file changes."""
    try:
        status = file.stat()
        return _sha256(file, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except (OSError, ValueError) as error:
        raise unreadable(file, error) from error


@lru_cache(maxsize=8)
def _sha256(file: Path, _version: tuple[int, ...]) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def cache_folder() -> Path:
    """Where what was enrolled or indexed on the spot is kept. It is safe to empty."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SCRIBE_CACHE") or user_cache_path("scribe"))


def is_stream(file: Path) -> bool:
    """Whether this is a device or a pipe, such as /dev/stdout, which holds nothing that could be lost."""
    return file.exists() and not file.is_file() and not file.is_dir()


def unwritable(file: Path, error: OSError) -> InputError:
    """The error for a file that the operating system would not let scribe write."""
    return InputError(f"{file} cannot be written: {error.strerror}.", "unwritable")


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A scratch path that becomes `file` only if the block finishes, so that a failure leaves the old file whole."""
    if is_stream(file):
        yield file
        return
    file = file.resolve()
    scratch = file.with_name(f".{os.getpid()}-{file.name[-_BORROWED_NAME_LENGTH:]}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(file, error) from error


def write_bytes(file: Path, data: bytes) -> None:
    """Write a file whole or not at all, and make its folder if need be."""
    with replacing(file) as scratch:
        scratch.write_bytes(data)


def write_text(file: Path, text: str) -> None:
    """Write text as UTF-8, whole or not at all. A character that UTF-8 cannot hold becomes a question mark."""
    write_bytes(file, text.encode(errors="replace"))


@contextmanager
def sole_writer(file: Path, wait: bool = False) -> Iterator[None]:
    """Keep other runs from writing `file`. A second run is refused, or with `wait` takes its turn.

    The lock is the operating system's, so it ends with a run that is killed. One run may take it twice.
    """
    from filelock import FileLock, Timeout

    real = file.resolve()
    lock_file = real.with_name(f".{real.name[-_BORROWED_NAME_LENGTH:]}.scribe-lock")
    lock = FileLock(lock_file, is_singleton=True)
    try:
        lock.acquire(blocking=wait)
    except Timeout as error:
        raise UsageError(f"Another run of scribe is writing {file}. Wait for it, or choose another name.") from error
    except OSError as error:
        raise unwritable(file, error) from error
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # On Windows the file is removed on release instead.
                lock_file.unlink()
        lock.release()
