"""References that are too many to hold in memory: each is abridged to some of its lines, and kept whole on disk.

The models are fitted on a bounded number of characters in any case. Whatever needs a whole page, such as its trial when
it is held out, takes one page at a time from the shelf.
"""

import os
import pickle
from dataclasses import dataclass, replace
from typing import IO

from ..page import Page
from .features import PageFeatures
from .style import LineStyle

_WORTH_SHELVING = 0.8
"""A page that may keep more than this share of its lines stays whole."""

Shelf = IO[bytes]
"""A temporary file with no name, which only this process can read, and which goes when the process does."""


@dataclass(frozen=True)
class ShelvedPage:
    """A whole page, which was pickled at this `offset` of a `shelf`."""

    shelf: Shelf
    offset: int

    def features(self) -> PageFeatures:
        self.shelf.seek(self.offset)
        return pickle.load(self.shelf)


def spread_line_numbers(page: Page, share: float) -> list[int]:
    """About that share of a page's lines, evenly spread, and counted from 0."""
    count = max(1, round(len(page.lines) * share))
    return [number * len(page.lines) // count for number in range(count)]


def abridged(features: PageFeatures, most_characters: float, shelf: Shelf) -> tuple[PageFeatures, ShelvedPage | None]:
    """Some lines of a page with about `most_characters`, and the whole page on the `shelf`. A short page stays whole.

    The abridged page keeps the line style and the conditions of the whole, beside the styles of its own lines.
    """
    page = features.page
    kept = spread_line_numbers(page, min(1, most_characters / len(page.characters)))
    if len(kept) > _WORTH_SHELVING * len(page.lines):
        return features, None
    shelved = ShelvedPage(shelf, shelf.seek(0, os.SEEK_END))
    pickle.dump(features, shelf, pickle.HIGHEST_PROTOCOL)

    short = features.of_passage(replace(page, lines=tuple(page.lines[number] for number in kept)))
    style = features.line_style
    short.cached(LineStyle, lambda: replace(style, lines=style.lines[kept], writing=style.writing[kept]))
    return short, shelved
