"""What an image server offers (Image API 1.1, 2 and 3, section 5 of each), and how its addresses are spelt."""

import math
import re
from dataclasses import dataclass
from typing import Any

from .values import Size, address_of, as_list, positive, resources, size_of

KEYWORDS = ("full", "max")
"""The sizes that are written without numbers."""

# Templates for the size in a request, by version of the API (None if unknown). The canonical one is first, since
# a level 0 server is a tree of files and has no other (Image API 2.1, section 4.7; 3.0, section 4.8).
_WIDTH = "{width},"
_BOTH = "{width},{height}"
_LARGEST = {1: ("full", _WIDTH), 2: ("full", "max", _WIDTH), 3: ("max", "full", _BOTH), None: ("max", "full", _WIDTH)}
_EXACT = {1: (_WIDTH, _BOTH), 2: (_WIDTH, _BOTH), 3: (_BOTH, _WIDTH), None: (_WIDTH, _BOTH)}
_SIGNS_OF_VERSION = {
    3: re.compile(r"/image/3|ImageService3"),
    2: re.compile(r"/image/2|ImageService2"),
    1: re.compile(r"/image/1|ImageService1|/image-api/"),
}
# Formats besides JPEG that scribe reads, those without loss first.
_OTHER_FORMATS = ("png", "tif", "jp2", "webp", "gif")
# This part of a pixel is added before rounding down, or a side that is exactly at its cap could lose a pixel.
_ROUNDING_ALLOWANCE = 1e-6


@dataclass(frozen=True)
class Spelling:
    """One way to write a request for an image. Servers differ in which they accept.

    Attributes:
        base: The address of the service.
        size: One of `KEYWORDS`, or a template with `width` and `height`.
        quality: "default", or "native" as version 1 calls it.
        format: The suffix of the format, such as "jpg".
    """

    base: str
    size: str
    quality: str
    format: str

    def address(self, region: str, size: Size | None, rotation: float = 0) -> str:
        """The address of a region, scaled to `size` and turned clockwise by `rotation` degrees."""
        written_size = self.size.format(**size._asdict()) if size else self.size
        return f"{self.base}/{region}/{written_size}/{rotation:g}/{self.quality}.{self.format}"


@dataclass(frozen=True)
class TileGrid:
    """Tiles that arrive with the size `tile`, and show the image `factor` times smaller than it is."""

    tile: Size
    factor: int = 1


@dataclass(frozen=True)
class Service:
    """What the server of one image offers.

    Attributes:
        bases: The addresses at which it may answer, the manifest's first.
        version: Its major version of the Image API, if it says.
        is_static: Whether it is of level 0, and so serves only the files that it lists.
        formats: The formats to ask for, in order.
        size: The size of the full image.
        max_width: The cap on an answer's width, in pixels. A cap that is not declared is infinite.
        max_height: The cap on its height.
        max_area: The cap on its number of pixels.
        listed_sizes: The sizes of the whole image that it lists, the largest first.
        grids: The tiles that it lists, the finest first.
    """

    bases: list[str]
    version: int | None
    is_static: bool
    formats: list[str]
    size: Size | None
    max_width: float
    max_height: float
    max_area: float
    listed_sizes: list[Size]
    grids: list[TileGrid]

    def allowed(self, size: Size) -> Size:
        """`size`, scaled down as far as the declared caps need (Image API 3.0, section 5.2)."""
        scale = min(self.max_width / size.width, self.max_height / size.height, math.sqrt(self.max_area / size.area))
        if scale >= 1:
            return size
        return Size(*(max(1, math.floor(side * scale + _ROUNDING_ALLOWANCE)) for side in size))

    def for_largest(self, size_is_known: bool) -> list[Spelling]:
        """Ways to ask for a region at the largest size that the server gives."""
        return self._spellings([size for size in _LARGEST[self.version] if size_is_known or size in KEYWORDS])

    def for_exact_size(self) -> list[Spelling]:
        """Ways to ask for a region at a size that is given in numbers."""
        return self._spellings(list(_EXACT[self.version]))

    def for_tile(self, factor: int) -> list[Spelling]:
        """Ways to ask for a tile. One that is not scaled may also be filed under the keyword for the largest size."""
        keyword = [_LARGEST[self.version][0]] if factor == 1 else []
        return self._spellings([*_EXACT[self.version], *keyword])

    def _spellings(self, sizes: list[str]) -> list[Spelling]:
        quality = "native" if self.version == 1 else "default"
        endings = [(size, quality, name) for name in self.formats for size in sizes]
        # These are for servers that do not say what they are, or say it wrongly. Each costs one request.
        if self.version is None:
            endings.append(("full" if "full" in sizes else sizes[0], "native", "jpg"))
        if self.version == 1:
            endings.append((sizes[0], "default", "jpg"))
        if "png" not in self.formats:
            endings.append((sizes[0], quality, "png"))
        return [Spelling(base, *ending) for base in self.bases for ending in endings]


