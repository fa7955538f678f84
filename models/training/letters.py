"""The two letter streams on the training pages: each page's shapes, and its misfit to enrolled hands.

python -m models.training.letters FOLDER

FOLDER is what `models.training.pages` wrote. It takes about twelve minutes on two cores.
"""

import pickle
import sys
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed

from scribe_cli.letters.recognition import fit_shape_recogniser
from scribe_cli.page import Page
from scribe_cli.scoring.descriptors import STANDARD
from scribe_cli.scoring.features import as_float32, extract_features
from scribe_cli.scoring.letter_model import cluster_count
from scribe_cli.scoring.reimaging import Reimaging
from scribe_cli.scoring.typicality import fit_typicality

from .corpus import Listed
from .pages import AS_FOUND

MOST_CHARACTERS = 1300  # of a page: about an Isaiah column, and enough for any stream
_STRANGERS = 5  # pages of other hands that each enrolled hand is tried against
_OWN = 4  # and of its own
MISFITS_FILE = "misfits.pickle"


@dataclass(frozen=True)
class Misfit:
    """A trial of `lines` (first, end) of one photograph of page `number` against the enrolled pages `references`."""

    references: tuple[int, ...]
    number: int
    camera: str
    lines: tuple[int, int]
    misfit: float


def shortened(page: Page) -> Page:
    """The page's first lines, up to MOST_CHARACTERS."""
    ends = np.cumsum([len(line.characters) for line in page.lines])
    return replace(page, lines=page.lines[: 1 + np.searchsorted(ends, MOST_CHARACTERS)], cuttings=())


def features_file(folder: Path, number: int) -> Path:
    return folder / f"features-{number:04}.pickle"


def _describe(file: Path) -> tuple[int, Listed] | None:
    cv2.setNumThreads(1)
    reads, target = pickle.loads(file.read_bytes()), features_file(file.parent, int(file.stem))
    if not target.exists():
        page_features = {read.camera: extract_features(shortened(read.page)) for read in reads}
        target.write_bytes(pickle.dumps(page_features))
    return (int(file.stem), reads[0].listed) if reads else None


def passage(lines: int, rng: np.random.Generator) -> tuple[int, int]:
    """Half the time the whole page, and otherwise a run of lines whose length is even in its logarithm."""
    length = lines if rng.random() < 0.5 else int(np.exp(rng.uniform(0, np.log(lines + 1))))
    first = int(rng.integers(lines - length + 1))
    return first, first + length


def _misfits(folder: Path, references: tuple[int, ...], questioned: list[int]) -> list[Misfit]:
    """Enrol a hand alone, as far as its misfit needs, and try each photograph of the questioned pages against it."""
    cv2.setNumThreads(1)
    rng = np.random.default_rng(references)
    pages = [pickle.loads(features_file(folder, number).read_bytes())[AS_FOUND] for number in references]
    features = as_float32(np.concatenate([page.standard for page in pages]))
    recogniser = fit_shape_recogniser(features, 0, cluster_count(len(features)))
    letter_classes = recogniser.letter_classes(features)
    reimaging = Reimaging(
        [c for page in pages for c in page.page.characters], letter_classes, len(recogniser.names), 1000
    )
    typicality = fit_typicality(
        features, letter_classes, np.zeros(len(letter_classes), int), 1, reimaging.shifts(features, STANDARD)
    )
    found = []
    for number in questioned:
        for camera, page in pickle.loads(features_file(folder, number).read_bytes()).items():
            starts = np.cumsum([0] + [len(line.characters) for line in page.page.lines])
            for first, end in {passage(len(starts) - 1, rng), (0, len(starts) - 1)}:
                rows = as_float32(page.standard[starts[first] : starts[end]].copy())
                (misfit,) = typicality.misfit(rows, recogniser.letter_classes(rows), np.zeros(len(rows), int))
                if not np.isnan(misfit).all():
                    found.append(Misfit(references, number, camera, (first, end), float(np.nanmean(misfit))))
    return found


def _enrolments(pages: list[tuple[int, Listed]]) -> list[tuple[tuple[int, ...], list[int]]]:
    """For each hand with pages to spare, a run of them to enrol, and the pages to question."""
    rng, found = np.random.default_rng(0), []
    for _, run in groupby(sorted(pages, key=lambda page: page[1].hand), lambda page: page[1].hand):
        own = list(run)
        listed = own[0][1]
        strangers = [n for n, other in pages if other.set == listed.set and other.document != listed.document]
        if listed.set == "autographs":  # its one writer is tried many times, against the hands most like his
            strangers = [n for n, other in pages if other.set in ("cursive", "wills", "modern")]
        for _ in range(30 if listed.set == "autographs" else len(own) > 1):
            count = min(len(own) - 1, int(rng.choice([1, 1, 2, 3, 6])))
            first = int(rng.integers(len(own) - count + 1))
            nearest = sorted([*range(first), *range(first + count, len(own))], key=lambda n: abs(n - first))
            rest = nearest[: _OWN // 2] + rng.permutation(nearest[_OWN // 2 :])[: _OWN // 2].tolist()
            questioned = [own[n][0] for n in rest] + rng.choice(strangers, _STRANGERS, replace=False).tolist()
            colleagues = [n for n, other in pages if other.document == listed.document and other.hand != listed.hand]
            found.append((tuple(number for number, _ in own[first : first + count]), questioned + colleagues))
    return found


def main(folder: Path) -> None:
    parallel = Parallel(n_jobs=-1)
    pages = list(filter(None, parallel(delayed(_describe)(file) for file in sorted(folder.glob("[0-9]*.pickle")))))
    found = parallel(delayed(_misfits)(folder, *enrolment) for enrolment in _enrolments(pages))
    (folder / MISFITS_FILE).write_bytes(pickle.dumps([misfit for each in found for misfit in each]))


if __name__ == "__main__":
    from . import letters  # so that what is pickled is found again under this module's name

    letters.main(Path(sys.argv[1]))
