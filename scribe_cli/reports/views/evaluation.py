"""The result of `evaluate`."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...results import Evaluation, Failure, LetterScore, Rate, Verdicts
from .. import terminal, wording
from .base import CollectionView, Row, cells_of

if TYPE_CHECKING:
    from ..document import Document
    from ..originals import Originals


def levels_table(result: Evaluation) -> list[list[str]]:
    rows = [["Level", "Count", "Balanced accuracy", "95% interval", "Top-1", "Top-5", "Macro-F1", "Equal error"]]
    for name, level in result.levels.items():
        spread = "" if level.spread is None else f" ± {level.spread:.3f}"
        low, high = level.interval
        figures = (f"{figure:.3f}" for figure in (level.top1, level.top5, level.macro_f1, level.eer))
        rows.append(
            [name, f"{level.n:,}", f"{level.balanced_accuracy:.3f}{spread}", f"{low:.2f} to {high:.2f}", *figures]
        )
    return rows


def _in_words(rate: Rate) -> str:
    if rate.rate is None or rate.interval is None:
        return "none tried"
    low, high = rate.interval
    return f"{rate.count} of {rate.of} ({rate.rate:.1%}; {low:.0%} to {high:.0%})"


def verdicts_table(verdicts: Verdicts) -> list[list[str]]:
    return [
        ["True claims supported", _in_words(verdicts.true_support)],
        ["False claims supported", _in_words(verdicts.false_support)],
        ["True claims rejected", _in_words(verdicts.false_rejection)],
        ["False claims rejected", _in_words(verdicts.true_rejection)],
        ["Cllr (0 is perfect, 1 useless)", f"{verdicts.cllr:.3f}"],
    ]


def letters_table(letters: list[LetterScore]) -> list[list[str]]:
    rows = [
        [score.letter, str(score.count), f"{score.training:.3f}", f"{score.held_out:.3f}", f"{score.gap:.3f}"]
        for score in letters
    ]
    return [["Letter", "Count", "Training", "Held out", "Gap"], *rows]


class EvaluationView(CollectionView[Evaluation]):
    result_type = Evaluation
    columns = ("level", "n", "correct", "balanced_accuracy", "top1", "top5", "macro_f1", "eer", "spread")

    def text(self, result: Evaluation) -> list[str]:
        folds = wording.count(result.folds, "fold")
        lines = [f"Recipe {result.recipe} on {len(result.hands)} hands, protocol {result.protocol}, {folds}", ""]
        lines += [*terminal.table(levels_table(result)), ""]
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
