"""No command replaces a file of the user's. Its own earlier output it replaces in silence."""

import csv
import io
import json
import shutil
import subprocess
import time

import numpy as np
import pypdfium2
import pytest
from helpers import COMMAND, QUESTIONED, SAMPLES, manifest, references, scribe
from PIL import Image

import scribe_cli
from scribe_cli.outputs.own_files import is_results


@pytest.fixture(scope="module")
def verify(profile):
    return ["verify", QUESTIONED, "--hands", profile, "--claim", "A"]


@pytest.fixture(scope="module")
def result(profile):
    return scribe_cli.verify(QUESTIONED, profile, "A", select="1-2")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hands.csv", "path,scribe\na.jpg,A\n"),
        ("theirs.csv", "path,page,line,word,character,letter,weight,p_A,p_B\r\nx,1,1,1,1,,1,0.5,0.5\r\n"),
        ("notes.txt", "Supported: so I think.\n"),
        ("settings.json", '{"schema": 1, "path": "x"}'),
        ("list.json", "[1, 2]"),
        ("one-line.jsonl", "precious"),
    ],
)
@pytest.mark.parametrize("resume", [(), ("--resume",)])
def test_a_file_of_the_users_is_refused_by_name(verify, tmp_path, name, content, resume):
    (file := tmp_path / name).write_bytes(content.encode())
    message = scribe(*verify, "-o", file, *resume, code=2).stderr
    assert (name in message, "--force" in message) == (True, True)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (content.encode(), [file])


def test_force_replaces_it_and_an_empty_file_needs_none(verify, tmp_path):
    (tmp_path / "hands.csv").write_text("path,scribe\n")
    (tmp_path / "empty.csv").touch()
    scribe(*verify, "-o", tmp_path / "hands.csv", "--force")
    scribe(*verify, "-o", tmp_path / "empty.csv")
    assert "supported" in (tmp_path / "hands.csv").read_text("utf-8") == (tmp_path / "empty.csv").read_text("utf-8")


def test_a_partial_file_of_the_users_and_a_profile_are_kept(verify, profile, tmp_path):
    (tmp_path / "out.json.partial").write_text("a draft\n")
    assert "out.json.partial" in scribe(*verify, "-o", tmp_path / "out.json", code=2).stderr
    other = shutil.copy(profile, tmp_path / "other.scribe")
    scribe(*verify, "-o", other, code=2)
    assert ((tmp_path / "out.json.partial").read_text(), other.read_bytes()) == ("a draft\n", profile.read_bytes())


def with_a_column(text):
    return "".join(line + ",mine\r\n" for line in text.splitlines())


def with_a_key(text):
    return json.dumps(json.loads(text.strip("[]\n")) | {"mine": "see f. 3"}) + "\n"


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        ("r.txt", [lambda text: text + "See f. 3.\n", lambda text: text.replace("Votes", "(?) Votes")]),
        ("r.csv", [with_a_column, lambda text: text.replace("supported", "doubtful"), lambda text: text + "my note"]),
        ("r.jsonl", [with_a_key, lambda text: text + "my note\n"]),
        ("r.json", [with_a_key]),
    ],
)
def test_results_are_replaced_until_they_are_edited(verify, tmp_path, name, edits):
    file = tmp_path / name
    scribe(*verify, "-o", file)
    ours = file.read_bytes().decode()
    assert scribe(*verify[:-1], "B", "-o", file).stderr == ""
    assert "rejected" in file.read_text("utf-8").lower()
    for edit in edits:
        file.write_bytes(edit(ours).encode())
        assert not is_results(file)


@pytest.mark.parametrize("form", ["text", "csv", "json"])
def test_what_the_shell_saved_from_any_command_is_ours(profile, tmp_path, form):
    commands = [
        ["verify", *references(1, 9), "missing.jpg", "--hands", profile, "--claim", "A"],
        ["identify", QUESTIONED, "--hands", profile],
        ["compare", *references(1, 2)],
        ["survey", *references(1, 2)],
        ["info", profile],
    ]
    for command in commands:
        with (file := tmp_path / command[0]).open("wb") as stream:
            subprocess.run([*COMMAND, *command, "--format", form], stdout=stream, stderr=subprocess.DEVNULL)
        assert file.stat().st_size and is_results(file), command[0]


