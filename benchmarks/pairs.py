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
        settings = np.where(self.same_document, "same", "other")
        self.given_setting = np.array(
            [
                getattr(result, "log10_lr_by_setting", {}).get(setting, result.log10_lr)
                for result, setting in zip(found, settings, strict=True)
            ]
        )

    def report(self, name: str, same: np.ndarray, different: np.ndarray) -> None:
        figures = []
        if same.any() and different.any():
            ratios = self.given_setting[same], self.given_setting[different]
            figures.append(f"equal error rate {equal_error_rate(self.score[same], self.score[different]):.1%}")
            figures.append(f"Cllr {cllr(*ratios):.2f} (least {least_cllr(*ratios):.2f})")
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
