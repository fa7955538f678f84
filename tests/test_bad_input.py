"""Mistakes and hostile files end in one clear line, and lose nothing."""

import contextlib
import csv
import io
import random
import shutil
import zipfile

import numpy as np
import pytest
from helpers import QUESTIONED, SAMPLES, manifest, references, scribe
from hypothesis import given
from hypothesis import strategies as st

import scribe_cli
from scribe_cli.formats.layout_files import read_layout
from scribe_cli.formats.manifest import check_names, read_hands
from scribe_cli.formats.scores_table import read_scores
from scribe_cli.formats.tables import csv_row
from scribe_cli.formats.transcription import text_lines, tokens
from scribe_cli.profiles.archive import open_profile
from scribe_cli.scoring.recipes import load_recipe, recipe_files


def test_exit_codes_and_one_line_errors(profile, tmp_path):
    damaged = tmp_path / "damaged.scribe"
    damaged.write_bytes(profile.read_bytes()[:-2000])
    cases = [
        (2, ["verify", QUESTIONED, "--hands", profile, "--claim", "Z"], '"Z"'),
        (2, ["verify", QUESTIONED, "--hands", profile, "--claim", "A", "--select", "two"], "--select"),
        (2, ["enroll", SAMPLES / "hands.csv", "--recipe", "magic"], "magic"),
        (3, ["verify", QUESTIONED, "--hands", damaged, "--claim", "A"], "damaged"),
        (3, ["enroll", manifest(tmp_path / "gone.csv", A=["missing.jpg"])], "missing.jpg"),
        (2, ["enroll", manifest(tmp_path / "case.csv", Ezra=references(1), ezra=references(2))], '"Ezra" and "ezra"'),
        (3, ["enroll", manifest(tmp_path / "twice.csv", A=references(1), B=references(1))], "col01.jpg"),
    ]
    for code, arguments, cause in cases:
        message = scribe(*arguments, "-o", tmp_path / "out", code=code).stderr
        assert (cause in message, message.count("\n")) == (True, 1)
        assert not list(tmp_path.glob("*out*"))


def test_no_input_and_no_good_result_is_replaced(profile, tmp_path):
    page = shutil.copy(QUESTIONED, tmp_path / "page.jpg")
    (tmp_path / "page.txt").write_text("א", "utf-8")
    scribe("verify", page, "--hands", profile, "--claim", "A", "-o", tmp_path / "old.json")
    good = (tmp_path / "old.json").read_bytes()
    for target in (page, tmp_path / "page.txt", profile):
        scribe("verify", page, "--hands", profile, "--claim", "A", "-o", target, "--force", code=2)
    scribe("verify", tmp_path / "gone.jpg", "--hands", profile, "--claim", "A", "-o", tmp_path / "old.json", code=3)
    scribe("crop", page, "-o", tmp_path, code=2)
    assert (page.read_bytes(), (tmp_path / "old.json").read_bytes()) == (QUESTIONED.read_bytes(), good)


def test_a_manifest_from_excel(tmp_path):
    (tmp_path / "scans").mkdir()
    page = shutil.copy(QUESTIONED, tmp_path / "scans" / "one.jpg")
    (tmp_path / "hands.csv").write_bytes(
        "\ufeffMy hands;;\r\n;;\r\nPath;Scribe;Only\r\nscans\\one.jpg; B & A ;2-3,15-\r\n;;\r\n".encode()
    )
    (reference,) = read_hands(tmp_path / "hands.csv")
    assert (reference.source.file, reference.scribe) == (page, "A & B")
    assert scribe_cli.crop(tmp_path / "hands.csv", tmp_path / "crops")[0].counts["lines"] == 4


@given(st.lists(st.text("ab=+-@'\", ;א", min_size=1).filter(lambda name: name == name.strip()), min_size=1, max_size=5))
def test_any_name_survives_a_table_and_is_never_a_formula(tmp_path_factory, names):
    file = tmp_path_factory.getbasetemp() / "names.csv"
    file.write_text(
        csv_row(["scribe", "path"]) + "".join(csv_row([name, str(QUESTIONED)]) for name in names), "utf-8", newline=""
    )
    assert [reference.scribe for reference in read_hands(file)] == names
    assert not any(next(csv.reader([csv_row([name])]))[0].startswith(tuple("=+-@")) for name in names)


