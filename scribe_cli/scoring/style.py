"""The line style of a page, and the conditions under which it was seen. `models/style.md` is the model's card."""

from dataclasses import dataclass
from functools import cache

import numpy as np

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
from ..descriptors.quality import ORDINARY, Quality, quality_of
from ..page import Page
from ..shipped import shipped
from .damping import Damping, unit_length

_DENSEST = 3  # one edge pixel in so many is described
_FULL_DENSITY_UP_TO = 600  # letters; more are sampled thinly, since one page then holds more than enough
_MIRRORED_SHARE = 3  # one patch in so many is also looked at in a mirror
_LINES_FOR_WAY_UP = 4
_QUALITY_PIXELS = 3000  # of line, on which the photograph is judged
_PRIOR_PATCHES = 3  # a centre that took few patches is drawn towards no difference, as if by this many more
_HALF_RELIABLE = 200  # letters, at which chance is about half of a page's style
_MOST_CORRECTION = 4  # for that; the halves of a word or two agree or differ by luck
_POWER = 0.7  # below 1, so that no one centre outweighs the rest
# A classifier knows only the scripts that it was shown, and novelty takes an odd Latin hand for a foreign one. Their
# mean does better on a new script than either. The weight gives both the same spread over held-out Latin pages.
_USUAL_NOVELTY, _NOVELTY_WEIGHT = 0.11, 7

CONDITIONS = np.dtype(
    [
        ("writing", float),  # in letters' worth: see `amount_of_writing`
        ("pages", float),  # how many pages that writing is on
        ("letter_height", float),  # in pixels of the image
        *((name, float) for name in Quality._fields),
        ("joined", float),  # 1 if it was cut into joined pieces, 0 if into letters
        ("personal", float),  # the probability that it is a personal hand in Latin script, not a schooled one
        ("foreign", float),  # from 0 for Latin script, as in the training pages, to 1 for any other
        ("novelty", float),  # how much of its style lies outside the common ways in which hands differ
    ]
)
"""What bears on the weight of some writing's evidence, apart from whose it is."""


def plain_conditions(writing: np.ndarray | float) -> np.ndarray:
    """For writing of which only the amount is known: a sound photograph of a schooled hand."""
    conditions = np.zeros(np.shape(writing), CONDITIONS)
    for name, value in {"writing": writing, "pages": 1, "letter_height": 30, **ORDINARY._asdict()}.items():
        conditions[name] = value
    return conditions


def pooled_conditions(pages: np.ndarray) -> np.ndarray:
    """The conditions of several pages taken together: their amounts add up, and of the rest the median stands."""
    pooled = np.zeros((), CONDITIONS)
    for name in CONDITIONS.names or ():
        pooled[name] = pages[name].sum() if name in ("writing", "pages") else np.median(pages[name])
    return pooled


def undamped(sums: np.ndarray) -> np.ndarray:
    """Sums of ... x centres x (values + 1) as vectors of length 1: each centre's mean difference, power-normalised."""
    sums = sums.astype(np.float32, copy=False)
    means = (sums[..., :-1] / (sums[..., -1:] + _PRIOR_PATCHES)).reshape(*sums.shape[:-2], -1)
    return unit_length(np.copysign(np.abs(means) ** np.float32(_POWER), means))


@dataclass(frozen=True, eq=False)
class StyleModel:
    """`personal` has the weights, and last the intercept, of a logistic regression that tells personal hands from
    schooled ones. `foreign` is another, which tells other scripts from Latin.
    """

    codebook: Codebook
    damping: Damping
    personal: np.ndarray
    foreign: np.ndarray

    def damped(self, sums: np.ndarray) -> np.ndarray:
        return self.damping.applied(undamped(sums))

    def vectors(self, sums: np.ndarray) -> np.ndarray:
        """Of length 1, so that the product of two is their cosine: the similarity of their styles."""
        return unit_length(self.damped(sums))


@cache
def style_model() -> StyleModel:
    with np.load(shipped("models/style.npz")) as stored:
        codebook = Codebook(stored["patch_mean"], stored["projection"], stored["centres"])
        return StyleModel(codebook, Damping.from_stored(stored), stored["personal"], stored["foreign"])


