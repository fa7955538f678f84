"""Any image, PDF or file of pen trajectories, decoded to upright pixels."""

import hashlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from .. import limits
from ..errors import InputError, ScribeError
from . import pdf, trajectories

_FORMATS = ("JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF", "PPM", "AVIF")
_TIFF_SUBFILE_TYPE = 254


@contextmanager
def _decoding(file: Path) -> Iterator[None]:
    """Whatever a decoder raises on a damaged file becomes one plain error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except ScribeError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(file) from error
    except UnidentifiedImageError as error:
        cause = "is not an image that scribe can read" if file.stat().st_size else "is empty"
        raise InputError(f"{file} {cause}.") from error
    except Exception as error:
        raise limits.unreadable(file, error) from error


def _too_large(file: Path) -> InputError:
    megapixels = limits.PIXELS // 1_000_000
    return InputError(f"{file} has more than {megapixels} megapixels. Crop it or scale it down.", "too_large")


def _open(file: Path) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = limits.PIXELS
    return Image.open(file, formats=_FORMATS)


def _frames(image: Image.Image) -> list[int]:
    """The frames that are pages. A pyramidal TIFF's reduced copies and a photograph's preview are not."""
    if image.format != "TIFF":
        return [0]
    frames: list[int] = []
    for frame in range(limits.PAGES_IN_FILE + 1):
        try:
            image.seek(frame)
        except EOFError:
            break
        if not image.tag_v2.get(_TIFF_SUBFILE_TYPE, 0) & 1:  # type: ignore[attr-defined]
            frames.append(frame)
    return frames or [0]


def count_pages(file: Path) -> int:
    suffix = file.suffix.lower()
    with _decoding(file):
        if suffix == ".pdf":
            count = pdf.count_pages(file)
        elif suffix in trajectories.SUFFIXES:
            return len(trajectories.samples(file))
        else:
            with _open(file) as image:
                count = len(_frames(image))
    if count > limits.PAGES_IN_FILE:
        raise InputError(f"{file} has more than {limits.PAGES_IN_FILE} pages. Split it.", "too_large")
    return count


def _deep_pixels(file: Path, image: Image.Image, frame: int) -> np.ndarray | None:
    """Samples of more than 8 bits, which Pillow would clip (grey) or cut to their high byte (colour)."""
    if image.mode.startswith(("I", "F")):
        return np.asarray(ImageOps.exif_transpose(image))
    if image.mode == "RGB" and ";16" in str(getattr(image, "tile", "")):
        import cv2

        flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR_RGB
        return cv2.imdecodemulti(np.fromfile(file, np.uint8), flags, range=(frame, frame + 1))[1][0]
    return None


def _decode(file: Path, number: int) -> Image.Image:
    suffix = file.suffix.lower()
    if suffix == ".pdf":
        return pdf.page_image(file, number)
    if suffix in trajectories.SUFFIXES:
        return trajectories.render(trajectories.samples(file)[number - 1])
    with _open(file) as image:
        frame = _frames(image)[number - 1]
        image.seek(frame)
        if image.width * image.height > limits.PIXELS:
            raise _too_large(file)
        if (deep := _deep_pixels(file, image, frame)) is not None:
            import cv2

            return Image.fromarray(cv2.convertScaleAbs(deep, alpha=255 / max(float(deep.max()), 1e-6)))
        ImageOps.exif_transpose(image, in_place=True)
        return image


def read_image(file: Path, number: int = 1, mode: str = "L") -> np.ndarray:
    """Page `number` of a file as 8-bit grey, or as RGB for pictures in reports."""
    with _decoding(file):
        image = _decode(file, number)
        if image.has_transparency_data:
            image = image.convert("RGBA")
            paper = Image.new(mode, image.size, "white")
            paper.paste(image.convert(mode), mask=image.getchannel("A"))
            image = paper
        elif image.mode == "LAB":
            image = image.getchannel("L")
        return np.asarray(image if image.mode == mode else image.convert(mode))


def digest(grey: np.ndarray) -> str:
    """A hash of the pixels, which stays the same when the file is renamed or saved again without loss."""
    sha = hashlib.sha256(str(grey.shape).encode())
    sha.update(np.ascontiguousarray(grey).data)
    return sha.hexdigest()
