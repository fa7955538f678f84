"""The report of `evaluate`."""

import numpy as np

from ...results import Evaluation
from .. import plots, wording
from ..document import Document
from ..publishing import for_print
from ..views.evaluation import letters_table, levels_table, verdicts_table
from .closing import sign


def _add_appendix(document: Document, result: Evaluation) -> None:
    document.heading("Appendix")
    document.figure(
        "det",
        plots.det(result.det),
        "Detection error trade-off on pages. Nearer the lower left corner is better; the dotted line is equal errors.",
    )
    if result.verdicts:
        document.figure(
            "tippett",
            plots.tippett(result.verdicts.same_hand_log10_lr, result.verdicts.different_hand_log10_lr),
            "Tippett plot. True claims should lie right of +1, and false ones left of −1.",
        )
    document.figure(
        "cmc",
        plots.cmc(result.cmc),
        "Cumulative match curve: the share of pages whose true hand is at this rank or better.",
    )


def evaluation_document(result: Evaluation) -> Document:
    (result,) = for_print([result])
    document, pages = Document("How well are these hands told apart?"), result.levels["page"]
    document.lead(
        f"Recipe {result.recipe} named the right hand for {pages.correct} of {pages.n} held-out "
        f"pages, among {len(result.hands)} hands."
    )
    document.text(
        f"Protocol {result.protocol}, {wording.count(result.folds, 'fold')}, {result.vote} vote. "
        "Balanced accuracy counts every hand alike. "
        "Top-1 and top-5 are how often the true hand came first, or among the first five. "
        "Macro-F1 also penalises a hand that is named too often. "
        "The equal error rate is where false claims accepted equal true claims refused:"
    )
    document.table(levels_table(result))
    if result.verdicts:
        document.text("Verdicts on whole pages, with 95% intervals. The rest were inconclusive:")
        document.table(verdicts_table(result.verdicts), header=False)
    document.text(*result.notes)
    document.text(
        *(f"{wording.title(failure)} counts as an error: {failure.error.message}" for failure in result.errors)
    )
    key = "; ".join(f"{number} {name}" for number, name in enumerate(result.hands, 1))
    document.figure(
        "confusion",
        plots.matrix(np.array(result.confusion), "Hand named", "True hand", "Pages", counts=True),
        f"Which hand each page was given to. Hands: {key}.",
    )
    if result.letters:
        document.heading("By letter")
        document.text("Balanced accuracy on single characters. A large gap means that a letter was learnt by heart:")
        document.table(letters_table(result.letters), beside=2)
    _add_appendix(document, result)
    sign(document)
    return document