@pytest.mark.parametrize(
    "text",
    [
        "a.jpg and b.jpg\nInconclusive. They differ as one hand may, and as two colleagues may.\n",
        "a.jpg and b.jpg\nInconclusive. There is too little text on one of the pages.\n",
        " " * 21 + "soft 0.856  majority 1.000  a.jpg\n" + " " * 21 + "soft 0.154  majority 0.000  f. 2r.jpg\n",
        "Recipe default on 2 hands, protocol blocks, 2 folds\n\nc.jpg: No line of the transcription fits line 2, 3.\n",
    ],
)
def test_text_without_a_closing_line_is_ours_until_a_note_is_added(tmp_path, text):
    (file := tmp_path / "results.txt").write_text(text)
    assert is_results(file)
    file.write_text(text + "Ask the librarian.\n")
    assert not is_results(file)


def test_a_csv_without_checksums_is_ours_until_a_spreadsheet_has_saved_it(verify, tmp_path):
    rows = [row[:-5] for row in csv.reader(io.StringIO(scribe(*verify, "--format", "csv").stdout))]
    text = "".join(",".join(row) + "\r\n" for row in rows)
    for content, ours in ((text, True), (text.replace("False", "FALSE"), False), (with_a_column(text), False)):
        (tmp_path / "r.csv").write_bytes(content.encode())
        assert is_results(tmp_path / "r.csv") == ours


def test_stints_that_were_corrected_are_kept(tmp_path):
    stints, pages = tmp_path / "stints.csv", references(6, 7, 8, 9, 10, 11)
    for _ in range(2):
        scribe_cli.survey(pages, stints=stints)
    ours = stints.read_bytes()
    for edited in (ours.replace(b"hand 2", b"hand 1", 1), b"".join(ours.splitlines(keepends=True)[:-1])):
        stints.write_bytes(edited)
        with pytest.raises(scribe_cli.UsageError, match="stints.csv"):
            scribe_cli.survey(pages, stints=stints)
        assert stints.read_bytes() == edited != ours


def test_reports_are_replaced_but_not_scans_or_annotated_ones(result, verify, tmp_path):
    for name in ("r.pdf", "r.html") * 2:
        scribe_cli.report(result, tmp_path / name)
    Image.open(QUESTIONED).save(tmp_path / "scan.pdf")
    (tmp_path / "edited.html").write_text(
        (tmp_path / "r.html").read_text("utf-8").replace("main limit", "doubt"), "utf-8"
    )
    document = pypdfium2.PdfDocument(tmp_path / "r.pdf")
    pypdfium2.raw.FPDFPage_CreateAnnot(document[0], pypdfium2.raw.FPDF_ANNOT_TEXT)
    document.save(tmp_path / "annotated.pdf")
    for name in ("scan.pdf", "annotated.pdf", "edited.html"):
        before = (tmp_path / name).read_bytes()
        assert name in scribe(*verify, "--report", tmp_path / name, code=2).stderr
        assert (tmp_path / name).read_bytes() == before
    scribe_cli.report(result, tmp_path / "scan.pdf", force=True)
    assert len(pypdfium2.PdfDocument(tmp_path / "scan.pdf")) > 1


def test_a_figure_that_was_retouched_is_kept(profile, tmp_path):
    result = scribe_cli.verify(references(1, 2), profile, "A", jobs=1)
    for _ in range(2):
        scribe_cli.report(result, figures=tmp_path)
    (figure := tmp_path / "figure-manuscript.svg").write_text("<svg/>")
    with pytest.raises(scribe_cli.UsageError, match="figure-manuscript.svg"):
        scribe_cli.report(result, figures=tmp_path)
    assert figure.read_text() == "<svg/>"


