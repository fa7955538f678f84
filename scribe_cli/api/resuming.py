"""Taking up a journal of results: checking that it is this job's, and redoing what has changed since."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from ..choices import Format
from ..errors import InputError, UsageError
from ..formats.files import replacing
from ..formats.tables import csv_line, csv_row, parse_table
from ..reports.rendering import csv_header, render
from ..results import Record
from .outputs import Job


def _whole_lines(file: Path) -> Iterator[bytes]:
    """A last line that was cut short is not one."""
    with file.open("rb") as stream:
        yield from (line for line in stream if line.endswith(b"\n"))


def _whole_text(file: Path) -> str:
    return b"".join(_whole_lines(file)).decode("utf-8-sig")


def _csv_record(row: dict[str, str]) -> Record:
    error = {"error": {"code": row["error"]}} if row["error"] else {}
    return (
        {key: cell for key, cell in row.items() if cell and key != "error"}
        | error
        | {"page": int(row.get("page") or 1)}
    )


def stored(file: Path, form: Format) -> Iterator[Record]:
    """The records in a journal or a finished output."""
    try:
        if form == "csv":
            text = _whole_text(file)
            yield from (_csv_record(row) for _, row in (parse_table(text, file, ["job", "error"]) if text else ()))
        else:
            lines = (line.strip().rstrip(b",") for line in _whole_lines(file))
            yield from (dict(json.loads(line)) for line in lines if line not in (b"", b"[", b"]", b"[]"))
    except (ValueError, TypeError, InputError) as error:
        raise UsageError(f"{file} does not hold scribe's results in this format, so it cannot be resumed.") from error


def _ends_in_a_note(file: Path, next_row: str | None) -> bool:
    """Whether an unended last line was typed by the user, being the start of neither a record nor `next_row`."""
    whole = sum(map(len, _whole_lines(file)))
    with file.open("rb") as stream:
        stream.seek(whole)
        last = stream.read().strip(b"\0 \t\r")
    openings = [b"{"] if next_row is None else [b"{", next_row.encode(errors="replace")]
    return bool(whole) and not any(last.startswith(each) or each.startswith(last) for each in openings)


def _row_opening(expected: tuple[tuple[str, int] | None, str] | None) -> str | None:
    """How an expected result begins in a CSV, as far as that is known. None if no more are expected."""
    if expected is None:
        return None
    place, _ = expected
    return csv_row([place[0], ""]).rstrip() if place else ""


def outdated(file: Path, form: Format, job: Job[Any]) -> list[bool]:
    """For each stored result, whether what it was made from has changed. Another job's results are refused."""
    found_outdated = []
    expected = chain(job.expected(), repeat(None))
    for found, wanted in zip(stored(file, form), expected, strict=False):
        made_by = found.get("job") or found.get("provenance", {}).get("job")
        # A result that does not say what it was made from is redone, whatever it was asked.
        if "error" not in found and "input" in found and made_by != job.identity:
            raise UsageError(f"{file} was made with another profile, claim or options, so it cannot be resumed.")
        if wanted is None or wanted[0] not in (None, (found.get("path"), found.get("page"))):
            raise UsageError(
                f"{file} holds other pages ({found.get('path')}), or in another order, so it cannot be resumed."
            )
        found_outdated.append(found.get("input") != wanted[1])
    if form != "json" and _ends_in_a_note(file, _row_opening(next(expected)) if form == "csv" else None):
        raise UsageError(f"{file} ends in a line that scribe did not write. Move that line elsewhere, and resume.")
    return found_outdated


def _entries(journal: Path, form: Format) -> Iterator[str]:
    """The text of each stored result."""
    if form == "csv":
        _, *rows = csv.reader(io.StringIO(_whole_text(journal), newline=""))
        return map(csv_line, rows)
    return (line.decode() for line in _whole_lines(journal) if line.strip())


def take_up(
    journal: Path, form: Format, kind: str, job: Job[Any], as_records: Callable[[Iterable[Any]], Iterator[Record]]
) -> int:
    """Leave in the journal only whole results that still hold, redoing the others in place. Returns how many."""
    stale = outdated(journal, form, job)
    if all(stale) or (any(stale) and job.again is None):
        os.truncate(journal, 0)
        return 0
    if form == "csv" and not _whole_text(journal).startswith(csv_header(kind)[1:]):
        raise UsageError(f"{journal} has other columns than these results, so it cannot be resumed.")
    if job.again and any(stale):
        numbers = [number for number, is_stale in enumerate(stale) if is_stale]
        redone = filter(None, render(as_records(job.again(numbers)), form, kind, many=True, header=False))
        with replacing(journal) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            stream.write(csv_header(kind) if form == "csv" else "")
            for entry, is_stale in zip(_entries(journal, form), stale, strict=True):
                stream.write(next(redone) if is_stale else entry)
    else:
        os.truncate(journal, sum(map(len, _whole_lines(journal))))
    return len(stale)
