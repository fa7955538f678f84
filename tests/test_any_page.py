"""Pages that are turned, illustrated, captioned, glossed, tiny or pasted together."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import pytest
from helpers import QUESTIONED, column, manifest, matches, read, records, references, saved, scribe
from PIL import Image, ImageDraw, ImageFont

import scribe_cli
from models.training.page_reader import clutter
from scribe_cli.choices import ReadingOptions
from scribe_cli.descriptors.measures import line_distances
from scribe_cli.formats.images import read_image
from scribe_cli.formats.sources import Source
from scribe_cli.page import Doubt, ReadingOverrides, Script
from scribe_cli.reading.pages import read_page
from scribe_cli.scoring.agreement import HowRead, overrides_for_agreement
from scribe_cli.segmentation import orientation, page_reader
from scribe_cli.segmentation.ink import dark_on_light
from scribe_cli.segmentation.sizing import main_letter_height, read_at_its_size


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def with_margin(image, right=0, below=0):
    return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=int(np.median(image)))


def inked(page, picture, x, y):
    """Lay a picture on white into a page, in place."""
    patch = page[y : y + picture.shape[0], x : x + picture.shape[1]]
    patch[:] = patch * (picture / np.percentile(picture, 60)).clip(0, 1)


def one_line(seed, letter_height, length):
    """One grey line of hand B, without the margins of its page."""
    page = grey(column("B", seed, letter_height=letter_height, length=length).image)
    return page[3 * letter_height : -3 * letter_height, 2 * letter_height : -2 * letter_height]


class VerifiedPage(NamedTuple):
    file: Path
    result: Any


@pytest.fixture(scope="module")
def upright(profile, tmp_path_factory):
    """The questioned page as it stands, and the result of its true claim."""
    file = saved(np.asarray(Image.open(QUESTIONED)), tmp_path_factory.mktemp("upright") / "page.png")
    return VerifiedPage(file, scribe_cli.verify(file, profile, "A")[0])


def turned(file, quarters, folder):
    """Save a copy of an image that is turned anticlockwise by so many quarters."""
    return saved(np.rot90(np.asarray(Image.open(file)), quarters), folder / f"{file.stem}-{quarters}.png")


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_page_gets_the_upright_result_with_boxes_in_its_own_pixels(tmp_path, profile, upright, quarters):
    file, expected = upright
    (result,) = scribe_cli.verify(turned(file, quarters, tmp_path), profile, "A")
    assert (result.turned, result.verdict, result.soft) == (90 * quarters, "supported", expected.soft)
    mask = np.zeros(Image.open(file).size[::-1], np.uint8)
    x1, y1, x2, y2 = expected.sentences[0].words[0].box
    mask[y1:y2, x1:x2] = 1
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(np.rot90(mask, quarters)))
    assert result.sentences[0].words[0].box == (x, y, x + width, y + height)


def test_the_report_of_a_turned_page_shows_and_measures_it_upright(tmp_path, profile, upright):
    files = (upright.file, turned(upright.file, 1, tmp_path))
    shown = []
    for file in files:
        scribe("verify", file, "--hands", profile, "--claim", "A", "--report", tmp_path / f"{file.stem}.html")
        html = (tmp_path / f"{file.stem}.html").read_text(encoding="utf-8")
        shown.append(re.findall(r'"box": ?(\[[\d, ]+\])', html))
    assert shown[0] == shown[1]
    assert len(shown[0]) == sum(len(sentence.words) for sentence in upright.result.sentences)
    assert line_distances(read(files[1])) == line_distances(read(files[0]))


@pytest.fixture
def _no_way_up(monkeypatch):
    """As for a script that the reader has never seen."""
    monkeypatch.setattr(orientation, "_log_odds_inverted", lambda maps: 0.0)


@pytest.mark.usefixtures("_no_way_up")
@pytest.mark.parametrize(("quarters", "claim"), [(1, "A"), (2, "A"), (2, "B"), (3, "B")])
def test_the_references_show_the_way_up_whichever_hand_is_claimed(tmp_path, profile, upright, quarters, claim):
    file = turned(upright.file, quarters, tmp_path)
    assert read(file).doubts & {Doubt.WAY_UP, Doubt.VERTICAL}
    (result,) = scribe_cli.verify(file, profile, claim)
    assert result.turned == 90 * quarters
    assert result.soft == pytest.approx(upright.result.soft if claim == "A" else 1 - upright.result.soft, abs=1e-5)


@pytest.mark.usefixtures("_no_way_up")
def test_the_other_pages_of_a_run_show_the_way_up(tmp_path):
    first, second, third = (saved(Image.open(page), tmp_path / f"{page.stem}.png") for page in references(1, 2, 3))
    as_they_stand = scribe_cli.compare([first, second, third])
    one_over = scribe_cli.compare([turned(first, 2, tmp_path), second, third])
    assert [pair.score for pair in one_over] == [pair.score for pair in as_they_stand]


def test_a_doubtful_page_follows_its_run_and_a_plain_one_does_not():
    plain, doubtful = HowRead(Script("rtl", True), 0, frozenset(), None), frozenset([Doubt.DIRECTION])
    latin = replace(plain, script=Script("ltr"))
    run = [plain, plain, plain, latin, replace(latin, doubts=doubtful)]
    assert overrides_for_agreement(run) == [ReadingOverrides()] * 4 + [ReadingOverrides("rtl", True)]


def test_crops_of_a_turned_page_give_its_scores(tmp_path, profile, upright):
    scribe_cli.crop(turned(upright.file, 1, tmp_path), tmp_path / "crops")
    for given in (tmp_path / "crops", tmp_path / "crops" / "page-1.xml"):
        assert scribe_cli.verify(given, profile, "A")[0].soft == upright.result.soft


def test_plants_a_stamp_and_a_printed_caption_are_not_writing(tmp_path):
    known = column()
    rng = np.random.default_rng(5)
    page = with_margin(grey(known.image), right=clutter.SIDE, below=100)
    inked(page, clutter.plant(rng), known.image.shape[1], 0)
    inked(page, clutter.stamp(rng), known.image.shape[1], clutter.SIDE)
    captioned = Image.fromarray(page)
    caption = "The City Museum, Department of Manuscripts. Photograph 2019."
    ImageDraw.Draw(captioned).text((70, len(page) - 70), caption, 20, ImageFont.load_default(26))
    found = read(saved(captioned, tmp_path / "herbal.png"))
    assert len(found.lines) == 14
    assert found.letter_height == pytest.approx(
        read(saved(known.image, tmp_path / "plain.png")).letter_height, rel=0.02
    )
    assert max(c.box[2] for c in found.characters) < known.image.shape[1]
    assert np.mean([each is not None for each in matches(known.letters, found.characters)]) > 0.95


def test_tiles_give_what_the_whole_image_does(monkeypatch):
    image = np.tile(grey(column().image), (2, 3))
    whole = page_reader.read_maps(image, 22)
    monkeypatch.setattr(page_reader, "_TILE", 320)
    assert np.abs(page_reader.read_maps(image, 22).middle - whole.middle).mean() < 0.003


def sheet(hands, file):
    """Save one image with a column by each of `hands`, from right to left."""
    return saved(np.hstack([column(hand * 14, 30 + n).image for n, hand in enumerate(hands)][::-1]), file)


def test_a_sheet_in_two_rows_loses_no_column(tmp_path):
    columns = [column(seed=30 + n) for n in range(3)]
    page = read(saved(np.tile(np.hstack([each.image for each in columns]), (2, 3, 1)), tmp_path / "sheet.png"))
    assert len(page.lines) == 18 * 14
    assert len(page.characters) == pytest.approx(6 * sum(len(each.letters) for each in columns), rel=0.03)
    assert page.coverage.read > 0.98


def test_a_long_sheet_is_not_taken_for_a_negative(data):
    columns = [read_image(file) for file in sorted((data / "isaiah").glob("*.jpg"))[2:20]]
    assert main_letter_height(read_at_its_size(dark_on_light(np.hstack(columns)))) == pytest.approx(25, rel=0.15)


@pytest.mark.parametrize("between", ["a gutter that leans", "a seam that shows the backdrop"])
def test_lines_do_not_run_on_into_the_next_column(tmp_path, between):
    left, right = (grey(column(seed=seed).image) for seed in (30, 31))
    inked_columns = np.flatnonzero((left < 0.6 * np.median(left)).sum(0) > 8)
    left, right = left[:, : inked_columns[-1] + 30], right[:, inked_columns[0] - 30 :]
    if "seam" in between:
        page = np.hstack([left, np.zeros((len(left), 30), np.uint8), right])
    else:
        shear = np.array([[1, 0.07, -0.035 * len(left)], [0, 1, 0]])
        page = np.hstack([left, right])
        page = cv2.warpAffine(page, shear, page.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    assert [line.block for line in read(saved(page, tmp_path / "sheet.png")).lines] == [1] * 14 + [2] * 14


def test_a_column_in_another_hand_is_named_and_the_sheet_is_not_supported(tmp_path, profile):
    (whole,) = scribe_cli.verify(sheet("AAAA", tmp_path / "one.png"), profile, "A")
    (mixed,) = scribe_cli.verify(sheet("ABAB", tmp_path / "two.png"), profile, "A")
    assert (whole.verdict, whole.odd_parts) == ("supported", [])
    assert (mixed.verdict, mixed.odd_parts) == ("inconclusive", [(15, 28), (43, 56)])
    assert "15-28, 43-56" in mixed.reason


@pytest.fixture
def half_sideways(tmp_path, upright):
    """A page with nine sideways lines to the right of its text, and the x at which they begin."""
    level = grey(np.asarray(Image.open(upright.file)))
    sideways = np.rot90(grey(column("B" * 9, length=600).image))
    page = with_margin(level, right=sideways.shape[1])
    page[: len(sideways), level.shape[1] :] = sideways[: len(level)]
    return saved(page, tmp_path / "half.png"), level.shape[1]


def test_a_page_with_much_unread_is_not_supported_and_says_where(profile, half_sideways):
    file, edge = half_sideways
    (result,) = records("verify", file, "--hands", profile, "--claim", "A")
    assert result["verdict"] == "inconclusive"
    assert 0.5 < result["coverage"]["read"] < 0.8
    assert result["coverage"]["unread"][0][0] > edge
    assert ",".join(map(str, result["coverage"]["unread"][0])) in result["reason"]
    assert scribe_cli.verify(file, profile, "A", select="1-14")[0].verdict == "supported"


def test_a_badly_read_reference_is_named_and_left_out(tmp_path, half_sideways):
    hands = manifest(tmp_path / "hands.csv", A=[*references(1, 2), half_sideways[0]], B=references(7, 8))
    info = scribe_cli.enroll(hands, tmp_path / "hands.scribe")
    assert [hand.pages for hand in info.hands] == [2, 2]
    assert any("half.png was read badly" in warning for warning in info.warnings)


def additions_on(file):
    return read_page(Source("", file, list_additions=True), ReadingOptions()).additions


def test_additions_are_listed_and_chosen_by_their_zone_and_number(tmp_path):
    page = with_margin(grey(column().image), right=120)
    inked(page, one_line(3, 13, 220), 300, 221)
    inked(page, np.rot90(one_line(4, 18, 420), -1), 870, 200)
    file = saved(page, tmp_path / "glossed.png")
    assert len(read(file).lines) == 14
    assert [(each.zone, each.number) for each in additions_on(file)] == [("interlinear", 1), ("margin", 1)]
    (gloss,) = read(file, zone="interlinear", select="1").lines
    (note,) = read(file, zone="margin").lines
    assert 205 < gloss.box[1] < gloss.box[3] < 265
    assert note.turn == 270
    assert note.box[0] > 860
    assert len(note.characters) == pytest.approx(len(column("B", 4, letter_height=18, length=420).letters), abs=4)


def test_a_small_note_in_the_margin_is_found_and_a_blot_is_not(tmp_path):
    page = with_margin(grey(column().image), right=400)
    inked(page, one_line(3, 11, 220), 950, 300)
    cv2.circle(page, (1020, 600), 14, 40, -1)
    (note,) = additions_on(saved(page, tmp_path / "noted.png"))
    left, top, _, bottom = note.box
    assert note.zone == "margin"
    assert left > 930
    assert 280 < top < bottom < 360


def test_writing_too_small_to_judge_is_undecided_and_smaller_still_is_refused(tmp_path, profile):
    image = Image.open(QUESTIONED)
    small, tiny = (saved(image.reduce(times), tmp_path / f"{times}.png") for times in (3, 6))
    for claim in "AB":
        (result,) = scribe_cli.verify(small, profile, claim)
        assert result.verdict == "inconclusive"
        assert "at least 10 pixels" in result.reason
    assert scribe_cli.verify(tiny, profile, "A")[0].error.code == "too_small"


def test_cursive_latin_and_arabic_are_read_in_their_own_directions(data):
    latin = sorted((data / "medieval").glob("*/*.jpg"))[::25]
    assert {read(file, sidecars=False).script.direction for file in latin} == {"ltr"}
    arabic = [read(file, sidecars=False) for file in sorted((data / "muharaf-pages").glob("*.jpg"))]
    assert {(page.script.direction, page.script.joined, page.turned) for page in arabic} == {("rtl", True, 0)}
