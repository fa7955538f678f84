"""The largest inputs that scribe accepts. Anything larger is refused before it is decoded."""

from pathlib import Path

from .errors import InputError

MEGABYTE = 1_000_000

PIXELS = 250_000_000
PAGES_IN_FILE = 10_000
PAGES_IN_MEMORY = 30_000  # for `group`, and for `compare` on an index
MATCHES = 2_000
XML_BYTES = 64 * MEGABYTE
TABLE_BYTES = 1_000 * MEGABYTE
WORKBOOK_BYTES = 200 * MEGABYTE  # unpacked
TRAJECTORY_BYTES = 1_000 * MEGABYTE
TRANSCRIPTION_BYTES = MEGABYTE
RECIPE_BYTES = MEGABYTE // 10
PROFILE_BYTES = 2_000 * MEGABYTE
BUNDLE_BYTES = 4_000 * MEGABYTE  # unpacked
BUNDLE_FILES = 20_000
DOWNLOAD_BYTES = 1_000 * MEGABYTE


def read_limited(file: Path, limit: int) -> bytes:
    """The bytes of a file, unless it is missing or larger than `limit`."""
    try:
        if file.stat().st_size > limit:
            raise InputError(f"{file} is larger than the limit of {limit / MEGABYTE:g} MB.", "too_large")
        return file.read_bytes()
    except (OSError, ValueError) as error:
        raise unreadable(file, error) from error


def unreadable(file: Path, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{file} does not exist.", "not_found")
    return InputError(f"{file} cannot be read: {getattr(error, 'strerror', None) or error}.")
