"""What the commands return. `record` gives the JSON form, in which UNSET fields are absent."""

from contextlib import suppress
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Struct, UnsetType

from .choices import ReadingOptions, Sentences, Setting, Vote
from .page import Box, Coverage, ReadingOverrides

T = TypeVar("T")
Verdict = Literal["supported", "rejected", "inconclusive"]
PairVerdict = Literal["same", "different", "inconclusive"]
AuditStatus = Literal["fits", "doubtful", "unreadable"]
Record = dict[str, Any]


class Result(Struct, kw_only=True):
    schema: Literal[1] = 1

    def failures(self) -> list["Failure"]:
        """The pages that this result reports as unusable."""
        return []

    def is_usable(self) -> bool:
        """Whether it says anything of any page."""
        return True


def record(result: Result) -> Record:
    """The result as it is saved in JSON. Its first key is `schema`, by which a file of records is known."""
    fields: Record = msgspec.to_builtins(result)
    return {"schema": fields.pop("schema"), **fields}


def from_record(saved: object) -> Result:
    """The result that a record holds. Anything else is a ValueError.

    A record does not name its type, so no type's required keys may all be fields of another. Then only one accepts it.
    Keys that came after the first release have defaults or may be absent,
    which is all the migration that records need.
    """
    for result_type in Result.__subclasses__():
        with suppress(msgspec.ValidationError):
            return msgspec.convert(saved, result_type)
    raise ValueError("this is not one of scribe's records")


def present(value: T | UnsetType) -> T:
    """The value of a field that the caller knows to be set, such as the ratio of a result that has a verdict."""
    assert value is not UNSET
    return value


class Problem(Struct):
    """`code` names the cause for scripts. Where it is `internal`, the `traceback` shows where scribe's bug is."""

    code: str
    message: str
    traceback: str | UnsetType = UNSET


class Failure(Result):
    """A page that could not be used. Here and below, `input` is a hash of the files that a result was made from."""

    path: str
    page: int
    error: Problem
    label: str | None = None
    input: str | UnsetType = UNSET

    def failures(self) -> list["Failure"]:
        return [self]

    def is_usable(self) -> bool:
        return False


class Provenance(Struct, kw_only=True):
    """How a result was made. `job` is a hash of all that must be alike for two runs to be one.

    `known` is what the references settled about the page, where they overruled the look of it.
    """

    version: str
    job: str
    recipe: str
    profile: str
    profile_sha256: str
    writing: ReadingOptions
    sentences: Sentences
    command: list[str]
    image: str | None = None
    pixels_sha256: str | None = None
    layout: str | None = None
    only: str | None = None
    text: str | None = None
    passage: str | None = None
    known: ReadingOverrides | None = None
    credit: str | None = None


class Origin(Struct, omit_defaults=True):
    """All that is needed to read some writing again: its `path` as given, where its files were, and its hash.

    `only`, `text`, `passage` and `credit` are from its row in a list. `overrides` is what other pages settled about it.
    """

    path: str
    page: int
    image: str | None = None
    layout: str | None = None
    pixels_sha256: str | None = None
    only: str | None = None
    text: str | None = None
    passage: str | None = None
    overrides: ReadingOverrides | None = None
    credit: str | None = None


class CharacterScore(Struct, kw_only=True):
    box: Box | UnsetType = UNSET
    letter: str | None
    p: float


class Votes(Struct, kw_only=True):
    soft: float
    majority: float
    weighted: float

    def by(self, vote: Vote) -> float:
        return {"soft": self.soft, "majority": self.majority, "weighted": self.weighted}[vote]


class WordScore(Votes, kw_only=True):
    line: int
    word: int
    box: Box | UnsetType = UNSET
    text: str | None
    characters: list[CharacterScore]


class SentenceScore(Votes, kw_only=True):
    log10_lr: float | UnsetType = UNSET
    verdict: Verdict | UnsetType = UNSET
    words: list[WordScore]


class Evidence(Struct, kw_only=True):
    """What is behind a ratio, and the amount of validation.

    `nearer` and `typical` are uncapped log10 ratios against the enrolled rivals and against all others. `position`
    fuses `style` and `misfit`: strangers average 0, and the hand's own pages 1.
    """

    nearer: float
    typical: float | None
    misfit: float | None
    usual_misfit: float
    same_hand_pages: int
    different_hand_pages: int
    capped: bool
    style: float | None = None
    position: float | None = None
    log10_lr_by_setting: dict[str, float] = {}


class Verification(Result, kw_only=True):
    """What `verify` and `vote` give for a page. `vote` without a profile has no verdict, nor what goes with one.

    `margin` is the claim's `vote` less that of the `runner_up`. `reference` says that the page is one of the
    profile's own. `odd_parts` are the first and last lines of whatever does not fit the claim while the rest does, and
    `odd_lines` is the first of them.
    """

    path: str
    page: int
    label: str | None = None
    claim: str
    verdict: Verdict | UnsetType = UNSET
    reason: str | UnsetType | None = UNSET
    log10_lr: float | UnsetType = UNSET
    interval: tuple[float, float] | UnsetType = UNSET
    band: str | UnsetType = UNSET
    setting: Setting | UnsetType = UNSET
    score: float
    runner_up: str
    margin: float
    vote: Vote
    soft: float
    majority: float
    weighted: float
    n_characters: int
    reference: bool = False
    turned: int | UnsetType = UNSET
    coverage: Coverage | UnsetType = UNSET
    together: list[str] | UnsetType = UNSET
    weighed_against: list[str]
    evidence: Evidence | UnsetType = UNSET
    odd_lines: tuple[int, int] | None = None
    odd_parts: list[tuple[int, int]] = []
    notes: list[str] = []
    warnings: list[str] = []
    input: str | UnsetType = UNSET
    provenance: Provenance | UnsetType = UNSET
    sentences: list[SentenceScore]

    def votes(self) -> Votes:
        return Votes(soft=self.soft, majority=self.majority, weighted=self.weighted)

    def words(self) -> list[WordScore]:
        return [word for sentence in self.sentences for word in sentence.words]


