"""The reports of `compare`, `survey` and `evaluate`."""

import numpy as np
from PIL import Image

from .. import __version__
from ..page import Page
from ..results import Record
from . import evidence, plots, wording
from .attribution import LIMITS
from .document import Document
from .exhibit import text_area

_MOST_PAIRS = 300


def _beside(pictures: list[Image.Image], axis: int) -> Image.Image:
    """Pictures brought to one height and set in a row (`axis` 1), or to one width and stacked (0)."""
    common = min(1400, max(picture.size[axis] for picture in pictures))
    sized = [np.asarray(p.resize([max(1, round(side * common / p.size[axis])) for side in p.size])) for p in pictures]
    gap = np.full((30, common, 3) if axis == 0 else (common, 30, 3), 255, np.uint8)
    return Image.fromarray(np.concatenate([part for each in sized for part in (gap, each)][1:], axis))


def _limits(document: Document, *first: str) -> None:
    document.add("heading", "Limits")
    document.add("text", *first, LIMITS[2])
    document.add("note", f"Printed by scribe {__version__}.")


def comparison(records: list[Record], pages: list[tuple[Page, np.ndarray]], warnings: list[str]) -> Document:
    document, pairs = Document("The same hand?"), [record for record in records if "error" not in record]
    document.add(
        "lead",
        wording.conclusion(pairs[0]) if len(pairs) == 1 else wording.tally([pair["verdict"] for pair in pairs], "pair"),
    )
    if len({pair.get("setting") for pair in pairs}) == 1:
        document.add("text", *wording.setting(pairs[0]))
    names = list(dict.fromkeys(wording.title(pair, side) for pair in pairs for side in "ab"))
    number = {name: n for n, name in enumerate(names, 1)}
    document.table([["No.", "Page"], *([str(n), name] for name, n in number.items())])
    document.add("text", *warnings, *(f"{wording.title(r)}: {r['error']['message']}" for r in records if "error" in r))
    document.add("text", *pairs[0].get("warnings", ()))
    places = [[number[wording.title(pair, side)] for side in "ab"] for pair in pairs]
    if len(pairs) > 1:
        scores = np.full((len(names), len(names)), np.nan)
        for (a, b), pair in zip(places, pairs, strict=True):
            scores[a - 1, b - 1] = scores[b - 1, a - 1] = pair["score"]
        document.figure(
            "similarity",
            plots.matrix(scores, "Page", "Page", "Score"),
            "Every pair of pages. Darker is more alike; the diagonal is left blank.",
        )
    ranked = sorted(zip(places, pairs, strict=True), key=lambda each: -each[1]["score"])[:_MOST_PAIRS]
    document.add(
        "text",
        "The pairs, most alike first"
        + f" (the first {_MOST_PAIRS})" * (len(pairs) > _MOST_PAIRS)
        + ". A score above 0 is more alike than nearly all pages by strangers are:",
    )
    rows = [[f"{a} and {b}", p["verdict"], f"{p['log10_lr']:+.2f}", f"{p['score']:+.2f}"] for (a, b), p in ranked]
    document.table([["Pages", "Verdict", "log10 ratio", "Score"], *rows], beside=2)
    if len(pages) == 2:
        document.figure(
            "pages",
            _beside([text_area(*each)[0] for each in pages], 1),
            "Page 1 on the left, and page 2 on the right.",
            330,
        )
        evidence.measurements(
            document, [(f"Page {n}", evidence.quartiles(page)) for n, (page, _) in enumerate(pages, 1)]
        )
    calibration = (
        "With no references, the ratio rests on pages of known hands, nearly all in Latin script. "
        "Close colleagues may be called the same. Enrolling the hands tests that on your own material."
    )
    _limits(document, calibration, wording.chance_hits(len(pairs)), LIMITS[0])
    return document


