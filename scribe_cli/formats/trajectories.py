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
_POINTS = re.compile(r"\[\s*\[[-\d\s.,\[\]]*?\]\s*\]")
_BREADTH = 96  # pixels across the word
_PEN = 4
_OVERSAMPLE = 3


def samples(file: Path) -> list[str]:
    return _samples(file, file.stat().st_mtime_ns)


@lru_cache(maxsize=1)  # a file holds thousands of pages, each read in turn
def _samples(file: Path, _modified: int) -> list[str]:
    found = _POINTS.findall(read_text(file, TRAJECTORY_BYTES))
    if not found:
        raise InputError(f"{file} holds no pen trajectory. If it is a transcription, give its image instead.")
    return found


def render(sample: str) -> Image.Image:
    """Draw the strokes with one pen, at one breadth whatever the size of the screen that took them."""
    from PIL import ImageDraw

    points = np.array(json.loads(sample), dtype=float)[:, :2]
    lifted = (points == -1).all(axis=1)
    if lifted.all():
        return Image.new("L", (_BREADTH, _BREADTH), 255)
    low, extent = points[~lifted].min(0), np.ptp(points[~lifted], axis=0)
    scale = _OVERSAMPLE * _BREADTH / max(extent.min(), extent.max() / 30, 1e-6)
    margin = _OVERSAMPLE * _BREADTH // 4
    width, height = (extent * scale).astype(int) + 2 * margin
    image = Image.new("L", (width, height), 255)
    pen, radius = ImageDraw.Draw(image), _PEN * _OVERSAMPLE / 2
    for stroke in np.split(np.arange(len(points)), np.flatnonzero(lifted)):
        path = [(x, y) for x, y in (points[stroke[~lifted[stroke]]] - low) * scale + margin]
        if len(path) > 1:
            pen.line(path, 0, _PEN * _OVERSAMPLE, joint="curve")
        for end in path[:1] + path[-1:]:
            pen.circle(end, radius, 0)
    return image.reduce(_OVERSAMPLE)
