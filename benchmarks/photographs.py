"""The Isaiah protocol through `enroll` and `identify`, and the same claims on poorer photographs."""

import tempfile
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

import scribe_cli
from models.training.corpus import Listed
from scribe_cli.choices import ReadingOptions
from scribe_cli.evaluation.metrics import cllr
from scribe_cli.formats.images import read_image
from scribe_cli.formats.sources import Source
from scribe_cli.reading.pages import read_page
from scribe_cli.results import Identification

from .common import share, show
from .measuring import as_hands, isaiah_folds, least_cllr, measured

Change = Callable[[np.ndarray, float], np.ndarray]
"""A grey page and the height of its letters in pixels, to another photograph of it."""


def blurred(letter_heights: float) -> Change:
    return lambda grey, letter_height: cv2.GaussianBlur(grey, (0, 0), letter_heights * letter_height)


def shaken(letter_heights: float) -> Change:
    return lambda grey, letter_height: cv2.blur(grey, (max(2, round(letter_heights * letter_height)), 1))


def shrunk_to(pixels: float) -> Change:
    return lambda grey, letter_height: cv2.resize(
        grey, None, fx=pixels / letter_height, fy=pixels / letter_height, interpolation=cv2.INTER_AREA
    )


def bilevel(grey: np.ndarray, letter_height: float) -> np.ndarray:
    return cv2.adaptiveThreshold(
        grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, int(1.5 * letter_height) * 2 + 1, 20
    )


LEGIBLE = {
    "slightly blurred": blurred(0.07),
    "slightly shaken": shaken(0.25),
    "bilevel": bilevel,
    "small": shrunk_to(12),
}
POOR = {
    "blurred": blurred(0.16),
    "shaken": shaken(0.6),
    "tiny": shrunk_to(8),
    "mirrored": lambda grey, _: grey[:, ::-1],
}
CHANGES = LEGIBLE | POOR


def photographed(page: Listed, folder: Path) -> dict[str, Path]:
    """The page under each change."""
    grey = read_image(Path(page.path))
    letter_height = read_page(Source("", Path(page.path)), ReadingOptions(sidecars=False)).letter_height
    files = {name: folder / f"{Path(page.path).stem} {name}.png" for name in CHANGES}
    for name, file in files.items():
        cv2.imwrite(str(file), CHANGES[name](grey, letter_height))
    return files


def claims(files: list, hands: list[str], profile: Path) -> tuple[list[float], list[float]]:
    """The log10 ratios of the true claims and of the false. A page that is refused decides nothing."""
    true, false = [], []
    for result, hand in zip(scribe_cli.identify(files, profile, sidecars=False), hands, strict=True):
        ratios = {r.scribe: r.log10_lr for r in result.ranking} if isinstance(result, Identification) else {}
        true.append(ratios.pop(hand, 0.0))
        false += ratios.values()
    return true, false


def report(name: str, found: list[tuple[list[float], list[float]]]) -> tuple[np.ndarray, np.ndarray]:
    true, false = (np.concatenate(each) for each in zip(*found, strict=True))
    show(
        name,
        f"true claims supported {share(true >= 1)}, rejected {share(true <= -1)}; "
        f"false claims supported {share(false >= 1)}, rejected {share(false <= -1)}",
    )
    return true, false


def under_each_change(name: str, folds: list[tuple[list[Listed], list[Listed]]], every: int, sidecars: bool) -> None:
    """Each fold's held-out pages as they are, and one in `every` of them under each change."""
    found: dict[str, list] = {change: [] for change in ("as found", *CHANGES)}
    with tempfile.TemporaryDirectory() as scratch:
        folder, profile = Path(scratch), Path(scratch, "hands.scribe")
        for references, held in folds:
            scribe_cli.enroll(as_hands(references, folder / "hands.csv"), profile, sidecars=sidecars)
            found["as found"].append(claims([page.path for page in held], [page.hand for page in held], profile))
            copies = [photographed(page, folder) for page in held[::every]]
            for change in CHANGES:
                found[change].append(
                    claims([each[change] for each in copies], [p.hand for p in held[::every]], profile)
                )
    true, false = report(name, found.pop("as found"))
    show("  Cllr", f"{cllr(true, false):.2f} (least {least_cllr(true, false):.2f})")
    for change, ratios in found.items():
        report(f"  {change}", ratios)


def surveys() -> None:
    """Ten columns of A, of which the fifth and sixth are poorer photographs."""
    pages = measured("isaiah")[:10]
    with tempfile.TemporaryDirectory() as scratch:
        copies = [photographed(page, Path(scratch)) for page in pages[4:6]]
        paths, hands = [page.path for page in pages], {}
        for change in CHANGES:
            run = [*paths[:4], *(each[change] for each in copies), *paths[6:]]
            hands[change] = scribe_cli.survey(run, sidecars=False).hands
    show("Hands that survey finds in one hand's columns", hands)


def main() -> None:
    under_each_change("Isaiah protocol", isaiah_folds(), every=4, sidecars=True)
    books = [list(pages) for _, pages in groupby(measured("books"), lambda page: page.hand)]
    books = [pages for pages in books if len(pages) > 2]
    references, held = [page for pages in books for page in pages[:-1][:4]], [pages[-1] for pages in books]
    under_each_change(f"The last page of each of {len(books)} books", [(references, held)], every=2, sidecars=False)
    surveys()
