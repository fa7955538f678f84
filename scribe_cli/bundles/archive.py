"""The zip of a bundle. One that is read is someone else's file, so nothing in it is trusted."""

import hashlib
import logging
import shutil
import zipfile
from pathlib import Path

import msgspec

from .. import limits
from ..errors import InputError, ScribeError
from ..formats.files import file_sha256, replacing
from .contents import CHECKSUMS, CONTENTS, FORMAT, MEMBER, PROFILE, RESULT, Contents

_log = logging.getLogger(__name__)

_FIXED_DATE = (2000, 1, 1, 0, 0, 0)
"""On every member, so that the same result gives the same bytes."""
_BOUNDED_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""Python unpacks these piece by piece, and stops at the size that the zip states."""
_TEXT_SUFFIXES = (".json", ".txt", ".xml")


def _check_size(sizes: dict[str, int], file: Path) -> None:
    if len(sizes) > limits.BUNDLE_FILES or sum(sizes.values()) > limits.BUNDLE_BYTES:
        megabytes = limits.BUNDLE_BYTES // limits.MEGABYTE
        message = f"{file} passes the limit for a bundle, of {megabytes:,} MB in {limits.BUNDLE_FILES:,} files."
        raise InputError(message, "too_large")
    for name, size in sizes.items():
        limit = {RESULT: limits.TABLE_BYTES, PROFILE: limits.PROFILE_BYTES}.get(name, limits.DOWNLOAD_BYTES)
        if size > (limits.XML_BYTES if name in (CONTENTS, CHECKSUMS) else limit):
            raise InputError(f"{name} in {file} is larger than the limit for such a file.", "too_large")


def write_archive(members: dict[str, Path], file: Path) -> None:
    """Each of the `members` is the name that a file gets in the zip."""
    _check_size({name: member.stat().st_size for name, member in members.items()}, file)
    checksums = "".join(f"{file_sha256(member)}  {name}\n" for name, member in members.items())
    with replacing(file) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name, _FIXED_DATE)
            entry.compress_type = zipfile.ZIP_DEFLATED if name.endswith(_TEXT_SUFFIXES) else zipfile.ZIP_STORED
            entry.file_size = member.stat().st_size
            with member.open("rb") as content, archive.open(entry, "w") as packed:
                shutil.copyfileobj(content, packed)
        archive.writestr(zipfile.ZipInfo(CHECKSUMS, _FIXED_DATE), checksums, zipfile.ZIP_DEFLATED)


def checked_members(archive: zipfile.ZipFile, file: Path) -> list[str]:
    """The names of the bundle's files, once it is clear that they are within the limits and as they were packed."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len({entry.filename.casefold() for entry in entries}) < len(entries):
        raise InputError(f"{file} holds two files of one name.", "bad_bundle")
    _check_size({entry.filename: entry.file_size for entry in entries}, file)
    if any(entry.compress_type not in _BOUNDED_PACKINGS for entry in entries):
        raise InputError(f"{file} is packed in a way that scribe does not read.", "bad_bundle")
    lines = (line.partition("  ") for line in archive.read(CHECKSUMS).decode().splitlines())
    listed = {name: checksum for checksum, _, name in lines}
    names = [entry.filename for entry in entries if entry.filename != CHECKSUMS]
    if stranger := next((name for name in names if name not in listed or not MEMBER.fullmatch(name)), None):
        raise InputError(f"{file} holds a file that is no part of a bundle: {stranger}.", "bad_bundle")
    if missing := listed.keys() - set(names):
        raise InputError(f"{min(missing)} is missing from {file}. Ask for the bundle again.", "bad_bundle")
    for name in names:
        with archive.open(name) as member:
            if hashlib.file_digest(member, "sha256").hexdigest() != listed[name]:  # type: ignore[call-overload]
                raise InputError(f"{name} in {file} has changed since the bundle was made.", "bad_bundle")
    return names


def unpack(file: Path, folder: Path) -> Contents:
    """Unpack a bundle into an empty folder. Every member becomes a plain file, even one that is marked as a link."""
    try:
        with zipfile.ZipFile(file) as archive:
            for name in checked_members(archive, file):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(name) as packed, (folder / name).open("xb") as content:
                    shutil.copyfileobj(packed, content)
            saved = msgspec.json.decode(archive.read(CONTENTS))
        if saved["format"] > FORMAT:
            raise InputError(f"{file} was made by a later release of scribe. Upgrade to recheck it.", "bad_bundle")
        return msgspec.convert(saved, Contents)
    except ScribeError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise limits.unreadable(file, error) from error
    except Exception as error:
        _log.debug("%s could not be used as a bundle", file, exc_info=True)
        raise InputError(f"{file} is damaged, or is not a bundle that scribe made.", "bad_bundle") from error
