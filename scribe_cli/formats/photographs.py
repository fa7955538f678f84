"""Formats that hold one page, such as JPEG, PNG, JPEG 2000 and HEIC, decoded by Pillow."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageFile

from .. import limits
from . import depth, rasters

# Pillow knows many more, some through outside programs. A file is tried only as one of these.
_FORMATS = ("JPEG", "PNG", "JPEG2000", "WEBP", "BMP", "GIF", "PPM", "AVIF")


def open_image(file: Path) -> ImageFile.ImageFile:
    """The image with its header read and its pixels not yet decoded. Of a HEIF file, this is the primary image."""
    Image.MAX_IMAGE_PIXELS = limits.PIXELS
    with file.open("rb") as stream:
        may_be_heif = stream.read(8).endswith(b"ftyp")
    if not may_be_heif:
        return Image.open(file, formats=_FORMATS)
    import pillow_heif

    pillow_heif.register_heif_opener()
    return Image.open(file, formats=("AVIF", "HEIF"))


def page_image(file: Path) -> Image.Image:
    """The file's image, upright and in 8 bits."""
    with open_image(file) as image:
        if image.width * image.height > limits.PIXELS:
            raise rasters.too_large(file)
        decoded = _in_eight_bits(file, image)
        return rasters.upright(decoded, image.getexif().get(ExifTags.Base.Orientation, 1))


def _in_eight_bits(file: Path, image: ImageFile.ImageFile) -> Image.Image:
    """The image decoded to 8 bits a sample.

    Pillow keeps deep grey, but cuts deep colour to its high byte and shifts signed JPEG 2000 to unsigned. Those are
    decoded by imagecodecs.
    """
    is_deep_grey = image.mode.startswith(("I", "F"))
    is_deep_png = image.format == "PNG" and ";16" in str(image.tile[0].args)

    if is_deep_png and not is_deep_grey:
        import imagecodecs

        return _from_samples(imagecodecs.png_decode(file.read_bytes()))
    if image.format == "JPEG2000" and (is_deep_grey or _is_dim_colour(image)):
        import imagecodecs

        samples = imagecodecs.jpeg2k_decode(file.read_bytes())
        # Colour of 8 bits that is merely dark was decoded rightly.
        return image if samples.itemsize == 1 else _from_samples(samples)
    if is_deep_grey:
        return _from_samples(np.asarray(image))
    image.load()
    return image


def _is_dim_colour(image: Image.Image) -> bool:
    """Whether Pillow's 8-bit colour is so dark that it may be only the high byte of deeper samples."""
    return image.mode in ("RGB", "RGBA", "LA") and depth.is_dim(np.asarray(image.getchannel(0)))


def _from_samples(samples: np.ndarray) -> Image.Image:
    """Deep samples as an 8-bit image.

    They are (rows, columns) of grey, or have a last axis of grey and alpha, of RGB, or of RGB and alpha.
    """
    if samples.shape[2:] == (2,):
        return depth.with_opacity(samples[..., 0], samples[..., 1])
    if samples.shape[2:] == (4,):
        return depth.with_opacity(samples[..., :3], samples[..., 3])
    return Image.fromarray(depth.to_eight_bits(samples))
