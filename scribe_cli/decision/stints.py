"""From the characters of pages in order to stints: who wrote from which line to which."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .calibration import noise_variance
from .changes import REACH, WINDOWS, Sequence
from .distances import Forms, distance
from .verdicts import FEWEST_LINES

USUAL = 0.04
"""The distance between neighbouring pages of one hand, where the pages themselves cannot show it."""

_NEGLIGIBLE = 0.6 * USUAL  # however steady a hand is, smaller distances are not steps
_NOISE = 0.008
_STYLE_SHARE = 0.1
_FULL_PAGE = 300  # characters, from which a unit counts as a whole page
_RETURNS_WITHIN = 0.55  # in logs, above the drift over a long stint

Spot = tuple[int, int]
"""A page and a line, both counted from 0."""


@dataclass(frozen=True, eq=False)
class Leaf:
    """A page: for each character its kind and departure from that kind's mean; for each line its start and style."""

    kinds: np.ndarray
    departures: np.ndarray
    starts: np.ndarray
    styles: np.ndarray
    kind_count: int

    def lines(self) -> "Body":
        """Made anew each time: kept for every page of a long codex, they would fill the memory."""
        spans = pairwise([*self.starts, len(self.kinds)])
        forms = [Forms.of(self.departures[a:b].astype(np.float32), self.kinds[a:b], self.kind_count) for a, b in spans]
        stacked = Forms.stack(forms)
        return Body(stacked.sums, stacked.counts, self.styles)


@dataclass(frozen=True, eq=False)
class Body(Forms):
    """The forms of some writing with the sum of its style codes."""

    style: np.ndarray

    def __sub__(self, other: "Body") -> "Body":
        return Body(self.sums - other.sums, self.counts - other.counts, self.style - other.style)

    def running(self) -> "Body":
        return Body(self.sums.cumsum(0), self.counts.cumsum(0), self.style.cumsum(0))

    @property
    def size(self) -> np.ndarray:
        return self.counts.sum(-1).clip(1)


def apart(a: Body, b: Body) -> np.ndarray:
    norms = np.linalg.norm(a.style, axis=-1) * np.linalg.norm(b.style, axis=-1) + 1e-9
    style = 1 - (a.style * b.style).sum(-1) / norms
    return distance(a, b) + _STYLE_SHARE * style


def _error(a: Body, b: Body) -> np.ndarray:
    return np.sqrt(noise_variance(_NOISE, 1 / (1 / a.size + 1 / b.size)))


def _best_cut(lines: Body) -> tuple[int, float]:
    """The line at which a page falls most clearly in two, and the least distance between the parts."""
    cuts = np.arange(FEWEST_LINES, len(lines.counts) - FEWEST_LINES + 1)
    if not len(cuts):
        return 0, 0.0
    above = lines.running()[cuts - 1]
    below = lines.total() - above
    distances = apart(above, below)
    best = int((distances * above.size * below.size).argmax())
    return int(cuts[best]), float((distances - 1.5 * _error(above, below))[best])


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


def _settle(leaves: list[Leaf], spots: list[Spot], units: Body, start: int, at: int, end: int) -> Spot:
    """Move a change to the line at which the writing stops resembling what came before."""
    if at - start < 2 and end - at < 2:
        return spots[at]
    before = units[max(start, at - 5) : max(at - 1, start + 1)].total()
    after = units[min(at + 1, end - 1) : min(end, at + 5)].total()
    places, leanings = [], []
    stop = spots[at + 1] if at + 1 < len(spots) else (len(leaves), 0)
    for page in range(spots[at - 1][0], spots[at][0] + 1):
        lines = leaves[page].lines()
        lean = (apart(lines, before) - apart(lines, after)) * lines.size
        for line in range(len(lean)):
            if spots[at - 1] <= (page, line) < stop:
                places.append((page, line))
                leanings.append(lean[line])
    gain = -np.r_[0, np.cumsum(leanings)][:-1]
    # Hands mostly change with the page, so a line within one must do clearly better.
    tops = np.flatnonzero([line == 0 for _, line in places])
    lines_in = np.abs(np.arange(len(places))[:, None] - tops).min(1, initial=len(places))
    gain -= 4 * np.median(np.abs(np.diff(leanings))) * np.sqrt(lines_in)
    gain[0] = -np.inf if at - start < 2 else gain[0]
    return places[int(gain.argmax())]


