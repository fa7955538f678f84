"""Every trait that is set side by side in some hands, each with the means to find specimens of it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..arrays import spread_out
from ..page import Character
from ..reading.specimens import Excerpt, PicturedLine
from . import traits
from .choosing import FEWEST_SEEN, from_many_places, is_blot, typical, whole_line
from .forms import NO_FORM, forms_of, without_marked
from .hands import DescribedHand, is_a_shape
from .shapes import shaping_of
from .signs import Sign, signs_in
from .traits import Sample, Trait

SHAPE = "shape"
SPECIMENS = 4
_LINES_SHOWN = 2
_LINES_TRIED = 16
"""For the ones that show a hand's usual value of a trait."""
_FEWEST_FOR_A_SHARE = 3
"""Characters of one letter on a page."""
_VISIBLE_SHARE = 0.2
_VISIBLE_PARTING = 1 / 30
"""Of a letter's longer side, which is half a millimetre where a plate shows two averages against each other."""
_NEVER = 2
"""More than two shares can differ by."""
_VISIBLE_RATE = 0.5
"""Of the two hands' mean rate of a sign."""


@dataclass(frozen=True, eq=False)
class Finding:
    """A trait of a `letter`, or of the whole hand, with a sample for each hand.

    `specimens` gives those of the hand of a number. `about` is the number of a variant form, or the sign that is meant.
    """

    letter: str | None
    trait: Trait
    samples: list[Sample]
    specimens: Callable[[int], list[Excerpt]]
    about: int | Sign | None = None


def alphabetical(letter: str) -> tuple[bool, int, str]:
    """The order of letters in a plate. Capitals, which are rare, come last, and "shape 2" comes before "shape 10"."""
    return letter.isupper(), len(letter), letter


def letters_of(hands: list[DescribedHand]) -> list[str]:
    """The letters that some hand writes often enough to show a habit, in the order of their alphabet.

    Of shapes, which no transcription vouches for, those that are mostly blots or specks are left out.
    """

    def has_a_form(letter: str) -> bool:
        excerpts = [excerpt for hand in hands for excerpt in hand.excerpts[letter]]
        return not is_a_shape(letter) or 2 * sum(map(is_blot, excerpts)) < len(excerpts)

    seen = {letter for hand in hands for letter in list(hand.characters) if hand.count(letter) >= FEWEST_SEEN}
    return sorted(filter(has_a_form, seen), key=alphabetical)


