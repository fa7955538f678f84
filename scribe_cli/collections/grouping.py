"""`group`: the clusters of a collection as a result, with the pages whose place is in doubt."""

from typing import NamedTuple

import numpy as np

from ..arrays import spread_out
from ..decision import reasons
from ..decision.conventions import CHOSEN
from ..decision.verdicts import too_short
from ..formats.paths import natural_order
from ..results import Group, GroupedPage, Grouping
from .clustering import Affinities, Cluster, find_clusters, mean_styles, nearest_rows
from .signatures import Signature
from .stored import DescribedPage, DescribedPages

_MOST_GROUPS_MAPPED = 30
_MOST_PAGES_MAPPED = 150
_DECIMALS = 2
_LOOSE = "It is not clearly like the other pages of its group."
_TORN = "It is like the pages of another group too."
_NEARLY = "It is like another group, which is not like it in every page."


class _Doubt(NamedTuple):
    """Why a page's place is in doubt, and the number of the other cluster that it is like, if there is one."""

    reason: str
    nearest: int | None = None


def _unjudgeable(signatures: Signature) -> dict[int, _Doubt]:
    """The pages that could get no verdict against any other."""
    small = np.flatnonzero(signatures.conditions["letter_height"] < CHOSEN.smallest_letters).tolist()
    short = np.flatnonzero(too_short(signatures.characters, signatures.words)).tolist()
    return dict.fromkeys(small, _Doubt(reasons.TOO_SMALL)) | dict.fromkeys(short, _Doubt(reasons.TOO_SHORT))


def _doubts(clusters: list[Cluster], styles: np.ndarray, affinities: Affinities) -> dict[int, _Doubt]:
    """Each page is held against the rest of its own cluster, and against the nearest other."""
    own = np.zeros(len(styles), int)
    for number, cluster in enumerate(clusters):
        own[cluster] = number
    pages = [page for cluster in clusters for page in cluster]
    in_company = [page for page in pages if len(clusters[own[page]]) > 1]
    fits = affinities.between(
        ([page], [other for other in clusters[own[page]] if other != page]) for page in in_company
    )
    doubts = {page: _Doubt(_LOOSE) for page, fit in zip(in_company, fits, strict=True) if fit <= 0}
    if len(clusters) > 1:
        nearest = nearest_rows(styles, mean_styles(styles, clusters), own, count=1)[:, 0].tolist()
        pulls = affinities.between(([page], clusters[nearest[page]]) for page in pages)
        for page, pull in zip(pages, pulls, strict=True):
            if pull > 0:
                doubts[page] = _Doubt(_TORN if len(clusters[own[page]]) > 1 else _NEARLY, nearest[page])
    return doubts


def _mapped_pages(clusters: list[Cluster]) -> list[int]:
    """All the pages of a small collection. Of a large one, some of each of the largest clusters."""
    if sum(map(len, clusters)) <= _MOST_PAGES_MAPPED:
        return [page for cluster in clusters for page in cluster]
    largest = clusters[:_MOST_GROUPS_MAPPED]
    return [page for cluster in largest for page in spread_out(cluster, _MOST_PAGES_MAPPED // len(largest))]


def _in_order_of_names(described: list[DescribedPage]) -> list[int]:
    origins = [about.origin for about in described]
    return sorted(range(len(origins)), key=lambda page: (natural_order(origins[page].path), origins[page].page))


def group_pages(collection: DescribedPages) -> Grouping:
    """The groups are numbered from the largest. The order in which the pages were given plays no part."""
    described, signatures = collection.pages, collection.signatures
    if signatures is None:
        return Grouping(groups=[], errors=collection.failures)
    order = _in_order_of_names(described)
    rank = {page: place for place, page in enumerate(order)}
    unjudgeable, affinities = _unjudgeable(signatures), Affinities(signatures)
    found = find_clusters([page for page in order if page not in unjudgeable], signatures.style, affinities)
    found = [sorted(cluster, key=rank.__getitem__) for cluster in found]
    found.sort(key=lambda cluster: (-len(cluster), rank[cluster[0]]))
    doubts = _doubts(found, signatures.style, affinities) | unjudgeable
    clusters = found + [[page] for page in order if page in unjudgeable]
    mapped = _mapped_pages(clusters)
    row_on_map = {page: row for row, page in enumerate(mapped)}

    def listed(page: int) -> GroupedPage:
        about, doubt = described[page], doubts.get(page)
        return GroupedPage(
            path=about.origin.path,
            page=about.origin.page,
            label=about.label,
            doubtful=doubt is not None,
            reason=doubt.reason if doubt else None,
            nearest=None if doubt is None or doubt.nearest is None else doubt.nearest + 1,
            map_row=row_on_map.get(page),
            origin=about.origin,
            writing=about.writing,
        )

    styles = signatures.style[mapped].astype(float)
    return Grouping(
        groups=[Group(hand, [listed(page) for page in cluster]) for hand, cluster in enumerate(clusters, 1)],
        errors=collection.failures,
        likeness=(styles @ styles.T).round(_DECIMALS).tolist(),
        warnings=collection.warnings,
    )
