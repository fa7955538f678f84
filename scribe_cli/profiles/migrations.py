"""Profiles of earlier formats, brought to the present one as they are opened. Their files are never changed.

Formats 1 and 2 have no line styles, no conditions of their photographs, no table of trials and no ink. They do have
each reference's held-out misfits, and a slope that turns a lead into a ratio. What else is needed is made of those.
"""

from collections.abc import Callable
from typing import get_args

import msgspec
import numpy as np

from ..arrays import Arrays
from ..choices import Vote
from ..decision.conventions import CHOSEN
from ..decision.rivalry import Rivalry
from ..results import Record
from ..scoring.conditions import plain_conditions
from .contents import TRIALS, ProfileContents, ReferencePage, fit_name
from .fitted import LeadModel, ReferenceTrials

PartLoader = Callable[[str], Arrays]
"""A function that gives the arrays of one part of a profile, by its name."""


def migrated_contents(saved: Record) -> ProfileContents:
    """`profile.json` of any format, less a count that only the calibration of formats 1 and 2 used."""
    return msgspec.convert({key: value for key, value in saved.items() if key != "background_pages"}, ProfileContents)


def is_before_format_3(contents: ProfileContents) -> bool:
    return contents.format < 3


def may_have_joined_latin(contents: ProfileContents, classifier: Arrays) -> bool:
    """Whether its references may be Latin cursive that was cut into joined pieces, as formats 1 and 2 allowed.

    A questioned page must then be cut in the same way.
    """
    return is_before_format_3(contents) and bool(classifier.get("joined"))


def _conditions_of_amounts(pages: list[ReferencePage], hand_count: int) -> np.ndarray:
    """Each hand's CONDITIONS, of which only the amount of writing was stored."""
    hand = [page.hand for page in pages]
    conditions = plain_conditions(np.bincount(hand, [page.characters for page in pages], hand_count))
    conditions["pages"] = np.bincount(hand, minlength=hand_count).clip(1)
    return conditions


def _trials_of_misfits(contents: ProfileContents) -> ReferenceTrials:
    hand_count = len(contents.hands)
    held_out = [page for page in contents.references if page.misfits and page.fold is not None]
    conditions_without = {
        fold: _conditions_of_amounts(contents.references_without(fold), hand_count)
        for fold in {page.fold for page in held_out}
    }
    return ReferenceTrials(
        hand=np.array([page.hand for page in held_out], int),
        fold=np.array([page.fold for page in held_out], int),
        style=np.full((len(held_out), hand_count), np.nan),
        misfit=np.array([page.misfits for page in held_out]).reshape(-1, hand_count),
        questioned=plain_conditions(np.array([page.characters for page in held_out])[:, None]),
        reference=np.array([conditions_without[page.fold] for page in held_out]).reshape(-1, hand_count),
        setting=np.full((len(held_out), hand_count), "unknown"),
    )


def rivalry_through(sizes: np.ndarray, slopes: np.ndarray) -> Rivalry:
    """The Rivalry that has these `slopes` at the smallest and the largest of these numbers of characters.

    A slope is the natural log ratio for each unit of lead, which is 1 / (per_page + per_character / characters).
    """
    inverse_slopes = 1 / np.maximum(slopes, 1e-6)
    per_character = 0.0
    if len(sizes) > 1:
        per_character = max(0.0, (inverse_slopes[0] - inverse_slopes[-1]) / (1 / sizes[0] - 1 / sizes[-1]))
    # Nothing shows that more text than a page goes on helping, so the last slope is not passed by much.
    per_page = max(inverse_slopes[-1] - per_character / sizes[-1], CHOSEN.page_variance_share * inverse_slopes[-1])
    return Rivalry(float(per_page), float(per_character))


def _migrated_fit(contents: ProfileContents, fold: int | None, arrays: Arrays) -> Arrays:
    slopes_of_each_vote = arrays["calibration/slope"][0]
    rivalries = [rivalry_through(arrays["calibration/sizes"], slopes) for slopes in slopes_of_each_vote]
    lead_model = LeadModel(style_weight=0.0, rivalry=dict(zip(get_args(Vote), rivalries, strict=True)))
    conditions = _conditions_of_amounts(contents.references_without(fold), len(contents.hands))
    return arrays | lead_model.to_arrays() | {"references": conditions}


def migrated_parts(contents: ProfileContents, load: PartLoader) -> PartLoader:
    """A loader that gives the parts of this profile as the present format has them."""
    if not is_before_format_3(contents):
        return load
    folds = {fit_name(fold): fold for fold in (None, *(page.fold for page in contents.references))}

    def load_migrated(part: str) -> Arrays:
        if part == TRIALS:
            return _trials_of_misfits(contents).to_arrays()
        return _migrated_fit(contents, folds[part], load(part)) if part in folds else load(part)

    return load_migrated
