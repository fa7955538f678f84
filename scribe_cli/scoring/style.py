"""The line style of a page. `models/style.md` is the model's card.

`descriptors.line_style` gives *stroke sums* for each line: centres x (values + 1), with each centre's summed
differences and, last, its number of patches. They add up over lines and pages. A `StyleModel` turns any such sum
into a vector, and the cosine of two vectors is the likeness of their styles.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import at_most
from ..descriptors.line_style import (
    MIRRORED,
    UPTURNED,
    Codebook,
    amount_of_writing,
    descriptors_at,
    edge_points,
    line_image,
    orientation_planes,
)
from ..descriptors.quality import Quality, quality_of
from ..numerics import logistic, unit_length
from ..page import Page
from ..shipped import shipped
from .conditions import conditions_from
from .damping import Damping

_DENSEST_STEP = 3
"""At most one edge pixel in so many is described. Neighbouring patches overlap, and add little."""
_FULL_DENSITY_UP_TO = 600
"""Letters. A fuller page is sampled more thinly, since it holds more than enough."""
_THINNING_POWER = 0.6
"""It is below 1, so that a fuller page still gives more patches in all."""
_MIRRORED_STEP = 3
"""One patch in so many is also looked at in a mirror."""
_MARGIN = 4
"""Blank pixels round an image, so that its outermost strokes have edges."""
_LINES_FOR_WAY_UP = 4
_WIDTH_FOR_QUALITY = 3000
"""Pixels of line, on which the photograph is judged."""

_PRIOR_PATCHES = 3
"""A centre that took few patches is drawn towards no difference, as if by so many more."""
_POWER = 0.7
"""Mean differences are raised to this, so that no one centre outweighs the rest."""

_HALF_RELIABLE = 200
"""The number of letters at which chance is about half of a page's style."""
_MOST_CORRECTION = 4
"""The most by which novelty is raised for that. The halves of a word or two agree or differ by luck."""
_USUAL_NOVELTY = 0.11
_NOVELTY_WEIGHT = 7
"""Turns the log of novelty into log odds with the same spread, over held-out Latin pages, as the classifier's."""


def undamped(stroke_sums: np.ndarray) -> np.ndarray:
    """Vectors of length 1, for ... x centres x (values + 1): each centre's mean difference, power-normalised."""
    stroke_sums = stroke_sums.astype(np.float32, copy=False)
    differences, patch_counts = stroke_sums[..., :-1], stroke_sums[..., -1:]
    means = (differences / (patch_counts + _PRIOR_PATCHES)).reshape(*stroke_sums.shape[:-2], -1)
    return unit_length(np.copysign(np.abs(means) ** np.float32(_POWER), means))


def _log_odds(regression: np.ndarray, vector: np.ndarray) -> np.ndarray:
    weights, intercept = regression[:-1], regression[-1]
    return vector @ weights + intercept


@dataclass(frozen=True, eq=False)
class StyleModel:
    """What is fitted of the line style.

    `personal` has the weights, and last the intercept, of a logistic regression that tells personal hands from
    schooled ones by their undamped vectors. `foreign` is another, which tells other scripts from Latin.
    """

    codebook: Codebook
    damping: Damping
    personal: np.ndarray
    foreign: np.ndarray

    def damped(self, stroke_sums: np.ndarray) -> np.ndarray:
        return self.damping.applied(undamped(stroke_sums))

    def vectors(self, stroke_sums: np.ndarray) -> np.ndarray:
        """The styles of stroke sums, each of length 1, so that the product of two is their cosine."""
        return unit_length(self.damped(stroke_sums))


@cache
def style_model() -> StyleModel:
    """The one that ships."""
    with np.load(shipped("models/style.npz")) as stored:
        codebook = Codebook(stored["patch_mean"], stored["projection"], stored["centres"])
        return StyleModel(codebook, Damping.from_arrays(stored), stored["personal"], stored["foreign"])


@dataclass(frozen=True, eq=False)
class PageStrokes:
    """The stroke sums of each of a page's `lines`, of one `half` of its patches, and of the page `mirrored`.

    `writing` is the amount in each line, and `quality` is that of the photograph.
    """

    lines: np.ndarray
    half: np.ndarray
    mirrored: np.ndarray
    writing: np.ndarray
    quality: Quality


def _patches(image: np.ndarray, step: int) -> np.ndarray:
    """Patches x values: the descriptor at one in every `step` edge pixels of a line's image, from left to right."""
    planes, strength = orientation_planes(image)
    return descriptors_at(planes, *edge_points(strength, step))


def stroke_sums_of(ink: np.ndarray) -> np.ndarray:
    """The stroke sums of any image of ink, from a patch at every pixel of its edges."""
    to_even_sides = [(_MARGIN, _MARGIN + side % 2) for side in ink.shape]
    return style_model().codebook.sums(_patches(np.pad(ink, to_even_sides), step=1))


