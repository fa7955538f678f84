"""Writing a stream of results so that nothing finished is lost, and taking it up again.

Results are appended, one line each, to a journal. For JSON Lines and CSV a new output file is its
own journal. Otherwise the journal is FILE.partial, and FILE is replaced only by a whole run.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TextIO

import msgspec

from ..choices import Format
from ..errors import ExitCode, InputError, UsageError
from ..formats.files import replacing
from ..formats.tables import BOM, csv_row, parse_table
from ..reports import spreadsheet, terminal
from ..results import Record, record
from .outputs import Job


def failures_in(found: Record) -> list[Record]:
    return [found] if "error" in found else found.get("errors", [])


@dataclass
class Outcome:
    """What the exit code depends on, gathered as records pass."""

    usable: int = 0
    blank: int = 0
    failed: int = 0
    unsupported: int = 0
    kept: list[Record] = field(default_factory=list)

    def note(self, found: Record) -> None:
        problems = [failure["error"] for failure in failures_in(found)]
        blank = sum(problem["code"] == "no_writing" for problem in problems)
        self.blank += blank
        self.failed += len(problems) - blank
        self.usable += "error" not in found and found.get("hands") != 0
        self.unsupported += found.get("verdict", "supported") != "supported"

    def exit_code(self, check: bool = False) -> ExitCode:
        if self.failed or (self.blank and not self.usable):
            return ExitCode.BAD_INPUT
        return ExitCode.NOT_SUPPORTED if check and self.unsupported else ExitCode.OK


def _json(found: Record) -> str:
    try:
        return msgspec.json.encode(found).decode()
    except UnicodeEncodeError:  # a file name that is not valid Unicode
        return json.dumps(found)


def render(records: Iterable[Record], form: Format, kind: str, many: bool, header: bool = True) -> Iterator[str]:
    if form == "text":
        yield from terminal.render(records, many)
    elif form == "jsonl":
        yield from (_json(each) + "\n" for each in records)
    elif form == "csv":
        yield (BOM + csv_row(spreadsheet.COLUMNS[kind].split())) * header
        yield from ("".join(map(csv_row, spreadsheet.rows(each, kind))) for each in records)
    else:
        opening = "["
        try:
            for each in records:
                yield f"{opening}\n{_json(each)}"
                opening = ","
        except KeyboardInterrupt:  # what was finished is still an array
            yield "[]\n" if opening == "[" else "\n]\n"
            raise
        yield "[]\n" if opening == "[" else "\n]\n"


def _whole_lines(file: Path) -> Iterator[tuple[int, bytes]]:
    """Each line with the offset of its end. A last line that was cut short is not one."""
    with file.open("rb") as stream:
        for line in iter(stream.readline, b""):
            if line.endswith(b"\n"):
                yield stream.tell(), line


def _stored(file: Path, form: Format) -> Iterator[Record]:
    """The records in a journal or a finished output."""
    try:
        if form == "csv":
            text = b"".join(line for _, line in _whole_lines(file)).decode("utf-8-sig")
            for _, row in parse_table(text, file, ["job", "error"]) if text else ():
                error = {"error": {"code": row["error"]}} if row["error"] else {}
                yield {k: v for k, v in row.items() if v and k != "error"} | error | {"page": int(row.get("page") or 1)}
        else:
            lines = (line.strip().rstrip(b",") for _, line in _whole_lines(file))
            yield from (dict(json.loads(line)) for line in lines if line not in (b"", b"[", b"]", b"[]"))
    except (ValueError, TypeError, InputError) as error:
        raise UsageError(f"{file} does not hold scribe's results in this format, so it cannot be resumed.") from error


def _check_resumable(file: Path, form: Format, job: Job[Any]) -> int:
    done = 0
    for found, key in zip(_stored(file, form), chain(job.keys(), repeat(())), strict=False):
        made_by = found.get("job") or found.get("provenance", {}).get("job")
        if "error" not in found and made_by != job.identity:
            raise UsageError(f"{file} was made with another profile, claim or options, so it cannot be resumed.")
        if (key and key != (found.get("path"), found.get("page"))) or (done >= job.count and "a" not in found):
            raise UsageError(
                f"{file} holds other pages ({found.get('path')}), or in another order, so it cannot be resumed."
            )
        done += 1
    return done


def _append(file: Path, chunks: Iterable[str]) -> None:
    try:
        with file.open("a", encoding="utf-8", errors="replace", newline="") as stream:
            _write(stream, chunks)
    except OSError as error:
        raise InputError(
            f"{file} cannot be written: {error.strerror}. What was finished is kept: use --resume.", "unwritable"
        ) from error


def _write(stream: TextIO, chunks: Iterable[str]) -> None:
    for chunk in chunks:
        stream.write(chunk)
        stream.flush()


def deliver(
    job: Job[Any],
    kind: str,
    form: Format,
    output: Path | TextIO,
    *,
    resume: bool = False,
    keep: bool = False,
    seen: Callable[[Record], None] = lambda _: None,
) -> Outcome:
    """Run a job into a file or a stream. `seen` is shown each new record; `keep` holds all for a report."""
    outcome, many = Outcome(), job.count > 1

    def noted(records: Iterable[Record], new: bool = True) -> Iterator[Record]:
        for found in records:
            outcome.note(found)
            outcome.kept += [found] * keep
            if new:
                seen(found)
            yield found

    def fresh(skip: int = 0) -> Iterator[Record]:
        return noted(map(record, job.results(skip)))

    def save(file: Path, records: Iterable[Record]) -> None:
        with replacing(file) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            stream.writelines(render(records, form, kind, many))

    if not isinstance(output, Path):
        if resume:
            raise UsageError("--resume needs the file of results to go on from: give it with -o.")
        _write(output, render(fresh(), form, kind, many))
        return outcome
    if not job.identity or (output.exists() and not output.is_file()):
        save(output, fresh())
        return outcome

    partial = output.with_name(output.name + ".partial")
    direct = form in ("jsonl", "csv") and not partial.exists() and (resume or not output.exists())
    journal, journal_form = (output, form) if direct else (partial, "jsonl")
    if resume and form == "json" and output.exists() and not partial.exists():
        _check_resumable(output, form, job)
        _append(partial, render(_stored(output, form), "jsonl", kind, many))
    done = 0
    if resume and journal.exists():
        if keep and journal_form == "csv":
            raise UsageError("A report needs more than a CSV holds. Resume a run that was made with --format jsonl.")
        done = _check_resumable(journal, journal_form, job)
        os.truncate(journal, max((end for end, _ in _whole_lines(journal)), default=0))
        for _ in noted(_stored(journal, journal_form), new=False):
            pass
    elif resume and output.exists():
        raise UsageError(f"{output} is finished text, which cannot be resumed. Leave out --resume to replace it.")
    else:
        partial.unlink(missing_ok=True)
        with replacing(journal) as scratch:
            scratch.touch()
    try:
        _append(journal, render(fresh(done), journal_form, kind, many, header=not journal.stat().st_size))
    except KeyboardInterrupt:
        if not direct and not output.exists():
            save(output, _stored(partial, "jsonl"))
        raise
    except UsageError:
        if not done:
            journal.unlink()
        raise
    if not direct:
        if outcome.usable or not output.exists():  # a run in which every page failed replaces nothing
            save(output, _stored(partial, "jsonl"))
        partial.unlink()
    return outcome
