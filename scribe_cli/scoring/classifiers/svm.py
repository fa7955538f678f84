"""One tuned RBF SVM for each letter, after Tobing and Bours (2025), and a pooled one for rare letters."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from ...letters.recognition import UNREAD
from ...validation import Count
from ..features import Described, widen
from ..rbf import fit_rbf, rbf_logits
from ..training_set import Arrays, Classifier, TrainingSet, Unit, by_kind, nested, under

Grid = Annotated[tuple[Annotated[float, Meta(gt=0, le=1e4)], ...], Meta(min_length=1, max_length=10)]
_MOST = 2400  # rows in one machine, whose kernel grows with their square
_FEWEST = 12  # samples of a letter by each hand


class Svm(Classifier, frozen=True, tag="svm"):
    """`samples` is the most that is taken of one letter by one hand."""

    samples: Count = 283
    costs: Grid = (0.5, 4.0, 32.0)
    gammas: Grid = (0.1, 0.4, 1.6)

    def fit(self, training: TrainingSet) -> Arrays:
        rng = np.random.default_rng(training.run.seed)
        rows, hand, hands = training.features, training.hand, training.hands
        pairs = zip(training.specimens, training.rows, strict=True)
        letters = np.array([s.described.page.characters[n].letter or "" for s, chosen in pairs for n in chosen])

        def machine(which: np.ndarray, most: int) -> Arrays:
            most = min(most, max(_FEWEST, _MOST // hands))
            chosen = [np.sort(rng.permutation(which[hand[which] == one])[:most]) for one in range(hands)]
            # Rows are in manuscript order, so thirds of them are runs of pages.
            fold = np.concatenate([np.arange(len(each)) * 3 // max(len(each), 1) for each in chosen])
            taken = np.concatenate(chosen)
            return fit_rbf(rows[taken], hand[taken], hands, fold, self.costs, self.gammas)

        arrays = nested("pooled", machine(np.arange(len(rows)), 2 * self.samples))
        for kind, which in by_kind(training.kinds):
            name = training.kind_names[kind]
            transcribed = np.flatnonzero(letters == name)
            for candidates in (transcribed, which) if name != UNREAD else ():
                if np.bincount(hand[candidates], minlength=hands).min() >= _FEWEST:
                    arrays |= nested(str(kind), machine(candidates, self.samples))
                    break
        return arrays

    def logits(self, arrays: Arrays, described: Described, kinds: np.ndarray, unit: Unit, device: str) -> np.ndarray:
        rows, logits = widen(described.recipe), np.zeros((len(kinds), len(arrays["pooled/bias"])))
        for kind, which in by_kind(kinds):
            logits[which] = rbf_logits(under(str(kind), arrays) or under("pooled", arrays), rows[which])
        return logits
