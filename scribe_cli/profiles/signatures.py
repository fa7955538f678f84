"""A page boiled down for `compare` and `survey`, with no reference to any other page."""

import numpy as np

from ..decision.samples import Sampled
from ..scoring.features import Described, widen
from ..scoring.style import LineStyle
from .background import codebook


def sampled(described: Described, style: LineStyle | None = None) -> Sampled:
    book, features, lines = codebook(), widen(described.standard), described.page.lines
    kinds = (features @ book["weights"] + book["bias"]).argmax(1)
    return Sampled(
        kinds=kinds,
        kind_count=len(book["centres"]),
        departures=(features @ book["whiten"] - book["centres"][kinds]).astype(np.float16),
        codes=described.code.astype(np.float16),
        starts=np.cumsum([0] + [len(line.characters) for line in lines]),
        words=np.array([len(line.words) for line in lines]),
        style=style or described.style,
    )
