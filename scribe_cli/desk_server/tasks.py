"""The questions that the desk has put, each with its progress, its answer, and the command that gives the same."""

import os
import shlex
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from ..choices import ReadingOptions, Setting
from ..correcting.named_hands import FILE_NAME
from ..errors import UsageError
from ..formats.crops import safe_name
from ..formats.sources import Source
from ..formats.tables import csv_row
from ..page import Zone
from ..profiles.questions import command_options
from ..results import Record
from .folder import Folder
from .worker import Command, Question, Update


class Asking(msgspec.Struct, kw_only=True):
    """A question as the browser puts it. `of_task` is the task whose result is to be printed, as a `form`."""

    command: Command
    page: str = ""
    hands: str = FILE_NAME
    claim: str = ""
    index: str = ""
    profile: str = ""
    passage: str = ""
    zone: Zone = "main"
    setting: Setting = "unknown"
    of_task: int = 0
    form: str = "pdf"


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _list_of_one_page(source: Source, scratch: Path) -> tuple[str, str]:
    """Only a list can name one page of a longer file. This gives its path, and a command that writes the same."""
    file = scratch / f"page-{len(os.listdir(scratch))}.csv"
    file.write_text(csv_row(["path", "page"]) + csv_row([source.file, source.page]), encoding="utf-8", newline="")
    rows = shlex.join(["path,page", csv_row([source.path, source.page]).strip()])
    return str(file), f"printf '%s\\n' {rows} > one-page.csv && "


def _command_line(question: Question, page: str) -> str:
    if question.command == "enroll":
        return shlex.join(["scribe", "enroll", question.hands, "-o", question.output])
    reading = ReadingOptions(zone=question.zone, passage=question.passage)
    if question.command == "against-rest":
        return shlex.join(
            ["scribe", "verify", page, "--against-rest", *command_options(reading, "unknown", None, "lines")]
        )
    options = command_options(
        reading, question.setting, None, "lines", hands=question.hands or None, claim=question.claim or None
    )
    collection = [word for place in question.collection for word in ("--in", place)]
    return shlex.join(["scribe", question.command, page, *collection, *options])


class Task:
    """`file` is where its result or its report is, once it has an answer."""

    def __init__(self, question: Question, command_line: str, folder: Path) -> None:
        self.command, self.command_line, self.latest = question.command, command_line, Update("Starting")
        self.file = Path(question.output if question.command == "report" else question.result)
        self._is_cancelled = False
        # With -P, Python does not look for modules in the scholar's folder. Its own group takes its workers with it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._follow, args=[question], daemon=True).start()

    def _follow(self, question: Question) -> None:
        with suppress(OSError), self._process as process:
            assert process.stdin and process.stdout
            process.stdin.write(msgspec.json.encode(question))
            process.stdin.close()
            for line in process.stdout:
                with suppress(msgspec.MsgspecError):
                    self.latest = msgspec.json.decode(line, type=Update)
        if not self.is_finished:
            self.latest = Update(error="Cancelled." if self._is_cancelled else "It failed. The terminal says why.")

    @property
    def is_finished(self) -> bool:
        return self.latest.answer is not None or self.latest.error is not None

    def cancel(self) -> None:
        """Every file is written whole or not at all, so stopping it at any moment loses nothing."""
        self._is_cancelled = True
        if self._process.poll() is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    self._process.terminate()
                else:
                    os.killpg(self._process.pid, signal.SIGTERM)

    def state(self) -> Record:
        return {**msgspec.to_builtins(self.latest), "command": self.command_line}


class Tasks:
    """Results and reports lie in `scratch`, and so last until the desk is stopped."""

    def __init__(self, folder: Folder, scratch: Path) -> None:
        self._folder, self._scratch = folder, scratch
        self._tasks: list[Task] = []
        self._starting = threading.Lock()

    def __getitem__(self, number: int) -> Task:
        if not 0 <= number < len(self._tasks):
            raise UsageError("The desk has been started again since that was asked. Ask again.")
        return self._tasks[number]

    def _question(self, asking: Asking, stem: Path) -> tuple[Question, str]:
        """With its command line. Every file that it names is one that the folder lists."""
        folder, question = self._folder, Question(command=asking.command, result=f"{stem}.json")
        if asking.command == "report":
            question.result, question.output = (
                str(self[asking.of_task].file),
                f"{stem}.{'html' if asking.form == 'html' else 'pdf'}",
            )
            return question, ""
        if asking.command in ("enroll", "verify", "identify"):
            if asking.hands not in folder.hands():
                raise UsageError(
                    "There are no references yet. Give some pages a scribe, or put a profile in the folder."
                )
            question.hands = _as_argument(asking.hands)
        if asking.command == "enroll":
            question.output = _as_argument(f"{safe_name(asking.profile.removesuffix('.scribe')) or 'hands'}.scribe")
            if not folder.holds(folder.root / question.output):
                raise UsageError(f"{question.output} is a link to a file outside this folder. Choose another name.")
            return question, _command_line(question, "")
        if asking.command == "search":
            places = [asking.index] if asking.index in folder.indexes() else folder.folders_with_pages()
            question.collection = list(map(_as_argument, places))
        source = folder.page(asking.page)
        question.claim = asking.claim if asking.command == "verify" else ""
        question.passage, question.zone, question.setting = asking.passage or None, asking.zone, asking.setting
        if source.pages > 1:
            question.page, preparation = _list_of_one_page(source, self._scratch)
            return question, preparation + _command_line(question, "one-page.csv")
        question.page = _as_argument(source.path)
        return question, _command_line(question, question.page)

    def start(self, asking: Asking) -> int:
        with self._starting:
            question, command_line = self._question(asking, self._scratch / str(len(self._tasks)))
            self._tasks.append(Task(question, command_line, self._folder.root))
            return len(self._tasks) - 1

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
