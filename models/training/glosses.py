"""Fit the regression that tells glosses from other marks which a page's lines leave over.

python -m models.training.glosses DATA CORPUS

It takes three minutes on two cores.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from joblib import Parallel, delayed
from scipy.spatial import KDTree
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from scribe_cli.errors import InputError
from scribe_cli.formats.images import read_image
from scribe_cli.formats.layout import LayoutLine
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.page import ReadingOverrides
from scribe_cli.segmentation.glosses import LIKELY_GLOSS, gloss_candidates
from scribe_cli.segmentation.left_over import find_left_over_ink
from scribe_cli.segmentation.line_finding import find_lines
from scribe_cli.segmentation.orientation import find_orientation
from scribe_cli.segmentation.spines import Spine

from .corpus import Listed
from .page_reader.labels import evenly_spaced
from .page_reader.real_pages import pages_with_baselines

_NEAR = 0.5  # of the text's letter height, between a word's foot and a tagged baseline
_GLOSSED = 3  # tagged additions. Every page with so many is used.
_UNGLOSSED_SAMPLING = 25  # of the other pages, one in so many is used


def _lies_on(word: Spine, lines: list[LayoutLine], reach: float) -> bool:
    """Whether the foot of a word runs within `reach` pixels of the baselines of some lines."""
    if not lines:
        return False
    tree = KDTree(np.vstack([evenly_spaced(line.baseline, reach / 2)[0] for line in lines]))
    distances, _ = tree.query(word.points + np.array([0, word.letter_height / 2]))
    return bool(np.median(distances) < reach)


def _words(page: Listed) -> list[tuple[dict[str, float], bool]]:
    """The traits of each candidate, and whether it is a tagged addition. Parts of the main text are left out."""
    cv2.setNumThreads(1)
    grey = read_image(Path(page.path))
    try:
        page_lines = find_lines(grey, find_orientation(grey, ReadingOverrides(turn=0)), ReadingOverrides(), None)
    except InputError:
        return []
    layout = read_layout(Path(page.path).with_suffix(".xml")).fitted(*grey.shape[::-1])
    tagged = [line for line in layout.lines if line.baseline is not None]
    text = [line for line in tagged if line.zone == "main"]
    added = [line for line in tagged if line.zone != "main"]
    main = page_lines.in_zone("main")
    reach = _NEAR * page_lines.sheet.letter_height
    traced = page_lines.in_zone("margin")
    left_over = find_left_over_ink(main + traced + page_lines.cut_off + page_lines.show_through, page_lines.sheet)
    return [
        (traits, _lies_on(spine, added, reach))
        for _, spine, traits in gloss_candidates(left_over, main, page_lines.sheet, page_lines.maps)
        if not _lies_on(spine, text, reach)
    ]


def _is_glossed(page: Listed) -> bool:
    return sum(line.zone != "main" for line in read_layout(Path(page.path).with_suffix(".xml")).lines) >= _GLOSSED


def main(data: Path, corpus: Path) -> None:
    """Write the weights to `models/glosses.json`, and print how the regression does on hands that it has not seen."""
    everything = [page for page in pages_with_baselines(data, corpus) if page.set != "registers"]
    pages = [page for number, page in enumerate(everything) if number % _UNGLOSSED_SAMPLING == 0 or _is_glossed(page)]
    words_by_page = Parallel(n_jobs=-1)(delayed(_words)(page) for page in pages)
    words = [word for on_page in words_by_page for word in on_page]
    trait_names = list(words[0][0])
    traits = np.array([list(word_traits.values()) for word_traits, _ in words])
    is_gloss = np.array([is_tagged for _, is_tagged in words])
    model = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
    weights = dict(zip(trait_names, model.fit(traits, is_gloss).coef_[0].round(3).tolist(), strict=True))
    Path(__file__).parents[1].joinpath("glosses.json").write_text(json.dumps(weights, indent=2) + "\n")
    hands = np.repeat([page.hand for page in pages], list(map(len, words_by_page)))
    held_out = cross_val_predict(model, traits, is_gloss, groups=hands, cv=GroupKFold(), method="predict_proba")[:, 1]
    kept = held_out > LIKELY_GLOSS
    print(f"{len(pages)} pages, {len(words)} marks, {is_gloss.sum()} of them tagged additions.")
    print(f"With their hands held out, {kept.sum()} are kept, and {is_gloss[kept].sum()} of those are tagged.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
