"""From pages in order to stints: who wrote from which line to which.

Two things propose a change of hand: neighbouring pages that `decide` leans to call different, and a step above drift in
the forms of the pages' own shapes, which is what shows a close colleague. `decide` then weighs each proposal on
the writing to either side, and says which stints are by a hand that has been met before.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from ..choices import Setting
from .changes import Sequence, Step
from .conventions import CHOSEN
from .distances import Forms, distance, sampling_error, sequence_of
from .pairs import Signature, decide_pairs
from .samples import Sample, Sampled
from .trials import setting_between
from .verdicts import Decision

Spot = tuple[int, int]
"""A page and a line, both counted from 0."""


@dataclass(frozen=True, eq=False)
class Leaf:
    """A page: for each character its kind among the surveyed pages' own shapes, and its departure from that kind."""

    kinds: np.ndarray
    departures: np.ndarray
    kind_count: int
    sampled: Sampled
    label: str | None = None

    @property
    def line_count(self) -> int:
        return len(self.sampled.words)

    def lines(self) -> Forms:
        """Made anew each time: kept for every page of a long codex, they would fill the memory."""
        spans = pairwise(self.sampled.starts)
        return Forms.stack(
            [Forms.of(self.departures[a:b].astype(np.float32), self.kinds[a:b], self.kind_count) for a, b in spans]
        )


@dataclass(frozen=True, eq=False)
class Unit:
    """A page, or the part of one that begins at `spot`."""

    spot: Spot
    forms: Forms
    sample: Sample
    label: str | None


@dataclass(frozen=True)
class Turn:
    """A stint, with the strength and the log step of the change that begins it."""

    hand: int
    first: Spot
    last: Spot
    strength: float
    step: float


@dataclass(frozen=True)
class Division:
    """`curve` has each page's largest log step."""

    turns: list[Turn]
    curve: list[float | None]
    insertions: list[tuple[Spot, Spot]]


def _weighed(before: list[Unit], after: list[Unit], stated: Setting) -> Decision:
    one, other = (Sample.pooled([unit.sample for unit in side]).signature() for side in (before, after))
    # Pages that are surveyed in a row are taken for one manuscript's, unless they are known not to be.
    elsewhere = setting_between(after[0].label, {before[-1].label}, stated) == "other"
    return decide_pairs(one, other, "other" if elsewhere else "same")


def _ratio(decision: Decision) -> float:
    """Before its bounds, so that changes can be put in order. The model has already allowed for the photographs."""
    return 0.0 if decision.trials.too_short else float(decision.standing(()).unbounded)


def _is_new_photograph(decision: Decision) -> bool:
    return bool(decision.trials.mirrored or decision.photograph_loss > CHOSEN.new_photograph)


def _units(page: int, leaf: Leaf) -> list[Unit]:
    """The page whole; or in two, at the line where it parts most clearly, if the parts look like two hands."""
    lines, fewest = leaf.lines(), CHOSEN.fewest_lines

    def unit(top: int, end: int) -> Unit:
        return Unit((page, top), lines[top:end].total(), leaf.sampled.sample(top, end), leaf.label)

    cuts = np.arange(fewest, leaf.line_count - fewest + 1)
    if len(cuts):
        above = Forms(lines.sums.cumsum(0), lines.counts.cumsum(0))[cuts - 1]
        below = lines.total() - above
        distances = distance(above, below)
        best = int((distances * above.size * below.size).argmax())
        if distances[best] - sampling_error(above, below)[best] > CHOSEN.parted_page * CHOSEN.neighbour_distance:
            parts = [unit(0, int(cuts[best])), unit(int(cuts[best]), leaf.line_count)]
            if _weighed(parts[:1], parts[1:], "same").log10_lr < CHOSEN.decisive:
                return parts
    return [unit(0, leaf.line_count)]


