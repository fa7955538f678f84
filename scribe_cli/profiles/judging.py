"""From what a profile stores to the Judge that decides claims on it."""

from dataclasses import dataclass, fields
from typing import get_args

import numpy as np

from ..choices import Vote
from ..decision.claims import Judge
from ..decision.evidence_model import evidence_model
from ..decision.experience import NO_EXPERIENCE, learn_experience
from ..decision.rivalry import Rivalry
from ..decision.trials import Trials
from ..scoring.style import plain_conditions
from ..scoring.training_set import Arrays
from .contents import Contents, ReferencePage


@dataclass(frozen=True, eq=False)
class OwnTrials:
    """Each held-out reference page, by `hand` and in `fold`, against every enrolled hand: pages x hands.

    `questioned` and `reference` are the CONDITIONS of the two sides.
    """

    hand: np.ndarray
    fold: np.ndarray
    style: np.ndarray
    misfit: np.ndarray
    questioned: np.ndarray
    reference: np.ndarray
    setting: np.ndarray

    def without(self, fold: int | None) -> "OwnTrials":
        return OwnTrials(*(getattr(self, column.name)[self.fold != fold] for column in fields(self)))


def _amounts(pages: list[ReferencePage], hands: int) -> np.ndarray:
    """Each hand's CONDITIONS, where only the amount of its writing was stored."""
    hand = [page.hand for page in pages]
    conditions = plain_conditions(np.bincount(hand, [page.characters for page in pages], hands))
    conditions["pages"] = np.bincount(hand, minlength=hands).clip(1)
    return conditions


def _migrated(contents: Contents, arrays: Arrays, fold: int | None) -> tuple[Arrays, OwnTrials]:
    """Formats 1 and 2 hold no line style, but do hold each page's held-out misfits, and a ratio for each margin."""
    hands, references = len(contents.hands), contents.references
    held = [page for page in references if page.misfits and page.fold is not None]
    against = {each: _amounts([p for p in references if p.fold != each], hands) for each in {p.fold for p in held}}
    trials = OwnTrials(
        hand=np.array([page.hand for page in held], int),
        fold=np.array([page.fold for page in held], int),
        style=np.full((len(held), hands), np.nan),
        misfit=np.array([page.misfits for page in held]).reshape(-1, hands),
        questioned=plain_conditions(np.array([page.characters for page in held])[:, None]),
        reference=np.array([against[page.fold] for page in held]).reshape(-1, hands),
        setting=np.full((len(held), hands), "unknown"),
    )
    rivalries = [Rivalry.through(arrays["calibration/sizes"], slopes) for slopes in arrays["calibration/slope"][0]]
    stored = {
        "references": _amounts([page for page in references if fold is None or page.fold != fold], hands),
        "rivalry": np.array([(each.per_page, each.per_character) for each in rivalries]),
        "style_weight": np.zeros(()),
    }
    return stored, trials


def judge_of(contents: Contents, name: str, fold: int | None, arrays: Arrays, trial_arrays: Arrays) -> Judge:
    """For the variant `name`, which was fitted without `fold`, and whose arrays are `arrays`."""
    stored, own = _migrated(contents, arrays, fold) if contents.format < 3 else (arrays, OwnTrials(**trial_arrays))
    own, experience = own.without(fold), NO_EXPERIENCE
    if len(own.hand):
        trials = Trials({"style": own.style, "misfit": own.misfit}, own.questioned, own.reference, own.setting)
        experience = learn_experience(trials, own.hand, evidence_model())
    pages = [page for page in contents.references if fold is None or page.fold != fold]
    labels = [{page.label for page in pages if page.hand == hand} for hand in range(len(contents.hands))]
    rivalries = zip(get_args(Vote), stored["rivalry"].tolist(), strict=True) if contents.rivals > 1 else ()
    return Judge(
        hands=contents.hands,
        references=stored["references"],
        labels=labels,
        experience=experience,
        controls=contents.controls[name],
        rivalry={vote: Rivalry(*costs) for vote, costs in rivalries},
        style_weight=float(stored["style_weight"]),
        photographs_known=contents.format >= 3,
    )
