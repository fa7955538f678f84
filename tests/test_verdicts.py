"""What the commands conclude about generated hands whose truth is known."""

import numpy as np
import pytest
from helpers import QUESTIONED, SAMPLES, column, manifest, records, references, saved, scribe
from PIL import Image

import scribe_cli
from scribe_cli.decision.trials import setting_between

UNENROLLED, MIXED = SAMPLES / "unenrolled.jpg", SAMPLES / "change-of-hand.jpg"


def test_true_false_unknown_and_mixed_pages(profile):
    own, stranger, mixed = records("verify", QUESTIONED, UNENROLLED, MIXED, "--hands", profile, "--claim", "A")
    assert [each["verdict"] for each in (own, stranger, mixed)] == ["supported", "rejected", "inconclusive"]
    assert mixed["odd_lines"] == [10, 18]
    assert own["interval"][0] <= own["log10_lr"] <= np.log10(own["evidence"]["different_hand_pages"] + 1)
    assert [(r.status, r.best) for r in scribe_cli.identify([QUESTIONED, UNENROLLED], profile)] == [
        ("identified", "A"),
        ("none", None),
    ]
    assert "Rejected" in scribe("verify", QUESTIONED, "--hands", profile, "--claim", "B", "--check", code=1).stdout


def test_the_blocks_in_turn_give_what_verify_gives(profile, tmp_path):
    scribe("crop", QUESTIONED, "-o", tmp_path / "crops")
    scribe("features", tmp_path / "crops", "-o", tmp_path / "f.npz", "--recipe", "hinge-svm")
    scribe("score", tmp_path / "crops", "--hands", profile, "-o", tmp_path / "scores.csv")
    (votes_without_verdict,), (whole,) = (
        records(*start, "--hands", profile, "--claim", "A")
        for start in (("vote", tmp_path / "scores.csv"), ("verify", QUESTIONED))
    )
    for key in ("verdict", "log10_lr", "soft", "majority", "weighted", "sentences"):
        assert votes_without_verdict[key] == whole[key]
    assert np.load(tmp_path / "f.npz")["features"].shape == (whole["n_characters"], 300)
    next((tmp_path / "crops" / "questioned").glob("l001*.png")).unlink()
    assert (
        scribe_cli.score(tmp_path / "crops", profile, tmp_path / "scores.csv")[0].counts["characters"]
        == whole["n_characters"] - 1
    )


def test_three_words_are_too_few_and_pieces_pool(profile, tmp_path):
    (few,) = scribe_cli.verify(QUESTIONED, profile, "B", select="3:2-3:4")
    assert (few.verdict, [word.word for word in few.sentences[0].words]) == ("inconclusive", [2, 3, 4])
    pieces = [saved(column("AAAA", seed=seed).image, tmp_path / f"{seed}.png") for seed in range(4)]
    *each, pooled = scribe_cli.verify(pieces, profile, "A", together=True)
    assert (pooled.verdict, pooled.n_characters) == ("supported", sum(piece.n_characters for piece in each))


def test_choosing_letters_and_sentences(profile, tmp_path):
    (chosen,) = scribe_cli.verify(QUESTIONED, profile, "A", letters="aleph,ש")
    assert {c.letter for s in chosen.sentences for w in s.words for c in w.characters} == {"א", "ש"}
    lines = [line + "׃" * (n in (2, 8)) for n, line in enumerate(column().text)]
    (tmp_path / "page.txt").write_text("\n".join(lines), "utf-8")
    (result,) = scribe_cli.verify(saved(column().image, tmp_path / "page.png"), profile, "A", sentences="punctuation")
    assert [sentence.words[0].line for sentence in result.sentences] == [1, 4, 10]


def test_a_half_size_addition_is_read_at_its_own_scale(profile, tmp_path):
    page, small = column().image.copy(), Image.fromarray(column("B" * 12).image).reduce(2)
    page[-small.height :, : small.width] = small
    region = f"0,{page.shape[0] - small.height},{small.width},{page.shape[0]}"
    (result,) = scribe_cli.verify(saved(page, tmp_path / "page.png"), profile, "B", region=region)
    assert (len(result.sentences), result.soft > 0.65) == (12, True)
    assert min(word.box[1] for s in result.sentences for word in s.words) > page.shape[0] - small.height


