"""`index`, `search` and `group`, on the sample columns: 1 to 8 are by A, and 9 to 16 by B."""

import csv
import io
import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, QUESTIONED, ROOT, SAMPLES, records, references, saved, scribe
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scribe_cli
from scribe_cli.arrays import spread_out
from scribe_cli.collections import indexing, searching
from scribe_cli.collections.pairs import pair_trials
from scribe_cli.collections.stored import load_collection
from scribe_cli.decision.verdicts import decide
from scribe_cli.formats.index_file import create_index, open_index
from scribe_cli.formats.manifest import read_hands

ALL = references(*range(1, 17))
STRANGER = SAMPLES / "unenrolled.jpg"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """An index in which A's columns are two manuscripts, and B's a third."""
    folder = tmp_path_factory.mktemp("library")
    labels = ["first"] * 4 + ["second"] * 4 + ["third"] * 8
    rows = "".join(f"{page},{label}\n" for page, label in zip(ALL, labels, strict=True))
    (folder / "pages.csv").write_text("path,label\n" + rows)
    scribe_cli.index(folder / "pages.csv", folder / "library.index")
    return folder / "library.index"


def numbers(pages):
    return [int(Path(page.path).stem[-2:]) for page in pages]


def box_of(folder, *columns):
    folder.mkdir(parents=True, exist_ok=True)
    for page in references(*columns):
        shutil.copy(page, folder)
    return folder


def edited(index, file, script):
    shutil.copy(index, file)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)
    return file


def test_an_index_adds_refreshes_and_prunes(tmp_path):
    box, index = box_of(tmp_path / "box", 1, 2), tmp_path / "box.index"
    assert scribe_cli.index(box, index).changes == {"added": 2}
    shutil.copy(ALL[9], box / "col02.jpg")
    box_of(box, 3)
    assert scribe_cli.index(box, index).changes == {"unchanged": 1, "refreshed": 1, "added": 1}
    assert numbers(scribe_cli.search(ALL[10], index)[0].matches)[0] == 2
    (box / "col01.jpg").rename(box / "renamed.jpg")
    (box / "col03.jpg").unlink()
    assert scribe_cli.index(box, index).indexed == 3
    scribe("index", tmp_path / "bxo", "-o", index, "--prune", code=3)
    assert scribe_cli.info(index).indexed == 3
    assert scribe_cli.index(box, index, prune=True).changes == {"unchanged": 2, "removed": 1}


def test_an_index_lists_what_failed_and_keeps_the_rest(tmp_path):
    box = box_of(tmp_path / "box", 1)
    (box / "torn.jpg").write_bytes(b"not a picture")
    scribe("index", box, "-o", tmp_path / "box.index", code=3)
    (info,) = records("info", tmp_path / "box.index")
    assert (info["indexed"], [Path(page["path"]).name for page in info["failed"]]) == (1, ["torn.jpg"])
    shutil.copy(ALL[1], box / "torn.jpg")
    assert scribe_cli.index(box, tmp_path / "box.index").failed == []


def test_a_killed_run_keeps_its_pages(tmp_path):
    index = tmp_path / "killed.index"
    with subprocess.Popen([*COMMAND, "index", *ALL[:8], "-o", index, "--jobs", "1"]) as process:
        while process.poll() is None and not (index.exists() and scribe_cli.info(index).indexed >= 2):
            time.sleep(0.02)
        process.kill()
    kept = scribe_cli.info(index).indexed
    assert 2 <= kept < 8
    finished = scribe_cli.index(ALL[:8], index)
    assert (finished.indexed, finished.changes["added"]) == (8, 8 - kept)


def test_shards_merge_into_the_whole_and_can_be_moved(tmp_path):
    home = tmp_path / "home"
    box = box_of(home / "box", 1, 2, 9, 10)
    shards = [home / f"{part}.index" for part in (1, 2)]
    for part, shard in enumerate(shards, 1):
        assert scribe_cli.index(box, shard, shard=f"{part}/2").indexed == 2
    scribe_cli.index(shards, home / "all.index")
    (whole,) = scribe_cli.search(QUESTIONED, box)
    moved = home.rename(tmp_path / "moved")
    (merged,) = scribe_cli.search(QUESTIONED, moved / "all.index")
    assert [match.score for match in merged.matches] == [match.score for match in whole.matches]
    assert all(Path(match.path).is_file() for match in merged.matches)
    assert scribe_cli.report(merged, tmp_path / "moved.html") == []
    assert scribe_cli.index(moved / "box", moved / "all.index").changes == {"unchanged": 4}


