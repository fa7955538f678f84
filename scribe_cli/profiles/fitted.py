"""One fit of a profile, as it is stored and as it is used.

A profile is fitted on all its references, and again without each fold of them. So a reference that is questioned is
scored by a fit that never saw it.
"""

from dataclasses import dataclass, fields
from typing import get_args

import numpy as np

from ..arrays import Arrays, under_prefix, with_prefix
from ..choices import Vote
from ..decision.calibration import Calibration
from ..decision.evidence_model import evidence_model
from ..decision.experience import NO_EXPERIENCE, Experience, HeldOutTrials, fit_experience
from ..decision.rivalry import Rivalry
from ..decision.trials import Trials
from ..page import OTHER
from ..scoring.hand_styles import HandStyles
from ..scoring.letter_model import LetterModel
from ..shipped import model_hash
from .contents import STYLE_MODEL, ProfileContents, fit_name
from .scorer import Scorer


@dataclass(frozen=True, eq=False)
class ReferenceTrials:
    """Each held-out reference against every enrolled hand.

    `hand` and `fold` have a number for each page. The rest are pages x hands, or broadcast to that: the streams
    `style` and `misfit`, the CONDITIONS of the `questioned` page and of each hand's `reference`, and the `setting`.
    """

    hand: np.ndarray
    fold: np.ndarray
    style: np.ndarray
    misfit: np.ndarray
    questioned: np.ndarray
    reference: np.ndarray
    setting: np.ndarray

    def to_arrays(self) -> Arrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def outside(self, fold: int | None) -> HeldOutTrials | None:
        """The trials outside this fold, if there are any."""
        rows = self.fold != fold
        if not rows.any():
            return None
        trials = Trials(
            streams={"style": self.style[rows], "misfit": self.misfit[rows]},
            questioned=self.questioned[rows],
            reference=self.reference[rows],
            setting=self.setting[rows],
        )
        return HeldOutTrials(trials, self.hand[rows])


def _experience_without(fold: int | None, pages: ReferenceTrials, passages: ReferenceTrials | None) -> Experience:
    """What the trials outside this fold add to the shipped evidence model."""
    if (of_pages := pages.outside(fold)) is None:
        return NO_EXPERIENCE
    return fit_experience(*of_pages, evidence_model(), passages.outside(fold) if passages else None)


@dataclass(frozen=True, eq=False)
class LeadModel:
    """How a lead is made and weighed: the line style's say in it, and a Rivalry for each vote."""

    style_weight: float
    rivalry: dict[Vote, Rivalry]

    def to_arrays(self) -> Arrays:
        rivalries = [self.rivalry[vote] for vote in get_args(Vote)]
        return {
            "rivalry": np.array([(rivalry.per_page, rivalry.per_character) for rivalry in rivalries]),
            "style_weight": np.array(self.style_weight),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "LeadModel":
        rivalries = [Rivalry(per_page, per_character) for per_page, per_character in arrays["rivalry"].tolist()]
        return cls(float(arrays["style_weight"]), dict(zip(get_args(Vote), rivalries, strict=True)))


@dataclass(frozen=True, eq=False)
class FittedHands:
    """The `scorer` takes a page to its scores, and the `calibration` takes those to verdicts."""

    scorer: Scorer
    calibration: Calibration


def fit_to_arrays(scorer: Scorer, lead_model: LeadModel, reference_conditions: np.ndarray) -> Arrays:
    assert scorer.styles is not None and scorer.class_weights is not None
    return {
        **scorer.letter_model.to_arrays(),
        **with_prefix("styles", scorer.styles.to_arrays()),
        **lead_model.to_arrays(),
        "references": reference_conditions,
        "temperature": np.array(scorer.temperature),
        "kind_weights": scorer.class_weights,
    }


def has_line_styles(contents: ProfileContents) -> bool:
    """Whether it has any that can be used. Those that were fitted under another style model cannot."""
    return contents.models.get(STYLE_MODEL) == model_hash(STYLE_MODEL)


def fit_from_arrays(
    contents: ProfileContents,
    fold: int | None,
    arrays: Arrays,
    trials: ReferenceTrials,
    passage_trials: ReferenceTrials | None,
    photographs_known: bool,
) -> FittedHands:
    """The fit that lacks `fold`, from the `arrays` that `fit_to_arrays` gave."""
    scorer = Scorer(
        hands=(*contents.hands, OTHER) if contents.has_background else contents.hands,
        letter_model=LetterModel.from_arrays(contents.recipe, arrays),
        styles=HandStyles.from_arrays(under_prefix("styles", arrays)) if has_line_styles(contents) else None,
        temperature=float(arrays["temperature"]),
        class_weights=arrays["kind_weights"],
    )
    lead_model = LeadModel.from_arrays(arrays)
    pages = contents.references_without(fold)
    calibration = Calibration(
        hands=contents.hands,
        reference_conditions=arrays["references"],
        labels=[{page.label for page in pages if page.hand == hand} for hand in range(len(contents.hands))],
        experience=_experience_without(fold, trials, passage_trials),
        controls=contents.controls[fit_name(fold)],
        rivalry=lead_model.rivalry if contents.competing_count > 1 else {},
        style_weight=lead_model.style_weight,
        photographs_known=photographs_known,
    )
    return FittedHands(scorer, calibration)
