"""Profiles and results that earlier releases wrote."""

import json
import re

import pytest
from helpers import QUESTIONED, ROOT, read, records, scribe

import scribe_cli
from scribe_cli.reports.exhibit import find_characters

RELEASES = [ROOT / "tests" / f"release-{version}" for version in ("1.0", "1.1")]


@pytest.mark.parametrize("folder", RELEASES, ids=lambda folder: folder.name)
def test_what_a_release_stored_still_opens(folder, tmp_path):
    assert [hand.name for hand in scribe_cli.info(folder / "profile.scribe").hands] == ["A", "B"]
    (saved,) = json.loads((folder / "result.json").read_text("utf-8"))
    (result,) = scribe_cli.verify(QUESTIONED, folder / "profile.scribe", "A")
    assert (result.verdict, result.soft) == (saved["verdict"], pytest.approx(saved["soft"], abs=0.02))
    scribe(
        "report", folder / "result.json", "--hands", folder / "profile.scribe", "-o", tmp_path / "old.html", cwd=ROOT
    )
    assert "Letter by letter" in (tmp_path / "old.html").read_text("utf-8")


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
        re.findall(r"data:image/png[^\"]*", (tmp_path / n).read_text("utf-8")) for n in ("now.html", "old.html")
    )
    assert len(now) > 50 and old == now
