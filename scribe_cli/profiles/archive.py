"""The .scribe file: JSON and plain arrays in a zip. Nothing in it is ever run or unpacked to disk."""

import io
import logging
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

import msgspec
import numpy as np

from .. import limits
from ..arrays import Arrays
from ..errors import InputError, ScribeError
from ..formats.files import file_sha256, replacing
from ..scoring.descriptors import STANDARD_WIDTH
from ..shipped import model_hash
from .contents import FINGERPRINTS, FORMAT, GALLERY, INK, LETTER_MODEL, PASSAGE_TRIALS, PLATES, STYLE_MODEL, TRIALS
from .migrations import migrated_contents, migrated_parts
from .profile import Profile

_log = logging.getLogger(__name__)

_CONTENTS = "profile.json"
_COMPRESSED_PARTS = (INK,)
"""Pictures compress well, and scoring does not read them. The fits are stored as they are, to open quickly."""
_PARTS_WITH_GAPS = (GALLERY, TRIALS, PASSAGE_TRIALS)
"""In these NaN means that something was not measured. Anywhere else it means damage."""
_MOST_MEMBERS = 50_000
_FIXED_DATE = (2000, 1, 1, 0, 0, 0)
"""On every member, so that the same references give the same bytes."""


def save_profile(profile: Profile, file: Path) -> None:
    with replacing(file) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        contents = msgspec.json.encode(profile.contents)
        archive.writestr(zipfile.ZipInfo(_CONTENTS, _FIXED_DATE), contents, zipfile.ZIP_DEFLATED)
        fits = list(profile.contents.controls)
        for part in [*fits, TRIALS, PASSAGE_TRIALS, FINGERPRINTS, INK, PLATES]:
            packing = zipfile.ZIP_DEFLATED if part in _COMPRESSED_PARTS else zipfile.ZIP_STORED
            for name, array in profile.load(part).items():
                stream = io.BytesIO()
                np.save(stream, array, allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{part}/{name}.npy", _FIXED_DATE), stream.getvalue(), packing)
        if sum(member.file_size for member in archive.infolist()) > limits.PROFILE_BYTES:
            raise InputError("This profile would pass the limit of 2 GB. Enrol fewer hands in one.", "too_large")


@contextmanager
def damaged_on_error(file: Path | str) -> Iterator[None]:
    """Report whatever goes wrong in reading or using a profile as damage to it. The log keeps the real error."""
    try:
        yield
    except ScribeError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise limits.unreadable(Path(file), error) from error
    except Exception as error:
        _log.debug("%s could not be used as a profile", file, exc_info=True)
        message = f"{file} is damaged, or is not a scribe profile. Enrol the hands again."
        raise InputError(message, "bad_profile") from error


def _load_part(file: Path, part: str) -> Arrays:
    arrays = {}
    with damaged_on_error(file), zipfile.ZipFile(file) as archive:
        for member in archive.namelist():
            if member.startswith(f"{part}/"):
                array = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                if array.dtype.kind == "f" and part not in _PARTS_WITH_GAPS and not np.isfinite(array).all():
                    raise ValueError(f"{member} is not finite")
                arrays[member.removeprefix(f"{part}/").removesuffix(".npy")] = array
    return arrays


def _check_shapes(profile: Profile) -> None:
    """Shapes that do not agree would fail later, in the middle of a batch."""
    fitted, hand_count = profile.fitted(), len(profile.contents.hands)
    scorer, model = fitted.scorer, fitted.scorer.letter_model
    class_count, dimensions = model.recogniser.class_count, model.typicality.whitening.shape[1]
    if (
        model.recogniser.discriminant.weights.shape != (STANDARD_WIDTH, class_count)
        or model.typicality.letter_forms.shape != (class_count, hand_count, dimensions)
        or fitted.calibration.reference_conditions.shape != (hand_count,)
        or np.shape(np.asarray(scorer.class_weights)) != (class_count,)
        or len(scorer.hands) < 2
        or scorer.temperature <= 0
    ):
        raise ValueError("its arrays do not agree")


def _check_size(archive: zipfile.ZipFile, file: Path) -> None:
    members = archive.infolist()
    if (
        archive.getinfo(_CONTENTS).file_size > limits.XML_BYTES
        or len(members) > _MOST_MEMBERS
        or sum(member.file_size for member in members) > limits.PROFILE_BYTES
    ):
        raise InputError(f"{file} is larger than the limit for a profile.", "too_large")


@lru_cache(maxsize=2)
def _opened(file: Path, _time_and_size: tuple[int, int]) -> Profile:
    """A batch opens its profile for every page, so the last ones are kept for as long as their files are unchanged."""
    with zipfile.ZipFile(file) as archive:
        _check_size(archive, file)
        saved = msgspec.json.decode(archive.read(_CONTENTS))
        if saved["format"] > FORMAT:
            raise InputError(f"{file} was made by a newer scribe. Upgrade to open it.", "bad_profile")
        # Reading a member checks its checksum. Ink and photographs are large, and are checked only when used.
        for member in archive.infolist():
            if not member.filename.startswith((f"{INK}/", f"{PLATES}/")):
                archive.read(member)
    contents = migrated_contents(saved)
    _log.debug("Opened %s: format %d, recipe %s, hands %s", file, contents.format, contents.recipe.name, contents.hands)
    return Profile(contents, migrated_parts(contents, partial(_load_part, file)), str(file), file_sha256(file))


def open_stored(file: Path) -> Profile:
    """A profile, whether or not this release can score by it."""
    with damaged_on_error(file):
        status = file.stat()
        return _opened(file.absolute(), (status.st_mtime_ns, status.st_size))


def open_profile(file: Path) -> Profile:
    """A profile that this release can score by."""
    profile = open_stored(file)
    needed = [LETTER_MODEL, STYLE_MODEL] if profile.contents.recipe.classifier.uses_style_model else [LETTER_MODEL]
    if any(profile.contents.models.get(name, model_hash(name)) != model_hash(name) for name in needed):
        raise InputError(
            f"{file} was fitted for other models than this release has. Give it to scribe enroll to fit it again.",
            "bad_profile",
        )
    with damaged_on_error(file):
        _check_shapes(profile)
    return profile
