"""Dividing the references into folds, which are held out in turn.

A fold is consecutive groups of each hand. Neighbouring pages share their pen, ink and parchment, so a page that was
held out alone would still have its like among the rest.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..reading.selection import with_only
from ..scoring.training_set import AttributedPage

NO_FOLD = -1
"""The fold of a page that is never held out, since its hand would then have nothing to be learnt from."""


@dataclass(frozen=True, eq=False)
class FoldedPage:
    """A reference, or part of one, in its `fold`.

    It is `optimistic` if other folds hold some of its own group or its very page, so that it will score too well.
    """

    reference: AttributedPage
    fold: int
    optimistic: bool = False


def assign_folds(
    references: list[AttributedPage], most_folds: int, rng: np.random.Generator | None = None
) -> list[int]:
    """The fold of each reference. Each hand's groups are divided in their order or, with `rng`, at random.

    A group that two hands share stays whole. A hand that has a single group, or a single fold, gets NO_FOLD.
    """
    groups_of_hand: dict[int, list[str]] = defaultdict(list)
    for hand, group in dict.fromkeys((reference.hand, reference.group) for reference in references):
        groups_of_hand[hand].append(group)
    fold_of_group = {groups[0]: NO_FOLD for groups in groups_of_hand.values() if len(groups) == 1}
    for groups in groups_of_hand.values():
        order = np.arange(len(groups)) if rng is None else rng.permutation(len(groups))
        for fold, members in enumerate(np.array_split(order, min(most_folds, len(groups)))):
            for member in members:
                fold_of_group.setdefault(groups[member], fold)
    for groups in groups_of_hand.values():
        if len({fold_of_group[group] for group in groups}) == 1:
            fold_of_group |= dict.fromkeys(groups, NO_FOLD)
    return [fold_of_group[reference.group] for reference in references]


def split_page(reference: AttributedPage, part_count: int) -> list[AttributedPage]:
    """A page as so many parts of consecutive lines, or of characters if its lines are too few. Each is a group."""
    page = reference.page
    if len(page.lines) >= part_count:
        units = [line.characters for line in page.lines]
    else:
        units = [[character] for character in page.characters]

    def part(number: int, unit_numbers: np.ndarray) -> AttributedPage:
        wanted = {character for unit in unit_numbers for character in units[unit]}
        passage = with_only(page, wanted)
        return AttributedPage(reference.features.of_passage(passage), reference.hand, f"{reference.group}#{number}")

    return [
        part(*numbered) for numbered in enumerate(np.array_split(np.arange(len(units)), min(part_count, len(units))))
    ]


def _broken_up(own: list[AttributedPage], fold_count: int) -> list[FoldedPage]:
    """A hand's only group, spread over the folds: page by page or, if it is one page, in parts."""
    pieces = split_page(own[0], fold_count) if len(own) == 1 else own
    if len(pieces) == 1:
        return [FoldedPage(pieces[0], NO_FOLD, optimistic=True)]
    fold_count = min(fold_count, len(pieces))
    return [
        FoldedPage(piece, number * fold_count // len(pieces), optimistic=True) for number, piece in enumerate(pieces)
    ]


def calibration_folds(references: list[AttributedPage], most_folds: int) -> list[FoldedPage]:
    """The references in their folds. Every hand must be held out, so one that has a single group is broken up."""
    folds = assign_folds(references, most_folds)
    fold_count = max(folds) + 1 if max(folds) > 0 else most_folds
    hands_with_folds = {reference.hand for reference, fold in zip(references, folds, strict=True) if fold != NO_FOLD}
    folded = [
        FoldedPage(reference, fold)
        for reference, fold in zip(references, folds, strict=True)
        if reference.hand in hands_with_folds
    ]
    for hand in sorted({reference.hand for reference in references} - hands_with_folds):
        folded += _broken_up([reference for reference in references if reference.hand == hand], fold_count)
    return folded
