"""A few checks on real writing. The full figures come from `benchmarks`."""

import csv

import pytest
from helpers import manifest, read

import scribe_cli
from scribe_cli.formats.layout import read_layout


def test_isaiah_columns_are_cut_as_transcribed(data):
    for name in ("col05", "col27", "col40"):
        page, text = (
            read(data / "isaiah" / f"{name}.jpg", sidecars=False),
            (data / "isaiah" / f"{name}.txt").read_text("utf-8"),
        )
        assert len(page.lines) == pytest.approx(len(text.strip().splitlines()), abs=1)
        assert len(page.characters) == pytest.approx(sum(map(str.isalpha, text)), rel=0.1)


def test_isaiahs_scribes_are_told_apart_and_other_scrolls_are_neither(data, tmp_path):
    def columns(*numbers):
        return [data / "isaiah" / f"col{number}.jpg" for number in numbers]

    hands = manifest(tmp_path / "hands.csv", A=columns(11, 14, 16, 19, 21, 24), B=columns(30, 34, 36, 39, 41, 45))
    a, b, *others = scribe_cli.identify([*columns(20, 38), data / "other-scrolls"], hands)
    assert (a.best, b.best, {other.best for other in others}) == ("A", "B", {None})


@pytest.mark.parametrize(
    ("file", "direction", "joined"),
    [
        ("eutyches/f10r.jpg", "ltr", False),
        ("other-scrolls/1qs-01.jpg", "rtl", False),
        ("ahawp-paragraphs/user003/user003_paragraph_1.jpg", "rtl", True),
        ("vertical/ndl_1287221_0002.png", "ttb-rl", True),
    ],
)
def test_the_script_is_recognised(data, file, direction, joined):
    page = read(data / file, sidecars=False)
    assert (page.direction, page.joined) == (direction, joined)


def test_layouts_of_seven_producers(data):
    with (data / "layouts" / "index.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == 7
    for row in rows:
        assert len(read_layout((data / "layouts" / row["path"]).with_suffix(".xml")).lines) == pytest.approx(
            int(row["lines"]), rel=0.1
        )
