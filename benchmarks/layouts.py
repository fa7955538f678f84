"""Pages that are turned, photographed again, pasted into sheets, or glossed."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

import scribe_cli
from models.training.corpus import Listed
from models.training.page_reader.labels import pitch_of
from models.training.page_reader.real_pages import picture_outlines
from scribe_cli.api.workers import Batch, each_page
from scribe_cli.choices import ReadingOptions
from scribe_cli.errors import InputError
from scribe_cli.formats.images import read_image
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.formats.sources import Source
from scribe_cli.reading.pages import read_page
from scribe_cli.segmentation.ink import shrink
from scribe_cli.segmentation.sizing import main_letter_height, read_at_its_size

from .common import DATA, share, show
from .lines import FOUND, matched, reach_of, see, shares_near, show_lines
from .measuring import as_hands, isaiah_folds, measured
from .speed import SCRIBE, timed

_SMALL_PITCH = 25  # pixels
_ILLUSTRATED = 0.05  # the share of an image that its pictures, borders and initials cover

CAMERAS: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "the red channel": lambda rgb, _: rgb[..., 0],
    "the blue channel": lambda rgb, _: rgb[..., 2],
    "a blur of a twentieth of a letter": lambda rgb, letter_height: cv2.GaussianBlur(
        _grey(rgb), (0, 0), letter_height / 20
    ),
    "two thirds of the resolution": lambda rgb, _: cv2.resize(
        _grey(rgb), None, fx=2 / 3, fy=2 / 3, interpolation=cv2.INTER_AREA
    ),
}


def _grey(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def _relative_height(grey: np.ndarray) -> float:
    return (main_letter_height(read_at_its_size(np.ascontiguousarray(grey))) or np.nan) / len(grey)


def _moves(source: Source) -> list[float]:
    rgb = read_image(source.file, 1, "RGB")
    own = _relative_height(_grey(rgb))
    return [abs(_relative_height(camera(rgb, own * len(rgb))) / own - 1) for camera in CAMERAS.values()]


def _each(work: Callable[[Source], object], paths: list[str]) -> list:
    return list(each_page(work, [Source(path, Path(path)) for path in paths], Batch(), "Reading"))


def heights_under_cameras() -> None:
    pages = measured("isaiah")[::3] + measured("books")[::8] + measured("eutyches")[::8] + measured("greek")[::8]
    for name, moves in zip(CAMERAS, np.transpose(_each(_moves, [page.path for page in pages])), strict=True):
        show(f"Letter height under {name}", f"median move {np.median(moves):.1%}, under 2% {share(moves < 0.02)}")


def _saved(grey: np.ndarray, file: Path) -> Path:
    cv2.imwrite(str(file), grey)
    return file


def turned_pages(name: str, pages: list, profile: Path, folder: Path) -> None:
    same, moves = [], []
    for page in pages:
        grey = read_image(Path(page.path))
        files = [_saved(np.rot90(grey, quarters), folder / f"{quarters}.bmp") for quarters in range(4)]
        upright, *turned = scribe_cli.verify(files, profile, page.hand, jobs=2)
        same += [(each.turned, each.verdict) == (90 * n, upright.verdict) for n, each in enumerate(turned, 1)]
        moves += [abs(each.soft - upright.soft) for each in turned]
    show(
        f"{name}, turned",
        f"set right, with the same verdict {share(same)}; soft vote moves by {max(moves):.3f} at most",
    )


def _sheet(pages: list, file: Path) -> Path:
    return _saved(np.hstack([read_image(Path(page.path)) for page in pages[::-1]]), file)


def sheets(held_out: list, profile: Path, folder: Path) -> None:
    columns = measured("isaiah")[2:20]
    apart = sum(
        len(read_page(Source("", Path(page.path)), ReadingOptions(sidecars=False)).characters) for page in columns
    )
    file = _sheet(columns, folder / "sheet.bmp")
    together = len(read_page(Source("", file), ReadingOptions()).characters)
    show("A sheet of 18 columns", f"{together:,} characters, {together / apart:.1%} of those of its columns apart")
    by_hand = {hand: [page for page in held_out if page.hand == hand] for hand in "AB"}
    file = _sheet((by_hand["A"] * 18)[:18], file)
    show(
        "Verifying 18 columns in one image",
        "{:.0f} s, {:.0f} MB".format(*timed(*SCRIBE, "verify", file, "--hands", profile, "--claim", "A")),
    )
    for order in ("AAAAAA", "AAABBB", "ABABAB", "AABAAA"):
        file = _sheet([by_hand[hand][n % len(by_hand[hand])] for n, hand in enumerate(order)], file)
        (result,) = scribe_cli.verify(file, profile, "A")
        show(f"Columns {order}, claimed for A", f"{result.verdict}; odd lines {result.odd_parts}")


def _illustrated(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """Lines found, and lines that are real, in a copy whose lines are `_SMALL_PITCH` apart."""
    grey = read_image(source.file)
    given = read_layout(source.file.with_suffix(".xml")).fitted(*grey.shape[::-1]).lines
    given = [line for line in given if line.baseline is not None and line.zone == "main"]
    factor = _SMALL_PITCH / pitch_of([line.baseline for line in given], reach_of(given))
    with tempfile.TemporaryDirectory() as folder:
        try:
            lines = see(Source("", _saved(shrink(grey, factor), Path(folder, "small.bmp")))).baselines
        except InputError:
            lines = []
    return matched(source.file, [line / factor for line in lines])


def _has_pictures(page: Listed) -> bool:
    layout = Path(page.path).with_suffix(".xml")
    area = sum(cv2.contourArea(outline.astype(np.float32)) for outline in picture_outlines(layout))
    return area > _ILLUSTRATED * np.prod(read_layout(layout).size)


def illustrated() -> None:
    paths = [page.path for page in measured("books") + measured("medieval") if _has_pictures(page)]
    show_lines(f"{len(paths)} illustrated pages at a pitch of {_SMALL_PITCH} pixels", _each(_illustrated, paths))


def _glosses(source: Source) -> dict[str, list[bool]]:
    """For each tagged gloss of a page: whether `--zone` finds it in its own zone, in either, and as main text."""
    found = {}
    for zone in ("main", "interlinear", "margin"):
        try:
            page = read_page(source, ReadingOptions(sidecars=False, zone=zone))
            found[zone] = [line.baseline for line in page.lines]
        except InputError:
            found[zone] = []
    given = [
        line
        for line in read_layout(source.file.with_suffix(".xml")).fitted(*page.size).lines
        if line.baseline is not None
    ]
    reach, results = reach_of(given), {}
    for zone in ("interlinear", "margin"):
        tagged = [line.baseline for line in given if line.zone == zone]
        results[f"{zone}, in that zone"] = list(shares_near(tagged, found[zone], reach) >= FOUND)
        results[f"{zone}, in either"] = list(
            shares_near(tagged, found["interlinear"] + found["margin"], reach) >= FOUND
        )
    results["main"] = list(
        shares_near([line.baseline for line in given if line.zone == "main"], found["main"], reach) >= FOUND
    )
    return results


def glosses(paths: list[str]) -> None:
    pages = _each(_glosses, paths)
    for kind in pages[0]:
        show(f"Tagged lines found: {kind}", share([hit for page in pages for hit in page[kind]]))


def additions() -> None:
    for column in (28, 33):
        page = read_page(Source("", DATA / "isaiah" / f"col{column}.jpg"), ReadingOptions(sidecars=False))
        show(
            f"Additions in Isaiah {column}",
            "; ".join(f"{a.zone} {a.number} at {a.box}" for a in page.coverage.additions),
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, (references, held_out) = Path(name), isaiah_folds()[1]
        scribe_cli.enroll(as_hands(references, folder / "hands.csv"), profile := folder / "isaiah.scribe")
        turned_pages("Isaiah", held_out[::3], profile, folder)
        sheets(held_out, profile, folder)
        for script in ("greek", "eutyches"):
            hands = [
                [page for page in measured(script) if page.hand == hand]
                for hand in dict.fromkeys(p.hand for p in measured(script))
            ]
            references = as_hands([page for pages in hands for page in pages[:-1][-3:]], folder / "hands.csv")
            scribe_cli.enroll(references, profile := folder / f"{script}.scribe")
            turned_pages(script, [pages[-1] for pages in hands], profile, folder)
    heights_under_cameras()
    illustrated()
    glosses([page.path for page in measured("eutyches")])
    additions()
