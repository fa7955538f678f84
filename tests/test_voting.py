import numpy as np
import pytest
from helpers import QUESTIONED, records, scribe
from hypothesis import given
from hypothesis import strategies as st

import scribe_cli
from scribe_cli.decision.changes import LAGS, PageSequence
from scribe_cli.evaluation.metrics import cllr, equal_error_rate, level

SCORES = """path,line,word,character,weight,p_A,p_B
x,1,1,1,1,0.9,0.1
x,1,1,2,1,0.6,0.4
x,1,1,3,2,0.3,0.7
x,1,2,1,0,0.8,0.2
x,1,2,2,0,0.2,0.8
x,2,1,1,4,0.5,0.5
"""


@pytest.mark.parametrize("text", [SCORES, SCORES.replace(",", ";").replace(".", ",")])
def test_votes_worked_out_on_paper(tmp_path, text):
    (tmp_path / "scores.csv").write_text(text)
    (result,) = records("vote", tmp_path / "scores.csv", "--claim", "A")
    words = [word for sentence in result["sentences"] for word in sentence["words"]]
    assert [word["soft"] for word in words] == pytest.approx([0.6, 0.5, 0.5])
    assert [word["majority"] for word in words] == pytest.approx([2 / 3, 0.5, 0], abs=1e-5)
    assert [sentence["majority"] for sentence in result["sentences"]] == [0.5, 0]
    assert [result[vote] for vote in ("soft", "majority", "weighted")] == pytest.approx(
        [1.6 / 3, 1 / 3, 4.1 / 8], abs=1e-5
    )
    assert not {"verdict", "log10_lr"} & set(result)
    assert "box" not in words[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("0.9,", "0.5,", "sum to 1"), ("0.9,", "high,", "not a number"), ("x,2,", "x,1,", "twice")],
)
def test_bad_scores_name_their_line(tmp_path, old, new, cause):
    (tmp_path / "scores.csv").write_text(SCORES.replace(old, new))
    message = scribe("vote", tmp_path / "scores.csv", "--claim", "A", code=3).stderr
    assert cause in message
    assert "line" in message


def test_scores_with_their_headings_in_capitals_give_the_same_ratio(tmp_path, profile):
    scribe("crop", QUESTIONED, "--select", "1-3", "-o", tmp_path / "crops")
    scribe("score", tmp_path / "crops", "--hands", profile, "-o", saved := tmp_path / "scores.csv")
    header, rows = saved.read_text(encoding="utf-8-sig").split("\n", 1)
    (retyped := tmp_path / "retyped.csv").write_text(f"{header.upper()}\n{rows}", encoding="utf-8")
    (before,), (after,) = (records("vote", file, "--hands", profile, "--claim", "A") for file in (saved, retyped))
    assert after["log10_lr"] == before["log10_lr"] > 1


def test_other_tools_scores_can_reject_but_not_rule_out_a_stranger(tmp_path, profile):
    rows = "".join(f"x,{n // 40 + 1},{n // 4 % 10 + 1},{n % 4 + 1},0.9,0.1\n" for n in range(400))
    (tmp_path / "s.csv").write_text("path,line,word,character,p_A,p_B\n" + rows)
    assert [scribe_cli.vote(tmp_path / "s.csv", claim, hands=profile)[0].verdict for claim in "AB"] == [
        "inconclusive",
        "rejected",
    ]


@given(st.lists(st.lists(st.integers(0, 10), min_size=1, max_size=5), min_size=1, max_size=8), st.randoms())
def test_votes_agree_with_their_definitions_in_any_row_order(tmp_path_factory, words, random):
    rows = [f"x,1,{w},{c},{p / 10},{(10 - p) / 10}\n" for w, word in enumerate(words, 1) for c, p in enumerate(word, 1)]
    random.shuffle(rows)
    file = tmp_path_factory.getbasetemp() / "property.csv"
    file.write_text("path,line,word,character,p_A,p_B\n" + "".join(rows))
    a, b = (scribe_cli.vote(file, claim)[0] for claim in "AB")
    assert a.soft == pytest.approx(np.mean([np.mean(word) for word in words]) / 10, abs=1e-5)
    assert a.majority == pytest.approx(np.mean([np.sign(np.subtract(word, 5)).sum() > 0 for word in words]), abs=1e-5)
    assert a.soft + b.soft == pytest.approx(1, abs=1e-5)


def test_metrics_on_known_values():
    assert equal_error_rate(np.array([1.0, 3, 4, 5]), np.array([-1.0, 0, 0.5, 2])) == 0.25
    assert cllr(np.zeros(3), np.zeros(5)) == 1
    assert cllr(np.ones(1), -np.ones(1)) == pytest.approx(np.log2(1.1))
    found = level(np.array([[0.9, 0.1], [0.8, 0.2], [0.5, 0.5], [0.1, 0.9]]), np.array([0, 0, 0, 1]), np.arange(4))
    assert (found.top1, found.balanced_accuracy, found.macro_f1) == (0.75, 0.8333, 0.9)


@pytest.mark.parametrize(("step", "changes"), [(0, []), (0.6, [17])])
def test_a_step_is_told_from_drift(step, changes):
    rng = np.random.default_rng(0)
    pages = np.cumsum(rng.normal(0, 0.012, (40, 30)), 0) + rng.normal(0, 0.022, (40, 30))
    pages[17:, 0] += step
    logs = np.zeros((40, LAGS))
    for lag in range(1, LAGS):
        logs[:-lag, lag] = np.log(np.square(pages[lag:] - pages[:-lag]).sum(1))
    assert PageSequence(logs, np.ones(40)).changes() == changes
