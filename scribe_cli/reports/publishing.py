"""Results made fit to publish: they name files, but not the folders in which the scholar keeps them.

This works on records, by the names of their keys, so that a new type of result is covered without being listed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Any, TypeVar

import msgspec

from ..page import file_name
from ..results import Record, Result, record

R = TypeVar("R", bound=Result)

_PATH_KEYS = ("path", "a", "b")
_FILE_OPTIONS = ("--hands", "--recipe", "--others")

# An error's own message names folders, so a report gives the cause that its code stands for.
_CAUSES = {
    "not_found": "The file was not found.",
    "unreadable": "The file could not be read as an image.",
    "unsupported": "The file is of a kind that scribe does not read.",
    "no_writing": "No writing was found on this page.",
    "too_small": "The writing is too small to judge.",
    "too_large": "The page is too large.",
    "bad_layout": "Its PAGE or ALTO file could not be used.",
    "layout_mismatch": "Its PAGE or ALTO file describes a page of another shape.",
    "bad_table": "Its row in the list could not be used.",
    "bad_encoding": "Its text is not in UTF-8.",
    "empty_selection": "The chosen part of this page holds no writing.",
    "reference": "It shows several of the reference pages, and cannot be judged without them all.",
}


def _paths(value: Any) -> Iterator[str]:
    """The path of each page that some records are about."""
    if isinstance(value, dict):
        yield from value["together"] if "together" in value else (value[key] for key in _PATH_KEYS if key in value)
        for key in ("pages", "errors", "matches", "groups"):
            yield from _paths(value.get(key))
    elif isinstance(value, list):
        yield from (path for item in value for path in _paths(item))


def page_paths(results: Sequence[Result]) -> list[str]:
    """The path of each page that these results are about."""
    return list(_paths([record(result) for result in results]))


def _names(records: list[Record]) -> dict[str, str]:
    """Each path's file name. Files of one name in several folders are numbered in their order."""
    names = {path: file_name(path) for path in _paths(records)}
    shared, seen = Counter(names.values()), Counter[str]()
    for path, name in names.items():
        seen[name] += 1
        names[path] = f"{name} [{seen[name]}]" if shared[name] > 1 else name
    return names


def _public_argument(path: str) -> str:
    """A path within the folder where the command ran stays as typed. One from outside it becomes a name."""
    parsed = PureWindowsPath(path)
    public = file_name(path) if parsed.anchor or ".." in parsed.parts else path
    return "./" + public if public.startswith("-") else public


def _public_command(command: list[str]) -> list[str]:
    """The command with each of its paths made public: its pages, and the values of the options that name files."""
    first_page = len(["scribe", "verify"])
    first_option = next((place for place, word in enumerate(command) if word.startswith("--")), len(command))
    return [
        _public_argument(word) if first_page <= place < first_option or command[place - 1] in _FILE_OPTIONS else word
        for place, word in enumerate(command)
    ]


def _public(key: str, value: Any, names: dict[str, str]) -> Any:
    """A copy of the `value` of a record's `key`, with the `names` of files in place of their paths."""
    if key == "sentences":  # They hold no paths, and are the bulk of a record.
        return value
    if key == "command":
        return _public_command(value)
    if key == "error":
        return {"code": value["code"], "message": _CAUSES.get(value["code"], "The page could not be used.")}
    if isinstance(value, dict):
        copy = {inner_key: _public(inner_key, item, names) for inner_key, item in value.items()}
        if "together" in copy:
            copy["path"] = " + ".join(copy["together"])
        return copy
    if isinstance(value, list):
        return [_public(key, item, names) for item in value]
    if key in (*_PATH_KEYS, "together"):
        return names.get(value, file_name(value))
    if key in ("notes", "warnings"):
        path, colon, rest = value.partition(": ")
        return names.get(path, path) + colon + rest
    return value


def for_print(results: Sequence[R]) -> list[R]:
    """Copies of the results in which every path that a report shows is a file's name."""
    records = [record(result) for result in results]
    names = _names(records)
    return [
        msgspec.convert(_public("", saved, names), type(result)) for result, saved in zip(results, records, strict=True)
    ]
