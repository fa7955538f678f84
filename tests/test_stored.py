"""Profiles and results that earlier releases wrote."""

import json
import re
import zipfile

import pytest
from helpers import QUESTIONED, ROOT, SAMPLES, read, records, references, scribe

import scribe_cli
from scribe_cli.decision.evidence_model import evidence_model
from scribe_cli.reports.exhibit import find_characters
from scribe_cli.shipped import model_hash

RELEASES = [ROOT / "tests" / f"release-{version}" for version in ("1.0", "1.1", "2.0")]


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_what_a_release_stored_still_opens(folder, tmp_path):
    assert [hand.name for hand in scribe_cli.info(folder / "profile.scribe").hands] == ["A", "B"]
    (saved,) = json.loads((folder / "result.json").read_text("utf-8"))
    (result,) = scribe_cli.verify(QUESTIONED, folder / "profile.scribe", "A")
    assert (result.verdict, result.soft) == (saved["verdict"], pytest.approx(saved["soft"], abs=0.02))
    scribe(
        "report", folder / "result.json", "--hands", folder / "profile.scribe", "-o", tmp_path / "old.html", cwd=ROOT
    )
    assert "questioned writing; nearer to A" in (tmp_path / "old.html").read_text("utf-8")


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_an_old_profile_gives_no_wrong_verdict(folder):
    found = scribe_cli.identify([*references(6, 15), SAMPLES / "unenrolled.jpg"], folder / "profile.scribe")
    assert [each.ranking[0].scribe for each in found[:2]] == ["A", "B"]
    assert [each.ranking[0].verdict != "rejected" for each in found[:2]] == [True, True]
    assert "supported" not in [
        ranked.verdict for ranked in (found[0].ranking[1], found[1].ranking[1], *found[2].ranking)
    ]
    assert not [each for each in found if "references are more blurred" in (each.reason or "")]


def test_a_profile_is_fitted_again_without_its_images(tmp_path):
    old = RELEASES[-1] / "profile.scribe"
    scribe("enroll", old, "-o", tmp_path / "new.scribe")
    before, after = (scribe_cli.verify(QUESTIONED, each, "A")[0] for each in (old, tmp_path / "new.scribe"))
    assert (after.verdict, after.soft) == ("supported", pytest.approx(before.soft, abs=0.02))
    assert scribe_cli.verify(references(3), tmp_path / "new.scribe", "A")[0].reference
    assert (
        "keeps no ink" in scribe("enroll", RELEASES[0] / "profile.scribe", "-o", tmp_path / "x.scribe", code=2).stderr
    )


def with_model_hash(profile, model, file):
    with zipfile.ZipFile(profile) as old, zipfile.ZipFile(file, "w") as new:
        contents = json.loads(old.read("profile.json"))
        assert contents["models"][model] == model_hash(model)
        contents["models"][model] = "0" * 16
        for name in old.namelist():
            new.writestr(name, json.dumps(contents) if name == "profile.json" else old.read(name))
    return file


def test_a_profile_of_another_style_model_keeps_its_votes_and_says_so(profile, tmp_path):
    stale = with_model_hash(profile, "style.npz", tmp_path / "stale.scribe")
    fresh, found = (scribe_cli.verify(QUESTIONED, each, "A")[0] for each in (profile, stale))
    assert (found.soft, found.evidence.style) == (fresh.soft, None)
    assert any("letters alone" in note for note in found.notes)


def test_the_evidence_model_was_fitted_for_the_models_that_ship():
    fitted_for = evidence_model().fitted_for
    assert fitted_for == {
        name: model_hash(name)
        for name in (
            "page-reader.onnx",
            "cutter.onnx",
            "encoder.onnx",
            "background.npz",
            "style.npz",
            "letter-style.npz",
        )
    }


def test_a_result_whose_boxes_were_cut_differently_keeps_its_pictures():
    page = read(QUESTIONED)
    moved = [(x1 + 2, y1, x2 + 1, y2 - 1) for x1, y1, x2, y2 in (c.box for c in page.characters)]
    found = find_characters([*moved, (0, 0, 3, 3)], page)
    assert found == {box: n for n, box in enumerate(moved)}


def test_an_old_passage_is_found_though_its_lines_were_numbered_differently(profile, tmp_path):
    (result,) = records("verify", QUESTIONED, "--hands", profile, "--claim", "A", "--select", "3-5")
    scribe_cli.report([result], tmp_path / "now.html")
    result["provenance"] |= {"version": "1.0.0", "writing": result["provenance"]["writing"] | {"select": "9-11"}}
    scribe_cli.report([result], tmp_path / "old.html")
    now, old = (
        re.findall(r"data:image/jpeg[^\"]*", (tmp_path / n).read_text("utf-8")) for n in ("now.html", "old.html")
    )
    assert len(now) > 50 and old == now
