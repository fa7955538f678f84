"""Keep the features of some characters of each training hand, as rivals for a hand that is enrolled alone.

python -m models.training.cohort FOLDER

FOLDER is what `models.training.pages` wrote. It takes under a minute.
"""

import pickle
import sys
from pathlib import Path

import numpy as np

from scribe_cli.page import Page
from scribe_cli.profiles.cohort import JOINED
from scribe_cli.scoring.descriptors import STANDARD, Crops
from scribe_cli.scoring.features import as_float32

from .corpus import mixes_writers
from .pages import AS_FOUND

CHARACTERS = 80  # of each hand, spread evenly over its fullest page
MOST_OF_A_SET = {"books": 60, "medieval": 20, "cursive": 10, "modern": 24, "ahawp-paragraphs": 16}
STEP = 0.6  # of a feature's standard deviation. Rounding to it adds 3% to the variance, and leaves about 3 bits.


def _fullest_pages(folder: Path) -> list[Page]:
    """One page of each hand that is kept."""
    sets: dict[str, dict[str, tuple[int, Path]]] = {name: {} for name in MOST_OF_A_SET}
    for file in sorted(folder.glob("[0-9]*.pickle")):
        for read in pickle.loads(file.read_bytes()):
            listed, size = read.listed, len(read.page.characters)
            if read.camera == AS_FOUND and listed.set in sets and size >= CHARACTERS and not mixes_writers(listed.hand):
                sets[listed.set][listed.hand] = max(sets[listed.set].get(listed.hand, (0, file)), (size, file))
    files = [file for name, hands in sets.items() for _, file in list(hands.values())[: MOST_OF_A_SET[name]]]
    return [pickle.loads(file.read_bytes())[0].page for file in files]


def _features(page: Page) -> np.ndarray:
    inks = Crops([page.characters[n * len(page.characters) // CHARACTERS].ink for n in range(CHARACTERS)])
    return np.hstack(
        [as_float32(inks.features(each)) for each in ((STANDARD, JOINED) if page.script.joined else (STANDARD,))]
    )


def main(folder: Path) -> None:
    pages, arrays = _fullest_pages(folder), {}
    for part, joined in (("letters", False), ("joined", True)):
        rows = np.array([_features(page) for page in pages if page.script.joined == joined])
        steps = STEP * rows.std((0, 1)).clip(1e-4)
        arrays |= {f"{part}_levels": np.rint(rows / steps).clip(-127, 127).astype(np.int8), f"{part}_steps": steps}
        print(f"{len(rows)} hands cut into {part}")
    np.savez_compressed(Path(__file__).parents[1] / "cohort.npz", **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
