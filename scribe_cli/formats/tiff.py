"""One frame of a TIFF as an 8-bit image. tifffile decodes the samples, and this module says what they mean.

Section numbers refer to TIFF 6.0. Which frames are pages is decided in `tiff_pages`.
"""

import logging
import math
import mmap
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffFile, TiffPage

from .. import limits
from ..errors import InputError
from . import depth, rasters

# tifffile logs every odd tag. Without a handler, Python would print those among the results.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

# Four 16-bit samples a pixel, so that a stack of bands takes no more memory than the largest photograph.
_BYTES_A_PIXEL = 8

# How many of a pixel's samples are read as its colour. Of L*a*b*, lightness is enough.
_COLOUR_SAMPLES: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.CIELAB: 1,
    PHOTOMETRIC.ICCLAB: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}


def open_tiff(file: Path) -> TiffFile:
    """The file as plain frames. For these microscopes' formats, tifffile would read every frame on opening."""
    return TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False)


def frame_at(tiff: TiffFile, offset: int, index: int) -> TiffPage:
    """The frame whose directory starts at byte `offset`, read without walking the `index` frames before it."""
    tiff.filehandle.seek(offset)
    return TiffPage(tiff, index=index)


def cut_short(file: Path) -> InputError:
    """The error for a TIFF that ends before its frames do."""
    return InputError(f"{file} is cut short or damaged. Copy or download it again.")


def upright_image(file: Path, frame: TiffPage) -> Image.Image:
    """A frame as an 8-bit image, turned as its Orientation tag says."""
    return rasters.upright(stored_image(file, frame), _orientation(frame))


def stored_image(file: Path, frame: TiffPage) -> Image.Image:
    """The frame with its rows and columns as they are stored, whatever its Orientation tag says."""
    _check(file, frame)
    is_plain_jpeg = frame.compression == COMPRESSION.JPEG and frame.planarconfig == PLANARCONFIG.CONTIG
    if frame.compression == COMPRESSION.OJPEG or (frame.photometric == PHOTOMETRIC.YCBCR and not is_plain_jpeg):
        return _through_libtiff(file, frame)

    # tifffile's order is (separate samples, depth, rows, columns, interleaved samples). The first or last is 1.
    planes = frame.asarray(squeeze=False)[:, 0]
    samples = planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)
    count = _COLOUR_SAMPLES[frame.photometric]
    colour = samples[..., 0] if count == 1 else samples[..., :count]
    alpha, premultiplied = _alpha(frame, samples)

    if frame.photometric == PHOTOMETRIC.PALETTE:
        image = _from_palette(frame, colour)
    elif frame.photometric == PHOTOMETRIC.SEPARATED:
        inks = depth.top_byte(colour)
        image = Image.frombytes("CMYK", (frame.imagewidth, frame.imagelength), inks.tobytes())
    elif samples.dtype in (np.bool_, np.uint8):
        image = _from_shallow(frame, colour)
    elif alpha is not None and frame.photometric != PHOTOMETRIC.MINISWHITE:
        image = depth.with_opacity(colour, alpha)
        alpha = None  # It is in the image already.
    else:
        zero_is_white = frame.photometric == PHOTOMETRIC.MINISWHITE
        image = Image.fromarray(depth.to_eight_bits(colour, _no_data(frame), zero_is_white))

    if alpha is not None:
        image = image.convert("RGB")
        image.putalpha(Image.fromarray(depth.top_byte(alpha)))
    if premultiplied:
        image = Image.merge("RGBa", image.convert("RGBA").split()).convert("RGBA")
    return image


def _check(file: Path, frame: TiffPage) -> None:
    """Refuse, from its tags alone, a frame that is too large, incomplete or of a kind that is not a picture."""
    if max(frame.imagewidth * frame.imagelength, frame.tilewidth * frame.tilelength) > limits.PIXELS:
        raise rasters.too_large(file)
    if frame.dtype is None or frame.dtype.kind == "c" or frame.imagedepth > 1:
        raise InputError(f"{file} holds measurements that are not a flat picture. Export one band as a TIFF.")
    if frame.photometric not in _COLOUR_SAMPLES:
        raise InputError(f"{file} holds raw or unusual colours. Export it as a grey or RGB TIFF.")
    if max(frame.nbytes, math.prod(frame.chunks) * frame.dtype.itemsize) > limits.PIXELS * _BYTES_A_PIXEL:
        raise InputError(f"{file} has too many bands or bits for its size. Export one band, or crop it.", "too_large")
    # The fax and JPEG decoders would fill in what is missing without complaint.
    ends = (offset + length for offset, length in zip(frame.dataoffsets, frame.databytecounts, strict=False))
    if frame.compression != COMPRESSION.NONE and max(ends, default=0) > frame.parent.filehandle.size:
        raise cut_short(file)


def _orientation(frame: TiffPage) -> int:
    return frame.tags.valueof("Orientation", 1)


def _no_data(frame: TiffPage) -> float | None:
    """The value that marks missing samples. `frame.nodata` will not do: it is 0 when there is no such tag."""
    written = frame.tags.valueof("GDAL_NODATA")
    return float(written.replace(",", ".")) if written else None


def _alpha(frame: TiffPage, samples: np.ndarray) -> tuple[np.ndarray | None, bool]:
    """The (rows, columns) opacity, if any, and whether the colours are already multiplied by it (section 18).

    Extra samples of no stated meaning, such as infrared, are left out.
    """
    first_extra = samples.shape[-1] - len(frame.extrasamples)
    for position, meaning in enumerate(frame.extrasamples, first_extra):
        if meaning in (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA):
            return samples[..., position], meaning == EXTRASAMPLE.ASSOCALPHA
    # Older programs write RGBA without the tag that says so.
    if frame.photometric == PHOTOMETRIC.RGB and first_extra == 4:
        return samples[..., 3], False
    return None, False


def _from_shallow(frame: TiffPage, colour: np.ndarray) -> Image.Image:
    """Grey or RGB of 1 to 8 bits, whose scale is fixed."""
    tones = colour.astype(np.uint8, copy=False)
    # Bits that differ by channel, as in RGB 565, come as a tuple, and tifffile has scaled those already.
    if isinstance(frame.bitspersample, int) and frame.bitspersample < 8:
        tones = np.linspace(0, 255, 2**frame.bitspersample).round().astype(np.uint8)[tones]
    return Image.fromarray(255 - tones if frame.photometric == PHOTOMETRIC.MINISWHITE else tones)


def _from_palette(frame: TiffPage, indices: np.ndarray) -> Image.Image:
    """The RGB image that (rows, columns) of indices into the frame's colour map stand for."""
    colours = np.asarray(frame.colormap).T
    # Section 5 asks for 16 bits a colour, but some programs write 8.
    if colours.max() > 255:
        colours = colours >> 8
    if indices.dtype == bool:
        # NumPy would take booleans for a mask, and not for the indices 0 and 1.
        indices = indices.view(np.uint8)
    return Image.fromarray(colours.astype(np.uint8)[indices])


def _through_libtiff(file: Path, frame: TiffPage) -> Image.Image:
    """A frame as RGB, decoded by libtiff.

    tifffile cannot give RGB for YCbCr outside JPEG (section 21), or for old JPEG (section 22).
    """
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as contents:
        image = Image.fromarray(imagecodecs.tiff_decode(contents, index=frame.index, asrgb=True)).convert("RGB")
    # libtiff flips for orientations 2 to 4, and treats 5 to 8 as 1 to 4. The same flip again undoes that.
    orientation = _orientation(frame)
    return rasters.upright(image, orientation - 4 if orientation > 4 else orientation)
