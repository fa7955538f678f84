"""Make the background and the scales fitted on it: python -m models.training.background DATA"""

import sys
from dataclasses import replace
from itertools import combinations, groupby
from pathlib import Path

import cv2
import msgspec
import numpy as np

from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import new_hand
from scribe_cli.choices import Writing
from scribe_cli.decision.calibration import Prior, noise_variance
from scribe_cli.decision.pairs import PairScale, apart, harmonic
from scribe_cli.formats.sources import Source
from scribe_cli.letters.recognition import class_means, learn_kinds
from scribe_cli.page import Page
from scribe_cli.profiles.background import GREY_STEP, Card
from scribe_cli.profiles.folds import divide
from scribe_cli.profiles.signatures import signature
from scribe_cli.reading.pages import read_page
from scribe_cli.scoring.features import Described, describe, widen
from scribe_cli.scoring.model import fit_model
from scribe_cli.scoring.recipes import load_recipe
from scribe_cli.scoring.training_set import Run, Specimen
from scribe_cli.scoring.typicality import whitening
from scribe_cli.segmentation.segment import segment

from .corpus import rows

_CHI_SQUARE_MEDIAN = 0.455
Pages = list[tuple[str, Described]]
EXCERPT = 110  # characters of each generated page that ship


def real(data: Path, name: str) -> Pages:
    listed = rows(data, name, seen=True)
    return [
        (r["scribe"], describe(read_page(Source(r["path"], Path(r["path"])), Writing(sidecars=False)))) for r in listed
    ]


def generated() -> Pages:
    rng, pages = np.random.default_rng(5), []
    for number in range(24):
        hand = new_hand(rng, HEBREW, True)
        hand = replace(hand, letter_gap=max(hand.letter_gap, 0.03))
        for page in range(2):
            column = write_column([hand.varied(rng, 0.01)] * 14, seed=1000 + 2 * number + page)
            found = segment(cv2.cvtColor(column.image, cv2.COLOR_RGB2GRAY), direction="rtl")
            pages.append((f"generated-{number + 1}", describe(Page("", 1, (0, 0), "", "rtl", found.body, found.lines))))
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


def misfit_prior(pages: Pages) -> Prior:
    misfits, noises, strangers, spreads = [], [], [], []
    for name, group in groupby(pages, key=lambda page: page[0]):
        own = [Specimen(described, 0, "") for _, described in group]
        hand = [widen(specimen.described.standard) for specimen in own]
        for held in range(len(hand) if len(hand) > 2 else 0):
            model = fit_model(load_recipe("default"), own[:held] + own[held + 1 :], 1, 1, Run())
            recogniser, typical = model.recogniser, model.typicality
            count = len(hand[held])
            whole, parts = typical.misfit(
                hand[held], recogniser.kinds(hand[held]), np.zeros(count), np.arange(count) // 60
            )
            misfits.append(np.nanmean(whole))
            departures = [np.nanmean(parts[n : n + 60]) - misfits[-1] for n in range(0, count - 60, 60)]
            noises.append(np.mean(np.square(departures)) / noise_variance(1.0, np.array(60)))
            others = [widen(described.standard) for other, described in pages if other != name][held::6]
            strangers += [np.nanmean(typical.misfit(x, recogniser.kinds(x), np.zeros(len(x)))[0]) for x in others]
        if len(hand) > 2:
            spreads.append(np.log(np.clip(misfits[-len(hand) :], 1e-3, None)).std(ddof=1))
    figures = np.median(misfits), np.percentile(strangers, 5), np.median(spreads), np.nanmedian(noises)
    return Prior(*(round(float(figure), 4) for figure in figures))


def pair_scale(pages: Pages, others: Pages, book: dict[str, np.ndarray]) -> PairScale:
    signed = [(hand, signature(described, book)) for hand, described in pages + others]
    same = [float(apart(a, b)) for (x, a), (y, b) in combinations(signed[: len(pages)], 2) if x == y]
    noises = []
    for (x, a), (y, b) in zip(pages + others, (pages + others)[1:], strict=False):
        if x == y and min(len(a.page.lines), len(b.page.lines)) >= 12:
            whole = apart(signature(a, book), signature(b, book))
            parts = [[signature(part.described, book) for part in divide(Specimen(d, 0, ""), 6)] for d in (a, b)]
            noises += [
                (apart(p, q) - whole) ** 2 / noise_variance(1.0, harmonic(p, q)) for p, q in zip(*parts, strict=True)
            ]
    different = [float(apart(a, b)) for (x, a), (y, b) in combinations(signed[: len(pages)], 2) if x != y]
    usual, upper = np.percentile(same, [50, 84])  # the upper side is where false rejections lie
    figures = usual, np.percentile(different, 10), np.log(upper / usual), np.median(noises) / _CHI_SQUARE_MEDIAN
    return PairScale(*(round(float(figure), 4) for figure in figures), len(signed))


if __name__ == "__main__":
    data, folder = Path(sys.argv[1]), Path(__file__).parents[1]
    scripts = {"minuscule": real(data, "medieval"), "joined": real(data, "ahawp-paragraphs"), "square": generated()}
    book = codebook(scripts)
    arrays = {f"codebook_{name}": array.astype(np.float32) for name, array in book.items()}
    arrays |= excerpts(scripts["square"])
    np.savez_compressed(folder / "background.npz", **arrays)
    card = Card(misfit_prior(scripts["minuscule"]), pair_scale(scripts["minuscule"], scripts["joined"], book))
    (folder / "background.json").write_bytes(msgspec.json.format(msgspec.json.encode(card)) + b"\n")