def test_against_the_rest_of_the_page(tmp_path):
    page = saved(column("A" * 22 + "CCCC").image, tmp_path / "page.png")
    assert scribe_cli.verify(page, against_rest=True, select="23-26")[0].verdict == "rejected"
    page = saved(column("A" * 26).image, tmp_path / "plain.png")
    assert scribe_cli.verify(page, against_rest=True, select="20-26")[0].log10_lr > 0


def test_one_page_of_one_hand_is_enough(tmp_path):
    hands = manifest(tmp_path / "hands.csv", A=[saved(column("A" * 30).image, tmp_path / "only.png")])
    own, stranger, itself = scribe_cli.verify(
        [saved(column(seed=9).image, tmp_path / "q.png"), UNENROLLED, tmp_path / "only.png"], hands, "A"
    )
    assert (own.verdict, stranger.verdict, itself.verdict) == ("supported", "rejected", "inconclusive")
    assert own.weighed_against == ["_other"]


def test_a_lone_hand_is_voted_against_real_writing_like_its_own(data, tmp_path):
    def pages(name):
        return sorted((data / "medieval" / name).glob("*.jpg"))

    hands = manifest(tmp_path / "hands.csv", A=pages("bnf-lat-130")[:2])
    own, stranger = scribe_cli.verify([pages("bnf-lat-130")[2], pages("bnf-fr-619")[0]], hands, "A", sidecars=False)
    assert stranger.soft < 0.5 < own.soft
    scribe_cli.report(own, tmp_path / "own.html")
    assert "Differ" not in (tmp_path / "own.html").read_text("utf-8")


def test_the_scholars_own_background_is_a_rival(tmp_path):
    others = manifest(tmp_path / "others.csv", B=references(9, 10, 11))
    scribe_cli.enroll(manifest(tmp_path / "hands.csv", A=references(1, 2, 3)), tmp_path / "a.scribe", others=others)
    assert scribe_cli.verify(references(14), tmp_path / "a.scribe", "A")[0].soft < 0.35


def test_one_scribe_under_two_names_is_not_divided(tmp_path):
    pages = [saved(column("A" * 12, seed=seed).image, tmp_path / f"{seed}.png") for seed in range(13)]
    made = scribe_cli.enroll(manifest(tmp_path / "hands.csv", early=pages[:6], late=pages[6:12]), tmp_path / "p.scribe")
    assert [control.distinct for control in made.placebo] == [False]
    for claim in ("early", "late"):
        own, reference, stranger = scribe_cli.verify([pages[12], pages[0], UNENROLLED], tmp_path / "p.scribe", claim)
        assert (own.verdict, reference.verdict, stranger.verdict) == ("inconclusive", "inconclusive", "rejected")
        assert "may be one scribe" in own.reason


def test_a_misfiled_reference_is_flagged(tmp_path):
    hands = manifest(tmp_path / "hands.csv", A=[*references(1, 2, 3, 4, 5), UNENROLLED], B=references(9, 10, 11, 12))
    assert [warning.split()[0] for warning in scribe_cli.enroll(hands, tmp_path / "p.scribe").warnings] == [
        "unenrolled.jpg"
    ]


def test_compare():
    assert [pair["verdict"] for pair in records("compare", *references(2, 3), UNENROLLED)] == [
        "same",
        "different",
        "different",
    ]


def test_survey_finds_a_change_in_mid_page_and_a_hand_that_returns(tmp_path):
    pages = [*references(1, 2, 3, 4), MIXED, *references(11, 12, 13, 14), *references(5, 6, 7)]
    (found,) = records("survey", *pages, "--stints", tmp_path / "hands.csv")
    assert [stint["hand"] for stint in found["stints"]] == [1, 2, 1]
    assert [(change["path"], change["line"]) for change in found["changes"]] == [(str(MIXED), 10), (str(pages[9]), 1)]
    assert [hand.pages for hand in scribe_cli.enroll(tmp_path / "hands.csv", tmp_path / "p.scribe").hands] == [8, 5]
    assert scribe_cli.survey(references(*range(1, 9))).hands == 1


def test_survey_calls_a_short_run_an_insertion(tmp_path):
    found = scribe_cli.survey([*references(1, 2), saved(column("A" * 7 + "CC" + "A" * 7).image, tmp_path / "p.png")])
    assert (found.hands, [(each.start.line, each.to.line) for each in found.insertions]) == (1, [(8, 9)])


