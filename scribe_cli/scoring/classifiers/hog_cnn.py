"""HOG fused with CNN features and thinned by a genetic algorithm, after Saleem and Abdulazeez."""

import warnings
from typing import TYPE_CHECKING, ClassVar, Literal

import cv2
import numpy as np

from ...descriptors.canvas import letterbox
from ...descriptors.hog import multi_mask_hog
from ...page import Page
from ...validation import Count
from ..genetic import select_features
from ..rbf import fit_rbf, rbf_logits
from ..training_set import Arrays, TrainingSet, Unit, nested, under
from ..units import stack, unit_inks
from .network import Network

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_TILT = 4.0  # degrees
_MOST_FOR_SVM = 4000


def _tilted(ink: np.ndarray, rng: "np.random.Generator") -> np.ndarray:
    reach = min(_TILT, np.degrees(ink.shape[0] / ink.shape[1]) / 2)
    ink = np.pad(ink, ink.shape[0] // 12)
    turn = cv2.getRotationMatrix2D((ink.shape[1] / 2, ink.shape[0] / 2), rng.uniform(-reach, reach), 1)
    return cv2.warpAffine(ink, turn, ink.shape[::-1])


class HogCnn(Network, frozen=True, tag="hog-cnn"):
    """`copies` is how many samples augmentation makes of each paragraph or line."""

    units: ClassVar[tuple[Unit, ...]] = ("page", "line", "character")
    size: tuple[Literal[64, 128, 256, 384], Literal[64, 128, 256, 512, 768]] = (256, 512)
    copies: Count = 5
    generations: Count = 30
    decide: Literal["neural", "svm"] = "neural"

    def build(self, hands: int, kinds: int, fresh: bool) -> "HandNetwork":
        from ...networks.plain_cnn import PlainNetwork

        return PlainNetwork(hands)

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        # Equalising only the ink keeps pale strokes through the threshold without raising the ground.
        inked = ink > 60
        level = np.zeros_like(ink)
        if inked.any():
            level[inked] = 110 + cv2.equalizeHist(ink[inked][None])[0] // 2
        return [letterbox(cv2.threshold(level, 120, 255, cv2.THRESH_BINARY)[1], *self.size)]

    def lessons(self, page: Page, unit: Unit, rng: "np.random.Generator") -> list[np.ndarray]:
        inks, lines = unit_inks(page, unit)[0], unit_inks(page, "line")[0]
        made = list(inks)
        for _ in range(self.copies - 1):
            shuffled = [stack([lines[n] for n in rng.permutation(len(lines))], page.script.right_to_left)]
            made += [_tilted(ink, rng) for ink in (shuffled if unit == "page" else inks)]
        return made

    def _fused(self, arrays: Arrays, tiles: np.ndarray, device: str) -> np.ndarray:
        learnt = super().outputs(arrays, tiles, np.zeros(len(tiles), int), device)[1]
        return np.c_[np.stack([multi_mask_hog(tile) for tile in tiles]), learnt]

    def fit(self, training: TrainingSet) -> Arrays:
        arrays, tiles, source = self.train(training)
        hand = np.array([specimen.hand for specimen in training.specimens])[source]
        rows = self._fused(arrays, tiles, training.run.device)
        mean, spread = rows.mean(0), rows.std(0) + 1e-3
        rows = (rows - mean) / spread
        late = np.zeros(len(rows), bool)  # the second half of each hand: other pages, where it has them
        for one in range(training.hands):
            which = np.flatnonzero(hand == one)
            late[which[len(which) // 2 :]] = True
        chosen = select_features(rows, hand, late, self.generations, training.run.seed)
        arrays |= {"mean": mean, "spread": spread, "chosen": chosen}
        if self.decide == "svm":
            some = slice(None, None, 1 + len(rows) // _MOST_FOR_SVM)
            machine = fit_rbf(rows[some][:, chosen], hand[some], training.hands, late[some], (4.0, 32.0), (0.3, 1.0))
            return arrays | nested("svm", machine)
        from sklearn.neural_network import MLPClassifier

        network = MLPClassifier((256,), alpha=1.0, max_iter=60, random_state=training.run.seed)
        with warnings.catch_warnings(action="ignore"):  # it is stopped before it converges, on purpose
            network.fit(rows[:, chosen], hand)
        (hidden, out), (hidden_bias, out_bias) = network.coefs_, network.intercepts_
        if training.hands == 2:
            out, out_bias = np.c_[0 * out, out], np.r_[0, out_bias]
        return arrays | {
            "hidden": hidden,
            "hidden_bias": hidden_bias,
            "out": out,
            "bias": out_bias - np.log(np.bincount(hand)),
        }

    def outputs(
        self, arrays: Arrays, tiles: np.ndarray, kinds: np.ndarray, device: str
    ) -> tuple[np.ndarray, np.ndarray]:
        rows = ((self._fused(arrays, tiles, device) - arrays["mean"]) / arrays["spread"])[:, arrays["chosen"]]
        if self.decide == "svm":
            return rbf_logits(under("svm", arrays), rows), rows
        return (rows @ arrays["hidden"] + arrays["hidden_bias"]).clip(0) @ arrays["out"] + arrays["bias"], rows
