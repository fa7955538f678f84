"""Why a trial or a claim is undecided, and what would help, in a reader's words."""

from collections.abc import Sequence

import numpy as np

from ..page import Coverage
from .calibration import Calibration
from .claims import WeighedClaims
from .conventions import CHOSEN
from .scores import Piece
from .trials import is_blurred, unlike_in_flatness, unlike_in_height
from .verdicts import Decision

TOO_SHORT = (
    f"There is too little text: a verdict needs at least {CHOSEN.fewest_characters} characters "
    f"and {CHOSEN.fewest_words} words. Choose more of it. Pieces in several images can be pooled with --together, "
    "and pieces on one page with scribe desk."
)
TOO_SMALL = (
    f"The writing is too small to judge. Letters such as a or o must be at least {CHOSEN.smallest_letters:g} pixels "
    "high on both sides of the comparison, and 20 is better. Use a larger image."
)
BOTH_BLURRED = (
    "The images on both sides are blurred, and that alone can make one hand look like two. Sharper ones would help."
)
MIRRORED = "This looks like a mirror image of the writing, as an offset or a reversed film is. Flip it and try again."
CIRCULAR = "This page is the only reference of its hand, so it cannot be tested against itself. Add another."
NOT_ALL_RULED_OUT = "The nearest hand does not fit, but some other is not ruled out. Test each with scribe verify."


def _at(values: np.ndarray | bool | str, decision: Decision, index: tuple[int, ...]) -> np.ndarray:
    """The value for one trial, where `values` may hold one for many."""
    return np.broadcast_to(values, decision.log10_lr.shape)[index]


def unlike_in(one: np.ndarray, other: np.ndarray) -> tuple[str, bool]:
    """The plainest way in which two photographs differ, from their CONDITIONS, and whether the first is the poorer."""
    if unlike_in_flatness(one, other):
        return "in plain black and white", bool(one["flatness"] > other["flatness"])
    if unlike_in_height(one, other):
        return "of lower resolution", bool(one["letter_height"] < other["letter_height"])
    return "more blurred or worn", bool(one["blur"] + one["softness"] / 2 > other["blur"] + other["softness"] / 2)


def of_photographs(decision: Decision, index: tuple[int, ...], enrolled: bool) -> str | None:
    if not decision.poor_photographs[index]:
        return None
    trials = decision.trials
    questioned, reference = _at(trials.questioned, decision, index), _at(trials.reference, decision, index)
    if is_blurred(questioned) and is_blurred(reference):
        return BOTH_BLURRED
    fault, first_is_poorer = unlike_in(questioned, reference)
    if not enrolled:
        poorer, better = f"The {'first' if first_is_poorer else 'second'} image is", "the other"
    elif first_is_poorer:
        poorer, better = "This image is", "the references"
    else:
        poorer, better = "The references are", "this image"
    return (
        f"{poorer} {fault}, unlike {better}, and that alone can make one hand look like two. "
        "A sharper image, or images of like quality, would help."
    )


def _of_setting(decision: Decision, index: tuple[int, ...], enrolled: bool) -> str | None:
    setting = _at(decision.trials.setting, decision, index)
    same, other = (float(decision.settings[name].log10_lr[index]) for name in ("same", "other"))
    second = " Pages of this scribe from a second manuscript would show how far the hand varies." if enrolled else ""
    if setting == "unknown" and same <= -CHOSEN.decisive:
        return (
            "Within one manuscript, so great a difference would mean another scribe. But a scribe's hand can change "
            f"this much from book to book. If it is all in one manuscript, say so with --same-manuscript.{second}"
        )
    if setting == "unknown" and other >= CHOSEN.decisive:
        return (
            "Between two manuscripts, such a likeness would point to one scribe. But within one manuscript a fellow "
            "scribe may come as close. If it is in another manuscript, say so with --other-manuscript."
        )
    if setting == "unknown" and same >= CHOSEN.decisive:
        return (
            "Within one manuscript, such a likeness would point to one scribe. Between manuscripts it is not enough. "
            f"If it is all in one manuscript, say so with --same-manuscript.{second}"
        )
    if setting == "other" and abs(same) >= CHOSEN.decisive:
        return f"A hand varies too much between manuscripts for this likeness to decide.{second}"
    return None


