"""A verdict as a historian reads it: the answer, the reasons that decided it, and the one limit that matters.

The figures come after these, and are worded in `wording`.
"""

from typing import Literal, NamedTuple

from msgspec import UNSET

from ..choices import Setting
from ..decision.conventions import CHOSEN
from ..formats.letter_names import spoken_name
from ..page import OTHER
from ..results import Comparison, Evidence, Identification, Likeness, SentenceScore, Verification, present
from . import wording

Closeness = Literal["own", "between", "stranger"]

_USUAL_SPREADS = 1.5
"""Writing that falls less far short of a hand's own pages is within their range, as nine in ten of them are."""
_MOST_LINES = 0.7
"""The share of the lines that must go one way, for them to be said to."""
_FEW_REFERENCES = 3
_MOST_RIVALS_NAMED = 3

_OF_A_HAND: dict[Closeness, str] = {
    "own": "match those of {0} as closely as one scribe's pages usually match each other",
    "between": "are less like those of {0} than one scribe's pages usually are, though not wholly unlike",
    "stranger": "are no more like those of {0} than those of a scribe chosen at random would be",
}
_OF_A_PAIR: dict[Closeness, str] = {
    "own": "as alike as on two pages by one scribe",
    "between": "less alike than on two pages by one scribe, though more than by scribes chosen at random",
    "stranger": "no more alike than on pages by two scribes chosen at random",
}
_STROKES = "The strokes (their curves, angles and joins)"
_LETTER_FORMS = "The letter forms"


class Account(NamedTuple):
    """`limit` says what to do about it, too. A result with no verdict has only an `answer`."""

    answer: str
    reasons: list[str] = []
    limit: str | None = None


class _Reason(NamedTuple):
    """`side` is 1 if it speaks for the hand, -1 if against, and 0 if it does not tell."""

    side: int
    text: str


def closeness(likeness: Likeness) -> Closeness:
    if likeness.position < CHOSEN.stranger_reach:
        return "stranger"
    is_usual = likeness.position > max(1 - _USUAL_SPREADS * likeness.spread, CHOSEN.colleague_position)
    return "own" if is_usual else "between"


def _strength(log10_lr: float) -> str:
    words = next(words for limit, words in CHOSEN.bands if abs(log10_lr) < limit)
    return f"The evidence is {'of moderate strength' if words == 'moderate' else words}."


def _letters(letters: list[str]) -> str:
    return wording.listing([spoken_name(letter) for letter in letters])


def _of_likeness(evidence: Evidence, who: str) -> list[_Reason]:
    reasons = []
    for stream, subject in (("misfit", _LETTER_FORMS), ("style", _STROKES)):
        if stream in evidence.likeness:
            found = closeness(evidence.likeness[stream])
            text = f"{subject} {_OF_A_HAND[found].format(who)}."
            if stream == "misfit" and found != "own" and evidence.letters_unlike:
                text += f" The difference is plainest in {_letters(evidence.letters_unlike)}."
            reasons.append(_Reason(1 if found == "own" else -1, text))
    return reasons


def _of_rivals(evidence: Evidence, who: str, rivals: list[str], is_supported: bool) -> list[_Reason]:
    if evidence.lines_nearest is None:
        return []
    won, lines = evidence.lines_nearest, evidence.lines
    others = "any other scribe that you gave"
    if len(rivals) <= _MOST_RIVALS_NAMED:
        others = " or ".join("the other hands that you gave" if name == OTHER else name for name in rivals)
    if lines == 1:
        text = f"The line is {'more' if won else 'less'} like {who} than like {others}"
    elif lines == 2 and not won:
        text = f"Neither line is more like {who} than like {others}"
    else:
        how_many = ("Both" if lines == 2 else f"All {lines}") if won == lines else f"{won or 'None'} of the {lines}"
        how_many = f"Only {how_many}" if 0 < won <= (1 - _MOST_LINES) * lines else how_many
        text = f"{how_many} lines {'is' if won < 2 else 'are'} more like {who} than like {others}"
    if won >= _MOST_LINES * lines and not is_supported:
        return [_Reason(1, f"{text}, but that only says which of them is nearer. It may be by someone else.")]
    if won >= _MOST_LINES * lines:
        telling = f", above all in {_letters(evidence.letters_for)}" if evidence.letters_for else ""
        return [_Reason(1, f"{text}{telling}.")]
    if lines - won >= _MOST_LINES * lines:
        telling = f" This shows most in {_letters(evidence.letters_against)}." if evidence.letters_against else ""
        return [_Reason(-1, f"{text}.{telling}")]
    return [_Reason(0, f"{text}, so the lines are divided.")]


def _in_order(reasons: list[_Reason], side: int) -> list[str]:
    """Those on the verdict's `side` first. One on the other side is marked as such, and never left out."""
    ordered = sorted(reasons, key=lambda reason: -side * reason.side)
    return [
        f"On the other hand, {reason.text[0].lower()}{reason.text[1:]}"
        if place and side * reason.side < 0 <= side * ordered[place - 1].side
        else reason.text
        for place, reason in enumerate(ordered)
    ]


def _reasons(evidence: Evidence, who: str, rivals: list[str], side: int) -> list[str]:
    return _in_order([*_of_likeness(evidence, who), *_of_rivals(evidence, who, rivals, side > 0)], side)


def _limit_of_support(who: str, evidence: Evidence, setting: Setting) -> str:
    if setting == "other":
        return (
            "How far a scribe's hand changes from book to book is known only roughly. Seek support in the ruling, "
            f"spelling and decoration. The more manuscripts the references of {who} come from, the safer the test."
        )
    if evidence.reference_pages is not None and evidence.reference_pages < _FEW_REFERENCES:
        return (
            f"{who} is known from only {wording.count(evidence.reference_pages, 'page')}, which shows little of how "
            "the hand varies. Add more pages to the references, and ask again."
        )
    return (
        f"A scribe who was trained alongside {who}, and is not among the references, might come as close. "
        "If you know of one, add some of that scribe's pages and ask again."
    )


