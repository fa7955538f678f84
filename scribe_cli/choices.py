"""The choices that commands offer, apart from the code that acts on them, which is slow to import."""

from dataclasses import dataclass
from typing import Literal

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


@dataclass(frozen=True)
class ReadingOptions:
    """Which writing on a page to read, and how."""

    direction: DirectionChoice = "auto"
    sidecars: bool = True
    zone: Zone = "main"
    region: str | None = None
    select: str | None = None
    letters: str | None = None
    passage: str | None = None
