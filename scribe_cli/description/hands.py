"""A hand's pages from a profile, with each character sorted under its letter."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from ..letters.recognition import UNREAD
from ..page import Character, Page
from ..profiles.kept_pages import KeptPage, kept_pages, pictured
from ..profiles.profile import Profile
from ..reading.specimens import Excerpt, PicturedLine, PicturedPage
from ..scoring.features import extract_features
from ..scoring.letter_model import LetterModel
from .forms import cleanly_cut

_SHAPE = "shape "
_MOSTLY_TRANSCRIBED = 0.5
"""The share of a hand's characters that must have a letter, for the transcription to sort them."""


@dataclass(frozen=True, eq=False)
class DescribedHand:
    """Its characters are sorted by the recogniser of this `model` or, if that is None, by their transcription."""

    name: str
    pages: list[KeptPage]
    model: LetterModel | None

    def _letters_on(self, page: Page) -> dict[Character, str]:
        """It lacks the characters that are no letter."""
        if self.model:
            return recognised_letters(page, self.model)
        return {character: character.letter for character in page.characters if character.letter}

    @cached_property
    def pictured(self) -> list[PicturedPage]:
        """An entry for each of the `pages`."""
        return pictured(self.pages)

    @cached_property
    def lines(self) -> list[PicturedLine]:
        """Those that can be shown."""
        return [line for page in self.pictured for line in page.lines]

    @cached_property
    def groups(self) -> list[list[int]]:
        """The numbers of its pages, by group. Each group counts as one page, as the crops of one leaf should."""
        members = defaultdict(list)
        for number, page in enumerate(self.pages):
            members[page.group].append(number)
        return list(members.values())

    @cached_property
    def characters(self) -> dict[str, list[list[tuple[Character, PicturedPage]]]]:
        """For each letter, and then for each group, its characters with their pages."""
        by_letter: dict[str, list[list[tuple[Character, PicturedPage]]]] = defaultdict(
            lambda: [[] for _ in self.groups]
        )
        for group, numbers in enumerate(self.groups):
            for page in (self.pictured[number] for number in numbers):
                for character, letter in self._letters_on(page.page).items():
                    by_letter[letter][group].append((character, page))
        return by_letter

    @cached_property
    def excerpts(self) -> dict[str, list[Excerpt]]:
        """For each letter, those of its characters that can be shown."""
        letter_of: dict[Character, str] = {}
        for page in self.pictured:
            if page.lines:
                letter_of |= self._letters_on(replace(page.page, lines=tuple(shown.line for shown in page.lines)))
        return excerpts_by_letter(self.pictured, letter_of)

    @cached_property
    def cleanly_cut(self) -> set[Character]:
        words = (word for kept in self.pages for line in kept.page.lines for word in line.words)
        return {character for word in words for character in cleanly_cut(word)}

    def count(self, letter: str) -> int:
        return sum(map(len, self.characters[letter]))


def excerpts_by_letter(pages: list[PicturedPage], letter_of: dict[Character, str]) -> dict[str, list[Excerpt]]:
    by_letter = defaultdict(list)
    for excerpt in (excerpt for page in pages for excerpt in page.characters()):
        if letter := letter_of.get(excerpt.character):
            by_letter[letter].append(excerpt)
    return by_letter


def class_name(model: LetterModel, letter_class: int) -> str:
    """A letter or, for a cluster, a name such as "shape 3"."""
    return model.recogniser.names[letter_class].replace("#", _SHAPE)


def is_a_shape(name: str) -> bool:
    return name.startswith(_SHAPE)


def recognised_letters(page: Page, model: LetterModel) -> dict[Character, str]:
    """Each character's letter class, by its name. One that is worn, or that the transcription gainsays, has none."""
    names = [class_name(model, number) for number in model.letter_classes(extract_features(page))]
    return {
        character: name
        for character, name in zip(page.characters, names, strict=True)
        if name != UNREAD and (character.letter in (None, name) or is_a_shape(name))
    }


def is_transcribed(pages: list[KeptPage]) -> bool:
    has_letter = [character.letter is not None for kept in pages for character in kept.page.characters]
    return sum(has_letter) > _MOSTLY_TRANSCRIBED * len(has_letter)


def hands_of(profile: Profile, names: list[str], without: str | None = None) -> list[DescribedHand]:
    """Unless all are transcribed, all are sorted by the recogniser, so that they are treated alike.

    The page whose pixels have the hash `without` is left out.
    """
    numbers = [profile.scored_hands.index(name) for name in names]
    kept = [page for page in kept_pages(profile, numbers) if page.page.pixels_sha256 != without]
    pages_of_each = [[page for page in kept if page.hand == number] for number in numbers]
    by_transcription = all(is_transcribed(pages) for pages in pages_of_each if pages)
    model = None if by_transcription else profile.fitted().scorer.letter_model
    return [DescribedHand(name, pages, model) for name, pages in zip(names, pages_of_each, strict=True)]
