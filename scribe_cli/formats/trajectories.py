"""Pen trajectories in the form of the MOLHW data set: `[[x,y],[x,y],[-1,-1],...]`, one sample a line."""

import json
import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from ..errors import InputError
from ..limits import TRAJECTORY_BYTES
from .files import read_text

SUFFIXES = (".txt", ".json", ".traj")
_SAMPLE = re.compile(r"\[\s*\[[-\d\s.,\[\]]*?\]\s*\]")
# A point with this for both x and y marks where the pen was lifted.
_PEN_LIFTED = -1
# The shorter side of a word is drawn this many pixels long.
_BREADTH = 96
# The longer side is at most this many times that, so that a straight stroke does not make an endless image.
_LONGEST_ASPECT = 30
# A single dot has no extent, and is given this one, in the file's units, so that the scale is finite.
_LEAST_EXTENT = 1e-6
# The width of the strokes, in pixels.
_PEN_WIDTH = 4
# The blank border on each side, in pixels.
_MARGIN = _BREADTH // 4
# The word is drawn this many times too large and then reduced, which smooths the edges of its strokes.
_OVERSAMPLE = 3


def samples(file: Path) -> list[str]:
    """The text of each sample in a file. Each is one word, and counts as a page."""
    return _samples(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=1)  # A file holds thousands of pages, which are read in turn.
def _samples(file: Path, _modified: int) -> list[str]:
    texts = _SAMPLE.findall(read_text(file, TRAJECTORY_BYTES))
    if not texts:
        raise InputError(f"{file} holds no pen trajectory. If it is a transcription, give its image instead.")
    return texts


def render(sample: str) -> Image.Image:
    """A sample as a grey image, drawn with one pen and at one size, whatever the size of the screen that took it."""
    from PIL import ImageDraw

    points = np.array(json.loads(sample), dtype=float)[:, :2]
    lifted = (points == _PEN_LIFTED).all(axis=1)
    if lifted.all():
        return Image.new("L", (_BREADTH, _BREADTH), 255)
    top_left = points[~lifted].min(0)
    extent = np.ptp(points[~lifted], axis=0)
    scale = _OVERSAMPLE * _BREADTH / max(extent.min(), extent.max() / _LONGEST_ASPECT, _LEAST_EXTENT)
    margin = _OVERSAMPLE * _MARGIN
    pen_width = _OVERSAMPLE * _PEN_WIDTH

    width, height = (extent * scale).astype(int) + 2 * margin
    image = Image.new("L", (width, height), 255)
    pen = ImageDraw.Draw(image)
    for indices in np.split(np.arange(len(points)), np.flatnonzero(lifted)):
        stroke = points[indices[~lifted[indices]]]
        path = [(x, y) for x, y in (stroke - top_left) * scale + margin]
        if len(path) > 1:
            pen.line(path, fill=0, width=pen_width, joint="curve")
        # Pillow ends a line square, so each end gets a round cap.
        for end in path[:1] + path[-1:]:
            pen.circle(end, radius=pen_width / 2, fill=0)
    return image.reduce(_OVERSAMPLE)
