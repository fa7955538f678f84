"""Settling, for pages that belong together, what one page's ink left in doubt: its way up, direction and script."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..page import Direction, Doubt, ReadingOverrides
from .features import Described
from .style import each_way, style_model

T = TypeVar("T", bound=Hashable)

_MOST = 2 / 3  # the share of the pages that must agree, for a doubtful one to follow them
# By how much turning a page over must raise its likeness to the others. Where the reader was sure, it takes as much
# as tells a mirror image, which chance seldom gives.
_LIKER_IN_DOUBT, _LIKER_AGAINST_THE_READER = 0.02, 0.12
_FEWEST_CHARACTERS = 50  # fewer may look better upside down by chance
_MOST_COMPARED = 200  # pages


@dataclass(frozen=True, eq=False)
class Bearing:
    """How a page was read. `styles` has the style of some of its lines as they were read, upside down, and mirrored.

    `turn` is the clockwise turn that made its lines level. A page whose lines were given, by a layout or as crops,
    has no `styles` and is never turned over. Nor have a few words or an addition, which do not speak for their page.
    """

    direction: Direction
    joined: bool
    turn: int
    doubts: frozenset[Doubt]
    styles: np.ndarray | None

    @staticmethod
    def of(described: Described) -> "Bearing":
        page = described.page
        turn = (page.turned + 270 * page.script.vertical) % 360
        can_turn = page.coverage and page.lines[0].zone == "main" and len(page.characters) >= _FEWEST_CHARACTERS
        styles = style_model().vectors(each_way(page)) if can_turn else None
        return Bearing(page.script.direction, page.script.joined, turn, page.doubts, styles)

    def looks_upside_down(self, others: np.ndarray) -> bool:
        """Beside the styles of `others`, of which only the likest counts, whoever wrote it."""
        if self.styles is None or not len(others):
            return False
        as_read, turned_over, mirrored = (self.styles @ others.T).max(1)
        in_doubt = self.doubts & {Doubt.WAY_UP, Doubt.VERTICAL}
        # A mirror image is a little liker upside down too. It is left as it is, so that it is known for what it is.
        return bool(turned_over - max(as_read, mirrored) > (_LIKER_IN_DOUBT if in_doubt else _LIKER_AGAINST_THE_READER))


@dataclass(frozen=True)
class Custom:
    """How most of some pages are written. None where they do not agree."""

    direction: Direction | None
    joined: bool | None

    @staticmethod
    def of(directions: Sequence[Direction], joined: Sequence[bool]) -> "Custom":
        return Custom(_most(directions), _most(joined))


def _most(values: Sequence[T]) -> T | None:
    return next((value for value, count in Counter(values).items() if count >= _MOST * len(values)), None)


def following(page: Bearing, custom: Custom, upside_down: bool) -> ReadingOverrides:
    """What to read a page again with, if anything, so that it agrees with others."""
    level_direction = custom.direction if custom.direction in ("ltr", "rtl") else None
    if page.direction.startswith("ttb") and not (Doubt.VERTICAL in page.doubts and level_direction):
        return ReadingOverrides(page.direction, turn=(page.turn + 270) % 360) if upside_down else ReadingOverrides()
    if upside_down or Doubt.VERTICAL in page.doubts:  # what was seen the wrong way up says nothing of the script
        return ReadingOverrides(level_direction, custom.joined, (page.turn + 180 * upside_down) % 360)
    if Doubt.DIRECTION in page.doubts and level_direction not in (None, page.direction):
        return ReadingOverrides(level_direction, custom.joined)
    if Doubt.JOINED in page.doubts and custom.joined not in (None, page.joined):
        return ReadingOverrides(joined=custom.joined)
    return ReadingOverrides()


def _upside_down(pages: Sequence[Bearing]) -> list[bool]:
    """Each doubtful page is held against those that are settled. If none is at first, most are taken as upright."""
    doubtful = [bool(page.doubts & {Doubt.WAY_UP, Doubt.VERTICAL}) for page in pages]
    settled = [
        page.styles[0] for page, doubt in zip(pages, doubtful, strict=True) if page.styles is not None and not doubt
    ]
    anchored, found = bool(settled), [False] * len(pages)
    # A page that lies sideways has no way up of its own to lend, so it comes last.
    for number in sorted(np.flatnonzero(doubtful).tolist(), key=lambda n: pages[n].turn != 0):
        if (styles := pages[number].styles) is not None:
            found[number] = pages[number].looks_upside_down(np.array(settled[-_MOST_COMPARED:]))
            settled.append(styles[int(found[number])])
    standing = [over for over, page in zip(found, pages, strict=True) if page.turn == 0]
    if not anchored and sum(standing) > len(standing) / 2:
        return [over != doubt for over, doubt in zip(found, doubtful, strict=True)]
    return found


def in_accord(pages: Sequence[Bearing]) -> list[ReadingOverrides]:
    """For each page of one hand or one run, what to read it again with. Most need nothing."""

    level = [page for page in pages if Doubt.VERTICAL not in page.doubts]
    witnesses = level if 2 * len(level) >= len(pages) else pages
    on_direction = [page for page in witnesses if Doubt.DIRECTION not in page.doubts] or witnesses
    on_joining = [page for page in on_direction if Doubt.JOINED not in page.doubts] or on_direction
    custom = Custom.of([page.direction for page in on_direction], [page.joined for page in on_joining])
    return [following(page, custom, over) for page, over in zip(pages, _upside_down(pages), strict=True)]
