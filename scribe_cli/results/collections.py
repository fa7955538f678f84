"""The results of `compare`, `survey`, `index`, `search` and `group`."""

import msgspec
from msgspec import UNSET, Struct, UnsetType

from ..choices import ReadingOptions, Setting
from .base import Failure, Likeness, Origin, PairVerdict, Result


class Comparison(Result, kw_only=True):
    """What `compare` gives for the pages `a` and `b`. `n_characters` is that of the shorter.

    The pairs of the first page have their `origins` and the `writing` that was chosen, so that a report can show any
    page. Where the two are the only pages, `likeness` has each stream.
    """

    a: str
    b: str
    a_page: int
    b_page: int
    a_label: str | None
    b_label: str | None
    verdict: PairVerdict
    reason: str | None
    log10_lr: float
    log10_lr_by_setting: dict[str, float] = {}
    capped: bool = False
    setting: Setting = "unknown"
    score: float
    n_characters: int
    warnings: list[str] | UnsetType = UNSET
    input: str | UnsetType = UNSET
    job: str
    origins: tuple[Origin, Origin] | UnsetType = UNSET
    writing: ReadingOptions | UnsetType = UNSET
    likeness: dict[str, Likeness] | UnsetType = UNSET


class Place(Struct):
    path: str
    page: int
    line: int


class Stint(Struct):
    hand: int
    start: Place = msgspec.field(name="from")
    to: Place


class Change(Struct):
    """`strength` is in standard errors, and `step` how many times further apart pages lie across it than by drift."""

    path: str
    page: int
    line: int
    strength: float
    step: float


class SurveyedPage(Struct):
    """`step` is the change curve: the largest step at the top of this page or within it."""

    path: str
    page: int
    label: str | None
    image: str
    pixels_sha256: str
    lines: int
    step: float | None
    only: str | None = None
    layout: str | None = None
    credit: str | None = None
    passage: str | None = None


class Survey(Result, kw_only=True):
    """What `survey` gives. `similarity` is pages x pages, with 0 for as alike as one hand's neighbouring pages."""

    hands: int
    stints: list[Stint]
    changes: list[Change]
    insertions: list[Stint]
    errors: list[Failure]
    pages: list[SurveyedPage]
    similarity: list[list[float]]
    writing: ReadingOptions
    setting: Setting = "unknown"
    warnings: list[str] = []

    def failures(self) -> list[Failure]:
        return self.errors

    def is_usable(self) -> bool:
        return self.hands > 0


class IndexInfo(Result, kw_only=True):
    """What `index` gives, and `info` for an index.

    Of the `indexed` pages, so many are `outdated`: other shipped models described them. `failed` are all the pages
    that the index could not use, and `errors` those among this run's. `changes` counts what this run did.
    """

    path: str
    indexed: int
    manuscripts: int
    outdated: int
    changes: dict[str, int] = {}
    failed: list[Failure]
    errors: list[Failure] = []
    warnings: list[str] = []

    def failures(self) -> list[Failure]:
        return self.errors

    def is_usable(self) -> bool:
        return self.indexed > 0 or not self.errors


class Match(Struct, kw_only=True):
    """`log10_lr` allows for the number of pages searched, and `log10_lr_as_a_pair` is what `compare` would give."""

    path: str
    page: int
    label: str | None
    manuscript: str
    score: float
    log10_lr: float
    verdict: PairVerdict
    reason: str | None
    capped: bool
    log10_lr_as_a_pair: float
    setting: Setting
    origin: Origin
    writing: ReadingOptions


class Search(Result, kw_only=True):
    """What `search` gives for a page: its best `matches` among the pages `searched`.

    For several pieces `together`, the `origin` is that of the first.
    """

    path: str
    page: int
    label: str | None = None
    matches: list[Match]
    searched: int
    by_manuscript: bool
    n_characters: int
    turned: int
    together: list[str] | UnsetType = UNSET
    warnings: list[str] = []
    origin: Origin
    writing: ReadingOptions
    input: str | UnsetType = UNSET
    job: str


class GroupedPage(Struct, kw_only=True):
    """A doubtful page may be like another group, the `nearest`. `map_row` is its row in the `likeness`, if any."""

    path: str
    page: int
    label: str | None
    doubtful: bool
    reason: str | None
    nearest: int | None
    map_row: int | None
    origin: Origin
    writing: ReadingOptions


class Group(Struct):
    hand: int
    pages: list[GroupedPage]


class Grouping(Result, kw_only=True):
    """What `group` gives. `likeness` has the cosines between the line styles of some pages, for the report's map."""

    groups: list[Group]
    errors: list[Failure]
    likeness: list[list[float]] = []
    warnings: list[str] = []

    def failures(self) -> list[Failure]:
        return self.errors

    def is_usable(self) -> bool:
        return bool(self.groups)
