"""The pages of a PDF as images."""

from contextlib import closing
from pathlib import Path

from PIL import Image

from .. import limits
from ..errors import InputError

_POINTS_TO_300_DPI = 300 / 72


def count_pages(file: Path) -> int:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(file)) as document:
        return len(document)


def page_image(file: Path, number: int) -> Image.Image:
    """The scan embedded in the page where it is the page's one upright image; else the page rendered."""
    import pypdfium2

    with closing(pypdfium2.PdfDocument(file)) as document:
        page = document[number - 1]
        width, height = page.get_size()
        scale, pixels = _POINTS_TO_300_DPI, 0
        scans = list(page.get_objects(filter=[pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
        for scan in scans:
            a, b, c, d, _, _ = scan.get_matrix().get()
            columns, rows = scan.get_px_size()
            area = abs(a * d - b * c)
            pixels = max(pixels, columns * rows)
            if area > width * height / 4:
                scale = (columns * rows / area) ** 0.5
                plain = len(scans) == 1 and a > 0 and d > 0 and not (b or c or page.get_rotation())
                if plain and pixels <= limits.PIXELS and abs(columns * d / (rows * a) - 1) < 0.02:
                    return scan.get_bitmap().to_pil().copy()
        if max(pixels, width * height * scale**2) > limits.PIXELS:
            raise InputError(f"Page {number} of {file} has too many pixels. Scale it down.", "too_large")
        return page.render(scale=scale).to_pil().copy()
