"""Copies of generated pages are known as copies, and other writing is not."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import column, read, saved

from scribe_cli.descriptors.fingerprint import CopyMatch, FingerprintIndex, fingerprint
from scribe_cli.page import Box, Character, Line, Page, Script, Word

ReadAsJpeg = Callable[..., Page]

LINES = 14
MARGIN = 66  # pixels above the first line of a generated column
PITCH = 57.2  # pixels from one of its lines to the next
ORIGINAL = 1  # its place among the stored pages


def written(hand: str = "A", seed: int = 7) -> np.ndarray:
    return cv2.cvtColor(column(hand * LINES, seed).image, cv2.COLOR_RGB2GRAY)


def lines_of(image: np.ndarray, start: int, stop: int) -> np.ndarray:
    return image[int(MARGIN + start * PITCH) : int(MARGIN + stop * PITCH)]


def scaled(image: np.ndarray, factor: float) -> np.ndarray:
    return cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)


def skewed(image: np.ndarray, degrees: float) -> np.ndarray:
    height, width = image.shape
    rotation = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(image, rotation, (width, height), borderMode=cv2.BORDER_REPLICATE)


def random_lines(seed: int, count: int, top: int = 0) -> list[list[Box]]:
    """Lines of ten boxes of words, for a letter height of 20 pixels."""
    rng = np.random.default_rng(seed)
    lines = []
    for y in range(top, top + 50 * count, 50):
        spans = np.cumsum(rng.integers((8, 25), (20, 130), (10, 2))).reshape(-1, 2).tolist()
        lines.append([(x1, y + int(rng.integers(12)), x2, y + int(rng.integers(30, 42))) for x1, x2 in spans])
    return lines


def page_of(lines: list[list[Box]], size: tuple[int, int] = (1500, 1000)) -> Page:
    """A page whose words have these boxes, and no ink."""
    ink = np.zeros((1, 1), np.uint8)
    words = [tuple(Word(n, (Character(1, box, ink, (0, 0)),)) for n, box in enumerate(line, 1)) for line in lines]
    numbered = tuple(Line(n, line) for n, line in enumerate(words, 1))
    return Page(
        path="page", number=1, size=size, pixels_sha256="", script=Script("ltr"), letter_height=20, lines=numbered
    )


def shared(query: Page, *stored: Page) -> list[CopyMatch]:
    return FingerprintIndex([fingerprint(page) for page in stored]).copies_of(fingerprint(query))


@pytest.fixture(scope="module")
def read_jpeg(tmp_path_factory: pytest.TempPathFactory) -> ReadAsJpeg:
    """A function that reads an image as a page, after saving it as a JPEG of some quality."""
    folder: Path = tmp_path_factory.mktemp("copies")
    return lambda image, quality=85: read(saved(image, folder / "page.jpg", quality=quality))


@pytest.fixture(scope="module")
def stored(read_jpeg: ReadAsJpeg) -> list[Page]:
    """The original, between another page by its hand and the same words by a colleague."""
    return [read_jpeg(written(seed=8)), read_jpeg(written()), read_jpeg(written("B"))]


@pytest.mark.parametrize(
    "copied",
    [
        pytest.param(lambda image: image, id="recompressed"),
        pytest.param(lambda image: scaled(image, 0.6), id="reduced"),
        pytest.param(lambda image: scaled(image, 1.5), id="enlarged"),
        pytest.param(lambda image: cv2.GaussianBlur(image, (0, 0), 1.6), id="blurred"),
        pytest.param(lambda image: cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1], id="bilevel"),
        pytest.param(lambda image: skewed(image, 2.5), id="skewed"),
    ],
)
def test_a_whole_copy_is_its_original_alone(
    read_jpeg: ReadAsJpeg, stored: list[Page], copied: Callable[[np.ndarray], np.ndarray]
) -> None:
    (match,) = shared(read_jpeg(copied(written()), quality=35), *stored)
    assert match.index == ORIGINAL
    assert min(match.query_share, match.stored_share) > 0.95


@pytest.mark.parametrize(("start", "stop", "left"), [(2, 10, 380), (5, 8, 0)])
def test_a_trimmed_copy_is_found_from_either_side(
    read_jpeg: ReadAsJpeg, stored: list[Page], start: int, stop: int, left: int
) -> None:
    letters = column("A" * LINES, 7).letters
    share_kept = np.mean([start < letter.line <= stop and letter.box[0] >= left for letter in letters])
    assert share_kept < 0.4
    trimmed = read_jpeg(scaled(lines_of(written(), start, stop)[:, left:], 0.8))
    (match,) = shared(trimmed, *stored)
    assert match == CopyMatch(ORIGINAL, pytest.approx(1, abs=0.05), pytest.approx(share_kept, abs=0.08))
    (match,) = shared(stored[ORIGINAL], trimmed)
    assert match == CopyMatch(0, pytest.approx(share_kept, abs=0.08), pytest.approx(1, abs=0.05))


def test_other_pages_and_the_same_words_by_other_hands_do_not_match(read_jpeg: ReadAsJpeg, stored: list[Page]) -> None:
    pages = [*stored, read_jpeg(written("C"))]
    for index, page in enumerate(pages):
        assert shared(page, *pages) == [CopyMatch(index, 1, 1)]


def test_parts_of_a_page_match_only_if_they_overlap(read_jpeg: ReadAsJpeg) -> None:
    top, middle, bottom = (read_jpeg(lines_of(written(), *span)) for span in ((0, 7), (3, 11), (7, 14)))
    (match,) = shared(top, bottom, middle)
    assert match == CopyMatch(1, pytest.approx(4 / 7, abs=0.1), pytest.approx(4 / 8, abs=0.1))


@pytest.mark.parametrize("factor", [0.6, 1.5])
def test_the_measured_letter_height_and_the_direction_do_not_matter(stored: list[Page], factor: float) -> None:
    page = stored[ORIGINAL]
    backwards = tuple(replace(line, words=line.words[::-1]) for line in page.lines)
    misread = replace(
        page, letter_height=page.letter_height * factor, script=Script("ltr", joined=True), lines=backwards
    )
    assert shared(misread, *stored) == [CopyMatch(ORIGINAL, 1, 1)]


def test_a_vertical_script_is_followed_down_its_columns() -> None:
    columns = [[(y1, x1, y2, x2) for x1, y1, x2, y2 in line] for line in random_lines(1, 8)]
    page = replace(page_of(columns, (400, 1500)), script=Script("ttb-lr"))
    assert shared(page, page) == [CopyMatch(0, 1, 1)]


@pytest.mark.parametrize("other_lines", [0, 6])
def test_a_shared_heading_is_not_a_copy(other_lines: int) -> None:
    heading = random_lines(1, 3)
    filled, other = (page_of(heading + random_lines(seed, count, 150)) for seed, count in ((2, 6), (3, other_lines)))
    assert shared(filled, other) == shared(other, filled) == []


def test_every_copy_among_many_pages_is_listed() -> None:
    pages = [page_of(random_lines(seed % 10, 8)) for seed in range(200)]
    assert [match.index for match in shared(pages[3], *pages)] == list(range(3, 200, 10))


def test_a_crowded_page_stays_small_and_is_still_known() -> None:
    lines, size = random_lines(1, 200), (1500, 10_000)
    page = page_of(lines, size)
    assert fingerprint(page).dtype == np.int16
    assert fingerprint(page).nbytes <= 12_000
    assert [match.index for match in shared(page_of(lines[:5], (1500, 250)), page)] == [0]


def test_too_little_writing_matches_nothing() -> None:
    lines = random_lines(1, 8)
    page = page_of(lines)
    for little in (page_of([]), page_of([lines[0][:1]])):
        assert fingerprint(little).size == 0
        assert shared(little, little, page) == []
        assert shared(page, little, page) == [CopyMatch(1, 1, 1)]
    assert shared(page) == []
