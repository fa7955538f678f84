"""What a programmer meets: typed functions, the log, saved records, recipes and tables."""

import inspect
import json
import logging
import zipfile
from itertools import permutations

import msgspec
import pytest
import typer
from helpers import QUESTIONED, ROOT, references, scribe
from rich.cells import cell_len

import scribe_cli
from scribe_cli.cli.main import app
from scribe_cli.profiles import questions
from scribe_cli.reports import terminal
from scribe_cli.reports.views import view_of
from scribe_cli.results import Result, from_record, record
from scribe_cli.scoring.recipes import load_recipe

COMMANDS = typer.main.get_command(app).commands
# These options say how a result is shown, or have another name in Python.
OF_THE_COMMAND_LINE = {"form", "output", "report", "figures", "paper", "force", "quiet", "verbose", "resume", "check"}
OF_THE_COMMAND_LINE |= {"width"}
RENAMED = {
    "target": "output",
    "no_sidecars": "sidecars",
    "same_manuscript": "setting",
    "other_manuscript": "setting",
    "no_images": "images",
    "no_browser": "browser",
}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_is_an_explicit_typed_keyword(name):
    parameters = inspect.signature(getattr(scribe_cli, name)).parameters
    assert not [each for each in parameters.values() if each.kind is each.VAR_KEYWORD or each.annotation is each.empty]
    options = {option.name for option in COMMANDS[name].params}
    assert "verbose" in options
    unused_device = {"device"} if name in ("compare", "survey") else set()
    assert {RENAMED.get(option, option) for option in options - OF_THE_COMMAND_LINE - unused_device} <= set(parameters)


def test_every_type_of_result_has_a_view_and_required_keys_of_its_own():
    required = {}
    for result_type in Result.__subclasses__():
        assert view_of(result_type).result_type is result_type
        required[result_type] = {field.name for field in msgspec.structs.fields(result_type) if field.required}
    for one, other in permutations(required, 2):
        assert not required[one] <= set(other.__struct_fields__), (one, other)


def test_a_record_is_read_back_as_the_result_that_it_was(profile):
    results = [*scribe_cli.verify([QUESTIONED, "missing.jpg"], profile, "A"), *scribe_cli.identify(QUESTIONED, profile)]
    assert [from_record(json.loads(json.dumps(record(result)))) for result in results] == results
    with pytest.raises(ValueError, match="not one of scribe's records"):
        from_record({"schema": 1, "path": "a.jpg"})


@pytest.mark.parametrize("vote", ["soft", "majority", "weighted"])
def test_the_margin_of_identify_is_in_the_chosen_vote(profile, vote):
    (result,) = scribe_cli.identify(QUESTIONED, profile, vote=vote)
    first, second = result.ranking
    assert (result.runner_up, result.vote) == ("B", vote)
    assert result.margin == pytest.approx(getattr(first, vote) - getattr(second, vote), abs=2e-6)
    assert view_of(type(result)).rows(result)[0]["margin"] == result.margin


def test_verbose_logs_on_standard_error_and_changes_no_result(profile):
    arguments = ["verify", *references(1, 2), "--hands", profile, "--claim", "A", "--jobs", 2]
    plain, verbose = scribe(*arguments), scribe(*arguments, "--verbose")
    assert (plain.stderr, verbose.stdout) == ("", plain.stdout)
    assert "col02.jpg is done (2 of 2)" in verbose.stderr
    assert verbose.stderr.count("Opened") > 1  # The workers log too.


def test_an_internal_error_keeps_its_traceback_but_not_in_a_report(profile, monkeypatch, caplog, tmp_path):
    def broken_step(*_):
        raise ZeroDivisionError

    (sound,) = scribe_cli.verify(QUESTIONED, profile, "A")
    monkeypatch.setattr(questions, "extract_with_line_style", broken_step)
    with caplog.at_level(logging.DEBUG, "scribe_cli"):
        (failed,) = scribe_cli.verify(QUESTIONED, profile, "A")
    assert failed.error.code == "internal"
    assert "in broken_step" in failed.error.traceback and "in broken_step" in caplog.text
    scribe_cli.report([sound, failed], tmp_path / "report.html")
    assert "broken_step" not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("keys", "ignored"),
    [
        ("unit: word\nfeatures: [{kind: edge}]\nclassifier: {kind: texture}", "features"),
        ("unit: word\nclassifier: {kind: texture, patches: [], step: 9}", "step"),
        ("classifier: {kind: char-cnn, tilting: 0.5}", "tilting"),
        ("classifier: {kind: char-cnn, schedule: {period: 3}}", "period"),
        ("unit: line\nclassifier: {kind: netvlad, layers: 3}", "layers"),
        (
            "unit: line\nclassifier: {kind: netvlad, layers: 3, training: last, schedule: {decay: step, period: 3}}",
            None,
        ),
    ],
)
def test_a_recipe_key_that_would_be_ignored_is_an_error(tmp_path, keys, ignored):
    file = tmp_path / "mine.yaml"
    file.write_text(f"name: mine\n{keys}\n")
    if ignored:
        with pytest.raises(scribe_cli.UsageError, match=f"makes no use of {ignored}"):
            load_recipe(file)
    else:
        assert load_recipe(file).classifier.layers == 3


def test_a_profile_opens_though_its_recipe_has_such_a_key(tmp_path):
    file = tmp_path / "stored.scribe"
    with zipfile.ZipFile(ROOT / "tests/release-1.1/profile.scribe") as old, zipfile.ZipFile(file, "w") as new:
        contents = json.loads(old.read("profile.json"))
        contents["recipe"]["classifier"] = {"kind": "char-cnn", "tilting": 0.5}
        for name in old.namelist():
            new.writestr(name, json.dumps(contents) if name == "profile.json" else old.read(name))
    assert [hand.name for hand in scribe_cli.info(file).hands] == ["A", "B"]


def test_a_table_lines_up_in_any_script_and_its_cells_stay_text():
    lines = terminal.table([["書記", "1"], ["סוֹפֵר", "2"], ["[bold]x\x1b", "3"]])
    assert len({cell_len(line) for line in lines}) == 1
    assert lines[2] == "[bold]x\\x1b  3"


@pytest.mark.parametrize("span", ["3-0", "3:0", "0", "3:1-4:0"])
def test_a_line_or_word_0_is_refused(profile, span):
    with pytest.raises(scribe_cli.UsageError, match="is not a passage"):
        scribe_cli.verify(QUESTIONED, profile, "A", select=span)
