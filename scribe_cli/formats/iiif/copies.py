"""A copy of an image: the bytes that a server sent, checked to be whole, or pixels that scribe put together."""

import codecs
import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from PIL import Image

from ... import limits
from ...errors import InputError
from .values import Size
from .web import CutShort, WrongContent

# Only these decoders see a stranger's bytes. They are the ones that the other commands read with.
_SUFFIXES = {
    "JPEG": ".jpg",
    "PNG": ".png",
    "TIFF": ".tiff",
    "JPEG2000": ".jp2",
    "WEBP": ".webp",
    "GIF": ".gif",
    "BMP": ".bmp",
    "PPM": ".ppm",
    "AVIF": ".avif",
}
# Pixels in these of Pillow's modes need no converting before they are joined or saved as PNG.
_KEPT_MODES = ("L", "RGB", "RGBA", "I;16")
# The level of compression, out of 9. On a photograph, more takes much longer and saves little.
_PNG_EFFORT = 3
# This many bytes from the start of an answer are looked at to tell whether it is text.
_SIGNATURE_BYTES = 64


@dataclass(frozen=True)
class ImageCopy:
    """One copy of an image, in memory.

    Attributes:
        content: A file as it arrived, which is saved untouched; or pixels, which are saved without loss.
        size: Its size in pixels.
        suffix: The suffix for its format, such as ".jpg".
    """

    content: bytes | Image.Image
    size: Size
    suffix: str

    @classmethod
    def of_pixels(cls, image: Image.Image) -> "ImageCopy":
        """A copy of an image that scribe has joined, cut or turned itself."""
        return cls(image, Size(*image.size), ".png")

    def pixels(self) -> Image.Image:
        """The image in a mode that PNG can hold, and in which pieces can be joined (a palette cannot be)."""
        if not isinstance(self.content, bytes):
            return self.content
        image = _open(io.BytesIO(self.content))
        if image.mode in _KEPT_MODES:
            return image
        if image.mode.startswith("I"):
            return image.convert("I").convert("I;16")
        opaque_mode = "L" if image.mode == "1" else "RGB"
        converted = image.convert("RGBA" if image.has_transparency_data else opaque_mode)
        converted.info.pop("icc_profile", None)  # The profile describes the mode that the image had before.
        return converted

    def save(self, file: Path) -> None:
        if isinstance(self.content, bytes):
            file.write_bytes(self.content)
        else:
            self.content.save(file, "PNG", compress_level=_PNG_EFFORT)


def too_many_pixels(size: Size | None = None) -> InputError:
    """The error for an image that is over the limit, with its size if that is known."""
    subject = f"The image of {size} pixels" if size else "The image"
    return InputError(
        f"{subject} is over the limit of {limits.PIXELS / 1e6:g} megapixels. "
        "Save a part of it, or a smaller copy, from the library's viewer.",
        "too_large",
    )


def _open(body: IO[bytes]) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = limits.PIXELS
    body.seek(0)
    with warnings.catch_warnings(action="ignore"):
        return Image.open(body, formats=tuple(_SUFFIXES))


def _is_text(body: IO[bytes]) -> bool:
    """Whether a body that no decoder knows is a web page or a message, and so not the stump of an image."""
    body.seek(0)
    start = body.read(_SIGNATURE_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    return start.startswith((b"<", b"{")) or (start.isascii() and start.decode().isprintable() and bool(start))


def read_image_copy(body: IO[bytes]) -> ImageCopy:
    """The image in `body`. It is decoded to its end, since nothing else shows that all of it is there."""
    try:
        image = _open(body)
        size = Size(*image.size)
        if size.area > limits.PIXELS:
            raise too_many_pixels(size)
        suffix = _SUFFIXES.get(image.format or "", ".jpg")  # Pillow calls a JPEG with a preview MPO.
        image.draft(None, (1, 1))  # A JPEG is then decoded at an eighth of its size, which still reads every byte.
        with warnings.catch_warnings(action="ignore"):
            image.load()
        _open(body).verify()  # For a PNG, this reads the chunks that follow the pixels.
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_many_pixels() from error
    except Exception as error:  # Each decoder has errors of its own for a damaged file.
        raise (WrongContent("an image") if _is_text(body) else CutShort()) from error
    body.seek(0)
    return ImageCopy(body.read(), size, suffix)
