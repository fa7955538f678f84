"""Same hand or different, for two pieces of writing that no one has enrolled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..choices import Setting
from ..results import Record
from .conventions import CHOSEN
from .distances import Forms, comparable, distance
from .reasons import of_conditions
from .trials import Trials
from .verdicts import Decision, as_printed, decide, too_short, verdict_of

_UNCLEAR = "They differ as one hand may, and as two colleagues may."
_PAIR_VERDICTS = {"supported": "same", "rejected": "different", "inconclusive": "inconclusive"}


@dataclass(frozen=True, eq=False)
class Signature:
    """Some writing, boiled down so that it can be compared with any other. Each field may have a leading axis.

    `forms` are its forms of the shipped shapes, `letter_style` is those as one damped vector, and `code` the direction
    of the encoder's mean code. `style` is its line style, and `mirrored` that of its mirror image. `conditions` are
    CONDITIONS.
    """

    forms: Forms
    letter_style: np.ndarray
    code: np.ndarray
    style: np.ndarray
    mirrored: np.ndarray
    conditions: np.ndarray
    characters: np.ndarray
    words: np.ndarray

    @classmethod
    def stack(cls, each: Sequence["Signature"]) -> "Signature":
        arrays = {field.name: np.array([getattr(one, field.name) for one in each]) for field in fields(cls)[1:]}
        return cls(Forms.stack([one.forms for one in each]), **arrays)

    def __getitem__(self, index: int | slice | np.ndarray) -> "Signature":
        return Signature(**{field.name: getattr(self, field.name)[index] for field in fields(self)})


def pair_trials(one: Signature, others: Signature, setting: np.ndarray | Setting = "unknown") -> Trials:
    """`one` against each of a stack of `others`."""
    style = np.vecdot(others.style, one.style)
    in_mirror = (np.vecdot(others.style, one.mirrored) + np.vecdot(others.mirrored, one.style)) / 2
    # The two distances are on much the same scale, and err differently.
    by_forms, by_code = distance(one.forms, others.forms), 1 - np.vecdot(others.code, one.code)
    shapes = np.where(comparable(one.forms, others.forms), (by_forms + by_code) / 2, np.nan)
    return Trials(
        {"style": style, "letter_style": np.vecdot(others.letter_style, one.letter_style), "shapes": shapes},
        one.conditions,
        others.conditions,
        setting,
        too_short(np.minimum(one.characters, others.characters), np.minimum(one.words, others.words)),
        in_mirror > style + CHOSEN.mirrored_excess,
    )


def decide_pairs(one: Signature, others: Signature, setting: np.ndarray | Setting = "unknown") -> Decision:
    return decide(pair_trials(one, others, setting))


def findings(one: Signature, others: Signature, settings: list[Setting]) -> Iterator[Record]:
    """What is found of one page against each of a stack of others, as the fields of a Comparison."""
    decision = decide_pairs(one, others, np.array(settings))
    ratios = as_printed(decision.log10_lr).tolist()
    by_setting = {name: as_printed(each.ratio).tolist() for name, each in decision.settings.items()}
    scores, characters = decision.score.round(4).tolist(), np.minimum(one.characters, others.characters).tolist()
    for n, (ratio, setting) in enumerate(zip(ratios, settings, strict=True)):
        verdict = _PAIR_VERDICTS[verdict_of(ratio)]
        undecided = verdict == "inconclusive"
        yield {
            "verdict": verdict,
            "reason": (of_conditions(decision, (n,), enrolled=False) or _UNCLEAR) if undecided else None,
            "log10_lr": ratio,
            "log10_lr_by_setting": {name: each[n] for name, each in by_setting.items()},
            "capped": not undecided and bool(decision.standing((n,)).at_bound[n]),
            "setting": setting,
            "score": scores[n],
            "n_characters": characters[n],
        }
