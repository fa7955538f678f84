"""Pages that are turned, photographed again, pasted into sheets, or glossed."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

import scribe_cli
from models.training.corpus import Listed
from models.training.page_reader.labels import pitch_of_polylines
from models.training.page_reader.real_pages import picture_outlines
from scribe_cli.batches.workers import Batch, each_page
from scribe_cli.choices import ReadingOptions
from scribe_cli.errors import InputError
from scribe_cli.formats.images import read_image
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.formats.sources import Source
from scribe_cli.reading.pages import read_page
from scribe_cli.segmentation.ink import shrink
from scribe_cli.segmentation.sizing import main_letter_height, read_at_its_size

from .common import DATA, share, show
from .lines import FOUND_SHARE, LineMatches, match_lines, reach_of, read_bare, shares_near, show_lines
from .measuring import as_hands, isaiah_folds, measured
from .speed import SCRIBE, timed

_SMALL_PITCH = 25  # pixels between the lines, to which illustrated pages are reduced
_ILLUSTRATED = 0.05  # the share of an image that its pictures, borders and initials cover

# Each takes a colour image and its letter height to the grey image that another camera might have given.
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
    """The letter height as a share of the image's height, so that resolutions can be compared. NaN if there is none."""
    return (main_letter_height(read_at_its_size(np.ascontiguousarray(grey))) or np.nan) / len(grey)


def _height_changes(source: Source) -> list[float]:
    """For each of the CAMERAS, the share by which it changes a page's measured letter height."""
    rgb = read_image(source.file, 1, "RGB")
    original = _relative_height(_grey(rgb))
    return [abs(_relative_height(camera(rgb, original * len(rgb))) / original - 1) for camera in CAMERAS.values()]


def _on_each_page(work: Callable[[Source], object], paths: list[str]) -> list:
    return list(each_page(work, [Source(path, Path(path)) for path in paths], Batch(), "Reading"))


def heights_under_cameras() -> None:
    """Print how steady the letter height is when a page is photographed otherwise."""
    pages = measured("isaiah")[::3] + measured("books")[::8] + measured("eutyches")[::8] + measured("greek")[::8]
    changes_by_page = _on_each_page(_height_changes, [page.path for page in pages])
    for name, moves in zip(CAMERAS, np.transpose(changes_by_page), strict=True):
        show(f"Letter height under {name}", f"median move {np.median(moves):.1%}, under 2% {share(moves < 0.02)}")


def _saved(grey: np.ndarray, file: Path) -> Path:
    cv2.imwrite(str(file), grey)
    return file


def turned_pages(name: str, pages: list, profile: Path, folder: Path) -> None:
    """Print whether each quarter turn of some pages is set upright, and gets the upright page's verdict."""
    same = []
    moves = []
    for page in pages:
        grey = read_image(Path(page.path))
        files = [_saved(np.rot90(grey, quarters), folder / f"{quarters}.bmp") for quarters in range(4)]
        upright, *turned = scribe_cli.verify(files, profile, page.hand, jobs=2)
        same += [
            (result.turned, result.verdict) == (90 * quarters, upright.verdict)
            for quarters, result in enumerate(turned, 1)
        ]
        moves += [abs(result.soft - upright.soft) for result in turned]
    show(
        f"{name}, turned",
        f"set right, with the same verdict {share(same)}; soft vote moves by {max(moves):.3f} at most",
    )


def _pasted_together(pages: list, file: Path) -> Path:
    """Save some pages side by side as one image, from right to left."""
    return _saved(np.hstack([read_image(Path(page.path)) for page in pages[::-1]]), file)


def sheets(held_out: list, profile: Path, folder: Path) -> None:
    """Print how images of many columns of the Isaiah scroll are read and judged."""
    columns = measured("isaiah")[2:20]
    apart = sum(
        len(read_page(Source("", Path(page.path)), ReadingOptions(sidecars=False)).characters) for page in columns
    )
    file = _pasted_together(columns, folder / "sheet.bmp")
    together = len(read_page(Source("", file), ReadingOptions()).characters)
    show("A sheet of 18 columns", f"{together:,} characters, {together / apart:.1%} of those of its columns apart")
    by_hand = {hand: [page for page in held_out if page.hand == hand] for hand in "AB"}
    file = _pasted_together((by_hand["A"] * 18)[:18], file)
    seconds, megabytes = timed(*SCRIBE, "verify", file, "--hands", profile, "--claim", "A")
    show("Verifying 18 columns in one image", f"{seconds:.0f} s, {megabytes:.0f} MB")
    for order in ("AAAAAA", "AAABBB", "ABABAB", "AABAAA"):
        file = _pasted_together([by_hand[hand][n % len(by_hand[hand])] for n, hand in enumerate(order)], file)
        (result,) = scribe_cli.verify(file, profile, "A")
        show(f"Columns {order}, claimed for A", f"{result.verdict}; odd lines {result.odd_parts}")


