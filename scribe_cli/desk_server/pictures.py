"""A page's image for the browser: as a thumbnail, in tiles at each halving of its size, and as a sheet of letters."""

import io
import threading
from contextlib import suppress
from functools import lru_cache

import numpy as np
from PIL import Image

from ..batches.jobs import short_hash
from ..errors import InputError
from ..formats.files import FileVersion, cache_folder, file_version, write_bytes
from ..formats.images import read_image
from ..formats.sources import Source
from ..page import Box, union
from ..segmentation.view import turned_view

TILE = 512
SHEET_CELL = 96
SHEET_COLUMNS = 32
_LEGIBLE_LETTER_HEIGHT = 22
_THUMBNAIL = 300
"""Pixels, as are the sizes above."""
_CELL_IN_LETTERS = 2.4
_JPEG_QUALITY = 88

_one_page_at_a_time = threading.Lock()
"""A browser asks for many tiles at once, and each would otherwise decode the page for itself."""
_few_thumbnails_at_a_time = threading.Semaphore(2)


def _jpeg(picture: Image.Image) -> bytes:
    stream = io.BytesIO()
    picture.save(stream, "jpeg", quality=_JPEG_QUALITY)
    return stream.getvalue()


def image_version(source: Source) -> str:
    """It changes when the image does, so that the browser may keep what it has fetched."""
    return short_hash(source.file, source.page, file_version(source.file))


def thumbnail(source: Source) -> bytes:
    file = cache_folder() / "thumbnails" / f"{image_version(source)}.jpg"
    with suppress(OSError):
        return file.read_bytes()
    with _few_thumbnails_at_a_time:
        picture = Image.fromarray(read_image(source.file, source.page, "RGB"))
        picture.thumbnail((_THUMBNAIL, _THUMBNAIL))
    with suppress(InputError):
        write_bytes(file, _jpeg(picture))
    return _jpeg(picture)


@lru_cache(maxsize=2)
def _halvings(source: Source, _version: FileVersion) -> list[Image.Image]:
    levels = [Image.fromarray(read_image(source.file, source.page, "RGB"))]
    while max(levels[-1].size) > TILE:
        levels.append(levels[-1].reduce(2))
    return levels


def halvings(source: Source) -> list[Image.Image]:
    """The image, and then at half the size again and again, until it fits one tile."""
    with _one_page_at_a_time:
        return _halvings(source, file_version(source.file))


def tile(source: Source, level: int, column: int, row: int) -> bytes:
    levels = halvings(source)
    if level >= len(levels) or column * TILE >= levels[level].width or row * TILE >= levels[level].height:
        raise InputError("The page has no such part.", "not_found")
    picture, left, top = levels[level], column * TILE, row * TILE
    return _jpeg(picture.crop((left, top, min(left + TILE, picture.width), min(top + TILE, picture.height))))


def upright(source: Source, boxes: list[Box], turn: float, letter_height: float) -> bytes:
    """The writing in these boxes as it was read: turned clockwise by `turn` degrees, and at a legible size."""
    page, margin = halvings(source)[0], round(letter_height / 2)
    x1, y1, x2, y2 = union(boxes)
    left, top = x1 - margin, y1 - margin
    view = turned_view(np.asarray(page.crop((left, top, x2 + margin, y2 + margin))), turn)
    within = union(view.boxes_in_view([(a - left, b - top, c - left, d - top) for a, b, c, d in boxes]))
    picture = Image.fromarray(view.grey).crop(tuple(np.add(within, np.array([-1, -1, 1, 1]) * margin // 2).tolist()))
    scale = _LEGIBLE_LETTER_HEIGHT / letter_height
    return _jpeg(picture.resize((max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))))


def sheet(source: Source, glyphs: list[tuple[Box, float]], letter_height: float) -> bytes:
    """A square cell round each glyph, which is given by its box and the clockwise turn that sets it upright.

    Whatever lies outside the box is paled, so that the cut can be seen.
    """
    page, rows = halvings(source)[0], len(glyphs) // SHEET_COLUMNS + 1
    whole = Image.new("RGB", (SHEET_COLUMNS * SHEET_CELL, rows * SHEET_CELL), "white")
    for number, ((x1, y1, x2, y2), turn) in enumerate(glyphs):
        side = round(max(_CELL_IN_LETTERS * letter_height, x2 - x1 + 2, y2 - y1 + 2))
        left, top = (x1 + x2 - side) // 2, (y1 + y2 - side) // 2
        cell = Image.blend(
            page.crop((left, top, left + side, top + side)), Image.new("RGB", (side, side), "white"), 0.6
        )
        cell.paste(page.crop((x1, y1, x2, y2)), (x1 - left, y1 - top))
        cell = cell.resize((SHEET_CELL, SHEET_CELL), Image.Resampling.BICUBIC)
        row, column = divmod(number, SHEET_COLUMNS)
        whole.paste(
            cell.rotate(-turn, Image.Resampling.BICUBIC, fillcolor="white"), (column * SHEET_CELL, row * SHEET_CELL)
        )
    return _jpeg(whole)
