"""The plain sentences that several results share, the same in the terminal and in print."""

import math
from collections import Counter

from msgspec import UNSET, UnsetType

from ..choices import Setting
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
_SETTINGS = {
    "same": "Weighed as writing within one manuscript.",
    "other": "Weighed as writing in different manuscripts.",
    "unknown": "Nothing says whether this is all one manuscript, so the more cautious ratio is given.",
}


def page_name(path: str, page: int = 1, label: str | None = None) -> str:
    """A page's path, with its number where a file has several, and its label."""
    number = f" p. {page}" if page > 1 else ""
    return f"{path}{number} ({label})" if label else f"{path}{number}"


def title(result: Verification | Identification | Search | Failure) -> str:
    """The name of the page that a result is about."""
    return page_name(result.path, result.page, result.label)


def count(number: int, noun: str) -> str:
    """Such as "1 page" or "1,200 pages"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listing(names: list[str]) -> str:
    """Such as "A, B and C". A long list is cut short."""
    shown = ["the background of other hands" if name == OTHER else name for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        shown.append(f"{len(names) - _MOST_LISTED} more")
    *others, last = shown
    return f"{', '.join(others)} and {last}" if others else last


def tally(outcomes: list[str], noun: str) -> str:
    """How often each outcome came, such as "3 pages: supported, 2; rejected, 1."."""
    counts = "; ".join(f"{outcome}, {number}" for outcome, number in Counter(outcomes).most_common(_MOST_TALLIED))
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


def likelier_if(who: str, log10_lr: float, capped: bool) -> str:
    return f"this writing is {times(log10_lr, capped)} times likelier if {who} wrote it than if another hand did."


def setting(stated: Setting | UnsetType) -> list[str]:
    """The sentence that says which setting a ratio is for, if the result has one."""
    return [] if stated is UNSET else [_SETTINGS[stated]]


def _how_it_was_read(result: Verification | Identification) -> list[str]:
    """How the page was turned, how much of it was read, and what was left aside."""
    sentences = [f"The page was turned {_TURNS[result.turned]}."] if result.turned else []
    if result.coverage is not UNSET:
        sentences.append(f"{result.coverage.read:.0%} of the writing asked about was read.")
        zones = Counter(addition.zone for addition in result.coverage.additions)
        aside = {
            "between the lines (--zone interlinear)": zones["interlinear"],
            "in the margin (--zone margin)": zones["margin"],
            "of a column that the image cuts off": result.coverage.cut_off,
        }
        if places := [f"{count(lines, 'line')} {where}" for where, lines in aside.items() if lines]:
            sentences.append(f"Not included: {listing(places)}.")
    return [" ".join(sentences)] if sentences else []


def notes(result: Verification | Identification) -> list[str]:
    """The paragraphs that close the result of one page."""
    held_out = ["This page is one of the references, so it was scored without its own fold of them."]
    return [*_how_it_was_read(result), *(held_out if result.reference else []), *result.notes]


def chance_hits(comparisons: int) -> str:
    """The warning that among many comparisons some will be wrongly supported."""
    expected = _CHANCE_OF_A_HIT * comparisons
    decimals = 2 if expected < 1 else 1
    return (
        f"Among {count(comparisons, 'comparison')}, expect about {expected:.{decimals}f} chance hits "
        "if all were by close colleagues of the hand in question, and fewer from strangers."
    )