def test_an_index_of_other_models_says_so_and_is_refreshed(tmp_path, monkeypatch):
    with monkeypatch.context() as other_release:
        other_release.setattr(indexing, "models_hash", lambda: "other")
        scribe_cli.index(ALL[:2], old := tmp_path / "old.index")
    assert "scribe index old.index -o old.index" in scribe("search", QUESTIONED, "--in", old, code=3).stderr
    assert "Another release" in scribe("index", old, "-o", old).stderr
    assert len(scribe_cli.search(QUESTIONED, old)[0].matches) == 2


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 2", "later release"),
        ("CREATE VIEW mine AS SELECT 1", "not an index"),
        ("UPDATE pages SET signature = x'0102'", "damaged"),
        ("UPDATE pages SET entry = '[]'", "damaged"),
        ("UPDATE drawers SET cards = x'01'", "damaged"),
    ],
)
def test_a_spoilt_index_gets_a_plain_error(library, tmp_path, script, message):
    spoilt = edited(library, tmp_path / "spoilt.index", script)
    assert message in scribe("search", QUESTIONED, "--in", spoilt, code=3).stderr


def test_an_index_never_replaces_another_file(tmp_path):
    mine = tmp_path / "notes.index"
    mine.write_text("my notes")
    scribe("index", QUESTIONED, "-o", mine, code=2)
    assert mine.read_text() == "my notes"


def test_the_first_format_of_an_index_opens():
    index = ROOT / "tests" / "release-2.0" / "pages.index"
    assert scribe_cli.info(index).indexed == 3
    assert [numbers(group.pages) for group in scribe_cli.group(index).groups] == [[1, 2], [9]]


def test_cards_keep_their_pages_across_drawers(library, tmp_path):
    with open_index(library) as index:
        rows = [index.row(page_id) for page_id in (1, 9)]
    create_index(tmp_path / "long.index")
    with open_index(tmp_path / "long.index") as index:
        page_ids = [index.put(rows[number % 2]) for number in range(130)]
        index.put(rows[1], page_id=65)
        index.remove([64])
        assert index.cards()["id"].tolist() == [page_id for page_id in page_ids if page_id != 64]
        assert [index.row(page_id).sketch for page_id in (63, 65, 129)] == [rows[n].sketch for n in (0, 1, 0)]


def test_a_page_takes_under_10_kb(library):
    assert library.stat().st_size / len(ALL) < 10_000


def test_search_finds_the_hand_and_not_the_query(library):
    own, stranger = scribe_cli.search([ALL[0], STRANGER], library, top=16)
    assert sorted(numbers(own.matches[:7])) == list(range(2, 9))
    assert (own.searched, own.matches[0].verdict) == (15, "same")
    assert "same" not in [match.verdict for match in own.matches[7:] + stranger.matches]


def test_search_says_which_pages_it_could_not_search(tmp_path):
    (result,) = scribe_cli.search(QUESTIONED, [ALL[0], tmp_path / "missing.jpg"])
    assert (result.searched, ["Not searched" in warning for warning in result.warnings]) == (1, [True])


def test_search_and_compare_give_the_same_evidence(library):
    (found,) = scribe_cli.search(QUESTIONED, library, top=16)
    matches = [found.matches[0], found.matches[-1]]
    pairs = scribe_cli.compare([QUESTIONED, *(match.path for match in matches)])[:2]
    assert [match.score for match in matches] == pytest.approx([pair.score for pair in pairs], abs=0.1)
    assert [match.log10_lr_as_a_pair for match in matches] == pytest.approx([pair.log10_lr for pair in pairs], abs=0.1)


def test_the_first_pass_keeps_the_best(library, monkeypatch):
    (thorough,) = scribe_cli.search(QUESTIONED, library, top=3)
    monkeypatch.setattr(searching, "_FEWEST_CANDIDATES", 1)
    assert numbers(scribe_cli.search(QUESTIONED, library, top=3)[0].matches) == numbers(thorough.matches)


def test_a_larger_collection_needs_a_closer_match(library):
    signatures = load_collection(library, 16).signatures
    trials = pair_trials(signatures[0], signatures[1:8], "same")
    ratios = [decide(replace(trials, searched=pages)).log10_lr for pages in (1, 10**5, 10**12)]
    assert (np.diff(ratios, axis=0) <= 0).all()
    assert ratios[0].max() >= 1 > ratios[-1].max()


