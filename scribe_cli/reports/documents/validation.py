"""The section of a report that says how the same test fared on the references, whose scribes are known."""

from ...decision.conventions import CHOSEN
from ...profiles.contents import ReferencePage
from ...profiles.profile import Profile
from ...results import Verification, present
from .. import plots, wording
from ..document import Document

_MOST_HANDS = 12
_FEW_PAGES = 12
_UNSEEN_ERRORS = 3
"""No error in n trials still allows a rate of about 3 in n, with 95% confidence."""


def _outcomes(pages: list[ReferencePage]) -> tuple[int, int, int, int, int]:
    """Those that were tested, supported, left undecided, wrongly rejected, and given to another hand."""
    ratios = [page.log10_lr for page in pages if page.log10_lr is not None]
    supported, rejected = (sum(side * ratio >= CHOSEN.decisive for ratio in ratios) for side in (1, -1))
    misattributed = sum((page.rival_log10_lr or 0) >= CHOSEN.decisive for page in pages)
    return len(ratios), supported, len(ratios) - supported - rejected, rejected, misattributed


def _summary(pages: list[ReferencePage]) -> str:
    tested, supported, undecided, rejected, misattributed = _outcomes(pages)
    text = (
        "The same test was run on each reference page in turn, with that page left out of the references. "
        f"Of {wording.count(tested, 'page')}, it confirmed the known scribe on {supported} "
        f"and left {undecided or 'none'} undecided."
    )
    if rejected or misattributed:
        return (
            f"{text} It wrongly rejected {rejected or 'none'}, and gave {misattributed or 'none'} to the wrong scribe."
        )
    if tested < _FEW_PAGES:
        return f"{text} It made no mistake, but so few pages say little of how often it would."
    return (
        f"{text} It made no mistake. But {tested} pages are a small test, and on others it could still go wrong "
        f"as often as once in {round(tested / _UNSEEN_ERRORS)}."
    )


def add_validation(document: Document, profile: Profile, result: Verification) -> None:
    contents, name = profile.contents, result.claim
    hand = contents.hands.index(name)
    held_out = [page for page in contents.references if page.log10_lr is not None]
    if not held_out:
        document.text("There was too little reference writing to try the test on it.")
        return
    document.text(_summary(held_out))
    rows = [
        [contents.hands[each], *map(str, _outcomes([page for page in held_out if page.hand == each]))]
        for each in sorted(range(len(contents.hands)), key=lambda each: each != hand)[:_MOST_HANDS]
    ]
    document.table([["Scribe", "Pages", "Confirmed", "Undecided", "Wrongly rejected", "Given to another"], *rows])

    own, others = ([page for page in held_out if (page.hand == hand) == is_own] for is_own in (True, False))
    if (misfit := present(result.evidence).misfit) is not None:
        own_misfits, other_misfits = ([page.misfits[hand] for page in pages if page.misfits] for pages in (own, others))
        document.chart(
            "misfit",
            plots.among_references(own_misfits, other_misfits, misfit, "Further from the hand's letter forms →"),
            f"How far the letters of each page are from the forms of {name}. Each mark is a reference page. "
            f"A page by {name} should lie among the dots.",
        )
    own_votes, other_votes = ([page.votes[hand] for page in pages] for pages in (own, others))
    document.chart(
        "votes",
        plots.among_references(own_votes, other_votes, result.soft, "A larger share of the votes →"),
        f"The soft vote for {name} on each page. It says which of the given hands a page is nearest to. "
        "A page by none of them can still lie among the dots.",
    )
