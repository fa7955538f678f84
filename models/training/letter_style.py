"""Fit the damping of the letter style.

python -m models.training.letter_style FOLDER

FOLDER is what `pages`, `style` and `letters` wrote. It takes two minutes.
"""

import pickle
import sys
from pathlib import Path

import numpy as np

from scribe_cli.collections.signatures import ComparablePage
from scribe_cli.scoring.conditions import plain_conditions
from scribe_cli.scoring.damping import Damping
from scribe_cli.scoring.letter_style import undamped_letters
from scribe_cli.scoring.style import LineStyle

from .damping import fit_damping
from .letters import features_file
from .style import STROKES_FILE, TrainingPhotograph, in_latin_script

AXES = 300

Letters = dict[tuple[int, str], ComparablePage]
"""By the number of a page and its camera."""


def letters_of(pages: list[TrainingPhotograph], folder: Path) -> Letters:
    """They have no line style yet."""
    no_style = LineStyle(np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0), plain_conditions(0))
    return {
        (number, camera): ComparablePage.of(page_features, no_style)
        for number in sorted({page.number for page in pages})
        for camera, page_features in pickle.loads(features_file(folder, number).read_bytes()).items()
    }


def fit_letter_damping(pages: list[TrainingPhotograph], letters: Letters) -> Damping:
    """As with the line style, only Latin script is damped."""
    pages = in_latin_script(pages)
    forms = (letters[page.number, page.camera].sums().departure_sums for page in pages)
    vectors = np.array([undamped_letters(each.sums, each.counts) for each in forms])
    return fit_damping(vectors, [page.writer for page in pages], AXES)


def main(folder: Path) -> None:
    pages = pickle.loads((folder / STROKES_FILE).read_bytes())
    damping = fit_letter_damping(pages, letters_of(pages, folder))
    np.savez(Path(__file__).parents[1] / "letter-style.npz", **damping.to_arrays())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
