"""The result of `verify` and `vote`."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from msgspec import UNSET

from ...errors import UsageError
from ...results import Failure, SentenceScore, Verification, present
from .. import terminal, wording
from .attribution import CLOSING_COLUMNS, PAGE_COLUMNS, AttributionView
from .base import Row, unreportable

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

# The sentences' votes are set in three columns of up to twelve, or else in four longer ones.
_MOST_IN_THREE_COLUMNS = 36
_MOST_SENTENCES = 72
_BAR_LENGTH = 10


def is_against_rest(result: Verification) -> bool:
    return result.provenance is not UNSET and "--against-rest" in result.provenance.command


def claimed_hand(result: Verification) -> str:
    """Whom the claim names, as it fits into a sentence."""
    return f"the hand of {result.claim}" if is_against_rest(result) else result.claim


def conclusion(result: Verification) -> str:
    if result.verdict is UNSET:
        vote = result.votes().by(result.vote)
        return f"The {result.vote} vote for {result.claim} is {vote:.3f}. A verdict needs --hands."
    if result.verdict == "inconclusive":
        return f"Inconclusive. {result.reason}"
    who, log10_lr, capped = claimed_hand(result), present(result.log10_lr), present(result.evidence).capped
    if result.verdict == "supported":
        return f"Supported: {wording.likelier_if(who, log10_lr, capped)}"
    ratio = wording.times(log10_lr, capped)
    return f"Rejected: this writing is {ratio} times likelier if another hand wrote it than if {who} did."


def strength(result: Verification) -> str:
    """The ratio of a result that has one, in words and in figures."""
    low, high = present(result.interval)
    reach = ""
    if present(result.evidence).capped:
        reach = ", which is as far as the amount of validation bears"
    elif round(low, 2) < round(high, 2):
        reach = f" (90% interval {low:+.2f} to {high:+.2f})"
    return f"{present(result.band).capitalize()}: log10 ratio {wording.signed(result.log10_lr)}{reach}."


def even_vote(result: Verification) -> float:
    """The vote that favours no hand."""
    return 1 / (len(result.weighed_against) + 1)


def _bar(sentence: SentenceScore, vote: float) -> str:
    mark = "+" if sentence.verdict == "supported" else "-" if sentence.verdict == "rejected" else " "
    bar = ("#" * round(_BAR_LENGTH * vote)).ljust(_BAR_LENGTH, ".")
    return f"{sentence.words[0].line:>3} {bar} {vote:.2f} {mark}"


def _line_by_line(result: Verification) -> list[str]:
    bars = [_bar(sentence, sentence.by(result.vote)) for sentence in result.sentences[:_MOST_SENTENCES]]
    depth = math.ceil(len(bars) / (3 if len(bars) <= _MOST_IN_THREE_COLUMNS else 4))
    columns = [bars[top : top + depth] for top in range(0, len(bars), depth)]
    key = "" if result.verdict is UNSET else " (+ supported, - rejected on its own)"
    lines = [f"The {result.vote} vote line by line{key}:"]
    lines += [" ".join(row).rstrip() for row in zip_longest(*columns, fillvalue="")]
    if len(result.sentences) > len(bars):
        lines.append(f"... and {len(result.sentences) - len(bars)} more, in --format json.")
    return lines


class VerificationView(AttributionView[Verification]):
    result_type = Verification
    columns = (
        *PAGE_COLUMNS,
        *("claim", "verdict", "log10_lr", "score", "runner_up", "margin", "soft", "majority", "weighted"),
        *CLOSING_COLUMNS,
    )

    def text(self, result: Verification) -> list[str]:
        verdict = [conclusion(result)]
        if result.verdict is not UNSET:
            verdict += [strength(result), *wording.setting(result.setting)]
        votes = (
            f"Votes for {result.claim}: soft {result.soft:.3f}, majority {result.majority:.3f}, "
            f"weighted {result.weighted:.3f}"
        )
        if len(result.weighed_against) > 1:
            votes += f" (even is {even_vote(result):.3f})"
        words = len(result.words())
        amount = (
            f"Weighed against {wording.listing(result.weighed_against)}, "
            f"on {result.n_characters:,} characters in {words:,} words."
        )
        return [
            wording.title(result),
            *terminal.wrapped(verdict),
            "",
            votes,
            *terminal.wrapped([amount]),
            "",
            *_line_by_line(result),
            "",
            *terminal.wrapped(wording.notes(result)),
        ]

    def line(self, result: Verification) -> str:
        rest = f"soft {result.soft:.3f}  majority {result.majority:.3f}  {wording.title(result)}"
        if result.verdict is UNSET:
            return terminal.batch_line("", "", rest)
        return terminal.batch_line(result.verdict, wording.signed(result.log10_lr), rest)

    def shared_notes(self, result: Verification) -> list[str]:
        return [f"Weighed against {wording.listing(result.weighed_against)}.", *super().shared_notes(result)]

    def comparisons(self, result: Verification) -> int:
        return 0 if result.verdict is UNSET else 1

    def rows(self, result: Verification) -> Iterable[Row]:
        return [self.common_cells(result)]

    def document(self, results: Sequence[Verification | Failure], originals: "Originals") -> "Document":
        from ..documents.attribution import verification_document
        from ..documents.batch import batch_document

        verifications = [result for result in results if isinstance(result, Verification)]
        if len({result.claim for result in verifications}) > 1:
            raise unreportable()
        if any(result.verdict is UNSET for result in verifications):
            raise UsageError("A report needs a verdict. Run scribe vote with --hands.")
        if len(results) > 1:
            return batch_document(results, originals)
        return verification_document(verifications[0], originals)
