"""What every command does around its one call to the API: progress, results, report and exit code."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..choices import Format, ReadingOptions, Setting
from ..errors import UsageError

if TYPE_CHECKING:
    from rich.progress import Progress

    from ..api.outputs import Job
    from ..results import Record

_BY_SUFFIX: dict[str, Format] = {".json": "json", ".jsonl": "jsonl", ".csv": "csv"}


def say(text: str) -> None:
    from ..reports.terminal import printable

    print(printable(text), file=sys.stderr, flush=True)


class Session:
    """`options` are a command's parameters by name; those that it lacks take their defaults."""

    def __init__(self, options: dict[str, Any]) -> None:
        from ..api.workers import Batch

        self.options = {name: value for name, value in options.items() if value is not None}
        chosen = {name: self.options[name] for name in ReadingOptions.__dataclass_fields__ if name in self.options}
        self.reading = ReadingOptions(**chosen, sidecars=not self.options.get("no_sidecars"))
        self.batch = Batch(options.get("jobs"), options.get("cluster"), options.get("shard"), self._progress)
        self.outputs = tuple(self.options.get(name) for name in ("output", "report"))
        self._bar: Progress | None = None
        self._shows_progress = sys.stderr.isatty() and not options.get("quiet")
        same, other = options.get("same_manuscript"), options.get("other_manuscript")
        if same and other:
            raise UsageError("Give --same-manuscript or --other-manuscript, not both.")
        self.setting: Setting = "same" if same else "other" if other else "unknown"
        self.force = bool(options.get("force"))

    @contextmanager
    def claiming_outputs(self) -> Iterator[None]:
        """Hold `-o` and `--report` from before any work, so that a refusal costs no time."""
        output, report = self.outputs
        with ExitStack() as held:
            if output or report:
                from ..api import own_files
                from ..api.outputs import claimed, protect

                protect([], output, report)
                is_ours = own_files.is_unfinished_results if self.options.get("resume") else own_files.is_results
                if report:
                    from ..api.reporting import check_report

                    check_report(report)
                held.enter_context(claimed(output, is_ours, self.force))
                held.enter_context(claimed(report, own_files.is_report, self.force))
            yield

    def _progress(self, doing: str, done: int, total: int | None) -> None:
        if not self._shows_progress or total == 1:
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import Progress

            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.start()
        if not self._bar.tasks or self._bar.tasks[0].total != total:
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(doing, total=total)
        self._bar.update(self._bar.task_ids[0], description=doing, completed=done)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _warn(self, found: "Record") -> None:
        from ..api.delivery import failures_in
        from ..reports.wording import title

        if "output" not in self.options and sys.stdout.isatty():  # from here the results themselves show progress
            self._shows_progress = False
            self.close()
        for failure in failures_in(found):
            message, name = failure["error"]["message"], Path(failure["path"]).name
            say(f"scribe: {message}" if name in message else f"scribe: {title(failure)}: {message}")
        for warning in () if self.options.get("quiet") else found.get("warnings", ()):
            say(f"Warning: {title(found)}: {warning}" if "path" in found else f"Warning: {warning}")

    def stream(self, job: "Job[Any]", kind: str) -> None:
        from ..api.delivery import Delivery
        from ..api.outputs import protect

        output, report, figures = (self.options.get(name) for name in ("output", "report", "figures"))
        protect(job.inputs, output, report)
        for warning in () if self.options.get("quiet") else job.warnings:
            say(f"Warning: {warning}")
        form = self.options.get("form") or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
        resume = bool(self.options.get("resume") and job.identity)
        if resume and not output:
            raise UsageError("--resume needs the file of results to go on from: give it with -o.")
        delivery = Delivery(job, kind, form, self._warn, keep=bool(report or figures))
        try:
            if output:
                delivery.to_file(output, resume, self.force)
            else:
                delivery.to_stream(sys.stdout)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit from None
        self.close()
        outcome, paper = delivery.outcome, self.options.get("paper", "a4")
        if (report or figures) and outcome.usable:
            from ..api.reporting import report as write_report

            for warning in write_report(outcome.kept, report, figures=figures, paper=paper, force=self.force):
                say(f"Warning: {warning}")
        raise typer.Exit(outcome.exit_code(self.options.get("check", False)))

    def show(self, results: Sequence[Any], kind: str, inputs: Sequence[Path] = ()) -> None:
        from ..api.outputs import Job

        self.close()
        self.stream(Job(list(inputs), lambda _: iter(results), len(results)), kind)


@contextmanager
def session(options: dict[str, Any]) -> Iterator[Session]:
    opened = Session(options)
    try:
        with opened.claiming_outputs():
            yield opened
    finally:
        opened.close()
