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
from scribe_cli.page import ReadingOverrides
from scribe_cli.segmentation.cutting import CutStrips
from scribe_cli.segmentation.line_following import LineFollower
from scribe_cli.segmentation.segment import segment
from scribe_cli.segmentation.sheet import ink_sheet_of
from scribe_cli.segmentation.strips import STRIP_HEIGHT, Strip, straighten

from .corpus import rows

Sample = tuple[str, str, np.ndarray]
"""What a strip shows (latin, junk, word or arabic), its transcription if any, and its ink."""

JUNK_WIDTH = 96  # columns in a sample of what is not writing
_FAINTEST_JUNK = 60  # of a strip's ink. A paler sample is blank ground, which teaches nothing.
_MOST_JUNK = 90  # samples from one page. More are a column of writing that the layout leaves out.
_STEM_INK = 120  # of a strip's ink, averaged down seven rows
_FEWEST_STEM_EDGES = 10  # in a sample that may be writing


def _has_stems(band: np.ndarray) -> bool:
    """Whether the band has the many dark uprights of writing, which a layout may simply have left out."""
    dark = cv2.blur(band, (1, 7))[band.shape[0] // 2] > _STEM_INK
    return np.count_nonzero(np.diff(dark)) >= _FEWEST_STEM_EDGES


def strips_of(grey: np.ndarray) -> list[Strip]:
    """The strips of the lines of an upright page."""
    return CutStrips.from_record(grey, segment(grey, ReadingOverrides(turn=0)).cuttings[0], joined=False).strips


def latin(file: Path) -> Iterator[Sample]:
    """Transcribed lines, and as `junk` whatever is inked in rows across the page, but lies outside all of them."""
    grey = read_image(file)
    layout = read_layout(file.with_suffix(".xml"))
    lines = layout.fitted(*grey.shape[::-1]).lines
    sheet = ink_sheet_of(grey, segment(grey, ReadingOverrides(turn=0)).letter_height, vertical=False)
    follower = LineFollower(sheet, list(lines))
    letter_height = sheet.scaled_letter_height
    transcribed = [line for line in lines if line.zone == "main" and line.text]
    main = [(line, spine) for line in transcribed if (spine := follower.follow(line)) is not None]
    if not main:
        return
    across = [
        np.array([[0, y], [sheet.darkness.shape[1], y]])
        for y in np.arange(letter_height, len(sheet.darkness), 3 * letter_height)
    ]
    spines = [spine for _, spine in main] + across
    strips = straighten(sheet.darkness, spines, [letter_height] * len(spines))
    for (line, _), strip in zip(main, strips, strict=False):
        yield "latin", line.text or "", strip.ink
    written = np.zeros_like(sheet.darkness)
    for line in lines:
        cv2.fillPoly(written, [sheet.from_image(line.outline).astype(np.int32)], (1,))
    junk: list[Sample] = []
    for strip in strips[len(main) :]:
        x, y = strip.centres.astype(int).clip(0, np.subtract(written.shape[::-1], 1)).T
        for left in range(0, len(x) - JUNK_WIDTH, JUNK_WIDTH):
            piece = slice(left, left + JUNK_WIDTH)
            band = strip.ink[STRIP_HEIGHT // 3 : -STRIP_HEIGHT // 3, piece]
            if not written[y[piece], x[piece]].any() and band.max() > _FAINTEST_JUNK and not _has_stems(band):
                junk.append(("junk", "", strip.ink[:, piece]))
    if len(junk) < _MOST_JUNK:
        yield from junk


def arabic(file: Path, kind: str) -> Iterator[Sample]:
    """The strips of an image of Arabic, which have no transcription."""
    for strip in strips_of(read_image(file)):
        yield kind, "", strip.ink


def gather(data: Path) -> Iterator[Sample]:
    """All the samples, from the hands that are set aside for training."""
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
