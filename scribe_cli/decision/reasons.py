"""Why a trial is undecided, and what would help, in a reader's words."""

import numpy as np

from .conventions import CHOSEN
from .trials import is_blurred, unlike_in_flatness, unlike_in_height
from .verdicts import Decision

TOO_SHORT = (
    f"There is too little text: a verdict needs at least {CHOSEN.fewest_characters} characters "
    f"and {CHOSEN.fewest_words} words."
)
TOO_SMALL = (
    f"The writing is too small to judge. Letters such as a or o must be at least {CHOSEN.smallest_letters:g} pixels "
    "high on both sides of the comparison, and 20 is better."
)
BOTH_BLURRED = (
    "The images on both sides are blurred, and that alone can make one hand look like two. Sharper ones would help."
)
MIRRORED = "This looks like a mirror image of the writing, as an offset or a reversed film is. Flip it and try again."


def _at(values: np.ndarray | bool | str, decision: Decision, index: tuple[int, ...]) -> np.ndarray:
    return np.broadcast_to(values, decision.log10_lr.shape)[index]


def unlike_in(one: np.ndarray, other: np.ndarray) -> tuple[str, bool]:
    """The plainest way in which two photographs differ, from their CONDITIONS, and whether the first is the poorer."""
    if unlike_in_flatness(one, other):
        return "in plain black and white", bool(one["flatness"] > other["flatness"])
    if unlike_in_height(one, other):
        return "of lower resolution", bool(one["letter_height"] < other["letter_height"])
    return "more blurred or worn", bool(one["blur"] + one["softness"] / 2 > other["blur"] + other["softness"] / 2)


def _of_photographs(decision: Decision, index: tuple[int, ...], enrolled: bool) -> str | None:
    if not decision.poor_photographs[index]:
        return None
    trials = decision.trials
    questioned, reference = _at(trials.questioned, decision, index), _at(trials.reference, decision, index)
    if is_blurred(questioned) and is_blurred(reference):
        return BOTH_BLURRED
    fault, first = unlike_in(questioned, reference)
    sides = ("This image is", "the references") if first else ("The references are", "this image")
    poorer, better = sides if enrolled else (f"The {'first' if first else 'second'} image is", "the other")
    return (
        f"{poorer} {fault}, unlike {better}, and that alone can make one hand look like two. "
        "A sharper image, or images of like quality, would help."
    )


def _of_setting(decision: Decision, index: tuple[int, ...], enrolled: bool) -> str | None:
    setting = _at(decision.trials.setting, decision, index)
    same, other = (float(decision.settings[name].ratio[index]) for name in ("same", "other"))
    second = " References from a second manuscript would show how far this hand varies." * enrolled
    if setting == "unknown" and same <= -CHOSEN.decisive:
        return (
            "The writing differs more than one hand does within a manuscript, but a hand may differ so much between "
            f"manuscripts. If it is all in one manuscript, say so with --same-manuscript.{second}"
        )
    if setting == "unknown" and other >= CHOSEN.decisive:
        return (
            "The writing is as alike as one hand's is in two manuscripts, but within one manuscript a colleague may "
            "come as close. If it is in another manuscript, say so with --other-manuscript."
        )
    if setting == "unknown" and same >= CHOSEN.decisive:
        return (
            "Within one manuscript this would be taken for one hand, but less is known of hands between manuscripts. "
            f"If it is all in one manuscript, say so with --same-manuscript.{second}"
        )
    if setting == "other" and abs(same) >= CHOSEN.decisive:
        return f"A hand varies too much between manuscripts for this likeness to decide.{second}"
    return None


def of_conditions(decision: Decision, index: tuple[int, ...], enrolled: bool) -> str | None:
    """The reason, where it is the amount of text, the photographs or the setting. `enrolled` is for a claim."""
    if _at(decision.trials.too_short, decision, index):
        return TOO_SHORT
    if _at(decision.trials.too_small, decision, index):
        return TOO_SMALL
    if _at(decision.trials.mirrored, decision, index):
        return MIRRORED
    if causes := [text for cause in (_of_photographs, _of_setting) if (text := cause(decision, index, enrolled))]:
        return " ".join(causes)
    if decision.standing(index).at_bound[index]:
        return "Too little writing of this kind was validated to bear a verdict."
    return None