def _number_hands(units: Body, bounds: list[int], sequence: Sequence) -> list[int]:
    """A stint goes to the nearest earlier hand, if that is no further than one hand drifts."""
    samples = [np.unique(np.linspace(a, b - 1, 4).astype(int)) for a, b in pairwise(bounds)]
    limit = min(float(sequence.drift.at(WINDOWS[-1])) + _RETURNS_WITHIN, np.log(4.5 * USUAL))
    hands, firsts = [1], [samples[0]]
    for sample in samples[1:]:
        earlier = np.concatenate(firsts)
        logs = np.mean([np.log(apart(units[int(unit)], units[earlier]).clip(_NEGLIGIBLE)) for unit in sample], axis=0)
        means = np.array([part.mean() for part in np.split(logs, np.cumsum(list(map(len, firsts)))[:-1])])
        means[hands[-1] - 1] = np.inf
        if means.min() >= limit:
            firsts.append(sample)
        hands.append(int(means.argmin()) + 1 if means.min() < limit else len(firsts))
    return hands


def _insertions(leaves: list[Leaf], starts: list[Spot], level: float) -> list[tuple[Spot, Spot]]:
    """Runs of under four lines that are far from the rest of their stint on the page."""
    found = []
    for page, leaf in enumerate(leaves):
        cuts = sorted({0, len(leaf.starts), *(line for at, line in starts if at == page)})
        lines = leaf.lines()
        for top, end in pairwise(cuts):
            if end - top < 2 * FEWEST_LINES:
                continue
            each = lines[top:end]
            rest = each.total() - each
            excess = (apart(each, rest) - 4 * level) / _error(each, rest) * (each.size >= 20)
            for a, b in np.flatnonzero(np.diff(excess > 1, prepend=False, append=False)).reshape(-1, 2).tolist():
                if b - a < FEWEST_LINES and excess[a:b].max() > 4:
                    found.append(((page, top + a), (page, top + b - 1)))
    return found


def _turns(
    leaves: list[Leaf], starts: list[Spot], hands: list[int], tests: list[tuple[float, float]]
) -> tuple[list[Turn], list[tuple[Spot, Spot]]]:
    """The stints, with hands numbered as they appear, and the runs that are too brief to be one."""
    offsets = np.cumsum([0] + [len(leaf.starts) for leaf in leaves])
    turns: list[Turn] = []
    numbers: dict[int, int] = {}
    brief = []
    for (first, (page, line)), hand, test in zip(pairwise([*starts, (len(leaves), 0)]), hands, tests, strict=True):
        last = (page, line - 1) if line else (page - 1, len(leaves[page - 1].starts) - 1)
        if offsets[page] + line - offsets[first[0]] - first[1] < FEWEST_LINES <= offsets[-1] / len(starts):
            brief.append((first, last))
        elif turns and turns[-1].hand == numbers.get(hand):
            turns[-1] = replace(turns[-1], last=last)
        else:
            turns.append(Turn(numbers.setdefault(hand, len(numbers) + 1), first, last, *test))
    return turns, brief


def divide(leaves: list[Leaf]) -> Division:
    spots: list[Spot] = []
    bodies = []
    for page, leaf in enumerate(leaves):
        lines = leaf.lines()
        cut, gap = _best_cut(lines)
        for top, end in pairwise([0, cut, None] if gap > 2 * USUAL else [0, None]):
            spots.append((page, top or 0))
            bodies.append(lines[top:end].total())
    units, count = Body.stack(bodies), len(bodies)
    logs = np.zeros((count, REACH))
    for unit in range(count - 1):
        later = units[unit + 1 : unit + REACH]
        logs[unit, 1 : 1 + len(later.counts)] = np.log(apart(units[unit], later).clip(_NEGLIGIBLE))
    sequence = Sequence(logs, np.minimum(1, units.size / _FULL_PAGE), USUAL)
    bounds = [0, *sequence.changes(), count]
    triples = [bounds[n : n + 3] for n in range(len(bounds) - 2)]
    starts = [(0, 0)]
    for triple in triples:
        settled = _settle(leaves, spots, units, *triple)
        starts.append(settled if settled > starts[-1] else spots[triple[1]])
    curve: list[float | None] = [None] * len(leaves)
    for unit, (page, _) in enumerate(spots):
        if unit:
            start, end = max(b for b in bounds if b < unit), min(b for b in bounds if b > unit)
            curve[page] = max(curve[page] or -np.inf, sequence.between(start, unit, end)[1])
    tests = [sequence.between(*triple) for triple in triples]
    insertions = _insertions(leaves, starts, float(np.exp(sequence.drift.level)))
    turns, brief = _turns(leaves, starts, _number_hands(units, bounds, sequence), [(0.0, 0.0), *tests])
    return Division(turns, curve, insertions + brief)


def similarity(leaves: list[Leaf], most: int) -> np.ndarray:
    """Page against page, or run against run past `most` pages: 0 is as alike as neighbours of one hand usually are."""
    runs = np.array_split(np.arange(len(leaves)), min(most, len(leaves)))
    bodies = Body.stack([Body.stack([leaves[n].lines().total() for n in run]).total() for run in runs])
    return -np.log(np.stack([apart(bodies[n], bodies) for n in range(len(runs))]).clip(USUAL / 4) / USUAL).astype(float)
