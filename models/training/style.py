"""Fit the line style's codebook and damping, and describe every training page by them.

python -m models.training.style FOLDER

FOLDER is what `models.training.pages` wrote. It takes about ten minutes on two cores.
"""

import pickle
import sys
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed
from scipy.linalg import eigh
from sklearn.cluster import MiniBatchKMeans
from sklearn.linear_model import LogisticRegression

from scribe_cli.descriptors.line_style import (
    DESCRIPTOR_WIDTH,
    Codebook,
    amount_of_writing,
    descriptors_at,
    edge_points,
    line_image,
    orientation_planes,
)
from scribe_cli.scoring.style import PageStrokes, StyleModel, page_strokes, strokes_of, undamped

from .corpus import Listed, mixes_writers
from .damping import fit_damping
from .pages import AS_FOUND, PhotographRead

CENTRES, VALUES, AXES = 160, 32, 400
PERSONAL_SETS = ("cursive", "wills", "modern", "autographs")
# The corpus holds one manuscript of Candide under two names.
_ONE_HAND = {"modern-roman-languages:bnf-ms-3160": "candide"}
OTHER_SCRIPTS = ("ahawp-paragraphs", "generated")
TURNS = {"mirrored books": np.fliplr, "upturned books": np.flip}
"""Turned about, the Latin books are real hands in two scripts that the model has never met."""
STROKES_FILE = "strokes.pickle"


@dataclass(frozen=True, eq=False)
class TrainingPhotograph:
    """One photograph of training page `number`. `rescaled` are its sums had its letter height been misjudged."""

    number: int
    listed: Listed
    camera: str
    letter_height: float
    joined: bool
    strokes: PageStrokes
    rescaled: np.ndarray | None

    @property
    def hand(self) -> str:
        return "candide" if "candide" in self.listed.hand else _ONE_HAND.get(self.listed.hand, self.listed.hand)

    @property
    def writer(self) -> str:
        """Where a hand is a folder of several writers, each page counts as by its own."""
        return str(self.number) if mixes_writers(self.hand) else self.hand

    @property
    def fold(self) -> int:
        """Colleagues share a fold."""
        return zlib.crc32((self.listed.document if self.listed.set == "generated" else self.hand).encode()) % 3


def in_latin_script(pages: list[TrainingPhotograph]) -> list[TrainingPhotograph]:
    return [page for page in pages if page.listed.set not in (*OTHER_SCRIPTS, *TURNS)]


