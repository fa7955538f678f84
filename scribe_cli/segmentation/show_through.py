"""Writing that shows through from the other side of the leaf, where the reader alone could not tell.

The reader sees only a few lines at a time. In a blank half of a page it has no true ink to compare with.
"""

import numpy as np

from .sheet import Sheet
from .spines import Spine

PALEST = 0.4  # of the page's ink. Red and faded inks are stronger than this.
_SURELY_WRITING = 0.9  # the reader's probability, from which pale writing is kept, since it may be another hand's
_DEPTHS = np.linspace(-0.4, 0.4, 5)  # letter heights from the spine, at which the ink is sampled
_SAMPLES = 8  # to a letter height along it


def ink_strength(spine: Spine, sheet: Sheet) -> float:
    """The darkness of the stretch's strokes, less the grain of the ground between them."""
    xs = np.arange(spine.left, spine.right, spine.letter_height / _SAMPLES)
    ys = np.interp(xs, *spine.points.T) + _DEPTHS[:, None] * spine.letter_height
    points = sheet.from_level(np.c_[np.broadcast_to(xs, ys.shape).ravel(), ys.ravel()])
    columns, rows = np.rint(points).clip(0, np.subtract(sheet.dark.shape[::-1], 1)).astype(int).T
    darkness = np.sort(sheet.dark[rows, columns])
    return float(darkness[int(0.95 * len(darkness))]) - float(darkness[len(darkness) // 4])


def without_show_through(spines: list[Spine], sheet: Sheet) -> tuple[list[Spine], list[Spine]]:
    """The stretches that are on this side of the leaf, and those that are far paler than its writing."""
    inks, lengths = np.array([(ink_strength(spine, sheet), spine.length) for spine in spines]).T
    pale = np.array([spine.writing < _SURELY_WRITING for spine in spines])
    pale &= inks < PALEST * np.quantile(inks, 0.75, weights=lengths, method="inverted_cdf")
    return [s for s, out in zip(spines, pale, strict=True) if not out], [
        s for s, out in zip(spines, pale, strict=True) if out
    ]
