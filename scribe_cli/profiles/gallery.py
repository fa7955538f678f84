"""What a profile keeps for reports: each hand's mean letter forms, specimens of them, and measurements."""

import numpy as np

from ..descriptors.canvas import SIDE, canvases
from ..descriptors.measures import MEASURES, measure
from ..scoring.features import widen
from ..scoring.model import Model
from ..scoring.training_set import Arrays, Specimen, by_kind

_MOST_SPECIMENS = 12
_ALL_SPECIMENS = 12_000
_PAGES_A_HAND = 12
_CHARACTERS_A_HAND = 12_000


def as_bytes(images: np.ndarray) -> np.ndarray:
    return (images * 200).clip(0, 255).astype(np.uint8)


def typical_first(images: np.ndarray) -> np.ndarray:
    """The order of canvases by nearness to their mean."""
    return np.square(images - images.mean(0)).sum((1, 2)).argsort()


def build_gallery(model: Model, specimens: list[Specimen], hands: int) -> Arrays:
    """A hand with no specimens, as the shipped background is, keeps blank rows."""
    kinds = len(model.recogniser.names)
    each = int(np.clip(_ALL_SPECIMENS // (kinds * hands), 3, _MOST_SPECIMENS))
    means, samples = (
        np.zeros((hands, kinds, SIDE, SIDE), np.uint8),
        np.zeros((hands, kinds, each, SIDE, SIDE), np.uint8),
    )
    counts, measures = np.zeros((hands, kinds), int), np.full((hands, len(MEASURES), 3), np.nan)
    for hand in sorted({specimen.hand for specimen in specimens}):
        pages = [specimen.described for specimen in specimens if specimen.hand == hand]
        kind = np.concatenate([model.recogniser.kinds(widen(page.standard)) for page in pages])
        counts[hand] = np.bincount(kind, minlength=kinds)
        some = slice(None, None, 1 + len(kind) // _CHARACTERS_A_HAND)
        images = canvases([character.ink for page in pages for character in page.page.characters][some])
        for index, which in by_kind(kind[some]):
            means[hand, index] = as_bytes(images[which].mean(0))
            # The most typical come first, then a spread through the better half.
            order = which[typical_first(images[which])]
            chosen = np.unique(
                np.r_[0:3, np.linspace(3, len(order) // 2, each - 3).astype(int)].clip(0, len(order) - 1)
            )
            samples[hand, index, : len(chosen)] = as_bytes(images[order[chosen]])
        long = sum(len(page.page.lines) for page in pages) > 300
        measured = [measure(page.page) for page in pages[:: 1 + len(pages) // _PAGES_A_HAND if long else 1]]
        for row, name in enumerate(MEASURES):
            if values := [value for page in measured for value in page[name]]:
                measures[hand, row] = np.percentile(values, [25, 50, 75])
    return {"means": means, "specimens": samples, "counts": counts, "measures": measures}
