"""Pages boiled down for `survey`, by shapes that are learnt from those same pages."""

from dataclasses import dataclass

import numpy as np

from ..decision.samples import Sampled
from ..decision.stints import Leaf
from ..letters.recognition import learn_kinds
from ..numerics import class_means
from ..scoring.features import Described, widen
from ..scoring.typicality import whitening
from .signatures import sampled

_SAMPLE = 30_000
_DIMENSIONS = 128


@dataclass(frozen=True, eq=False)
class Surveyed:
    """A page without its ink: each character's features, its sums for comparing, and its lines' numbers."""

    features: np.ndarray
    sampled: Sampled
    numbers: list[int]
    digest: str
    label: str | None

    @classmethod
    def of(cls, described: Described) -> "Surveyed":
        page = described.page
        return cls(
            described.standard, sampled(described), [line.number for line in page.lines], page.digest, page.label
        )


def leaves_of(pages: list[Surveyed]) -> list[Leaf]:
    """Sort characters into these pages' shapes, each page's own mean aside, so that no shape is one hand's."""
    step = 1 + sum(len(page.features) for page in pages) // _SAMPLE
    means = [widen(page.features).mean(0) for page in pages]
    level = np.concatenate(
        [widen(page.features[::step].copy()) - mean for page, mean in zip(pages, means, strict=True)]
    )
    recogniser = learn_kinds(level, np.full(len(level), None), seed=0, most=32)
    count, kinds = len(recogniser.names), recogniser.kinds(level)
    centres = class_means(level, kinds, count)
    whiten, common = whitening(level - centres[kinds], _DIMENSIONS), np.mean(means, axis=0)
    leaves = []
    for page, mean in zip(pages, means, strict=True):
        features = widen(page.features)
        kinds = recogniser.kinds(features - mean)
        departures = ((features - common - centres[kinds]) @ whiten).astype(np.float16)
        leaves.append(Leaf(kinds, departures, count, page.sampled, page.label))
    return leaves
