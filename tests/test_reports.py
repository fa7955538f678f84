import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from helpers import QUESTIONED, SAMPLES, manifest, references, scribe

import scribe_cli

NAMES = ["a.jpg", "other/a.jpg", "c.jpg", "d.jpg"]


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
    assert scribe_cli.report(result, tmp_path / "r.pdf", paper="letter") == []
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
        assert f"{number} {sentence.soft:.2f} {sentence.majority:.2f}" in text
    assert pypdfium2.PdfDocument(tmp_path / "r.pdf")[0].get_size() == (612, 792)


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
        assert page.locator("#word .specimen").count() == 3 * len(word.characters)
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
        "identify": (["identify", QUESTIONED, "--hands", profile], "Identified: the writing points to A"),
        "batch": (
            ["verify", SAMPLES, "--hands", profile, "--claim", "A"],
            "3 pages: inconclusive (1), supported (1), rejected (1)",
        ),
        "compare": (["compare", SAMPLES], "3 pairs"),
        "pair": (["compare", *references(1, 2)], "The two pages side by side"),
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


def printed(file):
    """A report's words, and its command as it would be copied."""
    if file.suffix == ".html":
        text = re.sub(r"data:image/[^\"]*", "", file.read_text("utf-8"))
        found = re.search(r'<p class="command">(.*?)</p>', text, re.DOTALL)
        return text, found and html.unescape(found[1])
    text = "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(file)).replace("\r", "")
    found = re.search(r"^scribe (verify|identify) (.*\\\n)*.*", text, re.MULTILINE)
    return text, found and found[0]


@pytest.fixture
def private(tmp_path, profile):
    (folder := tmp_path / "Dr Secret").mkdir()
    shutil.copy(profile, folder / "hands.scribe")
    return folder


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("name", ["f. 1r.jpg", "it's  $HOME `id` עמוד é.jpg", "-" + "first_leaf-" * 20 + ".jpg"])
def test_the_printed_command_runs_when_pasted(private, name):
    page = shutil.copy(QUESTIONED, private / name)
    (result,) = scribe_cli.verify(page, private / "hands.scribe", "A", select="2-4", vote="majority")
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for report in (private / "r.pdf", private / "r.html"):
        scribe_cli.report(result, report)
        text, command = printed(report)
        assert ("Secret" in text, "\u200b" in text, result.provenance.profile_sha256 in text) == (False, False, True)
        again = subprocess.check_output(["bash", "-c", command + " --format json"], cwd=private, env=os.environ | path)
        assert [(r["vote"], r["soft"]) for r in json.loads(again)] == [("majority", result.soft)]


def test_no_report_names_a_folder(private):
    (private / "other").mkdir()
    pages = [shutil.copy(page, private / name) for page, name in zip(references(1, 2, 9, 10), NAMES, strict=True)]
    (broken := private / "broken.jpg").write_text("x")
    (private / "a.docx").touch()
    hands, profile = manifest(private / "h.csv", A=pages[:2], B=[*pages[2:], broken]), private / "hands.scribe"
    results = [
        scribe_cli.verify([*pages, broken, private / "gone.jpg"], profile, "A"),
        scribe_cli.identify(pages[:2], profile, together=True),
        scribe_cli.compare([*pages, broken]),
        scribe_cli.survey([*pages, broken]),
        scribe_cli.evaluate(hands),
        scribe_cli.verify(pages[0], profile, "A"),
    ]
    pages[0].unlink()
    for result in results:
        scribe_cli.report(result, private / "r.html")
        text = printed(private / "r.html")[0]
        assert ("Secret" in text, "a.docx was not used" in text) == (False, True)
    scribe_cli.report(results[2], private / "r.html")
    assert all(name in printed(private / "r.html")[0] for name in ("a.jpg [1]", "a.jpg [2]"))


def test_a_label_cannot_drive_the_terminal(profile, tmp_path):
    label = "\x1b]0;x\x07\x9b31m"
    (tmp_path / "list.csv").write_text(f"path,label\n{QUESTIONED},{label}\n", "utf-8")
    arguments = ["verify", tmp_path / "list.csv", "--hands", profile, "--claim", "A"]
    shown = {form: scribe(*arguments, "--format", form).stdout for form in ("csv", "json", "text")}
    assert not set("\x1b\x07\x9b") & set("".join(shown.values()))
    scribe(*arguments, "-o", tmp_path / "r.csv")
    assert json.loads(shown["json"])[0]["label"] == label and label in (tmp_path / "r.csv").read_text("utf-8")
