"""Results made fit to publish: they name files, but not the folders in which the scholar keeps them."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from ..results import Record

_PATH_KEYS = ("path", "a", "b")
_FILE_OPTIONS = ("--hands", "--recipe", "--others")
_LONGEST_LINE = 130  # characters; in the width of a page, more would need type under 6 points
# What the page's fixed-width type shows, and gives back in the same order when copied: Latin, Greek and Cyrillic.
_COPIES_FAITHFULLY = re.compile(r"(?:[!-~¡-¬®-ſΑ-ΡΣ-ωА-я]| (?! ))*")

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
    "reference": "These pieces are references that no one model is free of.",
}


def file_name(path: str) -> str:
    """The last part of a path, whichever system it was written on."""
    return PureWindowsPath(path).name or path


def _paths(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and "together" in value:
        yield from value["together"]
    elif isinstance(value, dict):
        yield from (value[key] for key in _PATH_KEYS if key in value)
        for key in ("pages", "errors"):
            yield from _paths(value.get(key))
    elif isinstance(value, list):
        yield from (path for each in value for path in _paths(each))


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
    options = next((n for n, word in enumerate(command) if word.startswith("--")), len(command))
    return [
        _public_argument(word) if 2 <= n < options or command[n - 1] in _FILE_OPTIONS else word
        for n, word in enumerate(command)
    ]


def for_print(records: list[Record]) -> list[Record]:
    """Copies of the records in which every path that a report shows is a file's name."""
    names = _names(records)

    def in_text(text: str) -> str:
        path, colon, rest = text.partition(": ")
        return names.get(path, path) + colon + rest

    def public(key: str, value: Any) -> Any:
        if key == "sentences":  # they hold no paths, and are the bulk of a record
            return value
        if key == "command":
            return _public_command(value)
        if key == "error":
            return value | {"message": _CAUSES.get(value["code"], "The page could not be used.")}
        if isinstance(value, dict):
            copy = {name: public(name, each) for name, each in value.items()}
            return copy | ({"path": " + ".join(copy["together"])} if "together" in copy else {})
        if isinstance(value, list):
            return [public(key, each) for each in value]
        if key in (*_PATH_KEYS, "together"):
            return names.get(value, file_name(value))
        return in_text(value) if key in ("notes", "warnings") else value

    return public("", records)


def _quoted(text: str) -> str:
    """For a shell. What a PDF would give back reversed or not at all, such as Hebrew, is spelt in bytes."""
    if _COPIES_FAITHFULLY.fullmatch(text):
        return shlex.quote(text)
    plain = re.compile(r"[A-Za-z0-9._/-]")
    data = text.encode(errors="surrogateescape")
    return "$'" + "".join(chr(byte) if plain.match(chr(byte)) else f"\\x{byte:02x}" for byte in data) + "'"


def _quoted_pieces(argument: str) -> list[str]:
    """An argument in as few pieces as will each fit a line. A shell joins pieces that have no space between them."""
    pieces = [""]
    for sign in argument:
        if len(_quoted(pieces[-1] + sign)) > _LONGEST_LINE - len("  \\"):
            pieces.append("")
        pieces[-1] += sign
    return [_quoted(piece) for piece in pieces]


def printed_lines(arguments: list[str]) -> list[str]:
    """A command in lines that fit a page. A backslash carries each on to the next, so it still runs when pasted."""
    lines = [""]
    for argument in arguments:
        lines[-1] += " " * bool(lines[-1])
        for piece in _quoted_pieces(argument):
            if lines[-1] and len(lines[-1]) + len(piece) > _LONGEST_LINE - 2:
                lines[-1] += "\\"
                lines.append("")
            lines[-1] += piece
    return lines
