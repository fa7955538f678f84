"""HOG fused with CNN features and thinned by a genetic algorithm, after Saleem and Abdulazeez."""

import warnings
from typing import TYPE_CHECKING, ClassVar, Literal

import cv2
import numpy as np

from ...arrays import Arrays, at_most, rows_by_class, under_prefix, with_prefix
from ...descriptors.canvas import letterbox
from ...descriptors.hog import multi_mask_hog
from ...page import Page
from ...validation import Count
from ..genetic import select_features
from ..rbf import fit_rbf, rbf_log_odds
from ..training_set import TrainingSet
from ..units import Unit, stacked_lines, unit_inks
from .network import Network, Outputs

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_MOST_TILT = 4.0
"""Degrees. A long line is tilted less, or its ends would leave its image."""
_TILT_MARGIN = 12
"""An image is padded by its height over this, for the same reason."""

# Ink is equalised into the upper half of the greys, and a threshold just inside that half drops only its palest part.
_FAINTEST_INK = 60
_EQUALISED_FROM = 110
_BILEVEL_THRESHOLD = 120

_MOST_FOR_SVM = 4000
_SVM_COSTS = (4.0, 32.0)
_SVM_GAMMAS = (0.3, 1.0)
_HIDDEN_UNITS = 256
_PERCEPTRON_EPOCHS = 60


def _tilted(ink: np.ndarray, rng: "np.random.Generator") -> np.ndarray:
    height, width = ink.shape
    most = min(_MOST_TILT, np.degrees(height / width) / 2)
    ink = np.pad(ink, height // _TILT_MARGIN)
    rotation = cv2.getRotationMatrix2D((ink.shape[1] / 2, ink.shape[0] / 2), rng.uniform(-most, most), 1)
    return cv2.warpAffine(ink, rotation, ink.shape[::-1])


def _second_halves(hand: np.ndarray) -> np.ndarray:
    """True for the second half of each hand's rows, which come from other pages where it has them."""
    second_half = np.zeros(len(hand), bool)
    for _, rows in rows_by_class(hand):
        second_half[rows[len(rows) // 2 :]] = True
    return second_half


def _fit_perceptron(rows: np.ndarray, hand: np.ndarray, hand_count: int, seed: int) -> Arrays:
    """The layers of a perceptron with one hidden layer, corrected to equal priors."""
    from sklearn.neural_network import MLPClassifier

    perceptron = MLPClassifier((_HIDDEN_UNITS,), alpha=1.0, max_iter=_PERCEPTRON_EPOCHS, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # It is stopped before it converges, on purpose.
        perceptron.fit(rows, hand)
    hidden, output = perceptron.coefs_
    hidden_bias, output_bias = perceptron.intercepts_
    if hand_count == 2:
        # For two classes scikit-learn keeps only the log odds of the second.
        output, output_bias = np.c_[0 * output, output], np.r_[0, output_bias]
    return {
        "hidden": hidden,
        "hidden_bias": hidden_bias,
        "out": output,
        "bias": output_bias - np.log(np.bincount(hand)),
    }


class HogCnn(Network, frozen=True, tag="hog-cnn"):
    """`size` is the height and width of a tile. `copies` is how many samples augmentation makes of each unit.

    Features are selected over so many `generations`, and then a perceptron or an SVM is left to `decide`.
    """

    units: ClassVar[tuple[Unit, ...]] = ("page", "line", "character")
    size: tuple[Literal[64, 128, 256, 384], Literal[64, 128, 256, 512, 768]] = (256, 512)
    copies: Count = 5
    generations: Count = 30
    decide: Literal["neural", "svm"] = "neural"

    def build(self, hand_count: int, class_count: int, untrained: bool) -> "HandNetwork":
        from ...networks.plain_cnn import PlainNetwork

        return PlainNetwork(hand_count)

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        # Equalising only the ink keeps pale strokes through the threshold without raising the ground.
        inked = ink > _FAINTEST_INK
        equalised = np.zeros_like(ink)
        if inked.any():
            equalised[inked] = _EQUALISED_FROM + cv2.equalizeHist(ink[inked][None])[0] // 2
        _, bilevel = cv2.threshold(equalised, _BILEVEL_THRESHOLD, 255, cv2.THRESH_BINARY)
        return [letterbox(bilevel, *self.size)]

    def training_inks(self, page: Page, unit: Unit, rng: "np.random.Generator") -> list[np.ndarray]:
        """The units, and tilted copies of them. A copy of a whole page also has its lines shuffled."""
        originals, lines = unit_inks(page, unit).inks, unit_inks(page, "line").inks
        inks = list(originals)
        for _ in range(self.copies - 1):
            shuffled = stacked_lines([lines[number] for number in rng.permutation(len(lines))], page.script)
            inks += [_tilted(ink, rng) for ink in ([shuffled] if unit == "page" else originals)]
        return inks

    def _fused_features(self, fitted: Arrays, tiles: np.ndarray, device: str) -> np.ndarray:
        """Tiles x values: each one's HOG, and then its embedding."""
        embeddings = super().tile_outputs(fitted, tiles, np.zeros(len(tiles), int), device).embeddings
        return np.c_[np.stack([multi_mask_hog(tile) for tile in tiles]), embeddings]

    def fit(self, training: TrainingSet) -> Arrays:
        fitted, tiles, hand = self.train(training)
        rows = self._fused_features(fitted, tiles, training.options.device)
        mean, spread = rows.mean(0), rows.std(0) + 1e-3
        rows = (rows - mean) / spread
        held = _second_halves(hand)
        chosen = select_features(rows, hand, held, self.generations, training.options.seed)
        fitted |= {"mean": mean, "spread": spread, "chosen": chosen}
        rows = rows[:, chosen]
        if self.decide == "neural":
            return fitted | _fit_perceptron(rows, hand, training.hand_count, training.options.seed)
        sample = at_most(_MOST_FOR_SVM, len(rows))
        machine = fit_rbf(rows[sample], hand[sample], training.hand_count, held[sample], _SVM_COSTS, _SVM_GAMMAS)
        return fitted | with_prefix("svm", machine)

    def tile_outputs(self, fitted: Arrays, tiles: np.ndarray, letter_classes: np.ndarray, device: str) -> Outputs:
        standardised = (self._fused_features(fitted, tiles, device) - fitted["mean"]) / fitted["spread"]
        rows = standardised[:, fitted["chosen"]]
        if self.decide == "svm":
            return Outputs(rbf_log_odds(under_prefix("svm", fitted), rows), rows)
        hidden = (rows @ fitted["hidden"] + fitted["hidden_bias"]).clip(0)
        return Outputs(hidden @ fitted["out"] + fitted["bias"], rows)
