"""A hand's traits, and the differences between two hands, in a paleographer's words."""

from ..formats.letter_names import spoken_name
from ..results import Unit
from . import traits
from .differences import Tried
from .findings import SHAPE
from .signs import Sign
from .traits import Sample, Trait

_UPRIGHT = 3
"""Degrees. Writing that leans less is called upright."""
_ABOUT_SQUARE = 0.1

MEANING_OF_A_LETTER_HEIGHT = "A letter height is the height of an ordinary letter, without ascender or descender."
MEANINGS = {
    traits.PEN_ANGLE: "the angle of the finest strokes, anticlockwise from the line",
    traits.WEIGHT: "the usual width of a stroke",
    traits.CONTRAST: "the broadest stroke against the finest",
    traits.SLANT: "the lean of upright strokes, + to the right",
    traits.MODULE: "the width of a letter against its height",
    traits.ASCENDERS: "how far they rise",
    traits.DESCENDERS: "how far they fall",
    traits.LETTER_SPACING: "from the middle of a letter to that of the next",
    traits.WORD_SPACING: "the blank between words",
    traits.LINE_SPACING: "from line to line",
}


def figure(value: float, unit: Unit) -> str:
    """A value with as many digits as mean anything. Only degrees and shares carry their sign."""
    if unit == "degrees":
        return f"{round(value)}°"
    return format(value, {"share": ".0%", "per 100 words": ".1f"}.get(unit, ".2f"))


def lean(slant: float) -> str:
    return "upright" if round(slant) == 0 else f"{abs(slant):.0f}° to the {'right' if slant > 0 else 'left'}"


def _pen(usual: dict[Trait, float]) -> str:
    weight = f"Its strokes are about {usual[traits.WEIGHT]:.2f} of a letter height wide."
    if traits.PEN_ANGLE in usual:
        return (
            f"The pen has a broad edge, and makes its finest strokes at about {usual[traits.PEN_ANGLE] % 180:.0f}° to "
            f"the line. The broadest are {usual[traits.CONTRAST]:.1f} times as wide as those. {weight}"
        )
    return f"The pen shows too little contrast of thick and thin for its angle to be measured. {weight}"


def _letters(usual: dict[Trait, float]) -> str:
    module, slant = usual[traits.MODULE], usual.get(traits.SLANT, 0)
    shape = "about as wide as they are high"
    if abs(module - 1) > _ABOUT_SQUARE:
        shape = f"{'wider' if module > 1 else 'narrower'} than they are high ({module:.2f} to 1)"
    stance = "stand upright" if abs(slant) < _UPRIGHT else f"lean {lean(slant)}"
    return f"The letters {stance}, and are {shape}."


def _lengths(usual: dict[Trait, float]) -> str:
    phrases = {
        traits.ASCENDERS: "ascenders rise",
        traits.DESCENDERS: "descenders fall",
        traits.WORD_SPACING: "the blank between words is",
        traits.LINE_SPACING: "the step from line to line is",
    }
    parts = [f"{phrase} {usual[trait]:.1f}" for trait, phrase in phrases.items() if trait in usual]
    return f"Measured in letter heights, {'; '.join(parts)}." if parts else ""


def portrait(samples: dict[Trait, Sample]) -> list[str]:
    usual = {trait: sample.usual for trait, sample in samples.items() if len(sample.values)}
    return [text for text in (_pen(usual) if traits.WEIGHT in usual else "", _letters(usual), _lengths(usual)) if text]


def sign_name(kind: str, shown: str, name: str) -> str:
    return f"the {kind} {shown} ({name})" if shown else f"the {kind} “{name}”"


def difference(tried: Tried, names: list[str]) -> str:
    """Such as "B writes aleph (א) narrower than A does: 0.88 letter heights against 1.02. ..."."""
    finding, trait, (one, other) = tried.finding, tried.trait, names
    words = trait.more if tried.gap > 0 else trait.less
    new, old = (figure(sample.usual, trait.unit) for sample in (tried.other, tried.one))
    seen = f"{tried.other.seen:,} and {tried.one.seen:,}"
    if isinstance(finding.about, Sign):
        claim = f"uses {sign_name(*finding.about)} {words} than {one}: {new} times in 100 words, against {old}"
        counts = f"seen {seen} times"
    elif finding.letter and finding.about:
        form = f"form {finding.about} of {spoken_name(finding.letter)}"
        claim = f"writes {form} {words} than {one}: in {new} of cases, against {old}"
        counts = f"seen {seen} times"
    elif finding.letter and trait.name == SHAPE:
        claim = (
            f"shapes {spoken_name(finding.letter)} {words} than {one}, on average. "
            f"Of {other}'s, {new} lean to that shape, against {old} of {one}'s"
        )
        counts = f"{seen} letters"
    else:
        if trait in (traits.SLANT, traits.LEAN):
            values = f"{lean(tried.other.usual)}, against {lean(tried.one.usual)}"
        elif trait in (traits.TOP_TILT, traits.FOOT_TILT):
            values = f"a difference of {abs(tried.gap):.2f} letter heights"
        elif trait.unit == "times":
            values = f"{new} to 1, against {old} to 1"
        else:
            values = f"{new}{' letter heights' if trait.unit == 'letter heights' else ''}, against {old}"
        if finding.letter:
            words = f"writes {spoken_name(finding.letter)} {words}"
        claim = f"{words} than {one}: {values}"
        counts = f"{seen} {'letters' if finding.letter else 'lines'}"
    pages = len(tried.one.values) + len(tried.other.values)
    agreeing = f"all {pages}" if tried.pages_that_agree == pages else f"{tried.pages_that_agree} of the {pages}"
    return f"{other} {claim}. It holds on {agreeing} pages ({counts})."
