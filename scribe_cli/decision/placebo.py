"""The placebo control: do two hands differ by more than one hand drifts?

Any classifier tells the halves of one scribe's work apart. So two hands' pages are set in a row, as `survey`
would meet them, and the join between them is tested as it tests any other. Each hand is also halved, and the
nearest halves of the two are set beside the halves of each: under steady drift those three distances are alike.
"""

from itertools import combinations

import numpy as np

from ..results import Control
from .changes import WIDEST_WINDOW, PageSequence, Step
from .conventions import CHOSEN
from .distances import DepartureSums, distance

FEWEST_PAGES = CHOSEN.sustained_pages
_DECIMALS = 4
_MOST_NOTED = 5


def _step_between(first: DepartureSums, second: DepartureSums) -> Step:
    """The step where the last pages of `first` meet the first of `second`."""
    before, after = first[-WIDEST_WINDOW:], second[:WIDEST_WINDOW]
    sequence = PageSequence.of(DepartureSums(np.r_[before.sums, after.sums], np.r_[before.counts, after.counts]))
    sequence.fit_drift([len(before)])
    return sequence.step(0, len(before), sequence.page_count)


def _meet_abruptly(earlier: DepartureSums, later: DepartureSums) -> bool:
    """Whether there is a step between two hands in the order listed. That may be wrong, so the other needs some too."""
    return _step_between(earlier, later).strength > CHOSEN.named_step and _step_between(later, earlier).size > 0


def _times_drift(separation: float, drifts: tuple[float, float]) -> float:
    """How many times as far apart two hands are as the halves of each."""
    return max(separation, 0) / max(sum(drifts) / 2, CHOSEN.least_drift)


def _halves(pages: DepartureSums) -> DepartureSums:
    middle = len(pages) // 2
    return DepartureSums.stack([pages[:middle].total(), pages[middle:].total()])


def placebo_controls(pages: dict[str, DepartureSums]) -> list[Control]:
    """A control for each pair of hands with enough `pages`, which are stacked in manuscript order."""
    halves = {hand: _halves(its_pages) for hand, its_pages in pages.items() if len(its_pages) >= FEWEST_PAGES}
    drift = {hand: float(distance(both[0], both[1])) for hand, both in halves.items()}
    controls = []
    for one, other in combinations(halves, 2):
        separation = float(min(distance(halves[one][half], halves[other]).min() for half in (0, 1)))
        times = _times_drift(separation, (drift[one], drift[other]))
        controls.append(
            Control(
                hands=(one, other),
                separation=round(separation, _DECIMALS),
                drift=(round(drift[one], _DECIMALS), round(drift[other], _DECIMALS)),
                distinct=times > CHOSEN.beyond_drift or (times > 1 and _meet_abruptly(pages[one], pages[other])),
            )
        )
    return controls


def _note(control: Control) -> str:
    both = " and ".join(control.hands)
    if control.distinct:
        return f"{both} differ by more than the first and last pages of either do, so they count as distinct hands."
    return f"{both} differ no more than one scribe's early and late pages may, so they could be one hand."


def too_few_pages(whose: str) -> str:
    return (
        f"It was not checked whether {whose} is really distinct from the other hands that you gave. "
        f"That takes {FEWEST_PAGES} pages of each."
    )


def placebo_notes(hands: list[str], controls: list[Control]) -> list[str]:
    """What the control found, for a reader: the pairs that failed it, or else the closest that passed."""
    if len(hands) < 2:
        return []
    if not controls:
        return [too_few_pages("each hand")]
    failed = [control for control in controls if not control.distinct]
    closest = min(controls, key=lambda control: _times_drift(control.separation, control.drift))
    notes = [_note(control) for control in failed[:_MOST_NOTED] or [closest]]
    tested = {name for control in controls for name in control.hands}
    if untested := [name for name in hands if name not in tested]:
        notes.append(too_few_pages(" or ".join(untested) if len(untested) <= _MOST_NOTED else "every hand"))
    return notes
