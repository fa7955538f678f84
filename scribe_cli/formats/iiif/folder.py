"""The files of a downloaded manuscript: what each is called, whether it is done, and how it is saved."""

import os
from pathlib import Path

from ...errors import InputError, UsageError
from ..crops import safe_name
from ..files import replacing
from ..images import SUFFIXES as IMAGE_SUFFIXES
from ..paths import beside
from .choosing import ChosenImage
from .copies import ImageCopy, read_image_copy
from .web import CutShort, WrongContent

# A file's name may have 255 bytes. These leave room for the numbers, the suffix, and a scratch file's prefix.
_PAGE_LABEL_BYTES = 180
_IMAGE_LABEL_BYTES = 36
# A PDF with a page's name is the user's report on it, not the page.
_PAGE_SUFFIXES = tuple(suffix for suffix in IMAGE_SUFFIXES if suffix != ".pdf")
# How a JPEG and a PNG begin and end.
_ENDINGS = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82"}


def _name_part(label: str, most_bytes: int) -> str:
    """A label as part of a file's name. It has no dots, which would be taken for the start of a suffix."""
    return safe_name(label.replace(".", "_")).encode()[:most_bytes].decode(errors="ignore")


def _stem(wanted: ChosenImage) -> str:
    """The name of an image's file, without its suffix.

    Whatever makes the image differ from a page's plain first image is in the name, so neither passes for the other.
    """
    stem = f"{wanted.canvas.number:04}_{_name_part(wanted.canvas.label, _PAGE_LABEL_BYTES)}".rstrip("_")
    if wanted.index > 1:
        stem += f"_image{wanted.index}_{_name_part(wanted.picture.label, _IMAGE_LABEL_BYTES)}".rstrip("_")
    excerpt = wanted.picture.excerpt
    if not excerpt.is_everything:
        stem += "_turned" if excerpt.region == "full" else "_part"
    return stem


def _is_cut_short(file: Path) -> bool:
    """Whether a file is the first part of an image, as release 1.1 could leave. Few need decoding to tell."""
    try:
        with file.open("rb") as body:
            start = body.read(2)
            ending = _ENDINGS.get(start)
            if ending is None:
                return not start  # An empty file is no page, and replacing it loses nothing.
            body.seek(max(0, file.stat().st_size - len(ending)))
            if body.read() != ending:
                read_image_copy(body)
    except CutShort:
        return True
    except (OSError, InputError, WrongContent):
        return False
    return False


class DownloadFolder:
    """The folder that a manuscript is downloaded to.

    A page that is there is never replaced without `force`, for the user may have retouched it.
    """

    def __init__(self, path: Path, force: bool) -> None:
        if os.path.lexists(path) and not path.is_dir():
            raise UsageError(f"{path} is a file. Give the name of a folder.")
        self._path = path
        self._force = force

    def refuse_foreign_files(self, wanted: list[ChosenImage]) -> None:
        """Raise UsageError if any of these images has a file here already.

        This is for a folder that scribe has not downloaded to, where a file with a page's name is not that page.
        """
        if self._force:
            return
        for image in wanted:
            if file := self._existing(image):
                raise UsageError(
                    f"{file} is there already, and no RIGHTS.md says that it is from this manuscript. "
                    "Choose another folder, or add --force to replace it."
                )

    def finished(self, wanted: ChosenImage) -> Path | None:
        """The file that holds an image already. None if it has to be fetched."""
        file = None if self._force else self._existing(wanted)
        return None if file is None or _is_cut_short(file) else file

    def save(self, wanted: ChosenImage, copy: ImageCopy) -> Path:
        """Save a page whole or not at all, and return its file."""
        file = self._path / f"{_stem(wanted)}{copy.suffix}"
        earlier = file if file.is_file() else self._existing(wanted)
        if earlier and not self._force and not _completes(copy, earlier):
            raise UsageError(
                f"{earlier} is damaged, and is not a part of what the library now gives. "
                "Delete it or move it away, and run this again."
            )
        with replacing(file) as scratch:
            copy.save(scratch)
        if earlier and not earlier.samefile(file):  # In another format, it would be read as a second page.
            earlier.unlink()
        return file

    def _existing(self, wanted: ChosenImage) -> Path | None:
        return beside(self._path / _stem(wanted), _PAGE_SUFFIXES)


def _completes(copy: ImageCopy, file: Path) -> bool:
    """Whether `copy` begins with every byte of `file`, so that nothing is lost by replacing it."""
    return isinstance(copy.content, bytes) and copy.content.startswith(file.read_bytes())
