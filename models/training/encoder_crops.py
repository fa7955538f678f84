"""Gather the real characters that the encoder learns from: python -m models.training.encoder_crops DATA OUT.npz"""

import sys
from pathlib import Path

import numpy as np

from scribe_cli.descriptors.canvas import canvases
from scribe_cli.errors import InputError
from scribe_cli.formats.images import read_image
from scribe_cli.segmentation.segment import segment

from .corpus import SETS, rows

LEVELS = 20  # the grey levels from the ground to full ink in which a canvas is stored
_MOST_A_PAGE = 1500  # characters, drawn at random

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    crops, hands, pages = [], [], []
    for name in SETS:
        for row in rows(Path(sys.argv[1]), name, seen=True):
            try:
                lines = segment(read_image(Path(row["path"]))).lines
            except InputError:
                continue
            page_crops = rng.permutation(canvases([c.ink for line in lines for c in line.characters]))[:_MOST_A_PAGE]
            crops.append(np.rint(page_crops * LEVELS).astype(np.uint8))
            hands += [row["scribe"]] * len(page_crops)
            pages += [row.get("group", row["path"])] * len(page_crops)
    page = np.unique(pages, return_inverse=True)[1]
    np.savez_compressed(sys.argv[2], crops=np.concatenate(crops), hand=hands, page=page)
