"""Any image, PDF or file of pen trajectories, decoded to upright pixels.

The modules for PDF and TIFF are imported only when such a file is met, because their libraries are slow to load.
"""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from .. import limits
from ..errors import InputError, ScribeError
from . import photographs, rasters, trajectories

# When several images share the name of a layout or a transcription, the first in this order is taken.
SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".jp2",
    ".j2k",
    ".jpx",
    ".webp",
    ".bmp",
    ".gif",
    ".avif",
    ".pgm",
    ".ppm",
    ".pbm",
    ".pdf",
    ".heic",
    ".heif",
    ".hif",
    ".jpf",
    ".ptif",
    ".btf",
)

# TIFF and BigTIFF, each in both byte orders.
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def count_pages(file: Path) -> int:
    """How many pages the file holds. Thumbnails, reduced copies, masks and depth maps are not pages."""
    suffix = file.suffix.lower()
    with _decoding(file):
        if suffix in trajectories.SUFFIXES:
            return len(trajectories.samples(file))
        if suffix == ".pdf":
            from . import pdf

            count = pdf.count_pages(file)
        elif _is_tiff(file):
            from . import tiff_pages

            count = tiff_pages.count_pages(file)
        else:
            # Opening it shows that the file is an image at all.
            photographs.open_image(file).close()
            count = 1
    if count > limits.PAGES_IN_FILE:
        raise rasters.too_many_pages(file)
    return count


def read_image(file: Path, number: int = 1, mode: str = "L") -> np.ndarray:
    """Page `number` of a file, counted from 1, as uint8.

    Mode "L" gives (rows, columns) of grey. Mode "RGB" gives (rows, columns, 3), for pictures in reports.
    """
    with _decoding(file):
        return np.asarray(rasters.on_paper(_decode(file, number), mode))


def pixels_hash(grey: np.ndarray) -> str:
    """A hash of the pixels, which stays the same when the file is renamed or saved again without loss."""
    sha = hashlib.sha256(str(grey.shape).encode())
    sha.update(np.ascontiguousarray(grey).data)
    return sha.hexdigest()


def _decode(file: Path, number: int) -> Image.Image:
    """Page `number` of a file, upright and in 8 bits, from the decoder for its format."""
    suffix = file.suffix.lower()
    if suffix in trajectories.SUFFIXES:
        return trajectories.render(trajectories.samples(file)[number - 1])
    if suffix == ".pdf":
        from . import pdf

        return pdf.page_image(file, number)
    if _is_tiff(file):
        from . import tiff_pages

        return tiff_pages.page_image(file, number)
    if number != 1:
        raise InputError(f"{file} has no page {number}.", "not_found")
    return photographs.page_image(file)


def _is_tiff(file: Path) -> bool:
    """Whether a file is a TIFF. Its first bytes decide, because downloaded images often have the wrong suffix."""
    with file.open("rb") as stream:
        return stream.read(4) in _TIFF_SIGNATURES


@contextmanager
def _decoding(file: Path) -> Iterator[None]:
    """A context in which whatever a decoder raises on a damaged file becomes one plain InputError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ScribeError:
        raise
    except Image.DecompressionBombError as error:
        raise rasters.too_large(file) from error
    except UnidentifiedImageError as error:
        cause = "is not an image that scribe can read" if file.stat().st_size else "is empty"
        raise InputError(f"{file} {cause}.") from error
    except Exception as error:
        raise limits.unreadable(file, error) from error
