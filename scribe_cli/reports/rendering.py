"""A stream of results as text, JSON, JSON Lines or CSV."""

import json
import re
from collections.abc import Iterable, Iterator

import msgspec

from ..choices import Format
from ..console import printable
from ..formats import checksums
from ..formats.tables import BOM, csv_row
from ..results import Failure, Result, record
from . import terminal, wording
from .views import view_of

_UNESCAPED_CONTROL = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""JSON leaves these as they are, and a terminal obeys them."""


def _json(result: Result) -> str:
    try:
        text = msgspec.json.encode(record(result)).decode()
    except UnicodeEncodeError:  # It holds a file's name that is not valid Unicode.
        return json.dumps(record(result), separators=(",", ":"))
    return _UNESCAPED_CONTROL.sub(lambda sign: f"\\u{ord(sign[0]):04x}", text)


def _json_array(results: Iterable[Result]) -> Iterator[str]:
    is_empty = True
    try:
        for result in results:
            yield f"{'[' if is_empty else ','}\n{_json(result)}"
            is_empty = False
    except KeyboardInterrupt:  # What was finished is still an array.
        yield "[]\n" if is_empty else "\n]\n"
        raise
    yield "[]\n" if is_empty else "\n]\n"


def csv_header(result_type: type[Result]) -> str:
    return BOM + csv_row([*view_of(result_type).columns, checksums.COLUMN])


def _csv_rows(result: Result, result_type: type[Result], on_screen: bool) -> str:
    view = view_of(result_type)
    named_cells = [view.failure_row(result)] if isinstance(result, Failure) else view.rows(result)
    lines = []
    for cells in named_cells:
        row = [cells.get(column) for column in view.columns]
        if on_screen:
            row = [printable(cell) if isinstance(cell, str) else cell for cell in row]
        lines.append(checksums.checked_row(row))
    return "".join(lines)


def _paragraph(lines: list[str]) -> str:
    return printable("\n".join(lines).rstrip()) + "\n"


def _text_of_one(results: Iterable[Result]) -> Iterator[str]:
    for result in results:
        if not isinstance(result, Failure):  # Standard error has the failure.
            yield _paragraph(view_of(type(result)).text(result))


def _text_of_many(results: Iterable[Result]) -> Iterator[str]:
    """A line for each result, and then once what they all share."""
    shared_notes: dict[str, None] = {}
    comparisons = 0
    for result in results:
        view = view_of(type(result))
        if view.stands_alone(result):
            yield _paragraph(["", *view.text(result)])
        else:
            yield printable(view.line(result)) + "\n"
            shared_notes |= dict.fromkeys(view.shared_notes(result))
            comparisons += view.comparisons(result)
    if comparisons:
        key = f"The figure after each verdict is the weight of evidence. {wording.KEY_TO_RATIOS}"
        yield _paragraph(["", *terminal.wrapped([key, *shared_notes, wording.chance_hits(comparisons)])])


def render(
    results: Iterable[Result],
    form: Format,
    result_type: type[Result],
    *,
    many: bool = True,
    header: bool = True,
    on_screen: bool = False,
) -> Iterator[str]:
    """The text of the results, piece by piece as they come. Apart from failures, they are all of `result_type`.

    As text, one result fills a screen, and `many` get a line each. A CSV may go without its `header`. `on_screen` is
    output that may reach a terminal, where the control characters in a CSV's cells are spelt out.
    """
    if form == "text":
        yield from _text_of_many(results) if many else _text_of_one(results)
    elif form == "jsonl":
        yield from (_json(result) + "\n" for result in results)
    elif form == "json":
        yield from _json_array(results)
    else:
        if header:
            yield csv_header(result_type)
        yield from (_csv_rows(result, result_type, on_screen) for result in results)