def test_names_one_letter_apart_get_a_warning():
    (warning,) = check_names(["Baruch", "Barukh", "user001", "user002", "Anna", "Anne"])
    assert '"Baruch" and "Barukh"' in warning


@pytest.mark.parametrize(
    "text", ["!!python/object/apply:os.getcwd []", recipe_files()["default"].read_text() + "votes: soft\n"]
)
def test_a_recipe_runs_no_code_and_takes_no_unknown_key(tmp_path, text):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(scribe_cli.UsageError, match="not a valid recipe"):
        load_recipe(tmp_path / "r.yaml")


def test_a_profile_with_a_pickle_is_refused(profile, tmp_path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(profile) as old, zipfile.ZipFile(tmp_path / "p.scribe", "w") as new:
        for name in old.namelist():
            new.writestr(name, pickled.getvalue() if name == "all/letters/names.npy" else old.read(name))
    with pytest.raises(scribe_cli.InputError, match="damaged"):
        scribe_cli.info(tmp_path / "p.scribe")


def test_xml_reads_no_other_file_and_has_a_depth(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    (tmp_path / "x.xml").write_text(
        f'<!DOCTYPE p [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]><PcGts><Page><TextRegion><TextLine>'
        '<Coords points="0,0 9,9"/><TextEquiv><Unicode>&e;</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>'
    )
    assert read_layout(tmp_path / "x.xml").lines[0].text is None
    (tmp_path / "x.xml").write_text("<alto>" + "<a>" * 999 + "</a>" * 999 + "</alto>")
    with pytest.raises(scribe_cli.InputError, match="depth"):
        read_layout(tmp_path / "x.xml")


def cropped_xml(folder):
    scribe_cli.crop(QUESTIONED, folder / "crops", select="1:1")
    return (folder / "crops" / "questioned.xml").read_bytes()


@pytest.mark.parametrize("kind", ["page", "alto", "transcription", "manifest", "scores", "recipe", "profile"])
def test_mangled_files_raise_only_our_own_errors(kind, profile, tmp_path):
    alto = b'<alto><Page WIDTH="90" HEIGHT="90"><TextBlock><TextLine BASELINE="1 2 30 4" HPOS="1" VPOS="2" WIDTH="3" HEIGHT="4"><String CONTENT="a"/></TextLine></TextBlock></Page></alto>'  # noqa: E501
    seed, reader = {
        "page": lambda: (cropped_xml(tmp_path), read_layout),
        "alto": lambda: (alto, read_layout),
        "transcription": lambda: (
            "1. אב [ג] (d) ذهب\n".encode(),
            lambda f: [tokens(t, True) for t in text_lines(f.read_text("utf-8", "replace"))],
        ),
        "manifest": lambda: (b'path,scribe,page,only\n"a.jpg",A,1,1-3\nb.xml,B,,\n', read_hands),
        "scores": lambda: (
            b"path,page,line,word,character,p_A,p_B\nx,1,1,1,1,0.5,0.5\n",
            lambda f: list(read_scores(f)),
        ),
        "recipe": lambda: (recipe_files()["default"].read_bytes(), load_recipe),
        "profile": lambda: (profile.read_bytes(), open_profile),
    }[kind]()
    rng, accepted, tries = random.Random(0), 0, 25 if kind == "profile" else 400
    for number in range(tries):
        mangled = bytearray(seed)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(max(0, len(mangled) - 5000), len(mangled))
            mangled[at : at + rng.randint(0, 3)] = rng.choice(
                [b"", b"9", b"-", b'"', b",", b"\n", b"\0", b"nan", b"1e99", b"[", b"\xff"]
            )
        (file := tmp_path / f"{number}.csv").write_bytes(mangled)
        with contextlib.suppress(scribe_cli.ScribeError):
            reader(file)
            accepted += 1
        file.unlink()
    assert accepted < tries or kind == "transcription"
