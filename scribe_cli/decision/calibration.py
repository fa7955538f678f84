"""What enrolment learnt for deciding claims on its hands."""

from dataclasses import dataclass, field

import numpy as np

from ..choices import Setting, Vote
from ..descriptors.quality import Quality
from ..results import Control
from .experience import Experience
from .rivalry import Rivalry
from .trials import setting_between


@dataclass(frozen=True, eq=False)
class Calibration:
    """All that turns a page's scores into verdicts, beside the shipped evidence model."""

    hands: tuple[str, ...]
    """The enrolled hands."""
    reference_conditions: np.ndarray
    """The CONDITIONS of each hand's references, taken together."""
    labels: list[set[str | None]]
    """The labels on each hand's references, from which the setting follows."""
    experience: Experience
    controls: list[Control]
    """The placebo control, for each pair of hands with enough pages."""
    rivalry: dict[Vote, Rivalry] = field(default_factory=dict)
    """How to weigh a lead in each vote. It is empty where a hand has no real rival."""
    style_weight: float = 0.0
    """The line style's say in a lead, beside the letters' vote."""
    photographs_known: bool = True
    """False for an old profile, which does not say how its references were photographed."""

    def conditions_beside(self, questioned: np.ndarray) -> np.ndarray:
        """The references' CONDITIONS. If they are not known, they are ordinary or as good as the `questioned` ones."""
        if self.photographs_known:
            return self.reference_conditions
        assumed = self.reference_conditions.copy()
        for fault in Quality._fields:
            assumed[fault] = np.minimum(assumed[fault], questioned[fault])
        return assumed

    def twins(self, hand: int) -> list[int]:
        """The hands that the placebo control cannot tell from this one."""
        name = self.hands[hand]
        pairs = [control.hands for control in self.controls if name in control.hands and not control.distinct]
        return [self.hands.index(other) for pair in pairs for other in pair if other != name]

    def settings(self, label: str | None, stated: Setting) -> np.ndarray:
        """For each hand, the Setting of a page with this `label`."""
        return np.array([setting_between(label, labels, stated) for labels in self.labels])