def survey(record: Record, sides: dict[int, list[Image.Image]], warnings: list[str]) -> Document:
    """`sides` has, for some changes by index, the writing before and after."""
    document, pages = Document("Where does the hand change?"), record["pages"]
    document.add("lead", wording.conclusion(record))
    document.table(wording.stint_rows(record))
    document.add(
        "note",
        "Strength is how far the step in the letter forms exceeds drift, in standard errors. "
        "A change may also rest on the style of the lines alone.",
    )
    document.add(
        "text",
        *record["warnings"],
        *warnings,
        *(f"Insertion: {wording.place(each['from'])} to {each['to']['line']}." for each in record["insertions"]),
    )
    document.add("text", *(f"{wording.title(r)}: {r['error']['message']}" for r in record["errors"]))
    index = {(page["path"], page["page"]): n for n, page in enumerate(pages)}

    def at(spot: Record) -> float:
        n = index[spot["path"], spot["page"]]
        return n + 0.5 + (spot["line"] - 1) / pages[n]["lines"]

    starts = [at(stint["from"]) for stint in record["stints"]] + [len(pages) + 0.5]
    spans: list[tuple[float, float, int | None]] = [
        (a, b, s["hand"] - 1) for a, b, s in zip(starts, starts[1:], record["stints"], strict=False)
    ]
    caption = (
        "The hands by number, above the change curve: how much further apart pages lie across each join "
        "than drift accounts for. Dashed lines are changes."
    )
    document.figure("changes", plots.change_curve([page["step"] for page in pages], spans), caption)
    if len(pages) > 1:
        unit = "Page" if len(record["similarity"]) == len(pages) else "Run of pages"
        caption = (
            "Each page against each. Darker is more alike, so a hand is a dark square, "
            "and one that returns is dark off the diagonal too."
        )
        document.figure("similarity", plots.matrix(np.array(record["similarity"]), unit, unit, "Likeness"), caption)
    for n, pictures in sides.items():
        document.figure(
            f"change-{n + 1}",
            _beside(pictures, 0),
            f"The writing before (above) and from {wording.place(record['changes'][n])} (below).",
            240,
        )
    document.add("heading", "The pages")
    document.table(
        [["No.", "Page"], *([str(n), wording.title(page)] for n, page in enumerate(pages, 1))],
        beside=2 if max(len(wording.title(p)) for p in pages) < 45 else 1,
    )
    _limits(
        document,
        (
            "A change is an abrupt, lasting step in the letter forms. A new pen, "
            "a long pause or damage can make one too, and close colleagues may make none."
        ),
    )
    return document


def evaluation(record: Record) -> Document:
    document, page = Document("How well are these hands told apart?"), record["levels"]["page"]
    document.add(
        "lead",
        (
            f"Recipe {record['recipe']} named the right hand for {page['correct']} of {page['n']} held-out "
            f"pages, among {len(record['hands'])} hands."
        ),
    )
    document.add(
        "text",
        (
            f"Protocol {record['protocol']}, {wording.count(record['folds'], 'fold')}, {record['vote']} vote. "
            "Balanced accuracy counts every hand alike. "
            "Top-1 and top-5 are how often the true hand came first, or among the first five. "
            "Macro-F1 also penalises a hand that is named too often. "
            "The equal error rate is where false claims accepted equal true claims refused:"
        ),
    )
    document.table(wording.level_rows(record))
    if verdicts := record["verdicts"]:
        rows = [[name, wording.rate(verdicts[key])] for key, name in wording.RATES.items()]
        document.add("text", "Verdicts on whole pages, with 95% intervals. The rest were inconclusive:")
        document.table([*rows, ["Cllr (0 is perfect, 1 useless)", f"{verdicts['cllr']:.3f}"]], header=False)
    document.add(
        "text",
        *record["notes"],
        *(f"{wording.title(r)} counts as an error: {r['error']['message']}" for r in record["errors"]),
    )
    key = "; ".join(f"{n} {name}" for n, name in enumerate(record["hands"], 1))
    document.figure(
        "confusion",
        plots.matrix(np.array(record["confusion"]), "Hand named", "True hand", "Pages", counts=True),
        f"Which hand each page was given to. Hands: {key}.",
    )
    if record["letters"]:
        document.add("heading", "By letter")
        document.add(
            "text", "Balanced accuracy on single characters. A large gap means that a letter was learnt by heart:"
        )
        document.table(wording.letter_rows(record), beside=2)
    document.add("heading", "Appendix")
    document.figure(
        "det",
        plots.det(record["det"]),
        "Detection error trade-off on pages. Nearer the lower left corner is better; the dotted line is equal errors.",
    )
    if verdicts:
        curves = plots.tippett(verdicts["same_hand_log10_lr"], verdicts["different_hand_log10_lr"])
        document.figure(
            "tippett", curves, "Tippett plot. True claims should lie right of +1, and false ones left of −1."
        )
    document.figure(
        "cmc",
        plots.cmc(record["cmc"]),
        "Cumulative match curve: the share of pages whose true hand is at this rank or better.",
    )
    document.add("note", f"Printed by scribe {__version__}.")
    return document
