"""The plain sentences that several results share, the same in the terminal and in print."""

import math
from collections import Counter

from msgspec import UNSET, UnsetType

from ..choices import ReadingOptions, Setting
from ..decision.conventions import CHOSEN
from ..page import OTHER
from ..results import Failure, Identification, Search, Verification, present

_HUNDREDTH = 0.01
_MOST_LISTED = 6
_MOST_TALLIED = 8
_CHANCE_OF_A_HIT = 0.016
"""The share of false claims that reach a ratio of 10, at the worst distance between two hands.

For normal scores of equal spread it is Phi(-sqrt(2 ln 10)): Royall (2000), "On the probability of observing misleading
statistical evidence", JASA 95, 760-768.
"""

_TURNS = {90: "a quarter to the right", 180: "the other way up", 270: "a quarter to the left"}
_ZONES = {"interlinear": "between the lines", "margin": "in the margin"}
_SETTINGS = {
    "same": "All the writing was taken to be in one manuscript.",
    "other": "The writing was taken to be in different manuscripts.",
    "unknown": "It was not stated whether all the writing is in one manuscript, so the more cautious figure is given.",
}
KEY_TO_STRENGTH = (
    "From 10 times the evidence is called moderate, from 100 moderately strong, and from 1,000 strong. "
    "These are not the odds that the answer is right, which depend on all else that is known of the manuscript too."
)
KEY_TO_MATCHES = (
    "A weight of evidence of +1 or more is called the same hand, and −1 or less a different one. "
    "Likeness only puts the pages in order: in Latin script, unrelated scribes seldom pass 0."
)
KEY_TO_RATIOS = (
    "A weight of +1 means that such writing is 10 times likelier "
    "if the answer is yes, +2 means 100 times, and −1 and −2 mean as much for no. "
    "Between −1 and +1 there is no verdict. (The weight is the log10 of the likelihood ratio.)"
)


def page_name(path: str, page: int = 1, label: str | None = None) -> str:
    """A page's path, with its number where a file has several, and its label."""
    number = f" p. {page}" if page > 1 else ""
    return f"{path}{number} ({label})" if label else f"{path}{number}"


def title(result: Verification | Identification | Search | Failure) -> str:
    """The name of the page that a result is about."""
    return page_name(result.path, result.page, result.label)


def part_of_page(writing: ReadingOptions) -> str:
    """Which writing was chosen, such as ", between the lines". It is empty for the whole of the main text."""
    parts = [
        _ZONES.get(writing.zone),
        writing.passage and f"the passage {writing.passage}",
        writing.region and f"the region {writing.region}",
        writing.select and f"lines {writing.select} only",
        writing.letters and f"the letters {writing.letters} only",
    ]
    return "".join(f", {part}" for part in parts if part)


def subject(result: Verification | Identification) -> str:
    """The page, and the part of it that a verdict is about. A verdict on a gloss must not pass for one on its page."""
    return title(result) + ("" if result.provenance is UNSET else part_of_page(result.provenance.writing))


def count(number: int, noun: str) -> str:
    """Such as "1 page" or "1,200 pages"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(names: list[str]) -> str:
    """Such as "A, B and C". A long list is cut short."""
    shown = ["a general sample of other hands" if name == OTHER else name for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        shown.append(f"{len(names) - _MOST_LISTED} more")
    *others, last = shown
    return f"{', '.join(others)} and {last}" if others else last


def tally(outcomes: list[str], noun: str) -> str:
    """How often each outcome came, such as "3 pages: supported (2), rejected (1)."."""
    counts = ", ".join(f"{outcome} ({number})" for outcome, number in Counter(outcomes).most_common(_MOST_TALLIED))
    return f"{count(len(outcomes), noun)}: {counts}."


def signed(log10_lr: float | UnsetType) -> str:
    """A log10 ratio to two decimals, such as "+1.25". One just short of a verdict is not rounded up to it."""
    value = present(log10_lr)
    if abs(value) < CHOSEN.decisive:
        value = math.copysign(min(abs(value), CHOSEN.decisive - _HUNDREDTH), value)
    return f"{value:+.2f}"


def times(log10_lr: float, capped: bool) -> str:
    """How many times likelier one side is. A ratio at its bound is "at least" so much, and so is rounded down."""
    ratio = 10 ** abs(log10_lr)
    if capped and ratio >= 10:
        return f"at least {int(ratio):,}"
    return f"{ratio:.1f}" if round(ratio, 1) < 10 else f"{ratio:,.0f}"


def ratio(log10_lr: float, capped: bool, if_so: str, if_not: str) -> str:
    """The likelihood ratio between two propositions, such as "A wrote it" and "another scribe wrote it"."""
    if abs(log10_lr) < CHOSEN.bands[0][0]:
        return "The evidence does not favour either answer."
    likelier, other = (if_so, if_not) if log10_lr > 0 else (if_not, if_so)
    sentence = f"Such writing is {times(log10_lr, capped)} times likelier if {likelier} than if {other}."
    if abs(log10_lr) < CHOSEN.decisive:
        return f"{sentence} A verdict needs {10**CHOSEN.decisive:.0f} or more."
    return f"{sentence} Too few pages of known scribes were tested to justify a higher figure." if capped else sentence


def weight(log10_lr: float | UnsetType) -> str:
    return f"Weight of evidence (log10 of the likelihood ratio): {signed(log10_lr)}"


def ratio_for(who: str, log10_lr: float, capped: bool) -> str:
    return ratio(log10_lr, capped, f"{who} wrote it", "another scribe wrote it")


def ratio_of_a_pair(log10_lr: float, capped: bool) -> str:
    return ratio(log10_lr, capped, "it is by one scribe", "it is by two")


def setting(stated: Setting | UnsetType) -> list[str]:
    """The sentence that says which setting a ratio is for, if the result has one."""
    return [] if stated is UNSET else [_SETTINGS[stated]]


def how_it_was_read(result: Verification | Identification) -> list[str]:
    """How the page was turned, how much of it was read, what was left aside, and whether it is a reference."""
    sentences = [f"The page was turned {_TURNS[result.turned]}."] if result.turned else []
    if result.coverage is not UNSET:
        sentences.append(f"{result.coverage.percent}% of the writing asked about was read.")
        if cut_off := result.coverage.cut_off:
            sentences.append(f"Not included: {count(cut_off, 'line')} of a column that the image cuts off.")
        if result.provenance is not UNSET and not part_of_page(result.provenance.writing):
            sentences.append("Additions between the lines or in the margins are no part of it.")
    if result.reference:
        sentences.append("This page is one of the references, so it and its neighbours were left out of them.")
    return [" ".join(sentences)] if sentences else []


def notes(result: Verification | Identification) -> list[str]:
    """The paragraphs that close the result of one page."""
    return [*how_it_was_read(result), *result.notes]


def chance_hits(comparisons: int) -> str:
    """The warning that among many comparisons some will be wrongly supported."""
    expected = _CHANCE_OF_A_HIT * comparisons
    how_many = f"as many as {round(expected):,} of these {comparisons:,}"
    if expected < 1:
        how_many = f"about one comparison in {round(1 / _CHANCE_OF_A_HIT, -1):.0f}"
    return (
        f"Where scribes were trained together, {how_many} could show a match that is not real. "
        "Look at the writing itself before you cite a match that stands alone."
    )
