"""From a profile to the result of `describe`, and from the places that it names back to specimens."""

from collections.abc import Iterable, Sequence

from .. import __version__
from ..errors import UsageError
from ..profiles.kept_pages import has_photographs
from ..profiles.profile import Profile, check_claim
from ..reading.specimens import Excerpt
from ..results import (
    CountedSign,
    DescribedLetter,
    Description,
    Difference,
    Measurement,
    Portrait,
    SpecimenPlace,
    VariantForm,
)
from . import findings, sentences
from .choosing import FEWEST_SEEN, typical, whole_line
from .differences import FEWEST_PAGES, Tried, can_be_tried, real_differences
from .findings import SPECIMENS, Finding
from .hands import DescribedHand, hands_of, is_a_shape
from .signs import Sign

MOST_HANDS = 6
"""More would not stand side by side in a plate."""
_DECIMALS = 4
_LINES_OF_A_PORTRAIT = 3
_FEW_PAGES = 5
"""With fewer of a hand, only the plainest differences pass."""


def _places(hand: DescribedHand, excerpts: Iterable[Excerpt]) -> list[SpecimenPlace]:
    number_of = {pictured: kept.number for pictured, kept in zip(hand.pictured, hand.pages, strict=True)}
    return [
        SpecimenPlace(page.citation.name, number_of[page] + 1, each.line.line.number, each.first + 1, each.end)
        for each in excerpts
        for page in [each.line.page]
    ]


def excerpts_at(hand: DescribedHand, places: list[SpecimenPlace]) -> list[Excerpt]:
    """The inverse of `_places`. A place that the hand does not have is left out."""
    lines = {
        (kept.number + 1, shown.line.number): shown
        for kept, pictured in zip(hand.pages, hand.pictured, strict=True)
        for shown in pictured.lines
    }
    return [
        Excerpt(shown, place.first - 1, place.last, 1, None)
        for place in places
        if (shown := lines.get((place.reference, place.line)))
        and 0 < place.first <= place.last <= len(shown.line.characters)
    ]


def _specimens(finding: Finding, hands: list[DescribedHand]) -> list[list[SpecimenPlace]]:
    return [_places(hand, finding.specimens(number)) for number, hand in enumerate(hands)]


def _usual(finding: Finding) -> list[float]:
    return [round(sample.usual, _DECIMALS) if len(sample.values) else 0.0 for sample in finding.samples]


def _measurements(found: list[Finding], number: int) -> list[Measurement]:
    """Those of the hand of this `number`."""
    measurements = []
    for finding in found:
        if len(values := finding.samples[number].values):
            mean, lowest, highest = (round(float(x), _DECIMALS) for x in (values.mean(), values.min(), values.max()))
            measurements.append(Measurement(finding.trait.name, finding.trait.unit, mean, lowest, highest, len(values)))
    return measurements


def _portrait(hand: DescribedHand, number: int, whole: list[Finding], sizes: dict[str, list[Finding]]) -> Portrait:
    letters = [
        DescribedLetter(
            letter,
            hand.count(letter),
            _measurements(found, number),
            _places(hand, typical(hand.excerpts[letter], SPECIMENS)),
        )
        for letter, found in sizes.items()
        if hand.count(letter) >= FEWEST_SEEN
    ]
    return Portrait(
        hand=hand.name,
        pages=len(hand.groups),
        characters=sum(len(kept.page.characters) for kept in hand.pages),
        sentences=sentences.portrait({finding.trait: finding.samples[number] for finding in whole}),
        measurements=_measurements(whole, number),
        specimens=_places(hand, map(whole_line, findings.fullest_lines(hand, _LINES_OF_A_PORTRAIT))),
        letters=letters,
    )


def _variant_forms(found: list[Finding], hands: list[DescribedHand]) -> list[VariantForm]:
    """Those of one letter."""
    totals = [sum(finding.samples[number].seen for finding in found) for number in range(len(hands))]
    return [
        VariantForm(
            letter=finding.letter or "",
            form=form,
            counts=[sample.seen for sample in finding.samples],
            shares=[round(s.seen / max(total, 1), _DECIMALS) for s, total in zip(finding.samples, totals, strict=True)],
            specimens=_specimens(finding, hands),
        )
        for form, finding in enumerate(found, 1)
    ]


def _counted_sign(finding: Finding, hands: list[DescribedHand]) -> CountedSign:
    assert isinstance(finding.about, Sign)
    return CountedSign(
        kind=finding.about.kind,
        sign=finding.about.shown,
        name=finding.about.name,
        counts=[sample.seen for sample in finding.samples],
        per_100_words=_usual(finding),
        specimens=_specimens(finding, hands),
    )


def _specimens_of_difference(
    difference: Tried, tried: list[Tried], hands: list[DescribedHand]
) -> list[list[SpecimenPlace]]:
    """The hand that seldom writes a form is shown by the form that it writes instead."""
    finding, specimens = difference.finding, _specimens(difference.finding, hands)
    if isinstance(finding.about, int):
        seldom = int(difference.gap < 0)
        others = [each.finding for each in tried if each.finding.letter == finding.letter and each is not difference]
        forms = [other for other in others if isinstance(other.about, int)]
        instead = max(forms, key=lambda form: form.samples[seldom].seen, default=finding)
        specimens[seldom] = _specimens(instead, hands)[seldom]
    return specimens


