"""A page boiled down for `compare`, with no reference to any other page."""

import numpy as np

from ..decision.distances import Forms
from ..decision.pairs import Signature
from ..scoring.features import Described, widen
from .background import codebook, script_of


def signature(described: Described, book: dict[str, np.ndarray] | None = None) -> Signature:
    book = book or codebook()
    features, style = widen(described.standard), described.style
    kinds = (features @ book["weights"] + book["bias"]).argmax(1)
    forms = Forms.of(features @ book["whiten"] - book["centres"][kinds], kinds, len(book["centres"]))
    mean = style.mean(0)
    # The length that the mean would have without its sampling noise.
    length = max(mean @ mean - style.var(0).sum() / max(len(style) - 1, 1), 0.25 * (mean @ mean), 1e-9) ** 0.5
    words = sum(len(line.words) for line in described.page.lines)
    return Signature(forms, mean / length, len(style), words, script_of(described.page) == "square")