def of_writing_itself(decision: Decision, index: tuple[int, ...]) -> str | None:
    """The reason, where the writing is too little, too small or a mirror image."""
    if _at(decision.trials.too_short, decision, index):
        return TOO_SHORT
    if _at(decision.trials.too_small, decision, index):
        return TOO_SMALL
    return MIRRORED if _at(decision.trials.mirrored, decision, index) else None


def of_conditions(decision: Decision, index: tuple[int, ...], enrolled: bool) -> str | None:
    """The reason, where it is the writing itself, the photographs or the setting. `enrolled` is for a claim."""
    if hindrance := of_writing_itself(decision, index):
        return hindrance
    if causes := [text for cause in (of_photographs, _of_setting) if (text := cause(decision, index, enrolled))]:
        return " ".join(causes)
    if decision.in_deciding_setting(index).at_bound[index]:
        return (
            "scribe has been tested on too little writing of this kind to give a verdict. "
            "Enrolling more pages of known scribes would supply that test."
        )
    return None


def of_claim(calibration: Calibration, claims: WeighedClaims, hand: int) -> str | None:
    """Why a hand's claim on a whole page is inconclusive, or None if it is not."""
    name, decision, index = calibration.hands[hand], claims.decision, (0, hand)
    if abs(claims.log10_lr[index]) >= CHOSEN.decisive:
        return None
    if claims.between_twins[index] and not np.any(decision.trials.too_short):
        twins = " and ".join(calibration.hands[twin] for twin in calibration.twins(hand))
        return (
            f"{name} and {twins} differ no more than one scribe's early and late pages do, so they may be one scribe. "
            "Test the division with scribe audit, or give them one name."
        )
    if _at(calibration.experience.incoherent, decision, index):
        return (
            f"The references of {name} are no more alike than pages by strangers, so they do not show one hand. "
            "Check their scribe and their condition."
        )
    if conditions := of_conditions(decision, index, enrolled=True):
        return conditions
    deciding = decision.in_deciding_setting(index)
    if np.isnan(deciding.fused.position[index]):
        return (
            "These scores say only which of the given scribes is nearest, so the writing may be by none of them. "
            f"To test whether it is typical of {name}, give the page itself to scribe verify."
        )
    if deciding.against_enrolled is None or deciding.against_unenrolled[index] < deciding.against_enrolled[index]:
        finding = (
            "A fellow scribe of the same training could come as close as this, so the likeness is not enough."
            if deciding.against_unenrolled[index] >= 0
            else f"The writing is not typical of {name}, but one scribe's pages do sometimes differ as much."
        )
        return f"{finding} More of the writing, or more reference pages, might decide it."
    return (
        f"The letters do not clearly favour {name} or the other scribes that you gave. "
        "More of the writing, or more reference pages of each, might decide it."
    )


def _named_lines(first: int, last: int, pieces: Sequence[Piece]) -> str:
    """Such as "5-9". Where the lines of several `pieces` are numbered through, each piece's own numbers are given."""
    if not pieces:
        return f"{first}-{last}"
    opening, closing = ([piece for piece in pieces if piece.lines_before < line][-1] for line in (first, last))
    first, last = first - opening.lines_before, last - closing.lines_before
    if opening is closing:
        return f"{first}-{last} of {opening.name}"
    return f"{first} of {opening.name} to {last} of {closing.name}"


def of_odd_parts(claim: str, parts: list[tuple[int, int]], pieces: Sequence[Piece]) -> str:
    """Why a page is not judged as a whole, where these ranges of lines do not fit the hand."""
    lines = ", ".join(_named_lines(first, last, pieces) for first, last in parts)
    return (
        f"Lines {lines} do not fit {claim}, though {'the rest does' if len(parts) == 1 else 'others do'}. "
        "The hand may change: test each part with --select."
    )


def of_much_unread(coverage: Coverage | None) -> str | None:
    """Why a page may not be supported, if too much of it was not read. Else None."""
    if coverage is None or coverage.read >= CHOSEN.least_read:
        return None
    return f"{coverage.in_words()} What was read fits, but the rest may not. Test each part with --region."
