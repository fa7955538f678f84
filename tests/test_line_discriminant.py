"""The discriminant on line styles, where some hands wrote far less than others."""

import numpy as np
import pytest

from scribe_cli.numerics import unit_length
from scribe_cli.scoring.line_discriminant import fit_line_discriminant

VALUES = 1500


def recalls(lines_of_each_hand, seed):
    """The share of each hand's new lines that are given to it. A line is a twelfth hand and the rest chance."""
    rng, hands = np.random.default_rng(seed), len(lines_of_each_hand)
    styles = unit_length(rng.normal(size=(hands, VALUES))) * 0.3

    def lines(hand):
        return unit_length(styles[hand] + unit_length(rng.normal(size=(len(hand), VALUES)))).astype(np.float32)

    hand = np.repeat(np.arange(hands), lines_of_each_hand)
    fitted = fit_line_discriminant(lines(hand), np.ones(len(hand)), hand, hands)
    truth = np.repeat(np.arange(hands), 50)
    return (fitted.log_odds(lines(truth)).argmax(1) == truth).reshape(hands, -1).mean(1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("few", [1, 2, 4])
def test_a_hand_that_wrote_little_does_not_take_the_lines_of_others(few, seed):
    assert recalls([few] + [20] * 9, seed)[1:].min() > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_hand_that_wrote_less_than_its_rival_keeps_its_lines(seed):
    assert recalls([8, 80], seed).min() > 0.9
