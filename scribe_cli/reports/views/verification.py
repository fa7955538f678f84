"""The result of `verify` and `vote`."""

import math
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from msgspec import UNSET

from ...errors import UsageError
from ...page import OTHER
from ...results import Failure, SentenceScore, Verification, present
from .. import accounts, terminal, wording
from .attribution import CLOSING_COLUMNS, PAGE_COLUMNS, AttributionView
from .base import Row, unreportable

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals

# The sentences' votes are set in three columns of up to twelve, or else in four longer ones.
_MOST_IN_THREE_COLUMNS = 36
_MOST_SENTENCES = 72
_BAR_LENGTH = 10


def strength(result: Verification) -> str:
    """The ratio of a result that has one, with its range where it has a verdict and is not at its bound."""
    log10_lr, capped, (low, high) = present(result.log10_lr), present(result.evidence).capped, present(result.interval)
    sentence = wording.ratio_for(accounts.claimed_hand(result), log10_lr, capped)
    least, most = (wording.times(end, capped=False) for end in sorted((low, high), key=abs))
    if capped or result.verdict == "inconclusive" or least == most or low * high <= 0:
        return sentence
    return f"{sentence} Another sample of the known hand might have given anything from {least} to {most} times."


def votes(result: Verification) -> str:
    return f"soft {result.soft:.3f}, majority {result.majority:.3f}, weighted {result.weighted:.3f}"


def key_to_votes(result: Verification) -> str:
    others = "other hands" if result.weighed_against == [OTHER] else "the other hands that were given"
    return (
        f"A vote is the share of the writing that is nearer to {result.claim} than to {others}, "
        f"counted in three ways; {even_vote(result):.2f} is even. It can be high though none of them wrote it."
    )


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
        figures = [] if result.verdict is UNSET else [" ".join([strength(result), *wording.setting(result.setting)])]
        amount = (
            f"Weighed against {wording.listing(result.weighed_against)}, "
            f"on {wording.count(result.n_characters, 'character')} in {wording.count(len(result.words()), 'word')}."
        )
        return [
            wording.subject(result),
            *terminal.account(accounts.of_verification(result)),
            *terminal.wrapped(figures),
            *([] if result.verdict is UNSET else [wording.weight(result.log10_lr)]),
            f"Votes for {result.claim}: {votes(result)}",
            *terminal.wrapped([f"{key_to_votes(result)} {amount}"]),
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
