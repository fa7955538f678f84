"""The rivals of a hand that is enrolled alone: the real hands most like it. `models/cohort.md` is the card.

No real ink ships. The cohort holds only the features of some characters of each hand, so it serves the recipes
that need nothing else.
"""

import numpy as np

from ..page import CROP_LETTER_HEIGHT, Character, Line, Page, Script, Word
from ..scoring.classifiers.discriminant import Discriminant
from ..scoring.descriptors import STANDARD, STANDARD_WIDTH, Descriptor, StrokePatches
from ..scoring.features import PageFeatures
from ..scoring.recipes import Recipe
from ..scoring.training_set import mostly_joined
from ..shipped import shipped

JOINED: tuple[Descriptor, ...] = (StrokePatches(weight=0.4, side=22),)
"""The further features that are kept of hands in a joined script."""

_NEAREST_HANDS = 16
"""They have enough characters for a mean of each shape, and are few enough to be one kind of script."""
_WORD_LENGTH = 4
"""A vote needs words, and the cohort keeps none. So its characters are taken in words of so many."""
_NO_INK = np.zeros((0, 0), np.uint8)


def serves(recipe: Recipe) -> bool:
    """Whether the features that the cohort keeps are all that this recipe needs."""
    classifier = recipe.classifier
    return (
        recipe.features in ((), STANDARD) and isinstance(classifier, Discriminant) and classifier.joined in ((), JOINED)
    )


def _page_without_ink(name: str, rows: np.ndarray, joined: bool) -> PageFeatures:
    """`rows` are characters x features: the standard ones, and in a joined script the further ones after them."""

    def word(number: int) -> Word:
        places = range(1, _WORD_LENGTH + 1)
        return Word(number, tuple(Character(place, box=(0, 0, 0, 0), ink=_NO_INK, origin=(0, 0)) for place in places))

    line = Line(1, tuple(word(number) for number in range(1, len(rows) // _WORD_LENGTH + 1)))
    page = Page(
        path="cohort",
        number=1,
        size=(0, 0),
        pixels_sha256=name,
        script=Script("ltr", joined),
        letter_height=CROP_LETTER_HEIGHT,
        lines=(line,),
    )
    standard = np.ascontiguousarray(rows[:, :STANDARD_WIDTH], np.float16)
    features = PageFeatures(page, standard, for_recipe=standard, embeddings=np.zeros((len(rows), 0)))
    features.cached(JOINED, lambda: rows[:, STANDARD_WIDTH:].astype(np.float16))
    return features


def nearest_hands(references: list[PageFeatures]) -> list[PageFeatures]:
    """A page without ink for each of the hands, cut as the references are, whose mean character is nearest theirs."""
    joined = mostly_joined(features.page for features in references)
    part = "joined" if joined else "letters"
    with np.load(shipped("models/cohort.npz")) as stored:
        # Features are stored as hands x characters x values, in whole steps.
        levels, steps = stored[f"{part}_levels"], stored[f"{part}_steps"]
    own_mean = np.mean([features.standard.mean(0, dtype=np.float32) for features in references], axis=0)
    # A step is a fixed share of its feature's spread, so in steps every feature counts alike.
    distances = np.square(levels[..., :STANDARD_WIDTH].mean(1) - own_mean / steps[:STANDARD_WIDTH]).sum(1)
    nearest = np.sort(distances.argsort()[:_NEAREST_HANDS])
    return [_page_without_ink(f"cohort {hand}", levels[hand] * steps, joined) for hand in nearest]
