"""`compare` and `survey`."""

import csv
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

import scribe_cli
from models.training.corpus import rows
from scribe_cli.evaluation.metrics import equal_error_rate

from .common import DATA, share, show


def listed(name: str) -> list[tuple[str, str]]:
    if name == "medieval":
        return [(row["path"], row["scribe"]) for row in rows(DATA, name, seen=False)]
    with (DATA / name / "hands.csv").open(encoding="utf-8") as stream:
        return [(str(DATA / name / row["path"]), row["scribe"]) for row in csv.DictReader(stream)]


def pairs(name: str) -> None:
    pages = listed(name)
    results = scribe_cli.compare([path for path, _ in pages], sidecars=False)
    same = np.array([a == b for (_, a), (_, b) in combinations(pages, 2)])
    scores, verdicts = np.array([r.score for r in results]), np.array([r.verdict for r in results])
    show(f"compare, {name}: equal error rate", f"{equal_error_rate(scores[same], scores[~same]):.1%}")
    show(
        "  same-hand pairs", f"same {share(verdicts[same] == 'same')}, different {share(verdicts[same] == 'different')}"
    )
    show("  different-hand pairs called same", share(verdicts[~same] == "same"))


def changes(name: str, pages: object) -> None:
    found = scribe_cli.survey(pages, sidecars=False)
    each = [f"{Path(change.path).stem}:{change.line} ({change.strength})" for change in found.changes]
    show(f"survey, {name}", f"{found.hands} hands; changes {each}; {len(found.insertions)} insertions")


def joins() -> None:
    """The manuscripts in a row; the last two pages of each of five come back at the end."""
    runs = [list(run) for _, run in groupby(listed("medieval"), key=lambda page: page[1])]
    returning = [run for run in runs[:-1] if len(run) >= 4][:5]
    order = [page for run in runs for page in (run[:-2] if run in returning else run)] + [
        p for run in returning for p in run[-2:]
    ]
    found = scribe_cli.survey([path for path, _ in order], sidecars=False)
    true = {b[0] for a, b in zip(order, order[1:], strict=False) if a[1] != b[1]}
    at_tops = {change.path for change in found.changes if change.line <= 3}
    show("survey, medieval: joins found", share([path in at_tops for path in true]))
    show("  false changes", f"{len(found.changes) - len(true & at_tops)} in {len(order)} pages")
    index = {path: n for n, (path, _) in enumerate(order)}
    hand = {order[n][0]: s.hand for s in found.stints for n in range(index[s.start.path], index[s.to.path] + 1)}
    show(
        "  returning manuscripts given their old number",
        share([hand[run[0][0]] == hand[run[-1][0]] for run in returning]),
    )


def main() -> None:
    for name in ("eutyches", "medieval", "isaiah"):
        pairs(name)
    isaiah = listed("isaiah")
    for name, hands in (("Isaiah", "AB"), ("A alone", "A"), ("B alone", "B")):
        changes(name, [path for path, scribe in isaiah if scribe in hands])
    changes("Eutyches", DATA / "eutyches")
    joins()
