"""Gather all that scenes are composed from: python -m models.training.page_reader.material DATA CORPUS FILE"""

import pickle
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from ..corpus import rows
from .clutter import generated_clutter
from .labels import LabelledPage
from .other_scripts import arabic_page, arabic_paragraph, column_script_page, generated_page
from .real_pages import gather, is_held_out, pages_with_baselines

GENERATED_PAGES, COLUMN_PAGES, ARABIC_PAGES_A_WRITER, CLUTTER = 800, 100, 8, 1600


@dataclass(frozen=True, eq=False)
class Material:
    """`real` has the photographed pages of each set. `inked` pages, like `clutter`, are on white."""

    real: dict[str, list[LabelledPage]]
    inked: dict[str, list[LabelledPage]]
    pictures: list[np.ndarray]
    grounds: list[np.ndarray]
    clutter: list[np.ndarray]


def _each(function: Callable[..., Any], *arguments: Iterable[Any]) -> list[Any]:
    return Parallel(n_jobs=-1)(delayed(function)(*given) for given in zip(*arguments, strict=False))


def main(data: Path, corpus: Path, file: Path) -> None:
    words = defaultdict(list)
    for row in rows(data, "ahawp-words", seen=True):
        words[row["scribe"]].append(row["path"])
    writers = list(words.values()) * ARABIC_PAGES_A_WRITER
    paragraphs = [row["path"] for row in rows(data, "ahawp-paragraphs", seen=True)] * 3
    inked = {
        "arabic words": _each(arabic_page, writers, range(len(writers))),
        "arabic paragraphs": _each(arabic_paragraph, paragraphs, range(len(paragraphs))),
        "generated": _each(generated_page, range(GENERATED_PAGES)) + _each(column_script_page, range(COLUMN_PAGES)),
    }
    material = Material({}, inked, [], [], _each(generated_clutter, range(CLUTTER)))
    listed = [page for page in pages_with_baselines(data, corpus) if not is_held_out(page.hand)]
    for page, gathered in zip(listed, _each(gather, listed), strict=True):
        if gathered:
            material.real.setdefault(page.set, []).append(gathered.page)
            material.pictures.extend(gathered.pictures)
            material.grounds.extend(gathered.grounds)
    with file.open("wb") as stream:
        pickle.dump(material, stream)


if __name__ == "__main__":
    from . import material  # so that what is pickled is found again under this module's name

    material.main(*map(Path, sys.argv[1:]))
