"""The references as a profile gives them back, with no need of their images."""

from collections.abc import Collection
from dataclasses import dataclass

from ..formats.credits import Citation
from ..page import Page
from ..reading.specimens import PicturedPage, drawn_line
from .archive import damaged_on_error
from .contents import INK, PLATES
from .ink import unpack_lines
from .plate_material import PlateMaterial, unpack_plate_material
from .profile import Profile

_LINES_DRAWN = 4
"""Of each page of a hand that has no photographs."""


@dataclass(frozen=True, eq=False)
class KeptPage:
    """The `number` of a page counts from 0 among those whose ink is kept. Its boxes are not those of its image."""

    number: int
    hand: int
    group: int
    page: Page
    plate_material: PlateMaterial


def kept_pages(profile: Profile, hands: Collection[int] | None = None) -> list[KeptPage]:
    """The pages of these `hands`, or of all. There are none in a profile that keeps no ink."""
    stored = profile.contents.stored
    wanted = {number for number, page in enumerate(stored) if hands is None or page.hand in hands}
    pages = []
    with damaged_on_error(profile.path):
        ink = profile.load(INK) if wanted else {}
        plate_material = dict(enumerate(unpack_plate_material(profile.load(PLATES)))) if ink else {}
        for number, lines in unpack_lines(ink, wanted) if ink else ():
            listed = stored[number]
            page = Page(
                path=listed.name,
                number=listed.page,
                size=(0, 0),
                pixels_sha256=listed.pixels,
                script=listed.script,
                letter_height=listed.letter_height,
                lines=lines,
                label=listed.label,
            )
            extras = plate_material.get(number, PlateMaterial(shelfmark=listed.label))
            pages.append(KeptPage(number, listed.hand, listed.group, page, extras))
    return pages


def has_photographs(pages: list[KeptPage]) -> bool:
    return any(page.plate_material.lines for page in pages)


def pictured(pages: list[KeptPage]) -> list[PicturedPage]:
    """One hand's pages with their photographs or, if it has none, with a few lines of each drawn from their ink."""
    is_photographed = has_photographs(pages)
    return [
        PicturedPage(
            kept.page,
            Citation(kept.page.name, kept.plate_material.shelfmark, kept.plate_material.credit),
            kept.plate_material.lines if is_photographed else list(map(drawn_line, kept.page.lines[:_LINES_DRAWN])),
        )
        for kept in pages
    ]
