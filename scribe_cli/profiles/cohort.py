"""The rivals of a hand that is enrolled alone: the real hands most like it. `models/cohort.md` is the card.

No real ink ships. The cohort holds only the features of some characters of each hand, so it serves the recipes
that need nothing else.
"""

import numpy as np

from ..page import CROP_LETTER_HEIGHT, Character, Line, Page, Script, Word
from ..scoring.classifiers.discriminant import Discriminant
from ..scoring.features import STANDARD, STANDARD_WIDTH, Described, Descriptor, Strokes
from ..scoring.recipes import Recipe
from ..shipped import shipped

JOINED: tuple[Descriptor, ...] = (Strokes(0.4, 22),)
"""The further features that are kept of hands in a joined script."""

_NEAREST = 16  # hands: enough characters for a mean of each shape, and few enough to be one kind of script
_WORD = 4  # characters, since a vote needs words and the cohort keeps none
_NO_INK = np.zeros((0, 0), np.uint8)


def serves(recipe: Recipe) -> bool:
    classifier = recipe.classifier
    return (
        recipe.features in ((), STANDARD) and isinstance(classifier, Discriminant) and classifier.joined in ((), JOINED)
    )


def _as_page(name: str, rows: np.ndarray, joined: bool) -> Described:
    """`rows` are characters x features: the standard ones, and in a joined script the further ones after them."""
    words = tuple(
        Word(word, tuple(Character(number, (0, 0, 0, 0), _NO_INK, (0, 0)) for number in range(1, _WORD + 1)))
        for word in range(1, len(rows) // _WORD + 1)
    )
    standard = np.ascontiguousarray(rows[:, :STANDARD_WIDTH], np.float16)
    page = Page("cohort", 1, (0, 0), name, Script("ltr", joined), CROP_LETTER_HEIGHT, (Line(1, words),))
    described = Described(page, standard, standard, standard[:, :0])
    described.kept(JOINED, lambda: rows[:, STANDARD_WIDTH:].astype(np.float16))
    return described


def nearest_hands(references: list[Described]) -> list[Described]:
    """A page without ink for each of the hands, cut as the references are, whose mean character is nearest theirs."""
    joined = bool(np.mean([each.page.script.joined for each in references]) > 0.5)
    part = "joined" if joined else "letters"
    with np.load(shipped("models/cohort.npz")) as stored:
        levels, steps = stored[f"{part}_levels"], stored[f"{part}_steps"]
    own = np.mean([each.standard.mean(0, dtype=np.float32) for each in references], axis=0)
    # A step is a fixed share of its feature's spread, so in steps every feature counts alike.
    distances = np.square(levels[..., :STANDARD_WIDTH].mean(1) - own / steps[:STANDARD_WIDTH]).sum(1)
    return [_as_page(f"cohort {n}", levels[n] * steps, joined) for n in np.sort(distances.argsort()[:_NEAREST])]
