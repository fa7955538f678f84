"""The setting and the quality of the photograph bear on a verdict, and the reason says when they decided."""

import cv2
import numpy as np
import pytest
from helpers import QUESTIONED, SAMPLES, column, manifest, records, references, saved, scribe

import scribe_cli
from sample_manuscripts.generator.alphabets import HEBREW
from sample_manuscripts.generator.column import write_column
from sample_manuscripts.generator.hand import new_hand

UNENROLLED = SAMPLES / "unenrolled.jpg"
POORER = {
    "blurred": lambda grey: cv2.GaussianBlur(grey, (0, 0), 3),
    "shaken": lambda grey: cv2.blur(grey, (11, 1)),
    "bilevel": lambda grey: cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 61, 20),
    "tiny": lambda grey: cv2.resize(grey, None, fx=0.38, fy=0.38, interpolation=cv2.INTER_AREA),
    "faint": lambda grey: cv2.convertScaleAbs(grey, alpha=0.12, beta=180),
    "mirrored": lambda grey: grey[:, ::-1],
}


def poorer(page, fault, folder):
    return saved(POORER[fault](cv2.imread(str(page), cv2.IMREAD_GRAYSCALE)), folder / f"{page.stem} {fault}.png")


def labelled(file, rows):
    file.write_text("path,scribe,label\n" + "".join(f"{page},{hand},{label}\n" for page, hand, label in rows), "utf-8")
    return file


def test_an_unknown_setting_takes_the_more_cautious_ratio(profile):
    for claim in "AB":
        unknown, same, other = (
            records("verify", QUESTIONED, "--hands", profile, "--claim", claim, *option)[0]
            for option in ((), ["--same-manuscript"], ["--other-manuscript"])
        )
        assert [each["setting"] for each in (unknown, same, other)] == ["unknown", "same", "other"]
        assert same["log10_lr"] != other["log10_lr"]
        assert unknown["log10_lr"] == min(same["log10_lr"], other["log10_lr"], key=abs)
        assert same["provenance"]["command"][-1] == "--same-manuscript"
    both = scribe("compare", QUESTIONED, UNENROLLED, "--same-manuscript", "--other-manuscript", code=2)
    assert "--same-manuscript" in both.stderr


def test_labels_give_the_setting_unless_it_is_stated(tmp_path):
    pages = zip(references(1, 2, 3, 4), "AAAA", ["MS 1", "MS 1", "MS 2", ""], strict=True)
    listed = labelled(tmp_path / "pages.csv", pages)
    found = [pair.setting for pair in scribe_cli.compare(listed)]
    assert found == ["same", "other", "unknown", "other", "unknown", "unknown"]
    assert {pair.setting for pair in scribe_cli.compare(listed, setting="same")} == {"same"}
    hands = labelled(tmp_path / "hands.csv", [(page, "A", "MS 1") for page in references(5, 6)])
    assert [each.setting for each in scribe_cli.verify(listed, hands, "A")] == ["same", "same", "other", "unknown"]


def test_a_ratio_at_its_bound_is_at_least_so_much_and_has_no_interval(profile):
    text = " ".join(scribe("verify", QUESTIONED, "--hands", profile, "--claim", "A").stdout.split())
    assert "is at least" in text
    assert "interval" not in text


@pytest.mark.parametrize("fault", POORER)
def test_a_poorer_photograph_is_never_misjudged(fault, profile, tmp_path):
    page = poorer(QUESTIONED, fault, tmp_path)
    (found,) = scribe_cli.identify(page, profile, setting="same")
    verdicts = {each.scribe: each.verdict for each in found.ranking}
    assert verdicts["A"] != "rejected"
    assert verdicts["B"] != "supported"
    other = poorer(UNENROLLED, fault, tmp_path)
    with_own, with_other, both_poor = (
        scribe_cli.compare(pair, setting="same")[0].verdict
        for pair in ([page, *references(4)], [page, UNENROLLED], [page, other])
    )
    assert with_own != "different"
    assert "same" not in (with_other, both_poor)


def test_the_reason_names_the_photograph_and_what_would_help(profile, tmp_path):
    blurred, mirrored = (poorer(QUESTIONED, fault, tmp_path) for fault in ("blurred", "mirrored"))
    reasons = [each.reason for each in scribe_cli.verify([blurred, mirrored], profile, "B")]
    assert "blurred" in reasons[0] and "A sharper image" in reasons[0]
    assert "mirror image" in reasons[1]


@pytest.mark.parametrize("fault", ["blurred", "bilevel", "mirrored"])
def test_a_poorer_photograph_is_no_new_hand(fault, tmp_path):
    pages = references(1, 2, 3, 4, 5, 6)
    pages[2:4] = [poorer(page, fault, tmp_path) for page in pages[2:4]]
    assert scribe_cli.survey(pages).hands == 1


def test_survey_notices_pages_that_are_all_unalike(tmp_path):
    hands = [new_hand(np.random.default_rng(seed), HEBREW, True) for seed in range(4)]
    order = [0, 1, 2, 3, 1, 0]
    pages = [saved(write_column([hands[n]] * 14, seed).image, tmp_path / f"{seed}.png") for seed, n in enumerate(order)]
    assert [stint.hand for stint in scribe_cli.survey(pages).stints] == [1, 2, 3, 4, 2, 1]


def test_hands_that_coincide_with_their_cameras_get_a_warning(tmp_path):
    blurred = [poorer(page, "blurred", tmp_path) for page in references(9, 10)]
    apart = manifest(tmp_path / "apart.csv", A=references(1, 2), B=blurred)
    (warning,) = scribe_cli.enroll(apart, tmp_path / "p.scribe").warnings
    assert "A and of B all differ in sharpness" in warning
    mixed = manifest(tmp_path / "mixed.csv", A=references(1, 2), B=[blurred[0], *references(10)])
    assert not [each for each in scribe_cli.enroll(mixed, tmp_path / "p.scribe").warnings if "camera" in each]


def copies_of(page, folder):
    grey = cv2.imread(str(page), cv2.IMREAD_GRAYSCALE)
    return [
        saved(grey, folder / "recompressed.jpg", quality=60),
        saved(cv2.resize(grey, None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA), folder / "rescaled.png"),
        saved(grey[: len(grey) * 3 // 4, 12:], folder / "trimmed.png"),
    ]


def test_a_copy_of_a_reference_is_known_and_scored_without_its_fold(profile, tmp_path):
    (original,) = references(3)
    found = scribe_cli.verify([original, *copies_of(original, tmp_path), QUESTIONED], profile, "A", sidecars=False)
    assert [each.reference for each in found] == [True, True, True, True, False]
    assert found[1].soft == pytest.approx(found[0].soft, abs=0.02)


def test_copies_among_the_references_count_once(tmp_path):
    (original,) = references(3)
    copies = copies_of(original, tmp_path)
    made = scribe_cli.enroll(manifest(tmp_path / "hands.csv", A=[original, *copies]), tmp_path / "p.scribe")
    assert made.hands[0].pages == 1
    assert "recompressed.jpg repeats col03.jpg" in made.warnings[0]
    two_names = manifest(tmp_path / "hands.csv", A=references(2, 3), B=[copies[1], *references(9)])
    assert "listed under both" in scribe("enroll", two_names, "-o", tmp_path / "q.scribe", code=3).stderr


def test_pages_laid_out_alike_are_no_copies(tmp_path):
    pages = [saved(column(seed=seed).image, tmp_path / f"{seed}.png") for seed in range(3)]
    assert scribe_cli.enroll(manifest(tmp_path / "hands.csv", A=pages), tmp_path / "p.scribe").hands[0].pages == 3
