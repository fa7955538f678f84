"""Results read back from JSON or JSON Lines."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.files import read_text
from ..formats.paths import PathLike
from ..limits import TABLE_BYTES
from ..results import Record, Result, from_record


def parse_records(text: str) -> list[Any]:
    """The values in a JSON array, or on the lines of JSON Lines. Anything else is a ValueError."""
    text = text.strip()
    try:
        return json.loads(text) if text.startswith("[") else [json.loads(line) for line in text.split("\n") if line]
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def load_results(file: Path) -> list[Result]:
    try:
        return [from_record(saved) for saved in parse_records(read_text(file, TABLE_BYTES))]
    except ValueError as error:
        message = f"{file} is not a result saved by scribe with --format json or jsonl."
        raise InputError(message, "bad_result") from error


def results_in(given: PathLike | Result | Iterable[Result | Record]) -> list[Result]:
    """From a file of results, one result, or several results or their records."""
    if isinstance(given, str | os.PathLike):
        return load_results(Path(given))
    if isinstance(given, Result):
        return [given]
    try:
        return [item if isinstance(item, Result) else from_record(item) for item in given]
    except ValueError as error:
        raise InputError("These are not results that scribe gave, nor their records.", "bad_result") from error
