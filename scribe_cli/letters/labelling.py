"""The words of a line, cut and labelled as its alignment says where that is trusted, and unchanged elsewhere."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..formats.transcription import Token
from ..page import Character, Word
from .lattice import Pairing
from .variants import CutVariant, Variants


class _Labelled(NamedTuple):
    """A character as it is finally cut, its token if that is trusted, and whether the ink has a space before it."""

    character: Character
    token: Token | None
    after_space: bool


def labelled_words(
    pairings: list[Pairing], trusted: np.ndarray, text: list[Token], variants: Variants, opens_word: np.ndarray
) -> tuple[Word, ...]:
    """The words of one line, numbered afresh, from its `pairings` with its `text`.

    `trusted` says which of the pairings to follow. `opens_word` says, for each character of the page, whether the
    cutter found a space before it.
    """
    words: list[list[_Labelled]] = []
    for labelled in _final_characters(pairings, trusted, text, variants, opens_word):
        if not words or _starts_word(labelled, previous=words[-1][-1]):
            words.append([])
        words[-1].append(labelled)
    return tuple(_word(number, members) for number, members in enumerate(words, 1))


def _final_characters(
    pairings: list[Pairing], trusted: np.ndarray, text: list[Token], variants: Variants, opens_word: np.ndarray
) -> list[_Labelled]:
    """The line's characters in reading order. A merge stands if it is trusted, and a split if either half is."""

    def labelled(variant: CutVariant, index: int, token: Token | None = None) -> _Labelled:
        character = variants.characters[variant][index]
        assert character is not None  # the lattice never chooses a variant that does not exist
        return _Labelled(character, token, after_space=bool(opens_word[index]) and variant != CutVariant.SECOND_HALF)

    # Both halves of a split have the index of the character that they were cut from.
    confirmed = {pairing.character for pairing, is_trusted in zip(pairings, trusted, strict=True) if is_trusted}
    characters = []
    for (variant, index, token), is_trusted in zip(pairings, trusted, strict=True):
        if is_trusted and token is not None:
            characters.append(labelled(variant, index, text[token]))
        elif index in confirmed:
            characters.append(labelled(variant, index))
        elif variant == CutVariant.MERGED:
            characters += [labelled(CutVariant.WHOLE, index), labelled(CutVariant.WHOLE, index + 1)]
        elif variant != CutVariant.SECOND_HALF:  # a split is undone once, at its first half
            characters.append(labelled(CutVariant.WHOLE, index))
    return characters


def _starts_word(labelled: _Labelled, previous: _Labelled) -> bool:
    """Whether a word starts at this character. The text decides where it can, and the space in the ink elsewhere."""
    if labelled.token and labelled.token.opens_word:
        return True
    if labelled.token and previous.token:
        return False
    return labelled.after_space


def _word(number: int, members: list[_Labelled]) -> Word:
    """The word of these characters. Its text is that of the first one that has a token."""
    characters = tuple(
        replace(character, number=place, letter=token.letter if token else None)
        for place, (character, token, _) in enumerate(members, 1)
    )
    return Word(number, characters, text=next((member.token.word for member in members if member.token), None))
