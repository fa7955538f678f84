"""The report on many pages, for `verify` and for `identify`."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET

from ...arrays import spread_out
from ...description.findings import fullest_lines
from ...description.hands import hands_of
from ...profiles.profile import Profile
from ...results import Failure, Identification, Verification, present
from .. import accounts, plots, wording
from ..document import Document
from ..originals import Originals, origin_in
from ..plates import Cell, Row
from ..publishing import for_print
from ..sample_lines import sample_lines
from ..views import identification
from .closing import MEANING_OF_THE_RATIO, close_attribution

_MOST_PAGES_PICTURED = 6
_LINES_SHOWN = 3

PageResult = Verification | Identification | Failure


class _Summary(NamedTuple):
    """One page in the table. `hand` is the scribe that it is given to, if any. A failed page has no figures."""

    title: str
    outcome: str
    hand: str | None = None
    log10_lr: float | None = None
    soft_vote: float | None = None
    characters: int | None = None

    def cells(self) -> list[str]:
        if self.log10_lr is None:
            return [self.title, self.outcome, "", "", ""]
        return [self.title, self.outcome, wording.signed(self.log10_lr), f"{self.soft_vote:.3f}", str(self.characters)]


def _summary(result: PageResult) -> _Summary:
    if isinstance(result, Failure):
        return _Summary(wording.title(result), f"error: {result.error.code}")
    if isinstance(result, Verification):
        return _Summary(
            title=wording.title(result),
            outcome=present(result.verdict),
            hand=result.claim if result.verdict == "supported" else None,
            log10_lr=present(result.log10_lr),
            soft_vote=result.soft,
            characters=result.n_characters,
        )
    nearest = result.ranking[0]
    return _Summary(
        title=identification.title_in_batch(result),
        outcome=result.best or result.status,
        hand=result.best,
        log10_lr=nearest.log10_lr,
        soft_vote=nearest.soft,
        characters=result.n_characters,
    )


def _add_strip(document: Document, summaries: list[_Summary]) -> None:
    hands = list(dict.fromkeys(summary.hand for summary in summaries if summary.hand))
    key = "; ".join(f"{number} is {name}" for number, name in enumerate(hands, 1))
    document.chart(
        "manuscript",
        plots.manuscript_strip(
            [hands.index(summary.hand) if summary.hand else None for summary in summaries],
            [round(summary.log10_lr or 0, 2) for summary in summaries],
        ),
        f"The pages coloured by hand{': ' if key else ''}{key}. White is given to no hand. "
        "Below is the weight of the evidence on each page: a bar that passes a dotted line is a verdict.",
    )


def _add_writing(
    document: Document,
    results: Sequence[PageResult],
    summaries: list[_Summary],
    profile: Profile | None,
    originals: Originals,
) -> None:
    """Lines of some of the pages, each beside lines of the hand that is claimed or that is nearest."""
    pages = [
        (number, result)
        for number, result in enumerate(results)
        if not isinstance(result, Failure) and result.together is UNSET
    ]
    hands: dict[str, Cell] = {}
    rows = []
    for number, result in spread_out(pages, _MOST_PAGES_PICTURED):
        name = result.claim if isinstance(result, Verification) else result.ranking[0].scribe
        if name not in hands:
            known = hands_of(profile, [name]) if profile else []
            hands[name] = Cell([line.specimen() for hand in known for line in fullest_lines(hand, _LINES_SHOWN)], name)
        provenance = present(result.provenance)
        origin = origin_in(provenance, result.path, result.page)
        questioned = sample_lines(originals, origin, provenance.writing, result.label)
        heading = f"No. {number + 1}, {summaries[number].title}: {summaries[number].outcome}."
        rows.append(Row(heading, [questioned, hands[name]], "lines"))
    which = "Each page" if len(pages) <= _MOST_PAGES_PICTURED else "Some of the pages, each"
    caption = f"{which} beside lines of the references, at one letter height. A report on one page alone shows more."
    document.plates("lines", ["Questioned", "References"], rows, caption)


def _remarks(results: Sequence[PageResult]) -> list[str]:
    """The errors, why pages are undecided, the warnings, and what was found of pieces together."""
    errors, warnings, pooled = [], [], []
    undecided: dict[str, list[str]] = {}
    for number, result in enumerate(results, 1):
        if isinstance(result, Failure):
            errors.append(f"No. {number}: {result.error.message}")
            continue
        if result.reason:
            undecided.setdefault(result.reason, []).append(str(number))
        warnings += [f"No. {number}: {warning}" for warning in result.warnings]
        if result.together is not UNSET:
            found = (
                accounts.of_verification(result)
                if isinstance(result, Verification)
                else accounts.of_identification(result)
            )
            pooled.append(f"The pieces together. {found.answer} {found.limit or ''}")
    reasons = [f"No. {', '.join(numbers)}, inconclusive: {reason}" for reason, numbers in undecided.items()]
    return errors + reasons + warnings + pooled


def batch_document(results: Sequence[PageResult], originals: Originals) -> Document:
    profile = originals.profile(
        next(present(result.provenance) for result in results if not isinstance(result, Failure))
    )

    with_folders, results = results, for_print(results)
    answers = [result for result in results if not isinstance(result, Failure)]
    part = wording.part_of_page(present(answers[0].provenance).writing)
    first, claim, notes = answers[0], None, []
    document = Document("Which scribes wrote these pages?")
    if isinstance(first, Verification):
        claim = first.claim
        document.title = f"Which of these pages did {accounts.claimed_hand(first)} write?"
        notes.append(f"Weighed against {wording.listing(first.weighed_against)}.")

    summaries = [_summary(result) for result in results]
    of_pages = [_summary(result) for result in results if isinstance(result, Failure) or result.together is UNSET]
    document.lead(wording.tally([summary.outcome for summary in of_pages], "page"))
    document.text(*([f"What was judged: each page{part}."] if part else []))
    _add_strip(document, of_pages)
    rows = [[str(number), *summary.cells()] for number, summary in enumerate(summaries, 1)]
    document.table([["No.", "Page", "Result", "Weight of evidence", "Share of the votes", "Characters"], *rows])
    document.note(wording.KEY_TO_RATIOS)
    document.text(*_remarks(results))
    _add_writing(document, with_folders, summaries, profile, originals)

    notes += profile.notes(claim) if profile else first.notes
    if references := sum(answer.reference for answer in answers):
        notes.append(f"Pages that are themselves references ({references}) were each left out of them for the test.")
    comparisons = sum(len(answer.ranking) if isinstance(answer, Identification) else 1 for answer in answers)
    document.heading("How far to trust this")
    document.text(*originals.warnings, *notes, wording.chance_hits(comparisons), MEANING_OF_THE_RATIO)
    document.note("Below, the image and the command are those of the first page. The saved results hold each page's.")
    close_attribution(document, present(first.provenance), profile)
    return document
