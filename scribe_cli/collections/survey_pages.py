"""Pages made ready for `survey`, in letter classes that are learnt from those same pages.

The shipped shapes serve any script, but a collection's own are finer, and they are what shows a close colleague.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import at_most
from ..decision.distances import DepartureSums
from ..letters.recognition import fit_shape_recogniser
from ..numerics import class_means
from ..scoring.features import PageFeatures, as_float32
from ..scoring.typicality import fit_whitening
from .signatures import ComparablePage

_MOST_CHARACTERS = 30_000
"""Of all the pages together, from which the classes are learnt."""
_MOST_CLASSES = 32
_DIMENSIONS = 128


class LinePosition(NamedTuple):
    """A line among the surveyed pages. Both numbers count from 0, whatever the lines are called on their page."""

    page: int
    line: int


@dataclass(frozen=True, eq=False)
class PageToSurvey:
    """What a worker keeps of a page that it has read: no ink, but its `standard` features and its lines' numbers."""

    standard: np.ndarray
    comparable: ComparablePage
    line_numbers: list[int]
    pixels_sha256: str
    label: str | None

    @staticmethod
    def of(features: PageFeatures) -> "PageToSurvey":
        page = features.page
        line_numbers = [line.number for line in page.lines]
        return PageToSurvey(
            features.standard, ComparablePage.of(features), line_numbers, page.pixels_sha256, page.label
        )


@dataclass(frozen=True, eq=False)
class ClassedPage:
    """A page in the collection's own letter classes: each character's class, and its departure from that."""

    letter_classes: np.ndarray
    departures: np.ndarray
    class_count: int
    comparable: ComparablePage
    label: str | None

    @property
    def line_count(self) -> int:
        return self.comparable.line_count

    def line_sums(self) -> DepartureSums:
        """Those of each line. They are made anew each time: kept for a long codex, they would fill the memory."""
        return DepartureSums.stack(
            [
                DepartureSums.of(self.departures[rows].astype(np.float32), self.letter_classes[rows], self.class_count)
                for rows in (slice(start, end) for start, end in pairwise(self.comparable.line_starts))
            ]
        )


def in_own_classes(pages: list[PageToSurvey]) -> list[ClassedPage]:
    """Cluster the pages' characters. Each page's mean is taken off first, so that no cluster is simply one hand."""
    page_means = [as_float32(page.standard).mean(0) for page in pages]
    taken = at_most(_MOST_CHARACTERS, sum(len(page.standard) for page in pages))
    sample = np.concatenate(
        [as_float32(page.standard[taken].copy()) - mean for page, mean in zip(pages, page_means, strict=True)]
    )
    recogniser = fit_shape_recogniser(sample, seed=0, most_clusters=_MOST_CLASSES)
    sample_classes = recogniser.letter_classes(sample)
    forms = class_means(sample, sample_classes, recogniser.class_count)
    whitening = fit_whitening(sample - forms[sample_classes], _DIMENSIONS)

    common_mean = np.mean(page_means, axis=0)
    classed = []
    for page, mean in zip(pages, page_means, strict=True):
        standard = as_float32(page.standard)
        letter_classes = recogniser.letter_classes(standard - mean)
        departures = ((standard - common_mean - forms[letter_classes]) @ whitening).astype(np.float16)
        classed.append(ClassedPage(letter_classes, departures, recogniser.class_count, page.comparable, page.label))
    return classed
