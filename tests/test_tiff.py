"""TIFFs as imaging laboratories and image servers make them. Each holds a page whose pixels are known."""

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from helpers import QUESTIONED, references, saved
from PIL import Image

import scribe_cli
from scribe_cli import limits
from scribe_cli.formats.images import count_pages, read_image

ORIENTATION_TAG = 274
NO_DATA_TAG = 42113  # GDAL_NODATA
COLOUR = Image.open(QUESTIONED).convert("RGB")
RGB, GREY = np.asarray(COLOUR), np.asarray(COLOUR.convert("L"))
OTHER = np.asarray(Image.open(references(1)[0]).convert("L").resize(COLOUR.size))
# What a deep copy of the page should give: scaled to its brightest pixel, or also to its darkest.
BRIGHTENED = GREY / GREY.max() * 255
STRETCHED = (GREY - GREY.min()) / np.ptp(GREY) * 255
# How each Orientation says the upright page is stored, from the sides that TIFF 6.0 names for row 0 and column 0.
STORED = {
    1: lambda page: page,
    2: lambda page: page[:, ::-1],
    3: lambda page: page[::-1, ::-1],
    4: lambda page: page[::-1],
    5: lambda page: page.swapaxes(0, 1),
    6: lambda page: page[:, ::-1].swapaxes(0, 1),
    7: lambda page: page[::-1, ::-1].swapaxes(0, 1),
    8: lambda page: page[::-1].swapaxes(0, 1),
}
YCBCR = np.asarray(COLOUR.convert("YCbCr"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "page.tif"


def write(file, *frames, **options):
    """Write a TIFF of these frames. Each is an array, or a pair of an array and tifffile's options for it alone."""
    with tifffile.TiffWriter(file, bigtiff=options.pop("bigtiff", False)) as writer:
        for frame in frames:
            pixels, frame_options = frame if isinstance(frame, tuple) else (frame, {})
            writer.write(pixels, metadata=None, **options, **frame_options)
    return file


def assert_near(grey, expected, tolerance=1):
    assert grey.shape == expected.shape
    assert np.abs(grey.astype(float) - expected).max() <= tolerance


def assert_pages(file, *pages):
    """Assert that the file holds exactly these pages, pixel for pixel."""
    assert count_pages(file) == len(pages)
    for number, page in enumerate(pages, 1):
        assert_near(read_image(file, number), page, 0)


def reduced(page, factor, method=cv2.INTER_AREA):
    """The page at 1 / `factor` of its size, with each side rounded up."""
    return cv2.resize(page, (-(-page.shape[1] // factor), -(-page.shape[0] // factor)), interpolation=method)


# Each case has the stored samples, tifffile's options, the grey that they should give, and a tolerance in grey levels.
TURNED = {
    "grey": (GREY, {}, GREY, 0),
    "RGB in LZW tiles": (RGB, {"compression": "lzw", "tile": (256, 256)}, GREY, 0),
    "bilevel": (GREY < 128, {"photometric": "miniswhite"}, 255 * (GREY >= 128), 0),
    "float": (GREY.astype(np.float32), {}, BRIGHTENED, 1),
    "YCbCr": (YCBCR, {"photometric": "ycbcr", "subsampling": (1, 1), "rowsperstrip": 64}, GREY, 2),
}


@pytest.mark.parametrize("case", TURNED)
def test_every_orientation_is_set_upright(case, file):
    pixels, options, expected, tolerance = TURNED[case]
    for orientation, store in STORED.items():
        write(file, store(pixels), extratags=[(ORIENTATION_TAG, "H", 1, orientation)], **options)
        assert_near(read_image(file), expected, tolerance)


DEEP_RGB = RGB.astype(np.uint16) * 257
BLACK = np.zeros_like(RGB)
# These cases have the same form as those of TURNED.
SAMPLE_KINDS = {
    "BigTIFF": (GREY, {"bigtiff": True, "compression": "zstd"}, GREY, 0),
    "planar": (np.moveaxis(RGB, -1, 0), {"photometric": "rgb", "planarconfig": "separate"}, GREY, 0),
    "JPEG": (RGB, {"compression": "jpeg", "compressionargs": {"level": 100}, "tile": (256, 256)}, GREY, 3),
    "4 bits": (GREY >> 4, {"bitspersample": 4}, (GREY >> 4) * 17, 0),
    "min-is-white": (255 - GREY, {"photometric": "miniswhite"}, GREY, 0),
    "palette": (255 - GREY, {"colormap": np.tile(np.arange(255, -1, -1, dtype=np.uint16) * 257, (3, 1))}, GREY, 0),
    "16-bit CMYK": (np.dstack([BLACK, 255 - GREY]).astype(np.uint16) * 257, {"photometric": "separated"}, GREY, 0),
    "infrared": (np.dstack([RGB, OTHER]), {"photometric": "rgb", "extrasamples": ["unspecified"]}, GREY, 0),
    "alpha": (np.dstack([0 * GREY, 255 - GREY]), {"extrasamples": ["unassalpha"]}, GREY, 0),
    "16-bit alpha under brown ink": (
        np.dstack([BLACK + 51, 255 - GREY]).astype(np.uint16) * 257,
        {"photometric": "rgb", "extrasamples": ["unassalpha"]},
        51 + 0.8 * GREY,
        1,
    ),
    "premultiplied": (
        np.dstack([RGB // 2, 0 * GREY + 128]),
        {"photometric": "rgb", "extrasamples": ["assocalpha"]},
        GREY / 2 + 127,
        2,
    ),
    "12 bits packed": (GREY.astype(np.uint16) * 16, {"bitspersample": 12}, BRIGHTENED, 0.5001),
    "16-bit planar": (
        np.moveaxis(DEEP_RGB, -1, 0),
        {"photometric": "rgb", "planarconfig": "separate"},
        GREY / RGB.max() * 255,
        1.5,
    ),
    "16-bit min-is-white": (65535 - GREY.astype(np.uint16) * 257, {"photometric": "miniswhite"}, BRIGHTENED, 1),
    "12-bit min-is-white": (4095 - GREY.astype(np.uint16) * 16, {"photometric": "miniswhite"}, BRIGHTENED, 1),
    "float min-is-white": (1 - GREY / 255, {"photometric": "miniswhite"}, STRETCHED, 1),
    "uint32": (GREY.astype(np.uint32) << 24, {}, BRIGHTENED, 1),
    "int8": ((GREY - 128.0).astype(np.int8), {}, STRETCHED, 1),
    "int16": ((GREY.astype(np.int16) - 128) * 250, {}, STRETCHED, 1),
    "int32, all negative": (GREY.astype(np.int32) * 1000 - 900_000, {}, STRETCHED, 1),
    "float16": (((GREY - 200.0) / 64).astype(np.float16), {}, STRETCHED, 1),
    "float64, tiny": ((GREY - GREY.mean()) * 1e-12, {}, STRETCHED, 1),
    "on an offset": (GREY.astype(np.uint16) * 4 + 32_000, {}, STRETCHED, 1),
}


@pytest.mark.parametrize("case", SAMPLE_KINDS)
def test_every_kind_of_sample_gives_the_page(case, file):
    pixels, options, expected, tolerance = SAMPLE_KINDS[case]
    assert_near(read_image(write(file, pixels, **options)), expected, tolerance)


@pytest.mark.parametrize(
    "mode, compression",
    [("1", "group4"), ("1", "group3"), ("1", "tiff_ccitt"), ("P", "packbits"), ("CMYK", "tiff_lzw"), ("RGB", "jpeg")],
)
def test_ordinary_files_have_the_pixels_that_libtiff_gives(mode, compression, file):
    saved(COLOUR.convert(mode), file, compression=compression)
    with Image.open(file) as reference:
        assert_near(read_image(file), np.asarray(reference.convert("L")), 0)


def test_deep_photographs_keep_the_pixels_that_stored_profiles_know(file):
    deep = GREY.astype(np.uint16) * 16 + np.random.default_rng(0).integers(0, 16, GREY.shape, dtype=np.uint16)
    assert_near(read_image(write(file, deep)), cv2.convertScaleAbs(deep, alpha=255 / float(deep.max())), 0)


def spoilt(pixels, value):
    """The pixels with `value` in a scatter, a clump and a whole column, and where those are."""
    faulty = np.random.default_rng(0).random(GREY.shape) < 0.002
    faulty[20:30, 20:30] = faulty[:, 400] = True
    pixels = pixels.copy()
    pixels[faulty] = value
    return pixels, faulty


@pytest.mark.parametrize(
    "pixels, value, expected",
    [
        (GREY.astype(np.uint16) * 16, 65535, BRIGHTENED),
        (GREY.astype(np.int16) - 200, -32768, STRETCHED),
        (GREY.astype(np.float32) - 200, 1e30, STRETCHED),
        (GREY.astype(np.float32), -9999, BRIGHTENED),
        (GREY.astype(np.float32), np.nan, BRIGHTENED),
        (GREY - 200.0, -np.inf, STRETCHED),
    ],
)
def test_faulty_pixels_do_not_change_the_others(pixels, value, expected, file):
    pixels, faulty = spoilt(pixels, value)
    grey = read_image(write(file, pixels))
    assert_near(grey[~faulty], expected[~faulty])
    assert np.median(np.abs(grey - expected)[faulty]) < 5


@pytest.mark.parametrize("suffix", [".png", ".jp2"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_hot_pixels_in_deep_png_and_jpeg_2000(suffix, channels, tmp_path):
    corner = np.s_[:600, :600]
    pixels, faulty = (array[corner] for array in spoilt(GREY.astype(np.uint16) * 16, 65535))
    pixels = np.dstack([pixels, pixels, pixels, np.full_like(pixels, 65535)][:channels]).squeeze()
    encode = imagecodecs.png_encode if suffix == ".png" else imagecodecs.jpeg2k_encode
    file = tmp_path / f"page{suffix}"
    file.write_bytes(encode(np.ascontiguousarray(pixels)))
    sound = GREY[corner][~faulty]
    assert_near(read_image(file)[~faulty], sound / sound.max() * 255)


@pytest.mark.parametrize("dtype, mark", [("f4", "-3.4028234663852886e+38"), ("i2", "-9999"), ("u2", "65535")])
def test_an_area_without_data_is_paper(dtype, mark, file):
    pixels = np.pad(GREY.astype(dtype), ((0, 0), (0, 1000)), constant_values=float(mark))
    grey = read_image(write(file, pixels, extratags=[(NO_DATA_TAG, "s", 0, mark)]))
    assert_near(grey[:, : GREY.shape[1]], BRIGHTENED)
    assert_near(grey[:, -990:], np.full((len(GREY), 990), np.median(BRIGHTENED)))


def test_a_multispectral_component_gets_the_verdict_of_the_photograph(file, profile, tmp_path):
    component, _ = spoilt((GREY.mean() - GREY) / GREY.std(), 1e6)
    component[:15] = np.nan
    write(file, component, reduced(component, 2, cv2.INTER_NEAREST))
    deep, plain = scribe_cli.verify([file, saved(GREY, tmp_path / "plain.png")], profile, "A")
    assert (deep.verdict, len(deep.sentences)) == ("supported", 16)
    assert deep.soft == pytest.approx(plain.soft, abs=0.03)


def pyramid(page, method=cv2.INTER_AREA):
    """The page, and then nine levels that each halve the one before."""
    return [page, *(reduced(page, 2**level, method) for level in range(1, 10))]


FLAGGED = {"subfiletype": 1}
MASK = (np.ones(GREY.shape, bool), {"photometric": "mask", "subfiletype": 4})
ONE_PAGE = {
    "pyramid": pyramid(GREY),
    "pyramid of every other pixel": pyramid(GREY, cv2.INTER_NEAREST),
    "pyramid from the top": pyramid(GREY)[::-1],
    "pyramid in JPEG": [GREY, *((level, {"compression": "jpeg"}) for level in pyramid(GREY)[1:])],
    "flagged pyramid": [GREY, *((level, FLAGGED) for level in pyramid(GREY)[1:])],
    "pyramid in SubIFDs": [(GREY, {"subifds": 2}), *pyramid(GREY)[1:3]],
    "page in the SubIFD of its thumbnail": [(reduced(GREY, 8), {"subifds": 1} | FLAGGED), GREY],
    "thumbnail in colour before": [reduced(RGB, 5), GREY],
    "thumbnail, then levels": [GREY, reduced(GREY, 10), reduced(GREY, 3)],
    "masks": [GREY, MASK, reduced(GREY, 2), MASK],
    "every frame flagged": [(level, FLAGGED) for level in pyramid(GREY)],
}


@pytest.mark.parametrize("case", ONE_PAGE)
def test_copies_and_masks_are_not_pages(case, file):
    assert_pages(write(file, *ONE_PAGE[case]), GREY)


def test_each_page_may_have_a_pyramid(file):
    half = reduced(GREY, 2)
    assert_pages(write(file, *pyramid(GREY), *pyramid(OTHER), *pyramid(half)), GREY, OTHER, half)


def on_a_backdrop(page):
    """The page on a black backdrop, with the ticks of a ruler above it."""
    framed = np.pad(page, 400)
    framed[100:200, ::40] = 255
    return framed


PAGE_PAIRS = {
    "half the size": (GREY, reduced(OTHER, 2)),
    "twice the size": (reduced(OTHER, 2), GREY),
    "a quarter of the size": (GREY, reduced(OTHER, 4)),
    "the same twice": (GREY, GREY),
    "blank": (GREY, reduced(0 * GREY + 200, 2)),
    "the same lower half": (GREY, reduced(np.vstack([OTHER[:500], GREY[500:]]), 2)),
    "the same backdrop and ruler": (on_a_backdrop(GREY), reduced(on_a_backdrop(OTHER), 2)),
    "a small scrap": (GREY, GREY[100:140, 100:220]),
}


@pytest.mark.parametrize("case", PAGE_PAIRS)
def test_pages_of_other_sizes_stay_pages(case, file):
    assert_pages(write(file, *PAGE_PAIRS[case]), *PAGE_PAIRS[case])


def test_reading_every_page_parses_each_frame_a_few_times(file, monkeypatch):
    write(file, *(np.full((8, 8), tone, np.uint8) for tone in range(200)))
    parsed = []
    parse = tifffile.TiffPage.__init__
    monkeypatch.setattr(tifffile.TiffPage, "__init__", lambda *args, **kw: parsed.append(1) or parse(*args, **kw))
    assert [read_image(file, number + 1)[0, 0] for number in range(count_pages(file))] == list(range(200))
    assert 200 <= len(parsed) < 4 * 200


def test_a_page_over_the_limit_is_refused_and_its_copies_are_not_judged(file, monkeypatch):
    write(file, *pyramid(GREY))
    monkeypatch.setattr(limits, "PIXELS", GREY.size - 1)
    assert count_pages(file) == 1
    with pytest.raises(scribe_cli.InputError, match="megapixels"):
        read_image(file)


def test_a_stack_of_bands_over_the_limit_is_refused(file, monkeypatch):
    write(file, np.zeros((50, 50, 9), np.uint8), photometric="minisblack", planarconfig="contig")
    monkeypatch.setattr(limits, "PIXELS", 50 * 50)
    with pytest.raises(scribe_cli.InputError, match="too many bands"):
        read_image(file)


@pytest.mark.parametrize("frames", [[RGB], [RGB, RGB, RGB]])
def test_a_file_cut_short_is_an_error(frames, file):
    whole = write(file, *frames, compression="jpeg").read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(scribe_cli.InputError, match="cut short"):
        read_image(file)


def test_a_tiff_under_another_suffix_is_read(tmp_path):
    assert_pages(write(tmp_path / "default.jpg", GREY, OTHER), GREY, OTHER)
