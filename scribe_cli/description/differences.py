"""Which of the differences between two hands are more than the variation between one hand's pages.

The page is the unit, since the letters of one page share its pen, its day and its photograph. A difference must

1. be too large for chance, allowing for the number of traits that were tried (Student's t, with Holm's correction);
2. be larger than the usual difference between two pages of one hand;
3. be larger than drift would make it, judging by the early and the late pages of each hand; and
4. be large enough to see.
"""

from typing import NamedTuple

import numpy as np

from ..decision.conventions import CHOSEN
from .choosing import FEWEST_SEEN
from .findings import SHAPE, Finding
from .traits import PEN_ANGLE, Sample, Trait

FEWEST_PAGES = 2
"""Of each hand."""
_FALSE_ALARM = 0.05
"""The chance that two samples of one hand show any difference at all by step 1."""
_PAGE_TO_PAGE = 2 / np.sqrt(np.pi)
"""The mean difference between two normal values, in standard deviations."""
_STEADY_DRIFT = 2
"""Under steady drift, two runs of pages differ by this many times what the halves of each do."""


class Tried(NamedTuple):
    """A `finding` in two hands."""

    finding: Finding

    @property
    def trait(self) -> Trait:
        return self.finding.trait

    @property
    def one(self) -> Sample:
        return self.finding.samples[0]

    @property
    def other(self) -> Sample:
        return self.finding.samples[1]

    @property
    def gap(self) -> float:
        """How much more of it the other hand has."""
        gap = self.other.usual - self.one.usual
        return (gap + 90) % 180 - 90 if self.trait is PEN_ANGLE else gap

    @property
    def spread(self) -> float:
        """The standard deviation between the pages of one hand, pooled over the two."""
        squares = sum(np.square(sample.values - sample.usual).sum() for sample in (self.one, self.other))
        return float(np.sqrt(squares / self._freedom)) + 1e-9

    @property
    def _freedom(self) -> int:
        return len(self.one.values) + len(self.other.values) - 2

    @property
    def clearness(self) -> float:
        """The gap in spreads, by which differences are put in order."""
        return abs(self.gap) / self.spread

    @property
    def pages_that_agree(self) -> int:
        """Those that lie on their own hand's side of the middle between the two."""
        half, towards_other = abs(self.gap) / 2, np.sign(self.gap)
        strays_of_one = towards_other * (self.one.values - self.one.usual)
        strays_of_other = -towards_other * (self.other.values - self.other.usual)
        return int((np.r_[strays_of_one, strays_of_other] < half).sum())

    def chance(self) -> float:
        """Of so large a gap within one hand. A few pages can be alike by luck, so none counts as steadier than both."""
        from scipy.special import stdtr

        variance = sum(
            max(sample.values.var(ddof=1), self.spread**2) / len(sample.values) for sample in (self.one, self.other)
        )
        return float(2 * stdtr(self._freedom, -abs(self.gap) / np.sqrt(variance)))

    def exceeds_drift(self) -> bool:
        drifts = [
            abs(early.mean() - late.mean())
            for sample in (self.one, self.other)
            if len(sample.values) >= CHOSEN.sustained_pages
            for early, late in [np.array_split(sample.values, 2)]
        ]
        return not drifts or abs(self.gap) > _STEADY_DRIFT * float(np.mean(drifts))

    def is_visible(self) -> bool:
        if self.trait.name == SHAPE:  # Letters that are sorted worse than by chance show nothing.
            return self.gap >= self.trait.visible
        is_absolute = self.trait.absolute or self.trait.unit in ("degrees", "share")
        scale = 1 if is_absolute else (abs(self.one.usual) + abs(self.other.usual)) / 2
        return abs(self.gap) >= self.trait.visible * scale


def can_be_tried(finding: Finding) -> bool:
    """A letter must be seen often enough in both hands, and a form or a sign in one."""
    seen = [sample.seen for sample in finding.samples]
    is_seen = (min(seen) if finding.about is None else max(seen)) >= FEWEST_SEEN
    has_pages = min(len(sample.values) for sample in finding.samples) >= FEWEST_PAGES
    return bool(np.isfinite(finding.trait.visible)) and is_seen and has_pages


def real_differences(tried: list[Tried]) -> list[Tried]:
    """Those that pass all four steps, the clearest first."""
    beyond_chance = []
    for rank, (chance, trial) in enumerate(sorted(((each.chance(), each) for each in tried), key=lambda both: both[0])):
        if chance > _FALSE_ALARM / (len(tried) - rank):
            break
        beyond_chance.append(trial)
    real = [
        each for each in beyond_chance if each.clearness > _PAGE_TO_PAGE and each.exceeds_drift() and each.is_visible()
    ]
    return sorted(real, key=lambda each: -each.clearness)
