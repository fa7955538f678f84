"""Figures that are saved alone, and what the pictures may do to the writing."""

import shutil

import numpy as np
import pypdfium2
import pytest
from helpers import QUESTIONED, SAMPLES, read, scribe
from PIL import Image

import scribe_cli
from scribe_cli.formats.credits import Citation, citation_of
from scribe_cli.formats.images import read_image
from scribe_cli.formats.sources import sources_of
from scribe_cli.reading.specimens import PicturedPage
from scribe_cli.reports import accounts, pictures
from scribe_cli.reports.plates import Cell, Plate, Row


def test_the_letter_table_is_saved_alone_for_a_journal(profile, tmp_path):
    (tmp_path / "list.csv").write_text(f"path,label,credit\n{QUESTIONED},MS <7>,#Town Library\n", "utf-8")
    scribe("verify", tmp_path / "list.csv", "--hands", profile, "--claim", "A", "-o", tmp_path / "r.json")
    choice = ["--letters", "aleph,shin", "--of", "B", "--width", "85"]
    said = scribe("report", tmp_path / "r.json", "--figures", tmp_path, *choice).stderr
    assert "no image credit for col" in said and "questioned" not in said
    (page,) = pypdfium2.PdfDocument(tmp_path / "figure-letters.pdf")
    text = " ".join(page.get_textpage().get_text_bounded().split())
    assert page.get_width() == pytest.approx(85 / 25.4 * 72, abs=0.1)
    for wanted in ("Questioned B aleph", "shin", "MS <7>", "#Town Library", "[1] questioned.jpg", "[1], l."):
        assert wanted in text
    assert "beth" not in text
    with Image.open(tmp_path / "figure-letters.tif") as tiff:
        assert (tiff.info["dpi"], tiff.width) == ((600, 600), round(85 / 25.4 * 600))
    assert (tmp_path / "figure-letters.svg").read_text("utf-8").count("<image") == 2 * 2 * 3
    for wrong in ({"letters": "q"}, {"of": "nobody"}, {"width": 5}):
        with pytest.raises(scribe_cli.UsageError):
            scribe_cli.report(tmp_path / "r.json", figures=tmp_path, **wrong)


def test_a_rejection_names_its_cause_and_marks_no_ink(profile):
    (result,) = scribe_cli.verify(page := SAMPLES / "unenrolled.jpg", profile, "A")
    answer, reasons, limit = accounts.of_verification(result)
    assert answer.startswith("Rejected") and "chosen at random" in reasons[0] and "add such pages" in limit
    area = pictures.text_area(read(page), read_image(page, 1, "RGB"))
    before = np.asarray(area.picture)
    changed = (np.asarray(pictures.marked(area, [(each, -1) for each in result.sentences])) != before).any(2)
    assert changed.sum() > 5000 and not changed[before.mean(2) < 110].any()


def test_specimens_are_the_photograph_and_run_as_their_script_does():
    page, photograph = read(QUESTIONED), read_image(QUESTIONED, 1, "RGB")
    line = PicturedPage.of(page, Citation("leaf.jpg"), photograph).lines[2]
    specimen, (x1, y1, x2, y2) = line.specimen(4, 5), line.line.characters[4].box
    assert np.abs(np.asarray(specimen.picture.crop(specimen.box), float) - photograph[y1:y2, x1:x2]).mean() < 4
    words = Cell([word.specimen() for word in line.words()], in_sequence=True)
    (cell,) = Plate([], [Row("", [words], "words")]).block(lambda picture: "")["rows"][0]["cells"]
    assert cell["rtl"] and cell["specimens"][0]["source"] == "leaf, l.\N{NO-BREAK SPACE}3"


@pytest.mark.parametrize(
    ("rights", "cited"),
    [
        ("© Town Library,\nCC BY", (None, "© Town Library, CC BY")),
        ("label: MS 1\n\nattribution: Town\n\n## Page 2\n\nattribution: Abbey", ("MS 1", "Abbey")),
        ("label: MS 1\n\nattribution: Town\n\n## Page 3\n\nattribution: Abbey", ("MS 1", "Town")),
    ],
)
def test_the_credit_is_read_from_the_rights_file(rights, cited, tmp_path):
    (tmp_path / "RIGHTS.md").write_text(rights, "utf-8")
    (source,) = sources_of(shutil.copy(QUESTIONED, tmp_path / "0002_f1v.jpg"))
    assert citation_of(source, "")[1:] == cited
