"""The results of `verify`, `vote` and `identify`."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from ..choices import Setting, Vote
from ..page import Box, Coverage
from .base import Likeness, Provenance, Result, Verdict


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
    fuses `style` and `misfit`: strangers average 0, and the hand's own pages 1. `likeness` has each of the two on that
    scale. Of the `lines`, so many are `lines_nearest` to this hand by their votes. The three lists of letters
    are those that lean most to the hand, that lean most away, and that depart most from its forms. Where the writing
    could not be judged at all, these are empty.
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
    likeness: dict[str, Likeness] = {}
    lines: int = 0
    lines_nearest: int | None = None
    letters_for: list[str] = []
    letters_against: list[str] = []
    letters_unlike: list[str] = []
    reference_pages: int | None = None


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
    """What `identify` gives for a page. `margin` is the first hand's `vote` less that of the `runner_up`.

    `evidence` is that on the first hand.
    """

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
    evidence: Evidence | UnsetType = UNSET
    notes: list[str] = []
    warnings: list[str] = []
    input: str | UnsetType = UNSET
    provenance: Provenance | UnsetType = UNSET
