"""The desk, in a real browser and through its server."""

import json
import shlex
import shutil
import urllib.error
import urllib.request
from urllib.parse import quote

import cv2
import numpy as np
import pytest
from desk_driver import Tab, chromium, running_desk
from helpers import QUESTIONED, ROOT, column, read, records, references, saved
from PIL import Image

import scribe_cli
from scribe_cli.correcting import edits, named_hands
from scribe_cli.correcting.open_page import OpenPage
from scribe_cli.formats.sources import sources_of

NAME = "<img src=x onerror=alert(1)> עמוד.png"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with chromium() as launched:
        yield launched


def page_with_a_note(file):
    """Eight lines, and in the margin a note at 50 degrees. Gives the note's corners."""
    page, note = column("A" * 8).image, column("A", seed=3, length=330).image[70:120, 60:400]
    matrix = cv2.getRotationMatrix2D((170, 25), 50, 1) + [[0, 0, 10], [0, 0, 250]]
    ground = np.median(page, (0, 1)).tolist()
    saved(np.hstack([cv2.warpAffine(note, matrix, (360, len(page)), borderValue=ground), page]), file)
    return (np.array([[0, 0, 1], [340, 0, 1], [340, 50, 1], [0, 50, 1]]) @ matrix.T).tolist()


def boxes(lines):
    return [tuple(glyph["box"]) for line in lines for glyph in line["glyphs"]]


def test_each_correction_is_kept_and_verify_gives_the_desks_figures(browser, profile, tmp_path):
    corners, image = page_with_a_note(tmp_path / NAME), (tmp_path / NAME).read_bytes()
    shutil.copy(profile, tmp_path / "hands.scribe")
    with running_desk(tmp_path) as address:
        tab = Tab(browser, address)
        tab.open(NAME)
        assert (tab.page.inner_text("h1"), tab.page.locator("img[src=x]").count()) == (NAME, 0)
        tab.keys("d")
        tab.draw_round(corners)
        assert [line["turn"] for line in tab.lines() if line["turn"]] == [pytest.approx(50, abs=2)]
        tab.enter("p", "the <b>note</b>; {1}")
        tab.page.click("#turn-line")
        tab.settled()
        assert [line["turn"] for line in tab.lines() if line["turn"]] == [pytest.approx(230, abs=2)]
        tab.page.focus("#page")
        tab.keys("Control+z", "v", "3")

        before = [line for line in tab.lines() if line["zone"] == "main"]
        tab.click_in(before[7]["glyphs"][2]["box"])
        tab.keys("Delete", "Control+z", "Control+Shift+z", "a", "1")
        x1, y1, x2, y2 = before[5]["glyphs"][1]["box"]
        tab.draw_round([(x1, y1), (x2, y1), (x2, y2), (x1, y2)])
        tab.keys("Delete", "v", "ArrowLeft", "Shift+ArrowLeft", "m")
        tab.enter("l", "aleph")
        tab.keys("x")
        tab.click_in(widest := max(boxes(before[2:3]), key=lambda box: box[2] - box[0]))
        tab.keys("v", "2")
        tab.click_in(before[3]["glyphs"][0]["box"])
        tab.enter("p", "the <b>note</b>; {1}")
        tab.keys("g")
        tab.page.select_option("#sheet-letter", "")
        tab.page.click("#cells button")
        tab.page.fill("#sheet-new", "ב")
        tab.page.press("#sheet-new", "Enter")
        tab.settled()
        tab.keys("Escape")
        corrected = tab.lines()
        main = [line for line in corrected if line["zone"] == "main"]
        counts = [len(now["glyphs"]) - len(then["glyphs"]) for now, then in zip(main, before[:7], strict=True)]
        assert (counts, widest in boxes(main)) == ([-1, 0, 1, 0, 0, -1, 0], False)
        assert [glyph["letter"] for glyph in main[0]["glyphs"][:3]] == ["א", "ב", ""]

    with running_desk(tmp_path) as address:
        tab = Tab(browser, address)
        assert tab.page.inner_text(".mark.corrected") == "corrected"
        tab.open(NAME)
        assert tab.lines() == corrected
        for about in ("the page's main text", "the <b>note</b>; {1}"):
            tab.page.select_option("#about", label=about)
            answer, command = tab.ask("verify")
            (result,) = records(*shlex.split(command)[1:], cwd=tmp_path)
            assert f"soft {result['soft']:.3f}" in answer and f"{result['log10_lr']:+.2f}" in answer
            words = [word for sentence in result["sentences"] for word in sentence["words"]]
            judged = [tuple(character["box"]) for word in words for character in word["characters"]]
            if about.endswith("text"):
                assert judged == boxes(main)
        assert set(boxes([line for line in corrected if line["turn"]])) < set(judged) and len(judged) < 25
        with tab.page.expect_download() as download:
            tab.page.click("text=Report as PDF")
        assert download.value.path().read_bytes().startswith(b"%PDF") and tab.errors == []
    assert (tmp_path / NAME).read_bytes() == image
    assert {file.name for file in tmp_path.iterdir()} == {NAME, f"{NAME[:-4]}.scribe.xml", "hands.scribe"}


