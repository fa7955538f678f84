"""What all network recipes share. Torch is imported only when one of them is trained or run.

A network is shown *tiles*: 8-bit images of its own fixed size. A long line may need several, and takes their mean.
"""

import hashlib
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...arrays import Arrays, under_prefix, with_prefix
from ...errors import UsageError
from ...networks.schedule import Schedule
from ...numerics import class_means
from ...page import Page
from ...validation import Share
from ..features import PageFeatures
from ..training_set import TrainingSet
from ..units import Unit, unit_inks
from .base import Classifier, is_default

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork

_FEWEST_GROUPS_TO_WATCH = 3
"""A hand with fewer groups has none to spare for stopping early."""
_WATCHED_PART = 10
"""One group in so many is held out for that."""


class Outputs(NamedTuple):
    """What a network gives for each of some inputs: `log_odds` of the hands, and the `embeddings` behind them."""

    log_odds: np.ndarray
    embeddings: np.ndarray


class Trained(NamedTuple):
    """A network's `arrays`, with the `tiles` that it learnt from and the `hand` of each."""

    arrays: Arrays
    tiles: np.ndarray
    hand: np.ndarray


def require(package: str, extra: str) -> None:
    """Refuse a recipe whose `package` is not installed, and name the `extra` of scribe that brings it."""
    if find_spec(package) is None:
        raise UsageError(f'This recipe needs {package}. In the scribe folder, run: pip install ".[{extra}]"')


def _watched_groups(training: TrainingSet) -> set[str]:
    """The groups on which training is stopped early: the last few of each hand."""
    watched: set[str] = set()
    for hand in range(training.hand_count):
        groups = list(dict.fromkeys(reference.group for reference in training.references if reference.hand == hand))
        if len(groups) >= _FEWEST_GROUPS_TO_WATCH:
            watched.update(groups[-max(1, len(groups) // _WATCHED_PART) :])
    return watched


def _flattened(tiles_by_owner: list[list[np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """All the tiles in one array, and for each the number of the list that it came from."""
    owner = np.repeat(np.arange(len(tiles_by_owner)), [len(tiles) for tiles in tiles_by_owner])
    return np.stack([tile for tiles in tiles_by_owner for tile in tiles]), owner


class Network(Classifier, frozen=True):
    """`tilting` is how much word and line images are turned, zoomed and shifted in training, from 0 to 1."""

    schedule: Schedule = Schedule()
    tilting: Share = 0.0

    def build(self, hand_count: int, class_count: int, untrained: bool) -> "HandNetwork":
        """The network. It is `untrained` if it is about to be trained, and not if stored weights will fill it."""
        raise NotImplementedError

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        """The network's input for one unit."""
        raise NotImplementedError

    def training_inks(self, page: Page, unit: Unit, rng: "np.random.Generator") -> list[np.ndarray]:
        """The units of a reference to train on, where they are larger than characters."""
        return unit_inks(page, unit).inks

    def ignored_keys(self) -> list[str]:
        return ["period"] if self.schedule.decay == "cosine" and not is_default(self.schedule, "period") else []

    def _training_tiles(self, training: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
        """Every tile, and the number of the reference that it came from."""
        rng = np.random.default_rng(training.options.seed)
        by_reference = []
        for page, characters in training.characters.by_page():
            if training.unit == "character":
                inks = [character.ink for character in characters]
            else:
                inks = self.training_inks(page, training.unit, rng)
            by_reference.append([tile for ink in inks for tile in self.tiles(ink)])
        return _flattened(by_reference)

    def _checkpoint(self, training: TrainingSet, *inputs: np.ndarray) -> Path | None:
        """A file named by all that the training depends on, so that only the same training resumes from it."""
        if training.options.checkpoints is None:
            return None
        pixels_sha256 = hashlib.sha256(repr((self, training.options.seed)).encode())
        for array in inputs:
            pixels_sha256.update(np.ascontiguousarray(array).data)
        return training.options.checkpoints / f"{pixels_sha256.hexdigest()[:32]}.pt"

    def train(self, training: TrainingSet) -> Trained:
        require("torch", "networks")
        from ...networks import classifying

        tiles, reference_of_tile = self._training_tiles(training)
        hand = np.array([reference.hand for reference in training.references])[reference_of_tile]
        letter_classes = training.letter_classes if training.unit == "character" else np.zeros(len(tiles), int)
        watched = _watched_groups(training) if self.schedule.patience else set()
        held_out = np.array([reference.group in watched for reference in training.references])[reference_of_tile]
        hand_count, class_count = training.hand_count, len(training.class_names)
        weights, epochs = classifying.fit(
            lambda: self.build(hand_count, class_count, untrained=True),
            tiles,
            hand,
            letter_classes,
            held_out,
            self.schedule,
            seed=training.options.seed,
            device=training.options.device,
            checkpoint=self._checkpoint(training, tiles, hand, letter_classes, held_out),
            say=training.options.announce,
            tilting=self.tilting,
        )
        about = {"shape": np.array((hand_count, class_count)), "epochs": np.array(epochs)}
        return Trained(with_prefix("network", weights) | about, tiles, hand)

    def fit(self, training: TrainingSet) -> Arrays:
        return self.train(training).arrays

    def tile_outputs(self, fitted: Arrays, tiles: np.ndarray, letter_classes: np.ndarray, device: str) -> Outputs:
        require("torch", "networks")
        from ...networks import classifying

        hand_count, class_count = fitted["shape"].tolist()
        network = classifying.restore(
            lambda: self.build(hand_count, class_count, untrained=False), under_prefix("network", fitted), device
        )
        return Outputs(*classifying.predict(network, tiles, letter_classes))

    def _character_outputs(
        self, fitted: Arrays, page: Page, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> Outputs:
        """Each character takes the mean output of the tiles of its unit."""
        inks, unit_of_character = unit_inks(page, unit)
        tiles, unit_of_tile = _flattened([self.tiles(ink) for ink in inks])
        if unit != "character":
            letter_classes = np.zeros(len(tiles), int)
        outputs = self.tile_outputs(fitted, tiles, letter_classes, device)
        return Outputs(*(class_means(output, unit_of_tile, len(inks))[unit_of_character] for output in outputs))

    def log_odds(
        self, fitted: Arrays, features: PageFeatures, letter_classes: np.ndarray, unit: Unit, device: str
    ) -> np.ndarray:
        return self._character_outputs(fitted, features.page, letter_classes, unit, device).log_odds

    def classified_rows(self, fitted: Arrays, features: PageFeatures, unit: Unit, device: str) -> np.ndarray:
        any_class = np.zeros(len(features.standard), int)  # An embedding does not depend on the letter class.
        return self._character_outputs(fitted, features.page, any_class, unit, device).embeddings