def base_of(service: dict[str, Any]) -> str:
    """The address to which a service's requests are added, or "" if it gives none."""
    return (address_of(service) or "").removesuffix("/info.json").rstrip("/")


def read_service(in_manifest: dict[str, Any], info: dict[str, Any]) -> Service:
    """A service from its info.json. The manifest's account of it fills any gaps, and is all there is without one."""
    description = in_manifest | info
    for part in as_list(description.get("profile")):  # Version 2 keeps its caps and formats within the profile.
        if isinstance(part, dict):
            description = part | description
    # The id in info.json should be the base, but behind a proxy it is often a name that only the library can reach.
    bases = [base for base in dict.fromkeys([base_of(in_manifest), base_of(info)]) if base]
    max_width = positive(description.get("maxWidth")) or math.inf
    listed = {size for size in map(size_of, resources(description.get("sizes"))) if size}
    return Service(
        bases=bases,
        version=_version(info) or _version(in_manifest),
        is_static="level0" in str(as_list(description.get("profile"))[:1]),
        formats=_formats(description),
        size=size_of(info) or size_of(in_manifest),
        max_width=max_width,
        max_height=positive(description.get("maxHeight")) or max_width,
        max_area=positive(description.get("maxArea")) or math.inf,
        listed_sizes=sorted(listed, key=lambda size: size.area, reverse=True),
        grids=_grids(description),
    )


def _version(description: dict[str, Any]) -> int | None:
    """The major version of the Image API that a service's description shows, if it shows one."""
    for key in ("@context", "type", "@type", "profile"):
        for version, sign in _SIGNS_OF_VERSION.items():
            if sign.search(str(description.get(key))):
                return version
    return 1 if "tile_width" in description else None


def _formats(description: dict[str, Any]) -> list[str]:
    """JPEG, and the best other format that the service declares.

    JPEG is first, because every level of compliance requires it and it costs the server least.
    """
    declared = [
        name for key in ("formats", "extraFormats", "preferredFormats") for name in as_list(description.get(key))
    ]
    others = [name for name in _OTHER_FORMATS if name in declared]
    return ["jpg", *others[:1]]


def _grids(description: dict[str, Any]) -> list[TileGrid]:
    """The declared tiles at every scale: the finest first, and of those the largest, which need fewest requests."""
    of_version_1 = {
        "width": description.get("tile_width"),
        "height": description.get("tile_height"),
        "scaleFactors": description.get("scale_factors"),
    }
    grids = set()
    for tiles in [*resources(description.get("tiles")), of_version_1]:
        if width := positive(tiles.get("width")):
            tile = Size(width, positive(tiles.get("height")) or width)  # Without a height, tiles are square.
            factors = [factor for factor in map(positive, as_list(tiles.get("scaleFactors"))) if factor]
            grids |= {TileGrid(tile, factor) for factor in factors or [1]}
    return sorted(grids, key=lambda grid: (grid.factor, -grid.tile.area, grid.tile))
