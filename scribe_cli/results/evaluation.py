"""The results of `audit` and `evaluate`."""

from typing import Literal

from msgspec import Struct

from ..choices import ReadingOptions, Vote
from .base import Failure, Origin, Result

AuditStatus = Literal["fits", "doubtful", "unreadable"]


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
