"""Settling, among pages that belong together, what one page's ink left in doubt: its way up and its script."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..page import Direction, Doubt, Page, ReadingOverrides, Script
from .style import StyleEachWay, style_each_way

T = TypeVar("T", bound=Hashable)

_MAJORITY = 2 / 3
"""The share of the pages that must agree, for a doubtful one to follow them."""
_FEWEST_SURE = 0.15
"""The share of the pages that must show their script plainly, for the doubtful ones to have no say."""
_GAIN_IN_DOUBT = 0.02
"""By how much turning a doubtful page over must raise the cosine of its style with the others'."""
_GAIN_AGAINST_THE_READER = 0.12
"""The same where the page reader was sure. It is as much as tells a mirror image, which chance seldom gives."""
_FEWEST_CHARACTERS = 50
"""Fewer may look better upside down by chance. But where they lie sideways, there is no better guide."""
_MOST_COMPARED = 200
"""A page is held against so many others at most, so that the time grows no faster than the pages."""

_QUARTER_TO_THE_LEFT = 270
_HALF_TURN = 180


@dataclass(frozen=True, eq=False)
class HowRead:
    """How a page was read, and what was left in doubt.

    `turn` is the clockwise rotation, in degrees, that made its lines level. It has no `styles`, and is never turned
    over, if its lines were given by a layout or as crops. Nor have a few words or an addition, which do not speak
    for their page.
    """

    script: Script
    turn: int
    doubts: frozenset[Doubt]
    styles: StyleEachWay | None

    @staticmethod
    def of(page: Page) -> "HowRead":
        turn = page.turned + (_QUARTER_TO_THE_LEFT if page.script.vertical else 0)
        from_ink_alone = page.coverage is not None
        is_a_guess = Doubt.WAY_UP in page.doubts and page.turned % _HALF_TURN != 0
        is_enough = is_a_guess or len(page.characters) >= _FEWEST_CHARACTERS
        can_turn = from_ink_alone and page.lines[0].zone == "main" and is_enough
        return HowRead(page.script, turn % 360, page.doubts, style_each_way(page) if can_turn else None)

    @property
    def way_up_in_doubt(self) -> bool:
        return Doubt.WAY_UP in self.doubts or Doubt.VERTICAL in self.doubts

    def looks_upside_down(self, other_styles: np.ndarray) -> bool:
        """Whether it would be more like one of `other_styles` (pages x values) if turned over, whoever wrote it."""
        if self.styles is None or not len(other_styles):
            return False
        as_read, upside_down, mirrored = (np.array(self.styles) @ other_styles.T).max(1)
        # A mirror image gains a little by being turned over too. It is left, so that it is known for what it is.
        gain = upside_down - max(as_read, mirrored)
        return bool(gain > (_GAIN_IN_DOUBT if self.way_up_in_doubt else _GAIN_AGAINST_THE_READER))


@dataclass(frozen=True)
class UsualScript:
    """How most of some pages are written. A field is None where they do not agree."""

    direction: Direction | None
    joined: bool | None

    @staticmethod
    def of(directions: Sequence[Direction], joined: Sequence[bool]) -> "UsualScript":
        return UsualScript(_majority(directions), _majority(joined))


def _majority(values: Sequence[T]) -> T | None:
    return next((value for value, count in Counter(values).items() if count >= _MAJORITY * len(values)), None)


def overrides_for(page: HowRead, usual: UsualScript, upside_down: bool) -> ReadingOverrides:
    """What to read a page again with, so that it agrees with the others. They are empty if it already does."""
    level_direction = usual.direction if usual.direction in ("ltr", "rtl") else None
    may_lie_sideways = Doubt.VERTICAL in page.doubts
    if page.script.vertical and not (may_lie_sideways and level_direction):
        if upside_down:
            return ReadingOverrides(page.script.direction, turn=(page.turn + _QUARTER_TO_THE_LEFT) % 360)
        return ReadingOverrides()
    if upside_down or may_lie_sideways:
        # What was seen the wrong way up says nothing of the script, so the page takes the others'.
        turn = page.turn + (_HALF_TURN if upside_down else 0)
        return ReadingOverrides(level_direction, usual.joined, turn % 360)
    if Doubt.DIRECTION in page.doubts and level_direction not in (None, page.script.direction):
        return ReadingOverrides(level_direction, usual.joined)
    if Doubt.JOINED in page.doubts and usual.joined not in (None, page.script.joined):
        return ReadingOverrides(joined=usual.joined)
    return ReadingOverrides()


def _which_are_upside_down(pages: Sequence[HowRead]) -> list[bool]:
    """Each doubtful page is held against those that are settled, and is then settled itself."""
    settled = [page.styles.as_read for page in pages if page.styles is not None and not page.way_up_in_doubt]
    any_was_sure = bool(settled)
    upside_down = [False] * len(pages)
    doubtful = [number for number, page in enumerate(pages) if page.way_up_in_doubt]
    # A page that lies sideways has no way up of its own to lend, so it comes last.
    for number in sorted(doubtful, key=lambda number: pages[number].turn != 0):
        if (styles := pages[number].styles) is not None:
            upside_down[number] = pages[number].looks_upside_down(np.array(settled[-_MOST_COMPARED:]))
            settled.append(styles.upside_down if upside_down[number] else styles.as_read)
    # With no sure page they have all followed the first. If that turned most of them over, the first was the odd one.
    among_level = [over for over, page in zip(upside_down, pages, strict=True) if page.turn == 0]
    if not any_was_sure and sum(among_level) > len(among_level) / 2:
        return [over != page.way_up_in_doubt for over, page in zip(upside_down, pages, strict=True)]
    return upside_down


def _sure_of(doubt: Doubt, pages: Sequence[HowRead]) -> list[HowRead]:
    """The pages that do not have this doubt, or none if they are so few that they may be flukes."""
    sure = [page for page in pages if doubt not in page.doubts]
    return sure if len(sure) >= _FEWEST_SURE * len(pages) else []


def usual_script(pages: Sequence[HowRead]) -> UsualScript:
    """By the pages that show it plainly. Where hardly any does, the doubtful ones speak too."""
    level = [page for page in pages if Doubt.VERTICAL not in page.doubts]
    witnesses = level if 2 * len(level) >= len(pages) else pages
    of_direction = _sure_of(Doubt.DIRECTION, witnesses) or witnesses
    of_joining = _sure_of(Doubt.JOINED, of_direction) or of_direction
    return UsualScript.of([page.script.direction for page in of_direction], [page.script.joined for page in of_joining])


def overrides_for_agreement(
    pages: Sequence[HowRead], of_all_hands: UsualScript | None = None
) -> list[ReadingOverrides]:
    """For each page of one hand or one collection, what to read it again with. Most need nothing.

    A hand that is given only as single words, which do not show their script plainly, takes the script `of_all_hands`.
    """
    usual = usual_script(pages)
    if of_all_hands and all(page.styles is None for page in pages) and not _sure_of(Doubt.JOINED, pages):
        joined = usual.joined if of_all_hands.joined is None else of_all_hands.joined
        usual = UsualScript(of_all_hands.direction or usual.direction, joined)
    return [
        overrides_for(page, usual, upside_down)
        for page, upside_down in zip(pages, _which_are_upside_down(pages), strict=True)
    ]
