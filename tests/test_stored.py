"""Profiles and results that earlier releases wrote."""

import json

import pytest
from helpers import QUESTIONED, ROOT, read, scribe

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
