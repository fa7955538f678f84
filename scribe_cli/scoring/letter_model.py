"""All that is fitted to the references' characters: a recogniser, a classifier and each hand's letter forms."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Arrays, under_prefix, with_prefix
from ..letters.recognition import MOST_CLUSTERS, UNREAD, Recogniser, fit_recogniser
from ..numerics import LinearDiscriminant
from .descriptors import STANDARD
from .features import PageFeatures, as_float32
from .recipes import Recipe
from .reimaging import Reimaging
from .training_set import AttributedPage, TrainingCharacters, TrainingOptions, TrainingSet
from .typicality import Typicality, fit_typicality

MOST_CHARACTERS = 72_000
"""Shared out among the hands. It bounds the memory of a fit."""
_LEAST_OF_A_HAND = 1500
"""However many hands there are, each may keep about a column's characters."""
_FEW_LABELLED = 0.05
"""A page with no more of its characters labelled has had a few named singly. The rest need not be worn."""
_CHARACTERS_A_FORM = 20
"""A hand needs about so many characters in a cluster to show its form of it."""


@dataclass(frozen=True, eq=False)
class ClassifiedCharacters:
    """A row for each character of a page.

    `standard` are its standard features as float32, and `letters` the recogniser's guesses. `log_odds` is
    characters x hands, up to a constant and a temperature.
    """

    standard: np.ndarray
    letter_classes: np.ndarray
    letters: list[str | None]
    log_odds: np.ndarray


@dataclass(frozen=True, eq=False)
class LetterModel:
    """`classifier` holds the arrays that the recipe's classifier fitted."""

    recipe: Recipe
    recogniser: Recogniser
    typicality: Typicality
    classifier: Arrays

    def letter_classes(self, features: PageFeatures) -> np.ndarray:
        return self.recogniser.letter_classes(as_float32(features.standard))

    def classify(self, features: PageFeatures, device: str = "cpu") -> ClassifiedCharacters:
        """Sort each character into its letter class, and then weigh the hands within that class."""
        standard = as_float32(features.standard)
        letter_classes, letters = self.recogniser.classes_and_letters(standard, features.page)
        log_odds = self.recipe.classifier.log_odds(self.classifier, features, letter_classes, self.recipe.unit, device)
        return ClassifiedCharacters(standard, letter_classes, letters, log_odds)

    def to_arrays(self) -> Arrays:
        recogniser = {
            "names": np.array(self.recogniser.names),
            "weights": self.recogniser.discriminant.weights,
            "bias": self.recogniser.discriminant.bias,
        }
        if self.recogniser.affinities is not None:
            recogniser["affinities"] = self.recogniser.affinities
        return (
            with_prefix("letters", recogniser)
            | with_prefix("typical", self.typicality.to_arrays())
            | with_prefix("classifier", self.classifier)
        )

    @classmethod
    def from_arrays(cls, recipe: Recipe, arrays: Arrays) -> "LetterModel":
        letters = under_prefix("letters", arrays)
        discriminant = LinearDiscriminant(letters["weights"], letters["bias"])
        return cls(
            recipe=recipe,
            recogniser=Recogniser(letters["names"].tolist(), discriminant, letters.get("affinities")),
            typicality=Typicality.from_arrays(under_prefix("typical", arrays)),
            classifier=under_prefix("classifier", arrays),
        )


def characters_a_hand(most: int, hand_count: int) -> float:
    """The characters that each hand may keep, out of `most` for them all."""
    return max(most / hand_count, _LEAST_OF_A_HAND)


def shares_kept(hand: list[int], sizes: list[int], hand_count: int, most: int) -> np.ndarray:
    """For each hand, the share of its characters that fits an equal part of `most`. The lists are by page."""
    totals = np.bincount(hand, sizes, hand_count)
    return np.minimum(1, characters_a_hand(most, hand_count) / totals.clip(1))


def cluster_count(characters: float) -> int:
    """The most clusters of shapes that hands of so many characters can fill."""
    return int(np.clip(characters / _CHARACTERS_A_FORM, 1, MOST_CLUSTERS))


def _training_characters(references: list[AttributedPage], hand_count: int) -> TrainingCharacters:
    """All characters, or an even spread of them where a hand has more than its share."""
    sizes = [len(reference.features.standard) for reference in references]
    shares = shares_kept([reference.hand for reference in references], sizes, hand_count, MOST_CHARACTERS)
    rows = []
    for reference, size in zip(references, sizes, strict=True):
        count = int(np.ceil(size * shares[reference.hand]))
        rows.append(np.arange(count) * size // count)
    return TrainingCharacters(references, rows)


def _labels(characters: TrainingCharacters) -> np.ndarray:
    """Each character's letter. Without one it is UNREAD on a transcribed page, and None on any other."""
    labels: list[str | None] = []
    for page, taken in characters.by_page():
        lettered = sum(character.letter is not None for character in page.characters)
        unlabelled = UNREAD if lettered > _FEW_LABELLED * len(page.characters) else None
        labels += [character.letter or unlabelled for character in taken]
    return np.array(labels, object)


def fit_letter_model(
    recipe: Recipe, references: list[AttributedPage], hand_count: int, enrolled_count: int, options: TrainingOptions
) -> LetterModel:
    """Fit to hands numbered below `hand_count`.

    Any from `enrolled_count` on is the background. It is a rival for the classifier, but teaches no letters.
    """
    characters = _training_characters(references, hand_count)
    standard = characters.features(lambda features: features.standard)
    # A slice takes all the rows without copying them.
    enrolled = slice(None) if enrolled_count == hand_count else characters.hand < enrolled_count
    enrolled_hand = characters.hand[enrolled]

    most_clusters = cluster_count(len(enrolled_hand) / enrolled_count)
    recogniser = fit_recogniser(standard[enrolled], _labels(characters)[enrolled], options.seed, most_clusters)
    recogniser = recogniser.with_spelling([each.page for each in references if each.hand < enrolled_count])
    letter_classes = recogniser.letter_classes(standard)

    taken_characters = [character for _, taken in characters.by_page() for character in taken]
    reimaging = Reimaging(taken_characters, letter_classes, recogniser.class_count)
    shifts = reimaging.shifts(standard, STANDARD)
    typicality = fit_typicality(standard[enrolled], letter_classes[enrolled], enrolled_hand, enrolled_count, shifts)
    # Worn and broken ink says much of a page's condition and little of its hand, so it has no misfit.
    typicality.counts[np.array(recogniser.names) == UNREAD] = 0
    del standard  # The classifier gathers features of its own, and the two would double the peak of memory.

    training = TrainingSet(
        characters=characters,
        hand_count=hand_count,
        letter_classes=letter_classes,
        class_names=recogniser.names,
        unit=recipe.unit,
        descriptors=recipe.features,
        reimaging=reimaging,
        options=options,
    )
    return LetterModel(recipe, recogniser, typicality, recipe.classifier.fit(training))
