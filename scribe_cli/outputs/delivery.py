"""Writing a stream of results so that nothing finished is lost.

Results are appended, one line each, to a *journal*. For JSON Lines and CSV a new output file is its own journal.
Otherwise the journal is FILE.partial, and FILE is replaced only by a whole run.
"""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TextIO

from ..batches.jobs import Job, Resumption
from ..choices import Format
from ..errors import ExitCode, InputError, UsageError
from ..formats.checksums import with_closing_line
from ..formats.files import is_stream, replacing
from ..reports.rendering import render
from ..reports.views import view_of
from ..results import Failure, Recheck, Result, Verification
from .guards import check_replaceable
from .own_files import is_unfinished_results
from .resuming import Entry, stored_entries, stored_results, take_up, which_are_outdated


@dataclass
class Outcome:
    """What the exit code depends on, counted as the results pass."""

    usable: int = 0
    blank: int = 0
    failed: int = 0
    unsupported: int = 0

    def _count_error(self, code: str) -> None:
        if code == "no_writing":
            self.blank += 1
        else:
            self.failed += 1

    def count_errors(self, failures: list[Failure]) -> None:
        for failure in failures:
            self._count_error(failure.error.code)

    def count(self, result: Result) -> None:
        self.count_errors(result.failures())
        self.usable += result.is_usable()
        self.unsupported += isinstance(result, Verification) and result.verdict != "supported"
        self.unsupported += isinstance(result, Recheck) and not result.agrees

    def count_stored(self, entry: Entry) -> None:
        if entry.error:
            self._count_error(entry.error.code)
        else:
            self.usable += 1
            self.unsupported += entry.verdict != "supported"

    def exit_code(self, check: bool = False) -> ExitCode:
        """With `check`, a claim that is not supported counts too, as does a bundle that does not agree.

        A blank page counts only if all were."""
        if self.failed or (self.blank and not self.usable):
            return ExitCode.BAD_INPUT
        return ExitCode.NOT_SUPPORTED if check and self.unsupported else ExitCode.OK


def _write_at_once(stream: TextIO, texts: Iterable[str]) -> None:
    for text in texts:
        stream.write(text)
        stream.flush()


def _append(file: Path, texts: Iterable[str]) -> None:
    try:
        with file.open("a", encoding="utf-8", errors="replace", newline="") as stream:
            _write_at_once(stream, texts)
    except OSError as error:
        raise InputError(
            f"{file} cannot be written: {error.strerror}. What was finished is kept: use --resume.", "unwritable"
        ) from error


def _goes_to_a_file(stream: TextIO) -> bool:
    """A pipe may end on a terminal, through `head` or `less`. Only a file surely does not."""
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except OSError:  # It is held in memory.
        return False


@dataclass(frozen=True)
class _Journal:
    file: Path
    form: Format


@dataclass(frozen=True, eq=False)
class Delivery:
    """A job on its way out, in one `form`. `on_result` is shown each new result as it comes.

    With `keep`, all the results are held in `kept`, for a report.
    """

    job: Job[Result]
    form: Format
    on_result: Callable[[Result], None]
    keep: bool = False
    outcome: Outcome = field(default_factory=Outcome)
    kept: list[Result] = field(default_factory=list)

    def _announced(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self.on_result(result)
            yield result

    def _counted(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in self._announced(results):
            self.outcome.count(result)
            if self.keep:
                self.kept.append(result)
            yield result

    def _rendered(self, results: Iterable[Result], on_screen: bool) -> Iterator[str]:
        return render(results, self.form, self.job.result_type, many=self.job.count > 1, on_screen=on_screen)

    def to_stream(self, stream: TextIO) -> None:
        """If the stream's reader goes away, BrokenPipeError is raised, and `finish_unseen` can do the rest."""
        _write_at_once(stream, self._rendered(self._pending, not _goes_to_a_file(stream)))

    @cached_property
    def _pending(self) -> Iterator[Result]:
        return self._counted(self.job.results())

    def finish_unseen(self) -> None:
        """Make the results that `to_stream` did not reach, for the sake of the exit code and the report."""
        deque(self._pending, maxlen=0)

    def to_file(self, output: Path, resume: bool, force: bool) -> None:
        """The caller must hold the right to write `output`."""
        if self.job.resumption is None or is_stream(output):
            self._save_once_made(output)
            return
        partial = output.with_name(f"{output.name}.partial")
        check_replaceable(partial, is_unfinished_results, force)
        has_a_line_each = self.form == "jsonl" or (self.form == "csv" and view_of(self.job.result_type).has_one_row)
        in_place = has_a_line_each and not partial.exists() and (resume or not output.exists())
        journal = _Journal(output, self.form) if in_place else _Journal(partial, "jsonl")

        done = 0
        if resume and (journal.file.exists() or output.exists()):
            done = self._resume(output, journal, self.job.resumption)
        else:
            partial.unlink(missing_ok=True)
            with replacing(journal.file) as scratch:
                scratch.touch()
        try:
            results = self._counted(self.job.resumption.results_after(done))
            is_empty = not journal.file.stat().st_size
            _append(journal.file, render(results, journal.form, self.job.result_type, header=is_empty))
        except KeyboardInterrupt:
            if not in_place and not output.exists():
                self._save(output, stored_results(partial))
            raise
        except UsageError:
            if not done:
                journal.file.unlink()
            raise

        if not in_place:
            # A new run in which every page failed replaces nothing. A resumed one must not leave an old verdict.
            if self.outcome.usable or resume or not output.exists():
                self._save(output, stored_results(partial))
            partial.unlink()

    def _save_once_made(self, output: Path) -> None:
        """For results that cannot be resumed. If none is of any use, they do not replace earlier ones."""
        if is_stream(output):
            self._save(output, self._pending)
            return
        results = list(self._pending)
        if self.outcome.usable or not output.exists():
            self._save(output, results)

    def _save(self, file: Path, results: Iterable[Result]) -> None:
        """Replace the file by these results, whole or not at all."""
        texts = self._rendered(results, on_screen=is_stream(file))
        if self.form == "text" and not is_stream(file):
            texts = iter([with_closing_line("".join(texts))])
        with replacing(file) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as stream:
            stream.writelines(texts)

    def _resume(self, output: Path, journal: _Journal, resumption: Resumption[Result]) -> int:
        """How many results the journal holds, once those that no longer hold have been made again."""
        if not journal.file.exists():
            if self.form != "json":
                raise UsageError(
                    f"{output} is finished, and in this format cannot be resumed. Leave out --resume to replace it."
                )
            which_are_outdated(output, "json", resumption)  # It refuses another job's results before they are copied.
            _append(journal.file, render(stored_results(output), "jsonl", self.job.result_type))
        if self.keep and journal.form == "csv":
            raise UsageError("A report needs more than a CSV holds. Resume a run that was made with --format jsonl.")
        done = take_up(journal.file, journal.form, self.job.result_type, resumption, self._announced)
        for entry in stored_entries(journal.file, journal.form):
            self.outcome.count_stored(entry)
        if self.keep:
            self.kept.extend(stored_results(journal.file))
        return done
