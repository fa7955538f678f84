"""The `scribe` command."""

import atexit
import gc
import sys
from copy import copy
from typing import Annotated

import typer

from .. import __version__
from ..console import LOG
from ..errors import ExitCode, ScribeError, UsageError
from . import blocks, collections, files, hands, options, questions
from .session import discard_standard_output, say

app = typer.Typer(
    help="Did this scribe write this page? Start with: scribe demo first-try",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_GROUPS = [module.app for module in (questions, collections, hands, blocks, files)]
for group in _GROUPS:
    app.add_typer(group)


@app.callback(invoke_without_command=True)
def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
    verbose: options.Verbose = False,
) -> None:
    if version:
        print(f"scribe {__version__}")
        raise typer.Exit


def _app_for(name: str) -> typer.Typer:
    """The app with only this command, if it is one. Building them all would take a twentieth of a short run."""
    commands = [command for group in _GROUPS for command in group.registered_commands]
    named = [command for command in commands if command.callback and command.callback.__name__ == name]
    if not named:
        return app
    narrowed = copy(app)
    narrowed.registered_groups, narrowed.registered_commands = [], named
    return narrowed


def main() -> None:
    # Results are UTF-8 with their own line ends, whatever the console's code page.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace", newline="")  # type: ignore[union-attr]
    # Imports and pages make many objects and few cycles, so frequent collections, and the last, only cost time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        if sys.argv.count("--zone") > 1:  # The last would silently be taken, and the result cited as that of both.
            raise UsageError("Give --zone once. Writing in two zones can be gathered into a passage with scribe desk.")
        _app_for("".join(sys.argv[1:2]))()
    except ScribeError as error:
        LOG.debug("The command was stopped by this error", exc_info=True)
        say(f"scribe: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        say(f"scribe: {error.filename or 'The output'}: {error.strerror}.")
        discard_standard_output()
        sys.exit(ExitCode.BAD_INPUT)
