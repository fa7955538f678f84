"""The result of `evaluate`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...results import Evaluation, Failure, LetterScore, Rate, Verdicts
from .. import terminal, wording
from .base import CollectionView, Row, cells_of

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals


_PROTOCOLS = {
    "blocks": "Runs of neighbouring pages were set aside in turn, and judged by what was learnt from the rest.",
    "pages": "Pages were set aside at random, and judged by what was learnt from the rest.",
    "samples": "Lines were set aside at random, and judged by what was learnt from the rest.",
}
KEY_TO_LEVELS = (
    "Each row judges single characters, words, lines or pages. Balanced accuracy is the share given to the right "
    "scribe, with every scribe counting alike; other pages would most likely give a figure within its range. "
    "Top-1 and top-5 are how often the right scribe came first, or among the first five. "
    "Macro-F1 is lowered by a scribe who is named too often. "
    "Equal error is the share of mistakes when true and false claims are misjudged equally often."
)


def conclusion(result: Evaluation) -> str:
    pages = result.levels["page"]
    return f"The right scribe, out of {len(result.hands)}, was named for {pages.correct} of {pages.n} test pages."


def method(result: Evaluation) -> str:
    how = _PROTOCOLS.get(result.protocol, "The test pages were judged by what was learnt from the references.")
    return f"{how} Recipe {result.recipe}, protocol {result.protocol}, {wording.count(result.folds, 'round')}."


def levels_table(result: Evaluation) -> list[list[str]]:
    rows = [["Level", "Count", "Balanced accuracy", "Likely range", "Top-1", "Top-5", "Macro-F1", "Equal error"]]
    for name, level in result.levels.items():
        spread = "" if level.spread is None else f" ± {level.spread:.3f}"
        low, high = (f"{end:.2f}" for end in level.interval)
        figures = (f"{figure:.3f}" for figure in (level.top1, level.top5, level.macro_f1, level.eer))
        rows.append(
            [
                "line" if name == "sentence" else name,
                f"{level.n:,}",
                f"{level.balanced_accuracy:.3f}{spread}",
                "" if low == high else f"{low} to {high}",
                *figures,
            ]
        )
    return rows


def _in_words(rate: Rate) -> str:
    if rate.rate is None or rate.interval is None:
        return "none tried"
    low, high = (f"{end:.0%}" for end in rate.interval)
    likely = "" if low == high else f"; likely range {low} to {high}"
    return f"{rate.count} of {rate.of} ({rate.rate:.1%}{likely})"


def verdicts_table(verdicts: Verdicts) -> list[list[str]]:
    return [
        ["True claims supported", _in_words(verdicts.true_support)],
        ["False claims supported", _in_words(verdicts.false_support)],
        ["True claims rejected", _in_words(verdicts.false_rejection)],
        ["False claims rejected", _in_words(verdicts.true_rejection)],
        ["Cost of the ratios' errors (Cllr: 0 is perfect, 1 useless)", f"{verdicts.cllr:.3f}"],
    ]


def letters_table(letters: list[LetterScore]) -> list[list[str]]:
    rows = [
        [score.letter, str(score.count), f"{score.training:.3f}", f"{score.held_out:.3f}", f"{score.gap:.3f}"]
        for score in letters
    ]
    return [["Letter", "Count", "When learnt", "When set aside", "Gap"], *rows]


class EvaluationView(CollectionView[Evaluation]):
    result_type = Evaluation
    columns = ("level", "n", "correct", "balanced_accuracy", "top1", "top5", "macro_f1", "eer", "spread")

    def text(self, result: Evaluation) -> list[str]:
        lines = [*terminal.wrapped([conclusion(result), method(result)]), ""]
        lines += [*terminal.table(levels_table(result)), "", *terminal.wrapped([KEY_TO_LEVELS]), ""]
        if result.verdicts:
            lines += [*terminal.table(verdicts_table(result.verdicts)), ""]
        if result.letters:
            lines += [*terminal.table(letters_table(result.letters)), ""]
        elif result.letters is not None:
            lines += ["No letters: the references have no transcription.", ""]
        return lines + terminal.wrapped(result.notes)

    def rows(self, result: Evaluation) -> Iterable[Row]:
        return [{"level": name, **cells_of(level)} for name, level in result.levels.items()]

    def document(self, results: Sequence[Evaluation | Failure], originals: "Originals") -> "Document":
        from ..documents.evaluation import evaluation_document

        return evaluation_document(next(result for result in results if isinstance(result, Evaluation)))