def _differences(tried: list[Tried], hands: list[DescribedHand]) -> list[Difference]:
    """One habit shows in several traits of a letter, so only the clearest is kept, and "shape" only if it is alone."""
    clearest: dict[object, Tried] = {}
    for each in sorted(real_differences(tried), key=lambda each: each.trait.name == findings.SHAPE):
        clearest.setdefault(each.finding.letter or each.trait, each)
    return [
        Difference(
            letter=each.finding.letter,
            trait=each.trait.name,
            unit=each.trait.unit,
            values=_usual(each.finding),
            sentence=sentences.difference(each, [hand.name for hand in hands]),
            counts=[sample.seen for sample in each.finding.samples],
            pages=[len(sample.values) for sample in each.finding.samples],
            pages_that_agree=each.pages_that_agree,
            clearness=round(each.clearness, 2),
            specimens=_specimens_of_difference(each, tried, hands),
        )
        for each in sorted(clearest.values(), key=lambda each: -each.clearness)
    ]


def _notes(hands: list[DescribedHand], letters: list[str]) -> list[str]:
    notes, fewest = [], min(hands, key=lambda hand: len(hand.groups))
    if len(hands) > 2:
        notes.append("Differences are sought between two hands at a time. Name two with --of.")
    elif len(hands) == 2 and len(fewest.groups) < FEWEST_PAGES:
        notes.append(
            f"{fewest.name} has only one page, which cannot show how much the hand varies, so no difference can be "
            "claimed. Add more of its pages."
        )
    elif len(hands) == 2 and len(fewest.groups) < _FEW_PAGES:
        notes.append(
            f"{fewest.name} has only {len(fewest.groups)} pages, so only very plain differences can be found. "
            "More pages would show finer ones."
        )
    is_joined = any(kept.page.script.joined for hand in hands for kept in hand.pages)
    if any(map(is_a_shape, letters)) and not is_joined:
        notes.append(
            "Without a transcription the writing is sorted by machine into numbered shapes, and a shape need not be "
            "one letter. With a transcription, letters are named, and their variant forms and abbreviations counted."
        )
    if is_joined:
        notes.append(
            "This script joins its letters, so each joined piece is measured as one letter, and the pieces are sorted "
            "by machine into numbered shapes. "
            "Ascenders and descenders are measured from the line on which the letters join."
        )
    if not all(has_photographs(hand.pages) for hand in hands):
        notes.append("Some specimens are drawn from the ink alone, since the profile has no photographs of them.")
    return notes


def check_hands(names: list[str], enrolled: list[str]) -> list[str]:
    """The hands to describe: those that are named or, if none is, all."""
    for name in names:
        check_claim(name, enrolled)
    if len(set(names)) < len(names):
        raise UsageError("--of names the same scribe twice.")
    if len(names or enrolled) > MOST_HANDS:
        raise UsageError(f"At most {MOST_HANDS} hands are described at once. Name them with --of.")
    return names or enrolled


def description(profile: Profile, names: list[str], chosen: Sequence[str] | None, command: list[str]) -> Description:
    """With `chosen` letters, only those are shown. All are still tried, since the choice may have followed a look."""
    hands = hands_of(profile, names)
    if not all(hand.pages for hand in hands):
        raise UsageError(
            f"{profile.path} is from an earlier release, and keeps no writing to describe. "
            "Give describe the list or folder of its references."
        )
    letters = findings.letters_of(hands)
    if missing := set(chosen or ()) - set(letters):
        known = " ".join(letter for letter in letters if not is_a_shape(letter)) or "none, for lack of a transcription"
        raise UsageError(f"These hands show too little of {', '.join(sorted(missing))}. Their letters are: {known}.")
    whole, signs = list(findings.of_whole_hands(hands)), list(findings.of_signs(hands))
    sizes = {letter: list(findings.of_sizes(hands, letter)) for letter in letters}
    forms = {letter: list(findings.of_forms(hands, letter)) for letter in letters}
    everything = [*whole, *signs]
    for letter in letters:
        everything += [*sizes[letter], *forms[letter], *findings.of_shape(hands, letter)]
    tried = [Tried(finding) for finding in everything if len(hands) == 2 and can_be_tried(finding)]

    shown = letters if chosen is None else list(chosen)
    return Description(
        hands=names,
        differences=[each for each in _differences(tried, hands) if each.letter is None or each.letter in shown],
        traits_tried=len(tried),
        portraits=[
            _portrait(hand, number, whole, {letter: sizes[letter] for letter in shown})
            for number, hand in enumerate(hands)
        ],
        forms=[form for letter in shown for form in _variant_forms(forms[letter], hands)],
        signs=[_counted_sign(finding, hands) for finding in signs],
        notes=_notes(hands, letters),
        warnings=[],
        profile=profile.path,
        profile_sha256=profile.sha256,
        version=__version__,
        command=command,
    )
