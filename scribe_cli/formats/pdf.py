"""The pages of a PDF as images, drawn by PDFium, the renderer of Chrome."""

import math
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from PIL import Image
from pypdfium2 import raw

from .. import limits
from ..errors import InputError
from .pdf_contents import Raster, page_contents
from .pdf_grid import PixelGrid, Rectangle, scan_grid

# A page with no scan has no resolution of its own. It is drawn at 300 pixels an inch, which is 72 units.
_DRAWING_SCALE = 300 / 72
# PDFium stretches an image over every pixel that it touches, so an edge that is out by a rounding error adds a row
# and blurs the whole image. Each edge is drawn in by this part of a pixel, and PDFium widens it back.
_INSET = 0.25
# Images inside patterns and soft masks cannot be moved. For those, the grid is widened by this part of a pixel.
_OUTSET = 0.01
# Images are looked for in forms nested this deep, which is deeper than PDFium itself follows them.
_FORM_DEPTH = 100


def count_pages(file: Path) -> int:
    """How many pages the PDF has. Raises InputError if it is locked or damaged."""
    with closing(_open(file)) as document:
        return len(document)


def page_image(file: Path, number: int) -> Image.Image:
    """Page `number`, counted from 1, in RGB: its scan at the scan's own resolution, or else the whole page."""
    with closing(_open(file)) as document:
        page = document[number - 1]
        contents = page_contents(file, number)
        visible = Rectangle(*page.get_bbox())
        grid = scan_grid(contents, visible)

        drawn_pixels = grid.columns * grid.rows if grid else visible.area * _DRAWING_SCALE**2
        if max([drawn_pixels, *(raster.columns * raster.rows for raster in contents.rasters)]) > limits.PIXELS:
            megapixels = limits.PIXELS // 1_000_000
            advice = "Crop it or scale it down."
            raise InputError(f"Page {number} of {file} has more than {megapixels} megapixels. {advice}", "too_large")

        if grid is None:
            return page.render(scale=_DRAWING_SCALE).to_pil()
        _frame_scan(page, grid)
        scan = _draw(page, grid, contents.rasters)
    return _smoothed(scan) if grid.of_stencil else scan


def _open(file: Path) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            advice = "Open it in a PDF viewer and save a copy without the password."
            raise InputError(f"{file} is locked with a password. {advice}") from error
        raise InputError(f"{file} is damaged, or is not a PDF. Copy or download it again.") from error


def _frame_scan(page: pypdfium2.PdfPage, grid: PixelGrid) -> None:
    """Crop the page to the grid, fit its images to it, and hide its type. Only the page in memory is changed."""
    pixel_width, pixel_height = grid.box.width / grid.columns, grid.box.height / grid.rows
    for item in page.get_objects(max_depth=_FORM_DEPTH):
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            _inset(item, max(pixel_width, pixel_height))
        elif item.type == raw.FPDF_PAGEOBJ_TEXT:
            # Type on a scan is a watermark, a folio number or OCR, and never the scribe's.
            raw.FPDFPageObj_SetIsActive(item, False)

    box = grid.box.grown(_OUTSET * pixel_width, _OUTSET * pixel_height)
    page.set_mediabox(*box)
    page.set_cropbox(*box)


def _draw(page: pypdfium2.PdfPage, grid: PixelGrid, rasters: list[Raster]) -> Image.Image:
    """The framed page in RGB, turned by its /Rotate, without readers' annotations."""
    on_its_side = page.get_rotation() in (90, 270)
    width, height = (grid.rows, grid.columns) if on_its_side else (grid.columns, grid.rows)
    # PDFium drops the finest level of a JPEG 2000 that is twice the bitmap's size both ways, even when the page
    # shows only a detail of it. A wider bitmap prevents that.
    safe_widths = [raster.columns // 2 + 1 for raster in rasters if raster.rows >= 2 * height]
    bitmap = pypdfium2.PdfBitmap.new_native(max([width, *safe_widths]), height, raw.FPDFBitmap_BGR)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    # `page.render` takes one scale for both sides and rounds the size up, so it cannot hit the grid.
    raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, 0)
    return Image.frombytes("RGB", (width, height), bitmap.buffer, "raw", "BGR", bitmap.stride)


def _smoothed(scan: Image.Image) -> Image.Image:
    """The scan with the edges of its stencil smoothed, as a viewer shows them.

    Their steps come from the compression and not from the pen, and make a scribe's own letters look untypical.
    """
    return Image.fromarray(cv2.GaussianBlur(np.asarray(scan), (3, 3), 0))


def _inset(image: pypdfium2.PdfObject, pixel: float) -> None:
    """Draw in each edge of an image by `_INSET` of a pixel, whose side is `pixel` units of the page."""
    to_page = image.get_matrix()
    form = image.container
    while form is not None:
        to_page = to_page.multiply(form.get_matrix())
        form = form.container
    width, height = math.hypot(to_page.a, to_page.b) / pixel, math.hypot(to_page.c, to_page.d) / pixel
    if min(width, height) > 2 * _INSET:
        across, up = _INSET / width, _INSET / height
        inner_square = pypdfium2.PdfMatrix(1 - 2 * across, 0, 0, 1 - 2 * up, across, up)
        image.set_matrix(inner_square.multiply(image.get_matrix()))