def strokes_of(line_images: list[np.ndarray], writing: np.ndarray, codebook: Codebook) -> PageStrokes:
    """The sums of a page, from the image of each line and the amount of `writing` in it."""
    step = round(_DENSEST_STEP * max(1, writing.sum() / _FULL_DENSITY_UP_TO) ** _THINNING_POWER)
    lines, halves, for_mirror = [], [], []
    for number, image in enumerate(line_images):
        patches = _patches(image, step)
        left, right = (codebook.sums(side) for side in np.array_split(patches, 2))
        lines.append(left + right)
        # The half is laid out like a chessboard, so that it is spread over the page as evenly as the other.
        halves.append(left if number % 2 else right)
        for_mirror.append(patches[::_MIRRORED_STEP])
    width = sum(image.shape[1] for image in line_images)
    return PageStrokes(
        lines=np.array(lines),
        half=np.sum(halves, 0),
        mirrored=codebook.reordered(MIRRORED).sums(np.concatenate(for_mirror)),
        writing=writing,
        quality=quality_of(np.hstack(line_images[at_most(_WIDTH_FOR_QUALITY, width)])),
    )


def page_strokes(page: Page, codebook: Codebook) -> PageStrokes:
    writing = np.array([amount_of_writing(line, page.script) for line in page.lines])
    return strokes_of([line_image(line, page.script) for line in page.lines], writing, codebook)


def _novelty(strokes: PageStrokes, model: StyleModel) -> float:
    """The squared length of the page's style that damping leaves. What its two halves do not share is chance."""
    one_half, other_half = model.damped(np.array([strokes.half, strokes.lines.sum(0) - strokes.half]))
    return one_half @ other_half * min(1 + _HALF_RELIABLE / strokes.writing.sum(), _MOST_CORRECTION)


def conditions_of(strokes: PageStrokes, letter_height: float, joined: bool, model: StyleModel) -> np.ndarray:
    """The CONDITIONS of one page."""
    vector = undamped(strokes.lines.sum(0))
    novelty = _novelty(strokes, model)
    # A classifier knows only the scripts that it was shown, and novelty takes an odd Latin hand for a foreign one.
    # Their mean does better on a new script than either.
    foreign_by_novelty = _NOVELTY_WEIGHT * np.log(max(novelty, _USUAL_NOVELTY / 2) / _USUAL_NOVELTY)
    measured = {
        "writing": strokes.writing.sum(),
        "pages": 1,
        # A crop folder holds the letter height to two decimals, and must give the same result as its image.
        "letter_height": round(letter_height, 2),
        **strokes.quality._asdict(),
        "joined": joined,
        "personal": logistic(_log_odds(model.personal, vector)),
        "foreign": logistic((_log_odds(model.foreign, vector) + foreign_by_novelty) / 2),
        "novelty": novelty,
    }
    # A table of scores holds four decimals, and must give the same verdict too.
    return conditions_from(**{name: round(float(value), 4) for name, value in measured.items()})


@dataclass(frozen=True, eq=False)
class LineStyle:
    """Under the shipped model: the stroke sums of each of a page's `lines`, of the `whole`, and of it `mirrored`.

    `writing` is the amount in each line, and `conditions` are the page's CONDITIONS.
    """

    lines: np.ndarray
    whole: np.ndarray
    mirrored: np.ndarray
    writing: np.ndarray
    conditions: np.ndarray

    @staticmethod
    def of(strokes: PageStrokes, conditions: np.ndarray) -> "LineStyle":
        whole = strokes.lines.sum(0, dtype=np.float32)
        return LineStyle(strokes.lines, whole, strokes.mirrored, strokes.writing, conditions)


def line_style(page: Page) -> LineStyle:
    strokes = page_strokes(page, style_model().codebook)
    conditions = conditions_of(strokes, page.letter_height, page.script.joined, style_model())
    return LineStyle.of(strokes, conditions)


class StyleEachWay(NamedTuple):
    """The style vector of some lines as they were read, and as they would be if the page lay otherwise."""

    as_read: np.ndarray
    upside_down: np.ndarray
    mirrored: np.ndarray


def style_each_way(page: Page) -> StyleEachWay:
    """From a few of the page's longest lines, at half the usual density, which is enough to tell the ways apart."""
    longest = sorted(page.lines, key=lambda line: -len(line.characters))[:_LINES_FOR_WAY_UP]
    patches = np.concatenate([_patches(line_image(line, page.script), 2 * _DENSEST_STEP) for line in longest])
    codebook = style_model().codebook
    codebooks = codebook, codebook.reordered(UPTURNED), codebook.reordered(MIRRORED)
    return StyleEachWay(*style_model().vectors(np.array([one.sums(patches) for one in codebooks])))
