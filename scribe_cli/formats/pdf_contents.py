"""What a page of a PDF paints: each image with its place and its pixels, and how much else there is.

PDFium draws an image's mask but does not tell its size, and in a compressed scan the mask is what holds the
writing. So the page is surveyed with pikepdf, which decodes no image. Section numbers refer to ISO 32000-1.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

import pikepdf
from pikepdf import Matrix

from .files import FileVersion, file_version

# pikepdf logs each repair that it makes. Without a handler, Python would print those among the results.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())

_SEGMENT_OPERATORS = ("l", "c", "v", "y", "re")
_TEXT_OPERATORS = ("Tj", "TJ", "'", '"')
_OPERATORS = " ".join(["q", "Q", "cm", "Do", "gs", "scn", "BI", "ID", "EI", *_SEGMENT_OPERATORS, *_TEXT_OPERATORS])


@dataclass(frozen=True)
class Raster:
    """An image or a mask, as it is placed on a page.

    Attributes:
        columns: Its width in pixels.
        rows: Its height in pixels.
        matrix: What takes the unit square, which the pixels fill, to the page (section 8.9.4).
        is_stencil: Whether it has one bit a pixel, and gives the shape of ink whose colour is stored apart.
    """

    columns: int
    rows: int
    matrix: Matrix
    is_stencil: bool


@dataclass
class PaintedContents:
    """What one page paints.

    Attributes:
        rasters: Its images and masks, in the order of painting.
        segments: How many straight and curved pieces its paths have.
        has_type: Whether it sets any text in type.
    """

    rasters: list[Raster] = field(default_factory=list)
    segments: int = 0
    has_type: bool = False


def page_contents(file: Path, number: int) -> PaintedContents:
    """What page `number`, counted from 1, paints."""
    _, pages = _opened(file, file_version(file))
    page = pages[number - 1].obj
    contents = PaintedContents()
    _survey(page, placement=Matrix(), inherited=pikepdf.Dictionary(), contents=contents, callers=())
    return contents


@lru_cache(maxsize=1)
def _opened(file: Path, _version: FileVersion) -> tuple[pikepdf.Pdf, list[pikepdf.Page]]:
    """The latest file and its pages. Opening reads the entry of every page, so it is not repeated for each.

    The file is mapped, because forked processes would share the position of an ordinary open file.
    """
    document = pikepdf.open(file, access_mode=pikepdf.AccessMode.mmap)
    return document, list(document.pages)


def _survey(
    owner: pikepdf.Object,
    placement: Matrix,
    inherited: pikepdf.Object,
    contents: PaintedContents,
    callers: tuple[tuple[int, int], ...],
) -> None:
    """Add to `contents` what `owner`, a page, form or pattern, paints.

    `placement` takes its coordinates to the page's, and `inherited` are the resources that it uses if it has none.
    `callers` are the objects that it lies within, by which a form that paints itself is surveyed only once.
    """
    if owner.objgen in callers:
        return
    callers = (*callers, owner.objgen)
    resources = owner.get("/Resources", inherited)
    base = current = Matrix(*owner.get("/Matrix", Matrix().shorthand)) @ placement
    saved: list[Matrix] = []

    for instruction in pikepdf.parse_content_stream(owner, _OPERATORS):
        if isinstance(instruction, pikepdf.ContentStreamInlineImage):
            image = instruction.iimage
            contents.rasters.append(Raster(image.width, image.height, current, bool(image.image_mask)))
            continue
        match str(instruction.operator), list(instruction.operands):
            case "q", _:
                saved.append(current)
            case "Q", _ if saved:
                current = saved.pop()
            case "cm", operands if _is_matrix(operands):
                current = Matrix(instruction.operands) @ current
            case "Do", [name] if (painted := _stream(resources, "/XObject", name)) is not None:
                if painted.get("/Subtype") == "/Image":
                    contents.rasters += _image_and_masks(painted, current, on_background=bool(contents.rasters))
                else:
                    _survey(painted, current, resources, contents, callers)
            # A soft mask may also be a form, named in the graphics state (section 11.6.5.2).
            case "gs", [name] if (mask := _stream(resources, "/ExtGState", name, "/SMask", "/G")) is not None:
                _survey(mask, current, resources, contents, callers)
            # A pattern is placed on its page or form, whatever the current matrix is (section 8.7.2).
            case "scn", [*_, name] if (pattern := _stream(resources, "/Pattern", name)) is not None:
                _survey(pattern, base, resources, contents, callers)
            case operator, _ if operator in _SEGMENT_OPERATORS:
                contents.segments += 1
            case operator, _ if operator in _TEXT_OPERATORS:
                contents.has_type = True


def _is_matrix(operands: Sequence[object]) -> bool:
    """Whether these are the six numbers of a matrix. Viewers pass over a malformed one, and so does scribe."""
    return len(operands) == 6 and all(isinstance(operand, int | Decimal) for operand in operands)


def _image_and_masks(image: pikepdf.Object, matrix: Matrix, on_background: bool) -> list[Raster]:
    """An image and each mask that it has. `on_background` is whether another image was painted before it.

    A mask covers the same square as its image, with pixels of its own (sections 8.9.6.3 and 11.6.5.3).
    """
    rasters = [Raster(*_size(image), matrix, bool(image.get("/ImageMask", False)))]
    for key in ("/SMask", "/Mask"):
        mask = image.get(key)
        if isinstance(mask, pikepdf.Stream):
            # With no background and no finer pixels, a mask only cuts a photograph out along its edge.
            shapes_the_ink = on_background or _size(mask) > _size(image)
            is_stencil = shapes_the_ink and mask.get("/BitsPerComponent", 1) == 1
            rasters.append(Raster(*_size(mask), matrix, is_stencil))
    return rasters


def _size(image: pikepdf.Object) -> tuple[int, int]:
    return int(image.get("/Width", 0)), int(image.get("/Height", 0))


def _stream(start: pikepdf.Object, *keys: object) -> pikepdf.Stream | None:
    """The stream that `keys` lead to through nested dictionaries, if they lead to one."""
    reached: object = start
    for key in keys:
        if not isinstance(reached, pikepdf.Dictionary) or not isinstance(key, str | pikepdf.Name):
            return None
        reached = reached.get(key)
    return reached if isinstance(reached, pikepdf.Stream) else None
