"""The letters of two pieces of writing that no one has enrolled, side by side."""

from collections.abc import Sequence

import numpy as np

from ...collections.signatures import ComparablePage
from ...description.choosing import FEWEST_SEEN, is_blot, typical
from ...description.hands import excerpts_by_letter
from ...descriptors.canvas import canvases
from ...descriptors.shape import gradient_maps
from ...reading.specimens import Excerpt
from ...scoring.features import extract_features
from ..document import Document
from ..originals import PageFound
from ..plates import Cell, Row
from .letters import BAR_AND_SOURCE

_SHAPES_SHOWN = 6
_SPECIMENS = 4


def _by_shape(found: PageFound) -> dict[str, list[Excerpt]]:
    """Its characters, sorted into the shipped shapes as the comparison sorted them, and without blots."""
    classes = ComparablePage.of(extract_features(found.page)).letter_classes
    shape_of = dict(zip(found.page.characters, map(str, classes.tolist()), strict=True))
    by_shape = excerpts_by_letter([found.pictured], shape_of)
    return {shape: [each for each in excerpts if not is_blot(each)] for shape, excerpts in by_shape.items()}


def _mean_shape(excerpts: list[Excerpt]) -> np.ndarray:
    return gradient_maps(canvases([excerpt.character.ink for excerpt in excerpts])).mean(0)


def add_shared_letters(
    document: Document, name: str, headings: Sequence[str], pages: list[PageFound], most_unlike: bool
) -> None:
    """Of the commoner shapes that both `pages` have, those that are `most_unlike` in the two, or else the commonest."""
    one, other = map(_by_shape, pages)
    seen = {shape: min(len(excerpts), len(other.get(shape, []))) for shape, excerpts in one.items()}
    shapes = sorted((shape for shape in seen if seen[shape] >= FEWEST_SEEN), key=lambda shape: -seen[shape])
    if most_unlike:
        commoner = shapes[: 2 * _SHAPES_SHOWN]
        shapes = sorted(
            commoner, key=lambda shape: -np.square(_mean_shape(one[shape]) - _mean_shape(other[shape])).sum()
        )
    rows = [
        Row(
            "",
            [
                Cell([each.specimen() for each in typical(page[shape], _SPECIMENS)], f"{len(page[shape])} seen")
                for page in (one, other)
            ],
        )
        for shape in shapes[:_SHAPES_SHOWN]
    ]
    which = "The common shapes that differ most" if most_unlike else "The commonest shapes"
    caption = (
        f"{which}, with typical specimens at one size. They are sorted by machine, so a row need not be one letter. "
        f"{BAR_AND_SOURCE}"
    )
    document.plates(name, headings, rows, caption)
