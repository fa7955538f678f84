"""The report of `evaluate`."""

import numpy as np

from ...results import Evaluation
from .. import plots, wording
from ..document import Document
from ..publishing import for_print
from ..views.evaluation import KEY_TO_LEVELS, conclusion, letters_table, levels_table, method, verdicts_table
from .closing import sign


def _add_appendix(document: Document, result: Evaluation) -> None:
    document.heading("For a technical reader")
    document.chart(
        "det",
        plots.det(result.det),
        "The price of caution: accepting fewer false claims means refusing more true ones. The nearer the curve lies "
        "to the lower left corner, the better. (A detection error trade-off, or DET curve.)",
    )
    if result.verdicts:
        document.chart(
            "tippett",
            plots.tippett(result.verdicts.same_hand_log10_lr, result.verdicts.different_hand_log10_lr),
            "The weight of evidence that the claims were given. The solid line should fall only to the right of +1, "
            "and the broken one only to the left of −1. (A Tippett plot.)",
        )
    document.chart(
        "cmc",
        plots.cmc(result.cmc),
        "How often the right scribe was named first, among the first two, and so on. (A cumulative match curve.)",
    )


def evaluation_document(result: Evaluation) -> Document:
    (result,) = for_print([result])
    document = Document("How well are these hands told apart?")
    document.lead(conclusion(result))
    document.text(method(result), KEY_TO_LEVELS)
    document.table(levels_table(result))
    if result.verdicts:
        document.text(
            "Each page was also claimed for each scribe, truly or falsely. The other claims were inconclusive:"
        )
        document.table(verdicts_table(result.verdicts), header=False)
    document.text(*result.notes)
    document.text(
        *(f"{wording.title(failure)} counts as an error: {failure.error.message}" for failure in result.errors)
    )
    key = "; ".join(f"{number} {name}" for number, name in enumerate(result.hands, 1))
    document.chart(
        "confusion",
        plots.matrix(np.array(result.confusion), "Hand named", "True hand", "Pages", counts=True),
        f"Which hand each page was given to. Hands: {key}.",
    )
    if result.letters:
        document.heading("By letter")
        document.text(
            "How often one character of each letter went to the right scribe, on the pages that were learnt from and "
            "on those that were set aside. A large gap means that specimens were memorised, and not the hand:"
        )
        document.table(letters_table(result.letters), beside=2)
    _add_appendix(document, result)
    sign(document)
    return document
