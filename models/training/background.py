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
from scribe_cli.letters.recognition import fit_shape_recogniser
from scribe_cli.numerics import class_means
from scribe_cli.page import Page, ReadingOverrides, Script
from scribe_cli.profiles.background import GREY_STEP
from scribe_cli.reading.pages import read_page
from scribe_cli.scoring.features import PageFeatures, as_float32, extract_features
from scribe_cli.scoring.typicality import fit_whitening
from scribe_cli.segmentation.segment import segment

from .corpus import rows

Pages = list[tuple[str, PageFeatures]]
EXCERPT = 110  # characters of each generated page that ship


def real(data: Path, name: str) -> Pages:
    listed = rows(data, name, seen=True)
    return [
        (r["scribe"], extract_features(read_page(Source(r["path"], Path(r["path"])), ReadingOptions(sidecars=False))))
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
                    extract_features(Page("", 1, (0, 0), "", Script("rtl"), found.letter_height, found.lines)),
                )
            )
    return pages


def excerpts(pages: Pages) -> dict[str, np.ndarray]:
    table, pixels = [], []
    for number, (_, page_features) in enumerate(pages):
        walk = list(page_features.page.walk())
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
    features, letter_classes, residuals, count = [], [], [], 0
    for pages in scripts.values():
        each = [as_float32(d.standard[:: 1 + len(d.standard) // 400]) for _, d in pages]
        level = np.concatenate([rows_ - rows_.mean(0) for rows_ in each])
        recogniser = fit_shape_recogniser(level, seed=0, most_clusters=28)
        classes = recogniser.letter_classes(level)
        residuals.append(level - class_means(level, classes, len(recogniser.names))[classes])
        features.append(np.concatenate(each))
        letter_classes.append(classes + count)
        count += len(recogniser.names)
    means = class_means(np.concatenate(features), np.concatenate(letter_classes), count)
    whiten = fit_whitening(np.concatenate(residuals), 96)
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
