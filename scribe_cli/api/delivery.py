"""Writing a stream of results so that nothing finished is lost.

Results are appended, one line each, to a journal. For JSON Lines and CSV a new output file is its
own journal. Otherwise the journal is FILE.partial, and FILE is replaced only by a whole run.
"""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TextIO

from ..choices import Format
from ..errors import ExitCode, InputError, UsageError
from ..formats.checksums import with_closing_line
from ..formats.files import is_stream, replacing
from ..reports.rendering import render
from ..results import Record, record
from .outputs import Job, check_replaceable
from .own_files import is_unfinished_results
from .resuming import outdated, stored, take_up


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


def _goes_to_a_file(stream: TextIO) -> bool:
    """A pipe may end on a terminal, through `head` or `less`. Only a file surely does not."""
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:  # it is held in memory
        return False


@dataclass(frozen=True, eq=False)
class Delivery:
    """A job on its way out. `seen` is shown each new record, and `keep` holds them all for a report."""

    job: Job[Any]
    kind: str
    form: Format
    seen: Callable[[Record], None]
    keep: bool = False
    outcome: Outcome = field(default_factory=Outcome)

    def _shown(self, results: Iterable[Any]) -> Iterator[Record]:
        for found in map(record, results):
            self.seen(found)
            yield found

    def _noted(self, records: Iterable[Record]) -> Iterator[Record]:
        for found in records:
            self.outcome.note(found)
            self.outcome.kept += [found] * self.keep
            yield found

    def _fresh(self, skip: int = 0) -> Iterator[Record]:
        return self._noted(self._shown(self.job.results(skip)))

    def _save(self, file: Path, records: Iterable[Record]) -> None:
        chunks = render(records, self.form, self.kind, self.job.count > 1, on_screen=is_stream(file))
        if self.form == "text" and not is_stream(file):
            chunks = iter([with_closing_line("".join(chunks))])
        with replacing(file) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            stream.writelines(chunks)

    def to_stream(self, stream: TextIO) -> None:
        on_screen = not _goes_to_a_file(stream)
        _write(stream, render(self._fresh(), self.form, self.kind, self.job.count > 1, on_screen=on_screen))

    def _resumed(self, output: Path, journal: Path, journal_form: Format) -> int:
        """How many results the journal holds, once those that no longer hold have been made again."""
        if not journal.exists():
            if self.form != "json":
                raise UsageError(
                    f"{output} is finished text, which cannot be resumed. Leave out --resume to replace it."
                )
            outdated(output, "json", self.job)  # another job's results are refused before they are copied
            _append(journal, render(stored(output, "json"), "jsonl", self.kind, many=True))
        if self.keep and journal_form == "csv":
            raise UsageError("A report needs more than a CSV holds. Resume a run that was made with --format jsonl.")
        done = take_up(journal, journal_form, self.kind, self.job, self._shown)
        for _ in self._noted(stored(journal, journal_form)):
            pass
        return done

    def to_file(self, output: Path, resume: bool, force: bool) -> None:
        """The caller must have claimed `output`."""
        if not self.job.identity or is_stream(output):
            self._save(output, self._fresh())
            return
        partial = output.with_name(output.name + ".partial")
        check_replaceable(partial, is_unfinished_results, force)
        in_place = self.form in ("jsonl", "csv") and not partial.exists() and (resume or not output.exists())
        journal, journal_form = (output, self.form) if in_place else (partial, "jsonl")
        done = 0
        if resume and (journal.exists() or output.exists()):
            done = self._resumed(output, journal, journal_form)
        else:
            partial.unlink(missing_ok=True)
            with replacing(journal) as scratch:
                scratch.touch()
        try:
            is_empty = not journal.stat().st_size
            _append(journal, render(self._fresh(done), journal_form, self.kind, many=True, header=is_empty))
        except KeyboardInterrupt:
            if not in_place and not output.exists():
                self._save(output, stored(partial, "jsonl"))
            raise
        except UsageError:
            if not done:
                journal.unlink()
            raise
        if not in_place:
            # A new run in which every page failed replaces nothing. A resumed one must not leave an old verdict.
            if self.outcome.usable or resume or not output.exists():
                self._save(output, stored(partial, "jsonl"))
            partial.unlink()
