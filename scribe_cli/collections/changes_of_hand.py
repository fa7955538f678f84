"""Where the hand changes in a sequence of pages.

The pages are taken as *parts*: most whole, and a few in two. A *join* lies between two neighbouring parts, and is
known by the number of the later one. Two things propose a change at a join: `decide` leans to call its two sides
different, or there is a step above drift in the pages' own letter classes. `decide` then weighs each proposal on the
writing to either side, and a change that stands is moved to its line.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from ..choices import Setting
from ..decision.changes import PageSequence, Step
from ..decision.conventions import CHOSEN
from ..decision.distances import DepartureSums, distance, sampling_error
from ..decision.trials import setting_between
from ..decision.verdicts import Decision
from .pairs import decide_pairs
from .signatures import Signature, WritingSums
from .survey_pages import ClassedPage, LinePosition


@dataclass(frozen=True, eq=False)
class PagePart:
    """A page, or the part of one that begins at `top`.

    `departure_sums` are in the collection's own letter classes, and `writing` is what `decide` is shown.
    """

    top: LinePosition
    departure_sums: DepartureSums
    writing: WritingSums
    label: str | None


def signature_of(parts: list[PagePart]) -> Signature:
    return WritingSums.pooled([part.writing for part in parts]).signature()


def _decided(before: list[PagePart], after: list[PagePart], stated: Setting) -> Decision:
    # Pages that are surveyed in a row are taken for one manuscript's, unless they are known not to be.
    elsewhere = setting_between(after[0].label, {before[-1].label}, stated) == "other"
    return decide_pairs(signature_of(before), signature_of(after), "other" if elsewhere else "same")


def _unbounded_llr(decision: Decision) -> float:
    """The log10 ratio for one hand before its bounds, so that changes can be put in order."""
    return 0.0 if decision.trials.too_short else float(decision.in_deciding_setting(()).unbounded)


def _is_new_photograph(decision: Decision) -> bool:
    return bool(decision.trials.mirrored or decision.photograph_loss > CHOSEN.new_photograph)


def _clearest_parting(lines: DepartureSums) -> int | None:
    """The line from which a page differs most from what is above it, if that is well beyond neighbouring pages."""
    candidates = np.arange(CHOSEN.fewest_lines, len(lines) - CHOSEN.fewest_lines + 1)
    if not len(candidates):
        return None
    above = DepartureSums(lines.sums.cumsum(0), lines.counts.cumsum(0))[candidates - 1]
    below = lines.total() - above
    distances = distance(above, below)
    # A distance is the surer, the more evenly the characters are divided.
    best = int((distances * above.characters * below.characters).argmax())
    cautious_distance = distances[best] - sampling_error(above, below)[best]
    return int(candidates[best]) if cautious_distance > CHOSEN.parted_page * CHOSEN.neighbour_distance else None


def parts_of(number: int, page: ClassedPage) -> list[PagePart]:
    """The page whole; or in two, at the line where it parts most clearly, if the parts may be two hands."""
    lines = page.line_sums()

    def part(top: int, end: int) -> PagePart:
        return PagePart(LinePosition(number, top), lines[top:end].total(), page.comparable.sums(top, end), page.label)

    if (parting := _clearest_parting(lines)) is not None:
        above, below = part(0, parting), part(parting, page.line_count)
        if _decided([above], [below], "same").log10_lr < CHOSEN.decisive:
            return [above, below]
    return [part(0, page.line_count)]


def _most_llr_of_a_change(step: Step, shorter_side: int, decision: Decision) -> float:
    """The highest log10 ratio for one hand at which a change still stands. docs/methods.md has this as a table."""
    # Close colleagues pass for one hand page by page, and only a step shows them. But a new camera makes one too.
    if step.significant and not _is_new_photograph(decision):
        if shorter_side >= CHOSEN.sustained_pages:
            return np.inf
        if shorter_side >= CHOSEN.lasting_pages or step.strength > CHOSEN.plain_step:
            return CHOSEN.decisive
    return -CHOSEN.decisive


def stint_edges(parts: list[PagePart], sequence: PageSequence, stated: Setting) -> list[int]:
    """0, each join at which the hand changes, and the number of parts. It fits the drift of the `sequence` too."""
    neighbours = {join: _decided([before], [after], stated) for join, (before, after) in enumerate(pairwise(parts), 1)}
    proposed = [join for join, decision in neighbours.items() if _unbounded_llr(decision) <= -CHOSEN.proposed_join]
    new_photographs = [join for join, decision in neighbours.items() if _is_new_photograph(decision)]

    @cache
    def doubt(start: int, join: int, end: int) -> float:
        """Above 0 if the writing on either side does not bear out a change, and by how much."""
        # Pages are not pooled across a new photograph, since a blend of two photographs is like neither.
        first = max(start, join - CHOSEN.pooled_pages, *(other for other in new_photographs if other < join))
        stop = min(end, join + CHOSEN.pooled_pages, *(other for other in new_photographs if other > join))
        decision = _decided(parts[first:join], parts[join:stop], stated)
        if decision.trials.mirrored:
            return np.inf
        shorter_side = min(join - start, end - join)
        return _unbounded_llr(decision) - _most_llr_of_a_change(sequence.step(start, join, end), shorter_side, decision)

    # The most doubtful change goes first, since that gives its neighbours more writing to be judged on.
    edges = [0, *sequence.changes(proposed), len(parts)]
    while len(edges) > 2:
        doubts = [doubt(*change) for change in changes_between(edges)]
        if max(doubts) <= 0:
            break
        del edges[1 + int(np.argmax(doubts))]
    return edges


def changes_between(edges: list[int]) -> list[tuple[int, int, int]]:
    """For each change: where the stint before it starts, its join, and where the stint after it ends."""
    return list(zip(edges, edges[1:], edges[2:], strict=False))


def line_of_change(pages: list[ClassedPage], parts: list[PagePart], start: int, join: int, end: int) -> LinePosition:
    """The line, in the two parts that meet at a join, from which the writing stops resembling what came before."""
    alone_before, alone_after = join - start < 2, end - join < 2
    if alone_before and alone_after:
        return parts[join].top
    # The two parts at the join are left out of what they are compared with, where there are others.
    parts_before = parts[max(start, join - 1 - CHOSEN.pooled_pages) : max(join - 1, start + 1)]
    parts_after = parts[min(join + 1, end - 1) : min(end, join + 1 + CHOSEN.pooled_pages)]
    before = DepartureSums.stack([part.departure_sums for part in parts_before]).total()
    after = DepartureSums.stack([part.departure_sums for part in parts_after]).total()

    # A line's leaning is above 0 if it is nearer to what comes after, and counts by its characters.
    first = parts[join - 1].top
    stop = parts[join + 1].top if join + 1 < len(parts) else LinePosition(len(pages), 0)
    positions, leanings = [], []
    for page in range(first.page, parts[join].top.page + 1):
        lines = pages[page].line_sums()
        for line, leaning in enumerate((distance(lines, before) - distance(lines, after)) * lines.characters):
            if first <= (page, line) < stop:
                positions.append(LinePosition(page, line))
                leanings.append(leaning)

    # The best line is the one above which the lines lean most to what came before. The top of a page is favoured.
    merit = -np.r_[0, np.cumsum(leanings)][:-1]
    page_tops = np.flatnonzero([position.line == 0 for position in positions])
    lines_from_a_top = np.abs(np.arange(len(positions))[:, None] - page_tops).min(1, initial=len(positions))
    line_scatter = np.median(np.abs(np.diff(leanings)))
    merit -= CHOSEN.page_top_preference * line_scatter * np.sqrt(lines_from_a_top)
    if alone_before:
        merit[0] = -np.inf  # The stint before must keep a line.
    return positions[int(merit.argmax())]