def _confirmed(
    units: list[Unit], proposed: list[int], new_photograph: list[int], sequence: Sequence, stated: Setting
) -> list[int]:
    """The bounds of the stints: the proposed changes, less those that the writing to either side does not bear out.

    Pages are not pooled across a join in `new_photograph`, since a blend of two photographs is like neither.
    """

    @cache
    def doubt(start: int, at: int, end: int) -> float:
        """How far the log10 ratio for one hand across this join is above the most at which a change stands."""
        first = max(start, at - CHOSEN.pooled_pages, *(join for join in new_photograph if join < at))
        stop = min(end, at + CHOSEN.pooled_pages, *(join for join in new_photograph if join > at))
        decision, step = _weighed(units[first:at], units[at:stop], stated), sequence.between(start, at, end)
        if decision.trials.mirrored:
            return np.inf
        most = -CHOSEN.decisive
        # Close colleagues pass for one hand page by page, and only a step shows them. But a new camera makes one too.
        if step.significant and not _is_new_photograph(decision):
            shorter_side = min(at - start, end - at)
            if shorter_side >= CHOSEN.sustained_pages:
                most = np.inf
            elif shorter_side >= CHOSEN.lasting_pages or step.strength > CHOSEN.plain_step:
                most = CHOSEN.decisive
        return _ratio(decision) - most

    bounds = [0, *proposed, len(units)]
    while len(bounds) > 2:
        doubts = [doubt(*bounds[n : n + 3]) for n in range(len(bounds) - 2)]
        if max(doubts) <= 0:
            break
        del bounds[1 + int(np.argmax(doubts))]
    return bounds


def _settle(leaves: list[Leaf], units: list[Unit], start: int, at: int, end: int) -> Spot:
    """Move the change before unit `at` to the line at which the writing stops resembling what came before."""
    if at - start < 2 and end - at < 2:
        return units[at].spot
    # The two units at the join are left out of what they are compared with, where there are others.
    sides = (
        units[max(start, at - 1 - CHOSEN.pooled_pages) : max(at - 1, start + 1)],
        units[min(at + 1, end - 1) : min(end, at + 1 + CHOSEN.pooled_pages)],
    )
    before, after = (Forms.stack([unit.forms for unit in side]).total() for side in sides)
    places, leanings = [], []
    first, stop = units[at - 1].spot, units[at + 1].spot if at + 1 < len(units) else (len(leaves), 0)
    for page in range(first[0], units[at].spot[0] + 1):
        lines = leaves[page].lines()
        for line, leaning in enumerate((distance(lines, before) - distance(lines, after)) * lines.size):
            if first <= (page, line) < stop:
                places.append((page, line))
                leanings.append(leaning)
    gain = -np.r_[0, np.cumsum(leanings)][:-1]
    tops = np.flatnonzero([line == 0 for _, line in places])
    lines_from_a_top = np.abs(np.arange(len(places))[:, None] - tops).min(1, initial=len(places))
    gain -= CHOSEN.page_top_preference * np.median(np.abs(np.diff(leanings))) * np.sqrt(lines_from_a_top)
    if at - start < 2:  # the stint before must keep a line
        gain[0] = -np.inf
    return places[int(gain.argmax())]


def _number_hands(units: list[Unit], bounds: list[int]) -> list[int]:
    """A stint goes to the earlier hand that it is most like, if it is likelier to be that hand than another."""
    hands: list[int] = []
    known: list[Signature] = []
    for start, end in pairwise(bounds):
        spread = np.unique(np.linspace(start, end - 1, CHOSEN.pooled_pages).astype(int))
        signature, hand = Sample.pooled([units[n].sample for n in spread]).signature(), len(known) + 1
        if len(known) > 1:
            decision = decide_pairs(signature, Signature.stack(known), "same")
            scores = decision.score
            # The hand just before is another, so one that is no more like this than it is, is another too.
            if decision.log10_lr[best := int(scores.argmax())] > 0 and best != hands[-1] - 1:
                hand = best + 1
        known += [signature] * (hand > len(known))
        hands.append(hand)
    return hands


