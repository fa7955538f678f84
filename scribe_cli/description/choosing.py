"""Choosing specimens that are typical of a hand, and not those that would make a difference look largest."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from ..decision.conventions import CHOSEN
from ..descriptors.canvas import canvases, ink_tone
from ..descriptors.measures import stroke_width
from ..descriptors.shape import gradient_maps
from ..reading.specimens import Excerpt, PicturedLine

FEWEST_SEEN = CHOSEN.fewest_of_a_letter

_THICKEST_STROKE = 0.3
"""Of a character's longer side. More is a blot."""
_PALE = 0.85
"""Of the usual tone of a letter, or the usual legibility of its lines. Specimens with less print badly."""
_SOUND_SHARE = 0.5
"""The share of a letter's characters, nearest to its usual shape, that are taken to be whole and rightly cut."""


def is_blot(excerpt: Excerpt) -> bool:
    """Whether a character is too small or too solid to have a form. This is for those that have no letter."""
    ink = excerpt.character.ink
    longer_side = max(ink.shape)
    is_speck = longer_side < CHOSEN.smallest_shape * excerpt.line.page.body_height
    return is_speck or stroke_width(ink) > _THICKEST_STROKE * longer_side


def whole_line(shown: PicturedLine) -> Excerpt:
    return Excerpt(shown, 0, len(shown.line.characters), 1, None)


def from_many_places(excerpts: Sequence[Excerpt], count: int) -> list[Excerpt]:
    """The first so many, from different pages as far as they allow, and else from different lines."""
    places: tuple[Callable[[Excerpt], Hashable], ...] = (
        lambda excerpt: excerpt.line.page,
        lambda excerpt: excerpt.line,
        lambda excerpt: excerpt,
    )
    chosen: list[Excerpt] = []
    for place_of in places:
        for excerpt in excerpts:
            if len(chosen) < count and place_of(excerpt) not in map(place_of, chosen):
                chosen.append(excerpt)
    return chosen


def typical(excerpts: Sequence[Excerpt], count: int, off_by: Callable[[Excerpt], float] | None = None) -> list[Excerpt]:
    """So many characters of one letter that are nearest to its usual shape, and well inked.

    With `off_by`, they are instead those of the sound ones that are least off the hand's usual value of some trait.
    """
    if not excerpts:
        return []
    inks = [excerpt.character.ink for excerpt in excerpts]
    shapes = gradient_maps(canvases(inks))
    tones = np.array([ink_tone(ink) for ink in inks])
    distances = np.square(shapes - shapes.mean(0)).sum(1)
    legibility = np.array([excerpt.line.legibility for excerpt in excerpts])
    prints_badly = (tones < _PALE * np.median(tones)) | (legibility < _PALE * np.median(legibility))
    order = np.lexsort((distances, prints_badly))
    sound = [excerpts[number] for number in order[: max(count, int(_SOUND_SHARE * len(order)))]]
    if off_by:
        sound = sorted(sound, key=off_by)[: 2 * count]
    return from_many_places(sound, count)
