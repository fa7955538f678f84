"""Results as rows for a spreadsheet."""

from collections.abc import Iterator

from ..results import Record
from .wording import kind_of

_PAGE = "path page label"
_END = "error message job input setting"
_READING = "turned read"
_COLUMNS = {
    "verify": (
        f"{_PAGE} claim verdict log10_lr score runner_up margin soft majority "
        f"weighted characters reference reason {_END} {_READING}"
    ),
    "identify": (
        f"{_PAGE} verdict best log10_lr score runner_up margin nearest characters reference reason {_END} {_READING}"
    ),
    "compare": f"a a_page a_label b b_page b_label verdict log10_lr score characters reason {_END}",
    "survey": "hand from_path from_page from_line to_path to_page to_line strength error message",
    "evaluate": "level n correct balanced_accuracy top1 top5 macro_f1 eer spread",
    "info": "name pages characters transcribed held_out_score",
    "recipe": "name unit description file",
    "written": "path page output lines words characters labelled error message",
}
COLUMNS = {kind: tuple(names.split()) for kind, names in _COLUMNS.items()}
HANDS_COLUMNS = ("path", "scribe", "page", "only", "label")


def _flat(record: Record) -> Iterator[Record]:
    kind = kind_of(record)
    if kind == "failure":
        where = {
            "a": record["path"],
            "a_page": record["page"],
            "from_path": record["path"],
            "from_page": record["page"],
        }
        yield record | where | {"error": record["error"]["code"], "message": record["error"]["message"]}
    elif kind == "survey":
        changes: list[Record] = [{}, *record["changes"]]
        for stint, change in zip(record["stints"], changes, strict=False):
            ends = {f"{end}_{key}": value for end in ("from", "to") for key, value in stint[end].items()}
            yield {"hand": stint["hand"], "strength": change.get("strength"), **ends}
        yield from (row for failure in record["errors"] for row in _flat(failure))
    elif kind == "evaluate":
        yield from ({"level": name, **level} for name, level in record["levels"].items())
    elif kind == "info":
        yield from record["hands"]
    else:
        row = record | {"characters": record.get("n_characters")} | record.get("counts", {})
        row["job"] = record.get("job") or record.get("provenance", {}).get("job")
        row["read"] = record.get("coverage", {}).get("read")
        if kind == "identify":
            first, second = [*record["ranking"], {"scribe": "_other", "soft": 1 - record["ranking"][0]["soft"]}][:2]
            row |= {
                "verdict": record["status"],
                "nearest": first["scribe"],
                "log10_lr": first["log10_lr"],
                "score": first["score"],
            }
            row |= {"runner_up": second["scribe"], "margin": round(first["soft"] - second["soft"], 6)}
        yield row


def rows(record: Record, kind: str) -> Iterator[list[object]]:
    for row in _flat(record):
        yield [row.get(column) for column in COLUMNS[kind]]


def stints_as_hands(survey: Record) -> Iterator[list[object]]:
    """A survey under `HANDS_COLUMNS`: a row a page, or a part of one. Insertions are left out."""
    pages, at = survey["pages"], 0

    def index(spot: Record, start: int) -> int:
        return next(
            n for n in range(start, len(pages)) if (pages[n]["path"], pages[n]["page"]) == (spot["path"], spot["page"])
        )

    for stint in survey["stints"]:
        first = index(stint["from"], at)
        at = index(stint["to"], first)
        for n, page in enumerate(pages[first : at + 1], first):
            lines = set(
                range(
                    stint["from"]["line"] if n == first else 1, (stint["to"]["line"] if n == at else page["lines"]) + 1
                )
            )
            for each in survey["insertions"]:
                if (each["from"]["path"], each["from"]["page"]) == (page["path"], page["page"]):
                    lines -= set(range(each["from"]["line"], each["to"]["line"] + 1))
            runs = zip(
                sorted(k for k in lines if k - 1 not in lines),
                sorted(k for k in lines if k + 1 not in lines),
                strict=True,
            )
            # A trailing comma keeps a spreadsheet from reading 1-9 as a date.
            only = "" if len(lines) == page["lines"] else "".join(f"{a}-{b}," for a, b in runs)
            if lines:
                yield [page["layout"] or page["image"], f"hand {stint['hand']}", page["page"], only, page["label"]]
