"""The plain sentences of a result, the same in the terminal and in print. All views take JSON records."""

from collections import Counter

from ..page import OTHER
from ..results import Record

_KINDS = {
    "error": "failure",
    "claim": "verify",
    "ranking": "identify",
    "a": "compare",
    "stints": "survey",
    "levels": "evaluate",
    "sha256": "info",
    "unit": "recipe",
    "output": "written",
}


def kind_of(record: Record) -> str:
    return next(kind for key, kind in _KINDS.items() if key in record)


def title(record: Record, side: str = "") -> str:
    """A page's name: its path, with its page number where a file has several, and its label."""
    path, page, label = (record.get(f"{side}_{key}" if side else key) for key in ("path", "page", "label"))
    name = record[side] if side else path
    return f"{name}" + f" p. {page}" * ((page or 1) > 1) + f" ({label})" * bool(label)


def hand(name: str) -> str:
    return "the background of other hands" if name == OTHER else name


def listing(names: list[str], most: int = 6) -> str:
    shown = [hand(name) for name in names[:most]] + [f"{len(names) - most} more"] * (len(names) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def times(log10_lr: float, capped: bool = False) -> str:
    """A ratio at its bound is "at least" so much, and is therefore rounded down."""
    ratio = 10 ** abs(log10_lr)
    if capped and ratio >= 10:
        return f"at least {int(ratio):,}"
    return f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:,.0f}"


def claimed(record: Record) -> str:
    of_rest = "--against-rest" in record.get("provenance", {}).get("command", ())
    return f"{'the hand of ' * of_rest}{record['claim']}"


def notes(record: Record) -> list[str]:
    held_out = ["This page is one of the references, so it was scored without its own run of pages."]
    return reading(record) + held_out * record["reference"] + record["notes"]


_TURNS = {90: "a quarter to the right", 180: "the other way up", 270: "a quarter to the left"}


def reading(record: Record) -> list[str]:
    """How the page was turned, how much of it was read, and what was left aside."""
    said = [f"The page was turned {_TURNS[record['turned']]}."] if record.get("turned") else []
    if coverage := record.get("coverage"):
        said.append(f"{coverage['read']:.0%} of the writing asked about was read.")
        zones = Counter(addition["zone"] for addition in coverage["additions"])
        aside = {
            "between the lines (--zone interlinear)": zones["interlinear"],
            "in the margin (--zone margin)": zones["margin"],
            "of a column that the image cuts off": coverage["cut_off"],
        }
        if parts := [f"{count(lines, 'line')} {where}" for where, lines in aside.items() if lines]:
            said.append(f"Not included: {listing(parts)}.")
    return [" ".join(said)] if said else []


def tally(results: list[str], noun: str) -> str:
    return (
        f"{count(len(results), noun)}: "
        + "; ".join(f"{name}, {n}" for name, n in Counter(results).most_common(8))
        + "."
    )


def conclusion(record: Record) -> str:
    kind = kind_of(record)
    if kind == "verify":
        claim, who = record["claim"], claimed(record)
        if "verdict" not in record:
            return f"The {record['vote']} vote for {claim} is {record[record['vote']]:.3f}. A verdict needs --hands."
        ratio = times(record["log10_lr"], record["evidence"]["capped"])
        if record["verdict"] == "supported":
            return f"Supported: this writing is {ratio} times likelier if {who} wrote it than if another hand did."
        if record["verdict"] == "rejected":
            return f"Rejected: this writing is {ratio} times likelier if another hand wrote it than if {who} did."
        return f"Inconclusive. {record['reason']}"
    if kind == "identify":
        best = record["ranking"][0]
        if record["status"] == "identified":
            ratio, who = times(best["log10_lr"], best.get("capped", False)), best["scribe"]
            return f"Identified: this writing is {ratio} times likelier if {who} wrote it than if another hand did."
        return (
            "None of the enrolled hands wrote this."
            if record["status"] == "none"
            else f"Inconclusive. {record['reason']}"
        )
    if kind == "compare":
        if record["verdict"] == "inconclusive":
            return f"Inconclusive. {record['reason']}"
        one, other = ("one hand", "two") if record["verdict"] == "same" else ("two hands", "one")
        ratio = times(record["log10_lr"], record.get("capped", False))
        return f"{record['verdict'].capitalize()}: what is seen is {ratio} times likelier from {one} than from {other}."
    hands, changes, pages = record["hands"], len(record["changes"]), len(record["pages"])
    if hands < 2:
        return (
            f"One hand: no change stands out from drift in {count(pages, 'page')}."
            if hands
            else "No page could be used."
        )
    return f"{hands} hands, with {count(changes, 'change')} of hand in {count(pages, 'page')}."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def strength(record: Record) -> str:
    low, high = record["interval"]
    if record["evidence"]["capped"]:
        reach = ", which is as far as the amount of validation bears"
    else:
        reach = f" (90% interval {low:+.2f} to {high:+.2f})" * (round(low, 2) < round(high, 2))
    return f"{record['band'].capitalize()}: log10 ratio {record['log10_lr']:+.2f}{reach}."


