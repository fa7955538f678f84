"""Make the shape clusters and the generated rivals: python -m models.training.background DATA"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import new_hand
from scribe_cli.choices import ReadingOptions
from scribe_cli.formats.sources import Source
from scribe_cli.letters.recognition import learn_kinds
from scribe_cli.numerics import class_means
from scribe_cli.page import Page, ReadingOverrides, Script
from scribe_cli.profiles.background import GREY_STEP
from scribe_cli.reading.pages import read_page
from scribe_cli.scoring.features import Described, describe, widen
from scribe_cli.scoring.typicality import whitening
from scribe_cli.segmentation.segment import segment

from .corpus import rows

Pages = list[tuple[str, Described]]
EXCERPT = 110  # characters of each generated page that ship


def real(data: Path, name: str) -> Pages:
    listed = rows(data, name, seen=True)
    return [
        (r["scribe"], describe(read_page(Source(r["path"], Path(r["path"])), ReadingOptions(sidecars=False))))
        for r in listed
    ]


def generated() -> Pages:
    rng, pages = np.random.default_rng(5), []
    for number in range(24):
        hand = new_hand(rng, HEBREW, True)
        hand = replace(hand, letter_gap=max(hand.letter_gap, 0.03))
        for page in range(2):
            column = write_column([hand.varied(rng, 0.01)] * 14, seed=1000 + 2 * number + page)
            found = segment(cv2.cvtColor(column.image, cv2.COLOR_RGB2GRAY), ReadingOverrides("rtl"))
            pages.append(
                (
                    f"generated-{number + 1}",
                    describe(Page("", 1, (0, 0), "", Script("rtl"), found.letter_height, found.lines)),
                )
            )
    return pages


def excerpts(pages: Pages) -> dict[str, np.ndarray]:
    table, pixels = [], []
    for number, (_, described) in enumerate(pages):
        walk = list(described.page.walk())
        for line, word, c in walk[max(0, (len(walk) - EXCERPT) // 2) :][:EXCERPT]:
            table.append((number, line.number, word.number, *c.origin, *c.ink.shape))
            pixels.append(np.rint(c.ink.ravel() / GREY_STEP).astype(np.uint8))
    arrays = {
        "table": np.array(table, np.int16),
        "pixels": np.concatenate(pixels),
        "hands": np.array([h for h, _ in pages]),
    }
    return {f"square_{name}": array for name, array in arrays.items()}


def codebook(scripts: dict[str, Pages]) -> dict[str, np.ndarray]:
    """Clusters of each script's shapes, found after each page's own mean is taken away."""
    features, kinds, residuals, count = [], [], [], 0
    for pages in scripts.values():
        each = [widen(d.standard[:: 1 + len(d.standard) // 400]) for _, d in pages]
        level = np.concatenate([rows_ - rows_.mean(0) for rows_ in each])
        recogniser = learn_kinds(level, np.full(len(level), None), seed=0, most=28)
        kind = recogniser.kinds(level)
        residuals.append(level - class_means(level, kind, len(recogniser.names))[kind])
        features.append(np.concatenate(each))
        kinds.append(kind + count)
        count += len(recogniser.names)
    means = class_means(np.concatenate(features), np.concatenate(kinds), count)
    whiten = whitening(np.concatenate(residuals), 96)
    centres = means @ whiten
    return {
        "weights": whiten @ centres.T,
        "bias": -0.5 * np.square(centres).sum(1),
        "whiten": whiten,
        "centres": centres,
    }


if __name__ == "__main__":
    data, folder = Path(sys.argv[1]), Path(__file__).parents[1]
    scripts = {"minuscule": real(data, "medieval"), "joined": real(data, "ahawp-paragraphs"), "square": generated()}
    book = codebook(scripts)
    arrays = {f"codebook_{name}": array.astype(np.float32) for name, array in book.items()}
    arrays |= excerpts(scripts["square"])
    np.savez_compressed(folder / "background.npz", **arrays)
