"""`describe`, against generated hands whose pen and proportions are known."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, read, saved, scribe
from hypothesis import given
from hypothesis import strategies as st

import scribe_cli
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.samples import in_mid_career
from scribe_cli.description import traits
from scribe_cli.description.differences import Tried, real_differences
from scribe_cli.description.findings import Finding
from scribe_cli.description.signs import signs_in
from scribe_cli.description.traits import Sample
from scribe_cli.formats.credits import Citation
from scribe_cli.reading.specimens import PicturedPage

PLAIN = replace(in_mid_career("A"), pen=0.11, nib=0.11, nib_angle=np.radians(-40), slant=0.0)


def measured(folder, **habits):
    page = read(saved(write_column([replace(PLAIN, **habits)] * 8, 3, letter_height=26).image, folder / "page.png"))
    return traits.of_a_page(PicturedPage(page, Citation(""), []))


@pytest.mark.parametrize("angle", [25, 70, 130])
def test_the_pen_angle_is_the_nibs(angle, tmp_path):
    assert measured(tmp_path, nib_angle=np.radians(-angle))[traits.PEN_ANGLE] == pytest.approx(angle, abs=8)


def test_a_round_pen_has_no_angle_and_its_own_weight(tmp_path):
    found = measured(tmp_path, nib=0, pen=0.2)
    assert np.isnan(found[traits.PEN_ANGLE])
    assert found[traits.WEIGHT] == pytest.approx(0.2 / 1.2, rel=0.2)  # The pen adds its width to a letter's height.


def test_slant_module_and_spacing_follow_the_hand(tmp_path):
    plain = measured(tmp_path)
    leaning = measured(tmp_path, slant=np.tan(np.radians(12)))
    broad = measured(tmp_path, width=1.3 * PLAIN.width, word_gap=PLAIN.word_gap + 0.4)
    assert leaning[traits.SLANT] - plain[traits.SLANT] == pytest.approx(12, abs=3)
    assert broad[traits.MODULE] / plain[traits.MODULE] == pytest.approx(1.25, abs=0.08)
    assert broad[traits.WORD_SPACING] - plain[traits.WORD_SPACING] == pytest.approx(0.35, abs=0.12)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """`again` is `one` on other pages. `other` has a broader beth, and on half its lines a teth for an aleph."""
    folder = tmp_path_factory.mktemp("planted")
    broad = replace(PLAIN, forms=PLAIN.forms | {"ב": [stroke * (1.35, 1) for stroke in PLAIN.forms["ב"]]})
    variant = replace(broad, forms=broad.forms | {"א": PLAIN.forms["ט"]})
    for number, (name, lines) in enumerate(
        {"one": [PLAIN] * 2, "again": [PLAIN] * 2, "other": [broad, variant]}.items()
    ):
        (folder / name).mkdir()
        for page in range(4):
            column = write_column(lines * 7, 10 * number + page)
            saved(column.image, folder / name / f"{name}{page}.png")
            (folder / name / f"{name}{page}.txt").write_text("\n".join(column.text), "utf-8")
    scribe_cli.enroll(folder, folder.with_suffix(".scribe"), jobs=1)
    return folder.with_suffix(".scribe")


def test_the_planted_differences_are_found_and_no_others(planted):
    result = scribe_cli.describe(planted, ["one", "other"])
    found = {difference.letter: difference for difference in result.differences}
    assert {"ב"} <= found.keys() <= {"ב", "א"}  # On four pages, a form on half the lines may be put down to chance.
    one, other = found["ב"].values
    assert 1.15 < other / one < 1.45
    assert all(len(places) >= 3 for difference in found.values() for places in difference.specimens)
    assert "beth (ב)" in found["ב"].sentence and "all 8 pages" in found["ב"].sentence
    rarer = next(form for form in result.forms if (form.letter, form.form) == ("א", 2))
    assert rarer.shares == pytest.approx([0, 0.5], abs=0.15)


def test_one_hand_does_not_differ_from_itself(planted):
    result = scribe_cli.describe(planted, ["one", "again"])
    assert (result.differences, result.traits_tried > 100) == ([], True)


def test_the_command_gives_text_rows_and_a_report(planted, tmp_path):
    arguments = ["describe", planted, "--of", "one", "--of", "other", "--letters", "beth"]
    table = scribe(*arguments, "--format", "csv", "--report", tmp_path / "r.html").stdout
    rows = list(csv.DictReader(io.StringIO(table.removeprefix("\ufeff"))))
    assert {row["letter"] for row in rows} == {"", "ב"}
    assert [row["hand"] for row in rows if row["difference"]] == ["one", "other"]
    assert "other3, l." in (tmp_path / "r.html").read_text("utf-8")
    assert "The pen has a broad edge" in scribe("describe", planted, "--of", "one").stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"of": "nobody"}, "no scribe"), ({"of": ["one", "one"]}, "twice"), ({"letters": "q"}, "too little of q")],
)
def test_a_wrong_choice_is_named(planted, options, cause):
    with pytest.raises(scribe_cli.UsageError, match=cause):
        scribe_cli.describe(planted, **options)


def test_a_profile_with_no_ink_says_what_to_give():
    with pytest.raises(scribe_cli.UsageError, match="list or folder"):
        scribe_cli.describe(ROOT / "tests/release-1.1/profile.scribe")


def tried(one, other):
    return Tried(Finding("a", traits.WIDTH, [Sample(one, 100), Sample(other, 100)], list))


def test_many_traits_of_one_hand_seldom_show_any_difference():
    rng = np.random.default_rng(0)
    runs = [real_differences([tried(*rng.normal(1, 0.2, (2, 5))) for _ in range(60)]) for _ in range(40)]
    assert sum(map(bool, runs)) <= 4


@given(st.floats(0.01, 0.1), st.integers(6, 20))
def test_steady_drift_is_no_difference_but_a_step_is(slope, pages):
    drifting = 1 + slope * np.arange(2 * pages) ** 0.9
    assert real_differences([tried(drifting[:pages], drifting[pages:])]) == []
    assert len(real_differences([tried(drifting[:pages], drifting[pages:] + 4 * slope * pages + 1)])) == 1


def test_signs_are_counted_however_they_are_typed():
    counted = {sign.name: count for sign, count in signs_in("dñs dn\u0303s ꝑ & atq; (sic) d(omi)n لا").items()}
    assert counted == {
        "tilde over a letter": 2,
        "p with stroke through descender": 1,
        "ampersand": 1,
        "points for -que or -bus": 1,
        "abbreviation that the editor expanded": 1,
        "lam-alef": 1,
    }
