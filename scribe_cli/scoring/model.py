"""Layer 0 as fitted to some reference pages: a recogniser, a classifier and each hand's typical forms."""

from dataclasses import dataclass

import numpy as np

from ..letters.recognition import CLUSTERS, UNREAD, Recogniser, learn_kinds
from .features import STANDARD, Described, widen
from .recipes import Recipe
from .reimaging import Reimaging
from .training_set import Arrays, Run, Specimen, TrainingSet, nested, under
from .typicality import Typicality, learn_typicality

_MOST_CHARACTERS = 120_000
_LEAST_OF_A_HAND = 1500
CHARACTERS_A_SHAPE = 20  # characters that each hand needs, on average, for a shape cluster to show its form


@dataclass(frozen=True, eq=False)
class Read:
    """For each character of a page: its standard features, kind, letter, and logits over the hands."""

    features: np.ndarray
    kinds: np.ndarray
    letters: list[str | None]
    logits: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    recogniser: Recogniser
    typicality: Typicality
    classifier: Arrays

    def read(self, described: Described, device: str = "cpu") -> Read:
        features = widen(described.standard)
        kinds, letters = self.recogniser.read(features)
        logits = self.recipe.classifier.logits(self.classifier, described, kinds, self.recipe.unit, device)
        return Read(features, kinds, letters, logits)

    def arrays(self) -> Arrays:
        letters = {
            "names": np.array(self.recogniser.names),
            "weights": self.recogniser.weights,
            "bias": self.recogniser.bias,
        }
        return (
            nested("letters", letters)
            | nested("typical", vars(self.typicality))
            | nested("classifier", self.classifier)
        )

    @classmethod
    def from_arrays(cls, recipe: Recipe, arrays: Arrays) -> "Model":
        letters = under("letters", arrays)
        recogniser = Recogniser(letters["names"].tolist(), letters["weights"], letters["bias"])
        return cls(recipe, recogniser, Typicality(**under("typical", arrays)), under("classifier", arrays))


def _rows(specimens: list[Specimen], hands: int) -> list[np.ndarray]:
    """All characters, or an even spread of them where a hand has more than its share of the memory."""
    sizes = [len(specimen.described.standard) for specimen in specimens]
    totals = np.bincount([specimen.hand for specimen in specimens], sizes, hands)
    shares = np.minimum(1, max(_MOST_CHARACTERS / hands, _LEAST_OF_A_HAND) / totals.clip(1))
    counts = [int(np.ceil(size * shares[specimen.hand])) for specimen, size in zip(specimens, sizes, strict=True)]
    return [np.arange(count) * size // count for size, count in zip(sizes, counts, strict=True)]


def fit_model(recipe: Recipe, specimens: list[Specimen], hands: int, enrolled: int, run: Run) -> Model:
    """Hands from `enrolled` on are the background: rivals to the classifier, but no teachers of letters."""
    rows = _rows(specimens, hands)
    features = widen(np.concatenate([s.described.standard[chosen] for s, chosen in zip(specimens, rows, strict=True)]))
    hand = np.repeat([specimen.hand for specimen in specimens], list(map(len, rows)))
    labels: list[str | None] = []
    for specimen, chosen in zip(specimens, rows, strict=True):
        letters = [character.letter for character in specimen.described.page.characters]
        unlabelled = UNREAD if any(letters) else None
        labels += [letters[n] or unlabelled for n in chosen]
    own = slice(None) if enrolled == hands else hand < enrolled
    shapes = int(np.clip(len(hand[own]) / enrolled / CHARACTERS_A_SHAPE, 1, CLUSTERS))
    recogniser = learn_kinds(features[own], np.array(labels, object)[own], run.seed, shapes)
    kinds = recogniser.kinds(features)
    inks = [s.described.page.characters[n].ink for s, chosen in zip(specimens, rows, strict=True) for n in chosen]
    reimaging = Reimaging(inks, kinds, len(recogniser.names))
    typicality = learn_typicality(features[own], kinds[own], hand[own], enrolled, reimaging.shifts(features, STANDARD))
    # Worn and broken ink says much of a page's condition and little of its hand.
    typicality.counts[np.array(recogniser.names) == UNREAD] = 0
    del features
    training = TrainingSet(
        specimens, hands, rows, kinds, recogniser.names, recipe.unit, recipe.features, reimaging, run
    )
    return Model(recipe, recogniser, typicality, recipe.classifier.fit(training))
