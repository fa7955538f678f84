"""`compare` on every set: one writer across documents, and two hands in each kind of writing."""

import numpy as np

import scribe_cli
from scribe_cli.evaluation.metrics import cllr, equal_error_rate
from scribe_cli.results import Comparison

from .common import share, show
from .measuring import least_cllr, measured

ACROSS_DOCUMENTS = ("autographs", "sittings", "wills", "cursive", "modern")
SETS = ("books", "cartulary", "eutyches", "greek", "arabic", "isaiah", "microfilm", "fragments", "medieval")


class Pairs:
    """Every pair of the pages of some sets, compared as bare images with the setting unknown."""

    def __init__(self, *names: str) -> None:
        pages = {page.path: page for name in names for page in measured(name)}
        results = scribe_cli.compare(list(pages), sidecars=False)
        found = [result for result in results if isinstance(result, Comparison)]
        self.unread = f"{len(results) - len(found)} of {len(pages)} pages unread"
        sides = [(pages[result.a], pages[result.b]) for result in found]
        self.same_hand = np.array([a.hand == b.hand for a, b in sides])
        self.same_document = np.array([a.document == b.document for a, b in sides])
        self.set = np.array([a.set if a.set == b.set else "" for a, b in sides])
        self.score = np.array([result.score for result in found])
        self.verdict = np.array([result.verdict for result in found])
        self.ratios = {
            setting: np.array([getattr(r, "log10_lr_by_setting", {}).get(setting, r.log10_lr) for r in found])
            for setting in ("same", "other")
        }

    def report(self, name: str, same: np.ndarray, different: np.ndarray) -> None:
        figures = []
        if same.any() and different.any():
            figures.append(f"equal error rate {equal_error_rate(self.score[same], self.score[different]):.1%}")
            # Where each hand has its own book, the true setting of a pair gives its answer away. So Cllr is also
            # given with every pair in the setting of the same-hand pairs.
            given = {
                "each pair's setting": np.where(self.same_document, self.ratios["same"], self.ratios["other"]),
                "one setting": self.ratios["same" if self.same_document[same].all() else "other"],
            }
            for how, ratios in given.items():
                sides = ratios[same], ratios[different]
                figures.append(f"Cllr in {how} {cllr(*sides):.2f} (least {least_cllr(*sides):.2f})")
        for hands, which in (("one hand", same), ("two hands", different)):
            if which.any():
                verdicts = self.verdict[which]
                figures.append(f"{hands}: same {share(verdicts == 'same')}, different {share(verdicts == 'different')}")
        show(name, "; ".join(figures))


def main() -> None:
    pairs = Pairs(*ACROSS_DOCUMENTS)
    across = pairs.same_hand & ~pairs.same_document
    pairs.report(f"Across documents ({pairs.unread})", across, ~pairs.same_hand)
    for name in ACROSS_DOCUMENTS:
        within = pairs.set == name
        same = within & (across if (within & across).any() else pairs.same_hand)
        pairs.report(f"  {name}", same, within & ~pairs.same_hand)
    for name in SETS:
        pairs = Pairs(name)
        pairs.report(f"{name} ({pairs.unread})", pairs.same_hand, ~pairs.same_hand)
