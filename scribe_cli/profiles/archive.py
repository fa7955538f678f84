"""The .scribe file: JSON and plain arrays in a zip. Nothing in it is ever run or unpacked to disk."""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from .. import limits
from ..errors import InputError, ScribeError
from ..formats.files import replacing
from ..scoring.features import STANDARD_WIDTH
from ..scoring.training_set import Arrays
from ..shipped import model_hash
from .contents import FORMAT, LETTER_MODEL, Contents
from .profile import Profile

_CONTENTS = "profile.json"
_PICTURES = ("gallery", "ink")  # the parts that are worth compressing, and that scoring does not read
_MOST_MEMBERS = 50_000
_EPOCH = (2000, 1, 1, 0, 0, 0)  # a fixed date, so that the same references give the same bytes


class _Header(msgspec.Struct):
    format: int


def save_profile(profile: Profile, file: Path) -> None:
    with replacing(file) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(
            zipfile.ZipInfo(_CONTENTS, _EPOCH), msgspec.json.encode(profile.contents), zipfile.ZIP_DEFLATED
        )
        for part in [*profile.contents.controls, "trials", "copies", *_PICTURES]:
            for name, array in profile.load(part).items():
                stream = io.BytesIO()
                np.save(stream, array, allow_pickle=False)
                packing = zipfile.ZIP_DEFLATED if part in _PICTURES else zipfile.ZIP_STORED
                archive.writestr(zipfile.ZipInfo(f"{part}/{name}.npy", _EPOCH), stream.getvalue(), packing)
        if sum(member.file_size for member in archive.infolist()) > limits.PROFILE_BYTES:
            raise InputError("This profile would pass the limit of 2 GB. Enrol fewer hands in one.", "too_large")


@contextmanager
def trusting(file: Path | str) -> Iterator[None]:
    """Whatever goes wrong in reading a profile means that it is not a sound one."""
    try:
        yield
    except ScribeError:
        raise
    except OSError as error:
        if isinstance(error, FileNotFoundError | PermissionError):
            raise limits.unreadable(Path(file), error) from error
        raise _damaged(file) from error
    except Exception as error:
        raise _damaged(file) from error


def _damaged(file: Path | str) -> InputError:
    return InputError(f"{file} is damaged, or is not a scribe profile. Enrol the hands again.", "bad_profile")


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    array: np.ndarray = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
    if array.dtype.kind == "f" and not name.startswith(("gallery", "trials")) and not np.isfinite(array).all():
        raise ValueError(name)
    return array


def _check(profile: Profile) -> None:
    """Shapes that do not agree would fail later, in the middle of a batch."""
    variant, hands = profile.fitted(), len(profile.contents.hands)
    model, kinds = variant.model, len(variant.model.recogniser.names)
    shapes = (
        (model.recogniser.weights.shape, (STANDARD_WIDTH, kinds)),
        (model.typicality.means.shape, (kinds, hands, model.typicality.whiten.shape[1])),
        (variant.judge.references.shape, (hands,)),
        (variant.kind_weights.shape, (kinds,)),
    )
    if any(found != wanted for found, wanted in shapes) or len(profile.columns) < 2 or variant.temperature <= 0:
        raise ValueError("shapes")


@lru_cache(maxsize=2)
def _opened(file: Path, _stamp: tuple[int, int]) -> Profile:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        too_long = archive.getinfo(_CONTENTS).file_size > limits.XML_BYTES
        if too_long or len(members) > _MOST_MEMBERS or sum(m.file_size for m in members) > limits.PROFILE_BYTES:
            raise InputError(f"{file} is larger than the limit for a profile.", "too_large")
        text = archive.read(_CONTENTS)
        if msgspec.json.decode(text, type=_Header).format > FORMAT:
            raise InputError(f"{file} was made by a newer scribe. Upgrade to open it.", "bad_profile")
        for member in members:  # reading checks each one's checksum
            if not member.filename.startswith("ink/"):
                archive.read(member)

    def load(part: str) -> Arrays:
        with trusting(file), zipfile.ZipFile(file) as archive:
            names = [name for name in archive.namelist() if name.startswith(part + "/")]
            return {name[len(part) + 1 : -4]: _array(archive, name) for name in names}

    with file.open("rb") as stream:
        sha256 = hashlib.file_digest(stream, "sha256").hexdigest()
    profile = Profile(msgspec.json.decode(text, type=Contents), load, str(file), sha256)
    return profile


def open_stored(file: Path) -> Profile:
    """A profile, whether or not this release can score by it."""
    with trusting(file):
        status = file.stat()
        return _opened(file.absolute(), (status.st_mtime_ns, status.st_size))


def open_profile(file: Path) -> Profile:
    """A batch opens its profile for every page, so the last ones opened are kept."""
    profile = open_stored(file)
    if profile.contents.models.get(LETTER_MODEL, model_hash(LETTER_MODEL)) != model_hash(LETTER_MODEL):
        raise InputError(
            f"{file} was fitted for other models than this release has. Give it to scribe enroll to fit it again.",
            "bad_profile",
        )
    with trusting(file):
        _check(profile)
    return profile
