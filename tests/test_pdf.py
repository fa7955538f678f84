"""PDFs as scanners, libraries and publishers make them. Each is built around a page whose pixels are known."""

import io
import zlib

import numpy as np
import pikepdf
import pytest
from helpers import QUESTIONED, saved
from pikepdf import Dictionary, Name
from PIL import Image

import scribe_cli
from scribe_cli.formats.images import count_pages, read_image

COLOUR = Image.open(QUESTIONED).convert("RGB")
GREY = np.asarray(COLOUR.convert("L"))
ROWS, COLUMNS = GREY.shape
PAPER = GREY > 135
# The page at 300 pixels an inch, whose size in points is not a whole number.
WIDTH, HEIGHT = COLUMNS * 0.24, ROWS * 0.24
A4 = [0, 0, 595, 842]
NOISE = np.random.default_rng(0).integers(0, 255, (1200, 1200), dtype=np.uint8)


class Book:
    """A PDF under construction. Its methods give objects, or the operators that paint them."""

    def __init__(self):
        self.pdf = pikepdf.new()
        self.objects = self.pdf.make_indirect(Dictionary())

    def image(self, pixels, **entries):
        """An image object of these pixels. `entries` add to its dictionary, or overrule it."""
        bits = 1 if pixels.dtype == bool else 8
        data = np.packbits(pixels, axis=1) if bits == 1 else pixels
        if not entries.get("ImageMask"):
            space = Name.DeviceRGB if pixels.ndim == 3 else Name.DeviceGray
            entries |= {"ColorSpace": space, "BitsPerComponent": bits}
        size = {"Width": pixels.shape[1], "Height": pixels.shape[0]}
        packed = zlib.compress(data.tobytes(), 1)
        return self.pdf.make_stream(packed, Subtype=Name.Image, Filter=Name.FlateDecode, **(size | entries))

    def form(self, content, **entries):
        """A form object with these operators as its content."""
        resources = Dictionary(XObject=self.objects)
        box = [-999, -999, 999, 999]
        return self.pdf.make_stream(content.encode(), Subtype=Name.Form, BBox=box, Resources=resources, **entries)

    def paint(self, thing, matrix=(WIDTH, 0, 0, HEIGHT, 0, 0)):
        """The operators that paint an object, or an array of pixels, under a matrix. By default it fills the page."""
        name = f"/X{len(self.objects)}"
        self.objects[name] = self.image(thing) if isinstance(thing, np.ndarray) else thing
        return f"q {' '.join(f'{number:.3f}' for number in matrix)} cm {name} Do Q "

    def page(self, content, states=None, **entries):
        """Add a page with these operators as its content, and these graphics states among its resources."""
        page = Dictionary(Type=Name.Page, **({"MediaBox": [0, 0, WIDTH, HEIGHT]} | entries))
        page.Contents = self.pdf.make_stream(content.encode())
        font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
        page.Resources = Dictionary(XObject=self.objects, Font=Dictionary(F=font), ExtGState=states or Dictionary())
        self.pdf.pages.append(pikepdf.Page(page))

    def save(self, folder, **options):
        self.pdf.save(folder / "book.pdf", **options)
        return folder / "book.pdf"


@pytest.fixture
def book():
    return Book()


