"""Sorting signatures into hands, with no number of hands given.

Every page starts as a cluster of its own. In each round a cluster is set against the few that are nearest in line
style, and two are joined if their pages' mean *affinity* is above 0. This is average linkage, but only a few pages
of each cluster are compared, so that the number of trials grows with the pages and not with the pairs.
"""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from ..arrays import spread_out
from ..decision.conventions import CHOSEN
from ..decision.trials import regressors
from .pairs import decide_pairs
from .signatures import Signature

Cluster = list[int]
"""The numbers of its pages."""

_NEAREST_CLUSTERS = 4
_PAGES_COMPARED = 4
"""Of each cluster. On the training hands more pages, or more clusters, sorted no better."""
_PAIRS_AT_ONCE = 256
_ROWS_AT_ONCE = 1000


class Affinities:
    """How far two pages go beyond what is needed to join them. Each pair is decided once, and then kept.

    Two things are needed: the ratio must lean to one hand, and the score must lie well beyond strangers'. The ratio
    is that within one manuscript, where a colleague is likeliest. It is taken before its bounds, to keep its order.
    """

    def __init__(self, signatures: Signature) -> None:
        self._signatures = signatures
        self._of_pair: dict[tuple[int, int], float] = {}

    def _decide(self, pairs: list[tuple[int, int]]) -> None:
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some = pairs[start : start + _PAIRS_AT_ONCE]
            first, second = np.array(some).T
            decision = decide_pairs(self._signatures[first], self._signatures[second], "same")
            unfamiliar = regressors(decision.trials.questioned, decision.trials.reference)["unfamiliar"]
            needed = np.where(
                unfamiliar > CHOSEN.unfamiliar_material, CHOSEN.unfamiliar_joining_ratio, CHOSEN.joining_ratio
            )
            affinity = np.minimum(
                decision.ranking_score - CHOSEN.joining_score, decision.settings["same"].unbounded - needed
            )
            affinity = np.where(decision.trials.mirrored, np.minimum(affinity, 0), affinity)
            self._of_pair.update(zip(some, affinity.tolist(), strict=True))

    def between(self, clusters: Iterable[tuple[Cluster, Cluster]]) -> list[float]:
        """For each two clusters, the mean affinity between a few pages of the one and a few of the other."""
        compared = [
            [(min(pair), max(pair)) for pair in product(*(spread_out(side, _PAGES_COMPARED) for side in both))]
            for both in clusters
        ]
        self._decide(sorted({pair for pairs in compared for pair in pairs} - self._of_pair.keys()))
        return [sum(self._of_pair[pair] for pair in pairs) / len(pairs) for pairs in compared]


def mean_styles(styles: np.ndarray, clusters: Sequence[Cluster]) -> np.ndarray:
    """Clusters x values. The product of two rows is the mean cosine between the two clusters' pages."""
    means = np.empty((len(clusters), styles.shape[1]), np.float32)
    for mean, cluster in zip(means, clusters, strict=True):
        styles[cluster].mean(0, out=mean)
    return means


def nearest_rows(vectors: np.ndarray, rows: np.ndarray, own_row: np.ndarray, count: int) -> np.ndarray:
    """Vectors x `count`: for each vector, those of the `rows` that have the largest product with it, bar its own."""
    nearest = []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        products = vectors[some] @ rows.T
        products[np.arange(len(products)), own_row[some]] = -np.inf
        nearest.append(np.argpartition(products, -count, axis=1)[:, -count:].copy())
    return np.concatenate(nearest)


def _one_round(
    clusters: list[Cluster], styles: np.ndarray, affinities: Affinities, waiting: int
) -> tuple[list[Cluster], int]:
    """Join clusters two by two, from the highest affinity down. Only the first `waiting` of them seek a partner.

    Returns the clusters, and how many are waiting now. Those come first: they were just joined, or lost their partner.
    """
    means = mean_styles(styles, clusters)
    nearest = nearest_rows(means[:waiting], means, np.arange(waiting), min(_NEAREST_CLUSTERS, len(clusters) - 1))
    pairs = sorted({(min(one, other), max(one, other)) for one, row in enumerate(nearest.tolist()) for other in row})
    strengths = affinities.between((clusters[one], clusters[other]) for one, other in pairs)

    joined, taken, wanted = [], set[int](), set[int]()
    for strength, (one, other) in sorted(zip(strengths, pairs, strict=True), reverse=True):
        if strength <= 0:
            break
        wanted |= {one, other}
        if not {one, other} & taken:
            taken |= {one, other}
            joined.append(clusters[one] + clusters[other])
    still_waiting = joined + [clusters[number] for number in sorted(wanted - taken)]
    at_rest = [cluster for number, cluster in enumerate(clusters) if number not in wanted]
    return still_waiting + at_rest, len(still_waiting)


def find_clusters(pages: list[int], styles: np.ndarray, affinities: Affinities) -> list[Cluster]:
    """The `pages`, which are rows of `styles`, as clusters."""
    clusters, waiting = [[page] for page in pages], len(pages)
    while waiting and len(clusters) > 1:
        clusters, waiting = _one_round(clusters, styles, affinities, waiting)
    return clusters
