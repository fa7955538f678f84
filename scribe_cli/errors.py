"""Errors that scribe reports in one line, and the exit codes of the command."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    NOT_SUPPORTED = 1
    USAGE = 2
    BAD_INPUT = 3
    INTERRUPTED = 130


class ScribeError(Exception):
    """Base of every error that the user, not the program, can put right."""

    exit_code = ExitCode.BAD_INPUT


class UsageError(ScribeError):
    """An unknown option, scribe or recipe."""

    exit_code = ExitCode.USAGE


class InputError(ScribeError):
    """A file that cannot be used. `code` names the cause for scripts."""

    def __init__(self, message: str, code: str = "unreadable") -> None:
        super().__init__(message)
        self.code = code
