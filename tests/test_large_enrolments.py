"""What only an enrolment of much writing does: shelving pages, and fitting a perceptron."""

import numpy as np
import pytest
from helpers import QUESTIONED, SAMPLES, manifest, references, saved
from PIL import Image

import scribe_cli
from scribe_cli.profiles import references as reading_references
from scribe_cli.profiles.archive import open_profile
from scribe_cli.scoring.classifiers import discriminant
from scribe_cli.scoring.perceptron import fit_perceptron


def test_abridged_references_are_still_tried_and_known_whole(profile, tmp_path, monkeypatch):
    monkeypatch.setattr(reading_references, "characters_a_hand", lambda *_: 600)
    trimmed = saved(np.asarray(Image.open(references(2)[0]))[9:], tmp_path / "trimmed.png")
    hands = manifest(tmp_path / "hands.csv", A=[*references(1, 2, 3), trimmed], B=references(9, 10, 11))
    info = scribe_cli.enroll(hands, tmp_path / "short.scribe")
    assert any("trimmed.png repeats col02.jpg" in warning for warning in info.warnings)

    short, whole = open_profile(tmp_path / "short.scribe"), open_profile(profile)
    counts = {page.name: page.characters for page in whole.contents.references}
    assert [page.characters for page in short.contents.references] == [
        counts[page.name] for page in short.contents.references
    ]
    assert len(short.load("ink")["table"]) < 0.55 * sum(hand.characters for hand in info.hands)
    assert short.load("trials")["questioned"]["writing"].min() > 300
    (found,) = scribe_cli.identify(QUESTIONED, tmp_path / "short.scribe")
    assert found.ranking[0].scribe == "A"


@pytest.mark.parametrize("hand_count", [2, 3])
def test_a_perceptron_learns_two_forms_of_a_letter_and_ignores_the_camera(hand_count):
    rng = np.random.default_rng(0)

    def characters(camera):
        """Each hand has two opposite forms, so all have the same mean. The last value follows the camera."""
        hand = np.arange(3000) % hand_count
        rows = rng.normal(0, 0.2, (len(hand), 4)) + np.eye(4)[hand] * rng.choice([-1, 1], (len(hand), 1))
        rows[:, 3] += camera * hand
        return rows.astype(np.float32), hand

    rows, hand = characters(camera=1)
    shifts = np.array([[[0, 0, 0, 3]]], np.float32)
    perceptron = fit_perceptron(rows, hand, np.zeros(len(hand), int), shifts, seed=0)
    rows, hand = characters(camera=-1)
    assert np.mean(perceptron.log_odds(rows).argmax(1) == hand) > 0.95


def test_a_stored_perceptron_has_a_say_in_the_votes(profile, tmp_path, monkeypatch):
    monkeypatch.setattr(discriminant, "FEWEST_OF_A_HAND", 500)
    monkeypatch.setattr("scribe_cli.scoring.perceptron._ROUNDS", 5)
    monkeypatch.setattr("scribe_cli.scoring.perceptron._ROUNDS_AVERAGED", 2)
    scribe_cli.enroll(profile, tmp_path / "second.scribe")
    assert "classifier/perceptron/inner" in open_profile(tmp_path / "second.scribe").load("all")
    before, after = (
        scribe_cli.verify([QUESTIONED, SAMPLES / "unenrolled.jpg"], each, "A")
        for each in (profile, tmp_path / "second.scribe")
    )
    assert [each.verdict for each in after] == [each.verdict for each in before]
    assert 0 < abs(after[0].soft - before[0].soft) < 0.1
