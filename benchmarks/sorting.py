"""`search` and `group`, on shuffled pages."""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score, average_precision_score

import scribe_cli
from models.training.corpus import Listed
from scribe_cli.results import Search

from .common import share, show
from .measuring import measured
from .pairs import ACROSS_DOCUMENTS

GROUPED = ("books", "greek", "arabic")


def _index(name: str, folder: Path) -> Path:
    paths = [page.path for page in measured(name)]
    np.random.default_rng(0).shuffle(paths)
    scribe_cli.index(paths, file := folder / f"{name}.index", sidecars=False)
    return file


def _search(name: str, queries: list[Listed], pages: list[Listed], index: Path, across_documents: bool) -> None:
    """Across documents, the pages of a query's own document are taken out of its ranking."""
    listed = {page.path: page for page in pages}
    results = scribe_cli.search([page.path for page in queries], index, top=len(pages), sidecars=False)
    first, precisions, found, misled = [], [], [], []
    for query, result in zip(queries, results, strict=True):
        assert isinstance(result, Search)
        matches = [m for m in result.matches if not across_documents or listed[m.path].document != query.document]
        right = np.array([listed[match.path].hand == query.hand for match in matches])
        same = np.array([match.verdict == "same" for match in matches])
        misled.append((same & ~right).any())
        if right.any():
            first.append(right[0])
            precisions.append(average_precision_score(right, -np.arange(len(right))))
            found.append((same & right).any())
    show(
        f"search, {name}, among {len(pages)} pages",
        f"first match right {share(first)}; mean average precision {np.mean(precisions):.3f}; "
        f"queries with a right match called same {share(found)}, with a wrong one {share(misled)}",
    )


def _group(name: str, index: Path) -> None:
    """A page is in a group of its own hand if no other hand has more pages in that group."""
    hand = {page.path: page.hand for page in measured(name)}
    groups = scribe_cli.group(index).groups
    truth, found = zip(*((hand[page.path], group.hand) for group in groups for page in group.pages), strict=True)
    with_their_own = sum(max(Counter(hand[page.path] for page in group.pages).values()) for group in groups)
    show(
        f"group, {name}",
        f"adjusted Rand index {adjusted_rand_score(truth, found):.3f}; "
        f"pages in a group of their own hand {with_their_own}/{len(truth)}; {len(groups)} groups for "
        f"{len(set(truth))} hands; doubtful {share([page.doubtful for group in groups for page in group.pages])}",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        indexes = {name: _index(name, Path(folder)) for name in GROUPED}
        for name in GROUPED:
            _group(name, indexes[name])
        _search("books", measured("books"), measured("books"), indexes["books"], across_documents=False)

        indexes |= {name: _index(name, Path(folder)) for name in ACROSS_DOCUMENTS}
        everything = Path(folder) / "all.index"
        merged = scribe_cli.index(indexes.values(), everything)
        show("index", f"{everything.stat().st_size / merged.indexed:,.0f} bytes a page")
        pages = [page for name in indexes for page in measured(name)]
        _search("across documents", measured("autographs") + measured("sittings"), pages, everything, True)
