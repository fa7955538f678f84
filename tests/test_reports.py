import shutil

import pypdfium2
import pytest
from helpers import QUESTIONED, SAMPLES, manifest, references, scribe
from PIL import Image

import scribe_cli


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_bounded().split()) for page in pypdfium2.PdfDocument(pdf))


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    hands = manifest(
        tmp_path_factory.mktemp("names") / "hands.csv",
        **{"<b>": references(1, 2, 3), '#read("x")': references(9, 10, 11)},
    )
    return scribe_cli.verify(QUESTIONED, hands, "<b>")[0]


def test_the_pdf_has_the_results_numbers_and_names_as_typed(result, tmp_path):
    assert scribe_cli.report(result, tmp_path / "r.pdf", figures=tmp_path, paper="letter") == []
    text = text_of(tmp_path / "r.pdf")
    for wanted in (
        "Did <b> write this?",
        '#read("x")',
        f"soft {result.soft:.3f}",
        f"majority {result.majority:.3f}",
        "א",
    ):
        assert wanted in text
    for number, sentence in enumerate(result.sentences, 1):
        assert f"{number} {number} {sentence.soft:.2f} {sentence.majority:.2f}" in text
    assert pypdfium2.PdfDocument(tmp_path / "r.pdf")[0].get_size() == (612, 792)
    assert Image.open(tmp_path / "figure-along-the-text.png").width == 6.5 * 300


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_the_html_works_offline_in_a_browser(result, tmp_path):
    from playwright.sync_api import sync_playwright

    scribe_cli.report(result, tmp_path / "r.html")
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(message))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert (page.inner_text("h1"), page.locator("b").count()) == ("Did <b> write this?", 0)
        word = result.sentences[0].words[1]
        page.locator("#viewer rect").nth(1).click()
        page.select_option("#vote", "majority")
        assert f"majority vote {word.majority:.2f}" in page.inner_text("#word")
        assert page.locator("#word .sprite").count() == 3 * len(word.characters)
        width = page.locator("#viewer svg").bounding_box()["width"]
        page.fill("#zoom", "3")
        assert page.locator("#viewer svg").bounding_box()["width"] == pytest.approx(3 * width, rel=0.05)
        assert trouble == []


def test_a_saved_result_says_when_its_image_has_changed_or_moved(profile, tmp_path):
    page = shutil.copy(QUESTIONED, tmp_path / "page.jpg")
    scribe("verify", page, "--hands", profile, "--claim", "A", "-o", tmp_path / "r.json")
    assert scribe("report", tmp_path / "r.json", "-o", tmp_path / "r.pdf").stderr == ""
    shutil.copy(SAMPLES / "unenrolled.jpg", page)
    assert "has changed" in scribe("report", tmp_path / "r.json", "-o", tmp_path / "r.pdf").stderr
    page.unlink()
    scribe_cli.report(tmp_path / "r.json", tmp_path / "r.pdf")
    assert "has moved" in text_of(tmp_path / "r.pdf")


@pytest.mark.parametrize("command", ["identify", "batch", "compare", "pair", "survey", "evaluate", "rest"])
def test_every_command_prints_a_report(command, profile, tmp_path):
    arguments, wanted = {
        "identify": (["identify", QUESTIONED, "--hands", profile], "Identified: this writing"),
        "batch": (
            ["verify", SAMPLES, "--hands", profile, "--claim", "A"],
            "3 pages: inconclusive, 1; supported, 1; rejected, 1",
        ),
        "compare": (["compare", SAMPLES], "3 pairs"),
        "pair": (["compare", *references(1, 2)], "Stroke width"),
        "survey": (["survey", *references(6, 7, 8, 9, 10, 11)], "The writing before"),
        "evaluate": (
            ["evaluate", manifest(tmp_path / "h.csv", A=references(1, 2, 3), B=references(9, 10, 11))],
            "6 of 6",
        ),
        "rest": (["verify", QUESTIONED, "--against-rest", "--select", "1-4"], "The chosen passage"),
    }[command]
    scribe(*arguments, "-o", tmp_path / "r.json", "--report", tmp_path / "r.pdf")
    assert wanted in text_of(tmp_path / "r.pdf")
    scribe_cli.report(tmp_path / "r.json", tmp_path / "r.html")
    assert wanted in (tmp_path / "r.html").read_text("utf-8")
