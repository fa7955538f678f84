"""A crop folder that is moved, copied, sent to a colleague, tidied, or written by an earlier release."""

import pickle
import shutil
from pathlib import Path

import pytest
from helpers import QUESTIONED, ROOT, SAMPLES, read, saved
from lxml import etree
from PIL import Image
from test_corrections import edited, inks, points, table, without_line_1

import scribe_cli
from scribe_cli.outputs import cropping


def four_lines(page=QUESTIONED):
    return Image.open(page).crop((0, 40, 892, 300))


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    scribe_cli.crop(saved(four_lines(), folder / "leaf.jpg"), folder / "crops")
    return folder


def moved_with_its_image(project):
    return project.rename(project.with_name("moved")) / "crops"


def moved_alone(project):
    return (project / "crops").rename(project.with_name("crops"))


def copied_with_links_followed(project):
    return shutil.copytree(project, project.with_name("copy")) / "crops"


def sent_to_a_colleague(project):
    crops = shutil.copytree(project / "crops", project.with_name("crops"))
    shutil.rmtree(project)
    return crops


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("move", [moved_with_its_image, moved_alone, copied_with_links_followed, sent_to_a_colleague])
def test_a_folder_can_be_corrected_and_cut_again_wherever_it_goes(project, move, force):
    image, whole = (project / "leaf.jpg").read_bytes(), read(project / "leaf.jpg")
    crops = move(project)
    edited(crops / "leaf.xml", without_line_1)
    for given in (crops, crops / "leaf.xml"):
        assert scribe_cli.crop(given, crops, force=force)[0].counts["lines"] == 3
        assert (crops / "leaf.jpg").read_bytes() == image
    assert inks(read(crops)) == inks(whole)[len(whole.lines[0].characters) :]


def test_an_image_that_has_gone_keeps_its_crops_when_another_takes_its_name(project):
    first = table(project / "crops")
    (project / "leaf.jpg").unlink()
    (project / "other").mkdir()
    scribe_cli.crop(saved(four_lines(SAMPLES / "unenrolled.jpg"), project / "other" / "leaf.jpg"), project / "crops")
    rows = table(project / "crops")
    assert rows[: len(first)] == first and rows[-1]["crop"].startswith("leaf-2/")


def test_the_pages_of_a_tiff_keep_the_pictures_that_their_xml_names(tmp_path):
    book = saved(four_lines(), tmp_path / "book.tif", save_all=True, append_images=[four_lines()])
    scribe_cli.crop(book, crops := tmp_path / "crops")
    before = sorted(crops.iterdir())
    scribe_cli.crop(crops, crops)
    assert sorted(crops.iterdir()) == before


def test_corrections_beside_the_image_are_asked_for_and_then_followed(project):
    crops = project / "crops"
    edited(crops / "leaf.xml", without_line_1, project / "leaf.scribe.xml")
    assert "leaf.scribe.xml was not used" in read(crops).warnings[0]
    shutil.copy(project / "leaf.scribe.xml", crops / "leaf.xml")
    assert read(crops).warnings == ()
    scribe_cli.crop(project / "leaf.jpg", crops)
    assert (len(read(crops).lines), read(crops).warnings) == (3, ())


def test_deleted_crops_stay_deleted_until_the_page_is_cleared_away(project):
    crops, count = project / "crops", len(table(project / "crops"))
    for name in ("leaf/l001_w01_c01.png", "characters.csv"):
        (crops / name).unlink()
    with pytest.raises(scribe_cli.InputError, match="picture of the cuts"):
        read(crops / "leaf.overlay.png")
    assert scribe_cli.crop(project / "leaf.jpg", crops)[0].counts["characters"] == count - 1
    shutil.rmtree(crops / "leaf")
    assert "--force" in scribe_cli.crop(project / "leaf.jpg", crops)[0].error.message
    (crops / "characters.csv").unlink()
    assert scribe_cli.crop(project / "leaf.jpg", crops)[0].counts["characters"] == count


def test_a_folder_without_a_ledger_keeps_its_deletions_and_its_overlay(project):
    crops, rows = project / "crops", table(project / "crops")
    shutil.rmtree(crops / ".scribe-ledger")
    (crops / rows[3]["crop"]).unlink()
    overlay = (crops / "leaf.overlay.png").read_bytes()
    for _ in range(2):
        scribe_cli.crop(project / "leaf.jpg", crops)
        assert (table(crops), (crops / "leaf.overlay.png").read_bytes()) == (rows[:3] + rows[4:], overlay)


def test_a_worker_is_sent_no_more_for_a_long_batch_than_for_one_page(project, monkeypatch):
    sizes = []
    monkeypatch.setattr(
        cropping, "each_page", lambda work, sources, *_: sizes.append(len(pickle.dumps((work, sources[0])))) or []
    )
    pages = [shutil.copy(project / "leaf.jpg", project / f"{number}.jpg") for number in range(20)]
    for batch in (pages[:1], pages):
        scribe_cli.crop(batch, project / "crops")
    assert sizes[0] == sizes[1]


def test_a_gloss_that_had_no_baseline_gets_one_for_kraken_and_is_read_as_before(project):
    def gloss_without_baseline(tree):
        etree.strip_elements(tree, "{*}UserDefined", "{*}Word", "{*}Baseline")
        tree.find(".//{*}TextLine").set("custom", "structure {type:InterlinearLine;}")

    edited(project / "crops" / "leaf.xml", gloss_without_baseline, project / "leaf.xml")
    scribe_cli.crop(project / "leaf.jpg", project / "again")
    xml = project / "again" / "leaf.xml"
    gloss = etree.parse(xml).findall(".//{*}TextLine")[-1]
    across, down = points(gloss, "Baseline")[-1] - points(gloss, "Baseline")[0]
    assert across > 10 * abs(down)
    assert inks(read(xml, zone="interlinear")) == inks(read(project / "leaf.jpg", zone="interlinear"))


def test_the_cuts_that_release_1_2_recorded_are_read_back(tmp_path):
    stored = Path(shutil.copy(ROOT / "tests" / "release-2.0" / "questioned.scribe.xml", tmp_path))
    page = read(shutil.copy(QUESTIONED, tmp_path))
    glyphs = etree.parse(stored).findall(".//{*}Glyph")
    assert (len(page.lines), len(page.characters)) == (2, len(glyphs))
    for character, glyph in zip(page.characters, glyphs, strict=True):
        assert character.box == (*points(glyph).min(0), *points(glyph).max(0))
        assert character.letter == glyph.findtext(".//{*}Unicode")
        recorded_ink = int(glyph.get("custom").removeprefix("ink {sum:").removesuffix(";}"))
        assert character.ink.sum() == pytest.approx(recorded_ink, rel=0.01)