def _inked_otherwise(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    square = np.ones((3, 3), np.uint8)
    changes = (
        lambda: cv2.GaussianBlur(image, (0, 0), rng.uniform(0.8, 1.8)),
        lambda: cv2.GaussianBlur((image > rng.uniform(60, 150)) * np.uint8(200), (0, 0), 0.5),
        lambda: cv2.dilate(image, square) // 2 + image // 2,
        lambda: cv2.erode(image, square) // 2 + image // 2,
    )
    return changes[rng.integers(len(changes))]()


def fit_codebook(files: list[Path]) -> Codebook:
    """The projection maximises how much patches differ from each other over how much each does when inked otherwise."""
    rng, patches, changed = np.random.default_rng(0), [], []
    for file in files[::4]:
        for read in pickle.loads(file.read_bytes())[:1]:
            lines = read.page.lines[len(read.page.lines) // 2 :][:3]
            image = np.hstack([line_image(line, read.page.script) for line in lines])
            planes, strength = orientation_planes(image)
            points = edge_points(strength, 13)
            patches.append(descriptors_at(planes, *points))
            changed.append(descriptors_at(orientation_planes(_inked_otherwise(image, rng))[0], *points))
    rows = np.concatenate(patches)
    nuisance = np.cov((rows - np.concatenate(changed)).T)
    ridge = 0.3 * np.trace(nuisance) / DESCRIPTOR_WIDTH * np.eye(DESCRIPTOR_WIDTH)
    variances, directions = eigh(np.cov(rows.T), nuisance + ridge)
    projection = directions[:, -VALUES:] / np.sqrt(variances[-VALUES:])
    clusters = MiniBatchKMeans(CENTRES, random_state=0, n_init=1, batch_size=4096).fit(
        (rows - rows.mean(0)) @ projection
    )
    unit = np.sqrt(clusters.inertia_ / len(rows))
    return Codebook(
        *(a.astype(np.float32) for a in (rows.mean(0), projection / unit, clusters.cluster_centers_ / unit))
    )


def _rescaled(read: PhotographRead, codebook: Codebook, rng: np.random.Generator) -> np.ndarray:
    factor = np.exp(rng.choice([-1, 1]) * rng.uniform(0.1, 0.28))
    lines = read.page.lines[:: 1 + len(read.page.characters) // 900]
    images = [cv2.resize(line_image(line, read.page.script), None, fx=factor, fy=factor) for line in lines]
    images = [image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2] for image in images]
    writing = np.array([amount_of_writing(line, read.page.script) for line in lines])
    return strokes_of(images, writing, codebook).lines.sum(0)


def turned(number: int, read: PhotographRead, codebook: Codebook) -> list[TrainingPhotograph]:
    page, listed = read.page, read.listed
    if read.camera != AS_FOUND or listed.set not in ("books", "medieval"):
        return []
    images = [line_image(line, page.script) for line in page.lines]
    writing, found = np.array([amount_of_writing(line, page.script) for line in page.lines]), []
    for name, turn in TURNS.items():
        strokes = strokes_of([np.ascontiguousarray(turn(image)) for image in images], writing, codebook)
        about = replace(listed, set=name, hand=f"{listed.hand}, {name}")
        found.append(TrainingPhotograph(number, about, AS_FOUND, page.letter_height, page.script.joined, strokes, None))
    return found


def _describe(file: Path, codebook: Codebook) -> list[TrainingPhotograph]:
    cv2.setNumThreads(1)
    number, found = int(file.stem), []
    for read in pickle.loads(file.read_bytes()):
        rescaled = _rescaled(read, codebook, np.random.default_rng(number)) if read.camera == AS_FOUND else None
        strokes = page_strokes(read.page, codebook)
        found.append(
            TrainingPhotograph(
                number, read.listed, read.camera, read.page.letter_height, read.page.script.joined, strokes, rescaled
            )
        )
        found += turned(number, read, codebook)
    return found


def _classifier(pages: list[TrainingPhotograph], sets: tuple[str, ...], balanced: bool = False) -> np.ndarray:
    """The weights, and last the intercept, of the log odds that a page is of one of these sets."""
    vectors = undamped(np.array([page.strokes.lines.sum(0) for page in pages]))
    found = LogisticRegression(C=30, max_iter=300, class_weight="balanced" if balanced else None)
    found.fit(vectors, [page.listed.set in sets for page in pages])
    return np.r_[found.coef_[0], found.intercept_].astype(np.float32)


def fit_foreign(pages: list[TrainingPhotograph]) -> np.ndarray:
    return _classifier(pages, (*OTHER_SCRIPTS, *TURNS), balanced=True)


def fit_model(pages: list[TrainingPhotograph], codebook: Codebook) -> StyleModel:
    """Damp the directions of the commonest variation, and most of all the variation within a hand.

    Only Latin script is damped. A script that was half learnt, from generated or modern hands, would pass for
    familiar while all its real hands still looked alike.
    """
    foreign = fit_foreign(pages)
    pages = in_latin_script(pages)
    sums = [(page.writer, page.strokes.lines.sum(0)) for page in pages]
    sums += [(page.writer, page.rescaled) for page in pages if page.rescaled is not None]
    damping = fit_damping(undamped(np.array([each for _, each in sums])), [writer for writer, _ in sums], AXES)
    return StyleModel(codebook, damping, _classifier(pages, PERSONAL_SETS), foreign)


def save(model: StyleModel, file: Path) -> None:
    np.savez(
        file,
        patch_mean=model.codebook.mean,
        projection=model.codebook.projection,
        centres=model.codebook.centres,
        **model.damping.to_arrays(),
        personal=model.personal,
        foreign=model.foreign,
    )


def main(folder: Path) -> None:
    files = sorted(folder.glob("[0-9]*.pickle"))
    codebook = fit_codebook(files)
    described = Parallel(n_jobs=-1)(delayed(_describe)(file, codebook) for file in files)
    pages = [page for both in described for page in both]
    (folder / STROKES_FILE).write_bytes(pickle.dumps(pages))
    save(fit_model(pages, codebook), Path(__file__).parents[1] / "style.npz")


if __name__ == "__main__":
    from . import style  # so that what is pickled is found again under this module's name

    style.main(Path(sys.argv[1]))
