"""The questioned page as a report shows it, beside the hand in question and its rivals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..decision.letter_findings import LetterFinding, letter_findings, without_specks
from ..description.choosing import is_blot, typical
from ..description.hands import DescribedHand, class_name, excerpts_by_letter, hands_of, is_a_shape
from ..descriptors.canvas import CANVAS_SIDE, canvases
from ..descriptors.measures import intersection_over_union
from ..letters.recognition import UNREAD
from ..page import OTHER, Box, Character, Page
from ..profiles.archive import damaged_on_error
from ..profiles.gallery import gallery_canvases
from ..profiles.profile import Profile, check_claim
from ..reading.specimens import Excerpt, Specimen
from ..scoring.features import as_float32, extract_features
from .originals import PageFound

_LETTER_HEIGHT_ON_A_CANVAS = 20


class Model(NamedTuple):
    """A `specimen` of a hand's letter, with its `canvas`, by which the nearest to a questioned character is found."""

    specimen: Specimen
    canvas: np.ndarray


def _specimen_of_canvas(canvas: np.ndarray) -> Specimen:
    """Dark on white, and with no source."""
    picture = Image.fromarray((255 * (1 - canvas.clip(0, 1))).astype(np.uint8)).convert("RGB")
    x1, y1, x2, y2 = Image.fromarray(canvas > canvas.max() / 4).getbbox() or (0, 0, CANVAS_SIDE, CANVAS_SIDE)
    return Specimen(picture, (x1, y1, x2, y2), _LETTER_HEIGHT_ON_A_CANVAS, False, None, 0)


def sound(excerpts: Sequence[Excerpt], letter: str) -> list[Excerpt]:
    """Without the blots and specks that may be sorted under a shape."""
    return [each for each in excerpts if not (is_a_shape(letter) and is_blot(each))]


@dataclass(frozen=True, eq=False)
class ShownHand:
    """A reference hand. One from a profile that keeps no ink has only the canvases of its `gallery`, by letter."""

    hand: DescribedHand
    gallery: dict[str, np.ndarray]

    @property
    def name(self) -> str:
        return "Other hands" if self.hand.name == OTHER else self.hand.name

    def models(self, letter: str, count: int) -> list[Model]:
        """The most typical first."""
        if self.gallery:
            return [Model(_specimen_of_canvas(canvas), canvas) for canvas in self.gallery.get(letter, [])[:count]]
        chosen = typical(sound(self.hand.excerpts[letter], letter), count)
        pictures = canvases([excerpt.character.ink for excerpt in chosen])
        return [Model(excerpt.specimen(), canvas) for excerpt, canvas in zip(chosen, pictures, strict=True)]


def _shown_hands(profile: Profile, names: list[str], without: str | None) -> list[ShownHand]:
    """Those that have anything to show. The shipped background has nothing."""
    model, shown = profile.fitted().scorer.letter_model, []
    for hand in hands_of(profile, names, without):
        gallery = {}
        if not profile.contents.stored:
            with damaged_on_error(profile.path):
                by_class = enumerate(gallery_canvases(profile, profile.scored_hands.index(hand.name)))
            gallery = {class_name(model, number): pictures for number, pictures in by_class if len(pictures)}
        if hand.pages or gallery:
            shown.append(ShownHand(hand, gallery))
    return shown


@dataclass(frozen=True, eq=False)
class Exhibit:
    """All that the pictures of a report on one page are made from."""

    found: PageFound
    letter_of: dict[Character, str]
    character_in: dict[Box, int]
    """The number of the character that each box of the result stands for."""
    findings: list[LetterFinding]
    hands: list[ShownHand]
    """The hand in question and its nearest rival, unless the user chose others."""

    @staticmethod
    def of(
        found: PageFound, profile: Profile, claim: str, rival: str, p: dict[Box, float], chosen: Sequence[str]
    ) -> "Exhibit":
        """`p` has the probability for the `claim` of the character in each box. `chosen` are hands to show."""
        for name in chosen:
            check_claim(name, profile.contents.hands)
        page, copy_of = found.page, profile.copy_of([found.page])
        scorer, standard = profile.fitted_for(copy_of).scorer, as_float32(extract_features(page).standard)
        model = scorer.letter_model
        assert scorer.class_weights is not None
        classes, guesses = model.recogniser.classes_and_letters(standard, page)
        (misfit,) = model.typicality.misfit(standard, classes, np.zeros(len(classes), int))
        # Each fit has clusters of its own, and the references are sorted by those of the fit on them all.
        overall = profile.fitted().scorer.letter_model
        letters = [
            character.letter or guess if not is_a_shape(name) else name
            for character, guess, number in zip(
                page.characters, guesses, overall.recogniser.letter_classes(standard), strict=True
            )
            for name in [class_name(overall, number)]
        ]
        letters = without_specks(np.array(letters, object), np.array([each.box for each in page.characters])).tolist()
        character_in = find_characters(p, page)
        rows = list(character_in.values())
        findings = letter_findings(
            np.array(letters, object)[rows],
            np.array([p[box] for box in character_in]) - 1 / len(scorer.hands),
            misfit[rows, scorer.hands.index(claim)],
            scorer.class_weights[classes[rows]],
        )
        return Exhibit(
            found=found,
            letter_of={page.characters[row]: letter for row in rows if (letter := letters[row]) and letter != UNREAD},
            character_in=character_in,
            findings=findings,
            hands=_shown_hands(profile, list(dict.fromkeys(chosen or (claim, rival))), copy_of),
        )

    @cached_property
    def excerpts(self) -> dict[str, list[Excerpt]]:
        """The page's scored characters, by letter."""
        by_letter = excerpts_by_letter([self.found.pictured], self.letter_of)
        return {letter: sound(excerpts, letter) for letter, excerpts in by_letter.items()}


def find_characters(boxes: Iterable[Box], page: Page) -> dict[Box, int]:
    """The number of the character in each box. Another release cut a little differently, so else the nearest."""
    in_exact_box = {character.box: number for number, character in enumerate(page.characters)}
    page_boxes = np.array([character.box for character in page.characters])
    character_in = {}
    for box in boxes:
        if box in in_exact_box:
            character_in[box] = in_exact_box[box]
        elif (overlap := intersection_over_union(box, page_boxes)).any():
            character_in[box] = int(overlap.argmax())
    return character_in
