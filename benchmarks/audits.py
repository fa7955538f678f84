"""`audit` on attributions into which wrong labels were planted."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import scribe_cli

from .common import share, show
from .measuring import as_hands, measured

PLANTED_SHARE = 0.1
SEEDS = 4


def _plant_and_audit(name: str, folder: Path) -> None:
    """Odd seeds shuffle the rows too."""
    pages = measured(name)
    hands = sorted({page.hand for page in pages})
    found, pointed_home, doubted, unreadable, distinct = [], [], [], [], []
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        planted = set(rng.choice(len(pages), round(PLANTED_SHARE * len(pages)), replace=False).tolist())
        order = rng.permutation(len(pages)).tolist() if seed % 2 else range(len(pages))
        wrong = {n: str(rng.choice([hand for hand in hands if hand != pages[n].hand])) for n in sorted(planted)}
        listed = [replace(pages[n], hand=wrong.get(n, pages[n].hand)) for n in order]
        result = scribe_cli.audit(as_hands(listed, folder / "hands.csv"), sidecars=False)
        for number, page in zip(order, result.pages, strict=True):
            (found if number in planted else doubted).append(page.status == "doubtful")
            unreadable.append(page.status == "unreadable")
            if number in planted:
                pointed_home.append(page.nearest == pages[number].hand)
        distinct += [division.distinct for division in result.pairs]
    show(
        f"audit, {name}",
        f"planted labels found {share(found)}, with the right hand nearest {share(pointed_home)}; "
        f"other pages doubted {share(doubted)}; unreadable {share(unreadable)}; divisions that stand {share(distinct)}",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in ("isaiah", "eutyches"):
            _plant_and_audit(name, Path(folder))
        own = [page for page in measured("isaiah") if page.hand == "A"]
        halves = [replace(page, hand="early" if 2 * n < len(own) else "late") for n, page in enumerate(own)]
        result = scribe_cli.audit(as_hands(halves, Path(folder) / "hands.csv"), sidecars=False)
        doubted = share([page.status == "doubtful" for page in result.pages])
        show("audit, the halves of Isaiah's A", f"distinct {result.pairs[0].distinct}; pages doubted {doubted}")
