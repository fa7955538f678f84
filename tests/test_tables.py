"""Lists as scholars keep them, and the files that they bring and scribe cannot read."""

import datetime
import shutil
import zipfile

import openpyxl
import pytest
from helpers import QUESTIONED, records, references, scribe

import scribe_cli
from scribe_cli.formats.manifest import read_hands
from scribe_cli.formats.tables import read_table

ROWS = [["עמוד.jpg", "Élie", 1, "1-3,5-", 12], ["b.jpg", 2, None, 4, "Or. 4445"]]
HEADER = ["Path", "Scribe", "Page", "Only", "Label"]
EXPECTED = [("עמוד.jpg", "Élie", "1-3,5-", "12", None), ("b.jpg", "2", "4", "Or. 4445", None)]


@pytest.fixture
def folder(tmp_path):
    for row in ROWS:
        shutil.copy(QUESTIONED, tmp_path / row[0])
    return tmp_path


def listed(file):
    """What `read_hands` makes of each row, in the form of `EXPECTED`."""
    return [
        (
            reference.source.file.name,
            reference.scribe,
            reference.source.only,
            reference.source.label,
            reference.source.problem,
        )
        for reference in read_hands(file)
    ]


def workbook(file, merge=None, **sheets):
    """Save a workbook with these rows on each sheet. One named `hidden` is hidden, and the last has `merge` merged."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(file)
    return file


@pytest.mark.parametrize(
    ("delimiter", "encoding", "opening"),
    [(",", "utf-8", ""), (";", "utf-8-sig", "sep=;\r\n"), ("\t", "utf-16", ""), (",", "utf-8", "My hands,,\r\r")],
)
def test_text_as_excel_saves_it(folder, delimiter, encoding, opening):
    lines = (delimiter.join(f'"{cell or ""}"' for cell in row) + "\r\n" for row in [HEADER, *ROWS])
    (folder / "hands.csv").write_bytes((opening + "".join(lines)).encode(encoding))
    assert listed(folder / "hands.csv") == EXPECTED


def test_headings_are_read_in_any_case_but_a_scribes_name_keeps_its_own(tmp_path):
    (tmp_path / "scores.csv").write_text("PATH,LETTER_HEIGHT,P_Élie,Misfit_de_Vos\nx,20,1,0\n", "utf-8")
    (row,) = read_table(tmp_path / "scores.csv", ["path"])
    assert list(row.cells) == ["path", "letter_height", "p_Élie", "misfit_de_Vos"]


def test_a_legacy_encoding_is_named_and_not_guessed(folder):
    (folder / "hands.csv").write_bytes("path,scribe\nb.jpg,Élie\n".encode("cp1252"))
    with pytest.raises(scribe_cli.InputError, match="CSV UTF-8"):
        read_hands(folder / "hands.csv")


def test_a_workbook_with_a_title_and_other_sheets(folder):
    rows = [["My hands"], [], *([None, *row] for row in [HEADER, ROWS[0], [], ROWS[1]])]
    file = workbook(folder / "hands.XLSX", notes=[["to do"]], hidden=[HEADER, ROWS[1]], hands=rows)
    assert listed(file) == EXPECTED


def test_a_scribe_merged_down_his_pages(folder):
    file = workbook(folder / "hands.xlsx", "B2:B3", hands=[HEADER, *ROWS])
    assert [reference.scribe for reference in read_hands(file)] == ["Élie", "Élie"]


def test_what_is_ambiguous_in_a_workbook_is_named(folder):
    with pytest.raises(scribe_cli.InputError, match="old, new"):
        read_hands(workbook(folder / "two.xlsx", old=[HEADER, *ROWS], new=[HEADER, *ROWS]))
    dated = workbook(folder / "dated.xlsx", hands=[["path", "only"], ["b.jpg", datetime.date(2026, 1, 9)]])
    assert "made a date" in scribe_cli.survey(dated).errors[0].error.message
    (folder / "not.xlsx").write_text("path,scribe\n")
    with pytest.raises(scribe_cli.InputError, match="cannot be opened as a workbook"):
        read_hands(folder / "not.xlsx")


def test_lines_that_a_spreadsheet_made_a_negative_number_are_not_guessed(folder):
    rows = [["path", "only"], ["b.jpg", -5], ["b.jpg", "5-,"]]
    result = scribe_cli.survey(workbook(folder / "list.xlsx", pages=rows))
    (failure,) = result.errors
    assert '"5-,"' in failure.error.message and result.stints[0].start.line == 5


def test_a_workbook_with_only_its_headings_lists_no_pages(folder):
    with pytest.raises(scribe_cli.InputError, match="lists no pages"):
        read_hands(workbook(folder / "hands.xlsx", hands=[HEADER]))


def test_a_workbook_serves_wherever_a_csv_does(tmp_path):
    rows = [
        [str(page), name]
        for name, pages in zip("AB", (references(1, 2), references(9, 10)), strict=True)
        for page in pages
    ]
    hands = workbook(tmp_path / "hands.xlsx", hands=[["path", "scribe"], *rows])
    pages = workbook(tmp_path / "pages.xlsx", pages=[["path", "label"], [str(QUESTIONED), "f. 1"]])
    (found,) = records("verify", pages, "--hands", hands, "--claim", "A")
    assert (found["label"], found["soft"] > 0.6) == ("f. 1", True)
    scores = [["path", "line", "word", "character", "p_A", "p_B"], ["x", 1, 1, 1, 0.75, 0.25], ["x", 1, 1, 2, 1, 0]]
    assert scribe_cli.vote(workbook(tmp_path / "scores.xlsx", scores=scores), "A")[0].soft == 0.875


@pytest.mark.parametrize(
    ("name", "described_as", "advice"),
    [("b.zip", "zip", "Unpack"), ("b.docx", "Word", ".txt"), ("b.xml", "TEI", ".txt")],
)
def test_a_file_that_cannot_be_read_is_named_with_what_to_do(folder, profile, name, described_as, advice):
    if described_as == "TEI":
        (folder / name).write_text('<TEI xmlns="http://www.tei-c.org/ns/1.0"><text>&et;</text></TEI>')
    else:
        zipfile.ZipFile(folder / name, "w").close()
    (refused,) = scribe_cli.verify(folder / name, profile, "A")
    (noted,) = scribe_cli.verify(folder / "b.jpg", profile, "A")
    as_hands = scribe("identify", QUESTIONED, "--hands", folder / name, code=3).stderr
    elsewhere = (folder / name).rename(folder / f"whole-{name}")
    in_folder = scribe_cli.verify(folder, profile, "A")[0].warnings[0]
    for message in (refused.error.message, *noted.warnings, as_hands, in_folder):
        assert all(word in message for word in (name, described_as, advice))
    assert (noted.verdict, len(noted.warnings), elsewhere.name in in_folder) == ("supported", 1, True)
