"""Samples that are deep, signed or fractional, brought to 8 bits.

A photograph is scaled so that zero is black and its brightest sample is white. Stored profiles know their
references by the hash of the result, so that arithmetic must not change. The rest is for scientific images,
which may have no natural zero, and may hold faulty or missing samples.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

# Arithmetic is done on about this many samples at a time, so that no large image is ever copied as floats.
_BAND_SAMPLES = 2_000_000
# Medians and quantiles are taken from about this many samples.
_SURVEY_SAMPLES = 1_000_000
# A clump of faulty samples may be this share of an image. The ink of even a few lines is several times more.
_FAULTY_SHARE = 0.0005
# Samples that differ by less than this share of their level sit on an offset, and ink so faint would be lost.
_LEAST_CONTRAST = 0.15
# High bytes that stay below this come from a sensor of 14 bits or fewer.
_DIM_TOP_BYTE = 64


def to_eight_bits(samples: np.ndarray, no_data: float | None = None, zero_is_white: bool = False) -> np.ndarray:
    """(rows, columns) or (rows, columns, 3) samples of any type as uint8 of the same shape, with 0 for black.

    NaN, infinities and samples equal to `no_data` are missing. They, and hot or dead pixels far outside the
    range of the picture, take the value of their neighbours, or of the paper where a whole area is missing.
    """
    surveyed = _survey(samples)
    surveyed = surveyed[~_missing(surveyed, no_data)]
    if not surveyed.size:
        return np.full(samples.shape, 255, np.uint8)
    paper = float(np.median(surveyed))

    low, high = _range_of_picture(samples, no_data, paper)
    sits_on_offset = 0 < high - low < _LEAST_CONTRAST * high
    from_zero = low >= 0 and not sits_on_offset
    floor, ceiling = _bounds_of_sound_samples(low, high, from_zero)

    least, greatest = high, low
    for _, band, _ in _bands(samples, no_data, paper):
        sound = (band >= floor) & (band <= ceiling)
        least = float(band.min(where=sound, initial=least))
        greatest = float(band.max(where=sound, initial=greatest))

    if not zero_is_white:
        black, white = (0 if from_zero else least), greatest
    elif from_zero and samples.dtype.kind == "u":
        # Black is the top of the sensor's scale, which may have fewer bits than the file.
        black, white = 2 ** int(greatest).bit_length() - 1, least
    else:
        black, white = greatest, least

    result = np.zeros(samples.shape, np.uint8)
    if black == white:
        return result
    for rows, band, missing in _bands(samples, no_data, paper):
        faulty = missing | (band < floor) | (band > ceiling)
        if faulty.any():
            band[faulty] = _despeckled(band)[faulty]
        band.clip(min(black, white), max(black, white), out=band)
        result[rows] = cv2.convertScaleAbs(band - np.float32(black), alpha=255 / abs(white - black))
    return result


def with_opacity(colour: np.ndarray, alpha: np.ndarray) -> Image.Image:
    """Deep grey or RGB samples and their (rows, columns) alpha as an image in mode LA or RGBA."""
    opacity = top_byte(alpha)
    # Where the paper is transparent, the brightest sample may be ink, which must not become white.
    paper_is_transparent = np.median(_survey(opacity)) < 255
    if paper_is_transparent or (colour.dtype.kind == "u" and not is_dim(top_byte(_survey(colour)))):
        return Image.fromarray(np.dstack([top_byte(colour), opacity]))
    return Image.fromarray(np.dstack([to_eight_bits(colour), to_eight_bits(alpha)]))


def top_byte(samples: np.ndarray) -> np.ndarray:
    """Samples on a fixed scale as uint8. The scale is the whole range of an integer type, or 0 to 1 for floats."""
    if samples.dtype.kind == "f":
        return (np.nan_to_num(samples).clip(0, 1) * 255).round().astype(np.uint8)
    spare_bits = int(np.iinfo(samples.dtype).max).bit_length() - 8
    return (samples.clip(0) >> max(0, spare_bits)).astype(np.uint8)


def is_dim(top_bytes: np.ndarray) -> bool:
    """Whether cutting deep samples to these high bytes has lost most of their tones."""
    # The median is the paper, however many pixels are hot.
    return bool(np.median(_survey(top_bytes)) < _DIM_TOP_BYTE)


def _bounds_of_sound_samples(low: float, high: float, from_zero: bool) -> tuple[float, float]:
    """The values beyond which a sample is a fault, in a picture that ranges from `low` to `high`.

    A highlight may be twice as far from black as the rest of the picture. Black is 0 if `from_zero`, and else `low`.
    """
    if low == high == 0:
        return -np.inf, np.inf
    if from_zero:
        return min(0, 2 * low - high), 2 * high
    return 2 * low - high, 2 * high - low


def _survey_step(samples: np.ndarray) -> int:
    """The step between rows, and between columns, that leaves about `_SURVEY_SAMPLES`."""
    return max(1, int((samples.size / _SURVEY_SAMPLES) ** 0.5))


def _survey(samples: np.ndarray) -> np.ndarray:
    """An even spread of the samples, as a view with fewer rows and columns."""
    step = _survey_step(samples)
    return samples[::step, ::step]


def _missing(samples: np.ndarray, no_data: float | None) -> np.ndarray:
    """Which samples hold no measurement. A number too large for float32 is a mark for that too."""
    floats = samples.astype(np.float32)
    missing = ~np.isfinite(floats)
    if no_data is not None:
        missing |= floats == np.float32(no_data)
    return missing


def _bands(samples: np.ndarray, no_data: float | None, paper: float) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """For each band of rows: its slice, a float32 copy with `paper` for missing samples, and which those were."""
    height = max(1, _BAND_SAMPLES // samples[0].size)
    for top in range(0, len(samples), height):
        rows = slice(top, top + height)
        band = samples[rows].astype(np.float32, order="C")
        missing = _missing(band, no_data)
        band[missing] = paper
        yield rows, band, missing


def _despeckled(band: np.ndarray) -> np.ndarray:
    """The median of each 3 by 3 square, which removes lone pixels and the faulty rows or columns of a sensor."""
    return cv2.medianBlur(band, 3)


def _range_of_picture(samples: np.ndarray, no_data: float | None, paper: float) -> tuple[float, float]:
    """The low and high values of the picture itself, which faulty samples cannot move."""
    step = _survey_step(samples)
    spread = [_despeckled(band)[::step, ::step].flatten() for _, band, _ in _bands(samples, no_data, paper)]
    low, high = np.quantile(np.concatenate(spread), [_FAULTY_SHARE, 1 - _FAULTY_SHARE], method="nearest")
    return float(low), float(high)