def test_no_edit_is_lost_in_silence(browser, tmp_path):
    saved(column("A" * 4).image, tmp_path / "p.png")
    with running_desk(tmp_path) as address:
        one, other = Tab(browser, address), Tab(browser, address)
        for tab in (one, other):
            tab.open("p.png")
            tab.keys("3", "ArrowDown")
        (in_the_way := tmp_path / "p.scribe.xml").mkdir()
        one.keys("Delete")
        assert "was not saved" in one.page.inner_text("#trouble") and len(one.lines()) == 4
        in_the_way.rmdir()
        one.page.click("#try-again")
        one.settled()
        other.keys("Delete")
        assert "changed in another tab" in other.page.inner_text("#trouble")
        assert len(one.lines()) == len(other.lines()) == len(read(tmp_path / "p.png").lines) == 3
    other.keys("ArrowDown", "Delete")
    assert "not saved. The desk is not answering" in other.page.inner_text("#trouble") and len(other.lines()) == 3


def test_pages_are_turned_named_enrolled_and_searched(browser, tmp_path):
    for name, hand in (("a", "A"), ("b", "A"), ("c", "C")):
        saved(column(hand * 5, seed=ord(name)).image, tmp_path / f"{name}.png")
    Image.new("L", (600, 600), 220).save(tmp_path / "blank.png")
    with running_desk(tmp_path) as address:
        tab = Tab(browser, address)
        assert tab.page.inner_text(".leaf:has-text('blank') .mark.bad") == "not read"
        for page, scribe in (("a.png", "=A"), ("c.png", "C")):
            tab.page.get_by_role("checkbox", name=page).check()
            tab.page.fill("#scribe", scribe)
            tab.page.press("#scribe", "Enter")
            tab.page.wait_for_selector(f".scribe:text-is('{scribe}')")
        tab.page.click("#go")
        tab.page.click("#cancel")
        tab.page.wait_for_selector("#answer :text('Cancelled')")
        assert not (tmp_path / "hands.scribe").exists()
        assert tab.ask("enroll")[1] == "scribe enroll desk-hands.csv -o hands.scribe"
        assert [hand.name for hand in scribe_cli.info(tmp_path / "hands.scribe").hands] == ["=A", "C"]
        tab.open("b.png")
        tab.ask("search")
        assert tab.page.locator("#answer a").all_inner_texts() == [f"{name}.png ({tmp_path.name})" for name in "ac"]
        tab.page.click("#turn-over")
        tab.settled()
        assert read(tmp_path / "b.png").turned == 180 and tab.errors == []


def status_of(address, data=None, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(address, data, headers)) as answer:
            return answer.status
    except urllib.error.HTTPError as error:
        return error.code