def _limit_of_rejection(who: str, setting: Setting) -> str:
    if setting == "same":
        return (
            "The page was judged as part of the same manuscript as the references, within which a hand changes "
            "little. If it may be from another book, or many years later, ask again with --other-manuscript."
        )
    return (
        f"A scribe who takes up another style of script can look like another scribe. If {who} is known to have "
        "written in more than one, add such pages to the references and ask again."
    )


def side_of(sentence: SentenceScore) -> int:
    """1 if it leans towards the claim, -1 if away, and 0 if its ratio is too weak to name a side."""
    too_weak, _ = CHOSEN.bands[0]
    log10_lr = present(sentence.log10_lr)
    return 0 if abs(log10_lr) < too_weak else 1 if log10_lr > 0 else -1


def is_against_rest(result: Verification) -> bool:
    return result.provenance is not UNSET and "--against-rest" in result.provenance.command


def claimed_hand(result: Verification) -> str:
    """Whom the claim names, as it fits into a sentence."""
    return f"the hand of {result.claim}" if is_against_rest(result) else result.claim


def of_verification(result: Verification) -> Account:
    if result.verdict is UNSET:
        vote = result.votes().by(result.vote)
        return Account(f"The {result.vote} vote for {result.claim} is {vote:.3f}. A verdict needs --hands.")
    who, evidence, log10_lr = claimed_hand(result), present(result.evidence), present(result.log10_lr)
    setting: Setting = "unknown" if result.setting is UNSET else result.setting
    side = {"supported": 1, "rejected": -1, "inconclusive": 0}[result.verdict]
    reasons = _reasons(evidence, result.claim, result.weighed_against, side)
    if result.odd_parts and not side:  # The page's likeness as a whole would blend two hands.
        lines = [reason.text for reason in _of_rivals(evidence, result.claim, result.weighed_against, False)]
        return Account("Inconclusive. The page does not seem to be all in one hand.", lines, present(result.reason))
    if not side:
        if reasons and result.n_characters < CHOSEN.page_of_writing:
            reasons[0] = f"There are only {result.n_characters} characters, so all this is uncertain. {reasons[0]}"
        return Account(
            f"Inconclusive. The writing does not show whether {who} wrote it.", reasons, present(result.reason)
        )
    if is_against_rest(result):
        limit = (
            "Writing that is squeezed in, or done with a new pen, can look like another scribe's. "
            "Look at the ink and the spacing before you conclude."
            if side < 0
            else "One page cannot show how close a fellow scribe might come. "
            "If you know of one, enrol both and ask again."
        )
    else:
        limit = _limit_of_support(who, evidence, setting) if side > 0 else _limit_of_rejection(who, setting)
    answer = (
        f"Supported: the writing points to {who}." if side > 0 else f"Rejected: the writing points away from {who}."
    )
    return Account(f"{answer} {_strength(log10_lr)}", reasons, limit)


def of_identification(result: Identification) -> Account:
    nearest, *others = result.ranking
    side = {"identified": 1, "none": -1, "inconclusive": 0}[result.status]
    rivals = [hand.scribe for hand in others] or [OTHER]
    reasons = [] if result.evidence is UNSET else _reasons(result.evidence, nearest.scribe, rivals, side)
    if side > 0:
        answer = f"Identified: the writing points to {nearest.scribe}. {_strength(nearest.log10_lr)}"
        limit = None if result.evidence is UNSET else _limit_of_support(nearest.scribe, result.evidence, result.setting)
        return Account(answer, reasons, limit)
    if side < 0:
        answer = f"None of the enrolled hands fits this writing, not even the nearest, {nearest.scribe}."
        return Account(answer, reasons, _limit_of_rejection(nearest.scribe, result.setting))
    answer = f"Inconclusive. The nearest hand is {nearest.scribe}, but the writing does not show whose it is."
    return Account(answer, reasons, result.reason)


LIMIT_OF_PAIRS = (
    "Two scribes who were trained together may be taken for one, above all outside the Latin script, on which this "
    "test was mostly built. If you have pages of the likely scribes, enrol them and use scribe verify."
)
_LIMIT_OF_DIFFERENCE = (
    "One scribe writing in two styles of script can look like two. "
    "If the styles differ, compare pages that are in the same one."
)


def of_comparison(result: Comparison) -> Account:
    likeness = {} if result.likeness is UNSET else result.likeness
    side = {"same": 1, "different": -1, "inconclusive": 0}[result.verdict]
    subjects = {
        "shapes": _LETTER_FORMS,
        "letter_style": "The habits that run through all the letters",
        "style": _STROKES,
    }
    found = {subject: closeness(likeness[stream]) for stream, subject in subjects.items() if stream in likeness}
    reasons = [
        _Reason(1 if how == "own" else -1, f"{subject} are {_OF_A_PAIR[how]}.") for subject, how in found.items()
    ]
    if not side:
        answer, limit = "Inconclusive. The writing does not show whether these are in one hand.", result.reason
    elif side > 0:
        answer, limit = f"Same: the writing points to one hand. {_strength(result.log10_lr)}", LIMIT_OF_PAIRS
    else:
        answer, limit = (
            f"Different: the writing points to two hands. {_strength(result.log10_lr)}",
            _LIMIT_OF_DIFFERENCE,
        )
    return Account(answer, _in_order(reasons, side), limit)
