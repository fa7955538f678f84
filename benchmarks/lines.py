"""Lines, letter heights and directions from the bare image, against the collections' own baselines.

A line of the main text is *found* if most of its baseline has one of ours beside it, within a third of the thickness
of the page's line outlines. One of ours is *real* if half of it lies so near a line of any zone.
"""

import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from models.training.corpus import Listed
from models.training.page_reader.labels import evenly_spaced
from scribe_cli.batches.workers import Batch, each_page
from scribe_cli.choices import ReadingOptions
from scribe_cli.formats.layout import LayoutLine
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.formats.sources import Source
from scribe_cli.reading.pages import read_page
from scribe_cli.results import Failure

from .common import share, show
from .measuring import measured

# The sets of pages.
WITH_BASELINES = ("books", "cursive", "wills", "modern", "registers", "autographs", "cartulary", "arabic")
WITHOUT_BASELINES = ("microfilm", "greek", "fragments", "sittings", "isaiah")
RIGHT_TO_LEFT = ("arabic", "fragments", "isaiah")
ONE_HAND_AND_CAMERA = ("books", "greek", "isaiah")

FOUND_SHARE = 0.7  # of a published baseline that must have one of ours beside it
_REAL_SHARE = 0.5  # of one of our baselines that must have a published one beside it
_REACH = 1 / 3  # of the thickness of the outlines: how near "beside" is
_THINNEST_OUTLINE = 15  # pixels. Thinner outlines count as this thick.
_QUICK_REDUCTION = 8  # an image is decoded so many times smaller, since only its size is wanted

_FEWEST_PAGES = 3  # of one manuscript at one size. Fewer do not show its letter height.
_TOLERANCE = 0.1  # two images' sizes, or two letter heights, agree if they differ by no more than this share


@dataclass(frozen=True)
class BareReading:
    """What was found on a page from its image alone, and the processor time that it took.

    `share_read` is that of its coverage. The other attributes are as in a `Page` and its lines.
    """

    baselines: list[np.ndarray]
    size: tuple[int, int]
    letter_height: float
    direction: str
    turned: int
    share_read: float
    seconds: float


class LineMatches(NamedTuple):
    """Whether each of a page's published main lines was `found`, and whether each of ours is `real`."""

    found: np.ndarray
    real: np.ndarray


def read_bare(source: Source) -> BareReading:
    """Read a page without its layout or transcription."""
    start = time.process_time()
    page = read_page(source, ReadingOptions(sidecars=False))
    return BareReading(
        baselines=[line.baseline for line in page.lines if line.baseline is not None],
        size=page.size,
        letter_height=page.letter_height,
        direction=page.script.direction,
        turned=page.turned,
        share_read=page.coverage.read if page.coverage else 1,
        seconds=time.process_time() - start,
    )


def read_all_bare(pages: list[Listed]) -> dict[Listed, BareReading | None]:
    """What was found on each page, or None where it could not be read."""
    results = each_page(read_bare, [Source(page.path, Path(page.path)) for page in pages], Batch(), "Reading")
    return {page: None if isinstance(result, Failure) else result for page, result in zip(pages, results, strict=True)}


def shares_near(lines: list[np.ndarray], others: list[np.ndarray], reach: float) -> np.ndarray:
    """For each polyline of `lines`, the share of its length that is within `reach` pixels of one of `others`."""
    if not others:
        return np.zeros(len(lines))
    tree = KDTree(np.vstack([evenly_spaced(line, reach / 2)[0] for line in others]))
    shares = []
    for line in lines:
        points, _ = evenly_spaced(line, reach)
        distances, _ = tree.query(points)
        shares.append(np.mean(distances < reach))
    return np.array(shares)


def reach_of(published: list[LayoutLine]) -> float:
    """How near two baselines must run, in pixels, to be one line."""
    areas = np.array([cv2.contourArea(line.outline.astype(np.float32)) for line in published])
    lengths = np.array([np.ptp(line.baseline, axis=0).max() + 1 for line in published])
    return _REACH * max(float(np.median(areas / lengths)), _THINNEST_OUTLINE)