def fullest_lines(hand: DescribedHand, count: int) -> list[PicturedLine]:
    """So many of the hand's longer and more legible lines, from all through its pages."""
    usual_length = np.median([len(shown.line.characters) for shown in hand.lines])
    longer = [shown for shown in hand.lines if len(shown.line.characters) >= usual_length]
    legible = sorted(longer, key=lambda shown: -shown.legibility)[: max(count, len(longer) // 2)]
    return spread_out([shown for shown in longer if shown in legible], count)


def of_whole_hands(hands: list[DescribedHand]) -> Iterator[Finding]:
    samples = [traits.of_the_whole_hand(hand) for hand in hands]

    @cache
    def measured(shown: PicturedLine) -> dict[Trait, float]:
        return traits.of_lines([(shown.line, shown.page)])

    def specimens(trait: Trait, number: int) -> list[Excerpt]:
        usual = samples[number][trait].usual
        lines = sorted(
            fullest_lines(hands[number], _LINES_TRIED),
            key=lambda shown: np.nan_to_num(abs(measured(shown)[trait] - usual), nan=np.inf),
        )
        return from_many_places([whole_line(shown) for shown in lines], _LINES_SHOWN)

    for trait in traits.OF_THE_HAND:
        yield Finding(None, trait, [of_hand[trait] for of_hand in samples], partial(specimens, trait))


def of_sizes(hands: list[DescribedHand], letter: str) -> Iterator[Finding]:
    """The proportions of a letter."""

    def specimens(trait: Trait, samples: list[Sample], number: int) -> list[Excerpt]:
        def off_by(excerpt: Excerpt) -> float:
            return abs(traits.of_character(trait, excerpt.character, excerpt.line.page) - samples[number].usual)

        return typical(hands[number].excerpts[letter], SPECIMENS, off_by)

    for trait in traits.OF_A_LETTER:
        samples = [traits.of_a_letter(hand, letter, trait) for hand in hands]
        yield Finding(letter, trait, samples, partial(specimens, trait, samples))


def of_shape(hands: list[DescribedHand], letter: str) -> Iterator[Finding]:
    """For two hands, the share of a letter that is nearer to the second hand's shape of it."""
    if len(hands) != 2:
        return
    first, second = ([[character for character, _ in group] for group in hand.characters[letter]] for hand in hands)
    if not (shaping := shaping_of(first, second)):
        return
    towards = shaping.towards_second

    def sample(groups: list[list[Character]]) -> Sample:
        full = (group for group in groups if len(group) >= _FEWEST_FOR_A_SHARE)
        return Sample.of(
            [float(np.mean([towards[each] > 0.5 for each in group])) for group in full], sum(map(len, groups))
        )

    def specimens(number: int) -> list[Excerpt]:
        return typical(
            hands[number].excerpts[letter], SPECIMENS, lambda each: abs(towards.get(each.character, np.inf) - number)
        )

    # Averages that nowhere part visibly are still tried, and so count among the traits, but cannot be reported.
    visible = _VISIBLE_SHARE if shaping.parting >= _VISIBLE_PARTING else _NEVER
    where = f"{'fuller' if shaping.reaches_further else 'more drawn in'} at the {shaping.part}"
    where = where if shaping.parting >= traits.WIDTH.visible else f"slightly {where}"
    yield Finding(letter, Trait(SHAPE, "share", visible, where, where), [sample(first), sample(second)], specimens)


def of_forms(hands: list[DescribedHand], letter: str) -> Iterator[Finding]:
    """The share of each variant form of a transcribed letter, if it has several. All the hands are sorted together."""
    if is_a_shape(letter):
        return
    whole = [
        character
        for hand in hands
        for group in hand.characters[letter]
        for character, _ in group
        if hand.model or character in hand.cleanly_cut
    ]
    sorted_out = without_marked(whole)
    form_of = dict(zip(sorted_out, forms_of(sorted_out).tolist(), strict=True))

    def sample(hand: DescribedHand, form: int) -> Sample:
        by_group = [[form_of.get(character, NO_FORM) for character, _ in group] for group in hand.characters[letter]]
        counts = [(forms.count(form), len(forms) - forms.count(NO_FORM)) for forms in by_group]
        shares = [count / total for count, total in counts if total >= _FEWEST_FOR_A_SHARE]
        return Sample.of(shares, sum(count for count, _ in counts))

    def specimens(form: int, number: int) -> list[Excerpt]:
        return typical(
            [each for each in hands[number].excerpts[letter] if form_of.get(each.character) == form], SPECIMENS
        )

    form_count = max(form_of.values(), default=0) + 1
    for form in range(form_count if form_count > 1 else 0):
        trait = Trait(f"share of form {form + 1}", "share", _VISIBLE_SHARE, "more often", "less often")
        yield Finding(letter, trait, [sample(hand, form) for hand in hands], partial(specimens, form), form + 1)


def _how_hard_to_read(word: Excerpt) -> tuple[int, int]:
    """A sign is easiest to find in a short word that was cut into as many characters as it has letters."""
    characters = word.end - word.first
    return abs(characters - sum(map(str.isalpha, word.text or ""))), characters


def of_signs(hands: list[DescribedHand]) -> Iterator[Finding]:
    """The rate of each abbreviation and ligature in the transcriptions, the commonest first."""

    def texts(hand: DescribedHand) -> list[str]:
        return [
            " ".join(line for number in group for line in hand.pages[number].plate_material.transcription)
            for group in hand.groups
        ]

    counted = [[(signs_in(text), len(text.split())) for text in texts(hand) if text] for hand in hands]

    def specimens(sign: Sign, number: int) -> list[Excerpt]:
        # In a joined script, the transcription's words are matched to the ink too loosely to point one out.
        lines = [shown for shown in hands[number].lines if not shown.page.page.script.joined]
        words = [word for shown in lines for word in shown.words() if sign in signs_in(word.text or "")]
        return from_many_places(sorted(words, key=_how_hard_to_read), SPECIMENS)

    for sign, _ in sum((signs for groups in counted for signs, _ in groups), Counter[Sign]()).most_common():
        samples = [
            Sample.of([100 * signs[sign] / words for signs, words in groups], sum(signs[sign] for signs, _ in groups))
            for groups in counted
        ]
        trait = Trait(f"{sign.kind}: {sign.name}", "per 100 words", _VISIBLE_RATE, "more often", "less often")
        yield Finding(None, trait, samples, partial(specimens, sign), sign)