def test_only_its_own_page_is_answered_and_only_from_its_folder(tmp_path):
    (folder := tmp_path / "desk").mkdir()
    for place in (tmp_path / "secret.jpg", folder / "a.jpg", folder / "b.jpg"):
        shutil.copy(QUESTIONED, place)
    (folder / "link.jpg").symlink_to(tmp_path / "secret.jpg")
    (folder / "b.scribe.xml").symlink_to(tmp_path / "elsewhere.xml")
    with running_desk(folder) as address:
        origin, thumbnail = address.rsplit("/", 2)[0], address + "thumbnail?page="
        assert origin.startswith("http://127.0.0.1:")
        assert status_of(thumbnail + quote("a.jpg#1"), Origin=origin) == 200
        refused = [
            status_of(origin + "/"),
            status_of(origin + "/wrong/folder"),
            status_of(address + "folder", Host="example.org"),
            status_of(address + "marks", b"[]", Origin="http://example.org"),
        ]
        assert refused == [403] * 4
        for page in ("../secret.jpg", str(tmp_path / "secret.jpg"), "link.jpg", "b.jpg"):
            assert status_of(thumbnail + quote(f"{page}#1")) == 422
        assert status_of(address + "%2e%2e/routes.py") == 404
        question = {"command": "identify", "page": "a.jpg#1", "hands": "../secret.scribe"}
        assert status_of(address + "tasks", json.dumps(question).encode()) == 422


def opened(file):
    page = OpenPage(sources_of(file)[0])
    page.refresh()
    return page


def test_an_edit_changes_no_other_score_and_undoing_it_leaves_no_trace(profile, tmp_path):
    page = opened(shutil.copy(QUESTIONED, tmp_path))

    def scores():
        (result,) = scribe_cli.verify(tmp_path / QUESTIONED.name, profile, "A")
        return [character.p for word in result.words() for character in word.characters]

    before = scores()
    page.apply(edits.Delete([(0, 0, 0)]), page.version)
    assert scores() == pytest.approx(before[1:], abs=1e-4)
    page.undo(page.version)
    assert [file.name for file in tmp_path.iterdir()] == [QUESTIONED.name]


def test_corrections_made_elsewhere_are_kept_beside_the_desks(tmp_path):
    theirs = (ROOT / "tests/release-2.0/questioned.scribe.xml").read_bytes() + b"<!-- my note -->"
    (tmp_path / "questioned.scribe.xml").write_bytes(theirs)
    page = opened(shutil.copy(QUESTIONED, tmp_path))
    for _ in range(2):
        page.apply(edits.Delete([(0, 0, 0)]), page.version)
    assert [file.read_bytes() for file in tmp_path.glob("*.bak")] == [theirs]


def test_one_page_of_a_long_file_has_its_own_corrections(tmp_path):
    first, second = (Image.open(file).crop((0, 0, 892, 330)) for file in references(1, 2))
    first.save(book := tmp_path / "book.tif", save_all=True, append_images=[second])
    page = OpenPage(sources_of(book)[1])
    page.refresh()
    page.apply(edits.Rezone([(0, 0, 0)], "margin"), page.version)
    assert [file.name for file in tmp_path.glob("*.xml")] == ["book.p2.scribe.xml"]
    assert [each.counts["lines"] for each in scribe_cli.crop(book, tmp_path / "c", zone="margin", jobs=1)[1:]] == [1]


@pytest.mark.parametrize(
    "edit",
    [
        edits.Merge([(0, 0, 0), (1, 0, 0)]),
        edits.Delete([(99, 0, 0)]),
        edits.Relabel([(0, 0, 0)], "<b>"),
        edits.Gather([(0, 0, 0)], " "),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(edit, tmp_path):
    page = opened(saved(column("A" * 4).image, tmp_path / "p.png"))
    with pytest.raises(scribe_cli.UsageError):
        page.apply(edit, page.version)
    assert not page.is_corrected


def test_a_list_of_references_that_was_edited_is_not_replaced(tmp_path):
    named_hands.attribute(tmp_path, [named_hands.Attribution("a.jpg", 1, "", "A")])
    file = tmp_path / named_hands.FILE_NAME
    file.write_text(mine := file.read_text("utf-8").replace(",A,", ",Anna,"), "utf-8")
    with pytest.raises(scribe_cli.UsageError, match="edited elsewhere"):
        named_hands.attribute(tmp_path, [named_hands.Attribution("b.jpg", 1, "", "B")])
    assert file.read_text("utf-8") == mine


def test_a_line_that_is_cut_again_keeps_its_place_in_the_main_text(tmp_path):
    page = opened(saved(column("A" * 5).image, tmp_path / "p.png"))
    before = [len(line.characters) for line in read(tmp_path / "p.png").lines]
    page.apply(edits.Cut(page.layout.lines[2].outline.tolist()), page.version)
    assert [len(line.characters) for line in read(tmp_path / "p.png").lines] == pytest.approx(before, abs=2)
