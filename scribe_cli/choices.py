"""The choices that commands offer, apart from the code that acts on them, which is slow to import."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from .errors import UsageError
from .page import Zone

Vote = Literal["soft", "majority", "weighted"]
Sentences = Literal["lines", "punctuation"]
Device = Literal["auto", "cpu", "cuda", "mps"]
Protocol = Literal["blocks", "pages", "samples"]
Format = Literal["text", "json", "jsonl", "csv"]
Setting = Literal["same", "other", "unknown"]
"""Whether two pieces of writing are in the same manuscript."""
Paper = Literal["a4", "letter"]
DirectionChoice = Literal["auto", "rtl", "ltr", "ttb-lr", "ttb-rl"]
Progress = Callable[[str, int, int | None], None]
"""A function that is told what is going on, how much of it is done, and of how much if that is known."""


PLATE_WIDTH = 120
"""Millimetres: the text of most journals in the field is about so wide."""
_PLATE_WIDTHS = (50, 300)


def check_width(width: float) -> None:
    least, most = _PLATE_WIDTHS
    if not least <= width <= most:
        raise UsageError(f"--width is in millimetres, from {least} to {most}.")


def check_choice(option: str, value: object, choices: object) -> None:
    """Refuse a `value` that is none of the `choices`, a Literal. On the command line, typer has done so already."""
    if value not in get_args(choices):
        listed = ", ".join(f'"{choice}"' for choice in get_args(choices))
        raise UsageError(f'The {option} is one of {listed}, and not "{value}".')


@dataclass(frozen=True)
class ReadingOptions:
    """Which writing on a page to read, and how. Each field is an option that docs/commands.md explains."""

    direction: DirectionChoice = "auto"
    sidecars: bool = True
    zone: Zone = "main"
    region: str | None = None
    select: str | None = None
    letters: str | None = None
    passage: str | None = None
