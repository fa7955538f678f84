"""The section of a report that says how the same test fared on the references, whose scribes are known."""

from ...decision.conventions import CHOSEN
from ...profiles.contents import ReferencePage
from ...profiles.profile import Profile
from ...results import Verification, present
from .. import plots, wording
from ..document import Document

_MOST_HANDS = 12
_MOST_PAGES_NAMED = 60
_FEW_PAGES = 12
_UNSEEN_ERRORS = 3
"""No error in n trials still allows a rate of about 3 in n, with 95% confidence."""


def _name(page: ReferencePage) -> str:
    return wording.page_name(page.name, page.page)


def _outcomes(pages: list[ReferencePage]) -> tuple[int, int, int, int, int]:
    """Those that were tested, supported, left undecided, wrongly rejected, and given to another hand."""
    ratios = [page.log10_lr for page in pages if page.log10_lr is not None]
    supported, rejected = (sum(side * ratio >= CHOSEN.decisive for ratio in ratios) for side in (1, -1))
    misattributed = sum((page.rival_log10_lr or 0) >= CHOSEN.decisive for page in pages)
    return len(ratios), supported, len(ratios) - supported - rejected, rejected, misattributed


def track_record(profile: Profile) -> str:
    """How the same test fared on the references, with the pages on which it went wrong."""
    pages = profile.contents.references
    tested, supported, undecided, _, _ = _outcomes(pages)
    if not tested:
        return "There was too little reference writing to try the test on it."
    text = (
        "The test was also tried on each whole reference page, as if its scribe were unknown. "
        f"Of {wording.count(tested, 'page')}, it confirmed the scribe on {supported} "
        f"and left {undecided or 'none'} undecided."
    )
    mistakes = {
        "rejected the known scribe of": [page for page in pages if (page.log10_lr or 0) <= -CHOSEN.decisive],
        "named the wrong scribe for": [page for page in pages if (page.rival_log10_lr or 0) >= CHOSEN.decisive],
    }
    if made := [f"{what} {wording.listing(list(map(_name, wrong)))}" for what, wrong in mistakes.items() if wrong]:
        return f"{text} It {', and '.join(made)}. Either the test or the attribution is at fault there."
    if not supported:
        return f"{text} So these references do not show how often a verdict would be wrong."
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
        return
    names = [_name(page) for page in contents.references if page.hand == hand]
    more = f", and {len(names) - _MOST_PAGES_NAMED} more" if len(names) > _MOST_PAGES_NAMED else ""
    document.text(
        f"The references of {name} are {', '.join(names[:_MOST_PAGES_NAMED])}{more}. "
        "This is how each hand's pages fared when they were tested:"
    )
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
        plots.among_references(own_votes, other_votes, result.soft, "Nearer to this hand than to the others →"),
        f"The soft vote for {name} on each page. It says which of the given hands a page is nearest to. "
        "A page by none of them can still lie among the dots.",
    )