def _insertions(leaves: list[Leaf], starts: list[Spot], level: float) -> list[tuple[Spot, Spot]]:
    """Runs that are too short for a stint, and far from the rest of their stint on the page."""
    found = []
    for page, leaf in enumerate(leaves):
        cuts = sorted({0, leaf.line_count, *(line for at, line in starts if at == page)})
        lines = leaf.lines()
        for top, end in pairwise(cuts):
            if end - top < 2 * CHOSEN.fewest_lines:
                continue
            each = lines[top:end]
            rest = each.total() - each
            errors = (distance(each, rest) - CHOSEN.insertion_distance * level) / sampling_error(each, rest)
            errors *= each.size >= CHOSEN.fewest_characters
            for a, b in np.flatnonzero(np.diff(errors > 0, prepend=False, append=False)).reshape(-1, 2).tolist():
                if b - a < CHOSEN.fewest_lines and errors[a:b].max() > CHOSEN.insertion_errors:
                    found.append(((page, top + a), (page, top + b - 1)))
    return found


def _turns(
    leaves: list[Leaf], starts: list[Spot], hands: list[int], tests: list[Step]
) -> tuple[list[Turn], list[tuple[Spot, Spot]]]:
    """The stints, with hands numbered as they appear, and the runs that are too brief to be one."""
    offsets = np.cumsum([0] + [leaf.line_count for leaf in leaves])
    turns: list[Turn] = []
    numbers: dict[int, int] = {}
    brief = []
    for (first, (page, line)), hand, test in zip(pairwise([*starts, (len(leaves), 0)]), hands, tests, strict=True):
        last = (page, line - 1) if line else (page - 1, leaves[page - 1].line_count - 1)
        if offsets[page] + line - offsets[first[0]] - first[1] < CHOSEN.fewest_lines <= offsets[-1] / len(starts):
            brief.append((first, last))
        elif turns and turns[-1].hand == numbers.get(hand):
            turns[-1] = replace(turns[-1], last=last)
        else:
            turns.append(Turn(numbers.setdefault(hand, len(numbers) + 1), first, last, test.strength, test.size))
    return turns, brief


def divide(leaves: list[Leaf], setting: Setting = "unknown") -> Division:
    units = [unit for page, leaf in enumerate(leaves) for unit in _units(page, leaf)]
    sequence = sequence_of(Forms.stack([unit.forms for unit in units]))
    joins = {at: _weighed([before], [after], setting) for at, (before, after) in enumerate(pairwise(units), 1)}
    doubtful = [at for at, join in joins.items() if _ratio(join) <= -CHOSEN.doubtful_join]
    new_photograph = [at for at, join in joins.items() if _is_new_photograph(join)]
    bounds = _confirmed(units, sequence.changes(doubtful), new_photograph, sequence, setting)
    triples = [bounds[n : n + 3] for n in range(len(bounds) - 2)]
    starts = [(0, 0)]
    for triple in triples:
        settled = _settle(leaves, units, *triple)
        starts.append(settled if settled > starts[-1] else units[triple[1]].spot)
    curve: list[float | None] = [None] * len(leaves)
    for at, unit in enumerate(units[1:], 1):
        start, end, page = max(b for b in bounds if b < at), min(b for b in bounds if b > at), unit.spot[0]
        curve[page] = max(curve[page] or -np.inf, sequence.between(start, at, end).size)
    steps = [Step(0, 0), *(sequence.between(*triple) for triple in triples)]
    turns, brief = _turns(leaves, starts, _number_hands(units, bounds), steps)
    return Division(turns, curve, _insertions(leaves, starts, float(np.exp(sequence.drift.level))) + brief)


def similarity(leaves: list[Leaf], most: int) -> np.ndarray:
    """Page against page, or run against run past `most` pages: 0 is as alike as neighbours of one hand usually are."""
    runs, usual = np.array_split(np.arange(len(leaves)), min(most, len(leaves))), CHOSEN.neighbour_distance
    forms = Forms.stack([Forms.stack([leaves[n].lines().total() for n in run]).total() for run in runs])
    return -np.log(np.stack([distance(forms[n], forms) for n in range(len(runs))]).clip(usual / 4) / usual).astype(
        float
    )
