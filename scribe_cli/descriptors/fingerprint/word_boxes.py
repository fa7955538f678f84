"""A page's fingerprint: the boxes of its words, upright and level, in a form that is small enough to store.

Fingerprints are kept in profiles, so a change to their form needs them all to be made again.
"""

import numpy as np

from ...page import Box, Page, union

# The rows of a 4 x N array of boxes.
CENTRE = slice(0, 2)
SIZE = slice(2, 4)

# The columns of a fingerprint: the four numbers of a box, and then the index of its line.
_BOX = slice(0, 4)
LINE = 4
COLUMN_COUNT = 5

# The rows of a fingerprint.
FRAME = slice(0, 1)
WORDS = slice(1, None)

FEWEST_WORDS = 12
"""How many words must coincide. With fewer, a line of a printed form or a repeated phrase passes for a copy."""

_MOST_WORDS = 1199  # of ten bytes each, which with the frame makes 12 kB
_STEPS = 32  # stored steps to a letter height: finer than a pixel of most images, with room for 1,024 heights each way


def fingerprint(page: Page) -> np.ndarray:
    """The boxes of a page's words as N x 5 int16, or no rows if it has too little writing to tell.

    A row has the x and y of a centre, a width and a height, in 32nds of a letter height, and the index of a line. The
    first row is the frame in which writing was looked for, and its centre is 0, 0. The words follow line by line and
    from left to right, whichever way the script is read.
    """
    lines = np.repeat(np.arange(len(page.lines)), [len(line.words) for line in page.lines])
    if len(lines) < FEWEST_WORDS:
        return np.zeros((0, COLUMN_COUNT), np.int16)
    corners = np.array([_frame(page), *(word.box for line in page.lines for word in line.words)]) / page.letter_height
    quarter_turns = page.turned // 90
    if page.script.vertical:
        quarter_turns += 1
    boxes = _upright(corners, quarter_turns)
    frame = boxes[:, FRAME]
    words = _levelled(boxes[:, WORDS], lines)
    x, _ = words[CENTRE]
    word_rows = np.vstack([words * _STEPS, lines]).T[np.lexsort((x, lines))]
    rows = np.vstack([np.append(frame * _STEPS, 0), _thinned_out(word_rows)])
    int16 = np.iinfo(np.int16)
    return np.rint(rows).clip(int16.min, int16.max).astype(np.int16)


def boxes_of(rows: np.ndarray) -> np.ndarray:
    """Rows of a fingerprint as 4 x N boxes, in letter heights."""
    return np.ascontiguousarray(rows[:, _BOX].T) / _STEPS


def _frame(page: Page) -> Box:
    """Where writing was looked for: the whole image, or just round the writing if regions of it were chosen."""
    if any(cutting.region is not None for cutting in page.cuttings):
        return union(line.box for line in page.lines if line.words)
    return (0, 0, *page.size)


def _upright(corners: np.ndarray, quarter_turns: int) -> np.ndarray:
    """4 x N boxes from rows of x1, y1, x2, y2, measured from the centre of the first and turned clockwise about it."""
    top_lefts, bottom_rights = corners[:, :2], corners[:, 2:]
    centres = (top_lefts + bottom_rights) / 2
    x, y = (centres - centres[0]).T
    width, height = (bottom_rights - top_lefts).T
    for _ in range(quarter_turns):
        x, y = -y, x
        width, height = height, width
    return np.array([x, y, width, height])


def _levelled(boxes: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """4 x N boxes with their centres rotated by the one slope that fits all their `lines` best."""
    words_in_line = np.bincount(lines)[lines]
    # Each centre is measured from the mean of its line, so that one regression serves all the lines.
    x, y = (values - np.bincount(lines, weights=values)[lines] / words_in_line for values in boxes[CENTRE])
    angle = np.arctan2(x @ y, x @ x)
    rotation = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return np.vstack([rotation @ boxes[CENTRE], boxes[SIZE]])


def _thinned_out(rows: np.ndarray) -> np.ndarray:
    """At most `_MOST_WORDS` rows. Whole lines are left out, evenly down the page, so that neighbours stay together."""
    # Multiples of the golden ratio put the lines in an order whose every beginning is evenly spread.
    priority = rows[:, LINE] * (1 + np.sqrt(5)) / 2 % 1
    return rows[np.sort(np.argsort(priority, kind="stable")[:_MOST_WORDS])]
