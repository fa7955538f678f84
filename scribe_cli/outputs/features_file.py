"""The `.npz` that `features` writes: a row of `features` for each character, and arrays that say which it is."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ..formats.files import replacing
from ..formats.scores_table import PLACE
from ..page import Page

_WHICH_CHARACTER = ("path", "page", *PLACE, "letter")
ARRAYS = ("features", *_WHICH_CHARACTER)


def write_features(file: Path, pages: Iterable[tuple[Page, np.ndarray]]) -> None:
    """Write each page's characters x values."""
    features, characters = [], []
    for page, rows in pages:
        features.append(rows)
        characters += [
            (page.path, page.number, line.number, word.number, character.number, character.letter or "")
            for line, word, character in page.walk()
        ]
    columns = zip(*characters, strict=True)
    arrays: dict[str, Any] = {name: np.array(column) for name, column in zip(_WHICH_CHARACTER, columns, strict=True)}
    with replacing(file) as scratch, scratch.open("wb") as stream:
        np.savez(stream, features=np.concatenate(features), **arrays)