@pytest.mark.parametrize(
    ("recipe", "protocol"),
    [("default", "blocks"), ("default", "samples"), ("edge-svm", "pages"), ("hinge-svm", "blocks")],
)
def test_evaluate_tells_the_sample_hands_apart(tmp_path, recipe, protocol):
    hands = manifest(tmp_path / "hands.csv", A=references(1, 2, 3), B=references(9, 10, 11))
    result = scribe_cli.evaluate(
        hands, recipe=recipe, protocol=protocol, verdicts=(recipe, protocol) == ("default", "blocks")
    )
    assert result.levels["page"].top1 > 0.95
    assert 0.6 < result.levels["character"].balanced_accuracy < result.levels["sentence"].balanced_accuracy


def test_a_recipe_on_words_leaves_out_the_finer_level(tmp_path):
    stranger = [UNENROLLED, saved(column("C" * 14).image, tmp_path / "c.png")]
    hands = manifest(tmp_path / "hands.csv", A=references(1, 2), C=stranger)
    levels = scribe_cli.evaluate(hands, recipe="texture", verdicts=False).levels
    assert list(levels) == ["word", "sentence", "page"]
    assert levels["sentence"].balanced_accuracy > 0.85


def test_evaluate_finds_nothing_where_there_is_nothing(tmp_path):
    pages = [saved(column(seed=seed).image, tmp_path / f"{seed}.png") for seed in range(8)]
    result = scribe_cli.evaluate(manifest(tmp_path / "hands.csv", X=pages[:4], Y=pages[4:]))
    assert result.levels["character"].balanced_accuracy < 0.58
    assert result.verdicts.false_support.count == 0


@pytest.mark.parametrize(
    ("unit", "classifier", "levels"),
    [
        ("character", "kind: char-cnn, width: 8", 4),
        ("line", "kind: hog-cnn, size: [64, 256], decide: svm", 2),
        ("page", "kind: hog-cnn, size: [128, 512]", 1),
    ],
)
def test_a_network_recipe_runs_through_the_commands(tmp_path, unit, classifier, levels):
    recipe = tmp_path / "small.yaml"
    recipe.write_text(f"{{name: small, unit: {unit}, folds: 2, classifier: {{{classifier}, schedule: {{batch: 16}}}}}}")
    pages = {
        name: [saved(column(name * 4, seed=n).image, tmp_path / f"{name}{n}.png") for n in range(2)] for name in "AC"
    }
    hands = manifest(tmp_path / "hands.csv", **pages)
    scribe_cli.enroll(hands, tmp_path / "p.scribe", recipe=recipe, epochs=8)
    assert (
        scribe_cli.identify(saved(column("CCCC", seed=5).image, tmp_path / "q.png"), tmp_path / "p.scribe")[0]
        .ranking[0]
        .scribe
        == "C"
    )
    scribe_cli.crop(tmp_path / "q.png", tmp_path / "crops")
    (written,) = scribe_cli.features(tmp_path / "crops", tmp_path / "f.npz", hands=tmp_path / "p.scribe")
    assert len(np.load(tmp_path / "f.npz")["features"]) == written.counts["characters"]
    assert len(scribe_cli.evaluate(hands, recipe=recipe, epochs=1).levels) == levels


def test_a_network_profile_reaches_verdicts(tmp_path):
    recipe = tmp_path / "small.yaml"
    recipe.write_text("{name: small, folds: 2, classifier: {kind: char-cnn, width: 8}}")
    hands = manifest(tmp_path / "hands.csv", A=references(2, 5, 8), B=references(10, 13, 16))
    scribe_cli.enroll(hands, tmp_path / "p.scribe", recipe=recipe, epochs=4)
    found = scribe_cli.verify([QUESTIONED, *references(11)], tmp_path / "p.scribe", "A", setting="same")
    assert [each.verdict for each in found] == ["supported", "rejected"]


def test_a_recipe_for_pages_refuses_single_words_at_once(tmp_path):
    words = [saved(column(seed=seed).image[70:125, 700:830], tmp_path / f"{seed}.png") for seed in range(4)]
    with pytest.raises(scribe_cli.UsageError, match="looks at a whole page"):
        scribe_cli.enroll(
            manifest(tmp_path / "h.csv", A=words[:2], B=words[2:]), tmp_path / "p.scribe", recipe="hog-cnn"
        )


def test_a_shelfmark_is_the_same_however_it_is_spaced():
    assert setting_between("Liège,\N{NO-BREAK SPACE}MS  4", {"Lie\u0300ge, MS 4"}, "unknown") == "same"
    assert setting_between("MS 4", {"MS 41"}, "unknown") == "other"
