"""Where the hand changes, and where it does not: `survey`, and one scribe's halves enrolled as two."""

import tempfile
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

import scribe_cli
from models.training.corpus import Listed

from .common import DATA, share, show
from .measuring import as_hands, measured

_TOP_LINES = 3  # a change within this many lines of a page's top counts as at the join
_RETURNING = 5


def changes(name: str, pages: object) -> None:
    found = scribe_cli.survey(pages, sidecars=False)
    each = [f"{Path(change.path).stem}:{change.line}" for change in found.changes]
    show(f"survey, {name}", f"{found.hands} hands; changes {each}; {len(found.insertions)} insertions")


def joins(name: str) -> None:
    """The manuscripts in a row; the last two pages of each of five come back at the end."""
    runs = [list(run) for _, run in groupby(measured(name), key=lambda page: page.hand)]
    returning = [run for run in runs[:-1] if len(run) >= 4][:_RETURNING]
    order = [page for run in runs for page in (run[:-2] if run in returning else run)]
    order += [page for run in returning for page in run[-2:]]
    found = scribe_cli.survey([page.path for page in order], sidecars=False)
    true = {after.path for before, after in pairwise(order) if before.hand != after.hand}
    at_tops = {change.path for change in found.changes if change.line <= _TOP_LINES}
    index = {page.path: n for n, page in enumerate(order)}
    hand = {order[n]: s.hand for s in found.stints for n in range(index[s.start.path], index[s.to.path] + 1)}
    show(
        f"survey, {name} in a row",
        f"joins found {share([path in at_tops for path in true])}; "
        f"{len(found.changes) - len(true & at_tops)} false changes in {len(order)} pages; "
        f"returning hands given their old number {share([hand.get(r[0]) == hand.get(r[-1]) for r in returning])}",
    )
    within = [change for change in found.changes if change.path not in true or change.line > _TOP_LINES]
    show("  false changes in each book", dict(Counter(order[index[change.path]].hand for change in within)))
    show("  joins missed", [Path(path).stem for path in sorted(true - at_tops)])


def shuffled() -> None:
    """Two leaves of each book, in no order."""
    leaves = [page for _, run in groupby(measured("books"), key=lambda page: page.hand) for page in list(run)[:2]]
    order = [leaves[n] for n in np.random.default_rng(0).permutation(len(leaves))]
    found = scribe_cli.survey([page.path for page in order], sidecars=False)
    show(f"survey, {len(order)} shuffled leaves of {len({page.hand for page in order})} hands", f"{found.hands} hands")


def halves(name: str, pages: list[Listed], sidecars: bool) -> None:
    named = [replace(page, hand="early" if 2 * n < len(pages) else "late") for n, page in enumerate(pages)]
    with tempfile.TemporaryDirectory() as folder:
        found = scribe_cli.evaluate(as_hands(named, Path(folder, "hands.csv")), sidecars=sidecars).verdicts
    ratios = np.array(found.same_hand_log10_lr + found.different_hand_log10_lr)
    show(f"Halves of {name} as two scribes: claims decided", share(np.abs(ratios) >= 1))


def main() -> None:
    isaiah = measured("isaiah")
    for name, hands in (("Isaiah", "AB"), ("A alone", "A"), ("B alone", "B")):
        changes(name, [page.path for page in isaiah if page.hand in hands])
    changes("Eutyches", DATA / "eutyches")
    joins("books")
    shuffled()
    for hand in "AB":
        halves(hand, [page for page in isaiah if page.hand == hand], sidecars=True)
    halves("Eutyches M1", [page for page in measured("eutyches") if page.hand == "M1"], sidecars=False)
