"""Dividing reference pages into runs that are held out in turn."""

from dataclasses import replace

import numpy as np

from ..reading.selection import keep
from ..scoring.training_set import Specimen


def assign(specimens: list[Specimen], folds: int, rng: np.random.Generator | None = None) -> list[int]:
    """Each hand's groups as `folds` consecutive runs or, with `rng`, dealt at random.

    A group that two hands share stays whole. A hand with a single group gets -1: it cannot be held out.
    """
    groups: dict[int, list[str]] = {}
    for hand, group in dict.fromkeys((specimen.hand, specimen.group) for specimen in specimens):
        groups.setdefault(hand, []).append(group)
    folds = min(folds, max(map(len, groups.values())))
    fold: dict[str, int] = {names[0]: -1 for names in groups.values() if len(names) == 1}
    for names in groups.values():
        order = names if rng is None else [names[n] for n in rng.permutation(len(names))]
        for number, run in enumerate(np.array_split(np.arange(len(order)), min(folds, len(order)))):
            for index in run:
                fold.setdefault(order[index], number)
    for names in groups.values():
        if len({fold[name] for name in names}) == 1:  # shared groups have put the whole hand in one run
            fold |= dict.fromkeys(names, -1)
    return [fold[specimen.group] for specimen in specimens]


def divide(specimen: Specimen, parts: int) -> list[Specimen]:
    """A page as consecutive runs of its lines, or of its characters where it has too few lines."""
    page = specimen.described.page
    by_line = len(page.lines) >= parts
    units = [line.characters for line in page.lines] if by_line else [[c] for c in page.characters]
    pieces = []
    for number, run in enumerate(np.array_split(np.arange(len(units)), min(parts, len(units)))):
        wanted = {character for index in run for character in units[index]}
        part = keep(page, lambda _, __, character: character in wanted)  # noqa: B023
        pieces.append(replace(specimen, described=specimen.described.part(part), group=f"{specimen.group}#{number}"))
    return pieces


def for_calibration(specimens: list[Specimen], folds: int) -> list[tuple[Specimen, int, bool]]:
    """Each specimen with its fold, and whether its group had to be broken up because it is a hand's only one."""
    assigned = assign(specimens, folds)
    folds = max(assigned) + 1 if max(assigned) > 0 else folds
    placed = [(specimen, fold, False) for specimen, fold in zip(specimens, assigned, strict=True)]
    for hand in {specimen.hand for specimen in specimens} - {s.hand for s, fold, _ in placed if fold >= 0}:
        pages = [specimen for specimen in specimens if specimen.hand == hand]
        pages = divide(pages[0], folds) if len(pages) == 1 else pages
        placed = [each for each in placed if each[0].hand != hand]
        placed += [
            (page, n * min(folds, len(pages)) // len(pages) if len(pages) > 1 else -1, True)
            for n, page in enumerate(pages)
        ]
    return placed