@dataclass(frozen=True, eq=False)
class Strokes:
    """A page's sums under a codebook: of each of its `lines`, of one `half` of its patches, and `mirrored`.

    `writing` is each line's amount.
    """

    lines: np.ndarray
    half: np.ndarray
    mirrored: np.ndarray
    writing: np.ndarray
    quality: Quality


def strokes_of(images: list[np.ndarray], writing: np.ndarray, codebook: Codebook) -> Strokes:
    """`images` are the lines of a page, with the amount of `writing` in each."""
    every = round(_DENSEST * max(1, writing.sum() / _FULL_DENSITY_UP_TO) ** 0.6)
    lines, halves, some = [], [], []
    for image in images:
        planes, strength = orientation_planes(image)
        descriptors = descriptors_at(planes, *edge_points(strength, every))
        left, right = (codebook.sums(part) for part in np.array_split(descriptors, 2))
        lines.append(left + right)
        halves.append(right if len(lines) % 2 else left)
        some.append(descriptors[::_MIRRORED_SHARE])
    spread_out = images[:: 1 + sum(image.shape[1] for image in images) // _QUALITY_PIXELS]
    mirrored = codebook.reordered(MIRRORED).sums(np.concatenate(some))
    return Strokes(np.array(lines), np.sum(halves, 0), mirrored, writing, quality_of(np.hstack(spread_out)))


def conditions_of(strokes: Strokes, letter_height: float, joined: bool, model: StyleModel) -> np.ndarray:
    whole = strokes.lines.sum(0)
    # What two halves of the page agree on is style, and the rest is chance.
    one_half, other_half = model.damped(np.array([strokes.half, whole - strokes.half]))
    novelty = one_half @ other_half * min(1 + _HALF_RELIABLE / strokes.writing.sum(), _MOST_CORRECTION)
    vector = undamped(whole)
    personal_log_odds, by_classifier = (vector @ each[:-1] + each[-1] for each in (model.personal, model.foreign))
    by_novelty = _NOVELTY_WEIGHT * np.log(max(novelty, _USUAL_NOVELTY / 2) / _USUAL_NOVELTY)
    personal, foreign = 1 / (1 + np.exp(-np.array([personal_log_odds, (by_classifier + by_novelty) / 2])))
    # A crop folder holds the letter height to two decimals, and must give the same result as its image.
    found = (strokes.writing.sum(), 1, round(letter_height, 2), *strokes.quality, joined, personal, foreign, novelty)
    return np.array(tuple(round(float(value), 4) for value in found), CONDITIONS)


@dataclass(frozen=True, eq=False)
class LineStyle:
    """Under the shipped model: the sums of each of a page's `lines`, and of the page `mirrored`."""

    lines: np.ndarray
    mirrored: np.ndarray
    writing: np.ndarray
    conditions: np.ndarray

    @property
    def whole(self) -> np.ndarray:
        return self.lines.sum(0, dtype=np.float32)


def page_strokes(page: Page, codebook: Codebook) -> Strokes:
    writing = np.array([amount_of_writing(line, page.script.joined) for line in page.lines])
    return strokes_of([line_image(line, page.script.joined) for line in page.lines], writing, codebook)


def each_way(page: Page) -> np.ndarray:
    """The sums of a few of the page's longest lines as they stand, upside down, and mirrored."""
    codebook, descriptors = style_model().codebook, []
    for line in sorted(page.lines, key=lambda line: -len(line.characters))[:_LINES_FOR_WAY_UP]:
        planes, strength = orientation_planes(line_image(line, page.script.joined))
        descriptors.append(descriptors_at(planes, *edge_points(strength, 2 * _DENSEST)))
    codebooks = codebook, codebook.reordered(UPTURNED), codebook.reordered(MIRRORED)
    return np.array([each.sums(np.concatenate(descriptors)) for each in codebooks])


def line_style(page: Page) -> LineStyle:
    strokes = page_strokes(page, style_model().codebook)
    conditions = conditions_of(strokes, page.letter_height, page.script.joined, style_model())
    return LineStyle(strokes.lines, strokes.mirrored, strokes.writing, conditions)