def test_search_by_manuscript_without_the_own(library):
    (result,) = scribe_cli.search(ALL[0], library, by_manuscript=True, leave_out_own=True)
    assert ([match.manuscript for match in result.matches], result.searched) == (["second", "third"], 12)


def test_a_leaf_that_is_upside_down_finds_its_hand(library, tmp_path):
    (result,) = scribe_cli.search(saved(Image.open(QUESTIONED).rotate(180), tmp_path / "turned.png"), library, top=1)
    assert (result.turned, result.matches[0].verdict) == (180, "same")


def test_pieces_are_searched_together(library):
    *pieces, pooled = scribe_cli.search(references(9, 10), library, together=True, select="1-4", top=6)
    assert pooled.n_characters == sum(piece.n_characters for piece in pieces)
    assert sorted(numbers(pooled.matches)) == list(range(11, 17))


def test_search_as_csv_has_a_row_for_each_match(library, tmp_path):
    scribe("search", QUESTIONED, "missing.jpg", "--in", library, "--top", "2", "-o", tmp_path / "found.csv", code=3)
    rows = csv.DictReader(io.StringIO((tmp_path / "found.csv").read_text("utf-8-sig")))
    assert [(row["rank"], row["verdict"], row["error"]) for row in rows] == [
        ("1", "same", ""),
        ("2", "same", ""),
        ("", "", "not_found"),
    ]


def test_a_search_is_resumed(library, tmp_path):
    output = tmp_path / "found.jsonl"
    arguments = "search", QUESTIONED, STRANGER, "--in", library, "-o", output
    scribe(*arguments)
    whole = output.read_text("utf-8")
    output.write_text(whole.splitlines(keepends=True)[0], "utf-8")
    scribe(*arguments, "--resume")
    assert output.read_text("utf-8") == whole
    scribe(*arguments, "--top", "1", "--resume", code=2)


def test_compare_and_survey_take_an_index(library):
    pairs = scribe_cli.compare(library)
    assert len(pairs) == 120
    assert (pairs[0].verdict, pairs[0].setting) == ("same", "same")
    assert numbers(scribe_cli.survey(library, setting="same").changes) == [9]
    scribe("compare", library, "--select", "1-3", code=2)


def test_group_sorts_hands_and_saves_references(library, tmp_path):
    result = scribe_cli.group([STRANGER, library], save=tmp_path / "hands.csv")
    first, second, alone = result.groups
    assert (numbers(first.pages), numbers(second.pages)) == (list(range(1, 9)), list(range(9, 17)))
    assert [page.path for page in alone.pages] == [str(STRANGER)]
    listed = [(reference.source.file, reference.scribe) for reference in read_hands(tmp_path / "hands.csv")]
    assert listed == list(zip([*ALL, STRANGER], ["hand 1"] * 8 + ["hand 2"] * 8 + ["hand 3"], strict=True))


def test_too_little_writing_is_left_alone(tmp_path):
    Image.open(ALL[2]).crop((60, 50, 300, 130)).save(tmp_path / "scrap.png")
    *_, scrap = scribe_cli.group([*ALL[:2], tmp_path / "scrap.png"]).groups
    assert [(page.doubtful, "too little" in page.reason) for page in scrap.pages] == [(True, True)]


@pytest.mark.parametrize("command", ["search", "group"])
def test_reports_show_writing_and_no_folders(library, tmp_path, command):
    arguments = [QUESTIONED, "--in", library, "--top", "2"] if command == "search" else [library]
    scribe(command, *arguments, "-o", tmp_path / "result.json")
    assert json.loads((tmp_path / "result.json").read_text("utf-8"))[0]["schema"] == 1
    scribe("report", tmp_path / "result.json", "-o", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert (report.count("data:image/jpeg"), str(SAMPLES) in report) == (4, False)


@given(st.integers(1, 60), st.integers(2, 8))
def test_a_spread_keeps_both_ends_and_repeats_nothing(length, count):
    taken = spread_out(range(length), count)
    assert (taken[0], taken[-1], len(set(taken))) == (0, length - 1, min(length, count))


def test_subfolders_that_are_left_out_are_named(tmp_path):
    for name, page in (("leaf.jpg", QUESTIONED), ("MS 1/f1.jpg", ALL[0])):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(page, tmp_path / name)
    (found,) = scribe_cli.search(tmp_path / "leaf.jpg", tmp_path)
    assert f"The subfolder {tmp_path / 'MS 1'} did not count" in found.warnings[0]
    both = scribe_cli.index([tmp_path, tmp_path / "MS 1"], tmp_path / "all.index")
    assert (both.indexed, both.warnings) == (2, [])