_SETTINGS = {
    "same": "Weighed as writing within one manuscript.",
    "other": "Weighed as writing in different manuscripts.",
    "unknown": "Nothing says whether this is all one manuscript, so the more cautious ratio is given.",
}


def setting(record: Record) -> list[str]:
    """The sentence that says which setting a ratio is for. Votes alone have none, nor have results of release 1.1."""
    return [_SETTINGS[record["setting"]]] if "setting" in record else []


def chance_hits(comparisons: int) -> str:
    """A calibrated ratio of 10 errs in at most 1.6% of false claims, when the rival is as close as a colleague."""
    expected = 0.016 * comparisons
    return (
        f"Among {count(comparisons, 'comparison')}, expect up to {expected:.{1 + (expected < 1)}f} chance hits "
        "if all were by close colleagues of the hand in question, and fewer from strangers."
    )


def place(spot: Record) -> str:
    return f"{title(spot)}, line {spot['line']}"


def rate(figure: Record) -> str:
    low, high = figure["interval"]
    return f"{figure['count']} of {figure['of']} ({figure['rate']:.1%}; {low:.0%} to {high:.0%})"


RATES = {
    "true_support": "True claims supported",
    "false_support": "False claims supported",
    "false_rejection": "True claims rejected",
    "true_rejection": "False claims rejected",
}


def level_rows(record: Record) -> list[list[str]]:
    rows = [["Level", "Count", "Balanced accuracy", "95% interval", "Top-1", "Top-5", "Macro-F1", "Equal error"]]
    for name, level in record["levels"].items():
        spread = "" if level["spread"] is None else f" ± {level['spread']:.3f}"
        figures = [f"{level[key]:.3f}" for key in ("top1", "top5", "macro_f1", "eer")]
        low, high = level["interval"]
        rows.append(
            [name, f"{level['n']:,}", f"{level['balanced_accuracy']:.3f}{spread}", f"{low:.2f} to {high:.2f}", *figures]
        )
    return rows


def letter_rows(record: Record) -> list[list[str]]:
    figures = [
        [r["letter"], str(r["count"]), *(f"{r[key]:.3f}" for key in ("training", "held_out", "gap"))]
        for r in record["letters"]
    ]
    return [["Letter", "Count", "Training", "Held out", "Gap"], *figures]


def ranking_rows(record: Record, most: int) -> list[list[str]]:
    rows = [
        [r["scribe"], f"{r['soft']:.3f}", f"{r['score']:+.2f}", f"{r['log10_lr']:+.2f}", r["verdict"]]
        for r in record["ranking"][:most]
    ]
    return [["Scribe", "Soft vote", "Score", "log10 ratio", "Verdict"], *rows]


def stint_rows(record: Record) -> list[list[str]]:
    strengths = [""] + [f"{change['strength']:.1f}" for change in record["changes"]]
    rows = [
        [str(s["hand"]), place(s["from"]), place(s["to"]), z] for s, z in zip(record["stints"], strengths, strict=False)
    ]
    return [["Hand", "From", "To", "Strength of change"], *rows]


def summary(record: Record) -> tuple[str, str, str]:
    """The page or pair, what was found, and its log10 ratio: one row of a batch."""
    kind = kind_of(record)
    if kind == "failure":
        return title(record), f"error: {record['error']['code']}", ""
    if kind == "compare":
        return f"{title(record, 'a')}  {title(record, 'b')}", record["verdict"], f"{record['log10_lr']:+.2f}"
    if kind == "identify":
        first = record["ranking"][0]
        nearest = f" (nearest: {first['scribe']})" * (record["status"] == "inconclusive")
        return title(record) + nearest, record["best"] or record["status"], f"{first['log10_lr']:+.2f}"
    return title(record), record.get("verdict", ""), f"{record['log10_lr']:+.2f}" if "log10_lr" in record else ""