def test_profiles_features_scores_and_the_demo(profile, tmp_path):
    scribe_cli.crop(QUESTIONED, crops := tmp_path / "crops", select="1-2")
    hands = manifest(tmp_path / "hands.csv", A=references(1, 2), B=references(9, 10))
    np.savez(theirs := tmp_path / "theirs.npz", features=np.ones(3))
    before = theirs.read_bytes()
    for number, write in enumerate(
        [
            lambda file: scribe_cli.enroll(hands, file),
            lambda file: scribe_cli.features(crops, file),
            lambda file: scribe_cli.score(crops, profile, file),
        ]
    ):
        write(tmp_path / str(number)), write(tmp_path / str(number))
        with pytest.raises(scribe_cli.UsageError, match="theirs.npz"):
            write(theirs)
    (tmp_path / "demo").mkdir()
    shutil.copy(theirs, tmp_path / "demo" / "report.pdf")
    assert "report.pdf" in scribe("demo", tmp_path / "demo", code=2).stderr
    assert theirs.read_bytes() == before == (tmp_path / "demo" / "report.pdf").read_bytes()


def test_a_second_run_on_one_output_is_refused(profile, tmp_path):
    output, asked = tmp_path / "out.jsonl", ["--hands", str(profile), "-o", tmp_path / "out.jsonl"]
    # The first run waits for its list of pages, and so is surely still at work.
    with subprocess.Popen([*COMMAND, "verify", "-", *asked, "--claim", "A"], stdin=subprocess.PIPE) as first:
        while first.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.05)
        time.sleep(0.2)
        assert "Another run" in scribe("verify", QUESTIONED, *asked, "--claim", "B", "--force", code=2).stderr
        first.communicate(bytes(QUESTIONED))
    assert (first.returncode, json.loads(output.read_text("utf-8"))["claim"]) == (0, "A")
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("name", ["r.jsonl", "r.csv", "r.json"])
def test_resume_redoes_just_the_pages_that_have_changed(profile, tmp_path, name):
    pages = [shutil.copy(QUESTIONED, tmp_path / f"{n}.jpg") for n in range(4)]
    pages[3].write_bytes(b"")
    arguments = ["verify", *pages, "--hands", profile, "--claim", "A"]
    scribe(*arguments, "-o", tmp_path / name, code=3)
    shutil.copy(references(12)[0], pages[1])
    shutil.copy(SAMPLES / "questioned.txt", tmp_path / "2.txt")
    shutil.copy(QUESTIONED, pages[3])
    (tmp_path / "0.docx").touch()  # reading page 0 again would bring a warning about this
    assert scribe(*arguments, "-o", tmp_path / name, "--resume").stderr == ""
    (tmp_path / "0.docx").unlink()
    scribe(*arguments, "-o", tmp_path / f"new-{name}")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"new-{name}").read_bytes()
    assert b"rejected" in (tmp_path / name).read_bytes()


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
def test_resume_drops_half_a_result_but_not_a_note(verify, tmp_path, name):
    scribe(*verify, "-o", file := tmp_path / name)
    whole = file.read_bytes()
    file.write_bytes(whole + b"Ask the librarian")
    assert name in scribe(*verify, "-o", file, "--resume", code=2).stderr
    assert file.read_bytes() == whole + b"Ask the librarian"
    file.write_bytes(whole[: whole.rstrip().rfind(b"\n") + 9])
    scribe(*verify, "-o", file, "--resume")
    assert file.read_bytes() == whole


def test_resume_redoes_comparisons_and_pooled_results(profile, tmp_path):
    pages = [shutil.copy(page, tmp_path) for page in references(1, 2)]
    commands = {"pairs": ["compare", *pages], "pooled": ["identify", *pages, "--hands", profile, "--together"]}
    for name, command in commands.items():
        scribe(*command, "-o", tmp_path / f"{name}.jsonl")
    shutil.copy(SAMPLES / "unenrolled.jpg", pages[1])
    for name, command in commands.items():
        scribe(*command, "-o", tmp_path / f"{name}.jsonl", "--resume")
        assert (tmp_path / f"{name}.jsonl").read_text("utf-8") == scribe(*command, "--format", "jsonl").stdout