def _illustrated(source: Source) -> LineMatches:
    """Lines found, and lines that are real, in a copy whose lines are `_SMALL_PITCH` apart."""
    grey = read_image(source.file)
    given = read_layout(source.file.with_suffix(".xml")).fitted(*grey.shape[::-1]).lines
    given = [line for line in given if line.baseline is not None and line.zone == "main"]
    factor = _SMALL_PITCH / pitch_of_polylines([line.baseline for line in given], reach_of(given))
    with tempfile.TemporaryDirectory() as folder:
        try:
            lines = read_bare(Source("", _saved(shrink(grey, factor), Path(folder, "small.bmp")))).baselines
        except InputError:
            lines = []
    return match_lines(source.file, [line / factor for line in lines])


def _has_pictures(page: Listed) -> bool:
    layout = Path(page.path).with_suffix(".xml")
    area = sum(cv2.contourArea(outline.astype(np.float32)) for outline in picture_outlines(layout))
    return area > _ILLUSTRATED * np.prod(read_layout(layout).size)


def illustrated() -> None:
    """Print how many lines are found on small copies of pages with pictures."""
    paths = [page.path for page in measured("books") + measured("medieval") if _has_pictures(page)]
    show_lines(
        f"{len(paths)} illustrated pages at a pitch of {_SMALL_PITCH} pixels", _on_each_page(_illustrated, paths)
    )


def _glosses(source: Source) -> dict[str, list[bool]]:
    """Whether `--zone` finds each tagged line of a page: in its own zone or, for an addition, in either of theirs."""
    ours = {}
    for zone in ("main", "interlinear", "margin"):
        try:
            page = read_page(source, ReadingOptions(sidecars=False, zone=zone))
            ours[zone] = [line.baseline for line in page.lines]
        except InputError:
            ours[zone] = []
    layout = read_layout(source.file.with_suffix(".xml")).fitted(*page.size)
    published = [line for line in layout.lines if line.baseline is not None]
    reach = reach_of(published)

    def are_found(tagged_zone: str, baselines: list[np.ndarray]) -> list[bool]:
        tagged = [line.baseline for line in published if line.zone == tagged_zone]
        return list(shares_near(tagged, baselines, reach) >= FOUND_SHARE)

    results = {}
    for zone in ("interlinear", "margin"):
        results[f"{zone}, in that zone"] = are_found(zone, ours[zone])
        results[f"{zone}, in either"] = are_found(zone, ours["interlinear"] + ours["margin"])
    results["main"] = are_found("main", ours["main"])
    return results


def glosses(paths: list[str]) -> None:
    """Print how many of some pages' tagged lines are found, zone by zone."""
    pages = _on_each_page(_glosses, paths)
    for heading in pages[0]:
        show(f"Tagged lines found: {heading}", share([hit for page in pages for hit in page[heading]]))


def additions() -> None:
    """Print the additions that are listed for two columns of the Isaiah scroll."""
    for column in (28, 33):
        source = Source("", DATA / "isaiah" / f"col{column}.jpg", list_additions=True)
        page = read_page(source, ReadingOptions(sidecars=False))
        show(
            f"Additions in Isaiah {column}",
            "; ".join(f"{addition.zone} {addition.number} at {addition.box}" for addition in page.additions),
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        references, held_out = isaiah_folds()[1]
        scribe_cli.enroll(as_hands(references, folder / "hands.csv"), profile := folder / "isaiah.scribe")
        turned_pages("Isaiah", held_out[::3], profile, folder)
        sheets(held_out, profile, folder)
        for script in ("greek", "eutyches"):
            names = dict.fromkeys(page.hand for page in measured(script))
            hands = [[page for page in measured(script) if page.hand == hand] for hand in names]
            # Each hand's last page is questioned, and the three before it are its references.
            references = as_hands([page for pages in hands for page in pages[:-1][-3:]], folder / "hands.csv")
            scribe_cli.enroll(references, profile := folder / f"{script}.scribe")
            turned_pages(script, [pages[-1] for pages in hands], profile, folder)
    heights_under_cameras()
    illustrated()
    glosses([page.path for page in measured("eutyches")])
    additions()
