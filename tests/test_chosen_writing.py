"""Choosing letters, lines or pieces must not switch a safeguard off, nor be forgotten by what comes after."""

import csv
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from helpers import COMMAND, QUESTIONED, ROOT, column, read, records, references, saved, scribe
from PIL import Image, ImageOps

import scribe_cli
from scribe_cli.decision.reasons import MIRRORED, of_odd_parts
from scribe_cli.decision.scores import Piece
from scribe_cli.reading import from_image
from scribe_cli.reports import wording
from scribe_cli.reports.originals import Originals


def test_a_mirror_image_gets_no_verdict_from_chosen_letters(profile, tmp_path):
    flipped = saved(ImageOps.mirror(Image.open(QUESTIONED)), tmp_path / "flipped.png")
    (result,) = scribe_cli.verify(flipped, profile, "A", letters="אבדהויכלמרשת", setting="same")
    assert (result.verdict, result.reason) == ("inconclusive", MIRRORED)


def test_selecting_every_line_does_not_hide_unread_writing(profile, monkeypatch):
    cut_page = from_image.cut_page

    def half_read(*arguments):
        page = cut_page(*arguments)
        return replace(page, coverage=replace(page.coverage, read=0.5))

    monkeypatch.setattr(from_image, "cut_page", half_read)
    every_line, some_lines = (scribe_cli.verify(QUESTIONED, profile, "A", select=span)[0] for span in ("1-99", "1-6"))
    assert (every_line.coverage.read, every_line.verdict) == (0.5, "inconclusive")
    assert some_lines.coverage.read == 1


def test_stints_keep_to_the_lines_that_a_list_chose(tmp_path):
    pages = tmp_path / "pages.csv"
    pages.write_text("path,only\n" + "".join(f'{page},"3-9,"\n' for page in references(1, 2)))
    scribe_cli.survey(pages, stints=tmp_path / "stints.csv")
    with (tmp_path / "stints.csv").open(encoding="utf-8-sig") as table:
        assert [row["only"] for row in csv.DictReader(table)] == ["3-9,", "3-9,"]


def test_a_survey_of_nothing_leaves_the_earlier_one(tmp_path):
    output = tmp_path / "survey.json"
    scribe("survey", *references(1, 2), "-o", output)
    earlier = output.read_bytes()
    scribe("survey", tmp_path / "missing.jpg", "-o", output, code=3)
    assert output.read_bytes() == earlier


def test_check_still_fails_when_the_reader_leaves(profile):
    arguments = ["verify", *references(1, 2), "--hands", profile, "--claim", "B", "--check"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 1


def test_a_pair_is_found_again_as_it_was_chosen_or_not_at_all(tmp_path):
    pages = [saved(column(seed=seed).image, tmp_path / f"{seed}.png") for seed in (7, 8)]
    (pair,) = scribe_cli.compare(pages, select="2-5")
    found = Originals().page(pair.origins[0], pair.writing, None)
    assert [line.number for line in found.page.lines] == [2, 3, 4, 5]
    saved(np.flipud(column().image), pages[0])
    (warning,) = scribe_cli.report(pair, tmp_path / "pair.html")
    assert "7.png has changed" in warning


def test_odd_lines_among_pieces_are_named_by_their_piece():
    pieces = [Piece("a.jpg", 0), Piece("b.jpg", 10)]
    assert of_odd_parts("A", [(11, 14)], pieces).startswith("Lines 1-4 of b.jpg do not fit A")
    assert of_odd_parts("A", [(10, 14)], pieces).startswith("Lines 10 of a.jpg to 4 of b.jpg do not fit A")


@pytest.mark.parametrize(("log10_lr", "text"), [(0.997, "+0.99"), (-0.997, "-0.99"), (1.0, "+1.00"), (0.456, "+0.46")])
def test_a_ratio_is_never_rounded_up_to_a_verdict(log10_lr, text):
    assert wording.signed(log10_lr) == text


def test_a_changed_recipe_of_the_same_name_is_refused_with_a_profile(profile, tmp_path):
    recipe = tmp_path / "mine.yaml"
    recipe.write_text((ROOT / "models" / "default.yaml").read_text("utf-8"), "utf-8")
    assert records("verify", QUESTIONED, "--hands", profile, "--claim", "A", "--recipe", recipe)[0]["claim"] == "A"
    recipe.write_text(recipe.read_text("utf-8") + "\nleave_out: א\n", "utf-8")
    assert (
        "fixed when"
        in scribe("verify", QUESTIONED, "--hands", profile, "--claim", "A", "--recipe", recipe, code=2).stderr
    )


def test_a_recipe_is_neither_written_over_nor_ignored(profile, tmp_path):
    recipe, text = tmp_path / "mine.yaml", (ROOT / "models" / "default.yaml").read_text("utf-8")
    recipe.write_text(text, "utf-8")
    scribe(
        "verify", QUESTIONED, "--hands", profile, "--claim", "A", "--recipe", recipe, "-o", recipe, "--force", code=2
    )
    assert recipe.read_text("utf-8") == text
    scribe("verify", QUESTIONED, "--against-rest", "--select", "1-6", "--recipe", recipe, code=2)


def test_several_stretches_are_chosen_at_once_and_the_verdict_names_them(profile):
    page = read(QUESTIONED, select="1, 3-4,6:2")
    assert [line.number for line in page.lines] == [1, 3, 4, 6]
    assert [word.number for word in page.lines[-1].words] == [2]
    printed = scribe("identify", QUESTIONED, "--hands", profile, "--select", "1,3").stdout
    assert printed.splitlines()[0].endswith("questioned.jpg, lines 1,3 only")


def test_two_zones_are_refused_and_not_taken_for_the_last(profile):
    refusal = scribe("identify", QUESTIONED, "--hands", profile, "--zone", "margin", "--zone", "main", code=2)
    assert "--zone once" in refusal.stderr


def test_a_spare_core_changes_no_figure(profile):
    assert scribe_cli.verify(QUESTIONED, profile, "A") == scribe_cli.verify(QUESTIONED, profile, "A", jobs=1)
