"""A perceptron with one hidden layer, as a second opinion beside the letters' discriminants.

A discriminant sees one letter class at a time, and draws a flat boundary. The perceptron learns from all letters at
once, and can tell that a hand has two forms of one. They err on different characters, so their sum beats either.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays

FEWEST_OF_A_HAND = 4000
"""Characters. The gain was shown on training hands with more than so many, and each fit takes some seconds."""

# These were chosen on training books and on generated colleagues.
_HIDDEN_UNITS = 128
_ROUNDS = 40
_ROUNDS_AVERAGED = 20
"""The weights of the last rounds are averaged, which steadies them (Polyak and Juditsky, 1992)."""
_CHARACTERS_A_ROUND = 4096
_BATCH = 256
_PENALTY = 0.1
_SHIFT_SPREAD = 1.5
"""Each character is shown as if photographed otherwise, by about so many times each of its class's shifts."""
_SPREAD_FLOOR = 0.3
"""Times the features' mean spread, this is added to each, so that one which hardly varies is not blown up."""


@dataclass(frozen=True, eq=False)
class Perceptron:
    """`inner` is values x hidden units, and `outer` is hidden units x hands."""

    inner: np.ndarray
    inner_bias: np.ndarray
    outer: np.ndarray
    outer_bias: np.ndarray

    def log_odds(self, rows: np.ndarray) -> np.ndarray:
        """Rows x hands, up to a constant for each row."""
        return np.maximum(rows @ self.inner + self.inner_bias, 0) @ self.outer + self.outer_bias

    def scaled(self, factor: float) -> "Perceptron":
        """The same, with log odds so many times as large."""
        return Perceptron(self.inner, self.inner_bias, self.outer * factor, self.outer_bias * factor)

    def to_arrays(self) -> Arrays:
        return dict(vars(self))


def fit_perceptron(
    rows: np.ndarray, hand: np.ndarray, letter_classes: np.ndarray, shifts: np.ndarray, seed: int
) -> Perceptron:
    """From characters x values, with every hand shown equally often. `shifts` are those of `Reimaging.shifts`."""
    from sklearn.neural_network import MLPClassifier

    rng, counts = np.random.default_rng(seed), np.bincount(hand)
    chances = 1 / counts[hand] / len(counts)
    sample = rows[rng.choice(len(rows), _CHARACTERS_A_ROUND, p=chances)]
    centre, spread = sample.mean(0), sample.std(0) + _SPREAD_FLOOR * sample.std(0).mean()

    network = MLPClassifier(
        (_HIDDEN_UNITS,), alpha=_PENALTY, batch_size=_BATCH, shuffle=False, random_state=rng.integers(2**31)
    )
    history = []
    for _ in range(_ROUNDS):
        shown = rng.choice(len(rows), _CHARACTERS_A_ROUND, p=chances)
        amounts = _SHIFT_SPREAD * rng.standard_normal((len(shown), 1, shifts.shape[1]), np.float32)
        rephotographed = rows[shown] + (amounts @ shifts[letter_classes[shown]])[:, 0]
        network.partial_fit((rephotographed - centre) / spread, hand[shown], classes=np.arange(len(counts)))
        history.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
    inner, outer, inner_bias, outer_bias = (np.mean(each, 0) for each in zip(*history[-_ROUNDS_AVERAGED:], strict=True))

    if len(counts) == 2:  # scikit-learn then gives only the log odds of the second hand over the first.
        outer, outer_bias = np.c_[-outer, outer] / 2, np.r_[-outer_bias, outer_bias] / 2
    inner = inner / spread[:, None]
    return Perceptron(inner, inner_bias - centre @ inner, outer, outer_bias)
