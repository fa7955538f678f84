"""What all network recipes share. Torch is imported only when one of them is trained or run."""

import hashlib
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from ...errors import UsageError
from ...networks.schedule import Schedule
from ...numerics import class_means
from ...page import Page
from ...validation import Share
from ..features import Described
from ..training_set import Arrays, Classifier, TrainingSet, Unit, nested, under
from ..units import unit_inks

if TYPE_CHECKING:
    from ...networks.classifying import HandNetwork


def require(package: str, extra: str) -> None:
    if find_spec(package) is None:
        raise UsageError(f'This recipe needs {package}. In the scribe folder, run: pip install ".[{extra}]"')


def watched(training: TrainingSet) -> set[str]:
    """The groups on which training is stopped early: the last tenth of each hand that has three or more."""
    held: set[str] = set()
    for hand in range(training.hands):
        groups = list(dict.fromkeys(s.group for s in training.specimens if s.hand == hand))
        if len(groups) >= 3:
            held.update(groups[-max(1, len(groups) // 10) :])
    return held


class Network(Classifier, frozen=True):
    """`tilting` is how much word and line images are turned, zoomed and shifted in training, from 0 to 1."""

    schedule: Schedule = Schedule()
    tilting: Share = 0.0

    def build(self, hands: int, kinds: int, fresh: bool) -> "HandNetwork":
        """`fresh` is true when the network is to be trained, false when stored weights will fill it."""
        raise NotImplementedError

    def tiles(self, ink: np.ndarray) -> list[np.ndarray]:
        """The network's input for one unit: one or more 8-bit images of a fixed size."""
        raise NotImplementedError

    def lessons(self, page: Page, unit: Unit, rng: "np.random.Generator") -> list[np.ndarray]:
        """The units of a reference page to train on."""
        return unit_inks(page, unit)[0]

    def _training_tiles(self, training: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
        """Every tile, and the specimen that it came from."""
        rng, tiles = np.random.default_rng(training.run.seed), []
        for specimen, rows in zip(training.specimens, training.rows, strict=True):
            page = specimen.described.page
            by_character = training.unit == "character"
            inks = [page.characters[n].ink for n in rows] if by_character else self.lessons(page, training.unit, rng)
            tiles.append([tile for ink in inks for tile in self.tiles(ink)])
        return np.stack([tile for each in tiles for tile in each]), np.repeat(
            np.arange(len(tiles)), list(map(len, tiles))
        )

    def train(self, training: TrainingSet) -> tuple[Arrays, np.ndarray, np.ndarray]:
        """The trained weights, with the tiles that they learnt from and the specimen of each."""
        require("torch", "networks")
        from ...networks import classifying

        run, (tiles, source) = training.run, self._training_tiles(training)
        hand = np.array([specimen.hand for specimen in training.specimens])[source]
        kinds = training.kinds if training.unit == "character" else np.zeros(len(tiles), int)
        held = watched(training) if self.schedule.patience else set()
        held_out = np.array([specimen.group in held for specimen in training.specimens])[source]
        job = hashlib.sha256(repr((self, run.seed)).encode())
        for array in (tiles, hand, kinds, held_out):
            job.update(np.ascontiguousarray(array).data)
        shape = training.hands, len(training.kind_names)
        weights, epochs = classifying.fit(
            lambda: self.build(*shape, True),
            tiles,
            hand,
            kinds,
            held_out,
            self.schedule,
            seed=run.seed,
            device=run.device,
            checkpoint=run.checkpoints and run.checkpoints / f"{job.hexdigest()[:32]}.pt",
            say=run.say,
            tilting=self.tilting,
        )
        return nested("network", weights) | {"shape": np.array(shape), "epochs": np.array(epochs)}, tiles, source

    def fit(self, training: TrainingSet) -> Arrays:
        return self.train(training)[0]

    def outputs(
        self, arrays: Arrays, tiles: np.ndarray, kinds: np.ndarray, device: str
    ) -> tuple[np.ndarray, np.ndarray]:
        """Log probabilities and embeddings of tiles."""
        require("torch", "networks")
        from ...networks import classifying

        hands, kind_count = arrays["shape"].tolist()
        model = classifying.restore(lambda: self.build(hands, kind_count, False), under("network", arrays), device)
        return classifying.predict(model, tiles, kinds)

    def _by_character(self, arrays: Arrays, page: Page, kinds: np.ndarray, unit: Unit, device: str) -> list[np.ndarray]:
        inks, owner = unit_inks(page, unit)
        tiles = [self.tiles(ink) for ink in inks]
        source = np.repeat(np.arange(len(inks)), list(map(len, tiles)))
        kinds = kinds if unit == "character" else np.zeros(len(source), int)
        outputs = self.outputs(arrays, np.stack([tile for each in tiles for tile in each]), kinds, device)
        return [class_means(output, source, len(inks))[owner] for output in outputs]

    def logits(self, arrays: Arrays, described: Described, kinds: np.ndarray, unit: Unit, device: str) -> np.ndarray:
        return self._by_character(arrays, described.page, kinds, unit, device)[0]

    def embed(self, arrays: Arrays, described: Described, unit: Unit, device: str) -> np.ndarray:
        return self._by_character(arrays, described.page, np.zeros(len(described.code), int), unit, device)[1]
