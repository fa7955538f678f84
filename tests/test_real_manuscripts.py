"""A few checks on real writing. The full figures come from `benchmarks`."""

import csv

import cv2
import numpy as np
import pytest
from helpers import manifest, read, saved
from PIL import Image

import scribe_cli
from scribe_cli.descriptors.canvas import compose
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.profiles.archive import open_profile


def test_isaiah_columns_are_cut_as_transcribed(data):
    for name in ("col05", "col27", "col40"):
        page, text = (
            read(data / "isaiah" / f"{name}.jpg", sidecars=False),
            (data / "isaiah" / f"{name}.txt").read_text("utf-8"),
        )
        assert len(page.lines) == pytest.approx(len(text.strip().splitlines()), abs=1)
        assert len(page.characters) == pytest.approx(sum(map(str.isalpha, text)), rel=0.1)


def test_isaiahs_scribes_are_told_apart_and_other_scrolls_are_neither(data, tmp_path):
    def columns(*numbers):
        return [data / "isaiah" / f"col{number}.jpg" for number in numbers]

    hands = manifest(tmp_path / "hands.csv", A=columns(11, 14, 16, 19, 21, 24), B=columns(30, 34, 36, 39, 41, 45))
    a, b, *others = scribe_cli.identify([*columns(20, 38), data / "other-scrolls"], hands)
    assert (a.best, b.best, {other.best for other in others}) == ("A", "B", {None})


@pytest.mark.parametrize(
    ("file", "direction", "joined"),
    [
        ("eutyches/f10r.jpg", "ltr", False),
        ("other-scrolls/1qs-01.jpg", "rtl", False),
        ("ahawp-paragraphs/user003/user003_paragraph_1.jpg", "rtl", True),
        ("vertical/ndl_1287221_0002.png", "ttb-rl", True),
    ],
)
def test_the_script_is_recognised(data, file, direction, joined):
    page = read(data / file, sidecars=False)
    assert (page.script.direction, page.script.joined) == (direction, joined)


def test_layouts_of_seven_producers(data):
    with (data / "layouts" / "index.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 7
    for row in rows:
        assert len(read_layout((data / "layouts" / row["path"]).with_suffix(".xml")).lines) == pytest.approx(
            int(row["lines"]), rel=0.1
        )


def test_a_stained_line_is_still_labelled(data):
    line = read(data / "isaiah" / "col10.jpg", select="16-18").characters
    assert sum(character.letter is not None for character in line) > 0.85 * len(line)


def test_a_poorer_photograph_hardly_moves_the_vote(data, tmp_path):
    pages = sorted((data / "isaiah").glob("*.jpg"))
    hands = manifest(tmp_path / "hands.csv", A=pages[4:22:3], B=pages[23:41:3])
    image = Image.open(pages[17])
    for factor in (0.75, 1, 2):
        saved(image.resize([round(side * factor) for side in image.size]), tmp_path / f"{factor}.bmp")
    votes = [result.soft for result in scribe_cli.verify(tmp_path, hands, "A", sidecars=False)]
    assert min(votes) > 0.6 and max(votes) - min(votes) < 0.03


def test_a_word_keeps_its_dots(data):
    ink = compose(read(data / "ahawp-words/user079/user079_ghaleez_012.png").characters)[0]
    marks = cv2.connectedComponents((ink > 50).view(np.uint8))[0] - 1
    assert marks == 6  # two strokes and four dots


def test_joined_hands_are_identified_by_their_strokes_too(data, tmp_path):
    def paragraph(writer, number):
        return data / "ahawp-paragraphs" / writer / f"{writer}_paragraph_{number}.jpg"

    writers = ["user003", "user007", "user017", "user019"]
    hands = manifest(tmp_path / "hands.csv", **{name: [paragraph(name, 1), paragraph(name, 3)] for name in writers})
    found = scribe_cli.identify([paragraph(name, 2) for name in writers], hands)
    assert [each.ranking[0].scribe for each in found] == writers
    scribe_cli.crop(paragraph("user003", 2), tmp_path / "crops")
    scribe_cli.features(tmp_path / "crops", tmp_path / "features.npz", hands=hands)
    assert np.load(tmp_path / "features.npz")["features"].shape[1] == 778 + 256


def test_a_region_is_read_in_its_pages_direction_and_without_its_corners(data):
    page = read(data / "isaiah" / "col33.jpg", region="300,528,500,522,725,518,725,556,500,556,300,566")
    assert page.script.direction == "rtl"
    assert max(c.box[3] for c in page.characters if c.box[0] > 510) <= 558


def test_a_layout_that_marks_only_the_folio_number_hides_no_text(data):
    assert len(read(data / "medieval/bnf-it-820/btv1b52500670h_f9.jpg").lines) == pytest.approx(24, abs=1)


def test_single_words_are_all_read_as_one_script_and_judged_by_their_texture(data, tmp_path):
    writers = ["user001", "user005", "user021"]
    words = {name: sorted((data / "ahawp-words" / name).glob("*.png")) for name in writers}
    hands = manifest(tmp_path / "hands.csv", **{name: files[:50:3] for name, files in words.items()})
    scribe_cli.enroll(hands, tmp_path / "words.scribe")
    contents = open_profile(tmp_path / "words.scribe").contents
    assert (contents.recipe.name, contents.recipe.unit) == ("default", "word")
    assert {(page.direction, page.joined) for page in contents.stored} == {("rtl", True)}
    found = scribe_cli.identify([file for name in writers for file in words[name][50::5]], tmp_path / "words.scribe")
    assert np.mean([each.ranking[0].scribe in each.path for each in found]) > 0.8


def test_the_references_show_which_way_up_a_sideways_note_is(data, tmp_path):
    hands = manifest(tmp_path / "hands.csv", B=[data / "isaiah" / f"col{number}.jpg" for number in (34, 36)])
    (note,) = scribe_cli.verify(data / "isaiah" / "col33.jpg", hands, "B", region="80,590,135,1270")
    assert note.turned == 90
