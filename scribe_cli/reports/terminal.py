"""Results as plain text. Nothing in it is markup, so a name prints as it was typed."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from ..results import Record
from . import wording
from .wording import conclusion, kind_of, title

_WIDTH = 88
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINE_ROWS, _LINE_COLUMNS = 12, 3


def printable(text: str) -> str:
    """Control characters spelt out, so that a file's name cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _wrapped(paragraphs: Iterable[str]) -> list[str]:
    return [textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False) for text in paragraphs]


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def _by_line(record: Record) -> list[str]:
    sentences, vote = record["sentences"], record["vote"]
    cells = []
    for sentence in sentences[: _LINE_ROWS * _LINE_COLUMNS * 2]:
        mark = {"supported": "+", "rejected": "-"}.get(sentence.get("verdict"), " ")
        bar = "#" * round(10 * sentence[vote])
        cells.append(f"{sentence['words'][0]['line']:>3} {bar:.<10} {sentence[vote]:.2f} {mark}")
    depth = -(-len(cells) // (_LINE_COLUMNS + (len(cells) > _LINE_ROWS * _LINE_COLUMNS)))
    rows = zip_longest(*(cells[n : n + depth] for n in range(0, len(cells), depth)), fillvalue="")
    more = [f"... and {len(sentences) - len(cells)} more, in --format json."] * (len(sentences) > len(cells))
    key = " (+ supported, - rejected on its own)" * ("verdict" in record)
    return [f"The {vote} vote line by line{key}:", *(" ".join(row).rstrip() for row in rows), *more]


def _verify(record: Record) -> list[str]:
    votes = (
        f"Votes for {record['claim']}: soft {record['soft']:.3f}, majority {record['majority']:.3f}, "
        f"weighted {record['weighted']:.3f}"
    )
    if len(record["weighed_against"]) > 1:
        votes += f" (even is {1 / (len(record['weighed_against']) + 1):.3f})"
    words = sum(len(sentence["words"]) for sentence in record["sentences"])
    amount = (
        f"Weighed against {wording.listing(record['weighed_against'])}, "
        f"on {record['n_characters']:,} characters in {words:,} words."
    )
    head = [conclusion(record), *([wording.strength(record)] if "verdict" in record else []), *wording.setting(record)]
    return [
        title(record),
        *_wrapped(head),
        "",
        votes,
        *_wrapped([amount]),
        "",
        *_by_line(record),
        "",
        *_wrapped(wording.notes(record)),
    ]


def _identify(record: Record) -> list[str]:
    return [
        title(record),
        *_wrapped([conclusion(record), *wording.setting(record)]),
        "",
        *_table(wording.ranking_rows(record, 10)),
        "",
        *_wrapped(wording.notes(record)),
    ]


def _compare(record: Record) -> list[str]:
    return [f"{title(record, 'a')} and {title(record, 'b')}", *_wrapped([conclusion(record), *wording.setting(record)])]


def _survey(record: Record) -> list[str]:
    insertions = [f"Insertion: {wording.place(each['from'])} to {each['to']['line']}" for each in record["insertions"]]
    return [conclusion(record), "", *(_table(wording.stint_rows(record)) if record["stints"] else []), *insertions]


def _evaluate(record: Record) -> list[str]:
    head = (
        f"Recipe {record['recipe']} on {len(record['hands'])} hands, protocol {record['protocol']}, "
        f"{wording.count(record['folds'], 'fold')}"
    )
    lines = [head, "", *_table(wording.level_rows(record)), ""]
    if verdicts := record["verdicts"]:
        rows = [[name, wording.rate(verdicts[key])] for key, name in wording.RATES.items()]
        lines += [*_table([*rows, ["Cllr (0 is perfect, 1 useless)", f"{verdicts['cllr']:.3f}"]]), ""]
    if record["letters"] is not None:
        lines += (
            [*_table(wording.letter_rows(record)), ""]
            if record["letters"]
            else ["No letters: the references have no transcription.", ""]
        )
    return lines + _wrapped(record["notes"])


def _info(record: Record) -> list[str]:
    rows = [["Hand", "Pages", "Characters", "With a letter", "Held-out soft vote"]] + [
        [
            h["name"],
            *(f"{h[key]:,}" for key in ("pages", "characters", "transcribed")),
            f"{h['held_out_score'] or 0:.3f}",
        ]
        for h in record["hands"]
    ]
    letters = (
        f"Letters: {' '.join(record['letters'])}"
        if record["letters"]
        else "No transcription: shape clusters stand in for letters."
    )
    head = f"{record['path']}: recipe {record['recipe']}, made by scribe {record['version']}"
    return [head, "", *_table(rows), "", *_wrapped([letters, *record["notes"]])]


def _brief(record: Record) -> str:
    kind = kind_of(record)
    if kind == "recipe":
        return textwrap.fill(
            f"{record['name']:<10} {record['unit']:<10} {record['description']}", _WIDTH, subsequent_indent=" " * 22
        )
    if kind == "written":
        counts = ", ".join(f"{number:,} {name}" for name, number in record["counts"].items())
        return f"{title(record)}: {counts} -> {record['output']}" if counts else record["output"]
    name, found, ratio = wording.summary(record)
    votes = f"soft {record['soft']:.3f}  majority {record['majority']:.3f}  " if kind == "verify" else ""
    return f"{found:<13} {ratio:>5}  {votes}{name}"


_WHOLE = {
    "verify": _verify,
    "identify": _identify,
    "compare": _compare,
    "survey": _survey,
    "evaluate": _evaluate,
    "info": _info,
}


def render(records: Iterable[Record], many: bool) -> Iterator[str]:
    """One result fills a screen; `many` get a line each, then what they all share."""
    notes: dict[str, None] = {}
    comparisons = 0
    for record in records:
        kind = kind_of(record)
        if kind == "failure" and not many:
            continue  # standard error has it
        whole = kind in _WHOLE and (not many or "together" in record)
        yield printable("\n".join([""] * many + _WHOLE[kind](record)).rstrip() if whole else _brief(record)) + "\n"
        if many and not whole:
            rivals = [f"Weighed against {wording.listing(record['weighed_against'])}."] if kind == "verify" else []
            notes |= dict.fromkeys(rivals + [note for note in record.get("notes", ()) if not record["reference"]])
            comparisons += len(record.get("ranking", ())) or "log10_lr" in record
    if comparisons:
        yield (
            printable(
                "\n".join(
                    [
                        "",
                        *_wrapped(
                            [
                                "The figure after each verdict is its log10 likelihood ratio.",
                                *notes,
                                wording.chance_hits(comparisons),
                            ]
                        ),
                    ]
                )
            )
            + "\n"
        )
