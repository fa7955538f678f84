"""The result of `describe`. Wherever a list has an entry for each hand, they are in the order of `hands`."""

from typing import Literal

from msgspec import Struct

from .base import Result

Unit = Literal["letter heights", "degrees", "times", "share", "per 100 words"]


class SpecimenPlace(Struct, frozen=True):
    """The characters from `first` to `last` of a `line`, counted from 1 through its words, on the page of this `name`.

    `reference` is that page's number among the profile's, from 1.
    """

    name: str
    reference: int
    line: int
    first: int
    last: int


class Measurement(Struct):
    """The mean `value` of a trait over so many `pages`, and the `lowest` and `highest` of any one page."""

    trait: str
    unit: Unit
    value: float
    lowest: float
    highest: float
    pages: int


class DescribedLetter(Struct):
    letter: str
    count: int
    measurements: list[Measurement]
    specimens: list[SpecimenPlace]


class Portrait(Struct, kw_only=True):
    """How one hand writes. `specimens` are whole lines."""

    hand: str
    pages: int
    characters: int
    sentences: list[str]
    measurements: list[Measurement]
    specimens: list[SpecimenPlace]
    letters: list[DescribedLetter]


class VariantForm(Struct, kw_only=True):
    """One `form` of a letter that has several, numbered from 1 for the commonest, with its count in each hand."""

    letter: str
    form: int
    counts: list[int]
    shares: list[float]
    specimens: list[list[SpecimenPlace]]


class CountedSign(Struct, kw_only=True):
    """An abbreviation or ligature of the transcription, with its count in each hand. `specimens` are whole words."""

    kind: Literal["abbreviation", "ligature"]
    sign: str
    name: str
    counts: list[int]
    per_100_words: list[float]
    specimens: list[list[SpecimenPlace]]


class Difference(Struct, kw_only=True):
    """A trait in which two hands differ. `letter` is None for a trait of the whole hand, and for a sign.

    `counts` are the letters, lines or signs behind the `values`, and `pages` the pages. `pages_that_agree` lie on their
    own hand's side of the middle between the two values. `clearness` is the gap over the spread of one hand's pages.
    """

    letter: str | None
    trait: str
    unit: Unit
    values: list[float]
    sentence: str
    counts: list[int]
    pages: list[int]
    pages_that_agree: int
    clearness: float
    specimens: list[list[SpecimenPlace]]


class Description(Result, kw_only=True):
    """What `describe` gives. `differences` are sought only between two hands, among so many `traits_tried`."""

    hands: list[str]
    differences: list[Difference]
    traits_tried: int
    portraits: list[Portrait]
    forms: list[VariantForm]
    signs: list[CountedSign]
    notes: list[str]
    warnings: list[str]
    profile: str
    profile_sha256: str
    version: str
    command: list[str]
