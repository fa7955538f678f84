"""The part of an image that a manifest shows, and how it is turned.

Presentation 2.1, sections 6.1 and 6.6, and the ImageApiSelector, whose values are those of Image API 3.0,
sections 4.1 (region) and 4.3 (rotation).
"""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from urllib.parse import unquote

from PIL import Image

from ...errors import InputError
from .values import Size, one_line, resources, types_of

_WHITE_OF_16_BITS = 0xFFFF
_NUMBER = r"[0-9]{1,10}(?:\.[0-9]+)?"
_REGION = re.compile(rf"full|square|(?:pct:)?{_NUMBER}(?:,{_NUMBER}){{3}}")
_ROTATION = re.compile(rf"!?{_NUMBER}")
_FRAGMENT = re.compile(r"(?:^|&)xywh=(?:pixel:)?([^&]*)")


class ImageRegion(NamedTuple):
    """A rectangle of an image in pixels, without its right and bottom edges."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> Size:
        return Size(self.right - self.left, self.bottom - self.top)

    def __str__(self) -> str:
        """As a region of the Image API."""
        return f"{self.left},{self.top},{self.size.width},{self.size.height}"


@dataclass(frozen=True)
class Excerpt:
    """The part of an image that a manifest shows, and how it is turned.

    The region is cut first, then mirrored, then turned (Image API 3.0, section 4.6).

    Attributes:
        region: The part, written as in the Image API.
        degrees: The clockwise rotation.
        mirrored: Whether left and right are swapped.
        frame: The size of the copy in which the region's pixels were counted, if that is not the full image.
    """

    region: str = "full"
    degrees: float = 0
    mirrored: bool = False
    frame: Size | None = None

    @property
    def is_everything(self) -> bool:
        return self.region == "full" and not self.degrees and not self.mirrored

    def box(self, size: Size, full: Size | None = None) -> ImageRegion:
        """The region within a copy of `size`. `full` is the size of the full image, if the copy is reduced."""
        if self.region == "full":
            return ImageRegion(0, 0, *size)
        if self.region == "square":
            side = min(size)
            left, top = (size.width - side) // 2, (size.height - side) // 2
            return ImageRegion(left, top, left + side, top + side)
        x, y, width, height = map(float, self.region.removeprefix("pct:").split(","))
        frame = Size(100, 100) if self.region.startswith("pct:") else self.frame or full or size
        across, down = size.width / frame.width, size.height / frame.height
        right, bottom = round((x + width) * across), round((y + height) * down)
        box = ImageRegion(round(x * across), round(y * down), min(right, size.width), min(bottom, size.height))
        if min(box.size) < 1:
            raise _faulty(f"the region {self.region}, which holds nothing of an image of {size} pixels")
        return box

    def turned_size(self, size: Size) -> Size:
        """The size of the upright rectangle that holds a region of this size once it is turned."""
        sine, cosine = abs(math.sin(math.radians(self.degrees))), abs(math.cos(math.radians(self.degrees)))
        return Size(round(size.width * cosine + size.height * sine), round(size.height * cosine + size.width * sine))

    def turn(self, image: Image.Image) -> Image.Image:
        """The image mirrored and turned. A quarter turn changes no pixel, and any other angle leaves white corners."""
        if self.mirrored:
            image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        if not self.degrees:
            return image
        if image.mode == "I;16":  # Pillow interpolates deep grey only at 32 bits, and its "white" has only 8.
            wide = image.convert("I").rotate(
                -self.degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=_WHITE_OF_16_BITS
            )
            return wide.convert("I;16")
        return image.rotate(-self.degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def _faulty(what: str) -> InputError:
    return InputError(f"The manifest asks for {one_line(what)}. Tell the library of this fault.", "bad_manifest")


def _region(written: Any) -> str:
    """A region as the manifest wrote it, without spaces. Raises InputError if the Image API has no such region."""
    region = str(written).replace(" ", "")
    if not _REGION.fullmatch(region):
        raise _faulty(f'the region "{written}", which is not a region')
    return region


def with_fragment(excerpt: Excerpt, fragment: str, declared: Size | None) -> Excerpt:
    """`excerpt` with the region of a media fragment, such as `xywh=percent:0,0,50,100`.

    A fragment counts the pixels of the manifest's own copy, of the `declared` size, which may be less than the full
    image. Some manifests declare the size of the part instead, and that says nothing about the frame.
    """
    match = _FRAGMENT.search(unquote(fragment))
    if not match:
        return excerpt
    region = _region(match[1].replace("percent:", "pct:"))
    declares_the_part = declared is not None and region.endswith(f",{declared.width},{declared.height}")
    return replace(excerpt, region=region, frame=None if declares_the_part else declared)


def _alternatives(selectors: Any) -> list[dict[str, Any]]:
    """The selectors in a list or in a Choice, which are different ways to say the same thing."""
    alternatives = []
    for selector in resources(selectors):
        inner = [item for key in ("default", "item", "items") for item in resources(selector.get(key))]
        alternatives += inner or [selector]
    return alternatives


def with_selector(excerpt: Excerpt, selectors: Any, declared: Size | None) -> Excerpt | None:
    """`excerpt` with the first of `selectors` that scribe can apply, or None if there is no such one."""
    for selector in _alternatives(selectors):
        if "ImageApiSelector" in types_of(selector) or "region" in selector or "rotation" in selector:
            rotation = str(selector.get("rotation") or "0").strip()
            if not _ROTATION.fullmatch(rotation):
                raise _faulty(f'the rotation "{rotation}", which is not a number of degrees')
            turned = replace(excerpt, degrees=float(rotation.lstrip("!")) % 360, mirrored=rotation.startswith("!"))
            region = _region(selector.get("region") or "full")
            return turned if region == "full" else replace(turned, region=region, frame=None)
        fragment = str(selector.get("value", "")).removeprefix("#")
        if _FRAGMENT.search(fragment):
            return with_fragment(excerpt, fragment, declared)
    return None
