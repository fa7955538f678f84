"""Gather the real strips that the cutter learns from: python -m models.training.cutter_strips DATA OUT.zip"""

import json
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from scribe_cli.formats.images import read_image
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.segmentation.sheet import prepare
from scribe_cli.segmentation.strips import HEIGHT, straighten

from .corpus import rows

Sample = tuple[str, str, np.ndarray]
JUNK_WIDTH = 96


def _stems(band: np.ndarray) -> bool:
    """Whether the band has the many dark uprights of writing, which a layout may simply have left out."""
    dark = cv2.blur(band, (1, 7))[band.shape[0] // 2] > 120
    return np.count_nonzero(np.diff(dark)) >= 10


def latin(file: Path) -> Iterator[Sample]:
    """Transcribed lines, and as `junk` whatever looked like a line but lies outside all of them."""
    grey = read_image(file)
    layout = read_layout(file.with_suffix(".xml"))
    lines = layout.fitted(*grey.shape[::-1]).lines
    sheet = prepare(grey, vertical=False)
    main = [(line, s) for line in lines if line.zone == "main" and line.text and (s := sheet.follow(line))]
    if not main:
        return
    body = sheet.bodies([spine for _, spine in main])[0]
    spines = [spine.points for _, spine in main] + [spine.points for spine in sheet.trace()]
    strips = straighten(sheet.dark, spines, [body] * len(spines))
    for (line, _), strip in zip(main, strips, strict=False):
        yield "latin", line.text or "", strip.ink
    written = np.zeros_like(sheet.dark)
    for line in lines:
        cv2.fillPoly(written, [sheet.from_image(line.outline).astype(np.int32)], (1,))
    junk: list[Sample] = []
    for strip in strips[len(main) :]:
        x, y = strip.centres.astype(int).clip(0, np.subtract(written.shape[::-1], 1)).T
        for left in range(0, len(x) - JUNK_WIDTH, JUNK_WIDTH):
            piece = slice(left, left + JUNK_WIDTH)
            band = strip.ink[HEIGHT // 3 : -HEIGHT // 3, piece]
            if not written[y[piece], x[piece]].any() and band.max() > 60 and not _stems(band):
                junk.append(("junk", "", strip.ink[:, piece]))
    if len(junk) < 90:  # more than this is a column of writing that the layout leaves out
        yield from junk


def arabic(file: Path, kind: str) -> Iterator[Sample]:
    sheet = prepare(read_image(file), vertical=False)
    spines = sheet.trace()
    body = sheet.bodies(spines)[0]
    for strip in straighten(sheet.dark, [spine.points for spine in spines], [body] * len(spines)):
        yield kind, "", strip.ink


def gather(data: Path) -> Iterator[Sample]:
    for row in rows(data, "medieval", seen=True):
        yield from latin(Path(row["path"]))
    for name, kind in (("ahawp-words", "word"), ("ahawp-paragraphs", "arabic")):
        for row in rows(data, name, seen=True):
            yield from arabic(Path(row["path"]), kind)


if __name__ == "__main__":
    index = []
    with zipfile.ZipFile(sys.argv[2], "w") as archive:
        for number, (kind, text, ink) in enumerate(gather(Path(sys.argv[1]))):
            archive.writestr(f"{number}.webp", cv2.imencode(".webp", ink, [cv2.IMWRITE_WEBP_QUALITY, 55])[1].tobytes())
            index.append((kind, text))
        archive.writestr("index.json", json.dumps(index))
