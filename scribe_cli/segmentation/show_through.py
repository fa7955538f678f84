"""Tell writing that shows through from the other side of the leaf, where the reader alone could not.

The reader sees only a few lines at a time. In a blank half of a page it has no true ink to compare with.
"""

from itertools import compress

import numpy as np

from .sheet import InkSheet
from .spines import Spine

PALEST_INK = 0.4
"""As a share of the strength of the page's ink. Red and faded inks are stronger than this."""

_PAGE_INK_QUANTILE = 0.75  # of the stretches, by length. It is above the median since much may be show-through.
_SURELY_WRITING = 0.9  # the reader's probability, from which pale writing is kept, since it may be another hand's
_SAMPLE_DEPTHS = np.linspace(-0.4, 0.4, 5)  # letter heights from the spine, all within the band of the letters
_SAMPLES_PER_LETTER = 8  # along the spine, so that most strokes are met
_STROKE_QUANTILE = 0.95  # of those samples' darkness: the middle of a stroke
_GRAIN_QUANTILE = 0.25  # likewise: the ground between the strokes


def ink_strength(spine: Spine, sheet: InkSheet) -> float:
    """The darkness of the strokes along a spine, less that of the grain between them."""
    xs = np.arange(spine.left, spine.right, spine.letter_height / _SAMPLES_PER_LETTER)
    ys = spine.ys_at(xs) + _SAMPLE_DEPTHS[:, None] * spine.letter_height
    points = sheet.from_level(np.c_[np.broadcast_to(xs, ys.shape).ravel(), ys.ravel()])
    last_pixel = np.subtract(sheet.darkness.shape[::-1], 1)
    columns, rows = np.rint(points).clip(0, last_pixel).astype(int).T
    samples = np.sort(sheet.darkness[rows, columns])
    strokes = samples[int(_STROKE_QUANTILE * len(samples))]
    grain = samples[int(_GRAIN_QUANTILE * len(samples))]
    return float(strokes) - float(grain)


def separate_show_through(stretches: list[Spine], sheet: InkSheet) -> tuple[list[Spine], list[Spine]]:
    """The stretches that are on this side of the leaf, and those that are far paler than its writing."""
    strengths = np.array([ink_strength(stretch, sheet) for stretch in stretches])
    lengths = np.array([stretch.length for stretch in stretches])
    page_strength = np.quantile(strengths, _PAGE_INK_QUANTILE, weights=lengths, method="inverted_cdf")
    is_doubtful = np.array([stretch.writing < _SURELY_WRITING for stretch in stretches])
    shows_through = is_doubtful & (strengths < PALEST_INK * page_strength)
    return list(compress(stretches, ~shows_through)), list(compress(stretches, shows_through))
