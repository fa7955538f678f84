"""Which frames of a TIFF are pages, and which are masks, thumbnails or the levels of a pyramid.

A reduced copy that is taken for a page gets a verdict of its own, often a wrong one. Many programs do not flag
their copies, so a smaller frame of the same shape as the page beside it is compared with that page.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from .. import limits
from . import rasters, tiff
from .files import FileVersion, file_version

# Halving the largest page down to one pixel takes 15 levels, and each level may have a mask.
_FRAMES_A_PAGE = 32
# A copy's sides are at most this share of the page's. Pages of one book differ by less.
_LARGEST_COPY = 0.8
# A copy's shorter side may be this many pixels from what the page's shape gives, since each side was rounded.
_ROUNDING_PIXELS = 2
# A frame of at most this many pixels a side is too coarse to compare or to judge, and is taken for a thumbnail.
_THUMBNAIL_SIDE = 128
# That holds only if its sides are at most this share of the page's, which allows a quarter that was rounded up.
_THUMBNAIL_SHARE = 0.26
# Frames are compared at this many pixels on the long side at most, where the words of two pages still differ.
_SKETCH_SIDE = 384
# They are compared in square patches, so that a backdrop or ruler common to two pages cannot outvote the writing.
_PATCH_SIDE = 16
# A patch whose grey levels have a smaller standard deviation than this is blank.
_BLANK_DEVIATION = 3
# A patch agrees between two frames if its correlation is above this.
_AGREEING_CORRELATION = 0.3
# In a copy, at least this share of the patches that are not blank agree.
_AGREEING_SHARE = 0.75


@dataclass(frozen=True, eq=False)
class _Frame:
    """What is kept of a frame while the file is open.

    Attributes:
        file: The file's path, for messages.
        source: The open file.
        offset: The byte at which the frame's directory starts.
        index: Its place along the file's chain of frames, from 0.
        size: Its width and height in pixels.
        flagged_as_copy: Whether its tags say that it is a reduced copy of another frame.
    """

    file: Path
    source: TiffFile
    offset: int
    index: int
    size: tuple[int, int]
    flagged_as_copy: bool


def count_pages(file: Path) -> int:
    """How many of the file's frames are pages."""
    return len(_places(file))


def page_image(file: Path, number: int) -> Image.Image:
    """Page `number`, counted from 1, upright and in 8 bits."""
    offset, index = _places(file)[number - 1]
    with tiff.open_tiff(file) as source:
        return tiff.upright_image(file, tiff.frame_at(source, offset, index))


def _places(file: Path) -> list[tuple[int, int]]:
    """The byte offset and the index of each page's frame. A file is searched once, and again if it changes."""
    return _find_pages(file, file_version(file))


@lru_cache(maxsize=16)
def _find_pages(file: Path, _version: FileVersion) -> list[tuple[int, int]]:
    with tiff.open_tiff(file) as source:
        frames = list(_pictures(file, source))
        # A level that was saved as a file of its own may have kept its flag.
        frames = [frame for frame in frames if not frame.flagged_as_copy] or frames
        if not frames:
            raise tiff.cut_short(file)
        pages = frames[:1]
        for previous, frame in pairwise(frames):
            # A coarse level of a pyramid may resemble the level above it more than it does the page.
            if _is_copy(frame, previous) or _is_copy(frame, pages[-1]):
                continue
            # A thumbnail, or a whole pyramid, may come before its page.
            while pages and _is_copy(pages[-1], frame):
                pages.pop()
            pages.append(frame)
    return [(page.offset, page.index) for page in pages]


def _pictures(file: Path, source: TiffFile) -> Iterator[_Frame]:
    """Every frame that is not a mask, in the order of the file."""
    if len(source.pages) > limits.PAGES_IN_FILE * _FRAMES_A_PAGE:
        raise rasters.too_many_pages(file)
    if not _chain_is_whole(source):
        raise tiff.cut_short(file)
    for index in range(len(source.pages)):
        frames: list[TiffPage] = [source.pages.get(index).aspage()]
        # Under a page, SubIFDs are its pyramid. Under a thumbnail they hold the page, as cameras write it.
        if frames[0].is_reduced:
            frames += [tiff.frame_at(source, offset, index) for offset in frames[0].subifds or ()]
        for frame in frames:
            if not frame.is_mask and frame.photometric != PHOTOMETRIC.MASK:
                size = frame.imagewidth, frame.imagelength
                yield _Frame(file, source, frame.offset, index, size, flagged_as_copy=frame.is_reduced)


def _chain_is_whole(source: TiffFile) -> bool:
    """Whether the last frame points to no other. If it does, tifffile has stopped early and pages are lost."""
    if not source.pages or source.pages.next_page_offset is None:
        return False
    source.filehandle.seek(source.pages.next_page_offset)
    return not any(source.filehandle.read(source.tiff.offsetsize))


def _is_copy(small: _Frame, page: _Frame) -> bool:
    """Whether `small` is a reduced copy of `page`."""
    share = max(small.size) / max(*page.size, 1)
    same_shape = abs(min(small.size) - share * min(page.size)) <= _ROUNDING_PIXELS
    if share > _LARGEST_COPY or not same_shape:
        return False
    if max(small.size) <= _THUMBNAIL_SIDE and share <= _THUMBNAIL_SHARE:
        return True
    small_sketch, page_sketch = _sketch(small), _sketch(page)
    if small_sketch is None:
        return False
    # When the page cannot be read, its error is a safer answer than a verdict on what may be its thumbnail.
    if page_sketch is None:
        return True
    # At half the small frame's size, it no longer matters which filter made it.
    size = _scaled(small.size, min(0.5, _SKETCH_SIDE / max(small.size)))
    return _same_picture(_resized(small_sketch, size), _resized(page_sketch, size))


@lru_cache(maxsize=4)
def _sketch(frame: _Frame) -> np.ndarray | None:
    """The frame in grey, no larger than `_SKETCH_SIDE`, or None if it is damaged or too large to decode."""
    try:
        image = tiff.stored_image(frame.file, tiff.frame_at(frame.source, frame.offset, frame.index))
    except Exception:
        # Reading the page reports the cause, and the other pages of the file are still read.
        return None
    grey = np.asarray(rasters.on_paper(image, "L"))
    return _resized(grey, _scaled(frame.size, min(1, _SKETCH_SIDE / max(frame.size))))


def _same_picture(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two grey images of one size have their marks in the same places."""
    ours, theirs = _patches(first), _patches(second)
    marked = np.maximum(ours.std(1), theirs.std(1)) >= _BLANK_DEVIATION
    if not marked.any():
        return bool(abs(first.mean() - second.mean()) < _BLANK_DEVIATION)
    ours, theirs = ours[marked], theirs[marked]
    agreeing = (ours * theirs).mean(1) > _AGREEING_CORRELATION * ours.std(1) * theirs.std(1)
    return bool(agreeing.mean() >= _AGREEING_SHARE)


def _patches(grey: np.ndarray) -> np.ndarray:
    """(patches, pixels), without the mean of each patch's rows and columns: lines fall alike on two ruled pages."""
    side = min(_PATCH_SIDE, *grey.shape)
    down, across = grey.shape[0] // side, grey.shape[1] // side
    patches = grey[: down * side, : across * side].astype(np.float32).reshape(down, side, across, side).swapaxes(1, 2)
    patches = patches - patches.mean(2, keepdims=True)
    patches = patches - patches.mean(3, keepdims=True)
    return patches.reshape(down * across, side * side)


def _scaled(size: tuple[int, int], factor: float) -> tuple[int, int]:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def _resized(grey: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
