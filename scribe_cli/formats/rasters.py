"""Steps that every decoder of images shares: the size limit, turning upright, and laying on paper."""

from pathlib import Path

from PIL import Image

from .. import limits
from ..errors import InputError

# What sets an image upright, by the value of its Orientation tag (TIFF 6.0, section 8; EXIF uses the same tag).
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def too_large(file: Path) -> InputError:
    """The error for an image with more pixels than the limit."""
    megapixels = limits.PIXELS // 1_000_000
    return InputError(f"{file} has more than {megapixels} megapixels. Crop it or scale it down.", "too_large")


def too_many_pages(file: Path) -> InputError:
    """The error for a file with more pages than the limit."""
    return InputError(f"{file} has more than {limits.PAGES_IN_FILE} pages. Split it.", "too_large")


def upright(image: Image.Image, orientation: int) -> Image.Image:
    """The image as its Orientation tag says to show it. Like a viewer, this ignores values outside 1 to 8."""
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


def on_paper(image: Image.Image, mode: str) -> Image.Image:
    """An 8-bit image in Pillow's `mode`, "L" or "RGB", with white wherever it was transparent."""
    if image.has_transparency_data:
        image = image.convert("RGBA")
        paper = Image.new(mode, image.size, "white")
        paper.paste(image.convert(mode), mask=image.getchannel("A"))
        return paper
    return image if image.mode == mode else image.convert(mode)
