"""The results that judge nothing."""

from msgspec import Struct

from .base import Result
from .evaluation import Control


class HandInfo(Struct):
    name: str
    pages: int
    characters: int
    transcribed: int
    held_out_score: float | None


class ProfileInfo(Result, kw_only=True):
    """What `info` and `enroll` give. `version` is that of the scribe which made the profile."""

    path: str
    sha256: str
    format: int
    version: str
    recipe: str
    hands: list[HandInfo]
    letters: list[str]
    placebo: list[Control]
    notes: list[str]
    warnings: list[str]


class RecipeInfo(Result, kw_only=True):
    name: str
    unit: str
    description: str
    file: str


class Written(Result, kw_only=True):
    """What `crop`, `features`, `score` or `download` saved of one page."""

    path: str
    page: int
    output: str
    counts: dict[str, int] = {}
    warnings: list[str] = []
