"""From pages in order to stints: who wrote from which line to which."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import spread_out
from ..choices import Setting
from ..decision.changes import PageSequence, Step
from ..decision.conventions import CHOSEN
from ..decision.distances import DepartureSums, distance, sampling_error
from .changes_of_hand import PagePart, changes_between, line_of_change, parts_of, signature_of, stint_edges
from .pairs import decide_pairs
from .signatures import Signature
from .survey_pages import ClassedPage, LinePosition

_NO_STEP = Step(strength=0, size=0)


class LineSpan(NamedTuple):
    first: LinePosition
    last: LinePosition


@dataclass(frozen=True)
class FoundStint:
    """The `lines` that one `hand` wrote, with the `step` of the change that begins them. Hands count from 1."""

    hand: int
    lines: LineSpan
    step: Step


@dataclass(frozen=True)
class FoundStints:
    """`insertions` are too short to be stints. `largest_steps` has each page's, in log distance, or None."""

    stints: list[FoundStint]
    insertions: list[LineSpan]
    largest_steps: list[float | None]


def _hand_of_each_stint(parts: list[PagePart], edges: list[int]) -> list[int]:
    """A stint goes to the earlier hand that it is most like, if it is likelier to be that hand than another."""
    hands: list[int] = []
    of_each_hand: list[Signature] = []
    for start, end in pairwise(edges):
        signature = signature_of(spread_out(parts[start:end], CHOSEN.pooled_pages))
        if len(of_each_hand) > 1:
            decision = decide_pairs(signature, Signature.stack(of_each_hand), "same")
            nearest = int(decision.ranking_score.argmax())
            # The hand just before is known to be another. If that is the nearest, the rest are others too.
            if decision.log10_lr[nearest] > 0 and nearest != hands[-1]:
                hands.append(nearest)
                continue
        hands.append(len(of_each_hand))
        of_each_hand.append(signature)
    return hands


def _odd_lines_within(lines: DepartureSums, neighbour_distance: float) -> list[tuple[int, int]]:
    """The top and end of each few lines, too few for a stint, that lie far from the rest of these."""
    if len(lines) < 2 * CHOSEN.fewest_lines:
        return []
    rest = lines.total() - lines
    excess = distance(lines, rest) - CHOSEN.insertion_distance * neighbour_distance
    standard_errors = excess / sampling_error(lines, rest) * (lines.characters >= CHOSEN.fewest_characters)
    edges = np.flatnonzero(np.diff(standard_errors > 0, prepend=False, append=False))
    return [
        (top, end)
        for top, end in edges.reshape(-1, 2).tolist()
        if end - top < CHOSEN.fewest_lines and standard_errors[top:end].max() > CHOSEN.insertion_errors
    ]


def _insertions(pages: list[ClassedPage], stint_tops: list[LinePosition], neighbour_distance: float) -> list[LineSpan]:
    """Each line is held against the rest of its own stint on its page."""
    insertions = []
    for number, page in enumerate(pages):
        lines = page.line_sums()
        cuts = sorted({0, page.line_count, *(top.line for top in stint_tops if top.page == number)})
        for start, stop in pairwise(cuts):
            insertions += [
                LineSpan(LinePosition(number, start + top), LinePosition(number, start + end - 1))
                for top, end in _odd_lines_within(lines[start:stop], neighbour_distance)
            ]
    return insertions


def _stints(
    pages: list[ClassedPage], tops: list[LinePosition], hands: list[int], steps: list[Step]
) -> tuple[list[FoundStint], list[LineSpan]]:
    """The stints that begin at `tops`, with hands numbered as they appear; and those too brief to be stints."""
    lines_before_page = np.cumsum([0] + [page.line_count for page in pages])
    # Where the images are single lines or words, every stint is brief, and none is set aside for it.
    stints_are_long = lines_before_page[-1] / len(tops) >= CHOSEN.fewest_lines
    stints: list[FoundStint] = []
    brief = []
    numbers: dict[int, int] = {}
    spans = pairwise([*tops, LinePosition(len(pages), 0)])
    for (top, end), hand, step in zip(spans, hands, steps, strict=True):
        if end.line:
            lines = LineSpan(top, LinePosition(end.page, end.line - 1))
        else:
            lines = LineSpan(top, LinePosition(end.page - 1, pages[end.page - 1].line_count - 1))
        length = (lines_before_page[end.page] + end.line) - (lines_before_page[top.page] + top.line)
        if stints_are_long and length < CHOSEN.fewest_lines:
            brief.append(lines)
        elif stints and stints[-1].hand == numbers.get(hand):
            stints[-1] = replace(stints[-1], lines=LineSpan(stints[-1].lines.first, lines.last))
        else:
            stints.append(FoundStint(numbers.setdefault(hand, len(numbers) + 1), lines, step))
    return stints, brief


def _stint_tops(pages: list[ClassedPage], parts: list[PagePart], edges: list[int]) -> list[LinePosition]:
    tops = [LinePosition(0, 0)]
    for start, join, end in changes_between(edges):
        line = line_of_change(pages, parts, start, join, end)
        tops.append(line if line > tops[-1] else parts[join].top)
    return tops


def _largest_steps(
    page_count: int, parts: list[PagePart], edges: list[int], sequence: PageSequence
) -> list[float | None]:
    """For each page, the larger of the steps at its top and within it. The first page has none at its top."""
    sizes: list[list[float]] = [[] for _ in range(page_count)]
    for join in range(1, len(parts)):
        start = max(edge for edge in edges if edge < join)
        end = min(edge for edge in edges if edge > join)
        sizes[parts[join].top.page].append(sequence.step(start, join, end).size)
    return [max(of_page, default=None) for of_page in sizes]


def find_stints(pages: list[ClassedPage], setting: Setting = "unknown") -> FoundStints:
    parts = [part for number, page in enumerate(pages) for part in parts_of(number, page)]
    sequence = PageSequence.of(DepartureSums.stack([part.departure_sums for part in parts]))
    edges = stint_edges(parts, sequence, setting)
    tops = _stint_tops(pages, parts, edges)
    steps = [_NO_STEP, *(sequence.step(*change) for change in changes_between(edges))]
    stints, brief = _stints(pages, tops, _hand_of_each_stint(parts, edges), steps)
    return FoundStints(
        stints=stints,
        insertions=_insertions(pages, tops, float(np.exp(sequence.drift.level))) + brief,
        largest_steps=_largest_steps(len(pages), parts, edges, sequence),
    )
