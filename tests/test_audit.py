"""`audit`, on the sample columns: 1 to 8 are by A, and 9 to 16 by B."""

import numpy as np
from helpers import SAMPLES, manifest, records, references, saved, scribe
from msgspec.structs import replace
from PIL import Image, ImageOps

import scribe_cli
from scribe_cli.decision import placebo


def findings(result):
    return [(page.path[-6:-4], page.status, page.nearest) for page in result.pages if page.status != "fits"]


def test_a_wrong_label_is_found_and_shown(tmp_path):
    hands = manifest(tmp_path / "h.csv", A=references(1, 2, 12, 3, 4), B=references(9, 10, 11))
    result = scribe_cli.audit(hands)
    assert findings(result) == [("12", "doubtful", "B")]
    assert [(division.hands, division.distinct) for division in result.pairs] == [(("A", "B"), True)]
    assert scribe_cli.report(result, tmp_path / "audit.html") == []
    report = (tmp_path / "audit.html").read_text("utf-8")
    assert (report.count("data:image/jpeg"), str(SAMPLES) in report) == (3, False)


def test_one_hand_under_two_names_is_not_distinct(tmp_path):
    result = scribe_cli.audit(manifest(tmp_path / "h.csv", odd=references(1, 3, 5, 7), even=references(2, 4, 6, 8)))
    assert (result.pairs[0].distinct, findings(result)) == (False, [])


def test_a_badly_read_page_is_not_taken_for_another_hand(tmp_path):
    mirrored = saved(ImageOps.mirror(Image.open(references(4)[0])), tmp_path / "mirrored.png")
    blank = saved(np.full((600, 600), 220, np.uint8), tmp_path / "blank.png")
    hands = manifest(tmp_path / "h.csv", A=[*references(1, 2, 3), mirrored, blank], B=references(9, 10, 11))
    (result,) = records("audit", hands)
    assert [page["status"] for page in result["pages"]] == [*["fits"] * 3, *["unreadable"] * 2, *["fits"] * 3]


def test_a_control_compares_only_within_a_section(tmp_path):
    rows = zip(references(1, 2, 9, 10, 3, 4), "AABBCC", ["i", "i", "i", "i", "ii", "ii"], strict=True)
    hands = tmp_path / "h.csv"
    hands.write_text("path,scribe,Quire\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    result = scribe_cli.audit(hands, control="quire")
    assert [(division.hands, division.section) for division in result.pairs] == [
        (("A", "B"), "i"),
        (("A", "C"), None),
        (("B", "C"), None),
    ]
    assert [page.nearest for page in result.pages] == list("AABBCC")
    assert 'no column "gathering"' in scribe("audit", hands, "--control", "gathering", code=2).stderr


def test_a_plainly_wrong_label_is_doubted_though_the_hands_may_be_one(tmp_path, monkeypatch):
    monkeypatch.setattr(placebo, "CHOSEN", replace(placebo.CHOSEN, beyond_drift=np.inf, named_step=np.inf))
    hands = manifest(tmp_path / "h.csv", A=references(1, 2, 3, 12, 4, 5, 6), B=references(9, 10, 11, 13, 14, 15))
    result = scribe_cli.audit(hands)
    assert (result.pairs[0].distinct, findings(result)) == (False, [("12", "doubtful", "B")])
