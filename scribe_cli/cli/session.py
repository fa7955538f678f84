"""What every command does around its one call to the API: progress, warnings, results, report and exit code.

Whatever needs numpy is imported inside a method, so that `scribe --help` does not wait for it.
"""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import typer

from ..choices import PLATE_WIDTH, Format, Paper, Setting, check_width
from ..console import printable
from ..errors import UsageError
from .progress import ProgressBar

if TYPE_CHECKING:
    from ..batches.jobs import Job
    from ..results import Result

_FORMAT_OF_SUFFIX: dict[str, Format] = {".json": "json", ".jsonl": "jsonl", ".csv": "csv"}


def say(text: str) -> None:
    """Tell the user something, on standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def discard_standard_output() -> None:
    """After it has failed. Otherwise Python would try to flush it again on leaving, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def setting_of(same_manuscript: bool, other_manuscript: bool) -> Setting:
    if same_manuscript and other_manuscript:
        raise UsageError("Give --same-manuscript or --other-manuscript, not both.")
    return "same" if same_manuscript else "other" if other_manuscript else "unknown"


@dataclass(kw_only=True)
class Session:
    """The fields are the options of the same names. Entering it holds `-o` and `--report` from before any work."""

    form: Format | None = None
    output: Path | None = None
    report: Path | None = None
    figures: Path | None = None
    width: float = PLATE_WIDTH
    paper: Paper = "a4"
    force: bool = False
    quiet: bool = False
    resume: bool = False
    check: bool = False
    progress: ProgressBar = field(init=False)
    _held: ExitStack = field(init=False)

    def __enter__(self) -> Self:
        check_width(self.width)
        self.progress = ProgressBar(visible=sys.stderr.isatty() and not self.quiet)
        with ExitStack() as held:
            held.callback(self.progress.close)
            if self.output or self.report:
                self._hold_outputs(held)
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def _hold_outputs(self, held: ExitStack) -> None:
        from ..outputs import own_files
        from ..outputs.guards import protect, right_to_write
        from ..outputs.report_file import check_report_name

        protect([], self.output, self.report)
        check_report_name(self.report)
        is_ours = own_files.is_unfinished_results if self.resume else own_files.is_results
        held.enter_context(right_to_write(self.output, is_ours, self.force))
        held.enter_context(right_to_write(self.report, own_files.is_report, self.force))

    def _warn(self, warnings: list[str]) -> None:
        if not self.quiet:
            for warning in warnings:
                say(f"Warning: {warning}")

    def _announce(self, result: "Result") -> None:
        """Say on standard error what went wrong with a result that has just come."""
        from ..reports.views import view_of
        from ..reports.wording import title

        if self.output is None and sys.stdout.isatty():  # From here on the results themselves show progress.
            self.progress.hide()
        for failure in result.failures():
            message = failure.error.message
            say(f"scribe: {message}" if Path(failure.path).name in message else f"scribe: {title(failure)}: {message}")
        self._warn(view_of(type(result)).warnings(result))

    def _write_report(self, results: list["Result"]) -> None:
        from ..outputs.report_file import write_report

        warnings = write_report(
            results, self.report, figures=self.figures, width=self.width, paper=self.paper, force=self.force
        )
        for warning in warnings:
            say(f"Warning: {warning}")
        if self.figures and not self.quiet:
            say(f"The figures are in {self.figures}.")

    def deliver(self, job: "Job[Result]") -> None:
        """Run the job, write its results and its report, and end the command with its exit code."""
        from ..outputs.delivery import Delivery
        from ..outputs.guards import protect

        protect(job.inputs, self.output, self.report, *job.outputs)
        self._warn(job.warnings)
        for failure in job.errors:
            self._announce(failure)
        if job.resumption is None:
            # It is finished before anything is written, so that an error leaves no half-written output.
            results = list(job.results())
            job = replace(job, results=lambda: iter(results))
            self.progress.close()
        elif self.resume and not self.output:
            raise UsageError("--resume needs the file of results to go on from: give it with -o.")

        form = self.form or _FORMAT_OF_SUFFIX.get(self.output.suffix.lower() if self.output else "", "text")
        delivery = Delivery(job, form, self._announce, keep=bool(self.report or self.figures))
        delivery.outcome.count_errors(job.errors)
        try:
            if self.output:
                delivery.to_file(self.output, self.resume, self.force)
            else:
                delivery.to_stream(sys.stdout)
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
            discard_standard_output()
            if not (self.check or delivery.keep):
                raise typer.Exit from None
            delivery.finish_unseen()
        self.progress.close()
        if delivery.keep and delivery.outcome.usable:
            self._write_report(delivery.kept)
        raise typer.Exit(delivery.outcome.exit_code(self.check))

    def show(self, results: Sequence["Result"], result_type: type["Result"], inputs: Sequence[Path] = ()) -> None:
        """As `deliver`, for results that are already made. `inputs` are the files that they were made from."""
        from ..batches.jobs import Job

        self.deliver(Job(result_type, lambda: iter(results), count=len(results), inputs=list(inputs)))