def match_lines(image: Path, baselines: list[np.ndarray]) -> LineMatches:
    """Compare some baselines with those of the layout beside an image."""
    layout = read_layout(image.with_suffix(".xml"))
    published = [line for line in layout.lines if line.baseline is not None]
    if not published:
        return LineMatches(found=np.zeros(0, bool), real=np.zeros(0, bool))
    # A layout may have been drawn on a copy of another size. The quick decoding rounds, so a little is allowed for.
    _, reduced_width = cv2.imread(str(image), cv2.IMREAD_REDUCED_GRAYSCALE_8).shape
    if layout.size and abs(layout.size[0] / _QUICK_REDUCTION - reduced_width) > 2:
        to_image = np.eye(2, 3) * _QUICK_REDUCTION * reduced_width / layout.size[0]
        published = [line.mapped(to_image) for line in published]
    reach = reach_of(published)
    main_baselines = [line.baseline for line in published if line.zone == "main"]
    return LineMatches(
        found=shares_near(main_baselines, baselines, reach) >= FOUND_SHARE,
        real=shares_near(baselines, [line.baseline for line in published], reach) >= _REAL_SHARE,
    )


def show_lines(name: str, pages: list[LineMatches]) -> None:
    """Print the shares of some pages' lines that are found and real."""
    found = np.concatenate([page.found for page in pages])
    real = np.concatenate([page.real for page in pages])
    losing = [page.found.mean() < 0.9 for page in pages if len(page.found)]
    show(name, f"found {share(found)}, real {share(real)}, pages that lose over a tenth {share(losing)}")


def steady_heights(readings: dict[Listed, BareReading]) -> list[bool]:
    """Whether each page's letter height agrees with those of its manuscript's pages of the same size."""
    manuscripts = defaultdict(list)
    for page, reading in readings.items():
        if page.set in ONE_HAND_AND_CAMERA:
            manuscripts[page.hand].append(reading)
    steady = []
    for pages in manuscripts.values():
        _, image_heights = np.transpose([page.size for page in pages])
        at_usual_size = np.abs(image_heights / np.median(image_heights) - 1) < _TOLERANCE
        letter_heights = np.array([page.letter_height for page in pages])[at_usual_size]
        if len(letter_heights) >= _FEWEST_PAGES:
            steady += (np.abs(letter_heights / np.median(letter_heights) - 1) <= _TOLERANCE).tolist()
    return steady


def _show_beside_kraken(folder: Path, ours: dict[Listed, LineMatches], readings: dict[Listed, BareReading]) -> None:
    """Print kraken's figures, from the layouts that it wrote to `folder`, and ours on the same pages."""
    files = {page: file for page in ours if (file := folder / f"{page.set}-{Path(page.path).stem}.xml").exists()}
    theirs = [
        match_lines(Path(page.path), [line.baseline for line in read_layout(file).lines if line.baseline is not None])
        for page, file in files.items()
    ]
    show_lines("kraken", theirs)
    show_lines("scribe on the same pages", [ours[page] for page in files])
    seconds = np.mean([readings[page].seconds for page in files if page in readings])
    show("Seconds a page, cutting included", f"{seconds:.2f}")


def report(attempts: dict[Listed, BareReading | None], kraken: str | None = None) -> None:
    """Print all the figures. A page that could not be read has lost all its lines."""
    matches = {
        page: match_lines(Path(page.path), reading.baselines if reading else [])
        for page, reading in attempts.items()
        if page.set not in WITHOUT_BASELINES and Path(page.path).with_suffix(".xml").exists()
    }
    for name in dict.fromkeys(page.set for page in matches):
        show_lines(name, [matches[page] for page in matches if page.set == name])
    show_lines("All", list(matches.values()))

    readings = {page: reading for page, reading in attempts.items() if reading}
    right_directions = [
        reading.direction == ("rtl" if page.set in RIGHT_TO_LEFT else "ltr") for page, reading in readings.items()
    ]
    show("Pages read", share([page in readings for page in attempts]))
    show("Letter height within 10% of its manuscript's", share(steady_heights(readings)))
    show("Direction right", share(right_directions))
    show("Left as they stand", share([reading.turned == 0 for reading in readings.values()]))
    show("Pages with under nine tenths read", share([reading.share_read < 0.9 for reading in readings.values()]))
    if kraken:
        _show_beside_kraken(Path(kraken), matches, readings)


def main(kraken: str | None = None) -> None:
    """`kraken` is a folder of that program's layouts of the same pages, to compare with."""
    report(read_all_bare([page for name in WITH_BASELINES + WITHOUT_BASELINES for page in measured(name)]), kraken)
