"""Read every training page, and another photograph of it, into a folder.

python -m models.training.pages DATA CORPUS FOLDER

Besides the real pages there are generated schools of scribes, since no open set has colleagues in one book.
It takes twenty minutes on two cores, and takes up where it was stopped.
"""

import pickle
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed

from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import new_hand
from scribe_cli.choices import ReadingOptions
from scribe_cli.errors import InputError
from scribe_cli.formats.files import write_bytes
from scribe_cli.formats.images import read_image
from scribe_cli.formats.sources import Source
from scribe_cli.page import Page
from scribe_cli.reading.pages import read_page
from scribe_cli.segmentation.ink import shrink

from .cameras import photographed_again
from .corpus import Listed, training_pages

SCHOOLS, COLLEAGUES, PAGES_A_COLLEAGUE = 24, 2, 4
AS_FOUND = "as found"
_AMPLE_LETTER_HEIGHT = 40  # pixels. Reading reduces larger letters anyway, so a copy need not have them.


@dataclass(frozen=True, eq=False)
class PhotographRead:
    """`camera` is AS_FOUND, or the fault of another photograph. Both have the same `listed`."""

    listed: Listed
    camera: str
    page: Page


def _read(grey: np.ndarray) -> Page:
    with tempfile.TemporaryDirectory() as folder:
        cv2.imwrite(file := f"{folder}/page.bmp", grey)
        return read_page(Source("", Path(file)), ReadingOptions(sidecars=False))


def _generated(listed: Listed) -> np.ndarray:
    """A column by one of a school's colleagues, whose hand wanders from page to page."""
    school, colleague, page = map(int, listed.path.split("/"))
    rng = np.random.default_rng([7, school])
    hand = new_hand(rng, HEBREW, True)
    hand, likeness = replace(hand, letter_gap=max(hand.letter_gap, 0.03)), rng.uniform(0.015, 0.04)
    hand = hand.varied(np.random.default_rng([7, school, colleague + 1]), likeness)
    rng = np.random.default_rng([7, school, colleague + 1, page + 1])
    hand = replace(hand.varied(rng, 0.012), pen=hand.pen * np.exp(rng.normal(0, 0.08)))
    column = write_column([hand] * 20, seed=int(rng.integers(1 << 30)), letter_height=rng.uniform(18, 28), length=900)
    return cv2.cvtColor(column.image, cv2.COLOR_RGB2GRAY)


def _save(number: int, listed: Listed, folder: Path) -> None:
    cv2.setNumThreads(1)
    grey = _generated(listed) if listed.set == "generated" else read_image(Path(listed.path))
    found = []
    with suppress(InputError):
        found.append(PhotographRead(listed, AS_FOUND, _read(grey)))
        factor = min(1, _AMPLE_LETTER_HEIGHT / found[0].page.letter_height)
        camera, copy = photographed_again(
            shrink(grey, factor), factor * found[0].page.letter_height, np.random.default_rng(number)
        )
        found.append(PhotographRead(listed, camera, _read(copy)))
    write_bytes(folder / f"{number:04}.pickle", pickle.dumps(found))


def read_pages(folder: Path) -> Iterator[PhotographRead]:
    for file in sorted(folder.glob("[0-9]*.pickle")):
        yield from pickle.loads(file.read_bytes())


def main(data: Path, corpus: Path, folder: Path) -> None:
    pages = training_pages(data, corpus) + [
        Listed("generated", f"{school}/{colleague}/{page}", f"school {school}/{colleague}", f"school {school}")
        for school, colleague, page in np.ndindex(SCHOOLS, COLLEAGUES, PAGES_A_COLLEAGUE)
    ]
    waiting = [(number, page) for number, page in enumerate(pages) if not (folder / f"{number:04}.pickle").exists()]
    Parallel(n_jobs=-1)(delayed(_save)(number, page, folder) for number, page in waiting)


if __name__ == "__main__":
    from . import pages  # so that what is pickled is found again under this module's name

    pages.main(*map(Path, sys.argv[1:]))
