"""The best copy of one image that its server will give. `fetch_picture` has the order in which it is asked."""

from PIL import ImageOps

from ... import limits
from .attempts import Attempts
from .copies import ImageCopy, too_many_pixels
from .presentation import Picture
from .selectors import Excerpt, ImageRegion
from .service import KEYWORDS, Service, TileGrid, base_of, read_service
from .tiles import scaled, stitch
from .values import Size
from .web import Cause, Client

# The side, in pixels, of the tiles that scribe asks for where the server's own are lacking or fail.
_LARGE_TILE = 1024
# The side that is tried next, for a server with a low cap that it does not declare.
_SMALL_TILE = 256
# The side of a JPEG's blocks, in pixels. Tiles that end on a block's edge show no seam.
_JPEG_BLOCK = 16
# This many of the sizes that a server lists are tried, the largest first.
_LISTED_SIZES = 3
# A side may fall short by this many pixels and still be that of the full image, since servers round.
_ROUNDING = 1
# Some servers deny `full` to mean "too large" and yet serve `max`, so one denial is not yet an answer.
_DENIALS_OF_LARGEST = 2


def fetch_picture(client: Client, picture: Picture) -> tuple[ImageCopy, list[str]]:
    """The image as the manifest shows it, and a warning if it is smaller than was promised."""
    search = _Search(Attempts(client), picture)
    search.refuse_if_too_large()
    if copy := search.cut_by_server():
        return copy, []
    search.try_largest()
    if not search.has_full_image() and (copy := search.from_tiles()):
        return copy, []
    search.try_plain_address()
    search.try_reduced_sizes()
    search.try_reduced_tiles()
    return search.outcome()


def _reaches(size: Size, promised: Size) -> bool:
    """Whether a size is as large as promised. The sides are sorted, because a camera's orientation tag swaps them."""
    return all(got + _ROUNDING >= side for got, side in zip(sorted(size), sorted(promised), strict=True))


def _size_shows_turn(excerpt: Excerpt, region_size: Size | None) -> bool:
    """Whether the size of an answer would show that a server had ignored the rotation."""
    quarter_turn = excerpt.degrees in (90, 270) and (region_size is None or region_size.width != region_size.height)
    return not excerpt.mirrored and (excerpt.degrees == 0 or quarter_turn)


