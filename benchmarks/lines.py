"""Lines, letter heights and directions from the bare image, against the collections' own baselines.

A line of the main text is found if most of its baseline has one of ours beside it, within a third of the thickness of
the page's line outlines. One of ours is real if half of it lies so near a line of any zone.
"""

import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree

from models.training.corpus import Listed
from models.training.page_reader.labels import evenly_spaced
from scribe_cli.api.workers import Batch, each_page
from scribe_cli.choices import ReadingOptions
from scribe_cli.formats.layout import LayoutLine
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.formats.sources import Source
from scribe_cli.reading.pages import read_page
from scribe_cli.results import Failure

from .common import share, show
from .measuring import measured

WITH_BASELINES = ("books", "cursive", "wills", "modern", "registers", "autographs", "cartulary", "arabic")
WITHOUT = ("microfilm", "greek", "fragments", "sittings", "isaiah")
RIGHT_TO_LEFT = ("arabic", "fragments", "isaiah")
ONE_HAND_AND_CAMERA = ("books", "greek", "isaiah")
FOUND, _REAL, _NEAR = 0.7, 0.5, 1 / 3


@dataclass(frozen=True)
class Seen:
    baselines: list[np.ndarray]
    size: tuple[int, int]
    letter_height: float
    direction: str
    turned: int
    read: float
    seconds: float


def see(source: Source) -> Seen:
    start = time.process_time()
    page = read_page(source, ReadingOptions(sidecars=False))
    baselines = [line.baseline for line in page.lines if line.baseline is not None]
    read = page.coverage.read if page.coverage else 1
    return Seen(
        baselines, page.size, page.letter_height, page.script.direction, page.turned, read, time.process_time() - start
    )


def see_all(pages: list[Listed]) -> dict[Listed, Seen | None]:
    found = each_page(see, [Source(page.path, Path(page.path)) for page in pages], Batch(), "Reading")
    return {page: None if isinstance(seen, Failure) else seen for page, seen in zip(pages, found, strict=True)}


def shares_near(lines: list[np.ndarray], others: list[np.ndarray], reach: float) -> np.ndarray:
    if not others:
        return np.zeros(len(lines))
    tree = KDTree(np.vstack([evenly_spaced(line, reach / 2)[0] for line in others]))
    return np.array([np.mean(tree.query(evenly_spaced(line, reach)[0])[0] < reach) for line in lines])


def reach_of(given: list[LayoutLine]) -> float:
    """How near two baselines must run, in pixels, to be one line."""
    areas = np.array([cv2.contourArea(line.outline.astype(np.float32)) for line in given])
    lengths = np.array([np.ptp(line.baseline, axis=0).max() + 1 for line in given])
    return _NEAR * max(float(np.median(areas / lengths)), 15)


def matched(image: Path, baselines: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each of the page's own main lines was found, and whether each of `baselines` is real."""
    size = cv2.imread(str(image), cv2.IMREAD_REDUCED_GRAYSCALE_8).shape[::-1]
    layout = read_layout(image.with_suffix(".xml"))
    given = [line for line in layout.lines if line.baseline is not None]
    if layout.size and abs(layout.size[0] / 8 - size[0]) > 2:
        given = [line.mapped(np.eye(2, 3) * 8 * size[0] / layout.size[0]) for line in given]
    if not given:
        return np.zeros(0, bool), np.zeros(0, bool)
    reach, main = reach_of(given), [line.baseline for line in given if line.zone == "main"]
    return shares_near(main, baselines, reach) >= FOUND, shares_near(
        baselines, [n.baseline for n in given], reach
    ) >= _REAL


def show_lines(name: str, pages: list[tuple[np.ndarray, np.ndarray]]) -> None:
    found, real = (np.concatenate(each) for each in zip(*pages, strict=True))
    losing = [each.mean() < 0.9 for each, _ in pages if len(each)]
    show(name, f"found {share(found)}, real {share(real)}, pages that lose over a tenth {share(losing)}")


def steady_heights(seen: dict[Listed, Seen | None]) -> list[bool]:
    """For each page in a manuscript of three or more, photographed at one size: is its height within 10%?"""
    manuscripts = defaultdict(list)
    for page, each in seen.items():
        if each and page.set in ONE_HAND_AND_CAMERA:
            manuscripts[page.hand].append((each.letter_height, each.size[1]))
    steady = []
    for letter_heights, sides in (np.transpose(pages) for pages in manuscripts.values()):
        letter_heights = letter_heights[np.abs(sides / np.median(sides) - 1) < 0.1]
        steady += (
            (np.abs(letter_heights / np.median(letter_heights) - 1) <= 0.1).tolist() if len(letter_heights) >= 3 else []
        )
    return steady


def _beside_kraken(
    folder: Path, ours: dict[Listed, tuple[np.ndarray, np.ndarray]], seen: dict[Listed, Seen | None]
) -> None:
    files = {page: file for page in ours if (file := folder / f"{page.set}-{Path(page.path).stem}.xml").exists()}
    theirs = [
        matched(Path(page.path), [n.baseline for n in read_layout(file).lines if n.baseline is not None])
        for page, file in files.items()
    ]
    show_lines("kraken", theirs)
    show_lines("scribe on the same pages", [ours[page] for page in files])
    show("Seconds a page, cutting included", f"{np.mean([seen[page].seconds for page in files if seen[page]]):.2f}")


def report(seen: dict[Listed, Seen | None], kraken: str | None = None) -> None:
    lined = {
        page: matched(Path(page.path), each.baselines if each else [])
        for page, each in seen.items()
        if page.set not in WITHOUT and Path(page.path).with_suffix(".xml").exists()
    }
    for name in dict.fromkeys(page.set for page in lined):
        show_lines(name, [each for page, each in lined.items() if page.set == name])
    show_lines("All", list(lined.values()))
    read = {page: each for page, each in seen.items() if each}
    show("Pages read", share([each is not None for each in seen.values()]))
    show("Letter height within 10% of its manuscript's", share(steady_heights(seen)))
    show(
        "Direction right", share([e.direction == ("rtl" if p.set in RIGHT_TO_LEFT else "ltr") for p, e in read.items()])
    )
    show("Left as they stand", share([each.turned == 0 for each in read.values()]))
    show("Pages with under nine tenths read", share([each.read < 0.9 for each in read.values()]))
    if kraken:
        _beside_kraken(Path(kraken), lined, seen)


def main(kraken: str | None = None) -> None:
    report(see_all([page for name in WITH_BASELINES + WITHOUT for page in measured(name)]), kraken)