class Ranked(Votes, kw_only=True):
    scribe: str
    score: float
    log10_lr: float
    verdict: Verdict
    capped: bool = False
    setting: Setting = "unknown"


class Identification(Result, kw_only=True):
    """What `identify` gives for a page. `margin` is the first hand's `vote` less that of the `runner_up`."""

    path: str
    page: int
    label: str | None = None
    status: Literal["identified", "none", "inconclusive"]
    best: str | None
    reason: str | None
    setting: Setting = "unknown"
    runner_up: str | UnsetType = UNSET
    margin: float | UnsetType = UNSET
    vote: Vote | UnsetType = UNSET
    n_characters: int
    reference: bool
    turned: int | UnsetType = UNSET
    coverage: Coverage | UnsetType = UNSET
    together: list[str] | UnsetType = UNSET
    ranking: list[Ranked]
    notes: list[str] = []
    warnings: list[str] = []
    input: str | UnsetType = UNSET
    provenance: Provenance | UnsetType = UNSET


class Comparison(Result, kw_only=True):
    """What `compare` gives for the pages `a` and `b`. `n_characters` is that of the shorter.

    Where the two are the only pages, their `origins` and the `writing` that was chosen let a report show them.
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


class AuditedPage(Struct, kw_only=True):
    """`nearest` is the hand that it is most like, its own included. `score` is its own hand's lead over the rest."""

    path: str
    page: int
    label: str | None
    section: str | None
    scribe: str
    status: AuditStatus
    nearest: str | None
    reason: str | None
    log10_lr: float | None = None
    score: float | None = None
    origin: Origin


class Division(Struct):
    """Whether two hands are shown to be `distinct`, and by which `test`: docs/collections.md has the four."""

    hands: tuple[str, str]
    distinct: bool
    test: Literal["mixed", "drift", "pages", "none"]
    reason: str
    section: str | None = None


class Audit(Result, kw_only=True):
    """What `audit` gives. With a `control` column, two hands have a division for each section that they share."""

    pages: list[AuditedPage]
    pairs: list[Division]
    errors: list[Failure]
    control: str | None = None
    writing: ReadingOptions
    warnings: list[str] = []

    def failures(self) -> list[Failure]:
        return self.errors

    def is_usable(self) -> bool:
        return len(self.pages) > len(self.errors)


class Rate(Struct):
    """`interval` is 95%, from resampling each hand's folds."""

    count: int
    of: int
    rate: float | None
    interval: tuple[float, float] | None


class Level(Struct):
    """Where the line style has a say, `by_votes` is the balanced accuracy of the votes alone."""

    n: int
    balanced_accuracy: float
    top1: float
    top5: float
    macro_f1: float
    eer: float
    correct: int
    interval: tuple[float, float]
    spread: float | None = None
    by_votes: float | None = None


class Verdicts(Struct):
    true_support: Rate
    false_support: Rate
    false_rejection: Rate
    true_rejection: Rate
    cllr: float
    same_hand_log10_lr: list[float]
    different_hand_log10_lr: list[float]


class LetterScore(Struct):
    letter: str
    count: int
    training: float
    held_out: float
    gap: float


class Control(Struct):
    """How far apart two hands are, beside how far the early and late pages of each are."""

    hands: tuple[str, str]
    separation: float
    drift: tuple[float, float]
    distinct: bool


class TestedPage(Struct):
    path: str
    page: int
    scribe: str
    guess: str | None
    score: float | None


class Evaluation(Result, kw_only=True):
    """What `evaluate` gives.

    `confusion` is true hands x hands named, in pages. `cmc` has, for each rank, the share of pages whose true hand
    came at it or better. `det` has pairs of the rates of false acceptance and false rejection.
    """

    protocol: str
    recipe: str
    vote: Vote
    hands: list[str]
    folds: int
    seeds: int
    epochs: list[int]
    levels: dict[str, Level]
    verdicts: Verdicts | None
    confusion: list[list[int]]
    cmc: list[float]
    det: list[tuple[float, float]]
    letters: list[LetterScore] | None
    placebo: list[Control]
    pages: list[TestedPage]
    errors: list[Failure]
    notes: list[str]

    def failures(self) -> list[Failure]:
        return self.errors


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


def schema() -> str:
    """The JSON Schema of any record."""
    kinds, parts = msgspec.json.schema_components(Result.__subclasses__())
    whole = {"$schema": "https://json-schema.org/draft/2020-12/schema", "anyOf": kinds, "$defs": parts}
    return msgspec.json.format(msgspec.json.encode(whole), indent=1).decode()