def flat(tone, rows=ROWS // 4, columns=COLUMNS // 4):
    """An image of one grey."""
    return np.full((rows, columns), tone, np.uint8)


def in_tiles(book, rows, columns):
    """Paint the page as tiles of this many pixels, at a scale and an offset that are not round numbers."""
    content = ""
    for top in range(0, ROWS, rows):
        for left in range(0, COLUMNS, columns):
            tile = GREY[top : top + rows, left : left + columns]
            place = np.array([tile.shape[1], 0, 0, len(tile), left, ROWS - top - len(tile)]) * 0.23717
            content += book.paint(tile, place + [0, 0, 0, 0, 31.7, 40.3])
    book.page(content, MediaBox=A4)


def in_nested_forms(book):
    """Paint the page within two forms, whose turns and scales together set it upright and at its own size."""
    inner = book.form(book.paint(np.rot90(GREY)[:, ::-1], (-HEIGHT, 0, 0, WIDTH, HEIGHT, 0)), Matrix=[4, 0, 0, 4, 0, 0])
    outer = book.form(book.paint(inner, (0.5, 0, 0, 0.5, 0, 0)), Matrix=[0, -1, 1, 0, 0, 2 * HEIGHT])
    book.page(book.paint(outer, (0.5, 0, 0, 0.5, 0, 0)))


def through_graphics_state(book):
    """Paint black through a soft mask that holds the page."""
    group = book.form(book.paint(255 - GREY), Group=Dictionary(S=Name.Transparency, CS=Name.DeviceGray))
    state = Dictionary(G=Dictionary(SMask=Dictionary(S=Name.Luminosity, G=group)))
    book.page("/G gs 0 0 999 999 re f", state)


def inline(book):
    """Paint the page as an image within the content stream itself."""
    header = f"BI /W {COLUMNS} /H {ROWS} /BPC 8 /CS /G /F /AHx ID"
    book.page(f"{WIDTH} 0 0 {HEIGHT} 0 0 cm {header} {GREY.tobytes().hex()}> EI")


def cropped_from_jpeg_2000(book):
    """PDFium decodes JPEG 2000 at a lower resolution if the image is twice the size of what it draws."""
    stream = io.BytesIO()
    Image.fromarray(np.pad(GREY, ((0, ROWS), (0, COLUMNS)))).save(stream, "JPEG2000")
    image = book.image(flat(0), Width=2 * COLUMNS, Height=2 * ROWS)
    image.write(stream.getvalue(), filter=Name.JPXDecode)
    book.page(book.paint(image, (2 * WIDTH, 0, 0, 2 * HEIGHT, 0, -HEIGHT)))


PLATE = (107, 0, 0, 126, 50.3, 50.7)
CAPTION = "BT /F 9 Tf 50 30 Td (Plate 1) Tj ET "
NOTE = {"/Subtype": Name.Square, "/Rect": [20, 20, 150, 150], "/IC": [1, 0, 0]}
EXACT = {
    "plain": lambda book: book.page(book.paint(GREY)),
    "colour": lambda book: book.page(book.paint(np.asarray(COLOUR))),
    "page size rounded down": lambda book: book.page(book.paint(GREY), MediaBox=[0, 0, 214, 251]),
    "margins": lambda book: book.page(book.paint(GREY, (500, 0, 0, 587, 47.5, 127.5)), MediaBox=A4),
    "small plate": lambda book: book.page(book.paint(GREY, PLATE) + CAPTION, MediaBox=A4),
    "plate on a poster": lambda book: book.page(book.paint(GREY, PLATE), MediaBox=[0, 0, 2384, 3370]),
    "offset": lambda book: book.page(
        book.paint(GREY, (WIDTH, 0, 0, HEIGHT, -300, 700)), MediaBox=[-300, 700, WIDTH - 300, HEIGHT + 700]
    ),
    "user unit": lambda book: book.page(
        book.paint(GREY, (8.92, 0, 0, 10.47, 0, 0)), MediaBox=[0, 0, 8.92, 10.47], UserUnit=72
    ),
    "rotate 90": lambda book: book.page(
        book.paint(np.rot90(GREY), (HEIGHT, 0, 0, WIDTH, 0, 0)), MediaBox=[0, 0, HEIGHT, WIDTH], Rotate=90
    ),
    "rotate 180": lambda book: book.page(book.paint(np.rot90(GREY, 2)), Rotate=180),
    "rotate -90 and crop": lambda book: book.page(
        book.paint(np.rot90(np.hstack([GREY, 0 * GREY]), -1), (HEIGHT, 0, 0, 2 * WIDTH, 0, 0)),
        MediaBox=[0, 0, HEIGHT, 2 * WIDTH],
        CropBox=[0, WIDTH, HEIGHT, 2 * WIDTH],
        Rotate=-90,
    ),
    "crop between pixels": lambda book: book.page(
        book.paint(np.hstack([0 * GREY, GREY]), (2 * WIDTH, 0, 0, HEIGHT, 0, 0)),
        MediaBox=[0, 0, 2 * WIDTH, HEIGHT],
        CropBox=[WIDTH + 0.1, 0, 999, 999],
    ),
    "crop of JPEG 2000": cropped_from_jpeg_2000,
    "flipped": lambda book: book.page(book.paint(GREY[::-1], (WIDTH, 0, 0, -HEIGHT, 0, HEIGHT))),
    "nested forms": in_nested_forms,
    "decode": lambda book: book.page(book.paint(book.image(255 - GREY, Decode=[1, 0]))),
    "strips": lambda book: in_tiles(book, 37, COLUMNS),
    "tiles": lambda book: in_tiles(book, 256, 256),
    "inline": inline,
    "soft mask": lambda book: book.page(book.paint(book.image(flat(0, 1, 1), SMask=book.image(255 - GREY)))),
    "soft mask in the graphics state": through_graphics_state,
    "cut-out": lambda book: book.page(book.paint(book.image(GREY, Mask=book.image(GREY < 0, ImageMask=True)))),
    "logo": lambda book: book.page(book.paint(NOISE, (20, 0, 0, 20, 5, 5)) + book.paint(GREY)),
    "logo in the margin": lambda book: book.page(
        book.paint(NOISE, (40, 0, 0, 40, 500, 780)) + book.paint(GREY, PLATE), MediaBox=A4
    ),
    "stretched pixels": lambda book: book.page(
        book.paint(flat(200, 1, 1), (595, 0, 0, 842, 0, 0))
        + book.paint(flat(200, 1, 9000), (595, 0, 0, 400, 0, 0))
        + book.paint(flat(0, 1, 1), (0.01, 0, 0, 0.01, 5, 5))
        + book.paint(GREY, PLATE),
        MediaBox=A4,
    ),
    "image off the page": lambda book: book.page(book.paint(GREY) + book.paint(NOISE, (99, 0, 0, 99, 900, 0))),
    "malformed instructions": lambda book: book.page("Q 1 0 0 1 0 /x cm 3 Do /Absent Do " + book.paint(GREY)),
    "OCR": lambda book: book.page(book.paint(GREY) + "3 Tr " + CAPTION),
    "watermark and note": lambda book: book.page(book.paint(GREY) + CAPTION, Annots=[NOTE]),
}


@pytest.mark.parametrize("case", EXACT)
def test_a_scan_comes_out_pixel_for_pixel(case, book, tmp_path):
    EXACT[case](book)
    np.testing.assert_array_equal(read_image(book.save(tmp_path)), GREY)


@pytest.mark.parametrize("mode", ["RGB", "L", "1"])
def test_jpeg_and_fax_scans_come_out_as_their_own_files_do(mode, tmp_path):
    scan = Image.fromarray(PAPER) if mode == "1" else COLOUR.convert(mode)
    own_file = saved(scan, tmp_path / ("scan.png" if mode == "1" else "scan.jpg"))
    in_pdf = saved(scan, tmp_path / "scan.pdf", resolution=437)
    np.testing.assert_array_equal(read_image(in_pdf), read_image(own_file))


INK_LAYERS = {
    "stencil": lambda book: book.image(PAPER, ImageMask=True),
    "inverted stencil": lambda book: book.image(~PAPER, ImageMask=True, Decode=[1, 0]),
    "mask": lambda book: book.image(flat(0), Mask=book.image(PAPER, ImageMask=True)),
    "one-bit soft mask": lambda book: book.image(0 * GREY, SMask=book.image(~PAPER)),
}


@pytest.mark.parametrize("case", INK_LAYERS)
def test_layers_are_joined_at_the_resolution_of_the_ink(case, book, tmp_path):
    book.page(book.paint(flat(220)) + book.paint(INK_LAYERS[case](book)))
    grey = read_image(book.save(tmp_path))
    assert (grey.shape, grey.min(), grey.max()) == (GREY.shape, 0, 220)
    assert np.mean((grey > 110) != PAPER) < 0.003


def test_a_layered_scan_gets_the_verdict_of_the_photograph(book, profile, tmp_path):
    book.page(book.paint(flat(220)) + book.paint(INK_LAYERS["mask"](book)))
    layered, plain = scribe_cli.verify([book.save(tmp_path), saved(GREY, tmp_path / "plain.png")], profile, "A")
    assert (layered.verdict, len(layered.sentences)) == ("supported", 16)
    assert layered.soft == pytest.approx(plain.soft, abs=0.03)


def test_oblong_pixels_become_square(book, tmp_path):
    book.page(book.paint(np.asarray(Image.fromarray(GREY).resize((COLUMNS, ROWS // 2)))))
    grey = read_image(book.save(tmp_path))
    assert grey.shape == GREY.shape
    assert np.abs(grey - GREY.astype(int)).mean() < 4


def test_a_slanting_scan_keeps_its_resolution(book, tmp_path):
    matrix = pikepdf.Matrix(WIDTH, 0, 0, HEIGHT, 0, 0) @ pikepdf.Matrix().rotated(5)
    book.page(book.paint(GREY, matrix.shorthand), MediaBox=[-99, -99, 500, 500])
    grey = read_image(book.save(tmp_path))
    assert grey.shape == pytest.approx(np.shape(Image.fromarray(GREY).rotate(5, expand=True)), abs=2)
    assert np.sum(grey <= 135) == pytest.approx(np.sum(~PAPER), rel=0.03)


@pytest.mark.parametrize("strokes, logo_side", [(1, 0), (1, 4), (600, 20)])
def test_a_drawn_page_is_read_whole_at_300_pixels_an_inch(strokes, logo_side, book, tmp_path):
    logo = book.paint(NOISE, (logo_side, 0, 0, logo_side, 0, 0)) if logo_side else ""
    book.page(logo + "72 36 36 18 re f " * strokes, MediaBox=[0, 0, 144, 72])
    grey = read_image(book.save(tmp_path))
    assert grey.shape == pytest.approx((300, 600), abs=1)
    assert (grey[110, 375], grey[110, 250]) == (0, 255)


def test_each_page_has_its_own_resolution_when_resources_are_shared(book, tmp_path):
    for step in (1, 2, 3):
        book.page(book.paint(book.image(flat(0, 1, 1), SMask=book.image(255 - GREY[::step, ::step]))))
    file = book.save(tmp_path)
    assert count_pages(file) == 3
    for step in (3, 1, 2):
        np.testing.assert_array_equal(read_image(file, step), GREY[::step, ::step])


def test_a_form_that_paints_itself_is_read_once(book, tmp_path):
    book.page(book.paint(book.form(book.paint(GREY) + "/X1 Do"), (1, 0, 0, 1, 0, 0)))
    np.testing.assert_array_equal(read_image(book.save(tmp_path)), GREY)


def test_a_file_that_was_replaced_is_read_afresh(tmp_path):
    for scan in (GREY, GREY[::2, ::2]):
        book = Book()
        book.page(book.paint(scan))
        np.testing.assert_array_equal(read_image(book.save(tmp_path)), scan)


def test_a_password_is_named_but_a_ban_on_copying_is_no_obstacle(book, tmp_path):
    book.page(book.paint(GREY))
    np.testing.assert_array_equal(read_image(book.save(tmp_path, encryption=pikepdf.Encryption(owner="x"))), GREY)
    with pytest.raises(scribe_cli.InputError, match="locked with a password"):
        count_pages(book.save(tmp_path, encryption=pikepdf.Encryption(owner="x", user="y")))


def test_a_wrong_cross_reference_table_is_repaired_silently(book, tmp_path, capfd):
    book.page(book.paint(GREY))
    file = book.save(tmp_path)
    file.write_bytes(file.read_bytes().rpartition(b"startxref")[0] + b"startxref\n7\n%%EOF")
    np.testing.assert_array_equal(read_image(file), GREY)
    assert capfd.readouterr().err == ""


def test_too_many_pixels_are_refused(book, tmp_path):
    huge = book.image(flat(0), Width=20_000, Height=20_000)
    book.page(book.paint(huge))
    book.page(book.paint(book.image(GREY, SMask=huge)))
    book.page(book.paint(GREY) + book.paint(huge, (1, 0, 0, 1, 0, 0)))
    book.page("0 0 9 9 re f", MediaBox=[0, 0, 14_000, 14_000])
    file = book.save(tmp_path)
    for number in (1, 2, 3, 4):
        with pytest.raises(scribe_cli.InputError, match=f"Page {number} .* 250 megapixels"):
            read_image(file, number)
