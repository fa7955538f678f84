"""`bundle` and `recheck`."""

import hashlib
import json
import shutil
import zipfile

import pytest
from helpers import QUESTIONED, ROOT, references, scribe
from PIL import Image

import scribe_cli
from scribe_cli import limits


@pytest.fixture(scope="module")
def desk(profile, tmp_path_factory):
    """A scholar's folder, with a corrected page, its result and its bundle."""
    folder = tmp_path_factory.mktemp("Dr Secret")
    for file in (QUESTIONED, QUESTIONED.with_suffix(".txt"), ROOT / "tests/release-2.0/questioned.scribe.xml"):
        shutil.copy(file, folder)
    (folder / "RIGHTS.md").write_text("label: MS 12\ncredit: Town Library\n", "utf-8")
    page = folder / QUESTIONED.name
    scribe("verify", page, "--hands", profile, "--claim", "A", "--select", "2-9", "-o", folder / "r.json")
    scribe("bundle", folder / "r.json", "-o", folder / "b.zip")
    return folder


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def forged(desk, file, changes, resigned=True):
    """The bundle with some members changed and, if `resigned`, with checksums to match."""
    files = members(desk / "b.zip") | changes
    if resigned:
        del files["SHA256SUMS"]
        files["SHA256SUMS"] = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file


def test_a_bundle_holds_all_and_agrees_elsewhere(desk, tmp_path):
    files = members(desk / "b.zip")
    assert {"pages/1/questioned.jpg", "pages/1/questioned.scribe.xml", "hands.scribe"} <= files.keys()
    assert b"MS 12. Town Library" in files["CREDITS.txt"] and b"scribe recheck" in files["README.txt"]
    assert not [name for name, data in files.items() if b"Secret" in data or b"pytest" in data]
    shutil.copy(desk / "b.zip", tmp_path)
    assert scribe("recheck", "b.zip", "--check", cwd=tmp_path).stdout.startswith("Agrees")
    assert [file.name for file in tmp_path.iterdir()] == ["b.zip"]


def test_an_unpacked_bundle_prints_its_report(desk, tmp_path, monkeypatch):
    shutil.unpack_archive(desk / "b.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert scribe_cli.report("result.json", "r.html") == []
    assert "Town Library" in (tmp_path / "r.html").read_text("utf-8")


def test_a_result_that_was_touched_up_does_not_agree(desk, tmp_path):
    (result,) = json.loads(members(desk / "b.zip")["result.json"])
    result["log10_lr"] += 1
    result["provenance"]["command"] = ["touch", str(tmp_path / "ran")]
    change = {"result.json": json.dumps([result]).encode()}
    said = scribe("recheck", forged(desk, tmp_path / "f.zip", change), "--check", code=1).stdout
    assert said.startswith("Does not agree") and "log10 ratio" in said and not (tmp_path / "ran").exists()
    with pytest.raises(scribe_cli.InputError, match="result.json in .* has changed"):
        scribe_cli.recheck(forged(desk, tmp_path / "f.zip", change, resigned=False))


@pytest.mark.parametrize("name", ["../out.txt", "/tmp/out.txt", "pages/1/../../../out.txt", "pages\\1\\a", "run.py"])
def test_a_foreign_member_is_refused(desk, tmp_path, name):
    with pytest.raises(scribe_cli.InputError, match="no part of a bundle"):
        scribe_cli.recheck(forged(desk, tmp_path / "f.zip", {name: b"x"}))


@pytest.mark.parametrize("key", ["image", "layout"])
def test_a_page_cannot_lie_outside_the_bundle(desk, tmp_path, key):
    contents = json.loads(members(desk / "b.zip")["bundle.json"])
    contents["pages"][0][key] = str(QUESTIONED)
    with pytest.raises(scribe_cli.InputError, match="damaged"):
        scribe_cli.recheck(forged(desk, tmp_path / "f.zip", {"bundle.json": json.dumps(contents).encode()}))


def test_a_bundle_past_the_limit_or_cut_short_is_refused(desk, tmp_path, monkeypatch):
    (tmp_path / "cut.zip").write_bytes((desk / "b.zip").read_bytes()[:-300])
    with pytest.raises(scribe_cli.InputError, match="damaged"):
        scribe_cli.recheck(tmp_path / "cut.zip")
    monkeypatch.setattr(limits, "BUNDLE_BYTES", limits.MEGABYTE)
    with pytest.raises(scribe_cli.InputError, match="passes the limit"):
        scribe_cli.recheck(desk / "b.zip")


def test_without_images_no_picture_is_passed_on(desk, tmp_path):
    scribe_cli.bundle(desk / "r.json", bare := tmp_path / "bare.zip", images=False)
    shutil.unpack_archive(bare, tmp_path / "bare")
    assert not [name for name in members(bare) if name.endswith(".jpg")]
    assert not {name.split("/")[0] for name in members(tmp_path / "bare/hands.scribe")} & {"ink", "plates", "gallery"}
    with pytest.raises(scribe_cli.InputError, match="--pages"):
        scribe_cli.recheck(bare)
    with pytest.raises(scribe_cli.InputError, match="not the very file"):
        scribe_cli.recheck(bare, pages=shutil.copy(references(1)[0], tmp_path / QUESTIONED.name))
    assert scribe_cli.recheck(bare, pages=shutil.copy(QUESTIONED, tmp_path / "renamed.jpg")).agrees


def test_a_result_that_no_longer_follows_from_its_files_is_not_bundled(desk, tmp_path):
    (result,) = json.loads((desk / "r.json").read_text("utf-8"))
    with pytest.raises(scribe_cli.InputError, match="does not come out again"):
        scribe_cli.bundle([result | {"soft": 0.5}], tmp_path / "b.zip")
    assert not (tmp_path / "b.zip").exists()


def test_only_a_bundle_is_replaced(desk, tmp_path):
    scribe_cli.bundle(desk / "r.json", shutil.copy(desk / "b.zip", tmp_path))
    assert (tmp_path / "b.zip").read_bytes() == (desk / "b.zip").read_bytes()
    with pytest.raises(scribe_cli.UsageError, match="not as scribe wrote it"):
        scribe_cli.bundle(desk / "r.json", forged(desk, tmp_path / "mine.zip", {"notes.txt": b"mine"}, False))


@pytest.mark.parametrize("command", ["identify", "compare", "survey", "describe"])
def test_other_questions_are_bundled(command, profile, tmp_path):
    first, second = map(Image.open, references(1, 9))
    first.save(book := tmp_path / "book.tif", save_all=True, append_images=[second])
    results = {
        "identify": lambda: scribe_cli.identify(book, profile, jobs=1),
        "compare": lambda: scribe_cli.compare(book, setting="same", jobs=1),
        "survey": lambda: scribe_cli.survey(book, jobs=1),
        "describe": lambda: scribe_cli.describe(profile, "A"),
    }[command]()
    made = scribe_cli.bundle(results, tmp_path / "b.zip", jobs=1)  # It is refused unless it rechecks.
    assert ("pages/2/book.png" in made.files) == (command != "describe")


def test_a_stored_bundle_still_agrees():
    found = scribe_cli.recheck(ROOT / "tests/release-2.0/bundle.zip")
    assert {point.finding: point.now for point in found.points}["claim"] == "A"
    assert all(point.agrees for point in found.points if "vote" in point.finding)
