"""Taking up a journal of results: checking that it is this job's, and redoing what has changed since."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import msgspec

from ..batches.jobs import Expected, Resumption
from ..choices import Format
from ..errors import InputError, UsageError
from ..formats.files import replacing
from ..formats.tables import BOM, csv_line, csv_row, parse_table
from ..reports.rendering import csv_header, render
from ..results import Result, from_record

_ARRAY_BRACKETS = (b"", b"[", b"]", b"[]")


class _MadeBy(msgspec.Struct):
    job: str | None = None


class _Error(msgspec.Struct):
    code: str


class Entry(msgspec.Struct):
    """What resuming needs of a stored result. A row of a CSV holds no more than this for certain."""

    path: str | None = None
    page: int = 1
    verdict: str | None = None
    error: _Error | None = None
    input: str | None = None
    job: str | None = None
    provenance: _MadeBy = msgspec.field(default_factory=_MadeBy)


def _whole_lines(file: Path) -> Iterator[bytes]:
    """A last line that was cut short is not one."""
    with file.open("rb") as stream:
        yield from (line for line in stream if line.endswith(b"\n"))


def _whole_text(file: Path) -> str:
    return b"".join(_whole_lines(file)).decode("utf-8-sig")


@contextmanager
def _refused_unless_results(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, msgspec.ValidationError, InputError) as error:
        raise UsageError(f"{file} does not hold scribe's results in this format, so it cannot be resumed.") from error


def _records(file: Path) -> Iterator[Any]:
    """Those of JSON Lines, or of a JSON array as scribe writes it, with one on each line."""
    lines = (line.strip().rstrip(b",") for line in _whole_lines(file))
    return (json.loads(line) for line in lines if line not in _ARRAY_BRACKETS)


def _entry_of_row(row: dict[str, str]) -> Entry:
    return Entry(
        path=row.get("path") or None,
        page=int(row.get("page") or 1),
        verdict=row.get("verdict") or None,
        error=_Error(row["error"]) if row["error"] else None,
        input=row.get("input") or None,
        job=row["job"] or None,
    )


def stored_entries(file: Path, form: Format) -> Iterator[Entry]:
    """One for each result in a journal, or in a finished output."""
    with _refused_unless_results(file):
        if form != "csv":
            yield from (msgspec.convert(saved, Entry) for saved in _records(file))
        elif text := _whole_text(file):
            yield from (_entry_of_row(row) for _, row in parse_table(text, file, ["job", "error"]))


def stored_results(file: Path) -> Iterator[Result]:
    """The whole results in a journal of JSON Lines, or in a finished JSON output."""
    with _refused_unless_results(file):
        yield from map(from_record, _records(file))


def _ends_in_a_note(file: Path, form: Format, next_result: Expected | None) -> bool:
    """Whether an unended last line was typed by the user, since it is not how the `next_result` would begin."""
    whole_length = sum(map(len, _whole_lines(file)))
    with file.open("rb") as stream:
        stream.seek(whole_length)
        last_line = stream.read().strip(b"\0 \t\r")
    openings = [b"{"]
    if form == "csv" and next_result is not None:
        # Where the page is not known beforehand, a row may begin with anything.
        opening = csv_row([next_result.page[0], ""]).rstrip() if next_result.page else ""
        openings.append(opening.encode(errors="replace"))
    is_a_result = any(last_line.startswith(opening) or opening.startswith(last_line) for opening in openings)
    return whole_length > 0 and not is_a_result


def which_are_outdated(file: Path, form: Format, resumption: Resumption[Result]) -> list[bool]:
    """For each stored result, whether what it was made from has changed. Another job's results are refused."""
    outdated = []
    to_come = chain(resumption.expected(), repeat(None))
    for entry, expected in zip(stored_entries(file, form), to_come, strict=False):
        # A result that does not say what it was made from is redone, whatever it was asked.
        if entry.error is None and entry.input and (entry.job or entry.provenance.job) != resumption.question_hash:
            raise UsageError(f"{file} was made with another profile, claim or options, so it cannot be resumed.")
        if expected is None or expected.page not in (None, (entry.path, entry.page)):
            raise UsageError(f"{file} holds other pages ({entry.path}), or in another order, so it cannot be resumed.")
        outdated.append(entry.input != expected.input)
    if form != "json" and _ends_in_a_note(file, form, next(to_come)):
        raise UsageError(f"{file} ends in a line that scribe did not write. Move that line elsewhere, and resume.")
    return outdated


def _stored_texts(journal: Path, form: Format) -> Iterator[str]:
    """The text of each stored result."""
    if form == "csv":
        _, *rows = csv.reader(io.StringIO(_whole_text(journal), newline=""))
        return map(csv_line, rows)
    return (line.decode() for line in _whole_lines(journal) if line.strip())


def take_up(
    journal: Path,
    form: Format,
    result_type: type[Result],
    resumption: Resumption[Result],
    announce: Callable[[Iterable[Result]], Iterator[Result]],
) -> int:
    """Leave in the journal only whole results that still hold, and return how many there are.

    Outdated ones are made again in their places, and passed through `announce` as they come.
    """
    outdated = which_are_outdated(journal, form, resumption)
    if all(outdated) or (any(outdated) and resumption.results_numbered is None):
        os.truncate(journal, 0)
        return 0
    header = csv_header(result_type) if form == "csv" else ""
    if header and not _whole_text(journal).startswith(header.removeprefix(BOM)):
        raise UsageError(f"{journal} has other columns than these results, so it cannot be resumed.")
    if resumption.results_numbered is None or not any(outdated):
        os.truncate(journal, sum(map(len, _whole_lines(journal))))
        return len(outdated)

    numbers = [number for number, is_outdated in enumerate(outdated) if is_outdated]
    redone = render(announce(resumption.results_numbered(numbers)), form, result_type, header=False)
    with replacing(journal) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        stream.write(header)
        for text, is_outdated in zip(_stored_texts(journal, form), outdated, strict=True):
            stream.write(next(redone) if is_outdated else text)
    return len(outdated)
