"""The questioned page as a report shows it, beside the hand in question and its nearest rival."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..descriptors.canvas import canvases
from ..descriptors.measures import intersection_over_union
from ..page import OTHER, Box, Page
from ..profiles.contents import GALLERY
from ..profiles.gallery import Gallery, as_bytes
from ..profiles.profile import Profile
from ..scoring.features import PageFeatures
from .originals import PageFound


@dataclass(frozen=True, eq=False)
class Exhibit:
    """All that the pictures of a report on one page are made from."""

    page: Page
    photograph: np.ndarray
    letter_classes: np.ndarray
    """Of each of the page's characters."""
    p: np.ndarray
    """Each character's probability for the hand in question, or NaN if it was not scored."""
    character_in: dict[Box, int]
    """The number of the character that each box of the result stands for."""
    class_names: list[str]
    reliability: np.ndarray
    """Of each letter class."""
    gallery: Gallery
    hands: tuple[int, int]
    """The gallery's rows for the hand in question and its nearest rival."""
    names: tuple[str, str]

    @staticmethod
    def of(
        found: PageFound, features: PageFeatures, profile: Profile, hand: str, rival: str, p: dict[Box, float]
    ) -> "Exhibit":
        """`p` has the probability for `hand` of the character in each box."""
        scorer = profile.fitted().scorer
        assert scorer.class_weights is not None
        character_in = find_characters(p, found.page)
        p_of_characters = np.full(len(found.page.characters), np.nan)
        p_of_characters[list(character_in.values())] = [p[box] for box in character_in]
        return Exhibit(
            page=found.page,
            photograph=found.photograph(),
            letter_classes=scorer.letter_model.letter_classes(features),
            p=p_of_characters,
            character_in=character_in,
            class_names=scorer.letter_model.recogniser.names,
            reliability=scorer.class_weights,
            gallery=Gallery(**profile.load(GALLERY)),
            hands=(scorer.hands.index(hand), scorer.hands.index(rival)),
            names=(hand, "the background" if rival == OTHER else rival),
        )

    @cached_property
    def canvases(self) -> np.ndarray:
        """The picture of each character, as the gallery has its specimens."""
        return as_bytes(canvases([character.ink for character in self.page.characters]))

    @property
    def shows_rival(self) -> bool:
        """Whether the rival has specimens. The shipped background has none."""
        _, rival = self.hands
        return bool(self.gallery.counts[rival].any())

    @property
    def shown_names(self) -> tuple[str, ...]:
        return self.names if self.shows_rival else self.names[:1]

    def nearest_specimen(self, character: int, hand: int) -> int | None:
        """Which of a hand's specimens of this character's class is most like it, if it has any."""
        specimens = self.gallery.specimens[hand, self.letter_classes[character]]
        distances = np.square(specimens - self.canvases[character].astype(float)).sum((1, 2))
        is_filled = specimens.any((1, 2))
        return int(np.where(is_filled, distances, np.inf).argmin()) if is_filled.any() else None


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
