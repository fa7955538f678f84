"""One image from its tiles, by the arithmetic of Image API 3.0's implementation notes, section 3."""

from collections.abc import Iterator

from PIL import Image

from .attempts import Attempts
from .copies import ImageCopy
from .selectors import ImageRegion
from .service import Service, Spelling, TileGrid
from .values import Size

# The largest image allowed has about 15,000 tiles of 128 pixels. A finer grid would only flood the server.
_MOST_TILES = 20_000
# Pixels of each mode can be held by those that follow it. A server may send a blank tile of a colour page as grey.
_MODES = ("L", "I;16", "RGB", "RGBA")


def scaled(size: Size, factor: int) -> Size:
    """A size divided by a scale factor. Part of a pixel counts as a whole one."""
    return Size(*((side + factor - 1) // factor for side in size))


def _regions(grid: TileGrid, full: Size, box: ImageRegion) -> list[ImageRegion]:
    """The tiles that `box` touches, row by row. Those at the right and bottom edges of the image are cut to it."""
    width, height = grid.tile.width * grid.factor, grid.tile.height * grid.factor
    lefts = range(box.left // width * width, box.right, width)
    tops = range(box.top // height * height, box.bottom, height)
    if len(lefts) * len(tops) > _MOST_TILES:
        return []
    return [ImageRegion(x, y, min(x + width, full.width), min(y + height, full.height)) for y in tops for x in lefts]


def _answers(
    attempts: Attempts, spellings: list[Spelling], region: ImageRegion, full: Size, factor: int
) -> Iterator[tuple[Spelling, ImageCopy]]:
    """The server's answers for one tile, in each spelling, fetched as they are needed."""
    if region.size == full:  # The canonical name of a tile that is the whole image is "full".
        yield from attempts.answers(spellings, "full", scaled(region.size, factor))
    yield from attempts.answers(spellings, str(region), scaled(region.size, factor))


def _fits(tile: Size, region: ImageRegion, factor: int) -> bool:
    """Whether a tile has the size that was asked for. Servers round the sides of a scaled tile either way."""
    slack = 0 if factor == 1 else 1
    return all(abs(got - asked) <= slack for got, asked in zip(tile, scaled(region.size, factor), strict=True))


def _sheet_for(tile: Image.Image, sheet: Image.Image | None, size: Size) -> Image.Image:
    """The sheet so far, or a new one, in a mode that can hold `tile`."""
    if sheet is None:
        sheet = Image.new(tile.mode, size, "white")
        sheet.info["icc_profile"] = tile.info.get("icc_profile")
    elif _MODES.index(tile.mode) > _MODES.index(sheet.mode):
        sheet = sheet.convert(tile.mode)
        sheet.info["icc_profile"] = tile.info.get("icc_profile")
    return sheet


def stitch(attempts: Attempts, service: Service, grid: TileGrid, full: Size, box: ImageRegion) -> Image.Image | None:
    """The part `box` of an image of the size `full`, or None if the server does not serve this grid.

    If the server serves the grid and one tile fails, so does the page. A smaller copy would count as done, whereas
    a page that failed is tried again by the next run. Memory holds the sheet and one tile.
    """
    spellings = service.for_tile(grid.factor)
    sheet = None
    for region in _regions(grid, full, box):
        earlier_failures = len(attempts.failures)
        answered = False
        for spelling, copy in _answers(attempts, spellings, region, full, grid.factor):
            answered = True
            if _fits(copy.size, region, grid.factor):
                # What served this tile will most likely serve the next.
                spellings = [spelling, *(other for other in spellings if other != spelling)]
                break
        else:
            if sheet is not None and not answered:
                raise attempts.most_telling(since=earlier_failures)
            return None
        tile = copy.pixels()
        sheet = _sheet_for(tile, sheet, scaled(box.size, grid.factor))
        sheet.paste(tile, ((region.left - box.left) // grid.factor, (region.top - box.top) // grid.factor))
    return sheet
