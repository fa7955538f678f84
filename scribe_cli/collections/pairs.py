"""Same hand or different, for two pieces of writing that no one has enrolled."""

import numpy as np

from ..choices import Setting
from ..decision.conventions import CHOSEN
from ..decision.distances import comparable, distance
from ..decision.reasons import of_conditions
from ..decision.trials import Trials
from ..decision.verdicts import Decision, decide, too_short, verdict_of
from ..results import PairVerdict, Verdict
from .signatures import Signature

SCORE_DECIMALS = 4

_UNCLEAR = (
    "Two scribes who were trained together can be as alike as this, and one scribe's pages as unlike. "
    "More pages of each might decide it."
)
_PAIR_VERDICTS: dict[Verdict, PairVerdict] = {
    "supported": "same",
    "rejected": "different",
    "inconclusive": "inconclusive",
}


def _shapes_stream(one: Signature, others: Signature) -> np.ndarray:
    """The mean of two distances, which are on much the same scale and err differently. NaN if no shape is shared."""
    by_departures = distance(one.departure_sums, others.departure_sums)
    by_embedding = 1 - np.vecdot(others.embedding, one.embedding)
    return np.where(comparable(one.departure_sums, others.departure_sums), (by_departures + by_embedding) / 2, np.nan)


def pair_trials(one: Signature, others: Signature, setting: np.ndarray | Setting = "unknown") -> Trials:
    """`one` set against another signature, or against each of a stack of `others`. Two stacks go row by row."""
    style = np.vecdot(others.style, one.style)
    style_in_mirror = (np.vecdot(others.style, one.mirrored) + np.vecdot(others.mirrored, one.style)) / 2
    return Trials(
        streams={
            "style": style,
            "letter_style": np.vecdot(others.letter_style, one.letter_style),
            "shapes": _shapes_stream(one, others),
        },
        questioned=one.conditions,
        reference=others.conditions,
        setting=setting,
        too_short=too_short(np.minimum(one.characters, others.characters), np.minimum(one.words, others.words)),
        mirrored=style_in_mirror > style + CHOSEN.mirrored_excess,
    )


def decide_pairs(one: Signature, others: Signature, setting: np.ndarray | Setting = "unknown") -> Decision:
    return decide(pair_trials(one, others, setting))


def pair_verdict(log10_lr: float) -> PairVerdict:
    return _PAIR_VERDICTS[verdict_of(log10_lr)]


def why_undecided(decision: Decision, pair: int) -> str:
    return of_conditions(decision, (pair,), enrolled=False) or _UNCLEAR
