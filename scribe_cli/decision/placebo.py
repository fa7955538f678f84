"""The placebo control: do two hands differ by more than one hand drifts?

Any classifier tells the halves of one scribe's work apart. So two hands' pages are set in a row, as `survey`
would meet them, and the join between them is tested as it tests any other. Each hand is also halved, and the
nearest halves of the two are set beside the halves of each: under steady drift those three distances are alike.
"""

from itertools import combinations

import numpy as np

from ..results import Control
from .changes import WIDEST, Step
from .conventions import CHOSEN
from .distances import Forms, distance, sequence_of

FEWEST_PAGES = CHOSEN.sustained_pages


def _step_between(first: Forms, second: Forms) -> Step:
    """The step where the last pages of `first` meet the first of `second`."""
    before, after = first[-WIDEST:], second[:WIDEST]
    sequence = sequence_of(Forms(np.r_[before.sums, after.sums], np.r_[before.counts, after.counts]))
    sequence.refit([len(before.counts)])
    return sequence.between(0, len(before.counts), sequence.count)


def _meet_abruptly(earlier: Forms, later: Forms) -> bool:
    """References are listed in manuscript order. Lest they were not, the other order must show some step too."""
    return _step_between(earlier, later).strength > CHOSEN.named_step and _step_between(later, earlier).size > 0


def _times_drift(separation: float, drifts: tuple[float, float]) -> float:
    """How many times as far apart two hands are as the halves of each."""
    return max(separation, 0) / max(sum(drifts) / 2, CHOSEN.least_drift)


def placebo(pages: dict[str, Forms]) -> list[Control]:
    """`pages` has each hand's pages, stacked in manuscript order. Hands with too few get no control."""
    halves = {}
    for name, forms in pages.items():
        if (count := len(forms.counts)) >= FEWEST_PAGES:
            halves[name] = Forms.stack([forms[: count // 2].total(), forms[count // 2 :].total()])
    drift = {name: float(distance(both[0], both[1])) for name, both in halves.items()}
    controls = []
    for a, b in combinations(halves, 2):
        separation = float(min(distance(halves[a][n], halves[b]).min() for n in (0, 1)))
        times = _times_drift(separation, (drift[a], drift[b]))
        distinct = times > CHOSEN.beyond_drift or (times > 1 and _meet_abruptly(pages[a], pages[b]))
        controls.append(Control((a, b), round(separation, 4), (round(drift[a], 4), round(drift[b], 4)), distinct))
    return controls


def in_words(hands: list[str], controls: list[Control]) -> list[str]:
    """What the control found, for a reader: every pair that failed it, or else the closest that passed."""
    if len(hands) < 2:
        return []
    if not controls:
        return [f"The placebo control is unavailable: it needs {FEWEST_PAGES} pages of each of two hands."]

    def times(control: Control) -> float:
        return _times_drift(control.separation, control.drift)

    failed = [control for control in controls if not control.distinct]
    notes = [
        f"Placebo control: {c.hands[0]} and {c.hands[1]} are {times(c):.1f} times as far apart as the early and late "
        + (
            "pages of each, so they are distinct hands."
            if c.distinct
            else "pages of each. That could be one hand drifting."
        )
        for c in failed[:5] or [min(controls, key=times)]
    ]
    untested = len(hands) - len({name for control in controls for name in control.hands})
    return notes + [f"The control is unavailable for {untested} hand(s) with under {FEWEST_PAGES} pages."] * bool(
        untested
    )