class _Search:
    """The search for one image.

    Each `try_` step does nothing once the full image is in hand.

    Attributes:
        attempts: The requests made so far.
        address: The image's plain address, if it has one.
        excerpt: The part of it that is wanted.
        service: Its image server, if it has one.
        full: The size that is promised, by the service or else by the manifest.
        best: The largest copy of the whole image so far.
    """

    def __init__(self, attempts: Attempts, picture: Picture) -> None:
        self.attempts = attempts
        self.address = picture.address
        self.excerpt = picture.excerpt
        self.service: Service | None = None
        if picture.service:
            self.service = read_service(picture.service, attempts.info(base_of(picture.service)))
        self.full = (self.service.size if self.service else None) or picture.size
        self.best: ImageCopy | None = None

    def refuse_if_too_large(self) -> None:
        """Raise InputError if the excerpt, at the promised size, has more pixels than the limit."""
        if self.full:
            size = self.excerpt.turned_size(self.excerpt.box(self.full).size)
            if size.area > limits.PIXELS:
                raise too_many_pixels(size)

    def has_full_image(self) -> bool:
        return self.best is not None and (self.full is None or _reaches(self.best.size, self.full))

    def cut_by_server(self) -> ImageCopy | None:
        """The excerpt in one request, where the server can make it and the answer can be checked."""
        service, excerpt = self.service, self.excerpt
        if service is None or service.is_static or excerpt.is_everything:
            return None
        region = excerpt.region
        region_size = None
        if service.size:
            box = excerpt.box(service.size)
            region = "full" if box.size == service.size else str(box)
            region_size = box.size
        elif excerpt.frame:  # Without the full size, the region cannot be put in the server's pixels.
            return None
        if not _size_shows_turn(excerpt, region_size) or (region_size and service.allowed(region_size) != region_size):
            return None
        spellings = service.for_largest(size_is_known=False)
        for _, copy in self.attempts.answers(spellings, region, None, excerpt.degrees):
            expected = region_size or (excerpt.box(self.full).size if self.full else None)
            return copy if expected is None or copy.size == excerpt.turned_size(expected) else None
        return None

    def try_largest(self) -> None:
        """Ask for the whole image in one request, unless the server has declared that it will not give that."""
        if self.service and not self._is_capped():
            self._ask_for_largest(self.service, self.service.size)

    def from_tiles(self) -> ImageCopy | None:
        """The excerpt at full resolution. Only info.json says truly where the tiles are."""
        service = self.service
        if service is None or service.size is None:
            return None
        denials = self.attempts.count(Cause.DENIED)
        for grid in [grid for grid in service.grids if grid.factor == 1] + self._own_grids(service):
            if sheet := stitch(self.attempts, service, grid, service.size, self.excerpt.box(service.size)):
                return ImageCopy.of_pixels(self.excerpt.turn(sheet))
            if self._is_restricted() and self.attempts.count(Cause.DENIED) > denials:
                break
        return None

    def try_plain_address(self) -> None:
        """Ask for the address that the manifest gives for the image itself."""
        if self.address and self._goes_on():
            self._keep(self.attempts.image(self.address))

    def try_reduced_sizes(self) -> None:
        """Ask for the largest size under a declared cap, then for the sizes that the server lists."""
        service = self.service
        if service is None or service.size is None or not self._goes_on():
            return
        if self._is_capped():
            self._ask_for_largest(service, service.allowed(service.size))
        for size in service.listed_sizes[:_LISTED_SIZES]:
            if self._would_improve(size):
                for _, copy in self.attempts.answers(service.for_exact_size(), "full", size):
                    self._keep(copy)
                    break
            if self._is_restricted():
                break

    def try_reduced_tiles(self) -> None:
        """Ask for the finest of the scaled tiles, in case the server withholds those at full resolution."""
        service = self.service
        if service is None or service.size is None or not self._goes_on() or self._is_restricted():
            return
        grid = next((grid for grid in service.grids if grid.factor > 1), None)
        if grid and self._would_improve(scaled(service.size, grid.factor)):
            sheet = stitch(self.attempts, service, grid, service.size, ImageRegion(0, 0, *service.size))
            self._keep(ImageCopy.of_pixels(sheet) if sheet else None)

    def outcome(self) -> tuple[ImageCopy, list[str]]:
        """The excerpt from the best copy, with a warning if that copy is reduced. Raises InputError if none came."""
        if self.best is None:
            raise too_many_pixels(self.full) if self._whole_is_too_large() else self.attempts.most_telling()
        warning = (
            f"The server gave this image at {self.best.size} pixels, though it is said to have {self.full}. "
            "Fine strokes may be lost. Ask the library for the full image."
        )
        return self._excerpt_from(self.best), [] if self.has_full_image() else [warning]

    def _excerpt_from(self, whole: ImageCopy) -> ImageCopy:
        """The excerpt, cut from a copy of the whole image and turned."""
        if self.excerpt.is_everything:
            return whole
        image = whole.pixels()
        ImageOps.exif_transpose(image, in_place=True)  # A region is drawn on the image as a viewer shows it.
        # What a manifest says of a plain image may be too little, and then the copy itself is the full image.
        box = self.excerpt.box(Size(*image.size), None if self.has_full_image() else self.full)
        if (size := self.excerpt.turned_size(box.size)).area > limits.PIXELS:
            raise too_many_pixels(size)
        return ImageCopy.of_pixels(self.excerpt.turn(image.crop(box)))

    def _ask_for_largest(self, service: Service, size: Size | None) -> None:
        """Ask for the whole image by keyword, then in numbers, for a server may shrink the one and not the other."""
        if not self._goes_on():
            return
        spellings = service.for_largest(size_is_known=size is not None)
        for spelling, copy in self.attempts.answers(spellings, "full", size, denials=_DENIALS_OF_LARGEST):
            self._keep(copy)
            if size is None or _reaches(copy.size, size) or spelling.size not in KEYWORDS:
                return

    def _own_grids(self, service: Service) -> list[TileGrid]:
        """Tiles of scribe's own choosing that stay under the server's cap. A server above level 0 cuts any region."""
        if service.is_static:
            return []
        sides = [_SMALL_TILE] if self._is_restricted() else [_LARGE_TILE, _SMALL_TILE]
        if self.best:
            # What arrived shows a cap that was not declared. Staying below it also exposes a server that sends
            # the same thumbnail whatever it is asked.
            sides = [min(_LARGE_TILE, min(self.best.size) - 1)]
        allowed = (min(service.allowed(Size(side, side))) for side in sides if side >= _JPEG_BLOCK)
        in_blocks = dict.fromkeys(side - side % _JPEG_BLOCK for side in allowed)
        return [TileGrid(Size(side, side)) for side in in_blocks if side]

    def _keep(self, copy: ImageCopy | None) -> None:
        if copy and self._would_improve(copy.size):
            self.best = copy

    def _would_improve(self, size: Size) -> bool:
        return self.best is None or size.area > self.best.size.area

    def _goes_on(self) -> bool:
        """Whether a whole copy is still worth asking for."""
        return not self.has_full_image() and not self._whole_is_too_large()

    def _whole_is_too_large(self) -> bool:
        return self.full is not None and self.full.area > limits.PIXELS

    def _is_capped(self) -> bool:
        """Whether the server declares that it will not give the full image in one piece."""
        return bool(self.service and self.service.size and self.service.allowed(self.service.size) != self.service.size)

    def _is_restricted(self) -> bool:
        """Whether the server has denied something and given nothing, so that few more requests are worth making."""
        return self.best is None and self.attempts.count(Cause.DENIED) > 0
